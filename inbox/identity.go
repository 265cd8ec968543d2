package inbox

import "github.com/onceward/onceward/internal/engine"

// Identity says where an event's key is. At its zero value each part is in its ce_ header or in
// the payload's top-level field of its name.
//
//   - RequestID, Revision and Operation are each a [Locator].
//   - Type is where [Consumer.Types] and [FromType] look. The default is the header ce_type, else
//     the payload's top-level field type. Setting it has types read even without those two, so
//     that two types under one key are a conflict.
//   - Func, in place of the first three, returns the key of a record whose payload has been
//     decoded. An empty operation gets the consumer's default. An error makes the delivery
//     invalid. It must give the same answer every time.
type Identity = engine.Identity

// Locator is a place in a record: one of these constants, or the result of [FromHeader] or [FromField].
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
	// Nowhere leaves a revision or an operation to the consumer's default. A revision without one is 0.
	Nowhere Locator = "none"
)

// FromHeader names a header. An attribute of a CloudEvent is ce_ and its name, in either mode.
func FromHeader(name string) Locator { return Locator("header:" + name) }

// FromField names a field of the payload by its dotted path, such as order.id.
func FromField(path string) Locator { return Locator("field:" + path) }
