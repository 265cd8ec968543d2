//go:build slow

package compat_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/outbox"
	"github.com/onceward/onceward/recovery"
)

func TestTheSecondReleasesFixturesUseAllOfItsSchema(t *testing.T) {
	t.Parallel()
	whole, sharded := load(t, "release-2"), load(t, "release-2-shards")
	Equal(t, whole.db.Int("SELECT max(version_id) FROM onceward.migrations"), 14)
	Equal(t, unusedOfSchema(whole.db, sharded.db), leftOutOfSchema)
}

func TestADatabaseOfTheSecondReleaseOpensWholeAndItsWorkIsFinished(t *testing.T) {
	t.Parallel()
	s := opensWhole(t, "release-2", 1)
	before, effects := s.unfinished(), s.watchEffects()
	consumers := []string{"bill", "brief", "busy", "call", "crash", "feed", "idle", "pay", "post", "totals", "watch", "wire"}

	// Each of these four waits for a person, or for ever.
	for consumer, why := range map[string]string{"idle": "for the night", "totals": "rebuild", "watch": "restored", "gone": "removed"} {
		_, err := s.app(consumer).Drain(t.Context())
		Fails(t, err, why)
	}
	Equal(t, effects(), nil)
	_, err := s.operator().Resume(t.Context(), "idle")
	Must(t, err)
	s.restored("watch", inbox.Restore{NothingLost: true})
	rebuilt, err := s.operator("totals").Rebuild(t.Context(), "totals", recovery.Rebuilding{Note: "once more", Reset: "DELETE FROM public.effects"})
	Must(t, err)
	Equal(t, rebuilt, recovery.Rebuilt{Entries: 2, Resumed: true})

	Equal(t, s.signal("awaiting", ledger.Succeeded), recovery.SignalTaken)
	Equal(t, s.signal("signalled", ledger.Succeeded), recovery.SignalDuplicate)
	s.troubles.Store("charge signalled-early", func(context.Context) error { return errAccepted })
	for _, id := range []string{"cancelled-early", "signalled-early"} {
		_, err := s.app("pay").Submit(t.Context(), "pay", keyOf(id), []byte("{}"))
		Must(t, err)
	}
	s.decide("bill", "broken", recovery.Retry)
	s.decide("brief", "stuck", recovery.Retry)
	s.decide("pay", "finish-failed", recovery.Retry)
	s.confirm("pay", "asked")
	s.decide("pay", "heard-in-review", recovery.Succeeded)
	for _, consumer := range []string{"pay", "wire"} {
		Collect(t, s.app(consumer).Reconcile(t.Context(), consumer))
	}
	s.decide("pay", "absent", recovery.Retry)
	s.confirm("wire", "reviewed")
	s.work(consumers...)
	// The lost database may have compensated its first step.
	s.confirm("post", "redecoded")
	s.work("post")

	Equal(t, s.ends(before), []string{
		"bill accepting|1|op: PENDING, then SUCCEEDED (row 2)",
		"bill broken|1|op: NEEDS_REVIEW, then SUCCEEDED (row 1)",
		"bill followed|1|op: PENDING, then SUCCEEDED (row 2)",
		"bill followed|2|op: PENDING, then SUCCEEDED (row 2)",
		"bill loud|1|op: PENDING, then SUCCEEDED (row 2)",
		"bill loud-again|1|op: PENDING, then SUCCEEDED (row 2)",
		"bill parked|1|op: PENDING, then SUCCEEDED (row 1)",
		"bill retried|1|op: PENDING, then SUCCEEDED (row 1)",
		"brief stuck|1|op: NEEDS_REVIEW, then SUCCEEDED (row 1)",
		"busy blocked|1|op: PENDING, then SUCCEEDED (row 1)",
		"call started|1|op: STARTED, then SUCCEEDED (send-1)",
		"crash marked|1|op: PENDING, then SUCCEEDED (row 1)",
		"feed behind|1|op: PENDING, then SUCCEEDED (row 1)",
		"feed parked|1|op: PENDING, then SUCCEEDED (row 1)",
		"idle parked|1|op: PENDING, then SUCCEEDED (row 1)",
		"pay abandoned|1|op: PARTIALLY_COMPLETED, then COMPENSATED ()",
		"pay absent|1|op: NEEDS_REVIEW, then SUCCEEDED (charge-1)",
		"pay asked|1|op: NEEDS_REVIEW, then SUCCEEDED (charge-1)",
		"pay awaiting|1|op: AWAITING, then SUCCEEDED (charge-1)",
		"pay cancel-waits|1|op: AWAITING, then CANCELLED ()",
		"pay cancelling|1|op: PARTIALLY_COMPLETED, then CANCELLED ()",
		"pay confirmed|1|op: PARTIALLY_COMPLETED, then SUCCEEDED (charge-1)",
		"pay finish-failed|1|op: NEEDS_REVIEW, then SUCCEEDED (charge-1)",
		"pay finish-retried|1|op: FINISHING, then SUCCEEDED (charge-1)",
		"pay finishing|1|op: FINISHING, then SUCCEEDED (charge-1)",
		"pay heard-in-review|1|op: NEEDS_REVIEW, then SUCCEEDED (charge-1)",
		"pay overdue|1|op: NEEDS_REVIEW, then SUCCEEDED (found)",
		"pay partial|1|op: PARTIALLY_COMPLETED, then SUCCEEDED (charge-1)",
		"pay pending|1|op: PENDING, then SUCCEEDED (charge-1)",
		"pay redone|1|op: PENDING, then SUCCEEDED (charge-2)",
		"pay refound|1|op: AWAITING, then SUCCEEDED (found)",
		"pay signal-taken|1|op: AWAITING, then SUCCEEDED (charge-1)",
		"pay unanswered|1|op: NEEDS_RECONCILIATION, then SUCCEEDED (found)",
		"pay unanswered|2|op: PENDING, then SUCCEEDED (charge-1)",
		"pay undoing|1|op: PARTIALLY_COMPLETED, then COMPENSATED ()",
		"post doubted|1|op: NEEDS_RECONCILIATION, then SUCCEEDED (send-1)",
		"post redecoded|1|op: NEEDS_RECONCILIATION, then SUCCEEDED (send-1)",
		"watch held|1|op: PENDING, then SUCCEEDED (send-1)",
		"wire forgotten|1|op: NEEDS_REVIEW, then SUCCEEDED (found)",
		"wire reviewed|1|op: NEEDS_REVIEW, then SUCCEEDED (send-1)",
	})
	made := []string{
		`bill accepting|1|op run 2: {"cents":6} replaces row 1{"cents":5}`,
		`bill broken|1|op run 1: {"cents":5}`,
		`bill followed|1|op run 2: {"cents":5} replaces row 1`,
		`bill followed|2|op run 2: {"cents":5} replaces row 1`,
		`bill loud-again|1|op run 2: {"cents":5} replaces row 1`,
		`bill loud|1|op run 2: {"cents":5} replaces row 1`,
		`bill parked|1|op run 1: {"cents":5}`,
		`bill retried|1|op run 1: {"cents":5}`,
		`brief stuck|1|op run 1: {"cents":5}`,
		`busy blocked|1|op run 1: {"cents":5}`,
		`call|started|1|op|send: {"cents":5}`,
		`crash marked|1|op run 1: {"cents":5}`,
		`feed behind|1|op run 1: {"n":1}`,
		`feed parked|1|op run 1: {"n":1}`,
		"finish pay abandoned|1|op run 1: COMPENSATED",
		"finish pay absent|1|op run 1: SUCCEEDED by charge",
		"finish pay asked|1|op run 1: SUCCEEDED by charge",
		"finish pay awaiting|1|op run 1: SUCCEEDED by signal",
		"finish pay cancel-waits|1|op run 1: CANCELLED by charge",
		"finish pay cancelled-early|1|op run 1: CANCELLED",
		"finish pay cancelling|1|op run 1: CANCELLED",
		"finish pay confirmed|1|op run 1: SUCCEEDED by charge",
		"finish pay finish-failed|1|op run 1: SUCCEEDED by charge",
		"finish pay finish-retried|1|op run 1: SUCCEEDED by charge",
		"finish pay finishing|1|op run 1: SUCCEEDED by charge",
		"finish pay heard-in-review|1|op run 1: SUCCEEDED by charge",
		"finish pay overdue|1|op run 1: SUCCEEDED by charge",
		"finish pay partial|1|op run 1: SUCCEEDED by charge",
		"finish pay pending|1|op run 1: SUCCEEDED by charge",
		"finish pay redone|1|op run 2: SUCCEEDED by charge",
		"finish pay refound|1|op run 1: SUCCEEDED",
		"finish pay signal-taken|1|op run 1: SUCCEEDED by signal",
		"finish pay signalled-early|1|op run 1: SUCCEEDED by signal",
		"finish pay unanswered|1|op run 1: SUCCEEDED",
		"finish pay unanswered|2|op run 1: SUCCEEDED by charge",
		"finish pay undoing|1|op run 1: COMPENSATED",
		`idle parked|1|op run 1: {"cents":5}`,
		`pay|absent|1|op|charge: {"cents":5} by reserve`,
		`pay|asked|1|op|charge: {"cents":5} by reserve`,
		`pay|confirmed|1|op|charge: {"cents":5} by reserve`,
		`pay|partial|1|op|charge: {"cents":5} by reserve`,
		`pay|pending|1|op|charge: {"cents":5} by reserve`,
		`pay|pending|1|op|reserve: {"cents":5}`,
		`pay|redone|1|op|charge~2: {"cents":5} by reserve`,
		`pay|redone|1|op|reserve~2: {"cents":5}`,
		"pay|signalled-early|1|op|charge: {} by reserve",
		"pay|signalled-early|1|op|reserve: {}",
		`pay|unanswered|2|op|charge: {"cents":5} by reserve`,
		`pay|unanswered|2|op|reserve: {"cents":5}`,
		`post|doubted|1|op|reserve: {"decoder":"v2"}`,
		`post|doubted|1|op|send: {"decoder":"v2"} by reserve`,
		`post|redecoded|1|op|send: {"decoder":"v2"} by reserve`,
		`totals loud-second|1|op run 2: {"cents":5}`,
		`totals loud-third|1|op run 2: {"cents":5}`,
		"undo pay|abandoned|1|op|reserve|undo:",
		"undo pay|cancel-waits|1|op|charge|undo:",
		"undo pay|cancel-waits|1|op|reserve|undo:",
		"undo pay|cancelling|1|op|reserve|undo:",
		"undo pay|undoing|1|op|reserve|undo:",
		`watch|held|1|op|send: {"cents":5}`,
		`wire|reviewed|1|op|send: {"cents":5}`,
	}
	Equal(t, effects(), made)
	s.finishOutbox()

	// Ten years on, brief has forgotten all its keys, and holds their records for their age.
	s.db.Advance(3650 * day)
	s.drain("brief")
	duplicates, others := s.repeatAll()
	Equal(t, others, []string{
		"brief event forgotten INVALID",
		"brief event stuck INVALID",
		"bill INVALID",
		"brief event pruned INVALID",
		"brief event whole INVALID",
		"brief event forgotten INVALID",
		"brief event never-ran INVALID",
		"bill event done|2 6 IDENTITY_CONFLICT",
		"bill event erased-in-review 6 IDENTITY_CONFLICT",
		"bill INVALID",
		"feed event first IDENTITY_CONFLICT",
		"feed event unwanted IGNORED",
	})
	Equal(t, duplicates, 100)
	Equal(t, s.checkout("one book"), `201 /orders/k1 "made \xff" replayed=true`)
	Equal(t, s.checkout("two books"), "422")
	Equal(t, s.refund(), onceward.Reply{Body: []byte("no"), Rejection: "too late", Repeated: true})
	s.drain(consumers...)
	Equal(t, effects(), made)
}

// finishOutbox takes the place of a relay that ended with its lease held.
func (s *shop) finishOutbox() {
	t, box := s.t, outbox.Outbox{}
	send := func() (ids []string, sent []event.Record) {
		broker := &recorder{}
		s.drainOutbox(broker)
		for _, r := range broker.records {
			ids = append(ids, r.Headers.EventID())
		}
		return ids, broker.records
	}
	ids, _ := send()
	// The second run of "loud" was ordered without its events.
	Equal(t, slices.Sorted(slices.Values(ids)), []string{
		"bill loud-again|1|op run 1",
		"bill loud-again|1|op run 2",
		"bill loud|1|op run 1",
		"lost",
		"totals loud-first|1|op run 1",
		"totals loud-first|1|op run 2",
		"totals loud-second|1|op run 1",
		"totals loud-second|1|op run 2",
		"totals loud-third|1|op run 1",
		"totals loud-third|1|op run 2",
		"unwelcome",
	})
	Must(t, box.Retry(t.Context(), s.db.Pool, Collect(t, box.Refused(t.Context(), s.db.Pool, outbox.Filter{}))[0].ID))
	ids, _ = send()
	Equal(t, ids, []string{"held", "held|2"})

	s.setClock(Collect(t, box.Delayed(t.Context(), s.db.Pool, outbox.Filter{}))[0].NotBefore.Add(time.Minute))
	ids, sent := send()
	Equal(t, ids, []string{"timer"})
	happened, err := time.Parse(time.RFC3339, sent[0].Headers.Get(event.HeaderTime))
	Must(t, err)
	Equal(t, happened.Year(), 2021)
	Equal(t, sent[0], event.Event{
		Topic: "out", RequestID: "timer", Revision: 1, Operation: "op", ID: "timer", Time: happened, Type: "placed", Source: "shop", ProducerVersion: "p1",
		Payload: []byte(`{"cents":5}`), Headers: event.Headers{{Name: "h", Value: []byte("v")}, {Name: "null"}},
	}.Record())
	// The relay has emptied the log's old slots, and filled another.
	Equal(t, s.db.Strings("SELECT event_id FROM onceward.published"), []string{"timer"})
}

// Shard 1 has lost commits. The consumer bill was repaired before the dump, and idle was not.
func TestALedgerInShardsOfTheSecondReleaseOpensWholeAndItsWorkIsFinished(t *testing.T) {
	t.Parallel()
	s := opensWhole(t, "release-2-shards", 2)
	before, effects := s.unfinished(), s.watchEffects()
	_, err := s.app("idle").Drain(t.Context())
	Fails(t, err, "shard 1 and the main schema no longer have the same commits of consumer idle")
	Equal(t, s.restored("idle", inbox.Restore{}).Parted, []int{1})
	s.drain("idle")
	horizon, err := s.app("brief").Ledger().Horizon(t.Context(), "brief")
	Must(t, err)
	Equal(t, horizon.Forgotten, 1)

	// The shard has forgotten this request, whose effect was kept.
	lost := func(n int) string { return s.db.RequestIn(1, n) }
	forgotten, err := s.app("bill").Submit(t.Context(), "bill", keyOf(lost(4)), []byte(`{"cents":5}`))
	Must(t, err)
	Equal(t, forgotten.Disposition, ledger.New)
	s.decide("idle", lost(0), recovery.Succeeded)
	s.confirm("bill", lost(1))
	s.confirm("bill", lost(3))
	s.decide("tardy", lost(0), recovery.Succeeded)
	s.work("bill", "idle")

	Equal(t, s.ends(before), []string{
		"bill R0|1|op: PENDING, then SUCCEEDED (row 1)",
		"bill R2|1|op: PENDING, then SUCCEEDED (row 1)",
		"bill R3|1|op: NEEDS_REVIEW, then SUCCEEDED (row 1)",
		"bill R4|1|op: FINISHING, then REJECTED ()",
		"bill R5|1|op: NEEDS_REVIEW, then REJECTED ()",
		"idle R2|1|op: PENDING, then SUCCEEDED ()",
		"tardy R2|1|op: NEEDS_REVIEW, then SUCCEEDED ()",
	})
	made := []string{
		`bill R0|1|op run 1: {"cents":5}`,
		`bill R2|1|op run 1: {"cents":5}`,
		`bill R3|1|op run 1: {"cents":5}`,
		"finish bill R4|1|op run 1: REJECTED",
		"finish bill R5|1|op run 1: REJECTED",
	}
	Equal(t, effects(), made)
	s.db.Advance(3650 * day)
	duplicates, others := s.repeatAll()
	Equal(t, others, []string{
		"brief event forgotten INVALID",
		"bill event R1 6 IDENTITY_CONFLICT",
		"tardy event R3 NEW", // The shard has forgotten this one too.
	})
	Equal(t, duplicates, 15)
	Equal(t, s.checkout("one book"), `201 /orders/k1 "made \xff" replayed=true`)
	Equal(t, effects(), made)
}
