package console_test

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/console"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// watchedDesk is a desk whose sessions can be told from the test's own.
func watchedDesk(t *testing.T, db *DB, tracer pgx.QueryTracer) *desk {
	t.Helper()
	cfg := db.Config()
	cfg.ConnConfig.RuntimeParams["application_name"], cfg.ConnConfig.Tracer = "console", tracer
	pool, err := pgxpool.NewWithConfig(t.Context(), cfg)
	Must(t, err)
	t.Cleanup(pool.Close)
	return deskThrough(t, db, pool, console.Config{})
}

// deadlines counts the statements that have none.
type deadlines struct{ statements, endless atomic.Int64 }

func (d *deadlines) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	d.statements.Add(1)
	if _, has := ctx.Deadline(); !has {
		d.endless.Add(1)
	}
	return ctx
}

func (*deadlines) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func TestEveryStatementOfAPageOrAFormHasADeadline(t *testing.T) {
	onEveryForm(t, console.Config{}, func(prepared *desk, _ *Proxy, f form) {
		var seen deadlines
		d := watchedDesk(prepared.t, prepared.DB, &seen)
		for _, page := range append([]string{f.target}, pages...) {
			d.send(d.request(page))
		}
		d.post(f.target, f.fields...).is(http.StatusSeeOther)
		Equal(d.t, seen.statements.Load() > 0, true)
		Equal(d.t, seen.endless.Load(), 0)
	})
}

// crowdedDesk has n entries in review, n queued and n rejected revisions of a request each, and n discarded events.
func crowdedDesk(t *testing.T, n int) *desk {
	t.Helper()
	db := UnshardedDatabase(t)
	db.Do(`INSERT INTO onceward.entries (request_id, revision, state, outcome, commit_state, delivery_id, turn, attempts, consumer, operation, destination, reason, event_id, fingerprint, digest, topic)
		SELECT e.*, 0, i, 1, 'billing', 'pay', '', '', '', '', '', '' FROM generate_series(1, $1::int) i, LATERAL (VALUES
			('R' || i, 1, 'NEEDS_REVIEW', NULL, 'UNKNOWN'), ('queued', i, 'PENDING', NULL, NULL), ('rejected', i, 'RECORDED', 'REJECTED', NULL)) e`, n)
	db.Do(`INSERT INTO onceward.reviews (request_id, revision, operation, consumer, kind, reason, event_id, consumer_version, topic)
		SELECT 'R' || i, 1, 'pay', 'billing', 'unknown', 'no reply', '', '', '' FROM generate_series(1, $1::int) i`, n)
	db.Do(`INSERT INTO onceward.discards (id, event_time, enqueued_at, topic, record_key, request_id, operation, event_id, type, source, content_type, producer_version, held, discarded_by, note)
		SELECT i, now(), now(), 'orders', '', '', '', '', '', '', '', '', false, '', '' FROM generate_series(1, $1::int) i`, n)
	db.Do("ANALYZE")
	return watchedDesk(t, db, nil)
}

func (d *desk) rowsRead(page string) int { return d.rowsReadBy(func() { d.get(page) }) }

// rowsReadBy counts what the console reads of the tables and their indexes. A session reports that as it ends.
func (d *desk) rowsReadBy(use func()) int {
	d.t.Helper()
	total := func() int {
		d.app.Operator("").Pool.Reset()
		Eventually(d.t, "the console's sessions have ended", func() bool {
			return d.Count("pg_stat_activity WHERE datname = current_database() AND application_name = 'console'") == 0
		})
		return d.Int("SELECT sum(pg_stat_get_tuples_returned(oid)) FROM pg_class WHERE relnamespace = 'onceward'::regnamespace")
	}
	before := total()
	use()
	return total() - before
}

func TestAPageReadsNoMoreThanItsJobNeeds(t *testing.T) {
	t.Parallel()
	usual, large := crowdedDesk(t, 1000), crowdedDesk(t, 10_000)
	// A page that sums or searches the open work, or a request's revisions, may read all of it a few times.
	const flat, linear = 2, 11
	for page, most := range map[string]int{
		"/": linear, "/?range=30d": linear, "/reviews": linear, "/entries": linear, "/entries?only=unknown": linear, "/entries?only=overdue": linear,
		"/search?q=rejected": linear, entryAddress("billing", key("rejected", 7)): linear,
		"/group?id=7": linear, "/search?q=nothing": linear, "/mend?do=cancel&consumer=billing&key=R7%7C1%7Cpay": flat,
		"/reviews?after=1": flat, "/review?id=7": flat, "/outbox?discarded=1": flat,
		"/search?q=R7": flat, "/search?q=queued": flat,
		entryAddress("billing", key("R7", 1)): flat, entryAddress("billing", key("queued", 7)): flat,
	} {
		few, many := usual.rowsRead(page), large.rowsRead(page)
		t.Logf("%-60s %8d %8d", page, few, many)
		if few == 0 || few > 20*1000 || many > most*few {
			t.Errorf("%s read %d rows, and %d with ten times the work", page, few, many)
		}
	}

	// A decision reads its own reviews, however many others are open.
	const group = 100
	large.failEntries("order", group, "'no rate'")
	page := large.preview(10_001, "retry")
	read := large.rowsReadBy(func() {
		large.post(page, "choice", "start", "note", "mended").is(http.StatusSeeOther)
		large.ended(page).says("Decided 100 of 100")
	})
	t.Logf("a decision for %d reviews read %d rows", group, read)
	if read < group || read > 20*group {
		t.Errorf("a decision for %d reviews read %d rows", group, read)
	}
}
