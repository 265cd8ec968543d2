package cli_test

import (
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAMendSaysWhichWriteItDoesNotUndo(t *testing.T) {
	s := newReplacing(t, `{"request_id":"A","revision":1,"cents":1}`, `{"request_id":"A","revision":1,"cents":2}`)
	for _, mend := range [][]string{{"review", "accept", "1", "--dry-run"}, {"ledger", "redo", "A|1|queue_review", "--dry-run"}} {
		o := s.run("", mend...)
		Contains(t, o.stdout, "NOT_UNDONE", "run 1, at 1")
		Contains(t, o.stderr, "Onceward undoes no earlier write")
		Contains(t, s.ok(append(mend, "--json")...), `"earlier_run":1,"earlier_destination":"1"`)
	}
	s.ok("ledger", "cancel", "B|1|queue_review", "--note", "by mistake")
	s.emit(`{"request_id":"B","revision":1,"cents":1}`)
	o := s.run("", "ledger", "redo", "B|1|queue_review", "--dry-run")
	Equal(t, o.stderr, "1 entry would run again.\n")
}
