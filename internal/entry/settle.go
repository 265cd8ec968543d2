package entry

import (
	"cmp"
	"slices"
)

// This file has the rule by which the other side's own record settles an unknown write.

// Sighting is a write that a statement shows.
type Sighting struct {
	// Step is the one whose writes the statement lists. It may be empty if the effect has only one write.
	Step              string
	Destination, Note string
}

// Settle records the entry's one unknown write as done. After an error, the changes must not be written.
func (s *Snapshot) Settle(e *Entry, person string, seen Sighting) (Ruling, error) {
	cp, err := e.sighted(seen.Step)
	if err != nil {
		return Ruling{}, err
	}
	d := Decision{Choice: ChoseSucceeded, Note: seen.Note, Destination: cmp.Or(seen.Destination, cp.Destination)}
	said := d.saidBy(person)
	err = s.acceptSuccess(e, d, said)
	s.log(e, Happening{Kind: HappeningDecision, Step: cp.Name, Reason: said, By: person})
	return e.ruling(""), err
}

// sighted returns the only step that a row of the statement can stand for.
func (e *Entry) sighted(step string) (*Checkpoint, error) {
	p := e.Progress
	switch {
	case e.State == Started:
		return nil, NotAllowed("a call is under way")
	case e.State != NeedsReconciliation && e.State != NeedsReview, e.Finish != nil:
		return nil, NotAllowed("it is %s, and has no unknown write", cmp.Or(string(e.Decided()), string(e.State)))
	}
	cp := p.Step(p.Current)
	another := func(is func(*Checkpoint) bool) bool {
		return slices.ContainsFunc(p.Steps, func(other *Checkpoint) bool { return other != cp && is(other) })
	}
	switch {
	case p.awaitsDoubt() && !p.RestoredAt.IsZero():
		return nil, NotAllowed("the database was restored, and its steps have yet to be put in doubt")
	case cp == nil || !cp.Unresolved():
		return nil, NotAllowed("it has no unknown write")
	case another((*Checkpoint).Unresolved):
		return nil, NotAllowed("more than one of its steps is unknown")
	case step != "" && step != cp.Name:
		return nil, NotAllowed("its unknown step is %s, and the statement is of step %s", cp.Name, step)
	case step == "" && (!cp.Last || another(func(other *Checkpoint) bool { return other.Writes })):
		return nil, NotAllowed("it has several steps; if the statement lists the writes of %s, give --step %[1]s", cp.Name)
	}
	return cp, nil
}
