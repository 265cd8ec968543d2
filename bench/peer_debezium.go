package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/bench/internal/servers"
	"github.com/onceward/onceward/event"
)

// The table that the outbox router expects, less what it can do without. Debezium reads the WAL,
// so nothing is ever deleted from it here: that work is left out of its time.
const createDebeziumOutbox = `CREATE TABLE outbox (id uuid PRIMARY KEY, aggregatetype text NOT NULL, aggregateid text NOT NULL, payload text NOT NULL)`

// debeziumTuning is the settings of the connector and of its producer.
type debeziumTuning struct {
	batch       int
	linger      time.Duration
	compression string
}

var (
	bestDebezium = debeziumTuning{32768, 20 * ms, "lz4"}
	debezium     = &side{name: "debezium", events: 150_000, cold: true, run: bestDebezium.drain}
)

var debeziumSettings = []string{
	"plugin.name=pgoutput", "poll.interval.ms=5", "extended.headers.enabled=false", "producer.override.acks=all", "producer.override.enable.idempotence=true",
	"producer.override.batch.size=524288", "producer.override.buffer.memory=134217728",
}

func (d debeziumTuning) settings() []string {
	return []string{
		fmt.Sprint("max.batch.size=", d.batch), fmt.Sprint("max.queue.size=", 4*d.batch),
		fmt.Sprint("producer.override.linger.ms=", d.linger.Milliseconds()), "producer.override.compression.type=" + d.compression,
	}
}

func (d debeziumTuning) String() string {
	return fmt.Sprintf("batches of %d, a queue of %d, a linger of %v, compression %s", d.batch, 4*d.batch, d.linger, d.compression)
}

func (d debeziumTuning) drain(t *trial) figures {
	t.describeTuning("Debezium", d)
	return d.drainOn(t, keep(t.group, "connect", func(s *scope) *servers.Connect {
		log.Print("starting Kafka Connect, and warming it up")
		worker, err := servers.StartConnect(s.ctx, s.dir, s.inRepository("bench/connect-pom.xml"), s.kafka())
		s.must(err)
		s.cleanup(worker.Stop)
		// Its rate doubles over its first several connectors.
		const warmUps = 5
		s.describe("Debezium", fmt.Sprintf("%s with its outbox router, on a standalone Kafka Connect with string converters, a 2 GB heap and the parallel collector; %s; "+
			"warmed up by %d trials; timed from its first record, so its start is not counted", worker.DebeziumVersion, strings.Join(debeziumSettings, ", "), warmUps))
		for range warmUps {
			s.must(within(s.ctx, s.rig, func(own *scope) {
				d.drainOn(&trial{scope: own, name: "debezium-warm-up", events: t.events}, worker)
			}))
		}
		return worker
	}))
}

// drainOn lets a connector note its place, stops it while the backlog builds, and resumes it.
func (d debeziumTuning) drainOn(t *trial, worker *servers.Connect) figures {
	db := t.newDatabase()
	t.exec(db, createDebeziumOutbox)
	c := t.newConnector(worker, db, d)
	marker, w := workload{topic: t.newTopic()}, workload{topic: t.newTopic()}
	number := t.events // past the backlog's own
	t.await("Debezium's start", 1, func() int {
		// A row from before it begins to stream is never sent, so keep writing them.
		t.must(enqueuer(enqueueForDebezium).commit(t.ctx, db, marker.event(number)))
		number++
		c.mustBeWell()
		return t.published(marker.topic)
	})
	t.must(c.stop(t.ctx))
	t.buildBacklog(db, enqueueForDebezium, w, t.events)

	t.must(worker.Call(t.ctx, http.MethodPut, c.path+"/resume", nil, nil))
	t.awaitPublished(w.topic, 1)
	got := t.rate(func() { t.awaitPublished(w.topic, t.events) })
	t.must(c.stop(t.ctx))
	t.checkTopic(w.topic, t.events)
	return got
}

func enqueueForDebezium(ctx context.Context, tx pgx.Tx, events ...event.Event) error {
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"outbox"}, []string{"id", "aggregatetype", "aggregateid", "payload"},
		pgx.CopyFromSlice(len(events), func(i int) ([]any, error) {
			e := events[i]
			return []any{[16]byte(uuid.MustParse(e.ID)), e.Topic, e.RequestID, string(e.Payload)}, nil
		}))
	return err
}

type connector struct {
	scope  *scope
	worker *servers.Connect
	path   string
}

func (s *scope) newConnector(worker *servers.Connect, db *database, tuning debeziumTuning) connector {
	name, at := s.unique("debezium"), db.Config().ConnConfig
	config := map[string]string{}
	for _, setting := range slices.Concat(debeziumSettings, tuning.settings(), []string{
		"connector.class=io.debezium.connector.postgresql.PostgresConnector",
		"database.hostname=" + at.Host, "database.port=" + strconv.Itoa(int(at.Port)), "database.dbname=" + at.Database,
		"database.user=" + at.User, "database.password=" + at.Password, "database.sslmode=disable",
		"topic.prefix=" + name, "slot.name=" + name, "snapshot.mode=no_data",
		"table.include.list=public.outbox", "publication.autocreate.mode=filtered",
		"transforms=outbox", "transforms.outbox.type=io.debezium.transforms.outbox.EventRouter",
		"transforms.outbox.route.topic.replacement=${routedByValue}",
	}) {
		key, value, _ := strings.Cut(setting, "=")
		config[key] = value
	}
	c := connector{s, worker, "/connectors/" + name}
	s.must(worker.Call(s.ctx, http.MethodPut, c.path+"/config", config, nil))
	s.cleanup(func() { _ = worker.Call(s.run.ctx, http.MethodDelete, c.path, nil, nil) })
	return c
}

func (c connector) stop(ctx context.Context) error {
	return c.worker.Call(ctx, http.MethodPut, c.path+"/stop", nil, nil)
}

func (c connector) mustBeWell() {
	var status struct {
		Tasks []struct{ State, Trace string }
	}
	_ = c.worker.Call(c.scope.ctx, http.MethodGet, c.path+"/status", nil, &status) // there is none at first
	for _, task := range status.Tasks {
		if task.State == "FAILED" {
			c.scope.must(fmt.Errorf("the connector failed: %.1000s", task.Trace))
		}
	}
}
