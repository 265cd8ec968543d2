package notify

import (
	"net/http"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestANotifierIsDownUntilWhatWaitsHasBeenTold(t *testing.T) {
	r := newRig(t)
	registry, app := prometheus.NewRegistry(), r.process().Watched
	app.Metrics = registry
	w := r.notifier.newWatcher(app)
	up := func() float64 {
		t.Helper()
		w.pass(t.Context(), true)
		families, err := registry.Gather()
		Must(t, err)
		for _, family := range families {
			if family.GetName() == "onceward_notifier_up" {
				return family.GetMetric()[0].GetGauge().GetValue()
			}
		}
		return -1
	}
	Equal(t, up(), 1)
	r.open("first")
	r.answers(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	Equal(t, up(), 0)
	r.answers(nil)
	// Neither a look in the gap nor another's turn shows that the webhook is back.
	Equal(t, up(), 0)
	_, err := r.process().take(t.Context(), true)
	Must(t, err)
	Equal(t, up(), 0)
	Contains(t, r.later(), "review show 1")
	Equal(t, up(), 1)

	// A look that fails makes no call, so no count of calls would show it.
	r.Do("ALTER TABLE onceward.job_runs RENAME TO hidden")
	Equal(t, up(), 0)
	r.Do("ALTER TABLE onceward.hidden RENAME TO job_runs")
	Equal(t, up(), 1)
}

func TestARefusedEventHidesOnlyTheEventsThatWaitBehindIt(t *testing.T) {
	r := newRig(t)
	const enqueue = `SELECT onceward.enqueue($1, $2, $3::int, 'pay', '{}'::bytea)`
	r.Do(enqueue, "orders", "large", 1)
	r.Do(enqueue, "closed", "A", 1)
	r.Do(`UPDATE onceward.outbox SET refusal = 'no', refused_at = now(), held = topic = 'orders'`)
	r.Do(enqueue, "orders", "large", 2)
	r.Do(enqueue, "closed", "B", 1)
	r.Advance(time.Hour)
	Contains(t, r.look(), "2 things", "refused")

	r.Do(enqueue, "orders", "small", 1)
	Equal(t, r.later(), "")
	r.Advance(10 * time.Minute)
	Contains(t, r.look(), "1 thing", "in the outbox for 15 minutes")
}
