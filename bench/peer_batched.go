package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
)

const insertManyProcessed = `INSERT INTO processed SELECT $1, unnest($2::text[]) ON CONFLICT DO NOTHING RETURNING message_id`

// batchedTuning is the settings of an inbox that is batched by hand, and keeps only ids.
type batchedTuning struct{ workers, batch int }

var (
	bestBatched    = batchedTuning{8, 2000}
	bestFarBatched = batchedTuning{4, 2000}

	handBatched = &side{name: "hand-batched", events: 2 * inboxPipelined.events, run: bestBatched.deliver}
)

func (b batchedTuning) String() string {
	return fmt.Sprintf("%d workers, batches of %d", b.workers, b.batch)
}

func (b batchedTuning) deliver(t *trial) figures {
	t.describe("Hand-batched inbox", "two round trips for a batch: BEGIN and one INSERT of the ids ON CONFLICT DO NOTHING RETURNING, "+
		"then the same business INSERTs and COMMIT, pipelined; it stores no payload and no audit trail, and one failure would fail its batch")
	t.describeTuning("Hand-batched inbox", b)
	db, events := t.withConnections(t.newDatabase(), b.workers), workload{}.events(0, t.events)
	t.exec(db, createProcessed)
	got := t.rate(func() {
		t.inParallel(b.workers, t.events, min(b.batch, (t.events+b.workers-1)/b.workers), func(ctx context.Context, from, to int) error {
			return handleBatch(ctx, db, events[from:to])
		})
	})
	t.must(handleBatch(t.ctx, db, events[:2])) // it must skip repeats, as Onceward does
	t.checkInvoices(db, 0, t.events)
	return got
}

func handleBatch(ctx context.Context, db *database, events []event.Event) error {
	conn, err := db.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release() // the pool closes a connection that is left in a transaction

	ids, payloads := make([]string, len(events)), make(map[string][]byte, len(events))
	for i, e := range events {
		ids[i], payloads[e.ID] = e.ID, e.Payload
	}
	var claim, write pgx.Batch
	var claimed []string
	claim.Queue("BEGIN")
	claim.Queue(insertManyProcessed, consumerName, ids).Query(func(rows pgx.Rows) (err error) {
		claimed, err = pgx.CollectRows(rows, pgx.RowTo[string])
		return err
	})
	if err := conn.SendBatch(ctx, &claim).Close(); err != nil {
		return err
	}
	for _, id := range claimed {
		o, err := decodeOrder(payloads[id])
		if err != nil {
			return err
		}
		write.Queue(insertInvoice, o.Number, o.ID, o.Cents)
	}
	write.Queue("COMMIT")
	return conn.SendBatch(ctx, &write).Close()
}
