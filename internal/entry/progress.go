package entry

import (
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward/retry"
)

// Progress is one entry's steps, in the order in which they were begun. It is stored as JSON, so
// the name and meaning of a field must never change, here or in the types below.
type Progress struct {
	// Deadline is zero until the next attempt sets it.
	Deadline time.Time     `json:"deadline,omitzero"`
	Steps    []*Checkpoint `json:"steps,omitempty"`
	// Current names the step that the entry is working on, or stopped at.
	Current string `json:"current,omitempty"`
	// Undoing is why the finished steps are being compensated, once they are.
	Undoing string `json:"undoing,omitempty"`
	// GivenUp means that a person closed the entry, knowing that not all can be compensated.
	GivenUp bool `json:"given_up,omitempty"`
	// RestoredAt is set after a restore, until each step that is not done has been put in doubt.
	RestoredAt time.Time `json:"restored_at,omitzero"`
	// Parted says that the writes of the entry's handler or Finish may have outlived a commit of it. It stays set.
	Parted bool `json:"parted,omitempty"`
	// FoundAbsent says that the handler's lookup then found none, and that no person has confirmed that.
	FoundAbsent bool `json:"found_absent,omitempty"`
	// AppliesLate is the consumer's setting when such an entry went to review. The program that decides the review does not know it.
	AppliesLate bool `json:"applies_late,omitempty"`
}

// Checkpoint is where one step stands. What a decision needs of its definition is copied here, since
// an operator's binary may not have it.
type Checkpoint struct {
	Name string `json:"name"`
	// Key is the outside key, which no later setting changes.
	Key      string `json:"key"`
	Writes   bool   `json:"writes,omitempty"`
	Undoable bool   `json:"undoable,omitempty"`
	Last     bool   `json:"last,omitempty"`

	Attempts int `json:"attempts,omitempty"`
	// BudgetFrom counts the attempts outside the budget: those before a person last renewed it, and probes.
	BudgetFrom int `json:"budget_from,omitempty"`
	// OneMore limits the present budget to one attempt. Confirmed stays set, as that is allowed once.
	OneMore   bool      `json:"one_more,omitempty"`
	Confirmed bool      `json:"confirmed,omitempty"`
	FirstCall time.Time `json:"first_call,omitzero"`
	// LeaseEnd is set while a call or a compensation is under way.
	LeaseEnd  time.Time `json:"lease_end,omitzero"`
	NotBefore time.Time `json:"not_before,omitzero"`

	Commit  retry.Commit `json:"commit,omitempty"`
	Failure Failure      `json:"failure,omitzero"`
	// InDoubt counts abandoned calls, and SettlesAt is when the last of them can no longer land.
	InDoubt   int       `json:"in_doubt,omitempty"`
	SettlesAt time.Time `json:"settles_at,omitzero"`
	Lookup    Lookup    `json:"lookup,omitzero"`
	// LookupVetted is set with each lookup. The first release, which took any 200 for present, does not set it.
	LookupVetted bool `json:"lookup_vetted,omitempty"`

	// DoubtedAt is the RestoredAt for which the step was last put in doubt.
	DoubtedAt time.Time `json:"doubted_at,omitzero"`
	// Forgotten holds from then until a person renews the step.
	Forgotten bool `json:"forgotten,omitempty"`
	// Acknowledged means that the destination once said it had the write. No lookup can then
	// prove it absent.
	Acknowledged bool `json:"acknowledged,omitempty"`
	// Accepted means that it said so without a result. The write is then never sent again.
	Accepted bool `json:"accepted,omitempty"`
	// Heard counts the step's signals that have been acted on, or put before a person.
	Heard int `json:"heard,omitempty"`
	// Answered is the attempt whose own success or acceptance was recorded.
	Answered int `json:"answered,omitempty"`
	// LateSuccess means that a worker that had lost its lease saw the write succeed. It is read
	// from the history, since such a worker changes no entry.
	LateSuccess bool `json:"-"`

	Done        bool   `json:"done,omitempty"`
	Destination string `json:"destination,omitempty"`
	Data        []byte `json:"data,omitempty"`

	// Sent is the payload as this step sent it, if the entry's has been decoded anew since.
	Sent *Payload `json:"sent,omitempty"`

	UndoAttempts int  `json:"undo_attempts,omitempty"`
	Undone       bool `json:"undone,omitempty"`
}

// Payload is one form of an entry's payload. Without Decoded, it is the record's own bytes.
type Payload struct {
	Decoded []byte `json:"decoded,omitempty"`
}

// Failure is the latest failure of a step or of its compensation.
type Failure struct {
	Reason    string      `json:"reason"`
	Class     retry.Class `json:"class"`
	NotSent   bool        `json:"not_sent,omitempty"`
	Rejected  bool        `json:"rejected,omitempty"`
	ForReview bool        `json:"for_review,omitempty"`
	Repeats   int         `json:"repeats,omitempty"`
}

// Lookup is what the lookups since the latest attempt came to.
type Lookup struct {
	Answer  retry.Answer `json:"answer"`
	Detail  string       `json:"detail,omitempty"`
	Settled bool         `json:"settled,omitempty"`
	Count   int          `json:"count"`
	NextAt  time.Time    `json:"next_at,omitzero"`
	// Inconclusive is the failed lookup's [retry.Failure.Inconclusive].
	Inconclusive bool `json:"inconclusive,omitempty"`
}

// Step returns the named step's checkpoint, or nil if it has not been begun.
func (p *Progress) Step(name string) *Checkpoint {
	if i := slices.IndexFunc(p.Steps, func(cp *Checkpoint) bool { return cp.Name == name }); i >= 0 {
		return p.Steps[i]
	}
	return nil
}

// Unresolved reports a write that has not been shown either to have happened or not to have.
func (cp *Checkpoint) Unresolved() bool {
	return cp.Writes && !cp.Done && (!cp.LeaseEnd.IsZero() || cp.Commit == retry.MaybeCommitted || cp.Commit == retry.Committed)
}

// mayHaveLanded reports that some call of the step was not known, as it ended, to have had no effect.
func (cp *Checkpoint) mayHaveLanded() bool {
	return cp.Writes && (cp.Done || cp.Acknowledged || cp.Commit == retry.Committed || !cp.SettlesAt.IsZero())
}

// standing reports a finished write that has not been compensated.
func (cp *Checkpoint) standing() bool { return cp.Writes && cp.Done && !cp.Undone }

// commit sums up whether the entry has left anything at a destination.
func (p *Progress) commit() retry.Commit {
	switch {
	case slices.ContainsFunc(p.Steps, (*Checkpoint).Unresolved), !p.RestoredAt.IsZero() && p.Undoing == "":
		return retry.MaybeCommitted
	case slices.ContainsFunc(p.Steps, (*Checkpoint).standing):
		return retry.Committed
	}
	return retry.NotCommitted
}

// succeededLate reports a write that a worker saw succeed after it had lost its lease, and that is not yet accounted for.
func (p *Progress) succeededLate() bool {
	return slices.ContainsFunc(p.Steps, func(cp *Checkpoint) bool { return cp.LateSuccess && !cp.Done })
}

// SettlesAt returns when no abandoned call of any step can land any more.
func (p *Progress) SettlesAt() (at time.Time) {
	for _, cp := range p.Steps {
		if cp.InDoubt > 0 && cp.SettlesAt.After(at) {
			at = cp.SettlesAt
		}
	}
	return at
}

// destination returns the last reference that a finished step gave.
func (p *Progress) destination() string {
	for _, cp := range slices.Backward(p.Steps) {
		if cp.Done && cp.Destination != "" {
			return cp.Destination
		}
	}
	return ""
}

// waitingState is the state of an entry that waits for a call, with no write in doubt.
func (p *Progress) waitingState() State {
	if slices.ContainsFunc(p.Steps, func(cp *Checkpoint) bool { return cp.Done }) {
		return PartiallyCompleted
	}
	return Pending
}

// ReviewAt returns when an unknown write goes to a person. It is zero while the deadline is from
// before a restore, since a worker will extend it.
func (p *Progress) ReviewAt() time.Time {
	if p.awaitsDoubt() {
		return time.Time{}
	}
	return p.Deadline
}

// Results returns what the steps have produced so far, by their names.
func (p *Progress) Results() map[string]StepResult {
	results := map[string]StepResult{}
	for _, cp := range p.Steps {
		if waits := cp.Accepted && cp.Unresolved(); cp.Done || cp.Commit == retry.Committed || waits {
			results[cp.Name] = StepResult{cp.Destination, cp.Data, waits}
		}
	}
	return results
}

// Writes returns the steps that have left something at a destination.
func (p *Progress) Writes() []*Checkpoint {
	return slices.DeleteFunc(slices.Clone(p.Steps), func(cp *Checkpoint) bool { return !cp.standing() })
}

// Unproven reports a write whose only evidence may be a reply that showed nothing. The first
// release's webhook took any 200 for present, even an empty search result or a sign-in page. Such
// a reply names no record, but it may have had a Location header.
func (cp *Checkpoint) Unproven() bool { return cp.Unnamed() && !cp.LookupVetted }

// Unnamed reports a write whose only evidence is a lookup's word, which named no record.
func (cp *Checkpoint) Unnamed() bool {
	named := cp.Destination != "" && !strings.HasPrefix(cp.Destination, "/") && !strings.Contains(cp.Destination, "://")
	return cp.Lookup.Answer == retry.Present && cp.Answered == 0 && !named
}
