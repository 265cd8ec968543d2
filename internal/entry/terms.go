package entry

import (
	"time"

	"github.com/onceward/onceward/retry"
)

// These are the ledger's words, as they are stored. Package ledger exports them, and explains each.
type (
	// Disposition is what was decided about one delivery.
	Disposition string
	// State is where an entry stands.
	State string
	// Outcome is how an entry ended.
	Outcome string
	// Removal says why a record's content is gone.
	Removal string
	// ReviewKind is why something waits for a person.
	ReviewKind string
	// Resolution is how a review was closed.
	Resolution string
	// HappeningKind is what a line of an entry's history tells of.
	HappeningKind string
)

// These are the values that the rules use.
const (
	New              Disposition = "NEW"
	NewRevision      Disposition = "NEW_REVISION"
	StaleRevision    Disposition = "STALE_REVISION"
	DuplicateSkipped Disposition = "DUPLICATE_SKIPPED"
	InProgress       Disposition = "IN_PROGRESS"
	IdentityConflict Disposition = "IDENTITY_CONFLICT"
	Invalid          Disposition = "INVALID"
	Ignored          Disposition = "IGNORED"

	Pending             State = "PENDING"
	Started             State = "STARTED"
	PartiallyCompleted  State = "PARTIALLY_COMPLETED"
	Awaiting            State = "AWAITING"
	NeedsReconciliation State = "NEEDS_RECONCILIATION"
	NeedsReview         State = "NEEDS_REVIEW"
	Finishing           State = "FINISHING"
	Recorded            State = "RECORDED"

	Succeeded   Outcome = "SUCCEEDED"
	Rejected    Outcome = "REJECTED"
	Failed      Outcome = "FAILED"
	Compensated Outcome = "COMPENSATED"
	Skipped     Outcome = "SKIPPED"
	Cancelled   Outcome = "CANCELLED"

	Pruned   Removal = "pruned"
	Erased   Removal = "erased"
	Oversize Removal = "oversize"

	ReviewConflict ReviewKind = "conflict"
	ReviewInvalid  ReviewKind = "invalid"
	ReviewFailed   ReviewKind = "failed"
	ReviewUnknown  ReviewKind = "unknown"
	ReviewGap      ReviewKind = "gap"
	ReviewLate     ReviewKind = "late"

	ResolvedCorrected Resolution = "corrected"
	ResolvedPresent   Resolution = "present"
	ResolvedAbsent    Resolution = "absent"
	ResolvedAnswered  Resolution = "answered"
	ResolvedSignalled Resolution = "signalled"
	ResolvedCancelled Resolution = "cancelled"
	ResolvedAccept    Resolution = "accept"
	ResolvedAmended   Resolution = "amended"

	HappeningStart        HappeningKind = "start"
	HappeningAttempt      HappeningKind = "attempt"
	HappeningLookup       HappeningKind = "lookup"
	HappeningCompensation HappeningKind = "compensation"
	HappeningLate         HappeningKind = "late"
	HappeningDecision     HappeningKind = "decision"
	HappeningFinish       HappeningKind = "finish"
	HappeningCancel       HappeningKind = "cancel"
	HappeningSignal       HappeningKind = "signal"
	HappeningRedo         HappeningKind = "redo"
)

// Happening is one line of an entry's history.
type Happening struct {
	At   time.Time
	Kind HappeningKind
	// Step is empty for a transactional handler.
	Step string
	// Number counts the step's attempts, lookups or compensations.
	Number   int
	Duration time.Duration
	// Each of these four is empty where it does not apply. Commit is that of this call alone, or
	// for a lookup what is then known of the step.
	Class        retry.Class
	RepeatSafety retry.Safety
	Commit       retry.Commit
	Risk         retry.Risk
	// State is where the entry stood afterwards.
	State  State
	Reason string
	// By names the person who decided.
	By string
}

// Difference is one field on which a delivery disagrees with the stored entry.
type Difference struct {
	// Field is a path, such as lines[0].price. It is empty for the payload as a whole.
	Field string `json:"field"`
	// Stored and Received are the values as they were compared, in JSON and cut at 200 bytes.
	// Each is empty where the field is absent.
	Stored   string `json:"stored"`
	Received string `json:"received"`
}
