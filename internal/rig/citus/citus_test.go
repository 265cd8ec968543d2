//go:build citus

// Package citus_test needs a Citus cluster. docs/testing.md says how to name one.
package citus_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/cli"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/outbox"
	"github.com/onceward/onceward/transport/kafka"
)

func TestMain(m *testing.M) { Main(m) }

var distributed = []string{
	"CREATE TABLE orders (id text PRIMARY KEY)", "SELECT create_distributed_table('orders', 'id', shard_count => 4)",
	"CREATE TABLE invoices (id text)", "SELECT create_distributed_table('invoices', 'id', shard_count => 4)",
}

var ledgers = map[string]func(testing.TB, ...string) *DB{"on the coordinator": UnshardedDatabase, "in shards": ShardedDatabase}

// twoPhases fails unless a worker prepares a transaction during commit.
func twoPhases(t *testing.T, db *DB, commit func()) {
	t.Helper()
	db.Do("SELECT recover_prepared_transactions()")
	Equal(t, db.Count("pg_dist_transaction"), 0)
	commit()
	if db.Count("pg_dist_transaction") == 0 {
		t.Error("the worker committed before the coordinator did")
	}
}

func order(id string) event.Event {
	return event.Event{Topic: "orders", RequestID: id, Revision: 1, Operation: "invoice", Payload: []byte("{}")}
}

var invoice = inbox.HandlerFunc(func(ctx context.Context, tx pgx.Tx, work inbox.Work) (string, error) {
	_, err := tx.Exec(ctx, "INSERT INTO invoices VALUES ($1)", work.Key.RequestID)
	return "", err
})

func TestAWriteOnOneWorkerCommitsTogetherWithItsEventOrEntry(t *testing.T) {
	for name, database := range ledgers {
		t.Run(name, func(t *testing.T) {
			db := database(t, distributed...)
			tx := db.Tx()
			_, err := tx.Exec(t.Context(), "INSERT INTO orders VALUES ('A')")
			Must(t, err)
			Must(t, outbox.Enqueue(t.Context(), tx, order("A")))
			twoPhases(t, db, func() { Must(t, tx.Commit(t.Context())) })

			in, err := inbox.New(db.Pool, inbox.Consumer{Name: "billing"}, invoice, inbox.Config{})
			Must(t, err)
			// Some fall on the worker of their shard, and some on the other.
			for i := range 8 {
				twoPhases(t, db, func() {
					_, err := in.Deliver(t.Context(), order(fmt.Sprint("B", i)).Record())
					Must(t, err)
				})
			}
			Equal(t, db.Count("invoices"), 8)
		})
	}
}

func TestEventsOfDistributedTablesHaveOneEffect(t *testing.T) {
	for name, database := range ledgers {
		t.Run(name, func(t *testing.T) {
			db, topic := database(t, distributed...), Name("orders")
			transport := kafka.New(kafka.Config{Brokers: Broker(t).Brokers})
			defer transport.Close()
			app := onceward.New(db.Pool, transport, onceward.Config{})
			app.Consume(onceward.Consumer{Name: Name("billing"), Topics: []string{topic}}, invoice)
			for i := range 60 {
				tx, e := db.Tx(), order(fmt.Sprint("A", i))
				e.Topic = topic
				_, err := tx.Exec(t.Context(), "INSERT INTO orders VALUES ($1)", e.RequestID)
				Must(t, err)
				Must(t, app.Enqueue(t.Context(), tx, e, e))
				if i%3 == 0 {
					Must(t, tx.Rollback(t.Context()))
				} else {
					Must(t, tx.Commit(t.Context()))
				}
			}
			_, err := app.Drain(t.Context())
			Must(t, err)
			Equal(t, db.Count("orders"), 40)
			Equal(t, db.Strings("SELECT id FROM invoices ORDER BY 1"), db.Strings("SELECT id FROM orders ORDER BY 1"))
		})
	}
}

func TestAHandlersWaitOnAWorkerHasTheLockTimeout(t *testing.T) {
	db := ShardedDatabase(t, append(distributed, "INSERT INTO orders VALUES ('A')")...)
	var timeout string
	ask := inbox.HandlerFunc(func(ctx context.Context, tx pgx.Tx, _ inbox.Work) (string, error) {
		return "", tx.QueryRow(ctx, "SELECT current_setting('lock_timeout') FROM orders WHERE id = 'A'").Scan(&timeout)
	})
	in, err := inbox.New(Connect(t, db.URL+"&default_query_exec_mode=simple_protocol"), inbox.Consumer{Name: "billing"}, ask, inbox.Config{})
	Must(t, err)
	_, err = in.Deliver(t.Context(), order("A").Record())
	Must(t, err)
	Equal(t, timeout, "5s")
}

func TestConfigCheckSaysThatItCannotPlanOnDistributedTables(t *testing.T) {
	db, broker := ShardedDatabase(t, distributed...), Broker(t)
	file := WriteFile(t, fmt.Sprintf(`
database_url: %q
kafka: {brokers: [%q]}
consumers:
  - name: %s
    topics: [%s]
    handler: {type: sql, statement: "INSERT INTO invoices VALUES (@key)", lookup: "SELECT FROM invoices WHERE id = @key"}`,
		db.URL, broker.Brokers[0], Name("billing"), broker.Topic(1)))
	var out strings.Builder
	code := cli.Run(t.Context(), []string{"config", "check", "--config", file}, cli.Options{Stdout: &out, Stderr: &out})
	Contains(t, out.String(), "the distributed tables that the statement uses", "the distributed tables that the lookup uses", "Found 0 errors")
	Equal(t, code, 0)
}
