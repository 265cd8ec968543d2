package entry_test

import (
	"testing"
	"time"

	"github.com/onceward/onceward/internal/entry"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAPersonsDecision(t *testing.T) {
	const unknown, resumed, closed = "A1 NEEDS_REVIEW UNKNOWN", "decision charge by ann -> PARTIALLY_COMPLETED", "decision charge by ann -> RECORDED"
	lost, settles, failed := call(errLost), passes(time.Minute), all(deliver("A1"), handle(errBusy), handle(errBusy), handle(errBusy))
	seenLate := all(work, next, ends(nil), settles)
	undoFailed := all(saga(), call(errDeclined), call(errBusy), call(errBusy))
	three := func(hold entry.Step) act {
		return all(deploy(hold, step("charge", undoable), step("ship")), deliver("A1"), call(nil), call(nil), call(errDenied))
	}
	run(t, []row{
		{"a decision needs an entry", nil, do{retries}, want{refusal: "its entry is not in review"}},
		{"a decision needs an entry in review", do{charge(lookup), lost}, do{accepts}, want{is: "A1 NEEDS_RECONCILIATION UNKNOWN lookup:charge due", refusal: "not in review"}},
		{"an entry's review cannot be dismissed", do{failed}, do{decide(entry.Decision{Choice: entry.ChoseDismiss})}, want{is: "A1 NEEDS_REVIEW", refusal: "an entry waits on it"}},

		{"retry gives a handler a whole budget", do{failed}, do{retries, handle(errBusy)},
			want{is: "A1 PENDING in 2s", history: "decision by ann -> PENDING; attempt #4 NOT_COMMITTED -> PENDING"}},
		{"retry gives a step a whole budget and a new deadline", do{charge(), call(errBusy), call(errBusy), call(errBusy), passes(time.Hour), retries}, do{call(errBusy)},
			want{is: "A1 PENDING NOT_COMMITTED retry:charge in 2s", said: "call charge#4", history: "start charge#4 -> STARTED; attempt charge#4 NOT_COMMITTED -> PENDING"}},
		{"retry of an unknown write needs a confirmation", do{charge(), lost, settles}, do{decide(entry.Decision{Choice: entry.ChoseRetry, Note: "go"})},
			want{is: unknown, refusal: "check the destination for key shop|A|1|pay|charge"}},
		{"a confirmation needs a note", do{charge(), lost, settles}, do{decide(entry.Decision{Choice: entry.ChoseRetry, ConfirmNoEffect: true, Note: " "})},
			want{is: unknown, refusal: "with a note of how you know"}},
		{"a confirmation waits until the call has settled", do{charge(), lost, passes(59 * time.Second)}, do{confirms}, want{is: unknown, refusal: "may still land until 2026-01-01T00:01:01Z"}},
		{"a confirmed retry clears the doubt", do{charge(), lost, settles}, do{confirms},
			want{is: "A1 PENDING NOT_COMMITTED look due", history: "decision charge by ann -> PENDING", why: "ann decided: retry, confirming that it had no effect (I looked)"}},
		{"a confirmed retry is one attempt", do{charge(), lost, settles, confirms, work}, do{ends(errBusy)},
			want{is: "A1 NEEDS_REVIEW NOT_COMMITTED", review: "open failed", history: "attempt charge#2 NOT_COMMITTED -> NEEDS_REVIEW"}},
		{"a plain retry after that has a whole budget", do{charge(), lost, settles, confirms, call(errBusy), retries, work}, do{ends(errBusy)},
			want{is: "A1 PENDING NOT_COMMITTED retry:charge in 2s", history: "attempt charge#3 NOT_COMMITTED -> PENDING"}},
		{"a confirmation lets a lookup prove absence again", do{charge(authoritative), lost, look("MISMATCH"), settles, confirms, lost, settles, work}, do{finds("ABSENT", nil)},
			want{is: "A1 NEEDS_REVIEW NOT_COMMITTED", review: "open failed", history: "lookup charge#1 NOT_COMMITTED -> NEEDS_REVIEW"}},
		{"a step is confirmed only once", do{charge(), lost, settles, confirms, lost, settles}, do{confirms}, want{is: unknown, refusal: "already retried once"}},
		{"retry is refused after a late success", do{charge(), seenLate}, do{confirms}, want{is: unknown, refusal: "saw step charge succeed"}},
		{"retry goes forward if no compensation has begun", do{deploy(step("hold"), step("charge")), deliver("A1"), call(nil), call(errDeclined), retries}, do{work},
			want{is: "A1 STARTED UNKNOWN look in 30s", said: "call charge#2", history: "start charge#2 -> STARTED"}},
		{"retry goes on with a compensation that has begun", do{undoFailed}, do{retries, call(nil)}, want{is: "A1 RECORDED COMPENSATED NOT_COMMITTED",
			said: "undo hold#2", history: resumed + "; start hold#2 -> STARTED; compensation hold#2 COMMITTED -> RECORDED"}},
		{"a write that succeeded late joins a compensation that has begun", do{saga(undoable), work, next, givesUp, work, next, oldest, ends(nil), ends(nil), retries}, do{work},
			want{is: "A1 STARTED COMMITTED look in 30s", said: "undo charge#1", history: "start charge#1 -> STARTED"}},

		{"succeeded ends a handler's entry", do{failed}, do{accepts},
			want{is: "A1 RECORDED SUCCEEDED at by-hand", history: "decision by ann -> RECORDED", why: "ann decided: succeeded"}},
		{"succeeded at the last step ends the entry", do{saga(), lost}, do{accepts}, want{is: "A1 RECORDED SUCCEEDED COMMITTED at by-hand", history: closed}},
		{"succeeded at an earlier step goes on, with a new deadline", do{deploy(step("charge"), step("ship")), deliver("A1"), lost, passes(time.Hour)}, do{accepts, work},
			want{is: "A1 STARTED UNKNOWN look in 30s", said: "call ship#1", history: resumed + "; start ship#1 -> STARTED"}},
		{"succeeded is refused once compensation has begun", do{undoFailed}, do{accepts}, want{is: "A1 NEEDS_REVIEW COMMITTED", refusal: "its compensation has begun"}},
		{"succeeded needs a step in question", do{saga(), deploy(step("charge")), work}, do{accepts}, want{is: "A1 NEEDS_REVIEW COMMITTED", refusal: "put the missing step back"}},

		{"failed ends a handler's entry", do{failed}, do{givesUp}, want{is: "A1 RECORDED FAILED", history: "decision by ann -> RECORDED", noted: "ann decided: failed"}},
		{"failed ends a write that has settled", do{charge(), lost, settles}, do{givesUp}, want{is: "A1 RECORDED FAILED NOT_COMMITTED", history: closed}},
		{"failed warns of a call that may still land, and compensation waits for it", do{saga(), lost}, do{givesUp, work}, want{is: "A1 PARTIALLY_COMPLETED COMMITTED undo:hold in 1m0s",
			history: resumed, said: "the abandoned call may still land until 2026-01-01T00:01:01Z, so check the destination again then."}},
		{"failed is refused after a late success", do{charge(), seenLate}, do{givesUp}, want{is: unknown, refusal: "saw step charge succeed"}},
		{"failed leaves a failed compensation to the person", do{undoFailed}, do{givesUp},
			want{is: "A1 RECORDED FAILED COMMITTED", history: closed, said: "these steps took effect, and will not be compensated: hold"}},
		{"failed ends as compensated if every step can be", do{three(step("hold", undoable)), givesUp, call(nil), work}, do{ends(nil)},
			want{is: "A1 RECORDED COMPENSATED NOT_COMMITTED", why: "ann decided: failed", history: "compensation hold#1 COMMITTED -> RECORDED"}},
		{"failed compensates what it can, and names the rest", do{three(step("hold")), givesUp, work}, do{ends(nil)},
			want{is: "A1 RECORDED FAILED COMMITTED", why: "ann decided: failed; not compensated: hold", history: "compensation charge#1 COMMITTED -> RECORDED"}},
		{"failed passes over a compensation that has failed", do{three(step("hold", undoable)), givesUp, call(errDenied), givesUp, work}, do{ends(nil)},
			want{is: "A1 RECORDED FAILED COMMITTED", why: "not compensated: charge", history: "compensation hold#1 COMMITTED -> RECORDED"}},
		{"failed passes over a step that a deploy removed", do{three(step("hold", undoable)), deploy(step("charge", undoable), step("ship")), givesUp, work}, do{ends(nil)},
			want{is: "A1 RECORDED FAILED COMMITTED", why: "not compensated: hold", history: "compensation charge#1 COMMITTED -> RECORDED"}},
	})
}

func TestAnUnknownOutcomeIsNeverDecidedInBulk(t *testing.T) {
	for choice, kinds := range map[entry.Choice][]entry.ReviewKind{
		"retry": {"failed", "invalid"}, "failed": {"failed"}, "dismiss": {"conflict", "invalid", "gap"}, "succeeded": nil,
	} {
		Equal(t, choice.Kinds(), kinds)
	}
}

func TestChoicesForAReviewWithoutAnEntry(t *testing.T) {
	for _, c := range []struct {
		kind    entry.ReviewKind
		record  entry.Removal
		choice  entry.Choice
		refusal string
	}{
		{entry.ReviewConflict, "", entry.ChoseDismiss, ""},
		{entry.ReviewConflict, "", entry.ChoseRetry, "onceward review accept"},
		{entry.ReviewInvalid, "", entry.ChoseRetry, ""},
		{entry.ReviewInvalid, entry.Oversize, entry.ChoseDismiss, ""},
		{entry.ReviewInvalid, entry.Oversize, entry.ChoseRetry, "its record was not kept (oversize)"},
		{entry.ReviewInvalid, "", entry.ChoseSucceeded, "can only be retried or dismissed"},
		{entry.ReviewGap, "", entry.ChoseRetry, "kind gap can only be dismissed"},
		{entry.ReviewLate, "", entry.ChoseFailed, "kind late can only be dismissed"},
	} {
		if err := entry.CheckChoice(c.kind, c.record, c.choice); c.refusal == "" {
			Must(t, err)
		} else {
			Fails(t, err, c.refusal)
		}
	}
}
