package statement

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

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
		is := func(value string) bool {
			return strings.EqualFold(sheet.Trim(value), sheet.Plain(cells[r.at.where[i]].text))
		}
		if c.bound == "" && slices.ContainsFunc(c.values, is) != (c.operator == "=") {
			return false
		}
	}
	return true
}

func (r *reader) selects(line int, cells []cell) (bool, error) {
	if !r.listed(cells) {
		return false, nil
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
