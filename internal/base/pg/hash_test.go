package pg_test

import (
	"testing"

	"github.com/onceward/onceward/internal/base/pg"
)

// A stored request that changed its shard would be run again. The column for 7 is what Kafka's Java client gives.
func TestARequestsShardNeverChanges(t *testing.T) {
	t.Parallel()
	for id, want := range map[string][3]int{
		pg.Keyless:                     {0, 0, 0},
		"R101":                         {2, 5, 58},
		"R102":                         {2, 5, 54},
		"R103":                         {3, 5, 23},
		"R104":                         {3, 4, 7},
		"a":                            {0, 5, 60},
		"order-17":                     {1, 6, 49},
		"café":                         {2, 6, 50},
		"a-much-longer-key-0123456789": {1, 1, 13},
	} {
		var got [3]int
		for i, n := range []int{4, 7, pg.MostShards} {
			got[i] = pg.Schema("").InShards(n).Of(id).Number
		}
		if got != want {
			t.Errorf("%q is in shards %v of 4, 7 and 64; want %v", id, got, want)
		}
	}
}
