package admin

import (
	"cmp"
	"context"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/ledger"
)

// Settlement is a row of a statement that stands for one entry's write.
type Settlement struct {
	entry.Sighting
	// ByRequest means that the row names only the request, and so would fit any other entry of it too.
	ByRequest bool
	DryRun    bool
}

// Settle records an unknown write as done. The ledger may have changed since the statement was
// compared with it, so the conditions are checked again under the request's lock. A refusal is an [entry.ErrNotAllowed].
func (o Operator) Settle(ctx context.Context, consumer string, key event.Key, s Settlement) error {
	return o.transact(ctx, consumer, []event.Key{key}, s.DryRun, func(tx *store.Tx) error {
		c, err := tx.CircumstancesOf(ctx, key)
		switch {
		case err != nil:
			return err
		case tx.Entry(key) == nil:
			return entry.NotAllowed("its entry is gone")
		case c.RanAgain:
			return entry.NotAllowed("it has had more than one run, and the row may be an earlier one's")
		case s.ByRequest && c.Entries > 1:
			return entry.NotAllowed("its request has another entry, and the row may be that one's")
		}
		if taken, err := tx.HasDestination(ctx, key, s.Destination); err != nil || taken {
			return cmp.Or(err, entry.NotAllowed("another entry already has the reference %.80q", s.Destination))
		}
		if _, err := tx.Settle(tx.Entry(key), o.Name, s.Sighting); err != nil || c.Review.ID == 0 {
			return err
		}
		_, err = tx.TakeReviews(ctx, []store.ReviewAt{c.Review})
		tx.Resolve(store.Verdict{Review: c.Review, Resolution: ledger.Resolution(entry.ChoseSucceeded), By: o.Name, Note: entry.Text(s.Note)})
		return err
	})
}
