package statement

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/onceward/onceward/internal/base/amount"
	"github.com/onceward/onceward/internal/base/sheet"
)

// Condition selects rows by one column.
type Condition struct {
	column, operator string
	values           []string
	// bound is set if the operator compares numbers.
	bound amount.Amount
}

var conditionForm = regexp.MustCompile(`(?s)^(.+?)(!=|>=|<=|=|>|<)(.*)$`)

// ParseCondition reads COLUMN=A,B or COLUMN!=A,B, or a comparison with a number such as COLUMN>0.
func ParseCondition(s string) (c Condition, err error) {
	parts := conditionForm.FindStringSubmatch(s)
	if parts == nil || sheet.Trim(parts[1]) == "" {
		return c, errors.New("it must be like Type=Settled,Captured or Type!=Fee or Gross>0")
	}
	c = Condition{column: sheet.Trim(parts[1]), operator: parts[2], values: []string{""}}
	switch value := sheet.Plain(sheet.Trim(parts[3])); {
	case c.operator != "=" && c.operator != "!=":
		var ok bool
		if c.bound, ok = amount.Literal(value); !ok {
			err = fmt.Errorf("%s needs a plain number, such as 0 or 10.50; for dates, use --date", c.operator)
		}
	case strings.HasPrefix(value, "="):
		err = errors.New("write one = and not two")
	case value != "":
		if c.values, _, err = (sheet.Style{Delimiter: ',', Spaced: true}).Rows(strings.NewReader(value)).Strict(); err != nil {
			err = errors.New("its values are a line of CSV; put double quotes round one that has a comma or a quote")
		}
	}
	return c, err
}

func (c Condition) holdsFor(a amount.Amount) bool {
	return strings.Contains(c.operator, [...]string{"<", "=", ">"}[a.Compare(c.bound)+1])
}

// listed applies the conditions on text, which no value can make fail.
func (r *reader) listed(cells []cell) bool {
	for i, c := range r.Where {
		if c.bound == "" && c.lists(sheet.Plain(cells[r.at.where[i]].text)) != (c.operator == "=") {
			return false
		}
	}
	return true
}

func (c Condition) lists(text string) bool {
	return c.bound == "" && slices.ContainsFunc(c.values, func(value string) bool { return strings.EqualFold(sheet.Trim(value), text) })
}

// checkNearMiss refuses a value that is a listed one but for a period after it, or the width of its
// letters. Taking it for another kind could hide a charge, or settle with a refund.
func (r *reader) checkNearMiss(cells []cell) (err error) {
	for i, c := range r.Where {
		text := cells[r.at.where[i]].text
		near := strings.TrimRight(norm.NFKC.String(text), ".")
		switch stated := func(other Condition) bool { return other.column == c.column && other.lists(text) }; {
		case c.bound != "":
		case near != text && near != "" && c.lists(near) && !slices.ContainsFunc(r.Where, stated):
			err = fmt.Errorf("%q is %.40q, which may or may not be %.40q; list it in --where, after = to select it or after != to leave it out", c.column, text, near)
		case c.lists(text) != (c.operator == "="):
			// The row is left out either way.
			return nil
		}
	}
	return err
}

func (r *reader) selects(line int, cells []cell) (bool, error) {
	if err := r.checkNearMiss(cells); err != nil || !r.listed(cells) {
		return false, err
	}
	for i, c := range r.Where {
		if c.bound == "" {
			continue
		}
		value := cells[r.at.where[i]]
		w, err := r.readAmount(line, c.column, value)
		if err == nil {
			_, err = r.readWords(&w, c.column, value.text)
		}
		switch {
		case err != nil, w.Value == "":
			return false, err
		case r.decimal == 0 && c.holdsFor(w.Under('.')) != c.holdsFor(w.Under(',')):
			return false, twoAmounts(c.column, value.text, w)
		case !c.holdsFor(w.Under(r.decimal)):
			return false, nil
		}
	}
	return true, nil
}
