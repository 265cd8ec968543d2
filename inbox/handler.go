package inbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/retry"
)

// Handler gives an event its effect, in the transaction that holds its ledger entry.
//
// It returns a reference to what it wrote, which may be empty, or an error, which undoes its
// writes:
//
//   - [retry.Reject] finishes the entry as rejected;
//   - [retry.Persistent] or [retry.Review] hands the entry to a person;
//   - any other error, or a panic, parks the entry for another attempt, while the budget lasts.
//
// A handler may be called again after a rollback, so it must act only through tx, which it must
// not end or keep. It must return when ctx ends. It may be called from several goroutines at once.
type Handler interface {
	Handle(ctx context.Context, tx pgx.Tx, work Work) (destination string, err error)
}

// HandlerFunc makes a function a [Handler].
type HandlerFunc func(ctx context.Context, tx pgx.Tx, work Work) (destination string, err error)

// Handle calls f.
func (f HandlerFunc) Handle(ctx context.Context, tx pgx.Tx, work Work) (string, error) {
	return f(ctx, tx, work)
}

// Work is what a handler is asked to do:
//
//   - Consumer, Key and EventID say whose work it is. Type is set if the consumer reads types.
//   - Record is the key's first delivery, without its position and time. It must not be modified.
//   - Attempt counts from 1.
//   - Previous is the highest lower revision of this operation that succeeded, or nil.
//   - Late means that a higher revision has already succeeded. Only [ApplyLate] lets that happen.
//   - Redo is nil unless a person has had the key run again. Record may then be one that they accepted.
//
// Its method Run counts the key's runs from 1. Its method JSON returns the payload as a JSON parser wants it: decoded, and without any byte order mark.
type Work = engine.Work

// Previous is the entry that a revision replaces: its Key, and the Destination that it recorded.
type Previous = engine.Previous

// Redo tells a later run of a key what it replaces:
//
//   - Run counts from 2.
//   - Succeeded says that an earlier run did. Its effect is still there unless somebody has removed it,
//     so replace it. Destination is the one that it recorded. After a rebuild's reset, neither is set.
//   - Payload is that run's, as JSON would return it, if a person has since given the key another.
//   - Rebuild says that every success of the consumer is being run again, in order.
type Redo = engine.Redo

// Decode reads the work's payload as JSON for T. A null payload is an error unless T is a
// pointer, which is then nil. Its errors are persistent, and say that nothing was sent.
func Decode[T any](w Work) (payload T, err error) {
	if data := w.JSON(); data != nil && string(bytes.TrimSpace(data)) != "null" {
		err = json.Unmarshal(data, &payload)
	} else if reflect.TypeFor[T]().Kind() != reflect.Pointer {
		// encoding/json would pass on a zero value, which looks like an order for nothing.
		err = errors.New("it is null")
	}
	if err != nil {
		err = retry.Persistent(retry.NotSent(fmt.Errorf("decoding the payload as %v: %w", reflect.TypeFor[T](), err)))
	}
	return payload, err
}
