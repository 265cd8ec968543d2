package recovery_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/outbox"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

var plainly, newCall = recovery.Mending{}, recovery.Mending{ConfirmNewCall: true, Note: "a test"}

func TestARedoRunsAnEntryOnceMoreAndKeepsBothRuns(t *testing.T) {
	p := newProjection(t)
	p.deliver("A1")
	p.Advance(48 * time.Hour)
	Equal(t, p.redo(named("A1"), recovery.Mending{DryRun: true}), []string{"A1#2"})
	p.drain()
	Equal(t, p.Count("applied")+p.Count("onceward.features"), 1)

	Equal(t, p.redo(named("A1"), plainly), []string{"A1#2"})
	p.refuses(named("A1"), plainly, "PENDING")
	Equal(t, p.send("A0", "1"), ledger.StaleRevision)
	standing, err := p.app().Ledger().Standing(t.Context(), "c")
	Must(t, err)
	Equal(t, []int{standing.Overdue, standing.Entries[ledger.Pending], standing.Entries[ledger.Recorded]}, []int{0, 1, 1})
	p.drain()
	Equal(t, p.send("A1", "1"), ledger.DuplicateSkipped)
	Equal(t, p.Strings("SELECT told FROM applied ORDER BY n"), []string{"1", "1 for row-1"})

	report := p.report("A1")
	Equal(t, []string{string(report.Outcome), report.Destination, report.OtherRuns[0].Destination}, []string{"SUCCEEDED", "row-2", "row-1"})
	Equal(t, report.History[0].By+": "+report.History[0].Reason, "ops: run 2 was ordered by ops: a test; run 1 had ended as SUCCEEDED")
	Equal(t, p.Strings("SELECT feature FROM onceward.features"), []string{"redo"})
}

func TestALaterRunSendsItsEventsOnlyIfAskedOrIfNoneWereSent(t *testing.T) {
	for _, inSets := range []bool{false, true} {
		t.Run(fmt.Sprint("in sets ", inSets), func(t *testing.T) {
			p := newProjection(t)
			p.inSets, p.consumer.Workers, p.fault = inSets, 1, failFor("B1", retry.Reject("sold out"))
			p.deliver("A1", "B1", "C1", "D1")
			p.fault = nil
			p.redo(named("A1", "B1", "D1"), plainly)
			p.redo(named("C1"), recovery.Mending{Resend: true})
			p.drain()
			Equal(t, p.Count("applied"), 7)
			Equal(t, p.Strings("SELECT request_id FROM onceward.outbox ORDER BY 1"), []string{"A1", "B1", "C1", "C1", "D1"})
		})
	}
}

func TestARedoNeverLandsOnTopOfLaterWork(t *testing.T) {
	p := newProjection(t)
	p.fault = failFor("A3", retry.Reject("no"))
	p.deliver("A1", "A2", "A0ship", "A3", "B1")
	p.refuses(named("A1"), plainly, "A|2|op came after it", "--with-later")
	p.refuses(named("A1", "A2", "B1"), plainly, "A|0|ship came after it")
	Equal(t, p.Count("onceward.entries WHERE mend IS NOT NULL"), 0)

	Equal(t, p.redo(named("A1"), recovery.Mending{WithLater: true}), []string{"A1#2", "A2#2", "A0ship#2"})
	p.deliver("A4")
	p.fault = failFor("A2", retry.Reject("not any more"))
	p.drain()
	Equal(t, p.applied()[4:], []string{"A1"})

	// Revision 1 is now on top, so revision 2 can be neither given up, cancelled nor replaced.
	Contains(t, p.report("A2").Reason, "run 2 ended as REJECTED, and run 1 stands")
	_, err := p.decide("A2", recovery.Failed)
	Fails(t, err, "would stay on top")
	cancelled, err := p.ops().Cancel(t.Context(), "c", keyOf("A2"), recovery.Decision{})
	Must(t, err)
	Equal(t, cancelled.Answer, recovery.CancelTooLate)
	p.fault = nil
	_, err = p.decide("A2", recovery.Retry)
	Must(t, err)
	p.drain()
	Equal(t, p.applied()[4:], []string{"A1", "A2", "A0ship", "A4"})
}

func TestARedoKeepsTheOrderOfARecordKey(t *testing.T) {
	t.Parallel()
	p := projectionOn(t, ClockedUnshardedDatabase(t))
	p.consumer.OrderBy = inbox.ByRecordKey
	p.deliver("C1", "B1", "A1")
	p.refuses(named("B1"), plainly, "A|1|op came after it")
	Equal(t, p.redo(named("B1"), recovery.Mending{WithLater: true}), []string{"B1#2", "A1#2"})
	p.drain()
	Equal(t, p.applied(), []string{"C1", "B1", "A1", "B1", "A1"})
}

func TestARedoGoesBeforeALaterEntryThatHasFailed(t *testing.T) {
	p := newProjection(t)
	p.fault = failFor("A0ship", retry.Persistent(errors.New("no address")))
	p.deliver("A1", "A0ship")
	p.redo(named("A1"), plainly)
	_, err := p.decide("A0ship", recovery.Succeeded)
	Fails(t, err, "would land on top")
	p.fault = nil
	_, err = p.decide("A0ship", recovery.Retry)
	Must(t, err)
	p.drain()
	Equal(t, p.applied(), []string{"A1", "A1", "A0ship"})
}

func TestARedoChoosesByTheVersionThatRanTheHandlerOrByTime(t *testing.T) {
	p := newProjection(t)
	p.fault = failFor("B1", errors.New("busy"))
	p.deliver("A1", "B1")
	p.Advance(2 * time.Hour)
	p.version, p.fault = "v2", failFor("E1", retry.Reject("no"))
	p.drain()
	p.deliver("C1", "C2", "D1", "E1")
	p.Advance(2 * time.Hour)
	p.version, p.fault = "v3", nil
	p.deliver("D2")

	faulty := recovery.Redoing{ConsumerVersion: "v2"}
	Equal(t, p.redo(faulty, recovery.Mending{DryRun: true}), []string{"B1#2", "C1#2", "C2#2", "D1#0"})
	Equal(t, p.redo(recovery.Redoing{Until: time.Now().Add(time.Hour)}, recovery.Mending{DryRun: true}), []string{"A1#2"})
	Equal(t, p.redo(recovery.Redoing{Since: time.Now().Add(3 * time.Hour)}, recovery.Mending{DryRun: true}), []string{"D2#2"})
	Equal(t, p.redo(recovery.Redoing{ConsumerVersion: "v2", Outcome: ledger.Rejected}, recovery.Mending{DryRun: true}), []string{"E1#2"})
	Equal(t, p.redo(faulty, recovery.Mending{WithLater: true}), []string{"B1#2", "C1#2", "C2#2", "D1#2", "D2#2"})
	p.drain()
	Equal(t, p.redo(faulty, plainly), nil)
	p.refuses(recovery.Redoing{Operation: "op"}, plainly, "give keys")
}

func TestARedoOfManyPagesTakesEachEntryOnceAndInOrder(t *testing.T) {
	p := newProjection(t)
	p.inSets = true
	var records []event.Record
	for revision := range 2 {
		for i := range 700 {
			r := recordOf(fmt.Sprint("A", revision), "1")
			r.Headers[0].Value = fmt.Append(nil, "R", i, "-")
			records = append(records, r)
		}
	}
	_, err := p.ops().Inboxes["c"].Deliver(t.Context(), records...)
	Must(t, err)
	Equal(t, len(p.redo(recovery.Redoing{ConsumerVersion: "v1"}, recovery.Mending{DryRun: true})), 1400)
	Equal(t, len(p.redo(recovery.Redoing{ConsumerVersion: "v1"}, plainly)), 1400)
	p.drain()
	Equal(t, p.Count("(SELECT FROM applied GROUP BY split_part(what, '-', 1) HAVING string_agg(right(what, 1), '' ORDER BY n) = '0101') ordered"), 700)
}

func TestWhatHasNoPayloadIsNotRedone(t *testing.T) {
	p := newProjection(t)
	p.deliver("A1", "B1", "C2", "C1")
	p.refuses(named("C1"), plainly, "revision 2 has succeeded")
	p.refuses(named("Z1"), plainly, "not found")
	_, err := p.ops().Erase(t.Context(), recovery.Erasure{RequestID: "A"})
	Must(t, err)
	p.refuses(named("A1"), plainly, "erased")
	_, err = p.ops().Prune(t.Context(), "c", recovery.Pruning{})
	Must(t, err)
	p.refuses(named("B1"), plainly, "pruned")

	request := onceward.Request{Consumer: "c", Key: "k"}
	_, err = onceward.New(p.Pool, nil, onceward.Config{}).Once(t.Context(), request, func(context.Context, pgx.Tx) ([]byte, error) { return []byte("{}"), nil })
	Must(t, err)
	key, _ := request.LedgerKey()
	p.refuses(recovery.Redoing{Keys: []onceward.Key{key}}, plainly, "synchronous request")
	for _, err := range p.ops().Redo(t.Context(), "c", named("C2"), plainly) {
		Fails(t, err, "needs a note")
	}
}

func (r *rig) redo(m recovery.Mending, specs ...string) error {
	_, err := redo(r.t.Context(), r.app().Operator("ops"), named(specs...), m)
	return err
}

func TestAnOutsideEffectRunsAgainOnlyByNameAndUnderANewKey(t *testing.T) {
	r := newRig(t)
	r.finishing(nil)
	r.run("A1")
	withoutCode := recovery.Operator{Pool: r.Pool, Name: "ops"}
	_, err := redo(t.Context(), withoutCode, named("A1"), plainly)
	Fails(t, err, "--confirm-new-call")
	_, err = redo(t.Context(), r.app().Operator("ops"), recovery.Redoing{Until: time.Now().Add(time.Hour)}, newCall)
	Fails(t, err, "name the keys")
	lines, err := redo(t.Context(), withoutCode, recovery.Redoing{Until: time.Now().Add(time.Hour)}, plainly)
	Must(t, err)
	Equal(t, lines, []string{"A1#0"})

	r.script(map[string]func(*Post){"~2": loseReply})
	Must(t, r.redo(newCall, "A1"))
	r.run()
	r.is("A1", "SUCCEEDED")
	post := r.dest.Posts()[1]
	Equal(t, []string{post.Header.Get("Onceward-Run"), post.Header.Get("Onceward-Replaces")}, []string{"2", "at%20c|A|1|op|send"})

	// The count of runs outlives the payload.
	_, err = withoutCode.Prune(t.Context(), "c", recovery.Pruning{})
	Must(t, err)
	_, err = r.app().Submit(t.Context(), "c", key("A1"), []byte(`{"cents": 6}`))
	Must(t, err)
	_, err = withoutCode.Accept(t.Context(), 1, recovery.Mending{Note: "a test"})
	Fails(t, err, "--confirm-new-call")
	_, err = withoutCode.Accept(t.Context(), 1, newCall)
	Must(t, err)
	r.run()
	r.wrote("A1 send", "A1 send~2", "A1 send~3")
	Equal(t, string(r.dest.Posts()[2].Payload), `{"cents": 6}`)
}

func TestARunThatIsGivenUpLeavesTheOneThatSucceeded(t *testing.T) {
	r := newRig(t)
	r.consumer.KeepFields = []string{"cents"}
	r.run("A1")
	r.script(map[string]func(*Post){"~2": loseRequest})
	_, err := r.app().Submit(t.Context(), "c", key("A1"), []byte(`{"cents": 6}`))
	Must(t, err)
	_, err = r.app().Operator("ops").Accept(t.Context(), 1, newCall)
	Must(t, err)
	r.run()
	Equal(t, r.report("A1").Fields, `{"cents": 6}`)
	r.pass(anHour)
	r.is("A1", "review unknown")
	Must(t, r.decide("A1", recovery.Decision{Choice: recovery.Failed}))

	r.is("A1", "SUCCEEDED")
	report := r.report("A1")
	Equal(t, []string{report.Destination, report.Steps[0].OutsideKey, report.Fields}, []string{"at c|A|1|op|send", "c|A|1|op|send", `{"cents": 5}`})
	Equal(t, fmt.Sprintf("%d %d %s %s", report.Run, report.OtherRuns[0].Number, report.OtherRuns[0].Outcome, report.OtherRuns[0].Payload), `1 2 FAILED {"cents": 6}`)
	r.run("A0")
	r.is("A0", "SKIPPED")

	_, err = redo(t.Context(), recovery.Operator{Pool: r.Pool, Name: "ops"}, named("A1"), plainly)
	Fails(t, err, "--confirm-new-call")
	Must(t, r.redo(newCall, "A1"))
	r.run()
	r.wrote("A1 send", "A1 send~3")
	Equal(t, string(r.dest.Posts()[2].Payload), `{"cents": 5}`)
}

func TestNothingThatWasMeantForOneRunCountsForAnother(t *testing.T) {
	t.Run("a cancel", func(t *testing.T) {
		r := newRig(t)
		r.submit("A1")
		Equal(t, r.cancel("A1"), recovery.CancelWithdrawn)
		_, err := redo(t.Context(), recovery.Operator{Pool: r.Pool, Name: "ops"}, named("A1"), plainly)
		Fails(t, err, "--confirm-new-call")
		Must(t, r.redo(newCall, "A1"))
		r.run()
		r.is("A1", "SUCCEEDED")
	})
	t.Run("a signal", func(t *testing.T) {
		r := newRig(t)
		r.only().Do = func(_ context.Context, call recovery.Call) (recovery.Result, error) {
			return recovery.Result{Destination: fmt.Sprint("ch_", call.Run()), Accepted: true}, nil
		}
		r.run("A1")
		Equal(t, r.signal("A1", recovery.Signal{Destination: "ch_1"}), recovery.SignalTaken)
		r.run()
		Must(t, r.redo(newCall, "A1"))
		r.run()
		Equal(t, r.signal("A1", recovery.Signal{Destination: "ch_1"}), recovery.SignalDuplicate)
		Equal(t, r.signal("A1", recovery.Signal{Outcome: ledger.Rejected}), recovery.SignalInReview)
		r.run()
		r.is("A1", "AWAITING")
		Equal(t, r.signal("A1", recovery.Signal{Destination: "ch_2"}), recovery.SignalTaken)
		r.run()
		Equal(t, r.report("A1").Destination, "ch_2")
	})
	t.Run("a late result", func(t *testing.T) {
		r := newRig(t)
		succeed := r.outliveLease()
		r.pass(anHour)
		Must(t, r.decide("A1", recovery.Decision{Choice: recovery.Failed}))
		Must(t, r.redo(newCall, "A1"))
		succeed()
		r.run()
		Contains(t, r.report("A1").Review.Reason, "its run 1 has been put aside")
		Equal(t, r.report("A1").Steps[0].Attempts, 1)
	})
	t.Run("a failure that Finish has dealt with", func(t *testing.T) {
		r := newRig(t)
		r.finishing(nil)
		r.only().Do = func(context.Context, recovery.Call) (recovery.Result, error) {
			return recovery.Result{}, retry.Reject("no")
		}
		r.run("A1")
		Must(t, r.redo(newCall, "A1"))
		r.run()
		r.is("A1", "REJECTED")
		Equal(t, []int{r.report("A1").Run, r.Count("onceward.history WHERE kind = 'finish'")}, []int{2, 1})
	})
}

func TestARunWhoseEventsAreDroppedWithdrawsNoTimer(t *testing.T) {
	p := newProjection(t)
	app := onceward.New(p.Pool, nil, onceward.Config{RelayElsewhere: true})
	app.Consume(p.consumer, inbox.HandlerFunc(func(ctx context.Context, tx pgx.Tx, work inbox.Work) (string, error) {
		timer := event.Event{Topic: "timers", RequestID: work.Key.RequestID, Operation: "expire", NotBefore: time.Now().Add(time.Hour)}
		if _, err := outbox.Withdraw(ctx, tx, timer); err != nil {
			return "", err
		}
		return "", outbox.Enqueue(ctx, tx, timer)
	}))
	for _, spec := range []string{"A1", "B1"} {
		_, err := app.Deliver(t.Context(), "c", recordOf(spec, "1"))
		Must(t, err)
	}
	p.redo(named("A1", "B1"), plainly)
	// This one runs in the same transaction as A1, and moves the timer as usual.
	_, err := app.Deliver(t.Context(), "c", recordOf("A2", "1"))
	Must(t, err)
	_, err = app.Drain(t.Context())
	Must(t, err)
	Equal(t, p.Strings("SELECT request_id FROM onceward.outbox ORDER BY id"), []string{"B", "A"})
}

func TestARedoByVersionFindsTheRunThatStandsAndWhatWasPruned(t *testing.T) {
	p := newProjection(t)
	p.deliver("A1")
	_, err := p.ops().Prune(t.Context(), "c", recovery.Pruning{})
	Must(t, err)
	p.deliver("B1")
	p.version, p.fault = "v2", failFor("B1", retry.Reject("no"))
	p.redo(named("B1"), plainly)
	p.drain()
	_, err = p.decide("B1", recovery.Failed)
	Must(t, err)
	Equal(t, p.redo(recovery.Redoing{ConsumerVersion: "v1"}, recovery.Mending{DryRun: true}), []string{"A1#0", "B1#3"})
	Equal(t, p.redo(recovery.Redoing{ConsumerVersion: "v2"}, plainly), nil)
}

func TestARunThatWasOrderedForAHandlerMakesNoCallUnasked(t *testing.T) {
	p := newProjection(t)
	p.deliver("A1")
	p.redo(named("A1"), plainly)
	r := &rig{DB: p.DB, t: t, dest: NewDestination(t), consumer: p.consumer}
	r.steps("send")
	r.run()
	r.is("A1", "review failed")
	r.wrote()
	Must(t, r.decide("A1", recovery.Decision{Choice: recovery.Retry}))
	r.run()
	r.wrote("A1 send~2")
}
