package identity

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/onceward/onceward/event"
)

// Rules has the text of each part's locator. See inbox.Identity for their meaning.
type Rules struct {
	RequestID, Revision, Operation, Type string
	Headers                              Encodings
	// Typed asks for each event's type, and Keyless for nothing else but its id.
	Typed, Keyless bool
}

// Reader is a compiled set of [Rules].
type Reader struct {
	// request has several places if the request id is a list.
	request                       []locator
	revision, operation, kind, id locator
	headers                       Encodings
	typed                         bool
	inPayload, inKey              []wanted
}

// Compile checks the rules.
func Compile(rules Rules) (*Reader, error) {
	r := &Reader{typed: rules.Typed || rules.Operation == eventType, headers: maps.Clone(rules.Headers), id: standard("event_id", "")}
	request := standard("request_id", event.HeaderRequestID)
	revision, operation := standard("revision", event.HeaderRevision), standard("operation", event.HeaderOperation)
	if rules.Keyless {
		request = locator{special: nowhere}
	}
	var errs [5]error
	r.request, errs[0] = parseRequest(rules.RequestID, request)
	if rules.Keyless || r.EventIsRequest() {
		// In such an event, fields of these names are content.
		revision, operation = locator{special: nowhere}, locator{special: nowhere}
	}
	r.revision, errs[1] = parseLocator("revision", rules.Revision, revision)
	r.operation, errs[2] = parseLocator("operation", rules.Operation, operation)
	r.kind, errs[3] = parseLocator("type", rules.Type, standard("type", event.HeaderType))
	errs[4] = r.headers.validate()
	if e := r.headers[r.revision.header]; errs[4] == nil && (e == UUID || e == Hex) {
		errs[4] = fmt.Errorf("identity headers: the revision is a number, so header %s cannot be %s", r.revision.header, e)
	}

	for _, at := range append(r.keyPlaces(), &r.kind, &r.id) {
		at.encoding = r.headers.of(at.header)
		if at.path == nil || at == &r.kind && !r.typed {
			continue
		}
		at.slot = r.slots()
		if at.keyField != "" {
			r.inKey = append(r.inKey, wanted{at.path[0], at.slot})
		} else {
			r.inPayload = append(r.inPayload, wanted{at.path[0], at.slot})
		}
	}
	return r, cmp.Or(errs[:]...)
}

func (r *Reader) slots() int { return 1 + len(r.inPayload) + len(r.inKey) }

// keyPlaces returns the locators of the key's parts.
func (r *Reader) keyPlaces() (places []*locator) {
	for i := range r.request {
		places = append(places, &r.request[i])
	}
	return append(places, &r.revision, &r.operation)
}

// headerNames returns the headers that are read, or would be if types were.
func (r *Reader) headerNames() (names []string) {
	for _, at := range append(r.keyPlaces(), &r.kind) {
		if at.header != "" {
			names = append(names, at.header)
		}
		if at.special == sourceAndID {
			names = append(names, event.HeaderSource)
		}
	}
	return append(names, idHeaders[:]...)
}

// CheckHeaders refuses an encoding for a header that is never read, whose name is likely mistyped.
func (r *Reader) CheckHeaders() error {
	for _, name := range slices.Sorted(maps.Keys(r.headers)) {
		if name != AllHeaders && !slices.Contains(r.headerNames(), name) {
			return fmt.Errorf("identity headers: nothing is read from a header named %q; names are case-sensitive", name)
		}
	}
	return nil
}

// Fields returns the paths of the payload's fields that hold parts of the key.
func (r *Reader) Fields() (paths []string) {
	for _, at := range r.keyPlaces() {
		if at.field != "" {
			paths = append(paths, at.field)
		}
	}
	return paths
}

// ReadsTypes reports whether [Claims] have their Type.
func (r *Reader) ReadsTypes() bool { return r.typed }

// ReadsOperation reports whether an event can name its operation.
func (r *Reader) ReadsOperation() bool { return r.operation.special != nowhere }

// ReadsRecordKey reports whether a part of the key, or the type, is the record key or a field of it.
func (r *Reader) ReadsRecordKey() bool {
	return r.inKey != nil || slices.ContainsFunc(r.request, func(at locator) bool { return at.special == recordKey })
}

// EventIsRequest reports whether the request id holds the event's id.
func (r *Reader) EventIsRequest() bool {
	return slices.ContainsFunc(r.request, func(at locator) bool { return at.namesEvent() })
}

// RevisionIsOffset reports whether the revision is the record's offset.
func (r *Reader) RevisionIsOffset() bool { return r.revision.special == offset }

// RevisionIsRecordTime reports whether the revision is the record's timestamp, in microseconds.
func (r *Reader) RevisionIsRecordTime() bool { return r.revision.special == recordTime }
