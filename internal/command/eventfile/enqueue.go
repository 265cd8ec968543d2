package eventfile

import (
	"context"
	"errors"
	"iter"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/outbox"
)

const chunkEvents, chunkBytes = 2000, 4 << 20

// Counts says what was enqueued.
type Counts struct{ Events, WithoutRevision int }

// Enqueue adds the lines to tx in order, a chunk at a time. After an error, roll tx back.
func Enqueue(ctx context.Context, tx pgx.Tx, box outbox.Outbox, lines iter.Seq2[Line, error]) (counts Counts, err error) {
	var (
		chunk []Line
		size  int
	)
	flush := func() error {
		err := box.Enqueue(ctx, tx, pg.Column(chunk, func(l *Line) event.Event { return l.Event })...)
		if invalid, ok := errors.AsType[*outbox.InvalidEventError](err); ok {
			return &LineError{Line: chunk[invalid.Index].Number, Err: invalid.Err}
		}
		chunk, size = chunk[:0], 0
		return err
	}
	for line, unreadable := range lines {
		if unreadable != nil {
			// An earlier line's fault comes first.
			if err := flush(); err != nil {
				return counts, err
			}
			return counts, unreadable
		}
		counts.Events++
		if line.Event.OmitRevision {
			counts.WithoutRevision++
		}
		chunk, size = append(chunk, line), size+len(line.Event.Payload)
		if len(chunk) == chunkEvents || size >= chunkBytes {
			if err := flush(); err != nil {
				return counts, err
			}
		}
	}
	return counts, flush()
}
