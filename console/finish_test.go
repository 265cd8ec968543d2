package console_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/console"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

func TestTheConsoleShowsWaitsFinishesAndCancels(t *testing.T) {
	t.Parallel()
	d := &desk{DB: ClockedDatabase(t), t: t}
	ctx := t.Context()
	d.app = onceward.New(d.Pool, nil, onceward.Config{Logger: slog.New(slog.DiscardHandler)})
	d.app.Perform(onceward.Consumer{Name: "bank"}, recovery.Effect{
		Steps: []recovery.Step{{Name: "charge", Do: func(context.Context, recovery.Call) (recovery.Result, error) {
			return recovery.Result{Accepted: true}, nil
		}}},
		Finish: func(_ context.Context, _ pgx.Tx, ended inbox.Ended) error {
			if ended.Outcome == ledger.Succeeded {
				return retry.Review("no such order")
			}
			return nil
		},
	})
	d.configure(console.Config{})
	drain := func() {
		_, err := d.app.Drain(ctx)
		Must(t, err)
	}
	signal := func(request string, outcome ledger.Outcome) {
		_, err := d.app.Operator("ops").Signal(ctx, "bank", key(request, 1), recovery.Signal{Step: "charge", Outcome: outcome, Reason: markup}, recovery.Decision{})
		Must(t, err)
	}
	_, err := d.app.Operator("ops").Cancel(ctx, "bank", key("C", 1), recovery.Decision{Note: markup})
	Must(t, err)
	for _, request := range []string{"A", "B", "C"} {
		d.submit("bank", key(request, 1), "{}")
	}
	d.get(entryAddress("bank", key("C", 1))).says("FINISHING", "Ends as CANCELLED", "cancelled by ops: "+markup)
	drain()
	page := d.get(entryAddress("bank", key("C", 1))).says("CANCELLED")
	Equal(t, page.all(`<li class="\w+"><div><b>(?:<span class="capital">)?(\w+)`), []string{"cancel", "Delivered", "finish"})
	d.get(entryAddress("bank", key("A", 1))).says("AWAITING", "waits for a signal", "ACCEPTED")
	d.get("/entries?consumer=bank").says("A|1|pay", "B|1|pay")

	signal("A", ledger.Succeeded)
	drain()
	review := d.newest()
	Equal(t, d.get(review).says("Run Finish again", "the outcome stays SUCCEEDED").choices(), []string{"retry"})
	d.change(review, "choice", "retry", "note", "mended").says("The entry is now FINISHING")

	drain()
	d.Advance(time.Hour)
	drain()
	review = d.newest()
	Equal(t, d.get(review).says("no signal came in time", "Wait again").choices(), []string{"succeeded", "retry", "failed"})
	d.change(review, "choice", "retry", "note", "the bank says tomorrow").says("The entry is now AWAITING")

	signal("D", ledger.Succeeded)
	signal("D", ledger.Rejected)
	Equal(t, d.get(d.newest()).says("an earlier signal said").choices(), []string{"dismiss"})
}
