package entry

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward/retry"
)

// This file has the rules for what a person decides about an entry.

// ErrNotAllowed is returned for a decision that does not fit what is known.
var ErrNotAllowed = errors.New("that is not allowed")

// NotAllowed returns an [ErrNotAllowed] with its reason.
func NotAllowed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrNotAllowed, fmt.Sprintf(format, args...))
}

// Choice is what a person decides.
type Choice string

// Package recovery explains each choice.
const (
	ChoseRetry     Choice = "retry"
	ChoseSucceeded Choice = "succeeded"
	ChoseFailed    Choice = "failed"
	ChoseDismiss   Choice = "dismiss"
)

// Kinds returns the kinds of review for which this choice can be made in bulk. An unknown outcome
// is never among them: it is decided by itself, on evidence.
func (c Choice) Kinds() []ReviewKind {
	return map[Choice][]ReviewKind{
		ChoseRetry:    {ReviewFailed, ReviewInvalid},
		ChoseNeverRan: {ReviewInvalid},
		ChoseFailed:   {ReviewFailed},
		ChoseDismiss:  {ReviewConflict, ReviewInvalid, ReviewGap},
	}[c]
}

// Decision is a choice and its grounds. It converts from the one of package recovery.
type Decision struct {
	Choice                  Choice
	Note, Destination       string
	ConfirmNoEffect, DryRun bool
}

// Ruling is where a decision left the entry.
type Ruling struct {
	// State and Outcome are empty if there is no entry, or it was not changed.
	State   State
	Outcome Outcome
	// Caveat is something more that the person should know, or empty.
	Caveat string
}

// saidBy words the decision for the entry's reason and its history.
func (d Decision) saidBy(person string) string {
	said := fmt.Sprintf("%s decided: %s", person, d.Choice)
	if d.ConfirmNoEffect {
		said += ", confirming that it had no effect"
	}
	if d.Note != "" {
		said += " (" + d.Note + ")"
	}
	return said
}

// CheckChoice refuses a choice that does not fit a review on which no entry waits.
func CheckChoice(kind ReviewKind, record Removal, choice Choice) error {
	if choice == ChoseNeverRan && kind == ReviewInvalid {
		choice = ChoseRetry
	}
	switch {
	case choice == ChoseDismiss, kind == ReviewInvalid && choice == ChoseRetry && record == "":
		return nil
	case kind == ReviewConflict:
		return NotAllowed("a conflict can only be dismissed, or accepted with `onceward review accept`")
	case kind == ReviewInvalid && choice == ChoseRetry:
		return NotAllowed("its record was not kept (%s), so it can only be dismissed", record)
	case kind == ReviewInvalid:
		return NotAllowed("an invalid record has no entry, and can only be retried or dismissed")
	}
	return NotAllowed("a review of kind %s can only be dismissed", kind)
}

// Decide applies a person's decision to an entry in review. After an error, the changes must not be written.
func (s *Snapshot) Decide(e *Entry, person string, d Decision) (ruling Ruling, err error) {
	if e == nil || e.State != NeedsReview {
		return ruling, NotAllowed("its entry is not in review")
	}
	step, said := e.Progress.Current, d.saidBy(person)
	var caveat string
	switch {
	case e.AwaitsLookup(), e.finishInDoubt():
		caveat, err = s.decideParted(e, d, said)
	case e.Finish != nil:
		err = s.retryFinish(e, d, said)
	case d.Choice == ChoseRetry:
		err = s.allowRetry(e, d, said)
	case d.Choice == ChoseSucceeded && e.stands() && e.Mend.Follows && undoBegun(e.Progress):
		// The run cannot go forward any more. The person has put the last success back on top, so the run can be given up.
		e.Mend.Follows, e.Mend.Destination = false, Text(cmp.Or(d.Destination, e.Mend.Destination))
		caveat, err = s.giveUp(e, said)
	case d.Choice == ChoseSucceeded:
		err = s.acceptSuccess(e, d, said)
	case d.Choice == ChoseFailed:
		caveat, err = s.giveUp(e, said)
	default:
		err = NotAllowed("an entry waits on it, so choose retry, succeeded or failed")
	}
	s.log(e, Happening{Kind: HappeningDecision, Step: step, Reason: said, By: person})
	return e.ruling(caveat), err
}

// resume hands the entry back to the workers, who work out its next move.
func (s *Snapshot) resume(e *Entry, said string) {
	e.Progress.Deadline = time.Time{}
	s.schedule(e, e.Progress.waitingState(), LookLane, 0, said)
}

// renew gives the entry, and the step that it stopped at, a whole budget.
func renew(e *Entry) {
	p := e.Progress
	e.BudgetFrom, p.Deadline = e.Attempts, time.Time{}
	for _, cp := range p.Steps {
		if !cp.Done {
			cp.BudgetFrom, cp.OneMore, cp.Forgotten, cp.Lookup = cp.Attempts, false, false, Lookup{}
		}
		cp.Failure, cp.NotBefore = Failure{}, time.Time{}
	}
}

func undoBegun(p *Progress) bool {
	return slices.ContainsFunc(p.Steps, func(cp *Checkpoint) bool { return cp.UndoAttempts > 0 || cp.Undone })
}

// inDoubt returns the step whose write is unknown, or nil. It refuses to have one declared
// without effect against the evidence.
func inDoubt(p *Progress) (*Checkpoint, error) {
	i := slices.IndexFunc(p.Steps, (*Checkpoint).Unresolved)
	switch {
	case i < 0:
		return nil, nil
	case !p.Steps[i].LateSuccess:
		return p.Steps[i], nil
	case undoBegun(p):
		// It is too late to go forward, so the write joins those to be compensated.
		finishStep(p, p.Steps[i])
		return nil, nil
	}
	return nil, NotAllowed("a worker that had lost its lease saw step %s succeed; see `onceward ledger show`, and choose succeeded", p.Steps[i].Name)
}

func (s *Snapshot) allowRetry(e *Entry, d Decision, said string) error {
	p := e.Progress
	cp, err := inDoubt(p)
	switch {
	case err != nil:
		return err
	case cp == nil:
	case cp.Accepted && d.ConfirmNoEffect:
		return NotAllowed("step %s was accepted, and is never sent again; choose succeeded or failed, or retry without confirming to wait again", cp.Name)
	case cp.Accepted:
		renew(e)
		s.schedule(e, Awaiting, LookLane, 0, said)
		return nil
	case cp.Confirmed:
		return NotAllowed("step %s was already retried once on a person's word; do it by hand and choose succeeded, or choose failed", cp.Name)
	case !d.ConfirmNoEffect || strings.TrimSpace(d.Note) == "":
		return NotAllowed("step %s may have taken effect; check the destination for key %s, then confirm that it had none, with a note of how you know",
			cp.Name, cp.Key)
	case cp.SettlesAt.After(s.Now):
		return NotAllowed("the abandoned call of step %s may still land until %s; check the destination after that",
			cp.Name, settledText(cp))
	}
	if undoBegun(p) {
		// What was compensated cannot be taken up again, so it is the compensation that is retried.
		for _, other := range p.Steps {
			if other.standing() && other.UndoAttempts > 0 {
				other.UndoAttempts = 1
			}
		}
	} else {
		p.Undoing, p.GivenUp = "", false
	}
	renew(e)
	if cp != nil {
		cp.Commit, cp.InDoubt, cp.Acknowledged, cp.OneMore, cp.Confirmed = retry.NotCommitted, 0, false, true, true
	}
	s.resume(e, said)
	return nil
}

func (s *Snapshot) acceptSuccess(e *Entry, d Decision, said string) error {
	p := e.Progress
	if undoBegun(p) {
		return NotAllowed("its compensation has begun; choose retry to go on with that, or failed")
	}
	if !s.first(e) {
		return NotAllowed("an earlier entry is to run again, and would land on top of it; let that finish first")
	}
	cp := p.Step(p.Current)
	if cp == nil && len(p.Steps) > 0 {
		return NotAllowed("no step of it is in question; put the missing step back and choose retry, or choose failed")
	}
	p.Undoing, p.GivenUp = "", false
	if cp != nil {
		// The destination may have named the write already, and a compensation and Finish need that name.
		d.Destination = cmp.Or(d.Destination, cp.Destination)
		cp.Destination = StepText(d.Destination)
		finishStep(p, cp)
	}
	// A worker compensates an entry that was cancelled meanwhile.
	if cp == nil || cp.Last && !s.Notices[e.Key].cancels(p) {
		s.end(e, Succeeded, d.Destination, said)
	} else {
		s.resume(e, said)
	}
	return nil
}

func (s *Snapshot) giveUp(e *Entry, said string) (caveat string, err error) {
	p := e.Progress
	cp, err := inDoubt(p)
	if err != nil {
		return "", err
	}
	if e.stands() && e.Mend.Follows {
		return "", NotAllowed("earlier work has run again since its last success, and would stay on top; choose retry, or put it right by hand and choose succeeded")
	}
	if cp != nil {
		// InDoubt stays, so that compensation and the request's later entries wait out the call.
		cp.Commit = retry.NotCommitted
		if cp.Accepted {
			caveat = "the destination had accepted step " + cp.Name + ", and may still carry it out. "
		} else if cp.SettlesAt.After(s.Now) {
			caveat = "the abandoned call may still land until " + settledText(cp) + ", so check the destination again then. "
		}
	}
	// A compensation that has failed is now the person's to do.
	var left []string
	undoable := false
	for _, other := range p.Steps {
		if !other.standing() {
			continue
		}
		other.Undoable = other.Undoable && other.UndoAttempts == 0
		if other.Undoable {
			undoable = true
		} else {
			left = append(left, other.Name)
		}
	}
	if len(left) > 0 {
		caveat += "these steps took effect, and will not be compensated: " + strings.Join(left, ", ")
	}
	if undoable {
		p.Undoing, p.GivenUp = StepText(said), true
		s.resume(e, said)
	} else {
		s.end(e, Failed, "", said)
	}
	return strings.TrimSpace(caveat), nil
}

// settledText rounds up, since the time is shown to the second.
func settledText(cp *Checkpoint) string {
	return cp.SettlesAt.UTC().Add(time.Second).Format(time.RFC3339)
}
