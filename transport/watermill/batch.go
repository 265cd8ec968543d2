package watermill

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/waits"
	"github.com/onceward/onceward/transport/internal/kafkarules"
)

// batchedClaim makes one Watermill message stand for many records. watermill-kafka takes a
// partition's next message only once the last is acknowledged. So the claim gathers records
// meanwhile, and shows it only the last of them. To acknowledge that one marks the offset past all.
type batchedClaim struct {
	sarama.ConsumerGroupClaim
	session sarama.ConsumerGroupSession
	lasts   chan *sarama.ConsumerMessage
	// taken has the records of the message that watermill-kafka took last.
	taken chan []event.Record
	// size is the most records in a batch. It follows the handler's speed.
	size atomic.Int64
}

// Messages implements sarama.ConsumerGroupClaim.
func (c *batchedClaim) Messages() <-chan *sarama.ConsumerMessage { return c.lasts }

// gather never waits for a batch to fill. What it holds at the end is unmarked, and will be fetched again.
func (c *batchedClaim) gather(ctx context.Context, maxBytes int) {
	defer close(c.lasts)
	var (
		batch []event.Record
		last  *sarama.ConsumerMessage
		bytes int
	)
	for {
		fetched, offer := c.ConsumerGroupClaim.Messages(), c.lasts
		if len(batch) == 0 {
			offer = nil
		} else if len(batch) >= int(c.size.Load()) || bytes >= maxBytes {
			fetched = nil
		}
		select {
		case last = <-fetched:
			if last == nil {
				return
			}
			record := fromSaramaMessage(last)
			batch, bytes = append(batch, record), bytes+kafkarules.BatchMemory(record.Size(), 1)
		case offer <- last:
			c.taken <- batch
			batch, last, bytes = nil, nil, 0
		case <-ctx.Done():
			return
		}
	}
}

type topicPartition struct {
	topic  string
	number int32
}

// claims has the partitions that a subscription is reading.
type claims struct {
	// count is that of all the sessions' partitions, which share the memory for fetches.
	count   atomic.Int64
	batched sync.Map
}

// consume has watermill-kafka's handler read the partition in batches.
func (all *claims) consume(handler sarama.ConsumerGroupHandler, session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	c := &batchedClaim{ConsumerGroupClaim: claim, session: session, lasts: make(chan *sarama.ConsumerMessage), taken: make(chan []event.Record, 1)}
	c.size.Store(1)
	at := topicPartition{claim.Topic(), claim.Partition()}
	all.batched.Store(at, c)
	defer all.batched.Delete(at)

	var gathering sync.WaitGroup
	defer gathering.Wait()
	ctx, stop := context.WithCancel(session.Context())
	defer stop()
	maxBytes := min(kafkarules.PartitionFetchBytes, kafkarules.FetchMemory/max(int(all.count.Load()), 1))
	gathering.Go(func() { c.gather(ctx, maxBytes) })
	return handler.ConsumeClaim(session, c)
}

// deliverTaken delivers the records that a partition's message stands for. After nil, the message is to be acknowledged.
func (all *claims) deliverTaken(ctx context.Context, at topicPartition, deliver func([]event.Record) error) error {
	found, ok := all.batched.Load(at)
	if !ok {
		return fmt.Errorf("topic %s, partition %d is no longer this member's", at.topic, at.number)
	}
	c := found.(*batchedClaim)
	records, start := <-c.taken, time.Now()
	err := deliver(records)
	if wait, some := errors.AsType[*waits.Error](err); some {
		return c.outwait(ctx, records, wait, deliver)
	}
	c.size.Store(int64(kafkarules.NextBatch(int(c.size.Load()), len(records), time.Since(start))))
	return err
}

// errStoppedWaiting reports that the subscription ended while records waited for a shard.
var errStoppedWaiting = errors.New("the subscription ended")

// outwait delivers the records again when their shard is back. Each partition has its own goroutine, so the others go on.
func (c *batchedClaim) outwait(ctx context.Context, records []event.Record, wait *waits.Error, deliver func([]event.Record) error) error {
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(c.session.Context(), stop)()
	for {
		n := slices.IndexFunc(records, func(r event.Record) bool { return !wait.Recorded(r) })
		if n < 0 {
			return nil
		}
		if n > 0 {
			c.session.MarkOffset(c.Topic(), c.Partition(), records[n-1].Position.Offset+1, "")
		}
		records = records[n:]
		switch back := wait.Await(waiting, records[0]); {
		case c.session.Context().Err() != nil:
			// The rebalance waits for this message. watermill-kafka marks none once its session has ended.
			return nil
		case !back:
			return errStoppedWaiting
		}
		err := deliver(records)
		if !errors.As(err, &wait) {
			return err
		}
	}
}
