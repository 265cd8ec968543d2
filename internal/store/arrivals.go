package store

import (
	"context"
	"crypto/sha256"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

const (
	// A review's digest depends on the record's position, or on the rules of its day. So a review is also found by its record.
	selectReviewed = `
		WITH alike AS MATERIALIZED (
			SELECT event_id, topic, kind, removed, sha256(coalesce(payload, '')) AS content FROM onceward.reviews
			WHERE consumer = $1 AND kind IN ('invalid', 'conflict') AND event_id = ANY ($3::text[]))
		SELECT (SELECT true FROM onceward.reviews WHERE consumer = $1 AND digest = k.finding) IS NOT NULL
			OR EXISTS (SELECT FROM alike WHERE (event_id, topic) = (k.event, k.origin) AND removed IS NULL AND content = k.content),
			EXISTS (SELECT FROM alike WHERE (event_id, topic) = (k.event, k.origin) AND removed IS NOT NULL AND (kind = 'invalid' OR k.finding IS NOT NULL))
		FROM unnest($2::bytea[], $3::text[], $4::text[], $5::bytea[]) WITH ORDINALITY AS k (finding, event, origin, content, n)
		ORDER BY n`
	// A delivery is counted even if its audit row was pruned or never written. Old counts are by the hour.
	selectFirstDelivery = `
		SELECT min(at) FROM (
			(SELECT received_at FROM onceward.deliveries WHERE consumer = $1 ORDER BY id LIMIT 1)
			UNION ALL (
				SELECT minute + CASE backend WHEN 0 THEN interval '1 hour' ELSE interval '1 minute' END FROM onceward.tallies
				WHERE consumer = $1 AND measure = 'NEW' ORDER BY minute LIMIT 1)) known (at)
		HAVING count(*) > 0`

	// As for a redo, a line costs one reading of the consumer's entries.
	selectWorkSince = `
		SELECT request_id, revision, operation, coalesce(line, ''), event_id, written FROM (
			SELECT ` + workColumns + `AND request_id = ANY ($2::text[])
			UNION SELECT ` + workColumns + `AND cardinality($3::text[]) > 0 AND line = ANY ($3)) e,
			LATERAL coalesce((SELECT record_time FROM onceward.deliveries WHERE consumer = $1 AND id = e.delivery_id), created_at) written
		WHERE written >= $4`
	workColumns = `request_id, revision, operation, line, event_id, delivery_id, created_at FROM onceward.entries
		WHERE consumer = $1 AND (coalesce(outcome, 'SUCCEEDED') = 'SUCCEEDED' OR commit_state = 'COMMITTED') `
)

// Suspect is a delivery that is no repeat of an entry. Finding is the digest of the review that it would open, or nil.
type Suspect struct {
	*entry.Delivery
	Finding []byte
}

// SetAside says whether a suspect has come before, and was set aside as invalid or as a conflict.
type SetAside struct {
	// Perhaps means that a review has its event id, and no longer has a record. A producer can reuse an id.
	Surely, Perhaps bool
}

// Reviewed looks for the review of each suspect.
func (s *Store) Reviewed(ctx context.Context, suspects []Suspect) ([]SetAside, error) {
	if len(suspects) == 0 {
		return nil, nil
	}
	answers, err := collectAll[SetAside](ctx, s, selectReviewed,
		pg.Column(suspects, func(d *Suspect) []byte { return d.Finding }),
		pg.Column(suspects, func(d *Suspect) string { return entry.Label(d.Record.Headers.EventID()) }),
		pg.Column(suspects, func(d *Suspect) string { return d.Record.Topic }),
		pg.Column(suspects, func(d *Suspect) []byte { return new(sha256.Sum256(d.Record.Value))[:] }))
	if err != nil {
		return nil, err
	}
	// Each shard has answered for every suspect.
	found := make([]SetAside, len(suspects))
	for i, answer := range answers {
		own := &found[i%len(found)]
		own.Surely, own.Perhaps = own.Surely || answer.Surely, own.Perhaps || answer.Perhaps
	}
	return found, nil
}

// Work is an entry that has had an effect, or may yet have one.
type Work struct {
	event.Key
	Line, EventID string
	// WrittenAt is its record's time or, if that is not known, when the record came.
	WrittenAt time.Time
}

// WorkSince returns the work of some requests and lines whose records were written from a time on.
func (s *Store) WorkSince(ctx context.Context, since time.Time, requests, lines []string) (work []Work, err error) {
	err = s.reachEach(ctx, func(ctx context.Context, shard pg.Shard) error {
		// Planning for these very arguments keeps requests alone from costing what a line does.
		rows, _ := s.Pool.Query(ctx, shard.SQL(selectWorkSince), pgx.QueryExecModeExec, // CollectInto returns the error.
			s.Consumer, requests, append([]string{}, lines...), since)
		return pg.CollectInto(&work, pgx.RowToStructByPos[Work])(rows)
	})
	return work, s.Schema.Explain(err)
}

// FirstDelivery returns the earliest time by which a delivery is known to have come, or zero.
func (s *Store) FirstDelivery(ctx context.Context) (first time.Time, err error) {
	known, err := collectAll[struct{ At time.Time }](ctx, s, selectFirstDelivery)
	for _, k := range known {
		if first.IsZero() || k.At.Before(first) {
			first = k.At
		}
	}
	return first, err
}
