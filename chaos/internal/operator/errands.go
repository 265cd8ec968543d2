package operator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/destination"
	"github.com/onceward/onceward/internal/base/loop"
)

// aimFor is how long an errand waits for its moment.
const aimFor = 2 * time.Second

// An Errand is what an operator does unasked, while the system works.
type Errand struct {
	name string
	// run fails unless it came off. rest is how long it is then left alone.
	run  func(*Desk, context.Context) error
	rest time.Duration
}

const (
	usualRest = 6 * time.Second
	rebuild   = "rebuild"
)

// Errands lists them. They run side by side.
var Errands = []Errand{
	{"cancel of an unwritten booking", (*Desk).cancelUnwritten, usualRest},
	{"cancel in a call", (*Desk).cancelInCall, usualRest},
	{"cancel between steps", (*Desk).cancelBetweenSteps, usualRest},
	{"signal of a success", signalOf(check.Slow, "succeeded"), usualRest},
	{"signal of a rejection", signalOf(check.SlowDeclined, "rejected"), usualRest},
	{"take", (*Desk).take, usualRest},
	{rebuild, (*Desk).rebuild, 90 * time.Second},
	{"redo with later work", (*Desk).redoWithLater, usualRest},
	{"redo beneath later work", (*Desk).redoBeneath, usualRest},
	{"redo of a call", (*Desk).redoCall, usualRest},
	{"republish", (*Desk).republish, usualRest},
}

var errNotTaken = errors.New("it was not taken")

// Run runs the errand unless it is at rest, and says why if it did not come off.
func (d *Desk) Run(ctx context.Context, e Errand) error {
	if time.Since(d.lastDone(e.name)) < e.rest {
		return nil
	}
	ctx, end := d.begin(ctx)
	defer end()
	if err := e.run(d, ctx); err != nil {
		return fmt.Errorf("%s: %w", e.name, err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.done[e.name] = time.Now()
	return nil
}

func (d *Desk) lastDone(errand string) time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.done[errand]
}

// NeverDone names the errands that have yet to come off.
func (d *Desk) NeverDone() (names []string) {
	for _, e := range Errands {
		if d.lastDone(e.name).IsZero() {
			names = append(names, e.name)
		}
	}
	return names
}

// order is [Desk.say] for a decision that must be taken.
func (d *Desk) order(ctx context.Context, stream string, decision check.Decision, args ...string) error {
	decision, err := d.say(ctx, stream, decision, args...)
	if err == nil && decision.Reply != check.Accepted {
		return errNotTaken
	}
	return err
}

// insist repeats an order until it gets a reply.
func (d *Desk) insist(ctx context.Context, stream string, decision check.Decision, args ...string) error {
	for {
		err := d.order(ctx, stream, decision, args...)
		if err == nil || errors.Is(err, errNotTaken) || !loop.Sleep(ctx, 250*time.Millisecond) {
			return err
		}
	}
}

// catch deals with the next call that matches, and returns it.
func (d *Desk) catch(ctx context.Context, match func(*destination.Call) bool, handle func(*destination.Call)) (caught *destination.Call, err error) {
	ctx, cancel := context.WithTimeout(ctx, aimFor)
	defer cancel()
	err = d.destination.Calls.Catch(ctx, match, func(c *destination.Call) {
		handle(c)
		caught = c
	})
	return caught, err
}
