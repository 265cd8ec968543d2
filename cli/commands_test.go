package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestBadUsageExitsWithTwo(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		"ledgr":                          "did you mean ledger?",
		"ledger lost":                    `unknown command "lost"`,
		"run --dran":                     "unknown flag: --dran (see `onceward run --help`)",
		"migrate now":                    `unknown command "now"`,
		"migrate":                        "no database is set",
		"migrate --schema a.b":           `schema "a.b"`,
		"migrate --config /no/such/file": "no such file",
		"migrate --log-level loud":       "--log-level",
		"emit":                           `"topic" not set`,
		"emit --topic a/b":               "not a Kafka topic name",
		"emit --topic t /no/such/file":   "no such file",
		"relay":                          "no Kafka brokers are set",
		"relay --brokers localhost":      "host:port",
		"relay --driver sarama":          "franz or watermill",
		"consume":                        "no consumers are configured",
		"ledger show R1":                 "request_id|revision|operation",
		"ledger list --state done":       "NEEDS_REVIEW",
		"review show one":                "not a review's id",
		"review list --kind odd":         "conflict",
		"deliveries --limit -1":          "--limit",
	} {
		run(t, "", strings.Fields(args)...).fails(t, 2, want)
	}
}

func TestPasswordsStayOutOfErrors(t *testing.T) {
	t.Parallel()
	for url, code := range map[string]int{
		"postgres://me:hunter2@" + DeadAddress(t) + "/shop": 1,
		"postgres://me:hunter2#x@127.0.0.1:port/shop":       2,
		"postgres://me:x@hunter2@127.0.0.1/shop":            2,
		"postgres://127.0.0.1:1/hunter2@127.0.0.1/shop":     2,
		"password='hunter2":                                 2,
	} {
		o := run(t, "", "migrate", "--database-url", url)
		o.fails(t, code, "onceward: ")
		Equal(t, strings.Contains(o.stderr, "hunter2"), false)
	}
}

func TestFlagsBeatTheEnvironmentWhichBeatsTheFile(t *testing.T) {
	db := EmptyDatabase(t)
	t.Chdir(t.TempDir())
	t.Setenv("ONCEWARD_CONFIG", WriteFile(t, "schema: from_file\ndatabase_url: broken"))
	t.Setenv("DATABASE_URL", db.URL)
	Contains(t, run(t, "", "migrate").stdout, "Schema from_file is at version")

	t.Setenv("DATABASE_URL", "broken")
	t.Setenv("ONCEWARD_DATABASE_URL", db.URL)
	t.Setenv("ONCEWARD_SCHEMA", "from_env")
	Contains(t, run(t, "", "migrate").stdout, "from_env")

	t.Setenv("ONCEWARD_DATABASE_URL", "broken")
	Contains(t, run(t, "", "migrate", "--schema", "from_flag", "--database-url", db.URL, "--json").stdout, `{"schema":"from_flag",`)
}

func TestTheDefaultFileIsNotTakenForAbsentWhenAFileThatItNamesIs(t *testing.T) {
	t.Chdir(t.TempDir())
	Must(t, os.WriteFile("onceward.yaml", []byte("version: ${file:unmounted}"), 0o600))
	run(t, "", "run", "--drain").fails(t, 2, "onceward.yaml: line 1: open unmounted")
}

func TestEveryCommandOnAMissingSchemaNamesMigrate(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "handler: reviewqueue")
	s.Do("DROP SCHEMA onceward CASCADE")
	for _, args := range []string{"emit --topic t", "relay", "consume", "run --drain", "deliveries", "ledger list", "ledger show R|1|op", "review list", "review show 1"} {
		s.run("", strings.Fields(args)...).fails(t, 1, "run `onceward migrate`")
	}
}

func TestEmitIsAllOrNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "handler: reviewqueue")
	var good strings.Builder
	for i := range 2500 {
		_, _ = fmt.Fprintf(&good, `{"request_id": %d, "revision": 1}`+"\n", i)
	}
	s.run(good.String()+"{oops\n", "emit", "--topic", "t").fails(t, 2, "nothing was enqueued: standard input, line 2501:")
	s.run(good.String()+`{"request_id": " "}`+"\n{oops", "emit", "--topic", "t", "-").fails(t, 2, "line 2501: request_id is blank")
	Equal(t, s.Count("onceward.outbox"), 0)

	Equal(t, s.pipe(good.String(), "emit", "--topic", "t", "--operation", "bill", "--json"), `{"topic":"t","enqueued":2500}`+"\n")
	Equal(t, s.Count(`(SELECT request_id, operation, row_number() OVER (ORDER BY id) AS n FROM onceward.outbox) o
		WHERE request_id::int = n - 1 AND operation = 'bill'`), 2500)
}

func TestAFailingStatementIsParkedShownAndPickedUp(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "handler: {type: sql, statement: 'INSERT INTO invoices VALUES (@key) RETURNING key'}\nretry: {waits: [1h]}")
	s.pipe(`{"request_id": "R1", "revision": 1}`+"\n"+`{"request_id": "R1", "revision": 2}`, "emit", "--topic", s.topic)
	Equal(t, s.ok("relay", "--drain"), "Published 2 events.\n")
	s.ok("consume", "--drain")
	Equal(t, s.fields("key attempts", "ledger", "list", "--state", "pending"), []string{"R1|1|queue_review 1", "R1|2|queue_review 0"})
	Contains(t, s.ok("ledger", "show", "R1|1|queue_review"), "PENDING", "UNDERWAY: a worker looks at it next at", `relation "invoices" does not exist`, "History\n")
	Contains(t, s.ok("ledger", "show", "R1|2|queue_review"), "after the request's earlier entries")

	s.Do("CREATE TABLE invoices (key text); UPDATE onceward.entries SET due_at = now() WHERE due_at IS NOT NULL")
	Equal(t, s.fields("resumed", "run", "--drain"), []string{"2"})
	Equal(t, s.fields("destination attempts", "ledger", "list"), []string{"R1|1|queue_review 2", "R1|2|queue_review 1"})
}

func TestInspecting(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "handler: reviewqueue")
	s.ProduceValues(s.topic, 0, fileLines(t, deskEvents)...)
	s.Produce(&kgo.Record{Topic: s.topic, Value: []byte("\x1b[2J\xff"), Headers: []kgo.RecordHeader{{Key: "ce_id", Value: []byte("\x1b]0;title\a")}}})
	s.ok("consume", "--drain")

	Equal(t, s.fields("event_id offset", "deliveries", "--request-id", "R104", "--limit", "3"), []string{"E004 3", "E104-repeat 6", "E011 11"})
	Contains(t, s.ok("ledger", "show", "R104|1|queue_review"), "Q104-1", "Superseded by:  R104|2|queue_review", "Thursday", "E104-repeat", "E012")
	Contains(t, s.ok("review", "show", "1"), "duration_days  3       30", `"event_id": "E002"`, `"event_id": "E007"`)

	invalid := s.fields("id", "review", "list", "--kind", "invalid")[0]
	Contains(t, s.fields("key received", "review", "show", invalid)[0], `null {"payload":null,"payload_base64":"G1sySv8="`)
	for _, shown := range []string{s.ok("review", "show", invalid), s.ok("deliveries")} {
		Contains(t, shown, `\x1b]0;title\a`)
		Equal(t, strings.ContainsAny(shown, "\x1b\a"), false)
	}

	s.run("", "ledger", "show", "R0|1|op").fails(t, 1, "R0|1|op", "not found")
	s.run("", "review", "show", "99").fails(t, 1, "review 99: not found")
	s.run("", "deliveries", "--consumer", "dsek").fails(t, 0, "has had no deliveries", "known=desk")
	s.run("", "consume", "--consumer", "dsek").fails(t, 2, "the configuration has desk")
	s.Do("UPDATE onceward.deliveries SET consumer = 'other' WHERE event_id = 'E001'")
	s.run("", "ledger", "list").fails(t, 2, "choose a consumer with --consumer: desk, other")
}

func TestAStatementThatCannotParseIsRefusedBeforeAnythingIsConsumed(t *testing.T) {
	t.Parallel()
	newSite(t, "franz", "handler: {type: sql, statement: INSRT INTO invoices}").run("", "run", "--drain").fails(t, 2, "line 5", `syntax error at or near "INSRT"`)
}

func TestSettlingWhatTheBrokerRefused(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newSite(t, driver, "handler: reviewqueue")
		small := s.Topic(1, "max.message.bytes", "2000")
		s.Do(`SELECT onceward.enqueue($1, key, revision, 'op', CASE WHEN revision = 1 THEN noise ELSE '' END)
			FROM (SELECT string_agg(md5(n::text), '') AS noise FROM generate_series(1, 500) n) n,
				unnest(ARRAY['A', 'B']) key, generate_series(1, 2) revision ORDER BY key, revision`, small)
		Contains(t, s.run("", "relay", "--drain").stderr, "onceward outbox list")
		Equal(t, s.fields("id request_id bytes holds", "outbox", "list"), []string{"1 A 16000 key", "3 B 16000 key"})

		s.run("", "outbox", "discard", "2").fails(t, 1, "no refused event has that id: 2")
		s.ok("outbox", "discard", "1", "--note", "too big", "--by", "ops", "--whole-topic")
		Equal(t, s.ok("outbox", "retry", "--topic", small), "The relay will offer 1 event again.\n")
		s.Do("UPDATE onceward.outbox SET payload = '' WHERE id = 3")
		Equal(t, s.ok("relay", "--drain"), "Published 3 events.\n")
		Equal(t, s.fields("id bytes discarded_by note", "outbox", "list", "--discarded"), []string{"1 16000 ops too big"})
		Contains(t, s.ok("outbox", "list", "--discarded"), "(discarded by ops: too big)")
		s.Do("UPDATE onceward.discards SET note = '', discarded_at = '2026-01-02 03:04:05+00'")
		Equal(t, s.fields("discarded_at", "outbox", "list", "--discarded"), []string{"2026-01-02T03:04:05Z"})
		Contains(t, s.ok("outbox", "list", "--discarded"), "(discarded by ops)")
		Equal(t, s.fields("id", "outbox", "list"), nil)
	})
}
