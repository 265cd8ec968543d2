package pg

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Tx is a transaction whose BEGIN and COMMIT cost no round trip, since each goes with other statements.
type Tx struct {
	handle
	// conn is nil once the transaction has ended.
	conn *pgxpool.Conn
}

// Begin sends a batch on which [pgx.Batch.BeginTx] was called. If that fails, no transaction is left.
func Begin(ctx context.Context, pool *pgxpool.Pool, batch *pgx.Batch) (*Tx, error) {
	conn, err := pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	results := conn.SendBatch(ctx, batch)
	t := &Tx{handle{Tx: results.Tx()}, conn}
	if err := results.Close(); err != nil {
		Rollback(ctx, t)
		return nil, err
	}
	return t, nil
}

// QueueCommit adds the COMMIT to a batch. The server runs it unless an earlier statement fails there:
// an error that a callback returns comes too late to stop it.
func QueueCommit(batch *pgx.Batch) {
	batch.Queue("commit").Exec(func(tag pgconn.CommandTag) error {
		if tag.String() == "ROLLBACK" {
			return pgx.ErrTxCommitRollback
		}
		return nil
	})
}

// Commit commits with no other statement, and gives the connection back.
func (t *Tx) Commit(ctx context.Context) error {
	defer t.release()
	return t.Tx.Commit(ctx)
}

// Rollback gives the connection back. It first rolls back, unless a batch has ended the transaction.
func (t *Tx) Rollback(ctx context.Context) error {
	defer t.release()
	if t.conn == nil || t.conn.Conn().PgConn().TxStatus() == 'I' {
		return nil
	}
	return t.Tx.Rollback(ctx)
}

func (t *Tx) release() {
	if t.conn != nil {
		t.close()
		t.conn.Release()
		t.conn = nil
	}
}

// handle is a transaction that can be closed without a word to the server. pgx does not see the
// COMMIT in a batch, and would let code that kept the transaction write in the connection's next one.
type handle struct {
	pgx.Tx
	nested []*handle
}

func (h *handle) Begin(ctx context.Context) (pgx.Tx, error) {
	tx, err := h.Tx.Begin(ctx)
	if err != nil {
		return nil, err
	}
	nested := &handle{Tx: tx}
	h.nested = append(h.nested, nested)
	return nested, nil
}

func (h *handle) close() {
	h.Tx = closedTx
	for _, nested := range h.nested {
		nested.close()
	}
}

// closedTx answers every statement with [pgx.ErrTxClosed].
var closedTx = func() pgx.Tx {
	var batch pgx.Batch
	batch.BeginTx(pgx.TxOptions{})
	return pgx.FailedBatchResults(&batch, pgx.ErrTxClosed).Tx()
}()
