//go:build scale

package growth_test

import (
	"fmt"
	"iter"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/outbox"
	"github.com/onceward/onceward/recovery"
)

func (r *rig) scrape() string {
	r.t.Helper()
	page := httptest.NewRecorder()
	r.app.Monitor().ServeHTTP(page, httptest.NewRequestWithContext(r.t.Context(), http.MethodGet, "/metrics", nil))
	Contains(r.t, page.Body.String(), "onceward_database_up 1")
	return page.Body.String()
}

// enqueue adds n events that are due after a delay, such as '1 day'. Without one they are due now.
func (r *rig) enqueue(n int, delay string) {
	r.t.Helper()
	_, err := r.pool.Exec(r.t.Context(), `
		INSERT INTO onceward.outbox (event_time, topic, record_key, request_id, operation, event_id, type, source, content_type, producer_version, not_before)
		SELECT now(), 't', '', 'R' || i, '', '', '', '', '', '', now() + nullif($2, '')::interval FROM generate_series(1, $1::int) i`, n, delay)
	Must(r.t, err)
}

func all[T any](r *rig, items iter.Seq2[T, error]) { Collect(r.t, items) }

var reports = map[string]func(*rig){
	"scrape": func(r *rig) { r.scrape() },
	"status": func(r *rig) {
		_, err := r.app.Status(r.t.Context())
		Must(r.t, err)
	},
	"entries": func(r *rig) { all(r, r.app.Ledger().Entries(r.t.Context(), ledger.EntryFilter{Consumer: "c"})) },
	"pending entries": func(r *rig) {
		all(r, r.app.Ledger().Entries(r.t.Context(), ledger.EntryFilter{Consumer: "c", State: ledger.Pending}))
	},
	"deliveries": func(r *rig) { all(r, r.app.Ledger().Deliveries(r.t.Context(), ledger.DeliveryFilter{Consumer: "c"})) },
	"reviews":    func(r *rig) { all(r, r.app.Ledger().Reviews(r.t.Context(), ledger.ReviewFilter{})) },
	"review summary": func(r *rig) {
		_, err := r.app.Ledger().ReviewGroups(r.t.Context(), ledger.ReviewFilter{})
		Must(r.t, err)
	},
	"refused events": func(r *rig) { all(r, outbox.Outbox{}.Refused(r.t.Context(), r.pool, outbox.Filter{})) },
}

func (r *rig) handle(n int, say answer, nth func(int) event.Record) {
	r.restart()
	r.consume(say)
	r.deliver(n, 100, nth)
}

func after(skipped int, nth func(int) event.Record) func(int) event.Record {
	return func(i int) event.Record { return nth(skipped + i) }
}

func TestReportsGrowNoFasterThanWhatTheyReport(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		most, usual int
		// add brings the size from one number to another.
		add func(r *rig, from, to int)
	}{
		"waiting entries": {linear, 300, func(r *rig, from, to int) { r.queue(to-from, after(from, request)) }},
		"open reviews":    {linear, 30, func(r *rig, from, to int) { r.handle(to-from, fail, after(from, request)) }},
		"due events":      {linear, 1000, func(r *rig, from, to int) { r.enqueue(to-from, "") }},
		"delayed events": {flat, 2000, func(r *rig, from, to int) {
			r.enqueue(5, "")
			r.enqueue(to-from, "1 day")
		}},
		"consumers": {linear, 3, func(r *rig, from, to int) {
			for i := from; i < to; i++ {
				r.consumer.Name = fmt.Sprint("c", i)
				r.handle(5, succeed, request)
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n, r, small := c.usual**scale, newRig(t), map[string]cost{}
			// A table of a few pages is cheapest to read whole, which says nothing of a large one.
			r.Do("ALTER DATABASE " + r.Config().ConnConfig.Database + " SET enable_seqscan = off")
			c.add(r, 0, n)
			r.Do("ANALYZE")
			for report, read := range reports {
				small[report] = r.count(func() { read(r) })
			}
			c.add(r, n, 10*n)
			r.Do("ANALYZE")
			for report, read := range reports {
				compare(t, name+", "+report, c.most, n, small[report], r.count(func() { read(r) }))
			}
		})
	}
}

func TestDecidingOpenReviewsCostsTheSameForEach(t *testing.T) {
	t.Parallel()
	grows(t, "retry all", 30, func(r *rig, n int) cost {
		c := r.count(func() {
			r.handle(n, fail, request)
			all(r, r.app.Operator("ops").DecideAll(r.t.Context(), recovery.Selection{}, recovery.Decision{Choice: recovery.Retry}))
			r.restart()
			r.consume(succeed)
			r.drain()
		})
		Equal(r.t, r.ended("SUCCEEDED"), n)
		return c
	})
}

func TestRedrivingInvalidRecordsCostsTheSameForEach(t *testing.T) {
	t.Parallel()
	grows(t, "redrive all", 50, func(r *rig, n int) cost {
		r.consumer.Operation = ""
		r.handle(n, succeed, func(i int) event.Record {
			return event.Record{Topic: "t", Position: &event.Position{Offset: int64(i)}, Time: time.Now(), Value: fmt.Appendf(nil, `{"request_id": "R%d", "revision": 1}`, i)}
		})
		r.consumer.Operation = "op"
		r.restart()
		r.consume(succeed)
		r.Do("ANALYZE")
		c := r.count(func() {
			all(r, r.app.Operator("ops").DecideAll(r.t.Context(), recovery.Selection{}, recovery.Decision{Choice: recovery.Retry}))
		})
		Equal(r.t, r.ended("SUCCEEDED"), n)
		return c
	})
}
