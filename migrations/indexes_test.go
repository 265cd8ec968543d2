package migrations_test

import (
	"context"
	"strings"
	"testing"

	"github.com/onceward/onceward/internal/base/pg"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/migrations"
)

func indexesOf(db *DB) []string {
	return db.Strings(`
		SELECT pg_get_indexdef(indexrelid) FROM pg_index JOIN pg_class c ON c.oid = indrelid
		WHERE relnamespace = 'onceward'::regnamespace AND indisvalid ORDER BY 1`)
}

// largeBeforeIndexes has had the script of the migrations after version 3, with tables that were too large to index in a transaction.
func largeBeforeIndexes(t *testing.T) (db *DB, wanted []string) {
	t.Helper()
	db, wanted = EmptyDatabase(t), indexesOf(Database(t))
	whole, err := migrations.Script(migrations.Config{}, 0)
	Must(t, err)
	later, err := migrations.Script(migrations.Config{}, 3)
	Must(t, err)
	db.Do(strings.TrimSuffix(whole, later))
	// Each row takes a page.
	db.Do(`
		ALTER TABLE onceward.entries SET (fillfactor = 10);
		ALTER TABLE onceward.outbox SET (fillfactor = 10);
		INSERT INTO onceward.entries (consumer, request_id, revision, operation, state,
			delivery_id, turn, attempts, destination, reason, event_id, fingerprint, digest, topic)
		SELECT 'c', 'R', i, 'op', 'PENDING', i, i, 0, '', repeat('.', 500), '', '', '', '' FROM generate_series(1, 4200) i;
		INSERT INTO onceward.outbox (event_time, topic, record_key, request_id, operation, event_id, type, source, content_type, producer_version)
		SELECT now(), 't', '', repeat('.', 500), '', '', '', '', '', '' FROM generate_series(1, 4200)`)
	db.Do(later)
	return db, wanted
}

func TestALargeTableIsIndexedWhileWritersGoOn(t *testing.T) {
	t.Parallel()
	db, wanted := largeBeforeIndexes(t)
	const write = `SELECT onceward.enqueue('t', 'R', 1, 'op', '{}'); UPDATE onceward.entries SET attempts = 1 WHERE revision = `
	writer := db.Tx()
	_, err := writer.Exec(t.Context(), write+"1")
	Must(t, err)
	// At this level a transaction keeps its snapshot, and the build would wait for the migration's own lock.
	strict := db.Config()
	strict.ConnConfig.RuntimeParams["application_name"] = "migrate"
	db.Do(`DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_isolation = serializable', current_database()); END $$`)
	pool := poolWith(t, strict)
	up := func(ctx context.Context) error {
		_, err := migrations.Up(ctx, pool, migrations.Config{})
		return err
	}

	first := Go(t, up)
	db.AwaitBlocked(1)
	db.Do("SET LOCAL lock_timeout = '1s'; " + write + "2")
	version, err := migrations.Check(t.Context(), db.Pool, migrations.Config{})
	Must(t, err)
	Equal(t, version, pg.Version)
	Must(t, up(t.Context()))

	db.Do("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
	Fails(t, first.Wait(), "the schema can be used", "outbox_due", "migrate again")
	Equal(t, db.Count("pg_index WHERE NOT indisvalid"), 1)
	Must(t, writer.Commit(t.Context()))
	Must(t, Go(t, up).Wait())
	Equal(t, indexesOf(db), wanted)
	Equal(t, db.Count("pg_index WHERE NOT indisvalid"), 0)
}

func TestTheScriptLeavesALargeTablesIndexToMigrate(t *testing.T) {
	t.Parallel()
	db, wanted := largeBeforeIndexes(t)
	Equal(t, len(indexesOf(db)), len(wanted)-3)

	log, logged := Log(t)
	_, err := migrations.Check(t.Context(), db.Pool, migrations.Config{Logger: log})
	Must(t, err)
	Contains(t, logged.String(), "not built yet", "index=outbox_due", "index=outbox_timers", "index=entries_that_count")

	log, logged = Log(t)
	_, err = migrations.Up(t.Context(), db.Pool, migrations.Config{Logger: log})
	Must(t, err)
	Equal(t, indexesOf(db), wanted)
	Equal(t, strings.Count(logged.String(), "level=WARN"), 0)
}
