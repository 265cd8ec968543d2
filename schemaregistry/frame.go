package schemaregistry

import (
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
	keyHeader   = "__key_schema_id"
	valueHeader = "__value_schema_id"
)

var errUnframed = retry.Persistent(errors.New("it is not framed for a schema registry: it does not begin with a zero byte and a schema's id"))

// schemaID is a number or a GUID, with the name of the registry's collection of those.
type schemaID struct{ collection, text string }

func numbered(id uint32) schemaID { return schemaID{"ids", strconv.FormatUint(uint64(id), 10)} }

func (id schemaID) String() string { return "schema " + id.text }

// unframe returns the schema that a key or a payload names, and the data for that schema to decode.
func unframe(data []byte, headers event.Headers, header string) (schemaID, []byte, error) {
	named := []byte(headers.Get(header))
	if len(named) == 0 {
		return cutNumber(data)
	}
	const guidEnd = 1 + 16
	// In a header, Protobuf's message indexes follow the id.
	if len(named) >= guidEnd && named[0] == 1 {
		return schemaID{"guids", uuid.UUID(named[1:guidEnd]).String()}, slices.Concat(named[guidEnd:], data), nil
	}
	id, indexes, err := cutNumber(named)
	if err != nil {
		return id, nil, retry.Persistent(fmt.Errorf("the header %s names no schema", header))
	}
	return id, slices.Concat(indexes, data), nil
}

func cutNumber(data []byte) (schemaID, []byte, error) {
	// An id is a signed int. A registry does not say "no such schema" of a larger one, so the consumer would wait for ever.
	if len(data) < 5 || data[0] != 0 || binary.BigEndian.Uint32(data[1:]) > math.MaxInt32 {
		return schemaID{}, nil, errUnframed
	}
	return numbered(binary.BigEndian.Uint32(data[1:])), data[5:], nil
}
