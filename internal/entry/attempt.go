package entry

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/onceward/onceward/retry"
)

// This file has the rules for a transactional handler. Its writes commit with the entry, so its
// outcome is known, and it needs no lease. parted.go has the one exception.

// A failure that asks for a longer wait than this is shown to a person.
const maxAskedWait = 24 * time.Hour

// Attempt is how one call of a transactional handler went.
type Attempt struct {
	Destination string
	Err         error
	Took        time.Duration
}

// Troubled reports a failure that is not a rejection, which is a business's ordinary answer.
func (a Attempt) Troubled() bool { return a.Err != nil && !retry.Classify(a.Err).Rejected }

// NeedsHandler reports whether the handler is to be called for e, whose turn it is. If not, it has moved e on.
func (s *Snapshot) NeedsHandler(e *Entry) bool {
	if e.AwaitsLookup() {
		s.escalateParted(e, "the handler has no lookup")
		return false
	}
	if !e.leftNothing() {
		s.escalate(e, "an outside effect began this entry, and the consumer now has a transactional handler")
		return false
	}
	if s.skipFor(e, s.Request(e).OvertakerOf(e)) || s.endIfCancelled(e) {
		return false
	}
	reason := s.superseded(e)
	if reason != "" {
		s.end(e, Skipped, "", reason)
	}
	return reason == ""
}

// ConcludeAttempt counts an attempt, and moves e on. jitter is from 0 to 1.
func (s *Snapshot) ConcludeAttempt(e *Entry, a Attempt, policy retry.Policy, jitter float64) {
	if s.giveWay(e, a) {
		return
	}
	e.Attempts++
	line := Happening{Kind: HappeningAttempt, Number: e.Attempts, Duration: a.Took, Commit: retry.Committed, Reason: "it succeeded"}
	if a.Err == nil {
		// The handler has itself written what Finish would.
		s.record(e, Succeeded, a.Destination, "")
	} else {
		failure := retry.Classify(a.Err)
		line.Class, line.Commit, line.Reason = failure.Class, retry.NotCommitted, a.Err.Error()
		s.fail(e, failure, policy, jitter)
	}
	// Most entries end at their first attempt, and a history would only slow those down.
	if e.Attempts > 1 || a.Troubled() {
		s.log(e, line)
	}
}

// SetDestination completes a success that was concluded ahead of its call, in the same transaction.
func (s *Snapshot) SetDestination(e *Entry, destination string) { e.Destination = Text(destination) }

func (s *Snapshot) fail(e *Entry, failure retry.Failure, policy retry.Policy, jitter float64) {
	switch wait, final := backOff(failure, policy, e.Attempts, e.BudgetFrom, jitter); {
	case errors.Is(failure.Err, ErrUnseen):
		e.Commit = retry.MaybeCommitted
		s.escalateParted(e, failure.Error())
	case failure.Rejected:
		s.end(e, Rejected, "", failure.Error())
	case final == "":
		s.schedule(e, Pending, "", wait, failure.Error())
	default:
		s.escalate(e, final)
	}
}

// backOff returns the wait before code that failed in a transaction runs again, or else the reason why it does not.
func backOff(failure retry.Failure, policy retry.Policy, attempts, budgetFrom int, jitter float64) (wait time.Duration, final string) {
	wait, inBudget := policy.Wait(attempts-budgetFrom, jitter)
	switch reason := failure.Error(); {
	case failure.Class == retry.ClassPersistent, failure.ForReview:
		return 0, cmp.Or(reason, "it failed with no reason given")
	case failure.After > maxAskedWait:
		return 0, fmt.Sprintf("%s; it asked to wait %v, which is over a day", reason, failure.After)
	case !inBudget:
		return 0, fmt.Sprintf("gave up after attempt %d: %s", attempts, reason)
	}
	return max(wait, failure.After), ""
}
