package identity

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/framing"
)

// A hint names the setting under identity that would read a record. It holds nothing of the
// record's own but the name of a header that the settings read.

// EncodingHint is for a record that has a part of its key in the right place, in a form that the
// rules do not expect. It is empty for any other. reason is why the record is invalid.
func (r *Reader) EncodingHint(record event.Record, reason error) string {
	for _, h := range record.Headers {
		switch {
		case r.headers.of(h.Name) == Text && IsJSONHeader(h.Value) && isAboutHeader(reason, h.Name):
			return fmt.Sprintf("header %s is in JSON: set identity: {headers: json}", h.Name)
		case r.headers[h.Name] == "" && isBinary(h.Value) && r.hasKeyPartIn(record.Headers, h.Name):
			if e := r.binaryEncodingOf(h); e != "" {
				return fmt.Sprintf("header %s is %d bytes that are not text: if that is how it was written, set identity: {headers: {%[1]s: %[3]s}}", h.Name, len(h.Value), e)
			}
		}
	}
	if at := &r.revision; at.field != "" && !at.isTime {
		revision := part[int64]{fromText: microseconds, fromNumber: refuseNumber}
		if revision.read(at, nil, valuesIn(record.Payload(), at)); revision.value != nil && revision.err == nil {
			return fmt.Sprintf("field %s holds a time: set identity: {revision: %q}", at.field, "time:"+at.field)
		}
	}
	return ""
}

// PlaceHint is for a record whose request id, revision or operation is not where the rules look, and may be somewhere else.
// hasKeyDecoder says that a key with a schema would be decoded, if the rules read it.
func (r *Reader) PlaceHint(record event.Record, reason error, hasKeyDecoder bool) string {
	if errors.Is(reason, errNoRevision) && r.revision.isStandard() {
		hint := `if the events have no versions, set revision: 0; else set identity: {revision: "field:PATH"}, or "time:PATH" for a time`
		if r.ReadsRecordKey() {
			hint += `, or "offset" if each key's newest record wins`
		}
		return hint
	}
	if errors.Is(reason, errNoZone) {
		return "have the producer write the zone, or set identity: {revision: record_time}"
	}
	if errors.Is(reason, errNoOperation) && r.operation.isStandard() {
		return "if every event asks for the same work, set operation: NAME"
	}
	if !errors.Is(reason, errNoRequest) {
		return ""
	}
	claims, _ := r.Read(record)
	at := r.missingPlace(claims)
	key, _ := unwrap(record.Key)
	if at.field != "" {
		id := textPart()
		if id.read(at, nil, valuesIn(key, at)); id.value != nil {
			return fmt.Sprintf("the record key has that field: name it in the identity's request_id as %q", "key:"+at.field)
		}
	}
	if !at.isStandard() {
		// The place was chosen for this topic, so the fault is the record's. Another place would change every key.
		return ""
	}
	const byEvent = "if each event is work of its own, set identity: {request_id: event_id}"
	var byKey string
	switch {
	case isObject(key):
		byKey = `the record key is JSON: if a field of it names the request, set identity: {request_id: "key:PATH"}`
	case hasKeyDecoder && framing.IsLikely(record.Key, record.Headers, framing.KeyHeader):
		byKey = `the record key has a schema: if a field of it names the request, set identity: {request_id: "key:PATH"}, or record_key for a string`
	case len(key) > 0 && !isBinary(key):
		byKey = "the record has a key: if that names the request, set identity: {request_id: record_key}"
	}
	switch {
	case claims.EventID == "":
		return byKey
	case byKey == "":
		return "the event has an id: " + byEvent
	}
	return byKey + "; or, " + byEvent
}

// IsJSONHeader reports whether [JSON] would take the value out of quotes or a wrapper.
func IsJSONHeader(value []byte) bool {
	plain, err := JSON.decode(value)
	return err == nil && !bytes.Equal(plain, value)
}

func isAboutHeader(reason error, name string) bool {
	bad, isBad := errors.AsType[*badPart](reason)
	return isBad && slices.Contains(bad.places, place{"header", name})
}

func isBinary(value []byte) bool {
	return !utf8.Valid(value) || bytes.ContainsFunc(value, unicode.IsControl)
}

// hasKeyPartIn leaves out the type, which may well be no part of the key.
func (r *Reader) hasKeyPartIn(headers event.Headers, name string) bool {
	return name != "" && slices.ContainsFunc(r.keyPlaces(), func(at *locator) bool {
		return at.header == name || at.namesEvent() && slices.Contains(idHeaders[:], name) && headers.Get(name) == headers.EventID()
	})
}

func (r *Reader) binaryEncodingOf(h event.Header) Encoding {
	candidates, otherwise := []Encoding{Int32, Int64, UUID}, Hex
	if h.Name == r.revision.header {
		candidates, otherwise = candidates[:2], ""
	}
	for _, e := range candidates {
		if e.size() == len(h.Value) {
			return e
		}
	}
	return otherwise
}

// valuesIn looks for a locator's path in any object.
func valuesIn(object canon.Value, at *locator) found {
	fields := make(found, at.slot+1)
	fields.collect(object, []wanted{{at.path[0], at.slot}})
	return fields
}
