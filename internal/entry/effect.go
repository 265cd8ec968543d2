package entry

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/retry"
)

// Plan is what the rules need to know of an outside effect. Package recovery explains each setting.
type Plan struct {
	Steps    []Step
	Scope    string
	HashKeys bool
	Deadline time.Duration
}

// Step is one step of a plan, without its code, and with every default filled in.
type Step struct {
	Name                                            string
	RepeatSafety                                    retry.Safety
	Risk                                            retry.Risk
	Retry, CompensateRetry                          retry.Policy
	Lease, Settle, Remembers, Await                 time.Duration
	CanLookUp, Authoritative, Verify, CanCompensate bool
}

// StepResult is what a step produced. It is checkpointed, and passed to the steps after it.
type StepResult struct {
	// Destination refers to what was written. The last one becomes the entry's.
	Destination string
	// Data is for later steps. It is stored in the ledger, so keep it small and free of secrets.
	Data []byte
	// Accepted means that the destination has the write, and has yet to carry it out.
	Accepted bool
}

// Action is a kind of call.
type Action string

// An attempt is a first call or a later one. Undo is a compensation.
const (
	FirstCall Action = "call"
	LaterCall Action = "retry"
	LookUp    Action = "lookup"
	Undo      Action = "undo"
)

// IsAttempt reports whether the action makes the step's own call.
func (a Action) IsAttempt() bool { return a == FirstCall || a == LaterCall }

// Lane names the entries that wait for this call of this step, and so for the same room at its destination.
func (a Action) Lane(step *Step) string { return string(a) + ":" + step.Name }

// Lanes returns the lanes whose entries wait for this call of this step. A new entry has no lane,
// since classifying knows no steps, and it waits for the first call of the first step.
func (plan *Plan) Lanes(a Action, step *Step) []string {
	if a == FirstCall && step == &plan.Steps[0] {
		return []string{a.Lane(step), ""}
	}
	return []string{a.Lane(step)}
}

// Step returns the named step, or nil if this version of the effect does not have it.
func (plan *Plan) Step(name string) *Step {
	if i := slices.IndexFunc(plan.Steps, func(s Step) bool { return s.Name == name }); i >= 0 {
		return &plan.Steps[i]
	}
	return nil
}

// PolicyFor returns the policy that this kind of call is made under.
func (step *Step) PolicyFor(a Action) retry.Policy {
	if a == Undo {
		return step.CompensateRetry
	}
	return step.Retry
}

// LeaseFor returns how long a call holds its entry. A lookup is tried several times under one lease,
// and a compensation has as much time to spare as an attempt.
func (step *Step) LeaseFor(a Action) time.Duration {
	if a == LookUp {
		return time.Duration(retry.Read().Attempts) * step.Lease
	}
	return step.Lease - step.Retry.Timeout + step.PolicyFor(a).Timeout
}

func (step *Step) happening(kind HappeningKind) Happening {
	return Happening{Kind: kind, Step: step.Name, RepeatSafety: step.RepeatSafety, Risk: step.Risk}
}

// OutsideKey returns what a step is sent under in one of the key's runs, which count from 1.
func (plan *Plan) OutsideKey(key event.Key, run int, step string) string {
	plain := plan.Scope + "|" + key.String() + "|" + step + runMark(run)
	if plan.HashKeys {
		return hashed(plain)
	}
	return plain
}

// runMark follows a step's name, which cannot hold it. So no other key can come to the same text.
func runMark(run int) string {
	if run <= 1 {
		return ""
	}
	return "~" + strconv.Itoa(run)
}

func hashed(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:16])
}

// undoKey follows the form of the stored key, and not today's setting.
func undoKey(key string) string {
	if _, err := hex.DecodeString(key); err == nil {
		return hashed(key + "|undo")
	}
	return key + "|undo"
}
