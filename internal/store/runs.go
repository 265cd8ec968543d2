package store

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/wire"
	"github.com/onceward/onceward/internal/entry"
)

// This file has how an entry's runs are put aside, and taken back.

const (
	recordColumns = `digest, fingerprint, event_id, event_type, record_key, headers, payload, decoded, fields, removed, implied`

	replaceRecord = `
		UPDATE onceward.entries SET (` + recordColumns + `) = ($5, $6, $7, nullif($8, ''), $9, $10, $11, $12, $13::text::jsonb, NULL, NULL) WHERE` + hasKey

	// The record that a run had is in the first row from its own on that has one.
	recordOfRun    = ` FROM onceward.runs WHERE` + hasKey + `AND run >= $5 AND digest IS NOT NULL ORDER BY run LIMIT 1`
	selectReplaced = `SELECT coalesce(decoded, payload)` + recordOfRun
	revertRecord   = `UPDATE onceward.entries SET (` + recordColumns + `) = (SELECT ` + recordColumns + recordOfRun + `) WHERE` + hasKey
	revertProgress = `UPDATE onceward.entries SET (progress, attempt_version) = (SELECT progress, attempt_version FROM onceward.runs WHERE` + hasKey + `AND run = $5) WHERE` + hasKey

	ownEvents       = ` FROM onceward.outbox WHERE xid = pg_current_xact_id()`
	selectLastEvent = `SELECT coalesce(max(id + 0), 0)` + ownEvents
	// Package outbox withdraws nothing from the schema that this names.
	setMuted         = `SELECT set_config('ledger.muted', $1, true)`
	deleteLastEvents = `DELETE` + ownEvents + ` AND id + 0 > $1`
)

// A run that stands is put aside again at each mend, and only its record can be new.
// Citus 13 garbles this statement if it selects straight from the entries, or if its CASE has an operand.
var insertRuns = `
	WITH past AS MATERIALIZED (
		SELECT request, rev, op, k.run, k.outcome, k.destination, k.reason,
			CASE WHEN state = 'RECORDED' THEN updated_at ELSE statement_timestamp() END, progress, attempt_version, record.*
		FROM unnest($2::text[], $3::bigint[], $4::text[], $5::int[], $6::text[], $7::text[], $8::text[], $9::boolean[])
				AS k (request, rev, op, run, outcome, destination, reason, with_record),
			LATERAL (SELECT state, updated_at, progress, attempt_version` + entryOfK + `) e
			LEFT JOIN LATERAL (SELECT ` + recordColumns + ` FROM onceward.entries WHERE` + hasKeyK + `AND with_record LIMIT 1) record ON true)
	INSERT INTO onceward.runs (consumer, request_id, revision, operation, run, outcome, destination, reason, ended_at, progress, attempt_version, ` + recordColumns + `)
	SELECT $1, * FROM past
	ON CONFLICT ON CONSTRAINT one_row_per_run DO UPDATE
	SET (` + recordColumns + `) = (excluded.` + strings.ReplaceAll(recordColumns, ", ", ", excluded.") + `) WHERE runs.digest IS NULL`

// queuePastRuns comes before the entries' updates, since it copies what those overwrite.
func (t *Tx) queuePastRuns(batch *pgx.Batch) {
	for shard, rows := range changesByShard(t, t.PastRuns, func(r *entry.PastRun) string { return r.Entry.Key.RequestID }) {
		batch.Queue(shard.SQL(insertRuns), t.store.keyArgs(
			pg.Column(rows, func(r *entry.PastRun) event.Key { return r.Entry.Key }),
			pg.Column(rows, func(r *entry.PastRun) int { return r.Number }),
			pg.Column(rows, func(r *entry.PastRun) string { return string(r.Outcome) }),
			pg.Column(rows, func(r *entry.PastRun) string { return r.Destination }),
			pg.Column(rows, func(r *entry.PastRun) string { return r.Reason }),
			pg.Column(rows, func(r *entry.PastRun) bool { return r.WithRecord }),
		)...)
	}
	for _, e := range t.Replaced {
		r := e.Record
		t.store.queueIn(batch, t.changing(e.Key.RequestID), replaceRecord, e.Key.RequestID, e.Key.Revision, e.Key.Operation, e.Digest[:], e.Fingerprint[:], e.EventID, e.Type,
			r.Key, wire.PackHeaders(r.Headers), r.Value, r.Decoded, pgtype.Text{String: string(e.Fields), Valid: e.Fields != nil})
	}
}

// queueReverts comes after them, since only a finished entry may have a record that was pruned.
func (t *Tx) queueReverts(batch *pgx.Batch) {
	for _, e := range t.Reverted {
		args := []any{e.Key.RequestID, e.Key.Revision, e.Key.Operation, e.Mend.Stands}
		t.store.queueIn(batch, t.changing(e.Key.RequestID), revertProgress, args...)
		if e.Mend.Changed {
			t.store.queueIn(batch, t.changing(e.Key.RequestID), revertRecord, args...)
		}
	}
}

// LoadReplaced fills in the payload of e's run that stands, if that was another than its own.
func (t *Tx) LoadReplaced(ctx context.Context, e *entry.Entry) error {
	if e.Mend == nil || !e.Mend.Changed {
		return nil
	}
	var batch pgx.Batch
	t.store.queueIn(&batch, t.shards.Of(e.Key.RequestID), selectReplaced, e.Key.RequestID, e.Key.Revision, e.Key.Operation, e.Mend.Stands).QueryRow(scanInto(&e.Replaces))
	return t.send(ctx, &batch)
}

// Mute runs the user's code, and then takes back the events that it has enqueued. The code can withdraw
// no timer, since the one that it set in its place would be taken back too.
func (t *Tx) Mute(ctx context.Context, code func() error) error {
	var (
		before, after pgx.Batch
		last          int64
	)
	before.Queue(setMuted, t.store.Schema.Name())
	before.Queue(t.store.Schema.SQL(selectLastEvent)).QueryRow(scanInto(&last))
	if err := t.send(ctx, &before); err != nil {
		return err
	}
	if err := code(); err != nil {
		return err
	}
	if conn := t.db.Conn().PgConn(); conn.IsBusy() || conn.TxStatus() != 'T' {
		// The caller tells the code's own fault from this.
		return nil
	}
	after.Queue(t.store.Schema.SQL(deleteLastEvents), last)
	after.Queue(setMuted, "")
	return t.send(ctx, &after)
}
