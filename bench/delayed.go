package main

import (
	"fmt"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/bench/internal/report"
	"github.com/onceward/onceward/internal/base/loop"
)

const (
	ordinaryInterval = 50 * time.Millisecond
	fewestOrdinary   = 40
)

// The payloads are of the usual size, and begin with their number.
const insertOverdue = `
	INSERT INTO onceward.outbox (event_time, revision, topic, record_key, request_id, operation, event_id, type, source,
		content_type, producer_version, payload, not_before)
	SELECT now(), 1, $1, id::bytea, id, 'invoice', id, 'invoice', 'onceward',
		'application/json', '', (rpad('{"number":' || n || ',"note":"', $3::int - 2, id) || '"}')::bytea, now()
	FROM generate_series(0, $2::int - 1) n, LATERAL (SELECT md5(n::text)::uuid::text AS id) ids`

var (
	amidDelayed = &side{name: "delayed", events: 500_000, cold: true, once: true, run: besideDelayed(true)}
	amidNothing = &side{name: "none-delayed", cold: true, once: true, run: besideDelayed(false)}
)

// besideDelayed times ordinary events, for as long as delayed ones are being published to another topic.
func besideDelayed(loaded bool) func(*trial) figures {
	return func(t *trial) figures {
		t.describe("Delayed events", fmt.Sprintf("loaded by SQL, and all due as the relay starts; until the last is published, an ordinary event for another topic "+
			"is enqueued every %v, and timed until its effect commits", ordinaryInterval))
		if !loaded {
			t.events = 0
		}
		db, delayedTopic := t.newDatabase(), t.newTopic()
		t.exec(db, insertOverdue, delayedTopic, t.events, usualBytes)
		t.exec(db, "ANALYZE onceward.outbox")
		sub := t.subscribe(db, db, partitions, onceward.Consumer{}, pipelinedHandler(readOrder))
		app := t.newApp(db, franz)

		stop, began := t.background(app.Run), time.Now()
		var sent []time.Time
		t.await("publishing", t.events+1, func() int {
			sent = append(sent, began.Add(time.Duration(len(sent))*ordinaryInterval))
			loop.Sleep(t.ctx, time.Until(sent[len(sent)-1]))
			t.must(enqueuer(app.Enqueue).commit(t.ctx, db, sub.event(sub.first+len(sent)-1)))
			// The last of the count is for having sent enough.
			return t.published(delayedTopic) + min(len(sent)/fewestOrdinary, 1)
		})
		took := time.Since(began)
		sub.awaitEffects(len(sent))
		stop()
		sub.stopAndCheck(len(sent))
		t.checkTopic(delayedTopic, t.events)
		waits := t.waits(db, sub.first, func(i int) time.Time { return sent[i] })
		return figures{p50: report.Quantile(waits, 0.5), p99: report.Quantile(waits, 0.99), perSecond: float64(t.events) / took.Seconds()}
	}
}
