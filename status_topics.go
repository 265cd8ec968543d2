package onceward

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/metrics"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/offsets"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/ledger"
)

const (
	defaultStallAfter = time.Minute
	// A record's timestamp is its producer's word, so one that looks old may have only just come.
	// A running consumer takes such a record within this time.
	stallWatch = 2 * time.Second
	watchEvery = 100 * time.Millisecond
	// Kafka has answered by now, and a slow answer should not pass for a fault.
	inspectPatience = 15 * time.Second
	// This many consumers are inspected at once, and this many partitions of each.
	inspectAtOnce = 8
)

// inspection holds one consumer's positions against the broker's partitions.
type inspection struct {
	app    *App
	status *ConsumerStatus
	store  *store.Store
	// stored has the positions from before the broker was asked.
	stored map[store.Partition]store.Position
}

// inspectTopics fills in what only Kafka can tell. It fails only if the database does.
func (a *App) inspectTopics(ctx context.Context, consumers []ConsumerStatus) error {
	inspections := make([]*inspection, len(consumers))
	var all errgroup.Group
	all.SetLimit(inspectAtOnce)
	for i := range consumers {
		own := &store.Store{Pool: a.pool, Schema: pg.Schema(a.cfg.Schema), Consumer: consumers[i].Name}
		inspections[i] = &inspection{app: a, status: &consumers[i], store: own}
		all.Go(func() error { return inspections[i].run(ctx) })
	}
	if err := all.Wait(); err != nil {
		return err
	}
	return watchStalled(ctx, inspections)
}

func (in *inspection) run(ctx context.Context) (err error) {
	if in.stored, err = in.store.Positions(ctx); err != nil {
		return err
	}
	waiting, err := in.askBroker(ctx)
	c := in.status
	if errors.Is(err, inbox.ErrGap) {
		c.Gap, c.GapErr = true, err
	} else {
		c.LagErr = err
	}
	if len(waiting) == 0 || c.Pause != nil {
		return nil
	}
	c.Stalled = waiting
	moving, err := in.store.ReadLately(ctx, in.watched(), in.stallAfter())
	if moving {
		c.Stalled = nil
	}
	// The positions will show whether it moves.
	return pg.UnlessDown(err)
}

func (in *inspection) stallAfter() time.Duration {
	return cmp.Or(in.app.cfg.StallAfter, defaultStallAfter)
}

// askBroker notes the lag, the missing topics and the losses, and returns the places where a
// record has waited too long. One offline partition does not keep it from looking at the others.
func (in *inspection) askBroker(ctx context.Context) (waiting []ledger.StoredPosition, err error) {
	ctx, cancel := context.WithTimeout(ctx, inspectPatience)
	defer cancel()
	extents, err := in.extents(ctx)
	if err != nil {
		return nil, err
	}
	lags := make([]offsets.Lag, len(extents))
	var all errgroup.Group
	all.SetLimit(inspectAtOnce)
	for i, e := range extents {
		all.Go(func() (err error) {
			lags[i], err = offsets.LagOf(ctx, in.app.transport, e)
			return err
		})
	}
	err = cmp.Or(all.Wait(), in.checkTransactions(ctx, extents))
	var total int64
	for i, lag := range lags {
		total += lag.Offsets
		// A timestamp that is missing, or far ahead, is no evidence that the record is new.
		if e := extents[i]; lag.Offsets > 0 && time.Since(lag.Since).Abs() >= in.stallAfter() {
			waiting = append(waiting, ledger.StoredPosition{Topic: e.Topic, Partition: e.Number, Next: e.End - lag.Offsets})
		}
	}
	if err == nil {
		in.status.Lag = &total
	}
	return waiting, err
}

// checkTransactions fails if a producer's transaction has been open for too long. No consumer can
// read what comes after its first record, so the lag would look like 0.
func (in *inspection) checkTransactions(ctx context.Context, extents []inbox.Extent) error {
	extents = slices.DeleteFunc(slices.Clone(extents), func(e inbox.Extent) bool { return e.Err != nil || e.Head == e.End })
	// A timestamp is only the producer's word, so the transaction must also be seen to last.
	if len(extents) == 0 || !loop.Sleep(ctx, stallWatch) {
		return ctx.Err()
	}
	for _, e := range extents {
		now, err := in.app.transport.Partitions(ctx, in.status.Name, []string{e.Topic})
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(now, func(p inbox.Partition) bool { return p.Number == e.Number && p.End == e.End }) {
			continue
		}
		recent, err := in.app.transport.OffsetsAt(ctx, e.Topic, time.Now().Add(-in.stallAfter()))
		if err == nil && recent[e.Number] > e.End {
			err = fmt.Errorf("topic %s, partition %d: a producer's transaction is still open at offset %d, and holds back %d offsets",
				e.Topic, e.Number, e.End, e.Head-e.End)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *inspection) extents(ctx context.Context) ([]inbox.Extent, error) {
	own, err := in.app.consumer(in.status.Name)
	if err != nil {
		return in.extentsElsewhere(ctx, nil)
	}
	extents, err := own.inbox.Extents(ctx, in.app.transport)
	if err != nil {
		return nil, err
	}
	if own.topics.Empty() {
		return in.extentsElsewhere(ctx, own.topics.Former)
	}
	_, err = in.survey(ctx, (*engine.Consumer)(own.inbox).Offsets(in.app.transport))
	return extents, err
}

// extentsElsewhere makes do with the stored positions, for a consumer that another program reads for.
func (in *inspection) extentsElsewhere(ctx context.Context, former []string) ([]inbox.Extent, error) {
	c := in.status
	topics := slices.Compact(pg.Column(c.Positions, func(p *ledger.StoredPosition) string { return p.Topic }))
	topics = slices.DeleteFunc(topics, func(topic string) bool { return slices.Contains(former, topic) })
	c.Elsewhere = len(topics) > 0 || len(offsets.PatternsIn(in.stored)) > 0
	if len(topics) == 0 {
		return nil, nil
	}
	consumer := offsets.Consumer{Name: c.Name, Group: c.Name, Topics: offsets.Selection{Named: topics}}
	losses, err := in.survey(ctx, offsets.NewTracker(consumer, in.store, in.app.transport, slog.Default(), metrics.In(nil)))
	if err != nil {
		return nil, err
	}
	partitions, err := in.app.transport.Partitions(ctx, c.Name, topics)
	offsets.SortPartitions(partitions)
	return pg.Column(partitions, func(p *inbox.Partition) inbox.Extent {
		if slices.ContainsFunc(losses, func(l offsets.Loss) bool { return l.Replaced && l.Topic == p.Topic }) {
			return inbox.Extent{Partition: *p}
		}
		return inbox.Extent{Partition: *p, Next: in.stored[store.Partition{Topic: p.Topic, Number: p.Number}].Next}
	}), err
}

// survey notes what is wrong with the topics themselves.
func (in *inspection) survey(ctx context.Context, tracker *offsets.Tracker) ([]offsets.Loss, error) {
	found, err := tracker.Survey(ctx)
	in.status.MissingTopics, in.status.VanishedTopics, in.status.UnmatchedPattern = found.Missing, found.Vanished, found.Unmatched
	for _, loss := range found.Losses {
		in.status.Losses = append(in.status.Losses, loss.Detail)
	}
	return found.Losses, err
}

// watched returns the partitions in which progress shows that the consumer is not stalled.
func (in *inspection) watched() []store.Partition {
	if in.status.Elsewhere {
		// The records may wait in a topic that it has given up.
		return slices.Collect(maps.Keys(in.stored))
	}
	return pg.Column(in.status.Stalled, func(p *ledger.StoredPosition) store.Partition {
		return store.Partition{Topic: p.Topic, Number: p.Partition}
	})
}

// watchStalled clears each consumer that moves within [stallWatch].
func watchStalled(ctx context.Context, inspections []*inspection) error {
	for deadline := time.Now().Add(stallWatch); ; {
		stalled := false
		for _, in := range inspections {
			if err := in.clearIfMoved(ctx); err != nil {
				return err
			}
			stalled = stalled || len(in.status.Stalled) > 0
		}
		if !stalled || time.Now().After(deadline) || !loop.Sleep(ctx, watchEvery) {
			return ctx.Err()
		}
	}
}

func (in *inspection) clearIfMoved(ctx context.Context) error {
	if len(in.status.Stalled) == 0 {
		return nil
	}
	now, err := in.store.Positions(ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(in.watched(), func(p store.Partition) bool { return now[p].Next != in.stored[p].Next }) {
		in.status.Stalled = nil
	}
	return nil
}
