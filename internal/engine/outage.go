package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/partition"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/waits"
)

// This file has what the engine does about a shard that is down. It knows only the error, which the store
// returns without asking the database, so trying smaller parts of the work costs little.

// recordApart records each partition as far as it can. It returns the records that are left, and a [waits.Error] if a shard holds up all of those.
func (f *feed) recordApart(ctx context.Context, records []event.Record) (left []event.Record, err error) {
	done, err := f.record(ctx, records)
	if !pg.IsDown(err) {
		return records[done:], err
	}
	wait := &waits.Error{For: map[partition.ID]*pg.DownError{}}
	parts := deal(records[done:], len(records), partition.Of)
	for i, part := range parts {
		done = 0
		if len(parts) > 1 {
			done, err = f.record(ctx, part)
		}
		if down, waiting := errors.AsType[*pg.DownError](err); waiting {
			wait.For[partition.Of(part[0])] = down
		} else if err != nil {
			return slices.Concat(left, part[done:], slices.Concat(parts[i+1:]...)), err
		}
		left = append(left, part[done:]...)
	}
	if len(left) == 0 {
		return nil, nil
	}
	return left, wait
}

// waitsOf sums up the shares of one delivery. Each has whole partitions, and left has its records that wait.
func waitsOf(records []event.Record, left [][]event.Record, causes []*waits.Error) error {
	all := &waits.Error{Next: map[partition.ID]int64{}, For: map[partition.ID]*pg.DownError{}}
	for _, r := range records {
		all.Next[partition.Of(r)] = r.Position.Offset + 1
	}
	for i, share := range left {
		for _, r := range slices.Backward(share) {
			p := partition.Of(r)
			all.Next[p], all.For[p] = r.Position.Offset, causes[i].For[p]
		}
	}
	return all
}

// drainEntries is the executor's drain. One that is cut short by finding a shard down goes on in the others.
func (c *Consumer) drainEntries(ctx context.Context) (total int, err error) {
	for again := true; ; again = false {
		n, err := c.executor.drain(ctx)
		total += n
		if !pg.IsDown(err) || n == 0 && !again {
			return total, err
		}
	}
}
