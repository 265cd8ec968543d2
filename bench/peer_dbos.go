package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
)

// dbosTuning is how DBOS makes some number of calls at once.
type dbosTuning struct {
	concurrency int
	// workflows is how many may be under way. More than the calls lets some write to the database while others call.
	workflows, connections int
	// poll, unless zero, sends the workflows through a queue that is polled this often.
	poll time.Duration
}

var (
	bestDBOSNarrow = dbosTuning{narrow, 2 * narrow, 8, 0}
	bestDBOSWide   = dbosTuning{wide, 2 * wide, 8, 0}

	dbosNarrow = &side{name: "dbos", events: outsideNarrow.events, cold: true, run: bestDBOSNarrow.perform}
	dbosWide   = &side{name: "dbos-wide", events: 3000, cold: true, run: bestDBOSWide.perform}
)

func (b dbosTuning) String() string {
	start := "started directly"
	if b.poll > 0 {
		start = fmt.Sprint("from a queue that is polled every ", b.poll)
	}
	return fmt.Sprintf("%d calls at once by %d workflows, %s; %d connections", b.concurrency, b.workflows, start, b.connections)
}

func (b dbosTuning) perform(t *trial) figures {
	t.describe("DBOS", linked("dbos-transact-golang")+"; a workflow of one step for each call, with the request as its id; a semaphore in the step limits the calls; "+
		"launched before the clock; after a crash it would repeat a call")
	t.describeTuning("DBOS", b)
	db, d := t.newDatabase(), &destination{limit: b.concurrency}
	pool := t.withConnections(db, b.connections) // DBOS closes it
	runtime, err := dbos.NewContext(context.WithoutCancel(t.ctx), dbos.Config{AppName: "bench", ApplicationVersion: "1", SystemDBPool: pool.Pool, Logger: quiet})
	t.must(err)
	t.cleanup(func() { _ = dbos.Shutdown(runtime, 10*time.Second) })

	slots := make(chan struct{}, b.concurrency)
	workflow := func(ctx dbos.Context, payload json.RawMessage) (bool, error) {
		return dbos.RunAsStep(ctx, func(context.Context) (bool, error) {
			slots <- struct{}{}
			defer func() { <-slots }()
			d.call(numberOf(payload))
			return true, nil
		})
	}
	dbos.RegisterWorkflow(runtime, workflow)
	starters := b.workflows
	var route []dbos.WorkflowOption
	if b.poll > 0 {
		queue, err := dbos.RegisterQueue(runtime, "calls", dbos.WithWorkerConcurrency(b.workflows), dbos.WithQueueBasePollingInterval(b.poll))
		t.must(err)
		starters, route = workers, []dbos.WorkflowOption{dbos.WithQueue(queue)}
	}
	t.must(dbos.Launch(runtime))

	events := workload{}.events(0, t.events)
	start := func(_ context.Context, i, _ int) error {
		handle, err := dbos.RunWorkflow(runtime, workflow, events[i].Payload, append([]dbos.WorkflowOption{dbos.WithWorkflowID(events[i].RequestID)}, route...)...)
		if err == nil && b.poll == 0 {
			_, err = handle.GetResult()
		}
		return err
	}
	got := t.rate(func() {
		t.inParallel(starters, t.events, 1, start)
		t.await("calling", t.events, d.calls)
		t.await("recording", t.events, func() int { return t.integer(db, "SELECT count(*) FROM dbos.workflow_status WHERE status = 'SUCCESS'") })
	})
	t.must(start(t.ctx, 0, 1)) // it must skip a repeat, as Onceward does
	t.must(d.check(t.events))
	return got
}
