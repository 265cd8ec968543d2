package engine

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/cdc"
	"github.com/onceward/onceward/internal/entry"
)

// This file has how a change event becomes a delivery.

// These headers are stored with the entry, so that a process needs no decoder to hand them over.
const (
	HeaderTable  = "onceward_table"
	HeaderRowKey = "onceward_row_key"
)

var changeKinds = map[cdc.Op]entry.ChangeKind{
	cdc.Read: entry.RowRead, cdc.Create: entry.RowInserted, cdc.Update: entry.RowUpdated, cdc.Delete: entry.RowDeleted,
}

// changeReader returns nil for a consumer that does not read change events.
func (s Settings) changeReader() (*cdc.Reader, error) {
	id := s.Identity
	switch {
	case s.Envelope != DebeziumCDC && s.UnavailableValue != "":
		return nil, errors.New("unavailable_value needs envelope: debezium_cdc")
	case s.Envelope != DebeziumCDC:
		return nil, nil //nolint:nilnil // Having none is no failure.
	case id.RequestID+id.Revision+id.Operation+id.Type != "" || id.Func != nil || len(id.Headers) > 0:
		return nil, errors.New("debezium_cdc finds the key of each change itself, so identity cannot be set")
	case s.Supersede:
		return nil, errors.New("debezium_cdc cannot supersede, since an update may leave out values that the one before it has")
	case s.LateRevisions == ApplyLate:
		return nil, errors.New("debezium_cdc cannot apply late revisions, which would leave an older row on top")
	}
	return cdc.NewReader(s.UnavailableValue)
}

// readChange completes the delivery of a record that has been decoded. given, unless nil, stands in for its key.
func (c *Consumer) readChange(d *entry.Delivery, opened event.Record, given *event.Key) {
	change, err := c.changes.Read(opened.Key, opened.Payload())
	kind := changeKinds[change.Op]
	d.Record.Decoded, d.EventID, d.Type = opened.Decoded, opened.Headers.EventID(), string(kind)
	switch {
	case given == nil && (errors.Is(err, cdc.ErrNoChange) || c.ignores(d.Type)):
		d.Ignored = true
		return
	case err != nil:
		// It is filed under its request if it can be, so that an erasure finds it.
		d.Invalid, d.RequestID = err, change.RequestID
		c.addHint(d, opened)
		return
	}
	d.Record.Decoded = change.Row
	d.Record.Headers = append(slices.DeleteFunc(slices.Clone(d.Record.Headers), func(h event.Header) bool {
		return h.Name == HeaderTable || h.Name == HeaderRowKey
	}), event.Header{Name: HeaderTable, Value: []byte(change.Table)}, event.Header{Name: HeaderRowKey, Value: change.Key})
	if given != nil {
		c.setKey(d, *given, opened.Key)
		return
	}
	c.setKey(d, event.Key{RequestID: change.RequestID, Revision: change.LSN, Operation: change.Source}, opened.Key)

	mark := fmt.Appendf(nil, "%s %d", kind, change.LSN)
	if kind == entry.RowRead {
		// A read has no position of its own, so one that saw something else is another read.
		mark = fmt.Appendf(mark, " %x", canon.Raw(change.Row).Digest())
	}
	d.Placing = entry.NewPlacing(entry.ByLSN, change.LSN, d.Record, change.At, sha256.Sum256(mark))
	d.Placing.Stated.Change = entry.Change{Kind: kind, LSN: change.LSN, Partial: change.Partial}
}

// isDeletedRow reports the record of a change event that deletes. A handler gets it as it would a tombstone.
func isDeletedRow(r event.Record) bool {
	return canon.Value(r.Decoded).IsNull() && r.Headers.Get(HeaderRowKey) != ""
}
