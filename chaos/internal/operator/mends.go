package operator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/destination"
	"github.com/onceward/onceward/chaos/internal/rig"
	"github.com/onceward/onceward/internal/base/loop"
)

// selectRevised finds the lowest revision of an invoice that has had several. An order completes it.
const selectRevised = `
	SELECT request_id, min(revision) FROM effects WHERE consumer = $1 AND run = 1
	GROUP BY request_id HAVING count(*) > 1 ORDER BY min(id) `

const (
	countToRebuild = `SELECT count(*) FROM effects WHERE consumer = $1 AND NOT undone`
	resetInvoices  = `UPDATE effects SET undone = true, reset = (SELECT max(id) FROM effects) WHERE consumer = '` + rig.Invoices + `' AND NOT undone`
	// A larger rebuild would take most of a long run, in which the invoices would meet no other fault.
	mostToRebuild = 2000
)

// recordedIn is about how long a call's result takes to reach the ledger.
const recordedIn = 200 * time.Millisecond

func (d *Desk) revisedInvoice(ctx context.Context, order string) (key check.Key, err error) {
	err = d.rig.DB.QueryRow(ctx, selectRevised+order+` LIMIT 1`, rig.Invoices).Scan(&key.Request, &key.Revision)
	return key, err
}

func redo(stream string, key check.Key, flags ...string) (check.Decision, []string) {
	return check.Decision{Key: key, Choice: check.Redo}, append([]string{"ledger", "redo", "--consumer", stream, key.Text()}, flags...)
}

// redoWithLater takes the newest, whose next revision may be on its way.
func (d *Desk) redoWithLater(ctx context.Context) error {
	key, err := d.revisedInvoice(ctx, "DESC")
	if err != nil {
		return err
	}
	decision, args := redo(rig.Invoices, key, "--with-later")
	return d.order(ctx, rig.Invoices, decision, args...)
}

// redoBeneath should be refused. It takes the oldest, which no other mend is likely to put right if it is not.
func (d *Desk) redoBeneath(ctx context.Context) error {
	if d.lastDone(rebuild).IsZero() {
		return errors.New("the rebuild comes first")
	}
	key, err := d.revisedInvoice(ctx, "ASC")
	if err != nil {
		return err
	}
	decision, args := redo(rig.Invoices, key)
	_, err = d.say(ctx, rig.Invoices, decision, args...)
	return err
}

// redoCall first orders again what a restore has forgotten.
func (d *Desk) redoCall(ctx context.Context) error {
	var key check.Key
	if len(d.forgottenRedos) > 0 {
		key, d.forgottenRedos = d.forgottenRedos[0], d.forgottenRedos[1:]
	} else if c, err := d.nextPayout(ctx); err == nil {
		key = c.Key
	} else {
		return err
	}
	decision, args := redo(rig.Payouts, key, "--confirm-new-call")
	return d.order(ctx, rig.Payouts, decision, args...)
}

func (d *Desk) nextPayout(ctx context.Context) (*destination.Call, error) {
	defer loop.Sleep(ctx, recordedIn)
	return d.catch(ctx, func(c *destination.Call) bool { return c.Stream == rig.Payouts }, (*destination.Call).Take)
}

// rebuild insists, since live work waits while one is unfinished.
func (d *Desk) rebuild(ctx context.Context) error {
	if _, err := d.revisedInvoice(ctx, "ASC"); err != nil {
		return fmt.Errorf("there is no order to keep yet: %w", err)
	}
	var invoices int
	err := d.rig.DB.QueryRow(ctx, countToRebuild, rig.Invoices).Scan(&invoices)
	if err != nil || invoices > mostToRebuild && !d.rebuilding && !d.lastDone(rebuild).IsZero() {
		return err
	}
	err = d.insist(ctx, rig.Invoices, check.Decision{Choice: check.Rebuild}, "ledger", "redo", "--all", "--consumer", rig.Invoices, "--reset", resetInvoices)
	d.rebuilding = err != nil && !errors.Is(err, errNotTaken)
	return err
}

// republish sends a request's events again although they have arrived.
func (d *Desk) republish(ctx context.Context) error {
	c, err := d.nextPayout(ctx)
	if err != nil {
		return err
	}
	return d.order(ctx, rig.Payouts, check.Decision{Key: c.Key, Choice: check.Republish}, "outbox", "republish", "--topic", rig.Payouts, "--request-id", c.Request)
}
