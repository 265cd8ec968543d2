// Package migrations creates and upgrades Onceward's tables.
//
// Migrations only go forward. Each runs in a transaction of its own, so an interrupted upgrade
// leaves the schema at a whole version, and running it again finishes the job. An index of a large
// table is built after them, outside any transaction, so that writers go on.
//
// A ledger in several shards has a schema for each, beside its main one. [Up] makes those of an
// empty ledger and keeps them up to date, and [Move] takes an existing ledger into them.
package migrations

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/onceward/onceward/internal/base/pg"
)

//go:embed sql/*.sql
var files embed.FS

// Config works at its zero value.
type Config struct {
	// Schema is the PostgreSQL schema for the tables. The default is "onceward".
	Schema string
	// Shards is how many schemas the ledger is in, up to 64. It is fixed once it is above 1. Zero takes the ledger as it is.
	Shards int
	// LockTimeout is how long a migration waits for a table's lock before it gives up. While it
	// waits, the application's statements queue behind it. The default is 5 seconds.
	LockTimeout time.Duration
	// Logger is told of a slow step, and warned of an index that is missing or a search_path that
	// invites mistakes. By default nothing is logged.
	Logger *slog.Logger
}

func (c Config) log() *slog.Logger { return cmp.Or(c.Logger, slog.New(slog.DiscardHandler)) }

// Result says what [Up] did.
type Result struct {
	// Applied counts the migrations that this call ran.
	Applied int
	// Version is the schema's version now.
	Version int64
}

// Up brings the schema up to date. It is safe to call again, and from several processes at once.
// It opens a connection of its own, with the pool's settings and hooks.
//
// If a large table lacks an index, Up builds it while writers go on. That waits for the
// transactions that are open, and the schema can be used meanwhile.
//
// With [Config.Shards] it shards a ledger that is empty, and refuses one that has rows. In a sharded
// ledger it gives the shards each migration and the main schema's grants, and places them on Citus's workers.
func Up(ctx context.Context, pool *pgxpool.Pool, cfg Config) (Result, error) {
	m, err := newMigrator(ctx, pool, cfg, files)
	if err != nil {
		return Result{}, err
	}
	defer m.own.Close()
	return m.up(ctx)
}

// migrator works on own, while a connection of pool keeps other processes out.
type migrator struct {
	cfg       Config
	main      pg.Schema
	pool, own *pgxpool.Pool
	all       []migration
	// move is nil unless rows may be moved into shards.
	move *mover
}

func newMigrator(ctx context.Context, pool *pgxpool.Pool, cfg Config, from fs.FS) (*migrator, error) {
	all, err := load(cfg, from)
	if err != nil {
		return nil, err
	}
	// The pool's only connection may be holding the lock.
	settings := pool.Config()
	settings.MinConns, settings.MinIdleConns, settings.MaxConns = 0, 0, 1
	own, err := pgxpool.NewWithConfig(ctx, settings)
	if err != nil {
		return nil, err
	}
	return &migrator{cfg: cfg, main: pg.Schema(cfg.Schema), pool: pool, own: own, all: all}, nil
}

func (m *migrator) latest() int64 { return m.all[len(m.all)-1].version }

func (m *migrator) up(ctx context.Context) (Result, error) {
	done, err := m.upAlone(ctx)
	if err != nil {
		return done, err
	}
	if err := buildIndexes(ctx, m.pool, m.own, m.cfg); err != nil {
		return done, err
	}
	return done, warn(ctx, m.own, m.cfg)
}

// stayIdle lets a transaction hold a lock while another connection works.
const stayIdle = `SET LOCAL idle_in_transaction_session_timeout = 0`

// upAlone does the part that only one process may be at.
func (m *migrator) upAlone(ctx context.Context) (done Result, err error) {
	// goose's own lock belongs to a session, which a transaction pooler would not keep.
	lock, err := m.pool.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.ReadCommitted})
	if err != nil {
		return done, err
	}
	defer pg.Rollback(ctx, lock)
	if _, err := lock.Exec(ctx, stayIdle); err != nil {
		return done, err
	}
	if _, err := lock.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('migrate ' || $1, 0))`, m.main.Name()); err != nil {
		return done, fmt.Errorf("waiting for another migration: %w", err)
	}
	defer m.main.ForgetShards(m.pool)

	now, err := m.checkLayout(ctx)
	if err != nil {
		return done, err
	}
	if done, err = m.apply(ctx, now); err != nil {
		return done, err
	}
	if err := m.shard(ctx, now, done.Version); err != nil {
		return done, err
	}
	return done, m.commitTogether(ctx)
}

// apply runs the migrations in the main schema.
func (m *migrator) apply(ctx context.Context, now layout) (Result, error) {
	db := stdlib.OpenDBFromPool(m.own)
	defer func() { _ = db.Close() }()
	if err := prepare(ctx, db, m.main); err != nil {
		return Result{}, err
	}
	provider, err := newProvider(db, m.main.Name()+"."+now.versionTable(), m.all)
	if err != nil {
		return Result{}, err
	}
	applied, err := upThroughDeadlocks(ctx, provider)
	if err != nil {
		return Result{}, fmt.Errorf("migrating schema %s: %w", m.main.Name(), explainWait(err))
	}
	version, err := provider.GetDBVersion(ctx)
	return Result{Applied: applied, Version: version}, err
}

func explainWait(err error) error {
	if pg.IsLockTimeout(err) || pg.IsRace(err) {
		return fmt.Errorf("a long transaction holds a table, so the migration gave way; run it again: %w", err)
	}
	return err
}

// upThroughDeadlocks tries again at once, since a migration takes its tables in another order than
// some writers do. Those are short, and go on as soon as it has given way.
func upThroughDeadlocks(ctx context.Context, provider *goose.Provider) (applied int, err error) {
	const tries = 10
	for range tries {
		var done []*goose.MigrationResult
		done, err = provider.Up(ctx)
		if partial, ok := errors.AsType[*goose.PartialError](err); ok {
			done = partial.Applied
		}
		applied += len(done)
		if !pg.IsRace(err) {
			break
		}
	}
	return applied, err
}

func prepare(ctx context.Context, db *sql.DB, schema pg.Schema) error {
	var (
		encoding         string
		version          int
		exists, reserved bool
	)
	err := db.QueryRowContext(ctx, `
		SELECT current_setting('server_encoding'), current_setting('server_version_num')::int,
			EXISTS (SELECT FROM pg_namespace WHERE nspname = $1),
			EXISTS (SELECT FROM pg_get_keywords() WHERE word = $1 AND catcode IN ('R', 'T'))`,
		schema.Name()).Scan(&encoding, &version, &exists, &reserved)
	switch {
	case err != nil:
		return err
	case version < 15_00_00:
		return fmt.Errorf("the server is PostgreSQL %d; Onceward needs 15 or later", version/1_00_00)
	case encoding != "UTF8":
		return fmt.Errorf("the database's encoding is %s; Onceward needs UTF8 to store any request id", encoding)
	case reserved:
		return fmt.Errorf("schema %s is a reserved word in SQL; choose another name", schema.Name())
	case exists:
		// IF NOT EXISTS would still demand the right to create schemas.
		return nil
	}
	if _, err := db.ExecContext(ctx, "CREATE SCHEMA "+pgx.Identifier{schema.Name()}.Sanitize()); err != nil {
		return fmt.Errorf("creating schema %s: %w", schema.Name(), err)
	}
	return nil
}

// Check returns the schema's version, and fails if this code needs a migration that it lacks.
// A newer schema passes, since migrations only add.
//
// A sharded ledger's version is the one that all its shards have. Check also fails if [Config.Shards]
// is set and is not the ledger's, or if a move into shards is unfinished.
func Check(ctx context.Context, pool *pgxpool.Pool, cfg Config) (version int64, err error) {
	schema := pg.Schema(cfg.Schema)
	version, err = schema.Version(ctx, pool)
	if err = cmp.Or(pg.ValidateShards(cfg.Shards), err); err != nil {
		return version, err
	}
	now, err := readLayout(ctx, pool, schema)
	if err == nil && now.moving {
		err = pg.ErrMoving
	}
	if err = cmp.Or(err, pg.SameShards(now.shards, cfg.Shards)); err != nil {
		return version, err
	}
	return version, warn(ctx, pool, cfg)
}

// As goose makes it, so that [Up] can take over from [Script] and back.
const createVersionTable = `CREATE SCHEMA IF NOT EXISTS %s;
CREATE TABLE onceward.migrations (
    id integer PRIMARY KEY GENERATED BY DEFAULT AS IDENTITY,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp NOT NULL DEFAULT now()
);
`

const recordVersion = "INSERT INTO onceward.migrations (version_id, is_applied) VALUES (%d, true);\n"

// Script returns the SQL of the migrations after a version, for another tool to run in a
// transaction. After version 0 it creates the schema too.
//
// It covers only the main schema. Shards are made and migrated by [Up], and a ledger that needs that refuses to run until then.
func Script(cfg Config, after int64) (string, error) { return script(cfg, files, after) }

func script(cfg Config, from fs.FS, after int64) (string, error) {
	all, err := load(cfg, from)
	if err != nil {
		return "", err
	}
	var (
		schema = pg.Schema(cfg.Schema)
		script string
	)
	if cfg.Shards > 1 {
		script = "DO $$ BEGIN RAISE WARNING 'this script leaves out the shards; run `onceward migrate` afterwards'; END $$;\n"
	}
	if after <= 0 {
		script += schema.SQL(fmt.Sprintf(createVersionTable+recordVersion, pgx.Identifier{schema.Name()}.Sanitize(), 0))
	}
	for _, m := range all {
		if m.version > after {
			script += "\n" + m.sql + schema.SQL(fmt.Sprintf(recordVersion, m.version))
		}
	}
	return script, nil
}

type migration struct {
	version int64
	// sql is for the main schema. It includes inShard, for a ledger that is not sharded.
	sql string
	// inShard changes the tables that each shard has. It is as it was written, for the default schema.
	inShard string
}

const (
	// A file with this ending is a migration's inShard. It runs after the migration's other file, if there is one.
	shardFile     = ".shard.sql"
	unlessSharded = "DO $unsharded$ BEGIN IF NOT EXISTS (SELECT FROM onceward.layout) THEN EXECUTE $shard$\n%s\n$shard$; END IF; END $unsharded$;\n"
)

func (c Config) limitLockWaits() string {
	return fmt.Sprintf("SET LOCAL lock_timeout = %d;\n", max(cmp.Or(c.LockTimeout, 5*time.Second).Milliseconds(), 1))
}

// load checks cfg, and returns the migrations for it in their order.
func load(cfg Config, from fs.FS) (all []migration, err error) {
	schema := pg.Schema(cfg.Schema)
	names, err := fs.Glob(from, "sql/*.sql")
	if err = cmp.Or(err, schema.Validate(), pg.ValidateShards(cfg.Shards)); err != nil {
		return nil, err
	}
	for _, name := range names {
		version, err := goose.NumericComponent(name)
		if err != nil {
			return nil, err
		}
		content, err := fs.ReadFile(from, name)
		if err != nil {
			return nil, err
		}
		if len(all) == 0 || all[len(all)-1].version != version {
			all = append(all, migration{version: version, sql: cfg.limitLockWaits()})
		}
		if m := &all[len(all)-1]; strings.HasSuffix(name, shardFile) {
			m.inShard += string(content)
		} else {
			m.sql += schema.SQL(string(content))
		}
	}
	for i, m := range all {
		if m.inShard != "" {
			all[i].sql += schema.SQL(fmt.Sprintf(unlessSharded, m.inShard))
		}
	}
	return all, nil
}

// newProvider hands goose the files as Go migrations, since each must first be pointed at the schema.
func newProvider(db *sql.DB, versionTable string, all []migration) (*goose.Provider, error) {
	return goose.NewProvider(goose.DialectPostgres, db, nil,
		goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true),
		goose.WithGoMigrations(pg.Column(all, func(m *migration) *goose.Migration {
			return goose.NewGoMigration(m.version, &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
				_, err := tx.ExecContext(ctx, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;\n"+m.sql)
				return err
			}}, nil)
		})...))
}
