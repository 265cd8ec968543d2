package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/onceward/onceward/compare"
	"github.com/onceward/onceward/internal/command/program"
)

// findingOf is a finding whose ours, theirs and excess have the type V.
type findingOf[V ~string] struct {
	Kind          compare.Kind `json:"kind"`
	Match         *string      `json:"match"`
	Key           *string      `json:"key"`
	State         *string      `json:"state"`
	Field         *string      `json:"field"`
	Ours          *V           `json:"ours"`
	Theirs        *V           `json:"theirs"`
	OurCurrency   *string      `json:"our_currency"`
	TheirCurrency *string      `json:"their_currency"`
	Excess        *V           `json:"excess"`
	OurTime       *string      `json:"our_time"`
	TheirTime     *string      `json:"their_time"`
	File          *string      `json:"file"`
	Line          *int         `json:"line"`
	Reason        string       `json:"reason"`
	Mend          *string      `json:"mend"`
}

// findingView has amounts as strings, since many JSON readers would round a number.
type findingView = findingOf[string]

// financeView has columns that hold only amounts, as numbers, so that a spreadsheet can add them up.
type financeView = findingOf[json.Number]

func presentTime(at time.Time) *string {
	if at.IsZero() {
		return nil
	}
	return new(at.Format(time.RFC3339))
}

func viewFinding[V ~string](f compare.Finding) program.Line[findingOf[V]] {
	v := findingOf[V]{
		Kind: f.Kind, Match: program.OrNull(f.Match), State: program.OrNull(f.State), Field: program.OrNull(f.Field), Ours: program.OrNull(V(f.Ours)), Theirs: program.OrNull(V(f.Theirs)),
		OurCurrency: program.OrNull(f.Entry.Currency), TheirCurrency: program.OrNull(f.Row.Currency), Excess: program.OrNull(V(f.Excess)),
		OurTime: presentTime(f.Entry.Time), TheirTime: presentTime(f.Row.Time), File: program.OrNull(f.File), Line: program.OrNull(f.Line),
		Reason: f.Reason, Mend: program.OrNull(f.Mend),
	}
	if f.Key != nil {
		v.Key = new(f.Key.String())
	}
	return program.Line[findingOf[V]]{Object: v}
}

// findings prints them as they come.
type findings struct {
	*program.Program
	report program.Report
	// apart has the first lines of the text form that need no person, to show after those that do.
	apart  []program.Line[findingView]
	unseen int
	listed bool
}

var findingColumns = []string{"KIND", "MATCH", "OURS", "THEIRS", "WHERE", "REASON", "MEND"}

func (p full) newFindings() *findings {
	return &findings{Program: p.Program, report: program.NewReport[financeView](p.Program, findingColumns...)}
}

func (out *findings) add(f compare.Finding) error {
	const mostApart = 1000
	f.Mend = out.OwnCommand(f.Mend)
	switch {
	case out.Flags.JSON:
		return program.AddLine(out.report, viewFinding[string](f))
	case out.WantsCSV():
		if f.Field != "" && f.Field != "amount" {
			f.Reason = fmt.Sprintf("%s (ours is %q, and theirs %q)", f.Reason, f.Ours, f.Theirs)
		}
		f.Ours, f.Theirs = f.Entry.Amount, f.Row.Amount
		return program.AddLine(out.report, viewFinding[json.Number](f))
	}
	line := program.Line[findingView]{Cells: []string{string(f.Kind), f.Match, f.Ours, f.Theirs, "", f.Reason, f.Mend}}
	if f.Field == "" || f.Field == "amount" {
		line.Cells[2], line.Cells[3] = strings.TrimSpace(f.Ours+" "+f.Entry.Currency), strings.TrimSpace(f.Theirs+" "+f.Row.Currency)
	}
	if f.File != "" {
		line.Cells[4] = fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	switch {
	case f.Kind != compare.OutsidePeriod:
		out.listed = true
		return program.AddLine(out.report, line)
	case len(out.apart) < mostApart:
		out.apart = append(out.apart, line)
	default:
		out.unseen++
	}
	return nil
}

func (out *findings) end(failure error) error {
	if err := out.report.End(failure); err != nil {
		return err
	}
	if out.listed {
		_, _ = fmt.Fprintln(out.Stdout)
	}
	if len(out.apart) == 0 {
		return nil
	}
	_, _ = fmt.Fprintln(out.Stdout, "Only just outside the period:")
	apart := program.NewReport[findingView](out.Program, findingColumns...)
	for _, line := range out.apart {
		_ = program.AddLine(apart, line) // End returns the writer's first error.
	}
	err := apart.End(nil)
	if out.unseen > 0 {
		_, _ = fmt.Fprintf(out.Stdout, "--csv and --json list %d more.\n", out.unseen)
	}
	_, _ = fmt.Fprintln(out.Stdout)
	return err
}
