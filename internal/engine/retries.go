package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
)

// This file has how the in-transaction executor goes on with entries that are parked for a later attempt.

// room has the lanes that this executor has the code for.
func (x *inTransaction) room() store.Room {
	room := store.Room{Lanes: map[string]int{entry.FinishLane: 0}}
	if x.settings.Finish != nil {
		room.Lanes[entry.FinishLane] = x.settings.BatchSize
	}
	if x.handler != nil {
		room.Others = x.settings.BatchSize
	}
	return room
}

func (x *inTransaction) dueBatch(background bool) batch {
	return batch{Consumer: x.Consumer, kind: dueEntries{x.Consumer}, execute: x.execute, background: background}
}

// resumeDue attempts a batch of the entries that are due, and returns how many it attempted.
// It calls onHeld, unless nil, for each of those that it only parked until the records in doubt are read again.
func (x *inTransaction) resumeDue(ctx context.Context, onHeld func(event.Key)) (int, error) {
	due, err := x.store.Due(ctx, x.room(), x.settings.BatchSize, x.settings.BatchSize/4)
	if err != nil {
		return 0, err
	}
	if len(due) == 0 && x.toWatch.Load() > 0 {
		// An entry that ended the last process is due, though a delivery may hold it for the moment.
		held, err := x.store.AnyDue(ctx, x.room())
		if err == nil && !held {
			x.toWatch.Store(0)
		}
		return 0, pg.UnlessDown(err)
	}
	var (
		watched = x.toWatch.Load() > 0
		workers errgroup.Group
		ran     atomic.Int64
	)
	for _, share := range deal(due, x.settings.Workers, func(w store.Waiting) string { return w.Queue }) {
		workers.Go(func() error {
			jobs := make([]*job, len(share))
			for i, w := range share {
				jobs[i] = &job{key: w.Key, line: w.Queue, watched: watched}
			}
			// It takes one transaction only, so that after slow handlers the most overdue come first again.
			done, err := x.dueBatch(true).settle(ctx, jobs)
			for _, j := range jobs[:done] {
				if j.ran {
					ran.Add(1)
				}
				if j.held && onHeld != nil {
					onHeld(j.key)
				}
			}
			return err
		})
	}
	err = workers.Wait()
	x.toWatch.Add(-ran.Load())
	return int(ran.Load()), err
}

func (x *inTransaction) run(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, unwatch := x.watch(ctx, "recovery", x.settings.Retry.Timeout)
	defer unwatch()
	loop.Repeat(ctx, loop.Outage{Log: x.log, What: "resuming parked entries"}, store.IdlePoll, func(work context.Context) (int, error) {
		n, err := x.resumeDue(work, nil)
		if errors.Is(err, store.ErrLost) {
			stop(err)
		}
		return n, err
	}, x.restUntilDue(ctx))
	return context.Cause(ctx)
}

func (x *inTransaction) drain(ctx context.Context) (total int, err error) {
	work, cancel := loop.Finish(ctx)
	defer cancel()
	if x.heldForRereading.Swap(false) {
		// The drain has read those records by now, and should not leave behind what waited for them.
		loop.Sleep(ctx, entry.RereadWait)
	}
	// held has the entries that were parked for those records since the last attempt at any other.
	var held sync.Map
	for ctx.Err() == nil {
		var parked, parkedAgain atomic.Int64
		n, err := x.resumeDue(work, func(key event.Key) {
			parked.Add(1)
			if _, again := held.LoadOrStore(key, nil); again {
				parkedAgain.Add(1)
			}
		})
		attempted := n - int(parked.Load())
		total += attempted
		switch {
		case err != nil:
			return total, err
		case attempted > 0:
			held.Clear()
		case parkedAgain.Load() > 0 && !x.awaitsBlocked():
			// The most overdue come first, so only these are left. Enough of them would be due for ever.
			return total, nil
		}
		if n > 0 {
			continue
		}
		blocked := x.awaitsBlocked()
		if due, err := x.store.AnyDue(work, x.room()); pg.UnlessDown(err) != nil || !due && !blocked {
			return total, err
		}
		loop.Sleep(ctx, 10*time.Millisecond)
	}
	return total, ctx.Err()
}

// deal splits items into at most n shares. Those with one owner are in one share, in their order.
func deal[T any, Owner comparable](items []T, n int, owner func(T) Owner) [][]T {
	var (
		shares  [][]T
		shareOf = map[Owner]int{}
	)
	for _, item := range items {
		i, ok := shareOf[owner(item)]
		if !ok {
			i = len(shareOf) % n
			shareOf[owner(item)] = i
		}
		if i == len(shares) {
			shares = append(shares, nil)
		}
		shares[i] = append(shares[i], item)
	}
	return shares
}
