package statement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/onceward/onceward/internal/base/amount"
)

// This file holds a table's totals against its rows, since a total that fits no sum suggests that rows are missing.

// sums adds a table's rows up in each way that a total might.
type sums struct {
	// section has the rows since the last total, and earlier those before it.
	section, earlier addends
	// ended means that a total has come since the last row.
	ended bool
	// misfits has the first few totals that fitted no sum of the rows above them.
	misfits []statedTotal
	// scratch reads the rows that were left out, whose habits must not count for the file.
	scratch reader
	row     Row
}

type statedTotal struct {
	line int
	amount.Written
}

// class is what a total may tell rows apart by. doubtful is as in an [amount.Written].
type class struct {
	currency          string
	leftOut, negative bool
	doubtful          byte
}

type addends map[class]*amount.Sum

func (a addends) add(c class, value amount.Amount) {
	// A wrong column could have another currency in every row.
	const mostClasses = 200
	sum := a[c]
	if sum == nil && len(a) >= mostClasses {
		c.currency = ""
		sum = a[c]
	}
	if sum == nil {
		sum = &amount.Sum{}
		a[c] = sum
	}
	sum.Add(value)
}

func (t *table) addToSums(leftOut bool) {
	if t.at.amount < 0 {
		return
	}
	s, row := &t.sums, &t.row
	if leftOut {
		s.scratch, s.row = *t.reader, Row{}
		row = &s.row
		if t.at.currency >= 0 {
			row.Currency = strings.ToUpper(t.cells[t.at.currency].text)
		}
		_ = s.scratch.readMoney(row, t.cells) // Such a row is not judged, and adds nothing if it has no amount.
	}
	if s.section == nil {
		s.section, s.earlier = addends{}, addends{}
	}
	if s.ended {
		for c, sum := range s.section {
			s.earlier.add(c, sum.Total())
		}
		clear(s.section)
		s.ended = false
	}
	s.section.add(class{row.Currency, leftOut, row.Value.Negative(), row.Doubtful}, row.Value)
}

// sumsOf returns the sum of the negative amounts, and that of the others, among the classes that count.
func sumsOf(parts []addends, decimal byte, counts func(class) bool) (negative, positive amount.Amount) {
	var below, above amount.Sum
	for _, part := range parts {
		for c, sum := range part {
			value := amount.Written{Value: sum.Total(), Doubtful: c.doubtful}.Under(decimal)
			if counts(c) && c.negative {
				below.Add(value)
			} else if counts(c) {
				above.Add(value)
			}
		}
	}
	return below.Total(), above.Total()
}

// fits tries all rows and the selected ones, of each currency and of any, netted or not. A total's sign says little.
func (t *table) fits(stated amount.Written, parts ...addends) bool {
	currencies := []string{""}
	for _, part := range parts {
		for c := range part {
			currencies = append(currencies, c.currency)
		}
	}
	slices.Sort(currencies)
	currencies = slices.Compact(currencies)
	for _, decimal := range []byte{cmp.Or(t.decimal, '.'), cmp.Or(t.decimal, ',')} {
		want := stated.Under(decimal)
		for _, currency := range currencies {
			for _, all := range []bool{true, false} {
				negative, positive := sumsOf(parts, decimal, func(c class) bool { return (all || !c.leftOut) && (currency == "" || c.currency == currency) })
				plausible := []amount.Amount{positive.Minus(negative.Neg()), positive.Minus(negative)}
				if want != amount.Zero || t.at.debit >= 0 {
					plausible = append(plausible, negative, positive)
				}
				if slices.Contains(plausible, want) || slices.Contains(plausible, want.Neg()) {
					return true
				}
			}
		}
	}
	return false
}

func (t *table) checkTotal(line int) {
	const mostMisfits = 10
	s := &t.sums
	s.ended = true
	for _, i := range []int{t.at.amount, t.at.debit} {
		if i < 0 || len(s.misfits) == mostMisfits {
			continue
		}
		stated, err := amount.Parse(t.cells[i].text)
		if err == nil && !t.fits(stated, s.section) && !t.fits(stated, s.section, s.earlier) {
			s.misfits = append(s.misfits, statedTotal{line, stated})
		}
	}
}

// noteTotals tries each misfit once more, since a total may stand above its rows.
func (t *table) noteTotals() {
	whole, decimal := []addends{t.sums.section, t.sums.earlier}, cmp.Or(t.decimal, '.')
	for _, stated := range t.sums.misfits {
		if t.fits(stated.Written, whole...) {
			continue
		}
		negative, positive := sumsOf(whole, decimal, func(class) bool { return true })
		sum := positive.Minus(negative.Neg())
		if t.Negate {
			sum = sum.Neg()
		}
		t.Notes = append(t.Notes, fmt.Sprintf("line %d has a total of %s, but the file's rows add up to %s; rows may be missing, or that line may be a payment",
			stated.line, stated.Under(decimal).Padded(t.Places), sum.Padded(t.Places)))
	}
}
