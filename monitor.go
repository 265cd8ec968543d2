package onceward

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/metrics"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/ledger"
)

// Kubernetes gives a probe one second by default.
const shardsPatience = 500 * time.Millisecond

// health is what an app's probes know of its work.
type health struct {
	loops loop.Monitor
	// stopped has the names of the consumers whose last run ended in an error.
	stopped sync.Map
}

// Monitor serves three paths, and no data of any event:
//
//   - /healthz answers 503 if a loop hangs past all its deadlines, and else 200. An outage is no
//     reason to restart the process.
//   - /readyz answers 200 if the database has the schema and takes writes, a broker answers, no loop
//     keeps failing and no consumer has stopped, and else 503. Its body also names each shard that is down.
//     That alone leaves the answer 200, since every replica has the same shards, and can still serve the others.
//   - /metrics has the series in [Config.Metrics], to which Monitor adds the loops, and the backlogs in
//     the database. If that is no [prometheus.Gatherer], serving them is left to you.
func (a *App) Monitor() http.Handler {
	metrics.Register(a.cfg.Metrics, metrics.Database{Pool: a.pool, Schema: pg.Schema(a.cfg.Schema)})
	metrics.Register(a.cfg.Metrics, metrics.Loops{Monitor: &a.health.loops})
	metrics.Register(a.cfg.Metrics, metrics.Jobs{Read: a.jobGauges})
	mux := http.NewServeMux()
	if gatherer, ok := a.cfg.Metrics.(prometheus.Gatherer); ok {
		mux.Handle("GET /metrics", promhttp.HandlerFor(gatherer, promhttp.HandlerOpts{}))
	}
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		answerProbe(w, a.loopsThatAre(loop.Hanging, "hangs"))
	})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
		defer cancel()
		faults := a.whyNotReady(ctx)
		// The first sign of a silent shard must not make the answer late. A later one names it.
		brief, cancel := context.WithTimeout(ctx, shardsPatience)
		defer cancel()
		down, _ := a.shardsDown(brief) // A database that does not answer is among the faults.
		answerProbe(w, faults, pg.Column(down, func(d *ShardDown) string { return fmt.Sprintf("shard %d is down", d.Number) })...)
	})
	return mux
}

func (a *App) jobGauges(ctx context.Context) ([]metrics.Job, error) {
	all, err := a.Ledger().Jobs(ctx)
	return pg.Column(all, func(j *ledger.Job) metrics.Job {
		return metrics.Job{
			Consumer: j.Consumer, Command: j.Command, ID: j.ID, LastRun: j.Last.FinishedAt,
			Findings: j.Findings(), Failed: j.Last.Verdict == ledger.JobFailed, Stopped: j.Stopped,
		}
	}), err
}

func answerProbe(w http.ResponseWriter, faults []string, warnings ...string) {
	body := cmp.Or(strings.Join(append(faults, warnings...), "\n"), "ok")
	if len(faults) > 0 {
		http.Error(w, body, http.StatusServiceUnavailable)
		return
	}
	_, _ = fmt.Fprintln(w, body)
}

// whyNotReady leaves out the causes, which name hosts and users, and are in the log.
func (a *App) whyNotReady(ctx context.Context) (faults []string) {
	switch {
	case pg.Schema(a.cfg.Schema).Check(ctx, a.pool) != nil:
		return []string{"PostgreSQL does not answer, or needs `onceward migrate`"}
	case pg.CheckWritable(ctx, a.pool) != nil:
		return []string{"PostgreSQL takes no writes"}
	case a.transport != nil && a.transport.Ping(ctx) != nil:
		return []string{"Kafka does not answer"}
	}
	for name := range a.health.stopped.Range {
		faults = append(faults, fmt.Sprintf("consumer %s has stopped", name))
	}
	return slices.Concat(faults, a.loopsThatAre(loop.Hanging, "hangs"), a.loopsThatAre(loop.Failing, "keeps failing"))
}

func (a *App) loopsThatAre(state loop.State, verb string) (faults []string) {
	for name, found := range a.health.loops.States() {
		switch {
		case found != state:
		case name.Consumer == "":
			faults = append(faults, fmt.Sprintf("the %s loop %s", name.Loop, verb))
		default:
			faults = append(faults, fmt.Sprintf("the %s loop of consumer %s %s", name.Loop, name.Consumer, verb))
		}
	}
	slices.Sort(faults)
	return faults
}
