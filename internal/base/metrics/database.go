package metrics

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/onceward/onceward/internal/base/pg"
)

// Finished entries are left out: counting them would read the whole ledger at every scrape.
const selectGauges = `
	WITH entries AS (
		SELECT consumer, state, count(*) AS n, extract(epoch FROM now() - min(` + pg.UnfinishedSince + `)) AS age
		FROM onceward.entries WHERE state <> 'RECORDED' GROUP BY consumer, state
	)
	SELECT 'onceward_entries', ARRAY[consumer, state], n::float8 FROM entries
	UNION ALL SELECT 'onceward_entries_oldest_seconds', ARRAY[consumer, state], age FROM entries
	UNION ALL SELECT 'onceward_reviews_open', ARRAY[consumer, kind], count(*) FROM onceward.reviews
		WHERE closed_at IS NULL GROUP BY consumer, kind
	UNION ALL SELECT 'onceward_paused', ARRAY[consumer], 1 FROM onceward.pauses WHERE resumed_at IS NULL`

var gauges = map[string]*prometheus.Desc{}

func describe(name, help string, labels ...string) *prometheus.Desc {
	gauges[name] = prometheus.NewDesc(name, help, labels, nil)
	return gauges[name]
}

var (
	up            = describe("onceward_database_up", "1 if the database answered this scrape.")
	outboxDue     = describe("onceward_outbox_events", "Events that are due and not yet published, with delayed ones whose time has come.")
	outboxDelayed = describe("onceward_outbox_delayed_events", "Events that are not yet due. Exact up to 1,000, and an estimate above that.")
	outboxRefused = describe("onceward_outbox_refused_events", "Events that the broker refused.")
	outboxOldest  = describe("onceward_outbox_oldest_seconds", "How long the oldest event has been due.")

	_ = describe("onceward_entries", "Unfinished entries.", "consumer", "state")
	_ = describe("onceward_entries_oldest_seconds", "Age of the oldest of those.", "consumer", "state")
	_ = describe("onceward_reviews_open", "Reviews that wait for a person.", "consumer", "kind")
	_ = describe("onceward_paused", "1 while a consumer is paused.", "consumer")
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
	var (
		batch  pgx.Batch
		name   string
		labels []string
		value  float64
	)
	batch.Queue(pg.PinPlan)
	batch.Queue(d.Schema.SQL(selectGauges)).Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, []any{&name, &labels, &value}, func() error {
			to <- prometheus.MustNewConstMetric(gauges[name], prometheus.GaugeValue, value, labels...)
			return nil
		})
		return err
	})
	return d.Pool.SendBatch(ctx, &batch).Close()
}
