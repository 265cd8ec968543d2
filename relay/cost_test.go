package relay_test

import (
	"flag"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

var delayedRows = flag.Int("delayed.rows", 20_000, "rows for the test of an idle poll")

// fillDelayed enqueues $1 events that are due after $2, as transaction $3 did if that is not null.
const fillDelayed = `
	INSERT INTO onceward.outbox (event_time, topic, record_key, request_id, operation, event_id, type, source, content_type, producer_version, not_before, xid)
	SELECT now(), 't', int4send(n), 'R', '', 'x' || n, '', '', '', '', now() + $2::text::interval, coalesce($3::text::xid8, pg_current_xact_id())
	FROM generate_series(1, $1) n`

func TestAnIdlePollDoesNotReadTheDelayedEvents(t *testing.T) {
	t.Parallel()
	for name, xid := range map[string]*string{"enqueued here": nil, "restored from a busier cluster": new("4000000000")} {
		for _, analyzed := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", analyzed ", analyzed), func(t *testing.T) {
				db := Database(t, "ALTER TABLE onceward.outbox SET (autovacuum_enabled = false)")
				db.Do(fillDelayed, *delayedRows, "1 day", xid)
				if analyzed {
					db.Do("ANALYZE onceward.outbox")
				}
				var polls atomic.Int64
				pool := poolWith(t, db, func(cfg *pgxpool.Config) { cfg.ConnConfig.Tracer = onListing(func() { polls.Add(1) }) })
				running := Go(t, newRelay(t, pool, &broker{}, 0).Run)
				Eventually(t, "it has polled 50 times", func() bool { return polls.Load() >= 50 })
				commit(t, db, "a1")
				Eventually(t, "the event is sent", func() bool { return db.Count("onceward.outbox WHERE id = $1", *delayedRows+1) == 0 })
				Must(t, running.Stop())
				// The first listing reads each row once.
				beyond := entriesRead(t, db, pool, 1) - *delayedRows
				t.Logf("%d entries read in %d polls, beside the first listing", beyond, polls.Load())
				if beyond > *delayedRows/4 {
					t.Fatalf("%d polls read %d entries", polls.Load(), beyond)
				}
			})
		}
	}
}

func TestAPassEndsHoweverManyDelayedEventsAreDue(t *testing.T) {
	t.Parallel()
	const due = 12_000
	db, b := Database(t), &broker{}
	db.Do(fillDelayed, due, "-1 second", nil)
	var stillDelayed atomic.Int64
	first := sync.OnceFunc(func() { stillDelayed.Store(int64(db.Count("onceward.outbox WHERE not_before IS NOT NULL"))) })
	b.before = func([]event.Record) { first() }
	Go(t, newRelay(t, db.Pool, b, 0).Run)
	awaitEmpty(t, db)
	Equal(t, len(b.received()), due)
	Equal(t, stillDelayed.Load(), due-2000)
}

func TestAnOrdinaryEventDoesNotWaitForACrowdOfDueEvents(t *testing.T) {
	t.Parallel()
	const due, promoted = 12_000, 2000
	db, b := Database(t, "ALTER TABLE onceward.outbox SET (autovacuum_enabled = false)"), &broker{}
	// The last to be enqueued is due first, and each key has four.
	db.Do(fillDelayed, due, "-1 second", nil)
	db.Do("UPDATE onceward.outbox SET not_before = not_before - id * interval '1 ms', record_key = int8send(id % $1)", due/4)
	r := newRelay(t, db.Pool, b, promoted/4)
	waves, sentBefore := 0, 0
	b.before = func([]event.Record) {
		if waves++; waves == 5 {
			commit(t, db, "a1")
			sentBefore = len(b.received())
		}
	}
	// To the relay, each wave then takes longer than the interval.
	running := Go(t, r.PromoteEvery(0).Run)
	Eventually(t, "all are sent", func() bool { return len(b.received()) == due+1 })
	Must(t, running.Stop())
	sent := b.received()
	// The broker takes a wave in reverse, so the event is last of its own.
	if ahead := slices.Index(sent, "a1") - sentBefore; ahead > promoted+promoted/4 {
		t.Fatalf("it waited for %d delayed events", ahead)
	}
	place := map[string]int{}
	for i, id := range sent {
		place[id] = i
	}
	for n := 1; n <= due-due/4; n++ {
		if later, sooner := fmt.Sprint("x", n), fmt.Sprint("x", n+due/4); place[later] < place[sooner] {
			t.Fatalf("%s overtook %s, which has its key and was due first", later, sooner)
		}
	}
}

func TestEachProbeOfAStalledTopicDoesNotReadTheDelayedEvents(t *testing.T) {
	t.Parallel()
	db := Database(t, "ALTER TABLE onceward.outbox SET (autovacuum_enabled = false)")
	db.Do(fillDelayed, *delayedRows, "1 day", nil)
	commit(t, db, "a1")
	tries := 0
	b := &broker{answer: func(string, []event.Record) (bool, error) {
		if tries++; tries < 5 {
			return false, errDown
		}
		return true, nil
	}}
	pool := Connect(t, db.URL)
	running := Go(t, newRelay(t, pool, b, 0).Run)
	Eventually(t, "the event is sent", func() bool { return db.Count("onceward.outbox WHERE id = $1", *delayedRows+1) == 0 })
	Must(t, running.Stop())
	// There is a listing at the start, at the stall and at its end, and the first of four probes must find the event.
	if read := entriesRead(t, db, pool, 1); read > 4**delayedRows+1000 {
		t.Fatalf("%d entries were read, with %d delayed", read, *delayedRows)
	}
}
