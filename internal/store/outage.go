package store

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
)

// This file has how the store does without a shard that is down. A statement that names one fails soon, with a
// [pg.DownError]. What can leave a shard out does so.

// reach runs statements on some shards. They must return the server's error as it is.
func (s *Store) reach(ctx context.Context, need pg.Shards, statements func(context.Context) error) error {
	shards, err := s.Shards(ctx)
	if err != nil {
		return err
	}
	return shards.Health(s.Pool).Reach(ctx, need, statements)
}

// reachBatch is [Store.reach] for the shards that a batch names.
func (s *Store) reachBatch(ctx context.Context, batch *pgx.Batch, send func(context.Context) error) error {
	shards, err := s.Shards(ctx)
	if err != nil {
		return err
	}
	return shards.Health(s.Pool).Reach(ctx, shards.NamedIn(batch, nil), send)
}

// WriteFor is [Store.Write] for a change that needs a request's shard.
func (s *Store) WriteFor(ctx context.Context, requestID string, dryRun bool, change func(context.Context, pgx.Tx) error) error {
	shard, err := s.shardOf(ctx, requestID)
	if err != nil {
		return err
	}
	return s.Write(ctx, dryRun, func(tx pgx.Tx) error {
		return s.reach(ctx, pg.Shards{shard}, func(ctx context.Context) error { return change(ctx, tx) })
	})
}

// read is [pg.Send] for a batch that may name shards.
func (s *Store) read(ctx context.Context, batch *pgx.Batch) error {
	return s.reachBatch(ctx, batch, func(ctx context.Context) error { return pg.Send(ctx, s.Pool, batch) })
}

// sendOn runs a batch that may name shards, with no deadline.
func (s *Store) sendOn(ctx context.Context, db session, batch *pgx.Batch) error {
	return s.reachBatch(ctx, batch, func(ctx context.Context) error { return db.SendBatch(ctx, batch).Close() })
}

// reach runs statements of the transaction, which needs every shard that it has named so far.
func (t *Tx) reach(ctx context.Context, statements func(context.Context) error, more ...pg.Shard) error {
	return t.shards.Health(t.store.Pool).Reach(ctx, append(more, t.named...), statements)
}

// shardsUp returns those that are not known to be down.
func (t *Tx) shardsUp() pg.Shards { return t.shards.Health(t.store.Pool).Up(t.shards) }

// anyShard is for what may be in any. It prefers one that the transaction needs anyway.
func (t *Tx) anyShard() pg.Shard { return slices.Concat(t.named, t.shardsUp(), t.shards)[0] }

// apartFromDown separates the keys whose shards are known to be down.
func (t *Tx) apartFromDown(keys []event.Key) (others, down []event.Key) {
	up := t.shardsUp()
	if len(up) == len(t.shards) {
		return keys, nil
	}
	isUp := func(k event.Key) bool { return up.Has(t.shards.Of(k.RequestID)) }
	return without(keys, func(k event.Key) bool { return !isUp(k) }), without(keys, isUp)
}

// Called remembers one of a transaction's writes in each shard. No shard's stands for another's, which may be down when it is to be checked.
func (s *Store) Called(ctx context.Context, began time.Time, fences iter.Seq2[event.Key, int]) {
	shards, _ := s.Shards(ctx) // The transaction has read them.
	var noted pg.Shards
	for key, fence := range fences {
		if shard := shards.Of(key.RequestID); !noted.Has(shard) {
			noted = append(noted, shard)
			s.Memory.called(shard.Number, key, fence, began)
		}
		if len(noted) == len(shards) {
			return
		}
	}
}

// callsToCheck returns those of the remembered calls that share a shard with the keys, and the latest unless its shard is down.
func (t *Tx) callsToCheck(calls []leasedCall, keys []event.Key) []leasedCall {
	if !t.shards.Sharded() || len(calls) == 0 {
		return calls
	}
	checked := t.shards.Having(requestsOf(keys)...)
	if latest := t.shards[calls[len(calls)-1].shard]; t.shardsUp().Has(latest) {
		checked = append(checked, latest)
	}
	return slices.DeleteFunc(calls, func(c leasedCall) bool { return !checked.Has(t.shards[c.shard]) })
}
