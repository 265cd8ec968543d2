package store

import (
	"cmp"
	"context"
	"math"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/wire"
	"github.com/onceward/onceward/internal/entry"
)

// A batch's worth of larger records could fill the memory, so each is read when it is needed.
const maxPrefetchBytes = 16 << 10

const selectOriginals = `
	SELECT k.*, d.*, ` + wire.EntryRecord + forEachKey + `(
		SELECT * FROM onceward.entries
		WHERE` + hasKeyK + `AND coalesce(octet_length(payload), 0) + coalesce(octet_length(decoded), 0) + coalesce(octet_length(headers), 0) <= $5::int
		LIMIT 1) e LEFT JOIN LATERAL (
		SELECT record_partition, record_offset, record_time FROM onceward.deliveries WHERE consumer = $1 AND id = e.delivery_id LIMIT 1) d ON true`

// Original returns the record that made e. Its position and time come from the audit trail, since a decoder may use them.
func (t *Tx) Original(ctx context.Context, e *entry.Entry) (event.Record, error) {
	if e.Record == nil {
		var batch pgx.Batch
		t.queueOriginals(&batch, []event.Key{e.Key}, math.MaxInt32)
		if err := t.send(ctx, &batch); err != nil {
			return event.Record{}, err
		}
		// It may be large, and so is not kept.
		defer func() { e.Record = nil }()
	}
	if e.Record == nil {
		return event.Record{}, pgx.ErrNoRows
	}
	return *e.Record, nil
}

// queueOriginals gives the keys' entries their records, unless those are larger.
func (t *Tx) queueOriginals(batch *pgx.Batch, keys []event.Key, maxBytes int) {
	t.queueForKeys(batch, selectOriginals, keys, eachOriginal(func(key event.Key, r event.Record) { t.Entry(key).Record = &r }), maxBytes)
}

func eachOriginal(use func(event.Key, event.Record)) func(pgx.Rows) error {
	return func(rows pgx.Rows) error {
		var (
			key       event.Key
			stored    wire.Stored
			partition pgtype.Int4
			offset    pgtype.Int8
			at        pgtype.Timestamptz
		)
		columns := append([]any{&key.RequestID, &key.Revision, &key.Operation, &partition, &offset, &at}, stored.Columns()...)
		_, err := pgx.ForEachRow(rows, columns, func() error {
			r, err := stored.Record(key)
			r.Position, r.Time = pg.Position(partition, offset), at.Time
			use(key, r)
			return err
		})
		return err
	}
}

// Stored is [Tx.Original] without a transaction, for work that must not hold a lock.
func (s *Store) Stored(ctx context.Context, key event.Key) (record event.Record, err error) {
	shard, err := s.shardOf(ctx, key.RequestID)
	if err != nil {
		return record, err
	}
	var batch pgx.Batch
	batch.Queue(pg.PinPlan)
	missing := pgx.ErrNoRows
	batch.Queue(shard.SQL(selectOriginals), s.keyArgs([]event.Key{key}, math.MaxInt32)...).
		Query(eachOriginal(func(_ event.Key, r event.Record) { record, missing = r, nil }))
	err = pg.Send(ctx, s.Pool, &batch)
	return record, cmp.Or(err, missing)
}
