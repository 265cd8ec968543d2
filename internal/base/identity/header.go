package identity

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/onceward/onceward/event"
)

// Encoding is how a producer wrote a header's value. See inbox.HeaderEncoding.
type Encoding string

// Package inbox explains the encodings.
const (
	Text  Encoding = "text"
	JSON  Encoding = "json"
	Int32 Encoding = "int32"
	Int64 Encoding = "int64"
	UUID  Encoding = "uuid"
	Hex   Encoding = "hex"
)

// AllHeaders stands for each header that has no encoding of its own.
const AllHeaders = "*"

// idHeaders are those of [event.Headers.EventID], in its order.
var idHeaders = [...]string{event.HeaderID, "_watermill_message_uuid", "id"}

// Encodings has the encoding of each header that is not plain text.
type Encodings map[string]Encoding

func (es Encodings) validate() error {
	for _, name := range slices.Sorted(maps.Keys(es)) {
		switch e := es[name]; {
		case !slices.Contains([]Encoding{Text, JSON, Int32, Int64, UUID, Hex}, e):
			return fmt.Errorf("identity headers: %q is not one of text, json, int32, int64, uuid, hex", e)
		case name == AllHeaders && e != Text && e != JSON:
			return fmt.Errorf("identity headers: %s cannot be the encoding of all headers; name the header, as in {NAME: %[1]s}", e)
		}
	}
	return nil
}

func (es Encodings) of(name string) Encoding {
	if len(es) == 0 {
		return Text
	}
	for _, name := range [...]string{name, AllHeaders} {
		if e, set := es[name]; set {
			return e
		}
	}
	return Text
}

// last is [event.Headers.Get] for a header that may be encoded.
func (es Encodings) last(headers event.Headers, name string) (string, error) {
	for _, h := range slices.Backward(headers) {
		if h.Name != name {
			continue
		}
		value, err := es.of(name).decode(h.Value)
		if err != nil {
			return "", fmt.Errorf("header %s %w", name, err)
		}
		return string(value), nil
	}
	return "", nil
}

// eventID does not go on to the next header when one cannot be read, since that would be another id.
func (es Encodings) eventID(headers event.Headers) (string, error) {
	if len(es) == 0 {
		return headers.EventID(), nil
	}
	for _, name := range idHeaders {
		if id, err := es.last(headers, name); id != "" || err != nil {
			return id, err
		}
	}
	return "", nil
}

// decode returns a header's plain value, which is nil for a null.
func (e Encoding) decode(value []byte) ([]byte, error) {
	if e == Text || value == nil {
		return value, nil
	}
	if size := e.size(); size > 0 && len(value) != size {
		return nil, fmt.Errorf("has %d bytes, and not the %d of its encoding, %s", len(value), size, e)
	}
	switch e {
	case Int32:
		return strconv.AppendInt(nil, int64(int32(binary.BigEndian.Uint32(value))), 10), nil
	case Int64:
		return strconv.AppendInt(nil, int64(binary.BigEndian.Uint64(value)), 10), nil
	case UUID:
		return fmt.Appendf(nil, "%x-%x-%x-%x-%x", value[:4], value[4:6], value[6:8], value[8:10], value[10:]), nil
	case Hex:
		return hex.AppendEncode([]byte{}, value), nil
	default:
		return plainJSON(value)
	}
}

// size is 0 for an encoding whose values differ in length.
func (e Encoding) size() int {
	switch e {
	case Int32:
		return 4
	case Int64:
		return 8
	case UUID:
		return 16
	default:
		return 0
	}
}

// plainJSON leaves text without quotes as it is. Spring writes strings so, beside other values in JSON.
func plainJSON(header []byte) ([]byte, error) {
	value, _ := unwrap(header)
	if value.IsNull() {
		return nil, nil
	}
	if !bytes.HasPrefix(value, quote) {
		return value, nil
	}
	text, ok := value.Text()
	if !ok {
		return nil, errors.New("begins with a quote, but is not a string in JSON")
	}
	return append([]byte{}, text...), nil
}
