package entry

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/retry"
)

// This file has the rules for work that may have parted from its entry. A transaction that spans several nodes
// can be lost on one and kept on another. So what commits with an entry may be there although the ledger does not
// show it: the writes of a handler, of a Finish, or of a synchronous request.

const (
	partedHandler = "a node of the database lost commits, and another may have kept the handler's writes"
	partedFinish  = "a node of the database lost commits, and another may have kept the writes of Finish; " +
		"choose succeeded if they are there, and else confirm that and retry"
)

// ErrUnseen undoes a handler's writes that its lookup does not count as one effect. That lookup would have missed earlier ones too.
var ErrUnseen = errors.New("the lookup found no effect, but it does not find the one that the handler makes either")

// Parting is what repairs have left in doubt about the writes that commit with a request's entries. Its zero value doubts nothing.
type Parting struct {
	Doubts
	// NextID is above the delivery id of every entry from before the repair.
	NextID int64
}

func (s *Snapshot) parting(key event.Key) (p Parting) {
	if s.PartingOf != nil {
		p = s.PartingOf(key.RequestID)
	}
	return p
}

// MayHaveParted reports whether a delivery's entry would begin in doubt.
func (s *Snapshot) MayHaveParted(d *Delivery) bool {
	if s.PartingOf == nil || d.Key == nil {
		return false
	}
	// A new event may repeat the key of a record that has yet to be read again. An outside effect waits for those, and a handler does not.
	p, transactional := s.parting(*d.Key), s.Doubts.RestoredAt.IsZero()
	return !p.RestoredAt.IsZero() && (p.Rereading && transactional || p.cover(d.Record, cmp.Or(d.HeldSince, s.Now)))
}

// RequestInDoubt returns until when a synchronous request is refused, because it has no entry and may have had one.
func (s *Snapshot) RequestInDoubt(key event.Key) (until time.Time, doubted bool) {
	until = s.parting(key).SubmittedUntil
	return until, s.Entry(key) == nil && s.Now.Before(until)
}

// markParted leaves e's state as it is. One that was skipped keeps the doubt for the day that a person gives it another turn.
func (e *Entry) markParted() {
	if e.Progress == nil {
		e.Progress = &Progress{}
	}
	e.Progress.Parted = true
	switch {
	case e.Finish != nil:
		e.Finish.Confirmed = false
	case e.State != Recorded && len(e.Progress.Steps) == 0:
		e.Commit = retry.MaybeCommitted
	}
}

// Part puts an unfinished entry's handler and Finish in doubt. For an outside effect, it follows [Snapshot.PutInDoubt].
func (s *Snapshot) Part(e *Entry) {
	switch {
	case e.Finish != nil:
		s.awaitFinish(e, 0, e.Reason)
	case !e.Progress.RestoredAt.IsZero():
	case s.first(e):
		s.schedule(e, Pending, "", 0, partedHandler)
	default:
		s.move(e, Pending, partedHandler)
	}
	e.markParted()
}

// mayHaveRunAgain reports whether a person may have mended e in a history that was lost, and none has since.
func (s *Snapshot) mayHaveRunAgain(e *Entry) bool {
	p := s.parting(e.Key)
	return e.parted() && e.State != Recorded || (e.parted() || e.DeliveryID < p.NextID) && (e.Mend == nil || e.Mend.At.Before(p.RestoredAt))
}

func (e *Entry) parted() bool { return e.Progress != nil && e.Progress.Parted }

// AwaitsLookup reports that it is not known whether a transactional handler's writes for e are there.
func (e *Entry) AwaitsLookup() bool {
	return e.parted() && e.Finish == nil && e.Commit == retry.MaybeCommitted && len(e.Progress.Steps) == 0 && e.Progress.RestoredAt.IsZero()
}

// RestsOnLookup reports that e's handler runs only because a lookup found nothing. Its writes stand only if that lookup finds them.
func (e *Entry) RestsOnLookup() bool { return e.parted() && e.Progress.FoundAbsent && e.Finish == nil }

// The history that was lost may have passed an entry over for a higher revision, whose writes were kept. That entry
// has no effect to find, and would land on top. So all the records in doubt are read, and the higher revisions are looked up first.

// overtakerBeforeLoss returns the higher revision that made e stale in the lost history too, or nil. One that came
// since the repair may have followed e there. One that is unfinished may have been rejected there, and e handled after it.
func (s *Snapshot) overtakerBeforeLoss(e *Entry) *Entry {
	nextID := s.parting(e.Key).NextID
	return s.Request(e).above(e.Key, func(other *Entry) bool { return other.Outcome == Succeeded && other.DeliveryID < nextID })
}

// RereadWait is how long an entry sleeps at a time, while records in doubt have yet to be read.
const RereadWait = time.Second

// HoldParted parks an entry that awaits its lookup, while a higher revision may yet be read again.
func (s *Snapshot) HoldParted(e *Entry) (held bool) {
	if held = s.Doubts.Rereading || s.parting(e.Key).Rereading; held {
		s.schedule(e, Pending, "", RereadWait, "a node of the database lost commits, and a higher revision may yet be read")
	}
	return held
}

// MayBeOvertaken reports that e has a higher revision, and that none is known to have succeeded. A mend has its own rules for those.
func (s *Snapshot) MayBeOvertaken(e *Entry) bool {
	return e.Mend == nil && s.Request(e).higher(e.Key) != nil && s.Request(e).OvertakerOf(e) == nil
}

// HigherInDoubt returns the revisions that may have overtaken e unseen, with the highest first.
func (s *Snapshot) HigherInDoubt(e *Entry) (higher []*Entry) {
	if !s.MayBeOvertaken(e) {
		return nil
	}
	for _, other := range s.Request(e).entries {
		if other.Key.Operation == e.Key.Operation && other.Key.Revision > e.Key.Revision && other.State != Recorded && other.AwaitsLookup() {
			higher = append(higher, other)
		}
	}
	slices.SortFunc(higher, func(a, b *Entry) int { return cmp.Compare(b.Key.Revision, a.Key.Revision) })
	return higher
}

// ConcludeAhead is [Snapshot.ConcludeLookup] before an entry's turn. It leaves an unclear answer for then.
func (s *Snapshot) ConcludeAhead(e *Entry, effects int, a Attempt) {
	if e.State == Pending && a.Err == nil && (effects == 0 || effects == 1 && !e.stands()) {
		s.ConcludeLookup(e, effects, a)
	}
}

// ConcludeLookup applies what a handler's lookup counted for an entry that awaits it.
func (s *Snapshot) ConcludeLookup(e *Entry, effects int, a Attempt) {
	line := Happening{Kind: HappeningLookup, Duration: a.Took, Commit: retry.MaybeCommitted, Reason: fmt.Sprintf("the lookup counted %d effects", effects)}
	switch {
	case a.Err != nil:
		line.Reason = "the lookup failed: " + a.Err.Error()
	case effects == 0 && s.first(e) && s.HigherInDoubt(e) != nil:
		line.Reason = "the lookup found no effect"
	case effects == 0:
		line.Commit, line.Reason = retry.NotCommitted, "the lookup found no effect"
		e.Commit, e.Progress.FoundAbsent = "", true
		s.touch(e)
	case effects == 1 && e.stands() && !e.Mend.Reset:
		line.Reason = fmt.Sprintf("the lookup found one effect, which may be that of run %d", e.Mend.Stands)
	case effects == 1:
		line.Commit, line.Reason = retry.Committed, "the lookup found its effect"
		s.recordFound(e, "", line.Reason, s.SkipLate)
	}
	if line.Commit == retry.MaybeCommitted {
		s.escalateParted(e, line.Reason)
	}
	s.log(e, line)
}

// recordFound ends an entry whose handler ran in the history that was lost. Its record may have been read again after
// that of a higher revision. A mend goes by turns, and would then take it for stale.
// Where late revisions are applied, it may really have run last, and so keeps its turn.
func (s *Snapshot) recordFound(e *Entry, destination, reason string, skipsLate bool) {
	if skipsLate && !e.stands() && (e.Line == "" || e.inTemporaryLine()) && s.Request(e).higher(e.Key) != nil {
		s.Found = append(s.Found, e.Key)
	}
	s.record(e, Succeeded, destination, reason)
}

// escalateParted asks a person whether the handler's writes are there.
func (s *Snapshot) escalateParted(e *Entry, why string) {
	if s.MayBeOvertaken(e) {
		why += fmt.Sprintf("; a higher revision, up to %d, may be there already, and a retry would land on top of it", s.Request(e).higher(e.Key).Key.Revision)
	}
	e.Progress.AppliesLate = !s.SkipLate
	s.escalate(e, partedHandler+"; "+why)
}

// doubtFinish hands e to a person, if its Finish may have run.
func (s *Snapshot) doubtFinish(e *Entry) (doubted bool) {
	if !e.finishInDoubt() {
		return false
	}
	s.escalate(e, fmt.Sprintf("the outcome is %s; %s", e.Finish.Outcome, partedFinish))
	return true
}

func (e *Entry) finishInDoubt() bool { return e.parted() && e.Finish != nil && !e.Finish.Confirmed }

// decideParted applies a person's word on whether the writes of e's handler, or else of its Finish, are there.
func (s *Snapshot) decideParted(e *Entry, d Decision, said string) (caveat string, err error) {
	f := e.Finish
	switch {
	case d.Choice == ChoseRetry && (!d.ConfirmNoEffect || strings.TrimSpace(d.Note) == ""):
		return "", NotAllowed("its writes may be there; check your tables, then confirm that it had no effect, with a note of how you know")
	case d.Choice == ChoseRetry && f != nil:
		f.Confirmed = true
		return "", s.retryFinish(e, d, said)
	case d.Choice == ChoseRetry:
		e.Commit, e.Progress.FoundAbsent = "", false
		return "", s.allowRetry(e, d, said)
	case d.Choice == ChoseSucceeded && !s.first(e):
		return "", NotAllowed("an earlier entry is to run again, and would land on top of it; let that finish first")
	case d.Choice == ChoseSucceeded && f != nil:
		s.finish(e)
	case d.Choice == ChoseSucceeded:
		// The handler has itself written what Finish would.
		s.recordFound(e, d.Destination, said, !e.Progress.AppliesLate)
	case d.Choice == ChoseFailed && f == nil:
		return s.giveUp(e, said)
	case f != nil:
		return "", NotAllowed("its outcome is %s and cannot change; choose succeeded if the writes of Finish are there, and else retry", f.Outcome)
	default:
		return "", NotAllowed("an entry waits on it, so choose retry, succeeded or failed")
	}
	return "", nil
}
