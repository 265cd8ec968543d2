package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

// An imported entry has empty hashes, since its content was never seen.
const insertImported = `
	INSERT INTO onceward.entries (consumer, request_id, revision, operation, destination, reason, state, outcome,
		delivery_id, turn, attempts, event_id, fingerprint, digest, topic)
	SELECT $1, *, $6, 'RECORDED', 'SUCCEEDED', 0, 0, 0, '', '', '', '' FROM unnest($2::text[], $3::bigint[], $4::text[], $5::text[])
	ON CONFLICT ON CONSTRAINT one_entry_per_key DO NOTHING`

// Handled is work that other software has already done.
type Handled struct {
	Key         event.Key
	Destination string
}

func keyOfHandled(h *Handled) event.Key { return h.Key }

// Import records the work as having succeeded, in tx, and returns how many keys had no entry before.
func (s *Store) Import(ctx context.Context, tx pgx.Tx, shards pg.Shards, work []Handled, reason string) (added int, err error) {
	err = s.reach(ctx, shards.Having(requestsOf(pg.Column(work, keyOfHandled))...), func(ctx context.Context) (err error) {
		added, err = s.addImported(ctx, tx, shards, work, reason)
		return err
	})
	return added, s.Schema.Explain(err)
}

func (s *Store) addImported(ctx context.Context, tx pgx.Tx, shards pg.Shards, work []Handled, reason string) (added int, err error) {
	var claims pgx.Batch
	queueClaim(&claims, shards, s.Consumer, requestsOf(pg.Column(work, keyOfHandled)))
	if err := tx.SendBatch(ctx, &claims).Close(); err != nil {
		return 0, err
	}
	for shard, work := range pg.ByShard(shards, work, func(h *Handled) string { return h.Key.RequestID }) {
		tag, err := tx.Exec(ctx, shard.SQL(insertImported), s.keyArgs(pg.Column(work, keyOfHandled),
			pg.Column(work, func(h *Handled) string { return entry.Text(h.Destination) }), entry.Label(reason))...)
		if err != nil {
			return 0, err
		}
		var counts pgx.Batch
		s.queueIn(&counts, shard, addTallies, []string{measureRecorded}, []int64{tag.RowsAffected()})
		if shards.Sharded() {
			queueWatermark(&counts, shard, s.Consumer, true)
		}
		if err := tx.SendBatch(ctx, &counts).Close(); err != nil {
			return 0, err
		}
		added += int(tag.RowsAffected())
	}
	return added, nil
}
