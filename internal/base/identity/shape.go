package identity

import (
	"bytes"
	"slices"
	"strings"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/framing"
)

// Shape is the form that a known producer gives its records. It serves only to explain why one
// cannot be read, and never decides how to read one.
type Shape int

// These are the known shapes.
const (
	UnknownShape Shape = iota
	Tombstone
	ConfluentFraming
	ChangeEvent
	OutboxRouter
	ConnectWrapper
	UnmarkedCloudEvent
)

// ShapeOf looks at the payload, so an envelope that has been opened is not seen.
func ShapeOf(r event.Record) Shape {
	if r.Payload() == nil {
		return Tombstone
	}
	if !isObject(r.Payload()) && framing.IsLikely(r.Payload(), r.Headers, framing.ValueHeader) {
		return ConfluentFraming
	}
	value, schema := unwrap(r.Payload())
	members := pick(value, "op", "source", "specversion", "id")
	switch {
	case members["op"] != nil && isObject(members["source"]):
		if connector := pick(members["source"], "connector")["connector"]; connector == nil || string(connector) == `"postgresql"` {
			return ChangeEvent
		}
		// No setting reads those of another database.
		return UnknownShape
	case schema == nil && members["specversion"] != nil && members["id"] != nil && !isMarkedCloudEvent(r.Headers):
		return UnmarkedCloudEvent
	case r.Headers.Get("id") != "" && (schema != nil || bytes.HasPrefix(value, []byte(`"{`)) || isFromDebezium(r)):
		return OutboxRouter
	case schema != nil:
		return ConnectWrapper
	}
	return UnknownShape
}

func isMarkedCloudEvent(headers event.Headers) bool {
	return headers.Get("ce_specversion") != "" || strings.HasPrefix(mediaType(headers.Get(event.HeaderContentType)), "application/cloudevents")
}

func isFromDebezium(r event.Record) bool {
	return strings.HasPrefix(r.Topic, "outbox.event.") ||
		slices.ContainsFunc(r.Headers, func(h event.Header) bool { return strings.HasPrefix(h.Name, "__debezium.") })
}

// pick returns the members that have these names, or nil for what is not an object.
func pick(object []byte, names ...string) map[string]canon.Value {
	members := map[string]canon.Value{}
	err := canon.Members(object, func(name []byte, value canon.Value) {
		if slices.Contains(names, string(name)) {
			members[string(name)] = value
		}
	})
	if err != nil {
		return nil
	}
	return members
}
