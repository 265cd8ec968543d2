package main

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/bench/internal/report"
	"github.com/onceward/onceward/inbox"
)

const tripsEach = "round trips each"

var (
	tripsPipelined = &side{name: "round-trips", events: 100, cold: true, once: true, run: countingTrips(pipelinedHandler(readOrder))}
	tripsPlain     = &side{name: "round-trips-plain", events: 100, cold: true, once: true, run: countingTrips(plainHandler(readOrder))}
)

// countingTrips takes the median, which leaves out a connection's first use and the consumer's polls.
func countingTrips(handler inbox.Handler) func(*trial) figures {
	return func(t *trial) figures {
		t.describe("A batch of one", "a subscribed consumer gets one record, and the next once that has had its effect; the median of their round trips, with the handler's own")
		db := t.newDatabase()
		pool, wire := t.counted(db)
		sub := t.subscribe(db, pool, 1, onceward.Consumer{}, handler)
		var trips []float64
		for i := range t.events {
			before := wire.RoundTrips.Load()
			sub.producer.send(sub.records(sub.first+i, sub.first+i+1))
			sub.awaitEffects(i + 1)
			trips = append(trips, float64(wire.RoundTrips.Load()-before))
		}
		sub.stopAndCheck(t.events)
		return figures{tripsEach: report.Quantile(trips, 0.5)}
	}
}
