package entry

import (
	"cmp"
	"fmt"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/partition"
	"github.com/onceward/onceward/retry"
)

// This file has the rules for an outside effect whose database was restored. The history that was
// lost may have made any call that it could have known of, so each such call is in doubt.

const restoredReason = "the database was restored, and may have forgotten a call"

// Partition names one partition of a topic.
type Partition = partition.ID

// Doubts is what the repairs of an outside effect have left in doubt. Its zero value doubts nothing.
type Doubts struct {
	// RestoredAt is the time of the latest repair.
	RestoredAt time.Time
	// Below has, for each partition that the ledger tracks, the offset after the last record that the lost database may have read.
	Below map[Partition]int64
	// Rereading says that some of those records have yet to be read again.
	Rereading bool
	// Events from before EventsBefore may have been in other records, which the lost database read.
	EventsBefore time.Time
	// Work from no such partition may be a caller's repeat until SubmittedUntil.
	SubmittedUntil time.Time
	// Unrepaired says that there is a sign of lost commits, and no repair yet. It is loaded only for a cancel or a mend.
	Unrepaired bool
}

// last reports whether work that the lost database acted on may still be on its way to this one.
func (d Doubts) last(now time.Time) bool {
	return d.Rereading || now.Before(d.SubmittedUntil) || now.Before(d.EventsBefore)
}

// mayHideLaterWork is [Doubts.last] for a mend. A consumer with topics is not held up for a day by work that it may never be given.
func (d Doubts) mayHideLaterWork(now time.Time) bool {
	if len(d.Below) > 0 {
		d.SubmittedUntil = time.Time{}
	}
	return d.Unrepaired || d.last(now)
}

// cover reports whether the lost database may have acted on a record. known is when this ledger first knew of it.
func (d Doubts) cover(record event.Record, known time.Time) bool {
	below, tracked := int64(0), false
	if at := record.Position; at != nil {
		below, tracked = d.Below[Partition{Topic: record.Topic, Number: at.Partition}]
	}
	switch {
	case known.Before(d.RestoredAt):
		return true
	case !tracked && known.Before(d.SubmittedUntil):
		return true
	case tracked && record.Position.Offset < below:
		return true
	case d.EventsBefore.IsZero():
		return false
	}
	// A restored outbox sends its events again at new offsets, and only their own time shows their age.
	happened, err := time.Parse(time.RFC3339, record.Headers.Get(event.HeaderTime))
	if err != nil {
		happened = record.Time
	}
	return !happened.IsZero() && happened.Before(d.EventsBefore)
}

// beginInDoubt makes a new entry begin as one whose steps may all have been done. One that was
// skipped keeps the doubt for the day that a person gives it another turn.
func (s *Snapshot) beginInDoubt(e *Entry) {
	e.Progress = &Progress{}
	if e.State == Recorded {
		e.Progress.RestoredAt = s.Now
		return
	}
	s.PutInDoubt(e, s.Now)
}

// A key that the lost database acted on can first come back in a new event, on another partition
// than the record in doubt. So work that is not in doubt is not begun until those records are read
// again, and one of them puts it in doubt.

// unbegun reports an outside effect that is not in doubt, and that no worker has yet planned a step of.
func (e *Entry) unbegun() bool { return e.State == Pending && e.Commit == "" && e.Attempts == 0 }

// doubtRepeated puts e in doubt, if the lost database may have acted on this later delivery of its key.
// It stays PENDING, since a repeat's snapshot does not show whether it is first in its queues.
func (s *Snapshot) doubtRepeated(e *Entry, d *Delivery) {
	if e.unbegun() && s.Holds(e) && s.Doubts.cover(d.Record, cmp.Or(d.HeldSince, s.Now)) {
		e.Progress, e.Commit, e.Reason = &Progress{RestoredAt: s.Now, Parted: s.MayHaveParted(d)}, retry.MaybeCommitted, restoredReason
		s.touch(e)
	}
}

// holdUnbegun keeps e from its first step while a record in doubt may still be of its key, or of a higher revision.
func (s *Snapshot) holdUnbegun(e *Entry) (held bool) {
	inDoubt := func(other *Entry) bool { return other.Commit == retry.MaybeCommitted }
	switch {
	case !e.unbegun():
		return false
	case s.Doubts.Rereading:
		s.schedule(e, Pending, LookLane, time.Second, "the database was restored, and an earlier record of its key may yet be read")
	case s.SkipLate && s.Request(e).above(e.Key, inDoubt) != nil:
		s.PutInDoubt(e, s.Now)
	default:
		return false
	}
	return true
}

// PutInDoubt makes unknown each write that an unfinished entry has not finished. Even an entry in
// review may have been retried, in the history that was lost. A lease ends, and is then seen to have run out.
//
// An outcome that was decided stands, since no history can have made a call after it.
func (s *Snapshot) PutInDoubt(e *Entry, restoredAt time.Time) {
	switch {
	case e.Finish != nil:
		e.Finish.BudgetFrom = e.Finish.Attempts
		s.awaitFinish(e, 0, e.Reason)
		return
	case !s.first(e):
		// It may have been in review behind an entry that runs again, and the repair has closed that review.
		s.move(e, Pending, restoredReason)
	case e.State == Started:
		s.schedule(e, Started, "", 0, restoredReason)
	default:
		s.schedule(e, NeedsReconciliation, "", 0, restoredReason)
	}
	e.Progress.RestoredAt, e.Commit = restoredAt, retry.MaybeCommitted
}

// doubtReopened puts a finished entry in doubt, if the lost database may have given it another turn too.
func (s *Snapshot) doubtReopened(e *Entry, finishedAt time.Time) {
	if finishedAt.Before(s.Doubts.RestoredAt) {
		e.Progress.RestoredAt = s.Doubts.RestoredAt
	}
	if !e.Progress.RestoredAt.IsZero() {
		e.Commit = retry.MaybeCommitted
	}
	if e.parted() || finishedAt.Before(s.parting(e.Key).RestoredAt) {
		e.markParted()
	}
}

// awaitsDoubt reports that a restore has put the entry in doubt, and that no worker has yet applied that to its present step.
func (p *Progress) awaitsDoubt() bool {
	cp := p.Step(p.Current)
	return cp == nil || p.RestoredAt.After(cp.DoubtedAt)
}

// doubtStep treats a write as made and unanswered, if a restored database may have forgotten making it.
func (plan *Plan) doubtStep(e *Entry, step *Step, cp *Checkpoint) {
	p := e.Progress
	restored := p.RestoredAt
	if cp.Last {
		p.RestoredAt = time.Time{}
	}
	if !restored.After(cp.DoubtedAt) || !cp.Writes {
		return
	}
	// The time of a forgotten call is not known, so a destination may have forgotten its key too.
	cp.Key, cp.DoubtedAt, cp.Forgotten = cmp.Or(cp.Key, plan.OutsideKey(e.Key, e.Run(), cp.Name)), restored, true
	cp.Attempts = max(cp.Attempts, cp.BudgetFrom+1)
	cp.Commit, cp.Lookup, cp.SettlesAt = cp.Commit.Then(retry.MaybeCommitted), Lookup{}, restored.Add(step.Settle)
	cp.Failure = Failure{Reason: restoredReason, Class: cmp.Or(cp.Failure.Class, retry.ClassTransient)}
	cp.InDoubt++
	p.Deadline = later(p.Deadline, restored.Add(plan.Deadline))
}

// mindLostHistory holds back a write that would be wrong after what a restored database may have done.
// It may have compensated the earlier steps. Or it may have passed this entry over for a higher
// revision, which would be found present and left alone, so that this one would land on top of it.
func (s *Snapshot) mindLostHistory(e *Entry, m Move) Move {
	if !m.Action.IsAttempt() || !m.checkpoint.Forgotten {
		return m
	}
	for _, done := range e.Progress.Steps {
		madeSince := done.DoubtedAt.Equal(m.checkpoint.DoubtedAt) && done.Answered > 0 && done.InDoubt == 0
		if done.standing() && done.Undoable && !madeSince {
			return Move{reason: fmt.Sprintf("the database was restored, and step %s may have been compensated since; check that it stands before you retry", done.Name)}
		}
	}
	switch higher := s.Request(e).higher(e.Key); {
	case !s.SkipLate:
	// A higher revision that is not in doubt may hide one that is. Every later mend counts as forgotten, and is spared that.
	case higher != nil && (!higher.leftNothing() || e.Mend == nil):
		return Move{reason: fmt.Sprintf("the database was restored, and revision %d may already be at the destination", higher.Key.Revision)}
	case s.Doubts.Rereading:
		m.notBefore, m.reason = later(m.notBefore, s.Now.Add(time.Second)), "the database was restored, and a higher revision may yet be read"
	}
	return m
}
