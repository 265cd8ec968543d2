package books

import (
	"fmt"
	"maps"
	"slices"

	"github.com/onceward/onceward/internal/base/amount"
)

// Summary sums a comparison up.
type Summary struct {
	// Counts has how many of each kind were reported.
	Counts map[Kind]int
	// Matched counts the values that agree in everything.
	Matched int
	// Unknown counts the period's entries whose write is unknown, and that have no row. Absence settles nothing.
	Unknown int
	// Rows counts all that were read. LeftOut failed a condition, NotRows are totals and lines of text,
	// and OtherPeriods are dated outside the period. The rest are in Totals.
	Rows, LeftOut, NotRows, OtherPeriods int
	// Totals is in the order of the currencies. Without a currency it has one element at most.
	Totals []Totals
	// Notes say what was assumed about a file, or passed over in it.
	Notes []string
}

// Findings counts what needs a person.
func (s Summary) Findings() (n int) {
	for kind, count := range s.Counts {
		if kind.NeedsPerson() {
			n += count
		}
	}
	return n
}

// Empty reports that the period had no entry and no row. Nothing was compared then, so the lack of findings shows nothing.
func (s Summary) Empty() bool { return len(s.Totals) == 0 && len(s.Counts) == 0 }

// Totals has one currency's entries that succeeded in the period, and its rows of the period.
type Totals struct {
	Currency     string
	Ours, Theirs Side
	// Excess is their amount less ours.
	Excess string
}

// Side has each item under exactly one kind, so the kinds add up to its own Sum.
type Side struct {
	Sum
	ByKind map[Kind]Sum
}

// Sum counts items, and adds up the amounts that are known. Amount is an exact decimal number, or empty if none was compared.
type Sum struct {
	Count  int
	Amount string
}

const ourSide, theirSide = 0, 1

// tally is a summary in the making.
type tally struct {
	counts                         map[Kind]int
	matched, unknown, otherPeriods int
	buckets                        map[string]*[2]map[Kind]*bucket
}

type bucket struct {
	count int
	sum   amount.Sum
}

func newTally() tally {
	return tally{counts: map[Kind]int{}, buckets: map[string]*[2]map[Kind]*bucket{}}
}

func (t *tally) add(side int, kind Kind, currency string, a amount.Amount) {
	// A wrong column could have another value in every row.
	const mostCurrencies = 500
	sides := t.buckets[currency]
	if sides == nil && len(t.buckets) >= mostCurrencies {
		currency = "(others)"
		sides = t.buckets[currency]
	}
	if sides == nil {
		sides = &[2]map[Kind]*bucket{{}, {}}
		t.buckets[currency] = sides
	}
	b := sides[side][kind]
	if b == nil {
		b = &bucket{}
		sides[side][kind] = b
	}
	b.count++
	b.sum.Add(a)
}

// count puts what the period has of a pair in the totals.
func (c *comparison) count(kind Kind, p pair) {
	switch o := p.entry; {
	case o == nil, !c.hasEntry(o):
	case o.standing == succeeded:
		c.tally.add(ourSide, kind, o.currency, o.amount)
	case o.standing == unknown && p.row == nil:
		c.tally.unknown++
	}
	switch t := p.row; {
	case t == nil:
	case c.hasRow(t):
		c.tally.add(theirSide, kind, t.Currency, t.amount)
	default:
		c.tally.otherPeriods++
	}
}

func (c *comparison) summary() Summary {
	s := Summary{Counts: c.tally.counts, Matched: c.tally.matched, Unknown: c.tally.unknown, OtherPeriods: c.tally.otherPeriods}
	for i, source := range c.sources {
		s.Rows, s.LeftOut, s.NotRows = s.Rows+source.Selected+source.LeftOut+source.Other, s.LeftOut+source.LeftOut, s.NotRows+source.Other
		for _, note := range source.Notes {
			s.Notes = append(s.Notes, c.nameOf(int64(i))+": "+note)
		}
	}
	for _, name := range c.unusedOperations {
		s.Notes = append(s.Notes, fmt.Sprintf("no entry of the consumer has the operation %q; check --operation", name))
	}
	if note := c.noteForgotten(); note != "" {
		s.Notes = append(s.Notes, note)
	}
	if c.unit != "" {
		s.Notes = append(s.Notes, "the statement is in "+c.unit+", and without --currency the entries are taken to be so too")
	}
	for _, currency := range slices.Sorted(maps.Keys(c.tally.buckets)) {
		show := func(a amount.Amount) string {
			if c.Amount == "" {
				return ""
			}
			return c.show(a, currency)
		}
		var (
			sides [2]Side
			sums  [2]amount.Sum
		)
		for i, buckets := range c.tally.buckets[currency] {
			sides[i].ByKind = map[Kind]Sum{}
			for kind, b := range buckets {
				sides[i].ByKind[kind] = Sum{b.count, show(b.sum.Total())}
				sides[i].Count += b.count
				sums[i].Add(b.sum.Total())
			}
			sides[i].Amount = show(sums[i].Total())
		}
		s.Totals = append(s.Totals, Totals{currency, sides[ourSide], sides[theirSide], show(sums[theirSide].Total().Minus(sums[ourSide].Total()))})
	}
	return s
}
