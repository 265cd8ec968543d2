package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

// This file has how a consumer that keeps only unfinished payloads prunes an entry as it finishes.
// The entry's steps and its history stay until the next pruning, since a late result or a repeated
// signal is judged by them, and since a consumer's role may delete no row.

var dropFinished = `
	WITH k AS (SELECT * FROM unnest($2::text[], $3::bigint[], $4::text[]) AS k (request, rev, op)), ` + dropRecords("target.progress") + ` SELECT`

// spent reports that the entry has no more use for its record.
func (t *Tx) spent(e *entry.Entry) bool {
	// A rebuild that was interrupted would refuse to go on, if the payloads that it had passed were gone.
	return t.store.DropPayloads && e.State == entry.Recorded && (e.Mend == nil || e.Mend.Rebuild == 0)
}

// noteSpent returns the stored entries whose records are to go. It also returns the ids of the audit
// rows that pruning would delete and that nothing else needs, which are never written.
func (t *Tx) noteSpent() (stored []*entry.Entry, unaudited map[int64]bool) {
	if !t.store.DropPayloads {
		return nil, nil
	}
	// Pruning finds an entry's history through its audit row.
	hasHistory := map[event.Key]bool{}
	for _, row := range t.History {
		hasHistory[row.Key] = true
	}
	unaudited = make(map[int64]bool, len(t.Changed))
	for _, e := range t.Changed {
		if !t.spent(e) {
			continue
		}
		if e.Progress != nil {
			for _, cp := range e.Progress.Steps {
				cp.Sent = nil
			}
		}
		if e.IsNew() {
			// Work that never ran keeps the row that tells where it came from.
			unaudited[e.DeliveryID] = !hasHistory[e.Key] && e.Attempts > 0
		} else {
			stored = append(stored, e)
		}
	}
	t.Uses = append(t.Uses, entry.FeaturePayloads)
	return stored, unaudited
}

// queueDrops comes after all else that changes these entries.
func (t *Tx) queueDrops(ctx context.Context, batch *pgx.Batch, spent []*entry.Entry) error {
	for shard, spent := range changesByShard(t, spent, requestOfEntry) {
		if err := t.keepFields(ctx, batch, shard, pg.Column(spent, func(e **entry.Entry) int64 { return (*e).DeliveryID })); err != nil {
			return err
		}
		batch.Queue(shard.SQL(dropFinished), t.store.keyArgs(pg.Column(spent, func(e **entry.Entry) event.Key { return (*e).Key }))...)
	}
	return nil
}
