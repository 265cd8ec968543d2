package offsets

import (
	"context"
	"slices"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/partition"
	"github.com/onceward/onceward/internal/base/pg"
)

// Source is explained, method by method, in package inbox.
type Source interface {
	Subscribe(ctx context.Context, s Subscription, deliver func([]event.Record) error) error
	Partitions(ctx context.Context, group string, topics []string) ([]Partition, error)
	Fetch(ctx context.Context, topic string, from event.Position) (records []event.Record, next int64, err error)
	OffsetsAt(ctx context.Context, topic string, at time.Time) (map[int32]int64, error)
	Commit(ctx context.Context, group, topic string, offsets map[int32]int64) error
}

// CompactionReporter is explained, method by method, in package inbox.
type CompactionReporter interface {
	Compacted(ctx context.Context, topic string) (bool, error)
	Unbroken(ctx context.Context, topic string, from event.Position) (until int64, err error)
}

// TopicLister is explained in package inbox.
type TopicLister interface {
	Topics(ctx context.Context) ([]string, error)
}

// Subscription is what a consumer reads.
type Subscription struct {
	Group  string
	Topics []string
	// Floor returns the offset below which a partition is not to be read, or 0.
	Floor func(topic string, partition int32) int64
}

// Partition is a partition's extent, and a group's progress in it.
type Partition struct {
	Topic  string
	Number int32
	// TopicID changes when a topic is deleted and made again. It is empty if the broker gives none.
	TopicID string
	// Start is the oldest offset that is kept. End is just past the newest that can be read.
	Start, End int64
	// Head is just past the newest that is written. It is beyond End while a transaction is open.
	Head int64
	// Committed is the group's offset, or 0 if it has none.
	Committed int64
	// NoOffset tells a group that has no offset here, or whose offset expired, from one that committed 0.
	NoOffset bool
	// Err says why the partition's extent could not be read, as when it has no leader. Start, End
	// and Head then mean nothing, and the other fields hold.
	Err error
}

// Offline returns the first partition's error, if any has one.
func Offline(partitions []Partition) error {
	for _, p := range partitions {
		if p.Err != nil {
			return p.Err
		}
	}
	return nil
}

// TopicsOf returns the partitions' topics, sorted.
func TopicsOf(partitions []Partition) []string {
	return slices.Compact(slices.Sorted(slices.Values(pg.Column(partitions, func(p *Partition) string { return p.Topic }))))
}

// SortPartitions sorts by topic and number.
func SortPartitions(partitions []Partition) {
	slices.SortFunc(partitions, func(a, b Partition) int { return partition.Compare(a.id(), b.id()) })
}

func inTopic(partitions []Partition, topic string) []Partition {
	return slices.DeleteFunc(slices.Clone(partitions), func(p Partition) bool { return p.Topic != topic })
}
