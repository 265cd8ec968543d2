package relay_test

import (
	"context"
	"flag"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/outbox"
	"github.com/onceward/onceward/relay"
)

// fill enqueues $2 events on topic $1, each with a key of its own. Their ids are x1, x2 and so on.
const fill = `INSERT INTO onceward.outbox (event_time, topic, record_key, request_id, operation, event_id, type, source, content_type, producer_version)
	SELECT now(), $1, int4send(n), 'R', '', 'x' || n, '', '', '', '' FROM generate_series(1, $2) n`

// entriesRead measures a relay's work, which unlike time is the same on any machine. It closes the relay's pool.
func entriesRead(t *testing.T, db *DB, pool *pgxpool.Pool, published int) int {
	t.Helper()
	pool.Close()
	Eventually(t, "the statistics are in", func() bool {
		return db.Int("SELECT n_tup_del FROM pg_stat_user_tables WHERE relname = 'outbox'") == published
	})
	return db.Int(`SELECT (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relname = 'outbox') + seq_tup_read
		FROM pg_stat_user_tables WHERE relname = 'outbox'`)
}

func TestAPinnedSnapshotDoesNotMakeEachBatchWalkTheDeadRows(t *testing.T) {
	t.Parallel()
	db := Database(t, "ALTER TABLE onceward.outbox SET (autovacuum_enabled = false)", "ANALYZE onceward.outbox")
	pinned := db.Tx()
	_, err := pinned.Exec(t.Context(), "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM onceward.outbox")
	Must(t, err)
	db.Do(fill, "t", *backlogRows)

	pool := Connect(t, db.URL)
	running := Go(t, newRelay(t, pool, counter{}, 0).ListInPartsOf(*backlogRows/4).Run)
	sent := func(n int) {
		Eventually(t, "it is sent", func() bool { return counted.Load() >= int64(n) })
	}
	sent(*backlogRows)
	for i := range 50 {
		commit(t, db, "a1")
		sent(*backlogRows + i + 1)
	}
	Must(t, running.Stop())
	read := entriesRead(t, db, pool, *backlogRows+50)
	// Each row is listed, read and deleted. Reading the whole outbox for each part would make it 4.5 or more, and for each batch far more.
	t.Logf("%.1f entries read for each of %d rows", float64(read)/float64(*backlogRows), *backlogRows)
	Equal(t, read < 4**backlogRows, true)
}

var (
	backlogRows = flag.Int("backlog.rows", 100_000, "rows for the test of a pinned snapshot")
	counted     atomic.Int64
)

type counter struct{}

func (counter) Publish(_ context.Context, wave []event.Record) []error {
	counted.Add(int64(len(wave)))
	return make([]error, len(wave))
}

func TestALateCommitBelowAListedPartGoesBeforeItsKeysNextEvent(t *testing.T) {
	t.Parallel()
	db := Database(t)
	late := db.Tx()
	enqueue(t, late, "a1", "a2", "a3")
	commit(t, db, "b1", "b2", "b3", "b4", "b5")
	finish := sync.OnceFunc(func() {
		Must(t, late.Commit(t.Context()))
		commit(t, db, "a4")
	})
	b := &broker{before: func([]event.Record) { finish() }}
	Go(t, newRelay(t, db.Pool, b, 1).ListInPartsOf(2).Run)
	awaitEmpty(t, db)
	Equal(t, b.received(), []string{"b1", "b2", "a1", "a2", "a3", "b3", "b4", "b5", "a4"})
}

func TestEachPollDoesNotWalkTheRowsOfAnOpenTransaction(t *testing.T) {
	t.Parallel()
	const open, polls = 20_000, 30
	db, b := Database(t, "ALTER TABLE onceward.outbox SET (autovacuum_enabled = false)"), &broker{}
	_, err := db.Tx().Exec(t.Context(), fill, "t", open)
	Must(t, err)
	pool := Connect(t, db.URL)
	running := Go(t, newRelay(t, pool, b, 0).Run)
	for i := range polls {
		commit(t, db, "a1")
		Eventually(t, "it is sent", func() bool { return len(b.received()) == i+1 })
	}
	Must(t, running.Stop())
	read := entriesRead(t, db, pool, polls)
	t.Logf("%d entries read", read)
	Equal(t, read < 5*open, true)
}

func TestAListingReadsOnlySoManyRowsThatWait(t *testing.T) {
	t.Parallel()
	db, b := Database(t), &broker{}
	db.Do(fill, "t", 950)
	db.Do("UPDATE onceward.outbox SET not_before = now() + '1 day'")
	commit(t, db, "a1")
	var listings, listedBefore atomic.Int64
	b.before = func([]event.Record) { listedBefore.Store(listings.Load()) }
	pool := onListing(func() { listings.Add(1) }).pool(t, db)
	Equal(t, drain(t, newRelay(t, pool, b, 0).ListInPartsOf(100)), 1)
	Equal(t, listedBefore.Load(), 10)
}

func TestRefusalsDoNotListTheBacklogAgainEachTime(t *testing.T) {
	t.Parallel()
	db := Database(t)
	db.Do(fill, "t", 200)
	var listings, listedBefore atomic.Int64
	b := &broker{answer: func(id string, _ []event.Record) (bool, error) {
		if listedBefore.Store(listings.Load()); strings.HasSuffix(id, "5") {
			return false, relay.ErrRecordRefused
		}
		return true, nil
	}}
	pool := onListing(func() { listings.Add(1) }).pool(t, db)
	Equal(t, drain(t, newRelay(t, pool, b, 10)), 180)
	Equal(t, listedBefore.Load(), 1)
}

func TestAKeyThatIsHeldAndReleasedWithinOneListingKeepsItsOrder(t *testing.T) {
	t.Parallel()
	db := Database(t)
	commit(t, db, "a1", "b1", "c1", "a2", "d1", "e1", "a3", "f1", "g1")
	released := false
	b := &broker{answer: func(id string, _ []event.Record) (bool, error) {
		if id == "a1" && !released {
			return false, relay.ErrRecordRefused
		}
		if id == "d1" {
			released = true
			Must(t, outbox.Outbox{}.Retry(t.Context(), db.Pool, 1))
		}
		return true, nil
	}}
	Go(t, newRelay(t, db.Pool, b, 3).Run)
	awaitEmpty(t, db)
	Equal(t, b.firstAppearances()["a"], []string{"a1", "a2", "a3"})
}

func TestAReleaseIsSeenWhateverElseIsHeldMeanwhile(t *testing.T) {
	t.Parallel()
	db, b := Database(t), &broker{}
	commit(t, db, "a1", "b1", "c1", "d1", "e1")
	db.Do(`UPDATE onceward.outbox SET refusal = 'too large', held = true WHERE id IN (1, 4);
		INSERT INTO onceward.relays VALUES ('other', 'infinity', false);
		UPDATE onceward.shards SET relay = 'other' WHERE shard IN (SELECT get_byte(sha256(record_key), 0) % 64 FROM onceward.outbox WHERE id IN (2, 3))`)
	b.before = func(wave []event.Record) {
		if wave[0].Headers.EventID() == "e1" {
			Must(t, outbox.Outbox{}.Retry(t.Context(), db.Pool, 1))
			Must(t, outbox.Outbox{}.Retry(t.Context(), db.Pool, 4))
			// As many ids as before are held, and they have the same sum.
			db.Do("UPDATE onceward.outbox SET refusal = 'too large', held = true WHERE id IN (2, 3)")
			commit(t, db, "a2")
		}
	}
	Go(t, newRelay(t, db.Pool, b, 0).Run)
	Eventually(t, "a2 is sent", func() bool { return slices.Contains(b.received(), "a2") })
	Equal(t, b.firstAppearances()["a"], []string{"a1", "a2"})
}

// onListing is a tracer that runs ahead of each listing or glance.
type onListing func()

func (f onListing) TraceBatchStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceBatchStartData) context.Context {
	if slices.ContainsFunc(data.Batch.QueuedQueries, func(q *pgx.QueuedQuery) bool { return strings.Contains(q.SQL, "pg_current_snapshot") }) {
		f()
	}
	return ctx
}

func (f onListing) TraceQueryStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryStartData) context.Context {
	if strings.Contains(data.SQL, "pg_current_snapshot") {
		f()
	}
	return ctx
}
func (onListing) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData)     {}
func (onListing) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}
func (onListing) TraceBatchEnd(context.Context, *pgx.Conn, pgx.TraceBatchEndData)     {}

func (f onListing) pool(t *testing.T, db *DB) *pgxpool.Pool {
	t.Helper()
	cfg := db.Config()
	cfg.ConnConfig.Tracer = f
	pool, err := pgxpool.NewWithConfig(t.Context(), cfg)
	Must(t, err)
	t.Cleanup(pool.Close)
	return pool
}
