package inbox_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// ordering is a consumer whose handler and Finish each write a row. The handler then does what the payload says.
type ordering struct {
	*DB
	t        *testing.T
	consumer inbox.Consumer
	failure  error
}

func newOrdering(t *testing.T) *ordering {
	t.Parallel()
	o := &ordering{DB: ClockedDatabase(t, "CREATE TABLE written (n serial, what text)"), t: t}
	o.consumer = inbox.Consumer{Name: "c", Retry: retry.Policy{Waits: []time.Duration{time.Hour}}, Finish: func(ctx context.Context, tx pgx.Tx, ended inbox.Ended) error {
		_, err := tx.Exec(ctx, "INSERT INTO written (what) VALUES ($1)", fmt.Sprint(short(ended.Key), " ", ended.Outcome, ": ", ended.Reason))
		return cmp.Or(err, o.failure)
	}}
	return o
}

func (o *ordering) open(asSets bool) *inbox.Inbox {
	sets := inbox.SetFunc(func(ctx context.Context, tx pgx.Tx, set []inbox.Work) ([]string, error) {
		for _, work := range set {
			_, err := tx.Exec(ctx, "INSERT INTO written (what) VALUES ($1)", short(work.Key))
			if err = cmp.Or(err, map[string]error{`"reject"`: retry.Reject("sold out"), `"fail"`: errors.New("not now")}[string(work.JSON())]); err != nil {
				return nil, err
			}
		}
		return nil, nil
	})
	var handler inbox.Handler = sets
	if !asSets {
		handler = inbox.HandlerFunc(sets.Handle)
	}
	log, _ := Log(o.t)
	in, err := inbox.New(o.Pool, o.consumer, handler, inbox.Config{Logger: log})
	Must(o.t, err)
	return in
}

// deliver takes specs such as "A1 reject", and returns where each entry then stands.
func (o *ordering) deliver(in *inbox.Inbox, specs ...string) (ends []string) {
	o.t.Helper()
	results, err := in.Deliver(o.t.Context(), pg.Column(specs, func(spec *string) event.Record {
		name, order, _ := strings.Cut(*spec, " ")
		return event.Event{RequestID: name[:1], Revision: int64(name[1] - '0'), Operation: "op", Payload: fmt.Appendf(nil, "%q", order)}.Record()
	})...)
	Must(o.t, err)
	return pg.Column(results, func(r *inbox.Result) string { return cmp.Or(string(r.Outcome), string(r.State)) })
}

func (o *ordering) drain(in *inbox.Inbox) {
	o.t.Helper()
	_, err := in.Drain(o.t.Context(), nil)
	Must(o.t, err)
}

func (o *ordering) wrote(want ...string) {
	o.t.Helper()
	Equal(o.t, o.Strings("SELECT what FROM written ORDER BY left(what, 1), n"), want)
}

func TestAHandlerCanRejectWorkAndStillWriteThatItDid(t *testing.T) {
	t.Parallel()
	for _, asSets := range []bool{false, true} {
		t.Run(fmt.Sprint("sets ", asSets), func(t *testing.T) {
			o := newOrdering(t)
			in := o.open(asSets)
			Equal(t, o.deliver(in, "A1", "B2 reject", "B1", "B3 reject", "C1 reject", "B4", "D1 fail"),
				lines("SUCCEEDED", "REJECTED", "SUCCEEDED", "REJECTED", "REJECTED", "SUCCEEDED", "PENDING"))
			Equal(t, o.deliver(in, "C1 reject"), lines("REJECTED"))
			o.wrote("A|1", "B|2 REJECTED: sold out", "B|1", "B|3 REJECTED: sold out", "B|4", "C|1 REJECTED: sold out")
		})
	}
}

func TestWhenFinishFailsTheRejectionStandsAndTheHandlerIsNotAskedAgain(t *testing.T) {
	o := newOrdering(t)
	o.failure = errors.New("the table is locked")
	in := o.open(false)
	Equal(t, o.deliver(in, "A1 reject", "A2", "B1"), lines("FINISHING", "PENDING", "SUCCEEDED"))
	o.wrote("B|1")

	o.failure = nil
	o.Advance(2 * time.Hour)
	finish := o.consumer.Finish
	o.consumer.Finish = nil
	o.drain(o.open(false))
	o.wrote("B|1")

	o.consumer.Finish = finish
	o.drain(o.open(false))
	o.wrote("A|1 REJECTED: sold out", "A|2", "B|1")
	Equal(t, o.Int("SELECT max(attempts) FROM onceward.entries"), 1)
}

func TestAHandlersWorkCanBeCancelledOrSuperseded(t *testing.T) {
	o := newOrdering(t)
	o.consumer.Supersede = true
	in := o.open(true)
	o.deliver(in, "A1 fail", "B1 fail", "D1")
	for request, want := range map[string]recovery.CancelAnswer{"A": recovery.CancelWithdrawn, "C": recovery.CancelWithdrawn, "D": recovery.CancelTooLate} {
		c, err := recovery.Operator{Pool: o.Pool, Name: "ops"}.Cancel(t.Context(), "c", event.Key{RequestID: request, Revision: 1, Operation: "op"}, recovery.Decision{})
		Must(t, err)
		Equal(t, c.Answer, want)
	}
	Equal(t, o.deliver(in, "B2", "B3", "C1", "C1"), lines("PENDING", "PENDING", "CANCELLED", "FINISHING"))
	o.drain(in)
	o.wrote("A|1 CANCELLED: cancelled by ops", "B|1 SKIPPED: superseded by revision 2", "B|2 SKIPPED: superseded by revision 3", "B|3",
		"C|1 CANCELLED: cancelled by ops", "D|1")
}

func TestMiddlewareRunsInOrderAndKeepsTheHandlersTypes(t *testing.T) {
	t.Parallel()
	var calls []string
	noting := func(name string) inbox.Middleware {
		return func(next inbox.Handler) inbox.Handler {
			return inbox.HandlerFunc(func(ctx context.Context, tx pgx.Tx, work inbox.Work) (string, error) {
				calls = append(calls, name)
				return next.Handle(ctx, tx, work)
			})
		}
	}
	paid := inbox.HandlerFunc(func(context.Context, pgx.Tx, inbox.Work) (string, error) { return "row", nil })
	in, err := inbox.New(Database(t).Pool, inbox.Consumer{Name: "c"}, inbox.Chain(inbox.ByType{"paid": paid}, noting("outer"), noting("inner")), inbox.Config{})
	Must(t, err)
	results, err := in.Deliver(t.Context(), event.Event{RequestID: "A", Operation: "paid"}.Record(), event.Event{RequestID: "A", Operation: "other"}.Record())
	Must(t, err)
	Equal(t, []string{results[0].Destination, string(results[1].Disposition)}, []string{"row", "IGNORED"})
	Equal(t, calls, []string{"outer", "inner"})
}
