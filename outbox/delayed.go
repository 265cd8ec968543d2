package outbox

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
)

// Delayed is an event that waits in the outbox for its time.
type Delayed struct {
	// ID is the row's, for [Outbox.Cancel].
	ID                        int64
	Topic, RequestID, EventID string
	// Revision is nil, and Operation empty, if the event has none.
	Revision  *int64
	Operation string
	// Bytes is the payload's size.
	Bytes                 int
	EnqueuedAt, NotBefore time.Time
}

const (
	isDelayed     = ` not_before IS NOT NULL `
	selectDelayed = `
		SELECT id, topic, request_id, event_id, revision, operation, coalesce(octet_length(payload), 0), enqueued_at, not_before FROM onceward.outbox
		WHERE (not_before, id) > (coalesce($1::timestamptz, '-infinity'), $2) AND` + isDelayed + `AND ($3 = '' OR topic = $3) AND ($4 = '' OR request_id = $4)
		ORDER BY not_before, id LIMIT $5`
	withdrawDelayed = `
		DELETE FROM onceward.outbox
		WHERE request_id = $1 AND` + isDelayed + `AND topic = $2 AND revision IS NOT DISTINCT FROM $3 AND operation = $4 AND ($5 = '' OR event_id = $5)
			AND current_setting('ledger.muted', true) IS DISTINCT FROM $6`
	cancelDelayed = `
		WITH gone AS (DELETE FROM onceward.outbox WHERE id = $1 AND` + isDelayed + `RETURNING *),
		kept AS (
			INSERT INTO onceward.discards (` + keptColumns + `, discarded_by, note)
			SELECT ` + eventColumns + `, 'it was cancelled before its time', now(), true, $2, $3 FROM gone)
		SELECT EXISTS (SELECT FROM gone) OR EXISTS (SELECT FROM onceward.discards WHERE id = $1 AND` + isDelayed + `)`
)

// Delayed lists the events that wait for their time, the soonest first.
func (o Outbox) Delayed(ctx context.Context, pool *pgxpool.Pool, filter Filter) iter.Seq2[Delayed, error] {
	schema := pg.Schema(o.Schema)
	return pg.Pages(func(after Delayed) ([]Delayed, error) {
		// Planning for these very arguments lets a filter use its index.
		rows, _ := pool.Query(ctx, schema.SQL(selectDelayed), pgx.QueryExecModeExec, // CollectRows returns the error.
			pgtype.Timestamptz{Time: after.NotBefore, Valid: after.ID != 0}, after.ID, filter.Topic, filter.RequestID, pg.PageSize)
		page, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Delayed])
		return page, schema.Explain(err)
	})
}

// Withdraw calls [Outbox.Withdraw] on the zero Outbox.
func Withdraw(ctx context.Context, tx pgx.Tx, e event.Event) (inTime bool, err error) {
	return Outbox{}.Withdraw(ctx, tx, e)
}

// Withdraw removes the delayed events that have e's topic and key, and its ID if that is set. If tx
// commits, they are never sent. So a delayed event serves as a timer.
//
// It is in time if it found one. Otherwise the event is sent or on its way, or was withdrawn before,
// or was never committed. A handler finds none in a later run whose own events are dropped.
func (o Outbox) Withdraw(ctx context.Context, tx pgx.Tx, e event.Event) (inTime bool, err error) {
	if err := e.Validate(); err != nil {
		return false, fmt.Errorf("no such event can have been enqueued: %w", err)
	}
	schema := pg.Schema(o.Schema)
	// A plan that was cached while the outbox was small would read all of it.
	tag, err := tx.Exec(ctx, schema.SQL(withdrawDelayed), pgx.QueryExecModeExec,
		e.RequestID, e.Topic, pgtype.Int8{Int64: e.Revision, Valid: !e.OmitRevision}, e.Operation, e.ID, schema.Name())
	if err != nil {
		return false, fmt.Errorf("withdrawing: %w", schema.Explain(err))
	}
	return tag.RowsAffected() > 0, nil
}

// Cancelling says who withdraws a delayed event, and why.
type Cancelling struct {
	By, Note string
	// DryRun changes nothing.
	DryRun bool
}

// Cancel is a person's [Outbox.Withdraw] of the event with an ID that [Outbox.Delayed] gave. It
// moves the event to the table of discards. It is in time if it did so, now or before.
func (o Outbox) Cancel(ctx context.Context, pool *pgxpool.Pool, id int64, c Cancelling) (inTime bool, err error) {
	if strings.TrimSpace(c.By) == "" {
		return false, errors.New("a cancel needs a name, for the record")
	}
	schema := pg.Schema(o.Schema)
	tx, err := pool.BeginTx(ctx, pg.Durable())
	if err != nil {
		return false, err
	}
	defer pg.Rollback(ctx, tx)
	err = tx.QueryRow(ctx, schema.SQL(cancelDelayed), id, text.Storable(c.By, 512), text.Storable(c.Note, 4000)).Scan(&inTime)
	if err == nil && !c.DryRun {
		err = tx.Commit(ctx)
	}
	return inTime && err == nil, schema.Explain(err)
}
