package watermill

import (
	"github.com/IBM/sarama"
	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/wire"
)

// A message's metadata is a map of text, which would lose the order, the repeats and the nulls
// of headers. So they travel packed, under one name.
const (
	metaHeaders = "onceward_headers"
	metaKey     = "onceward_key"
)

// codec carries records through Watermill unchanged. It never fails to unmarshal, since
// watermill-kafka would then offer the same record for ever.
type codec struct{}

// producedKey finds, in a message's context, the sarama message that Marshal is to fill.
type producedKey struct{}

func toMessage(r event.Record) *message.Message {
	msg := message.NewMessage(r.Headers.EventID(), r.Value)
	msg.Metadata.Set(metaHeaders, string(wire.PackHeaders(r.Headers)))
	if r.Key != nil {
		msg.Metadata.Set(metaKey, string(r.Key))
	}
	return msg
}

func fromMessage(topic string, msg *message.Message) (r event.Record, err error) {
	r = event.Record{Topic: topic, Value: msg.Payload}
	if key, ok := msg.Metadata[metaKey]; ok {
		r.Key = []byte(key)
	}
	r.Headers, err = wire.UnpackHeaders([]byte(msg.Metadata.Get(metaHeaders)))
	return r, err
}

func (codec) Marshal(topic string, msg *message.Message) (*sarama.ProducerMessage, error) {
	r, err := fromMessage(topic, msg)
	out, given := msg.Context().Value(producedKey{}).(*sarama.ProducerMessage)
	if !given {
		out = &sarama.ProducerMessage{}
	}
	out.Topic = topic
	if r.Key != nil {
		out.Key = sarama.ByteEncoder(r.Key)
	}
	if r.Value != nil {
		out.Value = sarama.ByteEncoder(r.Value)
	}
	for _, h := range r.Headers {
		out.Headers = append(out.Headers, sarama.RecordHeader{Key: []byte(h.Name), Value: h.Value})
	}
	return out, err
}

// Unmarshal returns an empty message, since the records that it stands for are with its [batchedClaim].
func (codec) Unmarshal(*sarama.ConsumerMessage) (*message.Message, error) {
	return message.NewMessage("", nil), nil
}

func fromSaramaMessage(in *sarama.ConsumerMessage) event.Record {
	return event.Record{
		Topic: in.Topic, Key: in.Key, Value: in.Value, Headers: fromSarama(in.Headers), Time: in.Timestamp,
		Position: &event.Position{Partition: in.Partition, Offset: in.Offset},
	}
}

func fromSarama(in []*sarama.RecordHeader) event.Headers {
	headers := make(event.Headers, len(in))
	for i, h := range in {
		headers[i] = event.Header{Name: string(h.Key), Value: h.Value}
	}
	return headers
}
