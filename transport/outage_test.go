//go:build slow

package transport_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
)

// withAShardDown takes shard 0 down. Partition 0 then has a record of that shard between two others, and partition 1 has two others.
func withAShardDown(t *testing.T, test func(t *testing.T, r *rig, topic string, bringBack func())) {
	t.Parallel()
	for name, open := range drivers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := &rig{DB: ShardedDatabase(t, "CREATE TABLE effects (n serial, key text)"), Kafka: Broker(t), t: t, open: open, name: Name("c")}
			r.log, r.logged = Log(t)
			topic := r.Topic(2)
			r.ProduceValues(topic, 0, bare(r.RequestIn(1, 0), r.RequestIn(0, 0), r.RequestIn(1, 1))...)
			r.ProduceValues(topic, 1, bare(r.RequestIn(2, 0), r.RequestIn(3, 0))...)
			test(t, r, topic, r.TakeDown(0))
		})
	}
}

func (r *rig) awaitCommitted(topic string, n int) {
	r.t.Helper()
	Eventually(r.t, "the offsets are committed", func() bool { return r.Committed(r.name, topic) >= n })
	Equal(r.t, r.Committed(r.name, topic), n)
}

// counted counts a source's subscriptions, and may keep their context's values and their errors' types from the driver.
type counted struct {
	onceward.Transport
	subscriptions *atomic.Int64
	plain         bool
}

func (c counted) Subscribe(ctx context.Context, s inbox.Subscription, deliver func([]event.Record) error) error {
	c.subscriptions.Add(1)
	if !c.plain {
		return c.Transport.Subscribe(ctx, s, deliver)
	}
	own, stop := context.WithCancel(context.Background())
	defer stop()
	defer context.AfterFunc(ctx, stop)()
	return c.Transport.Subscribe(own, s, func(records []event.Record) error {
		if err := deliver(records); err != nil {
			return errors.New(err.Error())
		}
		return nil
	})
}

func (r *rig) countedApp(topic string, plain bool) (*onceward.App, *atomic.Int64) {
	source := counted{r.driver(), &atomic.Int64{}, plain}
	app := onceward.New(r.Pool, source, onceward.Config{Logger: r.log, RelayElsewhere: true})
	app.Consume(onceward.Consumer{Name: r.name, Topics: []string{topic}, Operation: "op"}, r)
	return app, source.subscriptions
}

func TestAPartitionWaitsForItsShardAndTheOthersGoOn(t *testing.T) {
	withAShardDown(t, func(t *testing.T, r *rig, topic string, bringBack func()) {
		app, subscriptions := r.countedApp(topic, false)
		running := Go(t, app.Run)
		r.awaitCommitted(topic, 3)
		r.ProduceValues(topic, 0, bare(r.RequestIn(1, 2))...)
		for i := 1; i <= 3; i++ {
			r.ProduceValues(topic, 1, bare(r.RequestIn(2, i))...)
			r.awaitCommitted(topic, 3+i)
		}
		Equal(t, r.Count("effects"), 6)
		ready := httptest.NewRecorder()
		app.Monitor().ServeHTTP(ready, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/readyz", nil))
		Equal(t, ready.Code, http.StatusOK)
		Equal(t, ready.Body.String(), "shard 0 is down\n")

		bringBack()
		r.awaitCommitted(topic, 9)
		Must(t, running.Stop())
		Equal(t, r.Strings("SELECT key FROM effects WHERE n > 6 ORDER BY n"), []string{r.RequestIn(0, 0), r.RequestIn(1, 1), r.RequestIn(1, 2)})
		Equal(t, r.Count("onceward.deliveries"), 9)
		Equal(t, r.Count("onceward.entries WHERE attempts = 1 AND state = 'RECORDED'"), 9)
		Equal(t, subscriptions.Load(), 1)
	})
}

func TestARebalanceAndAStopCommitNothingThatWaitsForAShard(t *testing.T) {
	withAShardDown(t, func(t *testing.T, r *rig, topic string, bringBack func()) {
		first := Go(t, r.app(topic).Run)
		r.awaitCommitted(topic, 3)
		second := Go(t, r.app(topic).Run)
		Eventually(t, "the group has two members", func() bool {
			groups, err := kadm.NewClient(r.Client()).DescribeGroups(t.Context(), r.name)
			return err == nil && groups[r.name].State == "Stable" && len(groups[r.name].Members) == 2
		})
		Must(t, first.Stop())
		Equal(t, r.Committed(r.name, topic), 3)

		bringBack()
		r.awaitCommitted(topic, 5)
		Must(t, second.Stop())
		Equal(t, r.Count("effects"), 5)
	})
}

func TestADrainReadsWhatItCanAndNamesTheShard(t *testing.T) {
	withAShardDown(t, func(t *testing.T, r *rig, topic string, _ func()) {
		done, err := r.app(topic).Drain(t.Context())
		Fails(t, err, "shard 0 (schema onceward_s0) is down")
		Equal(t, errors.Is(err, ledger.ErrShardDown), true)
		Equal(t, done.Counts, counts{ledger.New: 3})
		Equal(t, r.Committed(r.name, topic), 3)
	})
}

func TestASourceThatCannotWaitLosesNothing(t *testing.T) {
	withAShardDown(t, func(t *testing.T, r *rig, topic string, bringBack func()) {
		app, subscriptions := r.countedApp(topic, true)
		running := Go(t, app.Run)
		r.logged.Await(t, "shard 0 (schema onceward_s0) is down")
		Equal(t, r.Int("SELECT next_offset FROM onceward.positions WHERE record_partition = 0"), 1)
		bringBack()
		r.awaitCommitted(topic, 5)
		Must(t, running.Stop())
		Equal(t, r.Count("effects"), 5)
		Equal(t, subscriptions.Load(), 1)
	})
}
