package transport_test

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/onceward/onceward/event"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/transport"
)

// batchOf encodes a batch that spans these offsets. It has a record at the first, unless value is nil.
func batchOf(first, last int64, value []byte) []byte {
	const lengthEnd, crcEnd = 12, 21
	batch := kmsg.RecordBatch{FirstOffset: first, LastOffsetDelta: int32(last - first), Magic: 2}
	if value != nil {
		record := kmsg.Record{Value: value}
		record.Length = int32(len(record.AppendTo(nil)) - 1)
		batch.NumRecords, batch.Records = 1, record.AppendTo(nil)
	}
	batch.Length = int32(len(batch.AppendTo(nil)) - lengthEnd)
	encoded := batch.AppendTo(nil)
	binary.BigEndian.PutUint32(encoded[crcEnd-4:], crc32.Checksum(encoded[crcEnd:], crc32.MakeTable(crc32.Castagnoli)))
	return encoded
}

// Compaction keeps a producer's last batch, even with no record left in it. The embedded broker is told what to answer.
func TestAFetchPassesBatchesThatCompactionEmptied(t *testing.T) {
	t.Parallel()
	emptied, full := slices.Concat(batchOf(0, 1, nil), batchOf(2, 4, nil)), batchOf(5, 5, make([]byte, 100))
	for name, open := range drivers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			broker, cluster := FakeBroker(t)
			broker.CreateTopic("t", 1)
			d := open(transport.Config{Brokers: broker.Brokers}, nil)
			defer func() { _ = d.Close() }()
			fetch := func(batches []byte) (recordsAndNext []int64) {
				cluster.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
					p := kmsg.NewFetchResponseTopicPartition()
					p.HighWatermark, p.LastStableOffset, p.RecordBatches = 9, 9, batches
					asked, answer := request.(*kmsg.FetchRequest).Topics[0], request.ResponseKind().(*kmsg.FetchResponse)
					answer.Topics = []kmsg.FetchResponseTopic{{Topic: asked.Topic, TopicID: asked.TopicID, Partitions: []kmsg.FetchResponseTopicPartition{p}}}
					return answer, nil, true
				})
				records, next, err := d.Fetch(t.Context(), "t", event.Position{})
				Must(t, err)
				return []int64{int64(len(records)), next}
			}
			Equal(t, fetch(emptied), []int64{0, 5})
			// A broker cuts its answer off anywhere, even in a batch's header.
			Equal(t, fetch(slices.Concat(emptied, full[:len(full)-1])), []int64{0, 5})
			Equal(t, fetch(slices.Concat(emptied, full[:20])), []int64{0, 5})
			Equal(t, fetch(slices.Concat(emptied, full)), []int64{1, 6})
			// An answer with nothing in it, as under a quota, passes nothing.
			Equal(t, fetch([]byte{}), []int64{0, 0})
		})
	}
}
