package ledger

import (
	"context"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
)

// This file has how a query reaches the shards that it concerns, so that the reader sees one ledger.

// run plans the query for its arguments, so that a filter left empty costs nothing.
func run[T any](ctx context.Context, l *Ledger, scan pgx.RowToFunc[T], query string, args []any) ([]T, error) {
	rows, err := l.pool.Query(ctx, query, append([]any{pgx.QueryExecModeExec}, args...)...)
	if err != nil {
		return nil, l.schema.Explain(err)
	}
	all, err := pgx.CollectRows(rows, scan)
	return all, l.schema.Explain(err)
}

// collect reads the tables of the main schema.
func collect[T any](ctx context.Context, l *Ledger, scan pgx.RowToFunc[T], query string, args ...any) ([]T, error) {
	return run(ctx, l, scan, l.schema.SQL(query), args)
}

// collectIn reads those of one shard.
func collectIn[T any](ctx context.Context, l *Ledger, shard pg.Shard, scan pgx.RowToFunc[T], query string, args ...any) ([]T, error) {
	all, err := run(ctx, l, scan, shard.SQL(query), args)
	if err != nil && shard.Schema() != l.schema {
		err = fmt.Errorf("shard %d: %w", shard.Number, err)
	}
	return all, err
}

// collectOf reads those of a request's shard.
func collectOf[T any](ctx context.Context, l *Ledger, requestID string, scan pgx.RowToFunc[T], query string, args ...any) ([]T, error) {
	shards, err := l.schema.Shards(ctx, l.pool)
	if err != nil {
		return nil, err
	}
	return collectIn(ctx, l, shards.Of(requestID), scan, query, args...)
}

// collectAll reads those of every shard, one after another.
func collectAll[T any](ctx context.Context, l *Ledger, scan pgx.RowToFunc[T], query string, args ...any) (all []T, err error) {
	shards, err := l.schema.Shards(ctx, l.pool)
	for i := 0; err == nil && i < len(shards); i++ {
		var own []T
		own, err = collectIn(ctx, l, shards[i], scan, query, args...)
		all = append(all, own...)
	}
	if err != nil {
		return nil, err
	}
	return all, nil
}

// list merges the pages of the shards that have the requests, or of all if the first of those is empty.
func list[T any](ctx context.Context, l *Ledger, requests []string, compare func(a, b T) int, page func(shard pg.Shard, after T) ([]T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		shards, err := l.schema.Shards(ctx, l.pool)
		if err != nil {
			var none T
			yield(none, err)
			return
		}
		if requests[0] != "" {
			shards = shards.Having(requests...)
		}
		pg.Merge(pg.Column(shards, func(shard *pg.Shard) iter.Seq2[T, error] {
			return pg.Pages(func(after T) ([]T, error) { return page(*shard, after) })
		}), compare)(yield)
	}
}
