package main

import (
	"context"
	"fmt"
	"time"

	"github.com/IBM/sarama"
	"github.com/ThreeDotsLabs/watermill"
	wkafka "github.com/ThreeDotsLabs/watermill-kafka/v3/pkg/kafka"
	wsql "github.com/ThreeDotsLabs/watermill-sql/v4/pkg/sql"
	"github.com/ThreeDotsLabs/watermill/components/forwarder"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
)

const forwarderTopic = "outbox"

// forwarderSchema is one of the ways in which watermill-sql keeps messages in PostgreSQL.
type forwarderSchema string

const (
	deletingQueue forwarderSchema = "the queue that deletes"
	markingQueue  forwarderSchema = "the queue that marks"
	offsetLog     forwarderSchema = "the log with offsets"
)

// forwarderTuning is the settings of Watermill's Forwarder.
type forwarderTuning struct {
	schema forwarderSchema
	batch  int
	poll   time.Duration
}

var (
	bestForwarder    = forwarderTuning{deletingQueue, 100, ms}
	bestFarForwarder = forwarderTuning{deletingQueue, 2000, ms}

	forwarderBacklog = &side{name: "forwarder", events: 3000, slow: true, run: draining(bestForwarder.build, workload{})}
	forwarderLarge   = &side{name: "forwarder-large", events: 500, run: draining(bestForwarder.build, workload{large: true})}
)

func (f forwarderTuning) String() string {
	return fmt.Sprintf("%s, batches of %d, a poll every %v", f.schema, f.batch, f.poll)
}

func (f forwarderTuning) adapters() (wsql.SchemaAdapter, wsql.OffsetsAdapter) {
	bytea := func(string) string { return "BYTEA" } // the default, JSON, is parsed on the way in
	if f.schema == offsetLog {
		return wsql.DefaultPostgreSQLSchema{GeneratePayloadType: bytea, SubscribeBatchSize: f.batch}, wsql.DefaultPostgreSQLOffsetsAdapter{}
	}
	return wsql.PostgreSQLQueueSchema{GeneratePayloadType: bytea, SubscribeBatchSize: f.batch}, wsql.PostgreSQLQueueOffsetsAdapter{DeleteOnAck: f.schema == deletingQueue}
}

func (f forwarderTuning) build(s *scope, db *database) system {
	s.describe("Watermill Forwarder", fmt.Sprintf("%s on pgx, with BYTEA payloads and no ack deadline; %s with acks=all, keyed by request, "+
		"no linger and no compression, since it sends one message at a time", linked("watermill-sql/v4"), linked("watermill-kafka/v3")))
	s.describeTuning("Watermill Forwarder", f)
	messages, offsets := f.adapters()
	silent := watermill.NopLogger{}
	source, err := wsql.NewSubscriber(wsql.BeginnerFromPgx(db.Pool), wsql.SubscriberConfig{
		SchemaAdapter: messages, OffsetsAdapter: offsets, PollInterval: f.poll, AckDeadline: new(time.Duration(0)),
	}, silent)
	s.must(err)
	s.must(source.SubscribeInitialize(forwarderTopic))

	cfg := wkafka.DefaultSaramaSyncPublisherConfig()
	cfg.Version, cfg.Producer.RequiredAcks = sarama.DefaultVersion, sarama.WaitForAll
	sink, err := wkafka.NewPublisher(wkafka.PublisherConfig{
		Brokers: []string{s.kafka().Address}, OverwriteSaramaConfig: cfg,
		Marshaler: wkafka.NewWithPartitioningMarshaler(func(_ string, m *message.Message) (string, error) { return m.Metadata.Get("key"), nil }),
	}, silent)
	s.must(err)
	s.cleanup(func() { _ = sink.Close() })

	relay, err := forwarder.NewForwarder(source, sink, silent, forwarder.Config{ForwarderTopic: forwarderTopic})
	s.must(err)
	return system{f.enqueue, relay.Run}
}

func (f forwarderTuning) enqueue(ctx context.Context, tx pgx.Tx, events ...event.Event) error {
	schema, _ := f.adapters()
	table, err := wsql.NewPublisher(wsql.TxFromPgx(tx), wsql.PublisherConfig{SchemaAdapter: schema}, nil)
	if err != nil {
		return err
	}
	messages := make([]*message.Message, len(events))
	for i, e := range events {
		messages[i] = message.NewMessageWithContext(ctx, e.ID, e.Payload)
		messages[i].Metadata.Set("key", e.RequestID)
	}
	return forwarder.NewPublisher(table, forwarder.PublisherConfig{ForwarderTopic: forwarderTopic}).Publish(events[0].Topic, messages...)
}
