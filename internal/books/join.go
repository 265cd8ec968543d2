package books

import (
	"cmp"
	"context"
	"slices"

	"github.com/onceward/onceward/internal/base/amount"
)

// pair is an entry and the row that stands for its write. Either may be missing.
type pair struct {
	entry *ours
	row   *theirs
}

// judge reports what is wrong with one value, and counts each of its items once.
func (c *comparison) judge(ctx context.Context, g *group) error {
	if err := c.setAsideForgotten(g); err != nil {
		return err
	}
	if len(g.entries) == 1 && len(g.rows) == 1 {
		// Nearly every value is like this, and needs no pairing.
		if p := (pair{&g.entries[0], &g.rows[0]}); c.kindOf(p) == Matched {
			c.count(Matched, p)
			c.tally.matched++
			return nil
		}
	}
	if g.match == "" && len(g.entries) > 0 && g.entries[0].standing <= unknown {
		c.nameless++
	}
	pairs, surplus := c.pairUp(g)
	if surplus && slices.ContainsFunc(pairs, c.inPeriod) {
		for _, p := range pairs {
			if !p.undecided() {
				c.count(Doubled, p)
			}
		}
		if err := c.emit(c.doubled(g, pairs)); err != nil {
			return err
		}
		pairs = slices.DeleteFunc(pairs, func(p pair) bool { return !p.undecided() })
	}
	return c.judgePairs(ctx, g, pairs)
}

func (c *comparison) judgePairs(ctx context.Context, g *group, pairs []pair) error {
	agreed, flawed := false, false
	for _, p := range pairs {
		kind := c.kindOf(p)
		if kind == "" {
			c.count(kind, p)
			continue
		}
		if kind == Matched {
			c.count(kind, p)
			agreed = true
			continue
		}
		f := c.finding(kind, g.match, p)
		switch {
		case kind == OnlyInStatement && p.entry == nil:
			c.doubtSurplus(g, &f)
		case kind == OnlyInLedger, kind == Differs:
			c.doubtBlame(pairs, p, &f)
		case kind == Unrecorded && c.Settle != nil && p.entry.standing == unknown:
			if err := c.settle(ctx, g, p, &f); err != nil {
				return err
			}
		}
		c.count(f.Kind, p)
		flawed = true
		if err := c.emit(f); err != nil {
			return err
		}
	}
	if agreed && !flawed {
		c.tally.matched++
	}
	return nil
}

// pairUp gives each row to at most one entry. surplus means that the value has entries, and more rows than they explain.
// A request's revisions share a value, so rows go first to the entries that they agree with in everything.
func (c *comparison) pairUp(g *group) (pairs []pair, surplus bool) {
	for i := range g.entries {
		if o := &g.entries[i]; o.standing != leftOut {
			pairs = append(pairs, pair{entry: o})
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int {
		x, y := a.entry, b.entry
		return cmp.Or(cmp.Compare(x.standing, y.standing), cmp.Compare(x.key.Revision, y.key.Revision),
			cmp.Compare(x.key.RequestID, y.key.RequestID), cmp.Compare(x.key.Operation, y.key.Operation))
	})
	left := make([]*theirs, len(g.rows))
	for i := range g.rows {
		left[i] = &g.rows[i]
	}
	someSucceeded := len(pairs) > 0 && pairs[0].entry.standing == succeeded
	for pass, fits := range []func(pair) bool{
		func(p pair) bool { return c.kindOf(p) == Matched },
		func(p pair) bool { return p.entry.standing == succeeded && c.agree(p) && c.near(p.entry, p.row) },
		func(p pair) bool { return p.entry.standing == unknown && c.agree(p) },
		func(p pair) bool { return p.entry.standing == succeeded && c.near(p.entry, p.row) },
		func(p pair) bool { return p.entry.standing == succeeded || c.agree(p) },
		// Beside a success, a row that fits no other entry is more simply that write again.
		func(p pair) bool { return !someSucceeded || p.entry.standing == unknown },
	} {
		for i := range pairs {
			if pass < 2 {
				// A row that agrees with several revisions is most likely the newest one's.
				i = len(pairs) - 1 - i
			}
			if pairs[i].row != nil {
				continue
			}
			if j := slices.IndexFunc(left, func(t *theirs) bool { return fits(pair{pairs[i].entry, t}) }); j >= 0 {
				pairs[i].row = left[j]
				left = slices.Delete(left, j, j+1)
			}
		}
	}
	surplus = len(pairs) > 0 && len(left) > 0
	for _, t := range left {
		pairs = append(pairs, pair{row: t})
	}
	return pairs, surplus
}

func (c *comparison) inPeriod(p pair) bool {
	return p.row != nil && c.hasRow(p.row) || p.entry != nil && c.hasEntry(p.entry) && (p.row != nil || p.entry.standing == succeeded)
}

// kindOf returns "" for a pair about which this period has nothing to say.
func (c *comparison) kindOf(p pair) Kind {
	o, t := p.entry, p.row
	switch {
	case o != nil && o.standing == leftOut, !c.inPeriod(p):
		return ""
	case o == nil:
		return OnlyInStatement
	case o.standing == earlierRun:
		return Doubled
	case o.standing != succeeded:
		return Unrecorded
	case t == nil && o.traits&noMatch != 0:
		return NotChecked
	case t == nil && c.lagging(o):
		return OutsidePeriod
	case t == nil, c.hasEntry(o) && !c.near(o, t):
		return OnlyInLedger
	case !c.near(o, t):
		return OnlyInStatement
	case c.difference(p).field != "":
		return Differs
	case o.unread != "":
		return NotChecked
	case !c.hasEntry(o) || !c.hasRow(t):
		return OutsidePeriod
	}
	return Matched
}

func (c *comparison) agree(p pair) bool { return p.entry.unread == "" && c.difference(p).field == "" }

// difference is the first value in which a pair is known to differ.
type difference struct{ field, ours, theirs string }

func (c *comparison) difference(p pair) difference {
	o, t := p.entry, p.row
	// Where some value could not be read, a blank of ours may be that one.
	differs := func(ours, theirs string) bool { return ours != theirs && (ours != "" || o.unread == "") }
	switch {
	case differs(o.currency, t.Currency):
		return difference{"currency", o.currency, t.Currency}
	case differs(string(o.amount), string(t.amount)):
		return difference{"amount", c.show(o.amount, o.currency), c.show(t.amount, t.Currency)}
	}
	for i, marked := range o.fields {
		ours, theirs := marked[1:], t.Fields[i]
		if marked[:1] == isNumber {
			if exact, ok := amount.Literal(theirs); ok && string(exact) == ours {
				continue
			}
		}
		if differs(ours, theirs) {
			return difference{c.fields[i].name, ours, theirs}
		}
	}
	return difference{}
}
