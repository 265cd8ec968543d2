//go:build scale

// Package growth_test counts the rows that each job reads and the memory that it holds, at a usual size and at ten times it.
package growth_test

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

var scale = flag.Int("growth.scale", 1, "multiplies every size")

func TestMain(m *testing.M) { Main(m) }

// rig is a database, and an app whose reads are counted.
type rig struct {
	*DB
	t        *testing.T
	pool     *pgxpool.Pool
	app      *onceward.App
	consumer onceward.Consumer
	// liveOnly counts no dead row in any index, for a job that deletes.
	liveOnly bool
}

func newRig(t *testing.T) *rig {
	t.Helper()
	return rigOn(t, Database(t))
}

func rigOn(t *testing.T, db *DB) *rig {
	t.Helper()
	r := &rig{DB: db, t: t, consumer: onceward.Consumer{Name: "c", Retry: retry.Policy{Attempts: 3, Waits: []time.Duration{time.Hour}}}}
	// Otherwise the plans would depend on when autovacuum came by.
	for _, table := range r.Strings("SELECT relname::text FROM pg_class WHERE relnamespace = 'onceward'::regnamespace AND relkind = 'r'") {
		r.Do("ALTER TABLE onceward." + table + " SET (autovacuum_enabled = false)")
	}
	cfg := r.Config()
	cfg.ConnConfig.RuntimeParams["application_name"] = "counted"
	var err error
	r.pool, err = pgxpool.NewWithConfig(context.Background(), cfg)
	Must(t, err)
	t.Cleanup(r.pool.Close)
	r.restart()
	return r
}

// restart replaces the app with one that has no consumer, and remembers nothing.
func (r *rig) restart() {
	log, _ := Log(r.t)
	r.app = onceward.New(r.pool, nil, onceward.Config{Logger: log})
}

// An answer is what a handler or a destination says to a piece of work.
type answer func(inbox.Work) error

func succeed(inbox.Work) error { return nil }
func reject(inbox.Work) error  { return retry.Reject("no") }
func fail(inbox.Work) error    { return retry.NotSent(retry.Review("ask a person")) }

// An executor registers the rig's consumer.
type executor func(*rig, answer)

var executors = map[string]executor{"call": (*rig).perform, "handler": (*rig).consume}

func (r *rig) perform(say answer) {
	r.app.Perform(r.consumer, recovery.Effect{Steps: []recovery.Step{{
		Do: func(_ context.Context, call recovery.Call) (recovery.Result, error) {
			return recovery.Result{}, say(call.Work)
		},
		Dependency: recovery.NewDependency(retry.Limits{Failures: 1 << 30}),
	}}})
}

func (r *rig) consume(say answer) {
	r.app.Consume(r.consumer, inbox.HandlerFunc(func(_ context.Context, _ pgx.Tx, work inbox.Work) (string, error) { return "", say(work) }))
}

func record(request string, revision int) event.Record {
	r := event.Event{Topic: "t", RequestID: request, Revision: int64(revision), Operation: "op", Payload: []byte("{}")}.Record()
	r.Key = []byte("one key")
	return r
}

func request(i int) event.Record  { return record(fmt.Sprint("R", i), 1) }
func revision(i int) event.Record { return record("R", i+1) }

// deliver hands the consumer n records, in batches of the given size.
func (r *rig) deliver(n, batch int, nth func(int) event.Record) {
	r.t.Helper()
	for from := 0; from < n; from += batch {
		var records []event.Record
		for i := from; i < min(from+batch, n); i++ {
			records = append(records, nth(i))
		}
		_, err := r.app.Operator("ops").Inboxes[r.consumer.Name].Deliver(r.t.Context(), records...)
		Must(r.t, err)
	}
}

// queue leaves n entries waiting, and then starts a new app.
func (r *rig) queue(n int, nth func(int) event.Record) {
	r.t.Helper()
	r.restart()
	r.perform(succeed)
	r.deliver(n, 50, nth)
	r.restart()
}

func (r *rig) drain() {
	r.t.Helper()
	_, err := r.app.Drain(r.t.Context())
	Must(r.t, err)
}

// pin opens a snapshot that lasts as long as the test, as a dump would.
func (r *rig) pin() {
	r.t.Helper()
	_, err := r.Tx().Exec(r.t.Context(), "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")
	Must(r.t, err)
}

// reads has the rows read so far, by table and index. A session reports them as it ends.
func (r *rig) reads() map[string]int {
	r.t.Helper()
	r.pool.Reset()
	Eventually(r.t, "the app's sessions have ended", func() bool {
		return r.Count("pg_stat_activity WHERE datname = current_database() AND application_name = 'counted'") == 0
	})
	// A transaction in any database of the server can keep dead rows at the front of a queue, so there only live ones count.
	// What a bitmap scan fetches is counted under the table.
	rows, _ := r.Query(r.t.Context(), `
		SELECT relname, CASE WHEN $1 AND relkind = 'i' OR relname IN ('entries_unfinished', 'entries_in_line') THEN 0 ELSE pg_stat_get_tuples_returned(oid) END
			+ CASE WHEN $1 OR relname IN ('entries_unfinished', 'entries_in_line', 'entries') THEN pg_stat_get_tuples_fetched(oid) ELSE 0 END
		FROM pg_class WHERE relnamespace = 'onceward'::regnamespace AND relname <> 'one_head_per_request'`, r.liveOnly)
	var (
		all  = map[string]int{}
		name string
		n    int
	)
	_, err := pgx.ForEachRow(rows, []any{&name, &n}, func() error {
		all[name] = n
		return nil
	})
	Must(r.t, err)
	return all
}

// cost is the rows that a job read, and where it read most of them.
type cost struct {
	rows  int
	where string
}

func (r *rig) count(job func()) (c cost) {
	r.t.Helper()
	before := r.reads()
	job()
	read := r.reads()
	for name := range read {
		read[name] -= before[name]
		c.rows += read[name]
	}
	var most []string
	for name, n := range read {
		if n > c.rows/5 {
			most = append(most, fmt.Sprint(name, " ", n))
		}
	}
	c.where = strings.Join(most, ", ")
	return c
}

// The most that a cost may grow when the size grows tenfold. A square would grow a hundredfold.
const (
	flat   = 2
	linear = 20
)

// grows runs measure at two sizes, each for a consumer of its own.
func grows(t *testing.T, name string, usual int, measure func(r *rig, n int) cost) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		n, r := usual**scale, newRig(t)
		small := measure(r, n)
		r.consumer.Name = "large"
		r.restart()
		compare(t, name, linear, n, small, measure(r, 10*n))
	})
}

func compare(t *testing.T, name string, most, n int, small, large cost) {
	t.Helper()
	t.Logf("%s: %d rows at %d, and %d at %d (%s)", name, small.rows, n, large.rows, 10*n, large.where)
	// A few rows more or less are no growth.
	if large.rows > most*small.rows+20 {
		t.Errorf("%s: the rows read grew more than %d times", name, most)
	}
}
