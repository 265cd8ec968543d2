package inbox

import (
	"context"
	"time"

	"github.com/onceward/onceward/internal/offsets"
)

// Source is a partitioned log with consumer groups, read as far as it is committed. Both Kafka
// drivers are one. It has these methods.
//
//	Subscribe(ctx context.Context, s Subscription, deliver func([]event.Record) error) error
//
// Subscribe joins the group and hands records to deliver, until ctx ends (it returns nil) or
// something fails. A partition begins at the group's offset, else at its oldest record, and never
// below its floor. Each record has a Position. A partition's records come in order, one call at a
// time. Their offsets are committed only after deliver returns nil; an error from it ends the
// subscription. When ctx ends, calls under way finish and are committed.
//
//	Partitions(ctx context.Context, group string, topics []string) ([]Partition, error)
//
// Partitions describes the topics' partitions, leaving out topics that do not exist. A partition
// that is offline is listed, with Err set. It fails if it cannot read the group's offsets.
//
//	Fetch(ctx context.Context, topic string, from event.Position) (records []event.Record, next int64, err error)
//
// Fetch returns some records from a position onward, and the offset to fetch next. It may return
// none and still advance, past transaction markers and aborted records.
//
//	OffsetsAt(ctx context.Context, topic string, at time.Time) (map[int32]int64, error)
//
// OffsetsAt returns, for each partition, its first offset with this timestamp or a later one, else its end.
//
//	Commit(ctx context.Context, group, topic string, offsets map[int32]int64) error
//
// Commit sets offsets of a group that has no members.
type Source = offsets.Source

// CompactionReporter is a [Source] that can tell what compaction has done. Both Kafka drivers are one.
//
//	Compacted(ctx context.Context, topic string) (bool, error)
//
// Compacted reports whether the topic's cleanup.policy includes compact. Asking takes the
// DescribeConfigs permission, which is optional, so an error means only that it is not known.
//
//	Unbroken(ctx context.Context, topic string, from event.Position) (until int64, err error)
//
// Unbroken returns how far one fetch shows the log to have something at every offset from a position
// on: a record, an aborted one or a marker. It returns the position's own offset if that has nothing.
type CompactionReporter = offsets.CompactionReporter

// TopicLister is a [Source] that can list its topics, which [Consumer.TopicPattern] needs. Both Kafka drivers are one.
//
//	Topics(ctx context.Context) ([]string, error)
//
// Topics returns the names of the topics that the client may see, in any order, without the
// broker's internal ones. It asks the broker each time, and creates nothing.
type TopicLister = offsets.TopicLister

// Subscription is what a consumer reads: its Group, its Topics, and the Floor of each partition.
type Subscription = offsets.Subscription

// Partition is a partition's extent, and a group's progress in it:
//
//   - Topic and Number name it. TopicID changes when the topic is made again, and is empty if the broker gives none.
//   - Start is the oldest offset that is kept, and End is just past the newest that can be read.
//   - Head is just past the newest that is written. It is beyond End while a transaction is open.
//   - Committed is the group's offset. If it has none, that is 0 and NoOffset is set.
//   - Err says why the partition is offline. Start, End and Head then mean nothing.
type Partition = offsets.Partition

// Extent is a [Partition], and the consumer's place in it. Floor is where the consumer began, or will,
// and Next is the first offset that it has yet to read. Mind its Err: an offline partition is not an
// empty one.
type Extent = offsets.Extent

// Extents describes the consumer's partitions, by topic and number, and changes nothing. It fails
// with [ErrGap] where [Inbox.Run] would: a ledger that has forgotten work must not be handed it again.
func (in *Inbox) Extents(ctx context.Context, source Source) ([]Extent, error) {
	return in.engine().Offsets(source).Extents(ctx)
}

// Start is where a consumer begins a topic that it has never read: [Oldest], [Newest], or the
// result of [At] or [AfterGroup]. The place is stored as the consumer's floor, and nothing below
// it is ever read. Partitions and topics that are made later are read from their beginning.
type Start = offsets.Start

const (
	// Oldest reads all that the broker has kept. It is the default.
	Oldest = offsets.Oldest // "oldest"
	// Newest reads only what is written from now on.
	Newest = offsets.Newest // "newest"
	// SameOffsets is only for [Restore.Start]. It keeps the floors of a topic that was made again with its offsets.
	SameOffsets = offsets.SameOffsets // "same"
)

// At starts at the first record with this timestamp or a later one, or at the end if there is none yet.
func At(t time.Time) Start { return Start(t.UTC().Format(time.RFC3339Nano)) }

// AfterGroup starts where another group has got to. Stop that group first. It may be the consumer's own.
func AfterGroup(group string) Start { return offsets.AfterGroup(group) }
