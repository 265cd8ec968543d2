package relay

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/pg"
)

// renewals is how often a lease is renewed within its length.
const renewals = 6

const (
	// Relays take turns at this, so that each sees what the last one took.
	lockBuckets = `SELECT pg_advisory_xact_lock(hashtextextended('shards ' || $1, 0))`
	dropDead    = `DELETE FROM onceward.relays WHERE expires_at < clock_timestamp()`
	joinRelays  = `
		INSERT INTO onceward.relays (id, expires_at, stays, stalled, keeps_log) VALUES ($1, clock_timestamp() + $2::interval, $3, $4, $5)
		ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at, stalled = excluded.stalled`
	// A relay keeps what it has, up to a fair share, and fills that from what nobody holds.
	// Only those with the fewest stalled topics have one, since the others' trouble may be their own.
	// A drain does not count toward the split, and takes all that is free.
	takeShare = `
		WITH fittest AS (
			SELECT id FROM onceward.relays
			WHERE stays AND cardinality(stalled) = (SELECT min(cardinality(stalled)) FROM onceward.relays WHERE stays)
		), share AS (
			SELECT shard FROM onceward.shards
			WHERE relay = $1 OR relay IS NULL
			ORDER BY relay NULLS LAST, shard
			LIMIT CASE WHEN $1 IN (TABLE fittest) THEN (SELECT ceil((SELECT count(*) FROM onceward.shards)::numeric / count(*))::int FROM fittest) WHEN $2 THEN 0 END
		), changed AS (
			UPDATE onceward.shards SET relay = CASE WHEN shard IN (TABLE share) THEN $1 END
			WHERE (relay IS NOT DISTINCT FROM $1) <> (shard IN (TABLE share))
			RETURNING shard
		)
		SELECT ARRAY(SELECT shard FROM share ORDER BY shard), EXISTS (TABLE changed)`
	extendLease = `UPDATE onceward.relays SET expires_at = clock_timestamp() + $2::interval WHERE id = $1`
	leaveRelays = `DELETE FROM onceward.relays WHERE id = $1`
)

// renew keeps the session's lease, and moves its share toward a fair one. It runs between
// passes, so a bucket is never handed over with its events in flight.
func (s *session) renew(ctx context.Context) error {
	if time.Since(s.renewed) < s.lease/renewals {
		return nil
	}
	if err := s.awaitSettled(ctx); err != nil {
		return err
	}
	var (
		batch   pgx.Batch
		buckets []int32
		changed bool
	)
	batch.Queue(lockBuckets, s.schema.Name())
	// In this order, a lease that ran out unnoticed costs neither its buckets nor what was listed in them.
	batch.Queue(s.schema.SQL(joinRelays), s.id, s.lease, s.stays, s.lastingStalls(), s.keepsLog())
	batch.Queue(s.schema.SQL(dropDead))
	batch.Queue(s.schema.SQL(takeShare), s.id, s.stays).QueryRow(func(row pgx.Row) error { return row.Scan(&buckets, &changed) })
	began := time.Now()
	if err := s.transact(ctx, pg.Patience, &batch); err != nil {
		return err
	}
	s.renewed = began
	s.mu.Lock()
	s.benched = len(buckets) == 0
	s.mu.Unlock()
	if changed || !slices.Equal(buckets, s.buckets) {
		s.buckets = buckets
		s.forget()
	}
	return nil
}

// keepingLease extends the lease for as long as slow takes. Relays that lost theirs during each long
// listing would take each other's buckets, and list again after every batch.
func (s *session) keepingLease(ctx context.Context, slow func() error) error {
	var extending sync.WaitGroup
	defer extending.Wait()
	meanwhile, stop := context.WithCancel(ctx)
	defer stop()
	extending.Go(func() {
		for loop.Sleep(meanwhile, s.lease/renewals) {
			var batch pgx.Batch
			batch.Queue(s.schema.SQL(extendLease), s.id, s.lease)
			// A failure shows at the next renewal.
			_ = s.transact(ctx, pg.Patience, &batch)
		}
	})
	return slow()
}

// resign frees the session's buckets at once. If it fails, its lease runs out.
func (s *session) resign(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	var batch pgx.Batch
	batch.Queue(lockBuckets, s.schema.Name())
	batch.Queue(s.schema.SQL(leaveRelays), s.id)
	_ = s.transact(ctx, pg.Patience, &batch)
}
