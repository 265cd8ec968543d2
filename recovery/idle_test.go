package recovery_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

// statements counts all that a pool sends, and notes how many consumers its latest search was for.
type statements struct{ sent, searchedFor atomic.Int64 }

func (s *statements) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	s.sent.Add(1)
	return ctx
}

func (s *statements) TraceBatchStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceBatchStartData) context.Context {
	s.sent.Add(int64(data.Batch.Len()))
	for _, query := range data.Batch.QueuedQueries {
		if strings.Contains(query.SQL, "array_agg(lane)") {
			s.searchedFor.Store(int64(len(query.Arguments[0].([]string))))
		}
	}
	return ctx
}

func (*statements) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData)     {}
func (*statements) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}
func (*statements) TraceBatchEnd(context.Context, *pgx.Conn, pgx.TraceBatchEndData)     {}

// runIdle runs c and more consumers, of both kinds, on a pool of their own. It returns once they all search together.
func (r *rig) runIdle(more int) (*onceward.App, *statements) {
	counted := &statements{}
	app := r.tracedApp(counted)
	for i := range more {
		if other := (onceward.Consumer{Name: fmt.Sprint("other", i)}); i%2 == 0 {
			app.Consume(other, inbox.HandlerFunc(func(context.Context, pgx.Tx, inbox.Work) (string, error) { return "", nil }))
		} else {
			app.Perform(other, r.effect)
		}
	}
	Go(r.t, app.Run)
	Eventually(r.t, "all are idle", func() bool { return counted.searchedFor.Load() == int64(more+1) })
	return app, counted
}

func TestManyIdleConsumersSendNoMoreStatementsThanTwo(t *testing.T) {
	r := newRig(t)
	_, few := r.runIdle(1)
	_, many := r.runIdle(19)
	few.sent.Store(0)
	many.sent.Store(0)
	Eventually(t, "the two have searched a few times", func() bool { return few.sent.Load() >= 8 })
	// The rounds of the two pools are not in step, and a patrol may fall in this time.
	if got, beside := many.sent.Load(), few.sent.Load(); got > 2*beside+4 {
		t.Fatalf("twenty consumers sent %d statements while two sent %d", got, beside)
	}

	// What another process stores is still found.
	r.submit("A1")
	r.awaitSucceeded(1)
}

func TestASignalWakesTheConsumerInItsOwnProcess(t *testing.T) {
	r := newRig(t)
	app, counted := r.runIdle(1)
	// It is never committed, so no search can find work. Only a consumer that was woken searches alone.
	_, err := app.Signal(t.Context(), r.Tx(), "c", key("A1"), recovery.Signal{Step: "send", Outcome: ledger.Succeeded})
	Must(t, err)
	Eventually(t, "it searches alone", func() bool { return counted.searchedFor.Load() == 1 })
}
