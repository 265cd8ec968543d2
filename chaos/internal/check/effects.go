package check

import "slices"

// checkEffects holds the destination's log against the writers' history: guarantee 3.
func (c *checker) checkEffects() {
	if c.report.Effects += len(c.Effects); c.Outside {
		c.report.OutsideEffects += len(c.Effects)
	}
	c.effects = make(map[Key][]*Effect, len(c.Effects))
	// top has each request's highest revision, and onTop a lower one that has run again since that last did.
	top, onTop := map[string]int64{}, map[string]*Effect{}
	for i := range c.Effects {
		e := &c.Effects[i]
		if w := c.committed[e.EventID]; w == nil || w.Key != e.Key || w.Cents != e.Cents {
			c.found(Phantom, e.Key, "effect %s, of %d cents, is from no committed event", e.Reference, e.Cents)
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
		switch {
		case e.Revision >= top[e.Request]:
			top[e.Request] = e.Revision
			delete(onTop, e.Request)
		case e.Run > 1:
			onTop[e.Request] = e
		default:
			c.found(OutOfOrder, e.Key, "it took effect after revision %d", top[e.Request])
		}
	}
	for _, e := range onTop {
		c.found(OutOfOrder, e.Key, "its run %d was left on top of revision %d", e.Run, top[e.Request])
	}
}

// isSingle wants one effect for each step of each run that was called for.
func (c *checker) isSingle(e *Effect) bool {
	for _, earlier := range c.effects[e.Key] {
		// A handler replaces its earlier row, but nothing undoes a call.
		if earlier.Step == e.Step && (earlier.Run == e.Run || !c.Outside && earlier.Stands()) {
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
