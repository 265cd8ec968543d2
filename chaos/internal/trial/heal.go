package trial

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/rig"
	"github.com/onceward/onceward/internal/base/loop"
)

const (
	countUnsent = `SELECT count(*) FROM onceward.outbox`
	countDue    = `SELECT count(*) FROM LEDGER.entries WHERE due_at IS NOT NULL`
)

// backlog is the work that Onceward says is left. It only decides when to check, never the verdict.
type backlog struct{ Unsent, Unread, Due int64 }

// heal lets the system finish its work, and stops it.
func (t *trial) heal(ctx context.Context, dismissDesk func()) {
	t.Log.InfoContext(ctx, "healing")
	rested := t.awaitRest(ctx)
	dismissDesk()
	rested = rested && t.clearDesk(ctx)
	// A relay may still repeat what another has sent, so the consumers outlast the relays.
	if rig.Retire(t.Relays); rested {
		t.awaitRest(ctx)
	}
	rig.Retire(t.Consumers)
}

func (t *trial) awaitRest(ctx context.Context) bool {
	var (
		watch stallWatch[backlog]
		left  backlog
	)
	for {
		now, err := t.backlog(ctx)
		if err == nil {
			if left = now; left == (backlog{}) {
				return true
			}
		}
		if watch.still(left) > t.Patience || !loop.Sleep(ctx, 250*time.Millisecond) {
			t.result.Trouble = append(t.result.Trouble, fmt.Sprintf("no progress for %v, with this left: %+v (error: %v)", t.Patience, left, err))
			return false
		}
	}
}

// backlog looks in the order in which work moves, so that none slips past it.
func (t *trial) backlog(ctx context.Context) (b backlog, err error) {
	noOutbox := t.DB.QueryRow(ctx, countUnsent).Scan(&b.Unsent)
	records, noTopics := t.Kafka.Records(ctx)
	progress, noPositions := t.Progress(ctx)
	due, noEntries := check.ReadLedger[struct{ N int64 }](ctx, t.DB, countDue)
	b.Unread = records - progress.Read
	for _, shard := range due {
		b.Due += shard.N
	}
	return b, errors.Join(noOutbox, noTopics, noPositions, noEntries)
}

// stallWatch times how long a value has stayed the same.
type stallWatch[T comparable] struct {
	last  T
	since time.Time
}

func (w *stallWatch[T]) still(value T) time.Duration {
	if value != w.last || w.since.IsZero() {
		w.last, w.since = value, time.Now()
	}
	return time.Since(w.since)
}
