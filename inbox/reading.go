package inbox

import "github.com/onceward/onceward/internal/engine"

// Envelope is what a producer has put round its payloads. A CloudEvent in structured mode that
// says so in its content type is opened without being asked for.
type Envelope = engine.Envelope

const (
	// CloudEvents takes every record that is not in binary mode to be in structured mode.
	CloudEvents = engine.CloudEvents // "cloudevents"
	// Debezium opens the records of Debezium's outbox router: the wrapper with a schema, and JSON
	// that was sent as a string.
	Debezium = engine.Debezium // "debezium"
)

// Tombstones says what becomes of a record whose value is null.
type Tombstones = engine.Tombstones

// Order says which entries wait for one another.
type Order = engine.Order

const (
	// ByRequest runs each request's entries in the order of their arrival.
	ByRequest = engine.ByRequest // "request"
	// ByRecordKey also does so for all the entries whose records share a topic and a Kafka key.
	ByRecordKey = engine.ByRecordKey // "record_key"
)
