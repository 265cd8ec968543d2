package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

// This file has how requests are forgotten. entry/horizon.go has what becomes of their records afterwards.
//
// The horizon is committed first, and a request is then deleted under its head. A delivery reads the
// horizon after it has taken that head. So it finds either the whole request, or a horizon that covers it.
//
// An entry can change only under its line's head too, so a line must outlast its entries. Whenever a request
// is kept until some time, so are its lines. And no line goes while a request is still to be looked at.
//
// A request's queue items are in the main schema, and its invalid reviews in the first shard. They are judged
// and deleted by statements of their own, under the same head and in the same transaction as the rest.

const (
	requestsPerStep, entriesPerStep = 200, 1000
	// A request with more entries than this stays, since no short transaction could delete it.
	mostEntriesToForget = 100_000

	keepHeads = `SELECT onceward.keep_heads($1, $2::text[], $3::timestamptz[])`

	selectOldestPublished = `SELECT now(), (SELECT min(published_at) FROM onceward.published)`

	horizonRow  = ` consumer = $1 AND feature = '` + string(entry.FeatureKeys) + `' `
	moveHorizon = `
		INSERT INTO onceward.features AS f (consumer, feature, horizon) VALUES ($1, '` + string(entry.FeatureKeys) + `', $2)
		ON CONFLICT ON CONSTRAINT feature_id DO UPDATE SET horizon = greatest(f.horizon, excluded.horizon) RETURNING horizon, since`

	ofName = ` consumer = $1 AND request_id = name `
	// Only the index of repeats has this order, so the planner does not take the primary key for as good.
	repeatsOfName = ofName + `AND` + isRepeat + `ORDER BY record_offset `

	// Listing takes rows that deliveries need, without their heads. So it must not wait long with them.
	giveWaySoon = `SELECT set_config('lock_timeout', '500ms', true)`
	// The audit rows that are left are all that tells of deliveries from before the consumer had a horizon.
	// A line counts as seen now, which is later than any request is to be looked at. $4 is when the first horizon was set.
	// Citus 13 garbles an INSERT that selects straight from a shard's tables.
	listHeads = `
		WITH page AS (SELECT request_id AS name FROM onceward.heads WHERE consumer = $1 AND request_id > $2 ORDER BY request_id LIMIT $3),
		seen AS MATERIALIZED (
			SELECT name, at FROM page, LATERAL (
				SELECT CASE WHEN name < ' ' THEN now() ELSE greatest('epoch', (
					SELECT max(greatest(updated_at, (SELECT record_time FROM onceward.deliveries WHERE consumer = $1 AND id = e.delivery_id)))
					FROM onceward.entries e WHERE` + ofName + `), (
					SELECT max(greatest(received_at, record_time)) FROM (SELECT * FROM onceward.deliveries WHERE` + repeatsOfName + `) d)) END OFFSET 0) last (at)),
		listed AS (
			INSERT INTO onceward.ages AS a (consumer, request_id, seen_at, look_at) SELECT $1, name, at, least(at, $4) FROM seen ORDER BY name
			ON CONFLICT ON CONSTRAINT one_age_per_head DO UPDATE SET seen_at = greatest(a.seen_at, excluded.seen_at), look_at = least(a.look_at, excluded.look_at))
		UPDATE onceward.retention SET listed_to = (SELECT max(name) FROM page HAVING count(*) = $3) WHERE consumer = $1 RETURNING listed_to IS NOT NULL`

	agedRequests = ` FROM onceward.ages WHERE consumer = $1 AND request_id >= ' ' AND look_at < $2 ORDER BY look_at `
	agedLines    = ` FROM onceward.ages WHERE consumer = $1 AND request_id < ' ' AND look_at < $2 AND (SELECT true` + agedRequests + `LIMIT 1) IS NULL ORDER BY look_at `

	// Each of these says when something last happened to a head, which is infinity while it must stay.
	// The outside keys of a mended entry's runs must never be used again, so its request stays too.
	forEachName   = ` FROM unnest($2::text[]) name, LATERAL (SELECT seen_at FROM onceward.ages WHERE` + ofName + `LIMIT 1) a`
	lastReviewed  = `SELECT max(coalesce(closed_at, 'infinity')) FROM onceward.reviews WHERE` + ofName
	judgeRequests = `
		SELECT name, least(greatest(now(), $3), CASE WHEN a.seen_at >= $3 THEN a.seen_at ELSE greatest(a.seen_at, e.at,
				(SELECT settles_at FROM onceward.heads WHERE` + ofName + `),
				(SELECT max(at) FROM onceward.history WHERE` + ofName + `),
				(` + lastReviewed + `)) END),
			e.entries, e.lines` + forEachName + `, LATERAL (
			SELECT max(CASE WHEN` + isUnfinished + `OR mend IS NOT NULL AND (commit_state IS NOT NULL OR mend ? 'outside') THEN 'infinity' ELSE updated_at END) AS at,
				count(*) AS entries, array_agg(DISTINCT line) FILTER (WHERE line IS NOT NULL) AS lines
			FROM onceward.entries WHERE` + ofName + `AND (a.seen_at < $3 OR ` + hasLines + `)) e`
	judgeReviews    = `SELECT name, least(greatest(now(), $3), at) FROM unnest($2::text[]) name, LATERAL (` + lastReviewed + `) r (at) WHERE at >= $3`
	judgeQueueItems = `
		SELECT name, greatest(now(), $3) FROM unnest($2::text[]) name, LATERAL (
			SELECT FROM onceward.queue_items WHERE` + ofName + `AND review_state = 'PENDING' AND superseded_by IS NULL LIMIT 1) q`
	judgeLines = `
		SELECT name, least(greatest(now(), $3), greatest(a.seen_at, (SELECT settles_at FROM onceward.heads WHERE` + ofName + `AND settles_at >= $3),
			(SELECT 'infinity'::timestamptz` + isInLine + `AND line = name ORDER BY turn LIMIT 1))), 0, NULL::text[]` + forEachName

	lookLater = `
		UPDATE onceward.ages target SET look_at = k.at
		FROM unnest($2::text[], $3::timestamptz[]) AS k (name, at), LATERAL (SELECT` + address + `FROM onceward.ages WHERE` + ofName + `LIMIT 1) found
		WHERE` + isFound

	forgetFirstDeliveries = `
		DELETE FROM onceward.deliveries target USING unnest($2::text[]) name,
			LATERAL (SELECT delivery_id AS id FROM onceward.entries WHERE` + ofName + `OFFSET 0) k, LATERAL (SELECT` + address + auditRowK + `) found
		WHERE` + isFound

	// The tallies from before the horizon are one row for each measure, so that totals still add up.
	addToOldest    = pg.InsertTallies + `SELECT $1, 'epoch', 0, measure, sum(n) FROM old GROUP BY measure` + pg.AddOnConflict
	countForgotten = `UPDATE onceward.features SET forgotten = forgotten + $2 WHERE` + horizonRow
	tallyOldest    = `WITH old AS (SELECT $2::text AS measure, $3::bigint AS n)` + addToOldest
	tallyHorizon   = pg.InsertTallies + `VALUES ($1, 'epoch', 0, '` + measureHorizon + `', $2)
		ON CONFLICT ON CONSTRAINT one_tally_per_backend DO UPDATE SET n = greatest(t.n, excluded.n)`
	forgetTallies = `
		WITH old AS (
			DELETE FROM onceward.tallies target USING (
				SELECT` + address + `FROM onceward.tallies
				WHERE` + eachMeasure + `AND minute > 'epoch' AND minute < ` + foldedBefore + ` - interval '1 hour' LIMIT $3) found
			WHERE` + isFound + `RETURNING target.*)` + addToOldest
	forgetReviews = `
		DELETE FROM onceward.reviews target USING (
			SELECT` + address + `FROM onceward.reviews WHERE consumer = $1 AND closed_at < $2 AND request_id IS NULL AND kind = 'invalid'
			ORDER BY closed_at LIMIT $3 FOR UPDATE SKIP LOCKED) found
		WHERE` + isFound
)

// lockAged returns the statement that locks the first $3 of some aged heads, and passes over those that are taken.
func lockAged(aged string) string {
	return `SELECT name FROM (SELECT request_id AS name` + aged + `OFFSET 0) a, LATERAL (
		SELECT FROM onceward.heads WHERE` + ofName + `FOR UPDATE SKIP LOCKED) h LIMIT $3`
}

// deleteNamed returns the statement that deletes some of a table's rows, for each name in $2.
func deleteNamed(table, where string) string {
	return `DELETE FROM onceward.` + table + ` target USING unnest($2::text[]) name, LATERAL (
		SELECT` + address + `FROM onceward.` + table + ` WHERE` + where + `OFFSET 0) found WHERE` + isFound
}

var (
	forgetItsReviews = deleteNamed("reviews", ofName)
	forgetHead       = []string{deleteNamed("ages", ofName), deleteNamed("heads", ofName)}
	// Pruning has taken nearly all audit rows by now. It takes any that have no entry later.
	forgetRequest = append([]string{
		forgetFirstDeliveries, deleteNamed("deliveries", repeatsOfName),
		deleteNamed("history", ofName), deleteNamed("runs", ofName), deleteNamed("places", ofName),
		forgetItsReviews, deleteNamed("queue_items", ofName), deleteNamed("entries", ofName),
	}, forgetHead...)
)

// noteSeen keeps the deliveries' requests and lines from being forgotten while the records are inside the horizon.
// That goes by a record's own time if a producer's clock is ahead, since a copy of it would look that young.
func (t *Tx) noteSeen(deliveries []*entry.Delivery) {
	if t.Horizon.IsZero() {
		return
	}
	t.seen = make(map[string]time.Time, len(t.Queues))
	for name := range t.Queues {
		t.seen[name] = t.Now
	}
	for _, d := range deliveries {
		if at := d.LatestTime(); d.RequestID != "" && at.After(t.seen[d.RequestID]) {
			t.seen[d.RequestID] = at
		}
	}
}

func (t *Tx) queueKeep(batch *pgx.Batch, until map[string]time.Time) {
	for shard, names := range pg.ByShard(t.shards, slices.Collect(maps.Keys(until)), itsName) {
		t.store.queueIn(batch, shard, keepHeads, names, pg.Column(names, func(name *string) time.Time { return until[*name] }))
	}
}

// queueClaim takes heads outside a delivery. Those of a consumer with a horizon count as seen now.
func queueClaim(batch *pgx.Batch, shards pg.Shards, consumer string, names []string) {
	for shard, names := range pg.ByShard(shards, names, itsName) {
		batch.Queue(shard.SQL(claimHeads), consumer, names)
		batch.Queue(shard.SQL(keepHeads), consumer, names, nil)
	}
}

// OldestPublished returns the database's time, and when the oldest event in the published log was sent. That is zero if it has none.
func (s *Store) OldestPublished(ctx context.Context) (now, oldest time.Time, err error) {
	var (
		batch pgx.Batch
		at    pgtype.Timestamptz
	)
	batch.Queue(s.Schema.SQL(selectOldestPublished)).QueryRow(func(row pgx.Row) error { return row.Scan(&now, &at) })
	err = pg.Send(ctx, s.Pool, &batch)
	return now, at.Time, s.Schema.Explain(err)
}

// Advance moves the horizon up to a time, which fences the consumer, and returns where it then is.
// The first time, it lists the heads that the consumer has in the shard. That comes before pruning, since it reads the audit rows.
func (w *Sweep) Advance(ctx context.Context, to time.Time) (horizon time.Time, err error) {
	var (
		listed bool
		since  time.Time
	)
	err = w.repeat(ctx, func(ctx context.Context, t *Tx, at turn) (bool, error) {
		var batch pgx.Batch
		w.Store.queue(&batch, moveHorizon, to).QueryRow(func(row pgx.Row) error { return row.Scan(&horizon, &since) })
		listed = at.listedTo == nil
		return false, t.send(ctx, &batch)
	})
	if err != nil || listed {
		return horizon, err
	}
	// A transaction that has not seen the horizon lists no head itself.
	if err := w.Store.awaitTransactions(ctx); err != nil {
		return horizon, err
	}
	return horizon, w.repeat(ctx, func(ctx context.Context, t *Tx, at turn) (more bool, err error) {
		var batch pgx.Batch
		if at.listedTo != nil && !t.Horizon.IsZero() {
			batch.Queue(giveWaySoon)
			t.changed[w.shard.Number] = true
			w.queue(&batch, listHeads, *at.listedTo, requestsPerStep, since).QueryRow(scanInto(&more))
			// The shard lists its heads only once, and from then on counts on there being a horizon.
			w.queue(&batch, tallyHorizon, t.Horizon.UnixMicro())
		}
		err = t.send(ctx, &batch)
		return more, err
	})
}

// Forget deletes the requests to which nothing has happened since the horizon. It follows [Sweep.Advance].
// Each step goes by the horizon that it reads itself, since a failover may have lost a later one.
func (w *Sweep) Forget(ctx context.Context) error {
	for _, next := range []step{
		w.forgetHeads(lockAged(agedRequests), judgeRequests, forgetRequest, true),
		w.forgetHeads(lockAged(agedLines), judgeLines, forgetHead, false),
		w.forgetRest,
	} {
		if err := w.repeat(ctx, next); err != nil {
			return err
		}
	}
	return nil
}

// agedHead is a request or a line that was due to be looked at.
type agedHead struct {
	Name     string
	ActiveAt time.Time
	Entries  int
	Lines    []string
}

func (w *Sweep) forgetHeads(lock, judge string, deletes []string, areRequests bool) step {
	s := w.Store
	return func(ctx context.Context, t *Tx, at turn) (bool, error) {
		horizon := t.Horizon
		if at.listedTo != nil {
			return false, ErrNotNow
		}
		var (
			locks, read, write pgx.Batch
			names, gone        []string
			heads, kept        []agedHead
		)
		w.queue(&locks, lock, horizon, requestsPerStep).Query(pg.CollectInto(&names, pgx.RowTo[string]))
		if err := t.send(ctx, &locks); err != nil || len(names) == 0 {
			return false, err
		}
		// This is a later statement than the locks, so it sees what their last holder wrote.
		w.queue(&read, judge, names, horizon).Query(pg.CollectInto(&heads, pgx.RowToStructByPos[agedHead]))
		keyless, wantedUntil := t.shards.Of(pg.Keyless), map[string]time.Time{}
		reviewsApart := areRequests && keyless.Number != w.shard.Number
		noteWanted := eachRow(func(name string, at time.Time) { wantedUntil[name] = later(wantedUntil[name], at) })
		if areRequests {
			s.queue(&read, judgeQueueItems, names, horizon).Query(noteWanted)
		}
		if reviewsApart {
			s.queueIn(&read, keyless, judgeReviews, names, horizon).Query(noteWanted)
		}
		if err := t.send(ctx, &read); err != nil {
			return false, err
		}
		entries, lines := 0, map[string]time.Time{}
		for _, h := range heads {
			if h.ActiveAt.Before(horizon) {
				h.ActiveAt = later(h.ActiveAt, wantedUntil[h.Name])
			}
			if h.Entries > mostEntriesToForget {
				h.ActiveAt = later(at.now, horizon)
			}
			switch {
			case !h.ActiveAt.Before(horizon):
				kept = append(kept, h)
				for _, line := range h.Lines {
					lines[line] = later(lines[line], h.ActiveAt)
				}
			case entries < entriesPerStep:
				gone, entries = append(gone, h.Name), entries+h.Entries
			}
		}
		t.queueKeep(&write, lines)
		t.changed[w.shard.Number] = true
		w.queue(&write, lookLater, pg.Column(kept, func(h *agedHead) string { return h.Name }), pg.Column(kept, func(h *agedHead) time.Time { return h.ActiveAt }))
		for _, statement := range deletes {
			w.queue(&write, statement, gone)
		}
		if reviewsApart {
			s.queueIn(&write, keyless, forgetItsReviews, gone).Exec(func(tag pgconn.CommandTag) error {
				t.changed[keyless.Number] = tag.RowsAffected() > 0
				return nil
			})
		}
		if entries > 0 {
			s.queue(&write, countForgotten, entries)
			w.queue(&write, tallyOldest, measureRecorded, -entries)
			w.queue(&write, tallyOldest, measureForgotten, entries)
		}
		// A request with no entry may have had a cancel, for which only the horizon now stands.
		if len(gone) > 0 {
			w.queue(&write, tallyHorizon, horizon.UnixMicro())
		}
		w.Forgotten += entries
		return len(names) == requestsPerStep || len(kept)+len(gone) < len(heads), t.send(ctx, &write)
	}
}

// forgetRest takes what belongs to no request.
func (w *Sweep) forgetRest(ctx context.Context, t *Tx, _ turn) (bool, error) {
	var (
		batch            pgx.Batch
		reviews, tallies int
	)
	w.queue(&batch, forgetReviews, t.Horizon, pg.PageSize).Exec(countInto(&reviews))
	w.queue(&batch, forgetTallies, t.Horizon, pg.PageSize).Exec(countInto(&tallies))
	err := t.send(ctx, &batch)
	t.changed[w.shard.Number] = reviews+tallies > 0
	return reviews == pg.PageSize || tallies > 0, err
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
