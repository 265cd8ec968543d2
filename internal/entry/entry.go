package entry

import (
	"cmp"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/retry"
)

// Entry is the working copy of a ledger entry. The store fills it in, and only this package changes what is stored of it.
type Entry struct {
	Key                          event.Key
	State                        State
	Outcome                      Outcome
	Destination, Reason, EventID string
	// Type is empty unless the consumer read types.
	Type string
	// BudgetFrom is how many of the Attempts were made before a person last renewed the budget.
	Attempts, BudgetFrom int
	// Fence changes whenever the entry does, so a call's result can tell whether its lease still holds.
	Fence int
	// Commit says what an outside effect has left. It is empty for an entry with no steps.
	Commit retry.Commit
	// Progress is nil unless it was loaded or set. It is written with any change to the entry.
	Progress *Progress
	// Finish is set once the outcome is decided, if the consumer's Finish is to run for it or has.
	Finish *Finish
	// Mend is nil unless a person has had the entry run again. Replaces is the payload of the run that
	// stands, if that was another, and has been loaded.
	Mend     *Mend
	Replaces []byte
	// Fields has the values that outlive the payload, as JSON. It is set only together with a new record.
	Fields []byte
	// Fingerprint is the hash of the payload's material, and Digest that of its bytes.
	Fingerprint, Digest canon.Digest
	// Record is set for an entry that was just made, or whose record was loaded.
	Record *event.Record
	// Removed is set if the record that made the entry is gone.
	Removed Removal

	// DeliveryID names the audit row that made the entry. Turn is its place in its queues.
	DeliveryID, Turn int64
	// Line is empty unless the entry also waits for those with its record key. Lane is the kind of call that it waits for.
	Line, Lane string
	// Scheduled says that the entry has a due time, and Due that the time has passed.
	Scheduled, Due bool
	// Wait is how far the due time is from the moment when the entry is written.
	Wait time.Duration
	// BlockedSince is zero unless the entry's present attempt has given way to a lock.
	BlockedSince time.Time

	// StoredState is the one that was loaded. It is empty for a new entry.
	StoredState State
	// Previewed marks an entry that a preview changed, and Unwritten one that it made, which has no stored record.
	Previewed, Unwritten bool

	changed bool
}

// IsNew reports that this snapshot made the entry.
func (e *Entry) IsNew() bool { return e.StoredState == "" }

// OtherType reports whether an event of this type cannot be the one that made the entry.
func (e *Entry) OtherType(kind string) bool {
	return kind != "" && e.Type != "" && Label(kind) != e.Type
}

// leftNothing reports that the entry is known to have had no effect.
func (e *Entry) leftNothing() bool {
	if p := e.Progress; p != nil && len(p.Steps) > 0 {
		return p.commit() == retry.NotCommitted && !p.succeededLate()
	}
	return e.Commit == "" || e.Commit == retry.NotCommitted
}

// imported reports that other software did the entry's work, so that its content was never seen.
func (e *Entry) imported() bool { return e.Digest == canon.Digest{} }

// counts reports that the entry had an effect, or may yet have one.
func (e *Entry) counts() bool { return e.Decided() == "" || e.Decided() == Succeeded }

// arrival is as much of the entry's first delivery as a review needs.
func (e *Entry) arrival() Arrival {
	return Arrival{Key: &e.Key, RequestID: e.Key.RequestID, EventID: e.EventID, ID: e.DeliveryID}
}

// ErasedText stands where free text was, once a request is erased.
const ErasedText = "(erased)"

// Label makes a name from a record or a person fit to store.
func Label(s string) string { return text.Storable(s, 512) }

// Text makes a reason, a note or a destination fit to store.
func Text(s string) string { return text.Storable(s, 4000) }

// StepText is [Text] for a checkpoint, of which an entry may have many.
func StepText(s string) string { return text.Storable(s, 2000) }

// CompareKeys orders by request, operation and revision, as the ledger's index does.
func CompareKeys(a, b event.Key) int {
	return cmp.Or(cmp.Compare(a.RequestID, b.RequestID), cmp.Compare(a.Operation, b.Operation), cmp.Compare(a.Revision, b.Revision))
}

// IsStorableTime is false for a timestamp that PostgreSQL or JSON would refuse. Producers can send any.
func IsStorableTime(at time.Time) bool { return at.Unix() >= 0 && at.Year() < 9999 }
