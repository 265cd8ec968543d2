package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// ReviewGroup is reviews that have one cause, as far as their reasons tell.
type ReviewGroup struct {
	Consumer string
	Kind     ReviewKind
	// Reason has a * where theirs hold an id, a number or a quoted value. It serves as a [ReviewFilter]'s.
	Reason          string
	ConsumerVersion string
	Count           int
	// FirstID is the oldest review of the group.
	FirstID        int64
	Oldest, Newest time.Time
}

// Reasons that differ only in their event's data must fall together, while an SQLSTATE or an HTTP
// status tells causes apart. Those two are glued to the word before them, which hides them from
// the pattern for numbers. A short request id is left, as it may be part of any word.
//
// The patterns are slow, so a query first sums the reviews by reasonWithoutRequest, and takes the cause of each sum.
const (
	reasonWithoutRequest = `CASE WHEN length(request_id) > 3 THEN replace(reason, request_id, '*') ELSE reason END`
	causeOfReason        = `replace(regexp_replace(regexp_replace(
		replace(replace(reason, 'SQLSTATE ', 'SQLSTATE_~_'), 'answered ', 'answered_~_'),
		'(: |against |not )"([^"\\]|\\.)*"', '\1*', 'g'),
		'(^|[^[:alnum:]_-])[[:alpha:]-]*[0-9]([[:alnum:].:-]*[[:alnum:]])?', '\1*', 'g'), '_~_', ' ')`
)

var selectReviewGroups = `
	WITH reasons AS (
		SELECT consumer, kind, consumer_version, count(*) AS n, min(id) AS id, min(opened_at) AS oldest, max(opened_at) AS newest,
			` + reasonWithoutRequest + ` AS reason
		FROM onceward.reviews` + whereReviews + ` GROUP BY 1, 2, 3, 8
	)
	SELECT consumer, kind, ` + causeOfReason + `,
		consumer_version, sum(n)::bigint, min(id), min(oldest), max(newest)
	FROM reasons GROUP BY 1, 2, 3, 4`

// ReviewGroups sums reviews up by consumer, kind, reason and the consumer's version, the largest group first.
// With [ErrShardDown] it returns the sums of the other shards.
func (l *Ledger) ReviewGroups(ctx context.Context, filter ReviewFilter) ([]ReviewGroup, error) {
	parts, err := collectAll(ctx, l, pgx.RowToStructByPos[ReviewGroup], selectReviewGroups, filter.args()...)
	byCause := map[ReviewGroup]ReviewGroup{}
	for _, part := range parts {
		cause := ReviewGroup{Consumer: part.Consumer, Kind: part.Kind, Reason: part.Reason, ConsumerVersion: part.ConsumerVersion}
		byCause[cause] = part.with(byCause[cause])
	}
	return slices.SortedFunc(maps.Values(byCause), func(a, b ReviewGroup) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.FirstID, b.FirstID))
	}), err
}

// with adds the reviews that have the same cause in other shards, which may be none.
func (g ReviewGroup) with(others ReviewGroup) ReviewGroup {
	if others.Count == 0 {
		return g
	}
	g.Count, g.FirstID = g.Count+others.Count, min(g.FirstID, others.FirstID)
	if others.Oldest.Before(g.Oldest) {
		g.Oldest = others.Oldest
	}
	if others.Newest.After(g.Newest) {
		g.Newest = others.Newest
	}
	return g
}

const (
	selectCause = `
		SELECT consumer, kind, consumer_version, ` + causeOfReason + `
		FROM (SELECT id, consumer, kind, consumer_version, ` + reasonWithoutRequest + ` AS reason FROM onceward.reviews) r`

	// Without MATERIALIZED, the planner would take the cause of each review, and not of each sum.
	selectMembers = `
		WITH reasons AS MATERIALIZED (
			SELECT ` + reasonWithoutRequest + ` AS reason, array_agg(id) AS ids, min(opened_at) AS oldest, max(opened_at) AS newest
			FROM onceward.reviews WHERE closed_at IS NULL AND consumer = $1 AND kind = $2 AND consumer_version = $3 GROUP BY 1
		)
		SELECT array_agg(id ORDER BY id), min(oldest), max(newest)
		FROM reasons, unnest(ids) AS id WHERE ` + causeOfReason + ` = $4 HAVING count(*) > 0`
)

// GroupOf returns the group of open reviews that have a review's cause, and their ids, oldest first. The review
// itself may be closed, and the group empty. It fails with [ErrNotFound] if there is no such review.
//
// These are exactly the reviews that [Ledger.ReviewGroups] counts. A filter by the group's Reason may choose more.
func (l *Ledger) GroupOf(ctx context.Context, reviewID int64) (g ReviewGroup, ids []int64, err error) {
	g, err = oneReview(ctx, l, func(row pgx.CollectableRow) (g ReviewGroup, err error) {
		err = row.Scan(&g.Consumer, &g.Kind, &g.ConsumerVersion, &g.Reason)
		return g, err
	}, selectCause, reviewID)
	if err != nil {
		return g, nil, err
	}
	members, err := collectAll(ctx, l, pgx.RowToStructByPos[struct {
		IDs            []int64
		Oldest, Newest time.Time
	}], selectMembers, g.Consumer, string(g.Kind), g.ConsumerVersion, g.Reason)
	for _, m := range members {
		part := g
		part.Count, part.FirstID, part.Oldest, part.Newest = len(m.IDs), m.IDs[0], m.Oldest, m.Newest
		g, ids = part.with(g), append(ids, m.IDs...)
	}
	slices.Sort(ids)
	return g, ids, err
}
