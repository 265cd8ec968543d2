package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
)

// This file has how transactions that move no position can still be shown to have lasted.

// A database that has lost commits draws the same ids again, so the record must be the same too.
// An entry stands in for an audit row that was never written, as with keep_payloads.
const countReceipts = `
	SELECT count(*) FROM unnest($2::text[], $3::bigint[], $4::text[], $5::bigint[], $6::int[], $7::bigint[]) AS k (request, rev, op, id, part, at)
	WHERE coalesce(
		(SELECT (record_partition, record_offset) = (k.part, k.at) FROM onceward.deliveries WHERE (consumer, id) = ($1, k.id)),
		(SELECT delivery_id = k.id` + entryOfK + `))`

// No position has passed those records, so to deliver them again mends it.
var errReceiptMissing = errors.New("the database no longer has deliveries that it had just committed")

// Receipt is one audit row of a committed transaction.
type Receipt struct {
	id, offset int64
	partition  int32
	key        event.Key
	// request is that by which the row found its shard.
	request string
}

// Receipt returns one for a transaction that has stored records from a topic.
func (t *Tx) Receipt() (receipt Receipt, stored bool) {
	if len(t.Deliveries) == 0 {
		return receipt, false
	}
	d := t.Deliveries[0]
	return Receipt{d.ID, d.Record.Position.Offset, d.Record.Position.Partition, orZero(d.Key), requestOfAudit(&d)}, true
}

// Confirm fails unless the database holds the receipts. It fails with [ErrLost] unless it has reached the positions.
func (t *Tx) Confirm(ctx context.Context, reached map[Partition]int64, receipts []Receipt) error {
	var (
		batch     pgx.Batch
		found     int
		positions = map[Partition]Position{}
	)
	if len(reached) > 0 {
		t.store.queue(&batch, selectPositions).Query(func(rows pgx.Rows) error { return t.store.scanPositions(rows, positions) })
	}
	for shard, receipts := range pg.ByShard(t.shards, receipts, func(r *Receipt) string { return r.request }) {
		batch.Queue(shard.SQL(countReceipts), t.store.keyArgs(
			pg.Column(receipts, func(r *Receipt) event.Key { return r.key }),
			pg.Column(receipts, func(r *Receipt) int64 { return r.id }),
			pg.Column(receipts, func(r *Receipt) int32 { return r.partition }),
			pg.Column(receipts, func(r *Receipt) int64 { return r.offset }))...).QueryRow(addInto(&found))
	}
	if err := t.send(ctx, &batch); err != nil {
		return err
	}
	for p, offset := range reached {
		if at, stored := positions[p]; !stored || at.Next < offset {
			return lostPosition(p, offset)
		}
	}
	if found < len(receipts) {
		return errReceiptMissing
	}
	return nil
}

// AdvanceAfter has moves call [Tx.Advance], in a transaction that commits only if the database holds the receipts.
func (s *Store) AdvanceAfter(ctx context.Context, receipts []Receipt, moves func(*Tx)) error {
	return s.change(ctx, func(ctx context.Context, t *Tx) error {
		moves(t)
		return t.Confirm(ctx, nil, receipts)
	})
}
