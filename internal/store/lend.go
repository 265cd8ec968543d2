package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/onceward/onceward/internal/base/pg"
)

// This file has how a transaction is lent to handlers, and taken back.

const (
	markLent = unpinPlan + `, set_config('ledger.lent_by', $1, true)`
	// See refuse_commit in the schema.
	openGuard  = `DECLARE onceward_guard CURSOR WITH HOLD FOR SELECT onceward.refuse_commit()`
	closeGuard = `CLOSE onceward_guard`

	savepoint  = `SAVEPOINT onceward_handler`
	release    = `RELEASE onceward_handler`
	undoWrites = `ROLLBACK TO onceward_handler`

	// No timeout applies to a COMMIT, so what handlers deferred to it is run just before, under theirs.
	limitDeferred   = unpinPlan + `, set_config('statement_timeout', $1, true)`
	beforeDeferred  = `SAVEPOINT onceward_deferred`
	runDeferred     = `SET CONSTRAINTS ALL IMMEDIATE`
	restoreDeferred = `ROLLBACK TO onceward_deferred`
)

// DB returns the transaction itself, for a handler's writes. Call [Tx.Savepoint] first.
func (t *Tx) DB() pgx.Tx { return t.db }

// Lent reports whether a handler has been given the transaction.
func (t *Tx) Lent() bool { return t.lent }

// expectHandlers readies the transaction for handlers at the end of the batch, if the consumer has
// them. The first [Tx.Savepoint] then needs no round trip.
func (t *Tx) expectHandlers(batch *pgx.Batch) {
	if !t.store.Outside {
		t.queueGuard(batch)
	}
}

func (t *Tx) queueGuard(batch *pgx.Batch) {
	batch.Queue(markLent, t.store.name())
	batch.Queue(t.store.Schema.SQL(openGuard))
	batch.Queue(savepoint).Exec(func(pgconn.CommandTag) error {
		t.guarded = true
		return nil
	})
}

// beforeHandlers returns a batch that runs the given one between the guard and the first handler. It
// gets the ledger's plans, and its locks outlast a handler's failure.
func beforeHandlers(batch *pgx.Batch) *pgx.Batch {
	var whole pgx.Batch
	whole.Queue(release)
	whole.Queue(pinPlan)
	whole.QueuedQueries = append(whole.QueuedQueries, batch.QueuedQueries...)
	whole.Queue(unpinPlan)
	whole.Queue(savepoint)
	return &whole
}

// Savepoint keeps what handlers have written so far. From the first call on, they cannot commit.
func (t *Tx) Savepoint(ctx context.Context) (err error) {
	switch {
	case t.lent:
		_, err = t.db.Exec(ctx, release+`; `+savepoint)
	case !t.guarded:
		var batch pgx.Batch
		t.queueGuard(&batch)
		err = t.send(ctx, &batch)
	}
	t.lent = t.lent || err == nil
	return err
}

// Undo drops what handlers have written since the last savepoint, and reports whether it could.
func (t *Tx) Undo(ctx context.Context) bool {
	_, err := t.db.Exec(ctx, undoWrites)
	return err == nil
}

// queueTakeBack fails if a handler has ended the transaction and begun another.
func (t *Tx) queueTakeBack(batch *pgx.Batch) {
	if t.guarded {
		batch.Queue(closeGuard)
		batch.Queue(pinPlan)
		t.guarded = false
	}
}

// errRanEarly reports that deferred work failed ahead of the COMMIT. It may pass in the COMMIT, where
// the constraints on a deferred trigger's own writes are deferred too.
var errRanEarly = errors.New("deferred work was refused before the COMMIT")

// queueDeferred runs the triggers and constraints that handlers deferred, with their planner and their timeout.
func (t *Tx) queueDeferred(batch *pgx.Batch) {
	if !t.lent {
		return
	}
	limit := t.store.Patience
	batch.Queue(limitDeferred, strconv.FormatInt(limit.Milliseconds(), 10))
	// In pgx's exec and simple modes, the error of a statement that has no callback goes to the next that has one.
	batch.Queue(beforeDeferred).Exec(func(pgconn.CommandTag) error {
		t.written = true
		return nil
	})
	batch.Queue(runDeferred).Fn = func(results pgx.BatchResults) error {
		switch _, err := results.Exec(); {
		case pg.IsCancelled(err):
			return fmt.Errorf("%w of %v: %w", pg.ErrDeferredTooLong, limit, err)
		case pg.IsRefusal(err) && !pg.IsRace(err) && !pg.IsLockTimeout(err):
			return errRanEarly
		default:
			return err
		}
	}
}

// commitDeferred leaves the deferred work to the COMMIT, after [errRanEarly].
func (t *Tx) commitDeferred(ctx context.Context) error {
	if _, err := t.db.Exec(ctx, restoreDeferred); err != nil {
		return err
	}
	return t.db.Commit(ctx)
}
