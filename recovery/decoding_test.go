package recovery_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/replay"
	"github.com/onceward/onceward/retry"
)

func renameCents(to string) inbox.Decoder {
	return func(_ context.Context, r event.Record) ([]byte, error) {
		return bytes.ReplaceAll(r.Value, []byte("cents"), []byte(to)), nil
	}
}

// sent returns each POST's step and the name of its payload's one field.
func (r *rig) sent() (posts []string) {
	for _, p := range r.dest.Posts() {
		posts = append(posts, brief(p.Key)+" "+strings.Split(string(p.Payload), `"`)[1])
	}
	return posts
}

// transactional returns a new process whose consumer has this handler in place of the effect.
func (r *rig) transactional(handle func(inbox.Work) error) *onceward.App {
	log, _ := Log(r.t)
	app := onceward.New(r.Pool, nil, onceward.Config{Logger: log})
	app.Consume(r.consumer, inbox.HandlerFunc(func(_ context.Context, _ pgx.Tx, w inbox.Work) (string, error) { return "", handle(w) }))
	return app
}

func TestEachAttemptOfAHandlerDecodesTheOriginalUnderTodaysSettings(t *testing.T) {
	r := newRig(t)
	r.consumer.Retry.Attempts = 10
	var seen []string
	handle := func(w inbox.Work) error {
		seen = append(seen, string(w.JSON()))
		return errors.New("not yet")
	}
	_, err := r.transactional(handle).Submit(t.Context(), "c", key("A1"), []byte(`{"cents":4200}`))
	Must(t, err)
	failing := func(err error) inbox.Decoder {
		return func(context.Context, event.Record) ([]byte, error) { return nil, err }
	}
	for _, r.consumer.Decode = range []inbox.Decoder{
		renameCents("wrong"), nil, failing(retry.Transient(errors.New("down"))), renameCents("amount"), failing(retry.Reject("unknown form")),
	} {
		r.is("A1", "PENDING")
		r.Advance(anHour)
		_, err = r.transactional(handle).Drain(t.Context())
		Must(t, err)
	}
	Equal(t, seen, []string{`{"cents":4200}`, `{"wrong":4200}`, `{"cents":4200}`, `{"amount":4200}`})
	r.is("A1", "review failed")
	Contains(t, r.report("A1").Reason, "today's settings", "unknown form")
	Equal(t, r.Strings("SELECT convert_from(decoded, 'UTF8') FROM onceward.entries"), []string{`{"amount":4200}`})
}

func TestAStepDecodesAgainUnlessItMayHaveLanded(t *testing.T) {
	r := newRig(t)
	r.only().RepeatSafety, r.only().Risk = retry.Idempotent, retry.Low
	r.script(map[string]func(*Post){"A|1|op|send": once(answer(429)), "B|1|op|send": once(loseRequest)})
	r.run("A1", "B1")
	r.submit("C1")
	r.consumer.Decode = renameCents("amount")
	before := len(r.sent())
	r.pass(anHour)
	Equal(t, slices.Sorted(slices.Values(r.sent()[before:])), []string{"A1 send amount", "B1 send cents", "C1 send amount"})
}

func TestAFinishedStepKeepsWhatItSentWhenALaterOneIsDecodedAgain(t *testing.T) {
	r := newRig(t)
	r.steps("reserve", "charge")
	r.script(map[string]func(*Post){"charge": func(p *Post) { p.Answer([]int{429, 400}[p.N-1], "") }})
	r.run("A1")
	r.consumer.Decode = renameCents("amount")
	r.pass(anHour)
	Equal(t, r.sent(), []string{"A1 reserve cents", "A1 charge cents", "A1 charge amount", "A1 reserve|undo cents"})
}

func TestARecordThatNoLongerDecodesIsNotSentAndUndoesNothing(t *testing.T) {
	r := newRig(t)
	r.steps("reserve", "charge")
	r.script(map[string]func(*Post){"charge": answer(429)})
	r.run("A1")
	r.consumer.Decode = func(context.Context, event.Record) ([]byte, error) { return nil, errors.New("unknown form") }
	r.pass(anHour)
	r.is("A1", "review failed")
	Equal(t, r.posts(), 2)
}

func TestAProcessThatOnlyRecoversNeedsNoDecoder(t *testing.T) {
	r := newRig(t)
	r.consumer.Decode = renameCents("amount")
	r.submit("A1")
	r.consumer.Decode, r.consumer.RecoveryOnly = nil, true
	r.run()
	Equal(t, r.sent(), []string{"A1 send amount"})
}

func TestHandlersStepsAndLookupsGetTheSameWork(t *testing.T) {
	r := newRig(t)
	var (
		mu    sync.Mutex
		types []string
	)
	note := func(who string, w inbox.Work) {
		mu.Lock()
		defer mu.Unlock()
		types = append(types, who+" "+w.Type)
	}
	r.only().Do = func(_ context.Context, c recovery.Call) (recovery.Result, error) {
		note("step", c.Work)
		return recovery.Result{}, nil
	}
	r.only().Lookup = func(_ context.Context, c recovery.Call) (recovery.Finding, error) {
		note("step's lookup", c.Work)
		return recovery.Finding{Answer: retry.Present}, nil
	}
	store := func(spec string) {
		r.consumer.Types = nil
		_, err := r.app().Submit(t.Context(), "c", key(spec), []byte(`{"type": "paid"}`))
		Must(t, err)
		r.consumer.Types = []string{"paid"}
	}
	finish := func(app *onceward.App) {
		_, err := app.Drain(t.Context())
		Must(t, err)
		_, err = app.Verify(t.Context(), "c", replay.Check{})
		Must(t, err)
	}
	store("A1")
	finish(r.app())
	store("B1")
	r.consumer.Lookup = func(_ context.Context, _ pgx.Tx, w inbox.Work, _ string) (int, error) {
		note("handler's lookup", w)
		return 1, nil
	}
	finish(r.transactional(func(w inbox.Work) error { note("handler", w); return nil }))
	Equal(t, slices.Compact(types), []string{"step paid", "step's lookup paid", "handler paid", "handler's lookup paid"})
}

func TestADecoderNeverRunsWhileItsRequestIsLocked(t *testing.T) {
	r := newRig(t)
	r.consumer.Decode = func(ctx context.Context, record event.Record) ([]byte, error) {
		_, err := r.Exec(ctx, r.Everywhere("SELECT FROM onceward.heads FOR UPDATE NOWAIT"))
		if err != nil {
			t.Errorf("decoding %s: %v", record.Value, err)
		}
		return record.Value, nil
	}
	r.submit("A1")
	result, err := r.app().Submit(t.Context(), "c", key("A1"), []byte(`{"cents": 6}`))
	Must(t, err)
	Equal(t, result.Diff, []ledger.Difference{{Field: "cents", Stored: "5", Received: "6"}})
	Equal(t, r.Count("onceward.reviews WHERE kind = 'conflict'"), 1)

	_, err = r.transactional(func(inbox.Work) error { return nil }).Drain(t.Context())
	Must(t, err)
	r.is("A1", "SUCCEEDED")
}

func TestADecoderSeesTheRecordsTimeAndPositionOnEveryAttempt(t *testing.T) {
	const want = `{"request_id":"A","revision":1,"on":"2026-12-01","offset":7}`
	consumer := inbox.Consumer{Name: "c", Operation: "op", Retry: retry.Policy{Attempts: 2, Waits: []time.Duration{time.Minute}}}
	consumer.Decode = func(_ context.Context, r event.Record) ([]byte, error) {
		return fmt.Appendf(nil, `{"request_id":"A","revision":1,"on":%q,"offset":%d}`, r.Time.UTC().Format(time.DateOnly), r.Position.Offset), nil
	}
	var seen []string
	failOnce := func(w inbox.Work) error {
		seen = append(seen, fmt.Sprint(string(w.JSON()), w.Record.Position, w.Record.Time.IsZero()))
		if w.Attempt == 1 {
			return retry.NotSent(errors.New("not now"))
		}
		return nil
	}
	t.Parallel()
	db, cfg := ClockedDatabase(t), inbox.Config{Logger: slog.New(slog.DiscardHandler)}
	handled, err := inbox.New(db.Pool, consumer, inbox.HandlerFunc(func(_ context.Context, _ pgx.Tx, w inbox.Work) (string, error) { return "", failOnce(w) }), cfg)
	Must(t, err)
	consumer.Name = "outside"
	worker, err := recovery.New(db.Pool, consumer, recovery.Effect{Steps: []recovery.Step{{
		Do: func(_ context.Context, c recovery.Call) (recovery.Result, error) {
			return recovery.Result{}, failOnce(c.Work)
		},
	}}}, cfg)
	Must(t, err)

	for _, in := range []*inbox.Inbox{handled, worker.Inbox()} {
		seen = nil
		_, err := in.Deliver(t.Context(), event.Record{Topic: "orders", Position: &event.Position{Offset: 7}, Time: time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC), Value: []byte("x")})
		Must(t, err)
		for range 2 {
			_, err = in.Drain(t.Context(), nil)
			Must(t, err)
			db.Advance(anHour)
		}
		Equal(t, seen, []string{want + "<nil> true", want + "<nil> true"})
	}
}

func TestADecoderSeesTheTimeAndPositionOfARecordThatIsRedriven(t *testing.T) {
	for want, at := range map[string]*event.Position{"&{0 7}": {Offset: 7}, "<nil>": nil} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t)
			// Two records can share a position, in a topic that was made again.
			for day, value := range []string{"x", "y"} {
				_, err := r.app().Deliver(t.Context(), "c", event.Record{Topic: "orders", Position: at, Time: time.Date(2026, 12, 1+day, 0, 0, 0, 0, time.UTC), Value: []byte(value)})
				Must(t, err)
			}
			r.consumer.Operation = "op"
			r.consumer.Decode = func(_ context.Context, r event.Record) ([]byte, error) {
				return fmt.Appendf(nil, `{"request_id":"A","revision":1,"on":%q,"at":"%v"}`, r.Time.UTC().Format(time.DateOnly), r.Position), nil
			}
			_, err := r.app().Operator("ops").Decide(t.Context(), 1, recovery.Decision{Choice: recovery.Retry})
			Must(t, err)
			r.run()
			Equal(t, string(r.dest.Posts()[0].Payload), `{"request_id":"A","revision":1,"on":"2026-12-01","at":"`+want+`"}`)
		})
	}
}
