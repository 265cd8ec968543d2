package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/entry"
)

// MaxPayloadBytes is the largest payload that a consumer accepts.
const MaxPayloadBytes = 16 << 20

func (c *Consumer) jobsFor(ctx context.Context, records []event.Record) ([]*job, error) {
	jobs := make([]*job, len(records))
	for i, record := range records {
		d, err := c.read(ctx, record, nil)
		if err != nil {
			return nil, err
		}
		jobs[i] = jobFor(d)
		if c.settings.Decode != nil {
			loop.Beat(ctx)
		}
	}
	return jobs, nil
}

func jobFor(d *entry.Delivery) *job {
	j := &job{delivery: d, line: d.Line, size: d.Record.Size()}
	if d.Key != nil {
		j.key = *d.Key
	}
	return j
}

// RequestOf returns the request that a record names, or "" if it names none that can be used. It
// fails only while the consumer's [Decoder] does.
func (c *Consumer) RequestOf(ctx context.Context, record event.Record) (string, error) {
	d, err := c.read(ctx, record, nil)
	if err != nil {
		return "", err
	}
	return d.RequestID, nil
}

// ReadFor reads a record that is to take the place of a key's own. It refuses one that the consumer cannot read, or that names another key.
func (c *Consumer) ReadFor(ctx context.Context, key event.Key, record event.Record) (*entry.Delivery, error) {
	d, err := c.read(ctx, record, &key)
	if err != nil {
		return nil, err
	}
	if err = d.Invalid; err == nil && c.changes == nil {
		err = c.reader.Agrees(d.Record, key)
	}
	if err != nil {
		return nil, entry.NotAllowed("the payload cannot be that of %s: %v", key, err)
	}
	return d, nil
}

// read works out all that a record says of itself. It fails only with errUndecoded.
// given, unless nil, stands in for what the record says.
func (c *Consumer) read(ctx context.Context, record event.Record, given *event.Key) (*entry.Delivery, error) {
	record.Decoded = nil
	d := &entry.Delivery{
		Arrival: entry.Arrival{Record: record}, Digest: c.digestOf(record), Form: c.form, Keep: c.store.Keep, Oversize: len(record.Value) > MaxPayloadBytes,
	}
	tombstone := record.Value == nil && given == nil
	if tombstone && (c.settings.Tombstones == IgnoreTombstones || c.changes != nil) {
		d.Ignored, d.EventID = true, record.Headers.EventID()
		return d, nil
	}
	tombstone = tombstone && c.settings.Tombstones == ApplyTombstones
	if d.Oversize {
		d.Record.Value = nil
	}
	opened, unreadable := c.open(d.Record)
	d.Attributes = opened.Headers
	unwanted := func(kind string) bool { return given == nil && !tombstone && c.ignores(kind) }
	// An unwanted event may well be one that the decoder does not know.
	if unreadable == nil && !unwanted(c.reader.TypeIn(opened.Headers)) {
		unreadable = c.decode(ctx, &opened)
		if errors.Is(unreadable, errUndecoded) {
			return nil, unreadable
		}
	}
	if c.changes != nil && unreadable == nil && !d.Oversize {
		c.readChange(d, opened, given)
		return d, nil
	}
	claims, malformed := c.reader.Read(opened)
	d.Record.Decoded, d.EventID, d.Type = opened.Decoded, claims.EventID, claims.Type
	if tombstone {
		// It deletes the records of every type, and need have none.
		claims.Type = cmp.Or(claims.Type, "tombstone")
	}

	var key event.Key
	d.Ignored = unwanted(d.Type)
	switch {
	case d.Ignored:
		return d, nil
	case d.Oversize:
		d.Invalid = fmt.Errorf("the payload is %d bytes, past the limit of %d, and was not stored", len(record.Value), MaxPayloadBytes)
	case unreadable != nil:
		d.Invalid = unreadable
	case given != nil:
		key, d.Type = *given, cmp.Or(d.Type, c.typeFor(*given))
	case malformed != nil:
		d.Invalid = malformed
	default:
		key, d.Invalid = c.keyOf(opened, claims)
	}
	c.addHint(d, opened)
	if d.Invalid == nil {
		c.setKey(d, key, opened.Key)
		if c.basis != 0 && given == nil {
			d.Placing = entry.NewPlacing(c.basis, key.Revision, record, microsOf(record.Time), d.Digest)
		}
	} else if id := claims.RequestID; id != nil && (event.Key{RequestID: *id, Operation: "any"}).Validate() == nil {
		// An invalid record is filed under its request too if it can be, so that an erasure finds it.
		d.RequestID = *id
	}
	return d, nil
}

// ignores reports that the consumer lists its types, and not this one.
func (c *Consumer) ignores(kind string) bool {
	return kind != "" && len(c.settings.Types) > 0 && !slices.Contains(c.settings.Types, kind)
}

func (c *Consumer) setKey(d *entry.Delivery, key event.Key, recordKey []byte) {
	d.Key, d.RequestID = &key, key.RequestID
	if c.settings.OrderBy == ByRecordKey {
		d.Line = entry.LineOf(d.Record.Topic, recordKey)
	}
}

// typeFor is the type of submitted work whose payload names none.
func (c *Consumer) typeFor(key event.Key) string {
	if len(c.settings.Types) == 0 {
		return ""
	}
	return key.Operation
}
