//go:build slow

package migrations_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/onceward/onceward/internal/base/pg"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/migrations"
)

// It has rows in every table, of two consumers, with each case that chooses a shard. The highest ids have been pruned.
const fillEveryTable = `
	CREATE TEMP TABLE k ON COMMIT DROP AS SELECT n, 'c' || n % 2 AS consumer, 'R' || n AS request FROM generate_series(1, 12) n;
	INSERT INTO onceward.heads SELECT consumer, request FROM k UNION ALL VALUES ('c0', E'\001line'), ('c1', E'\002line');
	INSERT INTO onceward.ages SELECT now(), now(), consumer, request_id FROM onceward.heads;
	INSERT INTO onceward.entries (consumer, request_id, revision, operation, state, outcome, line, payload, delivery_id, turn, attempts, destination, reason, event_id, fingerprint, digest, topic)
	SELECT consumer, request, 1, 'op', CASE WHEN n > 4 THEN 'RECORDED' ELSE 'PENDING' END, CASE WHEN n > 4 THEN 'SUCCEEDED' END,
		CASE WHEN n > 9 THEN E'\001line' END, convert_to(repeat(md5(request), 500), 'UTF8'), n, n, 0, '', '', '', '', '', '' FROM k;
	INSERT INTO onceward.deliveries (id, consumer, request_id, revision, operation, disposition, event_id, topic, producer_version, consumer_version)
	SELECT nextval('onceward.delivery_ids'), consumer, nullif(request, 'R3'), 1, 'op', CASE n % 3 WHEN 0 THEN 'INVALID' ELSE 'NEW' END, '', '', '', '' FROM k;
	INSERT INTO onceward.unpruned SELECT id, now(), consumer FROM onceward.deliveries UNION ALL VALUES (99, now(), 'c0');
	INSERT INTO onceward.history (consumer, request_id, revision, operation, duration, number, kind, step, failure_class, repeat_safety, commit_state, risk, state, reason, decided_by)
	SELECT consumer, request, 1, 'op', '1s', 1, 'attempt', '', '', '', '', '', '', '', '' FROM k;
	INSERT INTO onceward.runs (consumer, request_id, revision, operation, ended_at, run, outcome, destination, reason) SELECT consumer, request, 1, 'op', now(), 1, '', '', '' FROM k;
	INSERT INTO onceward.places SELECT 1, n, n, n, n < 5, consumer, request, 'op', '\x00ff', '{}' FROM k;
	INSERT INTO onceward.reviews (consumer, request_id, revision, operation, kind, reason, event_id, consumer_version, topic)
	SELECT consumer, request, 1, 'op', CASE n % 3 WHEN 0 THEN 'invalid' ELSE 'conflict' END, '', '', '', '' FROM k UNION ALL VALUES ('c0', NULL, NULL::int, NULL, 'gap', '', '', '', '');
	INSERT INTO onceward.tallies SELECT date_trunc('minute', now()), 1, delivery_id, consumer, CASE state WHEN 'PENDING' THEN 'UNFINISHED' ELSE state END FROM onceward.entries;
	INSERT INTO onceward.retention VALUES (5, now(), 'c0', 'R4');
	INSERT INTO onceward.positions (consumer, topic, record_partition, first_offset, next_offset, rewinds, topic_id) VALUES ('reader', 't', 3, 0, 70, 2, 'id');
	SELECT setval('onceward.reviews_id_seq', 500), setval('onceward.history_id_seq', 900)`

// rowsOfShards returns each table's rows in a sharded ledger, after the number of their shard.
func rowsOfShards(db *DB, shards pg.Shards, table string) (all []string) {
	for _, s := range shards {
		all = append(all, db.Strings(s.SQL(fmt.Sprintf("SELECT '%d ' || to_jsonb(t)::text FROM onceward.%s t", s.Number, table)))...)
	}
	slices.Sort(all)
	return all
}

func wantedInShards(db *DB, shards pg.Shards) map[string][]string {
	const audit = "CASE disposition WHEN 'INVALID' THEN '' ELSE request_id END"
	wanted := map[string][]string{}
	for table, from := range map[string]string{
		"heads":      "request_id || ' ' || to_jsonb(t) FROM onceward.heads t WHERE request_id ~ '^R'",
		"ages":       "request_id || ' ' || to_jsonb(t) FROM onceward.ages t WHERE request_id ~ '^R'",
		"entries":    `request_id || ' ' || (to_jsonb(t) || '{"line": null}') FROM onceward.entries t`,
		"deliveries": audit + " || ' ' || to_jsonb(t) FROM onceward.deliveries t",
		"unpruned":   audit + " || ' ' || to_jsonb(t) FROM onceward.unpruned t JOIN onceward.deliveries ON id = delivery_id",
		"history":    "request_id || ' ' || to_jsonb(t) FROM onceward.history t",
		"runs":       "request_id || ' ' || to_jsonb(t) FROM onceward.runs t",
		"places":     "request_id || ' ' || to_jsonb(t) FROM onceward.places t",
		"reviews":    "CASE kind WHEN 'conflict' THEN request_id ELSE '' END || ' ' || to_jsonb(t) FROM onceward.reviews t",
	} {
		for _, row := range db.Strings("SELECT " + from) {
			request, content, _ := strings.Cut(row, " ")
			wanted[table] = append(wanted[table], fmt.Sprint(shards.Of(request).Number, " ", content))
		}
		slices.Sort(wanted[table])
	}
	wanted["retention"] = db.Strings("SELECT n || ' ' || to_jsonb(t) FROM onceward.retention t, generate_series(0, $1::int) n ORDER BY n", len(shards)-1)
	return wanted
}

func TestAMoveThatIsInterruptedAfterEachStepPutsEveryRowInItsShard(t *testing.T) {
	t.Parallel()
	db, shards := UnshardedDatabase(t, fillEveryTable), pg.Schema("").InShards(2)
	wanted := wantedInShards(db, shards)
	Equal(t, len(wanted), len(pg.ShardTables())-1)

	var (
		runs int
		last migrations.Moved
	)
	for ; ; runs++ {
		ctx, interrupt := context.WithCancel(t.Context())
		steps := 0
		_, err := migrations.MoveInPages(ctx, db.Pool, inTwo, migrations.Moving{By: "ann", Note: "grown", Progress: func(now migrations.Moved) {
			if steps++; steps > runs || now.Rows > last.Rows {
				last = now
				interrupt()
			}
		}}, 8)
		interrupt()
		if !errors.Is(err, context.Canceled) {
			Must(t, err)
			break
		}
		if runs == 0 || runs == 6 {
			refusesAllButEnqueueing(t, db)
		}
	}
	// The ledger is closed, two shards are made, the rows are counted, and 21 pages are copied.
	Equal(t, runs, 25)
	Equal(t, last, migrations.Moved{Shards: 2, Rows: 122, Total: 122})
	for table, rows := range wanted {
		Equal(t, rowsOfShards(db, shards, table), rows)
	}
	for _, s := range shards {
		counted := db.Strings(s.SQL(`SELECT concat_ws(' ', consumer, replace(state, 'PENDING', 'UNFINISHED'), count(*)) FROM onceward.entries GROUP BY consumer, state ORDER BY 1`))
		Equal(t, db.Strings(s.SQL(`SELECT concat_ws(' ', consumer, measure, sum(n)) FROM onceward.tallies GROUP BY consumer, measure HAVING sum(n) <> 0 ORDER BY 1`)), counted)
		Equal(t, db.Strings(s.SQL(`SELECT c::text FROM onceward.covered c`)), []string{"(70,3,2,reader,t,id)"})
		marks := db.Strings(s.SQL(`SELECT consumer || ' ' || mark FROM onceward.watermarks WHERE mark > 900 ORDER BY 1`))
		Equal(t, db.Strings(`SELECT consumer || ' ' || mark FROM onceward.shard_watermarks WHERE shard = $1 ORDER BY 1`, s.Number), marks)
		Equal(t, len(marks), 3)
	}
	Equal(t, db.Int("SELECT nextval('onceward.review_ids')"), 501)
	Equal(t, db.Strings("SELECT consumer || ' ' || written_at FROM onceward.accepted_logs ORDER BY 1"), []string{"c0 4", "c1 3"})
	Equal(t, db.Strings("SELECT sharded_by || ' ' || note FROM onceward.layout"), []string{"ann grown"})
	Equal(t, db.Count("pg_class WHERE relname ~ '^unsharded_|^move_'"), 0)
	db.Do("UPDATE onceward.positions SET next_offset = 71")

	again, err := migrations.Move(t.Context(), db.Pool, inTwo, migrations.Moving{})
	Must(t, err)
	Equal(t, again, migrations.Moved{Shards: 2})
}

func refusesAllButEnqueueing(t *testing.T, db *DB) {
	t.Helper()
	ctx := t.Context()
	for _, err := range []error{
		errorOf(pg.Schema("").Shards(ctx, db.Pool)), errorOf(migrations.Up(ctx, db.Pool, inTwo)), errorOf(migrations.Check(ctx, db.Pool, migrations.Config{})),
		errorOf(db.Exec(ctx, "SELECT FROM onceward.entries WHERE consumer = 'c0'")), errorOf(db.Exec(ctx, "DELETE FROM onceward.history")),
		errorOf(db.Exec(ctx, "UPDATE onceward.positions SET next_offset = 99")),
		errorOf(db.Exec(ctx, "INSERT INTO onceward.erasures (request_id, consumer, erased_by, note) VALUES ('R1', '', '', '')")),
	} {
		Fails(t, err, "being moved into shards")
	}
	Fails(t, errorOf(migrations.Later{"09999_x.sql": ""}.Up(ctx, db.Pool, inTwo)), "finish it with the program that began it")
	Must(t, pg.Schema("").CheckShards(ctx, db.Pool, 2))
	Fails(t, pg.Schema("").CheckShards(ctx, db.Pool, 3), "the ledger has 2")
	db.Do("SELECT onceward.enqueue('t', 'R1', 1, 'op', '{}')")
}

func TestTheOldRowsStayUntilTheShardsHaveThemAll(t *testing.T) {
	t.Parallel()
	db, shards := UnshardedDatabase(t, fillEveryTable), pg.Schema("").InShards(2)
	wanted := wantedInShards(db, shards)
	_, err := migrations.Move(t.Context(), db.Pool, inTwo, migrations.Moving{Progress: func(now migrations.Moved) {
		if now.Rows > 0 && now.Rows == now.Total {
			db.Do("TRUNCATE onceward_s1.runs")
		}
	}})
	Fails(t, err, "rows of runs, and should have 12", "run the move again")
	Equal(t, db.Count("onceward.unsharded_runs"), 12)

	left, err := migrations.Move(t.Context(), db.Pool, migrations.Config{}, migrations.Moving{DryRun: true})
	Must(t, err)
	Equal(t, left.Total-left.Rows, 12)
	Must(t, errorOf(migrations.Move(t.Context(), db.Pool, migrations.Config{}, migrations.Moving{})))
	Equal(t, rowsOfShards(db, shards, "runs"), wanted["runs"])
}
