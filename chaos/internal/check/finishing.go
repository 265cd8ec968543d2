package check

import "slices"

// checkSteps wants work of several steps to end with all of them standing, or with none and for a reason.
func (c *checker) checkSteps(e Entry, quirk Quirk) {
	if e.State != "RECORDED" {
		return
	}
	var standing []string
	for _, effect := range c.effects[e.Key] {
		if effect.Stands() {
			standing = append(standing, effect.Step)
		}
	}
	switch succeeded := e.Outcome == "SUCCEEDED"; {
	case succeeded && !slices.Equal(standing, c.Steps), !succeeded && standing != nil:
		c.found(HalfDone, e.Key, "it ended as %s, and these steps stand: %q", e.Outcome, standing)
	case succeeded:
		c.checkDone(e, c.effectOf(e.Key), false)
	case e.Outcome == "COMPENSATED" && (quirk.Declines() || c.gaveUp[e.Key]), e.Outcome == "FAILED" && c.gaveUp[e.Key]:
	case e.Outcome == "CANCELLED" && slices.ContainsFunc(c.Decisions, func(d Decision) bool { return d.Key == e.Key && d.mayCancel() }):
	default:
		c.found(Lost, e.Key, "it ended as %s, and nothing called for that", e.Outcome)
	}
}

func (d Decision) mayCancel() bool {
	return d.Choice == Cancel && (d.Reply == NoReply || d.Reply == Accepted && d.Answer != "too_late")
}

// checkCancels holds each to its answer: guarantee 11. One that a restore forgot counts too, since the
// operator sent it again. Every step can be compensated, so a cancel is too late only for work that has ended.
func (c *checker) checkCancels() {
	outcomes := map[Key]string{}
	for _, d := range c.Decisions {
		outcomes[d.Key] = ""
	}
	for _, e := range c.Entries {
		if _, wanted := outcomes[e.Key]; wanted {
			outcomes[e.Key] = e.Outcome
		}
	}
	for _, d := range c.Decisions {
		calledSince := func(e *Effect) bool { return e.At.After(d.At) }
		switch {
		case d.Choice != Cancel || d.Reply != Accepted, d.Answer == "too_late" && c.Losses.Cover(d.At):
		case d.Answer != "too_late" && outcomes[d.Key] == "SUCCEEDED":
			c.found(BrokenCancel, d.Key, "its cancel was answered with %s, and it succeeded", d.Answer)
		case d.Answer != "waiting" && slices.ContainsFunc(c.effects[d.Key], calledSince):
			c.found(BrokenCancel, d.Key, "its cancel was answered with %s, and a call for it took effect afterwards", d.Answer)
		}
	}
}

// checkSignals wants none contradicted, since all were true, and each that was taken in the history.
func (c *checker) checkSignals() {
	// heard has each signal by its sender, and last each key's latest.
	heard, last := map[string]bool{}, map[Key]string{}
	for _, h := range c.History {
		switch by, signalled := last[h.Key]; {
		case h.Kind == "signal":
			heard[h.By], last[h.Key] = true, h.By
		case h.Kind == "lookup" && signalled:
			heard[by] = false
		}
	}
	for _, d := range c.Decisions {
		switch unaided, kept := heard[d.By]; {
		case d.Choice != Signal:
		case d.Answer == "in_review":
			c.found(WrongDecision, d.Key, "the signal of %s was true, and opened a review", d.By)
		case !kept && (d.Answer == "taken" || d.Answer == "kept") && !c.Losses.Cover(d.At):
			c.found(WrongDecision, d.Key, "the signal of %s was %s, and is not in the history", d.By, d.Answer)
		case unaided:
			c.report.SignalsHeard++
		}
	}
}

// checkEndings wants each outcome in the consumer's own table once: guarantee 10. A transactional
// handler's success is its own record, and a stale revision has none.
func (c *checker) checkEndings() {
	if !c.Finishes {
		return
	}
	told := map[Key][]string{}
	for _, ending := range c.Endings {
		told[ending.Key] = append(told[ending.Key], ending.Outcome)
	}
	for _, e := range c.Entries {
		var want []string
		if e.State == "RECORDED" && e.Outcome != "SKIPPED" && (c.Outside || e.Outcome != "SUCCEEDED") {
			want = []string{e.Outcome}
		}
		if !slices.Equal(told[e.Key], want) {
			c.found(WrongFinish, e.Key, "it is %s %s, and Finish wrote %q", e.State, e.Outcome, told[e.Key])
		}
		delete(told, e.Key)
	}
	for key, outcomes := range told {
		c.found(WrongFinish, key, "it has no entry, and Finish wrote %q", outcomes)
	}
}
