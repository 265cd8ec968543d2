package operator

import (
	"context"
	"slices"
	"time"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/rig"
	"github.com/onceward/onceward/internal/base/loop"
)

// Repair does what the runbook says after a restore, and starts the nodes again. The desk must be paused.
func (d *Desk) Repair(ctx context.Context, loss check.Loss, lostAt time.Time) error {
	d.mu.Lock()
	d.losses = append(d.losses, loss)
	d.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// It fails while the groups still have members, or a fault is in its way.
	for {
		_, _, err := d.command(ctx, "restored", "--lost-at", lostAt.Format(time.RFC3339Nano))
		if err == nil {
			break
		}
		if !loop.Sleep(ctx, time.Second) {
			return err
		}
	}
	for _, forgotten := range d.forgotten(rig.Bookings, check.Cancel, loss) {
		if err := d.cancel(ctx, forgotten); err != nil {
			return err
		}
	}
	d.forgottenRedos = append(d.forgottenRedos, d.forgotten(rig.Payouts, check.Redo, loss)...)

	rig.Launch(ctx, d.rig.Current)
	// The first release knows less of what is in doubt, so it waits until that has been read.
	defer rig.Launch(ctx, d.rig.Released)
	if err := d.rig.AwaitConsumers(ctx); err != nil {
		return err
	}
	// The workers do the same, if a fault cuts this short.
	_ = d.reconcile(ctx)
	return nil
}

// forgotten returns the keys of the orders that were taken, and then lost.
func (d *Desk) forgotten(stream string, choice check.Choice, loss check.Loss) (keys []check.Key) {
	for _, decision := range d.Decisions(stream) {
		if decision.Choice == choice && decision.Reply == check.Accepted && decision.Answer != "too_late" && (check.Losses{loss}).Cover(decision.At) {
			keys = append(keys, decision.Key)
		}
	}
	return keys
}

// Losses returns those that were repaired.
func (d *Desk) Losses() check.Losses {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.losses)
}
