package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
)

const selectCircumstances = `
	SELECT mend IS NOT NULL, (SELECT count(*) FROM onceward.entries WHERE consumer = $1 AND request_id = $2),
		coalesce((SELECT id FROM onceward.reviews WHERE` + hasKey + `AND` + isOpen + `AND` + holdsEntry + `), 0)
	FROM onceward.entries WHERE` + hasKey

// Circumstances is what settling an entry needs to know, beyond the entry itself.
type Circumstances struct {
	RanAgain bool
	// Entries counts those of its request.
	Entries int
	// Review is the open one that it waits on, or has the id 0.
	Review ReviewAt
}

// CircumstancesOf reads them for a key that is held, so they last until the transaction ends.
func (t *Tx) CircumstancesOf(ctx context.Context, key event.Key) (c Circumstances, err error) {
	var batch pgx.Batch
	t.store.queueIn(&batch, t.shards.Of(key.RequestID), selectCircumstances, key.RequestID, key.Revision, key.Operation).Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, []any{&c.RanAgain, &c.Entries, &c.Review.ID}, func() error { return nil })
		return err
	})
	err = t.send(ctx, &batch)
	c.Review.request = key.RequestID
	return c, err
}

const (
	ofAnotherKey   = ` WHERE consumer = $1 AND destination = $5 AND (request_id, revision, operation) <> ($2, $3, $4)`
	selectHasOwner = `SELECT EXISTS (SELECT FROM onceward.entries` + ofAnotherKey + `) OR EXISTS (SELECT FROM onceward.runs` + ofAnotherKey + `)`
)

// HasDestination reports whether any run of an entry other than key's has the destination. No index serves
// it, so it reads the consumer's ledger. That is bearable, since few writes are ever settled.
func (t *Tx) HasDestination(ctx context.Context, key event.Key, destination string) (taken bool, err error) {
	if destination == "" {
		return false, nil
	}
	for i := 0; i < len(t.shards) && !taken && err == nil; i++ {
		var batch pgx.Batch
		t.store.queueIn(&batch, t.shards[i], selectHasOwner, key.RequestID, key.Revision, key.Operation, destination).QueryRow(scanInto(&taken))
		err = t.send(ctx, &batch)
	}
	return taken, err
}
