package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/retry"
)

// Decoder turns a record's payload into JSON.
type Decoder func(ctx context.Context, record event.Record) (json []byte, err error)

// errUndecoded marks a record that can be judged only once its [Decoder] works again.
var errUndecoded = errors.New("a payload cannot be decoded for now")

func (c *Consumer) decode(ctx context.Context, record *event.Record) error {
	if c.settings.Decode == nil || record.Payload() == nil {
		return nil
	}
	decoded, overran, err := runUserCode(ctx, "it", c.settings.Retry.Timeout, func(ctx context.Context) ([]byte, error) { return c.settings.Decode(ctx, *record) }, nil)
	switch {
	case err != nil && (overran || retry.Classify(err).Class == retry.ClassTransient):
		// It is not wrapped, so that the decoder's own database error is never taken for the ledger's.
		return fmt.Errorf("%w: %s", errUndecoded, err.Error())
	case err != nil:
		return fmt.Errorf("the payload could not be decoded: %w", err)
	case len(decoded) == 0:
		// Every payload would be a duplicate of every other.
		return errors.New("the decoder returned nothing for the payload")
	case len(decoded) > MaxPayloadBytes:
		return fmt.Errorf("the decoded payload is %d bytes, past the limit of %d", len(decoded), MaxPayloadBytes)
	}
	if !bytes.Equal(decoded, record.Payload()) {
		// The decoder may use its buffer again.
		record.Decoded = slices.Clone(decoded)
	}
	return nil
}
