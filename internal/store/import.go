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

// Import records the keys as having succeeded, in tx, and returns how many had no entry before.
func (s *Store) Import(ctx context.Context, tx pgx.Tx, keys []event.Key, destinations []string, reason string) (int, error) {
	var batch pgx.Batch
	s.queueClaim(&batch, s.Consumer, requestsOf(keys))
	if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
		return 0, s.Schema.Explain(err)
	}
	storable := pg.Column(destinations, func(d *string) string { return entry.Text(*d) })
	tag, err := tx.Exec(ctx, s.Schema.SQL(insertImported), s.keyArgs(keys, storable, entry.Label(reason))...)
	if err == nil {
		_, err = tx.Exec(ctx, s.Schema.SQL(addTallies), s.Consumer, []string{measureRecorded}, []int64{tag.RowsAffected()})
	}
	return int(tag.RowsAffected()), err
}
