//go:build slow

package onceward_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/replay"
	"github.com/onceward/onceward/retry"
)

// withAReviewInEachShard returns an app whose consumer c has those, with the ids 1 to 4.
func withAReviewInEachShard(t *testing.T) (*DB, *onceward.App) {
	db := ShardedDatabase(t)
	logger, _ := Log(t)
	app := onceward.New(db.Pool, nil, onceward.Config{Logger: logger, Metrics: prometheus.NewRegistry()})
	onceward.Handle(app, onceward.Consumer{Name: "c"}, func(context.Context, pgx.Tx, int) error { return retry.Persistent(errors.New("no")) })
	for shard := range 4 {
		must(app.Deliver(t.Context(), "c", event.Event{RequestID: db.RequestIn(shard, 0), Operation: "op", Payload: []byte("1")}.Record()))
	}
	return db, app
}

func get(t *testing.T, from http.Handler, path string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	from.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
	return answer
}

func TestTheGaugesSumAllShardsOrAreLeftOut(t *testing.T) {
	t.Parallel()
	db, app := withAReviewInEachShard(t)
	db.Do(`INSERT INTO onceward.pauses (consumer, paused_by, note) VALUES ('other', 'ann', '')`)
	db.Do(`UPDATE onceward.entries SET created_at = now() - interval '1000 seconds'`)
	monitor := app.Monitor()
	Contains(t, get(t, monitor, "/metrics").Body.String(), `onceward_entries{consumer="c",state="NEEDS_REVIEW"} 4`,
		`onceward_entries_oldest_seconds{consumer="c",state="NEEDS_REVIEW"} 10`, `onceward_reviews_open{consumer="c",kind="failed"} 4`, `onceward_shard_up{shard="2"} 1`)

	db.TakeDown(2)
	series := get(t, monitor, "/metrics").Body.String()
	Contains(t, series, `onceward_database_up 1`, `onceward_paused{consumer="other"} 1`, `onceward_shard_up{shard="1"} 1`, `onceward_shard_up{shard="2"} 0`)
	Equal(t, strings.Count(series, "\nonceward_entries")+strings.Count(series, "\nonceward_reviews_open"), 0)
}

func recordsIn(db *DB, size int, shards ...int) (records []event.Record) {
	payload := []byte(`"` + strings.Repeat("x", size) + `"`)
	for i, shard := range shards {
		records = append(records, event.Event{RequestID: db.RequestIn(shard, i), Operation: "op", Payload: payload}.Record())
	}
	return records
}

func inboxOn(t *testing.T, db *DB, c inbox.Consumer, handle func() error) *inbox.Inbox {
	logger, _ := Log(t)
	c.Name = "c"
	return must(inbox.New(db.Pool, c, inbox.HandlerFunc(func(context.Context, pgx.Tx, inbox.Work) (string, error) {
		return "", handle()
	}), inbox.Config{Logger: logger}))
}

func TestDeliverCommitsUpToTheRecordWhoseShardIsDown(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*DB, int) func(){"refusing": (*DB).TakeDown, "silent": (*DB).Silence} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := ShardedDatabase(t)
			in, records := inboxOn(t, db, inbox.Consumer{Types: []string{"op"}}, func() error { return nil }), recordsIn(db, 1, 1, 2, 3, 0, 1)
			records = slices.Insert(records, 0, event.Event{RequestID: "ignored", Operation: "other", Payload: []byte("1")}.Record())
			bringBack := fault(db, 0)
			results, err := in.Deliver(t.Context(), records...)
			Fails(t, err, "shard 0 (schema onceward_s0) is down")
			Equal(t, errors.Is(err, ledger.ErrShardDown), true)
			Equal(t, len(results), 4)
			Equal(t, must(in.Deliver(t.Context(), records[0]))[0].Disposition, ledger.Ignored)
			_, err = in.Drain(t.Context(), nil)
			Fails(t, err, "shard 0")

			bringBack()
			Equal(t, db.Count("onceward.entries"), 3)
			Eventually(t, "the shard is seen to be back", func() bool {
				_, err := in.Deliver(t.Context(), records[4:]...)
				return err == nil
			})
			Equal(t, db.Count("onceward.entries WHERE state = 'RECORDED' AND attempts = 1"), 5)
		})
	}
}

func TestAShardThatGoesDownUnderAHandlerCostsNoAttempt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		size int
		// failure is that of the call under which the shard goes down, as if the handler's own table were on its node.
		failure error
	}{"inserted": {1, nil}, "copied": {100_000, nil}, "the handler fails with it": {1, errors.New("connection refused")}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db, calls := ShardedDatabase(t), 0
			var bringBack func()
			in := inboxOn(t, db, inbox.Consumer{}, func() error {
				if calls++; calls != 2 {
					return nil
				}
				bringBack = db.TakeDown(2)
				return c.failure
			})
			records := recordsIn(db, c.size, 1, 1, 2)
			results, err := in.Deliver(t.Context(), records...)
			Equal(t, errors.Is(err, ledger.ErrShardDown), true)
			Equal(t, len(results), 2)
			bringBack()
			Eventually(t, "the shard is seen to be back", func() bool {
				_, err := in.Deliver(t.Context(), records[2:]...)
				return err == nil
			})
			Equal(t, db.Strings("SELECT concat_ws(' ', state, attempts) FROM onceward.entries"), slices.Repeat([]string{"RECORDED 1"}, 3))
			Equal(t, db.Count("onceward.history"), 0)
		})
	}
}

func TestATraceDoesWithoutTheFirstShardAndSaysSo(t *testing.T) {
	t.Parallel()
	db, app := withAReviewInEachShard(t)
	whole := must(app.Trace(t.Context(), db.RequestIn(1, 0), replay.Tracing{}))
	db.TakeDown(0)
	partial := must(app.Trace(t.Context(), db.RequestIn(1, 0), replay.Tracing{}))
	Equal(t, len(partial.Steps), 3)
	Equal(t, partial.Steps, whole.Steps)
	Equal(t, partial.Unchecked, append(whole.Unchecked, "the reviews in shard 0, which is down"))
	_, err := app.Trace(t.Context(), db.RequestIn(0, 0), replay.Tracing{})
	Fails(t, err, "shard 0")
}

func TestADatabaseThatIsDownIsNoShardsFault(t *testing.T) {
	t.Parallel()
	db := ShardedDatabase(t)
	proxy := db.Proxy()
	books := ledger.Open(Connect(t, proxy.URL), ledger.Config{})
	must(books.Consumers(t.Context()))
	proxy.Down()
	_, err := books.Consumers(t.Context())
	Fails(t, err)
	Equal(t, errors.Is(err, ledger.ErrShardDown), false)
}

func TestReportsNameTheShardThatIsDown(t *testing.T) {
	t.Parallel()
	db, app := withAReviewInEachShard(t)
	ctx, books := t.Context(), app.Ledger()
	db.TakeDown(0)
	db.TakeDown(2)

	status := must(app.Status(ctx))
	Equal(t, len(status.ShardsDown), 2)
	Fails(t, status.ShardsDown[1].Err, "shard 2 (schema onceward_s2) is down")
	Equal(t, status.Consumers[0].Reviews, map[ledger.ReviewKind]int{ledger.ReviewFailed: 2})
	Equal(t, get(t, app.Monitor(), "/readyz").Body.String(), "shard 0 is down\nshard 2 is down\n")

	var listed []string
	for review, err := range books.Reviews(ctx, ledger.ReviewFilter{}) {
		listed = append(listed, fmt.Sprint(review.ID, errors.Is(err, ledger.ErrShardDown)))
	}
	Equal(t, listed, []string{"0 true", "0 true", "2 false", "4 false"})
	_, err := books.Standing(ctx, "c")
	Fails(t, err, "shard 0")
	_, err = books.ReviewsByID(ctx, []int64{2, 3})
	Fails(t, err, "is down")
	_, err = books.Review(ctx, 3)
	Fails(t, err, "is down")
	Equal(t, len(must(books.ReviewsByID(ctx, []int64{2, 4, 2}))), 2)
}
