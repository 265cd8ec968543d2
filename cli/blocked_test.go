package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

// awaitBlocked waits until the metric counts n of the topic's partitions, and returns all the series.
func (s *site) awaitBlocked(get func(string) string, cause string, n int) (series string) {
	s.t.Helper()
	want := fmt.Sprintf("onceward_blocked_partitions{cause=%q,consumer=\"desk\",topic=%q} %d\n", cause, s.topic, n)
	Eventually(s.t, "the metrics have "+want, func() bool {
		series = get("/metrics")
		return strings.Contains(series, want)
	})
	return series
}

func TestRecordsBehindAnOpenTransactionShowInStatusAndInTheMetrics(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newInvoicing(t, driver)
		s.send("A")
		producer := s.transactionalProducer()
		s.transact(producer, requests("open", 1)...)
		s.ProduceValues(s.topic, 0, requests("behind", 5)...)
		// A transaction that has only just begun is no finding.
		s.ok("status", "--check")

		s.editConfig("consumers:", "stall_after: 1ms\nconsumers:")
		stuck := s.run("", "status", "--check")
		Equal(t, stuck.code, 3)
		Contains(t, stuck.stdout, "partition 0", "a producer's transaction", "6 offsets")
		_, logged := s.background("consume", "--listen", "127.0.0.1:0")
		get := monitor(t, logged)
		s.awaitBlocked(get, "transaction", 1)

		Must(t, producer.EndTransaction(t.Context(), kgo.TryCommit))
		s.awaitBlocked(get, "transaction", 0)
		Eventually(t, "all is read", func() bool { return s.Count("invoices") == 7 })
		s.ok("status", "--check")
	})
}

func TestAnOfflinePartitionShowsInTheMetricsAndItsLagIsNotKnown(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	broker, cluster := FakeBroker(t)
	s.Kafka, s.topic = broker, broker.Topic(1)
	s.configure("franz", invoicing)
	s.send("A")
	_, logged := s.background("consume", "--listen", "127.0.0.1:0")
	get := monitor(t, logged)
	Contains(t, s.awaitBlocked(get, "offline", 0), "onceward_lag_records{")

	cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Metadata, kmsg.ListOffsets, kmsg.Fetch}, Topic: s.topic, Partitions: []int32{0}, Err: kerr.LeaderNotAvailable, Count: -1})
	// One scrape can read the lag before a measurement, and the partitions after it.
	s.awaitBlocked(get, "offline", 1)
	if series := s.awaitBlocked(get, "offline", 1); strings.Contains(series, "onceward_lag_records{") {
		t.Fatalf("the last lag still stands:\n%s", series)
	}
}

func TestAMissingTopicShowsInTheMetrics(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	s.topic = Name("mistyped")
	s.configure("franz", invoicing)
	_, logged := s.background("consume", "--listen", "127.0.0.1:0")
	s.awaitBlocked(monitor(t, logged), "missing", 1)
}
