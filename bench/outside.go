package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

const (
	destinationDelay = 20 * time.Millisecond
	// The first is the default limit of calls at once.
	narrow, wide = 16, 256
)

var (
	outsideNarrow = &side{name: "outside", events: 1600, cold: true, run: performing(narrow)}
	outsideWide   = &side{name: "outside-wide", events: 8000, cold: true, run: performing(wide)}
	bareNarrow    = &side{name: "bare-calls", events: 400, cold: true, run: callingBare(narrow)}
	bareWide      = &side{name: "bare-calls-wide", events: 6400, cold: true, run: callingBare(wide)}
)

// destination is another system, which takes a while and remembers what it was sent.
type destination struct {
	// limit is how many calls it may have at once.
	limit int

	mu           sync.Mutex
	seen         []int
	active, peak int
}

func (d *destination) call(number int) {
	d.mu.Lock()
	d.active++
	d.peak = max(d.peak, d.active)
	d.mu.Unlock()
	time.Sleep(destinationDelay)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.active--
	d.seen = append(d.seen, number)
}

// check fails unless each of n events had one call, and the limit was kept.
func (d *destination) check(n int) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.peak > d.limit {
		return fmt.Errorf("%d calls were made at once, and the limit is %d", d.peak, d.limit)
	}
	return exactlyOnce(d.seen, 0, n)
}

func (d *destination) calls() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.seen)
}

// performing times outside effects from their delivery until the last result is recorded.
func performing(concurrency int) func(*trial) figures {
	return func(t *trial) figures {
		t.describe("Outside effects", fmt.Sprintf("one non-idempotent step, which calls a function that sleeps for %v; started before the clock, as River is; timed from delivery until every result is recorded", destinationDelay))
		db := t.newDatabase()
		d := &destination{limit: concurrency}
		worker, err := recovery.New(db.Pool, inbox.Consumer{Name: consumerName}, recovery.Effect{Steps: []recovery.Step{{
			Dependency: recovery.NewDependency(retry.Limits{Concurrency: concurrency}),
			Do: func(_ context.Context, call recovery.Call) (recovery.Result, error) {
				d.call(numberOf(call.Record.Value))
				return recovery.Result{}, nil
			},
		}}}, inbox.Config{Logger: quiet})
		t.must(err)
		records := workload{}.records(0, t.events)
		stop := t.background(func(ctx context.Context) error { return worker.Inbox().Run(ctx, nil) })
		got := t.rate(func() {
			t.deliver(worker.Inbox(), workers, records)
			t.await("calling", t.events, d.calls)
			t.await("recording", t.events, func() int { return t.integer(db, "SELECT count(*) FROM onceward.entries WHERE outcome = 'SUCCEEDED'") })
		})
		stop()
		t.must(d.check(t.events))
		return got
	}
}

// callingBare is the destination's own limit: the calls, with no record of them.
func callingBare(concurrency int) func(*trial) figures {
	return func(t *trial) figures {
		d := &destination{limit: concurrency}
		t.events += (concurrency - t.events%concurrency) % concurrency // whole waves
		got := t.rate(func() {
			t.inParallel(concurrency, t.events, 1, func(_ context.Context, number, _ int) error {
				d.call(number)
				return nil
			})
		})
		t.must(d.check(t.events))
		return got
	}
}
