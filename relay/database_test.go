package relay_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/loop"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/relay"
)

func poolWith(t *testing.T, db *DB, change func(*pgxpool.Config)) *pgxpool.Pool {
	t.Helper()
	cfg := db.Config()
	change(cfg)
	pool, err := pgxpool.NewWithConfig(t.Context(), cfg)
	Must(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func loggingRelay(t *testing.T, pool *pgxpool.Pool, to relay.Publisher) (*relay.Relay, *Buffer) {
	t.Helper()
	log, logged := Log(t)
	r, err := relay.New(pool, to, relay.Config{PollInterval: 5 * time.Millisecond, Lease: time.Second, Logger: log})
	Must(t, err)
	return r, logged
}

// timeoutCounter is a tracer that counts the statements and batches that ran out of time.
type timeoutCounter struct {
	onListing
	atomic.Int64
}

func (c *timeoutCounter) TraceQueryStart(ctx context.Context, conn *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return c.TraceBatchStart(ctx, conn, pgx.TraceBatchStartData{})
}

func (c *timeoutCounter) TraceBatchStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceBatchStartData) context.Context {
	context.AfterFunc(ctx, func() {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			c.Add(1)
		}
	})
	return ctx
}

func TestSilentConnectionsAreDroppedTogether(t *testing.T) {
	t.Parallel()
	db, b := Database(t), &broker{}
	var (
		muter    Muter
		timeouts timeoutCounter
	)
	pool := poolWith(t, db, func(cfg *pgxpool.Config) {
		cfg.MaxConns, cfg.ConnConfig.DialFunc = 20, muter.Dial
		cfg.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
		cfg.ConnConfig.Tracer = &timeouts
	})
	// The pool would wait for the silent connections to close.
	t.Cleanup(muter.Close)
	r, logged := loggingRelay(t, pool, b)
	var open []*pgxpool.Conn
	for range 10 {
		conn, err := pool.Acquire(t.Context())
		Must(t, err)
		open = append(open, conn)
	}
	for _, conn := range open {
		conn.Release()
	}
	Go(t, r.GiveUpAfter(2*time.Second).Run)
	commit(t, db, "a1")
	awaitEmpty(t, db)

	muter.MuteOpen()
	commit(t, db, "a2")
	awaitEmpty(t, db)
	Equal(t, b.firstAppearances()["a"], []string{"a1", "a2"})
	logged.Await(t, "PostgreSQL did not answer in time")
	// Each would otherwise cost a deadline of its own.
	if n := timeouts.Load(); n > 3 {
		t.Fatalf("%d statements ran out of time; want only those that were under way together", n)
	}
}

func TestAReadOnlyDatabaseShowsInTheProbesUntilAWriterReplacesIt(t *testing.T) {
	t.Parallel()
	db, b := Database(t).Direct(), &broker{}
	var readOnly atomic.Bool
	pool := poolWith(t, db, func(cfg *pgxpool.Config) {
		// A connection stays as it began, as one to a standby does.
		cfg.BeforeConnect = func(_ context.Context, c *pgx.ConnConfig) error {
			c.RuntimeParams["default_transaction_read_only"] = fmt.Sprint(readOnly.Load())
			return nil
		}
	})
	r, logged := loggingRelay(t, pool, b)
	var monitor loop.Monitor
	is := func(want loop.State) func() bool {
		return func() bool {
			state, watched := monitor.States()[loop.Name{Loop: "relay"}]
			return watched && state == want
		}
	}
	Go(t, func(ctx context.Context) error { return r.Run(monitor.Attach(ctx)) })
	commit(t, db, "a1")
	awaitEmpty(t, db)

	readOnly.Store(true)
	pool.Reset()
	logged.Await(t, "read-only")
	commit(t, db, "a2")
	Eventually(t, "the relay is failing", is(loop.Failing))
	Equal(t, logged.Count("works again"), 0)
	// What cannot be deleted is not sent, over and over.
	Equal(t, b.received(), []string{"a1"})

	readOnly.Store(false)
	awaitEmpty(t, db)
	Eventually(t, "the relay is working", is(loop.Working))
	Equal(t, b.received(), []string{"a1", "a2"})
}

func TestRelaysSetTheirOwnIsolationLevel(t *testing.T) {
	t.Parallel()
	db, b := Database(t, `
		CREATE TABLE levels (level text, writing text);
		CREATE FUNCTION note_level() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			INSERT INTO levels VALUES (current_setting('transaction_isolation'), TG_OP || ' ' || TG_TABLE_NAME);
			RETURN NULL;
		END $$`).Direct(), &broker{}
	for _, table := range []string{"outbox", "relays", "shards"} {
		db.Do("CREATE TRIGGER note AFTER INSERT OR UPDATE OR DELETE ON onceward." + table + " EXECUTE FUNCTION note_level()")
	}
	b.answer = func(id string, _ []event.Record) (bool, error) {
		if id == "x1" {
			return false, relay.ErrRecordRefused
		}
		return true, nil
	}
	var (
		logs    []*Buffer
		running []*Running
	)
	for range 3 {
		r, logged := loggingRelay(t, poolWith(t, db, func(cfg *pgxpool.Config) {
			cfg.ConnConfig.RuntimeParams["default_transaction_isolation"] = "serializable"
		}), b)
		logs, running = append(logs, logged), append(running, Go(t, r.Run))
	}
	db.Do(fill, "t", 500)
	Eventually(t, "three relays share the keys, and only the refused event is left", func() bool {
		return db.Int("SELECT count(DISTINCT relay) FROM onceward.shards") == 3 && db.Count("onceward.outbox WHERE NOT held") == 0
	})
	for i, logged := range logs {
		Must(t, running[i].Stop())
		Equal(t, logged.Count("40001"), 0)
	}
	Equal(t, db.Strings("SELECT DISTINCT writing FROM levels WHERE level <> 'read committed'"), nil)
	Equal(t, db.Int("SELECT count(DISTINCT writing) FROM levels"), 7)
}
