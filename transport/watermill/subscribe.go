package watermill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"

	"github.com/IBM/sarama"
	"github.com/ThreeDotsLabs/watermill"
	wkafka "github.com/ThreeDotsLabs/watermill-kafka/v3/pkg/kafka"
	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/waits"
	"github.com/onceward/onceward/transport/internal/kafkarules"
)

// Subscribe implements inbox.Source.
func (t *Transport) Subscribe(ctx context.Context, to inbox.Subscription, deliver func([]event.Record) error) error {
	group := to.Group
	if err := t.Validate(); err != nil {
		return err
	}
	topics := &sameTopics{Transport: t, ids: map[string]string{}, checked: map[string]int64{}}
	for _, topic := range to.Topics {
		if err := topics.check(ctx, topic); err != nil {
			return loop.UnlessStopped(ctx, err)
		}
	}
	waits.Accept(ctx)
	claimed := &claims{}
	s := &subscription{topics: topics, claims: claimed, deliver: func(records []event.Record) error {
		// The Router would swallow a panic, and offer the record again for ever.
		_, err := loop.Guard("a delivery", func() (struct{}, error) { return struct{}{}, deliver(records) }, func(stack string) {
			t.cfg.Logger.ErrorContext(ctx, "a delivery panicked", "group", group, "stack", stack)
		})
		return err
	}}
	s.ctx, s.stop = context.WithCancel(ctx)
	defer s.stop()
	config := trimFetches(t.sarama(t.consuming()), func(partitions int) int {
		topics.fetches.Add(1)
		return kafkarules.FetchMemory / max(partitions, int(claimed.count.Load()))
	})
	subscriber, err := wkafka.NewSubscriber(wkafka.SubscriberConfig{
		Brokers: t.cfg.Brokers, ConsumerGroup: group, Unmarshaler: codec{}, OverwriteSaramaConfig: config,
		Tracer: groupHooks{floor: to.Floor, claims: claimed},
	}, errorLog{report: func(err error) {
		// sarama recovers by itself from trouble with one partition. watermill-kafka answers
		// anything else by reconnecting without a pause, and tells nobody.
		if passing(err) {
			t.cfg.Logger.DebugContext(ctx, "the Kafka consumer is recovering", "group", group, "error", err)
		} else if s.ctx.Err() == nil {
			s.fail(fmt.Errorf("consuming as group %s: %w", group, err))
		}
	}})
	if err != nil {
		return err
	}
	router, err := message.NewRouter(message.RouterConfig{}, nil)
	if err != nil {
		return err
	}
	for _, topic := range to.Topics {
		router.AddConsumerHandler(topic, topic, subscriber, func(msg *message.Message) error { return s.handle(topic, msg) })
	}

	// The router outlives ctx: ending its context would drop the acknowledgements still to come.
	life, kill := context.WithCancel(context.WithoutCancel(ctx))
	var routing sync.WaitGroup
	routing.Go(func() { s.fail(router.Run(life)) })
	<-s.ctx.Done()
	s.finish()
	kill()
	waitBriefly(func() {
		routing.Wait()
		_ = subscriber.Close() // it only waits for the last commit, and always returns nil
	})
	return s.failure()
}

func passing(err error) bool {
	if code, ok := errors.AsType[sarama.KError](err); ok {
		switch code {
		case sarama.ErrRebalanceInProgress, sarama.ErrIllegalGeneration, sarama.ErrUnknownMemberId:
			return true
		case sarama.ErrTopicAuthorizationFailed, sarama.ErrGroupAuthorizationFailed, sarama.ErrOffsetOutOfRange:
			return false
		case sarama.ErrUnknownTopicOrPartition:
			// sarama would go on offering a deleted topic's offsets, until a new topic took them.
			return false
		default:
		}
	}
	// Where one connection has gone silent the others may have too, and would each time out in turn.
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "read" && failed.Timeout() {
		return false
	}
	_, onePartition := errors.AsType[*sarama.ConsumerError](err)
	return onePartition || noCoordinator(err)
}

// subscription never relies on Nack, whose loop in watermill-kafka takes no notice of a
// rebalance. A failure ends the subscription, with the batch unacknowledged.
type subscription struct {
	topics  *sameTopics
	claims  *claims
	deliver func([]event.Record) error
	ctx     context.Context
	stop    context.CancelFunc

	mu       sync.Mutex
	err      error
	inFlight sync.WaitGroup
}

func (s *subscription) handle(topic string, msg *message.Message) error {
	if err := s.topics.check(s.ctx, topic); err != nil {
		s.fail(loop.UnlessStopped(s.ctx, err))
	}
	if s.enter() {
		number, _ := wkafka.MessagePartitionFromCtx(msg.Context())
		err := s.claims.deliverTaken(s.ctx, topicPartition{topic, number}, s.deliver)
		if err == nil {
			// The subscriber ends this context once it has marked the offset.
			context.AfterFunc(msg.Context(), s.inFlight.Done)
			return nil
		}
		if !errors.Is(err, errStoppedWaiting) {
			s.fail(err)
		}
		s.inFlight.Done()
	}
	<-msg.Context().Done()
	return context.Canceled
}

func (s *subscription) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return false
	}
	s.inFlight.Add(1)
	return true
}

// finish waits for the records in hand. The context has ended, so after the lock none can enter.
func (s *subscription) finish() {
	_ = s.failure()
	s.inFlight.Wait()
}

func (s *subscription) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = cmp.Or(s.err, err)
	s.stop()
}

func (s *subscription) failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// groupHooks raises a session's offsets before it fetches, and batches its claims. The tracer is the
// only hook that watermill-kafka offers there, and for a group it calls just this one method of it.
type groupHooks struct {
	wkafka.SaramaTracer
	sarama.ConsumerGroupHandler
	floor  func(topic string, partition int32) int64
	claims *claims
}

func (h groupHooks) WrapConsumerGroupHandler(handler sarama.ConsumerGroupHandler) sarama.ConsumerGroupHandler {
	h.ConsumerGroupHandler = handler
	return h
}

func (h groupHooks) Setup(session sarama.ConsumerGroupSession) error {
	for topic, partitions := range session.Claims() {
		h.claims.count.Add(int64(len(partitions)))
		context.AfterFunc(session.Context(), func() { h.claims.count.Add(-int64(len(partitions))) })
		for _, partition := range partitions {
			if floor := h.floor(topic, partition); floor > 0 {
				session.MarkOffset(topic, partition, floor, "") // which never moves one back
			}
		}
	}
	return h.ConsumerGroupHandler.Setup(session)
}

func (h groupHooks) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	return h.claims.consume(h.ConsumerGroupHandler, session, claim)
}

// errorLog receives the errors that watermill-kafka only logs.
type errorLog struct {
	watermill.NopLogger
	report func(error)
}

func (l errorLog) Error(_ string, err error, _ watermill.LogFields) { l.report(err) }
func (l errorLog) With(watermill.LogFields) watermill.LoggerAdapter { return l }
