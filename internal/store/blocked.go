package store

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"

	"github.com/onceward/onceward/internal/entry"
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
	// Of several holders, it names one that is known, or else one that is not waiting itself.
	interruptIfBlocked = `
		WITH RECURSIVE locks AS (SELECT * FROM pg_locks),
		waiter AS (
			SELECT w.pid, w.waitstart FROM locks own JOIN locks w USING (pid)
			WHERE own.transactionid = $1::text::xid8::xid AND own.granted AND own.mode = 'ExclusiveLock' AND NOT w.granted AND w.locktype <> 'extend'),
		blockers (pid) AS (
			SELECT unnest(pg_blocking_pids(pid)) FROM waiter UNION SELECT unnest(pg_blocking_pids(pid)) FROM blockers),
		holder AS (
			SELECT coalesce(pid, 0) AS pid, virtualtransaction, coalesce(virtualtransaction = ANY ($3::text[]), false) AS known
			FROM locks WHERE coalesce(pid, 0) IN (
				SELECT pid FROM blockers EXCEPT SELECT pid FROM locks WHERE locktype = 'advisory' AND classid = ` + mark + ` AND objsubid = 2)
			ORDER BY known DESC, pid IN (SELECT pid FROM locks WHERE NOT granted), pid LIMIT 1)
		SELECT CASE WHEN h.known OR h.pid IS NOT NULL AND w.waitstart < pg_catalog.clock_timestamp() - $2::interval THEN pg_cancel_backend(w.pid) ELSE false END,
			coalesce(h.virtualtransaction, ''), coalesce(h.pid, 0), coalesce((SELECT application_name FROM pg_stat_get_activity(coalesce(h.pid, 0))), '')
		FROM waiter w LEFT JOIN holder h ON true`
)

// LockWait is what a look at a transaction has found. A look that failed has found nothing.
type LockWait struct {
	// Waited says that the statement was waiting for a lock.
	Waited bool
	// Blocked is set if it was cancelled.
	Blocked *entry.Blocked
	// Report says that it is time to tell the operator of that holder.
	Report bool
}

// InterruptIfBlocked cancels the transaction's statement if that waits for another program's lock.
// It must have waited so long, unless the holder has lately been given way to.
// It may be called while a handler has the transaction. See [Store.aside] for ctx and urgent.
func (t *Tx) InterruptIfBlocked(ctx context.Context, waited time.Duration, urgent bool) (found LockWait) {
	var batch pgx.Batch
	batch.Queue(asLoginRole)
	batch.Queue(interruptIfBlocked, t.id, waited, t.store.holders.transactions(time.Now())).Query(
		func(rows pgx.Rows) error {
			var (
				cancelled bool
				holder    string
				blocked   entry.Blocked
			)
			_, err := pgx.ForEachRow(rows, []any{&cancelled, &holder, &blocked.PID, &blocked.Application}, func() error {
				found.Waited = true
				if cancelled {
					blocked.Calls, found.Report = t.store.holders.note(holder, time.Now())
					found.Blocked = &blocked
				}
				return nil
			})
			return err
		})
	t.store.aside(ctx, &batch, urgent)
	return found
}

// HasTemporaryLines reports whether any of the consumer's entries stood in a temporary line when the heads were taken.
func (t *Tx) HasTemporaryLines() bool { return t.temporaryLines }

// Occupied returns those of the lines in which an entry stands.
func (t *Tx) Occupied(ctx context.Context, lines iter.Seq[string]) (occupied []string, err error) {
	var batch pgx.Batch
	t.store.queue(&batch, selectOccupied, slices.Collect(lines)).Query(pg.CollectInto(&occupied, pgx.RowTo[string]))
	err = t.send(ctx, &batch)
	return occupied, err
}
