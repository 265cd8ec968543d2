package store

import (
	"context"
	"crypto/sha256"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/ledger"
)

const (
	selectWrittenAt    = `SELECT record_time FROM onceward.reviews WHERE id = $1`
	selectOpenGap      = `SELECT id FROM onceward.reviews WHERE consumer = $1 AND kind = 'gap' AND` + isOpen + `AND topic = $2 AND strpos(reason, $3) > 0 LIMIT 1`
	selectNewestReview = `SELECT coalesce(max(id), 0) FROM onceward.reviews`
	lockOpenReviews    = `SELECT id, opened_at FROM onceward.reviews WHERE id = ANY ($1::bigint[]) AND` + isOpen + `ORDER BY id FOR UPDATE`
	resolveReviews     = `
		UPDATE onceward.reviews r SET closed_at = statement_timestamp(), resolution = v.resolution, decided_by = v.person, note = nullif(v.note, '')
		FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[]) AS v (id, resolution, person, note)
		WHERE r.id = ANY ($1::bigint[]) AND r.id = v.id`
	restateReviews = `
		UPDATE onceward.reviews r SET reason = v.reason FROM unnest($1::bigint[], $2::text[]) AS v (id, reason)
		WHERE r.id = ANY ($1::bigint[]) AND r.id = v.id AND r.removed IS NULL`
)

// ReviewAt is a review's id, with what finds its shard.
type ReviewAt struct {
	ID      int64
	request string
}

// Locate returns where a review is.
func Locate(r *ledger.Review) ReviewAt { return ReviewAt{r.ID, reviewsRequest(r.Kind, r.Key)} }

// What can be read of an invalid record depends on the day's settings, so its request must not choose its shard.
// The move has this rule in SQL, in migrations/copy.go.
func reviewsRequest(kind entry.ReviewKind, key *event.Key) string {
	if key == nil || kind == entry.ReviewInvalid {
		return pg.Keyless
	}
	return key.RequestID
}

// Verdict is a person's closing of a review.
type Verdict struct {
	Review     ReviewAt
	Resolution ledger.Resolution
	By, Note   string
	// NeverRan lets an invalid record through that is from before the horizon.
	NeverRan bool
}

// TakeReviews locks those of the reviews that are open, so that a rival waits and then finds them
// closed. It returns when each was opened.
func (t *Tx) TakeReviews(ctx context.Context, reviews []ReviewAt) (map[int64]time.Time, error) {
	var batch pgx.Batch
	opened := map[int64]time.Time{}
	for shard, reviews := range pg.ByShard(t.shards, reviews, func(r *ReviewAt) string { return r.request }) {
		batch.Queue(shard.SQL(lockOpenReviews), pg.Column(reviews, func(r *ReviewAt) int64 { return r.ID })).
			Query(eachRow(func(id int64, at time.Time) { opened[id] = at }))
	}
	return opened, t.send(ctx, &batch)
}

// Restate gives new reasons to invalid reviews that were taken, and stay open.
func (t *Tx) Restate(ctx context.Context, ids []int64, reasons []string) error {
	if len(ids) == 0 {
		return nil
	}
	var batch pgx.Batch
	batch.Queue(t.changing(pg.Keyless).SQL(restateReviews), ids, reasons)
	return t.send(ctx, &batch)
}

// Resolve closes a review that was taken.
func (t *Tx) Resolve(v Verdict) { t.verdicts = append(t.verdicts, v) }

// WrittenAt returns the timestamp of a review's record. It is zero if that had none, or the first release opened the review.
func (s *Store) WrittenAt(ctx context.Context, review ReviewAt) (time.Time, error) {
	var at pgtype.Timestamptz
	shard, err := s.shardOf(ctx, review.request)
	if err == nil {
		err = s.reach(ctx, pg.Shards{shard}, func(ctx context.Context) error {
			return s.Pool.QueryRow(ctx, shard.SQL(selectWrittenAt), review.ID).Scan(&at)
		})
	}
	return at.Time, err
}

// NewestReview returns the highest id so far, or 0. A review that is opened later has a higher one.
func (s *Store) NewestReview(ctx context.Context) (newest int64, err error) {
	err = s.reachEach(ctx, func(ctx context.Context, shard pg.Shard) error {
		var id int64
		err := s.Pool.QueryRow(ctx, shard.SQL(selectNewestReview)).Scan(&id)
		newest = max(newest, id)
		return err
	})
	return newest, s.Schema.Explain(err)
}

// FlagGap opens a gap review, unless one was ever opened for the same cause.
func (s *Store) FlagGap(ctx context.Context, p Partition, offset int64, cause, reason string) error {
	return s.change(ctx, func(_ context.Context, t *Tx) error {
		finding, digest := gapAt(p, offset, reason), sha256.Sum256([]byte("gap\x00"+cause))
		finding.Digest = digest[:]
		t.Flag(finding)
		return nil
	})
}

// GapIsOpen reports whether the topic has an open gap review whose reason holds the phrase.
func (s *Store) GapIsOpen(ctx context.Context, topic, phrase string) (bool, error) {
	shard, err := s.shardOf(ctx, pg.Keyless)
	if err != nil {
		return false, err
	}
	found, err := collect[struct{ ID int64 }](ctx, s, shard, selectOpenGap, topic, phrase)
	return len(found) > 0, err
}

func gapAt(p Partition, offset int64, reason string) entry.Finding {
	record := event.Record{Topic: p.Topic, Position: &event.Position{Partition: p.Number, Offset: offset}}
	return entry.Finding{Arrival: entry.Arrival{Record: record}, Kind: entry.ReviewGap, Reason: reason}
}
