package program

import (
	"bytes"
	"fmt"
	"time"

	"github.com/spf13/cobra"
)

// This file lends a command of package cli the flags and the output that the operating commands have.

// Report is a list that a summary follows.
type Report struct {
	list    *list
	columns []string
}

// Line is one row of a [Report]. Object is what --json prints, or --csv if that was given.
type Line[T any] struct {
	Object T
	Cells  []string
}

// reportRow is a [Line] as a list takes it.
type reportRow[T any] struct {
	Line[T]
	headings []string
}

func (r reportRow[T]) columns() []string { return r.headings }
func (r reportRow[T]) cells() []string   { return r.Cells }

func (r reportRow[T]) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	err := Encoder(&out).Encode(r.Object)
	return out.Bytes(), err
}

// NewReport takes the type of the lines' objects, for the header of a CSV file, and the columns of a table.
func NewReport[T any](p *Program, columns ...string) Report {
	return Report{p.newList(reportRow[T]{headings: columns}), columns}
}

// AddLine streams one row.
func AddLine[T any](r Report, line Line[T]) error { return r.list.add(reportRow[T]{line, r.columns}) }

// End writes what is still held, and returns the first error.
func (r Report) End(failure error) error { return r.list.end(failure) }

// PrintSummary follows a report.
func PrintSummary[R any](p *Program, summary R, sentences string) error {
	return printSummary(p, summary, sentences)
}

// ReportFlags adds --csv, --since and --until.
func (p *Program) ReportFlags(cmd *cobra.Command, since, until *time.Time, what string) {
	cmd.Flags().BoolVar(&p.Flags.csv, "csv", false, "print CSV that is safe to open in a spreadsheet; the summary goes to standard error")
	periodFlags(cmd, since, until, what)
}

// WantsCSV reports --csv.
func (p *Program) WantsCSV() bool { return p.Flags.csv }

// NeedsPersonf returns the error of a command that did its job, and found something that it cannot settle.
func NeedsPersonf(format string, args ...any) error { return needsPerson{fmt.Errorf(format, args...)} }
