package entry

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/retry"
)

// This file has the rules for an entry that a person has had run again. redo.go has those by which they may.
//
// The entry keeps its key and its turn, and begins its next run. Once a run has succeeded, the entry
// never ends in any other way: a later run succeeds too, or is given up, and the earlier one then stands.

// Mend is what an entry knows of its runs, once it has had more than one. It is stored as JSON, and never pruned.
type Mend struct {
	// Run counts from 1, and At is when it was ordered.
	Run int       `json:"run"`
	At  time.Time `json:"at"`
	// Stands is the latest earlier run that succeeded, or 0. Destination is that run's.
	Stands      int    `json:"stands,omitempty"`
	Destination string `json:"destination,omitempty"`
	// Changed says that the payload is not that run's.
	Changed bool `json:"changed,omitempty"`
	// Reverted says that this run was given up, so that the entry shows the one that stands.
	Reverted bool `json:"reverted,omitempty"`
	// Follows says that an earlier entry runs again too, and lands on top of the run that stands.
	Follows bool `json:"follows,omitempty"`
	// Resend lets this run's events through, although a run that succeeded has enqueued its own.
	Resend bool `json:"resend,omitempty"`
	// Outside says that some run was of an outside effect, and Told that Finish has run for one.
	Outside bool `json:"outside,omitempty"`
	Told    bool `json:"told,omitempty"`
	// Confirmed says that a person knows that this run calls another system.
	Confirmed bool `json:"confirmed,omitempty"`
	// Rebuild names the rebuild that ordered this run, or is 0.
	Rebuild int64 `json:"rebuild,omitempty"`
	// Reset says that a rebuild has deleted what the run that stands wrote.
	Reset bool `json:"reset,omitempty"`
	// Known has the digests and fingerprints of every payload that the key has had, if it has had several.
	Known [][]byte `json:"known,omitempty"`
}

// PastRun is a run that the entry no longer shows. The store copies the rest of it from the stored entry.
type PastRun struct {
	Entry               *Entry
	Number              int
	Outcome             Outcome
	Destination, Reason string
	// WithRecord says that another record takes the place of its own.
	WithRecord bool
}

// Run returns the number of the run that the entry shows.
func (e *Entry) Run() int {
	switch {
	case e.Mend == nil:
		return 1
	case e.Mend.Reverted:
		return e.Mend.Stands
	}
	return e.Mend.Run
}

// stands reports that an earlier run succeeded.
func (e *Entry) stands() bool { return e.Mend != nil && e.Mend.Stands > 0 }

// Muted reports that the events which this run enqueues are to be dropped.
func (e *Entry) Muted() bool { return e.stands() && !e.Mend.Resend }

// knows reports a hash of one of the key's payloads. A nil mend knows none.
func (m *Mend) knows(hash canon.Digest) bool {
	return m != nil && slices.ContainsFunc(m.Known, func(known []byte) bool { return slices.Equal(known, hash[:]) })
}

func (m *Mend) learn(hashes ...canon.Digest) {
	for _, hash := range hashes {
		if hash != (canon.Digest{}) && !m.knows(hash) {
			m.Known = append(m.Known, hash[:])
		}
	}
}

// reopen begins e's next run. with, unless nil, has the record that takes the place of its own.
func (s *Snapshot) reopen(e *Entry, o Order, with *Delivery, follows bool) {
	past := PastRun{e, e.Run(), cmp.Or(e.Outcome, Failed), e.Destination, e.Reason, with != nil}
	next := *cmp.Or(e.Mend, &Mend{Run: 1})
	// A rebuild is there to run everything again, whatever has run before.
	parted := o.Rebuild == 0 && s.mayHaveRunAgain(e)
	if e.State == Recorded {
		// A run that takes the place of an unfinished one is still under that one's order.
		next.Resend, next.Rebuild, next.Reset = false, 0, next.Reset && next.Reverted
	}
	switch {
	case e.Outcome == Succeeded:
		next.Stands, next.Destination, next.Changed, next.Follows = past.Number, e.Destination, false, false
	case e.State != Recorded:
		// An unfinished run has written nothing, so what it was to replace is still there.
		past.Destination = ""
	}
	next.Run, next.At, next.Reverted = next.Run+1, s.Now, false
	next.Resend, next.Rebuild, next.Reset = next.Resend || o.Resend, cmp.Or(o.Rebuild, next.Rebuild), next.Reset || o.Reset
	next.Follows = next.Stands > 0 && (follows || next.Follows)
	next.Outside, next.Told = next.Outside || e.Commit != "", next.Told || e.Finish != nil
	next.Confirmed, e.Mend = o.ConfirmNewCall, &next
	if with != nil {
		s.replaceRecord(e, with)
	}

	e.Progress, e.Finish, e.Outcome, e.Commit, e.BudgetFrom = &Progress{}, nil, "", "", e.Attempts
	s.move(e, Pending, signed(fmt.Sprintf("run %d was ordered", next.Run), o.By, o.Note))
	if restored := s.Doubts.RestoredAt; !restored.IsZero() {
		// The lost database may have had any number of runs, so no later one is safe from it either.
		e.Progress.RestoredAt, e.Commit = restored, retry.MaybeCommitted
	}
	if parted {
		e.markParted()
	}
	// A cancel or a signal was meant for an earlier run.
	delete(s.Notices, e.Key)
	s.PastRuns, s.Uses = append(s.PastRuns, past), append(s.Uses, FeatureRedo)
	s.log(e, Happening{Kind: HappeningRedo, Number: next.Run, By: o.By, Reason: fmt.Sprintf("%s; run %d had ended as %s", e.Reason, past.Number, past.Outcome)})
}

func (s *Snapshot) replaceRecord(e *Entry, with *Delivery) {
	e.Mend.learn(e.Digest, e.Fingerprint)
	e.Digest, e.Fingerprint, e.Fields = with.Digest, canon.Digest{}, with.Keep.Pick(with.Record.Payload())
	if with.Form != nil {
		// Without the consumer's rules there is no fingerprint, and the stored record decides.
		e.Fingerprint = with.fingerprint()
	}
	e.Mend.learn(e.Digest, e.Fingerprint)
	e.Record, e.Removed, e.Mend.Changed = &with.Record, "", e.stands()
	e.EventID, e.Type = Label(cmp.Or(with.EventID, e.EventID)), Label(cmp.Or(with.Type, e.Type))
	s.Replaced = append(s.Replaced, e)
}

// endBesideSuccess takes the place of any other end than success, for an entry whose earlier run stands.
// Only a person may leave it at that, since the mend was ordered for a reason. A rebuild skips nothing unasked, since it is to be whole.
func (s *Snapshot) endBesideSuccess(e *Entry, outcome Outcome, reason string) {
	said := fmt.Sprintf("run %d ended as %s, and run %d stands: %s", e.Mend.Run, outcome, e.Mend.Stands, reason)
	if givenUp := outcome == Failed || e.Progress != nil && e.Progress.GivenUp; !givenUp && (outcome != Skipped || e.Mend.Rebuild != 0) {
		s.escalate(e, said)
		return
	}
	s.PastRuns, s.Reverted = append(s.PastRuns, PastRun{e, e.Mend.Run, outcome, "", Text(reason), e.Mend.Changed}), append(s.Reverted, e)
	e.Mend.Reverted = true
	s.record(e, Succeeded, e.Mend.Destination, said)
	if e.Mend.Outside {
		e.Commit = retry.Committed
	}
}

// askToConfirm stops a run that was ordered as if it made no call, as when the consumer was once transactional.
func (s *Snapshot) askToConfirm(e *Entry) (asked bool) {
	if e.Mend == nil || e.Mend.Confirmed {
		return false
	}
	// The person's retry is the confirmation.
	e.Mend.Confirmed = true
	s.escalate(e, fmt.Sprintf("run %d would call another system, and was ordered without confirming that; retry it if that is meant", e.Mend.Run))
	return true
}

// flagForgottenRun shows a person a run that was to land on top of earlier work, and that a lost database had already made.
func (s *Snapshot) flagForgottenRun(e *Entry, outcome Outcome) {
	found := func(cp *Checkpoint) bool { return cp.Forgotten && cp.Answered == 0 }
	if outcome != Succeeded || e.Mend == nil || !e.Mend.Follows || e.Progress == nil || !slices.ContainsFunc(e.Progress.Steps, found) {
		return
	}
	reason := fmt.Sprintf("run %d may have been made before the database was restored, and so before earlier work ran again; if that is now on top, redo this entry", e.Mend.Run)
	digest := sha256.Sum256(fmt.Appendf(nil, "forgotten %q %d", e.Key, e.Mend.Run))
	s.Flag(Finding{Arrival: e.arrival(), Kind: ReviewLate, Reason: reason, Digest: digest[:]})
}

// otherRun says why a signal may be meant for another of the key's runs, or is empty. Only its destination can tell.
func (e *Entry) otherRun(cp *Checkpoint, k KeptSignal) string {
	if e == nil || e.Mend == nil || cp.Destination != "" && k.result.Destination == cp.Destination {
		return ""
	}
	return "the key has had several runs, and the signal does not name the destination of this one"
}
