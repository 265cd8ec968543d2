package engine

import (
	"context"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
)

// rebuilds are successes to run again. Each is reopened and handled in one transaction.
type rebuilds struct {
	dueEntries
	rebuild store.Rebuild
	order   entry.Order
}

func (k rebuilds) begin(ctx context.Context, jobs []*job) (*store.Tx, error) {
	return k.store.HoldToRebuild(ctx, pg.Column(jobs, func(j **job) event.Key { return (*j).key }), k.rebuild)
}

func (rebuilds) needsOriginal(_ *job, e *entry.Entry) bool { return e != nil }

func (k rebuilds) take(_ context.Context, r *round, j *job) error {
	if e := r.tx.Entry(j.key); r.tx.Rebuild(e, k.order) {
		j.entry = e
	}
	return nil
}

// Rebuild runs the handler again for each success that the rebuild has yet to take. It tells progress
// how many it has taken, and returns that too. One that fails is parked, as live work would be.
func (c *Consumer) Rebuild(ctx context.Context, r store.Rebuild, order entry.Order, progress func(taken int)) (taken int, err error) {
	order.Rebuild, order.Reset = r.Number, r.Reset
	for page, err := range c.store.ToRebuild(ctx, r, c.settings.BatchSize) {
		if err != nil {
			return taken, err
		}
		jobs := pg.Column(page, func(w *store.Waiting) *job { return &job{key: w.Key, line: w.Queue} })
		done, err := c.batchOf(rebuilds{dueEntries{c}, r, order}).run(ctx, jobs)
		for _, j := range jobs[:len(done)] {
			if j.entry != nil {
				taken++
			}
		}
		progress(taken)
		if err != nil {
			return taken, err
		}
	}
	return taken, nil
}
