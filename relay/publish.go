package relay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/onceward/onceward/event"
)

const (
	publishTimeout = 10 * time.Second
	// No wave starts after this long, so that one busy key does not keep a lease from being renewed.
	waveBudget = time.Second
	// A run costs about as much as this many waves.
	runCost = 3
)

// publish sends rows in waves that hold at most one event per key, and marks each with its fate.
func (r *Relay) publish(ctx context.Context, rows []*row) {
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	start := time.Now()
	defer r.count(rows, start)
	runs, inRuns := r.publisher.(RunPublisher)
	wave := chain(rows)
	ctx = r.withReceipts(ctx, wave)
	for len(wave) > 0 && time.Since(start) < waveBudget {
		var next []*row
		for i, err := range r.send(ctx, wave) {
			if errors.Is(err, ErrRecordRefused) && len(wave) > 1 {
				if ctx.Err() != nil {
					continue
				}
				// A broker refuses a whole batch for one record's fault, so ask about this one alone.
				err = r.send(ctx, wave[i:i+1])[0]
			}
			row := wave[i]
			if row.published, row.failure = err == nil, err; err == nil && row.next != nil {
				next = append(next, row.next)
			}
		}
		if wave = next; inRuns {
			wave, inRuns = r.sendRuns(ctx, runs, wave, start.Add(waveBudget))
		}
	}
}

func (r *Relay) count(rows []*row, start time.Time) {
	var published, failed float64
	for _, row := range rows {
		if row.published {
			published++
		} else if row.failure != nil {
			failed++
		}
	}
	r.metrics.Published.WithLabelValues().Add(published)
	r.metrics.PublishFailures.WithLabelValues().Add(failed)
	r.metrics.PublishSeconds.WithLabelValues().Observe(time.Since(start).Seconds())
}

// chain links each row to the next of its topic and key, and returns the first of each.
func chain(rows []*row) (first []*row) {
	last := make(map[lane]*row, len(rows))
	for _, row := range rows {
		l := row.lane
		if ahead := last[l]; ahead != nil {
			ahead.next = row
		} else {
			first = append(first, row)
		}
		last[l] = row
	}
	for _, row := range slices.Backward(rows) {
		if row.next != nil {
			row.behind = row.next.behind + 1
		}
	}
	return first
}

func (r *Relay) send(ctx context.Context, wave []*row) []error {
	records := make([]event.Record, len(wave))
	for i, row := range wave {
		records[i] = row.record
	}
	errs := r.publisher.Publish(ctx, records)
	if len(errs) != len(records) {
		return slices.Repeat([]error{fmt.Errorf("the publisher gave %d results for %d records", len(errs), len(records))}, len(records))
	}
	return errs
}

// sendRuns sends ahead for the keys that would need more waves than runs for all would cost. It
// returns the rows that are then first of their keys, and whether runs are worth trying again.
func (r *Relay) sendRuns(ctx context.Context, runs RunPublisher, wave []*row, until time.Time) (next []*row, worked bool) {
	worked = true
	for _, first := range wave {
		if worked && first.behind > runCost*len(wave) && time.Now().Before(until) {
			run := make([]event.Record, 0, first.behind+1)
			for row := first; row != nil; row = row.next {
				run = append(run, row.record)
			}
			acknowledged, err := runs.PublishRun(ctx, run)
			for range min(acknowledged, len(run)) {
				first.published, first = true, first.next
			}
			if worked = err == nil; !worked {
				r.log.DebugContext(ctx, "a run failed, so its events go one by one", "error", err)
			}
		}
		if first != nil {
			next = append(next, first)
		}
	}
	return next, worked
}
