//go:build slow

package recovery_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// prober returns a function that gives a probe's status and body.
func prober(t *testing.T, app *onceward.App) func(path string) string {
	monitor := app.Monitor()
	return func(path string) string {
		answer := httptest.NewRecorder()
		monitor.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
		return fmt.Sprint(answer.Code, " ", answer.Body)
	}
}

// runBoth runs consumer c on a pool of its own, beside consumer t, whose handler succeeds at its second attempt.
func (r *rig) runBoth(change func(*pgxpool.Config)) (app *onceward.App, k *Kafka) {
	k = r.readFrom()
	cfg := r.Config()
	change(cfg)
	pool, err := pgxpool.NewWithConfig(r.t.Context(), cfg)
	Must(r.t, err)
	r.t.Cleanup(pool.Close)
	log, logged := Log(r.t)
	r.logged = logged
	app = onceward.New(pool, r.transport, onceward.Config{Logger: log, RelayElsewhere: true})
	app.Perform(r.consumer, r.effect)
	app.Consume(onceward.Consumer{Name: "t", Topics: r.consumer.Topics, Retry: retry.Policy{Attempts: 9, Waits: []time.Duration{time.Millisecond}}},
		inbox.HandlerFunc(func(_ context.Context, _ pgx.Tx, w inbox.Work) (string, error) {
			return "", map[bool]error{true: errors.New("not yet")}[w.Attempt == 1]
		}))
	Go(r.t, app.Run)
	r.awaitSucceeded(4)
	return app, k
}

const recordC = `{"request_id":"C","revision":1,"operation":"op"}`

func TestAllResumesAfterOpenConnectionsGoSilent(t *testing.T) {
	r := newRig(t)
	var muter Muter
	app, k := r.runBoth(func(cfg *pgxpool.Config) {
		// So many that trying them in turn would outlast the test.
		cfg.ConnConfig.DialFunc, cfg.MinConns = muter.Dial, 30
	})
	t.Cleanup(muter.Close)
	get := prober(t, app)
	muter.MuteOpen()
	k.ProduceValues(r.consumer.Topics[0], 0, recordC)
	Contains(t, get("/readyz"), "503 PostgreSQL does not answer")
	r.awaitSucceeded(6)
	Contains(t, r.logged.String(), "PostgreSQL did not answer in time")
	Eventually(t, "it is ready", func() bool { return get("/readyz") == "200 ok\n" })
}

func TestConnectionsToAReadOnlyNodeAreDroppedAndTheProcessIsNotReadyMeanwhile(t *testing.T) {
	r := newRig(t)
	r.DB = r.Direct()
	var (
		standby atomic.Bool
		conns   sync.Map
	)
	app, k := r.runBoth(func(cfg *pgxpool.Config) {
		cfg.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
			conns.Store(conn.PgConn(), nil)
			_, err := conn.Exec(ctx, fmt.Sprint("SET default_transaction_read_only = ", standby.Load()))
			return err
		}
	})
	get := prober(t, app)
	standby.Store(true)
	for conn := range conns.Range {
		_ = conn.(*pgconn.PgConn).Conn().Close()
	}
	k.ProduceValues(r.consumer.Topics[0], 0, recordC)
	Eventually(t, "the loops say that they fail", func() bool {
		return strings.Contains(get("/metrics"), `onceward_loop_up{consumer="t",loop="consume"} 0`)
	})
	Equal(t, []string{get("/readyz"), get("/healthz")}, []string{"503 PostgreSQL takes no writes\n", "200 ok\n"})
	Equal(t, r.logged.Count("works again"), 0)

	standby.Store(false)
	r.awaitSucceeded(6)
	Eventually(t, "it is ready", func() bool { return get("/readyz") == "200 ok\n" })
}

func TestAHandlerOrAStepThatNeverReturnsShowsInTheProbes(t *testing.T) {
	r := newRig(t)
	release := make(chan struct{})
	r.consumer.Retry.Timeout, r.effect.Lease = 200*time.Millisecond, time.Second
	r.only().Do = func(context.Context, recovery.Call) (recovery.Result, error) {
		<-release
		return recovery.Result{}, nil
	}
	r.readFrom()
	app := r.app()
	app.Consume(onceward.Consumer{Name: "t", Topics: r.consumer.Topics, Retry: r.consumer.Retry},
		inbox.HandlerFunc(func(context.Context, pgx.Tx, inbox.Work) (string, error) {
			<-release
			return "", nil
		}))
	get := prober(t, app)
	Go(t, app.Run)
	free := sync.OnceFunc(func() { close(release) })
	defer free()
	Equal(t, get("/healthz"), "200 ok\n")
	Eventually(t, "both hang", func() bool {
		return get("/healthz") == "503 the deliveries loop of consumer t hangs\nthe recovery loop of consumer c hangs\n"
	})
	Contains(t, get("/readyz"), "503", "hangs")
	free()
	Eventually(t, "it is well again", func() bool { return get("/healthz") == "200 ok\n" })
}

func TestTheBreakerMetricFallsOnceNothingWaitsBehindIt(t *testing.T) {
	r := newRig(t)
	r.only().Dependency = recovery.NewDependency(retry.Limits{Failures: 1, Cooldown: time.Millisecond})
	r.dest.OnPost(loseReply)
	r.dest.OnLookup(answer(503, "Retry-After", "3600"))
	app := r.app()
	get := prober(t, app)
	Go(t, app.Run)
	breakerIs := func(value int) func() bool {
		return func() bool {
			return strings.Contains(get("/metrics"), fmt.Sprint(`onceward_breaker_open{consumer="c",step="send"} `, value))
		}
	}
	r.submit("A1")
	Eventually(t, "the lookup has failed", func() bool { return r.Count("onceward.history WHERE kind = 'lookup'") > 0 })
	Eventually(t, "the breaker shows", breakerIs(1))

	// Another process settles it, so this one's breakers never see a success.
	r.dest.OnLookup(func(*Post) {})
	r.reconcile()
	r.is("A1", "SUCCEEDED")
	Eventually(t, "the metric falls", breakerIs(0))
}
