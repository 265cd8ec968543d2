package check

import "slices"

// reviewed returns the keys that have an open review of one of these kinds.
func (c *checker) reviewed(kinds ...string) map[Key]bool {
	keys := map[Key]bool{}
	for _, r := range c.Reviews {
		if r.Resolution == "" && slices.Contains(kinds, r.Kind) {
			keys[r.Key] = true
		}
	}
	return keys
}

// checkUnfinished wants every entry finished, in review, or behind one that is: guarantees 5 and 6.
func (c *checker) checkUnfinished() {
	shown, blocked := c.reviewed("failed", "unknown"), map[string]bool{}
	for _, e := range c.Entries {
		if e.Pruned {
			c.report.Pruned++
		}
		switch {
		case e.State == "RECORDED":
			if shown[e.Key] {
				c.found(WrongEntry, e.Key, "it is finished, and still in the review list")
			}
		case e.State == "NEEDS_REVIEW" && shown[e.Key]:
			blocked[c.queueOf(e)] = true
			c.report.InReview++
		case e.State == "PENDING" && blocked[c.queueOf(e)]:
			c.report.BehindReview++
		default:
			c.found(Stuck, e.Key, "it is %s, and waits for no review", e.State)
		}
	}
}

// checkHistory wants one result for each attempt, and no change to a finished entry but a mend. A
// result from a worker that has lost its lease may only be kept as evidence.
func (c *checker) checkHistory() {
	type attempt struct {
		Key
		step        string
		run, number int
	}
	concluded, finished, runs := map[attempt]bool{}, map[Key]bool{}, map[Key]int{}
	for _, h := range c.History {
		this := attempt{h.Key, h.Step, runs[h.Key], h.Number}
		switch {
		case h.Kind == "redo":
			finished[h.Key], runs[h.Key] = false, h.Number
		case h.Kind == "late":
			c.report.LateResults++
			continue
		case finished[h.Key]:
			c.found(Overwritten, h.Key, "it was finished, and then %s %d left it %s", h.Kind, h.Number, h.State)
		case h.Kind == "attempt" && concluded[this]:
			c.found(Overwritten, h.Key, "attempt %d was concluded twice", h.Number)
		}
		if h.Kind == "attempt" {
			concluded[this] = true
		}
		finished[h.Key] = finished[h.Key] || h.State == "RECORDED"
	}
}
