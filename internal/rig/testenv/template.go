package testenv

import (
	"context"
	"os"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/rig/testdb"
)

const clockSchema = "test_clock"

// Copying a database is much quicker than migrating one, so each process migrates only these.
var (
	migrated        = sync.OnceValues(func() (string, error) { return newTemplate(false, shardsToTest()) })
	migratedOnClock = sync.OnceValues(func() (string, error) { return newTemplate(true, shardsToTest()) })
)

func copyOf(t testing.TB, template func() (string, error)) *DB {
	t.Helper()
	name, err := template()
	Must(t, err)
	return EmptyDatabase(t, "TEMPLATE", name)
}

// newTemplate returns the name of a migrated database, to which nothing is connected.
func newTemplate(onClock bool, shards int) (name string, err error) {
	address, drop, err := CreateDatabase("")
	if err != nil {
		return "", err
	}
	AtExit(drop)
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, address)
	if err != nil {
		return "", err
	}
	defer pool.Close()
	name = pool.Config().ConnConfig.Database
	if onClock {
		// The columns' defaults are bound to the clock that the migrations find.
		path, err := testdb.SetClock(ctx, pool, clockSchema, 0)
		if err == nil {
			_, err = pool.Exec(ctx, "ALTER ROLE CURRENT_USER IN DATABASE "+name+" SET search_path = "+path)
		}
		if err != nil {
			return "", err
		}
		pool.Reset()
	}
	if err := migrate(ctx, pool, shards); err != nil || os.Getenv(workersVar) == "" {
		return name, err
	}
	return name, closeOnCitus(name)
}
