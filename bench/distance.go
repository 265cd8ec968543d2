package main

import (
	"fmt"
	"time"

	"github.com/onceward/onceward/bench/internal/report"
)

// distance is what most users have between a service and its database.
const distance = 2 * time.Millisecond

var (
	farRelay     = relayBacklog.atDistance(relayBacklog.run)
	farForwarder = forwarderBacklog.atDistance(draining(bestFarForwarder.build, workload{}))
	farDebezium  = debezium.atDistance(debezium.run)

	farPipelined  = inboxPipelined.atDistance(inboxPipelined.run)
	farPlain      = &side{name: "inbox-plain-2ms", events: 8000, far: true, run: inboxPlain.run}
	farPerMessage = perMessage.atDistance(bestFarPerMessage.deliver(workload{}))
	farBatched    = handBatched.atDistance(bestFarBatched.deliver)

	farEndToEnd     = endToEnd.atDistance(endToEnd.run)
	farEndToEndPeer = endToEndPeer.atDistance(flooding(bestFarWatermill.pipeline))
	farLatency      = &side{name: "latency-2ms", cold: true, far: true, after: farEndToEndPeer, run: latency.run}
	farLatencyPeer  = &side{name: "latency-peer-2ms", cold: true, far: true, after: farEndToEndPeer, run: pacing(bestFarWatermill.pipeline)}

	farOutsideNarrow = outsideNarrow.atDistance(outsideNarrow.run)
	farOutsideWide   = outsideWide.atDistance(outsideWide.run)
	farRiverNarrow   = riverNarrow.atDistance(bestFarRiverNarrow.perform)
	farRiverWide     = riverWide.atDistance(bestFarRiverWide.perform)
)

// atDistance returns a side of the same size whose database is further away. A peer's best settings differ there.
func (s side) atDistance(run func(*trial) figures) *side {
	s.name, s.far, s.run = s.name+"-2ms", true, run
	return &s
}

// farAddress returns an address of a database at which each round trip takes longer.
func (s *scope) farAddress(address string) string {
	s.describe("2 ms to the database", keep(s.run, "distance", measureDistance))
	address, _ = s.behindProxy(address, distance)
	return address
}

// measureDistance says what the proxy really costs.
func measureDistance(s *scope) string {
	const megabytes = 100
	probe := func(db *database) (roundTrip, rate string) {
		defer db.Close()
		trips := make([]float64, 100)
		for i := range trips {
			began := time.Now()
			s.must(db.Ping(s.ctx))
			trips[i] = 1000 * time.Since(began).Seconds()
		}
		began := time.Now()
		s.exec(db, fmt.Sprintf("SELECT repeat('x', 10000) FROM generate_series(1, %d)", megabytes*100))
		return report.Number(report.Quantile(trips, 0.5)), report.Number(megabytes / time.Since(began).Seconds())
	}
	address, _ := s.behindProxy(s.postgres().url, distance)
	nearTrip, nearRate := probe(s.connect(s.postgres().url))
	farTrip, farRate := probe(s.connect(address))
	return fmt.Sprintf("both sides go through a proxy that holds each answer for %v; Kafka stays near; a round trip took %s ms, and %s without; "+
		"a long answer came at %s MB/s, and %s without", distance, farTrip, nearTrip, farRate, nearRate)
}
