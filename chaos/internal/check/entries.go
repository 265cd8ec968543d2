package check

import (
	"cmp"
	"slices"
)

// checkEntries holds the ledger against what it should be, and against the effects.
func (c *checker) checkEntries(m model) {
	accounted := make(map[Key]bool, len(c.Entries))
	inDoubt, lookedUp := c.reviewed("unknown"), map[Key]bool{}
	for _, h := range c.History {
		lookedUp[h.Key] = lookedUp[h.Key] || h.Kind == "lookup"
	}
	corrected := map[Key]bool{}
	for _, r := range c.Reviews {
		corrected[r.Key] = corrected[r.Key] || r.Kind == "failed" && r.Resolution == "corrected"
	}
	for _, e := range c.Entries {
		if admitted := m.keys[e.Key]; admitted != nil {
			c.checkEarlierRuns(e.Key, admitted.first.Quirk)
		}
		if accounted[e.Key] = true; e.Outcome != "" {
			c.report.Outcomes[e.Outcome]++
		}
		switch admitted, effect := m.keys[e.Key], c.effectOf(e.Key); {
		case admitted == nil || cmp.Or(c.mends[e.Key].eventID, admitted.first.EventID) != e.EventID:
			c.found(WrongEntry, e.Key, "its entry is from event %s, which was neither its first delivery nor accepted", e.EventID)
		case admitted.calledFinished && e.State != "RECORDED" && c.mends[e.Key].run == 0:
			c.found(WrongEntry, e.Key, "a repeat was skipped as finished, and it is %s", e.State)
		case admitted.stale && e.Outcome != "SKIPPED" && !c.waitedAsParted(e, lookedUp[e.Key] || inDoubt[e.Key]):
			c.found(WrongEntry, e.Key, "it came after a higher revision, and is %s %s", e.State, e.Outcome)
		case c.Steps != nil:
			c.checkSteps(e, admitted.first.Quirk)
		// The history that was lost may have read the revisions in another order. A handler's work is then looked up, and a call is not.
		case c.Outside && admitted.stale && e.Outcome == "SKIPPED" && effect != nil && c.forgot(effect):
		case effect != nil:
			c.checkDone(e, effect, c.Outside && inDoubt[e.Key])
		case e.Outcome == "SKIPPED" && admitted.stale:
		// A higher revision may also take the place of one that has failed, or may have done so in a history that was lost.
		case e.Outcome == "SKIPPED" && (corrected[e.Key] && m.top[e.Request] > e.Revision || c.overtakenInLoss(e.Key, m.top[e.Request])):
		case e.Outcome == "REJECTED" && admitted.first.Quirk.Declines(), e.Outcome == "FAILED" && c.gaveUp[e.Key]:
		case e.State == "RECORDED":
			c.found(Lost, e.Key, "it ended as %s, and had no effect", e.Outcome)
		}
	}
	for _, w := range c.Writes {
		setAside := w.Quirk == Garbled && m.keys[w.Key] == nil
		if _, published := c.published[w.EventID]; published && !accounted[w.Key] && !setAside {
			accounted[w.Key] = true
			c.found(Lost, w.Key, "it is on the topic, and has no entry")
		}
	}
}

// waitedAsParted reports a handler's work that a shard's loss may have put in doubt. Even if it is late, it is
// then asked about in its turn. [checker.checkEffects] still wants it beneath any higher revision.
func (c *checker) waitedAsParted(e Entry, askedAbout bool) bool {
	return !c.Outside && slices.ContainsFunc(c.Losses, func(l Loss) bool { return l.OfShard }) && (askedAbout || e.State == "PENDING")
}

// checkDone wants the entry of a key that took effect to say so, or to show its doubt to a person.
func (c *checker) checkDone(e Entry, effect *Effect, inDoubt bool) {
	awaited := c.mends[e.Key].run > effect.Run
	switch {
	case awaited && e.State != "RECORDED":
	case awaited && !c.gaveUp[e.Key]:
		c.found(Lost, e.Key, "its run %d ended as %s, and had no effect", c.mends[e.Key].run, e.Outcome)
	// The history that was lost may have read another of the key's events first.
	case effect.EventID != e.EventID && !c.forgot(effect):
		c.found(WrongEntry, e.Key, "its entry is from event %s, and its effect from %s", e.EventID, effect.EventID)
	case e.State == "NEEDS_REVIEW" && inDoubt:
	// It waits for its lookup behind an entry in review, which [checker.checkUnfinished] wants to see.
	case e.State == "PENDING" && c.forgot(effect):
	// A handler's lookup counts effects, and names none.
	case e.Outcome != "SUCCEEDED" || e.Destination != effect.Reference && (!effect.Parted || e.Destination != ""):
		c.found(WrongEntry, e.Key, "it took effect as %s, and its entry is %s %s %s", effect.Reference, e.State, e.Outcome, e.Destination)
	case !effect.Stands():
		c.found(Lost, e.Key, "its effect %s was removed, and none took its place", effect.Reference)
	}
}
