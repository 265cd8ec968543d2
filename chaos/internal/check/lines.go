package check

// checkLines wants each record key's work to take effect in its order on the topic, and
// none to pass work that is unfinished, even if that did take effect.
func (c *checker) checkLines() {
	if !c.ByRecordKey {
		return
	}
	// place counts from 1, so that 0 is no effect.
	place, finished := map[Key]int{}, map[Key]bool{}
	for i, e := range c.Effects {
		if place[e.Key] == 0 {
			place[e.Key] = i + 1
		}
	}
	for _, e := range c.Entries {
		finished[e.Key] = e.State == "RECORDED"
	}
	last, seen := map[string]Key{}, map[Key]bool{}
	for _, r := range c.Records {
		if seen[r.Key] {
			continue
		}
		before, follows := last[r.RecordKey]
		last[r.RecordKey], seen[r.Key] = r.Key, true
		switch {
		case !follows || place[r.Key] == 0:
		case !finished[before]:
			c.found(OutOfOrder, r.Key, "it took effect, and %s, before it under %s, is unfinished", before.Request, r.RecordKey)
		case place[r.Key] < place[before]:
			c.found(OutOfOrder, r.Key, "it took effect ahead of %s, which was before it under %s", before.Request, r.RecordKey)
		default:
			c.report.InLine++
		}
	}
}

// queueOf names what an entry waits in: its request, or under ByRecordKey its record key.
func (c *checker) queueOf(e Entry) string {
	if w := c.committed[e.EventID]; w != nil && c.ByRecordKey {
		return w.RecordKey
	}
	return e.Request
}
