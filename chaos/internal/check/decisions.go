package check

// checkDecisions holds the reviews and the history against the operators' notes. A closed review
// has exactly one winner, and nobody else's decision leaves a trace.
func (c *checker) checkDecisions() {
	type signature struct {
		Key
		by string
	}
	// traces counts each person's decisions in the history, and retried has each key's first retry of an unknown write.
	reviews, traces, retried := map[int64]Review{}, map[signature]int{}, map[Key]int64{}
	for _, h := range c.History {
		if h.Kind == "decision" {
			traces[signature{h.Key, h.By}]++
		}
	}
	for _, r := range c.Reviews {
		switch reviews[r.ID] = r; {
		case r.Kind != "unknown" || r.Resolution != string(Retry) || r.OfParting:
		case retried[r.Key] != 0:
			c.found(WrongDecision, r.Key, "it was retried on a person's word in review %d, and again in %d", retried[r.Key], r.ID)
		default:
			retried[r.Key] = r.ID
		}
	}
	c.closers, c.gaveUp = map[int64]Decision{}, map[Key]bool{}
	for _, d := range c.Decisions {
		if c.report.Replies[d.Reply]++; d.Reply == Accepted {
			c.report.Choices[d.Choice]++
		}
		// After a restore, the id of a review that was forgotten may be another's.
		if d.Review == 0 || c.Losses.Cover(d.At) {
			continue
		}
		r, wantTraces := reviews[d.Review], 0
		won := r.By == d.By && r.Resolution == string(d.Choice)
		if won {
			c.closers[r.ID], c.gaveUp[d.Key] = d, c.gaveUp[d.Key] || d.Choice == Failed
		}
		if won && d.Answer == Settled {
			c.report.Settlements++
		}
		if won && r.holdsEntry() && d.Choice != Amend {
			wantTraces = 1
		}
		if spent := retried[d.Key] != 0 && retried[d.Key] < d.Review; !d.fits(r, won, spent) {
			c.found(WrongDecision, d.Key, "the %s of %s got the reply %s, and review %d ended as %q by %q", d.Choice, d.By, d.Reply, d.Review, r.Resolution, r.By)
		} else if n := traces[signature{d.Key, d.By}]; n != wantTraces {
			c.found(WrongDecision, d.Key, "the history has %d decisions by %s, and should have %d", n, d.By, wantTraces)
		}
	}
	for _, r := range c.Reviews {
		if _, claimed := c.closers[r.ID]; r.By != "" && !claimed && !r.isRepair() {
			c.found(WrongDecision, r.Key, "review %d ended as %q by %s, who did not say so", r.ID, r.Resolution, r.By)
		}
	}
}

func (r Review) holdsEntry() bool { return r.Kind == "failed" || r.Kind == "unknown" }

// fits reports whether the reply was true. spent says that the entry had had its one retry, the
// only ground on which the truth may be refused. A mend may have to wait for other work.
func (d Decision) fits(r Review, won, spent bool) bool {
	switch d.Reply {
	case Accepted:
		return won
	case TooLate:
		return !won && r.Resolution != ""
	case Refused:
		return !won && (spent && d.Choice == Retry || d.Choice == Accept || d.Choice == Amend)
	default:
		return true
	}
}

// checkUnknownWrites wants evidence for each review that closed without a person. It counts closed
// reviews among the escalations too, so that operators cannot cover for the engine.
func (c *checker) checkUnknownWrites() {
	for _, r := range c.Reviews {
		if !r.holdsEntry() {
			continue
		}
		effects, repaired := c.effects[r.Key], len(c.Losses) > 0
		if r.Kind == "unknown" && r.Resolution != "" {
			c.report.Resolutions[r.Resolution]++
			if r.By == "" && (r.Resolution != FoundByLookup || effects == nil) && (r.Resolution != "restored" || !repaired) {
				c.found(WrongDecision, r.Key, "review %d ended as %q, with no person and no effect found", r.ID, r.Resolution)
			}
		}
		if w := c.committed[r.EventID]; (r.OfRestore || r.OfParting) && repaired || w != nil && w.Quirk == Broken {
			continue
		}
		c.report.Escalated++
		// After a retry, the effect is the new attempt's. A repair leaves it open who made the attempt.
		findable := effects != nil && !effects[0].Hidden && r.Resolution != string(Retry) && r.Resolution != "restored"
		if findable || !c.Outside || c.Authoritative && r.Kind == "unknown" {
			c.report.Needless++
		}
	}
}
