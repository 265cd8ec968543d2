package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/onceward/onceward/event"
)

// riverTuning is how River makes some number of calls at once.
type riverTuning struct {
	concurrency int
	// queues share the workers. Each fetches for itself, so their fetches overlap.
	queues         int
	cooldown, poll time.Duration
}

var (
	bestRiverNarrow    = riverTuning{narrow, 4, ms, ms}
	bestRiverWide      = riverTuning{wide, 1, 5 * ms, 5 * ms}
	bestFarRiverNarrow = riverTuning{narrow, 4, ms, ms}
	bestFarRiverWide   = riverTuning{wide, 1, 5 * ms, 5 * ms}

	riverNarrow = &side{name: "river", events: outsideNarrow.events, cold: true, run: bestRiverNarrow.perform}
	riverWide   = &side{name: "river-wide", events: outsideWide.events, cold: true, run: bestRiverWide.perform}
)

func (r riverTuning) String() string {
	return fmt.Sprintf("%d × %d workers, a fetch cooldown of %v, a poll every %v", r.queues, r.concurrency/r.queues, r.cooldown, r.poll)
}

// riverCall is a job that is unique by its request.
type riverCall struct {
	RequestID string          `json:"request_id" river:"unique"`
	Payload   json.RawMessage `json:"payload"`
}

func (riverCall) Kind() string { return "call" }

func (r riverTuning) queue(i int) string { return fmt.Sprint("calls_", i%r.queues) }

func (r riverTuning) jobs(events []event.Event) []river.InsertManyParams {
	jobs := make([]river.InsertManyParams, len(events))
	for i, e := range events {
		jobs[i] = river.InsertManyParams{
			Args:       riverCall{e.RequestID, e.Payload},
			InsertOpts: &river.InsertOpts{Queue: r.queue(i), UniqueOpts: river.UniqueOpts{ByArgs: true}},
		}
	}
	return jobs
}

func (r riverTuning) perform(t *trial) figures {
	t.describe("River", fmt.Sprintf("%s on pgx, with LISTEN; its workers are given as queues × workers of each; jobs that are unique by request, from %d callers of InsertMany with up to %d; started before the clock, "+
		"and stopped after the last call so that it records its last results at once; after a crash it would repeat a call", linked("riverqueue/river"), workers, perDelivery))
	t.describeTuning("River", r)
	db, d := t.newDatabase(), &destination{limit: r.concurrency}
	driver := riverpgxv5.New(db.Pool)
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: quiet})
	t.must(err)
	_, err = migrator.Migrate(t.ctx, rivermigrate.DirectionUp, nil)
	t.must(err)

	cfg := &river.Config{Logger: quiet, FetchCooldown: r.cooldown, FetchPollInterval: r.poll, Workers: river.NewWorkers(), Queues: map[string]river.QueueConfig{}}
	for i := range r.queues {
		cfg.Queues[r.queue(i)] = river.QueueConfig{MaxWorkers: r.concurrency / r.queues}
	}
	river.AddWorker(cfg.Workers, river.WorkFunc(func(_ context.Context, job *river.Job[riverCall]) error {
		o, err := decodeOrder(job.Args.Payload)
		if err == nil {
			d.call(int(o.Number))
		}
		return err
	}))
	client, err := river.NewClient(driver, cfg)
	t.must(err)
	t.must(client.Start(context.WithoutCancel(t.ctx)))
	stop := func() { _ = client.Stop(t.run.ctx) }
	t.cleanup(stop)

	jobs := r.jobs(workload{}.events(0, t.events))
	got := t.rate(func() {
		t.inParallel(workers, t.events, spanFor(t.events, workers), func(ctx context.Context, from, to int) error {
			_, err := client.InsertMany(ctx, jobs[from:to])
			return err
		})
		t.await("calling", t.events, d.calls)
		go stop()
		t.await("recording", t.events, func() int { return t.integer(db, "SELECT count(*) FROM river_job WHERE state = 'completed'") })
	})
	again, err := client.InsertMany(t.ctx, jobs[:1])
	t.must(err)
	if !again[0].UniqueSkippedAsDuplicate {
		t.must(errors.New("a repeat became a second job"))
	}
	t.must(d.check(t.events))
	return got
}
