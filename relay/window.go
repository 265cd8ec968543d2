package relay

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
)

// defaultListLimit bounds the ids in memory, and the work of one listing. A longer backlog is listed in parts.
const defaultListLimit = 250_000

const (
	// A relay that is alone has every bucket, and need not hash.
	inBuckets = `(cardinality($1::int[]) = 64 OR get_byte(sha256(o.record_key), 0) % 64 = ANY($1))`
	sendable  = `o.not_before IS NULL AND NOT EXISTS (
		SELECT FROM onceward.outbox held
		WHERE held.held AND held.record_key = o.record_key AND held.topic = o.topic AND held.id <= o.id)`

	// After a crash, transaction ids are used again. The postmaster may have lived through it, but the statistics never do.
	serverLife = `pg_postmaster_start_time(), (SELECT stats_reset FROM pg_stat_bgwriter)`

	// What the last snapshot could not see: transactions begun since, and those under way then that have ended.
	// Rows that were restored from another cluster may have any higher id, and must not be read at every poll.
	withUnseen = `
		WITH unseen AS MATERIALIZED (
			SELECT id, topic, record_key, not_before FROM onceward.outbox
			WHERE xid >= pg_snapshot_xmax($5::text::pg_snapshot) AND xid < pg_snapshot_xmax(pg_current_snapshot())
			UNION ALL
			SELECT id, topic, record_key, not_before FROM onceward.outbox WHERE xid = ANY (ARRAY(
				SELECT xid FROM pg_snapshot_xip($5::text::pg_snapshot) xid WHERE pg_visible_in_snapshot(xid, pg_current_snapshot())))
		)`
	// All of this is one statement, so the ids are exactly what its snapshot sees.
	// It leaves the first of them to the next statement, which saves a round trip.
	listFrom = `
		SELECT pg_current_snapshot()::text,
			(SELECT concat_ws(' ', ` + serverLife + `, sum(hashint8extended(id, 0))) FROM onceward.outbox WHERE refusal IS NOT NULL AND held),
			current_setting('default_transaction_isolation') = 'serializable', set_config('relay.first_page', ids[:$6]::text, true) IS NULL, *
		FROM (SELECT ARRAY(SELECT id FROM `
	listWhere = ` o WHERE ` + inBuckets + ` AND topic <> ALL ($2::text[]) AND id <= $3 AND ` + sendable + ` ORDER BY id LIMIT $4) AS ids`
	// The offset keeps the ids from being worked out twice.
	listEnd = ` OFFSET 0) listed`

	listNew = withUnseen + listFrom + `unseen` + listWhere + `, NULL::bigint` + listEnd
	// A backlog is listed in parts. Each has some rows beyond the last, and what has committed late below that.
	// Its limit is on the rows that it reads, since any number of them may be waiting or another relay's.
	listPart = withUnseen + `, beyond AS MATERIALIZED (
			SELECT id, topic, record_key, not_before FROM onceward.outbox WHERE id > $7 AND id <= $3 ORDER BY id LIMIT $4
		)` + listFrom + `(SELECT * FROM unseen WHERE id <= $7 UNION ALL TABLE beyond)` + listWhere + `,
			(SELECT max(id) FROM beyond HAVING count(*) = $4)` + listEnd
	// With stale statistics the planner would read the whole backlog for each part, and sort it.
	followIndex = pg.PinPlan + `, ` + pg.SetUnsorted
)

// window finds the rows to send. While an old snapshot keeps vacuum away, reading from the oldest
// id walks every row deleted since. So it reads through the outbox once, and then asks only for what
// has committed since it last asked. It is never stored: transaction ids mean nothing in a restored database.
type window struct {
	// ids are listed and not yet sent, in order.
	ids []int64
	// All that snapshot saw, up to the id through, has been listed. Both are zero before the first listing.
	snapshot *string
	through  int64
	// listed is when the last listing began, and glances counts those since.
	listed  time.Time
	glances int
	// serializable says that a statement outside a transaction of ours would be, and so could fail a writer's.
	serializable bool
	// epoch changes when rows that a listing passed over may have become sendable: the set of
	// held events is different, or this is another server, or it has crashed.
	epoch string
	// held are the keys that were refused since the listing. Their ids are passed over, and listed again afterwards.
	held map[lane]bool
	// ahead, unless nil, is likely to be the next page.
	ahead *readPage
}

type readPage struct {
	ids  []int64
	rows []*row
}

// forget makes the next pass start from the oldest row.
func (w *window) forget() { *w = window{} }

// inParts reports that there are rows beyond those that were listed.
func (w *window) inParts() bool { return w.through < math.MaxInt64 }

func (w *window) hold(key lane) {
	if w.held == nil {
		w.held = map[lane]bool{}
	}
	w.held[key] = true
}

func (s *session) list(ctx context.Context) error {
	s.mu.Lock()
	stalled := slices.AppendSeq([]string{}, maps.Keys(s.stalled))
	if s.recovered || s.held != nil {
		s.recovered = false
		s.forget()
	}
	s.mu.Unlock()
	if s.snapshot == nil {
		if err := s.awaitSettled(ctx); err != nil {
			return err
		}
	}

	var batch pgx.Batch
	pin, query, args := pinAndKeepPlan, listNew, []any{s.buckets, stalled, s.horizon, s.listLimit, s.snapshot, min(s.batchSize, s.listLimit)}
	if s.inParts() {
		pin, query, args = followIndex, listPart, append(args, s.through)
	}
	batch.Queue(pin)
	next := window{listed: time.Now(), ahead: &readPage{}}
	var lastRead *int64
	batch.Queue(s.schema.SQL(query), args...).QueryRow(func(row pgx.Row) error {
		return row.Scan(&next.snapshot, &next.epoch, &next.serializable, nil, &next.ids, &lastRead)
	})
	batch.Queue(s.schema.SQL(selectFirstPage), batchBytes).Query(pg.CollectInto(&next.ahead.rows, scanRow))
	if err := s.keepingLease(ctx, func() error { return s.transact(ctx, bulkPatience, &batch) }); err != nil {
		return err
	}
	if s.snapshot != nil && next.epoch != s.epoch {
		s.forget()
		return s.list(ctx)
	}
	switch {
	case len(next.ids) == s.listLimit:
		next.through = next.ids[len(next.ids)-1]
	case lastRead != nil:
		next.through = *lastRead
	default:
		next.through = math.MaxInt64
	}
	next.ahead.ids = slices.Clone(next.ids[:min(len(next.ids), s.batchSize)])
	s.window = next
	return nil
}
