package migrations_test

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/internal/base/pg"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/migrations"
)

func TestMain(m *testing.M) { Main(m) }

func TestConcurrentRunsApplyEachMigrationOnce(t *testing.T) {
	t.Parallel()
	db := EmptyDatabase(t)
	var (
		all     errgroup.Group
		applied atomic.Int64
	)
	for range 8 {
		all.Go(func() error {
			done, err := migrations.Up(t.Context(), db.Pool, migrations.Config{})
			applied.Add(int64(done.Applied))
			return err
		})
	}
	Must(t, all.Wait())
	Equal(t, applied.Load(), pg.Version)

	again, err := migrations.Up(t.Context(), db.Pool, migrations.Config{})
	Must(t, err)
	Equal(t, again, migrations.Result{Version: pg.Version})
}

func TestAnotherSchemaAndAPoolOfOne(t *testing.T) {
	t.Parallel()
	db := EmptyDatabase(t)
	cfg := db.Config()
	cfg.MaxConns = 1
	pool, err := pgxpool.NewWithConfig(t.Context(), cfg)
	Must(t, err)
	defer pool.Close()

	_, err = migrations.Up(t.Context(), pool, migrations.Config{Schema: "events"})
	Must(t, err)
	db.Do(`SELECT events.enqueue('t', 'R1', 1, 'op', '{}')`)
	Equal(t, db.Count("events.outbox"), 1)
	Equal(t, db.Count("pg_namespace WHERE nspname = 'onceward'"), 0)
}

func TestAMissingOrOldSchemaNamesTheCommand(t *testing.T) {
	t.Parallel()
	db := Database(t)
	Must(t, pg.Schema("").Check(t.Context(), db.Pool))
	Fails(t, pg.Schema("other").Check(t.Context(), db.Pool), "run `onceward migrate --schema other`")

	db.Do("UPDATE onceward.migrations SET version_id = version_id + 100 WHERE version_id = $1", pg.Version)
	Must(t, pg.Schema("").Check(t.Context(), db.Pool))
	db.Do("DELETE FROM onceward.migrations WHERE version_id >= $1", pg.Version)
	Fails(t, pg.Schema("").Check(t.Context(), db.Pool), "run `onceward migrate`")
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	db := EmptyDatabase(t, "TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'")
	_, err := migrations.Up(t.Context(), db.Pool, migrations.Config{})
	Fails(t, err, "LATIN1", "UTF8")
	_, err = migrations.Up(t.Context(), db.Pool, migrations.Config{Schema: `x"; DROP SCHEMA public; --`})
	Fails(t, err, "must be 1 to 63")
	_, err = migrations.Up(t.Context(), EmptyDatabase(t).Pool, migrations.Config{Schema: "user"})
	Fails(t, err, "reserved word")
}

func TestNamedConstraintsHoldEntriesToTheirStates(t *testing.T) {
	t.Parallel()
	db := Database(t)
	var finish *string
	violated := func(revision int, state, outcome string, due bool) string {
		_, err := db.Exec(t.Context(), `
			INSERT INTO onceward.entries (consumer, request_id, revision, operation, state, outcome, due_at, finish,
				delivery_id, turn, attempts, destination, reason, event_id, fingerprint, digest, topic)
			VALUES ('c', 'R', $1, 'op', $2, nullif($3, ''), CASE WHEN $4 THEN now() END, $5::text::jsonb, 1, 1, 0, '', '', '', '', '', '')`,
			revision, state, outcome, due, finish)
		if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
			return pgErr.ConstraintName
		}
		return fmt.Sprint(err)
	}
	for i, state := range ledger.States() {
		outcome := map[ledger.State]string{ledger.Recorded: "SUCCEEDED"}[state]
		finish = map[ledger.State]*string{ledger.Finishing: new(`{"outcome": "REJECTED"}`)}[state]
		Equal(t, violated(i, string(state), outcome, state != ledger.Recorded && state != ledger.NeedsReview), "<nil>")
	}
	Equal(t, violated(9, "FINISHING", "", true), "decided_only_finishes")
	finish = new(`{"outcome": "REJECTED"}`)
	Equal(t, []string{violated(9, "STARTED", "", true), violated(9, "RECORDED", "SUCCEEDED", false)}, []string{"decided_only_finishes", "decided_only_finishes"})
	finish = nil
	Equal(t, violated(0, "PENDING", "", false), "one_entry_per_key")
	Equal(t, violated(-1, "PENDING", "", false), "revision_not_negative")
	Equal(t, violated(9, "DONE", "", true), "known_state")
	Equal(t, violated(9, "RECORDED", "MAYBE", false), "known_outcome")
	Equal(t, violated(9, "RECORDED", "", false), "recorded_has_outcome")
	Equal(t, violated(9, "PENDING", "SUCCEEDED", false), "unfinished_has_no_outcome")
	Equal(t, violated(9, "NEEDS_REVIEW", "", true), "settled_is_not_due")
	Equal(t, violated(9, "STARTED", "", false), "under_way_is_due")
}

func TestATableThatWasDroppedIsNamed(t *testing.T) {
	t.Parallel()
	db := Database(t, "DROP TABLE onceward.entries CASCADE")
	_, err := migrations.Up(t.Context(), db.Pool, migrations.Config{})
	Fails(t, err, "table onceward.entries is gone", "restore the database")
}
