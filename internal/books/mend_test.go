package books_test

import (
	"strings"
	"testing"

	"github.com/onceward/onceward/compare"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestARecordedReferenceIsDoubtedBeforeARedo(t *testing.T) {
	s := newShelf(t)
	s.add("A", 1, 100, "destination = 'ch_typo', commit_state = 'COMMITTED'")
	mend := s.compare(compare.Config{Match: "destination=ref"}, "ch_1,1").findings["ch_typo"].Mend
	first, then, _ := strings.Cut(mend, ";")
	Contains(t, first, "recorded reference is right")
	Contains(t, then, "ledger redo --consumer pay --confirm-new-call")
}

func TestARevisionIsNotBlamedForAnother(t *testing.T) {
	s := newShelf(t)
	s.add("A", 1, 100, pruned, `fields = '{"cents":100}'`)
	s.add("A", 2, 100)
	for _, rows := range []string{"A,1", "A,10 A,1"} {
		got := s.compare(compare.Config{}, rows)
		Equal(t, got.Findings(), 1)
		Equal(t, got.findings["A"].Key.Revision, 1)
		Contains(t, got.findings["A"].Reason, "may lie with A|2|charge")
		Contains(t, got.findings["A"].Mend, "first find which")
	}
	Contains(t, s.compare(compare.Config{Latest: true}, "A,10 A,1").findings["A"].Mend, "without --latest")
	Contains(t, s.compare(compare.Config{Latest: true, Match: "key=ref"}, "A|1|charge,1 A|2|charge,1").findings["A|1|charge"].Mend, "without --latest")

	s.Do("UPDATE onceward.entries SET fields = NULL")
	Contains(t, s.compare(compare.Config{}, "A,7").findings["A"].Reason, "may lie with A|1|charge")
	Contains(t, s.compare(compare.Config{Match: "field:cents=ref"}, "100,1 100,1").findings["100"].Mend, "another value")
}

func TestOneRowOfADoubledUnknownWriteIsNoSurplus(t *testing.T) {
	s := newShelf(t)
	s.add("A", 1, 1200, lost)
	var found []string
	summary, err := compare.Run(t.Context(), s.Pool, config(compare.Config{}, "A,12.00 A,12.00"), func(f compare.Finding) error {
		found = append(found, string(f.Kind)+" "+f.Excess)
		if f.Kind == compare.Doubled {
			Contains(t, f.Mend, "refund the surplus", "the entry's own write")
		}
		return nil
	})
	Must(t, err)
	Equal(t, found, []string{"doubled 12.00", "unrecorded 12.00"})
	Equal(t, summary.Totals[0].Theirs.ByKind, map[compare.Kind]compare.Sum{compare.Doubled: {Count: 1, Amount: "12.00"}, compare.Unrecorded: {Count: 1, Amount: "12.00"}})
}

func TestAnOldStatementDoesNotAskForASecondRedo(t *testing.T) {
	s := newShelf(t)
	s.add("A", 1, 100, `commit_state = 'COMMITTED', mend = '{"run":2,"stands":1}', updated_at = '2026-11-20Z'`)
	Contains(t, s.compare(compare.Config{}, "").findings["A"].Mend, "first add the statement that covers 2026-11-20")
}
