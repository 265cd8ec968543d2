package check

import "slices"

// model is what the ledger should hold, after the deliveries in the audit trail.
type model struct {
	keys map[Key]*admission
	// top has each request's highest revision.
	top map[string]int64
	// conflicts and invalid have those that were delivered.
	conflicts map[conflict]bool
	invalid   map[Position]*Write
}

// admission is how a key came into the ledger.
type admission struct {
	first *Write
	stale bool
	// calledFinished says that a repeat was skipped, which only a finished entry allows.
	calledFinished bool
}

// conflict is one content that a key must not take, unless a person accepts it.
type conflict struct {
	Key
	cents int64
}

func (c *checker) newModel() model {
	return model{make(map[Key]*admission, len(c.Entries)), map[string]int64{}, map[conflict]bool{}, map[Position]*Write{}}
}

// replayDeliveries works out each disposition from the request's earlier deliveries, and so each
// chain of revisions.
func (c *checker) replayDeliveries() model {
	m, accepted, amended := c.newModel(), map[conflict]bool{}, map[Position]bool{}
	for _, r := range c.Reviews {
		if w := c.committed[r.EventID]; w != nil && r.Resolution == string(Accept) {
			accepted[conflict{w.Key, w.Cents}] = true
		}
		if r.Kind == "invalid" && r.Resolution == string(Amend) {
			amended[r.Position] = true
		}
	}
	for _, d := range c.Deliveries {
		w := c.committed[d.EventID]
		if w == nil {
			continue // a phantom, counted already
		}
		var want string
		switch content := (conflict{w.Key, w.Cents}); {
		// A correction is delivered once, in the record's place.
		case amended[d.Position] && d.Disposition != "INVALID":
			want = m.admit(w)
			delete(amended, d.Position)
		case w.Quirk == Garbled:
			want, m.invalid[d.Position] = "INVALID", w
		// The audit trail does not say when a conflict was accepted, and so became a repeat.
		case m.conflicts[content] && accepted[content] && d.Disposition != "IDENTITY_CONFLICT":
			want = "IN_PROGRESS"
		default:
			want = m.admit(w)
		}
		if want == "IN_PROGRESS" && d.Disposition == "DUPLICATE_SKIPPED" {
			want, m.keys[w.Key].calledFinished = d.Disposition, true
		}
		if d.Disposition != want {
			c.found(WrongDisposition, w.Key, "event %s is %s, and should be %s", d.EventID, d.Disposition, want)
		}
	}
	for at := range amended {
		c.found(Lost, Key{}, "the record at %v was corrected, and not delivered again", at)
	}
	c.checkReviews(m)
	return m
}

// replayEntries stands in where retention has taken the audit trail. The entries say which events
// came first, and every record on the topic must have come at some time.
func (c *checker) replayEntries() model {
	m := c.newModel()
	for _, e := range c.Entries {
		if w := c.committed[e.EventID]; w != nil {
			m.admit(w)
		}
	}
	for _, r := range c.Records {
		if w := c.committed[r.EventID]; w != nil && m.keys[w.Key] != nil {
			m.admit(w)
		}
	}
	c.checkReviews(m)
	return m
}

// admit returns the disposition of the next delivery. It calls every true repeat IN_PROGRESS,
// not knowing when the entry finished.
func (m model) admit(w *Write) string {
	if known := m.keys[w.Key]; known != nil {
		if known.first.Cents != w.Cents {
			m.conflicts[conflict{w.Key, w.Cents}] = true
			return "IDENTITY_CONFLICT"
		}
		return "IN_PROGRESS"
	}
	top, revised := m.top[w.Request]
	m.keys[w.Key], m.top[w.Request] = &admission{first: w, stale: top > w.Revision}, max(top, w.Revision)
	switch {
	case !revised:
		return "NEW"
	case top > w.Revision:
		return "STALE_REVISION"
	}
	return "NEW_REVISION"
}

// checkReviews wants each conflict and each invalid record shown once, until a person closes it. The
// only gaps are those that a repair has closed.
func (c *checker) checkReviews(m model) {
	conflicts, invalid := map[conflict]bool{}, map[Position]bool{}
	for _, r := range c.Reviews {
		w := c.committed[r.EventID]
		shown := w != nil && (r.Resolution == "" || r.By != "")
		switch {
		case r.holdsEntry(), r.isRepair() && len(c.Losses) > 0:
		case r.Kind == "late" && c.unaccountedAndLate(r.Key):
		case r.Kind == "conflict" && shown && m.conflicts[conflict{r.Key, w.Cents}] && !conflicts[conflict{r.Key, w.Cents}]:
			conflicts[conflict{r.Key, w.Cents}] = true
		case r.Kind == "invalid" && shown && m.invalid[r.Position] == w && !invalid[r.Position]:
			invalid[r.Position] = true
		default:
			c.found(WrongDisposition, r.Key, "nothing called for its %s review", r.Kind)
		}
	}
	for delivered := range m.conflicts {
		if !conflicts[delivered] {
			c.found(WrongDisposition, delivered.Key, "its conflict over %d cents is in no review", delivered.cents)
		}
	}
	for at, w := range m.invalid {
		if !invalid[at] {
			c.found(WrongDisposition, w.Key, "its invalid record at %v is in no review", at)
		}
	}
}

func (r Review) isRepair() bool { return r.Kind == "gap" && r.Resolution == "rewind" }

// unaccountedAndLate reports that a write was compensated, or forgotten in a restore, and that a worker which had lost
// its lease came back with a result for its step. The ledger cannot account for that, and must ask a person.
func (c *checker) unaccountedAndLate(key Key) bool {
	return slices.ContainsFunc(c.Effects, func(e Effect) bool {
		late := func(h Happening) bool {
			return h.Key == key && h.Kind == "late" && (h.Step == e.Step || c.Steps == nil)
		}
		return e.Key == key && (e.Undone || c.Losses.Cover(e.At)) && slices.ContainsFunc(c.History, late)
	})
}
