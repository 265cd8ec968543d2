package cli_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

// moveTopic makes the topic again, empty and with no group's offsets, as on a new cluster.
func (s *site) moveTopic() {
	s.t.Helper()
	_, err := s.Admin.DeleteTopic(s.t.Context(), s.topic)
	Must(s.t, err)
	s.Kafka = Broker(s.t)
	Eventually(s.t, "the topic is gone", func() bool {
		topics, err := Broker(s.t).Admin.ListTopics(s.t.Context())
		return err == nil && !topics.Has(s.topic)
	})
	s.forgetOffsets()
	s.CreateTopic(s.topic, 3)
}

// forgetOffsets does to the group what the broker does once its offsets have expired.
func (s *site) forgetOffsets() {
	s.t.Helper()
	Eventually(s.t, "the group has no offsets", func() bool {
		_, _ = s.Admin.DeleteGroup(s.t.Context(), s.group) // it may be gone already, or not yet empty
		return s.Committed(s.group, s.topic) == 0
	})
}

// takeOver has the consumer begin at offset 100 of 110, where another group had got to.
func takeOver(t *testing.T, driver string) *site {
	s := newInvoicing(t, driver)
	s.ProduceValues(s.topic, 0, requests("R", 110)...)
	s.Commit("old"+s.group, s.topic, 0, 100)
	s.configure(driver, invoicing+"\nstart: group:old"+s.group)
	s.send()
	Equal(t, s.Count("invoices"), 10)
	return s
}

func TestATopicThatIsMadeAgainUnderAFloorStopsTheConsumerUntilAPersonSaysWhereToBegin(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := takeOver(t, driver)
		s.moveTopic()
		s.ProduceValues(s.topic, 0, requests("R", 50)...)
		s.run("", "restored", "--start", "same").fails(t, 1, "does not have the same offsets")
		s.ProduceValues(s.topic, 0, requests("R", 112)[50:]...)
		// The floor is stored, so it does not matter that the setting is gone.
		s.configure(driver, invoicing)
		for _, command := range []string{"consume --drain", "consume", "replay", "restored"} {
			s.run("", strings.Fields(command)...).fails(t, 1, "made again", "offset 100", "onceward restored --consumer desk --start")
		}
		Contains(t, s.run("", "status", "--check").stdout, "made again")
		s.run("", "restored", "--start", "somewhere").fails(t, 2, "same, oldest, newest")
		s.ok("restored", "--start", "same", "--dry-run")
		s.run("", "consume", "--drain").fails(t, 1, "made again")
		Equal(t, s.Count("invoices"), 10)

		s.ok("restored", "--start", "same", "--nothing-lost", "--by", "ops")
		Equal(t, s.fields("counts", "consume", "--drain"), []string{`{"DUPLICATE_SKIPPED":10,"NEW":2}`})
		Equal(t, slices.Compact(s.fields("decided_by", "review", "list", "--all")), []string{"ops"})

		s.moveTopic()
		s.ProduceValues(s.topic, 1, requests("fresh", 3)...)
		s.run("", "consume", "--drain").fails(t, 1, "made again")
		s.ok("restored", "--start", "oldest")
		Equal(t, s.fields("counts", "consume", "--drain"), []string{`{"NEW":3}`})
	})
}

func TestATruncationKeepsTheFloor(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := takeOver(t, driver)
		s.Do("UPDATE onceward.positions SET next_offset = 150 WHERE record_partition = 0")
		s.forgetOffsets()
		Equal(t, s.fields("counts", "consume", "--drain"), []string{`{"DUPLICATE_SKIPPED":10}`})
		Equal(t, s.fields("kind", "review", "list"), []string{"gap"})

		// Below the floor, what is written next could be old work or new.
		s.Do("UPDATE onceward.positions SET first_offset = 120, next_offset = 150 WHERE record_partition = 0")
		s.run("", "consume", "--drain").fails(t, 1, "cut short", "offset 120")
	})
}

func TestAGroupWhoseOffsetsExpiredResumesAtTheStoredPosition(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newInvoicing(t, driver)
		counts := func() string { return s.fields("counts", "consume", "--drain")[0] }
		s.send("A", "B")
		// An older version names no group, and a run that finds the offset equal fills it in.
		s.Do("UPDATE onceward.positions SET group_name = ''")
		s.send()
		s.forgetOffsets()
		s.ProduceValues(s.topic, 0, requests("new", 1)...)
		Equal(t, counts(), `{"NEW":1}`)

		s.Commit(s.group, s.topic, 0, 0)
		Equal(t, counts(), `{"DUPLICATE_SKIPPED":3}`)
		s.group = Name("again")
		s.configure(driver, invoicing)
		Equal(t, counts(), `{"DUPLICATE_SKIPPED":3}`)
	})
}

func (s *site) grow(by int) {
	s.t.Helper()
	before, err := s.Admin.ListEndOffsets(s.t.Context(), s.topic)
	Must(s.t, err)
	added, err := s.Admin.CreatePartitions(s.t.Context(), by, s.topic)
	Must(s.t, err)
	Must(s.t, added.Error())
	Eventually(s.t, "the partitions are ready", func() bool {
		ends, err := Broker(s.t).Admin.ListEndOffsets(s.t.Context(), s.topic)
		return err == nil && ends.Error() == nil && len(ends[s.topic]) == len(before[s.topic])+by
	})
}

const shipping = `handler: {type: sql, statement: "INSERT INTO steps (request, operation) VALUES (@request_id, @operation)"}`

func newShipping(t *testing.T, driver string) (s *site, enqueue func(operation string)) {
	s = newSite(t, driver, shipping)
	s.Do("CREATE TABLE steps (n serial, request text, operation text)")
	s.send()
	return s, func(operation string) {
		s.Do(`SELECT onceward.enqueue($1, 'R' || n, 1, $2, '{}') FROM generate_series(1, 60) n`, s.topic, operation)
	}
}

func TestPartitionsThatAreAddedByTheRunbookKeepOrderWhileWritersGoOn(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s, enqueue := newShipping(t, driver)
		enqueue("1 create")
		s.ok("relay", "--drain")

		enqueue("2 pay")
		s.ok("consume", "--drain")
		s.grow(4)
		enqueue("3 pack")
		s.ok("consume", "--drain")
		enqueue("4 ship")
		s.ok("run", "--drain")

		Equal(t, s.Strings("SELECT DISTINCT string_agg(operation, ', ' ORDER BY n) FROM steps GROUP BY request"), []string{"1 create, 2 pay, 3 pack, 4 ship"})
		Equal(t, s.Count("onceward.positions WHERE next_offset > 0"), 7)
		Equal(t, s.Count("onceward.reviews"), 0)
	})
}

func TestPartitionsThatAreAddedOverABacklogOpenOneReview(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s, enqueue := newShipping(t, driver)
		enqueue("create")
		s.ok("relay", "--drain")
		s.grow(4)
		enqueue("ship")
		s.ok("run", "--drain")
		s.send()
		reviews := s.fields("kind reason", "review", "list")
		Equal(t, len(reviews), 1)
		Contains(t, reviews[0], "gap topic "+s.topic+" grew from 3 to 7 partitions")
		Contains(t, s.run("", "verify").stdout, "nothing was lost; check the order")
		Equal(t, s.Count("steps"), 120)
	})
}

// checkCompactionIsTold takes a topic from which compaction has removed two records that were never read.
func (s *site) checkCompactionIsTold() {
	s.t.Helper()
	Contains(s.t, s.run("", "consume", "--drain").stderr, "the topic is compacted", "record key of its own")
	reviews := s.fields("kind reason", "review", "list")
	Equal(s.t, len(reviews), 1)
	Contains(s.t, reviews[0], "gap", "offsets 1 to 2 held no record", "compacted")
}

func TestAConsumerKeepsOneReviewOpenForWhatCompactionRemovedUnread(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newInvoicing(t, driver)
		broker, cluster := FakeBroker(t)
		s.Kafka, s.topic = broker, broker.Topic(1, "cleanup.policy", "compact")
		s.configure(driver, invoicing)
		s.produceSteps("first", "reserve")
		s.send()
		Equal(t, s.Count("onceward.reviews"), 0)
		for _, request := range []string{"R1", "R2"} {
			s.produceSteps(request, "reserve", "charge", "ship")
			s.produceSteps("after "+request, "reserve")
			cluster.Compact()
			s.checkCompactionIsTold()
		}

		// Once a person has closed that review, the next loss is news.
		s.ok("review", "dismiss", "--kind", "gap")
		s.produceSteps("R3", "reserve", "charge", "ship")
		s.produceSteps("after R3", "reserve")
		cluster.Compact()
		s.send()
		Contains(t, strings.Join(s.fields("kind reason", "review", "list"), ""), "gap", "offsets 9 to 10 held no record")
	})
}

func TestMarkersAndAbortedRecordsOnACompactedTopicOpenNoReview(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newInvoicing(t, driver)
		s.topic = s.Topic(1, "cleanup.policy", "compact")
		s.configure(driver, invoicing)
		producer := s.transactionalProducer()
		for i, end := range []kgo.TransactionEndTry{kgo.TryCommit, kgo.TryAbort, kgo.TryCommit} {
			id := fmt.Sprint("T", i)
			Must(t, producer.BeginTransaction())
			Must(t, producer.ProduceSync(t.Context(), &kgo.Record{Topic: s.topic, Key: []byte(id), Value: []byte(requests(id, 1)[0])}).FirstErr())
			Must(t, producer.EndTransaction(t.Context(), end))
		}
		Eventually(t, "both are read", func() bool {
			s.send()
			return s.Count("invoices") == 2
		})
		Equal(t, s.fields("kind reason", "review", "list"), nil)
	})
}

func TestTransactionMarkersAreNeitherLagNorALoss(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newInvoicing(t, driver)
		producer := s.transactionalProducer()
		s.transact(producer, requests("kept", 2)...)
		Must(t, producer.EndTransaction(t.Context(), kgo.TryCommit))
		Must(t, producer.BeginTransaction())
		for range 3000 {
			producer.Produce(t.Context(), &kgo.Record{Topic: s.topic, Value: []byte("aborted")}, nil)
		}
		Must(t, producer.Flush(t.Context()))
		Must(t, producer.EndTransaction(t.Context(), kgo.TryAbort))
		Eventually(t, "both markers are written", func() bool { return s.Size(s.topic) == 3004 })

		running, logged := s.background("consume", "--listen", "127.0.0.1:0")
		get, series := monitor(t, logged), fmt.Sprintf(`onceward_lag_records{consumer="desk",topic=%q}`, s.topic)
		Eventually(t, "the lag is 0", func() bool { return s.Count("invoices") == 2 && strings.Contains(get("/metrics"), series+" 0\n") })
		// A paused consumer measures nothing, and its last 0 must not stand.
		s.ok("pause", "--consumer", "desk")
		Eventually(t, "the lag is unknown", func() bool { return !strings.Contains(get("/metrics"), series) })
		Equal(t, get("/readyz"), "200 ok\n")
		Must(t, running.Stop())
		s.ok("resume", "--consumer", "desk")

		s.expire(0, 3004)
		s.send()
		Equal(t, s.Count("onceward.reviews"), 0)
	})
}

func TestADrainPassesTheMarkerAtTheEndOfALog(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newInvoicing(t, driver)
		producer := s.transactionalProducer()
		s.transact(producer, requests("kept", 2)...)
		Must(t, producer.EndTransaction(t.Context(), kgo.TryCommit))
		Eventually(t, "the marker is written", func() bool { return s.Size(s.topic) == 3 })
		s.send()
		s.expire(0, 3)
		s.ok("verify")
		s.send()
		Equal(t, s.Count("onceward.reviews"), 0)
	})
}
