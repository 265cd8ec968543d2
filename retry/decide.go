package retry

import "cmp"

// Safety says whether a step may be repeated. The zero value counts as [NonIdempotent].
type Safety string

const (
	// ReadOnly changes nothing.
	ReadOnly Safety = "READ_ONLY"
	// Idempotent leaves the same state however often it is done.
	Idempotent Safety = "IDEMPOTENT"
	// Deduplicated is done once by a destination that remembers keys.
	Deduplicated Safety = "DEDUPLICATED"
	// NonIdempotent takes effect each time.
	NonIdempotent Safety = "NON_IDEMPOTENT"
)

// Risk says what it costs to be wrong about a step. The zero value counts as [Medium].
type Risk string

const (
	// Low lets a step that is safe to repeat do so without looking first.
	Low Risk = "LOW"
	// Medium looks first, if it can.
	Medium Risk = "MEDIUM"
	// High needs a person for another attempt, once one may have reached the destination.
	High Risk = "HIGH"
)

// Answer is what a lookup found.
type Answer string

const (
	// Present is there once, and its content matches or is not reported.
	Present Answer = "PRESENT"
	// Mismatch is there with other content, or more than once.
	Mismatch Answer = "MISMATCH"
	// Absent is not there, for now.
	Absent Answer = "ABSENT"
	// Accepted is there, and is not final: the destination has yet to carry it out or refuse it.
	Accepted Answer = "ACCEPTED"
	// Rejected is there, and was refused for good.
	Rejected Answer = "REJECTED"
	// LookupFailed found out nothing.
	LookupFailed Answer = "FAILED"
)

// maxRepeats is how often a failure of unknown class may come back unchanged.
const maxRepeats = 3

// Situation is all that is known about a step that has been attempted.
type Situation struct {
	RepeatSafety Safety
	Risk         Risk
	// Commit covers every attempt so far; see [Commit.Then].
	Commit Commit
	// Failure is the latest attempt's, and Repeats counts how often in a row it has been the same.
	Failure Failure
	Repeats int
	// BudgetLeft means that an attempt remains, and could finish before the deadline.
	BudgetLeft bool
	// Forgotten means that a deduplicating destination may no longer remember the key.
	Forgotten bool
	// Cancelled means that the work was withdrawn, so that not even a write that is safe to repeat is sent.
	Cancelled bool

	// CanLookUp, Authoritative and Verify are as the step declares them.
	CanLookUp, Authoritative, Verify bool
	// Lookup is the latest answer since the latest attempt, or empty.
	Lookup Answer
	// Inconclusive means that this lookup failed as [Failure.Inconclusive] describes.
	Inconclusive bool
	// Settled means that this lookup began after every abandoned call could have landed.
	Settled bool
	// Overdue means that the recovery deadline has passed.
	Overdue bool
}

// Action is what to do next with a step.
type Action string

const (
	// Retry makes another attempt, with the same key.
	Retry Action = "RETRY"
	// Record finishes the step.
	Record Action = "RECORD"
	// LookUp asks the destination.
	LookUp Action = "LOOK_UP"
	// GiveUp ends a step that is known to have had no effect. The steps before it are compensated.
	GiveUp Action = "GIVE_UP"
	// Escalate hands the entry to a person as it stands.
	Escalate Action = "ESCALATE"
)

// Decision is an action, its reason, and the step's commit state in the light of the lookup.
type Decision struct {
	Action Action
	Commit Commit
	Reason string
}

// Then returns the commit state after one more attempt. Unknown sticks: an attempt that was
// refused says nothing about an earlier one.
func (c Commit) Then(next Commit) Commit {
	if c == Committed || c == MaybeCommitted && next != Committed {
		return c
	}
	return next
}

// Decide says what to do next. It never chooses [Retry] for a write that may have happened,
// unless that write is safe to repeat.
func Decide(s Situation) Decision {
	switch {
	case s.Lookup == Present:
		return Decision{Record, Committed, "the lookup found it"}
	case s.Lookup == Mismatch:
		return Decision{Escalate, MaybeCommitted, "the lookup found other content, or more than one"}
	case s.Lookup == Accepted:
		return Decision{LookUp, MaybeCommitted, "it was accepted, and is not final"}
	case s.Commit == Committed:
		return s.afterSuccess()
	case s.RepeatSafety == ReadOnly:
		return s.withNoEffect(NotApplicable)
	case s.Commit == NotCommitted, s.Lookup == Absent && s.Settled && s.Authoritative:
		return s.withNoEffect(NotCommitted)
	}
	action, reason := s.inDoubt()
	return Decision{action, MaybeCommitted, reason}
}

func (s Situation) afterSuccess() Decision {
	switch {
	case !s.Verify || !s.CanLookUp:
		return Decision{Record, Committed, "it succeeded"}
	case s.Lookup == Absent && s.Settled:
		return Decision{Escalate, MaybeCommitted, "the destination reported success, but the lookup does not find it"}
	case s.Inconclusive && s.Settled:
		return Decision{Escalate, MaybeCommitted, "the destination reported success, and the lookup cannot confirm it"}
	case s.Lookup != "" && s.Overdue:
		return Decision{Escalate, MaybeCommitted, "the destination reported success, and no lookup confirmed it before the deadline"}
	}
	return Decision{LookUp, Committed, "the success is to be verified"}
}

func (s Situation) withNoEffect(commit Commit) Decision {
	switch {
	case s.Cancelled:
		return Decision{GiveUp, commit, "it was cancelled"}
	case s.Failure.ForReview:
		return Decision{Escalate, commit, "it needs a person"}
	case s.Failure.Rejected:
		return Decision{GiveUp, commit, "it was refused"}
	case s.Failure.Class == ClassPersistent:
		return Decision{GiveUp, commit, "another attempt would not help"}
	case s.stuck():
		return Decision{Escalate, commit, "it failed three times in the same unexplained way"}
	case !s.BudgetLeft:
		return Decision{GiveUp, commit, "no attempts or time are left"}
	case s.Risk == High && !s.Failure.NotSent:
		return Decision{Escalate, commit, "the risk is high, and an attempt reached the destination"}
	}
	return Decision{Retry, commit, "it had no effect"}
}

func (s Situation) stuck() bool {
	return cmp.Or(s.Failure.Class, ClassUnknown) == ClassUnknown && s.Repeats >= maxRepeats
}

// whyNotRepeat is empty if a write that may have happened can be sent again.
func (s Situation) whyNotRepeat() string {
	switch {
	case s.Cancelled:
		return "it was cancelled"
	case s.RepeatSafety == Deduplicated && s.Forgotten:
		return "the destination may have forgotten its key"
	case s.RepeatSafety != Idempotent && s.RepeatSafety != Deduplicated:
		return "it is not safe to repeat"
	case s.Risk == High:
		return "the risk is high"
	case s.Failure.Class == ClassPersistent, s.Failure.Rejected, s.stuck():
		return "another attempt would not help"
	case !s.BudgetLeft:
		return "no attempts or time are left"
	}
	return ""
}

func (s Situation) inDoubt() (Action, string) {
	obstacle := s.whyNotRepeat()
	switch {
	case s.Failure.ForReview:
		return Escalate, "it needs a person"
	case obstacle == "" && (s.Risk == Low || !s.CanLookUp || s.Lookup == Absent || s.Inconclusive):
		return Retry, "it is safe to repeat with the same key"
	case !s.CanLookUp:
		return Escalate, "it may have happened, there is no lookup, and " + obstacle
	case s.Lookup == "":
		return LookUp, "it may have happened"
	case s.Lookup == Absent && s.Settled:
		return Escalate, "the lookup does not find it, which is no proof, and " + obstacle
	case s.Inconclusive && s.Settled:
		return Escalate, "it may have happened, the lookup cannot tell, and " + obstacle
	case s.Overdue:
		return Escalate, "it may have happened, and no lookup settled that before the deadline"
	case s.Lookup == Absent:
		return LookUp, "it is absent, but may still be on its way"
	case s.Lookup == Rejected:
		return LookUp, "one call was rejected, but another may still be on its way"
	}
	return LookUp, "the lookup failed"
}
