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

	addTallies = `
		INSERT INTO onceward.tallies AS t (consumer, minute, backend, measure, n)
		SELECT $1, date_bin('1 minute', statement_timestamp(), 'epoch'), pg_backend_pid(), * FROM unnest($2::text[], $3::bigint[])
		ON CONFLICT ON CONSTRAINT one_tally_per_backend DO UPDATE SET n = t.n + excluded.n`
)

func measureOf(state entry.State) string {
	if state == entry.Recorded {
		return measureRecorded
	}
	return measureUnfinished
}

func (t *Tx) queueTallies(batch *pgx.Batch) {
	counts := map[string]int{string(entry.Ignored): t.Ignored}
	for _, d := range t.Deliveries {
		counts[string(d.Disposition)]++
	}
	for _, e := range t.Changed {
		counts[measureOf(e.State)]++
		if !e.IsNew() {
			counts[measureOf(e.StoredState)]--
		}
	}
	maps.DeleteFunc(counts, func(_ string, n int) bool { return n == 0 })
	if measures := slices.Collect(maps.Keys(counts)); len(measures) > 0 {
		t.store.queue(batch, addTallies, measures, pg.Column(measures, func(m *string) int { return counts[*m] }))
	}
}
