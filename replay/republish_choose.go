package replay

import (
	"context"
	"maps"
	"slices"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/published"
	"github.com/onceward/onceward/internal/base/text"
)

// loadAtOnce bounds the payloads in memory.
const loadAtOnce = 100

// choose finds the events that the order names.
func (p *republication) choose(ctx context.Context) error {
	filter := published.Filter{Topics: []string{p.Topic}, RequestID: p.RequestID, Since: p.Since, Until: p.coverage.Now}
	if !p.Until.IsZero() && p.Until.Before(filter.Until) {
		filter.Until = p.Until
	}
	kept, unknown := 0, map[fate]int{}
	for page, err := range p.log.Pages(ctx, filter) {
		var found []*candidate
		if err == nil {
			found, err = p.track(ctx, page)
		}
		if err != nil {
			return err
		}
		kept += len(found)
		for _, c := range found {
			if p.missingFor >= 0 {
				f := c.at[p.missingFor].fate
				if f != lost && (!p.PassedOver || f != passedOver && f != beforeStart) {
					unknown[f]++
					continue
				}
			}
			c.chosen = true
			p.candidates = append(p.candidates, c)
		}
	}
	if kept == 0 {
		p.warn("the log has no such event of topic %s; names and ids are case-sensitive", p.Topic)
	}
	for _, u := range uncheckedFates {
		if n := unknown[u.fate]; n > 0 {
			p.warn("not counted as missing: %s %s", text.Plural(n, "event", "events"), u.why)
		}
	}
	return nil
}

func (p *republication) track(ctx context.Context, events []published.Event) ([]*candidate, error) {
	found := pg.Column(events, func(e *published.Event) *candidate { return &candidate{Ref: e.Ref} })
	for _, reader := range p.readers {
		fates, err := reader.track(ctx, events)
		if err != nil {
			return nil, err
		}
		for i, c := range found {
			c.at = append(c.at, fates[i])
		}
	}
	return found, nil
}

// addLater adds the events that came after a chosen one in its request, or under its record key where that matters.
func (p *republication) addLater(ctx context.Context) error {
	if len(p.candidates) == 0 {
		return nil
	}
	topics, byKey := []string{p.Topic}, p.newestWins
	for _, reader := range p.readers {
		settings := reader.engine.Settings()
		topics, byKey = append(topics, reader.topics...), byKey || settings.OrderBy == inbox.ByRecordKey
	}
	known, ofRequest, ofKey := map[int64]bool{}, map[string]published.Ref{}, map[published.KeyHash]published.Ref{}
	for _, c := range slices.Backward(p.candidates) {
		known[c.ID], ofRequest[c.RequestID] = true, c.Ref
		if byKey {
			ofKey[c.Key] = c.Ref
		}
	}
	related, err := p.log.Related(ctx, p.candidates[0].At, topics, slices.Collect(maps.Keys(ofRequest)), slices.Collect(maps.Keys(ofKey)))
	if err != nil {
		return err
	}
	related = slices.DeleteFunc(related, func(r published.Ref) bool {
		follows := func(first published.Ref) bool { return first.ID != 0 && published.Compare(first, r) < 0 }
		return known[r.ID] || !follows(ofRequest[r.RequestID]) && !follows(ofKey[r.Key])
	})
	for refs := range slices.Chunk(related, loadAtOnce) {
		events, err := p.log.Load(ctx, refs, p.coverage.Now)
		if err != nil {
			return err
		}
		found, err := p.track(ctx, events)
		if err != nil {
			return err
		}
		p.candidates = append(p.candidates, found...)
	}
	p.sort()
	return nil
}

func (p *republication) sort() {
	slices.SortFunc(p.candidates, func(a, b *candidate) int { return published.Compare(a.Ref, b.Ref) })
}

// markErased adds the erasures that did not reach the log: those for one consumer, and those in the
// consumers' own database. A copy is a new record, so a consumer would store its content again.
func (p *republication) markErased(ctx context.Context) error {
	for _, db := range slices.Compact([]Database{p.Outbox, p.own}) {
		for page := range slices.Chunk(p.candidates, pg.PageSize) {
			erased, err := db.log().Erasures(ctx, slices.Concat(pg.Column(page, func(c **candidate) []string { return (*c).requests() })...))
			if err != nil {
				return err
			}
			for _, c := range page {
				c.Erased = c.Erased || !c.At.IsZero() && slices.ContainsFunc(c.requests(), func(id string) bool { return c.At.Before(erased[id]) })
			}
		}
	}
	return nil
}

// requests returns the producer's id of the event's request, and those that consumers read from it.
func (c *candidate) requests() []string {
	ids := []string{c.RequestID}
	for _, at := range c.at {
		if at.Key != nil && !slices.Contains(ids, at.Key.RequestID) {
			ids = append(ids, at.Key.RequestID)
		}
	}
	return ids
}
