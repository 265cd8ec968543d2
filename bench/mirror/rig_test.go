//go:build debezium && unix

package mirror_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/bench/internal/servers"
	"github.com/onceward/onceward/internal/base/loop"
)

const connectorPath = "/connectors/shop"

// rig is a source table and its mirror, with Kafka Connect, Kafka and the binary between them.
type rig struct {
	t              *testing.T
	dir, page      string
	source, mirror *pgxpool.Pool
	kafka          *servers.Kafka
	connect        *servers.Connect
}

func newRig(t *testing.T) *rig {
	t.Helper()
	// The launchers tune Java for speed, and this test only wants it to start soon.
	t.Setenv("_JAVA_OPTIONS", "-Xms64m -Xmx512m -XX:TieredStopAtLevel=1")
	r := &rig{t: t}
	page, err := os.ReadFile("../../docs/mirroring.md")
	r.must(err)
	// PostgreSQL may run as another user, who cannot enter the test's own folder.
	r.dir, err = os.MkdirTemp("", "onceward-mirror") //nolint:usetesting // See above.
	r.must(err)
	t.Cleanup(func() { _ = os.RemoveAll(r.dir) })
	r.must(os.Chmod(r.dir, 0o755))
	r.page = string(page)

	postgres, err := servers.StartPostgres(t.Context(), r.dir)
	r.must(err)
	t.Cleanup(postgres.Stop)
	r.source = r.open(postgres.URL())
	r.do(r.source, "CREATE DATABASE mirror")
	mirrorURL := strings.Replace(postgres.URL(), "/"+r.source.Config().ConnConfig.Database+"?", "/mirror?", 1)
	r.mirror = r.open(mirrorURL)
	r.do(r.source, r.block("sql", 0))
	r.do(r.mirror, r.block("sql", 0))

	r.kafka, err = servers.StartKafka(t.Context(), r.dir, "../../scripts/kafka-pom.xml")
	r.must(err)
	t.Cleanup(r.kafka.Stop)
	_, err = r.kafka.Admin.CreateTopic(t.Context(), 3, 1, nil, "shop.public.customers")
	r.must(err)

	config := fmt.Sprintf("database_url: %q\nkafka: {brokers: %q}\n%s", mirrorURL, r.kafka.Address, r.block("yaml", 0))
	r.must(os.WriteFile(filepath.Join(r.dir, "onceward.yaml"), []byte(config), 0o600))
	build := exec.CommandContext(t.Context(), "go", "build", "-C", "../..", "-o", filepath.Join(r.dir, "onceward"), "./cmd/onceward")
	if said, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	r.onceward("migrate")
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// block returns one of the page's code blocks in a language, counted from 0.
func (r *rig) block(language string, n int) string {
	return regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(r.page, -1)[n][1]
}

func (r *rig) open(url string) *pgxpool.Pool {
	pool, err := pgxpool.New(r.t.Context(), url)
	r.must(err)
	r.t.Cleanup(pool.Close)
	return pool
}

func (r *rig) do(db *pgxpool.Pool, statement string, args ...any) {
	r.t.Helper()
	_, err := db.Exec(r.t.Context(), statement, args...)
	r.must(err)
}

// count counts rows in the mirror's database.
func (r *rig) count(from string) (n int) {
	r.t.Helper()
	r.must(r.mirror.QueryRow(r.t.Context(), "SELECT count(*) FROM "+from).Scan(&n))
	return n
}

func (r *rig) command(args ...string) *exec.Cmd {
	return exec.CommandContext(r.t.Context(), filepath.Join(r.dir, "onceward"), append(args, "--config", filepath.Join(r.dir, "onceward.yaml"))...)
}

func (r *rig) onceward(args ...string) string {
	r.t.Helper()
	said, err := r.command(args...).CombinedOutput()
	if err != nil {
		r.t.Fatalf("onceward %v: %v: %s", args, err, said)
	}
	return string(said)
}

// consume runs the binary until the test ends.
func (r *rig) consume() {
	var logged bytes.Buffer
	cmd := r.command("consume")
	cmd.Stderr = &logged
	r.must(cmd.Start())
	r.t.Cleanup(func() {
		_ = cmd.Wait() // The test's end has killed it.
		if r.t.Failed() {
			r.t.Log(logged.String())
		}
	})
}

// startConnector starts a worker, which goes on from the offsets that an earlier one has flushed.
func (r *rig) startConnector() {
	r.t.Helper()
	var err error
	r.connect, err = servers.StartConnect(r.t.Context(), r.dir, "../connect-pom.xml", r.kafka)
	r.must(err)
	r.t.Cleanup(r.connect.Stop)
	at := r.source.Config().ConnConfig
	config := map[string]string{
		"connector.class":   "io.debezium.connector.postgresql.PostgresConnector",
		"database.hostname": at.Host, "database.port": strconv.Itoa(int(at.Port)), "database.dbname": at.Database,
		"database.user": at.User, "database.password": at.Password, "database.sslmode": "disable",
		"signal.data.collection": "public.signals", "poll.interval.ms": "20", "incremental.snapshot.chunk.size": "16",
		"topic.creation.default.partitions": "1", "topic.creation.default.replication.factor": "1",
	}
	for setting := range strings.FieldsSeq(r.block("properties", 0)) {
		name, value, _ := strings.Cut(setting, "=")
		config[name] = value
	}
	r.must(r.connect.Call(r.t.Context(), http.MethodPut, connectorPath+"/config", config, nil))
}

// flushOffsets stops and resumes the connector, which has its worker store how far it has read.
func (r *rig) flushOffsets() {
	r.t.Helper()
	r.must(r.connect.Call(r.t.Context(), http.MethodPut, connectorPath+"/stop", nil, nil))
	r.await("the connector's offsets are stored", func() bool {
		var stored struct{ Offsets []struct{} }
		return r.connect.Call(r.t.Context(), http.MethodGet, connectorPath+"/offsets", nil, &stored) == nil && len(stored.Offsets) > 0
	})
	r.must(r.connect.Call(r.t.Context(), http.MethodPut, connectorPath+"/resume", nil, nil))
}

func (r *rig) await(what string, happened func() bool) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), 90*time.Second)
	defer cancel()
	for !happened() {
		if !loop.Sleep(ctx, 50*time.Millisecond) {
			said, _ := os.ReadFile(filepath.Join(r.dir, "connect.log"))
			r.t.Fatalf("waited in vain until %s\n%s\n%s", what, r.onceward("review", "list"), said[max(0, len(said)-3000):])
		}
	}
}

// awaitEqual uses the page's own check.
func (r *rig) awaitEqual(when string) {
	r.t.Helper()
	r.await("the tables are equal "+when, func() bool {
		var (
			rows [2]int
			sums [2]*string
		)
		for i, db := range []*pgxpool.Pool{r.source, r.mirror} {
			r.must(db.QueryRow(r.t.Context(), r.block("sql", 1)).Scan(&rows[i], &sums[i]))
		}
		return rows[0] > 0 && rows[0] == rows[1] && *sums[0] == *sums[1]
	})
	r.t.Logf("equal %s, with %d rows and %d entries", when, r.count("customers"), r.count("onceward.entries"))
}
