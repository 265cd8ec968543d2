package books_test

import (
	"strings"
	"testing"

	"github.com/onceward/onceward/compare"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestOnCitusAQuerysFindingIsConfirmedBeforeItIsMended(t *testing.T) {
	s := newShelf(t)
	s.add("A", 1, 100)
	onCitus := s
	if s.Count("pg_extension WHERE extname = 'citus'") == 0 {
		onCitus.DB = Attach(t, withOptions(t, s.Direct().URL, "-ccitus.version=13"))
	}
	found := onCitus.compare(compare.Config{Query: "SELECT 'B' AS ref, 1 AS sum"}).findings
	for match, mend := range map[string]string{"A": "ledger redo", "B": "onceward trace"} {
		first, then, _ := strings.Cut(found[match].Mend, ";")
		Contains(t, first, "compare again")
		Contains(t, then, mend)
	}
	Equal(t, strings.HasPrefix(onCitus.compare(compare.Config{}, "B,1").findings["A"].Mend, "onceward ledger redo"), true)
}
