package oncewardtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// EffectCheck describes an outside effect to [DB.CheckEffect].
type EffectCheck struct {
	// Consumer is optional. Its default name is "check".
	Consumer inbox.Consumer
	// Effect makes real calls, some at once, so point it at a stand-in or a sandbox.
	Effect recovery.Effect
	// Event returns an event that every step accepts, for a request that is new with each trial.
	Event func(requestID string) event.Event
	// Count returns how many of a step's writes stand for the request: those made, less those
	// undone. It must read the destination's own books, and not rely on the step's Lookup.
	Count func(ctx context.Context, requestID, step string) (int, error)
	// Settle replaces each step's settling time, and is 50 ms by default. It must exceed the
	// time that a write takes to show in its lookup.
	Settle time.Duration
}

// CheckEffect runs each step of an effect through repeats, lost requests, lost replies and crashes,
// and each compensation twice. Its error is nil only if no write was repeated, lost or left behind.
// Waits are shortened, and all else that the steps declare is kept. Finish is left out, and no signal
// is sent, so a write that is accepted must become final by itself.
//
// It can find a false declaration, but cannot prove a true one: it sees only the destination that
// it is given, and cannot outwait a step's Remembers.
func (db *DB) CheckEffect(ctx context.Context, check EffectCheck) (report Report, err error) {
	if check.Event == nil || check.Count == nil {
		return nil, errors.New("an effect's check needs Effect, Event and Count")
	}
	check.Consumer.Name, check.Consumer.PauseOn = cmp.Or(check.Consumer.Name, "check"), inbox.Burst{}
	if err := check.Effect.Validate(check.Consumer); err != nil {
		return nil, err
	}
	// The trials' requests are not in the user's tables, where Finish would look for them.
	check.Effect.Steps, check.Effect.Finish = check.hurried(), nil
	for _, f := range faultsFor(check.Effect.Steps) {
		trial, applies, err := db.tryEffect(ctx, check, f)
		if err != nil {
			return report, errors.Join(report.verdict(), fmt.Errorf("when %s: %w", f.name, err))
		}
		if applies {
			report = append(report, trial)
		}
	}
	return report, report.verdict()
}

func (c EffectCheck) hurried() []recovery.Step {
	steps := slices.Clone(c.Effect.Steps)
	for i := range steps {
		s := &steps[i]
		s.Name, s.Settle = cmp.Or(s.Name, "send"), cmp.Or(c.Settle, 50*time.Millisecond)
		s.Retry = new(cmp.Or(s.Retry, &c.Consumer.Retry).WithDefaults())
		s.Retry.Waits = []time.Duration{time.Millisecond}
		if s.CompensateRetry != nil {
			s.CompensateRetry = new(s.CompensateRetry.WithDefaults())
			s.CompensateRetry.Waits = s.Retry.Waits
		}
		if s.RepeatSafety != retry.ReadOnly {
			s.Await = s.Settle
		}
		// Each worker then gets its own, and the service's breaker never sees these faults.
		s.Dependency = nil
	}
	return steps
}

func repeatable(s recovery.Step) bool {
	return cmp.Or(s.RepeatSafety, retry.NonIdempotent) != retry.NonIdempotent
}
