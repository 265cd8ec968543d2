package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/pg"
)

// ErrNotFound is returned for an entry or a review that does not exist.
var ErrNotFound = errors.New("not found")

// ErrPaused is returned for work that a consumer will not take until it is resumed.
var ErrPaused = errors.New("the consumer was paused")

// ErrShardDown is returned for work or a question that needs a shard which does not answer. The error names the shard.
// Such work has cost no attempt, and can be tried again.
var ErrShardDown = pg.ErrShardDown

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

// Each step skips to the next name in the index, rather than reading every row.
func selectNames(tables ...string) string {
	next := pg.Column(tables, func(rows *string) string { return `(SELECT min(consumer) FROM onceward.` + *rows + ` consumer > name)` })
	return `
		WITH RECURSIVE names AS (
			SELECT '' COLLATE "C" AS name
			UNION ALL SELECT least(` + strings.Join(next, ", ") + `) FROM names WHERE name IS NOT NULL
		)
		SELECT name FROM names WHERE name <> ''`
}

var (
	selectNamesInMain  = selectNames(`positions WHERE`, `features WHERE forgotten > 0 AND`, `pauses WHERE resumed_at IS NULL AND`)
	selectNamesInShard = selectNames(`deliveries WHERE`, `heads WHERE`)
)

const selectRemoved = `SELECT consumer FROM onceward.pauses WHERE resumed_at IS NULL AND removed`

// Consumers returns the names of the consumers that have left a trace in the ledger and were not removed, sorted.
// With [ErrShardDown] it returns those that the other shards know.
func (l *Ledger) Consumers(ctx context.Context) ([]string, error) {
	names, down := collectAll(ctx, l, pgx.RowTo[string], selectNamesInShard)
	if pg.UnlessDown(down) != nil {
		return nil, down
	}
	more, err := collect(ctx, l, pgx.RowTo[string], selectNamesInMain)
	if err != nil {
		return nil, err
	}
	removed, err := collect(ctx, l, pgx.RowTo[string], selectRemoved)
	names = slices.DeleteFunc(append(names, more...), func(name string) bool { return slices.Contains(removed, name) })
	slices.Sort(names)
	return slices.Compact(names), cmp.Or(err, down)
}

// within is the condition that a column lies between the parameter numbered first and the next one.
func within(column string, first int) string {
	return fmt.Sprintf("($%d::timestamptz IS NULL OR %s >= $%[1]d) AND ($%[3]d::timestamptz IS NULL OR %[2]s < $%[3]d)", first, column, first+1)
}
