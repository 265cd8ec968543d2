package entry

import (
	"cmp"
	"errors"
	"fmt"
)

// This file compares a record that has no place yet with the last one of its series.

// sequence is how a record stands to the last one.
type sequence int

const (
	unordered sequence = iota
	newer
	older
	// begunAgain is unordered too: its position is lower and its time later, as when a log was replaced.
	begunAgain
)

// against also says what the doubt is, unless the record is newer or older.
func (p *Placing) against(last *Place) (order sequence, doubt string) {
	switch {
	case last.Foreign && (p.Claim > last.Revision || p.place.At > last.At):
		return newer, ""
	case last.Foreign:
		return unordered, fmt.Sprintf("its request has revision %d from other settings, which was taken after this record was written", last.Revision)
	case p.Basis == ByOffset:
		return p.place.byOffset(last)
	case p.Basis == ByTime:
		return p.place.byTime(last)
	default:
		return p.place.byLSN(last, p.inTopic(last))
	}
}

// mayBeCopy reports whether a record can be a copy of one elsewhere that has its time and its mark.
func (p *Placing) mayBeCopy(last *Place, likeLast bool) bool {
	own := &p.place
	follows := own.inLogOf(last) && own.Offset > last.Offset
	switch p.Basis {
	case ByOffset:
		return own.At != 0 && !follows
	case ByTime:
		// A row can be written, deleted and written again within a millisecond.
		return !follows || own.At != last.At || likeLast
	default:
		return true
	}
}

// inLogOf reports that the two offsets can be compared.
func (p *Place) inLogOf(other *Place) bool {
	return p.Offset >= 0 && other.Offset >= 0 && p.Rewinds != unknownLog &&
		p.Topic == other.Topic && p.Partition == other.Partition && p.Rewinds == other.Rewinds
}

// inTopic is the order that Kafka gives the two. Records from no topic are in the order of their arrival.
func (p *Placing) inTopic(last *Place) sequence {
	switch own := &p.place; {
	case own.inLogOf(last):
		return sequenceOf(own.Offset, last.Offset)
	case own.Offset < 0 && last.Offset < 0 && (p.seen || !p.Redriven):
		return sequenceOf(own.Arrival, last.Arrival)
	}
	return unordered
}

func sequenceOf(own, last int64) sequence {
	return [...]sequence{older, unordered, newer}[1+cmp.Compare(own, last)]
}

// byOffset lets the time decide between two logs. An earlier time proves nothing, since producers set it.
func (p *Place) byOffset(last *Place) (sequence, string) {
	timed, lower := p.At != 0 && last.At != 0, p.inLogOf(last) && p.Offset < last.Offset
	switch {
	case p.inLogOf(last) && p.Offset > last.Offset:
		return newer, ""
	case lower && timed && p.At <= last.At:
		return older, ""
	case lower:
		return begunAgain, fmt.Sprintf("its offset is below %d, which its request has reached, and its time is not earlier, as when a topic is made again", last.Offset)
	case timed && p.At > last.At:
		return newer, ""
	}
	return unordered, "its time is no later than that of its request's last record, which came from " + last.origin(p)
}

func (p *Place) byTime(last *Place) (sequence, string) {
	order := sequenceOf(p.At, last.At)
	switch {
	case order != unordered:
	case p.inLogOf(last):
		order = sequenceOf(p.Offset, last.Offset)
	case p.Offset < 0 && last.Offset < 0:
		order = sequenceOf(p.Arrival, last.Arrival)
	}
	return order, "it has the same time as its request's last record, which came from " + last.origin(p)
}

// origin says where the record came from, to one who knows where the other did.
func (p *Place) origin(other *Place) string {
	switch at := (Partition{Topic: p.Topic, Number: p.Partition}); {
	case p.Offset < 0:
		return "no topic"
	case at == Partition{Topic: other.Topic, Number: other.Partition}:
		return fmt.Sprintf("offset %d of what may be another log of %s", p.Offset, at)
	default:
		return fmt.Sprintf("offset %d of %s", p.Offset, at)
	}
}

// Change is what a row's change event adds to its place.
type Change struct {
	Kind ChangeKind `json:"kind"`
	// LSN is 0 for a read of an incremental snapshot.
	LSN int64 `json:"lsn,omitempty"`
	// Partial says that it leaves out values which did not change.
	Partial bool `json:"partial,omitempty"`
	// WholeAt is, for a partial change, the time of the row's last event that left nothing out, if one was seen.
	WholeAt int64 `json:"whole_at,omitempty"`
	// Doubled says that its transaction gave the key to a second row, as only a deferrable key allows.
	Doubled bool `json:"doubled,omitempty"`
	// StreamedLSN and StreamedAt are those of the row's last change before a read, if one was seen.
	StreamedLSN int64 `json:"streamed_lsn,omitempty"`
	StreamedAt  int64 `json:"streamed_at,omitempty"`
}

// ChangeKind is what a change event tells of. It is the event's type.
type ChangeKind string

// A read is a row of a snapshot. The others are streamed from the WAL.
const (
	RowRead     ChangeKind = "snapshot"
	RowInserted ChangeKind = "insert"
	RowUpdated  ChangeKind = "update"
	RowDeleted  ChangeKind = "delete"
)

// These are parts of a review's reason, by which its mend is known.
const (
	SnapshotAgain = "have the connector snapshot the row again, and then retry this review"
	KeySwapped    = "one transaction gave this key to a second row and then took it from one of the two, which may be the older row"
)

// mendOf says how to decide a record that is held for this doubt.
func mendOf(doubt string) string {
	if doubt == KeySwapped {
		// The delete is the newer either way, and a retry would remove a row that may be live.
		return "if the source has a row with this key, dismiss it and snapshot that row, and else retry it"
	}
	return "retry it if it is the newer, and else dismiss it"
}

var (
	errMovedWithout = errors.New("it lacks large values: the row's key changed, and the connector left out those that did not; " + SnapshotAgain +
		"; REPLICA IDENTITY FULL prevents this")
	errBeforeDelta = errors.New("it is older than a change that left out large values, which only this one may have; " + SnapshotAgain)
)

// lacksValues reports a new row whose missing values are under another key. A read just before it
// has found the row at its new key already, and brought them. last may be nil.
func (c Change) lacksValues(last *Place) bool {
	return c.Kind == RowInserted && c.Partial && (last == nil || last.Change.Kind != RowRead)
}

// mayNeed reports whether the row may lack a value that only this older event has.
func (p *Place) mayNeed(older *Place) bool { return p.Change.Partial && older.At >= p.Change.WholeAt }

// streamed returns the position and the time of the row's last streamed change, or zeros.
func (p *Place) streamed() (lsn, at int64) {
	if p.Change.Kind == RowRead {
		return p.Change.StreamedLSN, p.Change.StreamedAt
	}
	return p.Change.LSN, p.At
}

// logTime is when the log that the series was last compared in wrote to it.
func (p *Place) logTime() int64 {
	_, at := p.streamed()
	return at
}

// follow carries over what a later change must know. last may be nil.
func (p *Place) follow(last *Place) {
	if last == nil {
		return
	}
	c, was := &p.Change, last.Change
	switch {
	case c.Partial && was.Partial:
		c.WholeAt = was.WholeAt
	case c.Partial:
		c.WholeAt = last.At
	}
	switch c.Kind {
	case RowRead:
		c.StreamedLSN, c.StreamedAt = last.streamed()
	case RowInserted:
		c.Doubled = was.Kind != RowDeleted
	case RowUpdated:
		c.Doubled = was.Doubled && last.At == p.At
	case RowDeleted:
	}
}

// byLSN rests on two facts. A row's lock puts its streamed changes in the order of their LSNs. A snapshot's
// LSN orders nothing, since a transaction can write before it and commit after it, but the connector
// sends each read in its turn, and then every change that the read may lack.
func (p *Place) byLSN(last *Place, inTopic sequence) (sequence, string) {
	own, was := p.Change, last.Change
	elsewhere := "the row's last event came from " + last.origin(p) + ", and neither LSN nor time shows which is later"
	if own.Kind == RowRead {
		switch {
		case p.At <= last.At && own.LSN != 0 && own.LSN < was.LSN:
			return older, ""
		case inTopic == unordered && p.At > last.At:
			return newer, ""
		}
		return inTopic, elsewhere
	}

	lsn, at := last.streamed()
	switch {
	case own.Kind == RowInserted && was.Kind == RowDeleted && p.At > at && inTopic != older:
		// An insert is logged before it waits for the transaction that frees its key, so its LSN can be the lower.
		return newer, ""
	case own.LSN <= lsn && p.At > at:
		return begunAgain, "the source server has changed, or was restored: this change is later than the row's last one, and its LSN is not higher"
	case own.LSN < lsn, inTopic == older && (was.Kind == RowRead || p.At < at || own.LSN == lsn):
		return older, ""
	case own.Kind == RowDeleted && was.Doubled && p.At == last.At:
		return unordered, KeySwapped
	case inTopic != unordered, was.Kind != RowRead && own.LSN > lsn, was.Kind == RowRead && p.At > last.At:
		return newer, ""
	}
	return unordered, elsewhere
}
