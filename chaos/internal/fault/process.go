package fault

import (
	"context"
	"errors"
	"time"

	"github.com/onceward/onceward/chaos/internal/destination"
	"github.com/onceward/onceward/chaos/internal/rig"
	"github.com/onceward/onceward/chaos/internal/wiretap"
	"github.com/onceward/onceward/internal/base/loop"
)

const (
	// frozenFor outlasts a relay's lease, a call's lease and a Kafka session.
	frozenFor = 6 * time.Second
	// aimFor is how long a blow waits for its victim's worst moment. An idle victim is hit anyway.
	aimFor = 10 * time.Second
	// brokerDown outlasts a broker's session, so that its partitions get new leaders.
	brokerDown   = 5 * time.Second
	postgresDown = time.Second
)

// ErrUnaimed says that a process was hit, but not at the moment that the fault is named for.
var ErrUnaimed = errors.New("the victim was hit at no particular moment")

// A blow lands at once, and returns what must follow it. It returns nil if the node had no process.
type blow func(context.Context, *rig.Node) (rest func())

func kill(_ context.Context, n *rig.Node) func() {
	if !n.Kill() {
		return nil
	}
	return func() {}
}

func freeze(ctx context.Context, n *rig.Node) func() {
	thaw := n.Freeze()
	if thaw == nil {
		return nil
	}
	return func() {
		loop.Sleep(ctx, frozenFor)
		thaw()
	}
}

// land deals the blow when aim calls hit, or else as soon afterwards as the node has a process.
func (b blow) land(ctx context.Context, n *rig.Node, aim func(ctx context.Context, hit func()) error) error {
	n.Turn.Lock()
	defer n.Turn.Unlock()
	aiming, cancel := context.WithTimeout(ctx, aimFor)
	defer cancel()
	var rest func()
	_ = aim(aiming, func() { rest = b(ctx, n) })
	aimed := rest != nil
	for rest == nil {
		if !loop.Sleep(ctx, 50*time.Millisecond) {
			return ctx.Err()
		}
		rest = b(ctx, n)
	}
	if rest(); !aimed {
		return ErrUnaimed
	}
	return nil
}

// atPacket deals the blow while the node's request is on its way, and then lets that arrive.
func (b blow) atPacket(ctx context.Context, t Target, n *rig.Node, match func(*wiretap.Packet) bool) error {
	return b.land(ctx, n, func(ctx context.Context, hit func()) error {
		return t.Network.Packets.Catch(ctx, match, func(p *wiretap.Packet) {
			hit()
			p.Forward()
		})
	})
}

func choose(nodes []*rig.Node, victim int) *rig.Node { return nodes[victim%len(nodes)] }

// atProduce hits a relay that has sent events, and not yet cleared them from the outbox.
func atProduce(b blow) strike {
	return func(ctx context.Context, t Target, victim int) error {
		n := choose(t.Relays, victim)
		return b.atPacket(ctx, t, n, func(p *wiretap.Packet) bool { return p.IsKafka(wiretap.Produce, n.Name) })
	}
}

// inBatch hits a consumer that holds its locks, has run its handlers, and is writing its dispositions.
func inBatch(b blow) strike {
	return func(ctx context.Context, t Target, victim int) error {
		n := choose(t.Consumers, victim)
		return b.atPacket(ctx, t, n, func(p *wiretap.Packet) bool { return p.Link == n.Name && p.Holds("NEW") })
	}
}

// inCall hits a consumer whose call has taken effect, before it hears so.
func inCall(b blow) strike {
	return func(ctx context.Context, t Target, victim int) error {
		n := choose(t.Consumers, victim)
		return b.land(ctx, n, func(ctx context.Context, hit func()) error {
			return t.Destination.Calls.Catch(ctx, func(c *destination.Call) bool { return c.Caller == n.Name }, func(c *destination.Call) {
				c.Charge()
				hit()
				c.Acknowledge()
			})
		})
	}
}

// rebalance has a consumer leave its groups in good order, and join them again.
func rebalance(ctx context.Context, t Target, victim int) error {
	n := choose(t.Consumers, victim)
	n.Turn.Lock()
	defer n.Turn.Unlock()
	for !n.Terminate() {
		if !loop.Sleep(ctx, 50*time.Millisecond) {
			return ctx.Err()
		}
	}
	return nil
}

// runStraggler is a replica that a deploy has missed.
func runStraggler(ctx context.Context, t Target, _ int) error {
	t.Turn.Lock()
	defer t.Turn.Unlock()
	return t.RunStraggler(ctx)
}

func killBroker(ctx context.Context, t Target, victim int) error {
	return t.Kafka.KillBroker(ctx, victim, brokerDown)
}

func crashPostgres(ctx context.Context, t Target, _ int) error {
	return t.Postgres.Crash(ctx, postgresDown)
}
