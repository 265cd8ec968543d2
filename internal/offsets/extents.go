package offsets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/onceward/onceward/internal/base/partition"
	"github.com/onceward/onceward/internal/store"
)

// Extent is a partition, and the consumer's place in it. Mind its Err: an offline partition is not an empty one.
type Extent struct {
	Partition
	// Floor is where the consumer began, or will. Next is the first offset that it has yet to read.
	Floor, Next int64
}

// Extents describes the consumer's partitions, by topic and number, and changes nothing. It fails
// with [ErrGap] where a run would, since a ledger that has forgotten work must not be handed it again.
func (t *Tracker) Extents(ctx context.Context) (extents []Extent, err error) {
	if err := t.Preflight(ctx); err != nil {
		return nil, err
	}
	// Where a consumer stands can be told while a shard is down.
	if err := t.CheckParted(ctx); errors.Is(err, ErrGap) {
		return nil, err
	}
	if err := t.CheckServer(ctx); err != nil || t.consumer.Topics.Empty() {
		return nil, err
	}
	seen, err := t.observe(ctx, t.store.Positions, t.store.Positions)
	if err != nil {
		return nil, err
	}
	before, partitions, stored := seen.before, seen.partitions, seen.after
	for _, topic := range TopicsOf(partitions) {
		own := inTopic(partitions, topic)
		if err := cmp.Or(t.checkFloors(own, before), t.checkDoubts(own, before, everDoubted)); err != nil {
			return nil, err
		}
		floors, err := t.floorsToStore(ctx, topic, own, stored)
		if err != nil {
			return nil, err
		}
		for _, p := range own {
			position := placeIn(p, stored, floors)
			if p.Committed > position.Next {
				return nil, t.groupAhead(p, position.Next)
			}
			extents = append(extents, Extent{p, position.Floor, position.Next})
		}
	}
	slices.SortFunc(extents, func(a, b Extent) int { return partition.Compare(a.id(), b.id()) })
	return extents, nil
}

// CheckParted fails with [ErrGap] if a shard has parted from the main schema, and in another way if one does not answer.
func (t *Tracker) CheckParted(ctx context.Context) error { return t.store.CheckParted(ctx) }

// CheckServer fails like [ErrGap] if the consumer will hold its calls when it next runs, and changes nothing.
func (t *Tracker) CheckServer(ctx context.Context) error {
	err := t.store.CheckServer(ctx)
	if errors.Is(err, store.ErrServerChanged) {
		return stopError(fmt.Sprintf("consumer %s holds its calls, because %v; run `onceward restored --consumer %[1]s`, "+
			"with --nothing-lost if you know that no commit was lost", t.consumer.Name, err))
	}
	return err
}

func placeIn(p Partition, stored, floors positions) store.Position {
	if position, ok := stored[p.id()]; ok && !p.isRemade(position) {
		return position
	}
	if floor, ok := floors[p.id()]; ok {
		return store.Position{Floor: floor.Next, Next: floor.Next}
	}
	if p.Err != nil {
		return store.Position{}
	}
	return store.Position{Floor: p.Start, Next: p.Start}
}

func (t *Tracker) groupAhead(p Partition, next int64) error {
	return t.gapError(fmt.Sprintf("it has read %s up to offset %d, and the ledger only up to %d", p.id(), p.Committed, next))
}

func (t *Tracker) groupAlone(p Partition) error {
	return t.gapError(fmt.Sprintf("it has read %s up to offset %d, and the ledger has no position there", p.id(), p.Committed))
}
