package replay

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/ledger"
)

// This file has what can no longer be checked, once a consumer has forgotten keys.

// hides reports whether entries from a time on may be among the forgotten. The zero time is the beginning.
func hides(h ledger.Horizon, since time.Time) bool { return h.Forgotten > 0 && since.Before(h.At) }

func forgottenBefore(h ledger.Horizon) string {
	return "from before " + h.At.UTC().Format(time.RFC3339) + " that retention.keys has forgotten"
}

// forgotten returns a test for the records whose dispositions may have been. One that is yet to be read has had none.
// It comes after those were looked for, so that the horizon covers whatever was gone by then.
func (v *verification) forgotten(ctx context.Context) (func(event.Record) bool, error) {
	h, err := v.ledger.Horizon(ctx, v.name)
	var read []ledger.StoredPosition
	if err == nil && !h.At.IsZero() {
		read, err = v.ledger.Positions(ctx, v.name)
	}
	return func(r event.Record) bool {
		return r.Time.Before(h.At) && slices.ContainsFunc(read, func(p ledger.StoredPosition) bool {
			return p.Topic == r.Topic && p.Partition == r.Position.Partition && r.Position.Offset < p.Next
		})
	}, err
}

// effectsAndForgotten reads the horizon last, when it covers all that the records and the effects lacked.
func (v *verification) effectsAndForgotten(ctx context.Context) error {
	failed := v.effects(ctx)
	h, err := v.ledger.Horizon(ctx, v.name)
	if v.forgottenRecords > 0 {
		what := text.Plural(v.forgottenRecords, "record", "records") + " from before the horizon"
		v.omit(what, what+", of which retention.keys may have forgotten the dispositions")
	}
	if hides(h, v.Since) {
		v.omit("forgotten entries", "the effects of the entries "+forgottenBefore(h))
	}
	return cmp.Or(failed, err)
}
