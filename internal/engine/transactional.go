package engine

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/metrics"
	"github.com/onceward/onceward/internal/base/pipeline"
	"github.com/onceward/onceward/internal/entry"
)

// inTransaction is the executor of a consumer whose effects are in the ledger's database. It also
// runs Finish, and an outside effect has one without a handler for that.
type inTransaction struct {
	*Consumer
	handler             Handler
	handling, finishing observer
	woken               chan struct{}
	serial              bool
	// toWatch is how many more due entries are watched for a crash. None is, once nothing has been due.
	toWatch atomic.Int64
	// heldForRereading says that an entry was parked until the records in doubt are read again.
	heldForRereading atomic.Bool
}

// observer is what the calls of one kind are counted and traced under.
type observer struct {
	calls    metrics.Calls
	spanName string
}

func (c *Consumer) newInTransaction(handler Handler) *inTransaction {
	observe := func(action string) observer {
		return observer{c.metrics.Calls(c.settings.Name, "", action), c.settings.Name + " " + action}
	}
	x := &inTransaction{Consumer: c, handler: handler, woken: make(chan struct{}, 1), serial: pipeline.IsSerial(handler)}
	_, c.hasSets = handler.(SetHandler)
	x.toWatch.Store(int64(watchedDueBatches * c.settings.BatchSize))
	if handler != nil {
		x.handling = observe("handle")
	}
	if c.settings.Finish != nil {
		x.finishing = observe("finish")
	}
	// The user's code runs while heads are held.
	c.store.Patience = c.settings.Retry.Timeout
	return x
}

func (x *inTransaction) observed(j *job) observer {
	if j.finishing {
		return x.finishing
	}
	return x.handling
}

// NewInTransaction returns a consumer that calls the handler in the transaction that holds its entry.
func NewInTransaction(pool *pgxpool.Pool, s Settings, handler Handler, cfg Config) (*Consumer, error) {
	defaults := DefaultsOf(handler)
	if s.Lookup == nil {
		s.Lookup = defaults.Lookup
	}
	if len(s.Types) == 0 {
		s.Types = defaults.Types
	}
	c, err := newConsumer(pool, s, defaults.Material, cfg)
	switch {
	case err != nil:
		return nil, err
	case handler == nil:
		return nil, needsPoolAndHandler(s)
	case s.HoldOnFailover:
		return nil, fmt.Errorf("consumer %s: only an outside effect can hold on a failover; a transactional handler's effects are lost with its entries", s.Name)
	}
	c.executor = c.newInTransaction(handler)
	return c, nil
}

// task is an entry whose turn has come, and the work that the handler is given for it.
type task struct {
	job  *job
	work Work
}

func (x *inTransaction) execute(ctx context.Context, r *round, jobs []*job) (done int, err error) {
	waves := [][]*job{jobs[:1]}
	if x.usesSets(r) {
		jobs = x.fitting(r, jobs)
		waves = wavesOf(jobs)
	}
	if x.serial && len(waves) > 2 && jobs[0].delivery != nil && !r.isolate && !anyMayHaveParted(r, jobs) {
		return len(jobs), x.performSerially(ctx, r, jobs)
	}
	for _, wave := range waves {
		for len(wave) > 0 {
			tasks, taken, err := x.gather(ctx, r, wave)
			if err == nil {
				tasks, err = x.performSingles(ctx, r, tasks)
			}
			if err == nil {
				err = x.performApart(ctx, r, tasks)
			}
			if err != nil {
				return 0, err
			}
			wave, done = wave[taken:], done+taken
		}
	}
	return done, nil
}

func (x *inTransaction) preview(ctx context.Context, r *round, jobs []*job) (int, error) {
	err := r.take(ctx, jobs[0])
	if err == nil && x.needsHandler(r, jobs[0]) {
		x.conclude(r, jobs[0], entry.Attempt{})
	}
	return 1, err
}

// gather takes the first jobs of a wave, and returns the tasks of those that need the handler.
// It stops at a batch's worth of bytes, since nothing has yet bounded the size of stored records.
func (x *inTransaction) gather(ctx context.Context, r *round, wave []*job) (tasks []task, taken int, err error) {
	for size := 0; taken < len(wave) && size <= batchBytes; taken++ {
		j := wave[taken]
		if err := r.take(ctx, j); err != nil {
			return nil, 0, err
		}
		if err := x.lookUpParted(ctx, r, j); err != nil {
			return nil, 0, err
		}
		if !x.needsHandler(r, j) {
			continue
		}
		if err := r.convict(ctx, j); err != nil {
			return nil, 0, err
		}
		if j.failed != nil {
			x.conclude(r, j, *j.failed)
			continue
		}
		today, err := r.original(ctx, j, j.entry)
		if err == nil {
			err = r.tx.LoadReplaced(ctx, j.entry)
		}
		switch {
		case err != nil:
			return nil, 0, err
		case today.failure != nil && (!j.finishing || errors.Is(today.failure, errUndecoded)):
			// An entry may have ended for the very reason that its record cannot be read, and is then finished as it was stored.
			x.conclude(r, j, entry.Attempt{Err: today.failure})
			continue
		case today.changed && !j.finishing:
			r.tx.Redecode(j.entry, nil, today.record.Decoded)
		}
		attempts := j.entry.Attempts
		if j.finishing {
			attempts = j.entry.Finish.Attempts
		}
		work := x.workFor(j.entry, r.tx.Request(j.entry), today.record, attempts+1)
		tasks, size = append(slices.Grow(tasks, len(wave)-taken), task{j, work}), size+today.record.Size()
	}
	return tasks, taken, nil
}

// needsHandler reports whether the job has an entry whose turn has come, and that the rules leave to code which this executor has.
func (x *inTransaction) needsHandler(r *round, j *job) bool {
	if !r.tx.Ready(j.entry) {
		return false
	}
	if finishing := j.entry.State == entry.Finishing; finishing != j.finishing {
		// It has ended since the last round, so a failure from then is not that of Finish.
		j.finishing, j.failed = finishing, nil
	}
	if j.finishing {
		j.ran = x.settings.Finish != nil && j.entry.NeedsFinish()
		needed := j.ran && r.tx.MayFinish(j.entry)
		j.result = entry.ResultOf(j.result.Disposition, j.result.EventID, j.entry)
		return needed
	}
	j.ran = x.handler != nil
	needed := j.ran && r.tx.NeedsHandler(j.entry)
	j.result = entry.ResultOf(j.result.Disposition, j.result.EventID, j.entry)
	return needed
}

// performApart gives the handler no set in which only some tasks are to have their events dropped.
func (x *inTransaction) performApart(ctx context.Context, r *round, tasks []task) error {
	for len(tasks) > 0 {
		n := slices.IndexFunc(tasks, func(t task) bool { return t.job.entry.Muted() != tasks[0].job.entry.Muted() })
		if n < 0 {
			n = len(tasks)
		}
		if err := x.perform(ctx, r, tasks[:n]); err != nil {
			return err
		}
		tasks = tasks[n:]
	}
	return nil
}

// perform has the handler do the tasks, and concludes each. An error ends the transaction.
func (x *inTransaction) perform(ctx context.Context, r *round, tasks []task) error {
	if len(tasks) == 0 {
		return nil
	}
	if x.usesSets(r) && r.called() && time.Since(r.began) > wavesBudget {
		// Waves cannot end early, so slow work is done one by one, where a transaction can.
		r.noSets = true
		return errRestartTx
	}
	h, err := x.callHandler(ctx, r, tasks)
	switch {
	case err != nil:
		return err
	case h.blocked != nil:
		return x.giveWay(ctx, r, tasks, h)
	case h.err == nil:
		each := h.took / time.Duration(len(tasks))
		x.observed(tasks[0].job).calls.Count(len(tasks), each, nil)
		for i, t := range tasks {
			x.conclude(r, t.job, entry.Attempt{Destination: h.destinations[i], Took: each})
		}
		return nil
	case len(tasks) == 1:
		return x.fail(ctx, r, tasks[0].job, h)
	}
	r.isolate = true
	// After a set that used all its time, the parts would only outlast the transaction's.
	if !h.usable || h.took >= x.settings.Retry.Timeout || !r.tx.Undo(ctx) {
		r.noSets = true
		return errRestartTx
	}
	for _, part := range partsOf(tasks, h.err) {
		if err := x.perform(ctx, r, part); err != nil {
			return err
		}
	}
	return nil
}

// fail records one job's failure if its writes can be undone alone, and else asks for another round.
func (x *inTransaction) fail(ctx context.Context, r *round, j *job, h handled) error {
	x.observed(j).calls.Count(1, h.took, h.err)
	attempt := entry.Attempt{Err: h.err, Took: h.took}
	switch {
	case h.lost:
		// Most likely the database went away, and then the next BEGIN fails and nothing is parked.
		j.strike(h.err)
	case h.usable && r.unsaved && !attempt.Troubled():
		// A rejection may rest on neighbours' writes that are about to be undone, so it is asked again.
	case !h.usable || r.unsaved || !r.tx.Undo(ctx):
		j.failed = &attempt
	default:
		x.conclude(r, j, attempt)
		return nil
	}
	return errRestartTx
}

func (x *inTransaction) conclude(r *round, j *job, attempt entry.Attempt) {
	if j.finishing {
		r.tx.ConcludeFinish(j.entry, attempt, x.settings.Retry, rand.Float64())
	} else {
		r.tx.ConcludeAttempt(j.entry, attempt, x.settings.Retry, rand.Float64())
	}
	j.result = entry.ResultOf(j.result.Disposition, j.result.EventID, j.entry)
	if attempt.Troubled() && !j.gaveWay() {
		j.trouble = attempt.Err
	}
}

// wake has nothing to do, since a new entry has run already or waits behind another.
func (*inTransaction) wake() {}
