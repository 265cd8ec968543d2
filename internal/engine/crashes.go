package engine

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/onceward/onceward/event"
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
	// A call waits at most this long to have the process to itself, or for one that has.
	longestTurn = 5 * time.Second
	allCalls    = math.MaxInt32
)

// calls is shared by all the consumers of the process, since any of them may be what ends it.
var calls = semaphore.NewWeighted(allCalls)

// markJobs marks the round's jobs if any is watched, and learns which are suspects.
func (r *round) markJobs(ctx context.Context, jobs []*job) {
	if !slices.ContainsFunc(jobs, func(j *job) bool { return j.watched }) {
		return
	}
	r.mark, r.suspects = r.store.Mark(ctx, pg.Column(jobs, func(j **job) event.Key { return (*j).key }))
	r.noSets = r.noSets || len(r.suspects) > 0
}

// convict fails a job whose calls have ended the process too often.
func (r *round) convict(j *job) {
	if deaths := r.suspects[j.key]; deaths >= maxDeaths {
		j.failed = &entry.Attempt{Err: retry.Persistent(fmt.Errorf("the process ended %d times while %s ran for this entry", deaths, j.code()))}
		// The next job may end the process too, and would undo this.
		r.convicted = j
	}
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

// admitCall marks a suspect's call. After one death it also keeps all other calls out, so that no
// bystander gets a second. Call the result once the call has returned.
func (x *inTransaction) admitCall(ctx context.Context, r *round, j *job) (returned func()) {
	if !r.background {
		return func() {}
	}
	deaths, suspect := r.suspects[j.key]
	if !suspect {
		return takeCalls(ctx, 1)
	}
	share := int64(1)
	if deaths > 0 {
		share = allCalls
		x.log.WarnContext(ctx, "the process ended while "+j.code()+" ran for an entry, which now runs alone", "key", j.key)
	}
	giveBack := takeCalls(ctx, share)
	x.store.MarkCall(ctx, j.key)
	return func() {
		x.store.Acquit(ctx, j.key)
		// That may have failed, so the round's end does it again.
		r.acquitted = append(r.acquitted, j.key)
		giveBack()
	}
}

// takeCalls goes on without them after a while, since a handler that is stuck must not stop the process.
func takeCalls(ctx context.Context, n int64) (giveBack func()) {
	if !calls.TryAcquire(n) {
		ctx, cancel := context.WithTimeout(ctx, longestTurn)
		defer cancel()
		if calls.Acquire(ctx, n) != nil {
			return func() {}
		}
	}
	return func() { calls.Release(n) }
}

// backlog picks the deliveries to watch: in each partition, a batch of those that waited when it was first seen.
type backlog struct {
	mu   sync.Mutex
	ends map[store.Partition]int64
	room map[store.Partition]int
}

func (b *backlog) note(partitions []offsets.Partition, batchSize int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ends == nil {
		b.ends, b.room = map[store.Partition]int64{}, map[store.Partition]int{}
	}
	for _, p := range partitions {
		id := store.Partition{Topic: p.Topic, Number: p.Number}
		if _, seen := b.ends[id]; !seen && p.Err == nil {
			b.ends[id], b.room[id] = p.End, batchSize
		}
	}
}

// pick passes over records below the positions that are reached, which are only being read again.
func (b *backlog) pick(jobs []*job, reached map[store.Partition]int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, j := range jobs {
		p, offset := offsets.PartitionOf(j.delivery.Record), j.delivery.Record.Position.Offset
		if b.room[p] > 0 && offset >= reached[p] && offset < b.ends[p] {
			j.watched = true
			b.room[p]--
		}
	}
}
