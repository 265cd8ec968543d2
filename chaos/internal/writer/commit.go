package writer

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/outbox"
)

const (
	retryDelay = 100 * time.Millisecond

	insertBusinessRow = `INSERT INTO transactions VALUES ($1, true)`
	// This waits for a transaction that is still committing, and leaves no way for it to commit later.
	settleBusinessRow = `
		INSERT INTO transactions VALUES ($1, false)
		ON CONFLICT (id) DO UPDATE SET id = excluded.id RETURNING committed`
	enqueueInSQL = `
		SELECT onceward.enqueue(topic => $1, request_id => $2, revision => $3, operation => $4,
			payload => $5::text, record_key => $6, event_id => $7)`
)

type outcome int

const (
	rolledBack outcome = iota
	committed
	unknown
)

// attempt runs the transaction once. A failure before COMMIT is as good as a rollback.
func attempt(ctx context.Context, tx pgx.Tx, t transaction) outcome {
	defer func() { _ = tx.Rollback(ctx) }()
	if _, err := tx.Exec(ctx, insertBusinessRow, t.id); err != nil {
		return rolledBack
	}
	if err := enqueue(ctx, tx, t.writes); err != nil || t.rollBack {
		return rolledBack
	}
	if err := tx.Commit(ctx); err != nil {
		return unknown
	}
	return committed
}

// enqueue uses the SQL function for a few events, and the library for more.
func enqueue(ctx context.Context, tx pgx.Tx, writes []check.Write) error {
	if len(writes) <= 3 {
		var batch pgx.Batch
		for _, w := range writes {
			batch.Queue(enqueueInSQL, w.Topic, w.Request, w.Revision, check.Operation, w.Payload, w.RecordKey, w.EventID)
		}
		return tx.SendBatch(ctx, &batch).Close()
	}
	events := make([]event.Event, len(writes))
	for i, w := range writes {
		events[i] = event.Event{
			Topic: w.Topic, RequestID: w.Request, Revision: w.Revision, Operation: check.Operation,
			Payload: []byte(w.Payload), RecordKey: []byte(w.RecordKey), ID: w.EventID,
		}
	}
	return outbox.Enqueue(ctx, tx, events...)
}

// begin waits out a database that is down.
func begin(ctx context.Context, db *pgxpool.Pool) (pgx.Tx, error) {
	for {
		if tx, err := db.Begin(ctx); err == nil || !loop.Sleep(ctx, retryDelay) {
			return tx, err
		}
	}
}

// resolve learns from the business row whether a transaction committed.
func resolve(ctx context.Context, db *pgxpool.Pool, t transaction) (found bool, err error) {
	for {
		if err = db.QueryRow(ctx, settleBusinessRow, t.id).Scan(&found); err == nil || !loop.Sleep(ctx, retryDelay) {
			return found, err
		}
	}
}
