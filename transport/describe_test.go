package transport_test

import (
	"errors"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/relay"
	"github.com/onceward/onceward/transport/kafka"
)

func TestNoOffsetIsToldFromAnOffsetOfZero(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, r *rig) {
		topic, d := r.Topic(2), r.driver()
		without := func() map[int32]bool {
			partitions, err := d.Partitions(t.Context(), r.name, []string{topic})
			Must(t, err)
			got := map[int32]bool{}
			for _, p := range partitions {
				Equal(t, p.Committed, 0)
				got[p.Number] = p.NoOffset
			}
			return got
		}
		Equal(t, without(), map[int32]bool{0: true, 1: true})
		r.Commit(r.name, topic, 1, 0)
		Equal(t, without(), map[int32]bool{0: true, 1: false})
	})
}

func TestADriverTellsWhetherATopicIsCompacted(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, r *rig) {
		d := r.driver().(inbox.CompactionReporter)
		for policy, want := range map[string]bool{"delete": false, "compact": true, "compact,delete": true} {
			got, err := d.Compacted(t.Context(), r.Topic(1, "cleanup.policy", policy))
			Must(t, err)
			Equal(t, got, want)
		}
		_, err := d.Compacted(t.Context(), "missing")
		Fails(t, err, "topic missing")
	})
}

func TestTheRelayWarnsOnceOfEachCompactedTopic(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, r *rig) {
		plain, compacted := r.Topic(1), r.Topic(1, "cleanup.policy", "compact")
		sender, err := relay.New(r.Pool, r.driver(), relay.Config{Logger: r.log})
		Must(t, err)
		running := Go(t, sender.Run)
		for _, topic := range []string{plain, compacted, compacted} {
			r.enqueueRequests(topic, "R", 3, emptyObject)
			r.awaitPublished()
		}
		r.logged.Await(t, "the topic is compacted")
		Must(t, running.Stop())
		r.enqueueRequests(compacted, "R", 3, emptyObject)
		_, err = sender.Drain(t.Context())
		Must(t, err)
		Equal(t, r.logged.Count("the topic is compacted"), 1)
		Contains(t, r.logged.String(), "different operations or requests under one record key", "topic="+compacted)
	})
}

// A drain that was told of a topic as it stood a moment ago would report that it had read everything.
func TestNoCacheHidesATopicOrAPartitionThatWasJustMade(t *testing.T) {
	t.Parallel()
	broker, _ := FakeBroker(t)
	d := kafka.New(kafka.Config{Brokers: broker.Brokers}, kgo.MetadataMinAge(time.Minute))
	defer func() { Must(t, d.Close()) }()
	count := func() int {
		partitions, err := d.Partitions(t.Context(), "g", []string{"t"})
		Must(t, err)
		return len(partitions)
	}
	grow := func() {
		added, err := broker.Admin.CreatePartitions(t.Context(), 1, "t")
		Must(t, errors.Join(err, added.Error()))
	}
	Equal(t, count(), 0)
	broker.CreateTopic("t", 1)
	Equal(t, count(), 1)
	grow()
	Equal(t, count(), 2)
	grow()
	offsets, err := d.OffsetsAt(t.Context(), "t", time.Unix(0, 0))
	Must(t, err)
	Equal(t, len(offsets), 3)
}
