package oncewardtest

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
)

// broker is an [onceward.Transport] in memory. Every topic exists, and has one partition.
type broker struct {
	mu      sync.Mutex
	topics  map[string][]event.Record
	offsets map[groupTopic]int64
	// grown is closed, and replaced, whenever a record is added.
	grown chan struct{}
	now   func() time.Time
}

type groupTopic struct{ group, topic string }

func newBroker(now func() time.Time) *broker {
	return &broker{topics: map[string][]event.Record{}, offsets: map[groupTopic]int64{}, grown: make(chan struct{}), now: now}
}

func (*broker) Validate() error            { return nil }
func (*broker) Ping(context.Context) error { return nil }

func (b *broker) Publish(_ context.Context, records []event.Record) []error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, r := range records {
		r.Time, r.Position = b.now(), &event.Position{Offset: int64(len(b.topics[r.Topic]))}
		b.topics[r.Topic] = append(b.topics[r.Topic], r)
	}
	close(b.grown)
	b.grown = make(chan struct{})
	return make([]error, len(records))
}

// from returns a topic's records from an offset on.
func (b *broker) from(topic string, offset int64) []event.Record {
	b.mu.Lock()
	defer b.mu.Unlock()
	all := b.topics[topic]
	return slices.Clone(all[min(offset, int64(len(all))):])
}

func (b *broker) Subscribe(ctx context.Context, s inbox.Subscription, deliver func([]event.Record) error) error {
	for ctx.Err() == nil {
		b.mu.Lock()
		grown, offsets := b.grown, maps.Clone(b.offsets)
		b.mu.Unlock()
		for _, topic := range s.Topics {
			records := b.from(topic, max(offsets[groupTopic{s.Group, topic}], s.Floor(topic, 0)))
			if len(records) == 0 {
				continue
			}
			next := records[len(records)-1].Position.Offset + 1
			if err := deliver(records); err != nil {
				return err
			}
			if err := b.Commit(ctx, s.Group, topic, map[int32]int64{0: next}); err != nil {
				return err
			}
		}
		select {
		case <-grown:
		case <-ctx.Done():
		}
	}
	return nil
}

func (b *broker) Partitions(_ context.Context, group string, topics []string) (partitions []inbox.Partition, _ error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, topic := range topics {
		end := int64(len(b.topics[topic]))
		committed, found := b.offsets[groupTopic{group, topic}]
		partitions = append(partitions, inbox.Partition{Topic: topic, End: end, Head: end, Committed: committed, NoOffset: !found})
	}
	return partitions, nil
}

// Topics returns those that have been written to.
func (b *broker) Topics(context.Context) ([]string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Keys(b.topics)), nil
}

func (b *broker) Fetch(_ context.Context, topic string, from event.Position) (records []event.Record, next int64, _ error) {
	records = b.from(topic, from.Offset)
	return records, from.Offset + int64(len(records)), nil
}

func (b *broker) OffsetsAt(_ context.Context, topic string, at time.Time) (map[int32]int64, error) {
	offset, _ := slices.BinarySearchFunc(b.from(topic, 0), at, func(r event.Record, at time.Time) int { return r.Time.Compare(at) })
	return map[int32]int64{0: int64(offset)}, nil
}

func (b *broker) Commit(_ context.Context, group, topic string, offsets map[int32]int64) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.offsets[groupTopic{group, topic}] = offsets[0]
	return nil
}
