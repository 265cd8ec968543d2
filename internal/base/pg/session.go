package pg

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// MarkWriter says that this program minds the table of features, which lets its writes past the triggers that fence off the first release.
const MarkWriter = `set_config('ledger.writer', 'on', true)`

// SetDurable is the select list that follows a durable transaction's BEGIN.
const SetDurable = MarkWriter + `, CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END`

// BeginDurable begins a transaction that something outside the database will rely on. It sets its
// own isolation level, and its commit waits for the disk, whatever the server's defaults are.
const BeginDurable = `BEGIN ISOLATION LEVEL READ COMMITTED; SELECT ` + SetDurable

// Durable returns the options that begin a transaction with [BeginDurable].
func Durable() pgx.TxOptions { return pgx.TxOptions{BeginQuery: BeginDurable} }

// Durably runs change in a transaction that begins with [BeginDurable], and commits unless that fails.
func Durably(ctx context.Context, pool *pgxpool.Pool, change func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, pool, Durable(), change)
}

// Patience is how long a loop waits for the answer to a short statement.
const Patience = 15 * time.Second

var (
	// ErrSilent reports that the database took too long to answer.
	ErrSilent = errors.New("PostgreSQL did not answer in time")
	// ErrReadOnly reports a connection to a standby, or to a database that refuses writes.
	ErrReadOnly = errors.New("PostgreSQL is read-only")
)

// Within gives statements a deadline, and calls [Heal] with their error.
func Within(ctx context.Context, pool *pgxpool.Pool, limit time.Duration, statements func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := statements(limited)
	if err != nil && limited.Err() != nil && ctx.Err() == nil && !errors.Is(err, ErrSilent) {
		err = fmt.Errorf("%w: %w", ErrSilent, err)
	}
	return Heal(pool, err)
}

// Heal drops the pool's connections if err says that one of them is silent or read-only, and returns
// err. After a failover the others lead to the same place, and would each have to fail in turn.
// Connections that are in use finish their work first.
func Heal(pool *pgxpool.Pool, err error) error {
	if errors.Is(err, ErrSilent) || errors.Is(err, ErrReadOnly) || Code(err) == readOnlyTransaction {
		pool.Reset()
	}
	return err
}

// QueueWritable makes a batch fail with [ErrReadOnly] on a connection that cannot write. Reads
// succeed there, so without it a loop that has nothing to write would take the database to be well.
func QueueWritable(batch *pgx.Batch) {
	batch.Queue(`SELECT current_setting('transaction_read_only')::boolean`).QueryRow(func(row pgx.Row) error {
		var readOnly bool
		if err := row.Scan(&readOnly); err != nil || !readOnly {
			return err
		}
		return ErrReadOnly
	})
}

// Send runs a batch of short statements, [Within] [Patience].
func Send(ctx context.Context, pool *pgxpool.Pool, batch *pgx.Batch) error {
	return Within(ctx, pool, Patience, func(ctx context.Context) error { return pool.SendBatch(ctx, batch).Close() })
}

// CheckWritable fails unless the database answers, and takes writes.
func CheckWritable(ctx context.Context, pool *pgxpool.Pool) error {
	var batch pgx.Batch
	QueueWritable(&batch)
	return Send(ctx, pool, &batch)
}
