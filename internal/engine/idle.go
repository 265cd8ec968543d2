package engine

import (
	"context"
	"time"

	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/store"
)

// This file has how an executor waits for work.

// rested says why a rest ended.
type rested int

const (
	nothingIsDue rested = iota
	mayBeDue
	wasWoken
)

// rest is the wait between two passes. The longest one ends with the search that idle consumers share,
// which runs on work, since that outlasts ctx. woken and ending cut any wait short, and ending may be nil.
func (c *Consumer) rest(ctx, work context.Context, wait time.Duration, room func() store.Room, woken, ending <-chan struct{}) (rested, error) {
	var (
		own    <-chan time.Time
		shared <-chan struct{}
		anyDue func(context.Context, store.Room) (bool, error)
	)
	if wait < store.IdlePoll {
		own = time.After(loop.Spread(wait))
	} else {
		shared, anyDue = c.store.NextSearch()
	}
	select {
	case <-shared:
		if due, err := anyDue(work, room()); err != nil || !due {
			return nothingIsDue, err
		}
	case <-woken:
		return wasWoken, nil
	case <-own:
	case <-ending:
	case <-ctx.Done():
	}
	return mayBeDue, nil
}

// restUntilDue returns a rest for [loop.Repeat] that goes on for as long as nothing is due.
func (x *inTransaction) restUntilDue(ctx context.Context) func(context.Context, time.Duration) error {
	longest := store.IdlePoll
	return func(work context.Context, wait time.Duration) error {
		for {
			why, err := x.rest(ctx, work, min(wait, longest), x.room, x.woken, nil)
			longest = min(2*longest, store.IdlePoll)
			if why == wasWoken {
				// The work may not be committed yet, or not quite due, so it looks again soon.
				longest = time.Millisecond
			}
			if err != nil || why != nothingIsDue {
				return err
			}
			loop.Beat(ctx)
		}
	}
}

// Wake says that something in this process has made entries due, or is about to commit that. It does not block.
func (c *Consumer) Wake() {
	switch x := c.executor.(type) {
	case *inTransaction:
		signal(x.woken)
	case *Leased:
		x.wake()
		x.wakeFinisher()
	}
}
