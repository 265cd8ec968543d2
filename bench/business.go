package main

import (
	"context"
	"encoding/json"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/inbox"
)

// Every side's effect is one row of this table. It has no unique key, so that an effect made twice shows.
const (
	createInvoices = `CREATE TABLE invoices (number bigint NOT NULL, request_id text NOT NULL, cents bigint NOT NULL CHECK (cents > 0))`
	insertInvoice  = `INSERT INTO invoices VALUES ($1, $2, $3)`
	insertInvoices = `INSERT INTO invoices SELECT * FROM unnest($1::bigint[], $2::text[], $3::bigint[])`
	// This one is for the sql handler.
	invoiceFromPayload = `INSERT INTO invoices SELECT number, order_id, cents FROM json_to_record(@payload::json) AS o (number bigint, order_id text, cents bigint)`
)

// order is what a handler reads of a payload.
type order struct {
	Number int64  `json:"number"`
	ID     string `json:"order_id"`
	Cents  int64  `json:"cents"`
}

func decodeOrder(payload []byte) (o order, err error) {
	err = json.Unmarshal(payload, &o)
	return o, err
}

func (o order) invoice(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, insertInvoice, o.Number, o.ID, o.Cents)
	return err
}

// reader gives a handler its order.
type reader func(inbox.Work) (order, error)

func readOrder(work inbox.Work) (order, error) { return decodeOrder(work.Record.Value) }

// readBadly spoils the first attempt at every hundredth order, so that the database refuses it.
func readBadly(work inbox.Work) (order, error) {
	o, err := readOrder(work)
	if o.Number%100 == 7 && work.Attempt == 1 {
		o.Cents = 0
	}
	return o, err
}

func plainHandler(read reader) inbox.Handler {
	return inbox.HandlerFunc(func(ctx context.Context, tx pgx.Tx, work inbox.Work) (string, error) {
		o, err := read(work)
		if err != nil {
			return "", err
		}
		return "", o.invoice(ctx, tx)
	})
}

func pipelinedHandler(read reader) inbox.Handler {
	return inbox.PipelineFunc(func(batch *pgx.Batch, work inbox.Work) (string, error) {
		o, err := read(work)
		if err == nil {
			batch.Queue(insertInvoice, o.Number, o.ID, o.Cents)
		}
		return "", err
	})
}

func setHandler(read reader) inbox.Handler {
	return inbox.SetFunc(func(ctx context.Context, tx pgx.Tx, set []inbox.Work) ([]string, error) {
		numbers, ids, cents := make([]int64, len(set)), make([]string, len(set)), make([]int64, len(set))
		for i, work := range set {
			o, err := read(work)
			if err != nil {
				return nil, err
			}
			numbers[i], ids[i], cents[i] = o.Number, o.ID, o.Cents
		}
		_, err := tx.Exec(ctx, insertInvoices, numbers, ids, cents)
		return nil, err
	})
}
