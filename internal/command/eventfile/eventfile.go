// Package eventfile reads a file of events, as JSON or as a table, and enqueues it.
//
// A file is read once, in bounded memory. What is ambiguous stops it with a [LineError], whose
// message names the command line's flag that would settle it.
package eventfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/identity"
	"github.com/onceward/onceward/internal/base/sheet"
)

const (
	// headBytes is how far the format and a table's header are looked for.
	headBytes      = 256 << 10
	maxSourceBytes = sheet.MaxRowBytes
	padding        = sheet.Padding
)

// LineError reports what is wrong with the file, as opposed to the database.
type LineError = sheet.LineError

var errorAt = sheet.ErrorAt

// Line is an event and where it began.
type Line struct {
	Number int
	Event  event.Event
	// FromTable means that the payload was made from a row.
	FromTable bool
}

// objects yields a file's events as JSON objects, each with the line it began on, and then io.EOF.
type objects interface {
	next() (object []byte, line int, err error)
}

// Read is [Options.Read] with everything detected.
func Read(file io.Reader, template event.Event) iter.Seq2[Line, error] {
	return Options{}.Read(file, template)
}

// Read streams the events of a file. Each is template with an object, or a row made into one, as
// its payload, and that object's identity.
func (o Options) Read(file io.Reader, template event.Event) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		if err := o.read(file, template, func(line Line) bool { return yield(line, nil) }); err != nil {
			yield(Line{}, err)
		}
	}
}

func (o Options) read(file io.Reader, template event.Event, yield func(Line) bool) error {
	decoded, err := sheet.Open(file, o.encoding)
	if err != nil {
		return err
	}
	source, err := o.open(bufio.NewReaderSize(decoded, headBytes))
	var line Line
	switch source.(type) {
	case *table, *idList:
		line.FromTable = true
	}
	for err == nil {
		var object []byte
		if object, line.Number, err = source.next(); err != nil {
			break
		}
		if line.Event, err = identify(object, line.Number, template); err != nil {
			return &LineError{Line: line.Number, Err: err}
		}
		if !yield(line) {
			return nil
		}
	}
	if err != io.EOF { //nolint:errorlint // an error that wraps it is a file cut short
		return err
	}
	if line.Event.Payload == nil && !o.OrIDs {
		o.note("the file holds no events")
	}
	if decoded.Guessed() {
		o.note("the file is not UTF-8, and was read as Windows-1252")
	}
	return nil
}

func (o Options) open(in *bufio.Reader) (objects, error) {
	head, err := in.Peek(headBytes)
	start := bytes.TrimLeft(head, padding)
	if o.format == formatJSON || len(start) == 0 || o.format == formatUnknown && sheet.IsJSON(start) {
		return o.renamed(&jsonObjects{in: in, line: 1}), nil
	}
	if o.OrIDs && arrayOfIDs.Match(start) {
		return nil, errorAt(1, "this is a JSON array of ids; give one id a line, as `jq -r '.[]'` prints them")
	}
	h, missing := o.findHeader(string(head))
	switch {
	case errors.Is(missing, errNoHeader) && err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case errors.Is(missing, errNoHeader) && o.OrIDs && o.HeaderLine == 0 && len(o.columns) == 0:
		return o.newIDList(in, string(head)), nil
	case missing != nil:
		return nil, missing
	}
	_, _ = in.Discard(h.end) // it has been peeked at
	return newTable(in, h), nil
}

func identify(object []byte, line int, e event.Event) (event.Event, error) {
	claims, err := identity.Read(nil, object)
	switch {
	case err != nil:
		return e, err
	case claims.RequestID == nil && claims.Unreadable() != nil:
		return e, notWhole(object, line, claims.Unreadable())
	case claims.RequestID == nil:
		return e, noRequestID(object)
	case claims.Operation != nil && *claims.Operation == "":
		return e, errors.New("operation is blank")
	}
	e.RequestID, e.ID, e.Payload = *claims.RequestID, claims.EventID, oneLine(object)
	if e.OmitRevision = claims.Revision == nil; !e.OmitRevision {
		e.Revision = *claims.Revision
	}
	if claims.Operation != nil {
		e.Operation = *claims.Operation
	}
	return e, nil
}

func noRequestID(object []byte) error {
	var hint string
	_ = canon.Members(object, func(name []byte, value canon.Value) { // identify has read it already
		switch {
		case string(name) != requestID && knownField(string(name)) == requestID:
			hint = fmt.Sprintf("; a JSON object is sent as it stands, so rename its field %.40q", name)
		case hint == "" && value[0] == '[' && bytes.Contains(value, []byte(`"request_id"`)):
			hint = fmt.Sprintf("; if the events are the list in its field %.40q, give that list alone", name)
		}
	})
	return errors.New("the object has no request_id" + hint)
}
