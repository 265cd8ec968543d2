//go:build scale

package growth_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
)

// peakHeap returns the most memory that was live while the job ran, above what was live before it.
func peakHeap(job func()) (peak int) {
	live := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	// Pooled buffers outlast one collection.
	runtime.GC()
	before, done, sampled := live(), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(sampled)
		for ended := false; !ended; {
			select {
			case <-done:
				ended = true
			case <-time.After(10 * time.Millisecond):
			}
			peak = max(peak, live()-before)
		}
	}()
	func() {
		defer close(done)
		job()
	}()
	<-sampled
	return peak
}

// heavy gives each record a payload of 4 KB, so that keeping them all would show.
func heavy(nth func(int) event.Record) func(int) event.Record {
	return func(i int) event.Record {
		r := nth(i)
		r.Value = []byte(`{"note": "` + strings.Repeat("x", 4<<10) + `"}`)
		return r
	}
}

// The heap is the whole process's, so this test runs alone.
func TestPeakMemoryGrowsNoFasterThanItMust(t *testing.T) {
	drainAll := func(r *rig, execute executor, n int) func() {
		execute(r, succeed)
		return func() {
			r.drain()
			Equal(r.t, r.ended("SUCCEEDED"), n)
		}
	}
	summarize := func(r *rig) func() { return func() { reports["scrape"](r); reports["status"](r) } }
	for name, c := range map[string]struct {
		most, usual int
		prepare     func(r *rig, n int) (job func())
	}{
		"a backlog, to a handler": {flat, 500, func(r *rig, n int) func() {
			r.queue(n, heavy(request))
			return drainAll(r, (*rig).consume, n)
		}},
		"a backlog, to a destination": {flat, 200, func(r *rig, n int) func() {
			r.queue(n, heavy(request))
			return drainAll(r, (*rig).perform, n)
		}},
		"revisions of one request": {flat, 200, func(r *rig, n int) func() {
			r.queue(n, heavy(revision))
			return drainAll(r, (*rig).consume, n)
		}},
		// The usual size must fill a page, and last long enough to be sampled.
		"a backlog, to be put in doubt": {flat, 2000, func(r *rig, n int) func() {
			r.queue(n, request)
			r.perform(succeed)
			return func() {
				done, err := r.app.Restored(r.t.Context(), "c", inbox.Restore{By: "ops"})
				Must(r.t, err)
				Equal(r.t, done.Doubted, n)
			}
		}},
		"open reviews": {flat, 200, func(r *rig, n int) func() {
			r.handle(n, fail, heavy(request))
			return func() {
				for _, err := range r.app.Operator("ops").DecideAll(r.t.Context(), recovery.Selection{}, recovery.Decision{Choice: recovery.Failed}) {
					Must(r.t, err)
				}
				Equal(r.t, r.ended("FAILED"), n)
			}
		}},
		"delayed events": {flat, 5000, func(r *rig, n int) func() {
			r.enqueue(n, "1 day")
			return summarize(r)
		}},
		"consumers": {linear, 5, func(r *rig, n int) func() {
			for i := range n {
				r.consumer.Name = fmt.Sprint("c", i)
				r.handle(5, succeed, request)
			}
			return summarize(r)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			n := c.usual * *scale
			small, large := peakHeap(c.prepare(newRig(t), n)), peakHeap(c.prepare(newRig(t), 10*n))
			t.Logf("%d KB at %d, and %d KB at %d", small>>10, n, large>>10, 10*n)
			// A sample can miss the peak of a short job, and what is allocated during a collection counts as live.
			const noise = 4 << 20
			if large > c.most*small+noise {
				t.Errorf("the peak grew more than %d times", c.most)
			}
		})
	}
}
