package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/onceward/onceward/internal/command/config"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func fileText(t *testing.T, path string) string { return strings.Join(fileLines(t, path), "\n") }

func TestTheDocumentedGrantsAreEnough(t *testing.T) {
	t.Parallel()
	dest, role := NewDestination(t), Name("role")
	dest.OnPost((*Post).HangUp)
	s := newSite(t, "franz", desk)
	s.Do("CREATE ROLE " + role + " LOGIN PASSWORD 'hunter2'")
	t.Cleanup(func() { s.Do("DROP OWNED BY " + role + "; DROP ROLE " + role) })
	address, err := url.Parse(s.URL)
	Must(t, err)
	address.User = url.UserPassword(role, "hunter2")
	limited := *s.DB
	limited.URL = address.String()
	s.DB = &limited
	s.configure("franz", desk)
	o := s.run("", "run", "--drain")
	o.fails(t, 1, "permission denied for schema onceward", "docs/operations.md")
	Equal(t, strings.Count(o.stderr, "\n"), 1)

	_, grants, _ := strings.Cut(fileText(t, "../docs/operations.md"), "```sql\n")
	grants, rest, _ := strings.Cut(grants, "```")
	s.Do(strings.ReplaceAll(grants, "TO app", "TO "+role))
	s.ok("migrate", "--check")
	s.ok("emit", "--topic", s.topic, deskEvents)
	s.ok("run", "--drain")
	s.checkDesk()
	s.ok("review", "dismiss", "--kind", "conflict")
	s.pipe(`{"request_id": "old", "revision": 1}`, "ledger", "import", "--consumer", "desk")

	s.configure("franz", "pause_on: {escalations: 9, within: 1m}\nhandler: {type: webhook, url: '"+dest.URL+"'}")
	s.send("lost")
	s.ok("restored")
	s.ok("run", "--drain")
	s.ok("review", "failed", s.fields("id", "review", "list")[0])
	s.ok("reconcile")
	s.ok("pause", "--consumer", "desk")
	s.ok("resume", "--consumer", "desk")
	s.Do("SELECT onceward.enqueue('t', 'R', 1, 'op', ''); UPDATE onceward.outbox SET refusal = 'no', held = true")
	s.ok("outbox", "discard", s.fields("id", "outbox", "list")[0])

	s.ok("replay")
	s.ok("status")
	s.run("", "prune", "--older-than", "0s").fails(t, 1, "permission denied")
	_, grants, _ = strings.Cut(rest, "```sql\n")
	grants, _, _ = strings.Cut(grants, "```")
	s.Do(strings.ReplaceAll(grants, "TO app", "TO "+role))
	s.ok("erase", "--request-id", "R104", "--discard-unsent")
	s.ok("prune", "--older-than", "0s")

	s.Do("REVOKE INSERT ON onceward.deliveries FROM " + role)
	s.ProduceValues(s.topic, 0, "{}")
	o = s.run("", "run", "--drain")
	o.fails(t, 1, "permission denied for table deliveries", "docs/operations.md")
	Equal(t, strings.Count(o.stderr, "\n"), 1)

	address.User = url.UserPassword(role, "wrong-hunter2")
	o = s.run("", "run", "--database-url", address.String())
	o.fails(t, 1, "password authentication failed")
	Equal(t, strings.Contains(o.stderr, "hunter2"), false)
}

func TestAPrintedMigrationAndANewerSchemaBothWork(t *testing.T) {
	t.Parallel()
	s := siteOn(t, UnshardedDatabase(t), "franz", desk)
	s.Do("DROP SCHEMA onceward CASCADE")
	s.run("", "migrate", "--check").fails(t, 1, "run `onceward migrate`")
	s.Do(run(t, "", "migrate", "--print").stdout)
	Contains(t, s.ok("migrate"), "applied 0 migrations")

	// What a later release may do: add columns, and record its version.
	for _, table := range s.Strings("SELECT relname FROM pg_class WHERE relnamespace = 'onceward'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition") {
		s.Do("ALTER TABLE onceward." + table + " ADD COLUMN from_the_future int DEFAULT 1")
	}
	s.Do("INSERT INTO onceward.migrations (version_id, is_applied) VALUES (999, true)")
	Contains(t, s.ok("migrate", "--check"), "version 999")
	Contains(t, s.ok("migrate"), "applied 0 migrations")
	s.ok("emit", "--topic", s.topic, deskEvents)
	s.ok("run", "--drain")
	s.checkDesk()
}

func TestAMigrationGivesWayToALongTransaction(t *testing.T) {
	t.Parallel()
	s := siteOn(t, UnshardedDatabase(t), "franz", desk)
	latest := s.Int("SELECT max(version_id) FROM onceward.migrations")
	later := run(t, "", "migrate", "--print", "--after", "1").stdout
	Equal(t, regexp.MustCompile(`CREATE TABLE \S+`).FindString(later), "CREATE TABLE onceward.queue_items")
	s.Do("DROP SCHEMA onceward CASCADE")
	s.Do(strings.TrimSuffix(run(t, "", "migrate", "--print").stdout, later))
	Equal(t, s.Int("SELECT max(version_id) FROM onceward.migrations"), 1)
	long := s.Tx()
	_, err := long.Exec(t.Context(), "CREATE TABLE onceward.queue_items ()")
	Must(t, err)
	s.run("", "migrate", "--lock-timeout", "50ms").fails(t, 1, "gave way; run it again")
	Must(t, long.Rollback(t.Context()))
	Contains(t, s.ok("migrate"), fmt.Sprintf("applied %d migrations.", latest-1))
}

// monitor returns the way to GET a path of a command that was started with --listen.
func monitor(t *testing.T, logged *Buffer) func(path string) string {
	logged.Await(t, "started")
	address := regexp.MustCompile(`address=(\S+)`).FindStringSubmatch(logged.String())[1]
	return func(path string) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+path, nil)
		Must(t, err)
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		Must(t, err)
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		Must(t, err)
		return fmt.Sprint(response.StatusCode, " ", string(body))
	}
}

func TestHealthAndMetrics(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		dest := NewDestination(t)
		dest.OnPost(func(p *Post) {
			if strings.Contains(p.Key, "R109") {
				p.HangUp()
			}
		})
		s := newSite(t, driver, "retention: {payloads: 90d}\nhandler: {type: webhook, url: '"+dest.URL+"'}")
		s.ok("emit", "--topic", s.topic, deskEvents)
		Equal(t, s.run("", "compare", "--consumer", "desk", "--match", "request_id=id", "--query", "SELECT 'x' AS id").code, 3)
		s.ok("pause", "--consumer", "other")
		channel := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		t.Cleanup(channel.Close)
		s.config = WriteFile(t, fileText(t, s.config)+"\nnotify: {webhook: '"+channel.URL+"'}\n")
		proxy := s.Proxy()
		_, logged := s.background("run", "--listen", "127.0.0.1:0", "--database-url", proxy.URL)
		get := monitor(t, logged)
		Eventually(t, "all is counted", func() bool {
			return s.Count("onceward.entries WHERE state IN ('RECORDED', 'NEEDS_REVIEW')") == 7 &&
				strings.Contains(get("/metrics"), `onceward_lag_records{consumer="desk",topic="`+s.topic+`"} 0`) && s.Count("onceward.deliveries") == 14
		})
		Eventually(t, "retention has had a pass", func() bool { return strings.Contains(get("/metrics"), `onceward_retention_up{consumer="desk"} 1`) })
		Equal(t, get("/readyz"), "200 ok\n")
		scrape := get("/metrics")
		Contains(t, scrape, "onceward_published_total 14", "onceward_outbox_events 0", `onceward_deliveries_total{consumer="desk",disposition="NEW"} 5`,
			`onceward_entries{consumer="desk",state="NEEDS_REVIEW"} 1`, `onceward_reviews_open{consumer="desk",kind="unknown"} 1`,
			`onceward_attempts_total{consumer="desk",kind="call",result="error",step="send"} 1`)
		for _, path := range []string{"../deploy/alerts.yaml", "../docs/operations.md"} {
			for _, name := range regexp.MustCompile(`onceward_[a-z_]+`).FindAllString(fileText(t, path), -1) {
				// Only a ledger in shards has that one.
				if served, want := strings.Contains(scrape, "# TYPE "+name+" "), name != "onceward_shard_up" || s.Shards().Sharded(); served != want {
					t.Errorf("%s is served: %v, want %v", name, served, want)
				}
			}
		}

		proxy.Down()
		Contains(t, get("/readyz"), "503 PostgreSQL")
		Contains(t, get("/metrics"), "onceward_database_up 0")
		Equal(t, get("/healthz"), "200 ok\n")

		_, logged = s.background("relay", "--listen", "127.0.0.1:0", "--brokers", DeadAddress(t))
		Contains(t, monitor(t, logged)("/readyz"), "503 Kafka")
	})
}

func TestTheKubernetesExampleHoldsAValidConfiguration(t *testing.T) {
	t.Parallel()
	var configMap struct{ Data map[string]string }
	manifest, err := os.ReadFile("../deploy/kubernetes.yaml")
	Must(t, err)
	Must(t, yaml.Unmarshal(manifest, &configMap))
	secret := WriteFile(t, "from a file\n")
	file, err := config.Parse([]byte(regexp.MustCompile(`/run/secrets/[a-z/-]+`).ReplaceAllLiteralString(configMap.Data["onceward.yaml"], secret)))
	Must(t, err)
	kafka, err := file.Kafka.Settings()
	Must(t, err)
	Equal(t, []string{file.DatabaseURL, kafka.SASL.Password, fmt.Sprint(kafka.TLS != nil)}, []string{"from a file", "from a file", "true"})
}

func TestAnUnreachableBrokerIsOneMessage(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		dead := DeadAddress(t)
		o := newSite(t, driver, desk).run("", "consume", "--drain", "--brokers", dead)
		o.fails(t, 1, "cannot talk to Kafka at "+dead, "connection refused")
		Equal(t, strings.Count(o.stderr, "\n"), 1)
	})
}
