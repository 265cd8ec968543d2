package entry_test

import (
	"testing"
	"time"

	"github.com/onceward/onceward/retry"
)

func TestAHigherRevisionSupersedes(t *testing.T) {
	const looked = "decision charge -> RECORDED"
	run(t, []row{
		{"one that has not been called", do{superseding, charge(), deliver("A2")}, do{work},
			want{is: "A1 RECORDED SKIPPED NOT_COMMITTED; A2 PENDING due", why: "superseded by revision 2", history: looked}},
		{"only if the consumer says so", do{skipLate, charge(), deliver("A2")}, do{work},
			want{is: "A1 STARTED UNKNOWN look in 30s; A2 PENDING", said: "call charge#1", history: "start charge#1 -> STARTED"}},
		{"one that waits for a retry, at once", do{superseding, charge(), call(askWait(20 * time.Minute)), deliver("A2")}, do{work},
			want{is: "A1 RECORDED SKIPPED NOT_COMMITTED; A2 PENDING due", history: looked}},
		{"one whose call turns out to have had no effect", do{superseding, charge(), work, deliver("A2")}, do{ends(errBusy)},
			want{is: "A1 RECORDED SKIPPED NOT_COMMITTED; A2 PENDING due", history: "attempt charge#1 NOT_COMMITTED -> RECORDED"}},
		{"not one whose call succeeds", do{superseding, charge(), work, deliver("A2")}, do{ends(nil)},
			want{is: "A1 RECORDED SUCCEEDED COMMITTED at charge-1; A2 PENDING due", history: "attempt charge#1 COMMITTED -> RECORDED"}},
		{"not one whose write is unknown, though it is safe to repeat", do{superseding, charge(deduplicated), call(errLost), deliver("A2")}, do{next},
			want{is: "A1 STARTED UNKNOWN look in 30s; A2 PENDING", said: "retry charge#2", history: "start charge#2 -> STARTED"}},
		{"until that is proven absent", do{superseding, charge(authoritative), call(errLost), deliver("A2"), passes(time.Minute), work}, do{finds(retry.Absent, nil)},
			want{is: "A1 RECORDED SKIPPED NOT_COMMITTED; A2 PENDING due", history: "lookup charge#1 NOT_COMMITTED -> RECORDED"}},
		{"not one that was seen to succeed late", do{superseding, charge(authoritative), work, next, passes(time.Minute), look(retry.Absent), ends(nil), deliver("A2")}, do{work},
			want{is: "A1 NEEDS_REVIEW UNKNOWN; A2 PENDING", review: "open unknown", history: "decision charge -> NEEDS_REVIEW"}},
		{"not one with a finished step", do{superseding, saga(), deliver("A2")}, do{work},
			want{is: "A1 STARTED UNKNOWN look in 30s; A2 PENDING", said: "call charge#1", history: "start charge#1 -> STARTED"}},
		{"not one that a restore put in doubt", do{superseding, func(w *world) { w.doubts.RestoredAt = w.now.Add(time.Second) }, charge(lookup), deliver("A2")}, do{work},
			want{is: "A1 NEEDS_RECONCILIATION UNKNOWN look in 1m30s; A2 PENDING UNKNOWN", said: "lookup charge#1"}},
		{"not one of another operation", do{superseding, charge(), deliver("A2/ship")}, do{work},
			want{is: "A1 STARTED UNKNOWN look in 30s; A2/ship PENDING", said: "call charge#1", history: "start charge#1 -> STARTED"}},
		{"unless it was cancelled before it came", do{superseding, deliver("A1"), handle(errBroken), on("A2", cancels)}, do{deliver("A2")},
			want{is: "A1 NEEDS_REVIEW; A2 RECORDED CANCELLED", said: "NEW_REVISION RECORDED CANCELLED"}},
		{"a parked handler's entry", do{superseding, deliver("A1"), handle(errOdd), deliver("A2")}, do{handle(nil)},
			want{is: "A1 RECORDED SKIPPED; A2 PENDING due", why: "superseded by revision 2"}},
		{"and takes its turn", do{superseding, deliver("A1"), deliver("A1/ship"), deliver("A2")}, do{handle(nil)},
			want{is: "A1 RECORDED SKIPPED; A1/ship PENDING; A2 PENDING due"}},
		{"but only after Finish", do{superseding, withFinish, deliver("A1"), deliver("A1/ship"), deliver("A2"), handle(nil)}, do{on("A2", handle(nil)), finish(nil)},
			want{is: "A1 RECORDED SKIPPED; A1/ship PENDING; A2 PENDING due", said: "not ready", why: "superseded", history: "finish #1 COMMITTED -> RECORDED"}},
		{"as does a correction", do{skipLate, withFinish, deliver("A1"), handle(errBroken), deliver("A1/ship"), deliver("A2")}, do{finish(nil)},
			want{is: "A1 RECORDED SKIPPED; A1/ship PENDING; A2 PENDING due", why: "corrected by revision 2", history: "finish #1 COMMITTED -> RECORDED"}},
		{"which cannot then have another turn", do{superseding, withFinish, deliver("A1"), deliver("A2"), handle(nil), finish(nil)}, do{retriesSkipped},
			want{is: "A1 RECORDED SKIPPED; A2 PENDING due", refusal: "Finish has already run"}},
	})
}
