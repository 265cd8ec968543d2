package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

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

	// Rows are found one by one, since without statistics the planner may read all of the consumer's.
	auditRowK  = ` FROM onceward.deliveries WHERE consumer = $1 AND id = k.id LIMIT 1`
	auditAfter = `SELECT * FROM onceward.deliveries WHERE consumer = $1 AND id > $3 ORDER BY id LIMIT $4`

	// The last day keeps its minutes, for the charts. It takes those from $4 on.
	foldedBefore = `least($2, now() - interval '1 day')`
	foldTallies  = `
		WITH old AS (
			DELETE FROM onceward.tallies target USING (
				SELECT` + address + `FROM onceward.tallies
				WHERE` + eachMeasure + `AND minute >= $4 AND minute < ` + foldedBefore + ` AND backend <> 0 LIMIT $3) found
			WHERE` + isFound + `RETURNING target.*)` + pg.InsertTallies + `
		SELECT $1, date_bin('1 hour', minute, 'epoch'), 0, measure, sum(n) FROM old GROUP BY 2, 4 ORDER BY 2, 4` + pg.AddOnConflict

	// Naming the measures lets the index go straight to a time. Each step skips to the next one.
	eachMeasure = ` consumer = $1 AND measure = ANY (ARRAY(
		WITH RECURSIVE measures AS (
			SELECT '' COLLATE "C" AS name
			UNION ALL SELECT (SELECT measure FROM onceward.tallies WHERE consumer = $1 AND measure > name ORDER BY measure LIMIT 1)
			FROM measures WHERE name IS NOT NULL)
		SELECT name FROM measures WHERE name <> '')) `
)

// judgeAudit returns the query for the [auditAge] of some audit rows, with $2 as the cutoff.
//
// Entries are found through their audit rows, which are in the order of time and go with them.
// A review that is still wanted keeps its record's rows, and the payload that it differs from.
// An invalid record without a position is known by its request. Without that too, it could be that of any review that is not much later.
// A row without an entry can outlast a request that is forgotten, and then has no head to lock.
// Nor has an invalid record's row whose request is in another shard.
func judgeAudit(rows string) string {
	const (
		notYet       = `greatest(now(), $2)`
		wantedReview = `SELECT coalesce(r.closed_at, ` + notYet + `) FROM onceward.reviews r WHERE (r.closed_at IS NULL OR r.closed_at >= $2) AND `
	)
	return `
		SELECT d.id, coalesce(CASE WHEN d.received_at < $2 AND e.state IS NULL THEN (
				SELECT request_id FROM onceward.heads WHERE consumer = $1 AND request_id = d.request_id) ELSE d.request_id END, ''),
			d.received_at, coalesce(e.delivery_id = d.id, false),
			greatest(d.received_at, CASE WHEN d.received_at >= $2 THEN NULL
				WHEN d.disposition = 'INVALID' AND d.record_offset IS NULL AND d.request_id IS NOT NULL THEN (
					` + wantedReview + `(r.request_id, r.consumer) = (d.request_id, $1) AND r.revision IS NULL LIMIT 1)
				WHEN d.disposition = 'INVALID' THEN (` + wantedReview + `r.consumer = $1 AND r.kind = 'invalid' AND r.topic = d.topic
					AND coalesce(r.record_offset, -1) = coalesce(d.record_offset, -1) AND r.record_partition IS NOT DISTINCT FROM d.record_partition
					AND (d.record_offset IS NOT NULL OR r.opened_at < d.received_at + interval '1 hour') LIMIT 1)
				WHEN e.state <> 'RECORDED' THEN ` + notYet + `
				WHEN e.updated_at >= $2 THEN e.updated_at
				ELSE (` + wantedReview + `(r.request_id, r.consumer, r.revision, r.operation) = (d.request_id, $1, d.revision, d.operation) LIMIT 1) END)
		FROM (` + rows + `) d LEFT JOIN LATERAL (
			SELECT delivery_id, state, updated_at FROM onceward.entries
			WHERE d.received_at < $2 AND (consumer, request_id, operation, revision) = ($1, d.request_id, d.operation, d.revision) LIMIT 1) e ON true
		ORDER BY d.id`
}

var selectOld = judgeAudit(auditAfter)

var pruneDeliveries = `
	WITH gone AS (
		DELETE FROM onceward.deliveries target USING unnest($2::bigint[]) k (id), LATERAL (SELECT` + address + auditRowK + `) found
		WHERE` + isFound + `RETURNING request_id, operation, revision),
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

// count adds the rows that the cutoff prunes.
func (p *Pruned) count(page []auditAge, cutoff time.Time) {
	for _, row := range page {
		if row.Since.Before(cutoff) {
			p.Deliveries++
			if row.First {
				p.Entries++
			}
		}
	}
}

// auditAge is an audit row, as pruning sees it.
type auditAge struct {
	ID int64
	// RequestID is empty if there is no head to lock.
	RequestID  string
	ReceivedAt time.Time
	First      bool
	// Since is before the cutoff if the row can be pruned. If not, no cutoff up to it could prune the row.
	Since time.Time
}

// Prune drops what was closed longer ago than age, a page in each transaction. It calls progress
// after each, and returns what it has done even when it fails. A shard that fails does not stop the others.
func (s *Store) Prune(ctx context.Context, age time.Duration, dryRun bool, progress func(Pruned)) (done Pruned, err error) {
	var cutoff time.Time
	if err := s.Pool.QueryRow(ctx, selectCutoff, age).Scan(&cutoff); err != nil {
		return done, err
	}
	err = s.tryEachShard(ctx, func(ctx context.Context, shard pg.Shard) error {
		return s.pruneShard(ctx, shard, cutoff, dryRun, &done, progress)
	})
	return done, err
}

func (s *Store) pruneShard(ctx context.Context, shard pg.Shard, cutoff time.Time, dryRun bool, done *Pruned, progress func(Pruned)) (err error) {
	for after, more := int64(0), true; more; progress(*done) {
		rows, _ := s.Pool.Query(ctx, shard.SQL(selectOld), s.Consumer, cutoff, after, pg.PageSize) // CollectRows returns the error.
		page, err := pgx.CollectRows(rows, pgx.RowToStructByPos[auditAge])
		if err == nil && !dryRun && slices.ContainsFunc(page, func(row auditAge) bool { return row.Since.Before(cutoff) }) {
			page, err = s.prunePage(ctx, shard, cutoff, page)
		}
		if err != nil {
			return err
		}
		more = false
		for _, row := range page {
			after, more = row.ID, more || row.ReceivedAt.Before(cutoff)
		}
		done.count(page, cutoff)
	}
	var reviews int
	if dryRun {
		err = s.Pool.QueryRow(ctx, shard.SQL(countReviews), s.Consumer, cutoff).Scan(&reviews)
	} else if reviews, err = s.exhaustIn(ctx, shard, pruneReviews, cutoff, pg.PageSize); err == nil {
		_, err = s.exhaustIn(ctx, shard, foldTallies, cutoff, pg.PageSize, time.Time{})
	}
	done.Reviews += reviews
	return err
}

func (s *Store) prunePage(ctx context.Context, shard pg.Shard, cutoff time.Time, page []auditAge) ([]auditAge, error) {
	t, err := s.open(ctx, func(t *Tx) error { return t.prune(ctx, shard, cutoff, page) })
	if err != nil {
		return nil, err
	}
	defer t.Rollback(ctx)
	return page, t.Commit(ctx)
}

var selectAuditRows = judgeAudit(`SELECT d.* FROM unnest($3::bigint[]) k (id), LATERAL (SELECT *` + auditRowK + `) d`)

// prune locks the requests of the rows that seemed prunable, judges those again, and prunes them. It passes over
// requests that are being worked on, which the next pruning takes. Afterwards the page says which rows are gone.
func (t *Tx) prune(ctx context.Context, shard pg.Shard, cutoff time.Time, page []auditAge) error {
	var (
		keys  []event.Key
		ids   []int64
		rowOf = map[int64]*auditAge{}
	)
	for i := range page {
		if row := &page[i]; row.Since.Before(cutoff) {
			ids, rowOf[row.ID], row.Since = append(ids, row.ID), row, cutoff
			if row.RequestID != "" {
				keys = append(keys, event.Key{RequestID: row.RequestID})
			}
		}
	}
	if ids == nil {
		return nil
	}
	var (
		locks, batch pgx.Batch
		judged       []auditAge
	)
	t.queueLocks(&locks, skipLocked, keys)
	t.store.queueIn(&locks, shard, selectAuditRows, cutoff, ids).Query(pg.CollectInto(&judged, pgx.RowToStructByPos[auditAge]))
	if err := t.send(ctx, &locks); err != nil {
		return err
	}
	ids = nil
	for _, row := range judged {
		if row.RequestID == "" || t.Queues[row.RequestID] != nil {
			*rowOf[row.ID] = row
			if row.Since.Before(cutoff) {
				ids = append(ids, row.ID)
			}
		}
	}
	if err := t.keepFields(ctx, &batch, shard, ids); err != nil {
		return err
	}
	t.changed[shard.Number] = len(ids) > 0
	t.store.queueIn(&batch, shard, pruneDeliveries, ids)
	return t.send(ctx, &batch)
}

// exhaust is [Store.exhaustIn] for every shard.
func (s *Store) exhaust(ctx context.Context, statement string, args ...any) (total int, err error) {
	err = s.eachShard(ctx, func(shard pg.Shard) error {
		n, err := s.exhaustIn(ctx, shard, statement, args...)
		total += n
		return err
	})
	return total, err
}

// exhaustIn repeats a statement that takes a page of rows, until it finds none.
func (s *Store) exhaustIn(ctx context.Context, shard pg.Shard, statement string, args ...any) (total int, err error) {
	for {
		var (
			batch pgx.Batch
			n     int
		)
		s.queueIn(&batch, shard, statement, args...).Exec(countInto(&n))
		if err := s.Write(ctx, false, func(tx pgx.Tx) error { return s.sendOn(ctx, tx, &batch) }); err != nil || n == 0 {
			return total, err
		}
		total += n
	}
}

// tryEachShard is [Store.eachShard] for work that goes on past a shard that fails. Its error names each of those.
func (s *Store) tryEachShard(ctx context.Context, do func(context.Context, pg.Shard) error) error {
	shards, failed := s.Shards(ctx)
	for _, shard := range shards {
		err := s.Schema.Explain(s.reach(ctx, pg.Shards{shard}, func(ctx context.Context) error { return do(ctx, shard) }))
		if pg.UnlessDown(err) != nil && shards.Sharded() {
			err = fmt.Errorf("shard %d: %w", shard.Number, err)
		}
		if failed = errors.Join(failed, err); ctx.Err() != nil && failed != nil {
			break
		}
	}
	return failed
}
