//go:build slow

package migrations_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/internal/base/pg"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/migrations"
)

var inTwo = migrations.Config{Shards: 2}

func errorOf[T any](_ T, err error) error { return err }

func TestConcurrentRunsShardAnEmptyLedgerOnceAndItsNumberIsThenFixed(t *testing.T) {
	t.Parallel()
	db, ctx := EmptyDatabase(t), t.Context()
	with := func(shards int) migrations.Config { return migrations.Config{Schema: "events", Shards: shards} }
	var all errgroup.Group
	for range 3 {
		all.Go(func() error { return errorOf(migrations.Up(ctx, db.Pool, with(2))) })
	}
	Must(t, all.Wait())
	Equal(t, db.Strings("SELECT nspname::text FROM pg_namespace WHERE nspname ~ 'events|onceward' ORDER BY 1"), []string{"events", "events_s0", "events_s1"})

	db.Do(`SELECT events.enqueue('t', 'R1', 1, 'op', '{}');
		INSERT INTO events.features (consumer, feature, horizon) VALUES ('c', 'retention_keys', now());
		SELECT events_s1.keep_heads('c', '{R1}', NULL), events_s1.raise_watermark('c', 1, 0)`)
	Equal(t, []int{db.Count("events.outbox"), db.Count("events_s1.ages"), db.Count("events.shard_watermarks")}, []int{1, 1, 1})
	// A program that does not know of shards is never shown an empty ledger.
	Fails(t, errorOf(db.Exec(ctx, "SELECT FROM events.entries WHERE consumer = 'c'")), "now in shards", "restart")
	Fails(t, errorOf(db.Exec(ctx, "INSERT INTO events.heads VALUES ('c', 'R')")), "now in shards")
	Fails(t, errorOf(db.Exec(ctx, "SELECT coalesce(max(version_id), 0) FROM events.migrations")), "upgrade Onceward")

	for _, shards := range []int{0, 2} {
		Must(t, errorOf(migrations.Up(ctx, db.Pool, with(shards))))
		Must(t, errorOf(migrations.Check(ctx, db.Pool, with(shards))))
	}
	for _, shards := range []int{1, 3} {
		refusal := fmt.Sprintf("shards is set to %d, but the ledger has 2", shards)
		Fails(t, errorOf(migrations.Up(ctx, db.Pool, with(shards))), refusal)
		Fails(t, errorOf(migrations.Check(ctx, db.Pool, with(shards))), refusal)
		Fails(t, errorOf(migrations.Move(ctx, db.Pool, with(shards), migrations.Moving{})), refusal)
	}
}

func TestWhatIsInTheWayOfShardsIsNamedAndNothingChanges(t *testing.T) {
	t.Parallel()
	db, ctx := UnshardedDatabase(t), t.Context()
	Fails(t, errorOf(migrations.Up(ctx, db.Pool, migrations.Config{Shards: 65})), "1 to 64")
	Fails(t, errorOf(migrations.Up(ctx, db.Pool, migrations.Config{Shards: -1})), "1 to 64")
	Fails(t, errorOf(migrations.Up(ctx, db.Pool, migrations.Config{Schema: strings.Repeat("a", 60), Shards: 11})), "too long", "_s10")
	Fails(t, errorOf(migrations.Check(ctx, db.Pool, inTwo)), "not in shards", "onceward migrate")
	Fails(t, errorOf(migrations.Move(ctx, db.Pool, migrations.Config{}, migrations.Moving{})), "set shards")

	db.Do(insertEntry("R", "RECORDED"))
	Fails(t, errorOf(migrations.Up(ctx, db.Pool, inTwo)), "has rows", "--move")
	refused := func(refusal string) {
		t.Helper()
		for _, dryRun := range []bool{true, false} {
			_, err := migrations.Move(ctx, db.Pool, migrations.Config{Shards: 2, LockTimeout: 20 * time.Millisecond}, migrations.Moving{DryRun: dryRun})
			Fails(t, err, refusal)
		}
	}
	const unfinished = "DELETE FROM onceward.entries WHERE outcome IS NULL"
	for _, c := range []struct{ do, undo, refusal string }{
		{"CREATE SCHEMA onceward_s1", "DROP SCHEMA onceward_s1", "exist (onceward_s1)"},
		{"CREATE VIEW public.mine AS SELECT state FROM onceward.entries", "DROP VIEW public.mine", "view mine"},
		{"CREATE TABLE public.notes (review bigint REFERENCES onceward.reviews)", "DROP TABLE public.notes", "notes_review_fkey"},
		{insertEntry("S", "STARTED") + "; UPDATE onceward.entries SET due_at = now() + '1h' WHERE outcome IS NULL", unfinished, "1 entry has a live lease"},
		{insertEntry("S", "PENDING") + "; UPDATE onceward.entries SET line = E'\\001a' WHERE outcome IS NULL", unfinished, "1 unfinished entry stands in a line (consumer c)"},
		{fmt.Sprintf("INSERT INTO onceward.migrations VALUES (99, %d, true)", pg.Version+1), "DELETE FROM onceward.migrations WHERE id = 99", "upgrade Onceward"},
	} {
		db.Do(c.do)
		refused(c.refusal)
		db.Do(c.undo)
	}
	open := db.Tx()
	Must(t, errorOf(open.Exec(ctx, "INSERT INTO onceward.heads VALUES ('c', 'R')")))
	refused("under way")
	Must(t, open.Rollback(ctx))

	would, err := migrations.Move(ctx, db.Pool, inTwo, migrations.Moving{DryRun: true})
	Must(t, err)
	Equal(t, would, migrations.Moved{Shards: 2, Total: 1})
	Equal(t, []int{db.Count("onceward.entries"), db.Count("onceward.layout"), db.Count("pg_namespace WHERE nspname ~ '^onceward_s'")}, []int{1, 0, 0})
}

// The lock makes the row arrive after the first look, and before the tables are closed.
func TestARowThatArrivesAsAnEmptyLedgerIsShardedIsKept(t *testing.T) {
	t.Parallel()
	db := UnshardedDatabase(t)
	writer := db.Tx()
	Must(t, errorOf(writer.Exec(t.Context(), insertEntry("R", "RECORDED"))))
	var up errgroup.Group
	up.Go(func() error {
		return errorOf(migrations.Up(t.Context(), db.Pool, migrations.Config{Shards: 2, LockTimeout: Patience}))
	})
	db.AwaitBlocked(1)
	Must(t, writer.Commit(t.Context()))
	Fails(t, up.Wait(), "has rows")
	Equal(t, db.Count("onceward.entries"), 1)
}

func insertEntry(request, state string) string {
	return fmt.Sprintf(`
		INSERT INTO onceward.entries (consumer, request_id, revision, operation, state, outcome, due_at,
			delivery_id, turn, attempts, destination, reason, event_id, fingerprint, digest, topic)
		SELECT 'c', '%s', 1, 'op', state, CASE state WHEN 'RECORDED' THEN 'SUCCEEDED' END, CASE state WHEN 'STARTED' THEN now() END, 1, 1, 0, '', '', '', '', '', ''
		FROM (VALUES ('%s')) v (state)`, request, state)
}

func TestALaterMigrationReachesEveryShardBeforeItsVersionShows(t *testing.T) {
	t.Parallel()
	name := func(ahead int, rest string) string { return fmt.Sprintf("%05d_%s", pg.Version+ahead, rest) }
	later := migrations.Later{
		name(1, "tags.sql"):       "CREATE SEQUENCE onceward.tag_ids;",
		name(1, "tags.shard.sql"): "DO $$ BEGIN PERFORM nextval('onceward.tag_ids'); END $$; ALTER TABLE onceward.entries ADD tag bigint; -- A comment.",
		name(2, "more.shard.sql"): "CREATE INDEX tagged ON onceward.entries (tag);",
	}
	reached := func(db *DB) []string {
		return db.Strings("SELECT schemaname::text FROM pg_indexes WHERE indexname = 'tagged' ORDER BY 1")
	}
	version := func(db *DB) int64 {
		v, err := migrations.Check(t.Context(), db.Pool, migrations.Config{})
		Must(t, err)
		return v
	}

	whole := UnshardedDatabase(t)
	Must(t, errorOf(later.Up(t.Context(), whole.Pool, migrations.Config{})))
	Equal(t, reached(whole), []string{"onceward"})
	Must(t, errorOf(later.Up(t.Context(), whole.Pool, inTwo)))
	Equal(t, reached(whole), []string{"onceward_s0", "onceward_s1"})
	Equal(t, version(whole), pg.Version+2)

	db := UnshardedDatabase(t)
	Must(t, errorOf(migrations.Up(t.Context(), db.Pool, inTwo)))
	script, err := later.Script(inTwo, pg.Version)
	Must(t, err)
	Contains(t, script, "run `onceward migrate` afterwards")
	Must(t, errorOf(db.Exec(t.Context(), script)))
	Equal(t, version(db), pg.Version)

	reader := db.Tx()
	Must(t, errorOf(reader.Exec(t.Context(), "SELECT FROM onceward_s1.entries")))
	Fails(t, errorOf(later.Up(t.Context(), db.Pool, migrations.Config{LockTimeout: 200 * time.Millisecond})), "migrating shard 1", "run it again")
	Must(t, reader.Rollback(t.Context()))
	Equal(t, reached(db), []string{"onceward_s0"})
	Equal(t, version(db), pg.Version)

	Must(t, errorOf(later.Up(t.Context(), db.Pool, migrations.Config{})))
	Equal(t, reached(db), []string{"onceward_s0", "onceward_s1"})
	// An older program's run does not take the version back.
	Must(t, errorOf(migrations.Up(t.Context(), db.Pool, inTwo)))
	Equal(t, version(db), pg.Version+2)
}
