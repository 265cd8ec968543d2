package entry

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward/retry"
)

// UndoAttempts is how often a compensation is tried if it has no policy of its own, or fails persistently.
const UndoAttempts = 2

// Move is what an entry does next. With an Action it is a call. Without one it is an end, and an
// end without an outcome is a review.
type Move struct {
	Action     Action
	Step       *Step
	checkpoint *Checkpoint
	notBefore  time.Time

	outcome Outcome
	reason  string
}

// next works out an entry's next move, and brings its progress up to date with what it concludes. It is asked
// again just before every call, since time alone can change the answer.
func (plan *Plan) next(e *Entry, n Notices, now time.Time) Move {
	p := e.Progress
	if reason := plan.obstacle(p); reason != "" {
		// A decision is then about the write that is in doubt, if there is one.
		p.Current = ""
		if i := slices.IndexFunc(p.Steps, (*Checkpoint).Unresolved); i >= 0 {
			p.Current = p.Steps[i].Name
		}
		return Move{reason: reason}
	}
	for p.Undoing == "" {
		step, cp := plan.current(p)
		switch {
		case step == nil && n.cancels(p):
			p.Undoing = StepText(n.Cancel)
			continue
		case step == nil && n.Cancel != "":
			return Move{outcome: Succeeded, reason: fmt.Sprintf("a cancel came too late, since step %s has no compensation", p.lasting().Name)}
		case step == nil:
			return Move{outcome: Succeeded}
		}
		plan.doubtStep(e, step, cp)
		if contradiction := p.hear(cp, n.signalsFor(cp.Name)); contradiction != "" {
			return Move{reason: contradiction}
		}
		if cp.Done {
			continue
		}
		// After a restore a read still runs, since the writes behind it have yet to be looked up.
		cancelled := n.cancels(p) && (cp.Writes || p.RestoredAt.IsZero())
		decision := plan.decide(p, step, cp, cancelled, now)
		cp.Commit = decision.Commit
		if cp.Commit == retry.NotCommitted {
			cp.InDoubt = 0
		}
		if cancelled && decision.Action != retry.Record && !cp.Unresolved() {
			p.Undoing = StepText(n.Cancel)
			continue
		}
		m := Move{Step: step, checkpoint: cp, reason: explain(cp, decision.Reason)}
		switch decision.Action {
		case retry.Record:
			finishStep(p, cp)
			continue
		case retry.Retry:
			m.Action, m.notBefore = LaterCall, cp.NotBefore
			if cp.Attempts == cp.BudgetFrom {
				m.Action = FirstCall
			}
		case retry.LookUp:
			m.Action, m.notBefore = LookUp, cp.Lookup.NextAt
		case retry.GiveUp:
			if slices.ContainsFunc(p.Steps, (*Checkpoint).standing) {
				p.Undoing = m.reason
				continue
			}
			if cp.Failure.Rejected {
				m.outcome = Rejected
			}
		case retry.Escalate:
		}
		return m
	}
	m := plan.nextUndo(p, now)
	if m.outcome == Compensated && n.Cancel != "" && !p.GivenUp {
		m.outcome, m.reason = Cancelled, n.Cancel
	}
	return m
}

// obstacle says why the entry cannot go on by itself, whatever its steps' states.
func (plan *Plan) obstacle(p *Progress) string {
	for _, cp := range p.Steps {
		switch {
		case cp.LateSuccess && !cp.Done && cp.Commit == retry.NotCommitted:
			cp.Commit = retry.MaybeCommitted
			return fmt.Sprintf("step %s was taken to have had no effect, but a worker that had lost its lease saw it succeed", cp.Name)
		case plan.Step(cp.Name) == nil && !p.GivenUp && (cp.Unresolved() || cp.Done && !cp.Undone):
			return fmt.Sprintf("step %s was run, and this version of the effect does not have it", cp.Name)
		}
	}
	return ""
}

// canProveAbsent reports whether a settled lookup that finds nothing is to be believed.
func canProveAbsent(step *Step, cp *Checkpoint) bool {
	return step.Authoritative && !cp.Acknowledged && !cp.LateSuccess
}

// current returns the step to work on. One in doubt comes before any that a deploy put ahead of it.
func (plan *Plan) current(p *Progress) (step *Step, cp *Checkpoint) {
	left := 0
	for i := range plan.Steps {
		stored := p.Step(plan.Steps[i].Name)
		if stored != nil && stored.Done {
			continue
		}
		left++
		if step == nil || stored != nil && stored.Unresolved() {
			step, cp = &plan.Steps[i], stored
		}
	}
	if step == nil {
		return nil, nil
	}
	if cp == nil {
		cp = &Checkpoint{Name: step.Name}
		p.Steps = append(p.Steps, cp)
	}
	// A step that was ever a write stays one, whatever a deploy calls it.
	cp.Writes = cp.Writes || step.RepeatSafety != retry.ReadOnly
	cp.Undoable, cp.Last, p.Current = step.CanCompensate, left == 1, step.Name
	return step, cp
}

func (plan *Plan) decide(p *Progress, step *Step, cp *Checkpoint, cancelled bool, now time.Time) retry.Decision {
	if cp.Accepted {
		return plan.decideAccepted(p, step, cp, now)
	}
	ends := later(now, cp.NotBefore).Add(step.Retry.Timeout)
	inTime := p.Deadline.IsZero() || !ends.After(p.Deadline)
	spent := cp.Attempts - cp.BudgetFrom
	if spent == 0 && !cp.Failure.Rejected {
		if !inTime {
			return retry.Decision{Action: retry.GiveUp, Commit: retry.NotCommitted, Reason: "no time is left before the deadline"}
		}
		return retry.Decision{Action: retry.Retry, Commit: retry.NotCommitted, Reason: "it is next"}
	}
	safety := step.RepeatSafety
	if safety == retry.ReadOnly && cp.Writes {
		safety = retry.NonIdempotent
	}
	return retry.Decide(retry.Situation{
		RepeatSafety: safety, Risk: step.Risk, Commit: cp.Commit, Repeats: cp.Failure.Repeats,
		Failure: retry.Failure{
			Class: cp.Failure.Class, NotSent: cp.Failure.NotSent, Rejected: cp.Failure.Rejected, ForReview: cp.Failure.ForReview,
		},
		BudgetLeft: inTime && !cp.OneMore && spent < step.Retry.Attempts,
		Forgotten:  step.Remembers > 0 && ends.After(cp.FirstCall.Add(step.Remembers)),
		CanLookUp:  step.CanLookUp, Authoritative: canProveAbsent(step, cp), Verify: step.Verify,
		Lookup: cp.Lookup.Answer, Settled: cp.Lookup.Settled, Overdue: !p.Deadline.IsZero() && !now.Before(p.Deadline),
		Inconclusive: cp.Lookup.Inconclusive, Cancelled: cancelled,
	})
}

// finishStep moves the step to the end, so that compensation runs in reverse order of finishing.
func finishStep(p *Progress, cp *Checkpoint) {
	cp.Done, cp.Failure, cp.NotBefore = true, Failure{}, time.Time{}
	cp.Commit = retry.Committed
	if cp.Accepted {
		// The wait is not charged to the steps that follow.
		p.Deadline = time.Time{}
	}
	if !cp.Writes {
		cp.Commit = retry.NotApplicable
	}
	p.Steps = append(slices.DeleteFunc(p.Steps, func(other *Checkpoint) bool { return other == cp }), cp)
}

func (plan *Plan) nextUndo(p *Progress, now time.Time) Move {
	var left []string
	for _, cp := range slices.Backward(p.Steps) {
		if !cp.standing() {
			continue
		}
		switch step := plan.Step(cp.Name); {
		case p.GivenUp && (step == nil || !step.CanCompensate || !cp.Undoable):
			left = append(left, cp.Name)
		case step == nil || !step.CanCompensate:
			return Move{reason: fmt.Sprintf("%s; step %s took effect, and has no compensation", p.Undoing, cp.Name)}
		case cp.undoFailed(step):
			return Move{reason: fmt.Sprintf("%s; step %s could not be compensated: %s", p.Undoing, cp.Name, cp.Failure.Reason)}
		case cp.UndoAttempts == 0:
			// An abandoned call could otherwise land after its compensation.
			return Move{Action: Undo, Step: step, checkpoint: cp, notBefore: p.SettlesAt(), reason: p.Undoing}
		case cp.NotBefore.Sub(now) > plan.Deadline:
			// The entry's own deadline is no bound here, since its passing may be why the steps are undone.
			return Move{reason: fmt.Sprintf("%s; step %s could not be compensated: %s; the wait for another try is longer than the deadline of %v",
				p.Undoing, cp.Name, cp.Failure.Reason, plan.Deadline)}
		default:
			return Move{Action: Undo, Step: step, checkpoint: cp, notBefore: cp.NotBefore, reason: p.Undoing}
		}
	}
	if len(left) > 0 {
		return Move{outcome: Failed, reason: fmt.Sprintf("%s; not compensated: %s", p.Undoing, strings.Join(left, ", "))}
	}
	return Move{outcome: Compensated, reason: p.Undoing}
}

// undoFailed reports that the step's compensation is not to be tried again. A person's retry clears the failure.
func (cp *Checkpoint) undoFailed(step *Step) bool {
	limit := step.CompensateRetry.Attempts
	if cp.Failure.Class == retry.ClassPersistent {
		limit = min(limit, UndoAttempts)
	}
	return cp.UndoAttempts > 0 && cp.Failure != Failure{} && (cp.UndoAttempts >= limit || cp.Failure.ForReview)
}

func explain(cp *Checkpoint, conclusion string) string {
	// A failed lookup's detail says how to mend it, so it is told beside the call's own failure.
	parts := slices.DeleteFunc([]string{cp.Failure.Reason, cp.Lookup.Detail, conclusion}, func(s string) bool { return s == "" })
	return fmt.Sprintf("step %s: %s", cp.Name, strings.Join(parts, "; "))
}

func later(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

func earlier(a, b time.Time) time.Time { return slices.MinFunc([]time.Time{a, b}, time.Time.Compare) }
