package engine

import (
	"fmt"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/identity"
)

// Envelope is what a producer has put round its payloads.
type Envelope string

// Tombstones says what becomes of a record whose value is null.
type Tombstones string

// Package inbox explains the envelopes.
const (
	CloudEvents Envelope = "cloudevents"
	Debezium    Envelope = "debezium"
)

func (s Settings) validateEnvelope() error {
	if s.Envelope != "" && s.Envelope != CloudEvents && s.Envelope != Debezium {
		return fmt.Errorf("the envelope must be cloudevents or debezium, not %q", s.Envelope)
	}
	return nil
}

func (c *Consumer) open(record event.Record) (event.Record, error) {
	if c.settings.Envelope == Debezium {
		return identity.OpenDebezium(record), nil
	}
	return identity.OpenCloudEvent(record, c.settings.Envelope == CloudEvents)
}
