package engine

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
)

// This file has how a call that waits for another program's lock is found, and made to give way.
// A short lock_timeout would not do: it cannot tell that wait from one for another worker, and a
// handler may hide its error.

const (
	// A call is first looked at once it has taken twice its usual time, or this long.
	longestUnwatched = 100 * time.Millisecond
	// To give way gains nothing while no other record is in hand, but more may come.
	lonePatience = time.Second
	// The looks at one call are at least and at most this far apart.
	soonestLook         = 2 * time.Millisecond
	longestBetweenLooks = 500 * time.Millisecond
)

// errGaveWay asks for another round, which ends with the job that was blocked.
var errGaveWay = errors.New("a handler gave way to a lock")

// interruptIfBlocked watches the call that is about to be made. Call the result once that has returned.
func (x *inTransaction) interruptIfBlocked(ctx context.Context, r *round, tasks []task) (interrupted func() bool) {
	if !r.background {
		return func() bool { return false }
	}
	// Small sets take longer for each entry, and say little about a large one.
	usual, _ := x.pace.usual()
	usual = min(usual, x.pace.latest())
	patience := r.tx.LockPatience(tasks[0].job.entry)
	pause, waited := patience, patience/2
	// One that has given way before has a line behind it.
	lone := r.lone && tasks[0].job.entry.BlockedSince.IsZero()
	if lone {
		waited = max(waited, lonePatience)
	}
	if x.awaitsBlocked() {
		// The lock's holder is known, so another wait for it can end at once.
		pause = soonestLook
	}
	calling, returned := context.WithCancel(context.WithoutCancel(ctx))
	verdict := make(chan bool, 1)
	looks := time.AfterFunc(pause+min(2*usual*time.Duration(len(tasks)), longestUnwatched), func() {
		blocked := false
		for ; ; pause = min(2*pause, longestBetweenLooks) {
			blocked = r.tx.InterruptIfBlocked(calling, waited, !lone) || blocked
			select {
			case <-calling.Done():
				verdict <- blocked
				return
			case <-time.After(pause):
			}
		}
	})
	return func() bool {
		returned()
		// A look that is under way must not hit the next statement.
		return !looks.Stop() && <-verdict
	}
}

// giveWay ends a round whose call was interrupted.
func (r *round) giveWay(tasks []task, h handled) error {
	i := culpritIn(tasks, h.err)
	if i < 0 {
		r.noSets = true
		return errRestartTx
	}
	r.blocked = tasks[i].job
	r.blocked.failed = &entry.Attempt{Err: entry.ErrBlocked, Took: h.took}
	return errGaveWay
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

// lineUpBehindBlocked puts each delivery that has just given way in a line, with the later ones of its Kafka key.
func lineUpBehindBlocked(jobs []*job) {
	for i, blocked := range jobs {
		if !blocked.isBlocked() {
			continue
		}
		for _, j := range jobs[i:] {
			if line := j.temporaryLine(); line != "" && bytes.Equal(j.kafkaKey(), blocked.kafkaKey()) {
				j.joinLine(line)
			}
		}
	}
}

// claimInOrder is [deliveries.begin] for records that must not pass one with their Kafka key that has given way.
func (k deliveries) claimInOrder(ctx context.Context, jobs []*job) (*store.Tx, error) {
	lineUpBehindBlocked(jobs)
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

// wakeForBlocked ends the rest of the loop of parked entries when a committed job that gave way falls due.
func (x *inTransaction) wakeForBlocked(jobs []*job) {
	if i := slices.IndexFunc(jobs, (*job).gaveWay); i >= 0 {
		time.AfterFunc(jobs[i].entry.Wait, func() { signal(x.woken) })
	}
}

// noteBlocked has a drain wait for the committed jobs that gave way, as it would have waited for their locks.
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
	}
}

func (c *Consumer) awaitsBlocked() bool {
	c.blockedMu.Lock()
	defer c.blockedMu.Unlock()
	return time.Now().Before(c.blockedUntil)
}
