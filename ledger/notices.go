package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
)

// Notice is a cancel or a signal, as its key's history has it.
type Notice struct {
	Key event.Key
	At  time.Time
	// Kind is [HappeningCancel] or [HappeningSignal].
	Kind HappeningKind
	// Early says that the key had no entry when it came.
	Early bool
	// Reason says who sent it, and why.
	Reason string
}

// Notices returns the cancels and signals of a request's keys, oldest first. A key need not have an entry.
func (l *Ledger) Notices(ctx context.Context, consumer, requestID string) ([]Notice, error) {
	return collectOf(ctx, l, requestID, func(row pgx.CollectableRow) (n Notice, err error) {
		err = row.Scan(&n.Key.RequestID, &n.Key.Revision, &n.Key.Operation, &n.At, &n.Kind, &n.Early, &n.Reason)
		return n, err
	}, `
		SELECT request_id, revision, operation, at, kind, state = '', reason FROM onceward.history
		WHERE consumer = $1 AND request_id = $2 AND kind IN ('cancel', 'signal') ORDER BY id`, consumer, requestID)
}
