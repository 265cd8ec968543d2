package main

import (
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/recovery"
)

const (
	bytesKept      = "bytes"
	bytesPruned    = "bytes after prune"
	bytesRewritten = "bytes after a rewrite"
)

const selectSchemaBytes = `SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class WHERE relnamespace = 'onceward'::regnamespace AND relkind = 'r'`

var (
	diskUse    = &side{name: "disk", events: 30_000, cold: true, run: func(t *trial) figures { return t.measureDisk() }}
	diskUnkept = &side{name: "disk-unkept", events: 30_000, cold: true, run: func(t *trial) figures { return t.measureDisk(keepUnfinished) }}
)

func (t *trial) measureDisk(change ...func(*inbox.Consumer)) figures {
	t.describe("Bytes on disk", "the growth of all Onceward's tables and indexes, for each event; VACUUM frees pruned space for later events, and only VACUUM FULL returns it all")
	db := t.newDatabase()
	empty := t.integer(db, selectSchemaBytes)
	perEventAfter := func(vacuum string) float64 {
		t.exec(db, vacuum)
		return float64(t.integer(db, selectSchemaBytes)-empty) / float64(t.events)
	}
	in, records := t.newInbox(db, pipelinedHandler(readOrder), change...), workload{}.records(0, t.events)
	t.deliver(in, 1, records) // when writers queue for a table, PostgreSQL extends it ahead of need
	kept := perEventAfter("VACUUM ANALYZE")

	got := t.rate(func() {
		_, err := recovery.Operator{Pool: db.Pool, Name: "bench"}.Prune(t.ctx, consumerName, recovery.Pruning{})
		t.must(err)
	})
	got[bytesKept] = kept
	got[bytesPruned] = perEventAfter("VACUUM")
	got[bytesRewritten] = perEventAfter("VACUUM FULL onceward.heads, onceward.entries, onceward.deliveries")

	t.deliver(in, workers, records) // what was pruned must still be known
	t.checkInvoices(db, 0, t.events)
	return got
}
