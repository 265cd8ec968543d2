package store

import (
	"context"
	"iter"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

// This file has how a statement finds its shard. A row that has a key is in its request's shard, and one that has
// none is in the first. What concerns a whole consumer, such as its positions and pauses, is in the main schema.
// One transaction can span several shards, so nothing outside the store needs to know of them.

const raiseWatermark = `SELECT onceward.raise_watermark($1, $2, $3)`

// Shards returns the ledger's.
func (s *Store) Shards(ctx context.Context) (pg.Shards, error) { return s.Schema.Shards(ctx, s.Pool) }

// eachShard calls do for each shard in turn, until one fails.
func (s *Store) eachShard(ctx context.Context, do func(pg.Shard) error) error {
	shards, err := s.Shards(ctx)
	for i := 0; err == nil && i < len(shards); i++ {
		err = do(shards[i])
	}
	return err
}

// reachEach is [Store.eachShard] for statements that go straight to the pool.
func (s *Store) reachEach(ctx context.Context, statements func(context.Context, pg.Shard) error) error {
	return s.eachShard(ctx, func(shard pg.Shard) error {
		return s.reach(ctx, pg.Shards{shard}, func(ctx context.Context) error { return statements(ctx, shard) })
	})
}

// sum adds up, over all shards, a query's one row of counts. Its $1 is the consumer, and it has no deadline.
func (s *Store) sum(ctx context.Context, query string, args []any, sums ...*int) error {
	return s.reachEach(ctx, func(ctx context.Context, shard pg.Shard) error {
		counts := make([]int, len(sums))
		err := s.Pool.QueryRow(ctx, shard.SQL(query), append([]any{s.Consumer}, args...)...).Scan(pg.Column(counts, func(n *int) any { return n })...)
		for i, n := range counts {
			*sums[i] += n
		}
		return err
	})
}

// shardOf returns a request's shard.
func (s *Store) shardOf(ctx context.Context, requestID string) (pg.Shard, error) {
	shards, err := s.Shards(ctx)
	if err != nil {
		return pg.Shard{}, err
	}
	return shards.Of(requestID), nil
}

func requestOfKey(k *event.Key) string            { return k.RequestID }
func requestOfEntry(e **entry.Entry) string       { return (*e).Key.RequestID }
func requestOfDelivery(d **entry.Delivery) string { return (*d).RequestID }
func itsName(name *string) string                 { return *name }

// queueIn is [Store.queue] for a statement about a shard's tables.
func (s *Store) queueIn(batch *pgx.Batch, shard pg.Shard, statement string, args ...any) *pgx.QueuedQuery {
	return batch.Queue(shard.SQL(statement), append([]any{s.Consumer}, args...)...)
}

// queueForKeys adds a query that takes keys as $2 to $4, once for each shard that has some.
func (t *Tx) queueForKeys(batch *pgx.Batch, query string, keys []event.Key, read func(pgx.Rows) error, more ...any) {
	for shard, keys := range pg.ByShard(t.shards, keys, requestOfKey) {
		batch.Queue(shard.SQL(query), t.store.keyArgs(keys, more...)...).Query(read)
	}
}

// queueForNames adds a query that takes the names of heads as $2, once for each shard that has some.
func (t *Tx) queueForNames(batch *pgx.Batch, query string, names []string, read func(pgx.Rows) error) {
	for shard, names := range pg.ByShard(t.shards, names, itsName) {
		t.store.queueIn(batch, shard, query, names).Query(read)
	}
}

// changing returns a request's shard, for a statement that changes it.
func (t *Tx) changing(requestID string) pg.Shard {
	shard := t.shards.Of(requestID)
	t.changed[shard.Number] = true
	return shard
}

// changesByShard is [pg.ByShard] for rows that are to be written.
func changesByShard[Row any](t *Tx, rows []Row, request func(*Row) string) iter.Seq2[pg.Shard, []Row] {
	return func(yield func(pg.Shard, []Row) bool) {
		for shard, part := range pg.ByShard(t.shards, rows, request) {
			t.changed[shard.Number] = true
			if !yield(shard, part) {
				return
			}
		}
	}
}

// queueWatermarks keeps the transaction from committing in a shard that has parted from the main schema, and lets
// later ones see if this commit is lost. It comes last, since a consumer's transactions take turns from there on.
func (t *Tx) queueWatermarks(batch *pgx.Batch) {
	if !t.shards.Sharded() {
		return
	}
	for _, shard := range t.shards {
		if t.changed[shard.Number] {
			queueWatermark(batch, shard, t.store.Consumer, t.ofCaller)
		}
	}
	clear(t.changed)
}

// queueWatermark raises one. A transaction that may stay open for long is ofCaller, and holds up none of the consumer's own.
func queueWatermark(batch *pgx.Batch, shard pg.Shard, consumer string, ofCaller bool) {
	slot := new(0)
	if ofCaller {
		slot = nil
	}
	batch.Queue(shard.SQL(raiseWatermark), consumer, shard.Number, slot).QueryRow(checked(func() error { return partedError{consumer, shard.Number} }, nil))
}
