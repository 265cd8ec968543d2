// Package watermill is the Kafka driver for services built on Watermill: its Router over
// watermill-kafka. Each partition's records are delivered in batches, one batch at a time.
//
// It overrides those defaults of watermill-kafka that lose or reorder events. It waits for every
// in-sync replica (acks=all), sends keys, reads only committed records, and accepts any record. By
// default it partitions keys as the Java client does, and starts a new group at the oldest record.
//
// To put the inbox under a Router of your own, see transport/wmbridge.
package watermill

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/IBM/sarama"
	wkafka "github.com/ThreeDotsLabs/watermill-kafka/v3/pkg/kafka"
	"golang.org/x/sync/semaphore"

	"github.com/onceward/onceward/transport"
	"github.com/onceward/onceward/transport/internal/kafkarules"
)

// Config needs only Brokers.
type Config = transport.Config

// Transport publishes for a relay and consumes for inboxes. It is safe for concurrent use.
type Transport struct {
	cfg       Config
	options   []func(*sarama.Config)
	publisher lazy[*wkafka.Publisher]
	admin     lazy[sarama.Client]
	// sending holds the bytes of the records in flight, if requests are limited.
	sending *semaphore.Weighted
	// calls counts sarama calls under way. They take no context, so they can outlive their callers.
	calls sync.WaitGroup
}

// New returns a transport that connects when it is first used. The options adjust each of its
// clients. They cannot change the acknowledgements, the isolation level or where a group starts.
func New(cfg Config, options ...func(*sarama.Config)) *Transport {
	cfg = kafkarules.WithDefaults(cfg)
	return &Transport{cfg: cfg, options: options, sending: semaphore.NewWeighted(int64(max(requestRoom(cfg), 0)))}
}

// Validate reports a setting that could never work.
func (t *Transport) Validate() error { return t.cfg.Validate() }

// Ping reports whether a broker answers.
func (t *Transport) Ping(ctx context.Context) error {
	_, err := withClient(ctx, t, func(client sarama.Client) (*sarama.Broker, error) {
		controller, err := client.RefreshController()
		if err == nil || aboutATopic(err) {
			return controller, nil
		}
		return nil, kafkarules.Unreachable(t.cfg.Brokers, err)
	})
	return err
}

// aboutATopic reports an error that a broker gave as its answer. With the controller, sarama asks
// again for every topic that it was ever asked for, even one that is gone.
func aboutATopic(err error) bool {
	return errors.Is(err, sarama.ErrUnknownTopicOrPartition) || errors.Is(err, sarama.ErrTopicAuthorizationFailed) || errors.Is(err, sarama.ErrLeaderNotAvailable)
}

// Close frees the connections. Call it once whatever uses the transport has stopped.
// It always returns nil.
func (t *Transport) Close() error {
	waitBriefly(func() {
		t.calls.Wait()
		t.publisher.close()
		t.admin.close()
	})
	return nil
}

// waitBriefly leaves closing to finish in the background, if a broker has stopped answering.
// sarama would wait minutes for it, and a stop must not.
func waitBriefly(closing func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		closing()
	}()
	select {
	case <-done:
	case <-time.After(kafkarules.CloseTimeout):
	}
}

// await runs call, and stops waiting for it when ctx ends.
func await[T any](ctx context.Context, t *Transport, call func() (T, error)) (T, error) {
	type answer struct {
		value T
		err   error
	}
	done := make(chan answer, 1)
	t.calls.Go(func() {
		value, err := call()
		done <- answer{value, err}
	})
	select {
	case a := <-done:
		return a.value, a.err
	case <-ctx.Done():
		var none T
		return none, kafkarules.Unreachable(t.cfg.Brokers, ctx.Err())
	}
}

// lazy is a client that is made on first use, and made again on the next if that failed.
type lazy[T interface{ Close() error }] struct {
	mu           sync.Mutex
	client       T
	open, closed bool
}

func (l *lazy[T]) get(cfg Config, connect func() (T, error)) (client T, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.closed:
		return client, kafkarules.ErrClosed
	case l.open:
		return l.client, nil
	}
	if err := cfg.Validate(); err != nil {
		return client, err
	}
	if l.client, err = connect(); err != nil {
		return client, kafkarules.Unreachable(cfg.Brokers, err)
	}
	l.open = true
	return l.client, nil
}

func (l *lazy[T]) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open {
		_ = l.client.Close() // nothing is left to flush
	}
	l.open, l.closed = false, true
}
