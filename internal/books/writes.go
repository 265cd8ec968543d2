package books

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/retry"
)

// storedRun is one run of an entry.
type storedRun struct {
	Run         int64          `json:"run"`
	Destination string         `json:"destination"`
	Progress    entry.Progress `json:"progress"`
}

// writesOf gives take what the entry may have written, under the value that a row would have for it.
// That is one write, unless the entry's runs had different keys or destinations.
func (p *plan) writesOf(s *stored, values *valueReader, take func(match string, o *ours) error) error {
	present := storedRun{Run: s.run, Destination: s.destination}
	others, err := s.decode(&present)
	if err != nil {
		return err
	}
	o := ours{key: s.key, state: s.state, created: s.created, updated: s.updated, review: s.review, conflict: s.conflict, traits: s.traits()}
	presently := p.standingOf(s, &present.Progress)
	counting := &present
	if o.standing = presently; presently != succeeded && s.stands > 0 {
		o.standing, counting = succeeded, &storedRun{Run: s.stands}
		if i := slices.IndexFunc(others, func(r storedRun) bool { return r.Run == s.stands }); i >= 0 {
			counting = &others[i]
		}
	}
	if s.replaced || len(p.Operations) > 0 && !slices.Contains(p.Operations, s.key.Operation) {
		o.standing = leftOut
	}
	if o.standing == unknown && p.settlesWithoutCurrency() && mayNameCurrency(s.payload) {
		o.traits |= ownCurrency
	}
	var outsideKey string
	if p.uses(byOutsideKey) {
		if outsideKey, o.step, err = p.outsideKey(s, counting); err != nil && o.standing != leftOut {
			return err
		}
	}
	match := values.fill(&o, s, outsideKey)
	if err := take(match, &o); err != nil || o.standing == leftOut {
		return err
	}
	taken := []string{"", match}
	for _, run := range append(others, present) {
		var value string
		switch p.match.kind {
		case byDestination:
			value = run.Destination
		case byOutsideKey:
			value, _, _ = p.outsideKey(s, &run) // A run with several writes has no one key.
		}
		if slices.Contains(taken, value) {
			continue
		}
		other := o
		if other.standing = earlierRun; o.standing != succeeded {
			other.standing = noEffect
		} else if run.Run == s.run {
			other.standing = presently
		}
		if err := take(value, &other); err != nil {
			return err
		}
		taken = append(taken, value)
	}
	return nil
}

func (s *stored) decode(present *storedRun) (others []storedRun, err error) {
	if s.progress == nil && s.runs == nil {
		return nil, nil
	}
	var decoded struct {
		progress entry.Progress
		runs     []storedRun
	}
	if s.progress != nil {
		err = json.Unmarshal(s.progress, &decoded.progress)
	}
	if s.runs != nil && err == nil {
		err = json.Unmarshal(s.runs, &decoded.runs)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the steps of %s: %w", s.key, err)
	}
	present.Progress = decoded.progress
	return decoded.runs, nil
}

func (s *stored) traits() (t traits) {
	if s.commit != "" {
		t |= outsideEffect
	}
	if s.imported {
		t |= imported
	}
	if s.removed != "" {
		t |= recordGone
	}
	if s.run > 1 {
		t |= ranAgain
	}
	return t
}

// standingOf judges the present run, or the plan's step of it.
func (p *plan) standingOf(s *stored, progress *entry.Progress) standing {
	cp := progress.Step(p.Step)
	switch {
	case s.state == string(entry.Succeeded), cp != nil && cp.Done && !cp.Undone:
		return succeeded
	case s.commit == string(retry.MaybeCommitted) && (cp == nil || cp.Unresolved()):
		return unknown
	}
	return noEffect
}

// outsideKey returns the key that a run's write was sent under, or "" if that cannot be known.
func (p *plan) outsideKey(s *stored, run *storedRun) (key, step string, err error) {
	var writes []*entry.Checkpoint
	for _, cp := range run.Progress.Steps {
		if cp.Name == p.Step || p.Step == "" && cp.Writes {
			writes = append(writes, cp)
		}
	}
	switch step = cmp.Or(p.Step, p.OutsideKeys.Step); {
	case len(writes) > 1:
		return "", "", &InputError{fmt.Errorf("%s has an outside key for each of its steps; say with --step whether the statement lists %s or %s", s.key, writes[0].Name, writes[1].Name)}
	case len(writes) == 1 && writes[0].Key != "":
		return writes[0].Key, writes[0].Name, nil
	case step == "" || s.imported:
		return "", "", nil
	}
	effect := entry.Plan{Scope: cmp.Or(p.OutsideKeys.Scope, p.Consumer), HashKeys: p.OutsideKeys.HashKeys}
	return effect.OutsideKey(s.key, int(run.Run), step), step, nil
}
