//go:build slow

package cli_test

import (
	"net/url"
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestALedgerIsMovedIntoShardsAndItsRolesNeedNoNewGrant(t *testing.T) {
	t.Parallel()
	s := &site{DB: UnshardedDatabase(t), Kafka: Broker(t), t: t, group: Name("group")}
	s.topic = s.Topic(2)
	asOwner := "--database-url=" + s.URL
	newRole := func() (role, flag string) {
		role = Name("role")
		s.Do("CREATE ROLE " + role + " LOGIN PASSWORD 'hunter2'")
		t.Cleanup(func() { s.Do("DROP OWNED BY " + role + "; DROP ROLE " + role) })
		address, err := url.Parse(s.URL)
		Must(t, err)
		address.User = url.UserPassword(role, "hunter2")
		return role, "--database-url=" + address.String()
	}
	// The first block lets a role run, and the second lets it prune and erase.
	grant := func(block int, role string) {
		_, access, _ := strings.Cut(fileText(t, "../docs/operations.md"), "\n## Access")
		s.Do(strings.ReplaceAll(blocksIn(access, "sql")[block], "TO app", "TO "+role))
	}
	setShards := func(n string) {
		s.configure("franz", desk)
		s.config = WriteFile(t, fileText(t, s.config)+"\nshards: "+n+"\n")
	}
	findsError := func(fault, asRole string) {
		t.Helper()
		checked := s.run("", "config", "check", asRole)
		Contains(t, checked.stdout, fault)
		Equal(t, checked.code, 2)
	}
	early, asEarly := newRole()
	grant(0, early)
	s.Do("ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC")
	s.configure("franz", desk)
	s.ok("emit", "--topic", s.topic, deskEvents)
	s.ok("run", "--drain", asEarly)
	entries := s.ok("ledger", "list", "--consumer", "desk", "--json", asEarly)

	setShards("65")
	s.run("", "status").fails(t, 2, "shards must be 1 to 64")
	setShards("2")
	s.run("", "status").fails(t, 1, "not in shards", "--move")
	s.run("", "migrate").fails(t, 1, "has rows", "migrate --move")
	s.run("", "migrate", "--dry-run").fails(t, 2, "go with --move")
	s.run("", "migrate", "--move", asEarly).fails(t, 1, "grant it CREATE")
	total := s.fields("total", "migrate", "--move", "--dry-run")[0]
	Equal(t, s.fields("shards rows total dry_run", "migrate", "--move", "--by", "ann"), []string{"2 " + total + " " + total + " false"})
	Equal(t, s.fields("shards applied", "migrate", asEarly), []string{"2 0"})

	Equal(t, s.ok("ledger", "list", "--consumer", "desk", "--json", asEarly), entries)
	s.ok("config", "check", asEarly)
	s.ok("emit", "--topic", s.topic, deskEvents, asEarly)
	s.send("new")
	s.ok("run", "--drain", asEarly)
	s.ok("review", "dismiss", "--kind", "conflict", asEarly)
	s.ok("ledger", "cancel", "--consumer", "desk", "unseen|1|queue_review", asEarly)
	s.run("", "prune", "--older-than", "0s", asEarly).fails(t, 1, "permission denied")

	// A grant on the main schema reaches the shards with the next migrate, and so does its revoking.
	late, asLate := newRole()
	grant(0, late)
	grant(1, late)
	s.Do("REVOKE SELECT ON onceward.entries FROM " + early + "; GRANT SELECT (state) ON onceward.entries TO " + early)
	s.run("", "ledger", "list", "--consumer", "desk", asLate).fails(t, 1, "permission denied for schema onceward_s0")
	findsError("lacks what its grants call for in a sharded ledger", asLate)
	s.ok("migrate", asOwner)
	s.send("newer")
	s.ok("run", "--drain", asLate)
	s.ok("erase", "--request-id", "newer", asLate)
	s.ok("prune", "--older-than", "0s", asLate)
	Equal(t, s.Strings("SELECT attname::text FROM pg_attribute WHERE attrelid = 'onceward_s1.entries'::regclass AND has_column_privilege($1::text, attrelid, attnum, 'SELECT')", early), []string{"state"})

	setShards("4")
	for _, args := range [][]string{{"migrate"}, {"migrate", "--check"}, {"run", "--drain"}, {"relay", "--drain"}, {"status"}, {"review", "list"}, {"pause", "--consumer", "desk"}} {
		s.run("", args...).fails(t, 1, "shards is set to 4, but the ledger has 2")
	}
	findsError("shards is set to 4, but the ledger has 2", asOwner)
}

func TestAnInterruptedMoveSaysToRunItAgain(t *testing.T) {
	t.Parallel()
	s := &site{DB: UnshardedDatabase(t), Kafka: Broker(t), t: t, group: Name("group")}
	s.topic = s.Topic(1)
	s.configure("franz", desk)
	s.run("", "ledger", "show", "R1|1|queue_review").fails(t, 1, "not found, since the ledger is empty")
	s.ok("emit", "--topic", s.topic, deskEvents)
	s.ok("run", "--drain")
	s.config = WriteFile(t, fileText(t, s.config)+"\nshards: 2\n")
	// The move stands still at its end, where it drops the old tables.
	s.Do(`CREATE FUNCTION public.stand() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(60); END';
		CREATE EVENT TRIGGER stand ON ddl_command_start WHEN TAG IN ('DROP TABLE') EXECUTE FUNCTION public.stand()`)
	const standing = "pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"
	running, logged := s.background("migrate", "--move")
	Eventually(t, "the move is at its end", func() bool { return s.Count(standing) == 1 })
	if running.Stop() == nil {
		t.Error("the interrupted move succeeded")
	}
	logged.Await(t, "interrupted before it was done; the ledger may be closed until you run `onceward migrate --move` again")
	s.Do("SELECT pg_terminate_backend(pid) FROM " + standing)
	s.Do("DROP EVENT TRIGGER stand")
	s.ok("migrate", "--move")
}
