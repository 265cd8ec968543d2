package statement

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/onceward/onceward/internal/base/sheet"
)

// table follows a CSV or TSV file below its header.
type table struct {
	*reader
	header
	// width is the first selected row's, which a delimiter at each line's end makes wider than the header.
	width int
	// apart means that a gap or a total has come since the last row, as one does before a footer.
	apart bool
	cells []cell
	// others has the first few lines that were taken for totals or text.
	others []string
	sums   sums
}

func (r *reader) readTable(in *bufio.Reader, head string) error {
	h, err := r.findHeader(head)
	if err != nil {
		return err
	}
	_, _ = in.Discard(h.end) // It has been peeked at.
	t, rows := &table{reader: r, header: h, cells: make([]cell, len(r.names))}, h.Rows(in)
	for rows.Line = h.line + 1; ; {
		expected := rows.Line
		written, line, err := rows.Next()
		if err == io.EOF { //nolint:errorlint // An error that wraps it is a file cut short.
			break
		}
		if err == nil {
			t.apart = t.apart || line > expected
			err = t.read(line, written)
		}
		if err != nil {
			return err
		}
	}
	t.noteTotals()
	if r.Other > 0 {
		r.Notes = append(r.Notes, "these lines were taken for totals or text, and not for rows: "+strings.Join(t.others, ", "))
	}
	return nil
}

func (t *table) read(line int, written []string) error {
	filled, first := 0, -1
	for i := len(written) - 1; i >= 0; i-- {
		if written[i] = sheet.Trim(sheet.Unwrap(sheet.Trim(written[i]))); written[i] != "" {
			filled, first = filled+1, i
		}
	}
	if filled == 0 {
		t.apart = true
		return nil
	}
	// Files that were joined repeat the header, perhaps in another order.
	if slices.ContainsFunc(written, func(s string) bool { return strings.EqualFold(s, t.idHeading) }) {
		if columns, missing, err := t.locate(written); err == nil && len(missing) == 0 {
			t.headings, t.columns, t.width, t.apart = written, columns, 0, false
			return nil
		}
	}
	for i, column := range t.columns {
		if t.cells[i].text = ""; column < len(written) {
			t.cells[i].text = written[column]
		}
	}
	if kind := t.labelOf(written, first); kind != noLabel || t.isText(written, filled, first) {
		if kind == total {
			t.checkTotal(line)
		}
		t.passOver(line)
		return nil
	}
	if t.listed(t.cells) {
		if err := t.checkShape(written); err != nil {
			return &sheet.LineError{Line: line, Err: err}
		}
	}
	t.apart = false
	selected := t.Selected
	if err := t.offer(line, t.cells); err != nil {
		return err
	}
	t.addToSums(t.Selected == selected)
	return nil
}

func (t *table) passOver(line int) {
	const most = 10
	t.Other, t.apart = t.Other+1, true
	if t.Other <= most {
		t.others = append(t.others, fmt.Sprint(line))
	} else if t.Other == most+1 {
		t.others = append(t.others, "…")
	}
}

// isText reports a title or a footer. A line that has an amount is never one.
func (t *table) isText(written []string, filled, first int) bool {
	id := t.cells[t.at.id].text
	hasDigit := func(i int) bool { return i >= 0 && strings.ContainsAny(t.cells[i].text, "0123456789") }
	sentence := filled == 1 && len(t.headings) > 1 && (strings.Contains(written[first], " ") || written[first][0] == '#')
	switch {
	case t.at.amount < 0:
		return sentence && (id == "" || t.apart || len(written) == 1)
	case sentence && (first != t.columns[t.at.amount] || len(written) == 1):
		return true
	case hasDigit(t.at.amount), hasDigit(t.at.debit):
		return false
	}
	return id == "" || t.apart && (2*filled <= len(t.headings) || len(written) < len(t.headings))
}

// checkShape refuses a row whose cells may be under the wrong headings.
func (t *table) checkShape(written []string) error {
	if t.width == 0 {
		t.width = max(len(written), len(t.headings))
	}
	// Some programs leave out the blanks at a row's end, so only the id and the amount must be there.
	for _, i := range []int{t.at.id, t.at.amount} {
		if i >= 0 && t.columns[i] >= len(written) && (i == t.at.id || t.at.debit < 0 || t.columns[t.at.debit] >= len(written)) {
			return fmt.Errorf("the row ends before %q, so the file may be cut short; if it is a footer, leave it out with --where", t.names[i])
		}
	}
	if len(written) > len(t.headings) && !t.WideRows && (len(written) > t.width || strings.Join(written[len(t.headings):], "") != "") {
		return fmt.Errorf("the row has %d cells, and the header has %d; put quotes round a cell that holds %q, or give --wide-rows if the extra cells come last",
			len(written), len(t.headings), t.Style.Delimiter)
	}
	return nil
}
