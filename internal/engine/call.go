package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/tracing"
	"github.com/onceward/onceward/internal/engine/gate"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/retry"
)

// Call is what a step's functions are given.
type Call struct {
	// Work's Attempt counts this step's attempts.
	Work
	// OutsideKey is scope|key|step, the same on every attempt and lookup. Send it as the
	// idempotency key, or store it with the write. A compensation's has |undo added.
	OutsideKey string
	// Results has the finished steps' results, by name. For a compensation, or a lookup that
	// verifies a success, that includes the step's own.
	Results map[string]entry.StepResult
}

// Finding is a lookup's answer.
type Finding struct {
	// Answer is any but [retry.LookupFailed].
	Answer retry.Answer
	// Result stands for the lost one, when the write is present or accepted.
	Result entry.StepResult
	// Reason says why it was rejected.
	Reason string
}

// stepCall is a call as the rules know it, with what this process needs to make it.
type stepCall struct {
	entry.Call
	args Call
	// stored is the record with its position and time, which the step is not given.
	stored event.Record
	permit *gate.Permit
	// expires is on this process's own clock, and safely before the end of the lease.
	expires  time.Time
	launched time.Time
	// ended is closed once the permit has been given back.
	ended chan struct{}
}

func (x *Leased) loadArgs(ctx context.Context, tx *store.Tx, e *entry.Entry, c *stepCall) error {
	record, err := tx.Original(ctx, e)
	if err == nil {
		err = tx.LoadReplaced(ctx, e)
	}
	x.setArgs(c, e, tx.Request(e), record)
	return err
}

// setArgs gives the call the payload in the form that its step has sent, if it has sent one.
func (x *Leased) setArgs(c *stepCall, e *entry.Entry, request *entry.Queue, record event.Record) {
	if sent := e.Progress.Step(c.Step.Name).Sent; sent != nil {
		record.Decoded = sent.Decoded
	}
	c.stored, c.args = record, Call{x.workFor(e, request, record, c.Attempt), c.OutsideKey, e.Progress.Results()}
}

// makeCall makes the call, and keeps in it what came of that.
func (x *Leased) makeCall(ctx context.Context, c *stepCall) {
	ctx, cancel := context.WithDeadline(ctx, c.expires)
	defer cancel()
	ctx, span := tracing.Start(ctx, x.settings.Name+" "+c.Action.Lane(c.Step), tracing.Attempt{Record: c.args.Record, Key: c.args.Key, EventID: c.args.EventID, Number: c.Number})
	code, start := x.code[c.Step.Name], time.Now()
	if c.Unsent {
		c.Err = x.redecode(ctx, c)
	}
	switch {
	case c.Err != nil:
	case c.Action == entry.LookUp:
		c.Err = x.lookUp(ctx, c)
	case c.Action == entry.Undo:
		_, c.Err = runStep(ctx, x.log, c, func(ctx context.Context, args Call) (struct{}, error) { return struct{}{}, code.Compensate(ctx, args) })
	default:
		c.Result, c.Err = runStep(ctx, x.log, c, code.Do)
	}
	c.Took, c.Jitter = time.Since(start), rand.Float64()
	span.End(c.Err)
	x.metrics.Calls(x.settings.Name, c.Step.Name, string(c.Action)).Count(1, c.Took, c.Err)
}

var answers = []retry.Answer{retry.Present, retry.Absent, retry.Mismatch, retry.Accepted, retry.Rejected}

// lookUp tries several times, since a read is safe to repeat.
func (x *Leased) lookUp(ctx context.Context, c *stepCall) error {
	c.Answer = retry.LookupFailed
	for tries := 1; ; tries++ {
		found, err := runStep(ctx, x.log, c, x.code[c.Step.Name].Lookup)
		if found.Answer == retry.Present && found.Result.Accepted {
			// A lookup may share its code with the call, and must not make a pending write look final.
			found.Answer = retry.Accepted
		}
		if err == nil && !slices.Contains(answers, found.Answer) {
			err = retry.Persistent(errors.New("the lookup returned neither an answer nor an error"))
		}
		if err == nil {
			c.Answer, c.Result, c.Refusal = found.Answer, found.Result, found.Reason
			return nil
		}
		failure := retry.Classify(err)
		wait, inBudget := retry.Read().Wait(tries, rand.Float64())
		if !inBudget || failure.Class == retry.ClassPersistent || failure.After > wait || !loop.Sleep(ctx, wait) {
			return fmt.Errorf("try %d: %w", tries, err)
		}
	}
}

// runStep calls one of a step's functions, unless the lease may be over.
func runStep[T any](ctx context.Context, log *slog.Logger, c *stepCall, code func(context.Context, Call) (T, error)) (result T, err error) {
	// After a freeze the context's timer may not have fired yet, so the clock is asked too. While a
	// machine is suspended, only its wall clock runs.
	if now := time.Now(); ctx.Err() != nil || !now.Before(c.expires) || !now.Round(0).Before(c.expires) {
		return result, &retry.Failure{Err: errors.New("the worker ran out of time before the call"), Class: retry.ClassTransient, NotSent: true, OfPayload: true}
	}
	result, _, err = runUserCode(ctx, "the step", c.Step.PolicyFor(c.Action).Timeout, func(ctx context.Context) (T, error) { return code(ctx, c.args) }, func(stack string) {
		log.ErrorContext(ctx, "a step panicked", "key", c.args.Key, "step", c.Step.Name, "stack", stack)
	})
	return result, err
}

// redecode gives a call its payload under today's settings. A new form is stored before it is
// sent, so that a lookup or a repeat of this call has the same one.
func (x *Leased) redecode(ctx context.Context, c *stepCall) error {
	today := x.decodeAgain(ctx, c.stored)
	if !today.changed {
		return today.failure
	}
	err := x.transact(ctx, x.store.Hold, []event.Key{c.args.Key}, func(tx *store.Tx, e *entry.Entry) error {
		if !c.HasLease(e) {
			return errors.New("the worker has lost its lease")
		}
		tx.Redecode(e, c.stored.Decoded, today.record.Decoded)
		err := tx.LoadReplaced(ctx, e)
		c.args.Work = x.workFor(e, tx.Request(e), today.record, c.Attempt)
		return err
	})
	if err != nil {
		err = fmt.Errorf("storing the payload as it is decoded now: %s", err.Error())
		return &retry.Failure{Err: err, Class: retry.ClassTransient, NotSent: true, OfPayload: true}
	}
	return nil
}
