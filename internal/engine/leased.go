package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/engine/gate"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
)

// txTimeout bounds a transaction of the leased executor's own, in which no user code runs.
const txTimeout = 30 * time.Second

// Effect is an outside effect: its plan for the rules, and each step's code by its name.
type Effect struct {
	entry.Plan
	Code   map[string]StepCode
	Finish Finish
	// Awaits says that a step is declared to wait for a signal.
	Awaits bool
	// Fenced says that the first release would get a step's call wrong.
	Fenced bool
}

// StepCode is a step's functions, and what rations the calls to its destination.
type StepCode struct {
	Do         func(context.Context, Call) (entry.StepResult, error)
	Lookup     func(context.Context, Call) (Finding, error)
	Compensate func(context.Context, Call) error
	Gate       *gate.Gate
}

// Leased is the executor of a consumer whose effects are in other systems.
type Leased struct {
	*Consumer
	plan  *entry.Plan
	code  map[string]StepCode
	woken chan struct{}
	// finisher is nil unless the effect has a Finish. It has a loop of its own, so that a slow one delays no result.
	finisher *inTransaction
}

// NewLeased returns the executor of a consumer that stores each entry first, and then takes it through the effect.
func NewLeased(pool *pgxpool.Pool, s Settings, effect Effect, cfg Config) (*Leased, error) {
	if s.Finish != nil {
		return nil, fmt.Errorf("consumer %s: its Finish is for a transactional handler; set that of the effect", s.Name)
	}
	s.Finish = effect.Finish
	c, err := newConsumer(pool, s, Material{}, cfg)
	if err != nil {
		return nil, err
	}
	x := &Leased{Consumer: c, plan: &effect.Plan, code: effect.Code, woken: make(chan struct{}, 1)}
	if s.Finish != nil {
		x.finisher = c.newInTransaction(nil)
	}
	if effect.Awaits {
		c.store.Features = append(c.store.Features, entry.FeatureAwait)
	}
	if effect.Fenced {
		c.store.Features = append(c.store.Features, entry.FeatureCall)
	}
	c.executor, c.store.Outside = x, true
	return x, nil
}

// execute only stores the entry, since no call may be made before its lease is committed.
func (x *Leased) execute(ctx context.Context, r *round, jobs []*job) (int, error) {
	return 1, r.take(ctx, jobs[0])
}

func (x *Leased) preview(ctx context.Context, r *round, jobs []*job) (int, error) {
	return x.execute(ctx, r, jobs)
}

func (x *Leased) wake() { signal(x.woken) }

func (x *Leased) run(ctx context.Context) error {
	loops, ctx := errgroup.WithContext(ctx)
	if x.finisher != nil {
		loops.Go(func() error { return x.finisher.run(ctx) })
	}
	loops.Go(func() error {
		_, err := x.newWorkerLoop().work(ctx, false)
		return err
	})
	return loops.Wait()
}

// drain takes turns with the finisher, since an entry that is finished may let the next one begin.
func (x *Leased) drain(ctx context.Context) (total int, err error) {
	for {
		attempts, err := x.newWorkerLoop().work(ctx, true)
		total += attempts
		if pg.UnlessDown(err) != nil || x.finisher == nil {
			return total, err
		}
		finished, failed := x.finisher.drain(ctx)
		total += finished
		if err := cmp.Or(failed, err); err != nil {
			return total, err
		}
		_, awake := x.room()
		if due, err := x.store.AnyDue(ctx, awake); err != nil || !due {
			return total, err
		}
	}
}

// followUp only wakes the finisher, since an outside effect's results are never final at its delivery.
func (x *Leased) followUp(_ context.Context, jobs []*job) {
	if slices.ContainsFunc(jobs, (*job).awaitsFinish) {
		x.wakeFinisher()
	}
}

func (x *Leased) wakeFinisher() {
	if x.finisher != nil {
		signal(x.finisher.woken)
	}
}

func signal(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

type (
	opener  func(context.Context, []event.Key) (*store.Tx, error)
	visitor func(*store.Tx, *entry.Entry) error
)

// transact calls visit for each key, in order, that open could lock and that has an entry.
func (x *Leased) transact(ctx context.Context, open opener, keys []event.Key, visit visitor) error {
	return pg.Within(ctx, x.store.Pool, txTimeout, func(ctx context.Context) error {
		tx, err := open(ctx, keys)
		if err != nil {
			return err
		}
		defer tx.Rollback(ctx)
		if err := tx.LoadProgress(ctx, keys); err != nil {
			return err
		}
		tx.History = slices.Grow(tx.History, len(keys))
		var escalated []*entry.Entry
		for _, key := range keys {
			e := tx.Entry(key)
			if !tx.Holds(e) {
				continue
			}
			before := e.State
			if err := visit(tx, e); err != nil {
				return err
			}
			if e.State == entry.NeedsReview && before != entry.NeedsReview {
				escalated = append(escalated, e)
			}
		}
		err = tx.Commit(ctx)
		if slices.ContainsFunc(tx.Changed, func(e *entry.Entry) bool { return e.State == entry.Finishing }) {
			x.wakeFinisher()
		}
		if err == nil && len(escalated) > 0 {
			x.log.WarnContext(ctx, "entries need a person; see `onceward review list`",
				"entries", len(escalated), "key", escalated[0].Key, "reason", escalated[0].Reason)
		}
		return err
	})
}

// visitFree visits the entries that nobody else holds and whose shards are up, and returns the keys of the others.
func (x *Leased) visitFree(ctx context.Context, keys []event.Key, visit visitor) (busy []event.Key, err error) {
	err = x.transact(ctx, func(ctx context.Context, keys []event.Key) (tx *store.Tx, err error) {
		tx, busy, err = x.store.HoldFree(ctx, keys)
		return tx, err
	}, keys, visit)
	return busy, err
}

// visitAll waits for the busy entries last, and one at a time, so that it holds no others meanwhile.
func (x *Leased) visitAll(ctx context.Context, keys []event.Key, visit visitor) error {
	busy, err := x.visitFree(ctx, keys, visit)
	for ; err == nil && len(busy) > 0; busy = busy[1:] {
		err = x.transact(ctx, x.store.Hold, busy[:1], visit)
	}
	return err
}

// recording returns the calls' keys, and a visitor that writes their results.
func (x *Leased) recording(calls []*stepCall) (keys []event.Key, visit visitor) {
	// A late call and its successor can end together, under one key.
	byKey := map[event.Key][]*stepCall{}
	for _, c := range calls {
		if byKey[c.args.Key] == nil {
			keys = append(keys, c.args.Key)
		}
		byKey[c.args.Key] = append(byKey[c.args.Key], c)
	}
	return keys, func(tx *store.Tx, e *entry.Entry) error {
		for _, c := range byKey[e.Key] {
			if reason := tx.Conclude(x.plan, e, &c.Call); reason != "" {
				x.log.Error("a write succeeded late; see `onceward review list`", "key", e.Key, "reason", reason)
			}
		}
		return nil
	}
}
