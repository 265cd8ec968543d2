package ledger

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

// Review is something that waits, or waited, for a person.
type Review struct {
	ID       int64
	Consumer string
	Kind     ReviewKind
	// Key is nil for a gap, and for a record with no usable identity.
	Key *event.Key
	// RequestID is the key's. An invalid record has one if that much of it could be read.
	RequestID string
	Reason    string
	// Diff lists the fields on which a conflict's two payloads disagree, up to 100.
	Diff []Difference
	// EventID, Topic and Position name the record that opened the review, as far as they are known.
	EventID         string
	Topic           string
	Position        *event.Position
	ConsumerVersion string
	OpenedAt        time.Time
	// RecordTime is the timestamp of the record that opened the review, or zero if that is not known.
	RecordTime time.Time
	// ClosedAt and Resolution are zero while the review is open.
	ClosedAt   time.Time
	Resolution Resolution
	// DecidedBy and Note are set if a person closed it.
	DecidedBy, Note string
	// Removed is set if the review's record and diff are gone.
	Removed Removal
}

// Difference is one field on which a delivery disagrees with the stored entry. Field is a path, such
// as lines[0].price, or empty for the payload as a whole. Stored and Received are the values as they
// were compared, in JSON and cut at 200 bytes. Each is empty where the field is absent.
type Difference = entry.Difference

// ReviewFilter chooses reviews. Its zero value is every open one.
type ReviewFilter struct {
	Consumer  string
	Kind      ReviewKind
	RequestID string
	// Reason is text that the reason must contain, in any letter case. A * in it stands for any text.
	Reason          string
	ConsumerVersion string
	// Since and Until bound when the review was opened. Until is not included.
	Since, Until time.Time
	// AfterID keeps only reviews with a higher id.
	AfterID int64
	// IncludeClosed adds the reviews that no longer wait.
	IncludeClosed bool
}

var whereReviews = `
	WHERE id > $1 AND ($2 = '' OR consumer = $2) AND ($3 = '' OR kind = $3) AND ($4 OR closed_at IS NULL)
		AND ($5 = '' OR request_id = $5) AND ($6 = '%%' OR reason ILIKE $6) AND ($7 = '' OR consumer_version = $7)
		AND ` + within("opened_at", 8)

var asLike = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`, "*", "%")

func (f ReviewFilter) args() []any {
	return []any{
		f.AfterID, f.Consumer, string(f.Kind), f.IncludeClosed, f.RequestID, "%" + asLike.Replace(f.Reason) + "%",
		f.ConsumerVersion, pg.TimeOrNull(f.Since), pg.TimeOrNull(f.Until),
	}
}

const selectReviews = `
	SELECT id, consumer, kind, request_id, revision, operation, reason, diff, event_id, topic, record_partition,
		record_offset, consumer_version, opened_at, closed_at, coalesce(resolution, ''),
		coalesce(decided_by, ''), coalesce(note, ''), coalesce(removed, ''), record_time
	FROM onceward.reviews`

func scanReview(row pgx.CollectableRow) (Review, error) {
	var (
		r               Review
		key             optionalKey
		partition       pgtype.Int4
		offset          pgtype.Int8
		closed, stamped pgtype.Timestamptz
	)
	err := row.Scan(&r.ID, &r.Consumer, &r.Kind, &key.requestID, &key.revision, &key.operation, &r.Reason, &r.Diff,
		&r.EventID, &r.Topic, &partition, &offset, &r.ConsumerVersion, &r.OpenedAt, &closed, &r.Resolution, &r.DecidedBy, &r.Note, &r.Removed, &stamped)
	r.Key, r.Position, r.ClosedAt = key.key(), pg.Position(partition, offset), closed.Time
	r.RequestID, r.RecordTime = key.requestID.String, stamped.Time
	return r, err
}

// Reviews lists reviews, oldest first.
func (l *Ledger) Reviews(ctx context.Context, filter ReviewFilter) iter.Seq2[Review, error] {
	return list(ctx, l, []string{filter.RequestID, pg.Keyless}, oldestFirst, func(shard pg.Shard, after Review) ([]Review, error) {
		page := filter
		page.AfterID = max(page.AfterID, after.ID)
		return collectIn(ctx, l, shard, scanReview, selectReviews+whereReviews+` ORDER BY id LIMIT $10`, append(page.args(), pg.PageSize)...)
	})
}

func oldestFirst(a, b Review) int { return cmp.Compare(a.ID, b.ID) }

// Review returns one review, or [ErrNotFound].
func (l *Ledger) Review(ctx context.Context, id int64) (Review, error) {
	return oneReview(ctx, l, scanReview, selectReviews, id)
}

// ReviewsByID returns those of the reviews that exist, open or closed, oldest first.
func (l *Ledger) ReviewsByID(ctx context.Context, ids []int64) ([]Review, error) {
	reviews, err := collectAll(ctx, l, scanReview, selectReviews+` WHERE id = ANY ($1::bigint[])`, ids)
	slices.SortFunc(reviews, oldestFirst)
	if len(reviews) == len(slices.Compact(slices.Sorted(slices.Values(ids)))) {
		// An id names one review, so a shard that is down has none of these.
		err = pg.UnlessDown(err)
	}
	return reviews, err
}

// ReviewedRecord returns the record that a conflict or an invalid review holds, without its
// position and time. A review of another kind holds none; see [Ledger.Original].
func (l *Ledger) ReviewedRecord(ctx context.Context, id int64) (event.Record, error) {
	return oneReview(ctx, l, scanRecord, `SELECT topic, record_key, payload, decoded, headers FROM onceward.reviews`, id)
}

// oneReview minds a shard that does not answer only if no other has the review.
func oneReview[T any](ctx context.Context, l *Ledger, scan pgx.RowToFunc[T], query string, id int64) (none T, err error) {
	shards, err := l.schema.Shards(ctx, l.pool)
	for _, shard := range shards {
		found, failed := collectIn(ctx, l, shard, scan, query+` WHERE id = $1`, id)
		if len(found) > 0 {
			return found[0], nil
		}
		err = cmp.Or(err, failed)
	}
	return none, cmp.Or(err, fmt.Errorf("review %d: %w", id, ErrNotFound))
}
