package kafka

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/waits"
	"github.com/onceward/onceward/transport/internal/kafkarules"
)

const commitPause = 100 * time.Millisecond

// Subscribe implements inbox.Source.
func (t *Transport) Subscribe(ctx context.Context, s inbox.Subscription, deliver func([]event.Record) error) error {
	// The client outlives ctx, to commit the last batch and leave the group.
	life, kill := loop.Outlast(ctx, loop.GraceOf(ctx)+kafkarules.CloseTimeout)
	defer kill()
	polling, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	committed := func(err error) {
		switch {
		case !matters(err):
		case polling.Err() != nil:
			t.cfg.Logger.WarnContext(life, "the last offsets were not committed, so some records will come again", "group", s.Group, "error", err)
		default:
			fail(fmt.Errorf("committing the offsets of group %s: %w", s.Group, err))
		}
	}
	// This client never connects. It only shows what the user's options make of decompression.
	plain, err := t.newClient()
	if err != nil {
		return err
	}
	budget := &fetchBudget{inner: decompressorOf(plain), perPartition: kafkarules.PartitionFetchMemory}
	plain.Close()
	client, err := t.newClient(
		kgo.WithDecompressor(budget),
		kgo.WithHooks(budget),
		kgo.WithContext(life),
		kgo.ConsumerGroup(s.Group),
		kgo.ConsumeTopics(s.Topics...),
		kgo.ConsumeStartOffset(kgo.NewOffset().AtStart()),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		// Only delivered records are marked. They are committed meanwhile, and before a rebalance.
		kgo.AutoCommitMarks(),
		kgo.AutoCommitCallback(func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, answer *kmsg.OffsetCommitResponse, err error) {
			committed(commitFailure(answer, err))
		}),
		kgo.BlockRebalanceOnPoll(),
		kgo.AdjustFetchOffsetsFn(func(_ context.Context, starts map[string]map[int32]kgo.Offset) (map[string]map[int32]kgo.Offset, error) {
			for topic, partitions := range starts {
				for partition, offset := range partitions {
					if floor := s.Floor(topic, partition); floor > max(offset.EpochOffset().Offset, 0) {
						partitions[partition] = kgo.NewOffset().At(floor)
					}
				}
			}
			return starts, nil
		}),
	)
	if err != nil {
		return err
	}
	// The client's own timer does not wait for its last commit. With a slow broker its commits would
	// queue without end, and it cannot join its group again until all of them are sent.
	var committing sync.WaitGroup
	committing.Go(func() {
		for loop.Sleep(polling, commitPause) {
			committed(client.CommitMarkedOffsets(life))
		}
	})
	defer func() {
		defer time.AfterFunc(kafkarules.CloseTimeout, kill).Stop()
		fail(nil)
		committing.Wait()
		client.CloseAllowingRebalance()
	}()

	p := &poller{Transport: t, client: client, size: firstPoll}
	defer func() {
		fail(nil)
		p.waiting.Wait()
	}()
	waits.Accept(ctx)
	for polling.Err() == nil {
		if err := p.step(polling, deliver); err != nil {
			return err
		}
	}
	return loop.UnlessStopped(ctx, context.Cause(polling))
}

// commitFailure returns the first of a commit's errors that matters.
func commitFailure(answer *kmsg.OffsetCommitResponse, err error) error {
	if err != nil {
		return err
	}
	for _, topic := range answer.Topics {
		for _, partition := range topic.Partitions {
			if err := kerr.ErrorForCode(partition.ErrorCode); matters(err) {
				return err
			}
		}
	}
	return nil
}

// matters leaves out a lost membership: the partitions' next owner reads the records again, and finds
// duplicates. It also leaves out a coordinator that is not ready, which the next commit may find.
func matters(err error) bool {
	return err != nil && !lostMembership(err) && !noCoordinator(err) && !errors.Is(err, context.Canceled)
}

func lostMembership(err error) bool {
	return errors.Is(err, kerr.RebalanceInProgress) || errors.Is(err, kerr.IllegalGeneration) || errors.Is(err, kerr.UnknownMemberID)
}
