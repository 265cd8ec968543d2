package testenv

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// AroundCommits is a pgx tracer that calls Before as a ledger transaction is about to send its
// COMMIT, and After once that has succeeded.
type AroundCommits struct{ Before, After func() }

// A read-only batch spells it in capitals.
const ledgerCommit = "commit"

// TraceQueryStart implements [pgx.QueryTracer].
func (a AroundCommits) TraceQueryStart(ctx context.Context, _ *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	if query.SQL == ledgerCommit {
		a.Before()
	}
	return ctx
}

// TraceQueryEnd implements [pgx.QueryTracer].
func (a AroundCommits) TraceQueryEnd(_ context.Context, _ *pgx.Conn, query pgx.TraceQueryEndData) {
	if query.CommandTag.String() == "COMMIT" {
		a.After()
	}
}

// TraceBatchStart implements [pgx.BatchTracer].
func (a AroundCommits) TraceBatchStart(ctx context.Context, _ *pgx.Conn, start pgx.TraceBatchStartData) context.Context {
	if queued := start.Batch.QueuedQueries; queued[len(queued)-1].SQL == ledgerCommit {
		a.Before()
	}
	return ctx
}

// TraceBatchQuery implements [pgx.BatchTracer].
func (a AroundCommits) TraceBatchQuery(_ context.Context, _ *pgx.Conn, query pgx.TraceBatchQueryData) {
	if query.SQL == ledgerCommit && query.Err == nil {
		a.After()
	}
}

// TraceBatchEnd implements [pgx.BatchTracer].
func (AroundCommits) TraceBatchEnd(context.Context, *pgx.Conn, pgx.TraceBatchEndData) {}
