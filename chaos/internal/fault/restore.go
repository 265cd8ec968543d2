package fault

import (
	"context"
	"errors"
	"time"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/destination"
	"github.com/onceward/onceward/chaos/internal/rig"
	"github.com/onceward/onceward/internal/base/loop"
)

const (
	// doomedFor is how long the work that is to be lost goes on, once calls are being made.
	doomedFor = 2 * time.Second
	// unnoticedFor is how long the processes run on after a failover. It lets each try a call.
	unnoticedFor = 3 * time.Second
)

// A disaster puts the backup in the database's place, and leaves every node stopped. It returns a
// time by which the old database had stopped taking work.
type disaster func(context.Context, Target) (lostAt time.Time, err error)

// restore follows the runbook, and stops the processes first. They could not see this loss.
func restore(ctx context.Context, t Target) (time.Time, error) {
	rig.Halt(t.Current, t.Released)
	err := t.Postgres.Restore(ctx, false)
	return time.Now(), err
}

// failOver promotes a standby that lags, under running processes. The first release does not watch for that.
func failOver(ctx context.Context, t Target) (time.Time, error) {
	rig.Halt(t.Released)
	for _, n := range t.Consumers {
		n.ExpectGap()
	}
	err := t.Postgres.Restore(ctx, true)
	lostAt := time.Now()
	loop.Sleep(ctx, unnoticedFor)
	rig.Halt(t.Current)
	return lostAt, err
}

// loseCommits takes a backup, lets work go on, and then loses that work. The writers never stop.
func loseCommits(befall disaster) strike {
	return func(ctx context.Context, t Target, _ int) error {
		t.Turn.Lock()
		defer t.Turn.Unlock()
		// No decision is under way at either end, so each is known to be kept or lost.
		resume := t.Desk.Pause()
		loss := check.Loss{From: time.Now()}
		err := t.Postgres.BackUp(ctx)
		if resume(); err != nil {
			return err
		}
		noCalls := spoil(ctx, rig.Outside, func(ctx context.Context, stream string) error {
			return t.Destination.Calls.Catch(ctx, func(c *destination.Call) bool { return c.Stream == stream }, (*destination.Call).Take)
		})
		loop.Sleep(ctx, doomedFor)

		defer t.Desk.Pause()()
		lostAt, err := befall(ctx, t)
		if loss.To = time.Now(); err != nil {
			return err
		}
		return errors.Join(noCalls, t.Desk.Repair(ctx, loss, lostAt))
	}
}
