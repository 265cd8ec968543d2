package watermill

import (
	"context"
	"errors"
	"fmt"

	"github.com/IBM/sarama"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/transport/internal/kafkarules"
)

type page struct {
	records []event.Record
	// Every offset from the first up to unbroken held something, if only a marker.
	next, unbroken int64
}

// Fetch implements inbox.Source.
func (t *Transport) Fetch(ctx context.Context, topic string, from event.Position) ([]event.Record, int64, error) {
	got, err := t.peek(ctx, topic, from)
	return got.records, got.next, err
}

// Unbroken implements inbox.CompactionReporter.
func (t *Transport) Unbroken(ctx context.Context, topic string, from event.Position) (int64, error) {
	got, err := t.peek(ctx, topic, from)
	return got.unbroken, err
}

func (t *Transport) peek(ctx context.Context, topic string, from event.Position) (page, error) {
	got, err := withClient(ctx, t, func(client sarama.Client) (page, error) {
		leader, err := client.Leader(topic, from.Partition)
		if err != nil {
			return page{}, err
		}
		// Version 10 is the first that may carry zstd.
		request := &sarama.FetchRequest{Version: 10, Isolation: sarama.ReadCommitted, MaxBytes: kafkarules.PeekBytes, SessionEpoch: -1}
		request.AddBlock(topic, from.Partition, from.Offset, kafkarules.PeekBytes, -1)
		response, err := leader.Fetch(request)
		if err != nil {
			_ = leader.Close()
			_ = client.RefreshMetadata(topic) // so that the next fetch finds a new leader
			return page{}, err
		}
		block := response.GetBlock(topic, from.Partition)
		if block == nil {
			return page{}, sarama.ErrIncompleteResponse
		}
		if !errors.Is(block.Err, sarama.ErrNoError) {
			_ = client.RefreshMetadata(topic)
			return page{}, block.Err
		}
		return committedRecords(block, topic, from), nil
	})
	if err != nil {
		return page{}, fmt.Errorf("fetching from topic %s: %w", topic, err)
	}
	return got, nil
}

// committedRecords drops markers and aborted records. sarama's consumer does too, but does not
// tell how far it got.
func committedRecords(block *sarama.FetchResponseBlock, topic string, from event.Position) page {
	// The connection has moved the log's start past any empty batches that the answer begins with.
	out := page{next: max(from.Offset, block.LogStartOffset), unbroken: from.Offset}
	lastMarker := map[int64]int64{}
	for _, set := range block.RecordsSet {
		batch := set.RecordBatch
		if batch == nil || batch.PartialTrailingRecord {
			break
		}
		out.next = max(out.next, batch.LastOffset()+1)
		for _, r := range batch.Records {
			if batch.FirstOffset+r.OffsetDelta == out.unbroken {
				out.unbroken++
			}
		}
		if batch.Control {
			lastMarker[batch.ProducerID] = batch.FirstOffset
			continue
		}
		if batch.IsTransactional && aborted(block, batch, lastMarker) {
			continue
		}
		for _, r := range batch.Records {
			if offset := batch.FirstOffset + r.OffsetDelta; offset >= from.Offset {
				at := batch.FirstTimestamp.Add(r.TimestampDelta)
				if batch.LogAppendTime {
					at = batch.MaxTimestamp
				}
				out.records = append(out.records, event.Record{
					Topic: topic, Key: r.Key, Value: r.Value, Headers: fromSarama(r.Headers), Time: at,
					Position: &event.Position{Partition: from.Partition, Offset: offset},
				})
			}
		}
	}
	return out
}

// aborted reports whether an aborted transaction began at or before the batch, with no marker since.
func aborted(block *sarama.FetchResponseBlock, batch *sarama.RecordBatch, lastMarker map[int64]int64) bool {
	marker, ended := lastMarker[batch.ProducerID]
	for _, tx := range block.AbortedTransactions {
		if tx.ProducerID == batch.ProducerID && tx.FirstOffset <= batch.FirstOffset && (!ended || marker < tx.FirstOffset) {
			return true
		}
	}
	return false
}
