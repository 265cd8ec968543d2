package engine

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/engine/gate"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
)

const (
	claimLimit = 500
	// A claim has a transaction for each this many entries, up to the consumer's workers, since one can keep only one core busy.
	claimShare = 100
	// With no room for a call, a search can find only entries that need none, such as one whose lease has run out.
	fullSearchEvery = 50 * time.Millisecond
)

var actions = []entry.Action{entry.FirstCall, entry.LaterCall, entry.LookUp, entry.Undo}

// claim is one try at taking the entries that are due, and that have room at their destination.
type claim struct {
	*Leased
	// Once running has ended, no more entries are leased.
	running context.Context
	// awaited are calls whose permits it counts on.
	awaited ending
	// Once pauseInDoubt reports true, no more entries are leased either.
	pauseInDoubt func() bool
	// launch is given each call whose lease is committed. It does not block.
	launch func(*stepCall)
}

// claimed is what one of a claim's transactions did.
type claimed struct {
	begun  []*stepCall
	moved  int
	loaded time.Time
}

// begin makes a claim, and launches its calls. It returns how many entries it moved, and leaves alone those of the spared calls.
func (w *workerLoop) begin(ctx, recordCtx, callCtx context.Context, spared []*stepCall) (moved int, err error) {
	start := time.Now()
	c := claim{w.Leased, ctx, w.forecast.takeEnding(), w.pauseInDoubt.Load, func(c *stepCall) { go w.launch(callCtx, c) }}
	room, _ := w.roomAfter(c.awaited)
	if room.IsFull() && start.Sub(w.searched) < fullSearchEvery {
		return 0, nil
	}
	w.searched = start
	due, err := w.store.Due(recordCtx, room, claimLimit, 0)
	for _, c := range spared {
		due = slices.DeleteFunc(due, func(w store.Waiting) bool { return w.Key == c.args.Key })
	}
	if err != nil {
		return 0, err
	}
	shares, err := c.takeAll(recordCtx, due)
	for _, share := range shares {
		moved += share.moved
		if !share.loaded.IsZero() {
			w.forecast.loading = blend(w.forecast.loading, share.loaded.Sub(start))
		}
		for _, call := range share.begun {
			w.unrecorded++
			if call.Action.IsAttempt() {
				w.attempts++
			}
			// Where failures may pause the consumer, a call's result must be known before its permit is counted on.
			if backlog := len(due) >= min(room.In(call.Action.Lane(call.Step)), claimLimit); backlog && w.store.PauseAfter == 0 {
				w.forecast.expect(call)
			}
		}
	}
	return moved, err
}

// takeAll takes the entries in transactions side by side. Those that succeed count although another fails.
func (c claim) takeAll(ctx context.Context, due []store.Waiting) ([]claimed, error) {
	var (
		shares = deal(due, min(max(len(due)/claimShare, 1), c.settings.Workers), func(w store.Waiting) string { return w.Queue })
		done   = make([]claimed, len(shares))
		all    errgroup.Group
	)
	for i, share := range shares {
		all.Go(func() (err error) {
			done[i], err = c.take(ctx, pg.Column(share, func(w *store.Waiting) event.Key { return w.Key }))
			return err
		})
	}
	return done, all.Wait()
}

// take is one transaction.
func (c claim) take(ctx context.Context, keys []event.Key) (done claimed, err error) {
	// Every lease in this transaction starts after this moment.
	began := time.Now()
	open := func(ctx context.Context, keys []event.Key) (*store.Tx, error) {
		tx, err := c.store.Resume(ctx, keys)
		if err == nil {
			done.loaded = time.Now()
			c.awaited.await(c.running)
		}
		return tx, err
	}
	err = c.transact(ctx, open, keys, func(tx *store.Tx, e *entry.Entry) (err error) {
		if c.running.Err() != nil {
			return nil //nolint:nilerr // a stop is not a failure
		}
		fence := e.Fence
		if call := c.lease(tx, e, began); call != nil {
			done.begun, err = append(done.begun, call), c.loadArgs(ctx, tx, e, call)
		}
		if e.Fence != fence {
			done.moved++
		}
		return err
	})
	if err != nil {
		// The commit may have landed all the same. Then the leases run out, and nothing was sent.
		for _, call := range done.begun {
			call.permit.Cancel()
		}
		return claimed{}, err
	}
	c.store.Called(ctx, began, func(note func(event.Key, int) bool) {
		for _, call := range slices.Backward(done.begun) {
			if call.Action != entry.LookUp && !note(call.args.Key, call.Fence) {
				return
			}
		}
	})
	for _, call := range done.begun {
		call.launched = time.Now()
		c.launch(call)
	}
	return done, nil
}

// lease returns the entry's next call, or nil if that cannot be made now.
func (c claim) lease(tx *store.Tx, e *entry.Entry, began time.Time) *stepCall {
	if !tx.Ready(e) {
		return nil
	}
	m, now := tx.Choose(c.plan, e, rand.Float64())
	if !now {
		return nil
	}
	permit := c.acquire(m)
	if permit == nil {
		tx.WaitForRoom(c.plan, e, m)
		return nil
	}
	// The call must end well before its lease does, so it gets only half of the lease's spare time.
	expires := began.Add(m.Step.LeaseFor(m.Action) - (m.Step.Lease-m.Step.Retry.Timeout)/2)
	return &stepCall{Call: tx.Lease(c.plan, e, m), permit: permit, expires: expires, ended: make(chan struct{})}
}

// acquire returns a permit for the call, or nil. It asks about a pause last, since the result in doubt may have freed that permit.
func (c claim) acquire(m entry.Move) *gate.Permit {
	permit := c.code[m.Step.Name].Gate.Acquire(m.Action)
	if permit != nil && c.pauseInDoubt() {
		permit.Cancel()
		return nil
	}
	return permit
}

// room returns how many entries each lane can take now. awake has room in each lane that will take any before long.
func (x *Leased) room() (now, awake store.Room) { return x.roomAfter(nil) }

// roomAfter is [Leased.room] as it will be once these calls have ended.
func (x *Leased) roomAfter(soon ending) (now, awake store.Room) {
	for _, room := range []*store.Room{&now, &awake} {
		*room = store.Room{Lanes: map[string]int{entry.FinishLane: 0}, Others: claimLimit}
	}
	for i := range x.plan.Steps {
		g := x.code[x.plan.Steps[i].Name].Gate
		for _, a := range actions {
			n, rests := g.RoomAfter(a, soon.at(g))
			for _, lane := range x.plan.Lanes(a, &x.plan.Steps[i]) {
				now.Lanes[lane] = n
				if rests {
					awake.Lanes[lane] = 0
				}
			}
		}
	}
	return now, awake
}
