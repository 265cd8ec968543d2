package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

// A consumer's row in the table of features fences it off from the first release, and tells a
// program that lacks its code what the consumer does. No row is ever removed.

const (
	featuresUsed       = `ARRAY(SELECT feature FROM onceward.features WHERE consumer = $1)`
	featuresAndHorizon = ` array_agg(feature), max(horizon) FROM onceward.features WHERE consumer = $1`
	insertFeatures     = `INSERT INTO onceward.features (consumer, feature) SELECT $1, unnest($2::text[]) ON CONFLICT DO NOTHING`
)

// Declare stores the features of this process's settings, and returns all that the consumer has used.
func (s *Store) Declare(ctx context.Context) (used []entry.Feature, err error) {
	var batch pgx.Batch
	s.queueFeatures(&batch, s.Features)
	s.queue(&batch, `SELECT `+featuresUsed).QueryRow(scanInto(&used))
	if len(s.Features) == 0 {
		err = pg.Send(ctx, s.Pool, &batch)
	} else {
		err = s.send(ctx, &batch)
	}
	return used, err
}

func (s *Store) queueFeatures(batch *pgx.Batch, features []entry.Feature) {
	if len(features) > 0 {
		s.queue(batch, insertFeatures, pg.Column(features, func(f *entry.Feature) string { return string(*f) }))
	}
}

// noteFeatures takes those that are stored. It fences this program off from a later release's.
func (t *Tx) noteFeatures(stored []entry.Feature) error {
	if i := slices.IndexFunc(stored, func(f entry.Feature) bool { return !f.Known() }); i >= 0 {
		return fmt.Errorf("consumer %s uses a feature that this program does not know (%s); upgrade Onceward", t.store.Consumer, stored[i])
	}
	if slices.Contains(stored, entry.FeatureRemoved) {
		return fmt.Errorf("consumer %s: %w", t.store.Consumer, ErrRemoved)
	}
	t.features = stored
	t.Finishes = slices.Contains(stored, entry.FeatureFinish) || slices.Contains(t.store.Features, entry.FeatureFinish)
	t.Deltas = slices.Contains(stored, entry.FeatureChanges) || slices.Contains(t.store.Features, entry.FeatureChanges)
	return nil
}

// queueNewFeatures stores a feature together with the first change that rests on it.
func (t *Tx) queueNewFeatures(batch *pgx.Batch) {
	missing := slices.DeleteFunc(slices.Concat(t.store.Features, t.Uses), func(f entry.Feature) bool { return slices.Contains(t.features, f) })
	slices.Sort(missing)
	t.store.queueFeatures(batch, slices.Compact(missing))
}
