package admin

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
)

// Prune drops the records, histories and audit rows of what was closed longer ago than age. It tells progress the totals as they grow.
func (o Operator) Prune(ctx context.Context, consumer string, age time.Duration, dryRun bool, progress func(store.Pruned)) (store.Pruned, error) {
	s, err := o.store(consumer)
	switch {
	case err != nil:
		return store.Pruned{}, err
	case age < 0:
		return store.Pruned{}, errors.New("the age to prune at is negative")
	case progress == nil:
		progress = func(store.Pruned) {}
	}
	if code := o.Consumers[consumer]; code != nil {
		s.Keep, s.Features = code.Keep(), code.Features()
	}
	return s.Prune(ctx, age, dryRun, progress)
}

// Erase scrubs a request's content, unless unfinished work needs it.
func (o Operator) Erase(ctx context.Context, e store.Erasure) (store.Erased, error) {
	s, err := o.store(cmp.Or(e.Consumer, "any"))
	if err = cmp.Or(err, event.Key{RequestID: e.RequestID, Operation: "any"}.Validate()); err != nil {
		return store.Erased{}, err
	}
	consumers := []string{e.Consumer}
	if e.Consumer == "" {
		if consumers, err = o.ledger().Consumers(ctx); err != nil {
			return store.Erased{}, err
		}
		// A removal leaves the review queue's items, and one that was interrupted leaves more.
		removed, err := s.RemovedConsumers(ctx)
		if err != nil {
			return store.Erased{}, err
		}
		consumers = slices.Compact(slices.Sorted(slices.Values(append(consumers, removed...))))
	}
	done, found, err := s.Erase(ctx, e, consumers, o.Name)
	switch {
	case err != nil:
		return store.Erased{}, err
	case len(found.Unfinished) > 0:
		first := found.Unfinished[0]
		return done, entry.NotAllowed("entry %s of consumer %s is %s, and needs its payload; let it finish, or decide its review", first.Key, first.Consumer, first.State)
	case found.Unsent > 0:
		return done, entry.NotAllowed("the outbox still holds %s of the request; let the relay send them, or discard what is unsent", text.Plural(found.Unsent, "event", "events"))
	}
	return done, nil
}

const importChunk = 2000

// Handled is work that other software has already done.
type Handled = store.Handled

// Imported counts the keys that were new to the ledger, and those that already had an entry.
type Imported struct{ New, Known int }

// Import records work as having succeeded, all of it or none.
func (o Operator) Import(ctx context.Context, consumer string, work iter.Seq2[Handled, error], dryRun bool) (imported Imported, err error) {
	s, err := o.store(consumer)
	if err != nil {
		return Imported{}, err
	}
	shards, err := s.Shards(ctx)
	if err != nil {
		return Imported{}, err
	}
	err = s.Write(ctx, dryRun, func(tx pgx.Tx) error {
		var chunk []Handled
		flush := func() error {
			n, err := s.Import(ctx, tx, shards, chunk, "imported by "+o.Name)
			imported, chunk = Imported{imported.New + n, imported.Known + len(chunk) - n}, nil
			return err
		}
		for h, err := range work {
			chunk = append(chunk, h)
			err = cmp.Or(err, h.Key.Validate())
			if err == nil && len(chunk) == importChunk {
				err = flush()
			}
			if err != nil {
				return err
			}
		}
		return flush()
	})
	if err != nil {
		return Imported{}, err
	}
	return imported, nil
}
