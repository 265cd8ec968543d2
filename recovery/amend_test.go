package recovery_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

var noted = recovery.Mending{Note: "a test"}

func TestAnAcceptedConflictRunsOnceAndNoCopyOfEitherPayloadOpensAnother(t *testing.T) {
	for _, who := range []string{"with the consumer's code", "without it"} {
		t.Run(who, func(t *testing.T) {
			p := newProjection(t)
			ops := p.ops()
			if who == "without it" {
				ops.Inboxes = nil
			}
			p.send("A1", `{"n": 1}`)
			Equal(t, p.send("A1", `{"n": 2}`), ledger.IdentityConflict)
			var (
				people sync.WaitGroup
				errs   [2]error
			)
			for i := range errs {
				people.Go(func() { _, errs[i] = ops.Accept(t.Context(), 1, noted) })
			}
			people.Wait()
			Fails(t, errors.Join(errs[:]...), "already closed (accept, by ops)")
			p.drain()
			Equal(t, p.Strings("SELECT told FROM applied ORDER BY n"), []string{`{"n": 1}`, `{"n": 2} for row-1{"n": 1}`})
			Equal(t, string(p.report("A1").OtherRuns[0].Payload), `{"n": 1}`)

			for _, payload := range []string{`{"n": 1}`, `{"n":1}`, `{"n": 2}`, `{"n":2}`} {
				Equal(t, p.send("A1", payload), ledger.DuplicateSkipped)
			}
			_, err := ops.Prune(t.Context(), "c", recovery.Pruning{})
			Must(t, err)
			Equal(t, p.Count("onceward.runs WHERE payload IS NULL AND removed = 'pruned'"), 1)
			for _, payload := range []string{`{"n": 1}`, `{"n": 2}`} {
				Equal(t, p.send("A1", payload), ledger.DuplicateSkipped)
			}
			Equal(t, p.send("A1", `{"n": 3}`), ledger.IdentityConflict)
			Equal(t, p.send("A2", `{"n": 3}`), ledger.NewRevision)
			_, err = ops.Accept(t.Context(), p.lastReview(), noted)
			Fails(t, err, "A|2|op came after it")
			Equal(t, p.Count("onceward.reviews WHERE closed_at IS NULL"), 1)
		})
	}
}

func TestAFailedEntryRunsWithAnAcceptedOrACorrectedPayload(t *testing.T) {
	p := newProjection(t)
	p.fault = func(work inbox.Work) error {
		if string(work.JSON()) == `{"n": "x"}` {
			return retry.Persistent(errors.New("not a number"))
		}
		return nil
	}
	for _, spec := range []string{"A1", "B1"} {
		p.send(spec, `{"n": "x"}`)
	}
	p.send("A1", `{"n": 1}`)
	_, err := p.ops().Accept(t.Context(), 3, noted)
	Must(t, err)

	_, err = p.ops().Amend(t.Context(), 2, []byte(`{"request_id": "Z", "n": 2}`), noted)
	Fails(t, err, "cannot be that of B|1|op")
	_, err = p.ops().Amend(t.Context(), 2, []byte(`{"n": 2}`), noted)
	Must(t, err)
	p.drain()
	Equal(t, p.Strings("SELECT told FROM applied ORDER BY what"), []string{`{"n": 1}`, `{"n": 2}`})
	Equal(t, p.Strings("SELECT resolution FROM onceward.reviews ORDER BY id"), []string{"amended", "amended", "accept"})
	Equal(t, p.Count("onceward.outbox"), 2)
	Equal(t, string(p.report("B1").OtherRuns[0].Payload), `{"n": "x"}`)
	Equal(t, p.send("B1", `{"n": "x"}`), ledger.DuplicateSkipped)
}

func TestAnInvalidRecordRunsAsCorrectedAndItsOriginalIsKept(t *testing.T) {
	p := newProjection(t)
	broken := event.Record{Topic: "in", Value: []byte(`{"request_id": "A", "revision": "one", "operation": "op"}`)}
	deliver := func() {
		_, err := p.app().Deliver(t.Context(), "c", broken)
		Must(t, err)
	}
	deliver()
	_, err := p.ops().Amend(t.Context(), 1, []byte(`{"request_id": "A"}`), noted)
	Fails(t, err, "still invalid")
	corrected := []byte(`{"request_id": "A", "revision": 1, "operation": "op"}`)
	for _, dryRun := range []bool{true, false} {
		Equal(t, p.Count("applied"), 0)
		ruling, err := p.ops().Amend(t.Context(), 1, corrected, recovery.Mending{Note: "a test", DryRun: dryRun})
		Must(t, err)
		Equal(t, ruling.Outcome, ledger.Succeeded)
	}
	deliver()
	Equal(t, p.applied(), []string{"A1"})
	Equal(t, p.Strings("SELECT concat_ws(' ', resolution, decided_by, convert_from(payload, 'UTF8')) FROM onceward.reviews"), []string{"amended ops " + string(broken.Value)})
}

func TestKeptFieldsOutlivePruningAndNotErasure(t *testing.T) {
	p := newProjection(t)
	p.send("A1", `{"cents": 12345678901234567890.10, "to": {"iban": "X"}}`)
	p.consumer.KeepFields = []string{"cents", "to.iban", "note"}
	p.send("B1", `{"cents": "7", "note": true}`)
	// None of these could be stored, and none may hold its partition up.
	p.send("C1", `{"cents": 1e999999, "to": {"iban": "a\u0000"}, "note": "\ud800"}`)
	p.send("D1", `{"cents": 1, "cents": 2, "to": [], "note": {}}`)
	p.send("E1", "no JSON")
	p.send("B1", `{"cents": "8"}`)
	_, err := p.ops().Accept(t.Context(), 1, noted)
	Must(t, err)
	p.drain()
	_, err = p.ops().Prune(t.Context(), "c", recovery.Pruning{})
	Must(t, err)
	Equal(t, p.Strings("SELECT fields::text FROM onceward.entries WHERE payload IS NULL ORDER BY request_id"), []string{
		`{"note": null, "cents": 12345678901234567890.10, "to.iban": "X"}`, `{"note": null, "cents": "8", "to.iban": null}`, `{}`, `{}`, `{}`,
	})

	p.send("B1", `{"cents": "9"}`)
	_, err = p.ops().Accept(t.Context(), p.lastReview(), noted)
	Must(t, err)
	p.drain()
	p.send("B1", `{"cents": "10"}`)
	_, err = p.ops().Accept(t.Context(), p.lastReview(), noted)
	Must(t, err)
	p.drain()
	Equal(t, p.Count("onceward.runs WHERE payload IS NOT NULL"), 1)
	_, err = p.ops().Erase(t.Context(), recovery.Erasure{RequestID: "B"})
	Must(t, err)
	Equal(t, p.report("B1").Fields, "")
	Equal(t, p.Count("onceward.runs WHERE num_nonnulls(fields, payload, headers, record_key) > 0"), 0)
}

func TestACorrectionThatIsRefusedLeavesItsReviewWithinReachOfErasure(t *testing.T) {
	p := newProjection(t)
	_, err := p.app().Deliver(t.Context(), "c", event.Record{Topic: "in", Value: []byte(`{"request_id": "A", "revision": "one", "operation": "op"}`)})
	Must(t, err)
	_, err = p.ops().Amend(t.Context(), 1, []byte(`{"request_id": "Z"}`), noted)
	Fails(t, err, "still invalid")
	_, err = p.ops().Erase(t.Context(), recovery.Erasure{RequestID: "A"})
	Must(t, err)
	Equal(t, p.Count("onceward.reviews WHERE payload IS NOT NULL"), 0)
}
