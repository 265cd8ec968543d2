package books

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/onceward/onceward/internal/admin"
	"github.com/onceward/onceward/internal/base/amount"
	"github.com/onceward/onceward/internal/entry"
)

// obstacle says why a row may stand for something other than the entry's unknown write, as far as the two sides show that.
// The rules about the entry itself are in package entry.
func (c *comparison) obstacle(g *group, p pair) string {
	switch {
	case len(g.rows) > 1:
		return "more than one row has the value"
	case len(g.entries) > 1:
		return "more than one entry has the value"
	case c.unmatchable:
		return "some entry's " + c.match.name + " is lost, and the row may be that one's"
	case p.entry.unread != "":
		return p.entry.unread
	case !c.agree(p):
		return "the row does not agree with it"
	case c.unit != "" && p.entry.traits&ownCurrency != 0:
		return fmt.Sprintf("the statement is in %s, and the payload may name another currency; give --currency, as in field:currency=COLUMN or 'text:%[1]s=%s'", c.unit, c.layout.Amount)
	case p.row.amount == amount.Zero:
		return "the amount is zero"
	case c.layout.Date != "" && p.row.at < p.entry.created-c.margin().Microseconds():
		return "the row is older than the entry"
	case c.layout.Destination != "":
		return c.badReference(p.row.Destination)
	}
	return ""
}

// settle turns f into a [Settled] one, or adds why it cannot.
func (c *comparison) settle(ctx context.Context, g *group, p pair, f *Finding) error {
	why := c.obstacle(g, p)
	if why == "" {
		note := fmt.Sprintf("the statement has it, at %s:%d", f.File, f.Line)
		if c.Settle.Note != "" {
			note = c.Settle.Note + "; " + note
		}
		seen := entry.Sighting{Step: c.Step, Destination: p.row.Destination, Note: note}
		if c.match.kind == byOutsideKey {
			seen.Step = p.entry.step
		}
		operator := admin.Operator{Pool: c.pool, Schema: c.Schema, Name: c.Settle.By}
		err := operator.Settle(ctx, c.Consumer, p.entry.key, admin.Settlement{Sighting: seen, ByRequest: c.match.kind == byRequest, DryRun: c.Settle.DryRun})
		switch {
		case err == nil && c.Settle.DryRun:
			f.Kind, f.Reason, f.Mend = Settled, "its unknown write would be recorded as done", "run this again without --dry-run"
			return nil
		case err == nil:
			f.Kind, f.Reason, f.Mend = Settled, "its unknown write is now recorded as done", ""
			return nil
		case !errors.Is(err, entry.ErrNotAllowed):
			return fmt.Errorf("settling %s: %w", p.entry.key, err)
		}
		why = strings.TrimPrefix(err.Error(), entry.ErrNotAllowed.Error()+": ")
	}
	f.Reason += "; it was not settled, since " + why
	return nil
}
