package entry_test

import (
	"testing"

	"github.com/onceward/onceward/internal/entry"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/retry"
)

func TestACancelThatWaitedInVainIsPutBeforeAPerson(t *testing.T) {
	for name, c := range map[string]struct {
		acts do
		late int
	}{
		"after a reply":              {do{charge(), work, cancels, ends(nil)}, 1},
		"after a lookup":             {do{charge(lookup), call(errLost), cancels, look(retry.Present)}, 1},
		"after a signal":             {do{charge(), call(errPending), cancels, paid, work}, 1},
		"after a person's word":      {do{charge(), call(errLost), cancels, accepts}, 1},
		"not if Finish learns of it": {do{withFinish, charge(), work, cancels, ends(nil), finish(nil)}, 0},
		"nor if it was told at once": {do{deploy(step("charge"), step("ship")), deliver("A1"), call(nil), cancels, call(nil)}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w, late := play(t, c.acts...), 0
			for _, f := range w.findings {
				if f.Kind == entry.ReviewLate {
					late++
					Contains(t, f.Reason, "cancel", "too late")
				}
			}
			Equal(t, w.entry().Outcome, entry.Succeeded)
			Equal(t, late, c.late)
		})
	}
}

func TestASignalsAnswerSaysWhatBecomesOfACancel(t *testing.T) {
	for _, c := range []struct {
		given   act
		outcome entry.Outcome
		want    string
	}{
		{charge(), entry.Succeeded, "its cancel then comes too late"},
		{charge(), entry.Rejected, "its cancel then holds"},
		{charge(undoable), entry.Succeeded, "its cancel then holds"},
	} {
		w := play(t, c.given, call(errPending), cancels)
		w.transact(func(s *entry.Snapshot, _ *entry.Entry) {
			Contains(t, s.Signal(w.subject, entry.Signal{Step: "charge", Outcome: c.outcome}, "").Reason, c.want)
		})
	}
}
