package entry

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/onceward/onceward/retry"
)

// This file has the rules by which an entry ends. If its consumer has a Finish, that takes two
// transactions: one stores the outcome, and the other runs Finish and records the entry.

// FinishLane is the lane of entries that wait for their consumer's Finish.
const FinishLane = "finish"

// Finish is an outcome that is decided, and how the consumer's Finish has fared with it. It is stored as JSON.
type Finish struct {
	Outcome Outcome `json:"outcome"`
	// Reason moves to the entry when that is recorded.
	Reason string `json:"reason,omitempty"`
	// BudgetFrom is how many of the Attempts were made before a person last renewed the budget.
	Attempts   int `json:"attempts,omitempty"`
	BudgetFrom int `json:"budget_from,omitempty"`
	// Confirmed is a person's word that Finish has left nothing, although the entry may have parted from its writes.
	Confirmed bool `json:"confirmed,omitempty"`
}

// Decided returns the entry's outcome, whether or not Finish has run, or "" if it has none yet.
func (e *Entry) Decided() Outcome {
	if e.Finish != nil {
		return e.Finish.Outcome
	}
	return e.Outcome
}

// end decides e's outcome, which only a person's mend can change afterwards.
func (s *Snapshot) end(e *Entry, outcome Outcome, destination, reason string) {
	s.flagUnheard(e, outcome)
	if outcome != Succeeded && e.stands() {
		s.endBesideSuccess(e, outcome, reason)
		return
	}
	s.flagForgottenRun(e, outcome)
	s.flagLateCancel(e, outcome)
	// A Finish that has dealt with one failure of this work must not give its stock back twice.
	if told := e.Mend != nil && e.Mend.Told && outcome != Succeeded; told || !s.Finishes {
		s.handOver(e, outcome)
		s.record(e, outcome, destination, reason)
		return
	}
	e.clearDoubt()
	e.Finish, e.Destination = &Finish{Outcome: outcome, Reason: Text(reason)}, Text(destination)
	s.awaitFinish(e, 0, fmt.Sprintf("it ends as %s once Finish has run", outcome))
}

// record leaves e with its outcome, and nothing more to do.
func (s *Snapshot) record(e *Entry, outcome Outcome, destination, reason string) {
	e.clearDoubt()
	s.move(e, Recorded, reason)
	e.Outcome, e.Destination = outcome, Text(destination)
	s.correct(s.Request(e))
}

func (e *Entry) clearDoubt() {
	if e.Progress != nil {
		e.Progress.RestoredAt, e.Commit = time.Time{}, ""
	}
}

// awaitFinish keeps e's place in its queues, so Finish runs after the entries before it and before those behind it.
func (s *Snapshot) awaitFinish(e *Entry, wait time.Duration, reason string) {
	s.schedule(e, Finishing, FinishLane, wait, reason)
	e.Scheduled = s.first(e)
}

// NeedsFinish reports whether Finish is to be called for e, whose turn it is. It never is in the
// transaction that decides the outcome.
func (e *Entry) NeedsFinish() bool { return e.State == Finishing && e.StoredState == Finishing }

// MayFinish is [Entry.NeedsFinish], unless Finish may have run already. It has then moved e on.
func (s *Snapshot) MayFinish(e *Entry) bool { return e.NeedsFinish() && !s.doubtFinish(e) }

// ConcludeFinish counts a call of Finish, and records e if that succeeded. jitter is from 0 to 1.
func (s *Snapshot) ConcludeFinish(e *Entry, a Attempt, policy retry.Policy, jitter float64) {
	if s.giveWay(e, a) {
		return
	}
	f := e.Finish
	f.Attempts++
	line := Happening{Kind: HappeningFinish, Number: f.Attempts, Duration: a.Took, Commit: retry.Committed, Reason: "it succeeded"}
	if a.Err == nil {
		s.finish(e)
		s.log(e, line)
		return
	}
	failure := retry.Classify(a.Err)
	line.Class, line.Commit, line.Reason = failure.Class, retry.NotCommitted, a.Err.Error()
	failed := fmt.Sprintf("the outcome is %s, and Finish failed: ", f.Outcome)
	if wait, final := backOff(failure, policy, f.Attempts, f.BudgetFrom, jitter); final == "" {
		s.awaitFinish(e, wait, failed+line.Reason)
	} else {
		s.escalate(e, failed+final)
	}
	s.log(e, line)
}

// finish records an entry whose Finish has run.
func (s *Snapshot) finish(e *Entry) {
	f := e.Finish
	s.handOver(e, f.Outcome)
	s.record(e, f.Outcome, e.Destination, f.Reason)
	f.Reason = ""
}

// retryFinish is the one decision that a person can make once the outcome is decided.
func (s *Snapshot) retryFinish(e *Entry, d Decision, said string) error {
	if d.Choice != ChoseRetry {
		return NotAllowed("its outcome is %s and cannot change; only Finish failed, so mend that and choose retry", e.Finish.Outcome)
	}
	e.Finish.BudgetFrom = e.Finish.Attempts
	s.awaitFinish(e, 0, said)
	return nil
}

// ruling tells a person where their order left e.
func (e *Entry) ruling(caveat string) Ruling {
	if e.State == Finishing {
		caveat = cmp.Or(caveat, fmt.Sprintf("it ends as %s once a worker has run the consumer's Finish", e.Finish.Outcome))
	}
	if e.Mend != nil && e.Mend.Reverted {
		caveat = strings.TrimSpace(fmt.Sprintf("run %d stands, so the entry still counts as a success. %s", e.Mend.Stands, caveat))
	}
	return Ruling{e.State, e.Outcome, caveat}
}
