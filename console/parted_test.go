//go:build slow

package console_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/console"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

func TestWorkThatAShardLostIsNotCalledAnAbandonedCall(t *testing.T) {
	t.Parallel()
	db := ShardedDatabase(t)
	d := deskThrough(t, db, db.Pool, console.Config{})
	d.app.Perform(onceward.Consumer{Name: "bank"}, recovery.Effect{
		Steps:  []recovery.Step{{Do: func(context.Context, recovery.Call) (recovery.Result, error) { return recovery.Result{}, nil }}},
		Finish: func(context.Context, pgx.Tx, inbox.Ended) error { return nil },
	})
	work := key(db.RequestIn(1, 0), 1)
	d.submit("bank", work, "{}")
	lose := db.Backup("onceward_s1")
	d.submit("billing", work, "{}")
	d.drain()
	lose()
	for _, consumer := range d.app.Consumers() {
		_, err := d.app.Restored(t.Context(), consumer, inbox.Restore{By: "ops"})
		Must(t, err)
	}
	d.drain()
	d.change(d.newest(), "choice", "succeeded", "destination", "ch_1", "note", "the bank has it")
	d.drain()

	review := d.newest()
	page := d.get(review).says("Finish took effect", "Run Finish again", "the writes of Finish are not in my tables")
	Equal(t, page.choices(), []string{"succeeded", "retry"})
	Equal(t, page.all(`(abandoned call|name="destination")`), nil)
	d.change(review, "choice", "succeeded", "note", "the order is paid").says("The entry is now RECORDED SUCCEEDED")
	d.change(review, "choice", "succeeded", "note", "the order is paid").says("already on record")
	Equal(t, d.report("bank", work).Destination, "ch_1")

	d.submit("billing", work, "{}")
	d.drain()
	review = d.newest()
	page = d.get(review).says("Run it again", "the handler's writes are not in my tables")
	Equal(t, page.choices(), []string{"succeeded", "retry", "failed"})
	Equal(t, page.all(`(abandoned call)`), nil)
	d.post(review, "choice", "succeeded", "note", "it is there").is(http.StatusUnprocessableEntity)
	d.change(review, "choice", "retry", "confirm", "1", "note", "no invoice")
	d.drain()
	Equal(t, d.report("billing", work).Outcome, ledger.Succeeded)
}
