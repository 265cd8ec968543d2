package recovery_test

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
)

var confirmed = recovery.Decision{Choice: recovery.Retry, ConfirmNoEffect: true, Note: "not in the dashboard"}

// newUnknown has A1 in review, after a request that was lost on its way.
func newUnknown(t *testing.T) *rig {
	t.Helper()
	r := newRig(t)
	r.only().Lookup = nil
	r.dest.OnPost(loseRequest)
	r.run("A1")
	r.is("A1", "review unknown")
	return r
}

func TestRetryingAnUnknownWriteNeedsAConfirmationAndIsAllowedOnce(t *testing.T) {
	r := newUnknown(t)
	Fails(t, r.decide("A1", confirmed), "may still land until")
	r.pass(anHour)
	Fails(t, r.decide("A1", recovery.Decision{Choice: recovery.Retry, Note: "probably fine"}), "confirm that it had none", "c|A|1|op|send")
	Fails(t, r.decide("A1", recovery.Decision{Choice: recovery.Retry, ConfirmNoEffect: true}), "with a note")
	Fails(t, r.decide("A1", recovery.Decision{Choice: recovery.Dismiss}), "choose retry, succeeded or failed")

	id := r.report("A1").Review.ID
	Must(t, r.decide("A1", confirmed))
	r.run()
	Equal(t, r.posts(), 2)
	review, err := r.app().Ledger().Review(t.Context(), id)
	Must(t, err)
	Equal(t, []string{string(review.Resolution), review.DecidedBy, review.Note}, []string{"retry", "ops", "not in the dashboard"})
	decision := r.report("A1").History[2]
	Equal(t, decision.By+": "+decision.Reason, "ops: ops decided: retry, confirming that it had no effect (not in the dashboard)")
	Equal(t, decision.At.Before(review.ClosedAt), false)

	r.pass(anHour)
	err = r.decide("A1", confirmed)
	Fails(t, err, "already retried once")
	Equal(t, errors.Is(err, recovery.ErrNotAllowed), true)
	Equal(t, r.posts(), 2)
}

func TestAConfirmationBuysOneAttemptAndNotABudget(t *testing.T) {
	r := newUnknown(t)
	r.pass(anHour)
	r.dest.OnPost(answer(http.StatusTooManyRequests))
	Must(t, r.decide("A1", confirmed))
	r.pass(anHour)
	r.pass(anHour)
	r.is("A1", "review failed")
	Equal(t, r.posts(), 2)
}

func TestClosingAnEntryLetsItsRequestGoOnOnceTheCallHasSettled(t *testing.T) {
	t.Parallel()
	for choice, want := range map[recovery.Choice]string{recovery.Succeeded: "SUCCEEDED", recovery.Failed: "FAILED"} {
		t.Run(want, func(t *testing.T) {
			r := newUnknown(t)
			r.script(nil)
			r.run("A2")
			d := recovery.Decision{Choice: choice, Destination: "ch_1", DryRun: true}
			Must(t, r.decide("A1", d))
			r.is("A1", "review unknown")

			d.DryRun = false
			Must(t, r.decide("A1", d))
			r.is("A1", want)
			Equal(t, r.report("A1").Destination == "ch_1", choice == recovery.Succeeded)
			r.run()
			r.wrote()
			r.pass(anHour)
			r.wrote("A2 send")
		})
	}
}

func TestTwoOperatorsCannotBothWin(t *testing.T) {
	r := newUnknown(t)
	r.pass(anHour)
	id, app := r.report("A1").Review.ID, r.app()
	gate := r.Tx()
	_, err := gate.Exec(t.Context(), r.Everywhere("SELECT FROM onceward.heads FOR UPDATE"))
	Must(t, err)

	var all sync.WaitGroup
	errs := make([]error, 6)
	for i := range errs {
		all.Go(func() {
			_, errs[i] = app.Operator("ops").Decide(t.Context(), id, []recovery.Decision{confirmed, {Choice: recovery.Succeeded}}[i%2])
		})
	}
	r.AwaitBlocked(len(errs))
	Must(t, gate.Rollback(t.Context()))
	all.Wait()
	winners := 0
	for _, err := range errs {
		if err == nil {
			winners++
		} else {
			Fails(t, err, "already closed", "by ops")
		}
	}
	Equal(t, winners, 1)
	Equal(t, r.Count("onceward.history WHERE kind = 'decision'"), 1)
}

func TestReconcileMaySettleADoubtButOnlyAPersonRetries(t *testing.T) {
	r := newUnknown(t)
	Equal(t, r.reconcile(), []string{"A  false NEEDS_REVIEW"})
	r.steps("send")
	r.only().Authoritative = true
	Equal(t, r.reconcile(), []string{"A ABSENT false NEEDS_REVIEW"})
	r.pass(anHour)
	Equal(t, r.reconcile(), []string{"A ABSENT true NEEDS_REVIEW"})
	r.run()
	r.is("A1", "review failed")

	r.script(nil)
	Must(t, r.decide("A1", recovery.Decision{Choice: recovery.Retry}))
	r.run()
	r.wrote("A1 send")
}

func TestDecisionsOnATransactionalConsumer(t *testing.T) {
	r := newRig(t)
	log, _ := Log(t)
	app := onceward.New(r.Pool, nil, onceward.Config{Logger: log})
	r.consumer.Retry.Attempts = 2
	verdicts := map[int64]error{1: errors.New("not now"), 3: errors.New("not now")}
	onceward.Handle(app, r.consumer, func(ctx context.Context, _ pgx.Tx, _ *struct{}) error {
		return verdicts[onceward.WorkFrom(ctx).Key.Revision]
	})
	advance := func(specs ...string) {
		for _, spec := range specs {
			_, err := app.Submit(t.Context(), "c", key(spec), nil)
			Must(t, err)
		}
		r.Advance(anHour)
		_, err := app.Drain(t.Context())
		Must(t, err)
	}
	advance("A1")
	Must(t, r.decide("A1", recovery.Decision{Choice: recovery.Retry}))
	advance()
	r.is("A1", "PENDING")
	advance()
	Equal(t, r.report("A1").Attempts, 4)
	Must(t, r.decide("A1", recovery.Decision{Choice: recovery.Failed}))
	r.is("A1", "FAILED")

	// Revision 2 gave way to 3, which then came to nothing.
	advance("A3", "A2")
	operator := app.Operator("ops")
	ruling, err := operator.RetrySkipped(t.Context(), "c", key("A2"), recovery.Decision{})
	Must(t, err)
	Contains(t, ruling.Caveat, "revision 3")
	Must(t, r.decide("A3", recovery.Decision{Choice: recovery.Failed}))
	advance()
	r.is("A2", "SUCCEEDED")
	_, err = operator.RetrySkipped(t.Context(), "c", key("A2"), recovery.Decision{})
	Fails(t, err, "it is SUCCEEDED")
}

func TestARetriedSkippedRevisionDoesNotLandOnAHigherOne(t *testing.T) {
	r := newRig(t)
	r.run("A3", "A2")
	_, err := r.app().Operator("ops").RetrySkipped(t.Context(), "c", key("A2"), recovery.Decision{})
	Must(t, err)
	r.run()
	r.is("A2", "SKIPPED")
	r.wrote("A3 send")
}

// sawSuccess leaves the evidence of a worker that was thawed after losing its lease.
func (r *rig) sawSuccess(step string) {
	r.Do(`INSERT INTO onceward.history (consumer, request_id, revision, operation, kind, step, number, duration,
			failure_class, repeat_safety, commit_state, risk, state, reason, decided_by)
		VALUES ('c', 'A', 1, 'op', 'late', $1, 1, '0', '', '', 'COMMITTED', '', 'STARTED', '', '')`, step)
}

func TestNoLookupOutweighsASuccessThatWasSeen(t *testing.T) {
	t.Parallel()
	t.Run("by a late worker", func(t *testing.T) {
		r := newRig(t)
		r.only().Authoritative = true
		r.dest.OnPost(loseRequest)
		r.run("A1")
		r.sawSuccess("send")
		r.pass(2 * anHour)
		Equal(t, r.reconcile(), []string{"A ABSENT false NEEDS_REVIEW"})
		Equal(t, r.posts(), 1)
	})
	t.Run("in the reply", func(t *testing.T) {
		r := newRig(t)
		r.only().Authoritative, r.only().Verify = true, true
		r.dest.OnPost(func(*Post) {})
		r.run("A1")
		r.pass(anHour)
		Equal(t, r.reconcile(), []string{"A ABSENT false NEEDS_REVIEW"})
		r.is("A1", "review unknown")
	})
}

func TestALateSuccessStopsACompensationThatAPersonOrdered(t *testing.T) {
	r := newSaga(t, map[string]func(*Post){"charge": loseReply})
	r.effect.Steps[1].Lookup = nil
	r.run("A1")
	Must(t, r.decide("A1", recovery.Decision{Choice: recovery.Failed}))
	r.run()
	r.sawSuccess("charge")
	r.pass(anHour)
	r.is("A1", "review unknown")

	Must(t, r.decide("A1", recovery.Decision{Choice: recovery.Succeeded}))
	r.run()
	r.wrote("A1 reserve", "A1 charge", "A1 ship")
}
