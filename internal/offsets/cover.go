package offsets

import (
	"context"
	"fmt"
	"iter"
	"maps"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/partition"
	"github.com/onceward/onceward/internal/store"
)

// Cover returns the positions that the records' transactions must find in the database.
func (t *Tracker) Cover(ctx context.Context, records []event.Record) (map[store.Partition]int64, error) {
	// Compaction and transaction markers leave holes too. Only the broker can tell which this is.
	reached, contiguous := t.lookUp(records)
	if !contiguous {
		partitions, err := t.Check(ctx)
		if err != nil {
			return nil, err
		}
		for _, p := range partitions {
			if _, met := reached[p.id()]; met && p.Err != nil {
				return nil, p.Err
			}
		}
		reached, _ = t.lookUp(records)
	}
	if t.Replaced() {
		return nil, ErrReplaced
	}
	for _, r := range records {
		if _, ok := reached[partition.Of(r)]; !ok {
			return nil, fmt.Errorf("the broker does not yet describe %s", partition.Of(r))
		}
	}
	if contiguous {
		return reached, nil
	}
	return reached, t.checkHoles(ctx, records, reached)
}

func (t *Tracker) lookUp(records []event.Record) (reached map[store.Partition]int64, contiguous bool) {
	reached = map[store.Partition]int64{}
	t.mu.Lock()
	for _, r := range records {
		if offset, ok := t.reached[partition.Of(r)]; ok {
			reached[partition.Of(r)] = offset
		}
	}
	t.mu.Unlock()
	for range holesIn(records, reached) {
		return reached, false
	}
	return reached, true
}

// holesIn yields each record that does not follow on what was reached, and the first offset that is missing before it.
func holesIn(records []event.Record, reached map[store.Partition]int64) iter.Seq2[event.Record, int64] {
	return func(yield func(event.Record, int64) bool) {
		next := maps.Clone(reached)
		for _, r := range records {
			offset, ok := next[partition.Of(r)]
			if (!ok || r.Position.Offset > offset) && !yield(r, offset) {
				return
			}
			next[partition.Of(r)] = max(offset, r.Position.Offset+1)
		}
	}
}

// Advance notes the positions that the database now holds.
func (t *Tracker) Advance(reached map[store.Partition]int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Replaced() {
		// These may be offsets of the old log.
		return
	}
	for p, offset := range reached {
		t.reached[p] = max(t.reached[p], offset)
	}
}
