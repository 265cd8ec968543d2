package store

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// This file has the statements for handlers that wait for another program's lock.

const (
	isInLine = ` FROM onceward.entries WHERE consumer = $1 AND line IS NOT NULL AND` + isUnfinished
	// See entry.TemporaryLines. The order keeps the planner off the index of all unfinished entries.
	anyTemporaryLine = `(SELECT line` + isInLine + `AND line >= E'\x02' ORDER BY line LIMIT 1) IS NOT NULL`
	selectOccupied   = `SELECT name FROM unnest($2::text[]) name, LATERAL (SELECT` + isInLine + `AND line = name ORDER BY turn LIMIT 1) e`
	ownTransaction   = `coalesce(pg_current_xact_id_if_assigned()::text, '')`

	// A role that the pool has set may not cancel the statements of the role that logged in.
	asLoginRole = `SELECT set_config('role', 'none', true)`

	// The transaction is found by its id, since a pooler hides its process. A wait for the ledger's
	// other transactions ends soon, unless one of those waits for another program in its turn.
	interruptIfBlocked = `
		WITH RECURSIVE locks AS (SELECT * FROM pg_locks),
		waiter AS (
			SELECT w.pid, w.waitstart FROM locks own JOIN locks w USING (pid)
			WHERE own.transactionid = $1::text::xid8::xid AND own.granted AND own.mode = 'ExclusiveLock' AND NOT w.granted AND w.locktype <> 'extend'),
		blockers (pid) AS (
			SELECT unnest(pg_blocking_pids(pid)) FROM waiter UNION SELECT unnest(pg_blocking_pids(pid)) FROM blockers),
		others AS (
			SELECT ARRAY(SELECT DISTINCT virtualtransaction FROM locks WHERE coalesce(pid, 0) IN (
				SELECT pid FROM blockers EXCEPT SELECT pid FROM locks WHERE locktype = 'advisory' AND classid = ` + mark + ` AND objsubid = 2)) AS holders)
		SELECT EXISTS (SELECT FROM waiter), (SELECT holders FROM waiter, others WHERE CASE
			WHEN holders && $3::text[] OR holders <> '{}' AND waitstart < pg_catalog.clock_timestamp() - $2::interval THEN pg_cancel_backend(pid) END)`
)

// LockWait is what a look at a transaction has found. A higher one says more.
type LockWait int

const (
	// NoWait is also the answer of a look that failed.
	NoWait LockWait = iota
	// Waited means that the statement was left to wait for a lock.
	Waited
	// Interrupted means that it was cancelled.
	Interrupted
)

// InterruptIfBlocked cancels the transaction's statement if that waits for another program's lock.
// It must have waited so long, unless the holder is the one that was last given way to.
// It may be called while a handler has the transaction. See [Store.aside] for ctx and urgent.
func (t *Tx) InterruptIfBlocked(ctx context.Context, waited time.Duration, urgent bool) LockWait {
	var (
		batch   pgx.Batch
		waits   bool
		holders []string
	)
	batch.Queue(asLoginRole)
	batch.Queue(interruptIfBlocked, t.id, waited, t.store.lockHolders.Load()).QueryRow(func(row pgx.Row) error { return row.Scan(&waits, &holders) })
	switch {
	case !t.store.aside(ctx, &batch, urgent) || !waits:
		return NoWait
	case holders == nil:
		return Waited
	}
	t.store.lockHolders.Store(&holders)
	return Interrupted
}

// HasTemporaryLines reports whether any of the consumer's entries stood in a temporary line when the heads were taken.
func (t *Tx) HasTemporaryLines() bool { return t.temporaryLines }

// Occupied returns those of the lines in which an entry stands.
func (t *Tx) Occupied(ctx context.Context, lines iter.Seq[string]) (occupied []string, err error) {
	var batch pgx.Batch
	t.store.queue(&batch, selectOccupied, slices.Collect(lines)).Query(collectInto(&occupied, pgx.RowTo[string]))
	err = t.send(ctx, &batch)
	return occupied, err
}
