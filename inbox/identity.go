package inbox

import (
	"github.com/onceward/onceward/internal/base/identity"
	"github.com/onceward/onceward/internal/engine"
)

// Identity says where an event's key is. At its zero value each part is in its ce_ header or in
// the payload's top-level field of its name.
//
//   - RequestID, Revision and Operation are each a [Locator].
//   - Type is where [Consumer.Types] and [FromType] look. The default is the header ce_type, else
//     the payload's top-level field type. Setting it has types read even without those two, so
//     that two types under one key are a conflict.
//   - Headers maps the name of each header that is not plain text to its [HeaderEncoding]. The name "*" stands
//     for all the others, and can be [JSONHeader]. It holds for the parts of the key, the event id and the type.
//     Handlers and Func see the headers as they came.
//   - Func, in place of the first three, returns the key of a record whose payload has been
//     decoded. An empty operation gets the consumer's default. An error makes the delivery
//     invalid. It must give the same answer every time.
type Identity = engine.Identity

// Locator is a place in a record: one of these constants, or the result of [FromHeader],
// [FromField], [FromKeyField], [FromTime] or [FromAll].
type Locator = engine.Locator

const (
	// FromRecordKey takes the request id from the Kafka key.
	FromRecordKey Locator = "record_key"
	// FromEventID makes each event a request of its own, under its event id. Its revision and
	// operation are then read from [Nowhere], unless they are given a place.
	FromEventID Locator = "event_id"
	// FromSourceAndID is like [FromEventID], for CloudEvents from several sources, whose ids may meet.
	FromSourceAndID Locator = "source_and_id"
	// FromType takes the operation from the event's type.
	FromType Locator = "type"
	// FromOffset takes the revision from the record's offset. All of a request's records must be in
	// one partition of one topic. Work that the producer sends again has a new offset, so it runs again.
	FromOffset Locator = engine.FromOffset // "offset"
	// FromRecordTime takes the revision from the record's timestamp, in microseconds since 1970.
	FromRecordTime Locator = engine.FromRecordTime // "record_time"
	// Nowhere leaves a revision or an operation to the consumer's default. A revision without one is 0.
	Nowhere Locator = "none"
)

// FromHeader names a header. An attribute of a CloudEvent is ce_ and its name, in either mode.
func FromHeader(name string) Locator { return Locator("header:" + name) }

// FromField names a field of the payload by its dotted path, such as order.id.
func FromField(path string) Locator { return Locator("field:" + path) }

// FromKeyField names a field of the record key, which is a JSON object, with or without Kafka
// Connect's schema wrapper, or is made one by [Consumer.DecodeKey].
func FromKeyField(path string) Locator { return Locator("key:" + path) }

// FromTime takes the revision from a field of the payload that holds a time with a zone, in
// RFC 3339 or PostgreSQL's text form. The revision is the whole microseconds since 1970.
func FromTime(path string) Locator { return Locator("time:" + path) }

// FromAll makes the request id of the values at several places, as [JoinID] does. Each must be
// there, and not be blank. With one place, it is that place.
func FromAll(places ...Locator) Locator {
	texts := make([]string, len(places))
	for i, place := range places {
		texts[i] = string(place)
	}
	return Locator(identity.List(texts...))
}

// JoinID returns the request id that [FromAll] makes of these values, such as acme/17. Where there
// are several, a slash or a backslash in one gets a backslash before it.
func JoinID(values ...string) string {
	if len(values) == 1 {
		return values[0]
	}
	return identity.Join(values...)
}

// HeaderEncoding is how a producer wrote a header's value. It is never guessed: the four bytes
// 1234 are both text and a number.
type HeaderEncoding = engine.HeaderEncoding

const (
	// TextHeader is the default: the bytes are the value.
	TextHeader HeaderEncoding = "text"
	// JSONHeader takes a string out of its JSON quotes, and any value out of Kafka Connect's schema
	// wrapper. A null is absent, and other text stays as it is.
	JSONHeader HeaderEncoding = "json"
	// Int32Header is a signed number in 4 bytes, big-endian, as Java writes an Integer.
	Int32Header HeaderEncoding = "int32"
	// Int64Header is a signed number in 8 bytes, big-endian, as Java writes a Long.
	Int64Header HeaderEncoding = "int64"
	// UUIDHeader is 16 bytes, the most significant first. It is read in lower case, with hyphens.
	UUIDHeader HeaderEncoding = "uuid"
	// HexHeader is any bytes, read as hexadecimal digits. It suits an id, and not a revision.
	HexHeader HeaderEncoding = "hex"
)
