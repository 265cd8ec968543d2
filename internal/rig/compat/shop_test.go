//go:build slow

package compat_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/handlers/reviewqueue"
	"github.com/onceward/onceward/idempotency"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/fence"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/outbox"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

const day = 24 * time.Hour

var quiet = slog.New(slog.DiscardHandler)

// shopTables are dumped with the ledger. So a fixture knows what was done before it, and what was delivered.
const shopTables = `
	CREATE TABLE public.effects (id serial, what text NOT NULL, detail text NOT NULL);
	CREATE TABLE public.delivered (id serial, consumer text NOT NULL, record text NOT NULL);
	CREATE TABLE public.dumped (at timestamptz NOT NULL)`

// With the first two, a step's write lands. With the last, a lookup finds other content.
var (
	errNoReply  = errors.New("no reply")
	errAccepted = errors.New("accepted")
	errMismatch = errors.New("mismatch")
)

// shop is the program whose databases the second release's fixtures are. All that it does leaves a row of effects.
type shop struct {
	t  *testing.T
	db *DB
	// Without a transport, no consumer has topics.
	transport onceward.Transport
	version   string
	// troubles has a func(context.Context) error for a call that goes wrong, under a name such as "charge R1".
	troubles sync.Map
}

func (s *shop) trouble(ctx context.Context, call string, key event.Key) error {
	if trouble, ok := s.troubles.Load(call + " " + key.RequestID); ok {
		return trouble.(func(context.Context) error)(ctx)
	}
	return nil
}

const insertEffect = `INSERT INTO public.effects (what, detail) VALUES ($1, $2)`

func runOf(work inbox.Work) string {
	return fmt.Sprintf("%s %s run %d", work.Consumer, work.Key, work.Run())
}

func (s *shop) Handle(ctx context.Context, tx pgx.Tx, work inbox.Work) (string, error) {
	detail := string(work.JSON())
	if work.Redo != nil && work.Redo.Succeeded {
		detail += fmt.Sprintf(" replaces %s%s", work.Redo.Destination, work.Redo.Payload)
	}
	_, err := tx.Exec(ctx, insertEffect, runOf(work), detail)
	if err == nil && strings.HasPrefix(work.Key.RequestID, "loud") {
		err = outbox.Enqueue(ctx, tx, event.Event{Topic: "out", RequestID: work.Key.RequestID, ID: runOf(work)})
	}
	if err == nil && work.Key.RequestID == "blocked" {
		_, err = tx.Exec(ctx, "SELECT pg_advisory_xact_lock(1)")
	}
	return fmt.Sprint("row ", work.Run()), cmp.Or(err, s.trouble(ctx, work.Consumer, work.Key))
}

func (s *shop) lookup(ctx context.Context, tx pgx.Tx, work inbox.Work, _ string) (n int, err error) {
	err = tx.QueryRow(ctx, "SELECT count(*) FROM public.effects WHERE what = $1", runOf(work)).Scan(&n)
	return n, cmp.Or(err, s.trouble(ctx, "lookup", work.Key))
}

func (s *shop) finish(ctx context.Context, tx pgx.Tx, ended inbox.Ended) error {
	_, err := tx.Exec(ctx, insertEffect, "finish "+runOf(ended.Work), fmt.Sprintf("%s %s", ended.Outcome, ended.Results["charge"].Data))
	return cmp.Or(err, s.trouble(ctx, "finish", ended.Key))
}

func (s *shop) step(name string) recovery.Step {
	write := func(ctx context.Context, what, detail string, trouble error) error {
		if trouble != nil && !errors.Is(trouble, errNoReply) && !errors.Is(trouble, errAccepted) {
			return trouble
		}
		_, err := s.db.Exec(ctx, insertEffect, what, detail)
		return cmp.Or(err, trouble)
	}
	step := recovery.Step{
		Name: name, Settle: time.Minute, Await: day, Authoritative: true, Dependency: recovery.NewDependency(retry.Limits{Failures: 1000}),
		Do: func(ctx context.Context, call recovery.Call) (recovery.Result, error) {
			result := recovery.Result{Destination: fmt.Sprint(name, "-", call.Run()), Data: []byte("by " + name)}
			err := write(ctx, call.OutsideKey, fmt.Sprintf("%s %s", call.JSON(), call.Results["reserve"].Data), s.trouble(ctx, name, call.Key))
			if result.Accepted = errors.Is(err, errAccepted); result.Accepted {
				return result, nil
			}
			return result, err
		},
		Lookup: func(ctx context.Context, call recovery.Call) (recovery.Finding, error) {
			var found bool
			err := cmp.Or(s.trouble(ctx, "lookup", call.Key),
				s.db.QueryRow(ctx, "SELECT EXISTS (SELECT FROM public.effects WHERE what = $1)", call.OutsideKey).Scan(&found))
			switch {
			case errors.Is(err, errMismatch):
				return recovery.Finding{Answer: retry.Mismatch, Reason: "another amount"}, nil
			case errors.Is(err, errAccepted):
				return recovery.Finding{Answer: retry.Accepted}, nil
			case found:
				return recovery.Finding{Answer: retry.Present, Result: recovery.Result{Destination: "found"}}, err
			}
			return recovery.Finding{Answer: retry.Absent}, err
		},
		Compensate: func(ctx context.Context, call recovery.Call) error {
			return write(ctx, "undo "+call.OutsideKey, "", s.trouble(ctx, "undo", call.Key))
		},
	}
	// A webhook with another method than POST does this.
	fence.Set(&step)
	return step
}

// app has the consumers that are named.
func (s *shop) app(names ...string) *onceward.App {
	app := onceward.New(s.db.Pool, s.transport, onceward.Config{
		Version: cmp.Or(s.version, "v2"), RelayElsewhere: true, Grace: time.Millisecond, Logger: quiet,
	})
	for _, name := range names {
		c := onceward.Consumer{Name: name, Operation: "op", Retry: retry.Policy{Attempts: 5, Waits: []time.Duration{time.Hour}, Timeout: 5 * time.Minute}}
		var (
			handler inbox.Handler = s
			effect                = recovery.Effect{Deadline: 30 * day}
		)
		reads := func(topic string) {
			if c.FormerTopics = []string{topic}; s.transport != nil {
				c.Topics, c.FormerTopics = c.FormerTopics, nil
			}
		}
		switch name {
		case "bill":
			c.Finish, c.Supersede, c.KeepFields, c.Lookup = s.finish, true, []string{"cents"}, s.lookup
		case "pay":
			effect.Finish, effect.Steps = s.finish, []recovery.Step{s.step("reserve"), s.step("charge")}
		case "post":
			effect.Steps = []recovery.Step{s.step("reserve"), s.step("send")}
			c.Decode = func(context.Context, event.Record) ([]byte, error) {
				return fmt.Appendf(nil, `{"decoder":%q}`, cmp.Or(s.version, "v2")), nil
			}
		case "wire":
			reads("wires")
			effect.Steps = []recovery.Step{s.step("send")}
		case "call":
			effect.Steps = []recovery.Step{s.step("send")}
		case "skip":
			reads("wires")
		case "busy":
			reads("locks")
		case "watch":
			c.HoldOnFailover, effect.Steps = true, []recovery.Step{s.step("send")}
		case "audit":
			reads("orders")
			c.Lookup, c.Start = s.lookup, inbox.Newest
		case "feed":
			c.Envelope, c.Types, c.OrderBy = inbox.Debezium, []string{"paid"}, inbox.ByRecordKey
		case "mirror":
			c.Envelope, c.Operation = inbox.DebeziumCDC, ""
		case "stock":
			c.Identity, c.Tombstones = inbox.Identity{RequestID: inbox.FromKeyField("sku"), Revision: inbox.FromOffset}, inbox.ApplyTombstones
			c.DecodeKey = func(_ context.Context, r event.Record) ([]byte, error) {
				return fmt.Appendf(nil, `{"sku":%q}`, r.Key), nil
			}
			if c.FormerTopics = []string{"stock.eu"}; s.transport != nil {
				c.TopicPattern, c.FormerTopics = `stock\..*`, nil
			}
		case "brief":
			c.Retention = inbox.Retention{Payloads: 10 * day, Keys: 30 * day}
		case "lean":
			c.KeepPayloads = inbox.UnfinishedPayloads
		case "totals":
			c.BatchSize = 1
		case "tardy":
			c.LateRevisions = inbox.ApplyLate
		case "desk":
			handler = reviewqueue.Queue{}
		}
		if effect.Steps != nil {
			app.Perform(c, effect)
		} else {
			app.Consume(c, handler)
		}
	}
	return app
}

// checkout sends a synchronous request, always under the same key, and returns what the client sees.
func (s *shop) checkout(body string) string {
	const key = "k1"
	s.t.Helper()
	once, err := idempotency.Middleware(s.app(), idempotency.Config{
		Consumer: "checkout", Caller: func(*http.Request) string { return "ana" }, Logger: quiet,
	})
	Must(s.t, err)
	request, reply := httptest.NewRequestWithContext(s.t.Context(), http.MethodPost, "/orders", strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Idempotency-Key", key)
	once(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := idempotency.Tx(r.Context()).Exec(r.Context(), insertEffect, "checkout "+key, body)
		Must(s.t, err)
		w.Header().Set("Location", "/orders/"+key)
		w.WriteHeader(http.StatusCreated)
		_, _ = w.Write([]byte("made \xff"))
	})).ServeHTTP(reply, request)
	if reply.Code != http.StatusCreated {
		return fmt.Sprint(reply.Code)
	}
	return fmt.Sprintf("201 %s %q replayed=%s", reply.Header().Get("Location"), reply.Body, reply.Header().Get("Idempotent-Replayed"))
}

// refund is a synchronous request that is rejected.
func (s *shop) refund() onceward.Reply {
	s.t.Helper()
	reply, err := s.app().Once(s.t.Context(), onceward.Request{Consumer: "refunds", Caller: "ana", Key: "k", Content: []byte("all")},
		func(context.Context, pgx.Tx) ([]byte, error) { return []byte("no"), retry.Reject("too late") })
	Must(s.t, err)
	return reply
}

func (s *shop) now() (now time.Time) {
	s.t.Helper()
	Must(s.t, s.db.QueryRow(s.t.Context(), "SELECT now()").Scan(&now))
	return now.UTC()
}

func (s *shop) setClock(to time.Time) { s.db.Advance(to.Sub(s.now())) }

func (s *shop) drain(consumers ...string) {
	s.t.Helper()
	drain(s.t, s.app(consumers...))
}

// operator has the code of the consumers that are named.
func (s *shop) operator(consumers ...string) recovery.Operator {
	return s.app(consumers...).Operator("ana")
}

// review returns the id of the request's first open review.
func (s *shop) review(consumer, requestID string) int64 {
	s.t.Helper()
	open := Collect(s.t, s.app().Ledger().Reviews(s.t.Context(), ledger.ReviewFilter{Consumer: consumer, RequestID: requestID}))
	if len(open) == 0 {
		s.t.Fatalf("%s has no open review of %s", consumer, requestID)
	}
	return open[0].ID
}

func (s *shop) decide(consumer, requestID string, choice recovery.Choice) {
	s.t.Helper()
	_, err := s.operator(consumer).Decide(s.t.Context(), s.review(consumer, requestID), recovery.Decision{Choice: choice, Note: "I have looked"})
	Must(s.t, err)
}

// confirm retries what may have had an effect.
func (s *shop) confirm(consumer, requestID string) {
	s.t.Helper()
	_, err := s.operator(consumer).Decide(s.t.Context(), s.review(consumer, requestID),
		recovery.Decision{Choice: recovery.Retry, ConfirmNoEffect: true, Note: "it is not there"})
	Must(s.t, err)
}

func (s *shop) signal(requestID string, outcome ledger.Outcome) recovery.SignalAnswer {
	s.t.Helper()
	receipt, err := s.operator("pay").Signal(s.t.Context(), "pay", keyOf(requestID),
		recovery.Signal{Step: "charge", Outcome: outcome, Destination: "charge-1", Data: []byte("by signal")}, recovery.Decision{})
	Must(s.t, err)
	return receipt.Answer
}

func (s *shop) restored(consumer string, how inbox.Restore) inbox.Restored {
	s.t.Helper()
	how.By, how.Note = "ana", "after the outage"
	app := s.app(consumer)
	if how.Requests {
		app = s.app()
	}
	done, err := app.Restored(s.t.Context(), consumer, how)
	Must(s.t, err)
	return done
}

// keyOf reads "A|2", or "A" for revision 1.
func keyOf(short string) event.Key {
	key := event.Key{RequestID: short, Revision: 1, Operation: "op"}
	if id, revision, ok := strings.Cut(short, "|"); ok {
		key.RequestID, key.Revision = id, int64(revision[0]-'0')
	}
	return key
}
