package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

// statusFinds requires that status --check exits 3, and says every part.
func (s *site) statusFinds(parts ...string) {
	s.t.Helper()
	o := s.run("", "status", "--check")
	Contains(s.t, o.stdout, parts...)
	Equal(s.t, o.code, 3)
}

func (s *site) statusIsWell() {
	s.t.Helper()
	Contains(s.t, s.ok("status", "--check"), "Nothing needs a person.")
}

// statusLeavesOut requires that status --check exits 0, and claims nothing about the parts.
func (s *site) statusLeavesOut(parts ...string) {
	s.t.Helper()
	said := s.ok("status", "--check")
	Contains(s.t, said, append(parts, "Not checked: ", "Nothing was found in what was checked.")...)
	Equal(s.t, strings.Count(said, "Nothing needs a person"), 0)
}

func (s *site) editConfig(old, replacement string) {
	stored, err := os.ReadFile(s.config)
	Must(s.t, err)
	Contains(s.t, string(stored), old)
	s.config = WriteFile(s.t, strings.Replace(string(stored), old, replacement, 1))
}

// leaveConsumerOut configures only the servers, as a program does that lacks the consumer's handler.
func (s *site) leaveConsumerOut() {
	s.config = WriteFile(s.t, fmt.Sprintf("database_url: %q\nkafka: {brokers: %q}", s.URL, strings.Join(s.Brokers, ",")))
}

func (s *site) produceAged(partition int32, id string, age time.Duration) {
	s.Produce(&kgo.Record{Topic: s.topic, Partition: partition, Value: []byte(requests(id, 1)[0]), Timestamp: time.Now().Add(-age)})
}

func TestStatusSaysThatNothingIsReading(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newInvoicing(t, driver)
		s.statusIsWell()
		s.produceAged(1, "A", 5*time.Minute)
		s.statusFinds("records wait for desk", "if it is running, its log says why", "partition 1, from offset 0", "onceward consume --consumer desk")

		s.editConfig("consumers:", "stall_after: 1h\nconsumers:")
		s.statusIsWell()
		s.editConfig("1h", "-1s")
		s.run("", "status").fails(t, 2, "stall_after")
		s.editConfig("-1s", "1m")

		s.ok("pause", "--consumer", "desk")
		Contains(t, s.ok("status", "--json"), `"stalled":false`, `"next":[{"when":"desk is paused","command":"onceward resume --consumer desk"}]`)
		s.ok("resume", "--consumer", "desk")
		Contains(t, s.ok("status", "--json"), `"stalled":true`)
		s.ok("consume", "--drain")
		s.statusIsWell()
	})
}

func TestStatusSaysThatKafkaCannotBeReached(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newInvoicing(t, driver)
		dead := DeadAddress(t)
		s.editConfig(strings.Join(s.Brokers, ","), dead)
		s.statusFinds("Kafka cannot be reached", dead)

		// A service that only relays has no consumer whose lag would be asked for.
		s.config = WriteFile(t, fmt.Sprintf("database_url: %q\nkafka: {driver: %s, brokers: %q}", s.URL, driver, dead))
		s.statusFinds("Kafka cannot be reached", dead)
	})
}

func TestStatusWithoutBrokersClaimsNothingAboutKafka(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	s.config = WriteFile(t, fmt.Sprintf("database_url: %q", s.URL))
	s.statusLeavesOut("no brokers are set")
	Contains(t, s.ok("status", "--json"), `"not_checked":["Kafka`, `"next":[]`)
}

func TestStatusOfAConsumerInAnotherProgram(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	s.send("A")
	s.leaveConsumerOut()
	s.statusLeavesOut("another program reads for (desk)")

	s.produceAged(0, "B", 5*time.Minute)
	s.editConfig("kafka:", "stall_after: 1ms\nkafka:")
	s.statusFinds("records wait for desk", "from offset 1", "use the program that has this consumer")

	// It may have given the topic up.
	_, err := s.Admin.DeleteTopic(t.Context(), s.topic)
	Must(t, err)
	Eventually(t, "the topic is gone", func() bool { return strings.Contains(s.ok("status"), "no longer exists") })
	s.statusLeavesOut("whether desk still needs topic " + s.topic)
}

func TestStatusNamesATopicThatDoesNotExist(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newInvoicing(t, driver)
		mistyped := Name("topic")
		s.editConfig(s.topic, s.topic+", "+mistyped)
		s.statusFinds("desk reads topic " + mistyped + ", which does not exist")
		s.CreateTopic(mistyped, 1)
		s.statusIsWell()
	})
}

func TestStatusSeesLossesBeforeAnyConsumerRuns(t *testing.T) {
	t.Parallel()
	for want, lose := range map[string]func(s *site){
		"removed offsets 1 to 2 before they were read": func(s *site) {
			s.ProduceValues(s.topic, 0, requests("lost", 2)...)
			var below kadm.Offsets
			below.AddOffset(s.topic, 0, 3, -1)
			_, err := s.Admin.DeleteRecords(s.t.Context(), below)
			Must(s.t, err)
		},
		"deleted and made again": func(s *site) {
			s.remakeTopicForStatus()
			s.ProduceValues(s.topic, 0, requests("other", 2)...)
			s.Commit(s.group, s.topic, 0, 0)
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			s := newInvoicing(t, "franz")
			s.send("A")
			lose(s)
			s.statusFinds("desk may have lost records", want)

			own := s.config
			s.leaveConsumerOut()
			s.statusFinds("desk may have lost records", want)

			s.config = own
			s.ok("consume", "--drain")
			s.statusFinds("open review")
			s.ok("review", "dismiss", "--kind", "gap")
			s.statusIsWell()
		})
	}
}

func TestStatusGivesTheCauseOfAStopThatIsNoRestore(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "start: newest\n"+desk)
	s.send("passed over")
	s.remakeTopicForStatus()
	s.statusFinds("was made again or cut short", "--start WHERE")
	Equal(t, strings.Count(s.ok("status"), "ahead"), 0)
}

func (s *site) remakeTopicForStatus() {
	_, err := s.Admin.DeleteTopic(s.t.Context(), s.topic)
	Must(s.t, err)
	Eventually(s.t, "the topic is gone", func() bool { return strings.Contains(s.ok("status"), "does not exist") })
	// A new client has no memory of the old topic.
	s.Kafka = Broker(s.t)
	s.CreateTopic(s.topic, 3)
}

func TestStatusNamesAnOfflinePartitionAndOnlyForItsConsumer(t *testing.T) {
	t.Parallel()
	s := &site{DB: Database(t), t: t, group: "desk"}
	broker, cluster := FakeBroker(t)
	s.Kafka, s.topic = broker, broker.Topic(2)
	s.configure("franz", desk)
	other := "  - {name: %s, topics: [" + s.Topic(1) + "], handler: reviewqueue}\n"
	s.editConfig("consumers:\n", "consumers:\n"+fmt.Sprintf(other, "first")+fmt.Sprintf(other, "second"))
	cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Metadata, kmsg.ListOffsets}, Topic: s.topic, Partitions: []int32{0}, Err: kerr.LeaderNotAvailable, Count: -1})
	s.statusFinds("the lag of desk cannot be read", "partition 0 is offline")
	Contains(t, s.ok("status", "--check", "--json", "--consumer", "first", "--consumer", "second"),
		`"consumer":"first","lag":0`, `"consumer":"second","lag":0`, `"broker_error":null`)
}

func TestStatusSaysWhyAConsumerIsHeld(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	s.send("A", "B")
	s.Do("INSERT INTO onceward.pauses (consumer, paused_by, note, until_restored) VALUES ('desk', 'itself', $1, true)", "another server\x1b[2J")
	s.statusFinds(`desk is paused until it is repaired: another server\x1b[2J`, "onceward restored --dry-run --consumer desk")
	s.Do("DELETE FROM onceward.pauses; UPDATE onceward.positions SET next_offset = 1 WHERE next_offset = 2")
	s.statusFinds("up to offset 2, and the ledger only up to 1", "onceward restored --dry-run --consumer desk")
}

func TestStatusMarksAnEstimateOfDelayedEvents(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	const delay = "SELECT onceward.enqueue($1, 'R' || n, 1, 'op', '{}', not_before => now() + interval '1 hour') FROM generate_series(1, $2::int) n"
	s.Do(delay, s.topic, 1000)
	Contains(t, s.ok("status"), "; 1000 delayed;")
	Contains(t, s.ok("status", "--json"), `"delayed":1000,`, `"delayed_estimated":false`)
	s.Do(delay, s.topic, 1)
	Contains(t, s.ok("status"), "; about 1001 delayed;")
	Contains(t, s.ok("status", "--json"), `"delayed":1001,`, `"delayed_estimated":true`)
}

func TestStatusFindsWorkThatNoProcessTakes(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "retry: {waits: [1h]}\nhandler: {type: sql, statement: 'SELECT refuse()'}")
	s.Do("CREATE FUNCTION refuse() RETURNS void LANGUAGE plpgsql AS $$ BEGIN RAISE 'not now'; END $$")
	s.send("A")
	s.Do("SELECT onceward.enqueue($1, 'B', 1, 'op', '{}', not_before => now() + interval '1 hour')", s.topic)
	s.statusIsWell()
	s.Do("UPDATE onceward.outbox SET not_before = now(); UPDATE onceward.entries SET due_at = now() - interval '6 minutes'")
	s.statusFinds("events wait in the outbox, and no relay is running", "desk has 1 overdue entry")
}

func TestStatusTellsAReadOnlyDatabaseFromAReplica(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	writer := s.config
	s.editConfig(s.URL, s.URL+"&default_transaction_read_only=on")
	s.statusFinds("the database is read-only")

	relaying := *s
	relaying.config = writer
	relaying.background("relay")
	Eventually(t, "a relay writes", func() bool { return s.Count("onceward.relays") == 1 })
	s.statusLeavesOut("this connection to the database is read-only")
}

func TestACallUnderWayIsNoFindingOfStatus(t *testing.T) {
	t.Parallel()
	dest, arrived, answer := NewDestination(t), make(chan struct{}, 1), make(chan struct{})
	defer close(answer)
	dest.OnPost(func(*Post) {
		arrived <- struct{}{}
		<-answer
	})
	s := newSite(t, "franz", fmt.Sprintf("retry: {timeout: 2m}\nhandler: {type: webhook, url: '%s'}", dest.URL))
	s.ProduceValues(s.topic, 0, requests("A", 1)...)
	s.background("consume")
	Receive(t, arrived)
	s.statusIsWell()
	Equal(t, s.Count("onceward.entries WHERE state = 'STARTED'"), 1)
}

func TestStatusCountsNoMarkerOrAbortedRecordAsLag(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newInvoicing(t, driver)
		producer := s.Client(kgo.TransactionalID(Name("producer")), kgo.RecordPartitioner(kgo.ManualPartitioner()))
		transact := func(end kgo.TransactionEndTry, values []string) {
			Must(t, producer.BeginTransaction())
			var records []*kgo.Record
			for _, value := range values {
				records = append(records, &kgo.Record{Topic: s.topic, Value: []byte(value)})
			}
			Must(t, producer.ProduceSync(t.Context(), records...).FirstErr())
			Must(t, producer.EndTransaction(t.Context(), end))
			Eventually(t, "the marker is written", func() bool {
				ends, err := s.Admin.ListCommittedOffsets(t.Context(), s.topic)
				return err == nil && int(ends[s.topic][0].Offset) == s.Size(s.topic) && ends[s.topic][0].Offset > records[len(records)-1].Offset+1
			})
		}
		transact(kgo.TryCommit, requests("A", 3))
		s.ok("consume", "--drain")
		s.editConfig("consumers:", "stall_after: 1ms\nconsumers:")
		Contains(t, s.ok("status", "--check", "--json"), `"lag":0,`)
		transact(kgo.TryAbort, requests("aborted", 5000))
		Contains(t, s.ok("status", "--check", "--json"), `"lag":0,`)

		s.ProduceValues(s.topic, 0, requests("B", 2)...)
		Contains(t, s.ok("status", "--json"), `"lag":2,`, `"stalled":true`)
	})
}
