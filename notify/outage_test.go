//go:build slow

package notify

import (
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAShardThatIsDownIsToldOnceAndSoAreTheOthersReviews(t *testing.T) {
	t.Parallel()
	r := rigOn(t, ClockedShardedDatabase(t))
	open := func(schema, consumer string) {
		r.Do(`INSERT INTO `+schema+`.reviews (consumer, kind, reason, event_id, consumer_version, topic) VALUES ($1, 'invalid', 'no id', '', '', '')`, consumer)
	}
	open("onceward_s2", "before")
	Contains(t, r.look(), "before")

	bringBack := r.TakeDown(2)
	open("onceward_s0", "meanwhile")
	told := r.later()
	Contains(t, told, "Shard 2 is down", "meanwhile")
	Equal(t, strings.Contains(told, "before"), false)
	Equal(t, r.later(), "")

	bringBack()
	Eventually(t, "the shard is seen to be back", func() bool { return len(r.Shards().Down(t.Context(), r.Pool)) == 0 })
	Equal(t, r.later(), "")
	r.TakeDown(2)
	Contains(t, r.later(), "Shard 2 is down")
}

func TestAShardThatGoesDownDuringALookIsNamed(t *testing.T) {
	t.Parallel()
	r := rigOn(t, ClockedShardedDatabase(t))
	shards, id := r.Shards(), causeID{kindReview, "a"}
	r.TakeDown(2)
	// A new pool has yet to learn of the outage.
	first, second := r.process(), r.process()
	first.Pool, second.Pool = Connect(t, r.URL), Connect(t, r.URL)
	_, err := first.reviews(t.Context(), reviewMark{}, nil)
	Fails(t, err, "shard 2 (schema onceward_s2) is down")
	_, err = second.closings(t.Context(), shards, []cause{{causeID: id, witness: 2}}, map[causeID]note{id: {witness: 1}})
	Fails(t, err, "shard 2 (schema onceward_s2) is down")
}
