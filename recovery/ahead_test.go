package recovery_test

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/entry"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// claims calls opened whenever a claim has locked its entries, and has yet to lease any.
type claims struct {
	statements
	opened func()
}

func (c *claims) TraceBatchQuery(_ context.Context, _ *pgx.Conn, data pgx.TraceBatchQueryData) {
	// Only a claim reads payloads.
	if strings.Contains(data.SQL, "record_key, payload") {
		c.opened()
	}
}

// roomOf returns how many calls the first step could begin now.
func roomOf(app *onceward.App) int {
	n, _ := (*engine.Consumer)(app.Operator("ops").Inboxes["c"]).Gates()[0].Room(entry.FirstCall)
	return n
}

// early is a backlog behind one permit. Its second call lasts until a claim has begun during it, and is then held.
type early struct {
	running *Running
	// begun is closed once that claim has locked its entry, and the claim goes on once goOn is closed.
	begun, goOn chan struct{}
	endCall     func()
	hasRoom     func() bool
	calls       atomic.Int64
}

func (r *rig) beginEarly() *early {
	e := &early{begun: make(chan struct{}), goOn: make(chan struct{})}
	ended := make(chan struct{})
	e.endCall = sync.OnceFunc(func() { close(ended) })
	r.effect.Steps = []recovery.Step{{
		Dependency: recovery.NewDependency(retry.Limits{Concurrency: 1}),
		Do: func(context.Context, recovery.Call) (recovery.Result, error) {
			if e.calls.Add(1) == 2 {
				<-ended
			}
			return recovery.Result{}, nil
		},
	}}
	r.store(3, 1)
	var opened atomic.Int64
	app := r.tracedApp(&claims{opened: func() {
		if opened.Add(1) == 3 {
			close(e.begun)
			<-e.goOn
		}
	}})
	e.hasRoom = func() bool { return roomOf(app) > 0 }
	e.running = Go(r.t, app.Run)
	r.t.Cleanup(e.endCall)
	Receive(r.t, e.begun)
	return e
}

// awaitFree returns once no transaction holds the third request.
func (r *rig) awaitFree() { r.Do("SELECT FROM onceward.heads WHERE request_id = 'R2' FOR UPDATE") }

func TestAClaimThatBeginsEarlyLeasesNothingWithoutAPermit(t *testing.T) {
	r := newRig(t)
	e := r.beginEarly()
	close(e.goOn)
	r.awaitFree()
	r.is("R21", "PENDING")
	Equal(t, r.history("R21"), nil)
	Equal(t, e.calls.Load(), 2)
	e.endCall()
	r.awaitSucceeded(3)
	Equal(t, r.history("R21"), []string{"start STARTED", "attempt RECORDED"})
}

func TestAClaimThatBeginsEarlyLeasesNothingAfterAStop(t *testing.T) {
	r := newRig(t)
	e := r.beginEarly()
	e.running.Cancel()
	e.endCall()
	Eventually(t, "the permit is free", e.hasRoom)
	close(e.goOn)
	Must(t, e.running.Wait())
	r.is("R11", "SUCCEEDED")
	Equal(t, r.report("R21").Attempts, 0)
}

func TestAClaimInSeveralTransactionsKeepsToTheLimitAndCallsEachOnce(t *testing.T) {
	r := newRig(t)
	const entries, limit = 700, 300
	var (
		active, calls atomic.Int64
		over          atomic.Bool
		full          = make(chan struct{})
	)
	r.effect.Steps = []recovery.Step{{
		Dependency: recovery.NewDependency(retry.Limits{Concurrency: limit}),
		Do: func(context.Context, recovery.Call) (recovery.Result, error) {
			defer active.Add(-1)
			if active.Add(1) > limit {
				over.Store(true)
			}
			if calls.Add(1) == limit {
				// Each lease is committed before its call.
				started := r.Count("onceward.entries WHERE state = 'STARTED'")
				over.CompareAndSwap(false, started != limit)
				close(full)
			}
			<-full
			return recovery.Result{}, nil
		},
	}}
	r.store(entries, 1)
	r.run()
	Equal(t, over.Load(), false)
	Equal(t, calls.Load(), entries)
	Equal(t, r.Count("onceward.entries WHERE outcome = 'SUCCEEDED' AND attempts = 1"), entries)
}
