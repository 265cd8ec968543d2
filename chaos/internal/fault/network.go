package fault

import (
	"context"
	"time"

	"github.com/onceward/onceward/chaos/internal/rig"
	"github.com/onceward/onceward/chaos/internal/wiretap"
)

// heldFor outlasts a relay's lease, so another relay sends the same events first.
const heldFor = 4 * time.Second

type moment = func(*wiretap.Packet) bool

func writersCommit(p *wiretap.Packet) bool   { return p.Link == rig.WritersLink && p.IsCommit() }
func consumersCommit(p *wiretap.Packet) bool { return p.Link != rig.WritersLink && p.IsCommit() }
func produce(p *wiretap.Packet) bool         { return p.IsKafka(wiretap.Produce, "relay") }
func offsetCommit(p *wiretap.Packet) bool    { return p.IsKafka(wiretap.OffsetCommit, "consume") }

// outboxDelete is a relay clearing events that the broker has acknowledged. The first release keeps no log of them.
func outboxDelete(p *wiretap.Packet) bool {
	const statement = "DELETE FROM onceward.outbox "
	return p.Runs(statement) || p.Runs("WITH gone AS ("+statement)
}

func cutBefore(p *wiretap.Packet) { p.Cut() }

func cutAfter(p *wiretap.Packet) {
	p.Forward()
	p.Cut()
}

func holdBack(p *wiretap.Packet) {
	time.Sleep(heldFor)
	p.Forward()
}

// onWire does the harm at each of the moments.
func onWire(harm func(*wiretap.Packet), moments ...moment) strike {
	return func(ctx context.Context, t Target, _ int) error {
		return spoil(ctx, moments, func(ctx context.Context, m moment) error { return t.Network.Packets.Catch(ctx, m, harm) })
	}
}
