package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/onceward/onceward/compare"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/command/program"
	"github.com/onceward/onceward/internal/command/table"
)

// kinds is in the order in which they are shown.
var kinds = []compare.Kind{compare.Matched, compare.Settled, compare.OutsidePeriod, compare.OnlyInLedger, compare.OnlyInStatement,
	compare.Doubled, compare.Differs, compare.Unrecorded, compare.NotChecked}

type summaryView struct {
	// Counts has only what needs a person, so that all is well when they are all zero.
	Counts        map[compare.Kind]int `json:"counts"`
	Matched       int                  `json:"matched"`
	Settled       int                  `json:"settled"`
	OutsidePeriod int                  `json:"outside_period"`
	Unknown       int                  `json:"unknown"`
	Rows          int                  `json:"rows"`
	LeftOut       int                  `json:"left_out"`
	NotRows       int                  `json:"not_rows"`
	OtherPeriods  int                  `json:"other_periods"`
	Totals        []totalsView         `json:"totals"`
	DryRun        bool                 `json:"dry_run,omitempty"`
}

type totalsView struct {
	Currency *string  `json:"currency"`
	Ours     sideView `json:"ours"`
	Theirs   sideView `json:"theirs"`
	Excess   *string  `json:"excess"`
}

type sideView struct {
	sumView
	ByKind map[compare.Kind]sumView `json:"by_kind"`
}

type sumView struct {
	Count  int     `json:"count"`
	Amount *string `json:"amount"`
}

func viewSide(side compare.Side) sideView {
	v := sideView{sumView{side.Count, program.OrNull(side.Amount)}, map[compare.Kind]sumView{}}
	for kind, sum := range side.ByKind {
		v.ByKind[kind] = sumView{sum.Count, program.OrNull(sum.Amount)}
	}
	return v
}

func viewSummary(s compare.Summary, dryRun bool) summaryView {
	v := summaryView{
		Counts: map[compare.Kind]int{}, Matched: s.Matched, Settled: s.Counts[compare.Settled], OutsidePeriod: s.Counts[compare.OutsidePeriod], Unknown: s.Unknown,
		Rows: s.Rows, LeftOut: s.LeftOut, NotRows: s.NotRows, OtherPeriods: s.OtherPeriods, Totals: []totalsView{}, DryRun: dryRun,
	}
	for _, kind := range kinds {
		if kind.NeedsPerson() {
			v.Counts[kind] = s.Counts[kind]
		}
	}
	for _, t := range s.Totals {
		v.Totals = append(v.Totals, totalsView{program.OrNull(t.Currency), viewSide(t.Ours), viewSide(t.Theirs), program.OrNull(t.Excess)})
	}
	return v
}

func summaryText(s compare.Summary, dryRun bool) string {
	var out strings.Builder
	for _, t := range s.Totals {
		sums := table.New(&out, "")
		// A builder takes everything, so no row can fail.
		row := func(name string, ours, theirs compare.Sum) {
			_ = sums.Row(name, strconv.Itoa(ours.Count), ours.Amount, strconv.Itoa(theirs.Count), theirs.Amount)
		}
		_ = sums.Row(strings.TrimSpace("TOTALS "+t.Currency), "ENTRIES", "OURS", "ROWS", "THEIRS")
		for _, kind := range kinds {
			if ours, theirs := t.Ours.ByKind[kind], t.Theirs.ByKind[kind]; ours.Count+theirs.Count > 0 {
				row(string(kind), ours, theirs)
			}
		}
		row("all", t.Ours.Sum, t.Theirs.Sum)
		if t.Excess != "" {
			_ = sums.Row("theirs less ours", "", "", "", t.Excess)
		}
		_ = sums.Flush()
		out.WriteString("\n")
	}
	fmt.Fprintf(&out, "Read %s: %d left out by --where, %d of totals or text, %d of other periods.\n", text.Plural(s.Rows, "row", "rows"), s.LeftOut, s.NotRows, s.OtherPeriods)
	if s.Unknown > 0 {
		fmt.Fprintf(&out, "%s unknown, and not in the statement. That settles nothing; `reconcile` looks them up.\n", text.Plural(s.Unknown, "write is", "writes are"))
	}
	if n := s.Counts[compare.Settled]; n > 0 {
		fmt.Fprintf(&out, "%s %s.\n", program.Either(dryRun, "Would settle", "Settled"), text.Plural(n, "unknown write", "unknown writes"))
	}
	unchecked := s.Counts[compare.NotChecked]
	fmt.Fprintf(&out, "%d matched, %d only just outside the period, %s%s.", s.Matched, s.Counts[compare.OutsidePeriod],
		text.Plural(s.Findings()-unchecked, "finding", "findings"), program.Either(unchecked > 0, fmt.Sprintf(", %d not checked", unchecked), ""))
	return out.String()
}
