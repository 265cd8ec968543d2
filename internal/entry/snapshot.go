package entry

import (
	"slices"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/retry"
)

// Snapshot is some requests as one transaction holds them. Every rule is one of its methods.
type Snapshot struct {
	// Now is the database's time when the heads were taken.
	Now time.Time
	// Horizon is zero unless the consumer forgets keys. It was read after the heads were taken.
	Horizon time.Time
	// SkipLate lets a higher revision take the place of an entry that has had no effect.
	SkipLate bool
	// Supersede lets one do so before that entry has failed.
	Supersede bool
	// Deltas says that a revision may leave out what the one before it holds, and so can take the place of none.
	Deltas bool
	// Finishes says that the consumer has a Finish, though this process may lack its code.
	Finishes bool
	// Queues has each request and line whose head is held, by its name.
	Queues map[string]*Queue
	// Notices has the cancels and signals of the keys that were loaded.
	Notices map[event.Key]Notices
	Doubts  Doubts
	// PartingOf is nil unless some request's entries may have parted from their writes.
	PartingOf func(requestID string) Parting
	Places    Places
	Changes
}

// Changes is what the rules did to a snapshot. The store writes all of it together.
type Changes struct {
	Changed    []*Entry
	Deliveries []AuditRow
	History    []HistoryRow
	Findings   []Finding
	Closings   []Closing
	Placed     []PlaceRow
	// Redecoded has the entries whose payload is handed over in a new form.
	Redecoded []Redecoding
	// PastRuns are put aside. Replaced has the entries with a new record, and Reverted those that go back to the run that stands.
	PastRuns           []PastRun
	Replaced, Reverted []*Entry
	// Found has the successes that are to take a turn before their higher revisions.
	Found []event.Key
	// Ignored counts the deliveries that are not stored.
	Ignored int
	// Uses has the features that these changes rest on.
	Uses []Feature
}

// AuditRow is one delivery, and what was decided about it.
type AuditRow struct {
	*Arrival
	Disposition Disposition
}

// HistoryRow is one line of an entry's history.
type HistoryRow struct {
	Key event.Key
	Happening
	// Result is set for a signal.
	Result StepResult
}

// Finding opens a review, unless one with the same Digest was opened before.
type Finding struct {
	Arrival
	Kind   ReviewKind
	Reason string
	Diff   []Difference
	Digest []byte
	// Removed, unless empty, says why the review has no content and no diff.
	Removed Removal
	// Resolution is set for a review that is closed as soon as it is opened.
	Resolution Resolution
}

// Closing closes the stored review that points at an entry.
type Closing struct {
	Key        event.Key
	Resolution Resolution
}

// Redecoding is an entry's payload as it was decoded anew.
type Redecoding struct {
	Entry   *Entry
	Decoded []byte
}

// Add puts an entry in its queues.
func (s *Snapshot) Add(e *Entry) {
	for q := range s.queuesOf(e) {
		q.entries, q.top = append(q.entries, e), max(q.top, e.Key.Revision)
	}
}

// Entry returns the key's entry, or nil if there is none or its request is not held.
func (s *Snapshot) Entry(key event.Key) *Entry {
	if request := s.Queues[key.RequestID]; request != nil && key.Revision <= request.top {
		for _, e := range slices.Backward(request.entries) {
			if e.Key.Revision == key.Revision && e.Key.Operation == key.Operation {
				return e
			}
		}
	}
	return nil
}

// Request returns the queue of e's request.
func (s *Snapshot) Request(e *Entry) *Queue { return s.Queues[e.Key.RequestID] }

// schedule leaves e in an unfinished state, for a worker of the lane to look at after wait.
func (s *Snapshot) schedule(e *Entry, state State, lane string, wait time.Duration, reason string) {
	s.move(e, state, reason)
	e.Scheduled, e.Wait, e.Lane = true, max(wait, 0), lane
}

// escalate hands e to a person, unless its correction is already waiting.
func (s *Snapshot) escalate(e *Entry, reason string) {
	s.move(e, NeedsReview, reason)
	kind := ReviewFailed
	if e.Commit == retry.MaybeCommitted || e.finishInDoubt() {
		kind = ReviewUnknown
	}
	s.Flag(Finding{Arrival: e.arrival(), Kind: kind, Reason: reason})
	s.correct(s.Request(e))
}

func (s *Snapshot) move(e *Entry, to State, reason string) {
	e.State, e.Reason = to, Text(reason)
	e.Scheduled, e.Due, e.Lane, e.BlockedSince = false, false, "", time.Time{}
	if e.Progress != nil && len(e.Progress.Steps) > 0 {
		e.Commit = e.Progress.commit()
	}
	s.touch(e)
}

// touch has e written, and voids any lease on it.
func (s *Snapshot) touch(e *Entry) {
	if !e.changed {
		e.changed = true
		e.Fence++
		s.Changed = append(s.Changed, e)
	}
}

// Redecode stores the form in which e's payload is now handed over. It leaves a lease as it is.
// A step that may have sent the form before keeps that one, for its lookups and its repeats.
func (s *Snapshot) Redecode(e *Entry, before, now []byte) {
	if e.Progress != nil {
		for _, cp := range e.Progress.Steps {
			if cp.Sent == nil && cp.mayHaveLanded() {
				cp.Sent = &Payload{Decoded: before}
			}
		}
	}
	s.Redecoded = append(s.Redecoded, Redecoding{e, now})
}

// Flag puts a finding before a person.
func (s *Snapshot) Flag(f Finding) {
	if f.Removed != "" {
		f.Record.Value, f.Record.Decoded, f.Diff = nil, nil, nil
	}
	if f.Removed == Erased {
		f.Record.Key, f.Record.Headers = nil, nil
	}
	s.Findings = append(s.Findings, f)
}

// closeReview closes the review that points at e, which may be one that is not yet stored.
func (s *Snapshot) closeReview(e *Entry, resolution Resolution) {
	for i := range s.Findings {
		if f := &s.Findings[i]; f.Digest == nil && f.Resolution == "" && f.Key != nil && *f.Key == e.Key {
			f.Resolution = resolution
			return
		}
	}
	s.Closings = append(s.Closings, Closing{e.Key, resolution})
}

// log adds to e's history, with the state that e is in now.
func (s *Snapshot) log(e *Entry, h Happening) {
	h.State, h.Reason, h.By = e.State, Text(h.Reason), Label(h.By)
	if e.Removed == Erased {
		h.Reason = ErasedText
	}
	s.History = append(s.History, HistoryRow{Key: e.Key, Happening: h})
}
