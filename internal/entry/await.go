package entry

import (
	"cmp"
	"time"

	"github.com/onceward/onceward/retry"
)

// This file has the rules for a write that its destination has accepted, and not yet carried out.
// Such a write is never sent again. A signal, a lookup or a person ends its wait.

// awaitLane is the lane of entries that wait for a signal. No breaker holds it back.
const awaitLane = "await"

// accept notes that the destination has the write, and has yet to carry it out.
func (p *Progress) accept(cp *Checkpoint, result StepResult) {
	if !cp.Accepted {
		// The wait may be longer than the deadline, which therefore begins anew at its limit.
		p.Deadline = time.Time{}
	}
	cp.keep(result)
	cp.Writes, cp.Accepted, cp.Acknowledged, cp.Commit, cp.Failure = true, true, true, retry.MaybeCommitted, Failure{}
}

// keep takes the parts of a result that are set, which are newer than what the step has.
func (cp *Checkpoint) keep(result StepResult) {
	cp.Destination = cmp.Or(StepText(result.Destination), cp.Destination)
	if result.Data != nil {
		cp.Data = result.Data
	}
}

// reject notes the destination's last word that the write will not be carried out.
func (cp *Checkpoint) reject(reason string) {
	// A person may have the step sent again, and this write's result must not pass for that one's.
	cp.Accepted, cp.Commit, cp.Destination, cp.Data = false, retry.NotCommitted, "", nil
	if cp.Lookup.Answer == retry.Accepted {
		cp.Lookup.Answer = ""
	}
	cp.Failure = Failure{Reason: StepText(reason), Class: retry.ClassPersistent, Rejected: true}
}

// awaiting reports that the latest word of the write is that it is accepted.
func (cp *Checkpoint) awaiting() bool {
	return cp.Accepted && cp.Unresolved() && (cp.Lookup.Answer == "" || cp.Lookup.Answer == retry.Accepted)
}

// unresolvedState is the state of an entry that waits to learn what became of this write.
func (cp *Checkpoint) unresolvedState() State {
	if cp.awaiting() {
		return Awaiting
	}
	return NeedsReconciliation
}

// decideAccepted takes the place of [retry.Decide] for an accepted write. Its next lookup is at the limit of its wait.
func (plan *Plan) decideAccepted(p *Progress, step *Step, cp *Checkpoint, now time.Time) retry.Decision {
	if p.Deadline.IsZero() {
		if cp.Lookup.NextAt.IsZero() && !step.CanLookUp {
			// A person has asked for another wait.
			cp.Lookup.NextAt = now.Add(step.Await)
		}
		p.Deadline = later(now, cp.Lookup.NextAt).Add(plan.Deadline)
	}
	d := retry.Decision{Action: retry.Escalate, Commit: retry.MaybeCommitted}
	switch lookup := cp.Lookup; {
	case lookup.Answer == retry.Present:
		return retry.Decision{Action: retry.Record, Commit: retry.Committed, Reason: "the lookup found it"}
	case lookup.Answer == retry.Mismatch:
		d.Reason = "it was accepted, and the lookup found other content, or more than one"
	case !step.CanLookUp && !now.Before(lookup.NextAt):
		d.Reason = "it was accepted, no signal came in time, and there is no lookup"
	case lookup.Answer == retry.Absent && lookup.Settled:
		d.Reason = "it was accepted, but the lookup does not find it"
	case !now.Before(p.Deadline) && (!cp.awaiting() || lookup.NextAt.After(p.Deadline)):
		// An earlier "not final" may be long out of date, so the last lookup is at the deadline.
		d.Reason = "it was accepted, and neither a signal nor a lookup made that final before the deadline"
	case cp.awaiting():
		d.Action, d.Reason = retry.LookUp, "it was accepted, and waits for a signal"
	default:
		d.Action, d.Reason = retry.LookUp, "it was accepted, and the last lookup did not show it"
	}
	return d
}

// NoteLate gives e's steps what workers saw after they had lost their leases, which is kept in the history.
func (e *Entry) NoteLate(succeeded, accepted []string) {
	p := e.Progress
	for _, step := range succeeded {
		if cp := p.Step(step); cp != nil {
			cp.LateSuccess = true
		}
	}
	for _, step := range accepted {
		cp := p.Step(step)
		if cp == nil || cp.Done || cp.Accepted || cp.Commit == retry.Committed || cp.Failure.Rejected || p.Undoing != "" || e.Decided() != "" {
			continue
		}
		cp.Lookup = Lookup{}
		p.accept(cp, StepResult{})
	}
}
