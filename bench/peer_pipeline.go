package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
	"github.com/ThreeDotsLabs/watermill"
	wkafka "github.com/ThreeDotsLabs/watermill-kafka/v3/pkg/kafka"
	"github.com/ThreeDotsLabs/watermill/message"
	"golang.org/x/sync/errgroup"
)

// watermillTuning is the settings of the Forwarder, and of the subscriber behind it.
type watermillTuning struct {
	forwarder forwarderTuning
	// fetchWait is how long the broker may hold a fetch, and buffer is how many messages sarama reads ahead.
	fetchWait time.Duration
	buffer    int
}

var (
	bestWatermill    = watermillTuning{forwarderTuning{deletingQueue, 500, ms}, 500 * ms, 256}
	bestFarWatermill = watermillTuning{forwarderTuning{deletingQueue, 2000, ms}, 500 * ms, 256}
)

func (w watermillTuning) String() string {
	return fmt.Sprintf("%v; fetches that wait up to %v, a buffer of %d", w.forwarder, w.fetchWait, w.buffer)
}

// pipeline is the Forwarder, then a Router on watermill-kafka, then the per-message inbox.
func (w watermillTuning) pipeline(s *scope, db *database, topic string, calls *atomic.Int64) system {
	forwarding, in := w.forwarder.build(s, db), s.newPerMessageInbox(db)
	s.describe("Watermill's consumer", "a Router on watermill-kafka, with a message in flight on each partition; "+
		"from the oldest offset, fetching as soon as there is a byte, and committing offsets in the background once a second")
	s.describeTuning("Watermill's consumer", w)

	cfg := wkafka.DefaultSaramaSubscriberConfig()
	cfg.Version, cfg.Consumer.Offsets.Initial = sarama.DefaultVersion, sarama.OffsetOldest
	cfg.Consumer.MaxWaitTime, cfg.ChannelBufferSize = w.fetchWait, w.buffer
	// A handler slower than this makes sarama drop the partition from its fetches for a while.
	cfg.Consumer.MaxProcessingTime = 10 * time.Second
	source, err := wkafka.NewSubscriber(wkafka.SubscriberConfig{
		Brokers: []string{s.kafka().Address}, ConsumerGroup: topic, Unmarshaler: wkafka.DefaultMarshaler{}, OverwriteSaramaConfig: cfg,
	}, watermill.NopLogger{})
	s.must(err)
	router, err := message.NewRouter(message.RouterConfig{}, watermill.NopLogger{})
	s.must(err)
	router.AddConsumerHandler(consumerName, topic, source, func(m *message.Message) error {
		calls.Add(1)
		return in.handle(m.Context(), m.UUID, m.Payload)
	})
	return system{forwarding.enqueue, func(ctx context.Context) error {
		both, ctx := errgroup.WithContext(ctx)
		both.Go(func() error { return forwarding.run(ctx) })
		both.Go(func() error { return router.Run(ctx) })
		return both.Wait()
	}}
}
