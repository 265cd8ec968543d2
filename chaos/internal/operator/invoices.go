package operator

import (
	"context"
	"errors"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/rig"
)

const (
	// mendsPerRound keeps a round short, since each takes a command of its own.
	mendsPerRound = 3
	// corrected is the payload of a first revision, without its quirk.
	corrected = `{"cents": 100}`
	hasEffect = `SELECT EXISTS (SELECT FROM effects WHERE consumer = $1 AND request_id = $2 AND revision = $3)`
)

// attendInvoices makes each of the decisions in turn that a kind of review allows.
func (d *Desk) attendInvoices(ctx context.Context, reviews []review) (err error) {
	plain, mends := map[check.Choice][]review{}, 0
	for _, r := range reviews {
		switch choice := d.chooseForInvoice(ctx, r, mends < mendsPerRound); choice {
		case check.Accept:
			_, failure := d.say(ctx, rig.Invoices, r.decision(choice), "review", "accept", r.id(), "--with-later")
			mends, err = mends+1, errors.Join(err, failure)
		case check.Amend:
			mends, err = mends+1, errors.Join(err, d.amend(ctx, r))
		default:
			plain[choice] = append(plain[choice], r)
		}
	}
	for choice, reviews := range plain {
		err = errors.Join(err, d.decideAll(ctx, reviews, choice))
	}
	return err
}

// chooseForInvoice accepts no conflict of a stale revision, which would not run.
func (d *Desk) chooseForInvoice(ctx context.Context, r review, mayMend bool) check.Choice {
	switch {
	case r.Kind == "failed" && mayMend:
		return inTurn(d, r.Kind, check.Amend, check.Retry, check.Failed)
	case r.Kind == "failed":
		return check.Failed
	case r.Kind == "invalid" && mayMend:
		return inTurn(d, r.Kind, check.Amend, check.Dismiss)
	case r.Kind == "conflict" && mayMend && d.isInvoiced(ctx, r):
		return inTurn(d, r.Kind, check.Accept, check.Accept, check.Dismiss)
	}
	return check.Dismiss
}

func (d *Desk) isInvoiced(ctx context.Context, r review) (invoiced bool) {
	return d.rig.DB.QueryRow(ctx, hasEffect, rig.Invoices, r.Request, r.Revision).Scan(&invoiced) == nil && invoiced
}

func (d *Desk) amend(ctx context.Context, r review) error {
	file, err := d.rig.File(".json", corrected)
	if err == nil {
		_, err = d.say(ctx, rig.Invoices, r.decision(check.Amend), "review", "retry", r.id(), "--payload", file)
	}
	return err
}
