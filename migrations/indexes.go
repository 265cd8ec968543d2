package migrations

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/pg"
)

// index is one that a migration builds only if its table is small.
type index struct{ name, table, definition string }

var largeIndexes = []index{
	{"outbox_due", "outbox", `(enqueued_at) WHERE not_before IS NULL`},
	{"outbox_timers", "outbox", `(request_id) WHERE not_before IS NOT NULL`},
	{"entries_that_count", "entries", `(consumer, request_id, operation, coalesce(outcome, ''), (revision + 0))
		WHERE revision > 1 AND coalesce(outcome, '') IN ('', 'SUCCEEDED')`},
	{"reviews_to_forget", "reviews", `(consumer, closed_at) WHERE closed_at IS NOT NULL AND request_id IS NULL AND kind = 'invalid'`},
}

// indexState says whether an index can be used, and else whether this role should build it.
type indexState struct{ valid, building, owned bool }

const selectIndexState = `
	SELECT coalesce(i.indisvalid, false),
		EXISTS (SELECT FROM pg_stat_progress_create_index WHERE datname = current_database() AND index_relid = i.indexrelid),
		pg_has_role(t.relowner, 'USAGE')
	FROM pg_class t LEFT JOIN pg_index i ON i.indexrelid = to_regclass('onceward.' || $1)
	WHERE t.oid = to_regclass('onceward.' || $2)`

// eachIndex calls do for each of largeIndexes, in each schema that has its table.
func eachIndex(ctx context.Context, pool *pgxpool.Pool, main pg.Schema, do func(index, pg.Schema) error) error {
	now, err := readLayout(ctx, pool, main)
	if err != nil {
		return err
	}
	for _, i := range largeIndexes {
		shards := 1
		if slices.Contains(pg.ShardTables(), i.table) {
			shards = now.shards
		}
		for _, shard := range main.InShards(shards) {
			if err := do(i, shard.Schema()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (i index) state(ctx context.Context, pool *pgxpool.Pool, schema pg.Schema) (s indexState, err error) {
	err = pool.QueryRow(ctx, schema.SQL(selectIndexState), i.name, i.table).Scan(&s.valid, &s.building, &s.owned)
	if errors.Is(err, pgx.ErrNoRows) {
		err = fmt.Errorf("table %s.%s is gone, and no migration can bring its rows back; restore the database", schema.Name(), i.table)
	}
	return s, err
}

// buildIndexes builds those that are missing, while writers go on. It leaves them to another process that is at it.
//
// A build waits for every older snapshot, and a session that waits for a lock has one. So nobody
// waits for this lock, and the lock of the migrations is not held.
func buildIndexes(ctx context.Context, pool, own *pgxpool.Pool, cfg Config) error {
	schema := pg.Schema(cfg.Schema)
	lock, err := pool.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.ReadCommitted})
	if err != nil {
		return err
	}
	defer pg.Rollback(ctx, lock)
	var locked bool
	err = lock.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock(hashtextextended('index ' || $1, 0))`, schema.Name()).Scan(&locked)
	if err != nil || !locked {
		return err
	}
	// This also ends the statement before it, whose snapshot the build would wait for.
	if _, err := lock.Exec(ctx, stayIdle); err != nil {
		return err
	}
	return eachIndex(ctx, own, schema, func(i index, in pg.Schema) error {
		if err := i.build(ctx, own, in, cfg); err != nil {
			return fmt.Errorf("the schema can be used, but building index %s failed; migrate again: %w", i.name, err)
		}
		return nil
	})
}

func (i index) build(ctx context.Context, pool *pgxpool.Pool, schema pg.Schema, cfg Config) error {
	state, err := i.state(ctx, pool, schema)
	if err != nil || state.valid || state.building || !state.owned {
		return err
	}
	cfg.log().InfoContext(ctx, "building an index while writers go on; this waits for the transactions that are open", "index", i.name)
	// A build that was cut short leaves an index that cannot be used.
	if _, err := pool.Exec(ctx, schema.SQL(`DROP INDEX CONCURRENTLY IF EXISTS onceward.`+i.name)); err != nil {
		return err
	}
	_, err = pool.Exec(ctx, schema.SQL(`CREATE INDEX CONCURRENTLY `+i.name+` ON onceward.`+i.table+` `+i.definition))
	return err
}
