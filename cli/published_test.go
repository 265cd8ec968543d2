package cli_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/pubsub/gochannel"
	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/relay"
	"github.com/onceward/onceward/transport/wmbridge"
)

// keeping turns the published log on in the present configuration.
func (s *site) keeping() *site {
	s.config = WriteFile(s.t, "relay: {keep_published: 30d}\n"+fileText(s.t, s.config))
	return s
}

// newKeeping has a topic of one partition, and a consumer that has begun it.
func newKeeping(t *testing.T, driver, consumer string, topicSettings ...string) *site {
	s := newSite(t, driver, consumer).withInvoices()
	s.topic = s.Topic(1, topicSettings...)
	s.configure(driver, consumer)
	s.send()
	return s.keeping()
}

// publish takes events as "id request operation payload", and optionally a record key.
func (s *site) publish(events ...string) {
	s.t.Helper()
	s.enqueueEvents(events...)
	s.ok("relay", "--drain")
}

func (s *site) enqueueEvents(events ...string) {
	s.t.Helper()
	for _, e := range events {
		f := append(strings.Fields(e), "")
		s.Do(`SELECT onceward.enqueue($1, $2, 1, $3, $4::text, record_key => $5, event_id => $6, headers => '{"tenant": "t1"}')`, s.topic, f[1], f[2], f[3], f[4], f[0])
	}
}

// loseUnread has the topic lose all that it holds, and the consumer move on.
func (s *site) loseUnread() {
	s.t.Helper()
	s.expire(0, -1)
	s.send()
	s.ok("review", "dismiss", "--kind", "gap")
}

type arrivalReport struct {
	lost, mends []string
	Published   int
	Unchecked   []string
}

func (s *site) verifyArrivals(args ...string) (r arrivalReport) {
	s.t.Helper()
	o := s.run("", append([]string{"verify", "--from-outbox", "--wait", "1ms", "--json"}, args...)...)
	for line := range strings.Lines(o.stdout) {
		var finding struct {
			Kind, Mend string
			EventID    string `json:"event_id"`
		}
		Must(s.t, json.Unmarshal([]byte(line), &finding))
		Must(s.t, json.Unmarshal([]byte(line), &r))
		if finding.Kind == "never_arrived" {
			r.lost, r.mends = append(r.lost, finding.EventID), append(r.mends, finding.Mend)
		}
	}
	if o.code != 0 && o.code != 3 || o.code == 0 && r.lost != nil {
		s.t.Fatalf("verify exited with %d:\n%s%s", o.code, o.stdout, o.stderr)
	}
	return r
}

func (r arrivalReport) unchecked() string { return strings.Join(r.Unchecked, "\n") }

// republish returns "id action" for each event, and all that was written.
func (s *site) republish(code int, args ...string) (actions []string, output string) {
	s.t.Helper()
	o := s.run("", append([]string{"outbox", "republish", "--topic", s.topic, "--json"}, args...)...)
	if o.code != code {
		s.t.Fatalf("republish %v exited with %d, and not %d:\n%s%s", args, o.code, code, o.stdout, o.stderr)
	}
	for _, found := range regexp.MustCompile(`"event_id":"([^"]*)".*"action":"(\w+)"`).FindAllStringSubmatch(o.stdout, -1) {
		actions = append(actions, found[1]+" "+found[2])
	}
	return actions, o.stdout + o.stderr
}

// onTopic returns the event id of each record that the topic still has, and all else that it was sent with.
func (s *site) onTopic() (ids, records []string) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), Patience)
	defer cancel()
	client := s.Client(kgo.ConsumeTopics(s.topic))
	for next, end := int64(0), int64(s.Size(s.topic)); next < end; {
		fetched := client.PollFetches(ctx)
		Must(s.t, fetched.Err())
		for _, r := range fetched.Records() {
			ids, records = append(ids, string(r.Headers[1].Value)), append(records, fmt.Sprintf("%q %q %q", r.Key, r.Value, r.Headers))
			next = r.Offset + 1
		}
	}
	return ids, records
}

func TestLostEventsAreNamedAndSentAgainAsTheyWere(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newKeeping(t, driver, "types: [bill]\n"+invoicing)
		s.publish(`a A bill {"n":1}`, `conflict A bill {"n":2}`)
		s.Do(`SELECT onceward.enqueue($1, 'X', NULL, 'bill', '{"revision": "x"}', event_id => 'invalid')`, s.topic)
		s.ok("run", "--drain")
		Equal(t, s.Strings("SELECT kind FROM onceward.reviews ORDER BY 1"), []string{"conflict", "invalid"})

		// The key of a3 has arrived, and its content has not. That of a4 has, in another spelling.
		s.publish(`b1 it's$(B) bill {} k`, `b2 it's$(B) bill {} k`, `a3 A bill {"n":3} k`, `a4 A bill {"n":1.0} k`, `ignored C other {} k`)
		_, sent := s.onTopic()
		waiting := s.verifyArrivals()
		Equal(t, waiting.lost, nil)
		Contains(t, waiting.unchecked(), "3 published events still on the way")

		s.loseUnread()
		found := s.verifyArrivals()
		Equal(t, found.lost, []string{"b1", "b2", "a3"})
		Equal(t, found.Published, 8)
		Equal(t, strings.Contains(found.unchecked(), "published"), false)

		before := s.everything()
		previewed, _ := s.republish(0, "--missing-for", "desk", "--dry-run")
		Equal(t, previewed, []string{"b1 queued", "b2 queued", "a3 queued"})
		Equal(t, s.everything(), before)

		words, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+found.mends[0]).Output()
		Must(t, err)
		s.ok(append(strings.Fields(string(words))[1:], "--by", "ana", "--note", "the broker lost it")...)
		Equal(t, s.verifyArrivals().lost, []string{"a3"})
		rest, _ := s.republish(0, "--missing-for", "desk")
		Equal(t, rest, []string{"a3 queued"})
		s.ok("relay", "--drain")
		Equal(t, s.verifyArrivals().lost, nil)
		_, again := s.onTopic()
		Equal(t, again, sent[3:6])

		s.send()
		s.verifyExits(0, "--from-outbox")
		Equal(t, s.Strings("SELECT key FROM invoices ORDER BY key COLLATE \"C\""), []string{"A|1|bill", "it's$(B)|1|bill"})
		Equal(t, s.Strings("SELECT concat_ws(' ', republished_by, note, events) FROM onceward.republications ORDER BY id LIMIT 1"), []string{"ana the broker lost it 2"})
		Contains(t, s.ok("trace", "it's$(B)"), "republished", "by ana: the broker lost it")
	})
}

func TestTheLogHasEachRecordsOwnPosition(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newInvoicing(t, driver).keeping()
		// The busy key goes in a run, where the driver has them.
		s.Do(`SELECT onceward.enqueue($1, CASE WHEN n % 4 = 0 THEN 'R' || n ELSE 'busy' END, n, 'op', '{}') FROM generate_series(1, 40) n`, s.topic)
		s.ok("run", "--drain")
		Equal(t, s.Count(`onceward.published JOIN onceward.deliveries USING (event_id, record_partition, record_offset)
			JOIN onceward.positions USING (record_partition, topic_id) WHERE topic_id <> ''`), 40)
	})
}

func TestAnEventOfATopicThatWasMadeAgainIsNotTakenForTheOneAtItsOffset(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz").keeping()
	s.send()
	s.publish(`old A op {}`)
	s.remakeTopic("franz")
	s.keeping().publish(`new A other {}`)
	Equal(t, s.verifyArrivals().lost, []string{"old"})
}

func TestWhatTheLogLacksIsNotChecked(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	plain := s.config
	Contains(t, s.verifyArrivals().unchecked(), "no relay has run with keep_published")
	_, said := s.republish(2)
	Contains(t, said, "no relay has run with keep_published")

	s.keeping().enqueueEvents(`a A op {}`)
	s.ok("run", "--drain")
	Contains(t, s.verifyExits(0, "--from-outbox", "--strict").stdout, "Checked 1 published event, 1 record and 1 effect")

	s.config = plain
	relaying, _ := s.background("relay")
	Eventually(t, "the relay runs", func() bool { return s.Count("onceward.relays") == 1 })
	Contains(t, s.verifyArrivals("--since", "2999-01-01").unchecked(), "one is running")
	Must(t, relaying.Stop())
	Contains(t, s.verifyExits(3, "--from-outbox", "--strict").stdout, "events published before")
	s.verifyExits(0, "--from-outbox", "--strict", "--since", "2999-01-01")
}

func TestRepublishHoldsBackWhatWouldDoHarm(t *testing.T) {
	t.Parallel()
	s := siteOn(t, UnshardedDatabase(t), "franz", invoicing).withInvoices()
	s.topic = s.Topic(1)
	s.configure("franz", "start: newest\norder_by: record_key\n"+invoicing)
	s.keeping().publish(`early E op {}`)
	s.send()
	s.publish(`reserve A reserve {}`, `inline B op {} line`, `alone C op {}`, `ahead D first {}`)
	s.loseUnread()
	s.publish(`ship A ship {}`, `behind F op {} line`)
	s.send()
	s.enqueueEvents(`unsent D second {}`)
	Equal(t, s.verifyArrivals().lost, []string{"reserve", "inline", "alone", "ahead"})

	actions, said := s.republish(3, "--dry-run")
	Equal(t, actions, []string{"early held", "reserve held", "inline held", "alone queued", "ahead held", "ship queued", "behind queued"})
	Contains(t, said, "A|1|reserve after the later A|1|ship", "B|1|op after the later F|1|op", "from before consumer desk began")

	actions, said = s.republish(0, "--missing-for", "desk", "--out-of-order")
	Equal(t, actions, []string{"reserve queued", "inline queued", "alone queued", "ahead queued"})
	Contains(t, said, "A|1|reserve after the later A|1|ship")
	s.ok("run", "--drain")
	Equal(t, s.Count("invoices"), 7)
	actions, _ = s.republish(0, "--missing-for", "desk", "--passed-over")
	Equal(t, actions, []string{"early queued"})
}

func TestOnACompactedTopicTheNewestRecordStaysTheNewest(t *testing.T) {
	t.Parallel()
	s := newKeeping(t, "franz", invoicing, "cleanup.policy", "compact")
	s.publish(`k0 Z op {} k`, `k1 A op {} k`, `k2 B op {} k`, `j1 C op {} j`, `j2 D op {} j`)
	s.send()
	s.enqueueEvents(`k3 E op {} k`)

	// A writer has drawn its id, and commits only once the copies are made.
	late := s.Direct().Tx()
	_, err := late.Exec(t.Context(), `SELECT onceward.enqueue($1, 'F', 1, 'op', '{}', record_key => 'k', event_id => 'k4')`, s.topic)
	Must(t, err)
	republishing, _ := s.background("outbox", "republish", "--topic", s.topic, "--request-id", "A")
	s.AwaitBlocked(1)
	Must(t, late.Commit(t.Context()))
	Must(t, republishing.Wait())
	s.ok("run", "--drain")
	ids, _ := s.onTopic()
	Equal(t, ids[5:], []string{"k3", "k4", "k1", "k2", "k3", "k4"})

	s.ok("erase", "--request-id", "D")
	actions, said := s.republish(3, "--request-id", "C")
	Equal(t, actions, []string{"j1 held"})
	Contains(t, said, "a later event of its record key was erased")
	s.ok("erase", "--request-id", "F", "--consumer", "desk")
	actions, _ = s.republish(0, "--request-id", "E", "--out-of-order")
	Equal(t, actions, []string{"k3 queued", "k4 erased"})
}

func TestAnErasedEventLeavesTheLogAndIsNeverSentAgain(t *testing.T) {
	t.Parallel()
	s := newKeeping(t, "franz", invoicing)
	s.publish(`a A op {"name":"secret"} secret`, `b B op {"name":"secret"}`, `c C op {}`, `d D op {}`)
	s.loseUnread()
	s.republish(0, "--request-id", "B")
	Equal(t, s.fields("published", "erase", "--request-id", "A"), []string{"1"})
	// The first release's erase writes only this for a request that has no entry. It may have looked before the copy was made.
	s.Do(`INSERT INTO onceward.erasures (request_id, consumer, erased_by, note) VALUES ('B', '', 'ana', '')`)
	s.ok("erase", "--request-id", "C", "--consumer", "desk")
	Equal(t, strings.Contains(strings.Join(s.everything(), "\n"), fmt.Sprintf("%x", "secret")), false)

	found := s.verifyArrivals()
	Equal(t, found.lost, []string{"d"})
	Contains(t, found.unchecked(), "3 published events whose evidence was pruned or erased")
	actions, _ := s.republish(0)
	Equal(t, actions, []string{"a erased", "b erased", "c erased", "d queued"})
	Equal(t, s.Strings("SELECT event_id FROM onceward.outbox"), []string{"d"})
}

func TestAfterARestoreARepublishedEventMakesNoSecondCall(t *testing.T) {
	t.Parallel()
	dest := NewDestination(t)
	s := newKeeping(t, "franz", authoritative(dest))
	s.publish(`a A op {}`)
	restore := s.backUp()
	s.send()
	restore()
	s.expire(0, -1)
	_, said := s.republish(1, "--missing-for", "desk")
	Contains(t, said, "restored")
	s.ok("restored")
	actions, _ := s.republish(0, "--missing-for", "desk")
	Equal(t, actions, []string{"a queued"})
	s.ok("run", "--drain")
	s.settle()
	wroteOnce(t, dest, "A")
}

func TestAProducerWithADatabaseOfItsOwn(t *testing.T) {
	t.Parallel()
	s := newKeeping(t, "franz", invoicing)
	shop := *s
	shop.DB = EmptyDatabase(t)
	there := []string{"--database-url", shop.URL, "--schema", "shop"}
	relayThere := append([]string{"relay", "--drain"}, there...)
	s.ok(append([]string{"migrate"}, there...)...)
	enqueue := func(id, topic string, revision int, delay string) {
		shop.Do(`SELECT shop.enqueue($1, 'A', $2, 'op', '{}', event_id => $3, not_before => now() + $4::interval)`, topic, revision, id, delay)
	}
	enqueue("done", s.topic, 1, "0")
	s.ok(relayThere...)
	s.send()
	enqueue("lost", s.topic, 2, "0")
	s.ok(relayThere...)
	s.expire(0, -1)

	producer := []string{"--producer-database-url", shop.urlWith("application_name=hunter2"), "--producer-schema", "shop"}
	s.send()
	Contains(t, s.findings("mend", append([]string{"verify", "--from-outbox"}, producer...)...)[0], "outbox republish", "--producer-schema shop; then: onceward review dismiss")
	s.ok("review", "dismiss", "--kind", "gap")
	found := s.verifyArrivals(producer...)
	Equal(t, found.mends, []string{"onceward outbox republish --topic " + s.topic +
		` --missing-for desk --request-id A --note '…' --producer-database-url "$ONCEWARD_PRODUCER_DATABASE_URL" --producer-schema shop`})

	enqueue("timer", s.topic, 3, "1 day")
	enqueue("cancelled", s.topic, 4, "1 day")
	enqueue("refused", "elsewhere", 5, "0")
	s.ok(append([]string{"outbox", "cancel", "cancelled"}, there...)...)
	shop.Do(`UPDATE shop.outbox SET refusal = 'too large', refused_at = now(), held = true WHERE event_id = 'refused'`)
	s.republish(0, append(producer, "--missing-for", "desk")...)
	steps := s.fields("consumer stage status event_id", append([]string{"trace", "A"}, producer...)...)
	Equal(t, slices.DeleteFunc(steps, func(step string) bool { return strings.Contains(step, "enqueued") }), []string{
		"null published null done", "null published null lost", "null delayed null timer", "null discarded null cancelled", "null refused null refused",
		"null republished null lost", "null unsent null lost", "desk delivered NEW done", "desk entry SUCCEEDED done", "desk unseen null lost",
	})
	s.ok(relayThere...)
	s.send()
	Equal(t, s.verifyArrivals(producer...).Published, 2)
	Equal(t, s.Count("invoices"), 2)
	s.ok(append([]string{"erase", "--request-id", "A", "--discard-unsent"}, there...)...)
	Equal(t, shop.Count("shop.published WHERE NOT erased"), 0)

	for code, url := range map[int]string{1: "postgres://u:hunter2@" + DeadAddress(t) + "/shop", 2: "postgres://u:hunter2@a@b:x/shop"} {
		o := s.run("", "trace", "A", "--producer-database-url", url)
		o.fails(t, code, "the producer's database")
		Equal(t, strings.Contains(o.stderr, "hunter2"), false)
	}
	s.run("", "verify", "--producer-schema", "shop").fails(t, 2, "only with --from-outbox")
	s.run("", "outbox", "republish", "--topic", s.topic, "--since", "1h", "--until", "2h").fails(t, 2, "ends before it begins")
	s.run("", append([]string{"outbox", "republish", "--topic", s.topic, "--missing-for", "dusk"}, producer...)...).fails(t, 2, `no consumer named "dusk"`)
}

func TestTheDocumentedGrantsAreEnoughForTheLog(t *testing.T) {
	t.Parallel()
	s := newKeeping(t, "franz", invoicing)
	s.DB = s.Direct()
	role := Name("role")
	s.Do(fmt.Sprintf("CREATE ROLE %s; GRANT %[1]s TO current_user", role))
	t.Cleanup(func() { s.Do(fmt.Sprintf("DROP OWNED BY %s; DROP ROLE %[1]s", role)) })
	grant := func(forTheLog bool) {
		for _, statement := range regexp.MustCompile(`(?m)^GRANT [^;]*;`).FindAllString(fileText(t, "../docs/operations.md"), -1) {
			if strings.Contains(statement, "publi") == forTheLog {
				s.Do(strings.Replace(statement, "TO app", "TO "+role, 1))
			}
		}
	}
	asRole := []string{"--database-url", s.urlWith("role=" + role)}
	grant(false)
	s.enqueueEvents(`a A op {}`)
	s.run("", append([]string{"relay", "--drain"}, asRole...)...).fails(t, 1, "grants in docs/operations.md")
	Equal(t, s.Size(s.topic), 0)

	grant(true)
	for _, command := range []string{"relay --drain", "outbox republish --topic " + s.topic, "trace A", "erase --request-id A --discard-unsent"} {
		s.ok(append(strings.Fields(command), asRole...)...)
	}
	Equal(t, s.Count("onceward.published WHERE erased AND payload IS NULL"), 1)
}

func TestAnErasureWaitsForARelayThatIsSettlingTheEvent(t *testing.T) {
	t.Parallel()
	s := newKeeping(t, "franz", invoicing)
	s.Do(`CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
		CREATE TRIGGER stall AFTER INSERT ON onceward.published FOR EACH ROW EXECUTE FUNCTION stall()`)
	gate := s.Direct().Tx()
	_, err := gate.Exec(t.Context(), "SELECT pg_advisory_xact_lock(1)")
	Must(t, err)
	s.enqueueEvents(`a A op {}`)
	relaying, _ := s.background("relay", "--drain")
	s.AwaitBlocked(1)
	erasing, _ := s.background("erase", "--request-id", "A", "--discard-unsent")
	s.AwaitBlocked(2)
	Must(t, gate.Commit(t.Context()))
	Must(t, errors.Join(relaying.Wait(), erasing.Wait()))
	Equal(t, s.Count("onceward.published WHERE erased AND payload IS NULL"), 1)
}

func TestEventsWithoutAPositionAreLostOnlyOnceTheTopicIsRead(t *testing.T) {
	t.Parallel()
	s := newKeeping(t, "franz", invoicing)
	s.publish(`a A op {"n":1}`)
	s.send()
	s.ok("prune", "--older-than", "1us")

	// Nothing subscribes to this Pub/Sub, so it drops what it is given.
	s.enqueueEvents(`same A op {"n":1}`, `other A op {"n":2}`, `b B op {}`)
	bridged, err := relay.New(s.Pool, wmbridge.RelayTo(gochannel.NewGoChannel(gochannel.Config{}, nil)), relay.Config{KeepPublished: time.Hour})
	Must(t, err)
	_, err = bridged.Drain(t.Context())
	Must(t, err)
	s.ProduceValues(s.topic, 0, requests("unread", 1)...)
	Equal(t, s.verifyArrivals().lost, nil)
	s.send()
	found := s.verifyArrivals()
	Equal(t, found.lost, []string{"b"})
	Contains(t, found.unchecked(), "1 published event whose evidence was pruned")
}
