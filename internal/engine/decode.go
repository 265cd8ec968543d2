package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/framing"
	"github.com/onceward/onceward/retry"
)

// Decoder turns a record's payload, or its key, into JSON.
type Decoder func(ctx context.Context, record event.Record) (json []byte, err error)

// errUndecoded marks a record that can be judged only once its [Decoder] works again.
var errUndecoded = errors.New("a payload cannot be decoded for now")

// decode sets the record's Decoded, and replaces its Key. So it must be given a copy of the record that is stored.
func (c *Consumer) decode(ctx context.Context, record *event.Record) error {
	ofPayload := c.decodePayload(ctx, record)
	if errors.Is(ofPayload, errUndecoded) {
		return ofPayload
	}
	// The key of a bad payload is read too, so that an erasure of its request finds the record.
	ofKey := c.decodeKey(ctx, record)
	if errors.Is(ofKey, errUndecoded) {
		return ofKey
	}
	return cmp.Or(ofPayload, ofKey)
}

func (c *Consumer) decodePayload(ctx context.Context, record *event.Record) error {
	if c.settings.Decode == nil || record.Payload() == nil {
		return nil
	}
	decoded, err := c.runDecoder(ctx, c.settings.Decode, "payload", *record)
	if err == nil && !bytes.Equal(decoded, record.Payload()) {
		// The decoder may use its buffer again.
		record.Decoded = slices.Clone(decoded)
	}
	return err
}

func (c *Consumer) decodeKey(ctx context.Context, record *event.Record) error {
	if c.settings.DecodeKey == nil || len(record.Key) == 0 || !c.readsRecordKey() {
		return nil
	}
	decoded, err := c.runDecoder(ctx, c.settings.DecodeKey, "record key", *record)
	// A key that comes back as it went needed no decoding, unless a header has its schema.
	if err != nil || bytes.Equal(decoded, record.Key) && record.Headers.Get(framing.KeyHeader) == "" {
		return err
	}
	switch text, isText := canon.Value(decoded).Text(); {
	case isText:
		record.Key = []byte(text)
	case canon.Value(decoded).IsNull():
		// Were null taken as text, all who lack a key would share it.
		record.Key = nil
	default:
		record.Key = slices.Clone(decoded)
	}
	return nil
}

// readsRecordKey reports whether an event's identity can depend on its Kafka key. If not, a key that cannot be decoded is no fault.
func (c *Consumer) readsRecordKey() bool {
	return c.reader.ReadsRecordKey() || c.settings.Identity.Func != nil || c.settings.Envelope == DebeziumCDC
}

// runDecoder fails with errUndecoded if the decoder may yet succeed. part names what it decodes.
func (c *Consumer) runDecoder(ctx context.Context, decoder Decoder, part string, record event.Record) ([]byte, error) {
	decoded, overran, err := runUserCode(ctx, "it", c.settings.Retry.Timeout, func(ctx context.Context) ([]byte, error) { return decoder(ctx, record) }, nil)
	switch {
	case err != nil && (overran || retry.Classify(err).Class == retry.ClassTransient):
		// It is not wrapped, so that the decoder's own database error is never taken for the ledger's.
		return nil, fmt.Errorf("%w: %s", errUndecoded, err.Error())
	case err != nil:
		return nil, fmt.Errorf("the %s could not be decoded: %w", part, err)
	case len(decoded) == 0:
		// Every record would be a duplicate of every other.
		return nil, fmt.Errorf("the decoder returned nothing for the %s", part)
	case len(decoded) > MaxPayloadBytes:
		return nil, fmt.Errorf("the decoded %s is %d bytes, past the limit of %d", part, len(decoded), MaxPayloadBytes)
	}
	return decoded, nil
}
