package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/pg"
)

// This file has how a shard is seen to have parted from the main schema, by those who write nothing there.

const (
	ofConsumers      = ` WHERE ($1::text[] IS NULL OR consumer = ANY ($1))`
	selectMainMarks  = `SELECT consumer, slot, mark FROM onceward.shard_watermarks` + ofConsumers + ` AND shard = $2`
	selectShardMarks = `SELECT consumer, slot, mark FROM onceward.watermarks` + ofConsumers
	limitLockWait    = `SET LOCAL lock_timeout = '2s'`

	// A running consumer waits only this long for a shard, since the others have work to do.
	shardPatience = 3 * time.Second
	// One who may not write believes a difference that has lasted for about this long.
	differenceWait = time.Second
)

// ErrGap stops a consumer that needs a repair. Package offsets explains it.
var ErrGap = errors.New("the group is ahead of the ledger")

// partedError is an [ErrLost] that needs no more explaining, and so an [ErrGap] too.
type partedError struct {
	consumer string
	shard    int
}

func (e partedError) Error() string {
	return fmt.Sprintf("shard %d and the main schema no longer have the same commits of consumer %s, so a node of the database has lost some. "+
		"Stop the consumer everywhere, and run `onceward restored --consumer %[2]s`, or `--requests %[2]s` if it takes synchronous requests", e.shard, e.consumer)
}

func (partedError) Is(target error) bool { return target == ErrLost || target == ErrGap }

// session is a pool, or a transaction of the caller's.
type session interface {
	Begin(context.Context) (pgx.Tx, error)
	SendBatch(context.Context, *pgx.Batch) pgx.BatchResults
}

// slot names one of a shard's watermarks, and copies has its two marks.
type (
	slot struct {
		consumer string
		number   int
	}
	copies struct{ main, shard int64 }
)

// differences returns the watermarks whose copies are not equal. With nil for consumers, it reads those of all.
func differences(ctx context.Context, db session, shard pg.Shard, consumers []string) (map[slot]copies, error) {
	var (
		batch pgx.Batch
		all   = map[slot]copies{}
	)
	read := func(inMain bool) func(pgx.Rows) error {
		return func(rows pgx.Rows) error {
			at, mark := slot{}, int64(0)
			_, err := pgx.ForEachRow(rows, []any{&at.consumer, &at.number, &mark}, func() error {
				if inMain {
					all[at] = copies{main: mark}
				} else {
					all[at] = copies{all[at].main, mark}
				}
				return nil
			})
			return err
		}
	}
	batch.Queue(shard.SQL(selectMainMarks), consumers, shard.Number).Query(read(true))
	batch.Queue(shard.SQL(selectShardMarks), consumers).Query(read(false))
	err := db.SendBatch(ctx, &batch).Close()
	maps.DeleteFunc(all, func(_ slot, c copies) bool { return c.main == c.shard })
	return all, err
}

// partedIn returns the shard's watermarks that show a loss. A commit under way makes the copies differ too, but nothing
// commits on a loss. So a difference counts only if it stays the same, and if an attempt to raise the watermark fails.
func partedIn(ctx context.Context, db session, shard pg.Shard, consumers []string) (parted map[slot]copies, err error) {
	parted, err = differences(ctx, db, shard, consumers)
	for wait := 2 * time.Millisecond; err == nil && len(parted) > 0 && wait < differenceWait; wait *= 4 {
		loop.Sleep(ctx, wait)
		var now map[slot]copies
		if now, err = differences(ctx, db, shard, consumers); err != nil {
			break
		}
		maps.DeleteFunc(parted, func(at slot, was copies) bool { return now[at] != was })
		if err = dropRaisable(ctx, db, shard, parted); !mayNotWrite(err) {
			break
		}
		err = nil
	}
	if err != nil {
		return nil, fmt.Errorf("comparing shard %d with the main schema: %w", shard.Number, err)
	}
	return parted, nil
}

// mayNotWrite reports the error of a role without the grant, or of a standby.
func mayNotWrite(err error) bool { return pg.Code(err) == "42501" || pg.Code(err) == "25006" }

// dropRaisable raises each watermark, which waits for a commit under way, and rolls that back.
func dropRaisable(ctx context.Context, db session, shard pg.Shard, suspects map[slot]copies) error {
	for at := range suspects {
		tx, err := db.Begin(ctx)
		if err != nil {
			return err
		}
		var batch pgx.Batch
		batch.Queue(limitLockWait)
		batch.Queue(shard.SQL(raiseWatermark), at.consumer, shard.Number, at.number)
		err = tx.SendBatch(ctx, &batch).Close()
		pg.Rollback(ctx, tx)
		switch {
		case err == nil, pg.IsRace(err):
			delete(suspects, at)
		case pg.Code(err) != "OW001":
			return err
		}
	}
	return nil
}

// Parted returns an [ErrGap] for each of the consumers, or else of all, that has a shard which has parted from the main schema.
// It goes on after a shard that does not answer, and then fails as well.
func Parted(ctx context.Context, pool *pgxpool.Pool, schema pg.Schema, consumers ...string) (gaps map[string]error, err error) {
	shards, err := schema.Shards(ctx, pool)
	if !shards.Sharded() {
		return nil, err
	}
	gaps = map[string]error{}
	for _, shard := range slices.Backward(shards) {
		var parted map[slot]copies
		failed := shards.Health(pool).Reach(ctx, pg.Shards{shard}, func(ctx context.Context) (err error) {
			limited, cancel := context.WithTimeout(ctx, shardPatience)
			defer cancel()
			parted, err = partedIn(limited, pool, shard, consumers)
			return err
		})
		// A shard that is down must not hide another failure.
		err = cmp.Or(pg.UnlessDown(failed), pg.UnlessDown(err), failed, err)
		for at := range parted {
			gaps[at.consumer] = partedError{at.consumer, shard.Number}
		}
	}
	return gaps, err
}

// CheckParted fails with [ErrGap] if one of the consumer's shards has parted, and in another way if one does not answer.
func (s *Store) CheckParted(ctx context.Context) error {
	gaps, err := Parted(ctx, s.Pool, s.Schema, s.Consumer)
	return cmp.Or(gaps[s.Consumer], err)
}

// checkPartedFor is [Store.CheckParted] for the shards of some requests. A caller's commit checks only its own watermark.
func (s *Store) checkPartedFor(ctx context.Context, db session, shards pg.Shards, requests []string) error {
	if !shards.Sharded() {
		return nil
	}
	for _, shard := range shards.Having(requests...) {
		switch parted, err := partedIn(ctx, db, shard, []string{s.Consumer}); {
		case err != nil:
			return err
		case len(parted) > 0:
			return partedError{s.Consumer, shard.Number}
		}
	}
	return nil
}

// shardWatch is what a running consumer remembers of its last look at the shards.
type shardWatch struct {
	mu sync.Mutex
	// soundAt is when every shard was last seen not to have parted.
	soundAt time.Time
	// covered has the positions that each shard was last given.
	covered map[int]map[Partition]Position
}

var partedChecks = loop.Rounds[sharers, *Store, error]{Every: patrolGather, Read: checkPartedOfEach}

func checkPartedOfEach(ctx context.Context, stores []*Store) (map[*Store]error, error) {
	gaps, _ := Parted(ctx, stores[0].Pool, stores[0].Schema, pg.Column(stores, func(s **Store) string { return (*s).Consumer })...)
	all := map[*Store]error{}
	for _, s := range stores {
		all[s] = gaps[s.Consumer]
	}
	return all, nil
}

// watchShards is the part of [Store.CheckFit] that concerns shards. That may come with every batch, so it leaves most of this to the patrol.
// A shard that does not answer has lost nothing that is known, and the work that needs it reports it.
func (s *Store) watchShards(ctx context.Context) error {
	shards, err := s.Shards(ctx)
	if !shards.Sharded() {
		return err
	}
	w := &s.Memory.shards
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.soundAt) < patrolEvery {
		return nil
	}
	if err := s.CheckParted(ctx); errors.Is(err, ErrGap) {
		return err
	}
	positions, err := s.Positions(ctx)
	if err == nil {
		err = s.cover(ctx, shards, positions)
	}
	// A consumer that has yet to store its floors checks again when it has.
	if err == nil && len(positions) > 0 {
		w.soundAt = time.Now()
	}
	return err
}

// patrolShards is the part of [Store.Patrol] that concerns shards. It takes the positions that the patrol has read.
func (s *Store) patrolShards(ctx context.Context, positions map[Partition]Position) error {
	shards, err := s.Shards(ctx)
	if !shards.Sharded() {
		return err
	}
	gap, err := partedChecks.Ask(ctx, s.sharers(), s)
	w := &s.Memory.shards
	w.mu.Lock()
	defer w.mu.Unlock()
	w.soundAt = time.Time{}
	if err = cmp.Or(gap, err); err == nil {
		err = s.cover(ctx, shards, positions)
	}
	if err == nil {
		w.soundAt = time.Now()
	}
	return s.PauseIfLost(ctx, err)
}

// No two of a request's entries that may run again can share a turn. So those just before the higher revision move up
// by one too, as far as the first free turn. Any others keep their order among the entries of other requests.
const moveBeforeHigher = `
	UPDATE onceward.entries e SET turn = least(e.turn, higher.turn) - 1
	FROM (SELECT min(turn) AS turn FROM onceward.entries
		WHERE (consumer, request_id, operation) = ($1, $2, $4) AND revision > $3 AND coalesce(outcome, 'SUCCEEDED') = 'SUCCEEDED') higher,
		LATERAL (SELECT turn - 1 AS turn FROM onceward.entries WHERE (consumer, request_id) = ($1, $2) AND turn <= higher.turn
			EXCEPT SELECT turn FROM onceward.entries WHERE (consumer, request_id) = ($1, $2) ORDER BY turn DESC LIMIT 1) free
	WHERE (e.consumer, e.request_id) = ($1, $2) AND higher.turn < (SELECT turn FROM onceward.entries WHERE` + hasKey + `)
		AND (e.turn > free.turn AND e.turn < higher.turn OR (e.revision, e.operation) = ($3, $4))`

// queueFound must follow the entries' updates, which write their turns.
func (t *Tx) queueFound(batch *pgx.Batch) {
	for _, key := range t.Found {
		t.store.queueIn(batch, t.changing(key.RequestID), moveBeforeHigher, key.RequestID, key.Revision, key.Operation)
	}
}
