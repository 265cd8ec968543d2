package published

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// This file has the questions for which the log has no index. Each may read all of it, and so is asked seldom.

const (
	// The outbox has an event that the relay has sent and has yet to settle.
	selectHasTopic = `SELECT EXISTS (SELECT FROM onceward.published WHERE topic = $1) OR EXISTS (SELECT FROM onceward.outbox WHERE topic = $1)`
	// An event that has only a copy from that time on was first published before it.
	selectFirstSent = `
		SELECT DISTINCT ON (event_id) event_id, coalesce(copy_of, id), CASE WHEN copy_of IS NULL THEN published_at ELSE $1 END
		FROM onceward.published WHERE published_at >= $1 AND event_id = ANY ($2::text[])
		ORDER BY event_id, copy_of IS NOT NULL, published_at DESC`
)

// HasTopic reports whether this producer is known to write to a topic.
func (l Log) HasTopic(ctx context.Context, topic string) (has bool, err error) {
	err = l.Pool.QueryRow(ctx, l.Schema.SQL(selectHasTopic), topic).Scan(&has)
	return has, l.Schema.Explain(err)
}

// FirstSent finds the events with these ids that were sent from a time on, even as copies. A ref has only its
// ID and At, which is no earlier than that time.
func (l Log) FirstSent(ctx context.Context, since time.Time, eventIDs []string) (map[string]Ref, error) {
	if len(eventIDs) == 0 {
		return nil, nil
	}
	refs, err := collect(ctx, l, l.Pool, func(row pgx.CollectableRow) (r Ref, _ error) {
		err := row.Scan(&r.EventID, &r.ID, &r.At)
		return r, err
	}, selectFirstSent, since, eventIDs)
	byEvent := make(map[string]Ref, len(refs))
	for _, r := range refs {
		byEvent[r.EventID] = r
	}
	return byEvent, err
}
