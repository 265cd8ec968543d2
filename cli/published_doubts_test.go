package cli_test

import (
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

// These tests are of what the published log alone does not show.

func TestAnEventIsHeldWhateverElseWasLostWithIt(t *testing.T) {
	t.Parallel()
	s := newKeeping(t, "franz", invoicing)
	s.publish(`reserve A reserve {"n":1}`, `reused A reserve {"n":2}`)
	s.Do(`SELECT onceward.enqueue($1, 'B', n, 'reserve', '{}', event_id => 'revision' || n) FROM unnest(ARRAY[2, 1]) n`, s.topic)
	s.ok("relay", "--drain")
	s.loseUnread()
	s.publish(`shipA A ship {}`, `shipB B ship {}`)
	s.send()
	actions, _ := s.republish(3, "--missing-for", "desk")
	Equal(t, actions, []string{"reserve held", "reused held", "revision2 held", "revision1 held"})
}

func TestRepublishMindsLaterWorkOfAnotherProducer(t *testing.T) {
	t.Parallel()
	s := newKeeping(t, "franz", invoicing)
	s.ProduceValues(s.topic, 0, `{"request_id": "B", "revision": 1, "operation": "open"}`)
	s.send()
	s.publish(`a A reserve {}`, `b B reserve {}`, `c1 C open {}`)
	s.publish(`c2 C reserve {}`)
	s.loseUnread()
	s.ProduceValues(s.topic, 0, `{"request_id": "A", "revision": 1, "operation": "ship"}`)
	// The copy of c1 runs after c2 was published, and is still the earlier work.
	second := s.Strings("SELECT to_json(published_at) #>> '{}' FROM onceward.published WHERE event_id = 'c2'")[0]
	s.republish(0, "--request-id", "C", "--until", second)
	s.ok("run", "--drain")
	actions, said := s.republish(3, "--missing-for", "desk")
	Equal(t, actions, []string{"a held", "b queued", "c2 queued"})
	Contains(t, said, "A|1|reserve after the later A|1|ship")
}

func TestRepublishGoesByTheConsumersOwnRequestIDs(t *testing.T) {
	t.Parallel()
	s := newKeeping(t, "franz", "identity: {request_id: 'field:order'}\n"+invoicing)
	s.publish(`a M1 reserve {"order":"A"}`, `private M2 reserve {"order":"B"}`)
	s.loseUnread()
	s.publish(`ship M3 ship {"order":"A"}`)
	s.send()
	s.ok("erase", "--request-id", "B")
	actions, _ := s.republish(3, "--request-id", "M1")
	Equal(t, actions, []string{"a held"})
	actions, _ = s.republish(0, "--request-id", "M2")
	Equal(t, actions, []string{"private erased"})
}

func TestErasedWorkStillComesLaterInItsLine(t *testing.T) {
	t.Parallel()
	s := newKeeping(t, "franz", "order_by: record_key\n"+invoicing)
	s.publish(`a A op {} line`, `other C op {}`)
	s.loseUnread()
	s.publish(`b B op {} line`)
	s.send()
	s.ok("erase", "--request-id", "B")
	actions, said := s.republish(3, "--missing-for", "desk")
	Equal(t, actions, []string{"a held", "other queued"})
	Contains(t, said, "erased")
}

func TestAPrunedReviewProvesNoOtherEventWithItsID(t *testing.T) {
	t.Parallel()
	s := newKeeping(t, "franz", invoicing)
	s.publish(`A A reserve {"n":1}`, `A A reserve {"n":2}`)
	s.Do(`SELECT onceward.enqueue($1, 'B', NULL, 'op', '{"revision": "x"}', event_id => 'B')`, s.topic)
	s.ok("run", "--drain")
	s.ok("review", "dismiss", "--kind", "conflict")
	s.ok("review", "dismiss", "--kind", "invalid")
	s.ok("prune", "--older-than", "1us")
	s.publish(`A A ship {}`, `B B ship {}`)
	s.loseUnread()
	found := s.verifyArrivals()
	Equal(t, found.lost, []string{"A"})
	Equal(t, found.Published, 4)
	Contains(t, found.unchecked(), "1 published event whose evidence was pruned")
}

func TestNoStartPassesOverAPartitionThatWasAddedLater(t *testing.T) {
	t.Parallel()
	s := newKeeping(t, "franz", "start: newest\n"+invoicing)
	s.grow(1)
	s.Do(`SELECT onceward.enqueue($1, 'R' || n, 1, 'op', '{}') FROM generate_series(1, 8) n`, s.topic)
	s.ok("relay", "--drain")
	s.expire(1, -1)
	lost := s.Strings("SELECT event_id FROM onceward.published WHERE record_partition = 1 ORDER BY id")
	if len(lost) == 0 {
		t.Fatal("no event went to the new partition")
	}
	Equal(t, s.verifyArrivals().lost, lost)
	s.send()
	Equal(t, s.verifyArrivals().lost, lost)
}

func TestATopicThatWasGoneBeforeTheConsumerBeganLostItNothing(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz").keeping()
	s.publish(`old A op {}`)
	s.remakeTopic("franz")
	s.keeping().publish(`new B op {}`)
	s.send()
	found := s.verifyArrivals()
	Equal(t, found.lost, nil)
	Contains(t, found.unchecked(), "1 published event from before the consumer began")
	actions, _ := s.republish(3)
	Equal(t, actions, []string{"old held", "new queued"})
}

func TestALogThatHasNothingOfATopicProvesNothingOfIt(t *testing.T) {
	t.Parallel()
	s := newKeeping(t, "franz", invoicing)
	s.ok("relay", "--drain")
	s.verifyExits(0, "--from-outbox", "--strict")
	s.send("elsewhere")
	Contains(t, s.verifyExits(3, "--from-outbox", "--strict").stdout, "topic "+s.topic, "--producer-database-url")
	s.verifyExits(0, "--from-outbox", "--strict", "--since", "2999-01-01")

	// This is what a pasted mend becomes if its variable is not set.
	for _, command := range []string{"verify --from-outbox", "trace A", "outbox republish --topic " + s.topic} {
		s.run("", append(strings.Fields(command), "--producer-database-url", "")...).fails(t, 2, "ONCEWARD_PRODUCER_DATABASE_URL")
	}
}

func TestTheLogsReadersEscapeWhatUsersWrote(t *testing.T) {
	t.Parallel()
	const id = "A\u202eZ"
	s := newKeeping(t, "franz", invoicing)
	s.publish("e\u202e " + id + " op\u202e {}")
	s.loseUnread()
	for _, command := range [][]string{
		{"verify", "--from-outbox"}, {"outbox", "republish", "--topic", s.topic, "--by", "a\x1b[2J", "--note", "n\x1b[2J"},
		{"trace", id}, {"erase", "--request-id", id, "--discard-unsent"},
	} {
		o := s.run("", command...)
		Contains(t, o.stdout, `\u202e`)
		if said := o.stdout + o.stderr; strings.ContainsAny(said, "\x1b\u202e") {
			t.Errorf("%s wrote %q", command[0], said)
		}
	}
}
