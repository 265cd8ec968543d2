package engine

import (
	"bytes"
	"fmt"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/entry"
)

// addHint ends the reason of an invalid delivery with the setting that would read its record, if its shape is known.
func (c *Consumer) addHint(d *entry.Delivery, opened event.Record) {
	if d.Invalid == nil || d.Oversize {
		return
	}
	if c.settings.Decode == nil && len(opened.Value) > 5 && bytes.HasPrefix(opened.Value, []byte{0, 0}) {
		d.Invalid = fmt.Errorf("%w; the value has Confluent's framing: set decode: schema_registry", d.Invalid)
	}
}
