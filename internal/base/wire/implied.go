package wire

import (
	"encoding/binary"
	"slices"
	"strconv"
	"time"

	"github.com/onceward/onceward/event"
)

// Most headers of an event from our own outbox only repeat its key and its id, and take more room than
// a small payload. So an entry may leave them out, and say in its column implied which they were.
//
// That column holds a big-endian uint16 with a bit for each of the usual headers, and one for a record
// key that is the request's id. If ce_time is among them, a varint follows: the microseconds from
// that time to the entry's creation.

// Facts are the columns of an entry that its record may repeat.
type Facts struct {
	Key       event.Key
	EventID   string
	CreatedAt time.Time
}

// Stored entries rest on these, so they never change.
var usualNames = [...]string{"ce_specversion", "ce_id", "ce_source", "ce_type", "ce_time", "content-type",
	"ce_requestid", "ce_revision", "ce_operation", "ce_producerversion", "_watermill_message_uuid"}

const (
	timeAt     = 4
	timeLayout = "2006-01-02T15:04:05.000000Z"
	keyBit     = 1 << 15
)

// usualValues has an empty value for a header that nothing implies.
func (f Facts) usualValues(at string) [len(usualNames)]string {
	k := f.Key
	return [...]string{"1.0", f.EventID, "onceward", k.Operation, at, "application/json",
		k.RequestID, strconv.FormatInt(k.Revision, 10), k.Operation, "", f.EventID}
}

// Shorten returns the record without what the facts imply, and what [Restore] needs to put that back, or nil.
func Shorten(r event.Record, f Facts) (short event.Record, implied []byte) {
	var (
		bits   uint16
		at     time.Time
		kept   event.Headers
		rest   = r.Headers
		values = f.usualValues("")
	)
	for i, name := range usualNames {
		named := func(h event.Header) bool { return h.Name == name }
		if len(rest) == 0 || !named(rest[0]) {
			if slices.ContainsFunc(rest, named) {
				// It is out of the usual order, and would be put back in that.
				break
			}
			continue
		}
		usual := values[i] != "" && values[i] == string(rest[0].Value)
		if i == timeAt {
			at, usual = parseTime(rest[0].Value)
		}
		if usual {
			bits |= 1 << i
		} else {
			kept = append(kept, rest[0])
		}
		rest = rest[1:]
	}
	if len(r.Key) > 0 && string(r.Key) == f.Key.RequestID {
		bits, r.Key = bits|keyBit, nil
	}
	if bits == 0 {
		return r, nil
	}
	r.Headers, implied = slices.Concat(kept, rest), binary.BigEndian.AppendUint16(make([]byte, 0, 8), bits)
	if bits&(1<<timeAt) != 0 {
		implied = binary.AppendVarint(implied, f.CreatedAt.UnixMicro()-at.UnixMicro())
	}
	return r, implied
}

// parseTime accepts only the spelling that would be put back.
func parseTime(text []byte) (at time.Time, exact bool) {
	const fraction = len("2006-01-02T15:04:05")
	exact = len(text) == len(timeLayout) && text[fraction] == '.' && text[len(text)-1] == 'Z' && at.UnmarshalText(text) == nil
	return at, exact
}

// Restore is the inverse of [Shorten].
func Restore(r event.Record, f Facts, implied []byte) (event.Record, error) {
	if implied == nil {
		return r, nil
	}
	if len(implied) < 2 {
		return r, errCorrupt
	}
	bits := binary.BigEndian.Uint16(implied)
	before, size := binary.Varint(implied[2:])
	if bits&(1<<timeAt) != 0 && size <= 0 {
		return r, errCorrupt
	}
	if bits&keyBit != 0 {
		r.Key = []byte(f.Key.RequestID)
	}
	var headers event.Headers
	kept, values := r.Headers, f.usualValues(time.UnixMicro(f.CreatedAt.UnixMicro()-before).UTC().Format(timeLayout))
	for i, name := range usualNames {
		switch {
		case bits&(1<<i) != 0:
			headers = append(headers, event.Header{Name: name, Value: []byte(values[i])})
		case len(kept) > 0 && kept[0].Name == name:
			headers, kept = append(headers, kept[0]), kept[1:]
		}
	}
	r.Headers = slices.Concat(headers, kept)
	return r, nil
}
