package books

import (
	"context"
	"fmt"
)

// maxGroup bounds the entries, and the rows, that are held for one value.
const maxGroup = 10_000

// group is everything that has one value to match on.
type group struct {
	match   string
	entries []ours
	rows    []theirs
}

// merge judges each value in turn. What has no value comes first, and each such item is alone.
func (c *comparison) merge(ctx context.Context) error {
	var g group
	for {
		ourNext, moreOurs := c.ours.peek()
		theirNext, moreTheirs := c.theirs.peek()
		if !moreOurs && !moreTheirs {
			return nil
		}
		g = group{ourNext, g.entries[:0], g.rows[:0]}
		if !moreOurs || moreTheirs && theirNext < ourNext {
			g.match = theirNext
		}
		if err := c.gather(&g); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := c.judge(ctx, &g); err != nil {
			return err
		}
	}
}

func (c *comparison) gather(g *group) error {
	for _, side := range [...]*sorter{&c.ours, &c.theirs} {
		for next, more := side.peek(); more && next == g.match; next, more = side.peek() {
			value, err := side.pop()
			if err != nil {
				return err
			}
			coder := codec{in: value, reading: true}
			if side == &c.ours {
				g.entries = append(g.entries, ours{})
				coder.ours(&g.entries[len(g.entries)-1])
			} else {
				g.rows = append(g.rows, theirs{})
				coder.theirs(&g.rows[len(g.rows)-1])
				c.resolve(&g.rows[len(g.rows)-1])
			}
			if g.match == "" {
				return nil
			}
			if max(len(g.entries), len(g.rows)) > maxGroup {
				return &InputError{fmt.Errorf("more than %d entries or rows have the value %.80q, so it names no one write; check --match", maxGroup, g.match)}
			}
		}
	}
	return nil
}

// resolve chooses among a row's readings, now that its whole file is known.
func (c *comparison) resolve(t *theirs) {
	source := &c.sources[t.file]
	places, _ := c.placesOf(c.theirScale, t.Currency) // Reading refused a currency that is not known.
	t.amount, t.at = source.AmountOf(&t.Row).Shift(-places), source.TimeOf(&t.Row)
}
