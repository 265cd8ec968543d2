package notify

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/metrics"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/ledger"
)

// A consumer that meets a gap stops soon after each start. One that has run this long is taken to be well.
const provenAfter = time.Minute

// watcher is a notifier at work for one run of an app.
type watcher struct {
	*Notifier
	onceward.Watched
	schema       pg.Schema
	ledger       *ledger.Ledger
	sent, failed prometheus.Counter
	up           prometheus.Gauge

	began time.Time
	// starting has the app's consumers that have neither stopped nor yet run for long.
	starting map[string]bool
	// unstored has the stops that the database is yet to take.
	unstored []string
	// logged is when a failure that still lasts was last logged.
	logged time.Time
}

func (n *Notifier) newWatcher(app onceward.Watched) *watcher {
	messages := metrics.Register(app.Metrics, prometheus.NewCounterVec(
		prometheus.CounterOpts{Name: "onceward_notifications_total", Help: "Calls to the notifier's webhook."}, []string{"result"}))
	w := &watcher{
		Notifier: n, Watched: app, schema: pg.Schema(app.Schema), ledger: ledger.Open(app.Pool, ledger.Config{Schema: app.Schema}),
		sent: messages.WithLabelValues("ok"), failed: messages.WithLabelValues("error"), began: time.Now(), starting: map[string]bool{},
	}
	w.up = metrics.Register(app.Metrics, prometheus.NewGauge(
		prometheus.GaugeOpts{Name: "onceward_notifier_up", Help: "0 from a failure to look or to tell, until nothing is left untold."}))
	w.up.Set(1)
	for _, name := range app.Consumers {
		w.starting[name] = true
	}
	return w
}

// interval is how often a process asks whether it is time to look.
func (n *Notifier) interval() time.Duration {
	return min(max(n.every, 100*time.Millisecond), 5*time.Second)
}

// outlast lets a step end after ctx has, so that a deploy seldom repeats a message.
func outlast(ctx context.Context) (context.Context, context.CancelFunc) {
	return loop.Outlast(ctx, 2*time.Second)
}

// Watch implements [onceward.Notifier]. The app calls it.
func (n *Notifier) Watch(ctx context.Context, app onceward.Watched) {
	w := n.newWatcher(app)
	work, cancel := outlast(ctx)
	defer cancel()
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case name, running := <-app.Stops:
			if !running {
				// The process may be about to exit, with nobody left to tell why.
				if ctx.Err() == nil {
					w.pass(work, true)
				}
				return
			}
			delete(w.starting, name)
			w.unstored = append(w.unstored, name)
		case <-timer.C:
			if ctx.Err() == nil && !app.Drained {
				w.pass(work, false)
				timer.Reset(loop.Spread(n.interval()))
			}
		}
	}
}

// pass logs a lasting failure once a minute, and never fails the app.
func (w *watcher) pass(ctx context.Context, last bool) {
	err := w.storeStops(ctx)
	if err == nil {
		err = w.look(ctx, last)
	}
	if err != nil {
		w.up.Set(0)
	}
	if err != nil && ctx.Err() == nil && time.Since(w.logged) >= time.Minute {
		w.logged = time.Now()
		w.Logger.WarnContext(ctx, "notifying failed; what still waits will be told later", "error", w.schema.Explain(err))
	}
}

// storeStops stores this process's stops, and ends the earlier ones of its consumers that have proved well.
func (w *watcher) storeStops(ctx context.Context) error {
	var batch pgx.Batch
	for _, name := range w.unstored {
		batch.Queue(w.schema.SQL(upsertStop), name)
	}
	ran := time.Since(w.began)
	proven := w.Drained || ran >= provenAfter
	for name := range w.starting {
		if proven {
			batch.Queue(w.schema.SQL(deleteStop), name, ran.Seconds())
		}
	}
	if batch.Len() == 0 {
		return nil
	}
	if err := w.write(ctx, &batch); err != nil {
		return err
	}
	w.unstored = nil
	if proven {
		clear(w.starting)
	}
	return nil
}
