package watermill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/IBM/sarama"
	wkafka "github.com/ThreeDotsLabs/watermill-kafka/v3/pkg/kafka"
	"github.com/eapache/go-resiliency/breaker"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/published"
	"github.com/onceward/onceward/relay"
	"github.com/onceward/onceward/transport/internal/kafkarules"
)

// Publish implements relay.Publisher. Watermill's publisher waits for each message in turn, so
// each record gets a goroutine, and sarama batches what arrives together.
func (t *Transport) Publish(ctx context.Context, records []event.Record) []error {
	publisher, err := await(ctx, t, func() (*wkafka.Publisher, error) { return t.publisher.get(t.cfg, t.newPublisher) })
	if err != nil {
		return slices.Repeat([]error{err}, len(records))
	}
	errs := make([]error, len(records))
	receipt := published.ReceiptsIn(ctx)
	var all sync.WaitGroup
	for i, r := range records {
		all.Go(func() {
			at, err := await(ctx, t, func() (event.Position, error) { return t.send(ctx, publisher, r) })
			errs[i] = err
			if err == nil {
				receipt(r, at)
			}
		})
	}
	all.Wait()
	t.nameCauses(ctx, records, errs)
	return errs
}

// send keeps the records that sarama holds within the size of one request, since sarama's own
// limit on a request is one variable for the whole process.
func (t *Transport) send(ctx context.Context, publisher *wkafka.Publisher, r event.Record) (at event.Position, _ error) {
	if t.cfg.MaxRequestBytes > 0 {
		// This allows for a topic and a batch of its own, and for data that compression makes larger.
		size := r.Size() + r.Size()/256 + len(r.Topic) + 10*len(r.Headers) + 160
		if size > requestRoom(t.cfg) {
			return at, fmt.Errorf("%w: its %d bytes do not fit in a request of %d", relay.ErrRecordRefused, r.Size(), t.cfg.MaxRequestBytes)
		}
		if err := t.sending.Acquire(ctx, int64(size)); err != nil {
			return at, t.explain(err)
		}
		defer t.sending.Release(int64(size))
	}
	// Watermill drops the position, but sarama has written it to the message that it was given.
	msg, sent := toMessage(r), &sarama.ProducerMessage{}
	msg.SetContext(context.WithValue(msg.Context(), producedKey{}, sent))
	if err := publisher.Publish(r.Topic, msg); err != nil {
		return at, t.explain(err)
	}
	return event.Position{Partition: sent.Partition, Offset: sent.Offset}, nil
}

// requestRoom is what a request has left after its header.
func requestRoom(cfg Config) int { return cfg.MaxRequestBytes - len(cfg.ClientID) - 64 }

// nameCauses looks behind errors that say nothing. After three failures, sarama answers a topic's
// other records with "circuit breaker is open", whatever the trouble was.
func (t *Transport) nameCauses(ctx context.Context, records []event.Record, errs []error) {
	refusals := map[string]error{}
	for i, err := range errs {
		if errors.Is(err, relay.ErrTopicRefused) {
			refusals[records[i].Topic] = err
		}
	}
	unreachable := sync.OnceValue(func() error {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		if err := t.Ping(ctx); ctx.Err() == nil {
			return err
		}
		return nil
	})
	hangUp := slices.IndexFunc(errs, hungUp)
	if hangUp >= 0 && unreachable() == nil {
		advised := kafkarules.SuggestSmallerRequests(errs[hangUp], kafkarules.Size(records))
		for i, err := range errs {
			if err != nil && !errors.Is(err, relay.ErrRecordRefused) && refusals[records[i].Topic] == nil {
				errs[i] = advised
			}
		}
	}
	for i, err := range errs {
		if errors.Is(err, breaker.ErrBreakerOpen) {
			if errs[i] = refusals[records[i].Topic]; errs[i] == nil {
				errs[i] = cmp.Or(unreachable(), err)
			}
		}
	}
}

func hungUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

func (t *Transport) newPublisher() (*wkafka.Publisher, error) {
	config := t.sarama(producing)
	// As in the Java client, the broker decides whether producing may create a topic.
	config.Metadata.AllowAutoTopicCreation = true
	return wkafka.NewPublisher(wkafka.PublisherConfig{
		Brokers: t.cfg.Brokers, Marshaler: codec{}, OverwriteSaramaConfig: config,
	}, nil)
}

func (t *Transport) explain(err error) error {
	if err == nil {
		return nil
	}
	if code, ok := errors.AsType[sarama.KError](err); ok {
		return kafkarules.Refusal(int16(code), err)
	}
	// This is how sarama refuses a record above its own limit.
	if _, ok := errors.AsType[sarama.ConfigurationError](err); ok {
		return kafkarules.Refusal(int16(sarama.ErrMessageSizeTooLarge), err)
	}
	return kafkarules.Unreachable(t.cfg.Brokers, err)
}
