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
