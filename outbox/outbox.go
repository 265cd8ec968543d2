// Package outbox puts events in the caller's PostgreSQL transaction.
//
// An event exists if and only if that transaction commits. A relay then publishes it, at least
// once. Two events with one topic and record key first appear on the topic in the order in which
// they were enqueued, provided that the second was enqueued after the first committed or later
// in the same transaction.
//
// The transaction is pgx's, or with [EnqueueSQL] that of database/sql. The package links no Kafka client.
package outbox

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/tracing"
	"github.com/onceward/onceward/internal/base/wake"
	"github.com/onceward/onceward/internal/base/wire"
)

// Outbox holds what a service's events have in common. It works at its zero value.
type Outbox struct {
	// Schema is the PostgreSQL schema of Onceward's tables. The default is "onceward".
	Schema string
	// Source and ProducerVersion apply to events that name none.
	Source          string
	ProducerVersion string
}

// InvalidEventError reports an event that was refused. None of the call's events was enqueued,
// and the transaction is unharmed.
type InvalidEventError struct {
	// Index is the event's place among the call's events, from 0.
	Index int
	Err   error
}

// Error names the event by its index, and the cause.
func (e *InvalidEventError) Error() string {
	return fmt.Sprintf("event %d cannot be enqueued: %v", e.Index, e.Err)
}

// Unwrap returns Err.
func (e *InvalidEventError) Unwrap() error { return e.Err }

// Enqueue calls [Outbox.Enqueue] on the zero Outbox.
func Enqueue(ctx context.Context, tx pgx.Tx, events ...event.Event) error {
	return Outbox{}.Enqueue(ctx, tx, events...)
}

const (
	insertInto = `
		INSERT INTO onceward.outbox (event_time, revision, topic, record_key, request_id, operation, event_id,
			type, source, content_type, producer_version, headers, payload, not_before)`
	// Most transactions enqueue one event, for which arrays would cost more than the row.
	insertOne = insertInto + ` VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)`
	// Ids are drawn in the order of the rows, which is the order in which the relay sends them.
	insertMany = insertInto + `
		SELECT * FROM unnest($1::timestamptz[], $2::bigint[], $3::text[], $4::bytea[], $5::text[], $6::text[], $7::text[],
			$8::text[], $9::text[], $10::text[], $11::text[], $12::bytea[], $13::bytea[], $14::timestamptz[])`
)

// Enqueue adds the events to tx, in order and in one round trip. They carry the trace in ctx, if any.
func (o Outbox) Enqueue(ctx context.Context, tx pgx.Tx, events ...event.Event) error {
	return o.enqueue(ctx, events, func(statement string, columns ...any) error {
		_, err := tx.Exec(ctx, statement, columns...)
		return err
	})
}

func (o Outbox) enqueue(ctx context.Context, events []event.Event, exec func(statement string, columns ...any) error) error {
	if len(events) == 0 {
		return nil
	}
	rows := make([]event.Event, len(events))
	traced := tracing.Headers(ctx)
	for i, e := range events {
		e.Headers = tracing.Continue(e.Headers, traced)
		rows[i] = o.withDefaults(e)
		if err := rows[i].Validate(); err != nil {
			return &InvalidEventError{Index: i, Err: err}
		}
	}
	schema := pg.Schema(o.Schema)
	statement := insertMany
	if len(rows) == 1 {
		statement = insertOne
	}
	err := exec(schema.SQL(statement),
		column(rows, func(e *event.Event) time.Time { return e.Time }),
		column(rows, func(e *event.Event) pgtype.Int8 { return pgtype.Int8{Int64: e.Revision, Valid: !e.OmitRevision} }),
		column(rows, func(e *event.Event) string { return e.Topic }),
		column(rows, func(e *event.Event) []byte { return e.RecordKey }),
		column(rows, func(e *event.Event) string { return e.RequestID }),
		column(rows, func(e *event.Event) string { return e.Operation }),
		column(rows, func(e *event.Event) string { return e.ID }),
		column(rows, func(e *event.Event) string { return e.Type }),
		column(rows, func(e *event.Event) string { return e.Source }),
		column(rows, func(e *event.Event) string { return e.ContentType }),
		column(rows, func(e *event.Event) string { return e.ProducerVersion }),
		column(rows, func(e *event.Event) []byte { return wire.PackHeaders(e.Headers) }),
		column(rows, func(e *event.Event) []byte { return e.Payload }),
		column(rows, func(e *event.Event) pgtype.Timestamptz {
			return pgtype.Timestamptz{Time: e.NotBefore, Valid: e.NotBefore.After(time.Now())}
		}),
	)
	if err != nil {
		return fmt.Errorf("enqueueing: %w", schema.Explain(err))
	}
	if slices.ContainsFunc(rows, func(e event.Event) bool { return !e.NotBefore.After(time.Now()) }) {
		wake.Relays(schema.Name())
	}
	return nil
}

// column returns an argument of insertOne or of insertMany.
func column[T any](rows []event.Event, pick func(*event.Event) T) any {
	if len(rows) == 1 {
		return pick(&rows[0])
	}
	return pg.Column(rows, pick)
}

func (o Outbox) withDefaults(e event.Event) event.Event {
	if e.ID == "" {
		e.ID = uuid.NewString()
	}
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	if len(e.RecordKey) == 0 {
		e.RecordKey = []byte(e.RequestID)
	}
	e.Source = cmp.Or(e.Source, o.Source)
	e.ProducerVersion = cmp.Or(e.ProducerVersion, o.ProducerVersion)
	return e
}
