package relay

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/published"
)

const (
	// minKeep keeps a mistaken unit from having the relay do nothing but empty the log.
	minKeep        = time.Second
	rotateInterval = time.Minute
	topicIDTimeout = 2 * time.Second

	rotateLog = `SELECT onceward.rotate_published($1::interval, now())`
	// The log gets the rows that this statement deletes, and so none that an erasure has discarded meanwhile.
	// The ids are sorted, so width_bucket finds each one's place in the arrays. A join would copy every row once more.
	moveToLog = `
		WITH gone AS (` + deletePublished + `
			RETURNING ($2::int[])[width_bucket(id, $1)] AS record_partition, ($3::bigint[])[width_bucket(id, $1)] AS record_offset,
				id, copy_of, republication, enqueued_at, ` + eventColumns + `)
		INSERT INTO onceward.published (slot, published_at, topic_id, record_partition, record_offset, id, copy_of, republication,
			enqueued_at, ` + eventColumns + `)
		SELECT (SELECT slot FROM onceward.published_state), now(), $4, nullif(record_partition, -1), nullif(record_offset, -1), id, copy_of, republication,
			enqueued_at, event_time, revision, topic, record_key, request_id, operation, event_id, type, source, content_type, producer_version,
			CASE WHEN copy_of IS NULL THEN headers END, CASE WHEN copy_of IS NULL THEN payload END
		FROM gone`
)

// topicIdentifier is a publisher that can tell a topic from a later one of its name. Both Kafka drivers are one.
type topicIdentifier interface {
	TopicID(ctx context.Context, topic string) (string, error)
}

func (r *Relay) keepsLog() bool { return r.keep > 0 }

// rotate begins the log, and drops what has outlived it. It comes before a session publishes
// anything, so a role that lacks a grant sends no event that it could not settle.
func (s *session) rotate(ctx context.Context) error {
	if !s.keepsLog() || time.Since(s.rotated) < min(s.keep/6, rotateInterval) {
		return nil
	}
	var batch pgx.Batch
	batch.Queue(s.schema.SQL(rotateLog), s.keep)
	s.queueMove(&batch, "", nil)
	if err := s.keepingLease(ctx, func() error { return s.transact(ctx, bulkPatience, &batch) }); err != nil {
		return fmt.Errorf("preparing the log of published events: %w", pg.Advise(err))
	}
	s.rotated = time.Now()
	return nil
}

// withReceipts has the publisher set the position of each row that the broker acknowledges. first has each key's first row.
func (r *Relay) withReceipts(ctx context.Context, first []*row) context.Context {
	if !r.keepsLog() {
		return ctx
	}
	var mu sync.Mutex
	awaited := make(map[lane]*row, len(first))
	for _, row := range first {
		awaited[row.lane] = row
	}
	return published.WithReceipts(ctx, func(record event.Record, at event.Position) {
		mu.Lock()
		defer mu.Unlock()
		row := awaited[lane{record.Topic, string(record.Key)}]
		if row == nil || row.placed || row.eventID != record.Headers.EventID() {
			return
		}
		row.position, row.placed = at, true
		if row.next != nil {
			awaited[row.lane] = row.next
		}
	})
}

// queueKept moves the rows that were published from the outbox to the log.
func (r *Relay) queueKept(ctx context.Context, batch *pgx.Batch, rows []*row) {
	byTopic := map[string][]*row{}
	for _, row := range rows {
		if row.published {
			byTopic[row.record.Topic] = append(byTopic[row.record.Topic], row)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, topicIDTimeout)
	defer cancel()
	for topic, sent := range byTopic {
		r.queueMove(batch, r.topicID(ctx, topic), sent)
	}
}

// queueMove takes rows in the order of their ids.
func (r *Relay) queueMove(batch *pgx.Batch, topicID string, rows []*row) {
	ids, partitions, offsets := make([]int64, len(rows)), make([]int32, len(rows)), make([]int64, len(rows))
	for i, row := range rows {
		ids[i], partitions[i], offsets[i] = row.id, -1, -1
		if at := row.position; row.placed && at.Offset >= 0 {
			partitions[i], offsets[i] = at.Partition, at.Offset
		}
	}
	batch.Queue(r.schema.SQL(moveToLog), ids, partitions, offsets, topicID)
}

// topicID returns "" if it is not known. It asks after each batch, since an earlier topic's id
// would make an event that is on its way look lost.
func (r *Relay) topicID(ctx context.Context, topic string) string {
	identifier, ok := r.publisher.(topicIdentifier)
	if !ok {
		return ""
	}
	id, err := identifier.TopicID(ctx, topic)
	if err != nil {
		r.log.DebugContext(ctx, "events are kept without their topic's id", "topic", topic, "error", err)
		return ""
	}
	return id
}
