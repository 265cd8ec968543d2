package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/offsets"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/ledger"
)

// A named topic that is missing is looked for this often.
const missingPoll = 250 * time.Millisecond

// Run consumes the consumer's topics, and goes on with its entries as they fall due, until ctx ends.
func (c *Consumer) Run(ctx context.Context, source offsets.Source) error {
	f := c.newFeed(source)
	if err := f.preflight(ctx); err != nil {
		return loop.UnlessStopped(ctx, err)
	}
	retention := c.retainer(source)
	if err := retention.refusal(ctx); err != nil {
		return err
	}
	c.start(ctx)
	defer c.store.CloseSpare()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var (
		recovery sync.WaitGroup
		lost     error
	)
	recovery.Go(func() {
		// Recovery passes over locked requests, so it would never wait for a frozen process's.
		for ctx.Err() == nil {
			ended, _ := c.store.PatrolStalled(ctx) // The work itself reports a database that is down.
			c.warnOfStalled(ctx, ended)
		}
	})
	err := f.consume(ctx, sync.OnceFunc(func() {
		recovery.Go(func() { retention.run(ctx) })
		if c.settings.RecoveryElsewhere {
			return
		}
		recovery.Go(func() {
			if err := f.tracker.GapIfLost(c.executor.run(ctx)); offsets.Fatal(err) {
				lost = err
				stop()
			}
		})
	}))
	stop()
	recovery.Wait()
	return cmp.Or(err, lost)
}

// preflight fails if the consumer could never work on this ledger.
func (f *feed) preflight(ctx context.Context) error {
	if err := f.tracker.Preflight(ctx); err != nil {
		return err
	}
	return f.CheckShards(ctx)
}

// CheckShards refuses a setting that the ledger's shards rule out.
func (c *Consumer) CheckShards(ctx context.Context) error {
	shards, err := c.store.Shards(ctx)
	if shards.Sharded() && c.settings.OrderBy == ByRecordKey {
		return fmt.Errorf("consumer %s: %w", c.settings.Name, store.ErrNoLines)
	}
	return err
}

// start fences the consumer off from the first release, if its settings need that. Each write does
// so too, and reports what goes wrong with it.
func (c *Consumer) start(ctx context.Context) {
	c.store.Memory.Clear()
	used, err := c.store.Declare(ctx)
	if err == nil && c.settings.Finish == nil && !c.settings.RecoveryElsewhere && slices.Contains(used, entry.FeatureFinish) {
		c.log.WarnContext(ctx, "the consumer has had a Finish, and this process has none, so its entries stay FINISHING until a process with one runs; "+
			"to do without, give it one that does nothing")
	}
}

func (f *feed) consume(ctx context.Context, startRecovery func()) error {
	// Between two subscriptions it waits for the work in hand.
	ctx, unwatch := f.watch(ctx, "consume", loop.GraceOf(ctx))
	defer unwatch()
	pass, outage := f.passWithoutTopics, &loop.Outage{Log: f.log, What: "reading the ledger's positions"}
	if !f.settings.Selection().Empty() {
		pass, outage.What = f.passWithTopics, "consuming"
		defer f.tracker.ForgetLag()
	}
	for ctx.Err() == nil {
		switch err := pass(ctx, outage, startRecovery); {
		case offsets.Fatal(err):
			return err
		case errors.Is(err, ledger.ErrPaused), pg.IsDown(err):
			outage.Held(ctx, err)
		case err != nil:
			outage.Failed(ctx, err)
		}
	}
	return nil
}

// passWithTopics is one subscription.
func (f *feed) passWithTopics(ctx context.Context, outage *loop.Outage, startRecovery func()) error {
	partitions, err := f.tracker.CheckAndMeasure(ctx)
	if err != nil {
		return err
	}
	// Recovery starts no sooner, since a restored ledger's entries must not run until the gap is mended.
	startRecovery()
	return f.follow(ctx, partitions, func(ctx context.Context) error { return f.patrol(ctx, partitions, outage) })
}

// passWithoutTopics checks until a check fails, since another process may begin to read a topic at any time.
func (f *feed) passWithoutTopics(ctx context.Context, outage *loop.Outage, startRecovery func()) error {
	err := f.checkTopicless(ctx)
	for err == nil {
		outage.Over(ctx)
		startRecovery()
		if f.settings.RecoveryElsewhere {
			_, err = f.store.Patrol(ctx)
		} else {
			err = f.tracker.PatrolUnread(ctx)
		}
	}
	return loop.UnlessStopped(ctx, err)
}

// watch shows one of the consumer's loops to the probes.
func (c *Consumer) watch(ctx context.Context, name string, slowest time.Duration) (context.Context, func()) {
	return loop.Watch(ctx, loop.Name{Loop: name, Consumer: c.settings.Name}, slowest)
}

// endStalled leaves it to the work itself to report a database that is down.
func (c *Consumer) endStalled(ctx context.Context) {
	if ended, err := c.store.EndStalled(ctx); err == nil {
		c.warnOfStalled(ctx, ended)
	}
}

func (c *Consumer) warnOfStalled(ctx context.Context, ended int) {
	if ended > 0 {
		c.log.WarnContext(ctx, "ended transactions of a process that stopped answering", "transactions", ended)
	}
}

// patrol looks for gaps even when no records come. It returns nil when it is time to subscribe again.
func (f *feed) patrol(ctx context.Context, following []offsets.Partition, outage *loop.Outage) error {
	check := f.tracker.Patrol
	if f.warnOfMissing(ctx, following) {
		check = func(ctx context.Context) ([]offsets.Partition, error) {
			loop.Sleep(ctx, loop.Spread(missingPoll))
			return f.tracker.CheckAndMeasure(ctx)
		}
	}
	for ctx.Err() == nil {
		partitions, err := check(ctx)
		failure := f.failures.lasting(f.tracker.StandsStill)
		switch {
		case needsPerson(err):
			return err
		case ctx.Err() != nil:
		case pg.IsDown(err):
			outage.Held(ctx, err)
		case err != nil:
			outage.Failed(ctx, err)
		case !maps.Equal(partitionCounts(partitions), partitionCounts(following)) || f.tracker.Replaced():
			// Left alone, clients take minutes to see a new partition, and never see a new log.
			return nil
		case pg.IsDown(failure):
			// No other process would do better.
			outage.Held(ctx, failure)
		case failure != nil:
			// That the checks pass does not show that records can be stored.
			outage.Failed(ctx, failure)
		case offsets.Offline(partitions) != nil:
			outage.Held(ctx, offsets.Offline(partitions))
		default:
			outage.Over(ctx)
		}
	}
	return nil
}

func partitionCounts(partitions []offsets.Partition) map[string]int {
	counts := map[string]int{}
	for _, p := range partitions {
		counts[p.Topic]++
	}
	return counts
}

func (f *feed) checkTopicless(ctx context.Context) error {
	if err := f.CheckUnread(ctx); err != nil {
		return err
	}
	return f.store.CheckFit(ctx)
}

// CheckUnread fails if a run without topics would be refused, because the ledger is fed from one.
func (c *Consumer) CheckUnread(ctx context.Context) error {
	if c.settings.RecoveryElsewhere {
		return nil
	}
	return c.Offsets(nil).CheckUnread(ctx)
}

// A drain outlasts trouble this short, such as a new cluster choosing its group coordinator.
const drainPatience = 10 * time.Second

// Drained counts what a drain did.
type Drained struct {
	// Counts has the number of records by disposition.
	Counts map[entry.Disposition]int
	// Resumed counts attempts at parked entries.
	Resumed int
}

// Drain is [Consumer.Run] until the topics are read up to where they end now, and no entry is due.
func (c *Consumer) Drain(ctx context.Context, source offsets.Source) (done Drained, err error) {
	f := c.newFeed(source)
	if err := f.preflight(ctx); err != nil {
		return done, err
	}
	retention := c.retainer(source)
	if err := retention.refusal(ctx); err != nil {
		return done, err
	}
	c.start(ctx)
	defer c.store.CloseSpare()
	done.Counts = f.counts
	if !c.settings.Selection().Empty() {
		err = f.drain(ctx)
	} else {
		err = f.checkTopicless(ctx)
	}
	// A shard that is down fails the drain only once all else is done.
	if pg.UnlessDown(err) != nil {
		return done, err
	}
	if !c.settings.RecoveryElsewhere {
		var failed error
		if done.Resumed, failed = c.drainEntries(ctx); pg.UnlessDown(failed) != nil {
			return done, f.tracker.GapIfLost(failed)
		}
		err = cmp.Or(err, failed)
	}
	retention.drain(ctx)
	return done, cmp.Or(c.store.CheckPause(ctx), err)
}

func (f *feed) drain(ctx context.Context) error {
	ends := offsets.Ends{}
	outage := loop.Outage{Log: f.log, What: "consuming", Quiet: true}
	for {
		before := f.recorded.Load()
		err := f.catchUp(ctx, ends)
		if f.recorded.Load() > before {
			outage.Over(ctx)
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil, needsPerson(err), pg.IsRefusal(err), pg.IsDown(err), outage.Lasted(drainPatience):
			return err
		}
		outage.Failed(ctx, err)
	}
}

// catchUp reads up to ends, which it fills in the first time that the broker answers.
func (f *feed) catchUp(ctx context.Context, ends offsets.Ends) error {
	partitions, err := f.tracker.Check(ctx)
	if err != nil || f.settings.RecoveryOnly {
		return err
	}
	if len(ends) == 0 {
		f.warnOfMissing(ctx, partitions)
		ends.Fix(partitions)
	}
	if behind, err := f.tracker.Behind(ctx, ends, f.failures.downFor); err != nil || !behind {
		return err
	}
	return f.follow(ctx, partitions, func(ctx context.Context) error {
		for wait := 2 * time.Millisecond; loop.Sleep(ctx, wait); wait = min(2*wait, 50*time.Millisecond) {
			if behind, err := f.tracker.Behind(ctx, ends, f.failures.downFor); err != nil || !behind {
				return err
			}
		}
		return nil
	})
}
