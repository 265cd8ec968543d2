package relay_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/migrations"
	"github.com/onceward/onceward/outbox"
	"github.com/onceward/onceward/relay"
)

// polling is a relay in a schema of its own, where no other test's enqueue wakes it. It traces its round trips.
type polling struct {
	onListing
	*DB
	broker
	t      *testing.T
	schema string
	// atGlance runs ahead of each glance.
	atGlance func()

	mu         sync.Mutex
	trips      []string
	statements int
}

func newPolling(t *testing.T) *polling {
	p := &polling{DB: EmptyDatabase(t), t: t, schema: Name("s"), atGlance: func() {}}
	_, err := migrations.Up(t.Context(), p.Pool, migrations.Config{Schema: p.schema})
	Must(t, err)
	return p
}

func (p *polling) start(interval time.Duration) *Running {
	log, _ := Log(p.t)
	pool := poolWith(p.t, p.DB, func(cfg *pgxpool.Config) { cfg.ConnConfig.Tracer = p })
	r, err := relay.New(pool, &p.broker, relay.Config{Schema: p.schema, PollInterval: interval, Lease: day, Logger: log})
	Must(p.t, err)
	return Go(p.t, r.Run)
}

func (p *polling) note(trip string, statements int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trips, p.statements = append(p.trips, trip), p.statements+statements
}

func (p *polling) seen(kinds ...string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.trips), func(trip string) bool { return !slices.Contains(kinds, trip) })
}

func (p *polling) awaitPolls(n int) {
	p.t.Helper()
	Eventually(p.t, "the relay has polled", func() bool { return len(p.seen("glance", "list")) >= n })
}

func (p *polling) TraceQueryStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryStartData) context.Context {
	if strings.Contains(data.SQL, "pg_current_snapshot") {
		p.atGlance()
		p.note("glance", 1)
	}
	return ctx
}

func (p *polling) TraceBatchStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceBatchStartData) context.Context {
	has := func(part string) bool {
		return slices.ContainsFunc(data.Batch.QueuedQueries, func(q *pgx.QueuedQuery) bool { return strings.Contains(q.SQL, part) })
	}
	trip := "other"
	if has("pg_current_snapshot") {
		trip = "list"
	} else if has("bytes_before") {
		trip = "read"
	}
	p.note(trip, data.Batch.Len())
	return ctx
}

func TestAnEnqueueInTheProcessKeepsTheRelayPollingUntilItsCommit(t *testing.T) {
	t.Parallel()
	p := newPolling(t)
	p.start(time.Hour)
	p.awaitPolls(1)
	tx := p.Tx()
	Must(t, outbox.Outbox{Schema: p.schema}.Enqueue(t.Context(), tx, event.Event{Topic: "t", RequestID: "a", ID: "a1"}))
	p.awaitPolls(4)
	Must(t, tx.Commit(t.Context()))
	Eventually(t, "it is sent", func() bool { return len(p.received()) == 1 })
}

func TestAnIdlePollIsLittleMoreThanOneStatement(t *testing.T) {
	t.Parallel()
	p := newPolling(t)
	running := p.start(time.Millisecond)
	p.awaitPolls(100)
	Must(t, running.Stop())
	polls := len(p.seen("glance", "list"))
	if p.statements > 2*polls {
		t.Fatalf("%d polls took %d statements", polls, p.statements)
	}
	// Only a listing sees that a person has released an event.
	if listings := len(p.seen("list")); listings < 4 {
		t.Fatalf("%d polls had %d listings", polls, listings)
	}
}

func TestTheNextGlanceFindsAnEventAndOneMoreRoundTripReadsIt(t *testing.T) {
	t.Parallel()
	insert := func(p *polling) string { return "SELECT " + p.schema + ".enqueue('t', 'a', 1, 'op', '{}'" }
	for name, prepare := range map[string]func(*polling) (arrive func()){
		"a new transaction": func(p *polling) func() { return func() { p.Do(insert(p) + ")") } },
		"a late commit": func(p *polling) func() {
			tx := p.Tx()
			_, err := tx.Exec(p.t.Context(), insert(p)+")")
			Must(p.t, err)
			return func() { Must(p.t, tx.Commit(p.t.Context())) }
		},
		"a timer": func(p *polling) func() {
			p.Do(insert(p) + ", not_before => now() + '1 day')")
			return func() { p.Do("UPDATE " + p.schema + ".outbox SET not_before = now()") }
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPolling(t)
			p.atGlance = sync.OnceFunc(prepare(p))
			trips := make(chan []string, 1)
			p.before = func([]event.Record) { trips <- p.seen("glance", "list", "read") }
			p.start(210 * time.Millisecond)
			got := Receive(t, trips)
			Equal(t, got[slices.Index(got, "glance"):], []string{"glance", "list"})
		})
	}
}

func TestARelayDoesNotGlanceWhereThatWouldBeSerializable(t *testing.T) {
	t.Parallel()
	p := newPolling(t)
	p.Do("ALTER DATABASE " + p.Strings("SELECT current_database()::text")[0] + " SET default_transaction_isolation = serializable")
	p.DB = p.Direct()
	p.start(time.Millisecond)
	p.awaitPolls(5)
	Equal(t, len(p.seen("glance")), 0)
}

func TestARelayThatCannotDeleteNeverPassesForWorking(t *testing.T) {
	t.Parallel()
	db, b := Database(t, "CREATE TABLE pin (id bigint REFERENCES onceward.outbox)"), &broker{}
	commit(t, db, "a1")
	db.Do("INSERT INTO pin VALUES (1)")
	r, logged := loggingRelay(t, db.Pool, b)
	Go(t, r.Run)
	Eventually(t, "it has tried three times", func() bool { return len(b.received()) >= 3 })
	Equal(t, logged.Count("works again"), 0)
}

func TestTheNextEventDoesNotWaitForTheDeleteOfTheLast(t *testing.T) {
	t.Parallel()
	db, b := Database(t), &broker{}
	log, _ := Log(t)
	r, err := relay.New(db.Pool, b, relay.Config{PollInterval: time.Millisecond, Lease: day, Logger: log})
	Must(t, err)
	gate := db.Tx()
	b.before = func(wave []event.Record) {
		if wave[0].Headers.EventID() == "a2" {
			_, err := gate.Exec(t.Context(), "SELECT FROM onceward.outbox FOR UPDATE")
			Must(t, err)
		}
	}
	commit(t, db, "a1")
	Go(t, r.Run)
	awaitEmpty(t, db)

	commit(t, db, "a2")
	db.AwaitBlocked(1)
	commit(t, db, "b1")
	Eventually(t, "b1 is sent", func() bool { return len(b.received()) == 3 })
	Must(t, gate.Commit(t.Context()))
	awaitEmpty(t, db)
	Equal(t, b.received(), []string{"a1", "a2", "b1"})
}
