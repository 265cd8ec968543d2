package main

import (
	"context"
	"fmt"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/retry"
)

const (
	consumerName = "billing"
	// perDelivery is the inbox's default batch size.
	perDelivery = 500
)

var (
	inboxPlain       = &side{name: "inbox-plain", events: 40_000, run: delivering(plainHandler(readOrder), workload{})}
	inboxPipelined   = &side{name: "inbox-pipelined", events: 80_000, run: delivering(pipelinedHandler(readOrder), workload{})}
	inboxSet         = &side{name: "inbox-set", events: 80_000, run: delivering(setHandler(readOrder), workload{})}
	inboxLarge       = &side{name: "inbox-large", events: 1600, run: delivering(pipelinedHandler(readOrder), workload{large: true})}
	inboxLargeUnkept = &side{name: "inbox-large-unkept", events: 1600, run: delivering(pipelinedHandler(readOrder), workload{large: true}, keepUnfinished)}
	inboxHot         = &side{name: "inbox-hot", events: 3000, run: delivering(pipelinedHandler(readOrder), workload{hot: true})}

	failingPlain     = &side{name: "failing-plain", events: 16_000, run: delivering(plainHandler(readBadly), workload{})}
	failingPipelined = &side{name: "failing-pipelined", events: 16_000, run: delivering(pipelinedHandler(readBadly), workload{})}

	inboxDuplicates = &side{name: "duplicates", events: 80_000, run: func(t *trial) figures {
		db := t.newDatabase()
		in, records := t.newInbox(db, pipelinedHandler(readOrder)), workload{}.records(0, t.events)
		t.deliver(in, workers, records)
		got := t.rate(func() { t.deliver(in, workers, records) })
		t.expect(db, "SELECT count(*) FROM onceward.deliveries WHERE disposition = 'DUPLICATE_SKIPPED'", t.events)
		t.checkInvoices(db, 0, t.events)
		return got
	}}
)

func keepUnfinished(c *inbox.Consumer) { c.KeepPayloads = inbox.UnfinishedPayloads }

// delivering times the first attempt at each event. Any second attempts follow, before the check.
func delivering(handler inbox.Handler, w workload, change ...func(*inbox.Consumer)) func(*trial) figures {
	return func(t *trial) figures {
		db := t.newDatabase()
		in, records := t.newInbox(db, handler, change...), w.records(0, t.events)
		callers := workers
		if w.hot {
			callers = 1 // one key is one partition
		}
		got := t.rate(func() { t.deliver(in, callers, records) })
		t.expect(db, "SELECT count(*) FROM onceward.entries WHERE attempts = 1", t.events)
		if done := t.integer(db, "SELECT count(*) FROM invoices"); done < t.events-t.events/100-1 {
			t.must(fmt.Errorf("only %d of %d events had their effect in the timed part", done, t.events))
		}
		t.await("retrying", t.events, func() int {
			_, err := in.Drain(t.ctx, nil)
			t.must(err)
			return t.integer(db, "SELECT count(*) FROM invoices")
		})
		t.checkInvoices(db, 0, t.events)
		return got
	}
}

func (s *scope) newInbox(db *database, handler inbox.Handler, change ...func(*inbox.Consumer)) *inbox.Inbox {
	s.describe("Onceward's inbox", fmt.Sprintf("the defaults; %d workers call Deliver with up to %d records (one worker for the hot key); "+
		"a failing handler's INSERT breaks a constraint, and its second attempt is not timed", workers, perDelivery))
	consumer := inbox.Consumer{Name: consumerName, Retry: retry.Policy{Waits: []time.Duration{time.Millisecond}}}
	for _, apply := range change {
		apply(&consumer)
	}
	in, err := inbox.New(db.Pool, consumer, handler, inbox.Config{Logger: quiet})
	s.must(err)
	return in
}

func (s *scope) deliver(in *inbox.Inbox, callers int, records []event.Record) {
	s.inParallel(callers, len(records), spanFor(len(records), callers), func(ctx context.Context, from, to int) error {
		_, err := in.Deliver(ctx, records[from:to]...)
		return err
	})
}

// spanFor is a full batch, unless that would leave some of the callers without work.
func spanFor(n, callers int) int { return min(perDelivery, (n+callers-1)/callers) }
