package store

import (
	"context"
	"crypto/sha256"
	"time"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

const (
	// A review's digest depends on the record's position, or on the rules of its day. So a review is also found by its record.
	selectReviewed = `
		WITH alike AS MATERIALIZED (
			SELECT event_id, topic, removed, sha256(coalesce(payload, '')) AS content FROM onceward.reviews
			WHERE consumer = $1 AND kind IN ('invalid', 'conflict') AND event_id = ANY ($3::text[]))
		SELECT (SELECT true FROM onceward.reviews WHERE consumer = $1 AND digest = k.finding) IS NOT NULL
			OR EXISTS (SELECT FROM alike WHERE (event_id, topic) = (k.event, k.origin) AND (removed IS NOT NULL OR content = k.content))
		FROM unnest($2::bytea[], $3::text[], $4::text[], $5::bytea[]) WITH ORDINALITY AS k (finding, event, origin, content, n)
		ORDER BY n`
	selectFirstDelivery = `SELECT received_at FROM onceward.deliveries WHERE consumer = $1 ORDER BY id LIMIT 1`
)

// Suspect is a delivery that is no repeat of an entry. Finding is the digest of the review that it would open, or nil.
type Suspect struct {
	*entry.Delivery
	Finding []byte
}

// Reviewed reports, for each suspect, whether it has come before and was set aside as invalid or as a conflict.
func (s *Store) Reviewed(ctx context.Context, suspects []Suspect) ([]bool, error) {
	if len(suspects) == 0 {
		return nil, nil
	}
	answers, err := collect[struct{ Found bool }](ctx, s, selectReviewed,
		pg.Column(suspects, func(d *Suspect) []byte { return d.Finding }),
		pg.Column(suspects, func(d *Suspect) string { return entry.Label(d.Record.Headers.EventID()) }),
		pg.Column(suspects, func(d *Suspect) string { return d.Record.Topic }),
		pg.Column(suspects, func(d *Suspect) []byte { return new(sha256.Sum256(d.Record.Value))[:] }))
	return pg.Column(answers, func(a *struct{ Found bool }) bool { return a.Found }), err
}

// FirstDelivery returns the time of the oldest row in the audit trail, or zero.
func (s *Store) FirstDelivery(ctx context.Context) (time.Time, error) {
	first, err := collect[struct{ At time.Time }](ctx, s, selectFirstDelivery)
	if len(first) == 0 {
		return time.Time{}, err
	}
	return first[0].At, err
}
