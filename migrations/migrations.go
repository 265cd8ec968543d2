// Package migrations creates and upgrades Onceward's tables.
//
// Migrations only go forward. Each runs in a transaction of its own, so an interrupted upgrade
// leaves the schema at a whole version, and running it again finishes the job. An index of a large
// table is built after them, outside any transaction, so that writers go on.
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
	// Shards is how many schemas the ledger is in. It is fixed once it is above 1. Zero takes the ledger as it is.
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
func Up(ctx context.Context, pool *pgxpool.Pool, cfg Config) (Result, error) {
	if err := pg.Schema(cfg.Schema).Validate(); err != nil {
		return Result{}, err
	}
	// The pool's only connection may be holding the lock.
	settings := pool.Config()
	settings.MinConns, settings.MinIdleConns, settings.MaxConns = 0, 0, 1
	own, err := pgxpool.NewWithConfig(ctx, settings)
	if err != nil {
		return Result{}, err
	}
	defer own.Close()

	done, err := apply(ctx, pool, own, cfg)
	if err != nil {
		return done, err
	}
	if err := shard(ctx, pool, cfg); err != nil {
		return done, err
	}
	if err := buildIndexes(ctx, pool, own, cfg); err != nil {
		return done, err
	}
	return done, warn(ctx, own, cfg)
}

// stayIdle lets a transaction hold a lock while another connection works.
const stayIdle = `SET LOCAL idle_in_transaction_session_timeout = 0`

// apply runs the migrations on own, while a connection of pool keeps other processes out.
func apply(ctx context.Context, pool, own *pgxpool.Pool, cfg Config) (Result, error) {
	schema := pg.Schema(cfg.Schema)
	// goose's own lock belongs to a session, which a transaction pooler would not keep.
	lock, err := pool.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.ReadCommitted})
	if err != nil {
		return Result{}, err
	}
	defer pg.Rollback(ctx, lock)
	if _, err := lock.Exec(ctx, stayIdle); err != nil {
		return Result{}, err
	}
	if _, err := lock.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('migrate ' || $1, 0))`, schema.Name()); err != nil {
		return Result{}, fmt.Errorf("waiting for another migration: %w", err)
	}

	db := stdlib.OpenDBFromPool(own)
	defer func() { _ = db.Close() }()
	if err := prepare(ctx, db, schema); err != nil {
		return Result{}, err
	}
	provider, err := newProvider(db, cfg)
	if err != nil {
		return Result{}, err
	}
	applied, err := upThroughDeadlocks(ctx, provider)
	if pg.IsLockTimeout(err) || pg.IsRace(err) {
		err = fmt.Errorf("a long transaction holds a table, so the migration gave way; run it again: %w", err)
	}
	if err != nil {
		return Result{}, fmt.Errorf("migrating schema %s: %w", schema.Name(), err)
	}
	version, err := provider.GetDBVersion(ctx)
	return Result{Applied: applied, Version: version}, err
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
func Check(ctx context.Context, pool *pgxpool.Pool, cfg Config) (version int64, err error) {
	version, err = pg.Schema(cfg.Schema).Version(ctx, pool)
	if err != nil {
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
func Script(cfg Config, after int64) (string, error) {
	schema := pg.Schema(cfg.Schema)
	all, err := load(cfg)
	if err = cmp.Or(schema.Validate(), err); err != nil {
		return "", err
	}
	var script string
	if after <= 0 {
		script = schema.SQL(fmt.Sprintf(createVersionTable+recordVersion, pgx.Identifier{schema.Name()}.Sanitize(), 0))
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
	sql     string
}

func load(cfg Config) (all []migration, err error) {
	names, err := fs.Glob(files, "sql/*.sql")
	if err != nil {
		return nil, err
	}
	limit := fmt.Sprintf("SET LOCAL lock_timeout = %d;\n", max(cmp.Or(cfg.LockTimeout, 5*time.Second).Milliseconds(), 1))
	for _, name := range names {
		version, err := goose.NumericComponent(name)
		if err != nil {
			return nil, err
		}
		script, err := files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		all = append(all, migration{version, limit + pg.Schema(cfg.Schema).SQL(string(script))})
	}
	return all, nil
}

// newProvider hands goose the files as Go migrations, since each must first be pointed at the schema.
func newProvider(db *sql.DB, cfg Config) (*goose.Provider, error) {
	all, err := load(cfg)
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(goose.DialectPostgres, db, nil,
		goose.WithTableName(pg.Schema(cfg.Schema).Name()+".migrations"), goose.WithDisableGlobalRegistry(true),
		goose.WithGoMigrations(pg.Column(all, func(m *migration) *goose.Migration {
			return goose.NewGoMigration(m.version, &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
				_, err := tx.ExecContext(ctx, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;\n"+m.sql)
				return err
			}}, nil)
		})...))
}
