package testenv

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/migrations"
)

// shardsVar gives the ledgers of [Database] and [ClockedDatabase] that many shards.
const shardsVar = "ONCEWARD_TEST_SHARDS"

func shardsToTest() int {
	n, _ := strconv.Atoi(os.Getenv(shardsVar))
	return max(n, 1)
}

var (
	migratedWhole         = sync.OnceValues(func() (string, error) { return newTemplate(false, 1) })
	migratedWholeOnClock  = sync.OnceValues(func() (string, error) { return newTemplate(true, 1) })
	migratedInFour        = sync.OnceValues(func() (string, error) { return newTemplate(false, 4) })
	migratedInFourOnClock = sync.OnceValues(func() (string, error) { return newTemplate(true, 4) })
)

// UnshardedDatabase is [Database] for a test of what shards do not have, such as lines.
func UnshardedDatabase(t testing.TB, setup ...string) *DB {
	t.Helper()
	if shardsToTest() == 1 {
		return Database(t, setup...)
	}
	return copyOf(t, migratedWhole).setUp(setup)
}

// ClockedUnshardedDatabase is [ClockedDatabase] for such a test.
func ClockedUnshardedDatabase(t testing.TB, setup ...string) *DB {
	t.Helper()
	if shardsToTest() == 1 {
		return ClockedDatabase(t, setup...)
	}
	return copyOf(t, migratedWholeOnClock).WithClock().setUp(setup)
}

// ShardedDatabase is [Database] with a ledger in four shards.
func ShardedDatabase(t testing.TB, setup ...string) *DB {
	t.Helper()
	return copyOf(t, migratedInFour).setUp(setup)
}

// ClockedShardedDatabase is [ClockedDatabase] with a ledger in four shards.
func ClockedShardedDatabase(t testing.TB, setup ...string) *DB {
	t.Helper()
	return copyOf(t, migratedInFourOnClock).WithClock().setUp(setup)
}

// migrate also gives a sharded ledger the schema whole, whose views show each table's rows in all shards.
func migrate(ctx context.Context, pool *pgxpool.Pool, shards int) error {
	if _, err := migrations.Up(ctx, pool, migrations.Config{Shards: shards}); err != nil || shards == 1 {
		return err
	}
	script := "CREATE SCHEMA whole;"
	for _, table := range pg.ShardTables() {
		parts := pg.Column(pg.Schema("").InShards(shards), func(s *pg.Shard) string { return s.SQL("SELECT * FROM onceward." + table) })
		script += "CREATE VIEW whole." + table + " AS " + strings.Join(parts, " UNION ALL ") + ";"
	}
	_, err := pool.Exec(ctx, script)
	return err
}

var shardTable = regexp.MustCompile(`onceward\.(` + strings.Join(pg.ShardTables(), "|") + `)\b`)

var (
	insertInto    = regexp.MustCompile(`INSERT INTO ` + shardTable.String())
	changesGrants = regexp.MustCompile(`(GRANT|REVOKE) [^;]*\bonceward\b`)
)

// Shards returns those of the ledger in the default schema.
func (db *DB) Shards() pg.Shards {
	db.t.Helper()
	shards, err := pg.Schema("").Shards(context.Background(), db.Pool)
	Must(db.t, err)
	return shards
}

// shardsFor returns nil unless the statement names a table that is in several shards.
func (db *DB) shardsFor(statement string) pg.Shards {
	if !shardTable.MatchString(statement) || !db.hasWhole() {
		return nil
	}
	return db.Shards()
}

func (db *DB) hasWhole() bool { return db.Count("pg_namespace WHERE nspname = 'whole'") > 0 }

// copyGrants migrates after a script that grants or revokes, as the owner of a sharded ledger must.
func (db *DB) copyGrants(script string) {
	db.t.Helper()
	if changesGrants.MatchString(script) && db.hasWhole() {
		_, err := migrations.Up(context.Background(), db.Pool, migrations.Config{})
		Must(db.t, err)
	}
}

// Whole has a query read all of the ledger's shards. [DB.Int], [DB.Count] and [DB.Strings] do that by themselves.
func (db *DB) Whole(query string) string {
	if db.shardsFor(query) == nil {
		return query
	}
	return shardTable.ReplaceAllString(query, "whole.$1")
}

// statement matches one of a script's, with any semicolons in its quotes.
var statement = regexp.MustCompile(`(?s)(?:\$\$.*?\$\$|'[^']*'|[^;])+`)

// forEachShard returns a script's statements, with a copy for each shard of those that name a shard's table.
// An INSERT runs once, into the first shard.
func (db *DB) forEachShard(script string) (all []string) {
	shards := db.shardsFor(script)
	if shards == nil {
		return []string{script}
	}
	for _, one := range statement.FindAllString(script, -1) {
		switch {
		case changesGrants.MatchString(one):
			all = append(all, one)
		case insertInto.MatchString(one):
			all = append(all, shardTable.ReplaceAllString(insertInto.ReplaceAllStringFunc(one, shards[0].SQL), "whole.$1"))
		case shardTable.MatchString(one):
			all = append(all, pg.Column(shards, func(s *pg.Shard) string { return s.SQL(one) })...)
		default:
			all = append(all, one)
		}
	}
	return all
}

// sendHome moves the rows that a script has put in the first shard to their requests' own.
func (db *DB) sendHome(script string) {
	db.t.Helper()
	shards := db.shardsFor(script)
	for _, match := range insertInto.FindAllStringSubmatch(script, -1) {
		table := "onceward." + match[1]
		if shards == nil || slices.Contains([]string{"tallies", "unpruned", "retention"}, match[1]) {
			continue
		}
		keyed := " WHERE request_id IS NOT NULL"
		if match[1] == "reviews" || match[1] == "deliveries" {
			keyed = " WHERE revision IS NOT NULL"
		}
		requests := db.Strings(shards[0].SQL("SELECT DISTINCT request_id FROM " + table + keyed))
		for shard, own := range pg.ByShard(shards, requests, func(id *string) string { return *id }) {
			if shard.Number > 0 {
				rows := shards[0].SQL(" FROM " + table + keyed + " AND request_id = ANY ($1)")
				db.Do(shard.SQL("INSERT INTO "+table+" SELECT *")+rows+" ON CONFLICT DO NOTHING", own)
				db.Do("DELETE"+rows, own)
			}
		}
	}
}

// Everywhere has a script without parameters run in all of the ledger's shards. [DB.Do] does that by itself.
func (db *DB) Everywhere(script string) string { return strings.Join(db.forEachShard(script), ";") }

// For points a statement at the shard of one request.
func (db *DB) For(requestID, statement string) string {
	return db.Shards().Of(requestID).SQL(statement)
}

// Tables returns the ledger's, with their schemas, in the main schema and in every shard. It leaves out those that are named.
func (db *DB) Tables(except ...string) []string {
	db.t.Helper()
	return db.Strings(`SELECT schemaname || '.' || tablename FROM pg_tables
		WHERE schemaname ~ '^onceward(_s[0-9]+)?$' AND tablename <> ALL (coalesce($1::text[], '{}')) ORDER BY tablename, schemaname`, except)
}

// RequestIn returns the nth of the ids R0, R1 and so on that falls in a shard.
func (db *DB) RequestIn(shard, nth int) string {
	for i, shards := 0, db.Shards(); ; i++ {
		id := "R" + strconv.Itoa(i)
		if shards.Of(id).Number != shard {
			continue
		}
		if nth == 0 {
			return id
		}
		nth--
	}
}
