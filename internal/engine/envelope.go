package engine

import (
	"errors"
	"fmt"
	"strings"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/identity"
	"github.com/onceward/onceward/internal/entry"
)

// Envelope is what a producer has put round its payloads.
type Envelope string

// Tombstones says what becomes of a record whose value is null.
type Tombstones string

// Package inbox explains these values.
const (
	CloudEvents Envelope = "cloudevents"
	Debezium    Envelope = "debezium"
	DebeziumCDC Envelope = "debezium_cdc"

	ApplyTombstones  Tombstones = "apply"
	IgnoreTombstones Tombstones = "ignore"
)

func (s Settings) validateEnvelope() error {
	switch basis := s.basis(); {
	case s.Envelope != "" && s.Envelope != CloudEvents && s.Envelope != Debezium && s.Envelope != DebeziumCDC:
		return fmt.Errorf("the envelope must be cloudevents, debezium or debezium_cdc, not %q", s.Envelope)
	case s.Tombstones != "" && s.Tombstones != ApplyTombstones && s.Tombstones != IgnoreTombstones:
		return fmt.Errorf("tombstones must be apply or ignore, not %q", s.Tombstones)
	case s.Tombstones == ApplyTombstones && basis == entry.ByLSN:
		return errors.New("tombstones: apply does not go with debezium_cdc, where the delete before each tombstone is applied")
	case s.Tombstones == ApplyTombstones && basis == 0:
		return fmt.Errorf("tombstones: apply needs the identity's revision to be offset or record_time, or a second delete would be a duplicate of the first; it is %.40q",
			s.Identity.Revision)
	case s.Tombstones == ApplyTombstones && (s.Identity.Operation == "type" || strings.HasPrefix(string(s.Identity.Operation), "field:")):
		return fmt.Errorf("a tombstone has no %s to be its operation, and must share one with the records that it deletes; leave operation out of identity", s.Identity.Operation)
	}
	_, err := s.changeReader()
	return err
}

// open takes off the envelopes that come off before the decoder. A change event's comes off after it.
func (c *Consumer) open(record event.Record) (event.Record, error) {
	switch s := &c.settings; {
	case s.Envelope == Debezium:
		return identity.OpenDebezium(record), nil
	case s.Envelope == DebeziumCDC, record.Value == nil && s.Tombstones == ApplyTombstones:
		return record, nil
	}
	return identity.OpenCloudEvent(record, c.settings.Envelope == CloudEvents)
}
