package check

import "maps"

// checkTopic holds the topic against the writers' history: guarantees 1 and 2.
func (c *checker) checkTopic() {
	c.committed = make(map[string]*Write, len(c.Writes))
	for i, w := range c.Writes {
		if c.report.Events[w.Fate]++; w.Fate != RolledBack {
			c.committed[w.EventID] = &c.Writes[i]
		}
	}
	c.report.Records += len(c.Records)

	c.published = make(map[string]Position, len(c.committed))
	for _, r := range c.Records {
		switch w := c.committed[r.EventID]; {
		case w == nil:
			c.found(Phantom, r.Key, "event %s is on the topic at %v, and was never committed", r.EventID, r.Position)
		case w.Key != r.Key || w.RecordKey != r.RecordKey || w.Payload != r.Payload:
			c.found(Phantom, r.Key, "event %s is on the topic at %v, and not as it was written", r.EventID, r.Position)
		default:
			if first, seen := c.published[r.EventID]; !seen || r.Offset < first.Offset {
				c.published[r.EventID] = r.Position
			}
		}
	}

	latest := map[string]Position{}
	for _, w := range c.Writes {
		if w.Fate != Committed {
			continue
		}
		at, published := c.published[w.EventID]
		if !published {
			c.found(Lost, w.Key, "event %s was committed, and is not on the topic", w.EventID)
			continue
		}
		if before, follows := latest[w.RecordKey]; follows && (at.Partition != before.Partition || at.Offset < before.Offset) {
			c.found(OutOfOrder, w.Key, "event %s first appears at %v, and the one before it at %v", w.EventID, at, before)
		}
		latest[w.RecordKey] = at
	}
}

// checkAuditTrail holds the deliveries against the topic: guarantee 4.
func (c *checker) checkAuditTrail() {
	unread := make(map[Position]*Record, len(c.Records))
	for i, r := range c.Records {
		unread[r.Position] = &c.Records[i]
	}
	records := maps.Clone(unread)
	type queue struct{ shard, recordKey string }
	latest := map[queue]int64{}
	for _, d := range c.Deliveries {
		c.report.Dispositions[d.Disposition]++
		r := records[d.Position]
		if r == nil || r.EventID != d.EventID || r.Key != d.Key && d.Disposition != "INVALID" {
			c.found(Phantom, d.Key, "event %s has a delivery from %v, where the topic does not have it", d.EventID, d.Position)
			continue
		}
		if unread[d.Position] == nil {
			continue
		}
		delete(unread, d.Position)
		q := queue{d.Shard, r.RecordKey}
		if d.Offset < latest[q] {
			c.found(OutOfOrder, d.Key, "the record at %v was first handled after offset %d", d.Position, latest[q])
		}
		latest[q] = d.Offset
	}
	for _, r := range c.Records {
		if unread[r.Position] != nil {
			c.found(NoDisposition, r.Key, "the record at %v is not in the audit trail", r.Position)
		}
	}
}

// checkFence wants the first release kept from a consumer that it would get wrong.
func (c *checker) checkFence() {
	for _, d := range c.Deliveries {
		if d.Version != ReleasedVersion {
			continue
		}
		if c.report.ByRelease++; c.Finishes {
			c.found(Unfenced, d.Key, "the first release handled event %s", d.EventID)
		}
	}
}
