package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
)

// This file has how a call that waits for another program's lock is found, and made to give way.
// A short lock_timeout would not do: it cannot tell that wait from one for another worker, and a
// handler may hide its error.
//
// A delivery that gives way needs its temporary line, and lines are locked before requests. So the
// first one costs its round. The rounds after it take every line first, and undo only the blocked calls.

const (
	// A call is first looked at once it has taken twice its usual time, or this long.
	longestUnwatched = 100 * time.Millisecond
	// To give way gains nothing while no other record is in hand, but more may come.
	lonePatience = time.Second
	// The looks at one call are at least and at most this far apart.
	soonestLook         = 2 * time.Millisecond
	longestBetweenLooks = 500 * time.Millisecond
	// After a delivery has given way, rounds expect more of that for this long.
	contendedFor = 2 * txBudget
)

// errGaveWay asks for another round, which ends with the job that was blocked.
var errGaveWay = errors.New("a handler gave way to a lock")

// lockWatch looks at a round's calls that take long. One that is quick costs it only the reset of a timer.
type lockWatch struct {
	timer *time.Timer
	// pause is the first one between two looks, and waited how long a wait must have lasted.
	pause, waited time.Duration
	// urgentAfter is how long the looks do without the spare connection.
	urgentAfter time.Duration
	// Once the looks have begun, stop gives what ends them, and verdict then gives the most that they found.
	stop    chan context.CancelFunc
	verdict chan store.LockWait
}

// watchLocks watches the call that is about to be made. Call [lockWatch.end] once that has returned.
func (x *inTransaction) watchLocks(ctx context.Context, r *round, tasks []task) {
	if !r.background {
		return
	}
	w, patience := &r.locks, r.tx.LockPatience(tasks[0].job.entry)
	w.pause, w.waited, w.urgentAfter = patience, patience/2, 0
	// One that has given way before has a line behind it.
	if r.lone && tasks[0].job.entry.BlockedSince.IsZero() {
		w.waited, w.urgentAfter = max(w.waited, lonePatience), lonePatience
	}
	entries := len(tasks)
	if r.contended || x.awaitsBlocked() {
		// The lock's holder is known, so another wait for it can end at once.
		w.pause = soonestLook
	}
	if r.contended {
		// The set's first entry is as likely to be blocked as its last.
		entries = 1
	}
	// Small sets take longer for each entry, and say little about a large one.
	pace := x.pace.now()
	first := w.pause + min(2*min(pace.usual, pace.latest)*time.Duration(entries), longestUnwatched)
	if w.timer != nil {
		w.timer.Reset(first)
		return
	}
	w.stop, w.verdict = make(chan context.CancelFunc), make(chan store.LockWait)
	w.timer = time.AfterFunc(first, func() {
		calling, returned := context.WithCancel(context.WithoutCancel(ctx))
		go func() { w.verdict <- w.look(calling, r.tx) }()
		w.stop <- returned
	})
}

// look goes on until ctx ends.
func (w *lockWatch) look(ctx context.Context, tx *store.Tx) (most store.LockWait) {
	for began, pause := time.Now(), w.pause; ; pause = min(2*pause, longestBetweenLooks) {
		found := tx.InterruptIfBlocked(ctx, w.waited, time.Since(began) >= w.urgentAfter)
		most = store.LockWait{Waited: most.Waited || found.Waited, Blocked: cmp.Or(found.Blocked, most.Blocked), Report: most.Report || found.Report}
		if !loop.Sleep(ctx, pause) {
			return most
		}
	}
}

// end waits for a look that is under way, which must not hit the next statement.
func (w *lockWatch) end() store.LockWait {
	if w.timer == nil || w.timer.Stop() {
		return store.LockWait{}
	}
	(<-w.stop)()
	return <-w.verdict
}

// giveWay parks the job whose call was interrupted, and does the other tasks. If that call cannot be undone alone, it ends the round.
func (x *inTransaction) giveWay(ctx context.Context, r *round, tasks []task, h handled) error {
	i := culpritIn(tasks, h.err)
	if i < 0 {
		r.noSets = true
		return errRestartTx
	}
	j := tasks[i].job
	j.failed = &entry.Attempt{Err: *h.blocked, Took: h.took}
	if j.delivery != nil {
		x.pace.noteBlocked()
	}
	// A stored entry is in its line already.
	if lacksLine := j.delivery != nil && !r.contended; lacksLine || !h.usable || r.unsaved || !r.tx.Undo(ctx) {
		r.blocked = j
		return errGaveWay
	}
	r.contended, r.isolate = true, true
	for _, part := range partsOf(tasks, h.err) {
		if len(part) == 1 && part[0].job == j {
			x.conclude(r, j, *j.failed)
		} else if err := x.perform(ctx, r, part); err != nil {
			return err
		}
	}
	return nil
}

// isBlocked reports that the job's latest call was interrupted.
func (j *job) isBlocked() bool { return j.failed != nil && errors.Is(j.failed.Err, entry.ErrBlocked) }

// temporaryLine returns the line that the delivery would need to keep its Kafka key's order, or "".
func (j *job) temporaryLine() string {
	if d := j.delivery; d.Key != nil && d.Line == "" {
		return entry.TemporaryLineOf(d.Record.Topic, d.Record.Key)
	}
	return ""
}

func (j *job) joinLine(line string) { j.line, j.delivery.Line = line, line }

// expectLocks puts in its temporary line each delivery that has given way or is likely to, and the later ones of its Kafka key.
func (r *round) expectLocks(jobs []*job) {
	if !r.background {
		return
	}
	r.contended = time.Since(r.pace.now().blocked) < contendedFor
	r.isolate = r.isolate || r.contended
	if r.noLines {
		return
	}
	blockedKeys := map[string]bool{}
	for _, j := range jobs {
		if j.delivery == nil {
			continue
		}
		if strings.HasPrefix(j.delivery.Line, entry.TemporaryLines) {
			// An earlier round may not have had the later records of its key, which would then pass it.
			j.joinLine("")
		}
		if j.isBlocked() {
			blockedKeys[string(j.kafkaKey())] = true
		}
		if !r.contended && !blockedKeys[string(j.kafkaKey())] {
			continue
		}
		if line := j.temporaryLine(); line != "" {
			j.joinLine(line)
		}
	}
}

// claimInOrder is [deliveries.begin] for records that must not pass one with their Kafka key that has given way.
func (k deliveries) claimInOrder(ctx context.Context, jobs []*job) (*store.Tx, error) {
	tx, err := k.begin(ctx, jobs)
	if err != nil || !tx.HasTemporaryLines() {
		return tx, err
	}
	waiting := map[string][]*job{}
	for _, j := range jobs {
		if line := j.temporaryLine(); line != "" {
			waiting[line] = append(waiting[line], j)
		}
	}
	occupied, err := tx.Occupied(ctx, maps.Keys(waiting))
	if err == nil && len(occupied) == 0 {
		return tx, nil
	}
	// Lines are locked before requests, so it begins again.
	tx.Rollback(ctx)
	if err != nil {
		return nil, err
	}
	for _, line := range occupied {
		for _, j := range waiting[line] {
			j.joinLine(line)
		}
	}
	return k.begin(ctx, jobs)
}

// gaveWay reports that the latest round parked the job's entry without an attempt.
func (j *job) gaveWay() bool { return j.ran && !j.entry.BlockedSince.IsZero() }

// noteBlocked has the committed jobs that gave way looked for soon. A drain waits for them, as it would have for their locks.
func (c *Consumer) noteBlocked(jobs []*job) {
	for _, j := range jobs {
		if !j.gaveWay() {
			continue
		}
		c.blockedMu.Lock()
		if due := time.Now().Add(j.entry.Wait); due.After(c.blockedUntil) {
			c.blockedUntil = due
		}
		c.blockedMu.Unlock()
		c.Wake()
	}
}

func (c *Consumer) awaitsBlocked() bool {
	c.blockedMu.Lock()
	defer c.blockedMu.Unlock()
	return time.Now().Before(c.blockedUntil)
}
