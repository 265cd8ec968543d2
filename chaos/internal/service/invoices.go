package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/retry"
)

const (
	ofWork = ` WHERE consumer = $1 AND request_id = $2 AND revision = $3`
	// A success that a lookup found has no destination.
	replaceEffect = `UPDATE effects SET undone = true` + ofWork + ` AND $4 IN (id::text, '')`
	countEffects  = `SELECT count(*) FROM effects` + ofWork + ` AND NOT undone`
	insertEffect  = `INSERT INTO effects (consumer, request_id, revision, event_id, cents, run) VALUES ($1, $2, $3, $4, $5, $6) RETURNING id::text`
)

type payload struct {
	Cents int64       `json:"cents"`
	Quirk check.Quirk `json:"quirk"`
}

// registerInvoices adds a transactional handler.
func registerInvoices(app *onceward.App) {
	c := consumer("invoices")
	c.Decode, c.Lookup, c.Finish = refuseGarbled, countInvoices, finish
	app.Consume(c, inbox.HandlerFunc(invoice))
}

func refuseGarbled(_ context.Context, record event.Record) ([]byte, error) {
	var p payload
	if err := json.Unmarshal(record.Value, &p); err != nil || p.Quirk == check.Garbled {
		return nil, retry.Persistent(errors.New("it is garbled"))
	}
	return record.Value, nil
}

// invoice writes before it looks at the quirk, so a failure that is not rolled back leaves a row.
func invoice(ctx context.Context, tx pgx.Tx, work inbox.Work) (reference string, err error) {
	var p payload
	if err := json.Unmarshal(work.JSON(), &p); err != nil {
		return "", err
	}
	if work.Redo != nil && work.Redo.Succeeded {
		if _, err := tx.Exec(ctx, replaceEffect, work.Consumer, work.Key.RequestID, work.Key.Revision, work.Redo.Destination); err != nil {
			return "", err
		}
	}
	err = tx.QueryRow(ctx, insertEffect, work.Consumer, work.Key.RequestID, work.Key.Revision, work.EventID, p.Cents, work.Run()).Scan(&reference)
	switch {
	case err != nil:
		return "", err
	case p.Quirk == check.Declined:
		return "", retry.Reject("it is declined")
	case p.Quirk == check.Broken:
		return "", retry.Persistent(errors.New("it is broken"))
	}
	return reference, nil
}

func countInvoices(ctx context.Context, tx pgx.Tx, work inbox.Work, _ string) (n int, err error) {
	err = tx.QueryRow(ctx, countEffects, work.Consumer, work.Key.RequestID, work.Key.Revision).Scan(&n)
	return n, err
}
