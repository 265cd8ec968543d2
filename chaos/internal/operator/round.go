package operator

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/rig"
)

// review is a line of `onceward review list --json`.
type review struct {
	ID                     int64
	Consumer, Kind, Reason string
	Request                string `json:"request_id"`
	Revision               int64
}

func (r review) key() check.Key { return check.Key{Request: r.Request, Revision: r.Revision} }
func (r review) id() string     { return strconv.FormatInt(r.ID, 10) }

func (r review) decision(choice check.Choice) check.Decision {
	return check.Decision{Key: r.key(), Review: r.ID, Choice: choice}
}

// Round goes through the open reviews once, and reports whether any called for work. After an
// error, which a fault can cause, the next round tries again. It leaves open the conflicts of all but the invoices.
func (d *Desk) Round(ctx context.Context) (busy bool, err error) {
	ctx, end := d.begin(ctx)
	defer end()
	var lists [3][]review
	for i, filter := range []string{"--consumer=" + rig.Invoices, "--kind=unknown", "--kind=failed"} {
		out, err := d.rig.Command(ctx, "review", "list", filter)
		if err != nil {
			return true, err
		}
		lists[i] = rig.Lines[review](out)
	}
	parted := slices.DeleteFunc(slices.Clone(lists[1]), func(r review) bool { return !r.mayHaveParted() })
	for i := range lists {
		lists[i] = slices.DeleteFunc(lists[i], review.mayHaveParted)
	}
	invoices, calls := lists[0], slices.DeleteFunc(slices.Concat(lists[1:]...), func(r review) bool {
		w, chosen := d.ways[r.key()]
		return !slices.Contains(rig.Outside, r.Consumer) || chosen && w == leaveOpen
	})
	return len(parted)+len(invoices)+len(calls) > 0, errors.Join(d.attendParted(ctx, parted), d.attendCalls(ctx, calls), d.attendInvoices(ctx, invoices))
}

// decideAll takes one command, since a restore leaves many reviews. That stops at the first that fails.
func (d *Desk) decideAll(ctx context.Context, reviews []review, choice check.Choice, flags ...string) error {
	if reviews == nil {
		return nil
	}
	args := append([]string{"review", string(choice)}, flags...)
	for _, r := range reviews {
		args = append(args, r.id())
	}
	by, out, err := d.command(ctx, args...)
	decided := len(rig.Lines[result](out))
	for i, r := range reviews[:min(decided+1, len(reviews))] {
		decision := r.decision(choice)
		decision.By, decision.Reply = by, check.Accepted
		if i == decided {
			decision.Reply = replyOf(err)
		}
		if d.note(r.Consumer, decision); decision.Reply == check.Refused {
			d.ways[r.key()] = leaveOpen
		}
	}
	return err
}

// inTurn gives each review of a sort the next of the choices.
func inTurn[Choice any](d *Desk, sort string, choices ...Choice) Choice {
	d.turns[sort]++
	return choices[(d.turns[sort]-1)%len(choices)]
}
