package main

import (
	"fmt"
	"math"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/bench/internal/proxy"
	"github.com/onceward/onceward/bench/internal/report"
	"github.com/onceward/onceward/internal/base/loop"
)

// Polling less often makes a process cheaper when idle, and slower to notice the next event. So both
// are measured with the same settings, and after the same spell.
const (
	quietSpell    = time.Second
	idleConsumers = 50
	// idleWatch is long enough for the slower loops to come round.
	idleWatch = 10 * time.Second
)

var (
	idleOne  = &side{name: "idle", cold: true, once: true, run: idling(ownPipeline(franz))}
	idlePeer = &side{name: "idle-peer", cold: true, once: true, run: idling(bestWatermill.pipeline)}
	idleMany = &side{name: "idle-50", cold: true, once: true, run: idlingMany}

	afterQuiet          = &side{name: "quiet", cold: true, run: waking(ownPipeline(franz))}
	afterQuietElsewhere = &side{name: "quiet-elsewhere", cold: true, run: waking(enqueuedElsewhere(ownPipeline(franz)))}
	afterQuietPeer      = &side{name: "quiet-peer", cold: true, run: waking(bestWatermill.pipeline)}
)

func idling(assemble assembler) func(*trial) figures {
	return func(t *trial) figures {
		pool, wire := t.counted(t.newDatabase())
		p := t.startPipeline(pool, assemble)
		got := t.watchIdle(wire)
		p.stopAndCheck(0)
		return got
	}
}

// idlingMany gives each consumer a topic of its own, and one event to show that it is at work.
func idlingMany(t *trial) figures {
	db := t.newDatabase()
	pool, wire := t.counted(db)
	app, events := t.newApp(pool, franz), workload{}.events(0, idleConsumers)
	for i := range events {
		topic := t.newTopicOf(1)
		events[i].Topic = topic
		app.Consume(onceward.Consumer{Name: topic, Topics: []string{topic}}, pipelinedHandler(readOrder))
	}
	stop := t.background(app.Run)
	t.must(enqueuer(app.Enqueue).commit(t.ctx, pool, events...))
	t.await("handling", len(events), func() int { return t.integer(db, "SELECT count(*) FROM invoices") })
	got := t.watchIdle(wire)
	stop()
	t.checkInvoices(db, 0, len(events))
	return got
}

func (t *trial) watchIdle(wire *proxy.Proxy) figures {
	watch := max(time.Duration(t.scale*float64(idleWatch)), 2*time.Second)
	t.describe("Idle", fmt.Sprintf("one process with a relay and its consumers, each on a topic of its own; counted for %v, from %v after the last effect", watch, quietSpell))
	t.events = 0
	loop.Sleep(t.ctx, quietSpell)
	defer t.watchStatements()()
	statements, trips := wire.Statements.Load(), wire.RoundTrips.Load()
	loop.Sleep(t.ctx, watch)
	return figures{
		perSecond:              float64(wire.Statements.Load()-statements) / watch.Seconds(),
		"round trips a second": float64(wire.RoundTrips.Load()-trips) / watch.Seconds(),
	}
}

// waking sends single events, each after a spell in which nothing happens.
func waking(assemble assembler) func(*trial) figures {
	return func(t *trial) figures {
		t.events = max(int(7*t.scale), 3)
		t.describe("After a quiet spell", fmt.Sprintf("%d events in a round, each %v to %v after the last effect; from the writer's BEGIN to the commit timestamp of the effect; "+
			"the writer is in the relay's process, unless the row says otherwise", t.events, quietSpell, quietSpell*5/4))
		p := t.startPipeline(t.newDatabase(), assemble)
		sent := make([]time.Time, t.events)
		for i, e := range p.events(primers, primers+t.events) {
			// These steps spread the events evenly over any poll's period.
			_, part := math.Modf(float64(i+1) * math.Phi)
			loop.Sleep(t.ctx, quietSpell+time.Duration(part*float64(quietSpell/4)))
			sent[i] = time.Now()
			t.must(p.enqueue.commit(t.ctx, p.db, e))
			p.awaitEffects(i + 1)
		}
		p.stopAndCheck(t.events)
		return figures{p50: report.Quantile(t.waits(p.db, primers, func(i int) time.Time { return sent[i] }), 0.5)}
	}
}
