package transport_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/base/pg"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestEachPartitionFeedsOneShardIfTheyAreAMultipleOfTheShards(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, r *rig) {
		topic, shards := r.Topic(6), pg.Schema("").InShards(3)
		// The hash takes four bytes at a time, so the ids end in every way, and some with bytes above 127.
		for n := range 24 {
			r.enqueue(onceward.Event{Topic: topic, RequestID: fmt.Sprint(n, strings.Repeat("x", n%4), strings.Repeat("é", n%3))})
		}
		r.drain()
		records := r.Read(topic)
		Equal(t, len(records), 24)
		for _, record := range records {
			Equal(t, fmt.Sprintf("%s in %d", record.Key, shards.Of(string(record.Key)).Number), fmt.Sprintf("%s in %d", record.Key, record.Partition%3))
		}
	})
}
