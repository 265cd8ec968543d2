package entry

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/retry"
)

// This file has the rules for a cancel as it arrives. Plan.next has those by which a worker honours one.

// CancelAnswer is what a cancel can promise. Package recovery explains each.
type CancelAnswer string

// These are the answers to a cancel.
const (
	Withdrawn    CancelAnswer = "withdrawn"
	Compensating CancelAnswer = "compensating"
	Waiting      CancelAnswer = "waiting"
	TooLate      CancelAnswer = "too_late"
)

// Cancellation is the answer to a cancel, and where it left the key's entry.
type Cancellation struct {
	Answer CancelAnswer
	// Reason says why, in words.
	Reason string
	// State and Outcome are empty if the key has no entry. Outcome is set once it is decided, even if Finish has yet to run.
	State   State
	Outcome Outcome
}

// Cancel withdraws a key, as far as that can still be done. by may be empty, and so may note.
func (s *Snapshot) Cancel(key event.Key, by, note string) (c Cancellation) {
	e := s.Entry(key)
	c.Answer, c.Reason = s.answerCancel(key, e)
	c.Reason += s.otherRevision(key)
	if c.Answer != TooLate && s.Notices[key].Cancel == "" && (e == nil || e.Decided() == "") {
		s.notify(e, FeatureCancel, HistoryRow{Key: key, Happening: Happening{Kind: HappeningCancel, By: by, Reason: signed("cancelled", by, note)}})
	}
	if e == nil {
		return c
	}
	// A call that is under way keeps its lease, and its worker finds the cancel when it records the result.
	if e.Decided() == "" && e.State != Started && (c.Answer == Withdrawn || c.Answer == Compensating && e.Progress.Undoing == "") {
		if e.State == NeedsReview {
			s.closeReview(e, ResolvedCancelled)
		}
		if reason := s.Notices[key].Cancel; c.Answer == Withdrawn {
			s.end(e, Cancelled, "", reason)
		} else {
			s.resume(e, reason)
		}
	}
	c.State, c.Outcome = e.State, e.Decided()
	return c
}

func (s *Snapshot) answerCancel(key event.Key, e *Entry) (CancelAnswer, string) {
	const restored = "the database may have forgotten a call for it, so it is looked up first"
	switch {
	case e == nil && s.parting(key).last(s.Now), e != nil && e.AwaitsLookup() && !e.stands():
		return Waiting, "a node of the database lost commits, and another may have kept its effect"
	case e == nil && (s.Doubts.Unrepaired || s.Doubts.last(s.Now)):
		return Waiting, restored
	case e == nil:
		return Withdrawn, "it has not been delivered" + s.unlessForgotten() + ", and will not run when it is"
	case e.Decided() == Cancelled, e.Decided() == Skipped && s.Notices[key].Cancel != "":
		return Withdrawn, "it was already cancelled"
	case e.Decided() == "" && e.stands():
		return TooLate, fmt.Sprintf("its run %d has already succeeded", e.Mend.Stands)
	case e.Decided() != "":
		return TooLate, fmt.Sprintf("it has already ended as %s", e.Decided())
	}
	p := e.Progress
	switch lasting := p.lasting(); {
	case lasting != nil:
		return TooLate, fmt.Sprintf("step %s took effect, and has no compensation", lasting.Name)
	case s.Doubts.Unrepaired, s.Doubts.Rereading && e.unbegun(), !p.RestoredAt.IsZero() && p.Undoing == "":
		return Waiting, restored
	case p.commit() == retry.MaybeCommitted, p.succeededLate():
		return Waiting, fmt.Sprintf("it is not yet known whether step %s took effect", p.Current)
	case p.commit() == retry.Committed:
		return Compensating, "its finished steps are to be compensated"
	}
	return Withdrawn, "it has had no effect, and will have none"
}

// otherRevision warns of a revision that a cancel or a signal for key does not reach, and that may be the one meant. It may be empty.
func (s *Snapshot) otherRevision(key event.Key) string {
	other := s.Queues[key.RequestID].highest(key, func(e *Entry) bool { return e.Key != key && e.counts() })
	if other == nil {
		return ""
	}
	return fmt.Sprintf("; this does not reach %s, which is %s", other.Key, cmp.Or(string(other.Outcome), string(other.State)))
}

// lasting returns a finished write that cannot be compensated, or nil. Such an entry goes on to its
// end although it is cancelled, since half of its work would be worse than all of it.
func (p *Progress) lasting() *Checkpoint {
	if i := slices.IndexFunc(p.Steps, func(cp *Checkpoint) bool { return cp.standing() && !cp.Undoable }); i >= 0 {
		return p.Steps[i]
	}
	return nil
}

// cancels reports whether the notices hold a cancel that is not too late for these steps.
func (n Notices) cancels(p *Progress) bool { return n.Cancel != "" && p.lasting() == nil }

// endIfCancelled ends an entry that was cancelled before it could have any effect.
func (s *Snapshot) endIfCancelled(e *Entry) (ended bool) {
	reason := s.Notices[e.Key].Cancel
	if reason == "" || e.Decided() != "" || !e.leftNothing() {
		return false
	}
	s.end(e, Cancelled, "", reason)
	return true
}

// flagLateCancel shows a person a success that a cancel was waiting to prevent, unless a Finish learns of it.
// A cancel that was too late when it came was told so, and is not kept.
func (s *Snapshot) flagLateCancel(e *Entry, outcome Outcome) {
	if outcome != Succeeded || s.Finishes || s.Notices[e.Key].Cancel == "" {
		return
	}
	const reason = "a cancel was waiting, and came too late: the work took effect, and has no compensation; undo it at the destination"
	digest := sha256.Sum256(fmt.Appendf(nil, "cancel %q %d", e.Key, e.Run()))
	s.Flag(Finding{Arrival: e.arrival(), Kind: ReviewLate, Reason: reason, Digest: digest[:]})
}

// fateOfCancel says what a signal for the step means for e's cancel. It is empty if there is none.
func (s *Snapshot) fateOfCancel(e *Entry, cp *Checkpoint, k KeptSignal) string {
	switch n := s.Notices[e.Key]; {
	case n.Cancel == "":
		return ""
	case !n.cancels(e.Progress), k.succeeded && !cp.Undoable:
		return "; its cancel then comes too late, since what took effect has no compensation"
	}
	return "; its cancel then holds, and what took effect is compensated"
}

// signed adds who said something, and their note, where there are any.
func signed(what, by, note string) string {
	if by != "" {
		what += " by " + by
	}
	if note != "" {
		what += ": " + note
	}
	return what
}
