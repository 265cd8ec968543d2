package main

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/onceward/onceward/event"
)

// There is a partition for each worker, since watermill-kafka holds one message per partition.
const partitions = workers

func (s *scope) newTopic() string { return s.newTopicOf(partitions) }

// newTopicOf returns the name of an empty topic, once every partition has its leader.
func (s *scope) newTopicOf(partitions int) string {
	admin, name := s.kafka().Admin, s.unique("orders")
	_, err := admin.CreateTopic(s.ctx, int32(partitions), 1, nil, name)
	s.must(err)
	s.cleanup(func() { _, _ = admin.DeleteTopic(s.run.ctx, name) })
	s.await("the topic's leaders", 1, func() int {
		if _, err := s.countRecords(name); err != nil {
			return 0
		}
		return 1
	})
	return name
}

func (s *scope) countRecords(topic string) (n int, err error) {
	ends, err := s.kafka().Admin.ListEndOffsets(s.ctx, topic)
	ends.Each(func(end kadm.ListedOffset) { n += int(end.Offset) })
	return n, errors.Join(err, ends.Error())
}

func (s *scope) published(topic string) int {
	n, err := s.countRecords(topic)
	s.must(err)
	return n
}

func (s *scope) awaitPublished(topic string, n int) {
	s.await("publishing", n, func() int { return s.published(topic) })
}

// readTopic visits all that the topic holds.
func (s *scope) readTopic(topic string, visit func(*kgo.Record)) {
	client, err := kgo.NewClient(kgo.SeedBrokers(s.kafka().Address), kgo.ConsumeTopics(topic))
	s.must(err)
	defer client.Close()
	for left := s.published(topic); left > 0; {
		ctx, cancel := context.WithTimeout(s.ctx, stall)
		fetched := client.PollFetches(ctx)
		cancel()
		s.must(fetched.Err())
		fetched.EachRecord(visit)
		left -= fetched.NumRecords()
	}
}

// producer writes to topics with no outbox. It deals the records out to the partitions in turn.
type producer struct {
	scope            *scope
	client           *kgo.Client
	partitions, sent int
}

func (s *scope) newProducer(partitions int) *producer {
	client, err := kgo.NewClient(kgo.SeedBrokers(s.kafka().Address), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0))
	s.must(err)
	s.cleanup(client.Close)
	return &producer{scope: s, client: client, partitions: partitions}
}

// send returns once the broker has the records.
func (p *producer) send(records []event.Record) {
	converted := make([]*kgo.Record, len(records))
	for i, r := range records {
		converted[i] = &kgo.Record{Topic: r.Topic, Partition: int32(p.sent % p.partitions), Key: r.Key, Value: r.Value}
		for _, h := range r.Headers {
			converted[i].Headers = append(converted[i].Headers, kgo.RecordHeader{Key: h.Name, Value: h.Value})
		}
		p.sent++
	}
	p.scope.must(p.client.ProduceSync(p.scope.ctx, converted...).FirstErr())
}
