package main

import (
	"fmt"
	"slices"
	"time"
)

// sweep makes a row for each of a peer's settings, beside those that the benchmark gives it in the side that is named.
func sweep[T interface {
	comparable
	fmt.Stringer
}](like *side, run func(T) func(*trial) figures, inUse T, others ...T) (rows []row) {
	for _, tuning := range slices.Concat([]T{inUse}, slices.DeleteFunc(others, func(t T) bool { return t == inUse })) {
		tried := *like
		tried.name, tried.run = fmt.Sprintf("%s #%d", like.name, len(rows)+1), run(tuning)
		r := row{name: like.name, measure: tuning.String(), unit: eventRate, asShare: true, ours: rateOf(&tried)}
		if like.after != nil {
			// Its rate is set by the other side's, so what counts is its latency.
			r.unit, r.ours.figure = milliseconds, p50
		}
		if len(rows) > 0 {
			r.beside = rows[0].ours
		}
		rows = append(rows, r)
	}
	return rows
}

// ms keeps the lists of settings short.
const ms = time.Millisecond

// sweeps is what --sweep measures in place of groups.
var sweeps = [][]row{
	sweepForwarder(forwarderBacklog, bestForwarder),
	sweepForwarder(farForwarder, bestFarForwarder),
	sweepWatermill(endToEndPeer, flooding, bestWatermill),
	sweepWatermill(latencyPeer, pacing, bestWatermill),
	sweepWatermill(farLatencyPeer, pacing, bestFarWatermill),
	sweep(debezium, func(d debeziumTuning) func(*trial) figures { return d.drain }, bestDebezium,
		debeziumTuning{2048, 20 * ms, "lz4"}, debeziumTuning{8192, 20 * ms, "lz4"}, debeziumTuning{32768, 20 * ms, "lz4"},
		debeziumTuning{32768, 5 * ms, "lz4"}, debeziumTuning{32768, 100 * ms, "lz4"}, debeziumTuning{32768, 20 * ms, "none"}),
	sweepPerMessage(perMessage, workload{}, bestPerMessage, 4, 8, 16, 32, 64),
	sweepPerMessage(perMessageLarge, workload{large: true}, bestPerMessageLarge, 4, 8, 16, 32),
	sweepPerMessage(farPerMessage, workload{}, bestFarPerMessage, 8, 32, 64, 128),
	sweepBatched(handBatched, bestBatched),
	sweepBatched(farBatched, bestFarBatched),
	sweep(pgbench, func(p pgbenchTuning) func(*trial) figures { return p.transact }, bestPgbench,
		pgbenchTuning{8, 1, "prepared"}, pgbenchTuning{16, 1, "prepared"}, pgbenchTuning{32, 1, "prepared"}, pgbenchTuning{64, 1, "prepared"},
		pgbenchTuning{16, 2, "prepared"}, pgbenchTuning{32, 2, "prepared"}, pgbenchTuning{16, 1, "simple"}),
	sweepRiver(riverNarrow, bestRiverNarrow),
	sweepRiver(riverWide, bestRiverWide),
	sweepRiver(farRiverNarrow, bestFarRiverNarrow),
	sweepRiver(farRiverWide, bestFarRiverWide),
	sweepDBOS(dbosNarrow, bestDBOSNarrow),
	sweepDBOS(dbosWide, bestDBOSWide),
}

func sweepForwarder(like *side, inUse forwarderTuning) []row {
	return sweep(like, func(f forwarderTuning) func(*trial) figures { return draining(f.build, workload{}) }, inUse,
		forwarderTuning{deletingQueue, 30, inUse.poll}, forwarderTuning{deletingQueue, 100, inUse.poll}, forwarderTuning{deletingQueue, 500, inUse.poll}, forwarderTuning{deletingQueue, 2000, inUse.poll},
		forwarderTuning{deletingQueue, 10_000, inUse.poll}, forwarderTuning{markingQueue, inUse.batch, inUse.poll}, forwarderTuning{offsetLog, inUse.batch, inUse.poll})
}

// sweepWatermill changes one setting at a time.
func sweepWatermill(like *side, work func(assembler) func(*trial) figures, inUse watermillTuning) []row {
	others := slices.Repeat([]watermillTuning{inUse}, 8)
	for i, poll := range []time.Duration{ms / 10, ms, 2 * ms, 10 * ms} {
		others[i].forwarder.poll = poll
	}
	others[4].forwarder.schema = offsetLog
	others[5].fetchWait, others[6].buffer = 10*ms, 4096
	others[7].forwarder.batch = 100
	return sweep(like, func(w watermillTuning) func(*trial) figures { return work(w.pipeline) }, inUse, others...)
}

func sweepPerMessage(like *side, w workload, inUse perMessageWorkers, others ...perMessageWorkers) []row {
	return sweep(like, func(n perMessageWorkers) func(*trial) figures { return n.deliver(w) }, inUse, others...)
}

func sweepBatched(like *side, inUse batchedTuning) []row {
	return sweep(like, func(b batchedTuning) func(*trial) figures { return b.deliver }, inUse,
		batchedTuning{2, 500}, batchedTuning{4, 500}, batchedTuning{8, 500}, batchedTuning{16, 500},
		batchedTuning{8, 100}, batchedTuning{4, 2000}, batchedTuning{8, 2000})
}

func sweepRiver(like *side, inUse riverTuning) []row {
	n := inUse.concurrency
	return sweep(like, func(r riverTuning) func(*trial) figures { return r.perform }, inUse,
		riverTuning{n, 1, ms, ms}, riverTuning{n, 2, ms, ms}, riverTuning{n, 4, ms, ms}, riverTuning{n, 8, ms, ms},
		riverTuning{n, 1, 5 * ms, 5 * ms}, riverTuning{n, 1, 2 * ms, 20 * ms})
}

func sweepDBOS(like *side, inUse dbosTuning) []row {
	n := inUse.concurrency
	return sweep(like, func(b dbosTuning) func(*trial) figures { return b.perform }, inUse,
		dbosTuning{n, n, 20, 0}, dbosTuning{n, 2 * n, 20, 0}, dbosTuning{n, 4 * n, 20, 0}, dbosTuning{n, 2 * n, 8, 0}, dbosTuning{n, 2 * n, 64, 0},
		dbosTuning{n, 2 * n, 20, 5 * ms})
}
