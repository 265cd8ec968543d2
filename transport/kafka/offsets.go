package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/transport/internal/kafkarules"
)

// Partitions implements inbox.Source.
func (t *Transport) Partitions(ctx context.Context, group string, topics []string) ([]inbox.Partition, error) {
	ctx, cancel := context.WithTimeout(ctx, kafkarules.RequestTimeout)
	defer cancel()
	client, err := t.asking()
	if err != nil || len(topics) == 0 {
		return nil, err
	}
	if _, err := freshMetadata(ctx, client, topics...); err != nil {
		return nil, kafkarules.Unreachable(t.cfg.Brokers, err)
	}
	admin := kadm.NewClient(client)
	details, err := admin.ListTopics(ctx, topics...)
	if err != nil {
		return nil, kafkarules.Unreachable(t.cfg.Brokers, err)
	}
	starts, startsErr := admin.ListStartOffsets(ctx, topics...)
	var committed kadm.OffsetResponses
	err = kafkarules.AwaitCoordinator(ctx, noCoordinator, func() (err error) {
		committed, err = admin.FetchOffsets(ctx, group)
		if err == nil && noCoordinator(committed.Error()) {
			return committed.Error()
		}
		return err
	})
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil, fmt.Errorf("reading the offsets of group %s: %w", group, err)
	}
	ends, endsErr := admin.ListCommittedOffsets(ctx, topics...)
	heads, headsErr := admin.ListEndOffsets(ctx, topics...)
	for _, err := range []error{startsErr, endsErr, headsErr} {
		// A failed shard only leaves its own partitions out of the list.
		if _, partial := errors.AsType[*kadm.ShardErrors](err); err != nil && (!partial || ctx.Err() != nil) {
			return nil, kafkarules.Unreachable(t.cfg.Brokers, err)
		}
	}
	var partitions []inbox.Partition
	for topic, detail := range details {
		if detail.Err != nil && !errors.Is(detail.Err, kerr.UnknownTopicOrPartition) {
			return nil, fmt.Errorf("reading the offsets of topic %s: %w", topic, detail.Err)
		}
		for number := range detail.Partitions {
			offset, listed := committed.Lookup(topic, number)
			if offset.Err != nil {
				return nil, fmt.Errorf("reading the offsets of group %s: %w", group, offset.Err)
			}
			p := inbox.Partition{
				Topic: topic, TopicID: kafkarules.TopicID(detail.ID), Number: number,
				Committed: max(offset.At, 0), NoOffset: !listed || offset.At < 0,
			}
			from := func(listed kadm.ListedOffsets, unlisted error) int64 {
				found, ok := listed.Lookup(topic, number)
				if !ok {
					found.Err = cmp.Or[error](unlisted, kerr.UnknownTopicOrPartition)
				}
				p.Err = cmp.Or(p.Err, kafkarules.Offline(topic, number, found.Err))
				return found.Offset
			}
			p.Start, p.End, p.Head = from(starts, startsErr), from(ends, endsErr), from(heads, headsErr)
			partitions = append(partitions, p)
		}
	}
	return partitions, nil
}

// OffsetsAt implements inbox.Source.
func (t *Transport) OffsetsAt(ctx context.Context, topic string, at time.Time) (map[int32]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, kafkarules.RequestTimeout)
	defer cancel()
	client, err := t.asking()
	if err != nil {
		return nil, err
	}
	if _, err := freshMetadata(ctx, client, topic); err != nil {
		return nil, fmt.Errorf("finding a time in topic %s: %w", topic, err)
	}
	// For a partition with no such record, kadm asks for the end afterwards. One that is written in
	// between would be passed over, so the ends are taken first.
	ends, err := kadm.NewClient(client).ListEndOffsets(ctx, topic)
	var listed kadm.ListedOffsets
	if err = cmp.Or(err, ends.Error()); err == nil {
		listed, err = kadm.NewClient(client).ListOffsetsAfterMilli(ctx, max(at.UnixMilli(), 0), topic)
	}
	if err = cmp.Or(err, listed.Error()); err != nil {
		return nil, fmt.Errorf("finding a time in topic %s: %w", topic, err)
	}
	offsets := map[int32]int64{}
	listed.Each(func(o kadm.ListedOffset) {
		if end, known := ends.Lookup(topic, o.Partition); known && o.Timestamp < 0 {
			o.Offset = min(o.Offset, end.Offset)
		}
		offsets[o.Partition] = o.Offset
	})
	return offsets, nil
}

// Commit implements inbox.Source.
func (t *Transport) Commit(ctx context.Context, group, topic string, offsets map[int32]int64) error {
	ctx, cancel := context.WithTimeout(ctx, kafkarules.RequestTimeout)
	defer cancel()
	client, err := t.asking()
	if err != nil {
		return err
	}
	var all kadm.Offsets
	for partition, offset := range offsets {
		all.AddOffset(topic, partition, offset, -1)
	}
	return kafkarules.AwaitCoordinator(ctx, noCoordinator, func() error { return kadm.NewClient(client).CommitAllOffsets(ctx, group, all) })
}

func noCoordinator(err error) bool {
	answer, ok := errors.AsType[*kerr.Error](err)
	return ok && kafkarules.NoCoordinator(answer.Code)
}

// Fetch implements inbox.Source.
func (t *Transport) Fetch(ctx context.Context, topic string, from event.Position) ([]event.Record, int64, error) {
	records, next, err := t.peek(ctx, kgo.ProcessFetchPartitionOpts{IsolationLevel: kgo.ReadCommitted()}, topic, from)
	return fromKafka(records), next, err
}

// peek makes one fetch, and returns the records that the options keep, and the offset to fetch next.
func (t *Transport) peek(ctx context.Context, keep kgo.ProcessFetchPartitionOpts, topic string, from event.Position) ([]*kgo.Record, int64, error) {
	ctx, cancel := context.WithTimeout(ctx, kafkarules.RequestTimeout)
	defer cancel()
	client, err := t.asking()
	if err != nil {
		return nil, 0, err
	}
	fetched, err := fetch(ctx, client, topic, from)
	if err != nil {
		return nil, 0, fmt.Errorf("fetching from topic %s: %w", topic, err)
	}
	budget := &fetchBudget{inner: decompressorOf(client), left: kafkarules.PeekMemory, perPartition: kafkarules.PeekMemory}
	keep.Offset, keep.Topic, keep.Partition = from.Offset, topic, from.Partition
	parsed, next := kgo.ProcessFetchPartition(keep, fetched, budget, budget.spend)
	// Aborted records alone may use up the budget.
	if parsed.Err != nil && !errors.Is(parsed.Err, errOverBudget) {
		return nil, 0, fmt.Errorf("fetching from topic %s: %w", topic, parsed.Err)
	}
	return parsed.Records, next, nil
}

func fetch(ctx context.Context, client *kgo.Client, topic string, from event.Position) (*kmsg.FetchResponseTopicPartition, error) {
	details, err := kadm.NewClient(client).ListTopics(ctx, topic)
	if err != nil {
		return nil, err
	}
	where, ok := details[topic].Partitions[from.Partition]
	if !ok {
		return nil, kerr.UnknownTopicOrPartition
	}
	partition := kmsg.NewFetchRequestTopicPartition()
	partition.Partition, partition.FetchOffset, partition.PartitionMaxBytes = from.Partition, from.Offset, kafkarules.PeekBytes
	request := kmsg.NewPtrFetchRequest()
	request.IsolationLevel, request.MaxBytes = 1, kafkarules.PeekBytes
	request.Topics = []kmsg.FetchRequestTopic{{
		Topic: topic, TopicID: details[topic].ID, Partitions: []kmsg.FetchRequestTopicPartition{partition},
	}}
	response, err := request.RequestWith(ctx, client.Broker(int(where.Leader)))
	if err != nil {
		return nil, err
	}
	if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return nil, errors.Join(errors.New("the answer left out the partition"), kerr.ErrorForCode(response.ErrorCode))
	}
	return &response.Topics[0].Partitions[0], nil
}
