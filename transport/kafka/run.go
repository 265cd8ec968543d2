package kafka

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"reflect"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/published"
)

const (
	// This is well within a broker's default limit for a batch.
	maxRunBytes = 512 << 10
	// In a record batch, the length counts what follows it, and the checksum covers what follows it.
	afterLength, afterChecksum = 12, 21
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)

	errHooks = errors.New("the client has hooks, which a run's records would pass by")
)

// PublishRun implements relay.RunPublisher.
//
// A broker appends a record batch whole or not at all, and the client's producer cannot be told
// where to end one. So the first record goes the usual way, which shows the key's partition, and
// then those that follow it go in one batch that is made here.
func (t *Transport) PublishRun(ctx context.Context, run []event.Record) (acknowledged int, err error) {
	if len(run) == 0 {
		return 0, nil
	}
	client, err := t.acquire()
	if err != nil {
		return 0, err
	}
	defer t.release(client)
	first, err := client.ProduceSync(ctx, toKafka(run[0])).First()
	if err != nil {
		return 0, err
	}
	receipt := published.ReceiptsIn(ctx)
	receipt(run[0], event.Position{Partition: first.Partition, Offset: first.Offset})
	// One of the hooks is our own.
	if hooks := reflect.ValueOf(client.OptValue(kgo.WithHooks)); hooks.IsValid() && hooks.Len() > 1 {
		return 1, errHooks
	}
	batch, n, err := t.batchOf(run[1:])
	var base int64
	if err == nil && n > 0 {
		base, err = produceBatch(ctx, client.Client, first.Topic, first.Partition, batch)
	}
	if err != nil {
		return 1, err
	}
	for i, r := range run[1 : 1+n] {
		receipt(r, event.Position{Partition: first.Partition, Offset: base + int64(i)})
	}
	return 1 + n, nil
}

// batchOf encodes the first n of the records, as many as fit.
func (t *Transport) batchOf(records []event.Record) (encoded []byte, n int, err error) {
	now := time.Now().UnixMilli()
	batch := kmsg.RecordBatch{
		Magic: 2, PartitionLeaderEpoch: -1, ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1, FirstTimestamp: now, MaxTimestamp: now,
	}
	var scratch []byte
	limit := maxRunBytes
	if t.cfg.MaxRequestBytes > 0 {
		limit = min(limit, t.cfg.MaxRequestBytes/2)
	}
	for ; n < len(records) && len(batch.Records)+records[n].Size() <= limit; n++ {
		record := kmsg.Record{OffsetDelta: int32(n), Key: records[n].Key, Value: records[n].Value}
		for _, h := range records[n].Headers {
			record.Headers = append(record.Headers, kmsg.Header{Key: h.Name, Value: h.Value})
		}
		// A record begins with its own length, which at zero takes one byte.
		scratch = record.AppendTo(scratch[:0])
		batch.Records = append(binary.AppendVarint(batch.Records, int64(len(scratch)-1)), scratch[1:]...)
	}
	compressor, err := kgo.DefaultCompressor(codecs[t.cfg.Compression])
	if err != nil {
		return nil, 0, err
	}
	if compressor != nil {
		if compressed, codec := compressor.Compress(new(bytes.Buffer), batch.Records); codec > kgo.CodecNone {
			batch.Records, batch.Attributes = compressed, int16(codec)
		}
	}
	batch.NumRecords, batch.LastOffsetDelta = int32(n), int32(n-1)
	encoded = batch.AppendTo(nil)
	binary.BigEndian.PutUint32(encoded[afterLength-4:], uint32(len(encoded)-afterLength))
	binary.BigEndian.PutUint32(encoded[afterChecksum-4:], crc32.Checksum(encoded[afterChecksum:], castagnoli))
	return encoded, n, nil
}

// produceBatch returns the offset of the batch's first record.
func produceBatch(ctx context.Context, client *kgo.Client, topic string, partition int32, batch []byte) (int64, error) {
	leader, _, err := client.PartitionLeader(topic, partition)
	if err != nil {
		return 0, err
	}
	// Newer brokers know a topic only by its id.
	known, err := client.RequestCachedMetadata(ctx, &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}}, time.Second)
	if err != nil {
		return 0, err
	}
	if len(known.Topics) != 1 {
		return 0, errors.New("the broker did not describe the topic")
	}
	// The client can acknowledge a topic's first record before it has stored the leaders.
	for _, p := range known.Topics[0].Partitions {
		if leader < 0 && p.Partition == partition {
			leader = p.Leader
		}
	}
	request := kmsg.ProduceRequest{Acks: -1, TimeoutMillis: 10_000, Topics: []kmsg.ProduceRequestTopic{{
		Topic: topic, TopicID: known.Topics[0].TopicID, Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: partition, Records: batch}},
	}}}
	answer, err := request.RequestWith(ctx, client.Broker(int(leader)))
	if err != nil {
		return 0, err
	}
	if len(answer.Topics) != 1 || len(answer.Topics[0].Partitions) != 1 {
		return 0, errors.New("the broker did not answer for the partition")
	}
	return answer.Topics[0].Partitions[0].BaseOffset, kerr.ErrorForCode(answer.Topics[0].Partitions[0].ErrorCode)
}
