package wmbridge

import (
	"context"
	"database/sql"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/outbox"
)

type (
	handlingKey    struct{}
	transactionKey struct{}
)

// handling is one call of a handler.
type handling struct {
	work  inbox.Work
	tx    pgx.Tx
	sql   *sql.Tx
	watch *watch
}

// transaction is where an [Outbox] enqueues. One of its fields is set.
type transaction struct {
	pgx pgx.Tx
	sql outbox.SQLTx
}

func handlingFrom(ctx context.Context) handling {
	h, _ := ctx.Value(handlingKey{}).(handling)
	return h
}

// Tx returns the transaction that holds the ledger entry, given the context of a message that the
// inbox has handed to a handler. For any other context it returns nil.
func Tx(ctx context.Context) pgx.Tx { return handlingFrom(ctx).tx }

// SQLTx returns the same transaction as [Tx], for database/sql. The rules of package sqltx apply.
func SQLTx(ctx context.Context) *sql.Tx { return handlingFrom(ctx).sql }

// WorkFrom returns the handler's key, attempt and previous revision. Where [Tx] is nil, it is zero.
func WorkFrom(ctx context.Context) inbox.Work { return handlingFrom(ctx).work }

// WithTx returns a context whose messages an [Outbox] enqueues in tx. A handler's context is one already.
func WithTx(ctx context.Context, tx pgx.Tx) context.Context {
	return context.WithValue(ctx, transactionKey{}, transaction{pgx: tx})
}

// WithSQLTx is [WithTx] for database/sql.
func WithSQLTx(ctx context.Context, tx outbox.SQLTx) context.Context {
	return context.WithValue(ctx, transactionKey{}, transaction{sql: tx})
}
