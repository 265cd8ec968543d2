package check

import "slices"

// checkEffects holds the destination's log against the writers' history: guarantee 3.
func (c *checker) checkEffects() {
	if c.report.Effects += len(c.Effects); c.Outside {
		c.report.OutsideEffects += len(c.Effects)
	}
	c.effects = make(map[Key][]*Effect, len(c.Effects))
	order := landings{top: map[string]int64{}, buried: map[Key]*Effect{}}
	for i := range c.Effects {
		e := &c.Effects[i]
		switch w := c.committed[e.EventID]; {
		case w == nil || w.Key != e.Key || w.Cents != e.Cents:
			c.found(Phantom, e.Key, "effect %s, of %d cents, is from no committed event", e.Reference, e.Cents)
		case !c.Outside && (w.Quirk == Declined || w.Quirk == Broken && e.Run == 1):
			c.found(HalfDone, e.Key, "it is %s, and its handler's row %s was committed", w.Quirk, e.Reference)
		}
		if !c.isSingle(e) {
			continue
		}
		c.effects[e.Key] = append(c.effects[e.Key], e)
		if e.Run > 1 {
			c.report.Reruns++
		}
		if c.Losses.Cover(e.At) {
			c.report.ForgottenCalls++
		}
		if e.Parted {
			c.report.PartedEffects++
		}
		c.land(order, e)
	}
	for key, e := range order.buried {
		c.found(OutOfOrder, e.Key, "its run %d was left on top of revision %d", e.Run, key.Revision)
	}
}

// landings follows the order of each request's effects.
type landings struct {
	// top has each request's highest revision.
	top map[string]int64
	// buried has, for a key, the first rerun of a lower revision that has landed since its own last effect.
	buried map[Key]*Effect
}

// land lets a lower revision follow a higher one only in a mend, and only if that mend has the higher one follow again.
// A later mend, such as a rebuild, must not cover for it.
func (c *checker) land(order landings, e *Effect) {
	if lower := order.buried[e.Key]; lower != nil && c.orderedApart(lower, e) {
		c.found(OutOfOrder, lower.Key, "its run %d lay on top of revision %d until another mend", lower.Run, e.Revision)
	}
	delete(order.buried, e.Key)
	top := max(order.top[e.Request], e.Revision)
	if order.top[e.Request] = top; e.Revision < top && e.Run == 1 {
		c.found(OutOfOrder, e.Key, "it took effect after revision %d", top)
		return
	}
	for higher := (Key{e.Request, e.Revision + 1}); higher.Revision <= top; higher.Revision++ {
		effects := c.effects[higher]
		// The ledger may have skipped a call that only a lost history made.
		unknown := c.Outside && higher.Revision < top && len(effects) == 1 && c.forgot(effects[0]) && c.mends[higher].run == 0
		if effects != nil && !unknown && order.buried[higher] == nil {
			order.buried[higher] = e
		}
	}
}

// isSingle wants one effect for each step of each run that was called for.
func (c *checker) isSingle(e *Effect) bool {
	for _, earlier := range c.effects[e.Key] {
		// A handler replaces its earlier row, but nothing undoes a call.
		kept := !c.Outside && (earlier.Stands() || earlier.Reset != 0 && earlier.Reset == e.Reset)
		if earlier.Step == e.Step && (earlier.Run == e.Run || kept) {
			c.found(Doubled, e.Key, "it took effect as %s, and again as %s", earlier.Reference, e.Reference)
			return false
		}
	}
	if !c.ordered(e) {
		c.found(Doubled, e.Key, "it took effect as %s in run %d, which nobody ordered", e.Reference, e.Run)
		return false
	}
	return true
}

// forgot reports that the effect may be of a history that the ledger lost.
func (c *checker) forgot(e *Effect) bool { return e.Parted || c.Losses.Cover(e.At) }

// effectOf returns the last effect of the runs that the ledger knows of, or nil.
func (c *checker) effectOf(key Key) *Effect {
	for _, e := range slices.Backward(c.effects[key]) {
		if e.Run <= max(c.mends[key].run, 1) {
			return e
		}
	}
	return nil
}

// checkEarlierRuns wants an effect of each run that a mend has followed, so that the mend hides no loss.
func (c *checker) checkEarlierRuns(key Key, quirk Quirk) {
	for run := 1; run < c.mends[key].run && !c.gaveUp[key]; run++ {
		excused := run == 1 && quirk == Broken || c.origins[Run{key, run + 1}].replaces
		if !excused && !slices.ContainsFunc(c.effects[key], func(e *Effect) bool { return e.Run == run }) {
			c.found(Lost, key, "its run %d had no effect, and was mended as a success", run)
		}
	}
}

// overtakenInLoss reports that a higher revision took effect in a history that the ledger lost.
func (c *checker) overtakenInLoss(key Key, top int64) bool {
	for key.Revision < top {
		if key.Revision++; slices.ContainsFunc(c.effects[key], c.forgot) {
			return true
		}
	}
	return false
}
