package console

import (
	"context"
	"slices"
	"time"

	"github.com/onceward/onceward/ledger"
)

const maxEntries = 200

// findEntries looks in every consumer, unless the filter names one.
func (c *console) findEntries(ctx context.Context, filter ledger.EntryFilter) (found excerpt[ledger.Entry], err error) {
	consumers := []string{filter.Consumer}
	if filter.Consumer == "" {
		if consumers, err = c.consumers(ctx); err != nil {
			return found, err
		}
	}
	for _, filter.Consumer = range consumers {
		part, err := take(c.app.Ledger().Entries(ctx, filter), maxEntries-len(found.Items))
		if found.Items, found.More = append(found.Items, part.Items...), part.More; err != nil || found.More {
			return found, err
		}
	}
	return found, nil
}

type entriesPage struct {
	frame
	Consumer, Only string
	Choices        []string
	Entries        excerpt[ledger.Entry]
}

func (c *console) statesInUse(ctx context.Context) (map[ledger.State]bool, error) {
	books, present := c.app.Ledger(), map[ledger.State]bool{}
	consumers, err := c.consumers(ctx)
	for i := 0; err == nil && i < len(consumers); i++ {
		var standing ledger.Standing
		standing, err = books.Standing(ctx, consumers[i])
		for state := range standing.Entries {
			present[state] = true
		}
	}
	return present, err
}

// entries lists the unfinished work that the overview counts.
func (c *console) entries(v *visit) (_ view, err error) {
	p := &entriesPage{
		frame:    frame{template: "entries", Title: "Unfinished entries", Section: "entries"},
		Consumer: v.param("consumer"), Choices: []string{"unknown", "overdue"},
	}
	if p.Only, err = oneOf(v, "only", p.Choices); err != nil {
		return nil, err
	}
	filter := ledger.EntryFilter{Consumer: p.Consumer, Unknown: p.Only == "unknown", Overdue: p.Only == "overdue"}
	// Those that wait for a person come first, since the list may be cut. Each state takes a pass over the unfinished work.
	states := []ledger.State{ledger.NeedsReview, ledger.NeedsReconciliation, ledger.Finishing, ledger.PartiallyCompleted, ledger.Started, ledger.Awaiting, ledger.Pending}
	present, err := c.statesInUse(v.Context())
	if err != nil {
		return nil, err
	}
	for _, filter.State = range slices.DeleteFunc(states, func(s ledger.State) bool { return !present[s] }) {
		part, err := c.findEntries(v.Context(), filter)
		if err != nil {
			return nil, err
		}
		if filter.Unknown {
			// As on the overview, a call is not unknown while it is under way.
			part.Items = slices.DeleteFunc(part.Items, func(e ledger.Entry) bool { return e.State == ledger.Started && e.DueAt.After(time.Now()) })
		}
		all := slices.Concat(p.Entries.Items, part.Items)
		if p.Entries = (excerpt[ledger.Entry]{all[:min(len(all), maxEntries)], part.More || len(all) > maxEntries}); p.Entries.More {
			break
		}
	}
	return p, nil
}
