package entry

import (
	"cmp"
	"slices"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/retry"
)

// This file has the rules by which a person may have entries run again.

// Order is a person's order to run entries again. Package recovery explains it.
type Order struct {
	By, Note                          string
	ConfirmNewCall, WithLater, Resend bool
	// Named says that the person has listed the keys.
	Named bool
	// Outside and Transactional say what the consumer is. Neither is set if this program lacks its code.
	Outside, Transactional bool
	// Rebuild names the rebuild that gives the order, or is 0. Reset says that it has emptied the projection.
	Rebuild int64
	Reset   bool
}

// Mended is what became of one entry that was to run again.
type Mended struct {
	Key event.Key
	// Run is the number of the run that is now due. It is 0 if there is a Refusal.
	Run     int
	Refusal error
	// EarlierRun is the latest run that succeeded, or 0, and EarlierDestination is that run's. Nothing undoes its write.
	EarlierRun         int
	EarlierDestination string
}

// Redo has the chosen entries run again, each with the record that it maps to, or with its own for nil.
// held must have them, and every entry that follows one of them in its request or its line and that
// is unfinished or has left an effect. With WithLater, that goes for the followers' own followers too.
//
// An entry runs again only if each later one that has left an effect runs again after it.
func (s *Snapshot) Redo(held []*Entry, chosen map[event.Key]*Delivery, o Order) (mended []Mended) {
	held = slices.SortedFunc(slices.Values(held), byTurn)
	refusals, obstacles := map[*Entry]error{}, map[*Queue]error{}
	for _, e := range slices.Backward(held) {
		with, wanted := chosen[e.Key]
		refusal := s.cannotRedo(e, with, o, wanted)
		for q := range s.queuesOf(e) {
			refusal = cmp.Or(refusal, obstacles[q])
		}
		refusals[e] = refusal
		if refusal == nil && (wanted || o.WithLater && e.Outcome == Succeeded) {
			continue
		}
		for q := range s.queuesOf(e) {
			obstacles[q] = cmp.Or(e.inTheWay(o, wanted, refusal), obstacles[q])
		}
	}

	reopened := map[*Queue]bool{}
	for _, e := range held {
		with, wanted := chosen[e.Key]
		follows := reopened[s.Request(e)] || e.Line != "" && reopened[s.Queues[e.Line]]
		switch {
		case refusals[e] == nil && (wanted || o.WithLater && follows && e.Outcome == Succeeded):
			if e.State == NeedsReview {
				s.closeReview(e, ResolvedAmended)
			}
			s.reopen(e, o, with, follows)
			mended = append(mended, Mended{Key: e.Key, Run: e.Mend.Run, EarlierRun: e.Mend.Stands, EarlierDestination: e.Mend.Destination})
			for q := range s.queuesOf(e) {
				reopened[q] = true
			}
			continue
		case wanted:
			mended = append(mended, Mended{Key: e.Key, Refusal: refusals[e]})
		}
		if follows && e.State != Recorded && e.stands() {
			e.Mend.Follows = true
			s.touch(e)
		}
	}
	return mended
}

// byTurn puts an entry before the higher revision that has taken over its turn.
func byTurn(a, b *Entry) int {
	return cmp.Or(cmp.Compare(a.Turn, b.Turn), cmp.Compare(a.Key.Revision, b.Key.Revision))
}

// cannotRedo says why e may not run again, whatever follows it.
func (s *Snapshot) cannotRedo(e *Entry, with *Delivery, o Order, wanted bool) error {
	// An entry that was never attempted does not show what its consumer is.
	outside := o.Outside || !o.Transactional && (e.Commit != "" || e.Attempts == 0 || e.Mend != nil && e.Mend.Outside)
	var higher *Entry
	if e.Outcome == Skipped {
		// The search reads the whole request, which is too slow to do for each of its revisions.
		higher = s.Request(e).OvertakerOf(e)
	}
	switch {
	case e.imported():
		return NotAllowed("it was imported, so the ledger never had its payload; send it under a new revision")
	case e.isRequest():
		return NotAllowed("it is a synchronous request, whose content the ledger does not keep")
	case e.Removed == Erased, e.Removed != "" && with == nil:
		return NotAllowed("its payload was %s; send it again under a new revision", e.Removed)
	case e.State != Recorded && with == nil:
		return NotAllowed("it is %s, and only a finished entry runs again", e.State)
	case e.State != Recorded && !e.canWait():
		return NotAllowed("it is %s, and may have had an effect; let it finish, or decide its review", e.State)
	case higher != nil && higher.Turn < e.Turn:
		return NotAllowed("revision %d has succeeded, and this one is stale", higher.Key.Revision)
	case outside && s.Doubts.mayHideLaterWork(s.Now), s.parting(e.Key).mayHideLaterWork(s.Now):
		return NotAllowed("the database was restored, and later work that it has forgotten may yet come back; let the consumer catch up, and --resubmits run out")
	case outside && (!o.ConfirmNewCall || !o.Named || !wanted):
		return NotAllowed("it would make a new call to another system, and undo no earlier one; name its key, and confirm that (--confirm-new-call)")
	}
	return nil
}

// canWait reports an unfinished entry that has left nothing, so that another can be put before it.
func (e *Entry) canWait() bool {
	return (e.State == Pending || e.State == NeedsReview) && e.Finish == nil && e.leftNothing() && e.Progress.waitingState() == Pending
}

// inTheWay says why no earlier entry may run again while e does not, or is nil.
func (e *Entry) inTheWay(o Order, wanted bool, refusal error) error {
	switch {
	case e.State != Recorded && e.canWait(), e.State == Recorded && e.Outcome != Succeeded && e.Commit != retry.Committed:
		return nil
	case e.State != Recorded:
		return NotAllowed("%s comes after it, and is %s; let that finish first", e.Key, e.State)
	case refusal != nil && (wanted || o.WithLater):
		return NotAllowed("%s came after it, and cannot run again: %s", e.Key, refusalText(refusal))
	}
	return NotAllowed("%s came after it and took effect, so this would land on top of that; have that run again too, by its key or with --with-later", e.Key)
}

// refusalText leaves out the words that every refusal begins with, and keeps a long chain of them short.
func refusalText(refusal error) string {
	text := []rune(refusal.Error()[len(ErrNotAllowed.Error()+": "):])
	if len(text) > 400 {
		return string(text[:400]) + "…"
	}
	return string(text)
}

// Rebuild reopens an entry for a rebuild, whose caller takes every success in the order of their
// turns. It reports false for one that the rebuild has already taken, or that is not one to take. e may be nil.
func (s *Snapshot) Rebuild(e *Entry, o Order) bool {
	if e == nil || e.Outcome != Succeeded || !e.HasRecord() || e.isRequest() || e.Mend != nil && e.Mend.Rebuild == o.Rebuild {
		return false
	}
	s.reopen(e, o, nil, true)
	return true
}
