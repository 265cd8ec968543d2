package notify

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/ledger"
)

// reviewMark stands for the set of open reviews up to an id. The highest id alone would miss a lower one that commits later.
// The digest is a sum over the reviews that were seen, so the shards need not be read at one moment.
type reviewMark struct {
	through int64
	digest  string
}

const (
	// This reads only the index of open reviews.
	selectMarks = `
		SELECT coalesce(sum(hashint8extended(id, 0)) FILTER (WHERE id <= $1)::text, ''),
			coalesce(max(id), 0), coalesce(sum(hashint8extended(id, 0))::text, '')
		FROM onceward.reviews WHERE closed_at IS NULL`
	selectClosings = `SELECT id, closed_at FROM onceward.reviews WHERE id = ANY ($1::bigint[])`
)

// reviewCauses is what one look learnt of the reviews.
type reviewCauses struct {
	causes []cause
	// whole says that these are all the causes, and not only those of new reviews.
	whole bool
	mark  reviewMark
}

// reviews groups only the reviews after the mark, unless one below it has closed or appeared. Grouping is
// what costs. The new mark is read first, so a review that commits meanwhile is at worst seen twice.
func (w *watcher) reviews(ctx context.Context, old reviewMark, known map[causeID]note) (found reviewCauses, err error) {
	shards, err := w.schema.Shards(ctx, w.Pool)
	if err != nil {
		return found, err
	}
	var (
		batch  pgx.Batch
		digest string
		filter ledger.ReviewFilter
	)
	batch.Queue(pg.PinPlan)
	for _, shard := range shards {
		batch.Queue(shard.SQL(selectMarks), old.through).QueryRow(func(row pgx.Row) error {
			var (
				below string
				own   reviewMark
			)
			err := row.Scan(&below, &own.through, &own.digest)
			digest = addDigests(digest, below)
			found.mark = reviewMark{max(found.mark.through, own.through), addDigests(found.mark.digest, own.digest)}
			return err
		})
	}
	if err := w.readShards(ctx, shards, &batch); err != nil {
		return found, err
	}
	// With no mark, the causes of reviews that came and went between two marks are swept up too.
	found.whole = digest != old.digest || old.through == 0
	switch {
	case found.mark.through == 0, !found.whole && found.mark == old:
		return found, nil
	case !found.whole:
		filter.AfterID = old.through
	}
	groups, err := w.ledger.ReviewGroups(ctx, filter)
	if err != nil {
		return found, err
	}
	slices.SortStableFunc(groups, mostUrgentFirst)
	found.causes = pg.Column(groups, reviewCause)
	closings, err := w.closings(ctx, shards, found.causes, known)
	for i, g := range groups {
		c := &found.causes[i]
		before, told := known[c.causeID]
		if !told || before.witness == g.FirstID {
			continue
		}
		switch closed, exists := closings[before.witness]; {
		case exists && closed == nil:
			c.witness = before.witness
		default:
			// The cause went on if the group's oldest was opened before the witness closed. One with a lower id
			// was not yet committed at the last look, so a person may have seen the group empty.
			c.returned = !exists || closed.Before(g.Oldest) || g.FirstID < before.witness
		}
	}
	return found, err
}

// readShards runs a batch that needs them all. One may have gone down since the look began.
func (w *watcher) readShards(ctx context.Context, shards pg.Shards, batch *pgx.Batch) error {
	return shards.Health(w.Pool).Reach(ctx, shards, func(ctx context.Context) error { return w.Pool.SendBatch(ctx, batch).Close() })
}

// reviewsOfOtherShards is [watcher.reviews] while a shard is down. It finds new causes, and cannot tell that any has ended.
func (w *watcher) reviewsOfOtherShards(ctx context.Context, old reviewMark, known map[causeID]note) (reviewCauses, error) {
	groups, err := w.ledger.ReviewGroups(ctx, ledger.ReviewFilter{})
	slices.SortStableFunc(groups, mostUrgentFirst)
	causes := slices.DeleteFunc(pg.Column(groups, reviewCause), func(c cause) bool { return known[c.causeID].told })
	return reviewCauses{causes: causes, mark: old}, pg.UnlessDown(err)
}

// Money may have moved for an unknown write, so those come before larger groups.
func mostUrgentFirst(a, b ledger.ReviewGroup) int { return urgency[b.Kind] - urgency[a.Kind] }

// addDigests returns the digest of two sets of reviews together. That of none is empty.
func addDigests(a, b string) string {
	var x, y big.Int
	if _, ok := x.SetString(a, 10); !ok {
		return b
	}
	if _, ok := y.SetString(b, 10); !ok {
		return a
	}
	return x.Add(&x, &y).String()
}

var urgency = map[ledger.ReviewKind]int{ledger.ReviewUnknown: 2, ledger.ReviewLate: 1, ledger.ReviewGap: 1}

// closings returns when each witness that is no longer its group's first was closed, or nil if it is open.
func (w *watcher) closings(ctx context.Context, shards pg.Shards, causes []cause, known map[causeID]note) (map[int64]*time.Time, error) {
	var ids []int64
	for _, c := range causes {
		if before, told := known[c.causeID]; told && before.witness != c.witness {
			ids = append(ids, before.witness)
		}
	}
	closings := map[int64]*time.Time{}
	if len(ids) == 0 {
		return closings, nil
	}
	var (
		batch  pgx.Batch
		id     int64
		closed *time.Time
	)
	for _, shard := range shards {
		batch.Queue(shard.SQL(selectClosings), ids).Query(func(rows pgx.Rows) error {
			_, err := pgx.ForEachRow(rows, []any{&id, &closed}, func() error {
				closings[id], closed = closed, nil
				return nil
			})
			return err
		})
	}
	return closings, w.readShards(ctx, shards, &batch)
}

// A reason may quote a payload in any form, so a message takes only these codes from it.
var reasonCode = regexp.MustCompile(`\((SQLSTATE [0-9A-Z]{5})\)$|the (destination answered [1-5]\d\d)\b`)

func reviewCause(g *ledger.ReviewGroup) cause {
	sentence := fmt.Sprintf("Consumer %s has %s of kind %s", quote(g.Consumer), text.Plural(g.Count, "review", "reviews"), g.Kind)
	if code := reasonCode.FindStringSubmatch(g.Reason); code != nil {
		sentence += " (" + code[1] + code[2] + ")"
	}
	if g.ConsumerVersion != "" {
		sentence += ", from version " + quote(g.ConsumerVersion)
	}
	it := item{sentence + ".", fmt.Sprintf("review?id=%d", g.FirstID), fmt.Sprintf("review show %d", g.FirstID)}
	if g.Count > 1 {
		it.page, it.command = fmt.Sprintf("group?id=%d", g.FirstID), "review summary"+forConsumer(g.Consumer)+" --kind "+string(g.Kind)
	}
	hash := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", g.Consumer, g.Kind, g.ConsumerVersion, g.Reason))
	return cause{causeID: causeID{kindReview, fmt.Sprintf("%x", hash[:16])}, item: it, witness: g.FirstID}
}
