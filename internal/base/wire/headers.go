// Package wire packs record headers into one value for a bytea column, and reads an entry's record back.
//
// Each name and each value is a big-endian int32 length followed by that many bytes; a length
// of -1 is a null value. The SQL function onceward.enqueue writes the same format.
package wire

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/onceward/onceward/event"
)

const null = math.MaxUint32

var errCorrupt = errors.New("the stored headers are corrupt")

// PackHeaders returns nil for no headers.
func PackHeaders(headers event.Headers) []byte {
	if len(headers) == 0 {
		return nil
	}
	out := make([]byte, 0, event.Record{Headers: headers}.Size()+8*len(headers))
	for _, h := range headers {
		out = append(binary.BigEndian.AppendUint32(out, uint32(len(h.Name))), h.Name...)
		if h.Value == nil {
			out = binary.BigEndian.AppendUint32(out, null)
		} else {
			out = append(binary.BigEndian.AppendUint32(out, uint32(len(h.Value))), h.Value...)
		}
	}
	return out
}

// UnpackHeaders is the inverse of PackHeaders. The values share packed's memory.
func UnpackHeaders(packed []byte) (event.Headers, error) {
	var headers event.Headers
	for len(packed) > 0 {
		var pair [2][]byte
		for i := range pair {
			if len(packed) < 4 {
				return nil, errCorrupt
			}
			n := binary.BigEndian.Uint32(packed)
			packed = packed[4:]
			if n == null && i == 1 { // only a value can be null
				continue
			}
			if uint64(n) > uint64(len(packed)) {
				return nil, errCorrupt
			}
			pair[i], packed = packed[:n:n], packed[n:]
		}
		headers = append(headers, event.Header{Name: string(pair[0]), Value: pair[1]})
	}
	return headers, nil
}

// Body returns the payload to pass on. It is the record's own bytes if the record says what type
// they are, since that header is passed on too.
func Body(r event.Record) []byte {
	if r.Headers.Get(event.HeaderContentType) != "" {
		return r.Value
	}
	return r.Payload()
}
