package engine

import (
	"bytes"
	"crypto/sha256"
	"fmt"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/framing"
)

// This file has what a record's schema means for telling a duplicate from a conflict.

// digestOf identifies a record's own bytes, with the schema by which a decoder reads them.
func (c *Consumer) digestOf(record event.Record) canon.Digest {
	digest := canon.Raw(record.Value).Digest()
	if c.settings.Decode == nil || record.Value == nil {
		return digest
	}
	if schema := record.Headers.Get(framing.ValueHeader); schema != "" {
		return sha256.Sum256(fmt.Appendf(nil, "schema %x %x", schema, digest))
	}
	return digest
}

// wholeForm leaves out no field, since one that a consumer's rules drop may have taken another's bytes.
var wholeForm, _ = canon.Compile(canon.Rules{})

// payloadToCompare returns the payload of a key's first record, or the repeat's if the two are one value.
//
// Protobuf does not send a plain field that is zero, so a schema that gains one decodes the same bytes
// to more JSON. No field can hold anything if it took no bytes and changed no other.
func (c *Consumer) payloadToCompare(first, repeat event.Record) []byte {
	// The first release had no DecodeKey, and its consumers go on as they did.
	if c.settings.DecodeKey == nil {
		return first.Payload()
	}
	_, before, badFirst := framing.Cut(first.Value, first.Headers, framing.ValueHeader)
	_, now, badRepeat := framing.Cut(repeat.Value, repeat.Headers, framing.ValueHeader)
	if badFirst != nil || badRepeat != nil || !bytes.Equal(before, now) {
		return first.Payload()
	}
	if a, b := wholeForm.Of(first.Payload()), wholeForm.Of(repeat.Payload()); a.Extends(b) || b.Extends(a) {
		return repeat.Payload()
	}
	return first.Payload()
}
