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
	// DebeziumCDC reads the change events of Debezium's PostgreSQL connector, after any decoder. The
	// request is the row's key, and the operation names its table. The type is snapshot, insert, update
	// or delete. The payload is the row, without any large value that did not change, and is null for a
	// delete. Identity must not be set. docs/mirroring.md has the rest.
	DebeziumCDC = engine.DebeziumCDC // "debezium_cdc"
)

// A consumer adds these headers to the record of each change event that it hands over.
const (
	// HeaderTable has the row's table, as schema.table.
	HeaderTable = engine.HeaderTable // "onceward_table"
	// HeaderRowKey has the columns of the row's key, as a JSON object.
	HeaderRowKey = engine.HeaderRowKey // "onceward_row_key"
)

// Tombstones says what becomes of a record whose value is null. By default it is read like any other,
// and so is invalid unless its key is somewhere else than in its payload.
type Tombstones = engine.Tombstones

const (
	// ApplyTombstones gives the handler a null payload, whatever the consumer's Types. The revision must be
	// the record's offset or its time, since a tombstone has no other that tells it from the last one.
	// Every record then has the consumer's Operation, or else sync, unless the identity gives a place for it.
	ApplyTombstones = engine.ApplyTombstones // "apply"
	// IgnoreTombstones counts them as ignored.
	IgnoreTombstones = engine.IgnoreTombstones // "ignore"
)

// Order says which entries wait for one another.
type Order = engine.Order

const (
	// ByRequest runs each request's entries in the order of their arrival.
	ByRequest = engine.ByRequest // "request"
	// ByRecordKey also does so for all the entries whose records share a topic and a Kafka key.
	ByRecordKey = engine.ByRecordKey // "record_key"
)
