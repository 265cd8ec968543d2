package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/partition"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/offsets"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/retry"
)

// This file has how an entry is found whose handler ends the process. Its transaction leaves nothing,
// so the evidence is a mark that is stored first, and that only a living process removes.
//
// Such an entry is in one of the first batches after every start, so only those are marked. The keys
// of a mark that was left are suspects, and each of their calls has a mark of its own.

const (
	// An entry goes to review once this many of its own marks were left. One would prove little,
	// since the process may have been killed, or ended by another call.
	maxDeaths = 2
	// The entry is in the first batch that is due, unless a delivery holds it just then.
	watchedDueBatches = 3
)

// markJobs marks the round's jobs if any is watched, and learns which are suspects.
func (r *round) markJobs(ctx context.Context, jobs []*job) {
	if !slices.ContainsFunc(jobs, func(j *job) bool { return j.watched }) {
		return
	}
	r.mark, r.suspects = r.store.Mark(ctx, pg.Column(jobs, func(j **job) event.Key { return (*j).key }))
	r.noSets = r.noSets || len(r.suspects) > 0
}

// runsAlone reports that the round has a suspect which has had one death, so that no bystander gets a second.
func (r *round) runsAlone() bool {
	for _, deaths := range r.suspects {
		if deaths > 0 {
			return true
		}
	}
	return false
}

// convict fails a job whose calls have ended the process too often.
func (r *round) convict(ctx context.Context, j *job) error {
	if r.suspects[j.key] < maxDeaths {
		return nil
	}
	// They were counted before the head was held, when another replica may still have been in its call.
	deaths, err := r.tx.Deaths(ctx, j.key)
	if err != nil || deaths < maxDeaths {
		return err
	}
	// The death that made it a suspect left only its batch's mark, and may have come in a neighbour's call.
	j.failed = &entry.Attempt{Err: retry.Persistent(fmt.Errorf(
		"the process ended while this entry's batch ran, and then %d more times while %s ran for this entry; "+
			"a kill from outside, as for lack of memory or by a liveness probe, counts too", deaths, j.code()))}
	// The next job may end the process too, and would undo this.
	r.convicted = j
	return nil
}

// unmark removes what the round has marked, however that ended.
func (r *round) unmark(ctx context.Context, committed bool) {
	if committed && r.convicted != nil {
		r.acquitted = append(r.acquitted, r.convicted.key)
	}
	if r.mark != nil {
		r.mark.Remove(ctx, r.acquitted)
	}
}

// markCall marks the call that is about to be made, if its job is a suspect.
func (r *round) markCall(ctx context.Context, j *job) {
	deaths, suspect := r.suspects[j.key]
	if deaths > 0 {
		r.log.WarnContext(ctx, "the process ended while "+j.code()+" ran for an entry, which now runs alone", "key", j.key)
	}
	if suspect {
		r.store.MarkCall(ctx, j.key)
	}
}

// unmarkCall says that the call has returned.
func (r *round) unmarkCall(ctx context.Context, j *job) {
	if _, suspect := r.suspects[j.key]; suspect {
		r.store.Acquit(ctx, j.key)
		// That may have failed, so the round's end does it again.
		r.acquitted = append(r.acquitted, j.key)
	}
}

// backlog picks the deliveries to watch: in each partition, a batch of those that waited when it was first seen.
type backlog struct {
	mu      sync.Mutex
	windows map[store.Partition]*window
}

// window is the offsets below next, and room more records below end.
type window struct {
	next, end int64
	room      int
}

func (b *backlog) note(partitions []offsets.Partition, batchSize int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.windows == nil {
		b.windows = map[store.Partition]*window{}
	}
	for _, p := range partitions {
		if id := (store.Partition{Topic: p.Topic, Number: p.Number}); b.windows[id] == nil && p.Err == nil {
			b.windows[id] = &window{end: p.End, room: batchSize}
		}
	}
}

// pick passes over records below the positions that are reached, which are only being read again.
// One that comes again because its batch failed is picked again.
func (b *backlog) pick(jobs []*job, reached map[store.Partition]int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, j := range jobs {
		p, offset := partition.Of(j.delivery.Record), j.delivery.Record.Position.Offset
		w := b.windows[p]
		if w == nil || offset < reached[p] {
			continue
		}
		if w.room > 0 && offset >= w.next && offset < w.end {
			w.next, w.room = offset+1, w.room-1
		}
		j.watched = offset < w.next
	}
}
