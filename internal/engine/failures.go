package engine

import (
	"slices"
	"sync"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/partition"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/store"
)

// failures has why each partition's latest batch could not be recorded. One partition's success says nothing of another.
type failures struct {
	mu sync.Mutex
	of map[store.Partition]failure
}

// failure has the offset of the batch's last record in its partition.
type failure struct {
	offset int64
	err    error
}

// note takes a nil error for records that were recorded.
func (f *failures) note(records []event.Record, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err == nil && len(f.of) == 0 {
		return
	}
	if f.of == nil {
		f.of = map[store.Partition]failure{}
	}
	for _, r := range records {
		if err == nil {
			delete(f.of, partition.Of(r))
		} else {
			f.of[partition.Of(r)] = failure{r.Position.Offset, err}
		}
	}
}

// noteWaits takes a batch of which only some records are left.
func (f *failures) noteWaits(batch, left []event.Record, err error) {
	f.note(left, err)
	waiting := map[store.Partition]bool{}
	for _, r := range left {
		waiting[partition.Of(r)] = true
	}
	f.note(slices.DeleteFunc(slices.Clone(batch), func(r event.Record) bool { return waiting[partition.Of(r)] }), nil)
}

func (f *failures) isEmpty() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.of) == 0
}

// downFor returns the error of the shard that a partition waits for, or nil.
func (f *failures) downFor(p store.Partition) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.of[p].err; pg.IsDown(err) {
		return err
	}
	return nil
}

// lasting returns the error of a batch that still waits, or nil. Another member of the group may have recorded it since.
// It returns that of a shard only if there is no other.
func (f *failures) lasting(waits func(p store.Partition, offset int64) bool) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for p, failed := range f.of {
		if waits(p, failed.offset) && pg.UnlessDown(err) == nil {
			err = failed.err
		}
	}
	return err
}
