package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
)

// Run is one of the runs of an entry that a person has had run again.
type Run struct {
	// Number counts from 1.
	Number              int
	EndedAt             time.Time
	Outcome             Outcome
	Destination, Reason string
	// Payload is set if another took its place, until it is pruned or erased.
	Payload []byte
}

// otherRuns returns the runs besides the one that the entry shows, oldest first.
func (l *Ledger) otherRuns(ctx context.Context, consumer string, key event.Key, shown int) ([]Run, error) {
	return collectOf(ctx, l, key.RequestID, pgx.RowToStructByPos[Run], `
		SELECT run, ended_at, outcome, destination, reason, payload FROM onceward.runs`+byKey+` AND run <> $5 ORDER BY run`,
		consumer, key.RequestID, key.Revision, key.Operation, shown)
}
