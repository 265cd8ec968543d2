package recovery_test

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

func TestABurstOfEscalationsPausesTheConsumer(t *testing.T) {
	r := newRig(t)
	r.consumer.PauseOn = inbox.Burst{Escalations: 2, Within: time.Hour}
	r.only().Dependency = recovery.NewDependency(retry.Limits{Concurrency: 1})
	r.dest.OnPost(answer(http.StatusUnauthorized))
	r.submit("A1", "B1", "C1")
	_, err := r.app().Drain(t.Context())
	Fails(t, err, "2 entries went to review within 1h", "onceward resume --consumer c")
	Equal(t, r.posts(), 2)
	_, err = r.app().Submit(t.Context(), "c", key("D1"), nil)
	Equal(t, errors.Is(err, ledger.ErrPaused), true)
	Equal(t, r.report("C1").Verdict, ledger.Blocked)

	// The escalations that were seen do not count toward the next pause.
	resumed, err := r.app().Operator("ops").Resume(t.Context(), "c")
	Must(t, err)
	Equal(t, resumed, true)
	r.run()
	Equal(t, r.posts(), 3)
}

func TestNoCallBeginsBetweenAResultAndThePauseThatItCauses(t *testing.T) {
	t.Parallel()
	// Each step sends A1 to review, with a result that comes once hold returns.
	for name, step := range map[string]func(hold func()) recovery.Step{
		"a call that fails": func(hold func()) recovery.Step {
			return recovery.Step{Do: func(context.Context, recovery.Call) (recovery.Result, error) {
				hold()
				return recovery.Result{}, &retry.Failure{Err: errors.New("refused"), Class: retry.ClassPersistent, NotSent: true, ForReview: true}
			}}
		},
		"a read that is reported as accepted": func(hold func()) recovery.Step {
			return recovery.Step{RepeatSafety: retry.ReadOnly, Do: func(context.Context, recovery.Call) (recovery.Result, error) {
				hold()
				return recovery.Result{Accepted: true}, nil
			}}
		},
		"a lookup that finds a mismatch": func(hold func()) recovery.Step {
			return recovery.Step{
				Verify: true,
				Do:     func(context.Context, recovery.Call) (recovery.Result, error) { return recovery.Result{}, nil },
				Lookup: func(context.Context, recovery.Call) (recovery.Finding, error) {
					hold()
					return recovery.Finding{Answer: retry.Mismatch}, nil
				},
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.consumer.PauseOn = inbox.Burst{Escalations: 1, Within: time.Hour}
			held, result, claiming, goOn := make(chan struct{}), make(chan struct{}), make(chan struct{}), make(chan struct{})
			giveResult, letClaim := sync.OnceFunc(func() { close(result) }), sync.OnceFunc(func() { close(goOn) })
			r.effect.Steps = []recovery.Step{step(sync.OnceFunc(func() {
				close(held)
				<-result
			}))}
			r.only().Dependency = recovery.NewDependency(retry.Limits{Concurrency: 2})
			r.submit("A1")

			var holdClaim atomic.Bool
			app := r.tracedApp(&claims{opened: func() {
				if holdClaim.Swap(false) {
					close(claiming)
					<-goOn
				}
			}})
			running := Go(t, func(ctx context.Context) error {
				_, err := app.Drain(ctx)
				return err
			})
			t.Cleanup(giveResult)
			t.Cleanup(letClaim)
			Receive(t, held)

			// The claim of B1 has found no pause, and has yet to lease, when the result of A1 comes.
			holdClaim.Store(true)
			r.submit("B1")
			Receive(t, claiming)
			giveResult()
			Eventually(t, "both permits are free", func() bool { return roomOf(app) == 2 })
			letClaim()

			Equal(t, errors.Is(running.Wait(), ledger.ErrPaused), true)
			Equal(t, r.report("A1").State, ledger.NeedsReview)
			Equal(t, r.report("B1").Attempts, 0)
		})
	}
}
