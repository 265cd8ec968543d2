package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/metrics"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/offsets"
	"github.com/onceward/onceward/internal/store"
)

// retentionEvery is the longest rest between two passes.
const retentionEvery = 30 * time.Second

// BeforeHorizon is in the reason of each record that is held for its age.
const BeforeHorizon = entry.BeforeHorizon

// Retention says what a consumer drops by itself. Package inbox explains it.
type Retention struct{ Payloads, Keys time.Duration }

// Validate reports a time that cannot work.
func (r Retention) Validate() error {
	if r.Payloads < 0 || r.Keys < 0 {
		return errors.New("retention.payloads and retention.keys cannot be negative")
	}
	return nil
}

// CheckPublished refuses to forget the keys of a topic's records sooner than a published log drops its events.
func (s Settings) CheckPublished(keepPublished time.Duration) error {
	keys := s.Retention.Keys
	if keys <= 0 || keepPublished <= keys || len(s.Topics) == 0 && s.TopicPattern == "" {
		return nil
	}
	return fmt.Errorf("consumer %s: %w: the published log keeps events for %s, which is longer than %s; raise retention.keys, or lower relay.keep_published",
		s.Name, offsets.ErrShortHorizon, text.Days(keepPublished), text.Days(keys))
}

// DefaultRetention gives a retention to a consumer that has none. It comes before the consumer is used.
func (c *Consumer) DefaultRetention(r Retention) error {
	if c.settings.Retention != (Retention{}) {
		return nil
	}
	c.settings.Retention = r
	return r.Validate()
}

// retainer applies one consumer's retention. Nothing that it meets stops the consumer.
type retainer struct {
	Retention
	store *store.Store
	// topics has those of the consumer's that could bring a forgotten key back. published says that it has any.
	topics    *offsets.Tracker
	published bool
	log       *slog.Logger
	metrics   prometheus.Registerer
}

// retainer returns nil for a consumer that keeps everything.
func (c *Consumer) retainer(source offsets.Source) *retainer {
	if c.settings.Retention == (Retention{}) {
		return nil
	}
	s := c.store
	// It has a store of its own, since its transactions wait for no handler.
	own := &store.Store{Pool: s.Pool, Schema: s.Schema, Consumer: s.Consumer, Keep: s.Keep, Features: s.Features, Patience: pg.Patience}
	return &retainer{c.settings.Retention, own, c.Offsets(source), !c.settings.Selection().Empty(), c.log, c.registerer}
}

// Retain applies a retention to the requests until ctx ends.
func (o *Once) Retain(ctx context.Context, r Retention) error {
	if err := r.Validate(); err != nil || r == (Retention{}) {
		return cmp.Or(err, errors.New("a retention needs Payloads or Keys"))
	}
	s := &store.Store{Pool: o.pool, Schema: pg.Schema(o.cfg.Schema), Consumer: o.name, Patience: pg.Patience}
	own := &retainer{r, s, offsets.NewTracker(offsets.Consumer{Name: o.name}, s, nil, o.log, o.metrics), false, o.log, o.cfg.Metrics}
	err := s.Schema.Check(ctx, o.pool)
	if err == nil {
		err = own.refusal(ctx)
	}
	if err == nil {
		own.run(ctx)
	}
	return loop.UnlessStopped(ctx, err)
}

// CheckRetention reports all that would keep the consumer's retention from being applied. It changes nothing.
func (c *Consumer) CheckRetention(ctx context.Context, source offsets.Source, keepPublished time.Duration) error {
	r := c.retainer(source)
	if r == nil {
		return nil
	}
	var kept error
	if r.Keys > 0 {
		_, kept = r.nextHorizon(ctx)
	}
	err := errors.Join(kept, r.store.CheckRetentionGrants(ctx, r.Keys > 0))
	if err != nil {
		err = fmt.Errorf("consumer %s: %w", c.settings.Name, err)
	}
	return errors.Join(c.settings.CheckPublished(keepPublished), err)
}

// refusal is for the start. It leaves a server that does not answer to the passes, which ask again.
func (r *retainer) refusal(ctx context.Context) error {
	if r == nil || r.Keys == 0 {
		return nil
	}
	if _, err := r.nextHorizon(ctx); errors.Is(err, offsets.ErrShortHorizon) {
		return fmt.Errorf("consumer %s: %w", r.store.Consumer, err)
	}
	return nil
}

// nextHorizon returns how far the horizon may move now. It never passes an event that the published log still has.
func (r *retainer) nextHorizon(ctx context.Context) (time.Time, error) {
	if err := r.topics.CheckHorizon(ctx, r.Keys); err != nil {
		return time.Time{}, err
	}
	now, oldest, err := r.store.OldestPublished(ctx)
	horizon := now.Add(-r.Keys)
	switch {
	case err != nil, !r.published, oldest.IsZero(), oldest.After(horizon):
		return horizon, err
	case oldest.Before(horizon.Add(-r.Keys / 3)):
		// The log drops a sixth of its time at once, so a log that is kept for just as long has none this old.
		return horizon, fmt.Errorf("%w: the published log has events from %s, more than %s ago; raise retention.keys, or run the relay with a lower relay.keep_published",
			offsets.ErrShortHorizon, oldest.UTC().Format(time.RFC3339), text.Days(r.Keys))
	}
	return oldest, nil
}

// run is not shown to the probes, since a consumer whose retention fails is still fit to work.
func (r *retainer) run(ctx context.Context) {
	if r == nil {
		return
	}
	// A time that is shorter than the rest would otherwise be missed by far.
	every := min(retentionEvery, max(time.Second, min(cmp.Or(r.Payloads, r.Keys), cmp.Or(r.Keys, r.Payloads))))
	var logged time.Time
	for {
		// It works for half of the time at most, however much has aged.
		switch err := r.pass(ctx, func(ctx context.Context, took time.Duration) { loop.Sleep(ctx, took) }); {
		case err != nil && time.Since(logged) >= time.Minute:
			logged = time.Now()
			r.warn(ctx, err)
		case err == nil && !logged.IsZero() && ctx.Err() == nil:
			logged = time.Time{}
			r.log.InfoContext(ctx, "retention works again")
		}
		if !loop.Sleep(ctx, loop.Spread(every)) {
			return
		}
	}
}

// drain is one pass, with no rests.
func (r *retainer) drain(ctx context.Context) {
	if r == nil {
		return
	}
	if err := r.pass(ctx, func(context.Context, time.Duration) {}); err != nil {
		r.warn(ctx, err)
	}
}

func (r *retainer) warn(ctx context.Context, err error) {
	r.log.WarnContext(ctx, "retention failed, so the ledger keeps more than it is set to; the consumer goes on", "error", err)
}

// pass takes all that has aged, and counts it as it goes.
func (r *retainer) pass(ctx context.Context, rest func(context.Context, time.Duration)) error {
	removed := metrics.Register(r.metrics, prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "onceward_retention_removed_total", Help: "What retention has removed: payloads of entries and of reviews, audit rows, and keys.",
	}, []string{"consumer", "what"}))
	up := metrics.Register(r.metrics, prometheus.NewGaugeVec(prometheus.GaugeOpts{
		Name: "onceward_retention_up", Help: "0 if this process's last pass of retention failed or was refused, and else 1.",
	}, []string{"consumer"}))
	applied := metrics.Register(r.metrics, prometheus.NewGaugeVec(prometheus.GaugeOpts{
		Name: "onceward_retention_applied_timestamp_seconds", Help: "The time as of which this process last applied all of the retention, or 0 if it has yet to.",
	}, []string{"consumer"})).WithLabelValues(r.store.Consumer)

	w := &store.Sweep{Store: r.store}
	count := func() {
		for what, n := range map[string]int{"payloads": w.Entries + w.Reviews, "deliveries": w.Deliveries, "keys": w.Forgotten} {
			removed.WithLabelValues(r.store.Consumer, what).Add(float64(n))
		}
		w.Pruned, w.Forgotten = store.Pruned{}, 0
	}
	w.Rest = func(ctx context.Context, took time.Duration) {
		count()
		rest(ctx, took)
	}
	asOf, err := r.sweep(ctx, w)
	err = loop.UnlessStopped(ctx, err)
	count()
	if !asOf.IsZero() {
		applied.Set(float64(asOf.Unix()))
	}
	if err != nil {
		up.WithLabelValues(r.store.Consumer).Set(0)
	} else {
		up.WithLabelValues(r.store.Consumer).Set(1)
	}
	return err
}

// sweep prunes even if the horizon cannot move. It returns the time as of which all is done, or zero if it did not get to the end.
func (r *retainer) sweep(ctx context.Context, w *store.Sweep) (asOf time.Time, err error) {
	now, err := r.store.Now(ctx)
	if err != nil {
		return time.Time{}, err
	}
	var (
		next        time.Time
		stuck       error
		interrupted bool
	)
	asOf = now
	if r.Keys > 0 {
		next, asOf, stuck = r.readHorizon(ctx, now)
	}
	err = errors.Join(stuck, w.InEachShard(ctx, func() error {
		stuck, err := r.sweepShard(ctx, w, now, next)
		if errors.Is(err, store.ErrNotNow) {
			interrupted, err = true, nil
		}
		return errors.Join(stuck, err)
	}))
	if err != nil || interrupted {
		return time.Time{}, err
	}
	return asOf, nil
}

// sweepShard moves the horizon to next, unless that is zero. If it cannot, stuck says why, and it still prunes.
// A role that could not go on to forget sets no horizon.
func (r *retainer) sweepShard(ctx context.Context, w *store.Sweep, now, next time.Time) (stuck, err error) {
	if err := w.CheckGrants(ctx, false); err != nil {
		return nil, err
	}
	if err := w.Begin(ctx); err != nil {
		return nil, err
	}
	var horizon time.Time
	if r.Keys > 0 {
		stuck = w.CheckGrants(ctx, true)
	}
	if stuck == nil && !next.IsZero() {
		horizon, stuck = w.Advance(ctx, next)
	}
	if errors.Is(stuck, store.ErrNotNow) {
		return nil, stuck
	} else if stuck != nil {
		horizon = time.Time{}
	}
	cutoff := horizon
	if r.Payloads > 0 && now.Add(-r.Payloads).After(cutoff) {
		cutoff = now.Add(-r.Payloads)
	}
	if !cutoff.IsZero() {
		err = w.Prune(ctx, cutoff)
	}
	if err == nil && !horizon.IsZero() {
		err = w.Forget(ctx)
	}
	return stuck, err
}

// readHorizon returns where the horizon is to go and the time that the topics are read up to, or zeros with an error.
//
// Keys age only as far as the topics are read. A repeat that waits there, as after an outage or a restore, would otherwise find its key gone.
func (r *retainer) readHorizon(ctx context.Context, now time.Time) (horizon, read time.Time, err error) {
	if horizon, err = r.nextHorizon(ctx); err == nil {
		read, err = r.topics.ReadUpTo(ctx, now)
	}
	if err != nil {
		return time.Time{}, time.Time{}, err
	}
	// A record without a time holds the horizon at the epoch, which forgets nothing.
	return time.UnixMicro(max(0, min(horizon.UnixMicro(), read.Add(-r.Keys).UnixMicro()))), read, nil
}
