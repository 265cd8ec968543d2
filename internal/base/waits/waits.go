// Package waits lets a partition wait for a shard while the others go on. A source need know nothing of it.
package waits

import (
	"context"
	"sync/atomic"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/partition"
	"github.com/onceward/onceward/internal/base/pg"
)

// Error is that of a delivery in which some partitions must wait. A source that takes it for any other error commits nothing.
type Error struct {
	// Next has, for each of the delivery's partitions, the offset of its first record that is not recorded.
	Next map[partition.ID]int64
	// For has what each of those that stopped early waits for. It is not empty.
	For map[partition.ID]*pg.DownError
}

func (w *Error) Error() string { return w.Unwrap().Error() }

// Unwrap returns the error of the lowest shard.
func (w *Error) Unwrap() error { return w.lowest() }

func (w *Error) lowest() (first *pg.DownError) {
	for _, down := range w.For {
		if first == nil || down.Shard.Number < first.Shard.Number {
			first = down
		}
	}
	return first
}

// Recorded reports whether a record's offset may be committed. That of a partition which the delivery did not have may not.
func (w *Error) Recorded(r event.Record) bool { return r.Position.Offset < w.Next[partition.Of(r)] }

// Await returns once a record that was not recorded is worth delivering again, and reports whether ctx is still alive.
func (w *Error) Await(ctx context.Context, r event.Record) bool {
	down := w.For[partition.Of(r)]
	if down == nil {
		down = w.lowest()
	}
	return down.Await(ctx)
}

type offerKey struct{}

// Offer returns the context for a subscription, and whether its source has called [Accept]. The answer
// travels there because a program may wrap a driver in a source of its own.
func Offer(ctx context.Context) (_ context.Context, accepted *atomic.Bool) {
	accepted = &atomic.Bool{}
	return context.WithValue(ctx, offerKey{}, accepted), accepted
}

// Accept says that the subscription goes on after a delivery that ends in an [Error].
func Accept(ctx context.Context) {
	if accepted, offered := ctx.Value(offerKey{}).(*atomic.Bool); offered {
		accepted.Store(true)
	}
}
