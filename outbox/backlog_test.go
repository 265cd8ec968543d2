package outbox_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/onceward/onceward"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/outbox"
)

const enqueueDelayed = `SELECT onceward.enqueue('t', 'R' || i, 1, 'op', '{}', not_before => now() + interval '1 day') FROM generate_series(1, $1::int) i`

func backlogOf(t *testing.T, db *DB) outbox.Backlog {
	t.Helper()
	b, err := outbox.Outbox{}.Backlog(t.Context(), db.Pool)
	Must(t, err)
	return b
}

func TestManyDelayedEventsAreEstimatedAndFewAreCounted(t *testing.T) {
	t.Parallel()
	db := Database(t)
	db.Do(enqueueDelayed, 1000)
	Equal(t, backlogOf(t, db), outbox.Backlog{Delayed: 1000})

	db.Do(enqueueDelayed, 500)
	db.Do(`SELECT onceward.enqueue('t', 'R', 1, 'op', '{}')`)
	Eventually(t, "the statistics have caught up", func() bool {
		db.Do("ANALYZE onceward.outbox")
		b := backlogOf(t, db)
		return b.Due == 1 && b.Delayed == 1500 && b.DelayedEstimated
	})

	// A crash or a failover loses the statistics.
	db.Do("SELECT pg_stat_reset_single_table_counters('onceward.outbox'::regclass)")
	b := backlogOf(t, db)
	if b.Delayed <= 1000 || !b.DelayedEstimated {
		t.Fatalf("without statistics the backlog is %+v", b)
	}
}

func TestADelayedEventThatNoRelaySawToIsDue(t *testing.T) {
	t.Parallel()
	db := Database(t)
	db.Do(enqueueDelayed, 3)
	db.Do(`UPDATE onceward.outbox SET enqueued_at = now() - interval '1 day', not_before = now() - interval '1000 seconds' WHERE request_id = 'R1'`)

	b := backlogOf(t, db)
	b.Oldest = b.Oldest.Truncate(100 * time.Second)
	Equal(t, b, outbox.Backlog{Due: 1, Delayed: 2, Oldest: 1000 * time.Second})
	page := httptest.NewRecorder()
	onceward.New(db.Pool, nil, onceward.Config{}).Monitor().ServeHTTP(page, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	Contains(t, page.Body.String(), "onceward_outbox_events 1\n", "onceward_outbox_delayed_events 2\n", "onceward_outbox_oldest_seconds 10")
}

func TestAPersonsDecisionIsDurableAndSetsItsOwnIsolationLevel(t *testing.T) {
	t.Parallel()
	db := Database(t, `
		SELECT onceward.enqueue('t', 'R' || i, 1, 'op', '{}') FROM generate_series(1, 2) i;
		UPDATE onceward.outbox SET refusal = 'too large', held = true;
		CREATE TABLE seen (settings text);
		CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			INSERT INTO seen VALUES (current_setting('transaction_isolation') || ', ' || current_setting('synchronous_commit'));
			RETURN NULL;
		END $$;
		CREATE TRIGGER note AFTER UPDATE OR DELETE ON onceward.outbox FOR EACH ROW EXECUTE FUNCTION note();
		DO $$ BEGIN
			EXECUTE format('ALTER DATABASE %I SET default_transaction_isolation = serializable', current_database());
			EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database());
		END $$`)
	pool := Connect(t, db.URL)
	Must(t, outbox.Outbox{}.Retry(t.Context(), pool, 1))
	_, err := outbox.Outbox{}.Discard(t.Context(), pool, 2, outbox.Discarding{By: "ops"})
	Must(t, err)
	Equal(t, db.Strings("SELECT settings FROM seen"), []string{"read committed, on", "read committed, on"})
}

func TestALastIDWithoutWholeTopicIsRefused(t *testing.T) {
	t.Parallel()
	_, err := outbox.Outbox{}.Discard(t.Context(), nil, 1, outbox.Discarding{By: "ops", LastID: 9})
	Fails(t, err, "needs WholeTopic")
}
