// Package statement reads the other side's record: a table, JSON, or a query's result.
//
// A source is read once, in bounded memory. Some values can be read two ways, such as 1,234 or
// 01/02/2026. A [Row] keeps both readings, and the rest of its source decides between them. If that
// does not, reading fails, and the error names the command line's flag that would settle it.
package statement

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"time"

	"golang.org/x/text/encoding"

	"github.com/onceward/onceward/internal/base/amount"
	"github.com/onceward/onceward/internal/base/sheet"
)

// headBytes is how far a table's header, or the list of rows in JSON, is looked for.
const headBytes = 1 << 20

// Layout says which columns matter, and how they are written. Only ID is needed.
type Layout struct {
	// These are headings, or dotted paths in JSON.
	ID, Amount, Debit, Sign, Currency, Date, Destination string
	Fields                                               []string

	// OurCurrency is set if the ledger's side is stated, and may be a sign.
	OurCurrency string

	Where              []Condition
	Extract            *regexp.Regexp
	Unwrap, Negate     bool
	Negative, Positive []string
	// Decimal is a point or a comma, and Order is dmy, mdy or ymd. Left empty, each source must show its own.
	Decimal byte
	Order   string
	Zone    *time.Location

	// Format is empty, json or table.
	Format     string
	Encoding   encoding.Encoding
	Delimiter  rune
	HeaderLine int
	WideRows   bool
	List       string
}

// Row is a selected row. Its [Source] gives its amount and its time.
type Row struct {
	Line int
	// ID is empty if the row has none, and Problem then says why.
	ID, Problem           string
	Currency, Destination string
	Fields                []string
	// Value and Doubtful are as in an [amount.Written].
	Value    amount.Amount
	Doubtful byte
	// DayFirst and MonthFirst are the date's two readings, in Unix microseconds. Most dates have only one, and it is in both.
	DayFirst, MonthFirst int64
}

// Source is what reading one file or query found.
type Source struct {
	// Selected rows were handed over. LeftOut failed a condition, and Other are totals and lines of text.
	Selected, LeftOut, Other int
	// Places is the most decimal places that an amount had.
	Places int
	// Unit is the currency that is written beside the amounts, if the layout has no column for one.
	Unit string
	// Notes say what was assumed or passed over.
	Notes []string

	decimal byte
	order   string
}

// AmountOf returns a row's amount, as the whole source shows that it is to be read.
func (s *Source) AmountOf(r *Row) amount.Amount {
	return amount.Written{Value: r.Value, Doubtful: r.Doubtful}.Under(s.decimal)
}

// TimeOf is like AmountOf, for the row's date.
func (s *Source) TimeOf(r *Row) int64 {
	if s.order == monthFirst {
		return r.MonthFirst
	}
	return r.DayFirst
}

// cell is one value of a row.
type cell struct {
	text string
	// number means that a program wrote it as one, so its point is a decimal point.
	number bool
}

// reader turns the cells of one source into rows.
type reader struct {
	*Layout
	Source
	// names has each column that the layout names, once. A row's cells come in this order.
	names []string
	at    positions
	take  func(*Row) error
	// row is the last that was selected.
	row Row

	money moneyHabits
	dates dateHabits
}

// positions says where each column is in names, or has -1.
type positions struct {
	id, amount, debit, sign, currency, date, destination int
	fields, where                                        []int
}

func (l *Layout) reader(take func(*Row) error) *reader {
	r := &reader{Layout: l, take: take, Source: Source{decimal: l.Decimal, order: l.Order}}
	r.at = positions{id: r.place(l.ID), amount: r.place(l.Amount), debit: r.place(l.Debit), sign: r.place(l.Sign),
		currency: r.place(l.Currency), date: r.place(l.Date), destination: r.place(l.Destination)}
	for _, name := range l.Fields {
		r.at.fields = append(r.at.fields, r.place(name))
	}
	for _, c := range l.Where {
		r.at.where = append(r.at.where, r.place(c.column))
	}
	return r
}

func (r *reader) place(name string) int {
	if name != "" && !slices.Contains(r.names, name) {
		r.names = append(r.names, name)
	}
	return slices.Index(r.names, name)
}

// Read hands each selected row of a file to take, which must not keep it. What is wrong with the file is a [sheet.LineError].
func (l *Layout) Read(file io.Reader, take func(*Row) error) (Source, error) {
	decoded, err := sheet.Open(file, l.Encoding)
	if err != nil {
		return Source{}, err
	}
	r, in := l.reader(take), bufio.NewReaderSize(decoded, headBytes)
	head, err := in.Peek(headBytes)
	switch start := bytes.TrimLeft(head, sheet.Padding); {
	case err != nil && !errors.Is(err, io.EOF):
	case len(start) == 0:
		err = sheet.ErrorAt(1, "the file is empty, so its download may have failed; a statement without rows has a header, or is []")
	case l.Format == "json", l.Format == "" && sheet.IsJSON(start):
		err = r.readJSON(in, head)
	default:
		err = r.readTable(in, string(head))
	}
	if decoded.Guessed() {
		r.Notes = append(r.Notes, "the file is not UTF-8, and was read as Windows-1252")
	}
	return r.finish(err)
}

// finish refuses what the whole source has left in doubt.
func (r *reader) finish(err error) (Source, error) {
	switch {
	case err != nil:
	case r.decimal == 0 && r.money.doubt != nil:
		err = r.money.doubt
	case r.order == "" && r.dates.doubt != nil:
		err = r.dates.doubt
	case r.Selected == 0 && r.LeftOut > 0:
		r.Notes = append(r.Notes, "--where left out every row")
	case r.Selected == 0:
		r.Notes = append(r.Notes, "it has no rows")
	}
	return r.Source, err
}
