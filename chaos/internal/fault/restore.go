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
	// refusedFor is how long calls are refused before a backup.
	refusedFor = time.Second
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
	return underRunningNodes(ctx, t, func() error { return t.Postgres.Restore(ctx, true) })
}

func underRunningNodes(ctx context.Context, t Target, lose func() error) (time.Time, error) {
	for _, n := range t.Consumers {
		n.ExpectGap()
	}
	err := lose()
	lostAt := time.Now()
	loop.Sleep(ctx, unnoticedFor)
	rig.Halt(t.Current)
	return lostAt, err
}

// loseCommits takes a backup, lets work go on, and then loses that work. The writers run at both ends.
func loseCommits(befall disaster) strike {
	return func(ctx context.Context, t Target, _ int) error {
		t.Turn.Lock()
		defer t.Turn.Unlock()
		// No decision is under way at either end, so each is known to be kept or lost.
		resume := t.Desk.Pause()
		leaveCallsDue(ctx, t)
		loss := check.Loss{From: time.Now()}
		err := t.Postgres.BackUp(ctx)
		if resume(); err != nil {
			return err
		}
		noCalls := doDoomedWork(ctx, t)

		defer t.Desk.Pause()()
		lostAt, err := befall(ctx, t)
		if loss.To = time.Now(); err != nil {
			return err
		}
		return errors.Join(noCalls, t.Desk.Repair(ctx, loss, lostAt))
	}
}

// leaveCallsDue refuses calls for a moment. A backup then has calls still to be made, which a worker would repeat at once.
func leaveCallsDue(ctx context.Context, t Target) {
	ctx, cancel := context.WithTimeout(ctx, refusedFor)
	defer cancel()
	for ctx.Err() == nil {
		_ = t.Destination.Calls.Catch(ctx, func(*destination.Call) bool { return true }, refuseCall)
	}
}

// doDoomedWork fails unless each outside effect makes calls.
func doDoomedWork(ctx context.Context, t Target) error {
	defer loop.Sleep(ctx, doomedFor)
	return spoil(ctx, rig.Outside, func(ctx context.Context, stream string) error {
		return t.Destination.Calls.Catch(ctx, func(c *destination.Call) bool { return c.Stream == stream }, (*destination.Call).Take)
	})
}
