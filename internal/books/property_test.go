package books_test

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/onceward/onceward/compare"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// month is a ledger and its statement, and what a comparison should say of them.
type month struct {
	ids, outcomes, payloads []string
	times                   []time.Time
	rows, planted           []string
	matched, leftOut        int
	// totals has each side's minor units in the period, by side and currency.
	totals map[string]*big.Int
	counts map[string]int
}

func (m *month) total(side, currency string, units *big.Int, at time.Time) {
	if name := side + " " + currency; at.Month() == time.October {
		if m.totals[name] == nil {
			m.totals[name] = new(big.Int)
		}
		m.totals[name].Add(m.totals[name], units)
		m.counts[name]++
	}
}

var placesOf = map[string]int{"USD": 2, "JPY": 0, "KWD": 3}

func major(units *big.Int, currency string) string {
	return new(big.Rat).SetFrac(units, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(placesOf[currency])), nil)).FloatString(placesOf[currency])
}

// plant adds one order, and perhaps something that is wrong with it.
func (m *month) plant(t *rapid.T, id string, write func(string) string) {
	units, _ := new(big.Int).SetString(rapid.StringMatching(`-?[1-9][0-9]{0,24}`).Draw(t, "units"), 10)
	currency, mid := rapid.SampledFrom([]string{"USD", "JPY", "KWD"}).Draw(t, "currency"), october.AddDate(0, 0, 10)
	entry := func(outcome string, at time.Time) {
		m.ids, m.outcomes, m.times = append(m.ids, id), append(m.outcomes, outcome), append(m.times, at)
		m.payloads = append(m.payloads, fmt.Sprintf(`{"price":{"units":%s,"currency":%q}}`, units, strings.ToLower(currency)))
		if outcome == "SUCCEEDED" {
			m.total("ours", currency, units, at)
		}
	}
	row := func(kind string, units *big.Int, currency string, at time.Time) {
		m.rows = append(m.rows, strings.Join([]string{kind, id, write(major(units, currency)), currency, at.Format(time.DateTime)}, ";"))
		if kind == "Charge" {
			m.total("theirs", currency, units, at)
		}
	}
	charge := func(at time.Time) { row("Charge", units, currency, at) }
	paid := func(at time.Time) { entry("SUCCEEDED", at) }
	cases := []struct {
		kind compare.Kind
		make func()
	}{
		{compare.Matched, func() { paid(mid); charge(mid) }},
		{compare.Matched, func() { paid(october); charge(october); row("Refund", units, currency, mid); m.leftOut++ }},
		{"", func() { entry("REJECTED", mid) }},
		{"", func() { paid(november); charge(november) }},
		{"", func() { paid(october.Add(-time.Second)) }},
		{compare.OnlyInLedger, func() { paid(november.Add(-time.Second)) }},
		{compare.OnlyInLedger, func() { paid(mid); charge(november.AddDate(0, 1, 0)) }},
		{compare.OnlyInStatement, func() { charge(mid) }},
		{compare.OnlyInStatement, func() { paid(october.AddDate(0, -2, 0)); charge(mid) }},
		{compare.Doubled, func() { paid(mid); charge(mid); charge(mid) }},
		{compare.Doubled, func() { paid(mid); charge(mid); charge(november) }},
		{compare.Differs, func() { paid(mid); row("Charge", new(big.Int).Add(units, big.NewInt(1)), currency, mid) }},
		{compare.Differs, func() { paid(mid); row("Charge", new(big.Int).Neg(units), currency, mid) }},
		{compare.Differs, func() {
			paid(mid)
			row("Charge", units, map[string]string{"USD": "JPY", "JPY": "KWD", "KWD": "USD"}[currency], mid)
		}},
		{compare.Unrecorded, func() { entry("FAILED", mid); charge(mid) }},
		{compare.OutsidePeriod, func() { paid(october.Add(-time.Minute)); charge(october) }},
		{compare.OutsidePeriod, func() { paid(november.Add(-time.Minute)); charge(november) }},
	}
	chosen := cases[rapid.IntRange(0, len(cases)-1).Draw(t, "case")]
	chosen.make()
	if chosen.kind == compare.Matched {
		m.matched++
	} else if chosen.kind != "" {
		m.planted = append(m.planted, id+" "+string(chosen.kind))
	}
}

// styled writes a plain number with thousands marks, and with brackets if it is negative.
func styled(decimal, thousands string) func(string) string {
	return func(plain string) string {
		digits, negative := strings.CutPrefix(plain, "-")
		whole, fraction, point := strings.Cut(digits, ".")
		for i := len(whole) - 3; i > 0; i -= 3 {
			whole = whole[:i] + thousands + whole[i:]
		}
		if point {
			whole += decimal + fraction
		}
		if negative {
			return "(" + whole + ")"
		}
		return whole
	}
}

func TestCompareReportsExactlyWhatWasPlantedAndItsTotalsAddUp(t *testing.T) {
	s := newShelf(t)
	Property(t, func(t *rapid.T) {
		m := month{totals: map[string]*big.Int{}, counts: map[string]int{}}
		marks := rapid.SampledFrom([][2]string{{".", ""}, {".", ","}, {",", "."}, {",", "\u00a0"}}).Draw(t, "marks")
		for _, id := range rapid.SliceOfNDistinct(rapid.StringMatching(`[01aAé]{1,4}`), 1, 40, rapid.ID).Draw(t, "ids") {
			m.plant(t, id, styled(marks[0], marks[1]))
		}
		s.Do("DELETE FROM onceward.entries")
		s.Do(insertEntries, m.ids, slices.Repeat([]int{1}, len(m.ids)), m.outcomes, m.payloads, m.times)
		cfg := compare.Config{Consumer: "pay", Match: "request_id=Ref", Amount: "field:price.units/minor=Gross", Currency: "field:price.currency=Ccy",
			Since: october, Until: november, Layout: compare.Layout{Where: []string{"Type=Charge"}, Date: "On", Decimal: marks[0]}}
		rows, cut := rapid.Permutation(m.rows).Draw(t, "rows"), rapid.IntRange(0, len(m.rows)).Draw(t, "cut")
		for i, part := range [][]string{rows[:cut], rows[cut:]} {
			text := fmt.Sprintf("Batch %d\nType;Ref;Gross;Ccy;On\n%s\nTotal;;1;;\n", i, strings.Join(part, "\n"))
			cfg.Files = append(cfg.Files, compare.File{Name: fmt.Sprint(i), Content: strings.NewReader(text)})
		}
		got, err := s.try(cfg)
		Must(t, err)
		slices.Sort(m.planted)
		Equal(t, got.kinds, m.planted)
		Equal(t, []int{got.Matched, got.LeftOut, got.NotRows, got.Rows}, []int{m.matched, m.leftOut, 2, len(rows) + 2})

		unexplained := got.Rows - got.LeftOut - got.NotRows - got.OtherPeriods
		for _, totals := range got.Totals {
			Equal(t, totals.Ours.ByKind[compare.Matched], totals.Theirs.ByKind[compare.Matched])
			unexplained -= totals.Theirs.Count
			for name, side := range map[string]compare.Side{"ours " + totals.Currency: totals.Ours, "theirs " + totals.Currency: totals.Theirs} {
				want := compare.Sum{Count: m.counts[name], Amount: major(new(big.Int), totals.Currency)}
				if m.totals[name] != nil {
					want.Amount = major(m.totals[name], totals.Currency)
				}
				count, sum := 0, new(big.Rat)
				for _, part := range side.ByKind {
					exact, _ := new(big.Rat).SetString(part.Amount)
					count += part.Count
					sum.Add(sum, exact)
				}
				Equal(t, side.Sum, want)
				Equal(t, compare.Sum{Count: count, Amount: sum.FloatString(placesOf[totals.Currency])}, want)
				delete(m.counts, name)
			}
		}
		Equal(t, unexplained, 0)
		Equal(t, m.counts, map[string]int{})
	})
}
