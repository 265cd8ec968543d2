package engine

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/engine/gate"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
)

const (
	// A claim takes at most this many entries, so that their calls run while the next claim loads.
	claimLimit = 128
	// With no room for a call, a search can find only entries that need none, such as one whose lease has run out.
	fullSearchEvery = 50 * time.Millisecond
)

var actions = []entry.Action{entry.FirstCall, entry.LaterCall, entry.LookUp, entry.Undo}

// claim takes the entries that are due and that have room at their destination. It returns the
// calls whose leases are now committed, and how many entries it moved. It leaves alone the entries of the spared calls.
// Once running has ended, it leases no more.
func (w *workerLoop) claim(running, ctx context.Context, spared []*stepCall) (begun []*stepCall, moved int, err error) {
	start, soon := time.Now(), w.forecast.takeEnding()
	room, _ := w.roomAfter(soon)
	if room.IsFull() && start.Sub(w.searched) < fullSearchEvery {
		return nil, 0, nil
	}
	w.searched = start
	due, err := w.store.Due(ctx, room, claimLimit, 0)
	for _, c := range spared {
		due = slices.DeleteFunc(due, func(w store.Waiting) bool { return w.Key == c.args.Key })
	}
	if err != nil || len(due) == 0 {
		return nil, 0, err
	}
	// Every lease in this transaction starts after this moment.
	began := time.Now()
	open := func(ctx context.Context, keys []event.Key) (*store.Tx, error) {
		tx, err := w.store.Resume(ctx, keys)
		if err == nil {
			w.forecast.loading = blend(w.forecast.loading, time.Since(start))
			soon.await(running)
		}
		return tx, err
	}
	err = w.transact(ctx, open, pg.Column(due, func(w *store.Waiting) event.Key { return w.Key }), func(tx *store.Tx, e *entry.Entry) (err error) {
		if running.Err() != nil {
			return nil
		}
		fence := e.Fence
		if c := w.lease(tx, e, began); c != nil {
			begun, err = append(begun, c), w.loadArgs(ctx, tx, e, c)
		}
		if e.Fence != fence {
			moved++
		}
		return err
	})
	if err != nil {
		// The commit may have landed all the same. Then the leases run out, and nothing was sent.
		for _, c := range begun {
			c.permit.Cancel()
		}
		return nil, 0, err
	}
	for _, c := range begun {
		if c.Action != entry.LookUp {
			w.store.Memory.Called(c.args.Key, c.Fence)
		}
		// Where failures may pause the consumer, a call's result must be known before its permit is counted on.
		if backlog := len(due) >= min(room.In(c.Action.Lane(c.Step)), claimLimit); backlog && w.store.PauseAfter == 0 {
			w.forecast.expect(c)
		}
	}
	return begun, moved, nil
}

// lease returns the entry's next call, or nil if that cannot be made now.
func (x *Leased) lease(tx *store.Tx, e *entry.Entry, began time.Time) *stepCall {
	if !tx.Ready(e) {
		return nil
	}
	m, now := tx.Choose(x.plan, e, rand.Float64())
	if !now {
		return nil
	}
	permit := x.code[m.Step.Name].Gate.Acquire(m.Action)
	if permit == nil {
		tx.WaitForRoom(x.plan, e, m)
		return nil
	}
	// The call must end well before its lease does, so it gets only half of the lease's spare time.
	expires := began.Add(m.Step.LeaseFor(m.Action) - (m.Step.Lease-m.Step.Retry.Timeout)/2)
	return &stepCall{Call: tx.Lease(x.plan, e, m), permit: permit, expires: expires, ended: make(chan struct{})}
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

// breakersEvery spaces the looks at what waits behind a breaker that is not closed.
const breakersEvery = time.Second

// breaker is what a worker last reported of one step's dependency.
type breaker struct {
	tripped bool
	looked  time.Time
}

// watchBreakers logs each change, and keeps the metric at 1 only while entries are held back. A
// breaker closes only on a call, so one that nothing needs any more would otherwise stay open for ever.
func (w *workerLoop) watchBreakers(ctx context.Context) error {
	for i := range w.plan.Steps {
		step, last := &w.plan.Steps[i], &w.breakers[i]
		lanes, probing := w.lanesBehindBreakers(step)
		tripped, holding := len(lanes) > 0, probing
		switch {
		case tripped && !last.tripped:
			holding = true
			w.log.WarnContext(ctx, "the destination keeps failing; entries wait, and spend no attempts", "step", step.Name)
		case !tripped && last.tripped:
			w.log.InfoContext(ctx, "the destination works again", "step", step.Name)
		case time.Since(last.looked) < breakersEvery:
			continue
		}
		*last = breaker{tripped, time.Now()}
		if tripped && !holding {
			var err error
			if holding, err = w.store.AnyWaiting(ctx, lanes); err != nil {
				return err
			}
		}
		w.metrics.BreakerOpen.WithLabelValues(w.store.Consumer, step.Name).Set(map[bool]float64{true: 1}[holding])
	}
	return nil
}

// lanesBehindBreakers returns the step's lanes whose breaker is not closed, and whether a probe is under way.
func (w *workerLoop) lanesBehindBreakers(step *entry.Step) (lanes []string, probing bool) {
	for _, a := range actions {
		if state := w.code[step.Name].Gate.State(a); state != gate.Closed {
			lanes, probing = append(lanes, w.plan.Lanes(a, step)...), probing || state == gate.Probing
		}
	}
	return lanes, probing
}
