//go:build slow

package store

import (
	"slices"
	"testing"
	"time"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestTheSuccessesOfAllShardsComeOnceEachAndInOrder(t *testing.T) {
	t.Parallel()
	db := ShardedDatabase(t)
	db.Do(`
		INSERT INTO onceward.heads (consumer, request_id) SELECT 'c', 'R' || n FROM generate_series(1, 2400) n;
		INSERT INTO onceward.entries (consumer, request_id, revision, operation, state, outcome,
			delivery_id, turn, attempts, destination, reason, event_id, fingerprint, digest, topic)
		SELECT 'c', 'R' || n, 1, 'op', 'RECORDED', 'SUCCEEDED', 0, 0, 0, '', '', '', '', '', '' FROM generate_series(1, 2400) n`)
	var got []string
	pages := 0
	for page, err := range (&Store{Pool: db.Pool, Consumer: "c"}).Successes(t.Context(), time.Time{}) {
		Must(t, err)
		pages++
		for _, s := range page {
			got = append(got, s.Key.RequestID)
		}
	}
	Equal(t, got, slices.Sorted(slices.Values(db.Strings(`SELECT request_id FROM onceward.entries`))))
	// Each shard has about 600, and so two pages.
	Equal(t, pages, 8)
}
