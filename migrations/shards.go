package migrations

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/pg"
)

// A ledger gets its shards in these steps, whether or not it has rows. Each can be taken again after an interruption.
//
//  1. Its tables are closed, and layout says that it is moving (close.go).
//  2. Each shard is made and migrated (this file), placed (citus.go) and given its grants (grants.go).
//  3. The rows are copied and counted (copy.go).
//  4. The old tables go, and the ledger is open again (open.go).
//
// Every later migration takes step 2 again.

// layout is the row of the table layout. A ledger without one has one shard.
type layout struct {
	shards int
	moving bool
	// version is the latest migration that every shard has.
	version int64
	// owned says that this role may change the ledger's tables.
	owned bool
}

func (l layout) sharded() bool { return l.shards > 1 }

// versionTable is goose's. In a sharded ledger, a view has its usual name.
func (l layout) versionTable() string {
	if l.sharded() {
		return "applied_migrations"
	}
	return "migrations"
}

const selectLayout = `
	SELECT coalesce(max(shards), 1), coalesce(bool_or(moving), false), coalesce(max(version), 0),
		(SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = 'onceward.layout'::regclass)
	FROM onceward.layout`

func readLayout(ctx context.Context, pool *pgxpool.Pool, main pg.Schema) (layout, error) {
	l := layout{shards: 1}
	var exists bool
	err := pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = 'layout')`, main.Name()).Scan(&exists)
	if err == nil && exists {
		err = pool.QueryRow(ctx, main.SQL(selectLayout)).Scan(&l.shards, &l.moving, &l.version, &l.owned)
	}
	return l, pg.Advise(err)
}

// checkLayout refuses what no migration could put right.
func (m *migrator) checkLayout(ctx context.Context) (layout, error) {
	now, err := readLayout(ctx, m.own, m.main)
	switch {
	case err != nil || !now.sharded():
		return now, err
	case now.moving && now.version != m.latest():
		return now, fmt.Errorf("a move into shards began at schema version %d, and this program has %d; finish it with the program that began it", now.version, m.latest())
	}
	return now, pg.SameShards(now.shards, m.cfg.Shards)
}

// shard takes the steps that are left, once the main schema is at a version.
func (m *migrator) shard(ctx context.Context, now layout, version int64) error {
	if !now.sharded() {
		if m.cfg.Shards <= 1 {
			return nil
		}
		if err := m.closeLedger(ctx, version); err != nil {
			return err
		}
		now = layout{shards: m.cfg.Shards, moving: true, version: version, owned: true}
	}
	shards := m.main.InShards(now.shards)
	if now.moving {
		return m.fill(ctx, shards)
	}
	if !now.owned && now.version >= m.latest() {
		// A service may call Up at each start, with a role that has only the grants to run.
		return nil
	}
	if err := m.migrateShards(ctx, shards, now); err != nil {
		return err
	}
	return m.placeAndGrant(ctx, shards)
}

// fill takes a closed ledger to its end.
func (m *migrator) fill(ctx context.Context, shards pg.Shards) error {
	move := m.move
	if move == nil {
		// Up only finishes what it began itself.
		if has, err := m.hasRows(ctx, m.own, closedPrefix); err != nil || has {
			return cmp.Or(err, pg.ErrMoving)
		}
		move = &mover{migrator: m, pageRows: pageRows}
	}
	move.shards, move.Shards = shards, len(shards)
	move.report()
	for _, s := range shards {
		if err := m.createShard(ctx, s); err != nil {
			return fmt.Errorf("creating shard %d: %w", s.Number, err)
		}
		move.report()
	}
	if err := m.migrateShards(ctx, shards, layout{}); err != nil {
		return err
	}
	if err := m.placeAndGrant(ctx, shards); err != nil {
		return err
	}
	if err := move.copyAll(ctx); err != nil {
		return err
	}
	return move.openLedger(ctx)
}

func (m *migrator) placeAndGrant(ctx context.Context, shards pg.Shards) error {
	if err := m.grant(ctx, shards); err != nil {
		return fmt.Errorf("giving the shards the main schema's grants: %w", err)
	}
	return m.place(ctx, shards)
}

// inTx runs one step. Each shard has its own, since all together would take more locks than a server has room for.
func (m *migrator) inTx(ctx context.Context, step func(pgx.Tx) error) error {
	// Row security would hide rows from the copy and from its count alike. Now it raises an error.
	begin := pg.BeginDurable + "; SET LOCAL row_security = off; SET LOCAL statement_timeout = 0; " + m.cfg.limitLockWaits()
	return explainWait(pgx.BeginTxFunc(ctx, m.own, pgx.TxOptions{BeginQuery: begin}, step))
}

//go:embed shard.sql
var shardSQL string

const (
	// A new shard is cut from the migrations up to this one. Later ones say themselves what they do to a shard.
	shardsSince = 14

	// Citus has no use for what is trimmed, and gets the rest when the shard is placed.
	keepFromCitus = `SET LOCAL citus.enable_ddl_propagation = off; SET LOCAL citus.enable_schema_based_sharding = off;`

	// It leaves schema $1 with only the tables that $2 names, and with a keep_heads that reads the main schema's features.
	selectTrims = `
		SELECT format('DROP %s IF EXISTS %s CASCADE', CASE relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END, oid::regclass) FROM pg_class
		WHERE relnamespace = $1::text::regnamespace AND (relkind IN ('r', 'p') AND relname <> ALL ($2::text[]) OR relname IN ('delivery_ids', 'review_ids'))
		UNION ALL SELECT CASE proname WHEN 'keep_heads' THEN replace(pg_get_functiondef(oid), '"' || $1 || '".features', 'onceward.features')
			ELSE format('DROP FUNCTION IF EXISTS %s CASCADE', oid::regprocedure) END
		FROM pg_proc WHERE pronamespace = $1::text::regnamespace`

	createShardVersion = `
		CREATE TABLE onceward.shard_version (version bigint CONSTRAINT shard_version_id PRIMARY KEY);
		INSERT INTO onceward.shard_version VALUES (%d)`
)

// createShard runs the migrations, so that no table is described twice.
func (m *migrator) createShard(ctx context.Context, s pg.Shard) error {
	schema := s.Schema()
	base, err := load(Config{Schema: schema.Name(), LockTimeout: m.cfg.LockTimeout}, files)
	if err != nil {
		return err
	}
	return m.inTx(ctx, func(tx pgx.Tx) error {
		var exists bool
		if err := tx.QueryRow(ctx, schema.SQL(`SELECT to_regclass('onceward.shard_version') IS NOT NULL`)).Scan(&exists); err != nil || exists {
			return err
		}
		script := keepFromCitus + "CREATE SCHEMA " + pgx.Identifier{schema.Name()}.Sanitize() + ";"
		for _, each := range base {
			if each.version <= shardsSince {
				script += each.sql
			}
		}
		if _, err := tx.Exec(ctx, script); err != nil {
			return err
		}
		trims, err := collect[string](ctx, tx, m.main.SQL(selectTrims), schema.Name(), pg.ShardTables())
		if err != nil {
			return err
		}
		return execAll(ctx, tx, slices.Concat(trims, []string{s.SQL(shardSQL), schema.SQL(fmt.Sprintf(createShardVersion, shardsSince))})...)
	})
}

// migrateShards gives each shard the migrations that it lacks. Only then does the ledger show the new version.
func (m *migrator) migrateShards(ctx context.Context, shards pg.Shards, now layout) error {
	for _, s := range shards {
		var has int64
		err := pg.Within(ctx, m.own, pg.Patience, func(ctx context.Context) error {
			return m.own.QueryRow(ctx, s.Schema().SQL(`SELECT version FROM onceward.shard_version`)).Scan(&has)
		})
		if err != nil && now.version >= m.latest() && ctx.Err() == nil && !pg.IsRefusal(err) {
			// A shard that is down must not keep a service from starting.
			m.cfg.log().WarnContext(ctx, "a shard does not answer, and needs no migration", "shard", s.Number, "error", err)
			return nil
		}
		for _, each := range m.all {
			if err == nil && each.version > has {
				err = m.inTx(ctx, func(tx pgx.Tx) error {
					return execAll(ctx, tx, s.SQL(each.inShard), s.Schema().SQL(fmt.Sprintf(`UPDATE onceward.shard_version SET version = %d`, each.version)))
				})
			}
		}
		if err != nil {
			return fmt.Errorf("migrating shard %d: %w", s.Number, err)
		}
	}
	if now.version >= m.latest() {
		return nil
	}
	return m.inTx(ctx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, m.main.SQL(`UPDATE onceward.layout SET version = $1`), m.latest())
		return err
	})
}

// querier is a transaction or a pool.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// collect returns a query's one column.
func collect[T any](ctx context.Context, db querier, query string, args ...any) ([]T, error) {
	rows, _ := db.Query(ctx, query, args...) // CollectRows returns the error.
	return pgx.CollectRows(rows, pgx.RowTo[T])
}

func execAll(ctx context.Context, tx pgx.Tx, statements ...string) error {
	for _, statement := range statements {
		if _, err := tx.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
