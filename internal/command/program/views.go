package program

import (
	"fmt"
	"unicode/utf8"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/ledger"
)

// keyView gives a key whole and in parts. All are null where there is none.
type keyView struct {
	Key       *event.Key `json:"key"`
	RequestID *string    `json:"request_id"`
	Revision  *int64     `json:"revision"`
	Operation *string    `json:"operation"`
}

func viewKey(k *event.Key) keyView {
	if k == nil {
		return keyView{}
	}
	return keyView{k, &k.RequestID, &k.Revision, &k.Operation}
}

// originView says where a record came from.
type originView struct {
	Topic     *string `json:"topic"`
	Partition *int32  `json:"partition"`
	Offset    *int64  `json:"offset"`
}

func viewOrigin(topic string, at *event.Position) originView {
	if at == nil {
		return originView{Topic: OrNull(topic)}
	}
	return originView{OrNull(topic), &at.Partition, &at.Offset}
}

func (o originView) position() string {
	if o.Partition == nil {
		return cell(o.Topic)
	}
	return fmt.Sprintf("%s/%d@%d", cell(o.Topic), *o.Partition, *o.Offset)
}

// recordView holds a record exactly. Bytes that are not UTF-8 go in the _base64 field instead.
type recordView struct {
	Payload       *string         `json:"payload"`
	PayloadBase64 []byte          `json:"payload_base64,omitempty"`
	Decoded       *string         `json:"decoded,omitempty"`
	Key           *string         `json:"record_key"`
	KeyBase64     []byte          `json:"record_key_base64,omitempty"`
	Headers       []headerView    `json:"headers"`
	Removed       *ledger.Removal `json:"removed"`

	raw event.Record
}

type headerView struct {
	Name        string  `json:"name"`
	Value       *string `json:"value"`
	ValueBase64 []byte  `json:"value_base64,omitempty"`
}

func viewRecord(r event.Record, removed ledger.Removal) *recordView {
	v := &recordView{raw: r, Removed: OrNull(removed), Headers: make([]headerView, len(r.Headers))}
	v.Payload, v.PayloadBase64 = textOrBytes(r.Value)
	v.Decoded, _ = textOrBytes(r.Decoded)
	v.Key, v.KeyBase64 = textOrBytes(r.Key)
	for i, h := range r.Headers {
		v.Headers[i].Name = h.Name
		v.Headers[i].Value, v.Headers[i].ValueBase64 = textOrBytes(h.Value)
	}
	return v
}

func textOrBytes(b []byte) (*string, []byte) {
	if b == nil || !utf8.Valid(b) {
		return nil, b
	}
	return new(string(b)), nil
}
