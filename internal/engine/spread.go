package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/store"
)

// This file has how the records of one partition run side by side, when the handler is slow.
// The shares commit in any order and move no position. One more transaction does that, once it has
// seen that the database holds them all. A crash in between only brings duplicates.

const (
	// A handler that is faster than this gains more from large transactions than from many.
	slowHandler = 3 * time.Millisecond
	// A share is about this much work. A longer one would keep the others from the rows that it has written.
	shareTime = 50 * time.Millisecond
	// The position moves after about this long.
	spreadTime = 2 * txBudget
)

// errCrowdedOut ends a share, whose rest is done once the others have ended.
var errCrowdedOut = errors.New("a handler lost a lock while others ran beside it")

// errQueuedTooLong is the failure of a call that was seen to wait for a lock, and then passed its deadline.
var errQueuedTooLong = errors.New("a handler spent its time waiting for a lock")

// isCrowdedOut reports a failure that may come only of running side by side, so that nobody is to pay an attempt for it.
func (b batch) isCrowdedOut(err error) bool {
	return b.beside && (pg.IsLockTimeout(err) || pg.IsRace(err) || errors.Is(err, errQueuedTooLong) || errors.Is(err, pg.ErrDeferredTooLong))
}

// isSlow reports whether so many jobs would be done sooner side by side.
func (c *Consumer) isSlow(jobs int) bool {
	pace := c.pace.now()
	return c.settings.Workers > 1 && pace.slow && time.Duration(jobs)*pace.usual > shareTime
}

// sharesOf divides the first of the jobs, and returns how many that is.
func (f *feed) sharesOf(jobs []*job) (shares [][]*job, n int) {
	each, workers := max(f.pace.now().usual, slowHandler), f.settings.Workers
	jobs = jobs[:min(len(jobs), workers*max(2, int(spreadTime/each)))]
	count := workers
	// A set may take as long as one entry does, so sets stay as large as they can be.
	if !f.hasSets {
		count = max(workers, int(time.Duration(len(jobs))*each/shareTime))
	}
	return deal(jobs, count, groupsOf(jobs)), len(jobs)
}

// groupsOf returns what gives one job for all that are linked by requests, lines or Kafka keys.
func groupsOf(jobs []*job) func(*job) *job {
	type link struct{ queue, topic, key string }
	first, parent := map[link]*job{}, map[*job]*job{}
	root := func(j *job) *job {
		for parent[j] != nil {
			j = parent[j]
		}
		return j
	}
	for _, j := range jobs {
		d := j.delivery
		for _, l := range [...]link{{queue: d.RequestID}, {queue: d.Line}, {topic: d.Record.Topic, key: string(d.Record.Key)}} {
			switch {
			case l.queue == "" && l.key == "":
			case first[l] == nil:
				first[l] = j
			case root(first[l]) != root(j):
				parent[root(j)] = root(first[l])
			}
		}
	}
	return root
}

// spread does the shares on the caller's slot and on any that are free, and then moves the positions past the jobs.
func (f *feed) spread(ctx context.Context, whole subscribed, jobs []*job, shares [][]*job) error {
	var (
		workers  errgroup.Group
		own      = make(chan struct{}, 1)
		mu       sync.Mutex
		receipts []store.Receipt
		left     []*job
		failed   bool
	)
	for _, share := range shares {
		slot := own
		select {
		case own <- struct{}{}:
		case f.slots <- struct{}{}:
			slot = f.slots
		}
		workers.Go(func() error {
			defer func() { <-slot }()
			kind := &partOf{subscribed: whole}
			b := f.inBackground(kind)
			b.beside = true
			done, err := b.run(ctx, share)
			mu.Lock()
			defer mu.Unlock()
			if errors.Is(err, errCrowdedOut) {
				left, err = append(left, share[len(done):]...), nil
			}
			receipts, failed = append(receipts, kind.receipts...), failed || err != nil
			return err
		})
		mu.Lock()
		stop := failed
		mu.Unlock()
		if stop {
			break
		}
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	rest := &partOf{whole, receipts}
	if _, err := f.inBackground(rest).run(ctx, left); err != nil {
		return err
	}
	return whole.advance(jobs, func(moves func(*store.Tx)) error { return f.store.AdvanceAfter(ctx, rest.receipts, moves) })
}

// partOf is one share of a subscription's deliveries. Each of its transactions checks that the
// database still holds what came before it.
type partOf struct {
	subscribed
	receipts []store.Receipt
}

func (k *partOf) begin(ctx context.Context, jobs []*job) (*store.Tx, error) {
	tx, err := k.subscribed.begin(ctx, jobs)
	if err != nil {
		return nil, err
	}
	if err := tx.Confirm(ctx, k.reached, k.receipts); err != nil {
		tx.Rollback(ctx)
		return nil, err
	}
	return tx, nil
}

func (k *partOf) commit(ctx context.Context, tx *store.Tx, jobs []*job) error {
	err := k.deliveries.commit(ctx, tx, jobs)
	if receipt, stored := tx.Receipt(); err == nil && stored {
		k.receipts = append(k.receipts, receipt)
	}
	return err
}
