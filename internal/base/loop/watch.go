package loop

import (
	"context"
	"sync"
	"time"
)

const (
	// A loop is failing once its passes have gone on failing for this long. A single failure is often a rebalance or a restart.
	failingAfter = 5 * time.Second
	// A loop hangs once it is this late. Its statements and requests all have shorter deadlines.
	hangsAfter = time.Minute
)

// Name identifies a loop. Consumer is empty for one that belongs to none.
type Name struct{ Loop, Consumer string }

// State is how a loop is doing. A higher one is worse.
type State int

const (
	// Working means that its last pass succeeded, or that it has only just begun to fail.
	Working State = iota
	// Failing means that it goes round, and that its passes fail.
	Failing
	// Hanging means that it has outlived its deadlines, so that only a restart may free it.
	Hanging
)

// Monitor knows the loops that run under [Monitor.Attach]. Its zero value knows none.
type Monitor struct{ pulses sync.Map }

type (
	monitorKey struct{}
	pulseKey   struct{}
)

// Attach returns a context under which [Watch] reports to m.
func (m *Monitor) Attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, monitorKey{}, m)
}

// States returns how each running loop is doing. Of several with one name, the worst counts.
func (m *Monitor) States() map[Name]State {
	states := map[Name]State{}
	for key := range m.pulses.Range {
		p := key.(*pulse)
		states[p.name] = max(states[p.name], p.state())
	}
	return states
}

// Watch shows a loop to ctx's monitor, if it has one, until stop is called. The loop reports each
// pass by giving the returned context to an [Outage], as [Repeat] does. slowest is how long it may
// rightly wait for something slow between two reports, such as a handler, beyond its own statements.
func Watch(ctx context.Context, name Name, slowest time.Duration) (watched context.Context, stop func()) {
	m, ok := ctx.Value(monitorKey{}).(*Monitor)
	if !ok {
		return ctx, func() {}
	}
	p := &pulse{name: name, limit: slowest + hangsAfter, last: time.Now()}
	m.pulses.Store(p, nil)
	return context.WithValue(ctx, pulseKey{}, p), func() { m.pulses.Delete(p) }
}

// Beat reports progress in the middle of a pass that may be long.
func Beat(ctx context.Context) { pulseOf(ctx).report(func(*pulse) {}) }

// pulse is one loop's sign of life. A nil one is watched by nobody.
type pulse struct {
	name  Name
	limit time.Duration

	mu                 sync.Mutex
	last, failingSince time.Time
	failing            bool
}

func pulseOf(ctx context.Context) *pulse {
	p, _ := ctx.Value(pulseKey{}).(*pulse)
	return p
}

func (p *pulse) report(change func(*pulse)) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.last = time.Now()
	change(p)
}

func (p *pulse) succeed() {
	p.report(func(p *pulse) { p.failingSince, p.failing = time.Time{}, false })
}

func (p *pulse) fail() {
	p.report(func(p *pulse) {
		if p.failingSince.IsZero() {
			p.failingSince = p.last
		}
		p.failing = p.last.Sub(p.failingSince) > failingAfter
	})
}

func (p *pulse) state() State {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case time.Since(p.last) > p.limit:
		return Hanging
	case p.failing:
		return Failing
	}
	return Working
}
