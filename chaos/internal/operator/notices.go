package operator

import (
	"cmp"
	"context"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/destination"
	"github.com/onceward/onceward/chaos/internal/rig"
	"github.com/onceward/onceward/internal/base/loop"
)

// cancel insists, so that the checker knows what each was promised.
func (d *Desk) cancel(ctx context.Context, key check.Key) error {
	return d.insist(ctx, rig.Bookings, check.Decision{Key: key, Choice: check.Cancel}, "ledger", "cancel", "--consumer", rig.Bookings, key.Text())
}

// cancelUnwritten holds up a booking's writer until it is cancelled.
func (d *Desk) cancelUnwritten(ctx context.Context) (err error) {
	aiming, stop := context.WithTimeout(ctx, aimFor)
	defer stop()
	missed := d.bookings.Catch(aiming, func(check.Key) bool { return true }, func(key check.Key) { err = d.cancel(ctx, key) })
	return cmp.Or(missed, err)
}

func isPayment(c *destination.Call) bool { return c.Stream == rig.Bookings && c.Step == "pay" }

// cancelInCall holds the reply to a payment, so both steps must be compensated.
func (d *Desk) cancelInCall(ctx context.Context) (err error) {
	_, missed := d.catch(ctx, isPayment, func(c *destination.Call) {
		c.Charge()
		err = d.cancel(ctx, c.Key)
		c.Acknowledge()
	})
	return cmp.Or(missed, err)
}

func (d *Desk) cancelBetweenSteps(ctx context.Context) error {
	c, err := d.catch(ctx, isPayment, (*destination.Call).Postpone)
	if err != nil {
		return err
	}
	return d.cancel(ctx, c.Key)
}

// signalOf has the destination end a slow payment at once, and passes that on.
func signalOf(quirk check.Quirk, outcome string) func(*Desk, context.Context) error {
	return func(d *Desk, ctx context.Context) error {
		c, err := d.catch(ctx, func(c *destination.Call) bool { return c.Quirk == quirk }, (*destination.Call).Take)
		if err != nil || c.Reference == "" {
			return cmp.Or(err, errNotTaken)
		}
		d.destination.Conclude(c.Reference)
		said, err := d.say(ctx, rig.Bookings, check.Decision{Key: c.Key, Choice: check.Signal},
			"ledger", "signal", "--consumer", rig.Bookings, c.Text(), "--step", c.Step, "--outcome", outcome, "--destination", c.Reference)
		// If a lookup came first, the signal has shown nothing.
		if err == nil && (said.Reply != check.Accepted || said.Answer == "duplicate") {
			return errNotTaken
		}
		return err
	}
}

// take loses the reply to a charge whose lookups fail, and does not wait for its deadline.
func (d *Desk) take(ctx context.Context) error {
	c, err := d.catch(ctx, func(c *destination.Call) bool { return c.Stream == rig.Charges }, func(c *destination.Call) {
		c.Hide()
		c.Charge()
	})
	if err != nil {
		return err
	}
	defer d.destination.Jam(c.Reference)()
	// It is refused until the call's worker has recorded the loss.
	loop.Sleep(ctx, recordedIn)
	return d.order(ctx, rig.Charges, check.Decision{Key: c.Key, Choice: check.Take}, "review", "take", "--consumer", rig.Charges, c.Text())
}
