package console_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/console"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/transport"
	"github.com/onceward/onceward/transport/kafka"
)

func TestTheBannerIsGreenOnlyWhenAllWasCheckedAndIsWell(t *testing.T) {
	t.Parallel()
	d, broker := newDesk(t, console.Config{}), Broker(t)
	consumer := onceward.Consumer{Name: "billing", Group: Name("group"), Topics: []string{broker.Topic(1)}}
	use := func(brokers []string, consumers ...onceward.Consumer) {
		var via onceward.Transport
		if brokers != nil {
			driver := kafka.New(transport.Config{Brokers: brokers})
			t.Cleanup(func() { _ = driver.Close() })
			via = driver
		}
		logger, _ := Log(t)
		d.app = onceward.New(d.Pool, via, onceward.Config{Logger: logger, RelayElsewhere: true})
		for _, c := range consumers {
			d.app.Consume(c, inbox.HandlerFunc(func(context.Context, pgx.Tx, inbox.Work) (string, error) { return "", nil }))
		}
		d.configure(console.Config{})
	}
	green := func(r reply) []string { return r.all(`class="(?:banner|tag) good">([^<]*)`) }

	use(broker.Brokers, consumer)
	broker.Produce(&kgo.Record{Topic: consumer.Topics[0], Timestamp: time.Now().Add(-time.Hour), Value: []byte(`{"request_id": "R1", "revision": 1, "operation": "pay"}`)})
	Equal(t, green(d.get("/").says("records wait for billing", "billing makes no progress", "1 still to be read")), nil)

	_, err := d.app.Drain(t.Context())
	Must(t, err)
	Equal(t, green(d.get("/").says("0 still to be read")), []string{"Nothing needs a person."})

	for _, c := range []struct {
		verdict      string
		daysAgo      int
		sample, says string
	}{
		{"clean", 5, `[]`, "has stopped (it ran every 24 h)"}, {"failed", 0, `[]`, "failed at its last run"},
		{"not_checked", 0, `[]`, "Not checked: what the last run of 1 job"}, {"findings", 0, `[{"kind": "missing"}]`, "has 1 finding"},
	} {
		d.recordRuns("verify", c.verdict, 5, c.daysAgo, c.sample)
		Equal(t, green(d.get("/").says(c.says)), nil)
		d.Do("DELETE FROM onceward.job_runs")
	}
	d.recordRuns("verify", "clean", 5, 1, `[]`)
	Equal(t, green(d.get("/").says("verify billing 24 h ago")), []string{"Nothing needs a person.", "clean"})
	d.Do("DELETE FROM onceward.job_runs")

	use(broker.Brokers)
	Equal(t, green(d.get("/").says("Not checked: the groups")), nil)
	use(nil, consumer)
	Equal(t, green(d.get("/").says("Not checked: Kafka", "lag is not known")), nil)
	use([]string{DeadAddress(t)}, consumer)
	Equal(t, green(d.get("/").says("Kafka cannot be reached", "lag is not known")), nil)

	use(broker.Brokers, consumer)
	d.Do("UPDATE onceward.positions SET next_offset = 0")
	Equal(t, green(d.get("/").says("stopped at a gap", "lag is not known")), nil)
	d.Do("UPDATE onceward.positions SET next_offset = 1; ALTER TABLE onceward.reviews RENAME kind TO sort")
	Equal(t, green(d.send(d.request("/")).is(http.StatusInternalServerError).keeps(form{})), nil)
}

func TestTheUnknownEntriesThatAreListedAreThoseThatAreCounted(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	d.submit("charges", key("calling", 1), `{}`)
	d.submit("charges", key("abandoned", 1), `{}`)
	d.Do(`UPDATE onceward.entries SET state = 'STARTED', commit_state = 'UNKNOWN',
		due_at = now() + CASE request_id WHEN 'calling' THEN interval '1 hour' ELSE interval '-1 minute' END`)
	d.get("/").says("Unfinished entries 2 1 unknown")
	Equal(t, d.get("/entries?only=unknown").all(`<code>(\w+)\|`), []string{"abandoned"})
}

func TestAnEstimatedCountSaysSo(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	const delay = `SELECT onceward.enqueue('orders', 'R', 1, 'pay', '{}'::text, not_before => now() + interval '1 day') FROM generate_series(1, $1)`
	d.Do(delay, 7)
	d.get("/").says("0 refused, 7 delayed")
	d.Do(delay, 1500)
	d.get("/").says("0 refused, about ")
}
