package engine

import (
	"cmp"
	"fmt"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/framing"
	"github.com/onceward/onceward/internal/base/identity"
	"github.com/onceward/onceward/internal/entry"
)

// addHint ends the reason of an invalid delivery with the setting that would read its record, if its shape is known.
func (c *Consumer) addHint(d *entry.Delivery, opened event.Record) {
	if d.Invalid == nil || d.Oversize {
		return
	}
	// What stands in the way is named first. Under an envelope, the request id may be where it should.
	if hint := cmp.Or(c.reader.EncodingHint(opened, d.Invalid), c.shapeHint(opened), c.reader.PlaceHint(opened, d.Invalid, c.settings.DecodeKey != nil)); hint != "" {
		d.Invalid = fmt.Errorf("%w; %s", d.Invalid, hint)
	}
}

func (c *Consumer) shapeHint(opened event.Record) string {
	s := &c.settings
	switch shape := identity.ShapeOf(opened); {
	case shape == identity.ConfluentFraming && s.Decode == nil:
		return "the value has Confluent's framing: set decode: schema_registry"
	case s.DecodeKey == nil && framing.IsLikely(opened.Key, opened.Headers, framing.KeyHeader) && (c.reader.ReadsRecordKey() || s.Envelope == DebeziumCDC):
		return "the record key has Confluent's framing: set decode: schema_registry, or DecodeKey in Go"
	case s.Envelope == DebeziumCDC:
		return ""
	case shape == identity.Tombstone && s.Tombstones == "" && s.Identity.Func == nil:
		// A function may have its own rule for tombstones.
		return "the record is a tombstone: set tombstones: ignore, or tombstones: apply if it deletes its request"
	case shape == identity.ChangeEvent:
		return "the value is a change event of Debezium's: set envelope: debezium_cdc"
	case s.Envelope != "":
		return ""
	case shape == identity.OutboxRouter:
		return "the record is from Debezium's outbox router: set envelope: debezium"
	case shape == identity.ConnectWrapper:
		return "the value is in Kafka Connect's schema wrapper: set envelope: debezium"
	case shape == identity.UnmarkedCloudEvent:
		return "the value is a CloudEvent without its content type: set envelope: cloudevents"
	}
	return ""
}
