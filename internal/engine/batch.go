package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
)

const (
	batchBytes = 8 << 20
	// A transaction takes no more jobs after this long, so slow handlers do not hoard locks.
	txBudget = time.Second
	// A job is blamed for bad luck, such as a deadlock, once it has had this much of it alone.
	maxStrikes = 3
)

// errRestartTx asks for another round, because one handler's failure cannot be undone alone.
var errRestartTx = errors.New("a handler's failure spoilt the transaction")

// job is one delivery, or one stored entry that is due.
type job struct {
	key event.Key
	// line may be empty, or the request's id.
	line string
	// delivery and its size in bytes are for the kinds of batch that have records.
	delivery *entry.Delivery
	size     int
	// original is set once a round has said that it wants it, and it has been decoded.
	original      *original
	wantsOriginal bool
	// wantedDigest is that of the record which the entry had when it was wanted.
	wantedDigest canon.Digest

	// failed is an attempt from a round that was rolled back. The next round records it without
	// calling the handler again.
	failed  *entry.Attempt
	strikes int
	// failedLookup is the same for the lookup of work that is in doubt.
	failedLookup *entry.Attempt
	// finishing says that the code to call, and so that which has failed, is Finish.
	finishing bool
	// watched says that it may be what ended the process before this one.
	watched bool

	// The rest is what the latest round did.
	result  entry.Result
	entry   *entry.Entry
	ran     bool
	trouble error
	// held says that the entry was only parked, until the records in doubt are read again.
	held bool
}

// code names the user's code that the job calls.
func (j *job) code() string {
	if j.finishing {
		return "Finish"
	}
	return "the handler"
}

func (j *job) kafkaKey() []byte {
	if j.delivery == nil {
		return nil
	}
	return j.delivery.Record.Key
}

func (j *job) strike(err error) {
	j.strikes++
	if j.strikes >= maxStrikes {
		j.failed = &entry.Attempt{Err: err}
	}
}

// batch does jobs of one kind in order, in as few transactions as limits and failures allow.
type batch struct {
	*Consumer
	kind    batchKind
	execute func(context.Context, *round, []*job) (int, error)
	// background says that no caller waits for the results, so that an entry may give way to others.
	background bool
	// beside says that other records of its partition run meanwhile, and may hold the rows that it needs.
	beside bool
	// endsEarly, unless nil, reports whether the jobs that are left are better done in another way.
	endsEarly func(left int) bool
}

func (c *Consumer) batchOf(kind batchKind) batch {
	return batch{Consumer: c, kind: kind, execute: c.executor.execute}
}

func (c *Consumer) inBackground(kind batchKind) batch {
	return batch{Consumer: c, kind: kind, execute: c.executor.execute, background: true}
}

func (c *Consumer) previewOf(kind batchKind) batch {
	return batch{Consumer: c, kind: kind, execute: c.executor.preview}
}

// round is one try at one transaction.
type round struct {
	batch
	caution
	tx       *store.Tx
	watchdog *watchdog
	locks    lockWatch
	began    time.Time
	// unsaved says that a handler has written since the last savepoint.
	unsaved bool
	// mark is set if the round has a watched job. suspects has the deaths of the jobs that earlier marks name.
	mark     *store.Mark
	suspects map[event.Key]int
	// acquitted has the suspects whose calls' marks are to go.
	acquitted []event.Key
	// lone says that the round has one job, and that nothing is known to wait for it.
	lone bool
	// noLines says that a line could span shards. A Kafka key's other requests may then pass one that gives way.
	noLines bool
	// contended says that more calls are likely to give way to a lock, and that each can do so within this transaction.
	contended bool
	// blocked is the job that gave way, and convicted the one that has ended the process too often.
	blocked, convicted *job
}

// caution is what earlier rounds of the same jobs have taught.
type caution struct {
	// isolate puts a savepoint before every handler call. That is slow, so it follows a failure.
	isolate bool
	// noSets follows a set whose failure could not be undone, or narrowed down in good time.
	noSets bool
}

// run returns the results of the jobs that are committed, which is all of them unless it fails.
func (b batch) run(ctx context.Context, jobs []*job) (results []entry.Result, err error) {
	results = make([]entry.Result, 0, len(jobs))
	for n := 0; len(jobs) > 0 && err == nil; jobs = jobs[n:] {
		n, err = b.step(ctx, jobs)
		for _, j := range jobs[:n] {
			results = append(results, j.result)
		}
	}
	return results, err
}

// step commits the first of the jobs, and returns how many.
func (b batch) step(ctx context.Context, jobs []*job) (int, error) {
	n, err := b.settle(ctx, b.fit(jobs))
	b.kind.committed(ctx, jobs[:n])
	for _, j := range jobs[:n] {
		j.original = nil
	}
	return n, err
}

// fit returns the first jobs, as many as one transaction takes.
func (b batch) fit(jobs []*job) []*job {
	jobs = jobs[:min(len(jobs), b.settings.BatchSize)]
	size := 0
	for i, j := range jobs {
		size += j.size
		if size > batchBytes {
			return jobs[:max(i, 1)]
		}
	}
	return jobs
}

// settle runs rounds until one commits, and returns how many of the jobs that took. It is at least
// the first, unless the database fails.
func (b batch) settle(ctx context.Context, jobs []*job) (int, error) {
	learnt, waiting := caution{}, loop.Outage{Log: b.log, What: "waiting for a lock on the ledger"}
	for metDown := false; ; {
		r := &round{batch: b, caution: learnt}
		n, err := r.transact(ctx, jobs)
		switch {
		case err == nil || ctx.Err() != nil:
			return n, err
		case pg.IsDown(err) && (len(jobs) > 1 || !metDown):
			// The first jobs may not need that shard. What failed so far may have failed with it.
			for _, j := range jobs {
				j.failed, j.strikes = nil, 0
			}
			metDown, jobs = len(jobs) == 1, jobs[:(len(jobs)+1)/2]
		case errors.Is(err, errMarkAgain):
			// The next round marks the keys that this one settled.
		case errors.Is(err, errDecodeFirst):
			if jobs, err = b.decodeOriginals(ctx, jobs); err != nil {
				return 0, err
			}
		case errors.Is(err, errRestartTx):
			learnt = caution{isolate: true, noSets: r.noSets}
		case errors.Is(err, errGaveWay):
			// The next one to be blocked would undo all this work again.
			jobs = jobs[:slices.Index(jobs, r.blocked)+1]
		case r.called() && b.isCrowdedOut(err):
			return 0, errCrowdedOut
		case pg.IsLockTimeout(err) && !r.committing(), !r.called() && pg.IsRace(err):
			// A handler's own wait, in its call or deferred to the COMMIT, is its failure. This one is the ledger's.
			b.endStalled(ctx)
			waiting.Held(ctx, err)
		case !r.called() || !pg.IsRefusal(err):
			return 0, err
		case len(jobs) > 1:
			// A deadlock or a refused COMMIT names no culprit, so nobody pays an attempt for it.
			return b.settleEach(ctx, jobs)
		case pg.IsRace(err):
			jobs[0].strike(err)
		default:
			jobs[0].failed = &entry.Attempt{Err: fmt.Errorf("%s's writes could not be committed: %w", jobs[0].code(), err)}
		}
	}
}

func (b batch) settleEach(ctx context.Context, jobs []*job) (int, error) {
	for i := range jobs {
		if _, err := b.settle(ctx, jobs[i:i+1]); err != nil {
			return i, err
		}
	}
	return len(jobs), nil
}

// transact does the first of the jobs, and as many more as time allows. It returns how many it committed.
func (r *round) transact(ctx context.Context, jobs []*job) (done int, err error) {
	loop.Beat(ctx)
	shards, err := r.store.Shards(ctx)
	if err != nil {
		return 0, err
	}
	r.lone, r.noLines = len(jobs) == 1 && !r.beside, shards.Sharded()
	r.expectLocks(jobs)
	r.markJobs(ctx, jobs)
	defer func() { r.unmark(ctx, err == nil) }()
	giveBack, err := processTurns.take(ctx, r.runsAlone())
	if err != nil {
		return 0, err
	}
	defer giveBack()
	ctx, r.watchdog = newWatchdog(ctx)
	if r.runsAlone() {
		// A handler that is stuck must not keep the next suspect waiting for ever.
		context.AfterFunc(ctx, giveBack)
	}
	defer func() { err = pg.Heal(r.store.Pool, r.watchdog.stop(err)) }()
	if r.tx, err = r.kind.begin(ctx, jobs); err != nil {
		return 0, err
	}
	defer r.tx.Rollback(ctx)
	if err := r.followKeys(jobs); err != nil {
		return 0, err
	}
	if err := r.wantOriginals(jobs); err != nil {
		return 0, err
	}
	r.watchdog.allow(0)
	r.began = time.Now()
	for done < len(jobs) && (done == 0 || r.hasRoom(len(jobs)-done)) {
		n, err := r.execute(ctx, r, jobs[done:])
		if err != nil {
			return 0, err
		}
		done += n
	}
	if r.called() {
		// What handlers deferred to the COMMIT may take as long as they could.
		r.watchdog.allow(max(r.settings.Retry.Timeout-pg.Patience, 0))
	}
	if err := r.kind.commit(ctx, r.tx, jobs[:done]); err != nil {
		return 0, err
	}
	r.noteBlocked(jobs[:done])
	return done, nil
}

// hasRoom reports whether the transaction is to go on with the jobs that are left.
func (r *round) hasRoom(left int) bool {
	return time.Since(r.began) < txBudget && r.convicted == nil && (r.endsEarly == nil || !r.endsEarly(left))
}

// take forgets what an earlier round did with the job, and takes it anew.
func (r *round) take(ctx context.Context, j *job) error {
	j.entry, j.ran, j.trouble, j.held = nil, false, nil, false
	return r.kind.take(ctx, r, j)
}

// called reports whether a handler has run.
func (r *round) called() bool { return r.tx != nil && r.tx.Lent() }

// committing reports whether only what handlers deferred was left to do.
func (r *round) committing() bool { return r.called() && r.tx.Written() }

// A transaction's own statements may wait for locks, and may carry megabytes.
const statementsPatience = 2 * pg.Patience

// watchdog ends a transaction whose connection has gone silent. One deadline for all of it would
// have to cover every handler call, and so would notice too late.
type watchdog struct {
	timer  *time.Timer
	cancel context.CancelCauseFunc
	ctx    context.Context
}

func newWatchdog(ctx context.Context) (context.Context, *watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, &watchdog{time.AfterFunc(statementsPatience, func() { cancel(pg.ErrSilent) }), cancel, ctx}
}

// allow gives what comes next this long, and the time for the ledger's own statements.
func (w *watchdog) allow(d time.Duration) { w.timer.Reset(d + statementsPatience) }

// stop returns the transaction's error, with the cause if it was the watchdog's doing.
func (w *watchdog) stop(err error) error {
	w.timer.Stop()
	w.cancel(nil)
	if err != nil && errors.Is(context.Cause(w.ctx), pg.ErrSilent) {
		return fmt.Errorf("%w: %w", pg.ErrSilent, err)
	}
	return err
}
