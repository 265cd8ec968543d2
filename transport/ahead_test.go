package transport_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestWhatIsPolledAheadIsNotCommitted(t *testing.T) {
	onBothDrivers(t, whatIsPolledAheadIsNotCommitted)
}

func whatIsPolledAheadIsNotCommitted(t *testing.T, r *rig) {
	for name, failure := range map[string]error{"at a stop": nil, "after a failure": errors.New("no")} {
		t.Run(name, func(t *testing.T) {
			broker, group := r.Kafka, Name("g")
			topic := broker.Topic(1)
			broker.ProduceValues(topic, 0, make([]string, 1000)...)
			ctx, stop := context.WithTimeout(t.Context(), Patience)
			defer stop()
			calls, delivered := 0, 0
			subscription := inbox.Subscription{Group: group, Topics: []string{topic}, Floor: func(string, int32) int64 { return 0 }}
			err := r.driver().Subscribe(ctx, subscription, func(records []event.Record) error {
				Equal(t, records[0].Position.Offset, int64(delivered))
				if calls++; calls == 2 {
					// Nothing shows that a background commit has had its chance and not taken it.
					time.Sleep(300 * time.Millisecond)
					if failure != nil {
						return failure
					}
					stop()
				}
				delivered += len(records)
				return nil
			})
			Equal(t, errors.Is(err, failure), true)
			Equal(t, calls, 2)
			Equal(t, broker.Committed(group, topic), delivered)
		})
	}
}

func TestABacklogOnOnePartitionIsRecordedInFewTransactions(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, r *rig) {
		topic, ids := r.Topic(1), make([]string, 300)
		for i := range ids {
			ids[i] = fmt.Sprint("R", i)
		}
		r.ProduceValues(topic, 0, bare(ids...)...)
		r.drain(topic)
		Equal(t, r.Strings("SELECT request_id FROM onceward.deliveries ORDER BY record_offset"), ids)
		Equal(t, r.Committed(r.name, topic), len(ids))
		inAllShards := strings.ReplaceAll(r.Everywhere("SELECT xmin::text FROM onceward.deliveries"), ";", " UNION ALL ")
		if n := r.Int("SELECT count(DISTINCT xid) FROM (" + inAllShards + ") d (xid)"); n > len(ids)/4 {
			t.Fatalf("%d records took %d transactions", len(ids), n)
		}
	})
}
