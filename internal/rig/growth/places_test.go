//go:build scale

package growth_test

import (
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// Each record has the time and the bytes of half of the others.
func TestWritesAndDeletesOfOneKeyCostTheSameEach(t *testing.T) {
	t.Parallel()
	for revision, at := range map[inbox.Locator]time.Time{inbox.FromOffset: {}, inbox.FromRecordTime: time.Unix(1e9, 0)} {
		grows(t, string(revision), 20, func(r *rig, n int) cost {
			r.consumer.Identity, r.consumer.Tombstones = inbox.Identity{RequestID: inbox.FromRecordKey, Revision: revision}, inbox.ApplyTombstones
			r.consume(succeed)
			nth := func(i int) event.Record {
				return event.Record{Topic: "t", Key: []byte("K"), Value: [][]byte{[]byte("a"), nil}[i%2], Time: at, Position: &event.Position{Offset: int64(i)}}
			}
			c := r.count(func() {
				r.deliver(n, 10, nth)
				r.deliver(n, 10, nth)
			})
			Equal(r.t, r.ended("SUCCEEDED"), n)
			return c
		})
	}
}
