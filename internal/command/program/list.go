package program

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/command/table"
)

// row is a result that can be a line of a table. Its JSON form gives its CSV form too.
type row interface {
	columns() []string
	cells() []string
}

func (p *Program) csvFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&p.Flags.csv, "csv", false, "print CSV, with the fields of --json, that is safe to open in a spreadsheet")
}

// listFlags adds --csv, and returns --limit.
func (p *Program) listFlags(cmd *cobra.Command) *uint {
	p.csvFlag(cmd)
	return cmd.Flags().Uint("limit", 0, "stop after `N` rows (default: all)")
}

// list streams rows in the format that was asked for.
type list struct {
	// blank is a row of the list's type, for the header.
	blank row
	flags *globalFlags
	out   *bufio.Writer
	table *table.Table
	json  *json.Encoder
	csv   *csv.Writer
	rows  uint
}

func (p *Program) newList(blank row) *list {
	out := bufio.NewWriter(p.Stdout)
	return &list{blank: blank, flags: &p.Flags, out: out, table: table.New(out, ""), json: Encoder(out), csv: csv.NewWriter(out)}
}

func (l *list) add(r row) (err error) {
	if l.rows++; l.flags.JSON {
		return l.json.Encode(r)
	}
	if l.rows == 1 {
		err = l.header()
	}
	if !l.flags.csv {
		return cmp.Or(err, l.table.Row(r.cells()...))
	}
	_, cells, unreadable := csvFields(r)
	return cmp.Or(err, unreadable, l.csv.Write(cells))
}

func (l *list) header() error {
	if !l.flags.csv {
		return l.table.Row(l.blank.columns()...)
	}
	names, _, err := csvFields(l.blank)
	return cmp.Or(err, l.csv.Write(names))
}

// end writes what is still held. An empty CSV file has its header, unless failure says that it is not whole.
func (l *list) end(failure error) (err error) {
	if l.rows == 0 && l.flags.csv && failure == nil {
		err = l.header()
	}
	l.csv.Flush()
	return cmp.Or(failure, err, l.csv.Error(), l.table.Flush(), l.out.Flush())
}

func csvFields(r row) (names, cells []string, err error) {
	object, err := json.Marshal(r)
	if err != nil {
		return nil, nil, err
	}
	err = canon.Members(object, func(name []byte, value canon.Value) {
		cell, isText := value.Text()
		if !isText && !value.IsNull() {
			cell = string(value)
		}
		if !value.IsNumber() {
			cell = guardFormulas(text.Printable(cell))
		}
		names, cells = append(names, string(name)), append(cells, cell)
	})
	return names, cells, err
}

// printList streams up to limit items, or all of them for 0.
func printList[T any, R row](p *Program, items iter.Seq2[T, error], limit uint, view func(T) R) error {
	var blank R
	l := p.newList(blank)
	for item, err := range items {
		if err == nil {
			err = l.add(view(item))
		}
		if err != nil || l.rows == limit {
			return l.end(err)
		}
	}
	if l.rows == 0 && !p.Flags.JSON && !p.Flags.csv {
		_, _ = fmt.Fprintln(p.Stderr, "Nothing to list.")
	}
	return l.end(nil)
}

// printSummary follows a list. A CSV file has no room for it, so it then goes to standard error.
func printSummary[R any](p *Program, summary R, sentences string) error {
	if p.Flags.csv {
		_, err := fmt.Fprintln(p.Stderr, sentences)
		return err
	}
	return PrintResult(p, summary, sentences)
}

// listOf streams what a call returned whole.
func listOf[T any](items []T, err error) iter.Seq2[T, error] {
	return pg.Expand(func(yield func([]T, error) bool) { yield(items, err) }, func(all []T) ([]T, error) { return all, nil })
}
