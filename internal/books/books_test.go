package books_test

import (
	"errors"
	"net/url"
	"testing"
	"time"

	"github.com/onceward/onceward/compare"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

const pruned = "payload = NULL, removed = 'pruned'"

func TestAnEntryWhoseValuesAreGoneIsNeverFine(t *testing.T) {
	s := newShelf(t)
	s.add("decoded", 1, 1, `decoded = '{"cents":500}'`)
	s.add("erased", 1, 500, "payload = NULL, removed = 'erased'")
	s.add("imported", 1, 500, "payload = NULL, digest = ''")
	s.add("kept", 1, 1, pruned, `fields = '{"cents":"500"}'`)
	s.add("kept-null", 1, 500, `fields = '{"cents":null}'`)
	s.add("kept-other", 1, 500, `fields = '{"other":1}'`)
	s.add("lost", 1, 500, pruned)
	s.add("pruned", 1, 500, pruned)
	s.add("twice", 1, 500, `payload = '{"cents":1,"cents":500}'`)
	got := s.compare(compare.Config{}, "decoded,5 erased,5 imported,5 kept,5 kept-null,5 kept-other,5 pruned,5 twice,5")
	Equal(t, got.kinds, []string{"erased not_checked", "imported not_checked", "kept-null not_checked", "lost only_in_ledger", "pruned not_checked", "twice not_checked"})
	Equal(t, []int{got.Matched, got.Findings()}, []int{3, 6})
	Contains(t, got.findings["pruned"].Reason, "pruned", "keep_fields")
	Contains(t, got.findings["erased"].Reason, "erased, and its cents with it")
	Contains(t, got.findings["lost"].Mend, "new revision")
	Equal(t, s.compare(compare.Config{Match: "field:other=ref"}, "1,5").Counts, map[compare.Kind]int{compare.NotChecked: 8})
}

func TestRowsAreNeverSummedNettedOrMatchedByLikeness(t *testing.T) {
	s := newShelf(t)
	for _, id := range []string{"007", "netted", "split"} {
		s.add(id, 1, 1000)
	}
	got := s.compare(compare.Config{}, "7,10 netted,10 netted,10 split,4", "netted,-10 split,6")
	Equal(t, got.kinds, []string{"007 only_in_ledger", "7 only_in_statement", "netted doubled", "split doubled"})
	Contains(t, got.findings["netted"].Reason, "3 times: day1:3, day1:4, day2:2", "do not overlap")
	_, err := s.try(config(compare.Config{}, "007,10", "007,10"))
	Fails(t, err, "day1 and day2 are the same file")
}

func TestEachRevisionHasARowOfItsOwn(t *testing.T) {
	s := newShelf(t)
	for _, id := range []string{"A", "B", "C"} {
		s.add(id, 1, 100)
		s.add(id, 2, 200)
	}
	s.add("D", 1, 100, "outcome = 'REJECTED'")
	s.add("D", 2, 200)
	s.add("E", 1, 100, "operation = 'refund'")
	const rows = "A,2 A,1 B,2 C,3 C,1 D,2 D,2"
	got := s.compare(compare.Config{Operations: []string{"charge"}}, rows)
	Equal(t, got.kinds, []string{"B only_in_ledger", "C differs", "D doubled"})
	Equal(t, []string{got.findings["B"].Key.String(), got.findings["C"].Ours, got.findings["C"].Theirs, got.findings["C"].Excess}, []string{"B|1|charge", "2.00", "3.00", "1.00"})
	Equal(t, s.compare(compare.Config{Latest: true}, "A,2 B,2 C,1 D,2").kinds, []string{"C differs", "E only_in_ledger"})
}

func TestAKeyThatEverSucceededCountsAsSucceeded(t *testing.T) {
	s := newShelf(t)
	s.add("A", 1, 100, `state = 'PENDING', outcome = NULL, destination = 'ch_a', mend = '{"run":2,"stands":1}'`)
	s.add("B", 1, 100, `destination = 'ch_b2', mend = '{"run":2,"stands":1}'`)
	s.add("C", 1, 100, `outcome = 'FAILED', mend = '{"run":2}'`)
	s.Do(`INSERT INTO onceward.runs (consumer, request_id, operation, revision, run, ended_at, outcome, destination, reason)
		VALUES ('pay', 'A', 'charge', 1, 1, now(), 'SUCCEEDED', 'ch_a', ''), ('pay', 'B', 'charge', 1, 1, now(), 'SUCCEEDED', 'ch_b1', '')`)
	Equal(t, s.compare(compare.Config{}, "A,1 B,1 C,1").kinds, []string{"C unrecorded"})
	Equal(t, s.compare(compare.Config{Match: "destination=ref"}, "ch_a,1 ch_b2,1").Findings(), 0)
	Equal(t, s.compare(compare.Config{Match: "destination=ref"}, "ch_a,1 ch_b1,1 ch_b2,1").kinds, []string{"ch_b1 doubled"})
	got := s.compare(compare.Config{Match: "outside_key=ref", Step: "send"}, "pay|A|1|charge|send,1 pay|B|1|charge|send,1 pay|B|1|charge|send~2,1")
	Equal(t, got.kinds, []string{"pay|B|1|charge|send doubled"})
}

func TestOutsideKeysAreReadOrDerived(t *testing.T) {
	s := newShelf(t)
	s.add("A", 1, 100, `progress = '{"steps":[{"name":"send","key":"old-key","writes":true,"done":true}]}'`)
	s.add("B", 1, 100, pruned, `fields = '{"cents":100}'`)
	cfg, rows := compare.Config{Match: "outside_key=ref"}, "old-key,1 shop|B|1|charge|send,1"
	Equal(t, s.compare(cfg, rows).kinds, []string{" not_checked", "shop|B|1|charge|send only_in_statement"})
	cfg.OutsideKeys = compare.OutsideKeys{Scope: "shop", Step: "send"}
	Equal(t, s.compare(cfg, rows).Matched, 2)
	s.add("C", 1, 100, `progress = '{"steps":[{"name":"hold","key":"h","writes":true},{"name":"send","key":"s","writes":true}]}'`)
	_, err := s.try(config(cfg, rows))
	Fails(t, err, "--step")
}

func TestNoRefundIsAdvisedForARowThatMayBeAnUnknownWrite(t *testing.T) {
	s := newShelf(t)
	s.add("A", 1, 100, lost)
	got := s.compare(compare.Config{Match: "destination=ref"}, "ch_1,1")
	Equal(t, got.kinds, []string{"ch_1 only_in_statement"})
	Contains(t, got.findings["ch_1"].Mend, "reconcile", "before you refund")
}

func TestAScaleFollowsTheCurrency(t *testing.T) {
	s := newShelf(t)
	s.add("A", 1, 0, `payload = '{"cents":500,"in":"isk"}'`)
	cfg := compare.Config{Amount: "field:cents=sum/minor", Currency: "field:in=more"}
	Equal(t, s.compare(cfg, "A,500,ISK").Matched, 1)
	cfg.MinorUnits = []string{"isk=2"}
	Equal(t, s.compare(cfg, "A,50000,ISK").Matched, 1)
	_, err := s.try(config(cfg, "A,500,kronur"))
	Fails(t, err, "day1, line 2", "--minor-units")
}

func TestThePeriodsMarginAndLag(t *testing.T) {
	s := newShelf(t)
	s.add("early", 1, 100, "created_at = '2026-09-29Z', updated_at = '2026-09-29Z'")
	s.add("last", 1, 100, "created_at = '2026-10-31 23:00Z', updated_at = '2026-10-31 23:00Z'")
	s.add("retried", 1, 100, "created_at = '2026-09-01Z'")
	s.add("wrong", 1, 100, "created_at = '2026-09-30Z'")
	cfg, rows := compare.Config{Since: october, Until: november}, "early,1 retried,1 wrong,2"
	Equal(t, s.compare(cfg, rows).kinds, []string{"early outside_period", "last only_in_ledger", "retried outside_period", "wrong differs"})
	cfg.Margin, cfg.Lag = time.Hour, 2*time.Hour
	Equal(t, s.compare(cfg, rows).kinds[:2], []string{"early only_in_statement", "last outside_period"})
}

func TestAQueryIsComparedByARoleThatMayOnlyRead(t *testing.T) {
	s := newShelf(t)
	s.add("A", 1, 0, `payload = '{"cents":123.4,"n":1.0,"who":"Ann"}'`)
	s.add("it's", 1, 0, `payload = '{"cents":100,"n":2,"who":"Bo"}'`)
	role := Name("reader")
	s.Do(`CREATE TABLE invoices AS SELECT * FROM (VALUES ('A', 1.234, '1.00', 'Ann'), ('it''s', 1, '2', 'bo')) AS i (ref, sum, n, who)`)
	s.Do("CREATE ROLE " + role)
	s.Do("GRANT USAGE ON SCHEMA onceward, public TO " + role)
	s.Do("GRANT SELECT ON ALL TABLES IN SCHEMA onceward, public TO " + role)
	reader := shelf{Attach(t, withOptions(t, s.Direct().URL, "-crole="+role)), t}
	Equal(t, reader.Strings("SELECT current_user::text"), []string{role})
	got := reader.compare(compare.Config{Query: "SELECT * FROM invoices;", Fields: []string{"field:n=n", "field:who=who"}})
	Equal(t, got.kinds, []string{"it's differs"})
	f := got.findings["it's"]
	Equal(t, []string{f.Field, f.Ours, f.Theirs, f.Mend}, []string{"who", "Bo", "bo", `onceward ledger redo --consumer pay --with-later --note '…' -- 'it'\''s|1|charge'`})

	for query, want := range map[string]string{
		"DELETE FROM invoices RETURNING *":   "read-only",
		"COMMIT; DELETE FROM invoices":       "multiple commands",
		"SELECT * FROM nowhere":              `"nowhere" does not exist`,
		"SELECT ref FROM invoices LIMIT 0":   `no column "sum"; it has "ref"`,
		"SELECT 'A' ref, 'NaN'::numeric sum": "not an amount",
	} {
		_, err := s.try(config(compare.Config{Query: query}))
		Fails(t, err, want)
		if _, ok := errors.AsType[*compare.InputError](err); !ok {
			t.Fatalf("%v is not an InputError", err)
		}
	}
	Equal(t, s.compare(compare.Config{Query: "SELECT * FROM invoices WHERE false"}).Findings(), 2)
	Equal(t, s.Count("invoices"), 2)
}

func withOptions(t *testing.T, address, options string) string {
	u, err := url.Parse(address)
	Must(t, err)
	u.RawQuery += "&options=" + url.QueryEscape(options)
	return u.String()
}

func TestSettingsThatCannotWorkAreRefused(t *testing.T) {
	for want, cfg := range map[string]compare.Config{
		"OURS must be":           {Match: "order=ref"},
		"OURS=THEIRS":            {Currency: "field:currency"},
		"power of ten":           {Amount: "field:cents/3=sum"},
		"needs --currency":       {Amount: "field:cents/minor=sum"},
		"not both":               {Query: "SELECT 1"},
		"before --until":         {Since: november, Until: october},
		"plain number":           {Layout: compare.Layout{Where: []string{"On>2026-10-01"}}},
		"one group":              {Layout: compare.Layout{Extract: "(a)(b)"}},
		"which rows are writes":  {Settle: &compare.Settle{By: "ann"}},
		"needs a person's name":  {Settle: &compare.Settle{AllWrites: true}},
		"--sign needs its marks": {Layout: compare.Layout{Sign: "dc"}},
	} {
		Fails(t, config(cfg, "").Validate(), want)
	}
	cfg := config(compare.Config{Settle: &compare.Settle{By: "ann", AllWrites: true}}, "")
	cfg.Amount = ""
	Fails(t, cfg.Validate(), "--settle needs --amount")
}

func TestFilesInDifferentCurrenciesAreNotAddedUp(t *testing.T) {
	s := newShelf(t)
	_, err := s.try(config(compare.Config{}, "A,$1", "B,2", "C,€3"))
	Fails(t, err, "day3 are in EUR", "are in $", "--currency")
	Contains(t, s.compare(compare.Config{}, "A,€1", "B,2EUR").Notes[0], "is in EUR")
}
