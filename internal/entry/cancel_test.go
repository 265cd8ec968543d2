package entry_test

import (
	"testing"
	"time"

	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/retry"
)

func TestACancel(t *testing.T) {
	const cancelled = "A1 RECORDED CANCELLED NOT_COMMITTED"
	restored := func(w *world) { w.doubts = entry.Doubts{SubmittedUntil: w.now.Add(time.Hour), RestoredAt: w.now} }
	submitted := func(d *entry.Delivery) { d.Record.Position = nil }
	underWay := func(traits ...func(*entry.Step)) act { return all(charge(traits...), work, cancels) }
	run(t, []row{
		{"withdraws work that waits", do{charge()}, do{cancels}, want{is: "A1 RECORDED CANCELLED", said: "withdrawn", why: "cancelled: no longer wanted", history: "cancel -> PENDING"}},
		{"or that has failed with no effect", do{charge(), call(errDenied)}, do{cancels},
			want{is: cancelled, said: "withdrawn", review: "close A1 as cancelled", history: "cancel -> NEEDS_REVIEW"}},
		{"is remembered before the delivery", nil, do{cancels, cancels, deliver("A1")},
			want{is: "A1 RECORDED CANCELLED", said: "withdrawn; withdrawn; NEW RECORDED CANCELLED", history: "cancel ->"}},
		{"is harmless twice", do{charge(), cancels}, do{cancels}, want{is: "A1 RECORDED CANCELLED", said: "withdrawn"}},
		{"lets the next entry go on", do{charge(), deliver("A2")}, do{cancels}, want{is: "A1 RECORDED CANCELLED; A2 PENDING due", said: "withdrawn", history: "cancel -> PENDING"}},
		{"is finished in its turn", do{withFinish, charge(), deliver("A2"), deliver("A3"), on("A2", cancels)}, do{on("A2", finish(nil)), call(nil), finish(nil)},
			want{is: "A1 RECORDED SUCCEEDED COMMITTED at charge-1; A2 FINISHING finish due; A3 PENDING", said: "not ready; call charge#1",
				history: "start charge#1 -> STARTED; attempt charge#1 COMMITTED -> FINISHING; finish #1 COMMITTED -> RECORDED"}},
		{"keeps a stale revision from another turn", do{skipLate, on("A2", deliver("A2"), handle(nil)), cancels, deliver("A1")}, do{retriesSkipped},
			want{is: "A2 RECORDED SUCCEEDED at row; A1 RECORDED SKIPPED", refusal: "it was cancelled"}},

		{"is too late after the end", do{charge(undoable), call(nil)}, do{cancels}, want{is: "A1 RECORDED SUCCEEDED COMMITTED at charge-1", said: "too_late"}},
		{"or after a step that has no compensation", do{deploy(step("charge"), step("ship")), deliver("A1"), call(nil)}, do{cancels, work},
			want{is: "A1 STARTED UNKNOWN look in 30s", said: "too_late; call ship#1", history: "start ship#1 -> STARTED"}},
		{"compensates finished steps", do{saga()}, do{cancels, call(nil)}, want{is: cancelled, said: "compensating; undo hold#1", why: "no longer wanted",
			history: "cancel -> PARTIALLY_COMPLETED; start hold#1 -> STARTED; compensation hold#1 COMMITTED -> RECORDED"}},
		{"even out of review", do{saga(), call(errDenied)}, do{cancels, work},
			want{is: "A1 STARTED COMMITTED look in 30s", said: "compensating; undo hold#1", review: "close A1 as cancelled", history: "cancel -> NEEDS_REVIEW; start hold#1 -> STARTED"}},
		{"leaves a failed compensation with its person", do{saga(), call(errDeclined), call(errDenied)}, do{cancels},
			want{is: "A1 NEEDS_REVIEW COMMITTED", said: "compensating", history: "cancel -> NEEDS_REVIEW"}},

		{"waits for a call, and leaves its lease alone", do{charge(), work}, do{cancels, ends(nil)}, want{is: "A1 RECORDED SUCCEEDED COMMITTED at charge-1", said: "waiting",
			why: "a cancel came too late", review: "open late", history: "cancel -> STARTED; attempt charge#1 COMMITTED -> RECORDED"}},
		{"compensates that call's success", do{underWay(undoable), ends(nil), next}, do{ends(nil)}, want{is: cancelled, history: "compensation charge#1 COMMITTED -> RECORDED"}},
		{"ends the entry if the call had no effect", do{underWay()}, do{ends(errBusy)}, want{is: cancelled, history: "attempt charge#1 NOT_COMMITTED -> RECORDED"}},
		{"lets the other steps follow a write that cannot be undone", do{deploy(step("charge"), step("ship")), deliver("A1"), work, cancels, ends(nil)}, do{work},
			want{is: "A1 STARTED UNKNOWN look in 30s", said: "call ship#1", history: "start ship#1 -> STARTED"}},
		{"withdraws during a read", do{deploy(step("quote", readOnly), step("charge")), deliver("A1"), work}, do{cancels, ends(nil)},
			want{is: cancelled, said: "withdrawn", history: "cancel -> STARTED; attempt quote#1 NOT_APPLICABLE -> RECORDED"}},
		{"even one that claims to be accepted", do{deploy(step("charge", readOnly), step("ship")), deliver("A1"), work}, do{cancels, ends(errPending)},
			want{is: cancelled, said: "withdrawn", history: "cancel -> STARTED; attempt charge#1 NOT_APPLICABLE -> RECORDED"}},
		{"never sends an unknown write again", do{underWay(deduplicated)}, do{ends(errLost)},
			want{is: "A1 NEEDS_REVIEW UNKNOWN", why: "it was cancelled", review: "open unknown", history: "attempt charge#1 UNKNOWN -> NEEDS_REVIEW"}},
		{"waits while an abandoned call may land", do{underWay(authoritative), ends(errLost), look(retry.Absent)}, do{cancels},
			want{is: "A1 NEEDS_RECONCILIATION UNKNOWN lookup:charge in 2s", said: "waiting"}},
		{"ends the entry once that is proven absent", do{underWay(authoritative), ends(errLost), passes(time.Minute), work}, do{finds(retry.Absent, nil)},
			want{is: cancelled, history: "lookup charge#1 NOT_COMMITTED -> RECORDED"}},
		{"in review too", do{underWay(authoritative), ends(errLost), takes, passes(time.Minute), reconcile}, do{finds(retry.Absent, nil)},
			want{is: cancelled, review: "close A1 as absent", history: "lookup charge#1 NOT_COMMITTED -> RECORDED"}},
		{"outranks a person's retry", do{underWay(), ends(errLost), passes(time.Minute), confirms}, do{work}, want{is: cancelled, history: "decision charge -> RECORDED"}},
		{"compensates a write that a person found", do{underWay(undoable), ends(errLost), accepts}, do{work},
			want{is: "A1 PARTIALLY_COMPLETED COMMITTED undo:charge in 1m0s"}},
		{"waits for a write that was seen to succeed late", do{charge(authoritative), work, next, passes(time.Minute), look(retry.Absent), ends(nil)}, do{cancels},
			want{is: "A1 PENDING NOT_COMMITTED retry:charge due", said: "waiting", history: "cancel -> PENDING"}},
		{"waits for an accepted write, and compensates it", do{charge(undoable), call(errPending)}, do{cancels, paid, work},
			want{is: "A1 STARTED COMMITTED look in 30s", said: "waiting; taken; undo charge#1", history: "cancel -> AWAITING; signal charge#1 COMMITTED -> AWAITING; start charge#1 -> STARTED"}},

		{"promises nothing for a key without an entry while a restore's doubt lasts", do{deploy(step("charge", lookup)), restored}, do{cancels, deliver("A1", submitted), work},
			want{is: "A1 NEEDS_RECONCILIATION UNKNOWN look in 1m30s", said: "waiting; NEW NEEDS_RECONCILIATION; lookup charge#1", history: "cancel ->"}},
		{"nor while records are read again", do{func(w *world) { w.doubts.Rereading = true }}, do{cancels}, want{said: "waiting", history: "cancel ->"}},
		{"but does afterwards", do{restored, passes(time.Hour)}, do{cancels}, want{said: "withdrawn", history: "cancel ->"}},
		{"nor for any entry before the repair", do{charge(), func(w *world) { w.doubts.Unrepaired = true }}, do{cancels},
			want{is: "A1 PENDING due", said: "waiting", history: "cancel -> PENDING"}},
		{"and then still keeps a handler from running", do{deliver("A1"), func(w *world) { w.doubts.Unrepaired = true }, cancels}, do{handle(nil)}, want{is: "A1 RECORDED CANCELLED"}},
		{"looks past a read for the writes that a restore forgot", do{deploy(step("quote", readOnly), step("charge", lookup)), restored, deliver("A1", submitted), cancels, call(nil)}, do{work},
			want{is: "A1 NEEDS_RECONCILIATION UNKNOWN look in 1m30s", said: "lookup charge#1"}},
	})
}
