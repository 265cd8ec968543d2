//go:build scale

package growth_test

import (
	"testing"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func (r *rig) ended(outcome string) int {
	return r.Count("onceward.entries WHERE consumer = $1 AND outcome = $2", r.consumer.Name, outcome)
}

func TestUnderAnOldSnapshotABacklogCostsTheSameForEachEntry(t *testing.T) {
	t.Parallel()
	for name, execute := range executors {
		grows(t, name, 200, func(r *rig, n int) cost {
			r.pin()
			r.queue(n, request)
			r.consumer.BatchSize = 16
			execute(r, succeed)
			c := r.count(r.drain)
			Equal(r.t, r.ended("SUCCEEDED"), n)
			return c
		})
	}
}

func TestQueuedRevisionsCostTheSameEach(t *testing.T) {
	t.Parallel()
	for name, execute := range executors {
		for outcome, say := range map[string]answer{"SUCCEEDED": succeed, "REJECTED": reject, "SKIPPED": fail} {
			grows(t, name+" "+outcome, 20, func(r *rig, n int) cost {
				r.consumer.BatchSize = 8
				c := r.count(func() {
					r.queue(n, revision)
					execute(r, say)
					r.drain()
				})
				// Each failure but the last is corrected by the next revision.
				Equal(r.t, r.ended(outcome)+r.Count("onceward.entries WHERE state = 'NEEDS_REVIEW' AND revision = $1", n), n)
				return c
			})
		}
	}
}

func TestRevisionsThatArriveOneByOneCostTheSameEach(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		say     answer
		falling bool
		outcome string
	}{
		"rising and rejected":  {reject, false, "REJECTED"},
		"rising and corrected": {fail, false, "SKIPPED"},
		"falling and rejected": {reject, true, "REJECTED"},
		"falling and stale":    {succeed, true, "SKIPPED"},
	} {
		grows(t, name, 20, func(r *rig, n int) cost {
			r.consume(c.say)
			nth := revision
			if c.falling {
				nth = func(i int) event.Record { return revision(n - i) }
			}
			read := r.count(func() { r.deliver(n, 1, nth) })
			Equal(r.t, min(r.ended(c.outcome), n-1), n-1)
			return read
		})
	}
}

func TestEntriesInOneLineCostTheSameEach(t *testing.T) {
	t.Parallel()
	for name, execute := range executors {
		grows(t, name, 20, func(r *rig, n int) cost {
			r.consumer.OrderBy, r.consumer.BatchSize = inbox.ByRecordKey, 8
			c := r.count(func() {
				r.queue(n, request)
				execute(r, succeed)
				r.drain()
			})
			Equal(r.t, r.ended("SUCCEEDED"), n)
			return c
		})
	}
}

// A large ledger may be at work before the index is built.
func TestWithoutTheIndexRevisionsThatSucceedCostTheSameEach(t *testing.T) {
	t.Parallel()
	grows(t, "rising", 20, func(r *rig, n int) cost {
		r.Do("DROP INDEX IF EXISTS onceward.entries_that_count")
		r.consume(func(work inbox.Work) error {
			if work.Key.Revision > 1 && (work.Previous == nil || work.Previous.Key.Revision != work.Key.Revision-1) {
				return reject(work)
			}
			return nil
		})
		c := r.count(func() { r.deliver(n, 1, revision) })
		Equal(r.t, r.ended("SUCCEEDED"), n)
		return c
	})
}
