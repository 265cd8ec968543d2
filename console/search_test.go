package console_test

import (
	"context"
	"fmt"
	"net/url"
	"testing"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/console"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
)

func (d *desk) search(id string) reply {
	d.t.Helper()
	return d.get("/search?q=" + url.QueryEscape(id))
}

func (r reply) steps() []string { return r.all(`<b class="capital">(\w+)`) }

func TestAnyIDLeadsToItsRequestsTrace(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	d.addPayouts(false)
	d.app.Perform(onceward.Consumer{Name: "hashed"}, recovery.Effect{HashKeys: true, Steps: []recovery.Step{
		{Name: "hold", Do: func(context.Context, recovery.Call) (recovery.Result, error) {
			return recovery.Result{Destination: "hold_7"}, nil
		}},
		{Name: "take", Do: func(context.Context, recovery.Call) (recovery.Result, error) {
			return recovery.Result{Destination: "take_7"}, nil
		}},
	}})
	k := key("a|b", 1)
	d.conflict(k.RequestID, `1`, `2`)
	d.submit("payouts", k, `{}`)
	d.submit("hashed", k, `{}`)
	d.drain()
	d.Do(`SELECT onceward.enqueue('orders', 'a|b', 2, 'pay', '{}'::text);
		UPDATE onceward.outbox SET event_id = 'unsent-1';
		UPDATE onceward.deliveries SET event_id = 'delivered-1' WHERE consumer = 'payouts'`)
	for _, id := range []string{
		k.RequestID, k.String(), "1", "#1", "unsent-1", " delivered-1 ", "po_1", "hold_7", "invoice a|b",
		d.report("payouts", k).Steps[0].OutsideKey, d.report("hashed", k).Steps[1].OutsideKey,
	} {
		Equal(t, d.search(id).says("Request a|b", "Not searched").steps(), []string{
			"enqueued", "unsent", "delivered", "entry", "delivered", "review", "delivered", "entry", "delivered", "entry",
		})
	}
	d.search("hold_7").says("found by its destination")
	d.search(d.report("hashed", k).Steps[0].OutsideKey).says("found by its outside key")

	d.Do(`SELECT onceward.enqueue('orders', $1, 1, 'pay', '{}'::text, not_before => now() + interval '1 day')`, markup)
	waiting := d.search(key(markup, 1).String()).says(markup, "Cancel this key before it is delivered")
	Equal(t, waiting.steps(), []string{"enqueued", "delayed"})
	Equal(t, waiting.all(`(<script|<img)`), nil)

	d.invalid(`{}`)
	d.Do(`UPDATE onceward.outbox SET event_id = 'shared'; UPDATE onceward.reviews SET event_id = 'shared' WHERE kind = 'invalid'`)
	Equal(t, d.search("shared").says("Review 2", "Request a|b", "Request "+markup).steps(), nil)
}

func TestASearchSaysWhatItLeftOutAndCanGoFurther(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	d.submit("billing", key("old", 1), `1`)
	// Each shard has latest deliveries of its own.
	later := d.RequestIn(d.Shards().Of("old").Number, 0)
	d.Do(`INSERT INTO onceward.deliveries (id, consumer, request_id, revision, operation, disposition, event_id, topic, producer_version, consumer_version)
		SELECT i, 'billing', $1, 1, 'pay', 'DUPLICATE_SKIPPED', 'E' || i, '', '', '' FROM generate_series(2, 10001) i`, later)
	d.get("/search?all=1&q=E2").says("Request "+later, "found by its event id")
	Equal(t, d.get("/search?all=1&q=E1").says("Nothing that was searched has this id").all(`(latest 50 deliveries|It may still be)`), nil)

	missed := d.search("invoice old").says("It may still be in the ledger", "before each consumer's latest 50 deliveries")
	d.get(missed.all(`href="([^"]*)">Search whole`)[0]).says("Request old", "found by its destination")
	Equal(t, len(d.search("E10001").says("Request "+later, "Earlier steps not shown: 9,940").steps()), 60)

	const discard = `INSERT INTO onceward.discards (id, request_id, event_time, enqueued_at, topic, record_key, operation, event_id, type, source, content_type, producer_version, held, discarded_by, note)
		SELECT i, 'D' || i, now(), now(), 'orders', '', '', '', '', '', '', '', false, '', '' FROM generate_series($1::int, $2::int) i`
	d.Do(discard, 1, 1000)
	Equal(t, d.search("D1").all(`(discarded before)`), nil)
	d.Do(discard, 1001, 1001)
	Equal(t, d.search("D2").steps(), []string{"enqueued", "discarded"})
	Equal(t, d.search("D1").says("discarded before the latest 1000").steps(), nil)
	Equal(t, d.get("/search?q=D1&all=1").steps(), []string{"enqueued", "discarded"})
}

func TestTheIDsOfAnEarlierRunAreFound(t *testing.T) {
	t.Parallel()
	d, calls := newDesk(t, console.Config{}), 0
	call := func(context.Context, recovery.Call) (recovery.Result, error) {
		calls++
		return recovery.Result{Destination: fmt.Sprint("ch_", calls)}, nil
	}
	d.app.Perform(onceward.Consumer{Name: "hashed"}, recovery.Effect{HashKeys: true, Steps: []recovery.Step{{Name: "hold", Do: call}, {Name: "take", Do: call}}})
	d.submit("hashed", key("R1", 1), `{}`)
	d.drain()
	first := d.report("hashed", key("R1", 1)).Steps[0]
	redo := d.get(entryAddress("hashed", key("R1", 1))).offered()["redo"]
	d.change(redo, d.get(redo).with("note", "again", "confirm", "1")...)
	d.drain()
	for _, id := range []string{first.Destination, first.OutsideKey} {
		d.get("/search?all=1&q=" + url.QueryEscape(id)).says("Request R1")
	}
}
