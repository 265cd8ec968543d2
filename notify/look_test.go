package notify

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/jobs"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestACauseIsToldOnceAndAgainWhenItComesBack(t *testing.T) {
	r := newRig(t)
	r.Do(insertReview, "Alice Smith has no order # (SQLSTATE 23503)", 3)
	var replicas sync.WaitGroup
	for range 4 {
		replicas.Go(func() { r.process().pass(t.Context(), true) })
	}
	replicas.Wait()
	Equal(t, r.read(), []string{"Onceward: 1 thing waits for a person\n\n" +
		"Consumer billing has 3 reviews of kind invalid (SQLSTATE 23503), from version v1. Run: onceward review summary --consumer billing --kind invalid"})
	Equal(t, r.log.String(), "")
	Equal(t, r.Count("onceward.notifications n WHERE n::text LIKE '%Alice%'"), 0)

	const same = "Alice Smith has no order 9 (SQLSTATE 23503)"
	r.open(same)
	Equal(t, r.later(), "")
	// Every review that was seen is settled, and the cause has still never ended.
	r.open(same)
	r.settle("id < 5")
	Equal(t, r.later(), "")

	r.settle("true")
	r.open(same)
	Contains(t, r.later(), "1 review of kind invalid", "review show 6")
	r.settle("true")
	Equal(t, r.later(), "")
	Equal(t, r.Count("onceward.notifications"), 0)
	r.open(same)
	Contains(t, r.later(), "review show 7")
}

func TestAReviewThatCommitsLateIsTold(t *testing.T) {
	r := newRig(t)
	slow, slower := r.Tx(), r.Tx()
	_, err := slow.Exec(t.Context(), r.Everywhere(insertReview), "slow", 1)
	Must(t, err)
	_, err = slower.Exec(t.Context(), r.Everywhere(insertReview), "quick", 1)
	Must(t, err)
	r.open("quick")
	Contains(t, r.look(), "review show 3")
	Must(t, slow.Commit(t.Context()))
	Contains(t, r.later(), "1 thing", "review show 1")
	r.settle("id = 3")
	Must(t, slower.Commit(t.Context()))
	Contains(t, r.later(), "1 thing", "review show 2")
}

func TestWhatOpensInTheGapIsToldAfterItUnlessSettled(t *testing.T) {
	r := newRig(t)
	r.open("first")
	Contains(t, r.look(), "review show 1")
	r.open("second")
	r.open("third")
	r.Advance(defaultEvery - time.Minute)
	Equal(t, r.look(), "")
	Contains(t, r.later(), "2 things", "review show 2", "review show 3")
	r.open("fourth")
	Equal(t, r.look(), "")
	r.settle("id = 4")
	Equal(t, r.later(), "")
}

func TestAWebhookThatFailsLosesNothingAndHoldsNothing(t *testing.T) {
	r := newRig(t)
	r.open("first")
	r.answers(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotFound) })
	r.process().pass(t.Context(), false)
	Contains(t, r.log.String(), "answered 404")
	r.answers(nil)
	r.process().pass(t.Context(), false)
	Equal(t, r.read(), nil)
	// It surely did not arrive, so it does not count towards the gap.
	r.Advance(longestRest + time.Second)
	Contains(t, r.look(), "review show 1")

	r.open("second")
	r.Advance(time.Hour)
	called, answer := make(chan struct{}), make(chan struct{})
	r.answers(func(w http.ResponseWriter, _ *http.Request) {
		close(called)
		select {
		case <-answer:
		case <-t.Context().Done():
		}
		w.WriteHeader(http.StatusBadGateway)
	})
	slow := Go(t, func(ctx context.Context) error { return r.process().look(ctx, true) })
	Receive(t, called)
	r.answers(nil)
	Equal(t, r.Stat().AcquiredConns(), 0)
	r.open("third")
	Equal(t, r.look(), "")
	close(answer)
	Fails(t, slow.Wait(), "502")
	Equal(t, r.look(), "")
	Contains(t, r.later(), "review show 2", "review show 3")
	Equal(t, strings.Contains(r.log.String(), "hunter"), false)
}

func TestAProcessThatHangsLosesItsTurn(t *testing.T) {
	r := newRig(t)
	r.open("first")
	hung := r.process()
	l, err := hung.take(t.Context(), true)
	Must(t, err)
	Equal(t, r.look(), "")
	Contains(t, r.later(), "review show 1")
	Fails(t, hung.tell(t.Context(), l, []cause{{}}), "taken over")
	var batch pgx.Batch
	hung.queueChanges(&batch, l, []causeID{{kindReview, r.Strings("SELECT cause FROM onceward.notifications")[0]}}, nil)
	Must(t, hung.write(t.Context(), &batch))
	Equal(t, r.Count("onceward.notifications"), 1)
}

func TestPausesTheOutboxAndJobsAreTold(t *testing.T) {
	r := newRig(t)
	const pause = `INSERT INTO onceward.pauses (consumer, paused_by, note) VALUES ('billing', '<!here>', 'a move')`
	r.Do(pause)
	r.Do(`INSERT INTO onceward.pauses (consumer, paused_by, note, removed) VALUES ('old', '', '', true)`)
	r.Do(`SELECT onceward.enqueue('orders', 'A', 1, 'pay', '{}'::bytea)`)
	r.Do(`UPDATE onceward.outbox SET refusal = 'hunter2', refused_at = now(), held = true`)
	run := jobs.Run{Consumer: "billing", Command: "verify", Started: time.Now()}
	run.Found("missing", nil, "", false)
	Must(t, run.Store(t.Context(), r.Pool, "", jobs.End{Failed: true}))
	r.notifier.console = "https://ops.example/"
	Equal(t, strings.Split(r.look(), "\n\n"), []string{
		"Onceward: 4 things wait for a person",
		`Consumer billing was paused by ＜!here＞: "a move". https://ops.example/?consumer=billing`,
		"The broker refused 1 event for topic orders. https://ops.example/outbox",
		"The job verify of billing failed. https://ops.example/?consumer=billing",
		"The job verify of billing has 1 finding of kind missing. https://ops.example/?consumer=billing",
	})
	r.Advance(time.Hour)
	Equal(t, r.look(), "")

	r.Do(`UPDATE onceward.pauses SET resumed_at = now() WHERE NOT removed`)
	r.Do(pause)
	r.Do(`UPDATE onceward.outbox SET refused_at = now()`)
	Contains(t, r.later(), "2 things", "was paused", "refused")

	r.Do(`UPDATE onceward.pauses SET until_restored = true, note = 'hunter2' WHERE resumed_at IS NULL`)
	r.Do(`UPDATE onceward.outbox SET refusal = NULL, held = false`)
	r.Do(`INSERT INTO onceward.job_runs (job, consumer, command, scope, verdict, started_at, finished_at)
		SELECT 'j', 'billing', 'compare', '{}', 'clean', at, at FROM generate_series(now() - interval '264h', now() - interval '72h', '24h') at`)
	told := r.later()
	Contains(t, told, "3 things", "until it is repaired", "in the outbox for 15 minutes", "compare of billing has stopped. It ran every 24 hours.")
	Equal(t, strings.Contains(told, "hunter2"), false)
}

func TestAConsumerThatStopsAtEachStartIsToldOnce(t *testing.T) {
	r := newRig(t)
	crash := func() []string {
		r.Advance(time.Hour)
		w, stops := r.process("billing"), make(chan string, 1)
		w.pass(t.Context(), false)
		stops <- "billing"
		close(stops)
		w.Stops = stops
		r.notifier.Watch(t.Context(), w.Watched)
		return r.read()
	}
	Contains(t, strings.Join(crash(), ""), "Consumer billing has stopped")
	Equal(t, crash(), nil)

	r.Advance(time.Hour)
	repaired := r.process("billing")
	repaired.began = repaired.began.Add(-provenAfter)
	repaired.pass(t.Context(), true)
	r.answers(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotFound) })
	crash()
	r.answers(nil)
	r.process("billing").pass(t.Context(), true)
	Equal(t, r.read(), nil)
	Contains(t, r.later(), "Consumer billing has stopped")
}

// groupings notes the id after which reviews were last grouped.
type groupings struct{ after atomic.Int64 }

func (g *groupings) TraceQueryStart(ctx context.Context, _ *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	if strings.Contains(query.SQL, "regexp_replace") {
		after, _ := query.Args[1].(int64)
		g.after.Store(after)
	}
	return ctx
}

func (*groupings) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func TestOnlyNewReviewsAreGrouped(t *testing.T) {
	r := newRig(t)
	r.Do(insertReview, "no order #", 400)
	Contains(t, r.look(), "400 reviews")

	var grouped groupings
	grouped.after.Store(-1)
	cfg := r.Config()
	cfg.ConnConfig.Tracer = &grouped
	pool, err := pgxpool.NewWithConfig(t.Context(), cfg)
	Must(t, err)
	defer pool.Close()
	r.Pool = pool
	Equal(t, r.later(), "")
	Equal(t, grouped.after.Load(), -1)
	r.open("another")
	Contains(t, r.later(), "1 thing", "review show 401")
	Equal(t, grouped.after.Load(), 400)
	r.open("no order 7")
	Equal(t, r.later(), "")
}
