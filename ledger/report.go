package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/retry"
)

// HappeningKind is what a line of an entry's history tells of.
type HappeningKind = entry.HappeningKind

const (
	// HappeningStart is an outside call or a compensation, counted and leased before it is made.
	HappeningStart = entry.HappeningStart // "start"
	// HappeningAttempt is how an attempt ended.
	HappeningAttempt = entry.HappeningAttempt // "attempt"
	// HappeningLookup is what the destination said when asked.
	HappeningLookup = entry.HappeningLookup // "lookup"
	// HappeningCompensation is how a compensation ended.
	HappeningCompensation = entry.HappeningCompensation // "compensation"
	// HappeningLate is a result from a worker that had lost its lease. It changed nothing, and is evidence.
	HappeningLate = entry.HappeningLate // "late"
	// HappeningDecision is a person's decision, or one that no call led to.
	HappeningDecision = entry.HappeningDecision // "decision"
	// HappeningFinish is how a call of the consumer's Finish ended.
	HappeningFinish = entry.HappeningFinish // "finish"
	// HappeningCancel is a cancel. It may have come before the entry, and then has no State.
	HappeningCancel = entry.HappeningCancel // "cancel"
	// HappeningSignal is a signal. It too may have come before the entry.
	HappeningSignal = entry.HappeningSignal // "signal"
	// HappeningRedo is a person's order to run the entry again. Its Number is that of the new run.
	HappeningRedo = entry.HappeningRedo // "redo"
)

// Happening is one line of an entry's history. It has At, Kind, Step, Number and Duration, the four
// answers that a retry rests on (Class, RepeatSafety, Commit and Risk), the entry's State
// afterwards, a Reason, and By for a person's decision.
type Happening = entry.Happening

// History returns what was tried and decided for an entry, oldest first. It is empty if a
// transactional handler finished the entry at its first attempt.
func (l *Ledger) History(ctx context.Context, consumer string, key event.Key) ([]Happening, error) {
	return collectOf(ctx, l, key.RequestID, pgx.RowToStructByPos[Happening], `
		SELECT at, kind, step, number, duration, failure_class, repeat_safety, commit_state, risk, state, reason, decided_by
		FROM onceward.history`+byKey+` ORDER BY id`, consumer, key.RequestID, key.Revision, key.Operation)
}

// Step is where one step of an outside effect stands.
type Step struct {
	Name string
	// OutsideKey is the key that every attempt carries.
	OutsideKey string
	Attempts   int
	// Commit covers all the attempts. It is unknown while one is under way, and [retry.NotFinal] once one is accepted.
	Commit retry.Commit
	// Done and Compensated say that the step finished, and that it was compensated.
	Done, Compensated bool
	// Destination and Data are the step's checkpointed result.
	Destination string
	Data        []byte
	// SettlesAt is when no abandoned call can land any more, or zero if none was abandoned.
	SettlesAt time.Time
	// RetryConfirmed says that a person has already allowed a retry of an unknown write.
	RetryConfirmed bool
}

// Verdict sums up an entry.
type Verdict string

const (
	// Done is recorded, with an outcome.
	Done Verdict = "DONE"
	// Blocked will not move until a person decides.
	Blocked Verdict = "BLOCKED"
	// Underway will move by itself.
	Underway Verdict = "UNDERWAY"
)

// Report is all that the ledger knows of an entry's work.
type Report struct {
	Entry
	Verdict Verdict
	// Review is what blocks the entry: its own review, or that of the entry that it waits behind.
	// For an entry that is done, it is an open [ReviewLate], which casts doubt on the outcome.
	Review *Review
	// Pause, unless nil, is the consumer's, which blocks an unfinished entry too.
	Pause *Pause
	// ReviewAt is the deadline of an entry that is [NeedsReconciliation]. If its write is still unknown
	// then, a worker's next look hands it to a person; an open breaker delays that look. It is zero in
	// any other state, and after a restore until a worker has seen the entry.
	ReviewAt time.Time
	// Ending is the outcome of an entry whose Finish has yet to succeed. It is empty otherwise.
	Ending  Outcome
	Steps   []Step
	History []Happening
	// OtherRuns has the runs that the entry does not show, oldest first.
	OtherRuns []Run
}

// Report returns an entry's report, or [ErrNotFound].
func (l *Ledger) Report(ctx context.Context, consumer string, key event.Key) (r Report, err error) {
	if r.Entry, err = l.Entry(ctx, consumer, key); err != nil {
		return r, err
	}
	stored, err := oneByKey(ctx, l, pgx.RowToStructByPos[struct {
		Progress *entry.Progress
		Ending   Outcome
		Mended   bool
	}], `SELECT coalesce(progress, '{}'), coalesce(finish ->> 'outcome', ''), mend IS NOT NULL FROM onceward.entries`+byKey, consumer, key)
	if err != nil {
		return r, err
	}
	r.Steps = stepsOf(stored.Progress)
	if r.State != Recorded {
		r.Ending = stored.Ending
	}
	if r.State == NeedsReconciliation {
		r.ReviewAt = stored.Progress.ReviewAt()
	}
	if r.History, err = l.History(ctx, consumer, key); err != nil {
		return r, err
	}
	if stored.Mended {
		if r.OtherRuns, err = l.otherRuns(ctx, consumer, key, r.Run); err != nil {
			return r, err
		}
	}
	if r.Verdict = Done; r.State == Recorded {
		late, err := collectOf(ctx, l, key.RequestID, scanReview, selectReviews+byKey+` AND closed_at IS NULL AND kind = 'late' ORDER BY id`,
			consumer, key.RequestID, key.Revision, key.Operation)
		if len(late) > 0 {
			r.Review = &late[0]
		}
		return r, err
	}
	// An entry is in review only once its turn has come. A request has a second such only if a mend has put another before it.
	reviews, err := collectOf(ctx, l, key.RequestID, scanReview, selectReviews+`
		WHERE consumer = $1 AND closed_at IS NULL AND kind IN ('failed', 'unknown') AND request_id IN ($2, (
			SELECT request_id FROM onceward.entries
			WHERE consumer = $1 AND state <> 'RECORDED' AND line = (SELECT line FROM onceward.entries`+byKey+`) ORDER BY turn LIMIT 1))
		ORDER BY request_id <> $2, (revision, operation) <> ($3, $4)`, consumer, key.RequestID, key.Revision, key.Operation)
	if err != nil {
		return r, err
	}
	if len(reviews) > 0 {
		r.Review = &reviews[0]
	}
	r.Pause, err = l.pause(ctx, consumer)
	if r.Verdict = Underway; r.Review != nil || r.Pause != nil {
		r.Verdict = Blocked
	}
	return r, err
}

func stepsOf(stored *entry.Progress) (steps []Step) {
	for _, s := range stored.Steps {
		step := Step{
			Name: s.Name, OutsideKey: s.Key, Attempts: s.Attempts, Commit: s.Commit, Done: s.Done, Compensated: s.Undone,
			Destination: s.Destination, Data: s.Data, RetryConfirmed: s.Confirmed,
		}
		if s.Unresolved() && !s.LeaseEnd.IsZero() {
			step.Commit = retry.MaybeCommitted
		}
		if s.Unresolved() && s.Accepted {
			step.Commit = retry.NotFinal
		}
		if s.InDoubt > 0 {
			step.SettlesAt = s.SettlesAt
		}
		steps = append(steps, step)
	}
	return steps
}
