package inbox

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/entry"
)

// Inbox is one consumer at work. Any number of them, in any number of processes, may share a name.
type Inbox engine.Consumer

func (in *Inbox) engine() *engine.Consumer { return (*engine.Consumer)(in) }

// New returns the inbox of a consumer whose effects are in the same database. It connects to
// nothing until it is used.
func New(pool *pgxpool.Pool, consumer Consumer, handler Handler, cfg Config) (*Inbox, error) {
	c, err := engine.NewInTransaction(pool, engine.Settings(consumer), handler, engine.Config(cfg))
	return (*Inbox)(c), err
}

// MaxPayloadBytes is the largest payload that an inbox accepts. A larger one is invalid, and its
// review keeps its position but not its bytes.
const MaxPayloadBytes = engine.MaxPayloadBytes // 16 MiB

// Result is what became of one delivery:
//
//   - Disposition is how it was classified. Key is zero if it is invalid or ignored, and EventID may be empty.
//   - State, Outcome and Destination are those of the key's entry, just after this delivery. For a
//     repeat or a conflict, they tell what became of the first delivery.
//   - Reason says why the delivery is invalid or a conflict, or else why the entry has not succeeded.
//   - Diff lists a conflict's differing fields.
type Result = entry.Result

// Deliver classifies the records in order, runs the handler for new work, and returns a result
// for each once it is durable. It is safe to call from many goroutines.
//
// A handler's failure is a result, not an error; [Inbox.Run] makes the later attempts. An error
// means that the database, a [Decoder] or ctx failed, or is [ledger.ErrPaused] or [ledger.ErrShardDown].
// The results then cover the records known to be committed, and it is safe to deliver them all again.
func (in *Inbox) Deliver(ctx context.Context, records ...event.Record) ([]Result, error) {
	return in.engine().Deliver(ctx, records)
}

// Submit delivers a payload under a key of the caller's, wherever the consumer would look for one,
// and whatever its type. If the consumer reads types and the payload names none, it is the operation.
// It fails if the consumer's revision is [FromOffset] or [FromRecordTime].
func (in *Inbox) Submit(ctx context.Context, key event.Key, payload []byte) (Result, error) {
	if err := in.engine().CheckSubmit(); err != nil {
		return Result{}, err
	}
	return in.engine().Submit(ctx, key, payload)
}

// Run consumes the consumer's topics from source, and picks up parked entries as they fall due.
// For a consumer without topics it does only the latter, and source may be nil.
//
// When ctx ends it finishes the work in hand and returns nil. It fails at the start without a
// database or its schema, or if [AfterGroup] names a group without offsets, and at any time with
// [ErrGap], or as [Consumer.FormerTopics] describes. Anything else it waits out.
func (in *Inbox) Run(ctx context.Context, source Source) error { return in.engine().Run(ctx, source) }

// Drained is what [Inbox.Drain] did. Counts has the records by disposition, and Resumed counts attempts at parked entries.
type Drained = engine.Drained

// Drain does what [Inbox.Run] does, and returns once the topics are read up to where they end now
// and no entry is due. It does not wait for a backoff or a person, and it fails if the database
// or the broker stays down, or with [ledger.ErrPaused].
func (in *Inbox) Drain(ctx context.Context, source Source) (Drained, error) {
	return in.engine().Drain(ctx, source)
}

// Preview says what [Inbox.Deliver] would do, if every handler succeeded and nothing else changed
// the ledger. It writes nothing, locks nothing and calls no handler. It is for one goroutine.
//
// Its method Deliver takes records as that of the inbox does. It remembers the records that it was given, so it
// finds repeats and revisions among them. Past a few megabytes it keeps their
// keys and hashes in a temporary file.
type Preview = engine.Preview

// Preview returns one that has been given nothing yet. Close it after use.
func (in *Inbox) Preview() *Preview { return in.engine().Preview() }
