package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

const retaining = "revision: 1\nretention: {keys: 30d}\nhandler: {type: sql, statement: 'SELECT @request_id::text'}"

func (s *site) addToConfig(settings string) {
	config, err := os.ReadFile(s.config)
	Must(s.t, err)
	s.config = WriteFile(s.t, string(config)+settings+"\n")
}

func TestAHorizonInsideWhatATopicKeepsIsRefused(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		broker, cluster := FakeBroker(t)
		s := &site{DB: Database(t), Kafka: broker, t: t, group: Name("group")}
		drainWith := func(settings ...string) outcome {
			s.topic = s.Topic(1, settings...)
			s.configure(driver, retaining)
			return s.run("", "consume", "--drain")
		}
		drainWith("retention.ms", "2678400000").fails(t, 2, "retention.keys is refused", "keeps its records for 31d, which is longer than 30d")
		drainWith("retention.ms", "-1").fails(t, 2, "keeps its records for ever")
		drainWith("cleanup.policy", "compact").fails(t, 2, "is compacted")
		s.run("", "consume").fails(t, 2, "is compacted")
		Equal(t, s.Count("onceward.features"), 0)
		Equal(t, drainWith("retention.ms", "2592000000", "cleanup.policy", "compact,delete").code, 0)
		Equal(t, s.Count("onceward.features WHERE horizon IS NOT NULL"), 1)

		cluster.ControlKey(int16(kmsg.DescribeConfigs), func(request kmsg.Request) (kmsg.Response, error, bool) {
			cluster.KeepControl()
			response := request.ResponseKind().(*kmsg.DescribeConfigsResponse)
			response.Resources = []kmsg.DescribeConfigsResponseResource{{
				ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: s.topic, ErrorCode: kerr.TopicAuthorizationFailed.Code,
			}}
			return response, nil, true
		})
		s.run("", "consume", "--drain").fails(t, 2, "grant DescribeConfigs")
	})
}

func TestTheHorizonStopsOnceItsTopicOrThePublishedLogKeepsMore(t *testing.T) {
	t.Parallel()
	s := &site{DB: Database(t), Kafka: Broker(t), t: t, group: Name("group")}
	s.topic = s.Topic(1, "retention.ms", "1000")
	s.configure("franz", strings.Replace(retaining, "30d", "1s", 1))
	running, logged := s.background("consume")
	Eventually(t, "it has a horizon", func() bool { return s.Count("onceward.features") == 1 })
	_, err := s.Admin.AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "retention.ms", Value: new("-1")}}, s.topic)
	Must(t, err)
	logged.Await(t, "keeps its records for ever")
	s.ProduceValues(s.topic, 0, `{}`)
	Eventually(t, "the consumer goes on", func() bool { return s.Count("onceward.reviews") == 1 })
	Must(t, running.Stop())

	s = &site{DB: Database(t), Kafka: s.Kafka, t: t, group: Name("group"), topic: s.Topic(1, "retention.ms", "86400000")}
	s.configure("franz", retaining)
	s.Do(`INSERT INTO onceward.published (id, published_at, event_time, enqueued_at, slot, topic, topic_id, record_key, request_id, operation,
		event_id, type, source, content_type, producer_version) VALUES (1, now() - interval '41 days', now(), now(), 0, 't', '', '', 'R', '', '', '', '', '', '')`)
	s.run("", "consume", "--drain").fails(t, 2, "the published log has events from")
	s.Do("UPDATE onceward.published SET published_at = now() - interval '34 days'")
	s.ok("consume", "--drain")
	Equal(t, s.Count("onceward.features JOIN onceward.published ON horizon = published_at"), 1)
	s.addToConfig("relay: {keep_published: 31d}")
	s.run("", "consume", "--drain").fails(t, 2, "consumer desk", "the published log keeps events for 31d")
}

func TestWhatIsForgottenIsNotCheckedAndItsReplayIsHeld(t *testing.T) {
	t.Parallel()
	s := &site{DB: ClockedDatabase(t), Kafka: Broker(t), t: t, group: Name("group")}
	// Kafka refuses a record from more than an hour ahead, unless it is told otherwise.
	s.topic = s.Topic(1, "retention.ms", "86400000", "message.timestamp.after.max.ms", "9223372036854775807")
	s.configure("franz", strings.Replace(retaining, "retention: {keys: 30d}\n", "", 1))
	s.addToConfig("retention: {payloads: 10d, keys: 30d}")
	then, now := time.Now().UTC(), time.Now().UTC().Add(40*24*time.Hour)
	send := func(at time.Time, request string, revision int) {
		s.Produce(&kgo.Record{Topic: s.topic, Timestamp: at, Value: fmt.Appendf(nil, `{"request_id":%q,"revision":%d}`, request, revision)})
	}
	send(then, "A", 1)
	send(then, "B", 1)
	s.ok("consume", "--drain")
	s.Advance(now.Sub(then))
	s.ok("consume", "--drain")
	send(now, "B", 2)
	s.ok("consume", "--drain")

	// A broker drops whole segments, and so still has these records.
	Contains(t, s.ok("verify", "--all"), "found 0 discrepancies", "2 records from before the horizon", "that retention.keys has forgotten")
	Equal(t, s.run("", "verify", "--all", "--strict").code, 3)
	Contains(t, s.run("", "trace", "A").stderr, "that retention.keys has forgotten")
	statement := WriteFile(t, fmt.Sprintf("id,at\nA,%s\nB,%[1]s\nB,%[2]s\nC,%[2]s\n", then.Format(time.RFC3339), now.Format(time.RFC3339)))
	compared := s.run("", "compare", "--consumer", "desk", statement, "--match", "request_id=id", "--date", "at", "--json")
	Contains(t, compared.stdout, `"not_checked":2`, `"only_in_statement":1`, `"matched":1`)
	Equal(t, strings.Contains(compared.stdout, `"kind":"doubled"`), false)

	s.run("", "replay", "--consumer", "desk")
	Equal(t, s.Strings("SELECT request_id FROM onceward.reviews WHERE reason LIKE '%before the horizon%' ORDER BY 1"), []string{"A", "B"})
	Contains(t, s.run("", "verify", "--all", "--strict").stdout, "--confirm-never-ran --note")
	Equal(t, s.run("", "review", "retry", "--consumer", "desk").code, 3)
	Equal(t, s.Count("onceward.entries"), 1)
	s.ok("review", "retry", "--consumer", "desk", "--reason", "before the horizon", "--confirm-never-ran", "--note", "checked")
	Equal(t, s.Strings("SELECT concat_ws(' ', request_id, revision, outcome) FROM onceward.entries ORDER BY 1"), []string{"A 1 SUCCEEDED", "B 1 SKIPPED", "B 2 SUCCEEDED"})
}
