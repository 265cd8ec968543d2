package replay

import (
	"context"
	"slices"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/published"
	"github.com/onceward/onceward/internal/engine"
)

// stampMargin is how much older than an event's row in the log the record of a later event can be.
const stampMargin = time.Minute

// addUnlogged adds the later work that only the ledger shows. Another producer sent it, or a relay
// that kept no log, or else the consumer reads another request id from it than the outbox had.
// Such a candidate has no topic, and is never sent.
func (p *republication) addUnlogged(ctx context.Context) error {
	if len(p.candidates) == 0 {
		return nil
	}
	since := p.candidates[0].At.Add(-stampMargin)
	for i := range p.readers {
		work, err := p.otherWork(ctx, i, since)
		if err != nil {
			return err
		}
		logged, err := p.log.FirstSent(ctx, since, pg.Column(work, func(w *engine.OtherWork) string { return w.EventID }))
		if err != nil {
			return err
		}
		for _, w := range work {
			c := &candidate{Ref: published.Ref{At: w.WrittenAt}, at: make([]tracked, len(p.readers))}
			// The log's order counts where it has one, since a copy's record is as new as the copy.
			if first, ok := logged[w.EventID]; ok {
				c.ID, c.At = first.ID, first.At
			}
			c.at[i].Arrival = engine.Arrival{Key: &w.Key, Line: w.Line, Ran: true}
			p.candidates = append(p.candidates, c)
		}
	}
	p.sort()
	return nil
}

// otherWork returns a reader's entries that no candidate stands for, in the queues where a candidate would run.
func (p *republication) otherWork(ctx context.Context, reader int, since time.Time) ([]engine.OtherWork, error) {
	var (
		requests, lines []string
		known           = map[event.Key]bool{}
	)
	for _, c := range p.candidates {
		at := c.at[reader]
		if at.Ran {
			known[*at.Key] = true
		}
		switch {
		case at.Runs && at.Line != "":
			requests, lines = append(requests, at.Key.RequestID), append(lines, at.Line)
		case at.Runs:
			requests = append(requests, at.Key.RequestID)
		}
	}
	if len(requests) == 0 {
		return nil, nil
	}
	work, err := p.readers[reader].engine.WorkSince(ctx, since, requests, lines)
	return slices.DeleteFunc(work, func(w engine.OtherWork) bool { return known[w.Key] }), err
}
