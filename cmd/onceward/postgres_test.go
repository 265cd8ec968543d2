//go:build unix && postgrestools

package main_test

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/rig/stack"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/relay"
)

// cluster starts a PostgreSQL of the test's own, on the data in dir if there is any.
func cluster(t *testing.T, dir string, port int) (*stack.Postgres, *DB) {
	t.Helper()
	server, err := stack.StartPostgres(t.Context(), stack.PostgresOptions{DataDir: dir, Password: "of-the-test", Port: port})
	Must(t, err)
	t.Cleanup(server.Stop)
	return server, Attach(t, server.URL())
}

func shell(t *testing.T, script string, args ...string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), "bash", append([]string{"-eo", "pipefail", "-c", script, "-"}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func (s service) on(db *DB) []string {
	return append(s.env[:len(s.env):len(s.env)], "ONCEWARD_DATABASE_URL="+db.URL)
}

func TestABacklogSurvivesADumpIntoANewCluster(t *testing.T) {
	t.Parallel()
	s := newService(t, "franz", "SELECT 1")
	// The rows get transaction ids that the new cluster has yet to reach.
	s.Do("DO $$ BEGIN FOR i IN 1..300 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END $$")
	s.chains(s.DB, 1, 5)
	_, restored := cluster(t, "", 0)
	shell(t, `pg_dump --no-owner "$1" | psql -q -v ON_ERROR_STOP=1 "$2"`, s.URL, restored.URL)
	Equal(t, restored.Count("onceward.outbox WHERE xid > pg_current_xact_id()"), 1000)

	s.chains(restored, 6, 10)
	start(t, s.on(restored), "relay")
	s.chains(restored, 11, 15)
	Eventually(t, "the outbox is empty", func() bool { return restored.Count("onceward.outbox") == 0 })
	s.checkChains(t, 15)
}

func standbyOf(t *testing.T, primary *DB) *DB {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "standby")
	shell(t, `pg_basebackup --no-sync --checkpoint=fast --write-recovery-conf -d "$1" -D "$2"`, primary.URL, dir)
	if os.Geteuid() == 0 {
		Must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { return os.Chown(path, 65534, 65534) }))
	}
	_, standby := cluster(t, dir, 0)
	return standby
}

func TestABacklogSurvivesThePromotionOfAStandby(t *testing.T) {
	t.Parallel()
	s := newService(t, "franz", "SELECT 1")
	server, primary := cluster(t, "", 0)
	start(t, s.on(primary), "migrate").succeeds()
	standby := standbyOf(t, primary)

	// The relay follows whichever server takes writes, and is frozen while the backlog builds.
	from, _ := url.Parse(primary.URL)
	to, _ := url.Parse(standby.URL)
	both := strings.Replace(primary.URL, from.Host, from.Host+","+to.Host, 1) + "&target_session_attrs=read-write"
	relay := start(t, append(s.env, "ONCEWARD_DATABASE_URL="+both), "relay")
	s.chains(primary, 1, 5)
	Eventually(t, "the first are published", func() bool { return primary.Count("onceward.outbox") == 0 })
	relay.signal(syscall.SIGSTOP)
	s.chains(primary, 6, 10)
	Eventually(t, "the standby has caught up", func() bool { return standby.Count("onceward.outbox WHERE revision > 5") == 1000 })
	server.Stop()
	standby.Do("SELECT pg_promote()")
	s.chains(standby, 11, 15)
	relay.signal(syscall.SIGCONT)
	Eventually(t, "the outbox is empty", func() bool { return standby.Count("onceward.outbox") == 0 })
	s.checkChains(t, 15)
}

func TestThirtySecondsWithoutPostgreSQL(t *testing.T) {
	t.Parallel()
	dir, listen := t.TempDir(), FreeAddress(t)
	server, db := cluster(t, dir, 0)
	services := []service{newService(t, "franz", "SELECT 1"), newService(t, "watermill", "SELECT 1")}
	start(t, services[0].on(db), "migrate").succeeds()
	ready := func() bool {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+listen+"/readyz", nil)
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}
	running := []*process{start(t, services[0].on(db), "run", "--listen", listen), start(t, services[1].on(db), "run")}
	send := func(id string) {
		for _, s := range services {
			s.ProduceValues(s.topic, 0, `{"request_id": "`+id+`", "revision": 1}`)
		}
	}
	committed := func(n int) func() bool {
		return func() bool {
			return services[0].Committed(services[0].name, services[0].topic) == n && services[1].Committed(services[1].name, services[1].topic) == n
		}
	}
	send("before")
	Eventually(t, "it is at work", func() bool { return committed(1)() && ready() })

	server.Stop()
	send("during")
	// The length is the point: it is past the time for which a batch is retried in place.
	for end := time.Now().Add(30 * time.Second); time.Now().Before(end); time.Sleep(time.Second) {
		Equal(t, [2]bool{ready(), committed(1)()}, [2]bool{false, true})
	}
	_, db = cluster(t, dir, int(db.Config().ConnConfig.Port))
	Eventually(t, "it has recovered", func() bool { return committed(2)() && ready() })
	Equal(t, db.Count("onceward.entries WHERE outcome = 'SUCCEEDED' AND attempts = 1"), 4)
	for _, p := range running {
		Equal(t, p.stderr.Count("\n") <= 12, true)
	}
}

func TestARelayThatSleepsThroughACrashMissesNothing(t *testing.T) {
	t.Parallel()
	s := newService(t, "franz", "SELECT 1")
	server, db := cluster(t, "", 0)
	start(t, s.on(db), "migrate").succeeds()
	reached, release := make(chan struct{}, 2), make(chan struct{})
	log, _ := Log(t)
	sender, err := relay.New(Connect(t, db.URL), publisherFunc(func() { reached <- struct{}{}; <-release }), relay.Config{Lease: time.Hour, Logger: log})
	Must(t, err)
	db.Do("SELECT onceward.enqueue('t', 'A', 1, 'op', '{}')")
	Go(t, sender.Run)
	Receive(t, reached)

	idle := time.After(1100 * time.Millisecond) // the pool then replaces its dead connections, and the relay sees no error
	Must(t, syscall.Kill(db.Int("SELECT pg_backend_pid()"), syscall.SIGKILL))
	Eventually(t, "the server has recovered", func() bool {
		// Its transaction id is one that the relay has seen finish.
		_, err := Connect(t, server.URL()).Exec(t.Context(), `SELECT 1 / (stats_reset > (SELECT min(enqueued_at) FROM onceward.outbox))::int FROM pg_stat_bgwriter;
			SELECT onceward.enqueue('t', 'A', 2, 'op', '{}'); UPDATE onceward.outbox SET xid = '3' WHERE revision = 2`)
		return err == nil
	})
	<-idle
	close(release)
	Receive(t, reached)
}

type publisherFunc func()

func (f publisherFunc) Publish(_ context.Context, records []event.Record) []error {
	f()
	return make([]error, len(records))
}

// charging returns the settings of a webhook consumer on db, and a way to have it handle a request.
func charging(t *testing.T, db *DB, more string) (env []string, dest *Destination, send func(id string)) {
	k, dest := Broker(t), NewDestination(t)
	topic := k.Topic(1)
	env = []string{"ONCEWARD_DATABASE_URL=" + db.URL, "ONCEWARD_BROKERS=" + strings.Join(k.Brokers, ","), "ONCEWARD_CONFIG=" + WriteFile(t, fmt.Sprintf(`
consumers:
  - {name: c, group: %s, topics: [%s], operation: op, %s handler: {type: webhook, url: '%s', lookup_url: '%s'}}`,
		Name("group"), topic, more, dest.URL, dest.LookupURL()))}
	start(t, env, "migrate").succeeds()
	return env, dest, func(id string) {
		k.ProduceValues(topic, 0, `{"request_id": "`+id+`", "revision": 1}`)
		start(t, env, "consume", "--drain").succeeds()
	}
}

func TestARepairSurvivesACrashWhateverTheServersDefault(t *testing.T) {
	t.Parallel()
	server, db := cluster(t, "", 0)
	env, dest, send := charging(t, db, "")
	send("A")
	db.Do("TRUNCATE onceward.entries, onceward.heads, onceward.history; UPDATE onceward.positions SET next_offset = 0")
	for _, statement := range []string{"ALTER SYSTEM SET synchronous_commit = off", "SELECT pg_reload_conf()", "CHECKPOINT"} {
		db.Do(statement)
	}
	// The WAL writer would otherwise be woken to flush what the repair wrote.
	writer := db.Int("SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'")
	Must(t, syscall.Kill(writer, syscall.SIGSTOP))
	start(t, env, "restored").succeeds()
	Must(t, syscall.Kill(writer, syscall.SIGKILL))
	Eventually(t, "the server has recovered", func() bool {
		var pid int
		err := Connect(t, server.URL()).QueryRow(t.Context(), "SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'").Scan(&pid)
		return err == nil && pid != writer
	})
	start(t, env, "consume", "--drain").succeeds()
	Equal(t, [2]int{len(dest.Writes()), dest.Lookups()}, [2]int{1, 1})
}

func TestAConsumerHoldsItsCallsOnAPromotedStandbyAndOnALoadedDump(t *testing.T) {
	t.Parallel()
	_, primary := cluster(t, "", 0)
	env, dest, send := charging(t, primary, "hold_on_failover: true,")
	send("A")
	standby := standbyOf(t, primary)
	standby.Do("SELECT pg_promote()")
	loaded := EmptyDatabase(t)
	shell(t, `pg_dump --no-owner "$1" | psql -q -v ON_ERROR_STOP=1 "$2"`, primary.URL, loaded.URL)
	for _, db := range []*DB{standby, loaded} {
		env := append(slices.Clone(env), "ONCEWARD_DATABASE_URL="+db.URL)
		held := start(t, env, "consume", "--drain")
		Equal(t, held.wait(), 3)
		Contains(t, held.stderr.String(), "another server or timeline")
		start(t, env, "restored", "--nothing-lost").succeeds()
		start(t, env, "consume", "--drain").succeeds()
	}
	send("B")
	Equal(t, len(dest.Writes()), 2)
}
