package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/partition"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/waits"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/offsets"
	"github.com/onceward/onceward/ledger"
)

const (
	// A failing batch is retried in place for this long. Then the consumer leaves its group, well
	// within the rebalance timeout, so that a member with a working database can take over.
	patience = 15 * time.Second
	// Less work than this is not worth another transaction.
	minShare = 20 * time.Millisecond
)

// feed moves records from a source into the ledger.
type feed struct {
	*Consumer
	tracker *offsets.Tracker
	source  offsets.Source
	slots   chan struct{}
	// each is how long a record has lately taken.
	each atomic.Int64

	failures failures

	// recorded counts the deliveries, and counts has them by disposition.
	recorded atomic.Int64
	countsMu sync.Mutex
	counts   map[entry.Disposition]int
}

func (c *Consumer) newFeed(source offsets.Source) *feed {
	f := &feed{Consumer: c, tracker: c.Offsets(source), source: source, slots: make(chan struct{}, c.settings.Workers), counts: map[entry.Disposition]int{}}
	f.each.Store(int64(minShare))
	return f
}

// follow subscribes to the partitions' topics, until ctx ends or watch returns.
func (f *feed) follow(ctx context.Context, partitions []offsets.Partition, watch func(context.Context) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	f.tracker.Resubscribed()
	f.backlog.note(partitions, f.settings.BatchSize)
	var both errgroup.Group
	both.Go(func() error {
		defer stop()
		if err := watch(ctx); needsPerson(err) || ctx.Err() == nil {
			return err
		}
		return nil
	})
	if topics := offsets.TopicsOf(partitions); len(topics) > 0 && !f.settings.RecoveryOnly {
		both.Go(func() error {
			defer stop()
			f.tracker.NoteCompaction(ctx, topics)
			workCtx, cancel := loop.Finish(ctx)
			defer cancel()
			offered, mayWait := waits.Offer(ctx)
			return f.source.Subscribe(offered, offsets.Subscription{Group: f.settings.Group, Topics: topics, Floor: f.tracker.Floor}, func(records []event.Record) error {
				return f.deliver(ctx, workCtx, records, mayWait.Load())
			})
		})
	}
	return both.Wait()
}

// deliver returns nil once every record's disposition is durable. It tries again while ctx is
// alive, and does the work itself on workCtx, which outlasts it. With mayWait, it leaves to the
// source the records that wait for a shard, and returns a [waits.Error].
func (f *feed) deliver(ctx, workCtx context.Context, records []event.Record, mayWait bool) error {
	var (
		workers errgroup.Group
		shares  = deal(records, min(f.settings.Workers, 1+int(int64(len(records))*f.each.Load()/int64(minShare))), partition.Of)
		wait    = make([]*waits.Error, len(shares))
	)
	for i := range shares {
		workers.Go(func() (err error) {
			shares[i], err = f.deliverShare(ctx, workCtx, shares[i], mayWait)
			if wait[i], _ = errors.AsType[*waits.Error](err); wait[i] != nil {
				err = nil
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil || cmp.Or(wait...) == nil {
		return err
	}
	return waitsOf(records, shares, wait)
}

// deliverShare returns the records that it did not record.
func (f *feed) deliverShare(ctx, workCtx context.Context, share []event.Record, mayWait bool) ([]event.Record, error) {
	f.slots <- struct{}{}
	defer func() { <-f.slots }()
	workCtx, unwatch := f.watch(workCtx, "deliveries", f.settings.Retry.Timeout)
	defer unwatch()
	outage := loop.Outage{Log: f.log, What: "recording deliveries"}
	for {
		start := time.Now()
		left, err := f.recordApart(workCtx, share)
		if err == nil {
			f.each.Store(int64(time.Since(start)) / int64(len(share)))
			f.failures.note(share, nil)
			if f.failures.isEmpty() {
				outage.Over(ctx)
			} else {
				// The probes must go on showing that another partition fails.
				outage.Over(workCtx)
			}
			return nil, nil
		}
		retry := outage.Failed
		switch {
		case needsPerson(err), errors.Is(err, offsets.ErrReplaced):
			return left, err
		case pg.IsDown(err):
			f.failures.noteWaits(share, left, err)
			retry = outage.Held
		default:
			f.failures.note(share, err)
		}
		share = left
		if mayWait && pg.IsDown(err) || pg.IsRefusal(err) || outage.Lasted(patience) || !retry(ctx, err) {
			return left, err
		}
	}
}

func (f *feed) record(ctx context.Context, records []event.Record) (int, error) {
	reached, err := f.tracker.Cover(ctx, records)
	if err != nil {
		return 0, err
	}
	jobs, err := f.jobsFor(ctx, records)
	if err != nil {
		return 0, err
	}
	if !f.store.Outside {
		f.backlog.pick(jobs, reached)
	}
	done := 0
	for n := 0; done < len(jobs) && err == nil; done += n {
		n, err = f.recordFirst(ctx, subscribed{deliveries{f.Consumer}, reached}, jobs[done:])
	}
	f.tracker.Advance(reached)
	f.recorded.Add(int64(done))

	f.countsMu.Lock()
	defer f.countsMu.Unlock()
	for _, j := range jobs[:done] {
		f.counts[j.result.Disposition]++
	}
	return done, f.tracker.ExplainLoss(ctx, reached, err)
}

// recordFirst moves the positions past the first of the jobs, and returns how many.
func (f *feed) recordFirst(ctx context.Context, kind subscribed, jobs []*job) (int, error) {
	b := f.inBackground(kind)
	if !f.isSlow(len(jobs)) {
		b.endsEarly = f.isSlow
		return b.step(ctx, jobs)
	}
	shares, n := f.sharesOf(b.fit(jobs))
	if len(shares) == 1 {
		return b.step(ctx, jobs)
	}
	if err := f.spread(ctx, kind, jobs[:n], shares); err != nil {
		return 0, err
	}
	return n, nil
}

// TopicGrew is a part of the reason of a gap review for which no record was lost.
const TopicGrew = offsets.Grown

// needsPerson reports an error that only a person can mend, so that no subscription should wait for it.
func needsPerson(err error) bool { return offsets.Fatal(err) || errors.Is(err, ledger.ErrPaused) }

// warnOfMissing reports whether a topic that the consumer names does not exist.
func (f *feed) warnOfMissing(ctx context.Context, partitions []offsets.Partition) bool {
	absent := f.tracker.Absent(partitions)
	for _, topic := range absent.Missing {
		if slices.Contains(absent.Vanished, topic) {
			f.log.WarnContext(ctx, "a topic that the consumer has read no longer exists; if it was deleted on purpose, put it in former_topics", "topic", topic)
		} else {
			f.log.WarnContext(ctx, "the topic does not exist yet", "topic", topic)
		}
	}
	if absent.Unmatched != "" {
		f.log.WarnContext(ctx, "no topic matches topic_pattern yet; it must match the whole name", "pattern", absent.Unmatched)
	}
	return len(absent.Missing) > len(absent.Vanished)
}
