package admin

import (
	"cmp"
	"context"
	"fmt"

	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/entry"
)

// Removing is how a consumer is to be removed. It converts from the one of package recovery.
type Removing struct {
	Note            string
	Abandon, DryRun bool
}

// Removed counts the Entries that went, and among them the Unfinished, and the OpenReviews that went with them.
type Removed struct{ Entries, Unfinished, OpenReviews int }

// Remove deletes a consumer's ledger, and closes its name.
func (o Operator) Remove(ctx context.Context, consumer string, how Removing) (Removed, error) {
	s, err := o.store(consumer)
	if err = cmp.Or(err, needNote(how.Note, how.DryRun)); err != nil {
		return Removed{}, err
	}
	left, err := s.Remains(ctx)
	switch {
	case err != nil || left.Removed:
	case left.Unsettled > 0:
		err = entry.NotAllowed("%s had an effect, or may have; let that finish, or decide it, first", text.Plural(left.Unsettled, "unfinished entry has", "unfinished entries have"))
	case left.Unfinished+left.OpenReviews > 0 && !how.Abandon:
		err = entry.NotAllowed("it has %s and %s; finish them, or abandon them (--abandon)",
			text.Plural(left.Unfinished, "unfinished entry", "unfinished entries"), text.Plural(left.OpenReviews, "open review", "open reviews"))
	case how.DryRun:
	case !left.Paused:
		// This cannot be undone, so a mistyped name must be typed twice.
		err = entry.NotAllowed("pause it first, with `onceward pause --consumer %s`", consumer)
	default:
		err = s.Retire(ctx, o.Name, how.Note)
	}
	if err == nil && !how.DryRun {
		err = s.DeleteAll(ctx)
	}
	if err != nil {
		return Removed{}, fmt.Errorf("removing consumer %s: %w", consumer, err)
	}
	return Removed{left.Entries, left.Unfinished, left.OpenReviews}, nil
}
