package store

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
)

const (
	selectWithoutFields = `
		SELECT request, rev, op, e.* FROM (
			SELECT DISTINCT request_id, revision, operation FROM unnest($2::bigint[]) k (id), LATERAL (SELECT *` + auditRowK + `) d) k (request, rev, op), LATERAL (
			SELECT coalesce(decoded, payload) FROM onceward.entries
			WHERE` + hasKeyK + `AND removed IS NULL AND NOT coalesce(fields ?& $3::text[], false) LIMIT 1) e`
	addFields = `
		UPDATE onceward.entries target SET fields = k.fields::jsonb || coalesce(target.fields, '{}')
		FROM unnest($2::text[], $3::bigint[], $4::text[], $5::text[]) AS k (request, rev, op, fields), LATERAL (SELECT` + address + entryOfK + `) found
		WHERE` + isFound
)

// keepFields saves the kept fields of entries that were stored before the consumer kept them, since
// the deliveries with these ids are about to be pruned. If it has to look, it sends the batch and begins it anew.
func (t *Tx) keepFields(ctx context.Context, batch *pgx.Batch, shard pg.Shard, deliveries []int64) error {
	s := t.store
	if s.Keep == nil {
		return nil
	}
	var (
		key     event.Key
		payload []byte
		keys    []event.Key
		fields  []string
	)
	s.queueIn(batch, shard, selectWithoutFields, deliveries, slices.Collect(maps.Keys(s.Keep))).Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, []any{&key.RequestID, &key.Revision, &key.Operation, &payload}, func() error {
			keys, fields = append(keys, key), append(fields, string(s.Keep.Pick(payload)))
			return nil
		})
		return err
	})
	err := t.send(ctx, batch)
	*batch = pgx.Batch{}
	if len(keys) > 0 {
		batch.Queue(shard.SQL(addFields), s.keyArgs(keys, fields)...)
	}
	return err
}
