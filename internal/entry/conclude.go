package entry

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/onceward/onceward/retry"
)

// Lookups have no budget to end them, so they keep this distance whatever the policy's waits.
const minLookupWait = 50 * time.Millisecond

var (
	errLeaseExpired = errors.New("its lease ran out with no result; the worker may have died")
	errAcceptedRead = &retry.Failure{
		Err:   errors.New("it was reported as accepted, and a read has nothing to await; declare the step a write"),
		Class: retry.ClassPersistent, ForReview: true,
	}
)

// Conclude records a call's result, if its lease still holds, and moves the entry on. It returns the
// reason for a review, if the lease was lost and the entry does not account for the write.
func (s *Snapshot) Conclude(plan *Plan, e *Entry, c *Call) (lateWrite string) {
	if c.isAcceptedRead() {
		// A cancel may have been told that no write is under way.
		c.Result, c.Err = StepResult{}, errAcceptedRead
	}
	line := c.happening()
	if line.Commit == retry.NotFinal {
		s.Uses = append(s.Uses, FeatureAwait)
	}
	if !c.HasLease(e) {
		return s.keepLate(e, c, line)
	}
	cp := e.Progress.Step(c.Step.Name)
	wasAccepted := cp.Accepted
	if c.Action == LookUp {
		noteLookup(e.Progress, cp, c, s.Now)
	} else {
		noteCall(e.Progress, cp, c, s.Now)
	}
	if e.State == NeedsReview {
		s.reconsider(plan, e, c, cp, wasAccepted)
	} else {
		s.advance(plan, e)
	}
	if c.Action == LookUp && cp.Commit == retry.NotCommitted {
		line.Commit = cp.Commit
	}
	if c.Err != nil && c.Action != LookUp && e.Reason != "" {
		line.Reason = e.Reason
	}
	s.log(e, line)
	return ""
}

func (c *Call) isAcceptedRead() bool {
	return c.Err == nil && c.Result.Accepted && c.Step.RepeatSafety == retry.ReadOnly
}

// MayEscalate reports a result that could itself send its entry to review.
func (c *Call) MayEscalate() bool {
	return c.Err != nil || c.isAcceptedRead() || c.Action == LookUp && c.Answer != retry.Present
}

// reconsider applies a lookup to an entry that a person owns. It may settle the doubt, but only
// the person can allow another attempt.
func (s *Snapshot) reconsider(plan *Plan, e *Entry, c *Call, cp *Checkpoint, wasAccepted bool) {
	switch {
	case c.Answer == retry.Present:
		s.closeReview(e, ResolvedPresent)
		e.Progress.Deadline = time.Time{}
		s.advance(plan, e)
	case c.Answer == retry.Rejected && !cp.Unresolved(), cp.Accepted && !wasAccepted:
		s.closeReview(e, ResolvedAnswered)
		s.advance(plan, e)
	case c.Answer == retry.Absent && c.Settled && canProveAbsent(c.Step, cp):
		cp.Commit, cp.InDoubt = retry.NotCommitted, 0
		s.closeReview(e, ResolvedAbsent)
		if s.Notices[e.Key].cancels(e.Progress) {
			s.advance(plan, e)
		} else {
			s.escalate(e, explain(cp, "it had no effect"))
		}
	case c.Answer == retry.Mismatch:
		// Something was there, so no later lookup can prove that nothing happened.
		s.touch(e)
	}
}

// Expire ends an attempt whose worker never came back. Nothing is known of its call.
func (s *Snapshot) Expire(plan *Plan, e *Entry, jitter float64) {
	line := Happening{Kind: HappeningAttempt}
	for _, cp := range e.Progress.Steps {
		if cp.LeaseEnd.IsZero() {
			continue
		}
		c := &Call{Action: LaterCall, Number: cp.Attempts, Err: errLeaseExpired, Step: plan.Step(cp.Name), Jitter: jitter}
		if cp.Done {
			c.Action, c.Number = Undo, cp.UndoAttempts
		}
		if c.Step == nil {
			// The plan sends it to review, and a person waits for it to settle.
			c.Step = &Step{Name: cp.Name, Retry: retry.Patient(), CompensateRetry: retry.Patient(), Settle: plan.Steps[0].Settle}
		}
		if cp.Writes && c.Step.RepeatSafety == retry.ReadOnly {
			// It was a write when it began, whatever a deploy has called it since.
			c.Step = new(*c.Step)
			c.Step.RepeatSafety = retry.NonIdempotent
		}
		noteCall(e.Progress, cp, c, cp.LeaseEnd)
		line = c.happening()
	}
	s.advance(plan, e)
	line.Reason = cmp.Or(e.Reason, line.Reason)
	s.log(e, line)
}

// noteCall puts the result of an attempt or a compensation, which ended by then, in its step.
func noteCall(p *Progress, cp *Checkpoint, c *Call, ended time.Time) {
	cp.LeaseEnd = time.Time{}
	switch {
	case c.Err == nil && c.Action == Undo:
		cp.Undone, cp.Failure = true, Failure{}
		return
	case c.Err == nil && c.Result.Accepted:
		p.accept(cp, c.Result)
		cp.Answered, cp.Lookup.NextAt, cp.SettlesAt = c.Number, ended.Add(c.Step.Await), ended.Add(c.Step.Settle)
		return
	case c.Err == nil:
		cp.Commit, cp.Acknowledged, cp.Answered, cp.Failure = retry.Committed, true, c.Number, Failure{}
		cp.Destination, cp.Data, cp.Accepted = StepText(c.Result.Destination), c.Result.Data, false
		if c.Step.Verify {
			cp.SettlesAt = ended.Add(c.Step.Settle)
		}
		return
	}

	failure := retry.Classify(c.Err)
	latest := Failure{
		Reason: StepText(c.Err.Error()), Class: failure.Class, Repeats: 1,
		NotSent: failure.NotSent, Rejected: failure.Rejected, ForReview: failure.ForReview,
	}
	if latest.Reason == cp.Failure.Reason {
		latest.Repeats += cp.Failure.Repeats
	}
	cp.Failure = latest
	spent := cp.Attempts - cp.BudgetFrom
	if c.Action == Undo {
		spent = cp.UndoAttempts
	} else {
		cp.Commit = cp.Commit.Then(c.commit())
	}
	if c.wasFreeProbe(failure) {
		cp.BudgetFrom++
	}
	cp.NotBefore = ended.Add(max(c.backoff(spent), failure.After))
	if c.commit() == retry.MaybeCommitted {
		cp.InDoubt++
		cp.SettlesAt = ended.Add(c.Step.Settle)
	}
}

// wasFreeProbe reports a call that only found the destination still down. If it cost an attempt,
// a long outage would send every entry of a quiet consumer to review. The deadline still holds.
func (c *Call) wasFreeProbe(failure retry.Failure) bool {
	return c.Probe && c.Action != Undo && failure.Class == retry.ClassTransient && !failure.OfPayload &&
		c.commit() != retry.MaybeCommitted && c.commit() != retry.Committed && (failure.NotSent || c.Step.Risk != retry.High)
}

func noteLookup(p *Progress, cp *Checkpoint, c *Call, now time.Time) {
	wait := max(c.backoff(c.Number), minLookupWait, retry.Classify(c.Err).After)
	if c.Answer == retry.Accepted {
		wait = c.Step.Await
		p.accept(cp, c.Result)
	}
	cp.Lookup = Lookup{Answer: c.Answer, Settled: c.Settled, Count: c.Number, NextAt: now.Add(wait)}
	cp.LookupVetted = true
	if p.Deadline.After(now) {
		cp.Lookup.NextAt = earlier(cp.Lookup.NextAt, p.Deadline)
	}
	switch c.Answer {
	case retry.Present:
		cp.noteLanded()
		returned := StepResult{Destination: cp.Destination, Data: cp.Data}
		cp.keep(c.Result)
		if !cp.Accepted {
			// What the call itself returned, if that was final, is the better record.
			cp.keep(returned)
		}
	case retry.Accepted:
	case retry.Rejected:
		noteRejection(cp, c)
	case retry.Absent:
		cp.Lookup.NextAt = earlier(cp.Lookup.NextAt, cp.SettlesAt)
	case retry.LookupFailed:
		cp.Lookup.Detail, cp.Lookup.Inconclusive = StepText(c.Err.Error()), retry.Classify(c.Err).Inconclusive
		if cp.Lookup.Inconclusive {
			cp.Lookup.NextAt = earlier(cp.Lookup.NextAt, cp.SettlesAt)
		}
	case retry.Mismatch:
		cp.Acknowledged = true
	}
}

// noteLanded takes word that the write is at its destination. If only one call could have made it, nothing is left to wait for.
func (cp *Checkpoint) noteLanded() {
	if cp.Commit != retry.Committed && cp.Answered == 0 && cp.InDoubt == 1 {
		cp.InDoubt = 0
	}
}

// noteRejection believes a lookup that finds the write refused, unless it was seen to succeed or another call may still land.
func noteRejection(cp *Checkpoint, c *Call) {
	switch {
	case cp.LateSuccess || cp.Acknowledged && !cp.Accepted:
		cp.Lookup.Answer = retry.Mismatch
	case c.Settled || cp.Attempts == 1 && !cp.Forgotten:
		cp.reject(signed("the lookup found it rejected", "", c.Refusal))
	default:
		cp.Lookup.NextAt = earlier(cp.Lookup.NextAt, cp.SettlesAt)
	}
}

// backoff returns the policy's wait. Whether the budget allows another call is for the plan to say.
func (c *Call) backoff(failed int) time.Duration {
	endless := c.Step.PolicyFor(c.Action)
	endless.Attempts = math.MaxInt
	wait, _ := endless.Wait(failed, c.Jitter)
	return wait
}

// commit says what this call alone did.
func (c *Call) commit() retry.Commit {
	switch {
	case c.Err == nil && c.Result.Accepted:
		return retry.NotFinal
	case c.Step.RepeatSafety == retry.ReadOnly:
		return retry.NotApplicable
	case c.Err == nil:
		return retry.Committed
	}
	if commit := retry.Classify(c.Err).Commit; commit == retry.NotCommitted || commit == retry.Committed {
		return commit
	}
	return retry.MaybeCommitted
}

func (c *Call) happening() Happening {
	line := c.Step.happening(HappeningAttempt)
	line.Number, line.Duration, line.Commit, line.Reason = c.Number, c.Took, c.commit(), "it succeeded"
	switch c.Action {
	case Undo:
		line.Kind = HappeningCompensation
	case LookUp:
		line.Kind, line.Commit, line.Reason = HappeningLookup, retry.MaybeCommitted, string(c.Answer)
		line.Commit = cmp.Or(map[retry.Answer]retry.Commit{retry.Present: retry.Committed, retry.Accepted: retry.NotFinal}[c.Answer], line.Commit)
	default:
		if line.Commit == retry.NotFinal {
			line.Reason = "it was accepted"
		}
	}
	if c.Err != nil {
		line.Class, line.Reason = retry.Classify(c.Err).Class, c.Err.Error()
	} else if c.Result.Destination != "" {
		line.Reason += ": " + c.Result.Destination
	}
	return line
}

// keepLate keeps the result of a call that lost its lease as evidence, and changes nothing of the
// entry. It shows a person a write that the entry does not account for, once for each call.
func (s *Snapshot) keepLate(e *Entry, c *Call, line Happening) (reason string) {
	line.Kind, line.Reason = HappeningLate, string(line.Kind)+": "+line.Reason
	if c.Action == Undo {
		// Only a late write counts as evidence that the step took effect.
		line.Commit = ""
	}
	saw := ""
	if cp := e.Progress.Step(c.Step.Name); line.Commit == retry.Committed {
		saw = "succeed"
	} else if line.Commit == retry.NotFinal && (cp == nil || !cp.Failure.Rejected || c.Run != e.Run()) {
		saw = "accepted"
	}
	if c.Run != e.Run() {
		line.Commit, line.Reason = "", fmt.Sprintf("run %d: %s", c.Run, line.Reason)
	}
	s.log(e, line)
	if clash := clashOf(e, c); saw != "" && clash != "" {
		reason = fmt.Sprintf("a worker that had lost its lease saw step %s %s, and %s", c.Step.Name, saw, clash)
		digest := sha256.Sum256(fmt.Appendf(nil, "late\x00%s\x00%s %d%s", e.Key, c.Action.Lane(c.Step), c.Number, runMark(c.Run)))
		s.Flag(Finding{Arrival: e.arrival(), Kind: ReviewLate, Reason: reason, Digest: digest[:]})
	}
	return reason
}

// clashOf says why the entry does not account for the call's success, or is empty if it does or yet may.
func clashOf(e *Entry, c *Call) string {
	switch {
	case c.Run == e.Run():
	case e.Mend == nil || c.Run > e.Mend.Run:
		return fmt.Sprintf("the ledger has lost the order for its run %d", c.Run)
	case c.Run == e.Mend.Stands:
		return ""
	default:
		return fmt.Sprintf("its run %d has been put aside", c.Run)
	}
	cp := e.Progress.Step(c.Step.Name)
	closed := e.Decided() != "" && e.Decided() != Succeeded
	switch {
	case closed && (cp == nil || !cp.Done), cp != nil && !cp.Done && !cp.Unresolved():
		return "it was taken to have had no effect"
	case cp == nil, c.Action == LookUp:
		return ""
	case cp.Answered == c.Number:
		// This very result was recorded, by a commit whose reply was lost.
		return ""
	case cp.UndoAttempts > 0:
		return "it may have landed after its compensation"
	case cp.Attempts > c.Number && c.Step.RepeatSafety == retry.NonIdempotent:
		return "it was sent again, so it may have taken effect twice"
	}
	return ""
}
