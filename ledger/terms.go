package ledger

import "github.com/onceward/onceward/internal/entry"

// Disposition is what the inbox decided about one delivery.
type Disposition = entry.Disposition

// The dispositions.
const (
	// New is the first delivery for a request and operation. The handler runs.
	New = entry.New // "NEW"
	// NewRevision is higher than the revisions before it. The handler runs.
	NewRevision = entry.NewRevision // "NEW_REVISION"
	// DuplicateSkipped repeats an entry that is finished.
	DuplicateSkipped = entry.DuplicateSkipped // "DUPLICATE_SKIPPED"
	// InProgress repeats an entry that is not finished.
	InProgress = entry.InProgress // "IN_PROGRESS"
	// IdentityConflict has a known key and other material input. It goes to review.
	IdentityConflict = entry.IdentityConflict // "IDENTITY_CONFLICT"
	// StaleRevision arrived after a higher revision.
	StaleRevision = entry.StaleRevision // "STALE_REVISION"
	// Invalid has no usable identity, or is past a limit. It goes to review.
	Invalid = entry.Invalid // "INVALID"
	// Ignored is of a type that the consumer does not want. It is counted, and has no audit row.
	Ignored = entry.Ignored // "IGNORED"
)

// Dispositions returns every disposition that the audit trail holds.
func Dispositions() []Disposition {
	return []Disposition{New, NewRevision, DuplicateSkipped, InProgress, IdentityConflict, StaleRevision, Invalid}
}

// State is where an entry stands.
type State = entry.State

// The states.
const (
	// Pending waits for its turn or for its next attempt.
	Pending = entry.Pending // "PENDING"
	// Started has an attempt under way, which may be acting on an outside system.
	Started = entry.Started // "STARTED"
	// PartiallyCompleted has some steps done. The rest, or their compensation, is due.
	PartiallyCompleted = entry.PartiallyCompleted // "PARTIALLY_COMPLETED"
	// Awaiting has a step that its destination accepted, and waits for a signal or a time limit.
	Awaiting = entry.Awaiting // "AWAITING"
	// NeedsReconciliation had an attempt that may or may not have taken effect.
	NeedsReconciliation = entry.NeedsReconciliation // "NEEDS_RECONCILIATION"
	// NeedsReview waits for a person's decision.
	NeedsReview = entry.NeedsReview // "NEEDS_REVIEW"
	// Finishing has its outcome decided, and waits for the consumer's Finish to run.
	Finishing = entry.Finishing // "FINISHING"
	// Recorded is finished, and has an [Outcome].
	Recorded = entry.Recorded // "RECORDED"
)

// States returns every state, from first to last.
func States() []State {
	return []State{Pending, Started, PartiallyCompleted, Awaiting, NeedsReconciliation, NeedsReview, Finishing, Recorded}
}

// Outcome is how a [Recorded] entry ended. Only [Succeeded] left its whole effect. [Failed] may
// leave steps that a person chose not to have compensated.
type Outcome = entry.Outcome

// The outcomes.
const (
	// Succeeded took effect.
	Succeeded = entry.Succeeded // "SUCCEEDED"
	// Rejected was refused for a business reason.
	Rejected = entry.Rejected // "REJECTED"
	// Failed was given up by a person.
	Failed = entry.Failed // "FAILED"
	// Compensated had its finished steps undone.
	Compensated = entry.Compensated // "COMPENSATED"
	// Skipped gave way to a higher revision.
	Skipped = entry.Skipped // "SKIPPED"
	// Cancelled was withdrawn, and any finished steps were undone.
	Cancelled = entry.Cancelled // "CANCELLED"
)

// Outcomes returns every outcome.
func Outcomes() []Outcome {
	return []Outcome{Succeeded, Rejected, Failed, Compensated, Skipped, Cancelled}
}

// Removal says why the ledger does not hold a record's content. It is empty while it does.
type Removal = entry.Removal

// The reasons for a removal.
const (
	// Pruned was dropped for its age, with its audit rows.
	Pruned = entry.Pruned // "pruned"
	// Erased was scrubbed with the rest of its request.
	Erased = entry.Erased // "erased"
	// Oversize was past the inbox's limit, and was never stored.
	Oversize = entry.Oversize // "oversize"
)

// ReviewKind is why something waits for a person.
type ReviewKind = entry.ReviewKind

// The kinds of review.
const (
	// ReviewConflict holds a delivery whose key was already used for other content.
	ReviewConflict = entry.ReviewConflict // "conflict"
	// ReviewInvalid holds a record that could not be classified.
	ReviewInvalid = entry.ReviewInvalid // "invalid"
	// ReviewFailed points at an entry that failed for good or ran out of attempts, or whose Finish did.
	ReviewFailed = entry.ReviewFailed // "failed"
	// ReviewUnknown points at an entry that may or may not have taken effect.
	ReviewUnknown = entry.ReviewUnknown // "unknown"
	// ReviewGap reports records that the broker no longer has.
	ReviewGap = entry.ReviewGap // "gap"
	// ReviewLate reports a write that was seen to succeed after its entry had moved on without it,
	// a signal that contradicts what is known, or a cancel that waited in vain where no Finish learns of that.
	ReviewLate = entry.ReviewLate // "late"
)

// ReviewKinds returns every kind of review.
func ReviewKinds() []ReviewKind {
	return []ReviewKind{ReviewConflict, ReviewInvalid, ReviewFailed, ReviewUnknown, ReviewGap, ReviewLate}
}

// Resolution is how a review was closed.
type Resolution = entry.Resolution

const (
	// ResolvedRetry is a person's decision to try again.
	ResolvedRetry Resolution = "retry"
	// ResolvedSucceeded is a person's word that the write happened.
	ResolvedSucceeded Resolution = "succeeded"
	// ResolvedFailed is a person's decision to give up.
	ResolvedFailed Resolution = "failed"
	// ResolvedDismiss is a person's decision to change nothing.
	ResolvedDismiss Resolution = "dismiss"
	// ResolvedAccept is a person's decision to run a conflict's key again, with the payload that was received.
	ResolvedAccept = entry.ResolvedAccept // "accept"
	// ResolvedNeverRan is a person's word that a record from before the horizon is no repeat, so that it runs.
	ResolvedNeverRan = Resolution(entry.ChoseNeverRan) // "never_ran"
	// ResolvedAmended means that a person gave the record or the entry another payload.
	ResolvedAmended = entry.ResolvedAmended // "amended"
	// ResolvedCorrected means that a higher revision took the entry's place.
	ResolvedCorrected = entry.ResolvedCorrected // "corrected"
	// ResolvedPresent means that a lookup found the write.
	ResolvedPresent = entry.ResolvedPresent // "present"
	// ResolvedAbsent means that a lookup proved that the write had no effect.
	ResolvedAbsent = entry.ResolvedAbsent // "absent"
	// ResolvedAnswered means that a lookup found the write accepted, or rejected.
	ResolvedAnswered = entry.ResolvedAnswered // "answered"
	// ResolvedSignalled means that a signal said how the write ended.
	ResolvedSignalled = entry.ResolvedSignalled // "signalled"
	// ResolvedCancelled means that the work was cancelled.
	ResolvedCancelled = entry.ResolvedCancelled // "cancelled"
	// ResolvedRestored means that the database was restored, and the entry is in doubt again.
	ResolvedRestored Resolution = "restored"
	// ResolvedRewind records a repair that read a gap's records again.
	ResolvedRewind Resolution = "rewind"
	// ResolvedSkip records a repair that passed over a gap's records.
	ResolvedSkip Resolution = "skip"
	// ResolvedErased means that the request was erased.
	ResolvedErased Resolution = "erased"
)
