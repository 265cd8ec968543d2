package store

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

// lockTimeout bounds each wait for a lock, ours or a handler's.
const lockTimeout = entry.LockTimeout

const (
	// mark is "once" in ASCII. A shared advisory lock on it and a number of seconds shows other
	// sessions that a transaction is the ledger's, and what its limit is.
	mark = `1869505381`

	// setLimits takes the limit in seconds, and the lock timeout in milliseconds.
	setLimits = `
		SELECT pg_advisory_xact_lock_shared(` + mark + `, $1::int), set_config('lock_timeout', $2::bigint::text, true),
			set_config('statement_timeout', $1::int::text || 's', true), set_config('idle_in_transaction_session_timeout', $1::int::text || 's', true),
			` + pg.SetDurable + `, ` + savePlan + `, ` + setPinned

	// Citus cannot make a generic plan for a shard's statements.
	setPinned = pg.SetPinned + `, CASE WHEN NOT ` + pg.OnCitus + ` THEN ` + pg.SetGeneric + ` END`
	pinPlan   = `SELECT ` + setPinned
	// unpinPlan gives handlers the planner as savePlan found it.
	savePlan = `set_config('ledger.enable_seqscan', current_setting('enable_seqscan'), true), set_config('ledger.jit', current_setting('jit'), true),
		set_config('ledger.plan_cache_mode', current_setting('plan_cache_mode'), true)`
	unpinPlan = `SELECT set_config('enable_seqscan', current_setting('ledger.enable_seqscan'), true), set_config('jit', current_setting('ledger.jit'), true),
		set_config('plan_cache_mode', current_setting('ledger.plan_cache_mode'), true)`

	// At a stricter level, locking a head that has just changed would fail.
	beginLook = `BEGIN ISOLATION LEVEL READ COMMITTED`
	// Locks that are given up at once need not reach the disk.
	tuneLook = pinPlan + `, ` + pg.SetUnsorted + `, set_config('synchronous_commit', 'off', true)`

	// Neither timeout ends a session whose client stopped in the middle of sending or reading.
	endStalled = `
		SELECT pg_terminate_backend(pid) FROM pg_stat_activity a
		WHERE datname = current_database() AND usename = current_user AND state = 'active' AND wait_event_type = 'Client'
			AND query_start < now() - interval '5 seconds' AND query_start < now() - interval '1 second' * (
				SELECT max(objid::bigint) FROM pg_locks WHERE pid = a.pid AND locktype = 'advisory' AND classid = ` + mark + ` AND objsubid = 2)`
)

// begin returns a batch that begins a durable transaction, in which the server frees the locks of a process that froze.
func (s *Store) begin() *pgx.Batch {
	var batch pgx.Batch
	batch.BeginTx(pgx.TxOptions{IsoLevel: pgx.ReadCommitted})
	batch.Queue(setLimits, int((s.Patience+lockTimeout+2*time.Second-1)/time.Second), lockTimeout.Milliseconds())
	return &batch
}

// setOnWorkers reaches Citus's workers, which set_config does not. They need no pinned plans, since they plan each statement
// anew. Their commits are durable whatever their settings are, since a watermark has them prepared first.
// Outside a block, Citus would send them all that came in one string with a SET, which in the simple protocol is the whole batch.
var setOnWorkers = `DO $$ BEGIN
	SET LOCAL citus.propagate_set_commands = 'local';
	SET LOCAL lock_timeout = ` + strconv.FormatInt(lockTimeout.Milliseconds(), 10) + `;
	SET LOCAL jit = off;
	SET LOCAL citus.propagate_set_commands TO DEFAULT;
END $$`

// errDryRun rolls a transaction back, when all that it does has succeeded.
var errDryRun = errors.New("it was a dry run")

// Write runs a change that a person ordered in a durable transaction, and commits it unless change
// fails or dryRun is set. It may take as long as it needs, since a person watches it.
func (s *Store) Write(ctx context.Context, dryRun bool, change func(pgx.Tx) error) error {
	err := pg.Durably(ctx, s.Pool, func(tx pgx.Tx) error {
		if err := change(tx); err != nil || !dryRun {
			return err
		}
		return errDryRun
	})
	if errors.Is(err, errDryRun) {
		return nil
	}
	return s.Schema.Explain(err)
}

// send runs a batch of short writes in a durable transaction.
func (s *Store) send(ctx context.Context, batch *pgx.Batch) error {
	// The layout is read first, since the transaction may take the pool's last connection.
	if _, err := s.Shards(ctx); err != nil {
		return err
	}
	return pg.Within(ctx, s.Pool, pg.Patience, func(ctx context.Context) error {
		return s.Write(ctx, false, func(tx pgx.Tx) error { return s.sendOn(ctx, tx, batch) })
	})
}

// EndStalled ends this role's ledger transactions that are past their limit in a way that the
// server does not notice. It returns how many.
func (s *Store) EndStalled(ctx context.Context) (ended int, err error) {
	var batch pgx.Batch
	batch.Queue(endStalled).Exec(countInto(&ended))
	err = pg.Send(ctx, s.Pool, &batch)
	return ended, err
}

// open begins a durable transaction, and has load fill in its snapshot.
func (s *Store) open(ctx context.Context, load func(*Tx) error) (*Tx, error) {
	return s.openWith(ctx, s.begin(), load)
}

// openWith is [Store.open] for a transaction that this batch begins. That goes out with load's first [Tx.send].
func (s *Store) openWith(ctx context.Context, begin *pgx.Batch, load func(*Tx) error) (*Tx, error) {
	shards, err := s.Shards(ctx)
	if err != nil {
		return nil, err
	}
	if shards.Sharded() {
		begin.Queue(setOnWorkers)
	}
	t := s.newTx(nil, shards)
	t.begin = begin
	if err := load(t); err != nil {
		t.Rollback(ctx)
		return nil, s.Schema.Explain(err)
	}
	return t, nil
}

// send runs a batch of the ledger's own statements, in one round trip.
func (t *Tx) send(ctx context.Context, batch *pgx.Batch) error {
	if batch.Len() == 0 {
		return nil
	}
	t.named = t.shards.NamedIn(batch, t.named)
	return t.reach(ctx, func(ctx context.Context) error { return t.sendNow(ctx, batch) })
}

func (t *Tx) sendNow(ctx context.Context, batch *pgx.Batch) error {
	switch {
	case t.db == nil:
		t.begin.QueuedQueries = append(t.begin.QueuedQueries, batch.QueuedQueries...)
		db, err := pg.Begin(ctx, t.store.Pool, t.begin)
		if err == nil {
			t.db = db
		}
		return err
	case t.guarded && !t.lent:
		batch = beforeHandlers(batch)
	}
	return t.db.SendBatch(ctx, batch).Close()
}

// change commits a short transaction that holds no request.
func (s *Store) change(ctx context.Context, change func(context.Context, *Tx) error) error {
	return pg.Within(ctx, s.Pool, pg.Patience, func(ctx context.Context) error {
		t, err := s.open(ctx, func(t *Tx) error { return change(ctx, t) })
		if err != nil {
			return err
		}
		defer t.Rollback(ctx)
		return t.Commit(ctx)
	})
}

// collect runs one query whose $1 is the consumer in a shard, as [Store.look] does.
func collect[T any](ctx context.Context, s *Store, shard pg.Shard, query string, args ...any) (all []T, err error) {
	err = s.look(ctx, func(batch *pgx.Batch) {
		s.queueIn(batch, shard, query, args...).Query(pg.CollectInto(&all, pgx.RowToStructByPos[T]))
	})
	return all, err
}

// collectAll is [collect] for every shard, one after another.
func collectAll[T any](ctx context.Context, s *Store, query string, args ...any) (all []T, err error) {
	err = s.eachShard(ctx, func(shard pg.Shard) error {
		own, err := collect[T](ctx, s, shard, query, args...)
		all = append(all, own...)
		return err
	})
	return all, err
}

// look runs statements that change nothing, in one round trip and with a deadline.
func (s *Store) look(ctx context.Context, queue func(*pgx.Batch)) error {
	var batch pgx.Batch
	batch.Queue(beginLook)
	batch.Queue(tuneLook)
	pg.QueueWritable(&batch)
	queue(&batch)
	batch.Queue(`COMMIT`)
	return s.read(ctx, &batch)
}
