package entry_test

import (
	"testing"

	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/retry"
)

func TestASignal(t *testing.T) {
	const (
		succeeded = "A1 RECORDED SUCCEEDED COMMITTED at charge-1"
		looked    = "decision charge -> RECORDED"
	)
	run(t, []row{
		{"makes a waiting entry due", do{pending()}, do{paid}, want{is: "A1 AWAITING UNKNOWN look due", said: "taken", history: "signal charge#1 COMMITTED -> AWAITING"}},
		{"ends its step", do{pending(), paid}, do{work}, want{is: succeeded, history: looked}},
		{"with its own destination", do{pending(), signal(entry.Succeeded, "ch-9")}, do{work}, want{is: "A1 RECORDED SUCCEEDED COMMITTED at ch-9", history: looked}},
		{"or rejects it", do{pending(), refused}, do{work}, want{is: "A1 RECORDED REJECTED NOT_COMMITTED", why: "a signal said that it was rejected", history: looked}},
		{"whatever a lookup said before", do{pending(lookup), look(retry.Accepted), refused}, do{work}, want{is: "A1 RECORDED REJECTED NOT_COMMITTED", history: looked}},
		{"and so has earlier steps compensated", do{saga(), call(errPending), refused}, do{work},
			want{is: "A1 STARTED COMMITTED look in 30s", said: "undo hold#1", history: "start hold#1 -> STARTED"}},
		{"settles a lost reply", do{charge(lookup), call(errLost), look(retry.Absent), paid}, do{work}, want{is: "A1 RECORDED SUCCEEDED COMMITTED", history: looked}},
		{"even in review", do{charge(), call(errLost)}, do{paid, work},
			want{is: "A1 RECORDED SUCCEEDED COMMITTED", said: "taken", review: "close A1 as signalled", history: "signal charge#1 COMMITTED -> NEEDS_REVIEW; " + looked}},

		{"leaves a call's lease alone", do{charge(), work}, do{paid, ends(errPending)},
			want{is: succeeded, said: "taken", history: "signal charge#1 COMMITTED -> STARTED; attempt charge#1 ACCEPTED -> RECORDED"}},
		{"also that of a second attempt", do{charge(), call(errBusy), next}, do{paid, ends(nil)},
			want{is: succeeded, said: "taken", history: "signal charge#2 COMMITTED -> STARTED; attempt charge#2 COMMITTED -> RECORDED"}},
		{"and that of a lookup", do{pending(lookup), next}, do{paid, finds(retry.Accepted, nil)},
			want{is: succeeded, said: "taken", history: "signal charge#1 COMMITTED -> AWAITING; lookup charge#1 ACCEPTED -> RECORDED"}},
		{"is kept from before the delivery until the step has been called", do{deploy(step("charge"))}, do{paid, deliver("A1"), call(errBusy), call(errPending)}, want{is: succeeded,
			said:    "kept; NEW PENDING; call charge#1; retry charge#2",
			history: "signal charge COMMITTED ->; start charge#1 -> STARTED; attempt charge#1 NOT_COMMITTED -> PENDING; start charge#2 -> STARTED; attempt charge#2 ACCEPTED -> RECORDED"}},

		{"is a duplicate the second time", do{pending(), paid}, do{paid}, want{is: "A1 AWAITING UNKNOWN look due", said: "duplicate"}},
		{"or if it agrees with how the step ended", do{charge(), call(nil)}, do{signal(entry.Succeeded, "charge-1")}, want{is: succeeded, said: "duplicate"}},
		{"as a rejection does with a cancel", do{charge(), cancels}, do{refused}, want{is: "A1 RECORDED CANCELLED", said: "duplicate"}},

		{"opens a review if it comes after the entry was given up", do{pending(), next, givesUp}, do{paid, paid},
			want{is: "A1 RECORDED FAILED NOT_COMMITTED", said: "in_review; in_review", review: "open late", history: "signal charge#1 COMMITTED -> RECORDED"}},
		{"or rejects a success", do{charge(), call(nil)}, do{refused}, want{is: succeeded, said: "in_review", review: "open late", history: "signal charge#1 NOT_COMMITTED -> RECORDED"}},
		{"or names a second write", do{charge(), call(nil)}, do{signal(entry.Succeeded, "charge-2")},
			want{is: succeeded, said: "in_review", review: "open late", history: "signal charge#1 COMMITTED -> RECORDED"}},
		{"or was kept for a step that never ran", do{charge(), paid}, do{cancels}, want{is: "A1 RECORDED CANCELLED", said: "withdrawn", review: "open late", history: "cancel -> PENDING"}},
		{"holds the entry if it contradicts another", do{pending(), paid}, do{refused, work}, want{is: "A1 NEEDS_REVIEW UNKNOWN", said: "in_review", why: "an earlier signal said that it succeeded",
			review: "open late; open unknown", history: "signal charge#1 NOT_COMMITTED -> AWAITING; decision charge -> NEEDS_REVIEW"}},
		{"or the call's own result", do{charge(), work, refused}, do{ends(nil)},
			want{is: "A1 NEEDS_REVIEW UNKNOWN", why: "the destination said that it succeeded", review: "open unknown", history: "attempt charge#1 COMMITTED -> NEEDS_REVIEW"}},
		{"or its refusal", do{charge(), work, paid}, do{ends(errDeclined)},
			want{is: "A1 NEEDS_REVIEW UNKNOWN", review: "open unknown", history: "attempt charge#1 NOT_COMMITTED -> NEEDS_REVIEW"}},
		{"stops the retry of a write that seemed to have had no effect", do{charge(), call(errBusy)}, do{paid}, want{is: "A1 NEEDS_REVIEW UNKNOWN", said: "in_review",
			why: "it was taken to have had no effect", review: "open late; open unknown", history: "signal charge#1 COMMITTED -> PENDING"}},
		{"and makes a failed one unknown", do{charge(), call(errDenied)}, do{paid}, want{is: "A1 NEEDS_REVIEW UNKNOWN", said: "in_review",
			review: "close A1 as signalled; open late; open unknown", history: "signal charge#1 COMMITTED -> NEEDS_REVIEW"}},
		{"so that a cancel does not say that it had none", do{charge(), call(errBusy), paid}, do{cancels},
			want{is: "A1 NEEDS_REVIEW UNKNOWN", said: "waiting", history: "cancel -> NEEDS_REVIEW"}},
		{"and a correction is not sent on top of it", do{skipLate, charge(), call(errDenied), paid}, do{deliver("A2")},
			want{is: "A1 NEEDS_REVIEW UNKNOWN; A2 PENDING", said: "NEW_REVISION PENDING"}},
		{"does not end a second call's wait with the refusal of another write", do{charge(), call(errBusy), call(errPending)}, do{signal(entry.Rejected, "charge-0"), next},
			want{is: "A1 NEEDS_REVIEW UNKNOWN", said: "in_review", why: "an earlier call's", review: "open late; open unknown",
				history: "signal charge#2 NOT_COMMITTED -> AWAITING; decision charge -> NEEDS_REVIEW"}},
		{"but does with its own", do{charge(), call(errBusy), call(errPending), signal(entry.Rejected, "charge-1")}, do{work}, want{is: "A1 RECORDED REJECTED NOT_COMMITTED", history: looked}},
		{"does not outweigh a lookup that found two writes", do{charge(lookup), call(errLost), look(retry.Mismatch)}, do{paid},
			want{is: "A1 NEEDS_REVIEW UNKNOWN", said: "in_review", review: "open late", history: "signal charge#1 COMMITTED -> NEEDS_REVIEW"}},
		{"is put before a person only once", do{pending(), paid, refused, work}, do{accepts}, want{is: "A1 RECORDED SUCCEEDED COMMITTED at by-hand", history: "decision charge by ann -> RECORDED"}},
	})
}
