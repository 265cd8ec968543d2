package onceward_test

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/replay"
	"github.com/onceward/onceward/retry"
)

const oneDay = 24 * time.Hour

// ageing is a consumer without topics, on a clock that the test moves. Its handler fails a payload that says so.
type ageing struct {
	*DB
	t        *testing.T
	consumer onceward.Consumer
	app      *onceward.App
	logged   *Buffer
	registry *prometheus.Registry

	mu  sync.Mutex
	ran []string
}

func newAgeing(t *testing.T, c onceward.Consumer) *ageing {
	t.Helper()
	return ageingOn(t, ClockedDatabase(t), c)
}

func ageingOn(t *testing.T, db *DB, c onceward.Consumer) *ageing {
	t.Helper()
	c.Name = "c"
	a := &ageing{DB: db, t: t, consumer: c}
	a.start(a.Pool)
	return a
}

func forgetting(t *testing.T) *ageing {
	t.Helper()
	a := newAgeing(t, onceward.Consumer{Retention: onceward.Retention{Payloads: 10 * oneDay, Keys: 30 * oneDay}})
	a.pass(0)
	return a
}

func (a *ageing) newApp(pool *pgxpool.Pool) {
	log, logged := Log(a.t)
	a.logged, a.registry = logged, prometheus.NewRegistry()
	a.app = onceward.New(pool, nil, onceward.Config{Logger: log, Metrics: a.registry})
}

func (a *ageing) start(pool *pgxpool.Pool) {
	a.newApp(pool)
	a.app.Consume(a.consumer, inbox.HandlerFunc(func(_ context.Context, _ pgx.Tx, work inbox.Work) (string, error) { return "", a.run(work) }))
}

func (a *ageing) startOutside() {
	a.newApp(a.Pool)
	a.app.Perform(a.consumer, recovery.Effect{Steps: []recovery.Step{{
		Do: func(_ context.Context, call recovery.Call) (recovery.Result, error) {
			return recovery.Result{}, a.run(call.Work)
		},
	}}})
}

func (a *ageing) run(work inbox.Work) error {
	if strings.Contains(string(work.Record.Value), "fail") {
		return retry.NotSent(retry.Review("ask a person"))
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.ran = append(a.ran, work.Key.String())
	return nil
}

func (a *ageing) now() (now time.Time) {
	Must(a.t, a.QueryRow(a.t.Context(), "SELECT now()").Scan(&now))
	return now
}

// record is stamped now, and has no ce_time.
func (a *ageing) record(request string, revision int64, payload string) event.Record {
	r := event.Event{Topic: "t", RequestID: request, Revision: revision, Operation: "op", Payload: []byte(payload)}.Record()
	r.Headers = slices.DeleteFunc(r.Headers, func(h event.Header) bool { return h.Name == event.HeaderTime })
	r.Time = a.now()
	return r
}

func (a *ageing) deliver(r event.Record, want ledger.Disposition) event.Record {
	a.t.Helper()
	result, err := a.app.Deliver(a.t.Context(), "c", r)
	Must(a.t, err)
	Equal(a.t, result.Disposition, want)
	return r
}

func (a *ageing) add(request, payload string) event.Record {
	a.t.Helper()
	return a.deliver(a.record(request, 1, payload), ledger.New)
}

// pass lets some days go by, and applies the retention.
func (a *ageing) pass(days int) {
	a.t.Helper()
	a.Advance(time.Duration(days) * oneDay)
	_, err := a.app.Drain(a.t.Context())
	Must(a.t, err)
	Equal(a.t, a.logged.Count("retention failed"), 0)
}

func (a *ageing) requests(from string) string {
	return strings.Join(a.Strings("SELECT DISTINCT request_id FROM onceward."+from+" ORDER BY 1"), " ")
}

func (a *ageing) decide(filter ledger.ReviewFilter, d recovery.Decision) (refused []string) {
	a.t.Helper()
	for _, one := range Collect(a.t, a.app.Operator("ops").DecideAll(a.t.Context(), recovery.Selection{Filter: filter}, d)) {
		if one.Refusal != nil {
			refused = append(refused, one.Refusal.Error())
		}
	}
	return refused
}

func (a *ageing) metric(name, what string) float64 {
	for _, family := range must(a.registry.Gather()) {
		for _, m := range family.Metric {
			if family.GetName() == name && (what == "" || m.Label[1].GetValue() == what) {
				return m.GetGauge().GetValue() + m.GetCounter().GetValue()
			}
		}
	}
	return -1
}

// hold takes a request's head, as a worker would.
func (a *ageing) hold(request string) pgx.Tx {
	tx := a.Tx()
	must(tx.Exec(a.t.Context(), a.For(request, "SELECT FROM onceward.heads WHERE request_id = $1 FOR UPDATE"), request))
	return tx
}

func opKey(request string) event.Key {
	return event.Key{RequestID: request, Revision: 1, Operation: "op"}
}

func TestRetentionPrunesWhatHasEndedAndComesBackForTheRest(t *testing.T) {
	t.Parallel()
	a := newAgeing(t, onceward.Consumer{Retention: onceward.Retention{Payloads: 10 * oneDay}})
	done := a.add("done", `{}`)
	a.add("stuck", `"fail"`)
	a.add("busy", `{}`)
	a.add("disputed", `{}`)
	a.deliver(a.record("disputed", 1, `{"a":1}`), ledger.IdentityConflict)
	a.pass(9)
	Equal(t, a.requests("entries WHERE payload IS NULL"), "")

	a.add("young", `{}`)
	worker := a.hold("busy")
	a.pass(2)
	Equal(t, a.requests("entries WHERE payload IS NULL"), "done")
	Must(t, worker.Rollback(t.Context()))
	a.pass(0)
	Equal(t, a.requests("entries WHERE payload IS NULL"), "busy done")

	a.pass(3)
	a.decide(ledger.ReviewFilter{}, recovery.Decision{Choice: recovery.Failed})
	a.decide(ledger.ReviewFilter{}, recovery.Decision{Choice: recovery.Dismiss})
	a.pass(9)
	Equal(t, a.requests("entries WHERE payload IS NOT NULL"), "disputed stuck")
	Equal(t, a.requests("reviews WHERE payload IS NOT NULL"), "disputed")
	a.pass(2)
	Equal(t, a.Count("onceward.entries WHERE payload IS NOT NULL")+a.Count("onceward.reviews WHERE payload IS NOT NULL"), 0)
	Equal(t, a.Count("onceward.deliveries")+a.Count("onceward.unpruned")+a.Count("onceward.tallies WHERE backend <> 0"), 0)
	Equal(t, a.metric("onceward_retention_removed_total", "deliveries"), 6)

	// Pruning alone forgets nothing, and fences nobody.
	a.pass(1000)
	a.deliver(done, ledger.DuplicateSkipped)
	Equal(t, a.Count("onceward.features")+a.Count("onceward.ages"), 0)
}

func TestRetentionWaitsForAnotherProcessAndForAPause(t *testing.T) {
	t.Parallel()
	a := forgetting(t)
	a.add("A", `{}`)
	other := a.Tx()
	must(other.Exec(t.Context(), a.Everywhere("SELECT FROM onceward.retention FOR UPDATE")))
	a.pass(31)
	Equal(t, a.requests("entries WHERE payload IS NOT NULL"), "A")
	Must(t, other.Rollback(t.Context()))

	must(a.app.Operator("ops").Pause(t.Context(), "c", recovery.Pausing{}))
	// This loop does not wait for the pause to end before it begins.
	a.newApp(a.Pool)
	loop := Go(t, func(ctx context.Context) error { return a.app.RetainOnce(ctx, "c", a.consumer.Retention) })
	Eventually(t, "a pass has ended", func() bool { return a.metric("onceward_retention_up", "") == 1 })
	Must(t, loop.Stop())
	Equal(t, a.requests("entries WHERE payload IS NOT NULL"), "A")

	must(a.app.Operator("ops").Resume(t.Context(), "c"))
	a.start(a.Pool)
	Go(t, a.app.Run)
	Eventually(t, "a running consumer forgets it", func() bool { return a.Count("onceward.entries") == 0 })
}

func TestARequestIsForgottenWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	a, ctx := forgetting(t), t.Context()
	ops := a.app.Operator("ops")
	first := a.add("whole", `{}`)
	a.deliver(first, ledger.DuplicateSkipped)
	a.deliver(a.record("whole", 1, `{"a":1}`), ledger.IdentityConflict)
	a.deliver(a.record("whole", 3, `{}`), ledger.NewRevision)
	Collect(t, ops.Redo(ctx, "c", recovery.Redoing{Keys: []event.Key{opKey("whole")}}, recovery.Mending{Note: "again", WithLater: true}))
	a.deliver(event.Record{Value: []byte("nameless")}, ledger.Invalid)
	a.decide(ledger.ReviewFilter{}, recovery.Decision{Choice: recovery.Dismiss})
	must(ops.Cancel(ctx, "c", opKey("cancelled"), recovery.Decision{Note: "no"}))
	must(ops.Erase(ctx, recovery.Erasure{RequestID: "erased"}))
	must(ops.Import(ctx, "c", func(yield func(recovery.Handled, error) bool) { yield(recovery.Handled{Key: opKey("imported")}, nil) }))

	revised := a.add("revised", `{}`)
	a.add("stuck", `"fail"`)
	a.add("disputed", `{}`)
	a.deliver(a.record("disputed", 1, `{"a":1}`), ledger.IdentityConflict)
	a.add("busy", `{}`)
	a.add("queued", `{}`)
	a.Do(`INSERT INTO onceward.queue_items (consumer, id, request_id, revision, status, review_state, draft, as_of, requester_type, item, request_kind, message)
		SELECT 'c', r, r, 1, 'NEEDS_INFO', state, '', '', '', '', '', '' FROM (VALUES ('queued', 'PENDING'), ('whole', 'DONE')) v (r, state)`)
	a.pass(0)
	a.pass(20)
	a.deliver(a.record("revised", 2, `{}`), ledger.NewRevision)
	a.pass(9)
	Equal(t, a.requests("heads"), "busy cancelled disputed erased imported queued revised stuck whole")

	worker := a.hold("busy")
	a.pass(2)
	Equal(t, a.requests("heads"), "busy disputed queued revised stuck")
	Must(t, worker.Rollback(ctx))
	a.pass(0)
	for _, table := range []string{"heads", "ages", "entries"} {
		Equal(t, a.requests(table), "disputed queued revised stuck")
	}
	for _, table := range []string{"deliveries", "history", "runs", "reviews", "queue_items"} {
		Equal(t, a.Count("onceward."+table+" WHERE coalesce(request_id, '') NOT IN ('disputed', 'queued', 'revised', 'stuck')"), 0)
	}
	a.deliver(revised, ledger.DuplicateSkipped)
	Equal(t, must(a.app.Ledger().Horizon(ctx, "c")).Forgotten, 4)
	Equal(t, must(a.app.Ledger().Standing(ctx, "c")).Entries[ledger.Recorded], a.Count("onceward.entries WHERE state = 'RECORDED'"))

	_, err := ops.Rebuild(ctx, "c", recovery.Rebuilding{Note: "anew", LeaveOutGone: true})
	Fails(t, err, "retention.keys has forgotten 4 entries")
	Contains(t, must(ops.Cancel(ctx, "c", opKey("whole"), recovery.Decision{Note: "no"})).Reason, "has been forgotten")
	Contains(t, strings.Join(must(a.app.Trace(ctx, "whole", replay.Tracing{})).Unchecked, ";"), "consumer c's entries from before")
}

func TestARecordFromBeforeTheHorizonIsHeldUntilAPersonVouchesForIt(t *testing.T) {
	t.Parallel()
	a := forgetting(t)
	forgotten, unseen := a.add("forgotten", `{}`), a.record("unseen", 1, `{}`)
	a.pass(31)
	// The horizon binds a process that does not have the setting.
	a.consumer.Retention = onceward.Retention{}
	a.start(a.Pool)
	resent := a.record("forgotten", 1, `{}`)
	resent.Headers = append(resent.Headers, event.Header{Name: event.HeaderTime, Value: []byte(forgotten.Time.Format(time.RFC3339))})
	structured := event.Record{Time: a.now(), Headers: event.Headers{{Name: event.HeaderContentType, Value: []byte("application/cloudevents+json")}}, Value: fmt.Appendf(nil,
		`{"specversion":"1.0","id":"e","source":"s","type":"op","time":%q,"requestid":"forgotten","revision":1,"operation":"op","data":{}}`, forgotten.Time.Format(time.RFC3339))}
	// Its request begins again, which says nothing of the keys that it had.
	a.deliver(a.record("forgotten", 2, `{}`), ledger.New)
	for _, r := range []event.Record{forgotten, forgotten, resent, structured, unseen} {
		a.deliver(r, ledger.Invalid)
	}
	Equal(t, a.Count("onceward.reviews WHERE reason LIKE 'it is from before the horizon%'"), 4)

	for _, dryRun := range []bool{true, false} {
		refused := a.decide(ledger.ReviewFilter{}, recovery.Decision{Choice: recovery.Retry, Note: "all of them", DryRun: dryRun})
		Equal(t, len(refused), 4)
		Contains(t, refused[0], "--confirm-never-ran")
	}
	id := int64(a.Int("SELECT id FROM onceward.reviews WHERE request_id = 'unseen'"))
	_, err := a.app.Operator("ops").Decide(t.Context(), id, recovery.Decision{Choice: recovery.NeverRan})
	Fails(t, err, "note")
	_, err = a.app.Operator("ops").Amend(t.Context(), id, []byte(`{"b":1}`), recovery.Mending{Note: "mended"})
	Fails(t, err, "--confirm-never-ran")
	must(a.app.Operator("ops").Amend(t.Context(), id, []byte(`{"b":1}`), recovery.Mending{Note: "mended", ConfirmNeverRan: true, DryRun: true}))
	Equal(t, a.ran, []string{"forgotten|1|op", "forgotten|2|op"})

	Equal(t, a.decide(ledger.ReviewFilter{RequestID: "unseen"}, recovery.Decision{Choice: recovery.NeverRan, Note: "not in the books"}), nil)
	Equal(t, a.decide(ledger.ReviewFilter{Reason: "before the horizon"}, recovery.Decision{Choice: recovery.Dismiss}), nil)
	a.deliver(unseen, ledger.DuplicateSkipped)
	a.deliver(forgotten, ledger.Invalid)
	Equal(t, a.ran, []string{"forgotten|1|op", "forgotten|2|op", "unseen|1|op"})
	Equal(t, a.Strings("SELECT DISTINCT resolution FROM onceward.reviews ORDER BY 1"), []string{"dismiss", "never_ran"})

	// A longer setting does not move it back.
	horizon := must(a.app.Ledger().Horizon(t.Context(), "c"))
	a.consumer.Retention.Keys = 900 * oneDay
	a.start(a.Pool)
	a.pass(1)
	Equal(t, must(a.app.Ledger().Horizon(t.Context(), "c")), horizon)
	// The first release does not mark its writes, and does not know of shards.
	_, err = a.Exec(t.Context(), "UPDATE onceward.tallies SET n = n")
	if a.Shards().Sharded() {
		Fails(t, err, "55000")
	} else {
		Fails(t, err, "(retention_keys); upgrade Onceward")
	}
}

// Each of these records is still inside the horizon when its key's first delivery no longer is.
func TestAKeyIsKeptWhileAnyRecordOfItIsInsideTheHorizon(t *testing.T) {
	t.Parallel()
	for _, setFirst := range []bool{true, false} {
		a := newAgeing(t, onceward.Consumer{})
		set := func() {
			a.consumer.Retention.Keys = 30 * oneDay
			a.start(a.Pool)
			a.pass(0)
		}
		if setFirst {
			set()
		}
		ahead := a.record("ahead", 1, `{}`)
		ahead.Time = ahead.Time.Add(20 * oneDay)
		a.deliver(ahead, ledger.New)
		a.add("old", `{}`)
		first := a.add("resent", `{}`)
		// After a repeat, a consumer looks for the next without a lock.
		a.deliver(first, ledger.DuplicateSkipped)
		a.Advance(20 * oneDay)
		resent := a.deliver(a.record("resent", 1, `{}`), ledger.DuplicateSkipped)
		if !setFirst {
			set()
		}
		a.pass(29)
		Equal(t, a.requests("entries"), "ahead resent")
		a.pass(2)
		Equal(t, a.requests("heads"), "")
		a.deliver(ahead, ledger.Invalid)
		a.deliver(resent, ledger.Invalid)
	}
}

func TestADeliveryThatWaitsForItsRequestToBeForgottenIsHeld(t *testing.T) {
	t.Parallel()
	a := forgetting(t)
	first := a.add("A", `{}`)
	a.pass(11)
	a.Advance(20 * oneDay)
	// The step has taken the head by the time that it waits for this.
	gate := a.Tx()
	must(gate.Exec(t.Context(), a.Everywhere("SELECT FROM onceward.entries FOR UPDATE")))
	pass := Go(t, func(ctx context.Context) error {
		_, err := a.app.Drain(ctx)
		return err
	})
	a.AwaitBlocked(1)
	var result inbox.Result
	delivery := Go(t, func(ctx context.Context) (err error) {
		result, err = a.app.Deliver(ctx, "c", first)
		return err
	})
	a.AwaitBlocked(2)
	Must(t, gate.Rollback(t.Context()))
	Must(t, pass.Wait())
	Must(t, delivery.Wait())
	Equal(t, result.Disposition, ledger.Invalid)
	Equal(t, a.ran, []string{"A|1|op"})
}

func TestALineOutlastsItsEntries(t *testing.T) {
	t.Parallel()
	a := ageingOn(t, ClockedUnshardedDatabase(t), onceward.Consumer{OrderBy: inbox.ByRecordKey, Retention: onceward.Retention{Keys: 30 * oneDay}})
	a.pass(0)
	inLine := func(request string, revision int64, line, payload string) event.Record {
		r := a.record(request, revision, payload)
		r.Key = []byte(line)
		return r
	}
	a.deliver(inLine("A", 1, "first", `{}`), ledger.New)
	a.deliver(inLine("B", 1, "second", `{}`), ledger.New)
	a.pass(20)
	a.deliver(inLine("A", 2, "third", `{}`), ledger.NewRevision)
	a.pass(11)
	Equal(t, a.Strings("SELECT request_id FROM onceward.heads WHERE request_id < ' ' ORDER BY 1"), a.Strings("SELECT line FROM onceward.entries ORDER BY 1"))
	Equal(t, a.requests("entries"), "A")
	a.pass(20)
	Equal(t, a.Count("onceward.heads")+a.Count("onceward.ages"), 0)
}

func TestAHeldRecordTakesNoPlace(t *testing.T) {
	t.Parallel()
	a := newAgeing(t, onceward.Consumer{Identity: inbox.Identity{Revision: inbox.FromOffset}, Retention: onceward.Retention{Keys: 30 * oneDay}})
	a.pass(0)
	at := func(offset int64) event.Record {
		r := a.record("A", 0, fmt.Sprint(offset))
		r.Position = &event.Position{Offset: offset}
		return r
	}
	old := a.deliver(at(7), ledger.New)
	a.pass(31)
	Equal(t, a.Count("onceward.places"), 0)
	// The topic was made again, and would seem to go back from a record that the ledger does not have.
	results := must(a.app.Operator("ops").Inboxes["c"].Deliver(t.Context(), old, at(0)))
	Equal(t, []ledger.Disposition{results[0].Disposition, results[1].Disposition}, []ledger.Disposition{ledger.Invalid, ledger.New})
	Equal(t, a.ran, []string{"A|7|op", "A|0|op"})
}

func TestForgettingAnOutsideEffectIsNoLostCallAndSparesAMendedKey(t *testing.T) {
	t.Parallel()
	a := newAgeing(t, onceward.Consumer{})
	a.consumer.Retention.Keys = 30 * oneDay
	a.startOutside()
	a.add("mended", `{}`)
	a.pass(0)
	Collect(t, a.app.Operator("ops").Redo(t.Context(), "c", recovery.Redoing{Keys: []event.Key{opKey("mended")}}, recovery.Mending{Note: "again", ConfirmNewCall: true}))
	a.pass(0)

	// This process remembers its last call, and another forgets that call's entry.
	a.consumer.Retention = onceward.Retention{}
	a.startOutside()
	caller := a.app
	Go(t, caller.Run)
	succeeded := func(request string) {
		a.add(request, `{}`)
		Eventually(t, "the call is made, or the consumer paused", func() bool {
			return a.Count("onceward.entries WHERE outcome IS NOT NULL AND request_id = $1", request)+a.Count("onceward.pauses") > 0
		})
		Equal(t, a.Count("onceward.pauses"), 0)
	}
	succeeded("last")
	a.consumer.Retention.Keys, a.consumer.RecoveryElsewhere = 30*oneDay, true
	a.startOutside()
	a.pass(31)
	Equal(t, a.requests("entries"), "mended")
	a.app = caller
	succeeded("next")
}

func TestTheRepliesOfOnceAreRetainedToo(t *testing.T) {
	t.Parallel()
	a := newAgeing(t, onceward.Consumer{})
	ask := func() (onceward.Reply, error) {
		return a.app.Once(t.Context(), onceward.Request{Consumer: "api", Key: "k"}, func(context.Context, pgx.Tx) ([]byte, error) { return []byte("ok"), nil })
	}
	retainUntil := func(days int, gone string) {
		a.Advance(time.Duration(days) * oneDay)
		loop := Go(t, func(ctx context.Context) error {
			return a.app.RetainOnce(ctx, "api", onceward.Retention{Payloads: oneDay, Keys: 30 * oneDay})
		})
		Eventually(t, "it is gone", func() bool { return a.Count("onceward."+gone) == 0 })
		Must(t, loop.Stop())
	}
	Fails(t, a.app.RetainOnce(t.Context(), "api", onceward.Retention{}), "needs Payloads or Keys")
	Fails(t, a.app.RetainOnce(t.Context(), "c", onceward.Retention{Keys: oneDay}), "handles events")
	must(ask())
	retainUntil(2, "entries WHERE payload IS NOT NULL")
	_, err := ask()
	Equal(t, err, onceward.ErrReplyGone)
	retainUntil(31, "heads")
	Equal(t, must(ask()).Repeated, false)
}

func TestAMissingGrantIsToldAndStopsNoConsumer(t *testing.T) {
	t.Parallel()
	a := newAgeing(t, onceward.Consumer{Retention: onceward.Retention{Payloads: 10 * oneDay, Keys: 30 * oneDay}})
	role := Name("role")
	a.Do(fmt.Sprintf("CREATE ROLE %s; GRANT %[1]s TO current_user", role))
	t.Cleanup(func() { a.Do(fmt.Sprintf("DROP OWNED BY %s; DROP ROLE %[1]s", role)) })
	cfg := a.Direct().Config()
	cfg.ConnConfig.RuntimeParams["role"] = role
	pool := must(pgxpool.NewWithConfig(t.Context(), cfg))
	t.Cleanup(pool.Close)
	// These are for a consumer, for pruning, and for forgetting.
	grants := regexp.MustCompile("```sql\n(GRANT[^`]*)").FindAllStringSubmatch(string(must(os.ReadFile("docs/operations.md"))), 3)
	for i, lacks := range []string{"deliveries", "entries", ""} {
		a.Do(strings.ReplaceAll(grants[i][1], "TO app", "TO "+role))
		a.start(pool)
		a.add(fmt.Sprint("R", i), `{}`)
		a.Advance(31 * oneDay)
		must(a.app.Drain(t.Context()))
		if lacks == "" {
			break
		}
		if shards := a.Shards(); shards.Sharded() {
			lacks = shards[1].Schema().Name() + "." + lacks
		}
		lacks = "DELETE on " + lacks
		Fails(t, a.app.CheckRetention(t.Context()), lacks)
		Contains(t, a.logged.String(), "retention failed", lacks)
		Equal(t, a.metric("onceward_retention_up", ""), 0)
		Equal(t, a.Count("onceward.entries WHERE payload IS NULL"), 2*i)
		Equal(t, a.Count("onceward.features"), 0)
	}
	Must(t, a.app.CheckRetention(t.Context()))
	Equal(t, a.metric("onceward_retention_up", ""), 1)
	Equal(t, a.metric("onceward_retention_removed_total", "keys"), 3)
}
