package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/waits"
	"github.com/onceward/onceward/transport/internal/kafkarules"
)

const (
	firstPoll = 32
	// After this long nothing more is polled ahead, so that a rebalance gets its turn.
	gatherFor = 250 * time.Millisecond
)

// poller goes on polling while a batch is delivered. The client fetches only once ahead, so
// otherwise a record that just missed that fetch would wait for two batches.
type poller struct {
	*Transport
	client *kgo.Client
	size   int
	// held are polled and not yet delivered. No rebalance happens while there are any.
	held      []*kgo.Record
	heldBytes int
	heldSince time.Time
	// waiting has a goroutine for each partition that waits for a shard.
	waiting sync.WaitGroup
}

// step delivers what is held, if anything, and else waits for records.
func (p *poller) step(ctx context.Context, deliver func([]event.Record) error) error {
	if len(p.held) == 0 {
		p.client.AllowRebalance()
		err := p.poll(ctx)
		p.heldSince = time.Now()
		return err
	}
	records, start := p.held, time.Now()
	p.held, p.heldBytes = nil, 0
	delivering, delivered := context.WithCancel(ctx)
	gathered := make(chan error)
	go func() { gathered <- p.gather(delivering) }()
	err := deliver(fromKafka(records))
	delivered()
	if err == nil {
		p.client.MarkCommitRecords(records...)
	}
	failed := <-gathered
	if wait, some := errors.AsType[*waits.Error](err); some {
		// Its time says nothing of the handler's speed.
		p.setAside(ctx, records, wait)
		return failed
	}
	p.size = kafkarules.NextBatch(p.size, len(records), time.Since(start))
	return cmp.Or(err, failed)
}

// setAside marks the records that were recorded. Each partition that has others goes back to the first of
// those, and is not fetched until its wait is over. So nothing is kept that a rebalance would have to undo.
func (p *poller) setAside(ctx context.Context, records []*kgo.Record, wait *waits.Error) {
	back := map[string]map[int32]kgo.EpochOffset{}
	goesBack := func(r *kgo.Record) bool {
		_, found := back[r.Topic][r.Partition]
		return found
	}
	var recorded []*kgo.Record
	for _, r := range records {
		at := event.Record{Topic: r.Topic, Position: &event.Position{Partition: r.Partition, Offset: r.Offset}}
		switch {
		case goesBack(r):
		case wait.Recorded(at):
			recorded = append(recorded, r)
		default:
			if back[r.Topic] == nil {
				back[r.Topic] = map[int32]kgo.EpochOffset{}
			}
			back[r.Topic][r.Partition] = kgo.EpochOffset{Epoch: -1, Offset: r.Offset}
			partition := map[string][]int32{r.Topic: {r.Partition}}
			p.client.PauseFetchPartitions(partition)
			p.waiting.Go(func() {
				if wait.Await(ctx, at) {
					p.client.ResumeFetchPartitions(partition)
				}
			})
		}
	}
	p.client.MarkCommitRecords(recorded...)
	// This is safe because no rebalance has been allowed since these records were polled.
	p.client.SetOffsets(back)
	p.held = slices.DeleteFunc(p.held, goesBack)
	if len(p.held) == 0 {
		p.heldBytes = 0
	}
}

func (p *poller) gather(ctx context.Context) (err error) {
	for err == nil && ctx.Err() == nil && len(p.held) < p.size && p.heldBytes < kafkarules.FetchBytes && time.Since(p.heldSince) < gatherFor {
		err = p.poll(ctx)
	}
	return err
}

func (p *poller) poll(ctx context.Context) error {
	fetches := p.client.PollRecords(ctx, p.size-len(p.held))
	for record := range fetches.RecordsAll() {
		p.held, p.heldBytes = append(p.held, record), p.heldBytes+len(record.Key)+len(record.Value)
		for _, h := range record.Headers {
			p.heldBytes += len(h.Key) + len(h.Value)
		}
	}
	for _, failed := range fetches.Errors() {
		switch _, lost := errors.AsType[*kgo.ErrDataLoss](failed.Err); {
		case lost:
			p.cfg.Logger.ErrorContext(ctx, "the broker lost records that were already read", "error", failed.Err)
		case errors.Is(failed.Err, kerr.UnknownTopicID):
			// The client would ask for the old topic for ever.
			return fmt.Errorf("topic %s was deleted, or made again: %w", failed.Topic, failed.Err)
		case errors.Is(failed.Err, errOverBudget):
		case ctx.Err() != nil && errors.Is(failed.Err, ctx.Err()), lostMembership(failed.Err), kerr.IsRetriable(failed.Err):
		default:
			return fmt.Errorf("consuming as group %s: %w", p.client.OptValue(kgo.ConsumerGroup), failed.Err)
		}
	}
	return nil
}
