package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
)

// This file has the two signs that the database may have lost commits: it holds less than this
// process remembers, or it is no longer the server that was trusted.

// An entry that is older than the horizon may be gone without any loss.
const selectCallKept = `
	SELECT CASE WHEN coalesce(max(fence), 0) >= $5 THEN true ELSE EXISTS (SELECT true FROM onceward.features WHERE consumer = $1 AND horizon > $6) END
	FROM onceward.entries WHERE` + hasKey

var (
	// ErrLost reports that the database no longer holds what it once committed.
	ErrLost = errors.New("the database lost commits")

	errLostCall = fmt.Errorf("%w, and with them a call", ErrLost)
)

// Memory is what a running consumer knows that the database committed.
type Memory struct {
	mu      sync.Mutex
	reached map[Partition]reach
	// calls has one for each of the latest transactions that leased a write, which ran side by side.
	calls []leasedCall
	// clock is the database's time when it was last read, in microseconds.
	clock  atomic.Int64
	shards shardWatch
}

type leasedCall struct {
	key          event.Key
	shard, fence int
	// noted is by this process's clock, and at by the database's.
	noted, at time.Time
}

// reach only ever grows, unless commits are lost.
type reach struct {
	rewinds int
	next    int64
}

func (r reach) before(other reach) bool {
	return r.rewinds < other.rewinds || r.rewinds == other.rewinds && r.next < other.next
}

// Clear is for the start of a run, since the ledger may have been repaired after the last one.
func (m *Memory) Clear() {
	m.shards.mu.Lock()
	m.shards.soundAt, m.shards.covered = time.Time{}, nil
	m.shards.mu.Unlock()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reached, m.calls = nil, nil
}

// called notes a committed lease, under which a write is about to be sent. Its transaction checked
// the shard's calls that were noted before it began. Commits are lost from the end, so it now stands for those.
func (m *Memory) called(shard int, key event.Key, fence int, began time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls = slices.DeleteFunc(m.calls, func(c leasedCall) bool { return c.shard == shard && c.noted.Before(began) })
	m.calls = append(m.calls, leasedCall{key, shard, fence, time.Now(), time.UnixMicro(m.clock.Load())})
}

func (m *Memory) learn(p Partition, at reach) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.reached == nil {
		m.reached = map[Partition]reach{}
	}
	if m.reached[p].before(at) {
		m.reached[p] = at
	}
}

// lostCallError names the call of an [errLostCall].
type lostCallError struct{ call leasedCall }

func (e lostCallError) Error() string {
	return fmt.Sprintf("%v that was made for %s", errLostCall, e.call.key)
}

func (lostCallError) Unwrap() error { return errLostCall }

func (t *Tx) queueCallKept(batch *pgx.Batch, c leasedCall) {
	key := c.key
	t.store.queueIn(batch, t.shards.Of(key.RequestID), selectCallKept, key.RequestID, key.Revision, key.Operation, c.fence, c.at).QueryRow(func(row pgx.Row) error {
		var kept bool
		if err := row.Scan(&kept); err != nil || kept {
			return err
		}
		return lostCallError{c}
	})
}

// confirmLost looks again for a call that a shard did not show, once it has the request's head. Citus confirms a commit
// although a worker crashed before finishing it. That worker shows nothing of it for up to a minute, and keeps its locks.
func (s *Store) confirmLost(ctx context.Context, lost lostCallError) error {
	if shards, err := s.Shards(ctx); !shards.Sharded() {
		return cmp.Or[error](err, lost)
	}
	t, err := s.open(ctx, func(t *Tx) error {
		var batch pgx.Batch
		request := lost.call.key.RequestID
		s.queueIn(&batch, t.shards.Of(request), lockHeads(givenRequests, waitForLocked), []string{request})
		t.queueCallKept(&batch, lost.call)
		return t.send(ctx, &batch)
	})
	if err == nil {
		t.Rollback(ctx)
	}
	return err
}

// queueRecall makes the batch fail with [ErrLost] if the database holds less than is remembered now.
// From the same rows it learns whether records that are in doubt have yet to be read.
func (t *Tx) queueRecall(batch *pgx.Batch, keys []event.Key) {
	s, m := t.store, &t.store.Memory
	m.mu.Lock()
	known, calls := maps.Clone(m.reached), slices.Clone(m.calls)
	m.mu.Unlock()
	for _, c := range t.callsToCheck(calls, keys) {
		t.queueCallKept(batch, c)
	}
	s.queue(batch, selectPositions).Query(func(rows pgx.Rows) error {
		stored := map[Partition]Position{}
		err := s.scanPositions(rows, stored)
		for p, at := range known {
			if err == nil && stored[p].reach().before(at) {
				err = lostPosition(p, at.next)
			}
		}
		for _, at := range stored {
			t.Doubts.Rereading = t.Doubts.Rereading || at.Rereading()
		}
		return err
	})
}

const (
	// A promotion or a recovery to a point in time begins a timeline. A dump is loaded into another
	// cluster, database or table, or at least by another transaction, whose id the caller appends.
	thisServer = `concat_ws('/', (pg_control_system()).system_identifier, left(pg_walfile_name(pg_current_wal_lsn()), 8),
		(SELECT oid FROM pg_database WHERE datname = current_database()), 'onceward.entries'::regclass::oid) || '/'`
	// No row that names a server is ever updated, so its xmin changes only when it is loaded anew.
	// A repair by a program that does not watch the server names none, and the next check trusts what it finds.
	selectSameServer = `
		SELECT (
			SELECT server = ` + thisServer + ` || xmin::text FROM onceward.pauses
			WHERE consumer = $1 AND (server IS NOT NULL OR restored_at IS NOT NULL) ORDER BY id DESC LIMIT 1)`
	trustServer = `
		INSERT INTO onceward.pauses (consumer, paused_by, note, resumed_at, resumed_by, server)
		VALUES ($1, $2, $3, statement_timestamp(), $2, ` + thisServer + ` || pg_current_xact_id()::xid::text)`
)

var (
	// ErrServerChanged reports that the ledger is not where it was last trusted.
	ErrServerChanged = errors.New("the database is on another server or timeline, or was loaded anew, and may have forgotten calls")
	errServerUnknown = errors.New("the ledger does not yet name its server")
)

// CheckServer fails with [ErrServerChanged], and begins no pause. A standby has no timeline to compare, and passes.
func (s *Store) CheckServer(ctx context.Context) error {
	if !s.HoldOnFailover {
		return nil
	}
	var batch pgx.Batch
	pg.QueueWritable(&batch)
	s.queueServerCheck(&batch)
	if err := pg.Send(ctx, s.Pool, &batch); !errors.Is(err, errServerUnknown) && !errors.Is(err, pg.ErrReadOnly) {
		return err
	}
	return nil
}

// queueServerCheck makes the batch fail unless the ledger is still where it was last trusted.
func (s *Store) queueServerCheck(batch *pgx.Batch) {
	if !s.HoldOnFailover {
		return
	}
	s.queue(batch, selectSameServer).QueryRow(func(row pgx.Row) error {
		var same *bool
		switch err := row.Scan(&same); {
		case err != nil:
			return err
		case same == nil:
			return errServerUnknown
		case !*same:
			return ErrServerChanged
		}
		return nil
	})
}

func (s *Store) queueTrustServer(batch *pgx.Batch, by, note string) {
	if s.HoldOnFailover {
		s.queue(batch, trustServer, by, note)
	}
}
