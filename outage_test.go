package onceward_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	. "github.com/onceward/onceward/internal/rig/testenv"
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
