package cli_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

// newMatching has a consumer of the topics whose names begin with the group's and a dot. There is none yet.
func newMatching(t *testing.T, consumer string) *site {
	s := newInvoicing(t, "franz")
	s.configure("franz", consumer)
	s.config = WriteFile(t, strings.Replace(fileText(t, s.config), "topics: ["+s.topic+"]", fmt.Sprintf(`topic_pattern: '^%s\..*'`, s.group), 1))
	return s.keeping()
}

func TestTheCommandsFollowATopicPattern(t *testing.T) {
	t.Parallel()
	s := newMatching(t, "start: newest\n"+invoicing)
	const unmatched = "matches the whole name of no topic"
	s.run("", "replay", "--dry-run").fails(t, 2, unmatched)
	s.ok("consume", "--drain")
	status := s.run("", "status", "--check")
	Contains(t, status.stdout, unmatched)
	Equal(t, status.code, 3)
	Contains(t, s.verifyExits(3).stdout, unmatched)
	Contains(t, run(t, "", "status", "--database-url", s.URL, "--brokers", strings.Join(s.Brokers, ",")).stdout, "another program reads for (desk)")

	kept := s.group + ".kept"
	s.topic = kept
	s.CreateTopic(kept, 1)
	s.publish(`a A bill {}`)
	Contains(t, s.ok("trace", "A"), "unseen")
	Contains(t, s.ok("replay", "--dry-run", "--json"), `"counts":{"NEW":1}`)
	s.ok("consume", "--drain")
	s.verifyExits(0, "--strict", "--from-outbox")

	// This topic comes and goes while the consumer is stopped, so only the published log knows of it.
	s.topic = s.group + ".brief"
	s.CreateTopic(s.topic, 1)
	s.publish(`b B bill {}`)
	s.drop(s.topic)
	Equal(t, s.verifyArrivals().lost, []string{"b"})
	s.CreateTopic(s.topic, 1)
	sent, _ := s.republish(0, "--missing-for", "desk")
	Equal(t, sent, []string{"b queued"})
	s.ok("run", "--drain")
	Equal(t, s.Strings("SELECT key FROM invoices ORDER BY key"), []string{"A|1|bill", "B|1|bill"})

	s.drop(kept)
	status = s.run("", "status", "--check")
	Contains(t, status.stdout, kept, "former_topics")
	Equal(t, status.code, 3)
	s.config = WriteFile(t, strings.Replace(fileText(t, s.config), "start:", "former_topics: ["+kept+"]\n    start:", 1))
	s.ok("status", "--check")
	s.verifyExits(0, "--from-outbox")

	s.ok("pause", "--consumer", "desk")
	Contains(t, run(t, "", "consumer", "remove", "desk", "--note", "done", "--database-url", s.URL).stdout, "Removed consumer desk, with 2 entries")
}

// drop deletes a topic, and returns once the broker no longer lists it.
func (s *site) drop(topic string) {
	s.t.Helper()
	_, err := s.Admin.DeleteTopic(s.t.Context(), topic)
	Must(s.t, err)
	s.Kafka = s.Reconnect()
	Eventually(s.t, "the topic is gone", func() bool {
		topics, err := s.Admin.ListTopics(s.t.Context())
		return err == nil && !topics.Has(topic)
	})
}

func TestAFileIsRefusedForABadPatternOrOneThatMatchesItsOwnOutput(t *testing.T) {
	t.Parallel()
	for settings, want := range map[string]string{
		`topic_pattern: '*.x', handler: {type: reviewqueue}`:                                                  "topic_pattern `*.x`",
		`handler: {type: reviewqueue}`:                                                                        "set topics or topic_pattern",
		`topic_pattern: 'cdc.*', handler: {type: forward, topic: cdc.out}`:                                    "it forwards to a topic that it reads",
		`topic_pattern: 'cdc.*', handler: {type: webhook, url: "http://127.0.0.1", finish: {topic: cdc.out}}`: "its topic is one that the consumer reads",
	} {
		run(t, "", "consume", "--config", WriteFile(t, "consumers: [{name: c, operation: op, "+settings+"}]")).fails(t, 2, want)
	}
}
