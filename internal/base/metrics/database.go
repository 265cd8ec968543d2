package metrics

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/onceward/onceward/internal/base/pg"
)

// Finished entries are left out: counting them would read the whole ledger at every scrape.
const selectBacklogs = `
	WITH entries AS (
		SELECT consumer, state, count(*) AS n, extract(epoch FROM now() - min(` + pg.UnfinishedSince + `)) AS age
		FROM onceward.entries WHERE state <> 'RECORDED' GROUP BY consumer, state
	)
	SELECT 'onceward_entries', ARRAY[consumer, state], n::float8 FROM entries
	UNION ALL SELECT 'onceward_entries_oldest_seconds', ARRAY[consumer, state], age FROM entries
	UNION ALL SELECT 'onceward_reviews_open', ARRAY[consumer, kind], count(*) FROM onceward.reviews
		WHERE closed_at IS NULL GROUP BY consumer, kind`

const selectPaused = `SELECT 'onceward_paused', ARRAY[consumer], 1::float8 FROM onceward.pauses WHERE resumed_at IS NULL`

var gauges = map[string]*prometheus.Desc{}

func describe(name, help string, labels ...string) *prometheus.Desc {
	gauges[name] = prometheus.NewDesc(name, help, labels, nil)
	return gauges[name]
}

var (
	up            = describe("onceward_database_up", "1 if the database answered this scrape.")
	shardUp       = describe("onceward_shard_up", "1 if the shard answered this scrape. While one does not, there are no gauges of entries and reviews.", "shard")
	outboxDue     = describe("onceward_outbox_events", "Events that are due and not yet published, with delayed ones whose time has come.")
	outboxDelayed = describe("onceward_outbox_delayed_events", "Events that are not yet due. Exact up to 1,000, and an estimate above that.")
	outboxRefused = describe("onceward_outbox_refused_events", "Events that the broker refused.")
	outboxOldest  = describe("onceward_outbox_oldest_seconds", "How long the oldest event has been due.")

	_             = describe("onceward_entries", "Unfinished entries.", "consumer", "state")
	entriesOldest = describe("onceward_entries_oldest_seconds", "Age of the oldest of those.", "consumer", "state")
	_             = describe("onceward_reviews_open", "Reviews that wait for a person.", "consumer", "kind")
	_             = describe("onceward_paused", "1 while a consumer is paused.", "consumer")
)

// Database reads the backlogs at each scrape. Every replica reports the same values.
type Database struct {
	Pool   *pgxpool.Pool
	Schema pg.Schema
}

// Describe implements [prometheus.Collector].
func (Database) Describe(to chan<- *prometheus.Desc) {
	for _, desc := range gauges {
		to <- desc
	}
}

// Collect implements [prometheus.Collector].
func (d Database) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	answered := 0.0
	if d.collectOutbox(ctx, to) == nil && d.collectLedger(ctx, to) == nil {
		answered = 1
	}
	to <- prometheus.MustNewConstMetric(up, prometheus.GaugeValue, answered)
}

func (d Database) collectOutbox(ctx context.Context, to chan<- prometheus.Metric) error {
	b, err := d.Schema.ReadBacklog(ctx, d.Pool)
	if err != nil {
		return err
	}
	to <- prometheus.MustNewConstMetric(outboxDue, prometheus.GaugeValue, float64(b.Due))
	to <- prometheus.MustNewConstMetric(outboxDelayed, prometheus.GaugeValue, float64(b.Delayed))
	to <- prometheus.MustNewConstMetric(outboxRefused, prometheus.GaugeValue, float64(b.Refused))
	to <- prometheus.MustNewConstMetric(outboxOldest, prometheus.GaugeValue, b.Oldest.Seconds())
	return nil
}

func (d Database) collectLedger(ctx context.Context, to chan<- prometheus.Metric) error {
	shards, err := d.Schema.Shards(ctx, d.Pool)
	if err != nil {
		return err
	}
	var (
		batch pgx.Batch
		all   = sums{}
	)
	batch.Queue(pg.PinPlan)
	batch.Queue(d.Schema.SQL(selectPaused)).Query(all.add)
	down := shards.Down(ctx, d.Pool)
	// A sum that left a shard out would pass for the whole.
	for i := 0; len(down) == 0 && i < len(shards); i++ {
		batch.Queue(shards[i].SQL(selectBacklogs)).Query(all.add)
	}
	if err := d.Pool.SendBatch(ctx, &batch).Close(); err != nil {
		return err
	}
	for _, sum := range all {
		to <- prometheus.MustNewConstMetric(sum.gauge, prometheus.GaugeValue, sum.value, sum.labels...)
	}
	for i := 0; shards.Sharded() && i < len(shards); i++ {
		answered := 1.0
		if slices.ContainsFunc(down, func(e *pg.DownError) bool { return e.Shard.Number == i }) {
			answered = 0
		}
		to <- prometheus.MustNewConstMetric(shardUp, prometheus.GaugeValue, answered, strconv.Itoa(i))
	}
	return nil
}

// sums has each series over all shards, by its name and labels.
type sums map[string]sum

type sum struct {
	gauge  *prometheus.Desc
	labels []string
	value  float64
}

func (all sums) add(rows pgx.Rows) error {
	var (
		name   string
		labels []string
		value  float64
	)
	_, err := pgx.ForEachRow(rows, []any{&name, &labels, &value}, func() error {
		series := name + "\x00" + strings.Join(labels, "\x00")
		if others, found := all[series]; found && others.gauge == entriesOldest {
			value = max(value, others.value)
		} else {
			value += others.value
		}
		all[series] = sum{gauges[name], slices.Clone(labels), value}
		return nil
	})
	return err
}
