package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/onceward/onceward/event"
)

const (
	// MaxCells is twice a spreadsheet's width.
	MaxCells = 1 << 15
	// MaxRowBytes bounds one row or object as it is written, with its indentation or quotes.
	MaxRowBytes = 4 * event.MaxRecordBytes
)

var (
	errLongRow = errors.New("the row is too long")
	// ErrWideRow reports more than [MaxCells].
	ErrWideRow = fmt.Errorf("the row has more than %d cells; each event must be on a line of its own", MaxCells)
)

// Style is how a table is written.
type Style struct {
	Delimiter rune
	// Spaced means that a space follows each delimiter.
	Spaced bool
}

// StyleOf returns the style of a table that has this header and delimiter.
func StyleOf(header string, delimiter rune) Style {
	n := strings.Count(header, string(delimiter))
	return Style{delimiter, !unicode.IsSpace(delimiter) && n > 0 && strings.Count(header, string(delimiter)+" ") == n}
}

// Rows bounds a row's bytes and cells, which the csv package does not: it spends some 150
// bytes on each cell, even an empty one.
type Rows struct {
	// Line is where the next row, or the blank lines before it, begin.
	Line int

	style Style
	csv   *csv.Reader
	in    io.Reader
	// pending is the text from the start of the row being read.
	pending bytes.Buffer
	cells   cellCounter
	// cut is why the row could not be read to its end.
	cut error
}

// Rows reads a table in this style.
func (s Style) Rows(in io.Reader) *Rows {
	r := &Rows{Line: 1, style: s, in: in}
	r.csv = csv.NewReader(r)
	r.csv.Comma, r.csv.TrimLeadingSpace, r.csv.FieldsPerRecord = s.Delimiter, s.Spaced, -1
	return r
}

// Next returns a row's cells and the line that it began on, and then io.EOF.
func (r *Rows) Next() (cells []string, line int, err error) {
	cells, written, err := r.Strict()
	row := bytes.TrimLeft(written, "\n")
	line = r.Line + len(written) - len(row)
	r.Line += bytes.Count(written, []byte("\n"))

	if errors.Is(err, csv.ErrBareQuote) {
		// A quote within a cell, as in 5" disk, is text. Reading the whole file that loosely would
		// let an unclosed quote swallow the rows after it.
		loose := r.style.Rows(strings.NewReader(strings.TrimSuffix(string(row), "\n") + "\n"))
		loose.csv.LazyQuotes = true
		if cells, _, err = loose.Strict(); err == nil && strings.HasSuffix(cells[len(cells)-1], "\n") {
			err = csv.ErrQuote
		}
	}
	switch {
	case errors.Is(err, errLongRow):
		err = ErrorAt(line, "%w, or a quote in it is never closed; a record's limit is %d bytes", err, event.MaxRecordBytes)
	case errors.Is(err, ErrWideRow):
		err = &LineError{line, err}
	case errors.Is(err, csv.ErrQuote):
		err = ErrorAt(line, `a cell begins with a quote and does not end with one; within quotes, write a quote as ""`)
	}
	return cells, line, err
}

// Strict returns a row's cells, and its text with the blank lines before it. With an error, both may be partial.
func (r *Rows) Strict() (cells []string, written []byte, err error) {
	start := r.csv.InputOffset()
	r.cells = cellCounter{}
	switch cells, err = r.csv.Read(); {
	case len(cells) > MaxCells:
		err = ErrWideRow
	case r.cut != nil:
		// The csv package would rather report a quote in the part that it got.
		err = r.cut
	}
	return cells, r.pending.Next(int(r.csv.InputOffset() - start)), err
}

// Read is for the csv package, which asks for more only when it holds no whole row.
func (r *Rows) Read(p []byte) (n int, err error) {
	switch {
	case r.cells.count(r.pending.Bytes(), r.csv) > MaxCells:
		err = ErrWideRow
	case r.pending.Len() > MaxRowBytes:
		err = errLongRow
	default:
		n, err = r.in.Read(p)
		r.pending.Write(p[:n])
	}
	if err != io.EOF {
		r.cut = err
	}
	return n, err
}

// cellCounter follows a row as it grows. It takes quotes as the csv package does at its loosest.
type cellCounter struct {
	seen, delimiters int
	at               cellPart
}

type cellPart int

const (
	beforeCell cellPart = iota
	inBareCell
	inQuotes
	afterQuote
)

func (c *cellCounter) count(row []byte, style *csv.Reader) int {
	for utf8.FullRune(row[c.seen:]) {
		r, size := utf8.DecodeRune(row[c.seen:])
		switch c.seen += size; {
		case r == style.Comma && c.at != inQuotes:
			c.at = beforeCell
			c.delimiters++
		case r == '"' && c.at == inQuotes:
			c.at = afterQuote
		case r == '"' && c.at == beforeCell, c.at == afterQuote:
			c.at = inQuotes
		case c.at == beforeCell && r != '\n' && (!style.TrimLeadingSpace || !unicode.IsSpace(r)):
			c.at = inBareCell
		}
	}
	return c.delimiters + 1
}
