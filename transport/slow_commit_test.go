package transport_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/onceward/onceward/event"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/transport"
)

// A member cannot join its group again until its commits are sent, so a queue of them would keep it out for minutes.
func TestCommitsDoNotQueueBehindASlowOne(t *testing.T) {
	t.Parallel()
	for name, open := range drivers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			broker, cluster := FakeBroker(t)
			broker.CreateTopic("t", 1)
			broker.ProduceValues("t", 0, "a")
			var commits atomic.Int64
			cluster.ControlKey(kmsg.OffsetCommit.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
				cluster.KeepControl()
				if commits.Add(1) == 1 {
					cluster.SleepControl(func() { time.Sleep(time.Second) })
				}
				return nil, nil, false
			})
			d := open(transport.Config{Brokers: broker.Brokers}, nil)
			defer func() { _ = d.Close() }()
			reading := Go(t, func(ctx context.Context) error {
				return d.Subscribe(ctx, fromTheStart("g", "t"), func([]event.Record) error { return nil })
			})
			Eventually(t, "the record is committed", func() bool { return broker.Committed("g", "t") == 1 })
			Must(t, reading.Stop())
			// The client's own timer may add one.
			if n := commits.Load(); n > 2 {
				t.Fatalf("one record took %d commits", n)
			}
		})
	}
}
