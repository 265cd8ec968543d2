package oncewardtest

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/rig/testdb"
	"github.com/onceward/onceward/migrations"
)

// DB is a throw-away database, with Onceward's tables in the default schema.
type DB struct {
	Pool *pgxpool.Pool
	// URL reaches the same database, as for sql.Open.
	URL  string
	drop func()
}

// Database returns a migrated database, after running the setup statements in it.
func Database(t testing.TB, setup ...string) *DB {
	t.Helper()
	db, err := Open(t.Context(), setup...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	return db
}

// Open is [Database] for where there is no test, as in an example. Close what it returns.
func Open(ctx context.Context, setup ...string) (*DB, error) { return open(ctx, false, setup) }

func open(ctx context.Context, withClock bool, setup []string) (*DB, error) {
	url, drop, err := testdb.Create(ctx, server, "")
	if err != nil {
		return nil, err
	}
	db := &DB{URL: url, drop: drop}
	if db.Pool, err = pgxpool.New(context.WithoutCancel(ctx), url); err != nil {
		drop()
		return nil, err
	}
	if err := db.prepare(ctx, withClock, setup); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func server() (string, error) {
	if url := os.Getenv(testdb.ServerVar); url != "" {
		return url, nil
	}
	return testdb.Embedded()
}

func (db *DB) prepare(ctx context.Context, withClock bool, setup []string) error {
	// The columns' defaults follow the clock only if that comes before the migrations.
	if withClock {
		if err := db.installClock(ctx); err != nil {
			return err
		}
	}
	if _, err := migrations.Up(ctx, db.Pool, migrations.Config{}); err != nil {
		return err
	}
	for i, statement := range setup {
		if _, err := db.Pool.Exec(ctx, statement); err != nil {
			return fmt.Errorf("setup statement %d: %w", i+1, err)
		}
	}
	return nil
}

// Close drops the database, whoever is still connected to it.
func (db *DB) Close() {
	if db.Pool.Stat().AcquiredConns() == 0 {
		db.Pool.Close()
	} else {
		// It waits for every connection, and a test that failed may never give its own back.
		go db.Pool.Close()
	}
	db.drop()
}
