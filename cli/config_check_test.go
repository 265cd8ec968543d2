package cli_test

import (
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"math/big"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/rig/captured"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// checked is the output of config check.
type checked struct {
	outcome
	t *testing.T
	// findings has "LINE: PROBLEM => MEND" for each level.
	findings map[string][]string
}

func checkConfig(t *testing.T, register registration, file string, args ...string) checked {
	t.Helper()
	c := checked{runWith(t, register, "", append([]string{"config", "check", "--json", "--config", WriteFile(t, file)}, args...)), t, map[string][]string{}}
	for line := range strings.Lines(c.stdout) {
		var f struct {
			Level, Problem, Mend string
			Line                 int
		}
		Must(t, json.Unmarshal([]byte(line), &f))
		if f.Level != "" && f.Mend == "" {
			t.Errorf("no mend in %s", line)
		}
		c.findings[f.Level] = append(c.findings[f.Level], fmt.Sprintf("%d: %s => %s", f.Line, f.Problem, f.Mend))
	}
	if strings.Contains(strings.ToLower(c.stdout+c.stderr), "hunter2") {
		t.Errorf("a secret is in the output:\n%s%s", c.stdout, c.stderr)
	}
	return c
}

// exits holds the errors, all of them and in their order, against patterns.
func (c checked) exits(code int, errors ...string) checked {
	c.t.Helper()
	got := c.findings["error"]
	same := c.code == code && len(got) == len(errors)
	for i := 0; same && i < len(got); i++ {
		same = regexp.MustCompile("^" + errors[i]).MatchString(got[i])
	}
	if !same {
		c.t.Fatalf("exit %d, want %d with the errors\n%s\ngot\n%s\n%s%s", c.code, code, strings.Join(errors, "\n"), strings.Join(got, "\n"), strings.Join(c.findings["failed"], "\n"), c.stderr)
	}
	return c
}

func (c checked) says(level string, parts ...string) checked {
	c.t.Helper()
	Contains(c.t, strings.Join(c.findings[level], "\n"), parts...)
	return c
}

// servers is the first two lines of a file.
func (s *site) servers() string {
	return fmt.Sprintf("database_url: %q\nkafka: {brokers: %q}\n", s.URL, strings.Join(s.Brokers, ","))
}

// withRole connects as a new role, which has the grants that every run needs by the docs.
func (s *site) withRole() (role, file string) {
	s.DB, role = s.Direct(), Name("role")
	s.Do(fmt.Sprintf("CREATE ROLE %s; GRANT %[1]s TO current_user", role))
	s.t.Cleanup(func() { s.Do(fmt.Sprintf("DROP OWNED BY %s; DROP ROLE %[1]s", role)) })
	s.Do(strings.ReplaceAll(blocksIn(fileText(s.t, "../docs/operations.md"), "sql")[0], "TO app", "TO "+role))
	return role, strings.Replace(s.servers(), s.URL, s.urlWith("role="+role), 1)
}

func TestConfigCheckListsEveryFaultOfAFileAtItsLine(t *testing.T) {
	t.Parallel()
	checkConfig(t, nil, `database_url: postgres://me:hunter2@`+DeadAddress(t)+`/shop
grace: 30
kafka:
  brokers: localhost
  tls: {ca_file: /no/such/ca}
  sasl: {mechanism: OAUTHBEARER, token_file: `+WriteFile(t, "\n")+`}
relay: {batch_size: -1}
schema_registry: {url: "ftp://me:hunter2@registry"}
consumers:
  - &first
    name: a
    topics: [orders]
    workrs: 2
    order_by: time
    handler: reviewqueue
  - {<<: *first, name: b}
  - name: c
    topics: [orders]
    keep_fields: [a..b]
    handler:
      type: sql
      statement: SELECT @key
      lookup: SELECT @nothing
  - name: d
    topics: [orders]
    handler:
      type: webhook
      url: https://pay.example/${ONCEWARD_NEVER_SET}
      secret: ${file:/no/such/secret}
  - {name: e, topics: orders, handler: reviewqueue}
  - {name: e, topics: orders, handler: reviewqueue}
  - {name: f, group: e, topics: orders, handler: reviewqueue}
  - {name: g, topics: orders, handler: {type: webhook, url: "https://pay.example/?token=hunter2&id={id}"}}
  - {name: h, topics: orders, identity: {operation: none}, handler: reviewqueue}
`, "--offline").exits(2,
		"2: grace must be a duration", "4: .*host:port", "5: .*/no/such/ca.* => correct the path", "6: .*token_file is empty", "7: ", "8: .*must be one http",
		`13: unknown field "workrs"`, "14: order_by must be one of request, record_key", "19: keep_fields", "23: handler: lookup: .*@nothing",
		"28: .*ONCEWARD_NEVER_SET is not set => set the variable", "29: .*/no/such/secret", "31: the name e is taken by the consumer on line 30",
		"32: consumers e and f read one topic as group e", "34: .*no event would have an operation",
	).says("warning", "33: a URL of the webhook has a name in braces").
		says("not_checked", "16: how the consumer's other settings fit together", "22: the statement", "the database", "the brokers", "the schema registry", "33: whether the webhook answers")

	for file, fault := range map[string]string{
		"kafka:\n\tbrokers: a":      "2: not valid YAML.*tab",
		"grace: 1s\n---\ngrace: 2s": "2: a second YAML document",
		"[]":                        "1: the file must be a set of fields",
		"grace: 1s\ngrace: 2s":      "2: grace is given twice",
		"consumers: [billing]":      "1: an item of consumers must be a set of fields",
		"relay: &a {<<: *a}":        "1: relay must be a set of fields",
		"\nnotify: {webhook: 'ftp://chat/hunter2'}":     "2: notify",
		"notify: {webhook_file: /no/such/url}":          "1: notify.*/no/such/url",
		"schema: a.b":                                   `0: schema "a.b"`,
		"database_url: 'x=\"hunter2'x":                  "0: not valid YAML",
		"database_url: postgres://me:hunter2#@db:port/": "1: the database URL cannot be read",
	} {
		checkConfig(t, nil, file, "--offline").exits(2, fault)
	}
	Equal(t, run(t, "", "config", "check", "--offline", "--config", "/no/such/file").code, 2)
}

func TestConfigCheckPrintsForAPerson(t *testing.T) {
	t.Parallel()
	file := WriteFile(t, "consumers:\n- name: billing\n  topics: orders\n  workers: many\n  handler: reviewqueue")
	o := run(t, "", "config", "check", "--offline", "--config", file)
	Contains(t, o.stdout, file+":4: error: consumer billing: workers must be a whole number\n    mend: correct the setting",
		"not checked: the database, its schema and the grants\n    mend: check again without --offline\n", "Found 1 error and 0 warnings in what was checked; 3 things were not checked.\n")
	Equal(t, run(t, "", "config", "schema").stdout, fileText(t, "../docs/onceward.schema.json")+"\n")
}

func TestConfigCheckFindsWhatAStatementLacksAndHasNoEffect(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	role, file := s.withRole()
	s.Do(fmt.Sprintf(`
		CREATE TABLE good (id serial, n int GENERATED ALWAYS AS IDENTITY, gone int NOT NULL, key text PRIMARY KEY, twice int NOT NULL GENERATED ALWAYS AS (n * 2) STORED);
		ALTER TABLE good DROP gone;
		CREATE TABLE counted (id serial, key text); CREATE TABLE private (key text); CREATE TABLE strict (key text, cents int NOT NULL);
		CREATE TABLE guarded (key text); ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
		CREATE TABLE filled (key text, cents int NOT NULL);
		CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.cents := 1; RETURN NEW; END';
		CREATE TRIGGER fill BEFORE INSERT ON filled FOR EACH ROW EXECUTE FUNCTION fill();
		CREATE FUNCTION secret(text) RETURNS text STRICT LANGUAGE plpgsql AS 'BEGIN RETURN $1; END'; REVOKE EXECUTE ON FUNCTION secret FROM PUBLIC;
		CREATE PROCEDURE act(text) LANGUAGE sql AS 'INSERT INTO good (key) VALUES ($1)';
		GRANT ALL ON good, good_id_seq, counted, strict, guarded, filled TO %s`, role))
	file += "consumers:\n"
	var want []string
	for i, c := range [][2]string{
		{"INSERT INTO good (key) VALUES (@key) ON CONFLICT (key) DO NOTHING RETURNING id; -- fine", ""},
		{"INSERT INTO good (key) VALUES ('no parameter') RETURNING nextval('good_id_seq')", ""},
		{"INSERT INTO filled (key) VALUES (@key)", ""},
		{"CALL act(@key)", ""},
		{"INSRT INTO good", "syntax error"},
		{"SELECT 1; COMMIT; DELETE FROM good", "multiple commands"},
		{"INSERT INTO absent VALUES (@key)", `relation "absent" does not exist => create the table`},
		{"INSERT INTO good (kee) VALUES (@key)", `column "kee"`},
		{"INSERT INTO strict VALUES (@key, @payload)", "is of type integer but expression is of type text => .*cast"},
		{"INSERT INTO strict VALUES (@key, 1) ON CONFLICT (key) DO NOTHING", "no unique or exclusion constraint.* => CREATE UNIQUE INDEX"},
		{"WITH w AS (INSERT INTO private VALUES (@key)) SELECT", "permission denied for table private => GRANT INSERT ON private TO"},
		{"SELECT secret(@key)", "permission denied for function secret"},
		{"INSERT INTO counted (key) VALUES (@key)", "=> GRANT USAGE ON SEQUENCE counted_id_seq TO " + role},
		{"INSERT INTO strict (key) VALUES (@key)", "column cents of table strict is NOT NULL"},
		{"UPDATE guarded SET key = @key", "row-level security and no policy"},
		{"SELECT '${file:" + WriteFile(t, "hunter2") + "}'::int", `for type integer: "\$\{file:`},
	} {
		file += fmt.Sprintf("- {name: c%d, topics: %s, handler: {type: sql, statement: %q}}\n", i, s.topic, c[0])
		if c[1] != "" {
			want = append(want, fmt.Sprintf("%d: .*%s", i+4, c[1]))
		}
	}
	bank := NewDestination(t)
	file += fmt.Sprintf(`- name: looks
  topics: %s
  handler:
    type: sql
    statement: SELECT @key
    lookup: DELETE FROM good WHERE key = @key
- name: calls
  topics: %[1]s
  handler:
    type: webhook
    url: %s
    lookup_url: %q
    finish:
      statement: UPDATE good SET outcome = @outcome
notify: {webhook: "%[2]s/hunter2"}
`, s.topic, bank.URL, bank.LookupURL())
	const state = `SELECT (SELECT count(*) FROM good) || ' ' || (SELECT is_called FROM good_id_seq) || ' ' || (SELECT count(*) FROM filled)
		|| ' ' || (SELECT count(*) FROM onceward.positions) || ' ' || (SELECT count(*) FROM onceward.features)`
	checkConfig(t, nil, file).exits(2, append(want, "25: the lookup writes to table good", `33: the finish statement cannot run: column "outcome"`)...).
		says("not_checked", "6: what the triggers on table filled do", "7: the tables and rights that the statement needs", "34: whether notify's webhook")
	Equal(t, s.Strings(state), []string{"0 false 0 0 0"})
	Equal(t, len(bank.Posts())+bank.Lookups(), 0)
}

func TestConfigCheckPrintsGrantsThatMendTheRole(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	role, file := s.withRole()
	file += "consumers: [{name: desk, topics: " + s.topic + ", handler: {type: sql, statement: SELECT}}]\n"
	s.Do("REVOKE ALL ON onceward.queue_items FROM " + role)
	checkConfig(t, nil, file).exits(0)

	file = strings.Replace(file, "{type: sql, statement: SELECT}", "reviewqueue", 1) + "relay: {keep_published: 1d}\n"
	// Do would go on to migrate a sharded ledger, which grants the sequence again.
	_, err := s.Exec(t.Context(), fmt.Sprintf("REVOKE USAGE ON SCHEMA onceward FROM %s; REVOKE ALL ON onceward.delivery_ids FROM %[1]s; REVOKE INSERT, UPDATE ON onceward.entries FROM %[1]s", role))
	Must(t, err)
	lacking := checkConfig(t, nil, file).exits(2, "1: .*USAGE on schema onceward,", "1: .*USAGE on sequence onceward.delivery_ids", "1: .*INSERT, UPDATE on onceward.entries",
		"3: .*queue_items", "4: .*INSERT on onceward.published, which relay.keep_published needs", "4: .*rotate_published").says("not_checked", "the schema's version")
	for _, finding := range lacking.findings["error"] {
		_, mend, _ := strings.Cut(finding, " => ")
		s.Do(mend)
	}
	checkConfig(t, nil, file).exits(0)
	s.Do(`SELECT onceward.enqueue($1, 'R1', 1, 'op', '{}')`, s.topic)
	s.config = WriteFile(t, file)
	Equal(t, s.fields("counts", "run", "--drain"), []string{`{"NEW":1}`})

	heads := s.Shards().Of("R1").Schema().Name() + ".heads"
	s.Do("ALTER TABLE " + heads + " ENABLE ROW LEVEL SECURITY")
	checkConfig(t, nil, file).exits(2, "1: row-level security .* => ALTER TABLE "+heads+" DISABLE")
}

func TestConfigCheckFindsADatabaseThatCannotServe(t *testing.T) {
	t.Parallel()
	s := siteOn(t, UnshardedDatabase(t), "franz", desk)
	s.DB = s.Direct()
	s.send("R1")
	file := s.servers() + "consumers: [{name: desk, group: " + s.group + ", topics: " + s.topic + ", handler: {type: sql, statement: 'INSERT INTO t VALUES (@key)'}}]"
	s.Do("CREATE TABLE t (key text)")
	checkConfig(t, nil, file).exits(0)
	checkConfig(t, nil, file, "--database-url", s.urlWith("default_transaction_read_only=on")).exits(2, "0: the database takes no writes")
	checkConfig(t, nil, file, "--database-url", s.urlWith("dbname=absent")).exits(2, `0: .*"absent" does not exist`)
	checkConfig(t, nil, file, "--schema", "other").exits(2, "1: .*no schema other .*onceward migrate --schema other")

	// A statement that could not be looked at is not a good one.
	migrating := s.Tx()
	_, err := migrating.Exec(t.Context(), "LOCK t")
	Must(t, err)
	checkConfig(t, nil, file).exits(1).says("failed", "3: the statement could not be checked")
	Must(t, migrating.Rollback(t.Context()))

	s.config = WriteFile(t, s.servers())
	s.ok("pause", "--consumer", "desk")
	s.ok("consumer", "remove", "desk", "--note", "retired")
	checkConfig(t, nil, file).exits(2, "3: a consumer of this name was removed")
	s.Do("DELETE FROM onceward.migrations WHERE version_id = $1", pg.Version)
	checkConfig(t, nil, file).exits(2, fmt.Sprintf("1: schema onceward is at version %d, .*onceward migrate", pg.Version-1))
}

func TestConfigCheckFailsForAServerThatIsDown(t *testing.T) {
	t.Parallel()
	s, registry := newSite(t, "franz", desk), captured.Serve(t)
	file := s.servers() + "schema_registry: {url: " + registry.URL + ", username: me, password: hunter2}\n"
	checkConfig(t, nil, file).exits(0)
	checkConfig(t, nil, file, "--database-url", "postgres://me:hunter2@"+DeadAddress(t)+"/shop").exits(1).says("failed", "cannot reach PostgreSQL").says("not_checked", "the database")
	checkConfig(t, nil, file, "--brokers", DeadAddress(t)).exits(1).says("failed", "cannot talk to Kafka").says("not_checked", "the topics")
	registry.Instead(registryIsDown)
	checkConfig(t, nil, file).exits(1).says("failed", "3: cannot reach the schema registry")
	for status, fault := range map[int]string{http.StatusUnauthorized: "check the username", http.StatusNotFound: "check the url", http.StatusOK: "check the url"} {
		registry.Instead(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
		checkConfig(t, nil, file).exits(2, "3: the schema registry cannot be used.*"+fault)
	}
	checkConfig(t, nil, "").exits(2, "0: no database is set", "0: no Kafka brokers are set")
}

func TestConfigCheckOfflineAsksNoServer(t *testing.T) {
	t.Parallel()
	var connections atomic.Int32
	server := Listen(t)
	go func() {
		for conn, err := server.Accept(); err == nil; conn, err = server.Accept() {
			connections.Add(1)
			_ = conn.Close()
		}
	}()
	file := fmt.Sprintf("database_url: postgres://%s/shop?pool_min_conns=1\nkafka: {brokers: '%[1]s'}\nschema_registry: {url: 'http://%[1]s'}", server.Addr())
	asks := func(ctx context.Context, _ *onceward.App, pool *pgxpool.Pool) error { return pool.Ping(ctx) }
	checkConfig(t, asks, file, "--offline").exits(0).says("not_checked", "the program's own consumers", "the database", "the brokers", "the schema registry")
	Equal(t, connections.Load(), 0)
}

func TestConfigCheckFindsTopicsAndGroupsAndTouchesNone(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		broker, cluster := FakeBroker(t)
		s := &site{DB: Database(t), Kafka: broker, t: t}
		s.CreateTopic("orders", 1)
		s.CreateTopic("state", 1, "cleanup.policy", "compact")
		s.ProduceValues("orders", 0, "{}")
		s.Commit("used", "orders", 0, 1)
		s.Do(`SELECT onceward.enqueue('unsent', 'R1', 1, 'op', '{}')`)
		var changes atomic.Int32
		for _, key := range []kmsg.Key{kmsg.JoinGroup, kmsg.ConsumerGroupHeartbeat, kmsg.OffsetCommit, kmsg.Produce, kmsg.CreateTopics} {
			cluster.ControlKey(int16(key), func(kmsg.Request) (kmsg.Response, error, bool) {
				changes.Add(1)
				return nil, nil, false
			})
		}
		own := func(_ context.Context, app *onceward.App, _ *pgxpool.Pool) error {
			handle := func(context.Context, pgx.Tx, struct{}) error { return nil }
			onceward.Handle(app, onceward.Consumer{Name: "coded", Topics: []string{"coded"}}, handle)
			onceward.Handle(app, onceward.Consumer{Name: "miscoded", Workers: -1}, handle)
			return nil
		}
		checkConfig(t, own, s.servers()+`consumers:
- name: a
  topics:
  - orders
  - ordres
  - state
  handler: {type: forward, topic: copies}
- {name: b, topic_pattern: order, handler: reviewqueue}
- {name: c, topic_pattern: order.*, handler: {type: webhook, url: "http://pay.example", finish: {topic: results}}}
- {name: d, topics: orders, start: "group:mistyped", handler: reviewqueue}
- {name: e, topics: orders, group: used, handler: reviewqueue}
- {name: f, topics: orders, start: "group:used", handler: {type: forward, topic: state}}
`, "--driver", driver).exits(2, "0: consumer miscoded", "0: topic coded does not exist", "0: topic unsent does not exist", "7: topic ordres does not exist", "9: topic copies",
			"10: the pattern matches no topic", "11: topic results", "12: .*group mistyped has no offsets", "13: .*set start to group:used",
		).says("warning", "8: topic state is compacted").says("not_checked", "what its Go code does", "11: topics that match the pattern")
		topics, err := s.Admin.ListTopics(t.Context())
		Must(t, err)
		Equal(t, topics.Names(), []string{"orders", "state"})
		Equal(t, changes.Load(), 0)
		Equal(t, s.Count("onceward.positions"), 0)
	})
}

func TestConfigCheckFindsMissingACLs(t *testing.T) {
	t.Parallel()
	allow := func(resource kmsg.ACLResourceType, name string, operation kmsg.ACLOperation) kfake.ACL {
		return kfake.ACL{Resource: resource, Name: name, Pattern: kmsg.ACLResourcePatternTypeLiteral, Operation: operation, Allow: true}
	}
	const topic, group = kmsg.ACLResourceTypeTopic, kmsg.ACLResourceTypeGroup
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.EnableSASL(), kfake.EnableACLs(), kfake.SeedTopics(1, "in", "out", "seen", "hidden"),
		kfake.BrokerConfigs(map[string]string{"auto.create.topics.enable": "true"}),
		kfake.User("PLAIN", "app", "hunter2", allow(topic, "in", kmsg.ACLOperationRead), allow(topic, "out", kmsg.ACLOperationWrite),
			allow(topic, "seen", kmsg.ACLOperationDescribe), allow(topic, "new", kmsg.ACLOperationWrite),
			allow(group, "good", kmsg.ACLOperationRead), allow(group, "seen", kmsg.ACLOperationDescribe),
			allow(kmsg.ACLResourceTypeCluster, "kafka-cluster", kmsg.ACLOperationDescribeConfigs)))
	Must(t, err)
	t.Cleanup(cluster.Close)
	file := fmt.Sprintf(`database_url: %q
kafka: {brokers: %q, sasl: {mechanism: PLAIN, username: app, password: hunter2}}
consumers:
- {name: good, topics: in, handler: {type: forward, topic: out}}
`, Database(t).URL, cluster.ListenAddrs()[0])
	checkConfig(t, nil, file).exits(0).says("not_checked", "4: whether topic in is compacted")
	checkConfig(t, nil, file+`- {name: seen, topics: seen, handler: {type: forward, topic: in}}
- {name: hidden, topics: hidden, handler: {type: forward, topic: new}}
`).exits(2, "5: .*Write ACL on topic in", "5: .*Read ACL on topic seen", "5: .*Read ACL on group seen", "6: .*Read ACL on topic hidden", "6: .*Read ACL on group hidden").
		says("warning", "6: topic new does not exist, and the broker would make it")
}

func TestConfigCheckReadsTheDatesOfAClientCertificate(t *testing.T) {
	t.Parallel()
	until := func(left time.Duration) checked {
		public, private, err := ed25519.GenerateKey(nil)
		Must(t, err)
		template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(left)}
		certificate, err := x509.CreateCertificate(nil, template, template, public, private)
		Must(t, err)
		key, err := x509.MarshalPKCS8PrivateKey(private)
		Must(t, err)
		return checkConfig(t, nil, fmt.Sprintf("kafka:\n tls:\n  cert_file: %s\n  key_file: %s",
			WriteFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))),
			WriteFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))), "--offline")
	}
	until(-time.Hour).exits(2, "3: the client certificate expired")
	until(time.Hour).exits(0).says("warning", "3: the client certificate expires")
}

func TestConfigCheckFindsWhatRetentionLacks(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	_, file := s.withRole()
	file += "consumers: [{name: desk, group: " + s.group + ", topics: " + s.Topic(1, "retention.ms", "864000000") + ", handler: reviewqueue}]\n"
	for _, retention := range []string{"payloads: 1d", "keys: 30d"} {
		lacking := checkConfig(t, nil, file+"retention: {"+retention+"}").says("error", "4: role ", "DELETE")
		for _, finding := range lacking.findings["error"] {
			_, mend, _ := strings.Cut(finding, " => ")
			s.Do(mend)
		}
		s.config = WriteFile(t, file+"retention: {"+retention+"}")
		s.ok("config", "check")
		Equal(t, strings.Contains(s.run("", "run", "--drain").stderr, "grant"), false)
	}
	checkConfig(t, nil, file+"retention: {keys: 2d}").exits(2, "4: .*retention.keys is refused: topic .* keeps its records for 10")
}
