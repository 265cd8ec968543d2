package entry

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// This file has the rules for what a person orders of an entry that is not in review.

// RetrySkipped gives a skipped entry a new budget and another turn, which is to be the last in its
// queues. finishedAt is when it was skipped.
func (s *Snapshot) RetrySkipped(e *Entry, person string, d Decision, turn int64, finishedAt time.Time) (ruling Ruling, err error) {
	switch {
	case e.Outcome != Skipped:
		return ruling, NotAllowed("it is %s, and only a SKIPPED entry is retried by its key", cmp.Or(string(e.Outcome), string(e.State)))
	case e.Finish != nil:
		return ruling, NotAllowed("Finish has already run for it as SKIPPED; send it again under a new revision")
	case s.Notices[e.Key].Cancel != "":
		return ruling, NotAllowed("it was cancelled; send it again under a new revision")
	case e.Removed != "":
		return ruling, NotAllowed("its payload was %s; send it again under a new revision", e.Removed)
	}
	if higher := s.Request(e).higher(e.Key); higher != nil {
		ruling.Caveat = fmt.Sprintf("unless the consumer applies late revisions, it is skipped again once revision %d has succeeded", higher.Key.Revision)
	}
	d.Choice = ChoseRetry
	renew(e)
	s.move(e, Pending, d.saidBy(person))
	e.Outcome, e.Turn, ruling.State = "", turn, e.State
	s.doubtReopened(e, finishedAt)
	s.log(e, Happening{Kind: HappeningDecision, Reason: e.Reason, By: person})
	return ruling, nil
}

// Take hands an entry whose write is unknown to review now, and not at its deadline.
func (s *Snapshot) Take(e *Entry, person string, d Decision) (ruling Ruling, err error) {
	// A person's decision rests on what is in doubt, and until when. Only a worker has the settings to work that out.
	const needsWorker = "; a running consumer or `onceward reconcile` does that"
	cp := e.Progress.Step(e.Progress.Current)
	switch {
	case e.State == NeedsReview:
		return ruling, NotAllowed("it is already in review")
	case e.State == Started && s.Ready(e):
		return ruling, NotAllowed("the lease of its call has run out, which has yet to be recorded" + needsWorker)
	case e.State == Started:
		return ruling, NotAllowed("a call is under way, and its result may settle the entry; try again once it has ended")
	case e.State == Awaiting:
		return ruling, NotAllowed("it is AWAITING a signal; if you know how its step ended, say so with `onceward ledger signal`")
	case e.State != NeedsReconciliation:
		return ruling, NotAllowed("it is %s, and only an entry that is NEEDS_RECONCILIATION can be taken", cmp.Or(string(e.Outcome), string(e.State)))
	case e.Progress.awaitsDoubt() || !cp.Unresolved():
		return ruling, NotAllowed("the database was restored, and its steps have yet to be put in doubt" + needsWorker)
	case strings.TrimSpace(d.Note) == "" && !d.DryRun:
		return ruling, NotAllowed("taking it needs a note that says why")
	}
	said := fmt.Sprintf("%s took it for review (%s)", person, d.Note)
	s.escalate(e, e.Reason+"; "+said)
	s.log(e, Happening{Kind: HappeningDecision, Step: cp.Name, Reason: said, By: person})
	ruling.State = e.State
	if cp.InDoubt > 0 && cp.SettlesAt.After(s.Now) {
		ruling.Caveat = "the abandoned call may still land until " + settledText(cp)
	}
	return ruling, nil
}
