package store

import (
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

const (
	measureRecorded   = "RECORDED"
	measureUnfinished = "UNFINISHED"
	// Each of these has one row, by which a repair mends a main schema that has lost commits. They are how many entries
	// the shard has forgotten, and the latest horizon at which it listed or deleted heads, in microseconds since 1970.
	measureForgotten = "FORGOTTEN"
	measureHorizon   = "HORIZON"

	addTallies = pg.InsertTallies + `
		SELECT $1, date_bin('1 minute', statement_timestamp(), 'epoch'), pg_backend_pid(), * FROM unnest($2::text[], $3::bigint[])` + pg.AddOnConflict
)

func measureOf(state entry.State) string {
	if state == entry.Recorded {
		return measureRecorded
	}
	return measureUnfinished
}

func (t *Tx) queueTallies(batch *pgx.Batch) {
	counts := make([]map[string]int, len(t.shards))
	countIn := func(shard int, measure string, n int) {
		if counts[shard] == nil {
			counts[shard] = map[string]int{}
		}
		counts[shard][measure] += n
	}
	count := func(request, measure string, n int) { countIn(t.shards.Of(request).Number, measure, n) }
	for i, d := range t.Deliveries {
		count(requestOfAudit(&t.Deliveries[i]), string(d.Disposition), 1)
	}
	for _, e := range t.Changed {
		count(e.Key.RequestID, measureOf(e.State), 1)
		if !e.IsNew() {
			count(e.Key.RequestID, measureOf(e.StoredState), -1)
		}
	}
	// Ignored records belong to no shard, so they need none that the others do not.
	if t.Ignored > 0 {
		countIn(t.anyShard().Number, string(entry.Ignored), t.Ignored)
	}
	for _, shard := range t.shards {
		own := counts[shard.Number]
		maps.DeleteFunc(own, func(_ string, n int) bool { return n == 0 })
		if measures := slices.Collect(maps.Keys(own)); len(measures) > 0 {
			t.store.queueIn(batch, shard, addTallies, measures, pg.Column(measures, func(m *string) int { return own[*m] }))
		}
	}
}
