//go:build slow

package notify

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestReviewsThatCommitInAnyOrderAcrossShardsAreEachToldOnce(t *testing.T) {
	t.Parallel()
	r := rigOn(t, ClockedShardedDatabase(t))
	begin := func(shard int, reason string) pgx.Tx {
		tx := r.Tx()
		_, err := tx.Exec(t.Context(), r.Shards()[shard].SQL(insertReview), reason, 1)
		Must(t, err)
		return tx
	}
	slow := begin(2, "slow")
	Must(t, begin(3, "same").Commit(t.Context()))
	Must(t, begin(1, "same").Commit(t.Context()))
	Contains(t, r.look(), "1 thing", "2 reviews")
	Equal(t, r.Int("SELECT reviews_through FROM onceward.notifier"), 3)
	Equal(t, r.Strings("SELECT reviews_digest FROM onceward.notifier"), r.Strings("SELECT sum(hashint8extended(id, 0))::text FROM onceward.reviews"))

	Must(t, slow.Commit(t.Context()))
	Contains(t, r.later(), "1 thing", "review show 1")
	// The cause goes on in another shard than its first review's.
	r.settle("id = 2")
	Equal(t, r.later(), "")
	r.settle("id = 3")
	Must(t, begin(0, "same").Commit(t.Context()))
	Contains(t, r.later(), "1 thing", "review show 4")

	// Reviews that cannot be read in a shard that is up silence nothing else, and end no cause.
	r.Do("ALTER TABLE onceward_s1.reviews RENAME closed_at TO away; INSERT INTO onceward.pauses (consumer, paused_by, note) VALUES ('billing', 'ann', '')")
	r.Advance(2 * defaultEvery)
	Fails(t, r.process().look(t.Context(), true), "closed_at")
	Contains(t, strings.Join(r.read(), ""), "1 thing", "paused by ann")
	r.Do("ALTER TABLE onceward_s1.reviews RENAME away TO closed_at")
	Equal(t, r.later(), "")
}
