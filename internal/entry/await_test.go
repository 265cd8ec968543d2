package entry_test

import (
	"testing"
	"time"

	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/retry"
)

const waitsForSignal = "A1 AWAITING UNKNOWN await in 15m0s"

func pending(traits ...func(*entry.Step)) act { return all(charge(traits...), call(errPending)) }

func TestAnAcceptedWrite(t *testing.T) {
	toPerson := func(why, history string) want {
		return want{is: "A1 NEEDS_REVIEW UNKNOWN", why: why, review: "open unknown", history: history}
	}
	const asked = "lookup charge#1 UNKNOWN -> NEEDS_REVIEW"
	run(t, []row{
		{"waits, in a lane of its own", do{charge(), work}, do{ends(errPending)}, want{is: waitsForSignal, history: "attempt charge#1 ACCEPTED -> AWAITING", noted: "it was accepted"}},
		{"is no result for a read", do{charge(readOnly), work}, do{ends(errPending)},
			want{is: "A1 NEEDS_REVIEW NOT_COMMITTED", why: "a read has nothing to await", review: "open failed", history: "attempt charge#1 NOT_APPLICABLE -> NEEDS_REVIEW"}},
		{"is looked up at its limit, and is not unknown meanwhile", do{pending(lookup)}, do{next}, want{is: "A1 AWAITING UNKNOWN look in 1m30s", said: "lookup charge#1 settled"}},
		{"is recorded if the lookup finds it done", do{pending(lookup), next}, do{finds(retry.Present, nil)},
			want{is: "A1 RECORDED SUCCEEDED COMMITTED at found", history: "lookup charge#1 COMMITTED -> RECORDED"}},
		{"or rejected", do{pending(lookup), next}, do{finds(retry.Rejected, nil)},
			want{is: "A1 RECORDED REJECTED NOT_COMMITTED", why: "the lookup found it rejected", history: "lookup charge#1 NOT_COMMITTED -> RECORDED"}},
		{"waits again while it is not final", do{pending(lookup), next}, do{finds(retry.Accepted, nil)}, want{is: waitsForSignal, history: "lookup charge#1 ACCEPTED -> AWAITING"}},
		{"until the deadline, which counts from the first limit", do{pending(lookup), passes(74 * time.Minute), look(retry.Accepted), next}, do{finds(retry.Accepted, nil)},
			toPerson("before the deadline", "lookup charge#2 ACCEPTED -> NEEDS_REVIEW")},
		{"even if lookups never come back", do{pending(lookup), look(retry.Accepted), next, passes(time.Hour)}, do{work}, toPerson("before the deadline", "decision charge -> NEEDS_REVIEW")},
		{"is unknown while the lookup fails", do{pending(lookup), next}, do{finds(retry.LookupFailed, errBusy)},
			want{is: "A1 NEEDS_RECONCILIATION UNKNOWN lookup:charge in 2s", history: "lookup charge#1 UNKNOWN -> NEEDS_RECONCILIATION"}},
		{"is never proven absent, though safe to repeat", do{pending(authoritative, deduplicated), next}, do{finds(retry.Absent, nil)}, toPerson("the lookup does not find it", asked)},
		{"even while its destination remembers the key", do{pending(authoritative, deduplicated, func(s *entry.Step) { s.Await = 2 * time.Minute }), next}, do{finds(retry.Absent, nil)},
			toPerson("it was accepted, but the lookup does not find it", asked)},
		{"goes to a person if there is no lookup", do{pending(deduplicated)}, do{next}, toPerson("no signal came in time", "decision charge -> NEEDS_REVIEW")},
		{"who cannot have it sent again", do{pending(), next}, do{confirms}, want{is: "A1 NEEDS_REVIEW UNKNOWN", refusal: "is never sent again"}},
		{"but can have it wait again", do{pending(), next, retries}, do{work}, want{is: waitsForSignal}},
		{"and a rejection after that is no reason to send it", do{pending(), next, retries, refused}, do{work},
			want{is: "A1 RECORDED REJECTED NOT_COMMITTED", history: "decision charge -> RECORDED"}},
		{"or say that it succeeded, which keeps its destination", do{pending(), next}, do{decide(entry.Decision{Choice: entry.ChoseSucceeded})},
			want{is: "A1 RECORDED SUCCEEDED COMMITTED at charge-1", history: "decision charge by ann -> RECORDED"}},
		{"or give it up, with a warning", do{pending(), next}, do{givesUp},
			want{is: "A1 RECORDED FAILED NOT_COMMITTED", said: "the destination had accepted step charge, and may still carry it out.", history: "decision charge by ann -> RECORDED"}},
		{"is forgotten once rejected, so that a person's retry has its own destination",
			do{deploy(step("hold"), step("charge", lookup)), deliver("A1"), call(nil), call(errPending), refused, work, retries, call(errLost), work}, do{finds(retry.Present, nil)},
			want{is: "A1 RECORDED SUCCEEDED COMMITTED at found", history: "lookup charge#1 COMMITTED -> RECORDED"}},
		{"leaves the next step a whole deadline", do{deploy(step("charge", lookup), step("ship")), deliver("A1"), call(errPending), passes(3 * time.Hour), look(retry.Present)}, do{work},
			want{is: "A1 STARTED UNKNOWN look in 30s", said: "call ship#1", history: "start ship#1 -> STARTED"}},
		{"is looked up at once after a restore", do{pending(lookup), func(w *world) { w.transact(func(s *entry.Snapshot, e *entry.Entry) { s.PutInDoubt(e, w.now) }) }}, do{work},
			want{is: "A1 AWAITING UNKNOWN look in 1m30s", said: "lookup charge#1"}},

		{"may be found by the lookup of a lost reply", do{charge(authoritative), call(errLost), work}, do{finds(retry.Accepted, nil)},
			want{is: waitsForSignal, history: "lookup charge#1 ACCEPTED -> AWAITING"}},
		{"or by one that verifies a success", do{charge(verified), call(nil), work}, do{finds(retry.Accepted, nil)}, want{is: waitsForSignal, history: "lookup charge#1 ACCEPTED -> AWAITING"}},
		{"or in review", do{charge(lookup), call(errLost), takes, reconcile}, do{finds(retry.Accepted, nil)},
			want{is: waitsForSignal, review: "close A1 as answered", history: "lookup charge#1 ACCEPTED -> AWAITING"}},
		{"or by a worker that had lost its lease", do{charge(authoritative), work, next, passes(time.Minute), look(retry.Absent), ends(errPending)}, do{work},
			want{is: "A1 AWAITING UNKNOWN look in 1m30s", said: "lookup charge#1 settled"}},
		{"which does not hide a later call's success", do{charge(deduplicated), work, next, next, oldest, ends(errPending)}, do{ends(nil)},
			want{is: "A1 RECORDED SUCCEEDED COMMITTED at charge-1", history: "attempt charge#2 COMMITTED -> RECORDED"}},

		{"a lost reply may have been a refusal", do{charge(lookup), call(errLost), work}, do{finds(retry.Rejected, nil)},
			want{is: "A1 RECORDED REJECTED NOT_COMMITTED", history: "lookup charge#1 NOT_COMMITTED -> RECORDED"}},
		{"which says nothing of a second call that may still land", do{charge(lookup), call(errLost), takes, passes(time.Minute), confirms, call(errLost), work}, do{finds(retry.Rejected, nil)},
			want{is: "A1 NEEDS_RECONCILIATION UNKNOWN lookup:charge in 2s", history: "lookup charge#1 UNKNOWN -> NEEDS_RECONCILIATION"}},
		{"and does not outweigh a success", do{charge(verified), call(nil), work}, do{finds(retry.Rejected, nil)}, toPerson("other content", asked)},
	})
}
