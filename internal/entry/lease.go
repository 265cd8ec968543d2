package entry

import (
	"fmt"
	"slices"
	"time"

	"github.com/onceward/onceward/retry"
)

// This file has the rules by which an outside effect's call begins. conclude.go has those by which it ends.

// LookLane is the lane of entries that are due for a worker's look, and not yet for a call.
const LookLane = "look"

// Call is one call of a step, from its lease to its result.
type Call struct {
	Action Action
	Step   *Step
	// OutsideKey is what the call is sent under.
	OutsideKey string
	// Fence is the entry's when the call began. If that has changed, the lease was lost.
	Fence int
	// leaseEnd and settlesAt are the step's when the call began.
	leaseEnd, settlesAt time.Time
	// Run is the entry's run that the call is made for.
	Run int
	// Number counts the step's calls of this kind, and Attempt its attempts or its compensations.
	Number, Attempt int
	// Settled says that no abandoned call could land any more when this lookup began.
	Settled bool
	// Unsent says that no earlier call of the step may have landed, so that its payload can still change.
	Unsent bool

	// The rest is what came of the call, and the worker fills it in.
	Result StepResult
	Answer retry.Answer
	// Refusal is a lookup's reason for the answer [retry.Rejected].
	Refusal string
	Err     error
	Took    time.Duration
	// Probe says that the call tested a destination whose breaker had opened.
	Probe bool
	// Jitter, from 0 to 1, spreads the wait before the next call.
	Jitter float64
}

// HasLease reports that e is still as the call left it. The fence alone does not show that, since a database
// that has lost commits gives the same ones out again.
func (c *Call) HasLease(e *Entry) bool {
	cp := e.Progress.Step(c.Step.Name)
	return e.Fence == c.Fence && e.Run() == c.Run && cp != nil && cp.LeaseEnd.Equal(c.leaseEnd) && cp.SettlesAt.Equal(c.settlesAt)
}

// Choose returns the call that e, whose turn it is, is to make now. If there is none, it leaves e where it belongs.
func (s *Snapshot) Choose(plan *Plan, e *Entry, jitter float64) (m Move, now bool) {
	if e.Finish != nil {
		return m, false
	}
	if e.State == Started {
		s.Expire(plan, e, jitter)
		return m, false
	}
	if s.skipFor(e, s.Request(e).OvertakerOf(e)) || s.askToConfirm(e) || s.holdUnbegun(e) {
		return m, false
	}
	m = s.mindLostHistory(e, s.next(plan, e))
	if m.Action == "" {
		s.follow(e, m)
		s.log(e, Happening{Kind: HappeningDecision, Step: e.Progress.Current, Reason: m.reason})
		return m, false
	}
	for q := range s.queuesOf(e) {
		if q.SettlesAt.After(later(s.Now, m.notBefore)) {
			m.notBefore, m.reason = q.SettlesAt, "an abandoned call of an earlier entry may still land"
		}
	}
	if m.notBefore.After(s.Now) {
		s.follow(e, m)
		return m, false
	}
	return m, true
}

// WaitForRoom puts e in the lane of a call that its destination has no room for. An entry that is
// already there keeps its place.
func (s *Snapshot) WaitForRoom(plan *Plan, e *Entry, m Move) {
	if !slices.Contains(plan.Lanes(m.Action, m.Step), e.Lane) {
		s.follow(e, m)
	}
}

// Lease counts the call that [Snapshot.Choose] returned, and holds e for it. The call may be made
// only once this is committed.
func (s *Snapshot) Lease(plan *Plan, e *Entry, m Move) Call {
	cp, lease := m.checkpoint, m.Step.LeaseFor(m.Action)
	line := m.Step.happening(HappeningStart)
	switch m.Action {
	case LookUp:
		s.schedule(e, cp.unresolvedState(), LookLane, lease, m.reason)
		// It has failed until it says otherwise, so the deadline also ends lookups that never come back.
		if cp.Lookup.Answer == "" || cp.Lookup.Answer == retry.Accepted {
			cp.Lookup.Answer = retry.LookupFailed
		}
		return s.callOf(e, m)
	case Undo:
		cp.UndoAttempts++
		line.Number, line.Reason = cp.UndoAttempts, "compensating"
	default:
		if cp.Key == "" {
			cp.Key, cp.FirstCall = plan.OutsideKey(e.Key, e.Run(), cp.Name), s.Now
		}
		if e.Progress.Deadline.IsZero() {
			e.Progress.Deadline = s.Now.Add(plan.Deadline)
		}
		cp.Attempts++
		e.Attempts++
		cp.Lookup = Lookup{}
		line.Number, line.Reason = cp.Attempts, "calling with key "+cp.Key
	}
	cp.LeaseEnd = s.Now.Add(lease)
	s.schedule(e, Started, LookLane, lease, fmt.Sprintf("step %s: %s", cp.Name, line.Reason))
	s.log(e, line)
	return s.callOf(e, m)
}

// Reconcile returns the lookup that could settle e's unknown write now, if there is one. It takes
// no lease. If the entry changes meanwhile, the fence makes the answer mere evidence.
func (s *Snapshot) Reconcile(plan *Plan, e *Entry, jitter float64) (lookup Call, possible bool) {
	p := e.Progress
	if e.State == Started && s.Ready(e) {
		s.Expire(plan, e, jitter)
	}
	if !p.RestoredAt.IsZero() && e.State == NeedsReconciliation {
		// A restore put it in doubt, and a worker may not have seen it yet.
		s.advance(plan, e)
	}
	step, cp := plan.Step(p.Current), p.Step(p.Current)
	if e.State == Started || step == nil || !step.CanLookUp || cp == nil || !cp.Unresolved() {
		return lookup, false
	}
	return s.callOf(e, Move{Action: LookUp, Step: step, checkpoint: cp}), true
}

func (s *Snapshot) callOf(e *Entry, m Move) Call {
	cp := m.checkpoint
	c := Call{Action: m.Action, Step: m.Step, OutsideKey: cp.Key, Fence: e.Fence, Run: e.Run(), Number: cp.Attempts, Attempt: cp.Attempts}
	c.leaseEnd, c.settlesAt = cp.LeaseEnd, cp.SettlesAt
	switch m.Action {
	case LookUp:
		c.Number, c.Settled = cp.Lookup.Count+1, !s.Now.Before(cp.SettlesAt)
	case Undo:
		c.Number, c.Attempt, c.OutsideKey = cp.UndoAttempts, cp.UndoAttempts, undoKey(cp.Key)
	default:
		c.Unsent = !cp.mayHaveLanded()
	}
	return c
}

// next is the plan's next move for e, unless a higher revision supersedes that attempt.
func (s *Snapshot) next(plan *Plan, e *Entry) Move {
	m := plan.next(e, s.Notices[e.Key], s.Now)
	if reason := s.superseded(e); m.Action.IsAttempt() && reason != "" {
		return Move{outcome: Skipped, reason: reason}
	}
	return m
}

// advance works out e's next move, and follows it.
func (s *Snapshot) advance(plan *Plan, e *Entry) { s.follow(e, s.next(plan, e)) }

// follow leaves e waiting for its next call, or ends it.
func (s *Snapshot) follow(e *Entry, m Move) {
	switch wait := later(m.notBefore, s.Now).Sub(s.Now); {
	case m.Action != "" && m.checkpoint.awaiting() && wait > 0:
		s.schedule(e, Awaiting, awaitLane, wait, m.reason)
	case m.Action != "" && m.checkpoint.Unresolved():
		s.schedule(e, m.checkpoint.unresolvedState(), m.Action.Lane(m.Step), wait, m.reason)
	case m.Action != "":
		s.schedule(e, e.Progress.waitingState(), m.Action.Lane(m.Step), wait, m.reason)
	case m.outcome == Succeeded:
		s.end(e, m.outcome, e.Progress.destination(), m.reason)
	case m.outcome != "":
		s.end(e, m.outcome, "", m.reason)
	default:
		s.escalate(e, m.reason)
	}
}
