package main

import "github.com/onceward/onceward/bench/internal/report"

// row compares a figure of Onceward's with another.
type row struct {
	name, measure string
	unit          unit
	ours, beside  probe
	// label says what ours is beside.
	label      string
	asShare    bool
	reach, aim report.Target
}

// probe is one of a side's figures.
type probe struct {
	side   *side
	figure string
}

func rateOf(s *side) probe { return probe{s, perSecond} }

func ratio(r float64) report.Target { return report.Target{Ratio: r} }

func atMost(n float64) report.Target { return report.Target{AtMost: n} }

type unit struct {
	name         string
	lessIsBetter bool
}

var (
	eventRate     = unit{"events/s", false}
	statementRate = unit{"statements/s", true}
	roundTrips    = unit{"round trips", true}
	milliseconds  = unit{"ms", true}
	megabytes     = unit{"MB", true}
	bytesEach     = unit{"bytes", true}
)

const (
	theForwarder = "Watermill Forwarder"
	thePeerInbox = "a transaction per message"
	thePeerStack = "Watermill and per-message inbox"
)

// groups holds every row. The sides of a group take turns, and its rows share their trials.
var groups = [][]row{{
	{name: "relay", measure: "Relay, draining a backlog", unit: eventRate,
		ours: rateOf(relayBacklog), beside: rateOf(forwarderBacklog), label: theForwarder, reach: ratio(15), aim: ratio(30)},
	{name: "relay-debezium", measure: "Relay, draining a backlog", unit: eventRate,
		ours: rateOf(relayBacklog), beside: rateOf(debezium), label: "Debezium's outbox router", reach: ratio(1.2), aim: ratio(2)},
	{name: "relay-log", measure: "Relay, keeping the published log", unit: eventRate, asShare: true,
		ours: rateOf(relayLogged), beside: rateOf(relayBacklog), label: "itself without", reach: ratio(0.75)},
	{name: "relay-2ms", measure: "Relay, draining a backlog", unit: eventRate,
		ours: rateOf(farRelay), beside: rateOf(farForwarder), label: theForwarder},
	{name: "relay-debezium-2ms", measure: "Relay, draining a backlog", unit: eventRate,
		ours: rateOf(farRelay), beside: rateOf(farDebezium), label: "Debezium's outbox router"},
	{name: "hot-key-relay", measure: "Relay, one hot key", unit: eventRate,
		ours: rateOf(relayHot), beside: rateOf(forwarderBacklog), label: theForwarder + ", on many keys"},
	{name: "driver-relay", measure: "Relay, with the watermill driver", unit: eventRate,
		ours: rateOf(relayDriver), beside: rateOf(forwarderBacklog), label: theForwarder},
}, {
	{name: "relay-pinned", measure: "Relay after 500,000 events under a pinned snapshot", unit: eventRate, asShare: true,
		ours: rateOf(relayPinned), beside: rateOf(relayUnpinned), label: "itself without", reach: ratio(0.7), aim: ratio(0.9)},
}, {
	{name: "inbox-pipelined", measure: "Inbox, pipelined handler", unit: eventRate,
		ours: rateOf(inboxPipelined), beside: rateOf(perMessage), label: thePeerInbox, reach: ratio(8), aim: ratio(12)},
	{name: "inbox-batched", measure: "Inbox, pipelined handler", unit: eventRate, asShare: true,
		ours: rateOf(inboxPipelined), beside: rateOf(handBatched), label: "hand-batched, ids only", reach: ratio(0.5), aim: ratio(0.75)},
	{name: "inbox-plain", measure: "Inbox, plain per-event handler", unit: eventRate,
		ours: rateOf(inboxPlain), beside: rateOf(perMessage), label: thePeerInbox, reach: ratio(3), aim: ratio(5)},
	{name: "inbox-set", measure: "Inbox, set-based handler", unit: eventRate, asShare: true,
		ours: rateOf(inboxSet), beside: rateOf(copyRows), label: "COPY of the same rows", reach: ratio(0.45), aim: ratio(0.75)},
	{name: "duplicates", measure: "Replay of duplicates", unit: eventRate,
		ours: rateOf(inboxDuplicates), beside: rateOf(inboxPipelined), label: "itself on new events", reach: ratio(2), aim: ratio(4)},
	{name: "hot-key-inbox", measure: "Inbox, 3,000 revisions of one request", unit: eventRate, asShare: true,
		ours: rateOf(inboxHot), beside: rateOf(inboxPipelined), label: "itself on many requests"},
	{name: "failing-pipelined", measure: "Inbox, pipelined handler that fails 1% of events", unit: eventRate, asShare: true,
		ours: rateOf(failingPipelined), beside: rateOf(inboxPipelined), label: "itself without failures", reach: ratio(0.75), aim: ratio(0.9)},
	{name: "failing-plain", measure: "Inbox, plain handler that fails 1% of events", unit: eventRate, asShare: true,
		ours: rateOf(failingPlain), beside: rateOf(inboxPlain), label: "itself without failures"},
}, {
	{name: "inbox-2ms", measure: "Inbox, pipelined handler", unit: eventRate,
		ours: rateOf(farPipelined), beside: rateOf(farPerMessage), label: thePeerInbox},
	{name: "inbox-batched-2ms", measure: "Inbox, pipelined handler", unit: eventRate, asShare: true,
		ours: rateOf(farPipelined), beside: rateOf(farBatched), label: "hand-batched, ids only"},
	{name: "inbox-plain-2ms", measure: "Inbox, plain per-event handler", unit: eventRate,
		ours: rateOf(farPlain), beside: rateOf(farPerMessage), label: thePeerInbox},
}, {
	{name: "revisions", measure: "Revisions of one request, sql handler", unit: eventRate, asShare: true,
		ours: rateOf(sqlHot), beside: rateOf(sqlMany), label: "itself on many requests", reach: ratio(0.5), aim: ratio(0.8)},
	{name: "revisions-trips", measure: "Each revision of one request, sql handler", unit: roundTrips,
		ours: probe{sqlHotTrips, tripsEach}, reach: atMost(0.3), aim: atMost(0.1)},
}, {
	{name: "consume-drain", measure: "consume --drain of 200,000, start-up included", unit: eventRate,
		ours: rateOf(consumeDrain), beside: rateOf(pgbench), label: "pgbench, " + thePeerInbox, reach: ratio(5), aim: ratio(8)},
}, {
	{name: "slow-handler", measure: "A handler of 50 ms, one partition, 16 workers", unit: eventRate,
		ours: rateOf(slowSideBySide), beside: rateOf(slowInTurn), label: "one at a time", reach: ratio(10), aim: ratio(15)},
}, {
	{name: "locked-row", measure: "1,260 events while 12 wait for a row, plain handler", unit: eventRate, asShare: true,
		ours: rateOf(lockedPlain), beside: rateOf(unlockedPlain), label: "itself without the lock"},
	{name: "locked-row-pipelined", measure: "1,260 events while 12 wait for a row, pipelined handler", unit: eventRate, asShare: true,
		ours: rateOf(lockedPipelined), beside: rateOf(unlockedPipelined), label: "itself without the lock"},
}, {
	{name: "delayed", measure: "Enqueue to effect, p99, while 500,000 delayed events fall due", unit: milliseconds,
		ours: probe{amidDelayed, p99}, beside: probe{amidNothing, p99}, label: "itself without them"},
}, {
	{name: "end-to-end", measure: "Enqueue to effect, throughput", unit: eventRate,
		ours: rateOf(endToEnd), beside: rateOf(endToEndPeer), label: thePeerStack, reach: ratio(6), aim: ratio(15)},
	{name: "latency-p50", measure: "Enqueue to effect, p50, at half the peer's top rate", unit: milliseconds,
		ours: probe{latency, p50}, beside: probe{latencyPeer, p50}, label: thePeerStack, reach: ratio(1), aim: ratio(0.5)},
	{name: "latency-p99", measure: "Enqueue to effect, p99, at half the peer's top rate", unit: milliseconds,
		ours: probe{latency, p99}, beside: probe{latencyPeer, p99}, label: thePeerStack, reach: ratio(1), aim: ratio(0.5)},
	{name: "driver-end-to-end", measure: "Enqueue to effect, with the watermill driver", unit: eventRate,
		ours: rateOf(endToEndDriver), beside: rateOf(endToEndPeer), label: thePeerStack, reach: ratio(1), aim: ratio(2)},
}, {
	{name: "end-to-end-2ms", measure: "Enqueue to effect, throughput", unit: eventRate,
		ours: rateOf(farEndToEnd), beside: rateOf(farEndToEndPeer), label: thePeerStack},
	{name: "latency-p50-2ms", measure: "Enqueue to effect, p50, at half the peer's top rate", unit: milliseconds,
		ours: probe{farLatency, p50}, beside: probe{farLatencyPeer, p50}, label: thePeerStack},
	{name: "latency-p99-2ms", measure: "Enqueue to effect, p99, at half the peer's top rate", unit: milliseconds,
		ours: probe{farLatency, p99}, beside: probe{farLatencyPeer, p99}, label: thePeerStack},
}, {
	{name: "enqueue", measure: "A business transaction with one enqueue", unit: eventRate, asShare: true,
		ours: rateOf(withEnqueue), beside: rateOf(withInsert), label: "the same with a plain INSERT", reach: ratio(0.85), aim: ratio(0.95)},
}, {
	{name: "ledger", measure: "Inbox, at a ledger of 5 million entries", unit: eventRate, asShare: true,
		ours: rateOf(largeLedger), beside: rateOf(smallLedger), label: "itself at 500,000", reach: ratio(0.7), aim: ratio(0.9)},
}, {
	{name: "memory", measure: "Peak memory, at a backlog of 250,000", unit: megabytes,
		ours: probe{memoryTen, peakMB}, beside: probe{memorySmall, peakMB}, label: "itself at 25,000",
		reach: report.Target{Ratio: 1.2, Under: 256}, aim: report.Target{Under: 100}},
}, {
	{name: "compare", measure: "Comparing a statement of a million rows", unit: milliseconds,
		ours: probe{comparing, elapsed}, beside: probe{joining, elapsed}, label: "COPY and a FULL JOIN", reach: ratio(3)},
	{name: "compare-memory", measure: "Peak memory, comparing a million rows", unit: megabytes,
		ours: probe{comparing, peakMB}, reach: report.Target{Under: 200}},
}, {
	{name: "large-relay", measure: "Relay, 100 KB payloads", unit: eventRate,
		ours: rateOf(relayLarge), beside: rateOf(forwarderLarge), label: theForwarder},
	{name: "large-inbox", measure: "Inbox, 100 KB payloads", unit: eventRate,
		ours: rateOf(inboxLarge), beside: rateOf(perMessageLarge), label: thePeerInbox},
	{name: "large-unkept", measure: "Inbox, 100 KB payloads, keep_payloads: unfinished", unit: eventRate,
		ours: rateOf(inboxLargeUnkept), beside: rateOf(perMessageLarge), label: thePeerInbox, reach: ratio(0.9), aim: ratio(1.2)},
	{name: "large-memory", measure: "Peak memory, 100 KB payloads", unit: megabytes, ours: probe{memoryOfBulk, peakMB}},
}, {
	{name: "river", measure: "Outside effects of 20 ms, 16 at once", unit: eventRate,
		ours: rateOf(outsideNarrow), beside: rateOf(riverNarrow), label: "River", reach: ratio(1), aim: ratio(1.3)},
	{name: "river-wide", measure: "Outside effects of 20 ms, 256 at once", unit: eventRate,
		ours: rateOf(outsideWide), beside: rateOf(riverWide), label: "River", reach: ratio(1), aim: ratio(1.5)},
	{name: "dbos", measure: "Outside effects of 20 ms, 16 at once", unit: eventRate,
		ours: rateOf(outsideNarrow), beside: rateOf(dbosNarrow), label: "DBOS"},
	{name: "dbos-wide", measure: "Outside effects of 20 ms, 256 at once", unit: eventRate,
		ours: rateOf(outsideWide), beside: rateOf(dbosWide), label: "DBOS"},
	{name: "outside", measure: "Outside effects of 20 ms, 16 at once", unit: eventRate, asShare: true,
		ours: rateOf(outsideNarrow), beside: rateOf(bareNarrow), label: "the bare calls"},
	{name: "outside-wide", measure: "Outside effects of 20 ms, 256 at once", unit: eventRate, asShare: true,
		ours: rateOf(outsideWide), beside: rateOf(bareWide), label: "the bare calls"},
}, {
	{name: "river-2ms", measure: "Outside effects of 20 ms, 16 at once", unit: eventRate,
		ours: rateOf(farOutsideNarrow), beside: rateOf(farRiverNarrow), label: "River"},
	{name: "river-wide-2ms", measure: "Outside effects of 20 ms, 256 at once", unit: eventRate,
		ours: rateOf(farOutsideWide), beside: rateOf(farRiverWide), label: "River"},
}, {
	{name: "disk", measure: "Disk for each event", unit: bytesEach, ours: probe{diskUse, bytesKept}, reach: atMost(1100), aim: atMost(800)},
	{name: "disk-unkept", measure: "Disk for each event, keep_payloads: unfinished", unit: bytesEach,
		ours: probe{diskUnkept, bytesKept}, reach: atMost(650), aim: atMost(400)},
	{name: "disk-pruned", measure: "Disk for each event, after prune and VACUUM", unit: bytesEach, asShare: true,
		ours: probe{diskUse, bytesPruned}, beside: probe{diskUse, bytesKept}, label: "before prune"},
	{name: "disk-rewritten", measure: "Disk for each event, after prune and VACUUM FULL", unit: bytesEach, asShare: true,
		ours: probe{diskUse, bytesRewritten}, beside: probe{diskUse, bytesKept}, label: "before prune"},
	{name: "prune", measure: "Pruning", unit: eventRate, ours: rateOf(diskUse)},
}, {
	{name: "round-trips", measure: "A batch of one, pipelined handler", unit: roundTrips,
		ours: probe{tripsPipelined, tripsEach}, reach: atMost(4), aim: atMost(3)},
	{name: "round-trips-plain", measure: "A batch of one, plain handler", unit: roundTrips, ours: probe{tripsPlain, tripsEach}},
}, {
	{name: "quiet", measure: "Enqueue to effect, p50, after a quiet spell", unit: milliseconds,
		ours: probe{afterQuiet, p50}, beside: probe{afterQuietPeer, p50}, label: thePeerStack, reach: ratio(1.5), aim: ratio(1)},
	{name: "quiet-elsewhere", measure: "Enqueue by another process, p50, after a quiet spell", unit: milliseconds,
		ours: probe{afterQuietElsewhere, p50}, beside: probe{afterQuietPeer, p50}, label: thePeerStack},
}, {
	{name: "idle-50", measure: "Idle, with a relay and 50 consumers", unit: statementRate, ours: rateOf(idleMany), reach: atMost(60), aim: atMost(20)},
	{name: "idle", measure: "Idle, with a relay and one consumer", unit: statementRate,
		ours: rateOf(idleOne), beside: rateOf(idlePeer), label: thePeerStack},
}}
