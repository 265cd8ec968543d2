// Package identity reads what a record says about itself: the parts of its key, its id and its type.
package identity

import (
	"bytes"
	"cmp"
	"errors"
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

	payload []byte
}

// Unreadable says why the payload gave no fields, if it is not a JSON object.
func (c Claims) Unreadable() error { return canon.Members(c.payload, func([]byte, canon.Value) {}) }

// Rules has the text of each part's locator. See inbox.Identity for their meaning.
type Rules struct {
	RequestID, Revision, Operation, Type string
	// Typed asks for each event's type, and Keyless for nothing else but its id.
	Typed, Keyless bool
}

// Reader is a compiled set of [Rules].
type Reader struct {
	request, revision, operation, kind locator
	typed                              bool
}

// Compile checks the rules.
func Compile(rules Rules) (*Reader, error) {
	r := &Reader{typed: rules.Typed || rules.Operation == eventType}
	request := standard("request_id", event.HeaderRequestID)
	revision, operation := standard("revision", event.HeaderRevision), standard("operation", event.HeaderOperation)
	if rules.RequestID == eventID || rules.RequestID == sourceAndID || rules.Keyless {
		// In such an event, fields of these names are content.
		request, revision, operation = locator{special: nowhere}, locator{special: nowhere}, locator{special: nowhere}
	}
	var errs [4]error
	r.request, errs[0] = parseLocator("request_id", rules.RequestID, request)
	r.revision, errs[1] = parseLocator("revision", rules.Revision, revision)
	r.operation, errs[2] = parseLocator("operation", rules.Operation, operation)
	r.kind, errs[3] = parseLocator("type", rules.Type, standard("type", event.HeaderType))
	return r, cmp.Or(errs[:]...)
}

var standardReader, _ = Compile(Rules{})

// Read takes each part from its ce_ header and from the payload's top-level field of its name.
func Read(headers event.Headers, payload []byte) (Claims, error) {
	return standardReader.Read(event.Record{Headers: headers, Value: payload})
}

// ReadsTypes reports whether [Claims] have their Type.
func (r *Reader) ReadsTypes() bool { return r.typed }

// Fields returns the paths of the fields that hold parts of the key.
func (r *Reader) Fields() (paths []string) {
	for _, at := range [...]locator{r.request, r.revision, r.operation} {
		if at.field != "" {
			paths = append(paths, at.field)
		}
	}
	return paths
}

// ReadsOperation reports whether an event can name its operation.
func (r *Reader) ReadsOperation() bool { return r.operation.special != nowhere }

// TypeIn returns the type if it is in the headers, which wins over one in the payload.
func (r *Reader) TypeIn(headers event.Headers) string {
	if !r.typed || r.kind.header == "" {
		return ""
	}
	return headers.Get(r.kind.header)
}

// Read fails if a part is malformed, or if two mentions of it disagree.
func (r *Reader) Read(record event.Record) (Claims, error) {
	// These are the values of the top-level names that the five locators begin with.
	var found [5][]canon.Value
	locators := [...]*locator{&r.request, &r.revision, &r.operation, &r.kind, &eventIDField}
	if !r.typed {
		locators[3] = &locator{}
	}
	if payload := record.Payload(); mayName(payload, locators[:]) {
		err := canon.Members(payload, func(name []byte, value canon.Value) {
			for i, at := range locators {
				if at.path != nil && string(name) == at.path[0] {
					found[i] = append(found[i], value)
				}
			}
		})
		if err != nil {
			clear(found[:])
		}
	}
	id, revision, operation, kind := textPart(), revisionPart(), textPart(), textPart()
	id.read(r.request, record.Headers, found[0])
	revision.read(r.revision, record.Headers, found[1])
	operation.read(r.operation, record.Headers, found[2])

	claims := Claims{
		RequestID: id.value, Revision: revision.value, Operation: operation.value,
		EventID: record.Headers.EventID(), Type: r.TypeIn(record.Headers), payload: record.Payload(),
	}
	if r.typed && claims.Type == "" {
		if kind.read(r.kind, nil, found[3]); kind.value != nil && kind.err == nil {
			claims.Type = *kind.value
		}
	}
	if claims.EventID == "" && len(found[4]) > 0 {
		own := textPart()
		own.read(eventIDField, nil, found[4])
		if claims.EventID, _ = own.fromJSON(found[4][0]); r.request.special == eventID {
			id.err = own.err
		}
	}
	r.readSpecials(record, &claims)
	return claims, cmp.Or(id.err, revision.err, operation.err, kind.err)
}

var quote = []byte(`"`)

// mayName spares most payloads a parse. Without an escape, a name can be spelt in only one way.
func mayName(payload []byte, locators []*locator) bool {
	if bytes.IndexByte(payload, '\\') >= 0 {
		return true
	}
	// Then the quotes also come in pairs, if it is JSON.
	for {
		_, rest, _ := bytes.Cut(payload, quote)
		text, rest, found := bytes.Cut(rest, quote)
		if !found {
			return false
		}
		for _, at := range locators {
			if at.path != nil && at.path[0] == string(text) {
				return true
			}
		}
		payload = rest
	}
}

var eventIDField = standard("event_id", "")

func (r *Reader) readSpecials(record event.Record, claims *Claims) {
	var id string
	switch r.request.special {
	case recordKey:
		id = string(record.Key)
	case eventID:
		id = claims.EventID
	case sourceAndID:
		// A source is a URI, in which a space is %20. So the first space ends it.
		if source, own := record.Headers.Get(event.HeaderSource), record.Headers.Get(event.HeaderID); source != "" && own != "" {
			id = strings.ReplaceAll(source, " ", "%20") + " " + own
		}
	}
	if id != "" {
		claims.RequestID = new(id)
	}
	if r.operation.special == eventType && claims.Type != "" {
		claims.Operation = new(claims.Type)
	}
}

// Key completes the claims with a consumer's defaults, each of which may be nil or empty.
func (r *Reader) Key(claims Claims, revision *int64, operation string) (event.Key, error) {
	const noDefault = "; the consumer sets no default"
	if revision = cmp.Or(claims.Revision, revision); revision == nil && r.revision.special == nowhere {
		revision = new(int64)
	}
	switch {
	case claims.RequestID == nil:
		return event.Key{}, errors.New("no request_id: " + r.request.absence(claims.Unreadable()))
	case revision == nil:
		return event.Key{}, errors.New("no revision: " + r.revision.absence(claims.Unreadable()) + noDefault)
	case claims.Operation != nil:
		operation = *claims.Operation
	case operation == "":
		return event.Key{}, errors.New("no operation: " + r.operation.absence(claims.Unreadable()) + noDefault)
	}
	key := event.Key{RequestID: *claims.RequestID, Revision: *revision, Operation: operation}
	return key, key.Validate()
}

// NoType says where a type was looked for in vain.
func (r *Reader) NoType(claims Claims) error {
	return errors.New("no type: " + r.kind.absence(claims.Unreadable()))
}

// Agrees fails if a field of the record's payload names a part of another key.
func (r *Reader) Agrees(record event.Record, key event.Key) error {
	claims, err := r.Read(record)
	if err == nil && (differs(r.request, claims.RequestID, key.RequestID) ||
		differs(r.revision, claims.Revision, key.Revision) || differs(r.operation, claims.Operation, key.Operation)) {
		err = errors.New("the payload names another key than " + key.String())
	}
	return err
}

func differs[T comparable](at locator, claim *T, part T) bool {
	return at.field != "" && claim != nil && *claim != part
}
