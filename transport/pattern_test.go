package transport_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/engine"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/replay"
)

// matching is a consumer of the topics that [rig.fill] makes, from their ends on.
func (r *rig) matching() onceward.Consumer {
	return onceward.Consumer{Name: r.name, TopicPattern: r.name + `\..*`, Start: inbox.Newest, Operation: "op"}
}

// fill makes a topic of two partitions, and writes requests to the second.
func (r *rig) fill(suffix string, ids ...string) (topic string) {
	r.t.Helper()
	topic = r.name + suffix
	r.CreateTopic(topic, 2)
	r.ProduceValues(topic, 1, bare(ids...)...)
	return topic
}

func (r *rig) appOver(source onceward.Transport, c onceward.Consumer) *onceward.App {
	app := onceward.New(r.Pool, source, onceward.Config{Logger: r.log, RelayElsewhere: true})
	app.Consume(c, r)
	return app
}

func (r *rig) drainApp(app *onceward.App) error {
	ctx, cancel := context.WithTimeout(r.t.Context(), Patience)
	defer cancel()
	_, err := app.Drain(ctx)
	return err
}

func (r *rig) statusOf(app *onceward.App) onceward.ConsumerStatus {
	r.t.Helper()
	status, err := app.Status(r.t.Context())
	Must(r.t, err)
	return status.Consumers[0]
}

// findings returns the kind, the detail and the mend of each discrepancy.
func (r *rig) findings(app *onceward.App) string {
	r.t.Helper()
	var found strings.Builder
	_, err := app.Verify(r.t.Context(), r.name, replay.Check{Wait: 1, Each: func(d replay.Discrepancy) error {
		fmt.Fprintf(&found, "%s: %s; %s\n", d.Kind, d.Detail, d.Mend)
		return nil
	}})
	Must(r.t, err)
	return found.String()
}

// deleteTopic returns once the driver finds it gone, which may remember it for a moment.
func (r *rig) deleteTopic(d driver, topic string) {
	r.t.Helper()
	_, err := r.Admin.DeleteTopic(r.t.Context(), topic)
	Must(r.t, err)
	r.Kafka = r.Reconnect()
	Eventually(r.t, "the topic is gone", func() bool {
		partitions, err := d.Partitions(r.t.Context(), r.name, []string{topic})
		return err == nil && len(partitions) == 0
	})
}

// watchedSource counts a driver's questions, and can leave a topic out of its lists.
type watchedSource struct {
	driver
	unlisted            string
	lists, descriptions atomic.Int64
}

func (s *watchedSource) Topics(ctx context.Context) ([]string, error) {
	s.lists.Add(1)
	topics, err := s.driver.(inbox.TopicLister).Topics(ctx)
	return slices.DeleteFunc(topics, func(topic string) bool { return topic == s.unlisted }), err
}

func (s *watchedSource) Partitions(ctx context.Context, group string, topics []string) ([]inbox.Partition, error) {
	s.descriptions.Add(1)
	return s.driver.Partitions(ctx, group, topics)
}

func TestEveryReplicaPicksUpANewTopicFromItsBeginning(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, r *rig) {
		old := r.fill(".old", "passed over")
		Go(t, r.appOver(r.driver(), r.matching()).Run)
		// This replica's broker never lists the new topic.
		Go(t, r.appOver(&watchedSource{driver: r.driver(), unlisted: r.name + ".new"}, r.matching()).Run)
		Eventually(t, "the pattern is begun", func() bool { return r.Count("onceward.positions") == 3 })

		made := r.fill(".new", "a", "b")
		r.fill("-other", "no match")
		r.ProduceValues(made, 0, bare("c")...)
		r.ProduceValues(old, 0, bare("d")...)
		Eventually(t, "both replicas read the new topic", func() bool {
			groups, _ := r.Admin.DescribeGroups(t.Context(), r.name) // It has no members if this fails.
			readers := 0
			for _, member := range groups[r.name].Members {
				if joined, ok := member.Join.AsConsumer(); ok && slices.Contains(joined.Topics, made) {
					readers++
				}
			}
			return groups[r.name].State == "Stable" && readers == 2
		})
		r.awaitEffects(4)
		Equal(t, r.effects(), []string{"a", "b", "c", "d"})
		Equal(t, r.reviews(), nil)
	})
}

func TestTheStartAppliesOnlyToTopicsThatAPatternFindsAtFirst(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, r *rig) {
		d, c := r.driver(), r.matching()
		app := r.appOver(d, c)
		Must(t, r.drainApp(app))
		Contains(t, r.logged.String(), "no topic matches topic_pattern yet")
		Equal(t, r.statusOf(app).UnmatchedPattern, c.TopicPattern)
		Equal(t, r.statusOf(app).Positions, nil)
		Contains(t, r.findings(app), "no_topic: topic_pattern "+c.TopicPattern)

		r.fill(".later", "a")
		r.fill("-old", "passed over")
		Equal(t, *r.statusOf(app).Lag, 1)
		Contains(t, r.findings(app), "never_consumed")

		// A process that only recovers may be shown too little, so its list is not the first.
		c.TopicPattern, c.RecoveryOnly = r.name+`[.-].*`, true
		Must(t, r.drainApp(r.appOver(&watchedSource{driver: d, unlisted: r.name + "-old"}, c)))
		c.RecoveryOnly = false
		wider := r.appOver(d, c)
		Must(t, r.drainApp(wider))
		Equal(t, r.effects(), []string{"a"})
		Equal(t, r.findings(wider), "")
	})
}

func TestAMatchedTopicIsCheckedForLossesAndStaysInTheChecksOnceDeleted(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, r *rig) {
		d, c := r.driver(), r.matching()
		c.Start, c.Topics = inbox.Oldest, []string{r.fill("-named")}
		expireFirst := func(topic string) {
			var cut kadm.Offsets
			cut.AddOffset(topic, 1, 1, -1)
			deleted, err := r.Admin.DeleteRecords(t.Context(), cut)
			Must(t, errors.Join(err, deleted.Error()))
		}
		expireFirst(r.fill(".old", "from before the consumer"))
		app := r.appOver(d, c)
		Must(t, r.drainApp(app))

		topic := r.fill(".later", "expired", "a")
		expireFirst(topic)
		Equal(t, r.statusOf(app).Losses, []string{"topic " + topic + ", partition 1: retention removed offsets 0 to 0 before they were read"})
		Must(t, r.drainApp(app))
		Equal(t, r.effects(), []string{"a"})
		Equal(t, len(r.reviews()), 1)
		Contains(t, r.reviews()[0].Reason, topic, "removed offsets 0 to 0")

		r.deleteTopic(d, topic)
		Must(t, r.drainApp(app))
		Contains(t, r.logged.String(), "no longer exists")
		status := r.statusOf(app)
		Must(t, errors.Join(status.LagErr, status.GapErr))
		Equal(t, [][]string{status.MissingTopics, status.VanishedTopics}, [][]string{{topic}, {topic}})
		Contains(t, r.findings(app), "no_topic: topic "+topic+" no longer exists", "former_topics")
		c.FormerTopics = []string{topic}
		Equal(t, r.statusOf(r.appOver(d, c)).MissingTopics, nil)

		r.fill(".later", "b")
		Contains(t, r.findings(app), "gap: topic "+topic+" was deleted and made again")
	})
}

func TestARestoreFromBeforeATopicWasSeenStopsTheConsumerUntilItIsRepaired(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, r *rig) {
		c := r.matching()
		// This start would otherwise take the group's word for it.
		c.Start = inbox.AfterGroup(r.name)
		app := r.appOver(r.driver(), c)
		Must(t, r.drainApp(app))
		topic := r.fill(".later", "a", "b")
		r.Commit(r.name, topic, 1, 2)

		Equal(t, r.statusOf(app).Gap, true)
		err := r.drainApp(app)
		Fails(t, err, topic)
		Equal(t, errors.Is(err, inbox.ErrGap), true)
		_, err = app.Restored(t.Context(), r.name, inbox.Restore{By: "ana", NothingLost: true})
		Fails(t, err, "something was lost")
		_, err = app.Restored(t.Context(), r.name, inbox.Restore{By: "ana"})
		Must(t, err)
		Must(t, r.drainApp(app))
		Equal(t, r.effects(), []string{"a", "b"})
	})
}

func TestALedgerThatLostItsBeginningTakesNoTopicFromItsEnd(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, r *rig) {
		r.fill(".a", "unread")
		r.Commit(r.name, r.fill(".b", "read"), 1, 1)
		Equal(t, errors.Is(r.drainApp(r.appOver(r.driver(), r.matching())), inbox.ErrGap), true)
		Equal(t, r.Count("onceward.positions"), 0)
	})
}

func TestATopicThatAnACLHidesIsNotTakenForDeleted(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, r *rig) {
		var cluster *kfake.Cluster
		r.Kafka, cluster = FakeBroker(t)
		hidden, c := r.fill(".hidden"), r.matching()
		r.fill(".shown")
		r.CreateTopic(r.name+".internal", 1, "kfake.is_internal", "true")
		Must(t, r.drainApp(r.appOver(r.driver(), c)))
		Equal(t, r.Strings("SELECT topic FROM onceward.positions WHERE record_partition = 0 ORDER BY 1"), []string{hidden, r.name + ".shown"})

		// As Kafka does, the broker now leaves the topic out of its list, and refuses a question that names it.
		cluster.Fault(kfake.Fault{Topic: hidden, Err: kerr.TopicAuthorizationFailed, Count: -1})
		denied := r.driver()
		status := r.statusOf(r.appOver(denied, c))
		Equal(t, status.Lag, nil)
		Fails(t, status.LagErr, "no longer lists "+hidden, "ACL", "former_topics")
		_, err := r.appOver(denied, c).Restored(t.Context(), r.name, inbox.Restore{By: "ana"})
		Fails(t, err, "no longer lists "+hidden)

		c.FormerTopics = []string{hidden}
		Equal(t, r.findings(r.appOver(denied, c)), "")
	})
}

// sentStatements counts all that a pool sends.
type sentStatements struct{ atomic.Int64 }

func (s *sentStatements) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	s.Add(1)
	return ctx
}

func (s *sentStatements) TraceBatchStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceBatchStartData) context.Context {
	s.Add(int64(data.Batch.Len()))
	return ctx
}

func (*sentStatements) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData)     {}
func (*sentStatements) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}
func (*sentStatements) TraceBatchEnd(context.Context, *pgx.Conn, pgx.TraceBatchEndData)     {}

func TestAPatternCostsAnIdleConsumerNoStatements(t *testing.T) {
	t.Parallel()
	r := &rig{DB: Database(t), Kafka: Broker(t), t: t, open: drivers["franz"], name: Name("c")}
	r.log, r.logged = Log(t)
	topic, d, sent, cfg := r.fill(".a"), r.driver(), &sentStatements{}, r.Config()
	cfg.ConnConfig.Tracer = sent
	pool, err := pgxpool.NewWithConfig(t.Context(), cfg)
	Must(t, err)
	t.Cleanup(pool.Close)
	open := func(c onceward.Consumer, metrics prometheus.Registerer) *inbox.Inbox {
		in, err := inbox.New(pool, c, r, inbox.Config{Logger: r.log, Metrics: metrics})
		Must(t, err)
		return in
	}
	costOfChecks := func(c onceward.Consumer) int64 {
		tracker := (*engine.Consumer)(open(c, nil)).Offsets(d)
		for range 2 {
			sent.Store(0)
			_, err := tracker.CheckAndMeasure(t.Context())
			Must(t, err)
		}
		return sent.Load()
	}
	Equal(t, costOfChecks(r.matching()), costOfChecks(onceward.Consumer{Name: r.name, Topics: []string{topic}, Operation: "op"}))

	// A named topic that is missing is looked for several times a second. One that may never come back is not.
	r.deleteTopic(d, topic)
	source, metrics := &watchedSource{driver: d}, prometheus.NewRegistry()
	Go(t, func(ctx context.Context) error { return open(r.matching(), metrics).Run(ctx, source) })
	unmatched := r.matching()
	unmatched.Name, unmatched.TopicPattern = "unmatched", r.name+"-none"
	Go(t, func(ctx context.Context) error { return open(unmatched, metrics).Run(ctx, d) })
	Eventually(t, "the topics are listed again", func() bool { return source.lists.Load() >= 2 })
	if n := source.descriptions.Load(); n > 2 {
		t.Fatalf("it checked %d times between two lists", n)
	}
	families, err := metrics.Gather()
	Must(t, err)
	var blocked []string
	for _, family := range families {
		for _, m := range family.GetMetric() {
			if family.GetName() == "onceward_blocked_partitions" && m.GetGauge().GetValue() > 0 {
				blocked = append(blocked, m.GetLabel()[0].GetValue()+" "+m.GetLabel()[2].GetValue())
			}
		}
	}
	Equal(t, blocked, []string{"missing " + topic, "missing " + unmatched.TopicPattern})
}

func TestASourceThatCannotListTopicsRefusesAPattern(t *testing.T) {
	t.Parallel()
	r := &rig{DB: Database(t), Kafka: Broker(t), t: t, open: drivers["franz"], name: Name("c")}
	r.log, r.logged = Log(t)
	app := r.appOver(struct{ driver }{r.driver()}, r.matching())
	Fails(t, app.Run(t.Context()), "cannot list topics", "inbox.TopicLister")
	_, err := app.Replay(t.Context(), r.name, replay.Options{})
	Fails(t, err, "cannot list topics")

	app.Consume(onceward.Consumer{Name: "named", Group: r.name, Topics: []string{r.name + ".a"}, Operation: "op"}, r)
	app.Consume(onceward.Consumer{Name: "matching", Group: r.name, TopicPattern: "other", Operation: "op"}, r)
	Fails(t, app.Validate(), "and named read one topic as group", "and matching each have a topic pattern")
}
