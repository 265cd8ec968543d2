package entry

import "fmt"

// This file has the three ways in which an entry that has had no effect gives way to a higher revision.

// skipFor records e as stale, if a higher revision came first and late ones are skipped. Its
// consumer never took it up, so Finish does not run for it.
func (s *Snapshot) skipFor(e, higher *Entry) (skipped bool) {
	if higher == nil || !s.SkipLate || !e.leftNothing() {
		return false
	}
	s.flagUnheard(e, Skipped)
	if reason := fmt.Sprintf("revision %d came first", higher.Key.Revision); e.stands() {
		s.endBesideSuccess(e, Skipped, reason)
	} else {
		s.record(e, Skipped, "", reason)
	}
	return true
}

// correct lets a higher revision replace an entry that holds its request up, waiting for review.
func (s *Snapshot) correct(request *Queue) {
	failed := request.front()
	if !s.SkipLate || !s.Holds(failed) || failed.State != NeedsReview || failed.Finish != nil || !failed.leftNothing() {
		return
	}
	if correction := s.replacement(failed); correction != nil {
		s.closeReview(failed, ResolvedCorrected)
		s.end(failed, Skipped, "", fmt.Sprintf("corrected by revision %d; it had failed: %s", correction.Key.Revision, failed.Reason))
	}
}

// superseded says why e is not to be attempted, if its consumer supersedes and a higher revision waits.
func (s *Snapshot) superseded(e *Entry) (reason string) {
	if !s.Supersede || !e.leftNothing() {
		return ""
	}
	if higher := s.replacement(e); higher != nil {
		return fmt.Sprintf("superseded by revision %d", higher.Key.Revision)
	}
	return ""
}

// wakeSuperseded ends the backoff of an entry that a new revision supersedes. A worker then ends
// it, since only a worker loads all the evidence about its calls.
func (s *Snapshot) wakeSuperseded(request *Queue) {
	if front := request.front(); s.Supersede && s.Holds(front) && front.State == Pending && front.Scheduled && s.superseded(front) != "" {
		s.schedule(front, Pending, LookLane, 0, front.Reason)
	}
}

// replacement returns the higher revision that could take e's place, or nil. One that is cancelled takes none.
// Nor does an entry that has succeeded before give up its turn or take another, since that could leave older work on top.
func (s *Snapshot) replacement(e *Entry) *Entry {
	if e.stands() || s.Deltas {
		return nil
	}
	return s.Request(e).earliest(func(other *Entry) bool {
		return other.State == Pending && other.Line == e.Line && other.Key.Operation == e.Key.Operation && other.Key.Revision > e.Key.Revision &&
			s.Notices[other.Key].Cancel == "" && !other.stands()
	})
}

// handOver gives the turn of an entry that was replaced to its replacement, since the request's
// other operations were sent to follow it. The replacement must not pass a revision that has succeeded and is to run again.
func (s *Snapshot) handOver(e *Entry, outcome Outcome) {
	if outcome != Skipped || s.Request(e).above(e.Key, (*Entry).stands) != nil {
		return
	}
	if higher := s.replacement(e); higher != nil {
		higher.Turn = e.Turn
		s.touch(higher)
	}
}
