// Package gate rations the calls to one outside system.
package gate

import (
	"cmp"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/sony/gobreaker/v2"

	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/retry"
)

const (
	// With no first attempts to earn them, this many retries a second may still fail.
	retryFloor = 5
	retryBurst = 100
)

// Gate is a concurrency cap, a retry budget and a circuit breaker. It is safe for concurrent use.
//
// A first call or a compensation earns retries, and a later call spends one. Lookups have a
// breaker of their own, since reads that work are no sign that writes do.
type Gate struct {
	limits retry.Limits

	mu             sync.Mutex
	calls, lookups circuit
	inFlight       int
	retries        float64
	refilled       time.Time
	fault          error
}

type circuit struct {
	*gobreaker.TwoStepCircuitBreaker[struct{}]
	// suspects are the subjects of the present run of failures.
	suspects map[string]bool
}

var (
	errFault     = errors.New("the dependency failed")
	errNoVerdict = errors.New("nothing was learned of the dependency")
)

// New returns a gate whose breaker is closed.
func New(limits retry.Limits) *Gate {
	limits.Concurrency, limits.Failures = cmp.Or(limits.Concurrency, 16), cmp.Or(limits.Failures, 3)
	limits.RetryShare, limits.Cooldown = cmp.Or(limits.RetryShare, 0.2), cmp.Or(limits.Cooldown, 10*time.Second)
	g := &Gate{limits: limits}
	g.Reset()
	return g
}

// Reset closes the breakers and fills the retry budget. It is for a test that moves the clock, while no worker runs.
func (g *Gate) Reset() {
	for _, c := range []*circuit{&g.calls, &g.lookups} {
		*c = circuit{gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
			Timeout:     g.limits.Cooldown,
			ReadyToTrip: func(c gobreaker.Counts) bool { return int(c.ConsecutiveFailures) >= g.limits.Failures },
			IsExcluded:  func(err error) bool { return errors.Is(err, errNoVerdict) },
		}), map[string]bool{}}
	}
	g.retries, g.refilled = retryBurst, time.Now()
}

// Limits returns the limits, with their defaults filled in.
func (g *Gate) Limits() retry.Limits { return g.limits }

func (g *Gate) circuit(action entry.Action) *circuit {
	if action == entry.LookUp {
		return &g.lookups
	}
	return &g.calls
}

// Room returns how many calls of this kind could start now. Resting means that none may because
// the breaker is open or the retry budget is spent, as opposed to others being under way.
func (g *Gate) Room(action entry.Action) (n int, resting bool) { return g.RoomAfter(action, 0) }

// RoomAfter is [Gate.Room] as it will be once some of the calls under way have ended well.
func (g *Gate) RoomAfter(action entry.Action, ending int) (n int, resting bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.room(action, ending)
}

func (g *Gate) room(action entry.Action, ending int) (n int, resting bool) {
	now := time.Now()
	g.earn(now.Sub(g.refilled).Seconds() * retryFloor)
	g.refilled = now

	n, c := g.limits.Concurrency-max(g.inFlight-ending, 0), g.circuit(action)
	switch c.State() {
	case gobreaker.StateOpen:
		return 0, true
	case gobreaker.StateHalfOpen:
		if counts := c.Counts(); counts.Requests > counts.TotalExclusions {
			return 0, false
		}
		n = min(n, 1)
	default:
	}
	if action == entry.LaterCall {
		return min(n, int(math.Floor(g.retries))), g.retries < 1 && g.inFlight == 0
	}
	return n, false
}

func (g *Gate) earn(retries float64) { g.retries = min(g.retries+retries, retryBurst) }

// State is that of a circuit breaker.
type State int

const (
	// Closed lets calls through.
	Closed State = iota
	// Open holds them back, or waits for one to use as a probe.
	Open
	// Probing holds them back until the probe has ended.
	Probing
)

// State returns that of the breaker for this kind of call.
func (g *Gate) State(action entry.Action) State {
	c := g.circuit(action)
	switch state, counts := c.State(), c.Counts(); {
	case state == gobreaker.StateClosed:
		return Closed
	case state == gobreaker.StateHalfOpen && counts.Requests > counts.TotalExclusions:
		return Probing
	}
	return Open
}

// Fault returns the latest failure that a breaker has counted, or nil.
func (g *Gate) Fault() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.fault
}

// Permit is leave for one call. End it with one of its methods, once.
type Permit struct {
	g      *Gate
	action entry.Action
	done   func(error)
	probe  bool
}

// Acquire returns a permit, or nil if there is no room. It never waits.
func (g *Gate) Acquire(action entry.Action) *Permit {
	g.mu.Lock()
	defer g.mu.Unlock()
	if n, _ := g.room(action, 0); n < 1 {
		return nil
	}
	done, err := g.circuit(action).Allow()
	if err != nil {
		return nil
	}
	g.inFlight++
	if action == entry.LaterCall {
		g.retries--
	}
	return &Permit{g, action, done, g.circuit(action).State() == gobreaker.StateHalfOpen}
}

// Gate returns the one that gave the permit.
func (p *Permit) Gate() *Gate { return p.g }

// IsProbe reports whether this is the one call that tests a dependency after a cooldown.
func (p *Permit) IsProbe() bool { return p.probe }

// Cancel gives back a permit that was not used.
func (p *Permit) Cancel() {
	p.g.mu.Lock()
	defer p.g.mu.Unlock()
	p.end(errNoVerdict, p.action == entry.LaterCall)
}

// Done reports how the call went. subject names what it was about, such as its key: one subject
// that keeps failing once it is sent counts once, since the fault may be in its payload.
func (p *Permit) Done(subject string, err error) {
	p.g.mu.Lock()
	defer p.g.mu.Unlock()
	if p.action == entry.FirstCall || p.action == entry.Undo {
		p.g.earn(p.g.limits.RetryShare)
	}
	c, f := p.g.circuit(p.action), retry.Classify(err)
	closed := c.State() == gobreaker.StateClosed
	switch {
	case err == nil, !f.NotSent && (f.Class == retry.ClassPersistent || f.OfPayload):
		clear(c.suspects)
		p.end(nil, p.action == entry.LaterCall)
	case f.Class == retry.ClassPersistent, f.OfPayload, closed && !f.NotSent && c.suspects[subject]:
		p.end(errNoVerdict, false)
	default:
		if closed {
			c.suspects[subject] = true
		}
		p.g.fault = err
		p.end(errFault, false)
	}
}

func (p *Permit) end(verdict error, refund bool) {
	p.g.inFlight--
	if refund {
		p.g.earn(1)
	}
	p.done(verdict)
}
