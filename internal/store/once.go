package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/entry"
)

// ErrInProgress turns a request away while another transaction works on its first copy.
var ErrInProgress = errors.New("the first request with this key is still being handled")

// An insert cannot pass over a head that is not yet committed, so an advisory lock shows the first copy.
// Copies of a finished request only read, and may wait for one another.
const tryRequest = `
	SELECT pg_try_advisory_xact_lock(hashtextextended($5, 0)) OR EXISTS (SELECT FROM onceward.entries WHERE` + hasKey + `)`

// ClaimOnce is [Store.Claim] for a synchronous request. It fails with [ErrInProgress] where that would wait.
func (s *Store) ClaimOnce(ctx context.Context, d *entry.Delivery) (*Tx, error) {
	return s.open(ctx, func(t *Tx) error {
		var (
			batch pgx.Batch
			free  bool
		)
		s.queueIn(&batch, t.shards.Of(d.RequestID), tryRequest, d.Key.RequestID, d.Key.Revision, d.Key.Operation, "once "+s.name()+" "+d.Key.String()).QueryRow(scanInto(&free))
		if err := t.send(ctx, &batch); err != nil {
			return err
		}
		if !free {
			return ErrInProgress
		}
		return t.claim(ctx, []*entry.Delivery{d}, false)
	})
}
