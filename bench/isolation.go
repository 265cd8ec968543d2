package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/loop"
)

const (
	handlerDelay = 50 * time.Millisecond
	manyWorkers  = 16
)

var (
	slowSideBySide = &side{name: "slow-handler", events: 800, cold: true, run: handlingSlowly(manyWorkers)}
	slowInTurn     = &side{name: "slow-in-turn", events: 30, cold: true, run: handlingSlowly(1)}

	lockedPlain       = &side{name: "locked-row", cold: true, run: besideALock(countingPlainly, true)}
	unlockedPlain     = &side{name: "unlocked-row", cold: true, run: besideALock(countingPlainly, false)}
	lockedPipelined   = &side{name: "locked-row-pipelined", cold: true, run: besideALock(countingPipelined, true)}
	unlockedPipelined = &side{name: "unlocked-row-pipelined", cold: true, run: besideALock(countingPipelined, false)}
)

func handlingSlowly(workers int) func(*trial) figures {
	return func(t *trial) figures {
		t.describe("Slow handler", fmt.Sprintf("a plain handler that sleeps for %v before its INSERT; a subscribed consumer with %d workers, or with one; "+
			"one partition, on which each record has its own request and record key", handlerDelay, manyWorkers))
		db := t.newDatabase()
		invoice := plainHandler(readOrder)
		sub := t.subscribe(db, t.withConnections(db, 2*workers+3), 1, onceward.Consumer{Workers: workers},
			inbox.HandlerFunc(func(ctx context.Context, tx pgx.Tx, work inbox.Work) (string, error) {
				loop.Sleep(ctx, handlerDelay)
				return invoice.Handle(ctx, tx, work)
			}))
		records := sub.records(sub.first, sub.first+t.events)
		got := t.rate(func() {
			sub.producer.send(records)
			sub.awaitEffects(t.events)
		})
		sub.stopAndCheck(t.events)
		return got
	}
}

const (
	bystanders, lockPartitions = 1260, 6
	// lockPatience is how long the lock is held, if the bystanders do not finish sooner.
	lockPatience = 5 * time.Second

	createAccount = `CREATE TABLE account AS SELECT 0 AS orders`
	countOrder    = `UPDATE account SET orders = orders + 1`
)

// waiters are the numbers of the events that need the account. Each partition gets two.
var waiters = []int64{50, 153, 256, 359, 462, 565, 668, 771, 874, 977, 1080, 1183}

var countingPlainly = inbox.HandlerFunc(func(ctx context.Context, tx pgx.Tx, work inbox.Work) (string, error) {
	o, err := readOrder(work)
	if err == nil && slices.Contains(waiters, o.Number) {
		_, err = tx.Exec(ctx, countOrder)
	}
	if err != nil {
		return "", err
	}
	return "", o.invoice(ctx, tx)
})

var countingPipelined = inbox.PipelineFunc(func(batch *pgx.Batch, work inbox.Work) (string, error) {
	o, err := readOrder(work)
	if err != nil {
		return "", err
	}
	if slices.Contains(waiters, o.Number) {
		batch.Queue(countOrder)
	}
	batch.Queue(insertInvoice, o.Number, o.ID, o.Cents)
	return "", nil
})

// besideALock times the events that do not need a row, while some that do may be waiting for it.
func besideALock(handler inbox.Handler, locked bool) func(*trial) figures {
	return func(t *trial) figures {
		t.describe("Locked row", fmt.Sprintf("a subscribed consumer with the defaults; %d events on %d partitions, and among them %d more that update one row, "+
			"which another session holds until the rest are done; after %v it lets go, and the rate is of those done by then", bystanders, lockPartitions, len(waiters), lockPatience))
		db := t.newDatabase()
		t.exec(db, createAccount)
		sub := t.subscribe(db, db, lockPartitions, onceward.Consumer{}, handler)
		holder, err := db.Begin(t.ctx)
		t.must(err)
		defer func() { _ = holder.Rollback(t.run.ctx) }()
		if locked {
			_, err = holder.Exec(t.ctx, "SELECT FROM account FOR UPDATE")
			t.must(err)
		}
		t.events = bystanders
		records := sub.records(sub.first, sub.first+bystanders+len(waiters))

		began, done := time.Now(), 0
		var ended time.Time
		sub.producer.send(records)
		for done < bystanders && time.Since(began) < lockPatience && loop.Sleep(t.ctx, 20*time.Millisecond) {
			t.must(db.QueryRow(t.ctx, "SELECT count(*), coalesce(max(pg_xact_commit_timestamp(xmin)), now()) FROM invoices WHERE number >= $1 AND number <> ALL ($2)",
				sub.first, waiters).Scan(&done, &ended))
		}
		if done < bystanders {
			ended = time.Now()
			t.caveat(fmt.Sprintf("The side %s gave up after %v with events still to do. Its rate is of those that were done.", t.name, lockPatience))
		}
		t.must(holder.Rollback(t.ctx))

		sub.awaitEffects(len(records))
		sub.stopAndCheck(len(records))
		t.expect(db, "SELECT orders FROM account", len(waiters))
		return figures{perSecond: float64(done) / ended.Sub(began).Seconds(), "done in time": float64(done)}
	}
}
