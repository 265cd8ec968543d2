package published

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// Happening is one thing that the producer's tables say of an event.
type Happening struct {
	// Kind is enqueued, unsent, delayed, refused, discarded, republished or published.
	Kind string
	Sending
	Topic, EventID string
	// Revision is nil, and Operation empty, if the event has none.
	Revision  *int64
	Operation string
	// NotBefore is zero unless the event is delayed.
	NotBefore time.Time
	// Reason is the broker's. By and Note are a person's.
	Reason, By, Note string
	Erased           bool
}

// Each row of the three tables tells how the event came to the outbox, and where it is now. One
// statement reads them all, so an event that the relay moves meanwhile is seen once.
const selectHappenings = `
	WITH rows (id, topic, event_id, revision, operation, enqueued_at, republication, kind, at, topic_id, part, at_offset, not_before, reason, by, note, erased) AS (
		SELECT id, topic, event_id, revision, operation, enqueued_at, republication,
			CASE WHEN refusal IS NOT NULL THEN 'refused' WHEN not_before > now() THEN 'delayed' ELSE 'unsent' END, coalesce(refused_at, enqueued_at),
			'', NULL::int, NULL::bigint, not_before, coalesce(refusal, ''), '', '', false
		FROM onceward.outbox WHERE request_id = $1
		UNION ALL
		SELECT id, topic, event_id, revision, operation, enqueued_at, NULL, 'discarded', discarded_at,
			'', NULL, NULL, NULL, coalesce(refusal, ''), discarded_by, note, false
		FROM (
			SELECT * FROM onceward.discards WHERE $2::int = 0
			UNION ALL (SELECT * FROM onceward.discards ORDER BY id DESC LIMIT $2)) d WHERE request_id = $1
		UNION ALL
		SELECT id, topic, event_id, revision, operation, enqueued_at, republication, 'published', published_at,
			topic_id, record_partition, record_offset, NULL, '', '', '', erased
		FROM onceward.published WHERE request_id = $1)
	SELECT h.kind, h.at, h.topic_id, h.part, h.at_offset, e.topic, event_id, revision, operation, h.not_before, h.reason, h.by, h.note, erased
	FROM rows e LEFT JOIN onceward.republications r ON r.id = e.republication, LATERAL (VALUES
		(1, CASE WHEN e.republication IS NULL THEN 'enqueued' ELSE 'republished' END, enqueued_at, '', NULL, NULL, NULL, '',
			coalesce(r.republished_by, ''), coalesce(r.note, '')),
		(2, e.kind, e.at, e.topic_id, e.part, e.at_offset, e.not_before, e.reason, e.by, e.note)
	) h (n, kind, at, topic_id, part, at_offset, not_before, reason, by, note)
	ORDER BY h.at, e.id, h.n`

// Happenings lists what became of a request's events at their producer, oldest first.
// Unless discards is 0, it reads only so many of the discarded events, newest first.
func (l Log) Happenings(ctx context.Context, requestID string, discards int) ([]Happening, error) {
	return collect(ctx, l, l.Pool, func(row pgx.CollectableRow) (h Happening, _ error) {
		var (
			s         storedSending
			notBefore pgtype.Timestamptz
		)
		err := row.Scan(&h.Kind, &s.at, &s.topicID, &s.partition, &s.offset, &h.Topic, &h.EventID, &h.Revision, &h.Operation,
			&notBefore, &h.Reason, &h.By, &h.Note, &h.Erased)
		h.Sending, h.NotBefore = s.sending(), notBefore.Time
		return h, err
	}, selectHappenings, requestID, discards)
}

// HasMoreDiscards reports whether more than n discarded events are on record.
func (l Log) HasMoreDiscards(ctx context.Context, n int) (bool, error) {
	beyond, err := collect(ctx, l, l.Pool, pgx.RowTo[int64], `SELECT id FROM onceward.discards ORDER BY id DESC OFFSET $1 LIMIT 1`, n)
	return len(beyond) > 0, err
}
