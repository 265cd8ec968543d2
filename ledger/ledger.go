package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/pg"
)

// ErrNotFound is returned for an entry or a review that does not exist.
var ErrNotFound = errors.New("not found")

// ErrPaused is returned for work that a consumer will not take until it is resumed.
var ErrPaused = errors.New("the consumer was paused")

// Config works at its zero value.
type Config struct {
	// Schema is the PostgreSQL schema of Onceward's tables. The default is "onceward".
	Schema string
}

// Ledger reads the ledger of every consumer in one schema.
type Ledger struct {
	pool   *pgxpool.Pool
	schema pg.Schema
}

// Open returns the ledger in pool's database. It does not connect until it is asked something.
func Open(pool *pgxpool.Pool, cfg Config) *Ledger {
	return &Ledger{pool: pool, schema: pg.Schema(cfg.Schema)}
}

// Each step skips to the next name in the index, rather than reading every delivery.
const selectConsumers = `
	WITH RECURSIVE names AS (
		SELECT '' COLLATE "C" AS name
		UNION ALL
		SELECT least((SELECT min(consumer) FROM onceward.deliveries WHERE consumer > name),
			(SELECT min(consumer) FROM onceward.heads WHERE consumer > name),
			(SELECT min(consumer) FROM onceward.positions WHERE consumer > name),
			(SELECT min(consumer) FROM onceward.features WHERE consumer > name AND forgotten > 0),
			(SELECT min(consumer) FROM onceward.pauses WHERE consumer > name AND resumed_at IS NULL))
		FROM names WHERE name IS NOT NULL
	)
	SELECT name FROM names WHERE name <> '' AND NOT EXISTS (SELECT FROM onceward.pauses WHERE consumer = name AND resumed_at IS NULL AND removed)`

// Consumers returns the names of the consumers that have left a trace in the ledger and were not removed, sorted.
func (l *Ledger) Consumers(ctx context.Context) ([]string, error) {
	return collect(ctx, l, pgx.RowTo[string], selectConsumers)
}

// collect plans the query for its arguments, so that a filter left empty costs nothing.
func collect[T any](ctx context.Context, l *Ledger, scan pgx.RowToFunc[T], query string, args ...any) ([]T, error) {
	rows, err := l.pool.Query(ctx, l.schema.SQL(query), append([]any{pgx.QueryExecModeExec}, args...)...)
	if err != nil {
		return nil, l.schema.Explain(err)
	}
	all, err := pgx.CollectRows(rows, scan)
	return all, l.schema.Explain(err)
}

// within is the condition that a column lies between the parameter numbered first and the next one.
func within(column string, first int) string {
	return fmt.Sprintf("($%d::timestamptz IS NULL OR %s >= $%[1]d) AND ($%[3]d::timestamptz IS NULL OR %[2]s < $%[3]d)", first, column, first+1)
}

// bound makes the zero time no bound at all.
func bound(t time.Time) pgtype.Timestamptz { return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()} }
