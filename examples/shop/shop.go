package main

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

const schema = `
	CREATE TABLE stock (sku text PRIMARY KEY, cents bigint NOT NULL, units integer NOT NULL);
	CREATE TABLE orders (
		id text PRIMARY KEY DEFAULT gen_random_uuid(), customer text NOT NULL, cents bigint NOT NULL,
		status text NOT NULL DEFAULT 'placed', charge text)`

// payWithin is how long an order may hold its stock unpaid.
const payWithin = 15 * time.Minute

type shop struct {
	app      *onceward.App
	pool     *pgxpool.Pool
	provider *providerClient
}

// open registers the shop's consumers.
func open(app *onceward.App, pool *pgxpool.Pool, providerURL string) *shop {
	s := &shop{app, pool, &providerClient{url: providerURL}}
	app.Route(onceward.Consumer{Name: "stock", Finish: s.notReserved}, OrderPlaced.Handle(s.reserve), OrderExpired.Handle(s.expire))
	app.PerformOn(onceward.Consumer{Name: "payments"}, recovery.Effect{
		Steps: []recovery.Step{{
			Name: "charge", Do: s.provider.charge, Lookup: s.provider.find, Authoritative: true, Await: 10 * time.Minute,
			Compensate: s.provider.refund, CompensateRetry: new(retry.Patient()),
		}},
		Finish: s.paymentEnded,
	}, StockReserved)
	return s
}

// reserve takes a unit of stock, asks for the payment, and starts the order's timer.
func (s *shop) reserve(ctx context.Context, tx pgx.Tx, o Order) error {
	taken, err := tx.Exec(ctx, "UPDATE stock SET units = units - 1 WHERE sku = $1 AND units > 0", o.SKU)
	if err != nil {
		return err
	}
	if taken.RowsAffected() == 0 {
		return retry.Reject("it is sold out")
	}
	timer, err := OrderExpired.Event(o)
	if err != nil {
		return err
	}
	timer.NotBefore = time.Now().Add(payWithin)
	if err := s.app.Enqueue(ctx, tx, timer); err != nil {
		return err
	}
	return StockReserved.Enqueue(ctx, s.app, tx, o)
}

// notReserved runs when reserve has rejected an order, and its writes are undone. It also runs when a
// person has decided a failure of reserve, and one who chose "succeeded" has done that work by hand.
func (s *shop) notReserved(ctx context.Context, tx pgx.Tx, ended inbox.Ended) error {
	o, err := OrderPlaced.Decode(ended.Work)
	if err != nil || ended.Key != OrderPlaced.Key(o) || ended.Outcome == ledger.Succeeded {
		return err
	}
	return s.markCancelled(ctx, tx, o, ended.Reason)
}

// expire only asks. Whether the order is then cancelled, or was paid just in time, is for paymentEnded to write.
func (s *shop) expire(ctx context.Context, tx pgx.Tx, o Order) error {
	_, err := s.app.Cancel(ctx, tx, "payments", StockReserved.Key(o), "it was not paid in time")
	return err
}

// paymentEnded runs once, whether a reply, a lookup, a callback, a cancel or a person ended the payment.
func (s *shop) paymentEnded(ctx context.Context, tx pgx.Tx, ended inbox.Ended) error {
	o, err := StockReserved.Decode(ended.Work)
	if err != nil {
		return err
	}
	timer, err := OrderExpired.Event(o)
	if err != nil {
		return err
	}
	// If this is not in time, the timer's own cancel is too late, and changes nothing.
	if _, err := s.app.Withdraw(ctx, tx, timer); err != nil {
		return err
	}
	if ended.Outcome != ledger.Succeeded {
		if _, err := tx.Exec(ctx, "UPDATE stock SET units = units + 1 WHERE sku = $1", o.SKU); err != nil {
			return err
		}
		return s.markCancelled(ctx, tx, o, ended.Reason)
	}
	if _, err := tx.Exec(ctx, "UPDATE orders SET status = 'paid', charge = $2 WHERE id = $1", o.ID, ended.Destination); err != nil {
		return err
	}
	return OrderPaid.Enqueue(ctx, s.app, tx, o)
}

func (s *shop) markCancelled(ctx context.Context, tx pgx.Tx, o Order, reason string) error {
	if _, err := tx.Exec(ctx, "UPDATE orders SET status = 'cancelled' WHERE id = $1", o.ID); err != nil {
		return err
	}
	o.Reason = reason
	return OrderCancelled.Enqueue(ctx, s.app, tx, o)
}
