package relay

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/base/wire"
)

const (
	// An ordinary event may have to wait for this many delayed ones.
	promoteLimit = 2000
	// bulkPatience is the deadline of a statement that may read or move many rows.
	bulkPatience = 40 * time.Second
)

const (
	eventColumns = `event_time, revision, topic, record_key, request_id, operation, event_id,
		type, source, content_type, producer_version, headers, payload`

	selectNewest = `SELECT coalesce(max(id), 0) FROM onceward.outbox`
	countRefused = `SELECT count(*) FROM onceward.outbox WHERE refusal IS NOT NULL`
	// A topic that some relay was refused is waiting, and not due.
	selectOldestSendable = `
		SELECT coalesce(min(id), 0) FROM onceward.outbox o WHERE id BETWEEN $2 AND $1 AND ` + sendable + `
			AND topic <> ALL (ARRAY(SELECT DISTINCT topic FROM onceward.outbox WHERE refusal IS NOT NULL AND NOT held))`

	selectPage = pageOf + `$2` + pageEnd
	// The listing before it in the transaction has left the ids.
	selectFirstPage = pageOf + `(SELECT current_setting('relay.first_page')::bigint[])` + pageEnd
	pageOf          = `
		SELECT id, ` + eventColumns + `
		FROM (
			SELECT *, sum(size) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) - size AS bytes_before
			FROM (
				SELECT *, octet_length(record_key) + coalesce(octet_length(headers), 0) + coalesce(octet_length(payload), 0) AS size
				FROM onceward.outbox WHERE id = ANY(`
	pageEnd = `::bigint[])
			) page
		) measured
		WHERE bytes_before < $1
		ORDER BY id`

	pinAndKeepPlan = pg.PinPlan + `, ` + pg.SetGeneric
	// A delete that a crash undoes costs only a repeat.
	beginSettling   = pinAndKeepPlan + `, set_config('synchronous_commit', 'off', true)`
	deletePublished = `DELETE FROM onceward.outbox WHERE id = ANY($1::bigint[])`
	markRefused     = `UPDATE onceward.outbox SET refusal = $2, held = $3, refused_at = coalesce(refused_at, now()) WHERE id = $1`

	// A delayed event joins its key's order by being enqueued anew. One relay does it at a time,
	// so that two events of one key join in the order of their times. One that a transaction is
	// withdrawing is passed over, since that may stay open for long.
	lockDelayed    = `SELECT pg_advisory_xact_lock(hashtextextended('delayed ' || $1, 0))`
	promoteDelayed = `
		WITH due AS (
			DELETE FROM onceward.outbox WHERE id = ANY (ARRAY(
				SELECT id FROM onceward.outbox WHERE not_before <= now() ORDER BY not_before, id LIMIT $1 FOR UPDATE SKIP LOCKED))
			RETURNING *)
		INSERT INTO onceward.outbox (` + eventColumns + `) SELECT ` + eventColumns + ` FROM due ORDER BY not_before, id`
)

type row struct {
	id      int64
	lane    lane
	eventID string
	record  event.Record
	// next is the following row of its key, and behind counts all those.
	next   *row
	behind int

	published bool
	failure   error
	// placed says that position is set. It is only for the published log, and only if the publisher gave one.
	placed   bool
	position event.Position
}

// lane is the events that keep their order.
type lane struct{ topic, key string }

func (r *row) refused() bool {
	return errors.Is(r.failure, ErrRecordRefused) || errors.Is(r.failure, ErrTopicRefused)
}

func (r *row) stallsTopic() bool { return r.failure != nil && !errors.Is(r.failure, ErrRecordRefused) }

// transact runs the batch as one transaction, in one round trip, so the server ends it without
// waiting for a client that froze. Every statement of the relay but a glance goes through here: at a stricter
// isolation level, one that had waited for a lock would not see what the lock's holder did.
func (r *Relay) transact(ctx context.Context, limit time.Duration, statements *pgx.Batch) error {
	var batch pgx.Batch
	batch.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
	batch.QueuedQueries = append(batch.QueuedQueries, statements.QueuedQueries...)
	batch.Queue(`COMMIT`)
	defer loop.Beat(ctx)
	return pg.Within(ctx, r.pool, min(limit, r.patience), func(ctx context.Context) error { return r.pool.SendBatch(ctx, &batch).Close() })
}

// queryValue returns the one value of a query's one row.
func queryValue[T any](ctx context.Context, r *Relay, query string, args ...any) (value T, err error) {
	var batch pgx.Batch
	batch.Queue(pg.PinPlan)
	batch.Queue(r.schema.SQL(query), args...).QueryRow(func(row pgx.Row) error { return row.Scan(&value) })
	err = r.transact(ctx, bulkPatience, &batch)
	return value, err
}

func (r *Relay) read(ctx context.Context, ids []int64) (page []*row, err error) {
	var batch pgx.Batch
	batch.Queue(pg.PinPlan)
	batch.Queue(r.schema.SQL(selectPage), batchBytes, ids).Query(pg.CollectInto(&page, scanRow))
	err = r.transact(ctx, bulkPatience, &batch)
	return page, err
}

func scanRow(from pgx.CollectableRow) (*row, error) {
	var (
		out      row
		e        event.Event
		revision pgtype.Int8
		headers  []byte
	)
	err := from.Scan(&out.id, &e.Time, &revision, &e.Topic, &e.RecordKey, &e.RequestID, &e.Operation,
		&e.ID, &e.Type, &e.Source, &e.ContentType, &e.ProducerVersion, &headers, &e.Payload)
	if err != nil {
		return nil, err
	}
	if e.Headers, err = wire.UnpackHeaders(headers); err != nil {
		return nil, fmt.Errorf("outbox row %d: %w", out.id, err)
	}
	e.Revision, e.OmitRevision = revision.Int64, !revision.Valid
	out.record = e.Record()
	out.lane, out.eventID = lane{e.Topic, string(out.record.Key)}, e.ID
	return &out, nil
}

func (r *Relay) settle(ctx context.Context, rows []*row) error {
	return r.transact(ctx, bulkPatience, r.settlement(ctx, rows))
}

// settlement deletes what was published, and marks what was refused. One event stands for a refused topic.
func (r *Relay) settlement(ctx context.Context, rows []*row) *pgx.Batch {
	var (
		published []int64
		held      []*row
		batch     pgx.Batch
		marked    = map[string]bool{}
	)
	batch.Queue(beginSettling)
	for _, row := range rows {
		switch {
		case row.published:
			published = append(published, row.id)
		case !row.refused(), row.stallsTopic() && marked[row.record.Topic]:
		default:
			batch.Queue(r.schema.SQL(markRefused), row.id, text.Storable(row.failure.Error(), 2000), !row.stallsTopic())
			if row.stallsTopic() {
				marked[row.record.Topic] = true
			} else {
				held = append(held, row)
			}
		}
	}
	if r.keepsLog() {
		r.queueKept(ctx, &batch, rows)
	} else {
		batch.Queue(r.schema.SQL(deletePublished), published)
	}
	if len(held) > 0 {
		r.log.ErrorContext(ctx, "the broker refused events, and their keys wait; see `onceward outbox list`",
			"events", len(held), "topic", held[0].record.Topic, "error", held[0].failure)
	}
	return &batch
}

// promoteDue enqueues some of the delayed events that are due, and notes whether there may be more.
func (s *session) promoteDue(ctx context.Context) error {
	var batch pgx.Batch
	batch.Queue(lockDelayed, s.schema.Name())
	batch.Queue(pg.PinPlan)
	batch.Queue(s.schema.SQL(promoteDelayed), promoteLimit).Exec(func(tag pgconn.CommandTag) error {
		s.moreDue = tag.RowsAffected() == promoteLimit
		return nil
	})
	s.promoted = time.Now()
	return s.transact(ctx, bulkPatience, &batch)
}

// oldestSendable looks at every relay's share. It returns 0 if nothing up to the horizon is due.
// from is its last answer, which spares it the delayed events before that.
func (s *session) oldestSendable(ctx context.Context, from int64) (int64, error) {
	return queryValue[int64](ctx, s.Relay, selectOldestSendable, s.horizon, from)
}
