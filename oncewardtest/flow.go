package oncewardtest

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/rig/testdb"
)

// Flow runs whole apps with no broker, on a clock that the test moves. Make each app on the flow's
// Pool and Transport, with the default schema, and give it to [Flow.Add] instead of running it.
//
// The clock is the database's, so now() in your SQL follows it, and time.Now does not. A delayed
// event keeps its distance: one for time.Now().Add(d) is due once the flow has advanced by d.
type Flow struct {
	*DB
	// Transport keeps its topics in memory, with one partition each.
	Transport onceward.Transport

	t      testing.TB
	broker *broker
	apps   []*onceward.App
	ahead  atomic.Int64
}

const (
	flowClock = "oncewardtest_clock"

	// Go gives an event the real time, and the SQL function gives it the flow's.
	keepDistance = `
		CREATE FUNCTION ` + flowClock + `.keep_distance() RETURNS trigger LANGUAGE plpgsql AS $$
		DECLARE
			ahead constant interval := ` + flowClock + `.now() - pg_catalog.now();
		BEGIN
			IF NEW.event_time < pg_catalog.clock_timestamp() + ahead / 2 THEN
				NEW.not_before := NEW.not_before + ahead;
			END IF;
			RETURN NEW;
		END $$;
		CREATE TRIGGER keep_distance BEFORE INSERT ON onceward.outbox FOR EACH ROW EXECUTE FUNCTION ` + flowClock + `.keep_distance()`

	// Work that is due and was not done waits behind a breaker, and is given the time of a cooldown.
	selectNextDue = `
		SELECT min(CASE WHEN at > now() THEN at - now() ELSE interval '10 seconds' END) FROM (
			%s SELECT not_before FROM onceward.outbox WHERE not_before IS NOT NULL) due (at)`
	dueInShard = `SELECT due_at FROM onceward.entries WHERE consumer = ANY ($1::text[]) AND due_at IS NOT NULL UNION ALL `

	maxSettleRounds = 100
)

// NewFlow returns a flow on a migrated database, after running the setup statements in it.
func NewFlow(t testing.TB, setup ...string) *Flow {
	t.Helper()
	db, err := open(t.Context(), true, setup)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	if _, err := db.Pool.Exec(t.Context(), keepDistance); err != nil {
		t.Fatal(err)
	}
	f := &Flow{DB: db, t: t}
	f.broker = newBroker(f.Now)
	f.Transport = f.broker
	return f
}

// installClock puts every later session on the flow's clock.
func (db *DB) installClock(ctx context.Context) error {
	path, err := testdb.SetClock(ctx, db.Pool, flowClock, 0)
	if err != nil {
		return err
	}
	_, err = db.Pool.Exec(ctx, "ALTER ROLE CURRENT_USER IN DATABASE "+db.Pool.Config().ConnConfig.Database+" SET search_path = "+path)
	db.Pool.Reset()
	return err
}

// Add makes the apps part of the flow. Their consumers must be registered before it next drains.
func (f *Flow) Add(apps ...*onceward.App) { f.apps = append(f.apps, apps...) }

// Now returns the time on the flow's clock, which also runs on by itself.
func (f *Flow) Now() time.Time { return time.Now().Add(time.Duration(f.ahead.Load())) }

// Drain relays, consumes, calls and finishes until nothing more is due.
func (f *Flow) Drain() {
	f.t.Helper()
	if len(f.apps) == 0 {
		f.t.Fatal("the flow has no app; call Add")
	}
	for range maxSettleRounds {
		busy := false
		for _, app := range f.apps {
			done, err := app.Drain(f.t.Context())
			if err != nil {
				f.t.Fatalf("settling the flow: %v", err)
			}
			busy = busy || done.Published+done.Resumed+len(done.Counts) > 0
		}
		if !busy {
			return
		}
	}
	f.t.Fatal("the flow does not drain; its events may cause one another for ever")
}

// Advance makes d go by. It stops wherever a timer, a retry or the limit of a wait falls due, and
// drains there, so things happen in their order. Each stop closes any circuit breaker that has opened.
func (f *Flow) Advance(d time.Duration) {
	f.t.Helper()
	if d < 0 {
		f.t.Fatalf("the flow's clock cannot go back by %v", -d)
	}
	for f.Drain(); d > 0; f.Drain() {
		step, err := f.step(f.t.Context(), d)
		if err != nil {
			f.t.Fatalf("moving the flow's clock: %v", err)
		}
		d -= step
	}
}

// step moves the clock to when something is next due, and at most by limit.
func (f *Flow) step(ctx context.Context, limit time.Duration) (time.Duration, error) {
	var consumers []string
	for _, app := range f.apps {
		for name, in := range app.Operator("").Inboxes {
			consumers = append(consumers, name)
			for _, g := range (*engine.Consumer)(in).Gates() {
				g.Reset()
			}
		}
	}
	shards, err := pg.Schema("").Shards(ctx, f.Pool)
	if err != nil {
		return 0, err
	}
	due := pg.Column(shards, func(s *pg.Shard) string { return s.SQL(dueInShard) })
	var next *time.Duration
	if err := f.Pool.QueryRow(ctx, fmt.Sprintf(selectNextDue, strings.Join(due, "")), consumers).Scan(&next); err != nil {
		return 0, err
	}
	step := min(*cmp.Or(next, &limit), limit)
	_, err = testdb.SetClock(ctx, f.Pool, flowClock, time.Duration(f.ahead.Add(int64(step))))
	return step, err
}

// Published returns the records of a topic, oldest first.
func (f *Flow) Published(topic string) []event.Record { return f.broker.from(topic, 0) }

// Publish puts events on their topics, as another service would. The flow takes them up when it next drains.
func (f *Flow) Publish(events ...event.Event) {
	f.broker.Publish(f.t.Context(), pg.Column(events, func(e *event.Event) event.Record { return recordOf(*e) }))
}

// Repeat puts a topic's records on it once more, as a relay does that has crashed.
func (f *Flow) Repeat(topic string) { f.broker.Publish(f.t.Context(), f.Published(topic)) }
