package oncewardtest_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/oncewardtest"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/replay"
	"github.com/onceward/onceward/retry"
)

func TestAFlowRunsTimersRetriesAndOutagesInTheirOrderAcrossApps(t *testing.T) {
	t.Parallel()
	flow := oncewardtest.NewFlow(t, "CREATE TABLE happened (what text, at timestamptz DEFAULT now())")
	log, _ := Log(t)
	clocks, bank := onceward.New(flow.Pool, flow.Transport, onceward.Config{Logger: log}), onceward.New(flow.Pool, flow.Transport, onceward.Config{Logger: log})
	note := func(ctx context.Context, tx pgx.Tx, what string) error {
		_, err := tx.Exec(ctx, "INSERT INTO happened VALUES ($1)", what)
		return err
	}
	// Each tick sets a timer for the next one, by the real clock.
	onceward.Handle(clocks, onceward.Consumer{Name: "ticks", Topics: []string{"ticks"}}, func(ctx context.Context, tx pgx.Tx, n int64) error {
		next := onceward.Event{Topic: "ticks", RequestID: "T", Revision: n + 1, Operation: "tick", Payload: fmt.Append(nil, n+1), NotBefore: time.Now().Add(15 * time.Minute)}
		return cmp.Or(note(ctx, tx, fmt.Sprint("tick ", n)), clocks.Enqueue(ctx, tx, next))
	})
	start := flow.Now()
	bank.Perform(onceward.Consumer{Name: "charges", Topics: []string{"charges"}, Retry: retry.Policy{Attempts: 9, Waits: []time.Duration{10 * time.Minute}}}, recovery.Effect{
		Steps: []recovery.Step{{Do: func(context.Context, recovery.Call) (recovery.Result, error) {
			if flow.Now().Sub(start) < 20*time.Minute {
				return recovery.Result{}, retry.Transient(retry.NotSent(errors.New("the bank is down")))
			}
			return recovery.Result{}, nil
		}, Dependency: recovery.NewDependency(retry.Limits{Failures: 1, Cooldown: time.Hour})}},
		Finish: func(ctx context.Context, tx pgx.Tx, _ inbox.Ended) error { return note(ctx, tx, "charged") },
	})
	flow.Add(clocks, bank)
	flow.Publish(onceward.Event{Topic: "ticks", RequestID: "T", Operation: "tick", Payload: []byte("0")}, onceward.Event{Topic: "charges", RequestID: "O", Operation: "pay"})
	db := Attach(t, flow.URL)
	happened := func() []string {
		return db.Strings("SELECT what || ' at ' || round(extract(epoch FROM at - $1) / 60) FROM happened ORDER BY at", start)
	}

	flow.Advance(14 * time.Minute)
	Equal(t, happened(), []string{"tick 0 at 0"})
	flow.Repeat("ticks")
	flow.Advance(17 * time.Minute)
	Equal(t, happened(), []string{"tick 0 at 0", "tick 1 at 15", "charged at 20", "tick 2 at 30"})
	Equal(t, len(flow.Published("ticks")), 4)

	proof, err := clocks.Verify(t.Context(), "ticks", replay.Check{Since: start})
	Must(t, err)
	Equal(t, fmt.Sprint(proof.Records, len(proof.Counts)), "4 0")
}
