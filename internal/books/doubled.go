package books

import (
	"fmt"
	"slices"
	"strings"

	"github.com/onceward/onceward/internal/base/amount"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/ledger"
)

// undecided reports a row that may be the one rightful write of an entry which has yet to end. It is no surplus.
func (p pair) undecided() bool {
	o := p.entry
	return o != nil && p.row != nil && (o.standing == unknown || o.standing == noEffect && slices.Contains(ledger.States(), ledger.State(o.state)))
}

// doubled makes one finding of all that a value has. Its excess leaves out the undecided pairs, which are findings of their own.
func (c *comparison) doubled(g *group, pairs []pair) Finding {
	const mostPlaces = 10
	surplus := pairs[slices.IndexFunc(pairs, func(p pair) bool { return p.entry == nil })].row
	f := c.describe(Doubled, g.match, pair{pairs[0].entry, surplus})
	var (
		excess   amount.Sum
		places   []string
		summable = c.Amount != ""
	)
	for _, p := range pairs {
		if o := p.entry; o != nil && o.standing == succeeded {
			excess.Add(o.amount.Neg())
			summable = summable && o.amount != "" && o.currency == surplus.Currency
		}
		if t := p.row; t != nil && !p.undecided() {
			excess.Add(t.amount)
			summable = summable && t.amount != "" && t.Currency == surplus.Currency
		}
	}
	if f.Excess = ""; summable {
		f.Excess = c.show(excess.Total(), surplus.Currency)
	}
	for _, t := range g.rows[:min(len(g.rows), mostPlaces)] {
		places = append(places, fmt.Sprintf("%s:%d", c.nameOf(t.file), t.Line))
	}
	f.Reason, f.Mend = fmt.Sprintf("the statement has it %d times: %s", len(g.rows), strings.Join(places, ", ")), c.mendSurplus(pairs[0].entry)
	if g.rows[0].file != g.rows[len(g.rows)-1].file {
		f.Reason += "; first make sure that those files do not overlap"
	}
	if c.layout.Date == "" && c.mayBeForgotten(surplus) {
		f.Reason += "; first make sure that none is the write of a forgotten entry, as --date would"
	}
	if f.State != string(entry.Succeeded) {
		f.Reason += "; the entry is " + f.State
	}
	if i := slices.IndexFunc(pairs, pair.undecided); i >= 0 {
		f.Mend += "; one row is the entry's own write, and stays"
		if review := pairs[i].entry.review; review != 0 {
			f.Mend += fmt.Sprintf(", so decide its open review %d as succeeded", review)
		}
	}
	c.doubtSurplus(g, &f)
	return f
}
