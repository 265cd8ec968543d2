package books_test

import (
	"testing"

	"github.com/onceward/onceward/compare"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

const (
	inDoubt  = `state = 'NEEDS_RECONCILIATION', outcome = NULL, due_at = now(), commit_state = 'UNKNOWN', progress = '{"current":"send","steps":[`
	lostSend = `{"name":"send","key":"k","writes":true,"last":true,"attempts":1,"commit":"UNKNOWN"}]}'`
	lost     = inDoubt + lostSend
)

func settling(cfg compare.Config) compare.Config {
	cfg.Settle = &compare.Settle{By: "ann", AllWrites: true, Destination: "more"}
	return cfg
}

func (s shelf) done() []string {
	return s.Strings("SELECT request_id || ' ' || destination FROM onceward.entries WHERE outcome = 'SUCCEEDED' AND reason LIKE 'ann decided%' ORDER BY 1")
}

func TestAWriteIsSettledOnlyWhereTheRowCanMeanNothingElse(t *testing.T) {
	s := newShelf(t)
	for _, id := range []string{"absent", "clear", "other-amount", "sibling", "two-rows"} {
		s.add(id, 1, 500, lost)
	}
	s.add("sibling", 0, 700, "operation = 'refund', created_at = '2020-01-01Z'")
	s.add("calling", 1, 500, lost, "state = 'STARTED'")
	s.add("failed", 1, 500, "outcome = 'FAILED'")
	s.add("second-run", 1, 500, lost, `mend = '{"run":2}'`)
	s.add("second-step", 1, 500, inDoubt+`{"name":"hold","writes":true,"done":true},`+lostSend)
	s.add("two-steps", 1, 500, inDoubt+`{"name":"hold","writes":true,"commit":"UNKNOWN"},`+lostSend)
	s.add("zero", 1, 0, lost)
	const rows = "calling,5,a clear,5,ch_1 failed,5 other-amount,6 second-run,5,b second-step,5,ch_2 sibling,5 two-rows,5 two-rows,5 two-steps,5,c zero,0"
	cfg := settling(compare.Config{Since: october, Until: november, Operations: []string{"charge"}})

	cfg.Settle.DryRun = true
	preview := s.compare(cfg, rows)
	Equal(t, s.done(), nil)
	cfg.Settle.DryRun = false
	got := s.compare(cfg, rows)
	Equal(t, got.kinds, preview.kinds)
	Equal(t, s.done(), []string{"clear ch_1"})
	Equal(t, got.Counts, map[compare.Kind]int{compare.Settled: 1, compare.Doubled: 1, compare.Unrecorded: 9})
	Equal(t, got.Unknown, 1)
	for id, why := range map[string]string{"calling": "a call is under way", "other-amount": "does not agree", "second-run": "more than one run",
		"second-step": "--step send", "sibling": "more than one entry", "two-steps": "more than one of its steps", "zero": "is zero"} {
		Contains(t, got.findings[id].Reason, "not settled", why)
	}
	Equal(t, s.Strings("SELECT decided_by || ': ' || reason FROM onceward.history"), []string{"ann: ann decided: succeeded (the statement has it, at day1:3)"})

	cfg.Step = "send"
	Equal(t, s.compare(cfg, rows).Matched, 1)
	Equal(t, s.done(), []string{"clear ch_1", "second-step ch_2"})
}

func TestNothingIsSettledByAFieldThatAnotherEntryHasLost(t *testing.T) {
	s := newShelf(t)
	s.add("A", 1, 500, lost)
	s.add("old", 1, 500, pruned, "created_at = '2020-01-01Z'")
	got := s.compare(settling(compare.Config{Match: "field:cents=ref", Since: october}), "500,5")
	Contains(t, got.findings["500"].Reason, "not settled", "is lost")
	Equal(t, s.done(), nil)
}

func TestSettlingChecksAgainUnderTheLock(t *testing.T) {
	s := newShelf(t)
	for _, id := range []string{"B", "C", "D", "E"} {
		s.add(id, 1, 500, lost)
	}
	// The first finding comes after the ledger has been read, and before anything is settled.
	summary, err := compare.Run(t.Context(), s.Pool, config(settling(compare.Config{}), "A,5 B,5,b C,5,c D,5,d E,5,ch_e"), func(f compare.Finding) error {
		if f.Match == "A" {
			s.add("B", 2, 500)
			s.Do("UPDATE onceward.entries SET state = 'STARTED' WHERE request_id = 'C'")
			s.Do("UPDATE onceward.entries SET state = 'RECORDED', outcome = 'FAILED', due_at = NULL, commit_state = 'NOT_COMMITTED' WHERE request_id = 'D'")
		}
		return nil
	})
	Must(t, err)
	Equal(t, summary.Counts[compare.Unrecorded], 3)
	Equal(t, s.done(), []string{"E ch_e"})
}

func TestNoCurrencyIsGuessedToSettle(t *testing.T) {
	s := newShelf(t)
	s.add("A", 1, 1300, lost, `fields = '{"cents":1300}'`)
	for _, more := range []string{`"in":"eur"`, `"currency":978`, `"netEur":1`, `"text":"13 €"`} {
		s.Do("UPDATE onceward.entries SET payload = $1", []byte(`{"cents":1300,`+more+`}`))
		for _, row := range []string{"A,13.00USD,ch_1", "A,¥13,ch_1"} {
			Contains(t, s.compare(settling(compare.Config{}), row).findings["A"].Reason, "not settled", "--currency")
		}
	}
	Contains(t, s.compare(settling(compare.Config{Currency: "text:EUR=sum"}), "A,13.00USD,ch_1").findings["A"].Reason, "currency differs", "not settled")
	Equal(t, s.compare(settling(compare.Config{Currency: "text:$=sum"}), "A,$13,ch_1").kinds, []string{"A settled"})
	s.add("B", 1, 1300, lost, `fields = '{"cents":1300}'`)
	Equal(t, s.compare(settling(compare.Config{}), "A,€13,ch_1 B,€13,ch_2").kinds, []string{"B settled"})
}

func TestADoubtfulReferenceIsNeverRecorded(t *testing.T) {
	s := newShelf(t)
	for _, id := range []string{"blank", "clear", "dash", "first", "rounded", "second", "taken"} {
		s.add(id, 1, 500, lost)
	}
	s.add("owner", 1, 500, "destination = 'ch_1'")
	cfg := settling(compare.Config{})
	for _, cfg.Settle.DryRun = range []bool{true, false} {
		got := s.compare(cfg, "blank,5, clear,5,ch_3 dash,5,- first,5,ch_2 rounded,5,1.23457E+15 second,5,ch_2 taken,5,ch_1")
		for id, why := range map[string]string{"blank": "no reference", "dash": "no reference", "rounded": "been rounded",
			"first": "another row", "second": "another row", "taken": "already has"} {
			Contains(t, got.findings[id].Reason, "not settled", why)
		}
	}
	Equal(t, s.done(), []string{"clear ch_3"})
}

func TestAnOldRowSettlesNothingEvenWithoutAPeriod(t *testing.T) {
	s := newShelf(t)
	s.add("A", 1, 500, lost)
	cfg := compare.Config{Layout: compare.Layout{Date: "more"}, Settle: &compare.Settle{By: "ann", AllWrites: true}}
	Contains(t, s.compare(cfg, "A,5,2025-10-15").findings["A"].Reason, "not settled", "older than the entry")
}
