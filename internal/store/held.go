package store

import (
	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
)

// It has each entry with its progress, and whether its request has no other. Most have none, and then nothing is around it to load.
const selectHeld = `
	SELECT e.*, late.*, (SELECT count(*) = 1 FROM (SELECT FROM onceward.entries WHERE consumer = $1 AND request_id = k.request ORDER BY operation, revision LIMIT 2) own)` +
	forEachKey + `(SELECT ` + entryColumns + `, progress` + entryOfK + `) e, ` + lateOfK

// queueHeld loads the keys' entries if their requests are held, and an outside effect's with their
// progress. Once the batch is sent, alone has the keys whose entry is its request's only one.
func (t *Tx) queueHeld(batch *pgx.Batch, keys []event.Key) (alone map[event.Key]bool) {
	alone = make(map[event.Key]bool, len(keys))
	t.queueForKeys(batch, selectHeld, keys, func(rows pgx.Rows) error {
		var (
			p    storedProgress
			only bool
		)
		for rows.Next() {
			e, err := scanEntry(rows, &p.steps, &p.succeeded, &p.accepted, &only)
			if err != nil {
				return err
			}
			if t.loaded[e.Key] || t.Queues[e.Key.RequestID] == nil {
				continue
			}
			t.add(e)
			alone[e.Key] = only
			if t.store.Outside || p.steps != nil && t.shards.Sharded() {
				if err := p.giveTo(e); err != nil {
					return err
				}
			}
		}
		return rows.Err()
	})
	return alone
}
