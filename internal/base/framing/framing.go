// Package framing reads how Confluent's serializers name the schema of a record's key or value.
package framing

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/retry"
)

// Newer serializers can put the schema's id in these headers, and leave the data bare.
const (
	KeyHeader   = "__key_schema_id"
	ValueHeader = "__value_schema_id"
)

// ErrUnframed reports data that names no schema.
var ErrUnframed = retry.Persistent(errors.New("it is not framed for a schema registry: it does not begin with a zero byte and a schema's id"))

// ID is a schema's number or GUID, with the name of the registry's collection of those.
type ID struct{ Collection, Text string }

func (id ID) String() string { return "schema " + id.Text }

// Cut returns the schema that a key or a payload names, and the data for that schema to decode.
// header is [KeyHeader] or [ValueHeader].
func Cut(data []byte, headers event.Headers, header string) (ID, []byte, error) {
	named := []byte(headers.Get(header))
	switch {
	case len(named) > 0:
	case header == KeyHeader && bytes.HasPrefix(data, make([]byte, 5)):
		// A key that is a number in 8 bytes begins as a frame with the id 0 would, and registries count from 1.
		return ID{}, nil, ErrUnframed
	default:
		return cutNumber(data)
	}
	const guidEnd = 1 + 16
	// In a header, Protobuf's message indexes follow the id.
	if len(named) >= guidEnd && named[0] == 1 {
		return ID{"guids", uuid.UUID(named[1:guidEnd]).String()}, slices.Concat(named[guidEnd:], data), nil
	}
	id, indexes, err := cutNumber(named)
	if err != nil {
		return id, nil, retry.Persistent(fmt.Errorf("the header %s names no schema", header))
	}
	return id, slices.Concat(indexes, data), nil
}

func cutNumber(data []byte) (ID, []byte, error) {
	// An id is a signed int. A registry does not say "no such schema" of a larger one, so the consumer would wait for ever.
	if len(data) < 5 || data[0] != 0 || binary.BigEndian.Uint32(data[1:]) > math.MaxInt32 {
		return ID{}, nil, ErrUnframed
	}
	return ID{"ids", strconv.FormatUint(uint64(binary.BigEndian.Uint32(data[1:])), 10)}, data[5:], nil
}

// ForJSON returns a record's headers for a value that JSON has replaced. A reader would take that for the schema's own bytes.
func ForJSON(headers event.Headers) event.Headers {
	return slices.DeleteFunc(slices.Clone(headers), func(h event.Header) bool { return h.Name == ValueHeader })
}

// IsLikely reports whether a serializer seems to have written the data. Unlike [Cut] it passes over
// ids of four whole bytes, which no registry has reached, and which text in UTF-16 begins with.
func IsLikely(data []byte, headers event.Headers, header string) bool {
	_, _, err := Cut(data, headers, header)
	return err == nil && len(data) > 0 && (headers.Get(header) != "" || data[1] == 0)
}
