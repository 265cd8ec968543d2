package onceward

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/metrics"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/relay"
)

// Run relays, consumes, and picks up parked entries. When ctx ends it finishes the work in hand,
// for up to [Config.Grace], and returns nil.
//
// It fails at the start on a bad setting, a start that cannot be found, or without a database and
// its schema, and at any time with [inbox.ErrGap], unless [Config.IsolateGaps] leaves something
// running. It waits out a database or a broker that goes down.
func (a *App) Run(ctx context.Context) error {
	return a.withParts(func(r *relay.Relay, consumers []consumer) error {
		if err := a.checkShards(ctx); err != nil {
			return err
		}
		stops, end := a.watch(ctx, a.Consumers(), false)
		defer end()
		parts := a.newParts(a.health.loops.Attach(ctx))
		if r != nil {
			parts.all.Go(func() error { return r.Run(parts.ctx) })
		}
		for _, c := range consumers {
			parts.consume(c, func(ctx context.Context) error {
				a.noteStopped(c, nil)
				err := c.inbox.Run(ctx, a.transport)
				a.noteStopped(c, err)
				if errors.Is(err, inbox.ErrGap) || err != nil && ctx.Err() == nil {
					stops <- c.name
				}
				return err
			})
		}
		if err := parts.all.Wait(); err != nil || ctx.Err() != nil {
			return err
		}
		return parts.isolated()
	})
}

func (a *App) noteStopped(c consumer, err error) {
	gauge := metrics.In(a.cfg.Metrics).Stopped.WithLabelValues(c.name)
	if err == nil {
		a.health.stopped.Delete(c.name)
		gauge.Set(0)
		return
	}
	a.health.stopped.Store(c.name, nil)
	gauge.Set(1)
}

// parts is the goroutines of one run, or of one round of a drain. The first error ends them all,
// except a gap that is isolated.
type parts struct {
	cfg *Config
	all *errgroup.Group
	ctx context.Context

	mu   sync.Mutex
	gaps []error
}

func (a *App) newParts(ctx context.Context) *parts {
	all, ctx := errgroup.WithContext(loop.WithGrace(ctx, a.cfg.Grace))
	return &parts{cfg: &a.cfg, all: all, ctx: ctx}
}

func (p *parts) consume(c consumer, run func(context.Context) error) {
	p.all.Go(func() error {
		err := run(p.ctx)
		if !p.cfg.IsolateGaps || !errors.Is(err, inbox.ErrGap) {
			return err
		}
		p.cfg.Logger.ErrorContext(p.ctx, "a consumer stopped, and the rest go on; start this process again once it is repaired", "consumer", c.name, "error", err)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.gaps = append(p.gaps, err)
		return nil
	})
}

// isolated returns the gaps that stopped only their own consumers. Call it once all have ended.
func (p *parts) isolated() error { return errors.Join(p.gaps...) }

// Validate returns what [App.Run] would refuse to start with, without connecting to anything.
func (a *App) Validate() error {
	return a.withParts(func(*relay.Relay, []consumer) error { return nil })
}

// withParts checks the app, and holds registration closed while run is under way.
func (a *App) withParts(run func(*relay.Relay, []consumer) error) (err error) {
	a.mu.Lock()
	consumers, mistakes := a.consumers, errors.Join(a.mistakes...)
	a.running++
	a.mu.Unlock()
	defer func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.running--
	}()
	if mistakes != nil {
		return mistakes
	}
	if err := pg.ValidateShards(a.cfg.Shards); err != nil {
		return err
	}
	if a.cfg.Grace < 0 {
		return fmt.Errorf("the grace (%v) cannot be negative", a.cfg.Grace)
	}
	for _, c := range consumers {
		if err := (*engine.Consumer)(c.inbox).Settings().CheckPublished(a.cfg.Relay.KeepPublished); err != nil {
			return err
		}
	}

	var r *relay.Relay
	if a.transport != nil {
		if err := a.transport.Validate(); err != nil {
			return err
		}
		if !a.cfg.RelayElsewhere {
			if r, err = relay.New(a.pool, a.transport, a.cfg.Relay); err != nil {
				return err
			}
		}
	}
	if r == nil && len(consumers) == 0 {
		return errors.New("the app has nothing to run: no relay and no consumers")
	}
	return run(r, consumers)
}
