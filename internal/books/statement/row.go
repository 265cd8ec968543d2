package statement

import (
	"fmt"
	"strings"

	"github.com/onceward/onceward/internal/base/amount"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/sheet"
)

// offer hands over a row if it meets the conditions. Only then are its values judged.
func (r *reader) offer(line int, cells []cell) error {
	for i := range cells {
		if plain := sheet.Plain(cells[i].text); plain != cells[i].text {
			cells[i].text = sheet.Trim(plain)
		}
	}
	selected, err := r.selects(line, cells)
	if err == nil && !selected {
		r.LeftOut++
		return nil
	}
	r.row = Row{Line: line}
	if err == nil {
		err = r.fill(&r.row, cells)
	}
	if err != nil {
		return &sheet.LineError{Line: line, Err: err}
	}
	r.Selected++
	return r.take(&r.row)
}

func (r *reader) fill(row *Row, cells []cell) (err error) {
	if row.ID, row.Problem, err = r.idIn(cells[r.at.id]); err != nil {
		return err
	}
	for _, i := range r.at.fields {
		row.Fields = append(row.Fields, cells[i].plain())
	}
	if r.at.destination >= 0 {
		row.Destination = cells[r.at.destination].text
	}
	if r.at.currency >= 0 {
		row.Currency = strings.ToUpper(cells[r.at.currency].text)
	}
	if r.at.amount >= 0 {
		err = r.readMoney(row, cells)
	}
	if err == nil && r.at.date >= 0 {
		err = r.readDate(row, cells[r.at.date].text)
	}
	return err
}

// plain gives a number its one spelling.
func (c cell) plain() string {
	if c.number {
		if exact, ok := amount.Literal(c.text); ok {
			return string(exact)
		}
	}
	return c.text
}

// idIn returns the row's id, or why it has none.
func (r *reader) idIn(c cell) (id, problem string, err error) {
	switch {
	case c.text == "":
		return "", fmt.Sprintf("its %q is blank", r.ID), nil
	case r.Extract != nil:
		ids := r.extract(c.text)
		if len(ids) == 1 {
			return ids[0], "", nil
		}
		if len(ids) == 0 {
			return "", fmt.Sprintf("no id is in %.200q", c.text), nil
		}
		return "", fmt.Sprintf("%.200q has more than one id: %s", c.text, sheet.List(ids)), nil
	case sheet.Rounded(c.text):
		return "", "", fmt.Errorf("%q is %s, a number that has been rounded; export the column again as text", r.ID, c.text)
	case c.number:
		if digits, ok := canon.Integer([]byte(c.text), 512); ok {
			return digits, "", nil
		}
	}
	return c.text, "", nil
}
