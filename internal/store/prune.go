package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
)

const (
	withoutRecord = `record_key = NULL, headers = NULL, implied = NULL, payload = NULL, decoded = NULL`

	selectCutoff = `SELECT now() - $1::interval`

	closedReviews = `onceward.reviews WHERE consumer = $1 AND closed_at < $2 AND removed IS NULL`
	countReviews  = `SELECT count(*) FROM ` + closedReviews
	pruneReviews  = `
		UPDATE onceward.reviews SET record_key = NULL, headers = NULL, payload = NULL, decoded = NULL, diff = NULL, removed = 'pruned'
		WHERE id = ANY (ARRAY(SELECT id FROM ` + closedReviews + ` LIMIT $3 FOR UPDATE SKIP LOCKED))`

	// Entries are found through their audit rows, which are in the order of time and go with them.
	// A review that is still wanted keeps its record's rows, and the payload that it differs from.
	// A row with a revision below 0 is of a stale record that has no entry.
	stillWanted = `(r.closed_at IS NULL OR r.closed_at >= $2) LIMIT 1`
	selectOld   = `
		SELECT d.id, coalesce(d.request_id, ''), d.received_at < $2, coalesce(e.delivery_id = d.id, false),
			d.received_at < $2 AND CASE d.disposition WHEN 'INVALID' THEN (
				SELECT true FROM onceward.reviews r WHERE r.consumer = $1 AND r.kind = 'invalid' AND r.topic = d.topic
					AND coalesce(r.record_offset, -1) = coalesce(d.record_offset, -1)
					AND r.record_partition IS NOT DISTINCT FROM d.record_partition AND ` + stillWanted + `) IS NULL
			ELSE (e.delivery_id IS NOT NULL OR d.revision < 0) AND (
				SELECT true FROM onceward.reviews r
				WHERE (r.request_id, r.consumer, r.revision, r.operation) = (d.request_id, $1, d.revision, d.operation) AND ` + stillWanted + `) IS NULL
			END
		FROM (SELECT * FROM onceward.deliveries WHERE consumer = $1 AND id > $3 ORDER BY id LIMIT $4) d LEFT JOIN LATERAL (
			SELECT delivery_id FROM onceward.entries
			WHERE (consumer, request_id, operation, revision) = ($1, d.request_id, d.operation, d.revision)
				AND state = 'RECORDED' AND updated_at < $2 LIMIT 1) e ON true
		ORDER BY d.id`

	// The last day keeps its minutes, for the charts.
	foldTallies = `
		WITH old AS (
			DELETE FROM onceward.tallies target USING (
				SELECT` + address + `FROM onceward.tallies
				WHERE consumer = $1 AND minute < least($2, now() - interval '1 day') AND backend <> 0 LIMIT $3) found
			WHERE` + isFound + `RETURNING target.*)
		INSERT INTO onceward.tallies AS t (consumer, minute, backend, measure, n)
		SELECT $1, date_bin('1 hour', minute, 'epoch'), 0, measure, sum(n) FROM old GROUP BY 2, 4 ORDER BY 2, 4
		ON CONFLICT ON CONSTRAINT one_tally_per_backend DO UPDATE SET n = t.n + excluded.n`
)

var pruneDeliveries = `
	WITH gone AS (DELETE FROM onceward.deliveries WHERE consumer = $1 AND id = ANY ($2::bigint[]) RETURNING request_id, operation, revision),
	k (request, op, rev) AS (SELECT DISTINCT * FROM gone), ` + dropRecords("NULL::jsonb") + `
	DELETE FROM onceward.history target
	USING k, LATERAL (SELECT` + address + `FROM onceward.history WHERE` + hasKeyK + `OFFSET 0) found WHERE` + isFound

// dropRecords returns the part of a WITH clause that prunes the entries k and their runs. It leaves each with this progress.
func dropRecords(progress string) string {
	pruned := ` target SET ` + withoutRecord + `, progress = ` + progress + `, removed = coalesce(removed, 'pruned')`
	isDue := `(removed IS NULL OR progress IS DISTINCT FROM ` + progress + `)`
	return `
		emptied AS (
			UPDATE onceward.entries` + pruned + `,
				attempt_version = coalesce(attempt_version, (SELECT consumer_version FROM onceward.deliveries WHERE consumer = $1 AND id = target.delivery_id))
			FROM k, LATERAL (SELECT` + address + entryOfK + `) found WHERE` + isFound + `AND ` + isDue + `),
		runs AS (
			UPDATE onceward.runs` + pruned + `
			FROM k, LATERAL (SELECT` + address + `FROM onceward.runs WHERE` + hasKeyK + `OFFSET 0) found WHERE` + isFound + `AND ` + isDue + `)`
}

// Pruned counts the entries and reviews that lost their records, and the audit rows that were deleted.
type Pruned struct{ Entries, Deliveries, Reviews int }

// auditAge is an audit row, as pruning sees it.
type auditAge struct {
	ID                   int64
	RequestID            string
	Old, First, Prunable bool
}

// Prune drops what was closed longer ago than age, a page in each transaction. It calls progress
// after each, and returns what it has done even when it fails.
func (s *Store) Prune(ctx context.Context, age time.Duration, dryRun bool, progress func(Pruned)) (done Pruned, err error) {
	var cutoff time.Time
	if err := s.Pool.QueryRow(ctx, selectCutoff, age).Scan(&cutoff); err != nil {
		return done, err
	}
	for after, more := int64(0), true; more; progress(done) {
		page, err := s.auditPage(ctx, s.Pool.Query, cutoff, after)
		if err == nil && !dryRun && slices.ContainsFunc(page, func(row auditAge) bool { return row.Prunable }) {
			page, err = s.prunePage(ctx, cutoff, after, page)
		}
		if err != nil {
			return done, s.Schema.Explain(err)
		}
		more = false
		for _, row := range page {
			after, more = row.ID, more || row.Old
			if row.Prunable {
				done.Deliveries++
			}
			if row.Prunable && row.First {
				done.Entries++
			}
		}
	}
	if dryRun {
		err = s.Pool.QueryRow(ctx, s.Schema.SQL(countReviews), s.Consumer, cutoff).Scan(&done.Reviews)
		return done, s.Schema.Explain(err)
	}
	done.Reviews, err = s.exhaust(ctx, pruneReviews, cutoff, pg.PageSize)
	if err == nil {
		_, err = s.exhaust(ctx, foldTallies, cutoff, pg.PageSize)
	}
	return done, err
}

type querier func(ctx context.Context, sql string, args ...any) (pgx.Rows, error)

func (s *Store) auditPage(ctx context.Context, query querier, cutoff time.Time, after int64) ([]auditAge, error) {
	rows, _ := query(ctx, s.Schema.SQL(selectOld), s.Consumer, cutoff, after, pg.PageSize) // CollectRows returns the error.
	return pgx.CollectRows(rows, pgx.RowToStructByPos[auditAge])
}

// prunePage locks the requests that seemed prunable, and judges the page again. It passes over
// those that are being worked on, which the next pruning takes.
func (s *Store) prunePage(ctx context.Context, cutoff time.Time, after int64, page []auditAge) ([]auditAge, error) {
	var keys []event.Key
	for _, row := range page {
		if row.Prunable && row.RequestID != "" {
			keys = append(keys, event.Key{RequestID: row.RequestID})
		}
	}
	t, err := s.open(ctx, func(t *Tx) (err error) {
		var batch pgx.Batch
		t.queueLocks(&batch, skipLocked, keys)
		if err = t.send(ctx, &batch); err == nil {
			page, err = s.auditPage(ctx, t.db.Query, cutoff, after)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	defer t.Rollback(ctx)
	var ids []int64
	for i := range page {
		row := &page[i]
		row.Prunable = row.Prunable && (row.RequestID == "" || t.Queues[row.RequestID] != nil)
		if row.Prunable {
			ids = append(ids, row.ID)
		}
	}
	var batch pgx.Batch
	if err := t.keepFields(ctx, &batch, ids); err != nil {
		return nil, err
	}
	s.queue(&batch, pruneDeliveries, ids)
	if err := t.send(ctx, &batch); err != nil {
		return nil, err
	}
	return page, t.Commit(ctx)
}

// exhaust repeats a statement that takes a page of rows, until it finds none.
func (s *Store) exhaust(ctx context.Context, statement string, args ...any) (total int, err error) {
	for {
		var tag pgconn.CommandTag
		err := s.Write(ctx, false, func(tx pgx.Tx) (err error) {
			tag, err = tx.Exec(ctx, s.Schema.SQL(statement), append([]any{s.Consumer}, args...)...)
			return err
		})
		if err != nil || tag.RowsAffected() == 0 {
			return total, err
		}
		total += int(tag.RowsAffected())
	}
}
