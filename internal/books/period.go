package books

import "time"

// within reports whether a moment, in Unix microseconds, is in the period once that is widened at both ends.
func (p *plan) within(at int64, wider time.Duration) bool {
	return (p.Since.IsZero() || at >= p.Since.UnixMicro()-wider.Microseconds()) && (p.Until.IsZero() || at < p.Until.UnixMicro()+wider.Microseconds())
}

// hasEntry goes by the first delivery. That never changes, so an entry is in exactly one of a series of periods.
func (p *plan) hasEntry(o *ours) bool { return p.within(o.created, 0) }

// hasRow takes a row without a date to be in the period.
func (p *plan) hasRow(t *theirs) bool { return p.layout.Date == "" || p.within(t.at, 0) }

// near reports that an entry and a row can be one write, although one of them is outside the period.
// A write is made between the entry's first delivery and its last change.
func (p *plan) near(o *ours, t *theirs) bool {
	margin := p.margin()
	entryNear := p.within(o.created, margin) || p.within(o.updated, margin)
	rowNear := p.layout.Date == "" || p.within(t.at, margin) || t.at >= o.created && t.at <= o.updated+margin.Microseconds()
	return entryNear && rowNear
}

// lagging reports an entry that the other side may book in its next period.
func (p *plan) lagging(o *ours) bool {
	return p.Lag > 0 && o.created >= p.Until.Add(-p.Lag).UnixMicro()
}

func moment(micros int64) time.Time { return time.UnixMicro(micros).UTC() }
