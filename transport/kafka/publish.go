package kafka

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/published"
	"github.com/onceward/onceward/transport/internal/kafkarules"
)

// producer is a client that closes once the transport and every call have released it.
type producer struct {
	*kgo.Client
	// users is guarded by the transport's lock.
	users int
	// hangUps counts the produce requests that a broker answered by closing the connection.
	hangUps atomic.Int64
}

// OnBrokerE2E implements kgo.HookBrokerE2E.
func (p *producer) OnBrokerE2E(_ kgo.BrokerMetadata, key int16, request kgo.BrokerE2E) {
	failed, ok := errors.AsType[*net.OpError](request.Err())
	if key == kmsg.Produce.Int16() && (errors.Is(request.Err(), io.EOF) || ok && !failed.Timeout()) {
		p.hangUps.Add(1)
	}
}

// acquire returns the producer, making it on first use. The caller must release it.
func (t *Transport) acquire() (*producer, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return nil, kafkarules.ErrClosed
	}
	if t.producer == nil {
		p := &producer{users: 1}
		client, err := t.newClient(
			kgo.RequiredAcks(kgo.AllISRAcks()),
			kgo.AllowAutoTopicCreation(),
			// Otherwise a record in doubt ignores its context. The relay can afford a repeat.
			// The client then raises its epoch, so the broker does not take the next batch for the cancelled one.
			kgo.AllowIdempotentProduceCancellation(),
			kgo.WithHooks(p),
		)
		if err != nil {
			return nil, err
		}
		p.Client, t.producer = client, p
	}
	t.producer.users++
	return t.producer, nil
}

func (t *Transport) release(p *producer) {
	t.mu.Lock()
	p.users--
	last := p.users == 0
	t.mu.Unlock()
	if last {
		p.Close()
	}
}

// retire makes the next call start a new producer.
func (t *Transport) retire(p *producer) {
	t.mu.Lock()
	current := t.producer == p
	if current {
		t.producer = nil
	}
	t.mu.Unlock()
	if current {
		t.release(p)
	}
}

// Publish implements relay.Publisher.
func (t *Transport) Publish(ctx context.Context, records []event.Record) []error {
	errs := t.publish(ctx, records)
	var again []event.Record
	for i, err := range errs {
		if errors.Is(err, kerr.UnknownTopicID) {
			again = append(again, records[i])
		}
	}
	if len(again) == 0 || ctx.Err() != nil {
		return errs
	}
	retried := t.publish(ctx, again)
	for i, err := range errs {
		if errors.Is(err, kerr.UnknownTopicID) {
			errs[i], retried = retried[0], retried[1:]
		}
	}
	return errs
}

func (t *Transport) publish(ctx context.Context, records []event.Record) []error {
	p, err := t.acquire()
	if err != nil {
		return slices.Repeat([]error{err}, len(records))
	}
	defer t.release(p)
	hangUps := p.hangUps.Load()
	errs := p.produce(ctx, records)
	// The producer answers a refused login or a dead broker by trying until its time is up.
	timeout := sync.OnceValue(func() error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		if err := t.Ping(ctx); err != nil {
			return err
		}
		err := errors.New("the broker did not acknowledge in time")
		if p.hangUps.Load() > hangUps {
			return kafkarules.SuggestSmallerRequests(err, kafkarules.Size(records))
		}
		return err
	})
	for i, err := range errs {
		errs[i] = t.explain(err)
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			errs[i] = timeout()
		case errors.Is(err, kerr.UnknownTopicID):
			// A client never takes up the id of a topic that was made again. Purging the topic would
			// restart its sequence numbers under the same producer id, and a broker acknowledges
			// and drops a batch whose numbers it has seen.
			t.retire(p)
		}
	}
	return errs
}

func (p *producer) produce(ctx context.Context, records []event.Record) []error {
	type answer struct {
		index int
		err   error
		at    event.Position
	}
	answers := make(chan answer, len(records))
	for i, r := range records {
		p.Produce(ctx, toKafka(r), func(sent *kgo.Record, err error) {
			answers <- answer{i, err, event.Position{Partition: sent.Partition, Offset: sent.Offset}}
		})
	}
	errs := slices.Repeat([]error{context.DeadlineExceeded}, len(records))
	receipt := published.ReceiptsIn(ctx)
	for range records {
		select {
		case a := <-answers:
			errs[a.index] = a.err
			if a.err == nil {
				receipt(records[a.index], a.at)
			}
		case <-ctx.Done():
		}
	}
	return errs
}

func (t *Transport) explain(err error) error {
	if err == nil {
		return nil
	}
	if answer, ok := errors.AsType[*kerr.Error](err); ok {
		return kafkarules.Refusal(answer.Code, err)
	}
	return kafkarules.Unreachable(t.cfg.Brokers, err)
}
