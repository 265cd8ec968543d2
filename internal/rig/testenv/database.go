package testenv

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/rig/testdb"
)

// Name returns a name that no other test uses, fit for a database, a topic or a group.
func Name(prefix string) string { return testdb.Name(prefix) }

// CreateDatabase makes an empty database, and returns its URL and the way to drop it.
// options follow CREATE DATABASE.
func CreateDatabase(options string) (string, func(), error) {
	address, drop, err := testdb.Create(context.Background(), postgresURL, options)
	if err != nil || os.Getenv(workersVar) == "" {
		return address, drop, err
	}
	dropOnWorkers, err := spreadOverCitus(address, options)
	return address, func() { drop(); dropOnWorkers() }, err
}

// DB is a database that belongs to one test.
type DB struct {
	*pgxpool.Pool
	URL string
	t   testing.TB
	// direct is the URL that passes no pooler.
	direct string
	// ahead is how far Advance has moved the clock.
	ahead time.Duration
}

// EmptyDatabase returns a database with no schema.
func EmptyDatabase(t testing.TB, options ...string) *DB {
	t.Helper()
	address, drop, err := CreateDatabase(strings.Join(options, " "))
	Must(t, err)
	t.Cleanup(drop)
	throughPooler, err := pooled(address)
	Must(t, err)
	db := Attach(t, throughPooler)
	db.direct = address
	return db
}

// Direct returns the database without any pooler before it, for a test that gives each session settings of its own.
func (db *DB) Direct() *DB { return Attach(db.t, db.direct) }

// Attach returns a database that the test has made for itself.
func Attach(t testing.TB, address string) *DB {
	t.Helper()
	return &DB{Pool: Connect(t, address), URL: address, t: t}
}

// Database returns a migrated database, after running the setup statements in it.
func Database(t testing.TB, setup ...string) *DB {
	t.Helper()
	return copyOf(t, migrated).setUp(setup)
}

// ClockedDatabase is [Database] on a clock that [DB.Advance] moves.
func ClockedDatabase(t testing.TB, setup ...string) *DB {
	t.Helper()
	return copyOf(t, migratedOnClock).WithClock().setUp(setup)
}

// Migrate installs the schema, and runs the setup statements.
func (db *DB) Migrate(setup ...string) *DB {
	db.t.Helper()
	Must(db.t, migrate(db.t.Context(), db.Pool, shardsToTest()))
	return db.setUp(setup)
}

func (db *DB) setUp(setup []string) *DB {
	db.t.Helper()
	for _, statement := range setup {
		db.Do(statement)
	}
	return db
}

// WithClock puts every later session on a clock that [DB.Advance] moves, and ends those that are
// open. The columns' defaults follow that clock too, if it comes before the migrations.
func (db *DB) WithClock() *DB {
	db.t.Helper()
	path, err := testdb.SetClock(db.t.Context(), db.Pool, clockSchema, 0)
	Must(db.t, err)
	db.Do("ALTER ROLE CURRENT_USER IN DATABASE " + db.Config().ConnConfig.Database + " SET search_path = " + path)
	db.Do("SET search_path = " + path + `; SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
		WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()`)
	db.Reset()
	return db
}

// Advance makes d go by, for every process that uses the database.
func (db *DB) Advance(d time.Duration) {
	db.t.Helper()
	db.ahead += d
	_, err := testdb.SetClock(db.t.Context(), db.Pool, clockSchema, db.ahead)
	Must(db.t, err)
	Equal(db.t, db.Int("SELECT round(extract(epoch FROM now() - pg_catalog.now()))::bigint"), int(db.ahead.Round(time.Second).Seconds()))
}

// Connect returns a pool that closes with the test.
func Connect(t testing.TB, address string) *pgxpool.Pool {
	t.Helper()
	cfg, err := pgxpool.ParseConfig(address)
	Must(t, err)
	cfg.MaxConns = 40
	pool, err := pgxpool.NewWithConfig(context.Background(), cfg)
	Must(t, err)
	t.Cleanup(pool.Close)
	return pool
}

// Do runs a statement that must succeed.
func (db *DB) Do(statement string, args ...any) {
	db.t.Helper()
	statements := db.forEachShard(statement)
	if len(args) == 0 {
		// A script is one transaction.
		statements = []string{strings.Join(statements, ";")}
	}
	for _, each := range statements {
		_, err := db.Exec(context.Background(), each, args...)
		Must(db.t, err)
	}
	db.sendHome(statement)
	db.copyGrants(statement)
}

// Int returns a query's one number.
func (db *DB) Int(query string, args ...any) (n int) {
	db.t.Helper()
	Must(db.t, db.QueryRow(context.Background(), db.Whole(query), args...).Scan(&n))
	return n
}

// Count returns the number of rows in a table, which a WHERE clause may follow.
func (db *DB) Count(from string, args ...any) int {
	db.t.Helper()
	return db.Int("SELECT count(*) FROM "+from, args...)
}

// Strings returns a query's one column of text.
func (db *DB) Strings(query string, args ...any) []string {
	db.t.Helper()
	rows, err := db.Query(context.Background(), db.Whole(query), args...)
	Must(db.t, err)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	Must(db.t, err)
	return values
}

// Tx begins a transaction, which is rolled back with the test unless it has ended.
func (db *DB) Tx() pgx.Tx {
	db.t.Helper()
	tx, err := db.Begin(context.Background())
	Must(db.t, err)
	db.t.Cleanup(func() { _ = tx.Rollback(context.Background()) })
	return tx
}

// AwaitBlocked waits until n sessions are waiting for a lock.
func (db *DB) AwaitBlocked(n int) {
	db.t.Helper()
	Eventually(db.t, fmt.Sprintf("%d sessions wait for a lock", n), func() bool {
		return db.Count(activity()+" WHERE datname = current_database() AND wait_event_type = 'Lock'") >= n
	})
}
