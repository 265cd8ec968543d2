// Package identity reads what a record says about itself: the parts of its key, its id and its type.
package identity

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
)

// Claims is what a record says about itself. A part that it does not name is nil.
type Claims struct {
	RequestID *string
	Revision  *int64
	Operation *string
	// EventID and Type are read even when the rest cannot be. Type is read only if it is needed.
	EventID, Type string

	// items has the value at each place of a request id that is a list.
	items []*string
	// key is the record key, out of any wrapper, if its fields are read.
	payload, key []byte
}

// Unreadable says why the payload gave no fields, if it is not a JSON object.
func (c Claims) Unreadable() error { return canon.Members(c.payload, func([]byte, canon.Value) {}) }

var errNoRequest, errNoRevision, errNoOperation = errors.New("no request_id"), errors.New("no revision"), errors.New("no operation")

var standardReader, _ = Compile(Rules{})

// Read takes each part from its ce_ header and from the payload's top-level field of its name.
func Read(headers event.Headers, payload []byte) (Claims, error) {
	return standardReader.Read(event.Record{Headers: headers, Value: payload})
}

// TypeIn returns the type if it is in the headers, which wins over one in the payload.
func (r *Reader) TypeIn(headers event.Headers) string {
	kind, _ := r.typeIn(headers)
	return kind
}

// Header returns a header's last value as plain text, or "".
func (r *Reader) Header(headers event.Headers, name string) (string, error) {
	return r.headers.last(headers, name)
}

func (r *Reader) typeIn(headers event.Headers) (string, error) {
	if !r.typed || r.kind.header == "" {
		return "", nil
	}
	return r.headers.last(headers, r.kind.header)
}

// Read fails if a part is malformed, or if two mentions of it disagree.
func (r *Reader) Read(record event.Record) (Claims, error) {
	claims := Claims{payload: record.Payload()}
	// The usual rules need no more slots than these, which stay on the stack.
	fields := make(found, 8)
	if r.slots() > len(fields) {
		fields = make(found, r.slots())
	}
	fields.collect(claims.payload, r.inPayload)
	if r.inKey != nil && record.Key != nil {
		claims.key, _ = unwrap(record.Key)
		fields.collect(claims.key, r.inKey)
	}
	revision, operation := revisionPart(&r.revision), textPart()
	revision.read(&r.revision, record.Headers, fields)
	operation.read(&r.operation, record.Headers, fields)
	claims.Revision, claims.Operation = revision.value, operation.value

	badType := r.readType(&record, fields, &claims)
	badRequest := r.readRequest(&record, fields, &claims)
	switch {
	case r.RevisionIsOffset() && record.Position != nil && record.Position.Offset >= 0:
		claims.Revision = new(record.Position.Offset)
	case r.RevisionIsRecordTime() && isTimestamp(record.Time):
		claims.Revision = new(record.Time.UnixMicro())
	}
	return claims, cmp.Or(badRequest, revision.err, operation.err, badType)
}

func (r *Reader) readType(record *event.Record, fields found, claims *Claims) (err error) {
	claims.Type, err = r.typeIn(record.Headers)
	if r.typed && claims.Type == "" && err == nil {
		kind := textPart()
		kind.read(&r.kind, nil, fields)
		if err = kind.err; kind.value != nil && err == nil {
			claims.Type = *kind.value
		}
	}
	if r.operation.special == eventType && claims.Type != "" {
		claims.Operation = new(claims.Type)
	}
	return err
}

// readEventID returns an error that matters only if the id is a part of the key.
func (r *Reader) readEventID(headers event.Headers, fields found) (string, error) {
	id, err := r.headers.eventID(headers)
	if id != "" || err != nil || len(fields[r.id.slot]) == 0 {
		return id, err
	}
	own := textPart()
	own.read(&r.id, nil, fields)
	id, _ = own.fromJSON(fields[r.id.slot][0])
	return id, own.err
}

func (r *Reader) readRequest(record *event.Record, fields found, claims *Claims) (err error) {
	var badID error
	claims.EventID, badID = r.readEventID(record.Headers, fields)
	valueAt := func(at *locator) (*string, error) {
		switch at.special {
		case recordKey:
			return unlessEmpty(string(record.Key)), nil
		case eventID:
			return unlessEmpty(claims.EventID), badID
		case sourceAndID:
			return r.sourceAndID(record.Headers)
		}
		id := textPart()
		id.read(at, record.Headers, fields)
		return id.value, id.err
	}
	if len(r.request) == 1 {
		claims.RequestID, err = valueAt(&r.request[0])
		return err
	}
	claims.items = make([]*string, len(r.request))
	values := make([]string, 0, len(r.request))
	for i := range r.request {
		value, bad := valueAt(&r.request[i])
		if bad == nil && value != nil && strings.TrimSpace(*value) == "" {
			// All the records that lack this part would be one request.
			bad = fmt.Errorf("%s is blank, and is a part of the request_id", r.request[i].place())
		}
		if claims.items[i], err = value, cmp.Or(err, bad); value != nil {
			values = append(values, *value)
		}
	}
	if err == nil && len(values) == len(r.request) {
		claims.RequestID = new(Join(values...))
	}
	return err
}

func (r *Reader) sourceAndID(headers event.Headers) (*string, error) {
	source, badSource := r.headers.last(headers, event.HeaderSource)
	id, badID := r.headers.last(headers, event.HeaderID)
	if source == "" || id == "" {
		return nil, cmp.Or(badSource, badID)
	}
	// A source is a URI, in which a space is %20. So the first space ends it.
	return new(strings.ReplaceAll(source, " ", "%20") + " " + id), nil
}

func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return new(text)
}

// Key completes the claims with a consumer's defaults, each of which may be nil or empty.
func (r *Reader) Key(claims Claims, revision *int64, operation string) (event.Key, error) {
	const noDefault = "; the consumer sets no default"
	if revision = cmp.Or(claims.Revision, revision); revision == nil && r.revision.special == nowhere {
		revision = new(int64)
	}
	switch {
	case claims.RequestID == nil:
		return event.Key{}, fmt.Errorf("%w: %s", errNoRequest, r.missingPlace(claims).absence(claims))
	case claims.Revision == nil && (r.RevisionIsOffset() || r.RevisionIsRecordTime()):
		// A default would have no place in the order of the topic's records.
		return event.Key{}, fmt.Errorf("%w: %s", errNoRevision, r.revision.absence(claims))
	case revision == nil:
		return event.Key{}, fmt.Errorf("%w: %s%s", errNoRevision, r.revision.absence(claims), noDefault)
	case claims.Operation != nil:
		operation = *claims.Operation
	case operation == "":
		return event.Key{}, fmt.Errorf("%w: %s%s", errNoOperation, r.operation.absence(claims), noDefault)
	}
	key := event.Key{RequestID: *claims.RequestID, Revision: *revision, Operation: operation}
	return key, key.Validate()
}

// missingPlace returns the first place of the request id at which nothing was found.
func (r *Reader) missingPlace(claims Claims) *locator {
	return &r.request[max(0, slices.Index(claims.items, nil))]
}

// NoType says where a type was looked for in vain.
func (r *Reader) NoType(claims Claims) error {
	return errors.New("no type: " + r.kind.absence(claims))
}

// Agrees fails if a field of the record's payload names a part of another key.
func (r *Reader) Agrees(record event.Record, key event.Key) error {
	if len(r.headers) > 0 {
		// Submitted work has its key in headers that are plain text, however the producer encodes them.
		record.Headers = nil
	}
	claims, err := r.Read(record)
	if err == nil && (r.requestDiffers(claims, key.RequestID) ||
		differs(&r.revision, claims.Revision, key.Revision) || differs(&r.operation, claims.Operation, key.Operation)) {
		err = errors.New("the payload names another key than " + key.String())
	}
	return err
}

// requestDiffers compares a list item by item, since the payload may hold only some of them.
func (r *Reader) requestDiffers(claims Claims, id string) bool {
	if len(r.request) == 1 {
		return differs(&r.request[0], claims.RequestID, id)
	}
	values := Split(id)
	if len(values) != len(r.request) {
		// No item is blank, so each one that the payload has differs.
		values = make([]string, len(r.request))
	}
	for i, value := range values {
		if differs(&r.request[i], claims.items[i], value) {
			return true
		}
	}
	return false
}

func differs[T comparable](at *locator, claim *T, part T) bool {
	return at.field != "" && claim != nil && *claim != part
}
