package relay_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/relay"
)

const day = 24 * time.Hour

func keepingRelay(t *testing.T, pool *pgxpool.Pool, to relay.Publisher) *relay.Relay {
	t.Helper()
	log, _ := Log(t)
	r, err := relay.New(pool, to, relay.Config{BatchSize: 2, KeepPublished: 6 * day, Logger: log})
	Must(t, err)
	return r
}

func logged(db *DB) []string {
	return db.Strings("SELECT event_id FROM onceward.published ORDER BY published_at, id")
}

func TestAnEventLeavesTheOutboxOnlyForTheLog(t *testing.T) {
	t.Parallel()
	db, ids := Database(t), []string{"a1", "a2", "a3", "a4", "a5", "a6", "a7"}
	commit(t, db, ids...)
	db.Do("ALTER TABLE onceward.published ADD CONSTRAINT full_disk CHECK (event_id <> 'a3')")
	b := &broker{}
	_, err := keepingRelay(t, db.Pool, b).Drain(t.Context())
	Fails(t, err, "will be sent again", "full_disk")
	// The batches after the one that failed were published, and must not be settled ahead of it.
	Equal(t, logged(db), ids[:2])
	Equal(t, db.Strings("SELECT event_id FROM onceward.outbox ORDER BY id"), ids[2:])

	db.Do("ALTER TABLE onceward.published DROP CONSTRAINT full_disk")
	drain(t, keepingRelay(t, db.Pool, b))
	Equal(t, logged(db), ids)
	Equal(t, b.firstAppearances()["a"], ids)
	Equal(t, db.Count("onceward.published WHERE record_offset IS NULL AND record_partition IS NULL AND topic_id = ''"), len(ids))
}

func TestAnEventThatIsDiscardedWhileItIsSentIsNotKept(t *testing.T) {
	t.Parallel()
	db := Database(t)
	commit(t, db, "a1", "b1")
	b := &broker{before: func([]event.Record) { db.Do("DELETE FROM onceward.outbox WHERE request_id = 'a'") }}
	drain(t, keepingRelay(t, db.Pool, b))
	Equal(t, logged(db), []string{"b1"})
}

func TestTheLogKnowsThatItBeganLate(t *testing.T) {
	t.Parallel()
	db := Database(t)
	commit(t, db, "a1")
	drain(t, newRelay(t, db.Pool, &broker{}, 0))
	Equal(t, db.Count("onceward.published")+db.Count("onceward.published_state"), 0)
	drain(t, keepingRelay(t, db.Pool, &broker{}))
	Equal(t, db.Count("onceward.published_state WHERE complete_since IS NOT NULL"), 1)
}

func TestOldEventsGoByTheSlotAndNeverEarly(t *testing.T) {
	t.Parallel()
	db := EmptyDatabase(t).Direct().WithClock().Migrate()
	r := keepingRelay(t, db.Pool, &broker{})
	var ids []string
	for n := range 12 {
		ids = append(ids, fmt.Sprint("a", n))
		commit(t, db, ids[n])
		drain(t, r)
		Equal(t, logged(db), ids[max(n-5, 0):])
		Equal(t, db.Count("onceward.published_state WHERE complete_since BETWEEN now() - interval '145 hours' AND now() - interval '144 hours'"), min(max(n-5, 0), 1))
		db.Advance(day)
	}

	// A reader keeps its slots, and the relay does not wait for it.
	reader := db.Tx()
	_, err := reader.Exec(t.Context(), "SELECT FROM onceward.published")
	Must(t, err)
	commit(t, db, "b1")
	drain(t, r)
	Equal(t, logged(db), slices.Concat(ids[6:], []string{"b1"}))
	Must(t, reader.Commit(t.Context()))
	drain(t, r)
	Equal(t, logged(db), slices.Concat(ids[7:], []string{"b1"}))
}

func TestTheRelayWritesNoFilterOfTheIndexByRequest(t *testing.T) {
	t.Parallel()
	db := EmptyDatabase(t).Direct().WithClock().Migrate()
	r := keepingRelay(t, db.Pool, &broker{})
	// The second event goes to a slot that has been emptied.
	for _, id := range []string{"a1", "a2"} {
		commit(t, db, id)
		drain(t, r)
		Equal(t, db.Strings("SELECT event_id FROM onceward.published_0"), []string{id})
		// This counts the filters that were missing.
		Equal(t, db.Int("SELECT brin_summarize_range('onceward.published_0_request_id_idx', 0)"), 1)
		db.Advance(7 * day)
	}
}

func TestKeepPublishedMustBeASensibleTime(t *testing.T) {
	Fails(t, relay.Config{KeepPublished: 30}.Validate(), "keep_published is 30ns", "at least 1s")
	Fails(t, relay.Config{KeepPublished: -day}.Validate(), "keep_published")
}
