//go:build slow

package compat_test

import (
	"bytes"
	"context"
	"errors"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// This file has the chapters about what becomes of entries.

// retain lets 40 days pass, so it comes before all that is to be left waiting.
func (s *story) retain() {
	s.fail(errBroken, "brief stuck")
	s.send("brief", "forgotten", "stuck")
	unseen := s.record("never-ran")
	s.send("bill", "pruned")
	s.deliver("bill", event.Record{Topic: "orders", Value: []byte("pruned and invalid")})
	s.decide("bill", "", recovery.Dismiss)
	s.drain("brief")
	old := s.record("forgotten")
	s.db.Advance(25 * day)
	s.send("brief", "pruned")
	s.drain("brief")
	s.db.Advance(15 * day)
	s.send("brief", "whole")
	s.drain("brief")
	Equal(s.t, s.deliver("brief", old), ledger.Invalid)
	Equal(s.t, s.deliver("brief", unseen), ledger.Invalid)
	s.decide("brief", "never-ran", recovery.NeverRan)
	_, err := s.operator().Prune(s.t.Context(), "bill", recovery.Pruning{OlderThan: day})
	Must(s.t, err)
	s.send("lean", "done")
}

func (s *story) pay() {
	// These have their first calls now, and more once two days have passed.
	s.fail(errAccepted, "charge overdue", "charge heard-in-review")
	s.fail(errNoReply, "charge found", "charge reconciled", "charge refound")
	s.fail(errors.New("timed out"), "charge confirmed", "charge absent")
	s.fail(errMismatch, "lookup overdue", "lookup heard-in-review", "lookup confirmed", "lookup reconciled")
	s.fail(errBroken, "lookup absent", "lookup refound")
	s.fail(errNotNow, "charge partial")
	s.send("pay", "overdue", "heard-in-review", "refound", "found", "reconciled", "confirmed", "absent", "partial")
	s.drain("pay")
	s.db.Advance(2 * day)
	s.drain("pay")
	s.take("absent")
	s.take("refound")
	Equal(s.t, s.signal("heard-in-review", ledger.Succeeded), recovery.SignalInReview)
	s.fail(nil, "lookup reconciled", "lookup absent", "charge absent")
	s.fail(errAccepted, "lookup refound")
	Collect(s.t, s.app("pay").Reconcile(s.t.Context(), "pay"))

	s.fail(errAccepted, "charge awaiting", "charge signalled", "charge refused", "charge signal-taken", "charge cancel-waits", "charge contradicted")
	s.fail(errDeclined, "reserve rejected", "charge compensated", "charge undoing", "charge given-up")
	s.fail(errNotNow, "undo undoing", "charge cancelled", "charge cancelling", "finish finishing")
	s.fail(retry.Review("ask the bank"), "undo given-up", "charge asked", "charge abandoned")
	s.fail(errBroken, "finish finish-failed", "finish finish-retried")
	s.fail(errNoReply, "charge unanswered")
	s.fail(&retry.Failure{Err: errors.New("a sign-in page"), Class: retry.ClassTransient, Inconclusive: true}, "lookup unanswered")
	s.send("pay", "done", "redone", "awaiting", "signalled", "refused", "signal-taken", "cancel-waits", "contradicted", "rejected", "compensated",
		"undoing", "given-up", "asked", "abandoned", "cancelled", "cancelling", "finishing", "finish-failed", "finish-retried", "unanswered", "unanswered|2")
	s.drain("pay")
	Equal(s.t, s.signal("signalled", ledger.Succeeded), recovery.SignalTaken)
	Equal(s.t, s.signal("refused", ledger.Rejected), recovery.SignalTaken)
	Equal(s.t, s.signal("contradicted", ledger.Succeeded), recovery.SignalTaken)
	s.cancel("pay", "cancelled", recovery.CancelCompensating)
	s.cancel("pay", "cancel-waits", recovery.CancelWaiting)
	s.decide("pay", "given-up", recovery.Failed)
	s.decide("pay", "abandoned", recovery.Failed)
	s.drain("pay")
	Equal(s.t, s.signal("contradicted", ledger.Rejected), recovery.SignalInReview)
	s.hearInReview()

	// No worker has seen these orders.
	Equal(s.t, s.signal("signal-taken", ledger.Succeeded), recovery.SignalTaken)
	Equal(s.t, s.signal("signalled-early", ledger.Succeeded), recovery.SignalKept)
	s.cancel("pay", "cancelling", recovery.CancelCompensating)
	s.cancel("pay", "cancelled-early", recovery.CancelWithdrawn)
	s.decide("pay", "finish-retried", recovery.Retry)
	s.confirm("pay", "confirmed")
	s.redo("pay", "redone", recovery.Mending{ConfirmNewCall: true})
	s.send("pay", "pending")
}

// take puts an unknown write before a person.
func (s *story) take(key string) {
	s.t.Helper()
	_, err := s.operator("pay").Take(s.t.Context(), "pay", keyOf(key), recovery.Decision{Note: "I will ask"})
	Must(s.t, err)
}

// hearInReview closes a review with a signal.
func (s *story) hearInReview() {
	s.fail(errNoReply, "charge signalled-in-review")
	s.fail(errBroken, "lookup signalled-in-review")
	s.send("pay", "signalled-in-review")
	s.drain("pay")
	s.take("signalled-in-review")
	Equal(s.t, s.signal("signalled-in-review", ledger.Succeeded), recovery.SignalTaken)
	s.drain("pay")
}

func (s *story) mend() {
	s.fail(errBroken, "bill amended")
	s.send("bill", "redone", "reverted", "accepted", "accepted 6", "erased", "erased 6", "amended", "loud", "loud-again", "followed", "followed|2", "accepting")
	s.version = "v2"
	s.redo("bill", "redone", recovery.Mending{})
	s.accept("bill", "accepted")
	s.accept("bill", "erased")
	s.fail(nil, "bill amended")
	_, err := s.operator("bill").Amend(s.t.Context(), s.review("bill", "amended"), []byte(`{"cents":7}`), recovery.Mending{Note: "a typo"})
	Must(s.t, err)
	s.fail(errBroken, "bill reverted")
	s.redo("bill", "reverted", recovery.Mending{})
	s.drain("bill")
	s.decide("bill", "reverted", recovery.Failed)
	s.redo("bill", "redone", recovery.Mending{})
	s.drain("bill")
	s.erase("", "erased")
}

func (s *story) bill() {
	s.fail(errDeclined, "bill rejected")
	s.fail(errBroken, "bill broken", "bill failed", "bill decided", "bill corrected", "bill cancelled", "bill retried")
	s.fail(errNotNow, "bill parked", "bill superseded")
	s.send("bill", "done|2", "done|2", "done|2 6", "done|3", "done|1", "rejected", "broken", "failed", "decided", "corrected", "cancelled", "retried",
		"parked", "parked", "superseded", "erased-in-review", "erased-in-review 6")
	s.fail(nil, "bill superseded", "bill corrected")
	s.send("bill", "superseded|2", "corrected|2")
	s.decide("bill", "failed", recovery.Failed)
	s.decide("bill", "decided", recovery.Succeeded)
	s.cancel("bill", "cancelled", recovery.CancelWithdrawn)
	s.erase("bill", "erased-in-review")
	s.deliver("bill", event.Record{Topic: "orders", Time: s.now(), Value: []byte(`{"request_id":"invalid","revision":"x"}`)})
	_, err := s.app("bill").Deliver(s.t.Context(), "bill", event.Record{Topic: "orders", Value: bytes.Repeat([]byte("x"), inbox.MaxPayloadBytes+1)})
	Must(s.t, err)
	_, err = s.operator().Import(s.t.Context(), "bill", func(yield func(recovery.Handled, error) bool) {
		yield(recovery.Handled{Key: keyOf("imported"), Destination: "old row"}, nil)
	})
	Must(s.t, err)
	s.send("bill", "imported")
	s.drain("bill")

	// No worker has seen these orders.
	s.decide("bill", "retried", recovery.Retry)
	s.redo("bill", "loud", recovery.Mending{})
	s.redo("bill", "loud-again", recovery.Mending{Resend: true})
	s.redo("bill", "followed", recovery.Mending{WithLater: true})
	s.send("bill", "accepting 6")
	s.accept("bill", "accepting")
}

func (s *story) operate() {
	t := s.t
	Equal(t, s.checkout("one book"), `201 /orders/k1 "made \xff" replayed=`)
	Equal(t, s.refund().Rejection, "too late")
	for _, request := range []string{
		`{"request_id":"R1","revision":1,"item":"camera"}`,
		`{"request_id":"R1","revision":2,"item":"camera","duration_days":3,"as_of":"2021-04-01","requester_type":"staff","request_kind":"new","message":"A trip."}`,
	} {
		s.deliver("desk", event.Record{Value: []byte(request)})
	}

	s.fail(errNotNow, "idle parked")
	s.send("idle", "parked")
	_, err := s.app("gone").Deliver(t.Context(), "gone", s.record("done"))
	Must(t, err)
	for _, consumer := range []string{"idle", "gone"} {
		_, err := s.operator().Pause(t.Context(), consumer, recovery.Pausing{Note: "for the night"})
		Must(t, err)
	}
	_, err = s.operator().Remove(t.Context(), "gone", recovery.Removing{Note: "replaced by bill"})
	Must(t, err)

	s.send("totals", "loud-first", "loud-second", "loud-third")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err = s.operator("totals").Rebuild(ctx, "totals", recovery.Rebuilding{
		Note: "a new column", Reset: "DELETE FROM public.effects WHERE what LIKE 'totals %'", Resend: true, Progress: func(int, int) { interrupt() },
	})
	Fails(t, err, "stopped part way")
}
