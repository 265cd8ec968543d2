package identity

import (
	"bytes"

	"github.com/onceward/onceward/internal/base/canon"
)

// found holds, at each locator's slot, the values of the top-level name that its path begins with.
// Slot 0 stays empty, for the locators without a path.
type found [][]canon.Value

// wanted is a top-level name, and the slot for its values.
type wanted struct {
	name string
	slot int
}

// collect finds nothing in what is not a JSON object.
func (f found) collect(object []byte, names []wanted) {
	if !mayName(object, names) {
		return
	}
	err := canon.Members(object, func(name []byte, value canon.Value) {
		for _, w := range names {
			if string(name) == w.name {
				f[w.slot] = append(f[w.slot], value)
			}
		}
	})
	if err != nil {
		for _, w := range names {
			f[w.slot] = nil
		}
	}
}

var quote = []byte(`"`)

// mayName spares most payloads a parse. Without an escape, a name can be spelt in only one way.
func mayName(object []byte, names []wanted) bool {
	if bytes.IndexByte(object, '\\') >= 0 {
		return true
	}
	// Then the quotes also come in pairs, if it is JSON.
	for {
		_, rest, _ := bytes.Cut(object, quote)
		text, rest, closed := bytes.Cut(rest, quote)
		if !closed {
			return false
		}
		for _, w := range names {
			if w.name == string(text) {
				return true
			}
		}
		object = rest
	}
}
