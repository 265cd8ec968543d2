//go:build slow

package compat_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/migrations"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

var inThree = migrations.Config{Shards: 3}

// shown is all that the ledger package shows, by what was asked.
func shown(t *testing.T, db *DB) map[string]any {
	t.Helper()
	ctx, books, all := t.Context(), ledger.Open(db.Pool, ledger.Config{}), map[string]any{}
	keep := func(name ...any) func(any, error) {
		return func(answer any, err error) { all[fmt.Sprintln(name...)] = []any{answer, fmt.Sprint(err)} }
	}
	consumers, err := books.Consumers(ctx)
	Must(t, err)
	for _, c := range consumers {
		entries := Collect(t, books.Entries(ctx, ledger.EntryFilter{Consumer: c}))
		keep(c, "entries")(entries, nil)
		keep(c, "deliveries")(Collect(t, books.Deliveries(ctx, ledger.DeliveryFilter{Consumer: c})), nil)
		keep(c, "standing")(books.Standing(ctx, c))
		keep(c, "horizon")(books.Horizon(ctx, c))
		keep(c, "chart")(books.Activity(ctx, c, 10*365*24*time.Hour, 3))
		for _, e := range entries {
			keep(c, e.Key, "report")(books.Report(ctx, c, e.Key))
			keep(c, e.Key, "history")(books.History(ctx, c, e.Key))
			keep(c, e.Key, "record")(books.Original(ctx, c, e.Key))
		}
	}
	for _, r := range Collect(t, books.Reviews(ctx, ledger.ReviewFilter{})) {
		keep("review", r.ID)(books.Review(ctx, r.ID))
		keep("review", r.ID, "record")(books.ReviewedRecord(ctx, r.ID))
	}
	keep("groups")(books.ReviewGroups(ctx, ledger.ReviewFilter{}))
	keep("jobs")(books.Jobs(ctx))
	return all
}

// withoutLines is the fixture's service as it must be set up for shards, with consumers that use what came after the first release.
func (s *service) withoutLines(db *DB, shards int, finish error) *onceward.App {
	app := onceward.New(db.Pool, nil, onceward.Config{Shards: shards, Version: "2", RelayElsewhere: true, Logger: slog.New(slog.DiscardHandler)})
	policy := retry.Policy{Attempts: 3, Waits: []time.Duration{time.Hour}, Timeout: 10 * time.Second}
	app.Consume(onceward.Consumer{Name: "till", Operation: "op", FormerTopics: []string{"orders"}}, s)
	app.Consume(onceward.Consumer{Name: "idle", Operation: "op"}, s)
	app.Consume(onceward.Consumer{Name: "feed", Envelope: inbox.Debezium, Identity: inbox.Identity{RequestID: inbox.FromEventID}, Types: []string{"paid", "refunded"}}, s)
	app.Consume(onceward.Consumer{
		Name: "mirror", Operation: "op", Identity: inbox.Identity{Revision: inbox.FromRecordTime}, Retention: inbox.Retention{Payloads: 80 * 365 * 24 * time.Hour, Keys: 90 * 365 * 24 * time.Hour},
	}, s)
	app.Perform(onceward.Consumer{Name: "ship", Operation: "op"}, recovery.Effect{Steps: []recovery.Step{s.step("reserve"), s.step("charge")}, Deadline: 100 * 365 * 24 * time.Hour})
	pay := s.step("pay")
	pay.Do = func(ctx context.Context, call recovery.Call) (recovery.Result, error) {
		return recovery.Result{Accepted: call.Key.RequestID == "awaiting"}, s.call(ctx, "pay", call.Work, "")
	}
	app.Perform(onceward.Consumer{Name: "pay", Operation: "op", Retry: policy, HoldOnFailover: true}, recovery.Effect{
		Steps: []recovery.Step{pay},
		Finish: func(_ context.Context, _ pgx.Tx, ended inbox.Ended) error {
			if ended.Key.RequestID == "finishing" {
				return finish
			}
			return nil
		},
	})
	return app
}

// everyState is the first release's fixture, and on top of it the states that came later. Its work is due, and its line has ended.
func everyState(t *testing.T) *DB {
	dump, err := os.ReadFile("testdata/release-1.sql")
	Must(t, err)
	db, ctx := EmptyDatabase(t), t.Context()
	db.Do("SET LOCAL check_function_bodies = off; " + string(dump))
	_, err = migrations.Move(ctx, db.Pool, inThree, migrations.Moving{})
	Fails(t, err, "2 unfinished entries stand in a line (consumer feed)")
	holdsEverything(t, db)

	s := &service{}
	feed, err := s.app(t, db, nil).Only("feed")
	Must(t, err)
	drain(t, feed)
	app := s.withoutLines(db, 0, retry.Transient(errors.New("not now")))
	send(t, app, "mirror", "a|1", "b|1", "c|1")
	send(t, app, "pay", "awaiting|1", "finishing|1", "cancelled|1", "paid|1")
	_, err = app.Operator("on-call").Cancel(ctx, "pay", key("cancelled"), recovery.Decision{})
	Must(t, err)
	Collect(t, app.Operator("on-call").Redo(ctx, "till", recovery.Redoing{Keys: []event.Key{key("rejected")}}, recovery.Mending{Note: "mended"}))
	later, err := app.Only("pay", "mirror")
	Must(t, err)
	drain(t, later)
	send(t, app, "mirror", "d|1")
	Equal(t, db.Strings("SELECT coalesce(outcome, state) FROM onceward.entries WHERE consumer = 'pay' ORDER BY 1"), []string{"AWAITING", "CANCELLED", "FINISHING", "SUCCEEDED"})
	for _, table := range []string{"runs", "places", "ages", "retention", "pauses WHERE server IS NOT NULL"} {
		Equal(t, fmt.Sprint(table, " ", db.Count("onceward."+table) > 0), table+" true")
	}
	return db
}

func key(request string) event.Key {
	return event.Key{RequestID: request, Revision: 1, Operation: "op"}
}

func TestALedgerWithEveryStateShowsTheSameInShardsAndItsWorkGoesOn(t *testing.T) {
	t.Parallel()
	db, ctx := everyState(t), t.Context()
	before := shown(t, db)
	// The charge that got no answer did land. The one under way when the dump was made did not.
	s := &service{present: []string{"ship|unanswered|1|op|charge"}}
	running := s.withoutLines(Attach(t, db.URL), 0, nil)
	Equal(t, len(Collect(t, running.Ledger().Entries(ctx, ledger.EntryFilter{Consumer: "pay"}))), 4)
	_, err := s.withoutLines(db, 3, nil).Drain(ctx)
	Fails(t, err, "shards is set to 3", "--move")

	interrupted, interrupt := context.WithCancel(ctx)
	_, err = migrations.Move(interrupted, db.Pool, inThree, migrations.Moving{Progress: func(so migrations.Moved) {
		if so.Rows > so.Total/2 {
			interrupt()
		}
	}})
	Fails(t, err, "context canceled")
	refusesWork(t, running, "moved into shards", "restart this program")
	refusesWork(t, s.withoutLines(db, 3, nil), "run `onceward migrate --move` again")
	_, err = migrations.Move(ctx, db.Pool, inThree, migrations.Moving{})
	Must(t, err)
	refusesWork(t, running, "shards", "restart this program")
	refusesWork(t, s.withoutLines(db, 2, nil), "shards is set to 2, but the ledger has 3")
	Equal(t, s.calls, nil)
	Equal(t, shown(t, db), before)

	app := s.withoutLines(db, 3, nil)
	duplicate, conflict := ledger.DuplicateSkipped, ledger.IdentityConflict
	Equal(t, send(t, app, "feed", "first paid", "behind refunded"), []ledger.Disposition{duplicate, duplicate})
	Equal(t, send(t, app, "mirror", "a|1", "d|1"), []ledger.Disposition{duplicate, duplicate})
	reviews := len(Collect(t, app.Ledger().Reviews(ctx, ledger.ReviewFilter{})))
	Equal(t, send(t, app, "till", `done|2 "cents":5`, `done|2 "cents":6`, `imported|1 "any":1`, "invalid|x", `done|3 "cents":7`),
		[]ledger.Disposition{duplicate, conflict, duplicate, ledger.Invalid, conflict})
	// Only the last is a new finding, and its id is the highest.
	Equal(t, Collect(t, app.Ledger().Reviews(ctx, ledger.ReviewFilter{}))[reviews:][0].Key.String(), "done|3|op")
	Equal(t, len(Collect(t, app.Ledger().Reviews(ctx, ledger.ReviewFilter{}))), reviews+1)

	decide(t, app, "broken", ledger.ReviewFailed, recovery.Decision{Choice: recovery.Retry})
	decide(t, app, "unknown", ledger.ReviewUnknown, recovery.Decision{Choice: recovery.Succeeded, Destination: "seen"})
	_, err = app.Operator("on-call").Resume(ctx, "idle")
	Must(t, err)
	_, err = app.Operator("on-call").Signal(ctx, "pay", key("awaiting"), recovery.Signal{Step: "pay", Outcome: ledger.Succeeded}, recovery.Decision{})
	Must(t, err)
	send(t, app, "pay", "new|1", "paid|1")
	Eventually(t, "all is finished", func() bool {
		for _, shard := range db.Shards() {
			db.Do(shard.SQL("UPDATE onceward.entries SET due_at = now() WHERE state = 'FINISHING'"))
		}
		drain(t, app)
		return !slices.ContainsFunc(app.Consumers(), func(c string) bool {
			return slices.ContainsFunc(Collect(t, app.Ledger().Entries(ctx, ledger.EntryFilter{Consumer: c})), func(e ledger.Entry) bool { return e.State != ledger.Recorded })
		})
	})
	slices.Sort(s.calls)
	Equal(t, s.calls, []string{
		"charge partial|1|op #2 {} ship|partial|1|op|charge shelf 7",
		"charge started|1|op #2 {} ship|started|1|op|charge shelf 7",
		"charge unanswered|2|op #1 {} ship|unanswered|2|op|charge shelf 7",
		"idle parked|1|op #2 {}",
		"pay new|1|op #1 {}",
		"reserve unanswered|2|op #1 {} ship|unanswered|2|op|reserve",
		"till broken|1|op #2 {}",
		"till parked|1|op #2 {}",
		"till parked|2|op #1 {}",
		"till rejected|1|op #2 {}",
	})
	finishOutbox(t, db)
}

func refusesWork(t *testing.T, app *onceward.App, parts ...string) {
	t.Helper()
	ctx := t.Context()
	app, err := app.Only("till", "ship")
	Must(t, err)
	_, submitted := app.Submit(ctx, "till", key("refused"), []byte("{}"))
	_, drained := app.Drain(ctx)
	_, once := app.Once(ctx, onceward.Request{Consumer: "api", Key: "refused"}, func(context.Context, pgx.Tx) ([]byte, error) { return nil, nil })
	for _, err := range []error{submitted, drained, once} {
		Fails(t, err, parts...)
	}
}

// The move renews only its own part of what a consumer knows its server by.
func TestAServerThatChangedBeforeAMoveIsStillNotTrustedAfterIt(t *testing.T) {
	t.Parallel()
	db, s := UnshardedDatabase(t), &service{}
	only := func() *onceward.App {
		app, err := s.withoutLines(db, 0, nil).Only("pay")
		Must(t, err)
		return app
	}
	send(t, only(), "pay", "paid|1")
	drain(t, only())
	db.Do("SET LOCAL ledger.writer = on; UPDATE onceward.pauses SET server = regexp_replace('9' || server, '[0-9]+$', pg_current_xact_id()::xid::text)")
	_, err := migrations.Move(t.Context(), db.Pool, migrations.Config{Shards: 2}, migrations.Moving{})
	Must(t, err)
	_, err = only().Drain(t.Context())
	Fails(t, err, "another server")
}
