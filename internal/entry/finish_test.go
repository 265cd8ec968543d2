package entry_test

import (
	"testing"
	"time"

	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/retry"
)

func TestAnOutcomeWaitsForFinish(t *testing.T) {
	const ran = "finish #1 COMMITTED -> RECORDED"
	charged := all(withFinish, charge(lookup), call(nil))
	stuck := all(charged, finish(errBroken))
	inReview := want{is: "A1 NEEDS_REVIEW COMMITTED at charge-1", refusal: "its outcome is SUCCEEDED and cannot change"}
	run(t, []row{
		{"a success is stored first", do{withFinish, charge(), work}, do{ends(nil)},
			want{is: "A1 FINISHING COMMITTED at charge-1 finish due", history: "attempt charge#1 COMMITTED -> FINISHING"}},
		{"and is recorded with Finish", do{charged}, do{finish(nil)}, want{is: "A1 RECORDED SUCCEEDED COMMITTED at charge-1", history: ran}},
		{"a lookup's outcome is finished", do{withFinish, charge(lookup), call(errLost), look(retry.Present)}, do{finish(nil)},
			want{is: "A1 RECORDED SUCCEEDED COMMITTED at found", history: ran}},
		{"a rejection keeps its reason through a failure of Finish", do{withFinish, charge(), call(errDeclined), finish(errOdd)}, do{finish(nil)},
			want{is: "A1 RECORDED REJECTED NOT_COMMITTED", why: "declined", history: "finish #2 COMMITTED -> RECORDED"}},
		{"a person's decision leaves it due", do{withFinish, charge(), call(errLost)}, do{accepts}, want{is: "A1 FINISHING COMMITTED at by-hand finish due",
			said: "it ends as SUCCEEDED once a worker has run the consumer's Finish", history: "decision charge by ann -> FINISHING"}},
		{"giving up is finished", do{withFinish, charge(), call(errLost), givesUp}, do{finish(nil)}, want{is: "A1 RECORDED FAILED NOT_COMMITTED", history: ran}},
		{"a handler's rejection is finished", do{withFinish, deliver("A1"), handle(errDeclined)}, do{finish(nil)}, want{is: "A1 RECORDED REJECTED", why: "declined", history: ran}},
		{"a handler's success is not", do{withFinish, deliver("A1")}, do{handle(nil)}, want{is: "A1 RECORDED SUCCEEDED at row"}},
		{"nor is a stale revision", do{withFinish, skipLate, on("A2", deliver("A2"), handle(nil))}, do{deliver("A1")},
			want{is: "A2 RECORDED SUCCEEDED at row; A1 RECORDED SKIPPED", said: "STALE_REVISION RECORDED SKIPPED"}},
		{"a rejection that waits for Finish makes nothing stale", do{withFinish, skipLate, on("A2", deliver("A2"), handle(errDeclined))}, do{deliver("A1")},
			want{is: "A2 FINISHING finish due; A1 PENDING", said: "NEW PENDING"}},
		{"a worker makes no call for it", do{charged}, do{work}, want{is: "A1 FINISHING COMMITTED at charge-1 finish due"}},
		{"the next entry waits for it", do{charged, deliver("A2")}, do{on("A2", work), finish(nil)},
			want{is: "A1 RECORDED SUCCEEDED COMMITTED at charge-1; A2 PENDING due", said: "not ready", history: ran}},
		{"and for an abandoned call", do{withFinish, charge(), call(errLost), deliver("A2"), givesUp, finish(nil)}, do{on("A2", work)},
			want{is: "A1 RECORDED FAILED NOT_COMMITTED; A2 PENDING NOT_COMMITTED call:charge in 1m0s"}},

		{"a failure of Finish is retried", do{charged}, do{finish(errOdd)},
			want{is: "A1 FINISHING COMMITTED at charge-1 finish in 2s", why: "the outcome is SUCCEEDED, and Finish failed: odd", history: "finish #1 NOT_COMMITTED -> FINISHING"}},
		{"and then reviewed", do{charged, finish(errOdd), finish(errOdd)}, do{finish(errOdd)},
			want{is: inReview.is, why: "gave up after attempt 3", review: "open failed", history: "finish #3 NOT_COMMITTED -> NEEDS_REVIEW"}},
		{"a retry runs only Finish, with a whole budget", do{charged, finish(errOdd), finish(errOdd), finish(errOdd), retries}, do{work, finish(errOdd)},
			want{is: "A1 FINISHING COMMITTED at charge-1 finish in 2s", history: "finish #4 NOT_COMMITTED -> FINISHING"}},
		{"so does one that confirms no effect", do{stuck, confirms}, do{work, finish(nil)},
			want{is: "A1 RECORDED SUCCEEDED COMMITTED at charge-1", history: "finish #2 COMMITTED -> RECORDED"}},
		{"it cannot be given up", do{stuck}, do{givesUp}, inReview},
		{"nor given another destination", do{stuck}, do{accepts}, inReview},
		{"nor cancelled", do{stuck}, do{cancels}, want{is: inReview.is, said: "too_late"}},
		{"nor looked up", do{stuck}, do{reconcile}, want{is: inReview.is}},
		{"nor corrected", do{withFinish, skipLate, charge(), call(errDeclined), finish(errBroken)}, do{deliver("A2")},
			want{is: "A1 NEEDS_REVIEW NOT_COMMITTED; A2 PENDING", said: "NEW_REVISION PENDING"}},
		{"a restore leaves the outcome as it is", do{stuck}, do{func(w *world) { w.transact(func(s *entry.Snapshot, e *entry.Entry) { s.PutInDoubt(e, w.now) }) }},
			want{is: "A1 FINISHING COMMITTED at charge-1 finish due"}},
		{"a late success clashes with an outcome that waits", do{withFinish, charge(), work, next, givesUp}, do{ends(nil)}, want{is: "A1 FINISHING NOT_COMMITTED finish due",
			said: "a worker that had lost its lease saw step charge succeed, and it was taken to have had no effect", review: "open late", history: "late charge#1 COMMITTED -> FINISHING"}},
	})
}

func TestACompensationsOwnPolicy(t *testing.T) {
	patient := func(s *entry.Step) {
		s.CompensateRetry = retry.Policy{Attempts: 4, Waits: []time.Duration{time.Second, time.Minute}, Timeout: time.Minute}
	}
	undoing := all(deploy(step("hold", undoable, patient), step("charge")), deliver("A1"), call(nil), call(errDeclined))
	thrice := all(undoing, call(errBusy), call(errBusy), call(errBusy))
	run(t, []row{
		{"it has its own waits", do{undoing, call(errBusy), next}, do{ends(errBusy)},
			want{is: "A1 PARTIALLY_COMPLETED COMMITTED undo:hold in 1m0s", history: "compensation hold#2 NOT_COMMITTED -> PARTIALLY_COMPLETED"}},
		{"and a lease that outlasts its own timeout", do{undoing}, do{work}, want{is: "A1 STARTED COMMITTED look in 1m20s", said: "undo hold#1", history: "start hold#1 -> STARTED"}},
		{"its last attempt may succeed", do{thrice, next}, do{ends(nil)}, want{is: "A1 RECORDED COMPENSATED NOT_COMMITTED", history: "compensation hold#4 COMMITTED -> RECORDED"}},
		{"or goes to a person", do{thrice, next}, do{ends(errBusy)},
			want{is: "A1 NEEDS_REVIEW COMMITTED", review: "open failed", history: "compensation hold#4 NOT_COMMITTED -> NEEDS_REVIEW"}},
		{"a persistent failure does not use the whole budget", do{undoing, call(errBroken), next}, do{ends(errBroken)},
			want{is: "A1 NEEDS_REVIEW COMMITTED", review: "open failed", history: "compensation hold#2 NOT_COMMITTED -> NEEDS_REVIEW"}},
		{"a person can retry a policy of one attempt", do{undoing, func(w *world) { w.plan.Steps[0].CompensateRetry.Attempts = 1 }, call(errBusy), retries, next}, do{ends(nil)},
			want{is: "A1 RECORDED COMPENSATED NOT_COMMITTED", history: "compensation hold#2 COMMITTED -> RECORDED"}},
	})
}
