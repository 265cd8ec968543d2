package check

import "slices"

// mend is where a person's orders have left a key.
type mend struct {
	// run is the latest that was ordered.
	run int
	// eventID is that of the conflict that was accepted last, if any was.
	eventID string
}

// origin is the order that began a run.
type origin struct {
	Decision
	// line is its place in the history.
	line int
	// replaces says that it gave a new payload to an earlier run that had not ended.
	replaces bool
}

// checkMends wants a person's order for each run after a key's first, and the runs that each order was said to have begun.
func (c *checker) checkMends() {
	orders, accepted := map[string]Decision{}, map[string]Review{}
	for _, d := range c.Decisions {
		if d.mends() && !c.Losses.Cover(d.At) {
			orders[d.By] = d
		}
	}
	for _, r := range c.Reviews {
		if r.Resolution == string(Accept) {
			accepted[r.By] = r
		}
	}
	c.mends, c.origins = map[Key]mend{}, map[Run]origin{}
	begun, unfinished := map[string][]Run{}, map[Key]bool{}
	for line, h := range c.History {
		if h.Kind != "redo" {
			unfinished[h.Key] = unfinished[h.Key] && h.State != "RECORDED"
			continue
		}
		m, run := c.mends[h.Key], Run{h.Key, h.Number}
		if order, given := orders[h.By]; !given || !order.allows(run) || h.Number != max(m.run, 1)+1 {
			c.found(WrongDecision, h.Key, "its run %d was begun in the name of %q, who did not order it", h.Number, h.By)
			continue
		}
		if r := accepted[h.By]; r.Key == h.Key {
			m.eventID = r.EventID
		}
		order := orders[h.By]
		c.origins[run] = origin{order, line, unfinished[h.Key] && order.Key == h.Key && (order.Choice == Accept || order.Choice == Amend)}
		m.run, unfinished[h.Key] = h.Number, true
		c.mends[h.Key], begun[h.By] = m, append(begun[h.By], run)
	}
	for by, order := range orders {
		for _, run := range order.Runs {
			if !slices.Contains(begun[by], run) {
				c.found(WrongDecision, run.Key, "%s was told that its run %d would follow, and the ledger has no such order", by, run.Number)
			}
		}
	}
}

func (d Decision) mends() bool {
	return slices.Contains([]Choice{Accept, Amend, Redo, Rebuild}, d.Choice)
}

// allows reports whether the order may have begun the run. One without a reply may have taken the key's later revisions too.
func (d Decision) allows(run Run) bool {
	switch {
	case !d.mends(), d.Reply == Refused, d.Reply == TooLate:
		return false
	case d.Choice == Rebuild:
		return true
	case d.Choice == Amend:
		return run.Key == d.Key
	case d.Reply == NoReply:
		return run.Request == d.Request && run.Revision >= d.Revision
	}
	return slices.Contains(d.Runs, run)
}

// ordered reports that the effect is of a first run, or of one that a person ordered. The
// destination remembers a run whose order a restore has taken from the ledger.
func (c *checker) ordered(e *Effect) bool {
	return e.Run <= max(c.mends[e.Key].run, 1) || c.Losses.Cover(e.At) && slices.ContainsFunc(c.Decisions, func(d Decision) bool {
		return c.Losses.Cover(d.At) && d.allows(Run{e.Key, e.Run})
	})
}

// orderedApart reports that the later effect's run was ordered after the earlier one's, by another mend.
// A rebuild that was interrupted goes on in another's name.
func (c *checker) orderedApart(earlier, later *Effect) bool {
	first, known := c.origins[Run{earlier.Key, earlier.Run}]
	second := c.origins[Run{later.Key, later.Run}]
	return known && second.line > first.line && second.By != first.By && (first.Choice != Rebuild || second.Choice != Rebuild)
}
