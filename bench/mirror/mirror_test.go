//go:build debezium && unix

package mirror_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

var seed = flag.Uint64("mirror.seed", 1, "the seed of the random changes")

const (
	// The random changes keep to the keys below this one.
	randomKeys = 80
	// A row with this many bytes of notes has them stored out of line.
	large = 4000

	newRow = `INSERT INTO customers VALUES ($1::bigint, 'n' || $2::int, ($2 - 5000) / 100.0, date '1960-01-01' + $2, timestamp '2020-01-01' + $2 * interval '1.000001 s',
		ARRAY['t' || $2, repeat('t', $3::int)], $2 || repeat('x', $3)) ON CONFLICT DO NOTHING`
	moveRow = `UPDATE customers SET id = $2 WHERE id = $1 AND NOT EXISTS (SELECT FROM customers WHERE id = $2)`
	signal  = `INSERT INTO signals VALUES ($1, 'execute-snapshot', json_build_object('type', $1::text, 'data-collections', ARRAY['public.customers']))`
	reads   = `onceward.entries WHERE event_type = 'snapshot'`
)

// change commits n transactions of a few random changes each.
func (r *rig) change(random *rand.Rand, n int) {
	r.t.Helper()
	for range n {
		tx, err := r.source.Begin(r.t.Context())
		r.must(err)
		for range 1 + random.IntN(4) {
			id, value, size := random.IntN(randomKeys), random.IntN(10000), random.IntN(2)*large
			switch random.IntN(8) {
			case 0, 1:
				_, err = tx.Exec(r.t.Context(), newRow, id, value, size)
			case 2, 3:
				_, err = tx.Exec(r.t.Context(), `UPDATE customers SET balance = balance + $2::int / 100.0, name = nullif($2 % 5, 0) WHERE id = $1`, id, value)
			case 4:
				_, err = tx.Exec(r.t.Context(), `UPDATE customers SET notes = nullif($2::int % 5, 0) || repeat('y', $3) WHERE id = $1`, id, value, size)
			case 5, 6:
				// A row that moves with a large value needs a mend, and has its own part of the test.
				_, err = tx.Exec(r.t.Context(), moveRow+` AND length(concat(notes, tags)) < 100`, id, random.IntN(randomKeys))
			default:
				_, err = tx.Exec(r.t.Context(), `DELETE FROM customers WHERE id = $1`, id)
			}
			r.must(err)
		}
		r.must(tx.Commit(r.t.Context()))
	}
}

// holdOpen writes a row in a transaction that stays open while during runs.
func (r *rig) holdOpen(id int, during func()) {
	r.t.Helper()
	tx, err := r.source.Begin(r.t.Context())
	r.must(err)
	defer func() { _ = tx.Rollback(r.t.Context()) }()
	_, err = tx.Exec(r.t.Context(), `UPDATE customers SET name = 'held open' WHERE id = $1`, id)
	r.must(err)
	during()
	r.must(tx.Commit(r.t.Context()))
}

func (r *rig) expect(from string, holds func(n int) bool) {
	r.t.Helper()
	if n := r.count(from); !holds(n) {
		r.t.Fatalf("there are %d of %s\n%s", n, from, r.onceward("review", "list"))
	}
}

func some(n int) bool { return n > 0 }
func none(n int) bool { return n == 0 }

// The tables are compared after each part, since a later snapshot would hide what an earlier part got wrong.
func TestARealConnectorMirrorsATable(t *testing.T) {
	r, random := newRig(t), rand.New(rand.NewPCG(*seed, 0))
	const heldFirst, heldSecond, moved = randomKeys, randomKeys + 1, randomKeys + 2
	r.do(r.source, `ALTER TABLE customers ALTER notes SET STORAGE EXTERNAL, ALTER tags SET STORAGE EXTERNAL;
		CREATE TABLE signals (id text PRIMARY KEY, type text, data text); CREATE PUBLICATION dbz_publication FOR ALL TABLES`)
	// Without the page's setting, an interval would arrive a million times too long.
	const addInterval = `ALTER TABLE customers ADD grace interval DEFAULT '1 month -3 days 1.5 seconds'`
	r.do(r.source, addInterval)
	r.do(r.mirror, addInterval)
	for id := randomKeys / 2; id <= moved; id++ {
		r.do(r.source, newRow, id, id, large)
	}
	// Making a slot waits for open transactions, so only a connector that has one can snapshot across them.
	r.do(r.source, `SELECT pg_create_logical_replication_slot('debezium', 'pgoutput')`)
	r.consume()
	r.holdOpen(heldFirst, func() {
		r.do(r.source, newRow, 0, 0, 0)
		r.startConnector()
		r.awaitEqual("after the snapshot")
	})
	r.change(random, 150)
	r.awaitEqual("after the first changes")
	belowItsSnapshot := func(id int) string {
		return fmt.Sprintf(`onceward.places WHERE request_id = '%d' AND place #>> '{change,kind}' = 'update' AND (place #> '{change,lsn}')::bigint < revision`, id)
	}
	r.expect(belowItsSnapshot(heldFirst), some)

	r.flushOffsets()
	r.change(random, 150)
	r.awaitEqual("before the connector is killed")
	r.connect.Stop()
	r.change(random, 50)
	r.startConnector()
	r.change(random, 50)
	r.awaitEqual("after its restart")
	r.expect(`onceward.deliveries WHERE disposition = 'DUPLICATE_SKIPPED'`, func(n int) bool { return n > 100 })
	r.expect(`onceward.entries WHERE event_type = 'update' AND position('notes' IN convert_from(decoded, 'UTF8')) = 0`, some)
	r.expect(`onceward.reviews`, none)

	r.do(r.source, moveRow, moved, moved+1)
	r.await("the moved row is in review", func() bool { return r.count(`onceward.reviews WHERE reason LIKE 'it lacks large values%'`) == 1 })
	r.holdOpen(heldSecond, func() {
		r.change(random, 20)
		r.do(r.source, signal, "blocking")
		r.change(random, 100)
		r.awaitEqual("after the second snapshot")
	})
	r.onceward("review", "retry", "--consumer", "customers")
	r.awaitEqual("after the transaction that was open across it")
	r.expect(belowItsSnapshot(heldSecond), some)

	r.do(r.source, signal, "incremental")
	r.change(random, 150)
	r.await("the incremental snapshot has reached the last row", func() bool { return r.count(fmt.Sprintf("%s AND request_id = '%d'", reads, moved+1)) == 2 })
	r.awaitEqual("after an incremental snapshot")

	r.await("every record is consumed", func() bool { return r.command("verify", "--all").Run() == nil })
	entries := r.count("onceward.entries")
	if said := r.onceward("replay", "--consumer", "customers"); !strings.Contains(said, "DUPLICATE_SKIPPED") {
		t.Fatal(said)
	}
	r.expect("onceward.entries", func(n int) bool { return n == entries })
	r.awaitEqual("after a replay")
	r.expect(`onceward.reviews WHERE kind <> 'invalid' OR closed_at IS NULL OR reason NOT LIKE 'it lacks large values%'`, none)
}
