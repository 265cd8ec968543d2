package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/fence"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/engine/gate"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/retry"
)

// Effect is work in other systems: steps that run in order. Only Steps is required.
type Effect struct {
	Steps []Step
	// Finish writes the outcome to your tables, and may enqueue, in the transaction that records the entry.
	// It runs whether a call, a lookup, a signal, a cancel or a person decided that outcome.
	Finish inbox.Finish
	// Scope begins every outside key. The default is the consumer's name.
	Scope string
	// HashKeys makes each outside key 32 hexadecimal digits, for a destination that limits their length.
	HashKeys bool
	// Deadline is how long after its first attempt an entry may go on by itself. The default is 24 hours.
	Deadline time.Duration
	// Lease is how long an attempt holds its entry, and so how long a crash goes unnoticed.
	// The default is 5 seconds more than the step's timeout.
	Lease time.Duration
}

// Step is one call to another system. Only Do is required.
type Step struct {
	// Name identifies the step in the ledger and ends its outside key, so it must not change.
	// It is 1 to 64 of a-z A-Z 0-9 . _ - and defaults to "send".
	Name string

	// Do makes the call, once, and returns when ctx ends. Its error leaves the write unknown
	// unless it says otherwise: see [retry.Failure], [retry.NotSent] and [retry.Reject].
	Do func(ctx context.Context, call Call) (Result, error)
	// RepeatSafety says whether Do may be repeated. The default is [retry.NonIdempotent].
	RepeatSafety retry.Safety
	// Remembers is how long a [retry.Deduplicated] destination keeps a key. Zero is for ever.
	Remembers time.Duration
	// Risk says what it costs to be wrong. The default is [retry.Medium].
	Risk retry.Risk

	// Lookup asks the destination whether the call took effect. It must change nothing.
	Lookup func(ctx context.Context, call Call) (Finding, error)
	// Settle is how long an abandoned call may still land. The default is a minute.
	Settle time.Duration
	// Authoritative means that what Lookup finds absent, once Settle has passed, never happened.
	Authoritative bool
	// Verify has Lookup confirm a success too.
	Verify bool

	// Await is how long a write that Do reports as accepted waits for a signal, before it is looked
	// up. It waits as long again while the lookup answers [retry.Accepted]. The default is 15 minutes.
	Await time.Duration

	// Compensate undoes the step when a later one fails for good, or the work is cancelled. It must be idempotent.
	Compensate func(ctx context.Context, call Call) error
	// CompensateRetry is the policy for Compensate. By default that is tried twice, with the step's waits and timeout.
	CompensateRetry *retry.Policy

	// Retry replaces the consumer's policy for this step.
	Retry *retry.Policy
	// Dependency rations calls to the step's system. By default each step has its own.
	Dependency *Dependency

	fenceMark //nolint:unused // Package fence reaches it through its methods.
}

type fenceMark = fence.Mark //nolint:unused // The alias keeps the field unexported.

// Call is what a step's functions are given:
//
//   - Work is the [inbox.Work], whose Attempt counts this step's attempts. [inbox.Decode] reads its payload.
//     Its methods JSON and Run are the call's too.
//   - OutsideKey is scope|key|step, the same on every attempt and lookup. Send it as the
//     idempotency key, or store it with the write. A compensation's has |undo added.
//   - Results has the finished steps' results, by name. For a compensation, or a lookup that
//     verifies a success, that includes the step's own.
type Call = engine.Call

// Result is what a step produced. It is checkpointed, and passed to the steps after it.
//
//   - Destination refers to what was written. The last one becomes the entry's.
//   - Data is for later steps. It is stored in the ledger, so keep it small and free of secrets.
//   - Accepted means that the destination has the write, and has yet to carry it out. The step then
//     awaits a [Signal], and is never sent again.
type Result = entry.StepResult

// Finding is what a lookup returns. Its Answer is [retry.Present], [retry.Absent], [retry.Mismatch],
// [retry.Accepted] or [retry.Rejected]. When the write is present or accepted, its Result stands for
// the one that was lost. When it was rejected, its Reason says why.
type Finding = engine.Finding

// Dependency rations the calls to one outside system: a concurrency cap, a retry budget and a
// circuit breaker. Steps that call the same system should share one. Make it with [NewDependency].
type Dependency struct{ gate *gate.Gate }

// NewDependency returns a dependency whose breaker is closed.
func NewDependency(limits retry.Limits) *Dependency { return &Dependency{gate.New(limits)} }

// Validate reports the first field that is wrong for this consumer.
func (e Effect) Validate(consumer inbox.Consumer) error {
	_, err := e.prepare(consumer)
	return err
}

// prepare returns the effect as the engine takes it, with every default filled in.
func (e Effect) prepare(consumer inbox.Consumer) (prepared engine.Effect, err error) {
	switch {
	case len(e.Steps) == 0:
		return prepared, errors.New("the effect has no steps")
	case e.Scope != "" && !entry.IsName(e.Scope):
		return prepared, fmt.Errorf("scope %q must be 1 to 64 of a-z A-Z 0-9 . _ -", e.Scope)
	}
	prepared.Plan = entry.Plan{Scope: cmp.Or(e.Scope, consumer.Name), HashKeys: e.HashKeys, Deadline: cmp.Or(e.Deadline, 24*time.Hour)}
	prepared.Code, prepared.Finish = map[string]engine.StepCode{}, e.Finish
	for _, s := range e.Steps {
		step := entry.Step{
			Name: cmp.Or(s.Name, "send"), RepeatSafety: cmp.Or(s.RepeatSafety, retry.NonIdempotent), Risk: cmp.Or(s.Risk, retry.Medium),
			Retry: cmp.Or(s.Retry, &consumer.Retry).WithDefaults(), Settle: cmp.Or(s.Settle, time.Minute), Remembers: s.Remembers, Await: cmp.Or(s.Await, 15*time.Minute),
			CanLookUp: s.Lookup != nil, Authoritative: s.Authoritative, Verify: s.Verify, CanCompensate: s.Compensate != nil,
		}
		twice := step.Retry
		twice.Attempts = entry.UndoAttempts
		step.CompensateRetry = cmp.Or(s.CompensateRetry, &twice).WithDefaults()
		prepared.Awaits, prepared.Fenced = prepared.Awaits || s.Await != 0, prepared.Fenced || fence.IsSet(&s)
		step.Lease = cmp.Or(e.Lease, step.Retry.Timeout+5*time.Second)
		code := engine.StepCode{Do: s.Do, Lookup: s.Lookup, Compensate: s.Compensate, Gate: cmp.Or(s.Dependency, NewDependency(retry.Limits{})).gate}
		if code.Gate == nil {
			return prepared, fmt.Errorf("step %s: its dependency must be made by NewDependency", step.Name)
		}
		if err := cmp.Or(step.Retry.Validate(), step.CompensateRetry.Validate(), validateWaits(s), code.Gate.Limits().Validate(), validateStep(step, code, &prepared.Plan)); err != nil {
			return prepared, fmt.Errorf("step %s: %w", step.Name, err)
		}
		prepared.Steps, prepared.Code[step.Name] = append(prepared.Steps, step), code
	}
	return prepared, nil
}

// validateWaits checks the settings whose defaults hide whether they were set.
func validateWaits(s Step) error {
	switch {
	case s.Await < 0 || s.Await > 365*24*time.Hour:
		return fmt.Errorf("its await (%v) must be from 0 to a year", s.Await)
	case s.Await != 0 && s.RepeatSafety == retry.ReadOnly:
		return errors.New("a read has nothing to await")
	case s.CompensateRetry != nil && s.Compensate == nil:
		return errors.New("it has a policy for its compensation, and no Compensate")
	}
	return nil
}

// validateStep takes the plan with the steps before this one.
func validateStep(s entry.Step, code engine.StepCode, plan *entry.Plan) error {
	switch {
	case !entry.IsName(s.Name):
		return errors.New("its name must be 1 to 64 of a-z A-Z 0-9 . _ -")
	case plan.Step(s.Name) != nil:
		return errors.New("another step has the same name")
	case code.Do == nil:
		return errors.New("it has no Do")
	case !slices.Contains([]retry.Safety{retry.ReadOnly, retry.Idempotent, retry.Deduplicated, retry.NonIdempotent}, s.RepeatSafety):
		return fmt.Errorf("its repeat safety must be READ_ONLY, IDEMPOTENT, DEDUPLICATED or NON_IDEMPOTENT, not %q", s.RepeatSafety)
	case !slices.Contains([]retry.Risk{retry.Low, retry.Medium, retry.High}, s.Risk):
		return fmt.Errorf("its risk must be LOW, MEDIUM or HIGH, not %q", s.Risk)
	case s.RepeatSafety == retry.ReadOnly && (s.CanLookUp || s.CanCompensate):
		return errors.New("a read has nothing to look up or compensate")
	case !s.CanLookUp && (s.Authoritative || s.Verify):
		return errors.New("it cannot be authoritative or verified without a lookup")
	case s.Remembers != 0 && s.RepeatSafety != retry.Deduplicated:
		return errors.New("only a deduplicating destination remembers keys")
	case s.Settle < 0 || s.Remembers < 0:
		return errors.New("its settling and remembering times cannot be negative")
	case s.Lease <= s.Retry.Timeout:
		return fmt.Errorf("the lease (%v) must exceed the timeout (%v)", s.Lease, s.Retry.Timeout)
	case plan.Deadline <= s.Retry.Timeout:
		return fmt.Errorf("the deadline (%v) must exceed the timeout (%v)", plan.Deadline, s.Retry.Timeout)
	}
	return nil
}
