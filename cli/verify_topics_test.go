package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func lastLine(out string) string {
	out = strings.TrimSuffix(out, "\n")
	return out[strings.LastIndex(out, "\n")+1:]
}

// verifyExits runs verify in its text form, and returns all that it wrote.
func (s *site) verifyExits(code int, args ...string) outcome {
	s.t.Helper()
	o := s.run("", append([]string{"verify", "--wait", "1ms"}, args...)...)
	if o.code != code {
		s.t.Fatalf("verify %v exited with %d, and not %d:\n%s%s", args, o.code, code, o.stdout, o.stderr)
	}
	return o
}

func (s *site) expire(partition int32, below int64) {
	s.t.Helper()
	var cut kadm.Offsets
	cut.AddOffset(s.topic, partition, below, -1)
	deleted, err := s.Admin.DeleteRecords(s.t.Context(), cut)
	Must(s.t, err)
	Must(s.t, deleted.Error())
}

// fallsUntilDecided checks that a loss is a finding before the consumer has seen it, and afterwards until its review is closed.
func (s *site) fallsUntilDecided(cause string) {
	s.t.Helper()
	before := s.everythingButRuns()
	Contains(s.t, s.verifyExits(3).stderr, "consumer desk", cause)
	Equal(s.t, s.everythingButRuns(), before)
	s.send()
	Contains(s.t, s.verifyExits(3, "--since", "2999-01-01").stderr, "consumer desk", "gap review 1 is open")
	s.ok("review", "dismiss", "--kind", "gap")
	s.verifyExits(0)
}

func TestVerifyFallsWhenRetentionTookUnreadRecords(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newInvoicing(t, driver)
		s.send("A", "B")
		s.expire(0, 2)
		Contains(t, lastLine(s.verifyExits(0).stdout), "Not checked: records that retention has removed")
		s.verifyExits(3, "--strict")

		s.ProduceValues(s.topic, 0, requests("unread", 3)...)
		s.expire(0, 5)
		s.fallsUntilDecided("retention removed offsets 2 to 4 before they were read")
	})
}

// remakeTopic also takes a new group, since only some brokers drop a deleted topic's offsets.
func (s *site) remakeTopic(driver string) {
	s.t.Helper()
	_, err := s.Admin.DeleteTopic(s.t.Context(), s.topic)
	Must(s.t, err)
	Eventually(s.t, "the topic is gone", func() bool {
		return strings.Contains(s.run("", "verify").stderr, "topic "+s.topic+" does not exist")
	})
	// The old client knows the topic by its id.
	s.Kafka, s.group = Broker(s.t), Name("moved")
	s.CreateTopic(s.topic, 3)
	s.configure(driver, invoicing)
}

func TestVerifyFallsWhenATopicWasMadeAgain(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newInvoicing(t, driver)
		s.send("A", "B")
		// The same records at the same offsets are what a position alone would not show.
		s.remakeTopic(driver)
		s.ProduceValues(s.topic, 0, `{"request_id": "A", "revision": 1}`, `{"request_id": "B", "revision": 1}`)
		Contains(t, lastLine(s.verifyExits(3).stdout), "Checked 0 records", "Not checked: the records of topic "+s.topic)
		s.fallsUntilDecided("made again")
	})
}

func TestVerifySaysThatATopicHasLostItsFloor(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	s.ProduceValues(s.topic, 0, "below the floor")
	s.configure("franz", "start: newest\n"+invoicing)
	s.send("A")
	s.remakeTopic("franz")
	Contains(t, s.verifyExits(3).stderr, "consumer desk", "was made again", "--start WHERE")
}

func TestAnOldLogsAuditRowDoesNotVouchForANewRecord(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	s.ProduceValues(s.topic, 0, "junk")
	s.send()
	s.remakeTopic("franz")
	s.send()
	s.ok("review", "dismiss", "--kind", "gap")
	s.ProduceValues(s.topic, 0, `{"request_id": "A", "revision": 1}`)
	Equal(t, s.verify(), []string{"never_consumed @0", "1 records, 0 effects []"})
}

func TestVerifyFallsOnAMistypedTopicAmongOthers(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	s.send("A")
	s.topic += ", ordres"
	s.configure("franz", invoicing)
	for range 2 {
		o := s.verifyExits(3)
		Contains(t, o.stderr, "consumer desk", "topic ordres does not exist")
		Equal(t, lastLine(o.stdout), "Checked 1 record and 1 effect, and found 1 discrepancy. Not checked: the records of topic ordres.")
		s.ok("consume", "--drain")
	}
}

func (s *site) transact(producer *kgo.Client, values ...string) {
	s.t.Helper()
	Must(s.t, producer.BeginTransaction())
	for _, value := range values {
		Must(s.t, producer.ProduceSync(s.t.Context(), &kgo.Record{Topic: s.topic, Value: []byte(value)}).FirstErr())
	}
}

func (s *site) transactionalProducer() *kgo.Client {
	return s.Client(kgo.TransactionalID(Name("tx")), kgo.RecordPartitioner(kgo.ManualPartitioner()))
}

func TestVerifyRaisesNothingOnAHealthySystem(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newInvoicing(t, driver)
		s.ProduceValues(s.topic, 0, "below the floor")
		s.configure(driver, "start: newest\ntypes: [wanted]\nidentity: {type: 'field:type'}\n"+invoicing)
		s.send()
		typed := func(id, kind string) string {
			return fmt.Sprintf(`{"request_id": %q, "revision": 1, "type": %q}`, id, kind)
		}
		producer := s.transactionalProducer()
		s.transact(producer, typed("A", "wanted"), typed("B", "other"), typed("A", "wanted"))
		Must(t, producer.EndTransaction(t.Context(), kgo.TryCommit))
		s.transact(producer, typed("aborted", "wanted"))
		Must(t, producer.EndTransaction(t.Context(), kgo.TryAbort))
		Eventually(t, "both markers are written", func() bool { return s.Size(s.topic) == 7 })
		s.send()
		Equal(t, s.verifyExits(0, "--strict", "--wait", "200ms").stdout, "Checked 3 records and 1 effect, and found 0 discrepancies.\n")
		Contains(t, s.verifyExits(0, "--strict", "--since", "2020-01-01").stdout, "Not checked: records and effects before 2020-01-01T00:00:00Z.")

		s.ok("prune", "--older-than", "0s")
		Equal(t, s.verify(), []string{"3 records, 0 effects [1 effect: its entry was pruned]"})

		s.transact(producer, typed("C", "wanted"))
		s.ProduceValues(s.topic, 0, typed("hidden", "wanted"))
		Contains(t, s.verifyExits(0).stdout, "offsets 7 to 8 cannot be read", "Not checked: records behind an open transaction")
		Must(t, producer.EndTransaction(t.Context(), kgo.TryAbort))
	})
}

func (s *site) produceSteps(request string, operations ...string) {
	s.t.Helper()
	for _, operation := range operations {
		s.Produce(&kgo.Record{Topic: s.topic, Key: []byte(request), Value: fmt.Appendf(nil, `{"request_id": %q, "revision": 1, "operation": %q}`, request, operation)})
	}
}

// checkCompactedVerdict takes a topic from which compaction has removed records that were never read.
func (s *site) checkCompactedVerdict() {
	s.t.Helper()
	o := s.verifyExits(3)
	Contains(s.t, o.stdout, "never_consumed", "is compacted", "lost before it is read")
	s.send()
	Contains(s.t, s.verifyExits(3).stderr, "gap review 1 is open", "compacted")
	s.ok("review", "dismiss", "--kind", "gap")
	Contains(s.t, lastLine(s.verifyExits(0).stdout), "Not checked: what compaction has removed from topic "+s.topic)
	Contains(s.t, s.verifyExits(3, "--strict").stderr, "compaction")
}

func TestVerifySaysWhatCompactionCanLose(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newInvoicing(t, driver)
		broker, cluster := FakeBroker(t)
		s.Kafka, s.topic = broker, broker.Topic(1, "cleanup.policy", "compact")
		s.configure(driver, invoicing)
		s.produceSteps("first", "reserve")
		s.send()
		s.produceSteps("R1", "reserve", "charge", "ship")
		s.produceSteps("last", "reserve")
		cluster.Compact()
		Contains(t, s.verifyExits(3).stdout, "2 offsets hold no record")
		s.checkCompactedVerdict()

		cluster.ControlKey(int16(kmsg.DescribeConfigs), func(request kmsg.Request) (kmsg.Response, error, bool) {
			cluster.KeepControl()
			response := request.ResponseKind().(*kmsg.DescribeConfigsResponse)
			response.Resources = []kmsg.DescribeConfigsResponseResource{{
				ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: s.topic, ErrorCode: kerr.TopicAuthorizationFailed.Code,
			}}
			return response, nil, true
		})
		Contains(t, s.verifyExits(0).stdout, "may be compacted, since 2 offsets hold no record")
	})
}
