package ledger

import (
	"cmp"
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
		return nil, err
	}
	return pgx.CollectRows(rows, scan)
}

// collect reads the tables of the main schema.
func collect[T any](ctx context.Context, l *Ledger, scan pgx.RowToFunc[T], query string, args ...any) ([]T, error) {
	all, err := run(ctx, l, scan, l.schema.SQL(query), args)
	return all, l.schema.Explain(err)
}

// collectIn reads those of one shard.
func collectIn[T any](ctx context.Context, l *Ledger, shard pg.Shard, scan pgx.RowToFunc[T], query string, args ...any) ([]T, error) {
	shards, err := l.schema.Shards(ctx, l.pool)
	if err != nil {
		return nil, err
	}
	var all []T
	err = shards.Health(l.pool).Reach(ctx, pg.Shards{shard}, func(ctx context.Context) (err error) {
		all, err = run(ctx, l, scan, shard.SQL(query), args)
		return err
	})
	err = l.schema.Explain(err)
	if pg.UnlessDown(err) != nil && shards.Sharded() {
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

// collectAll reads those of every shard, one after another. With [ErrShardDown] it returns what the others have.
func collectAll[T any](ctx context.Context, l *Ledger, scan pgx.RowToFunc[T], query string, args ...any) (all []T, err error) {
	shards, err := l.schema.Shards(ctx, l.pool)
	for _, shard := range shards {
		own, failed := collectIn(ctx, l, shard, scan, query, args...)
		if pg.UnlessDown(failed) != nil {
			return nil, failed
		}
		all, err = append(all, own...), cmp.Or(err, failed)
	}
	return all, err
}

// list merges the pages of the shards that have the requests, or of all if the first of those is empty.
// The error of a shard that is down comes before any row, so that a reader who stops early cannot miss it. The others' rows follow.
func list[T any](ctx context.Context, l *Ledger, requests []string, compare func(a, b T) int, page func(shard pg.Shard, after T) ([]T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		shards, err := l.schema.Shards(ctx, l.pool)
		var none T
		if err != nil {
			yield(none, err)
			return
		}
		if requests[0] != "" {
			shards = shards.Having(requests...)
		}
		var lists []iter.Seq2[T, error]
		for _, shard := range shards {
			rows, err := page(shard, none)
			if err != nil {
				if !yield(none, err) || !pg.IsDown(err) {
					return
				}
				continue
			}
			lists = append(lists, pg.Pages(func(after T) ([]T, error) {
				if first := rows; first != nil {
					rows = nil
					return first, nil
				}
				return page(shard, after)
			}))
		}
		pg.Merge(lists, compare)(yield)
	}
}
