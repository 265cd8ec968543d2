package migrations

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/pg"
)

// Citus does not see a write to one of the coordinator's own tables. If a transaction also writes on just one worker,
// that worker commits first, and a crash of the coordinator then keeps the order and loses its event. A statement that
// changes a table which Citus does know makes it commit in two phases, even if that table is always empty.
// It has a key, since a publication of all tables would otherwise have PostgreSQL refuse that statement.
const (
	selectNeedsTwoPhases = `SELECT EXISTS (SELECT FROM pg_extension WHERE extname = 'citus') AND to_regclass('onceward.two_phases') IS NULL`

	commitInTwoPhases = `
		CREATE TABLE onceward.two_phases (unused boolean PRIMARY KEY);
		SELECT citus_add_local_table_to_metadata('onceward.two_phases');
		CREATE FUNCTION onceward.commit_in_two_phases() RETURNS trigger
		LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
		BEGIN
			DELETE FROM onceward.two_phases;
			RETURN NULL;
		END
		$$;
		REVOKE EXECUTE ON FUNCTION onceward.commit_in_two_phases FROM PUBLIC;
		CREATE TRIGGER commit_in_two_phases AFTER INSERT OR DELETE ON onceward.outbox EXECUTE FUNCTION onceward.commit_in_two_phases();
		-- Whatever records an entry also writes a tally. In a shard, the watermark has the same effect.
		DO $$
		BEGIN
			IF NOT EXISTS (SELECT FROM onceward.layout) THEN
				CREATE TRIGGER commit_in_two_phases AFTER INSERT ON onceward.tallies EXECUTE FUNCTION onceward.commit_in_two_phases();
			END IF;
		END
		$$`
)

func needsTwoPhases(ctx context.Context, pool *pgxpool.Pool, schema pg.Schema) (needs bool, err error) {
	err = pool.QueryRow(ctx, schema.SQL(selectNeedsTwoPhases)).Scan(&needs)
	return needs, err
}

// commitTogether has the outbox and the ledger commit together with the tables that Citus has distributed.
func (m *migrator) commitTogether(ctx context.Context) error {
	needs, err := needsTwoPhases(ctx, m.own, m.main)
	if needs {
		err = m.inTx(ctx, func(tx pgx.Tx) error { return execAll(ctx, tx, m.main.SQL(commitInTwoPhases)) })
	}
	if err != nil {
		return fmt.Errorf("having Citus commit in two phases: %w", err)
	}
	return nil
}
