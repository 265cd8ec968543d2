// Package forward is a handler that turns a topic with repeats into a stream of first deliveries.
//
// It enqueues each new event for another topic, in the transaction that records it. Duplicates and
// conflicts never get there, nor do stale revisions unless the consumer applies them. The relay may
// still repeat a record after a crash, with the same event id.
package forward

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/framing"
	"github.com/onceward/onceward/internal/base/wire"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/outbox"
	"github.com/onceward/onceward/retry"
)

// Handler needs only Topic.
type Handler struct {
	// Topic is where events go.
	Topic string
	// Schema is the PostgreSQL schema of Onceward's tables. The default is "onceward".
	Schema string
}

// Handle implements [inbox.Handler]. The event keeps its payload, record key, id and headers,
// and gains headers for its whole key. The destination is the topic.
func (h Handler) Handle(ctx context.Context, tx pgx.Tx, work inbox.Work) (string, error) {
	e := event.Event{
		Topic: h.Topic, RequestID: work.Key.RequestID, Revision: work.Key.Revision, Operation: work.Key.Operation,
		ID: work.EventID, Type: work.Type, Payload: wire.Body(work.Record), RecordKey: work.Record.Key,
	}
	headers := work.Record.Headers
	if !bytes.Equal(e.Payload, work.Record.Value) {
		headers = framing.ForJSON(headers)
	}
	for _, header := range headers {
		switch value := string(header.Value); header.Name {
		case event.HeaderType:
			e.Type = value
		case event.HeaderSource:
			e.Source = value
		case event.HeaderContentType:
			e.ContentType = value
		case event.HeaderProducerVersion:
			e.ProducerVersion = value
		case event.HeaderTime:
			// One that cannot be read becomes the time of forwarding.
			e.Time, _ = time.Parse(time.RFC3339Nano, value)
		default:
			if !event.IsReserved(header.Name) {
				e.Headers = append(e.Headers, header)
			}
		}
	}
	return h.Topic, h.enqueue(ctx, tx, e)
}

// Finish is an [inbox.Finish] that enqueues how an entry ended, under the entry's own key and record key.
// The event's type is the consumer's name and ".finished". Its payload is a JSON object with the text
// fields consumer, key, outcome, destination and reason, and with request_id, revision and operation.
func (h Handler) Finish(ctx context.Context, tx pgx.Tx, ended inbox.Ended) error {
	key := ended.Key
	payload, err := json.Marshal(struct {
		Consumer    string         `json:"consumer"`
		Key         event.Key      `json:"key"`
		RequestID   string         `json:"request_id"`
		Revision    int64          `json:"revision"`
		Operation   string         `json:"operation"`
		Outcome     ledger.Outcome `json:"outcome"`
		Destination string         `json:"destination"`
		Reason      string         `json:"reason"`
	}{ended.Consumer, key, key.RequestID, key.Revision, key.Operation, ended.Outcome, ended.Destination, ended.Reason})
	if err != nil {
		return err
	}
	return h.enqueue(ctx, tx, event.Event{
		Topic: h.Topic, RequestID: key.RequestID, Revision: key.Revision, Operation: key.Operation,
		Type: ended.Consumer + ".finished", Payload: payload, RecordKey: ended.Record.Key,
	})
}

func (h Handler) enqueue(ctx context.Context, tx pgx.Tx, e event.Event) error {
	err := outbox.Outbox{Schema: h.Schema}.Enqueue(ctx, tx, e)
	if invalid, ok := errors.AsType[*outbox.InvalidEventError](err); ok {
		err = retry.Persistent(invalid.Err)
	}
	return err
}
