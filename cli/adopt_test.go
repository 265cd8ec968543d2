package cli_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

const desk = "handler: reviewqueue\n"

func (s *site) requests() []string { return s.fields("request_id", "ledger", "list") }

func TestWhereAConsumerStarts(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		hourAgo := time.Now().Add(-time.Hour)
		for name, c := range map[string]struct {
			start func(*site) string
			want  []string
		}{
			"newest":         {func(*site) string { return "newest" }, []string{"D"}},
			"a time":         {func(*site) string { return hourAgo.Add(30 * time.Second).Format(time.RFC3339) }, []string{"B", "C", "D"}},
			"a time to come": {func(*site) string { return "2200-01-01T00:00:00Z" }, []string{"D"}},
			"another group":  {func(s *site) string { s.Commit("old"+s.group, s.topic, 0, 2); return "group:old" + s.group }, []string{"C", "D"}},
			"its own group":  {func(s *site) string { s.Commit(s.group, s.topic, 0, 1); return "group:" + s.group }, []string{"B", "C", "D"}},
		} {
			t.Run(name, func(t *testing.T) {
				s := newSite(t, driver, desk)
				for i, id := range []string{"A", "B", "C"} {
					s.Produce(&kgo.Record{
						Topic: s.topic, Timestamp: hourAgo.Add(time.Duration(i) * time.Minute), Value: fmt.Appendf(nil, `{"request_id": %q, "revision": 1}`, id),
					})
				}
				s.configure(driver, desk+"start: "+c.start(s))
				s.send()
				s.send("D")
				Equal(t, s.requests(), c.want)

				// The floor is stored, and holds for a new group and a new setting too.
				s.group = Name("again")
				s.configure(driver, desk)
				Equal(t, s.fields("counts", "consume", "--drain"), []string{fmt.Sprintf(`{"DUPLICATE_SKIPPED":%d}`, len(c.want))})
			})
		}
	})
}

func TestStartsThatAreRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	s.ProduceValues(s.topic, 0, "{}")
	s.configure("franz", desk+"start: group:misspelt")
	s.run("", "consume").fails(t, 1, "group misspelt has no offsets in topic")
	s.configure("franz", desk+"start: yesterday")
	s.run("", "consume").fails(t, 2, "start must be oldest, newest")
	s.Commit(s.group, s.topic, 0, 1)
	s.configure("franz", desk+"start: newest")
	s.run("", "consume").fails(t, 1, "onceward restored --consumer desk", "set start to group:"+s.group)
}

func TestNewestSkipsNothingOfATopicThatIsMadeLater(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	s.topic = Name("later")
	s.configure("franz", desk+"start: newest")
	s.send()
	s.CreateTopic(s.topic, 2)
	s.ProduceValues(s.topic, 1, `{"request_id": "B", "revision": 1}`)
	s.send("A")
	Equal(t, s.requests(), []string{"A", "B"})
}

func TestImportedKeysAreDuplicatesAndEarlierRevisions(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	const keys = `{"request_id": "A", "revision": 1, "destination": 17}` + "\n" + `{"request_id": "B", "revision": 2}` + "\n"
	s.run(keys+`{"request_id": "C"}`, "ledger", "import", "--consumer", "desk").fails(t, 2, "nothing was imported", "line 3: the object has no revision")
	Equal(t, s.pipe(keys+keys, "ledger", "import", "--consumer", "desk"), "Imported 2 keys; 2 already had an entry.\n")
	Contains(t, s.ok("ledger", "show", "A|1|queue_review"), "imported by", "Destination:  17")

	s.send("A", "B", "C")
	Equal(t, s.fields("disposition", "deliveries"), []string{"DUPLICATE_SKIPPED", "STALE_REVISION", "NEW"})
}

// backUp returns the way to put every table back as it is now, leaving Kafka as it is then.
func (s *site) backUp() (restore func()) {
	tables := s.Tables("shards", "relays")
	s.Do("CREATE SCHEMA backup")
	for i, table := range tables {
		s.Do(fmt.Sprintf("CREATE TABLE backup.t%d AS TABLE %s", i, table))
	}
	return func() {
		for i, table := range tables {
			s.Do(fmt.Sprintf("SET LOCAL ledger.writer = 'on'; TRUNCATE %s; INSERT INTO %[1]s OVERRIDING SYSTEM VALUE TABLE backup.t%d", table, i))
		}
	}
}

func TestAfterARestoreNoOutsideEffectIsLostOrDoneTwice(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		dest := NewDestination(t)
		s := newSite(t, driver, fmt.Sprintf("retry: {waits: [1h]}\nhandler: {type: webhook, url: '%s', lookup_url: '%s', settle: 1ns, authoritative: true}",
			dest.URL, dest.LookupURL()))
		dest.OnPost(func(p *Post) {
			if status := map[string]int{"parked": 429, "reviewed": 401}[strings.Split(p.Key, "|")[1]]; status != 0 && p.N == 1 {
				p.Answer(status, "")
			} else {
				p.Write()
			}
		})
		s.send("before", "parked", "reviewed")
		restore := s.backUp()

		s.ok("review", "retry", "--kind", "failed")
		s.WithClock().Advance(2 * time.Hour)
		s.send("lost")
		s.ProduceValues(s.topic, 0, `{"request_id": "lost", "revision": 2}`)
		s.send("uncommitted")
		s.Commit(s.group, s.topic, 0, 5)
		s.ProduceValues(s.topic, 0, `{"request_id": "unread", "revision": 1}`)
		restore()

		s.run("", "run").fails(t, 1, "onceward restored --consumer desk")
		Contains(t, s.ok("restored", "--dry-run"), "rewind (dry run)")
		s.run("", "run", "--drain").fails(t, 1, "onceward restored")
		Equal(t, s.fields("ledger_offset group_offset action doubt_until", "restored", "--note", "last night's backup")[0], "3 5 rewind 7")
		Equal(t, s.fields("request_id", "ledger", "list", "--state", "NEEDS_RECONCILIATION"), []string{"parked", "reviewed"})
		Equal(t, s.fields("request_id lookup", "reconcile"), []string{"parked PRESENT", "reviewed PRESENT"})

		s.ok("run", "--drain")
		// The database's clock was moved ahead, so a new event must say that it is of that time.
		happened := kgo.RecordHeader{Key: "ce_time", Value: []byte(time.Now().Add(3 * time.Hour).Format(time.RFC3339))}
		s.Produce(&kgo.Record{Topic: s.topic, Value: []byte(`{"request_id": "after", "revision": 1}`), Headers: []kgo.RecordHeader{happened}})
		s.send()
		Equal(t, s.Count("onceward.entries WHERE outcome = 'SUCCEEDED'"), 8)
		writes := slices.Sorted(slices.Values(dest.Writes()))
		Equal(t, [2]int{len(writes), len(slices.Compact(writes))}, [2]int{8, 8})
		Equal(t, s.Count("onceward.history WHERE request_id = 'after' AND kind = 'lookup'"), 0)
		Equal(t, s.fields("resolution note", "review", "list", "--all", "--kind", "gap"), []string{"rewind last night's backup"})
	})
}

func TestAfterARestoreTransactionalWorkIsRedoneOrSkippedOnRecord(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	s.send("R1")
	restore := s.backUp()
	s.send("R2")
	restore()
	s.ok("restored")
	s.send()
	Equal(t, s.Strings("SELECT id FROM onceward.queue_items ORDER BY id"), []string{"Q1-1", "Q2-1"})

	restore()
	s.ok("restored", "--skip", "--by", "ops")
	s.send("R3")
	Equal(t, s.requests(), []string{"R1", "R3"})
	Equal(t, s.fields("resolution decided_by", "review", "list", "--all"), []string{"skip ops"})
}

func authoritative(dest *Destination) string {
	return fmt.Sprintf("handler: {type: webhook, url: '%s', lookup_url: '%s', settle: 1ns, authoritative: true}", dest.URL, dest.LookupURL())
}

func TestAfterARestoreARevisionThatWasPassedOverDoesNotLandOnItsCorrection(t *testing.T) {
	t.Parallel()
	dest := NewDestination(t)
	dest.OnPost(func(p *Post) {
		if strings.Contains(p.Key, "|A|1|") && p.N <= 2 {
			p.Answer([]int{429, 401}[p.N-1], "")
		} else {
			p.Write()
		}
	})
	s := newSite(t, "franz", "retry: {waits: [1h]}\n"+authoritative(dest))
	s.send("A")
	s.WithClock().Advance(2 * time.Hour)
	restore := s.backUp()
	s.ProduceValues(s.topic, 0, `{"request_id": "A", "revision": 2}`)
	s.send()
	restore()
	s.ok("restored")

	// A worker may get to the entry before the consumer has read its correction.
	topic := s.topic
	s.topic = s.Topic(1)
	s.configure("franz", authoritative(dest))
	s.send()
	s.topic = topic
	s.configure("franz", authoritative(dest))
	Eventually(t, "both are settled", func() bool {
		s.send()
		return s.Count("onceward.entries WHERE state = 'RECORDED'") == 2
	})
	Equal(t, dest.Writes(), []string{"desk|A|2|queue_review|send"})
}

func TestAFastClockDoesNotShortenTheDoubt(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", authoritative(NewDestination(t)))
	s.send()
	lost := time.Now().Add(-time.Minute)
	for _, at := range []time.Time{lost.Add(time.Second), lost.Add(-time.Second), lost.Add(time.Second)} {
		s.Produce(&kgo.Record{Topic: s.topic, Timestamp: at})
	}
	Equal(t, s.fields("doubt_until", "restored", "--lost-at", lost.Format(time.RFC3339Nano))[0], "2")
}

func TestASkipInALedgerThatLostItsFloorGoesToTheGroupAndNoFurther(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk+"start: newest")
	s.ProduceValues(s.topic, 0, `{"request_id": "read", "revision": 1}`, `{"request_id": "unread", "revision": 1}`)
	s.Commit(s.group, s.topic, 0, 1)
	s.run("", "restored").fails(t, 1, "set its start to that time")
	s.ok("restored", "--skip")
	s.send()
	Equal(t, s.requests(), []string{"unread"})
	Equal(t, s.fields("resolution", "review", "list", "--all"), []string{"skip"})
}

func TestAFloorBehindAnOpenTransactionIsNoTruncation(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newSite(t, driver, desk)
		s.ProduceValues(s.topic, 0, `{"request_id": "old", "revision": 1}`)
		producer := s.Client(kgo.TransactionalID(Name("tx")), kgo.RecordPartitioner(kgo.ManualPartitioner()))
		Must(t, producer.BeginTransaction())
		Must(t, producer.ProduceSync(t.Context(), &kgo.Record{Topic: s.topic}).FirstErr())
		s.Commit("old"+s.group, s.topic, 0, 2)
		s.configure(driver, desk+"start: group:old"+s.group)
		s.send()
		Equal(t, s.Count("onceward.deliveries")+s.Count("onceward.reviews"), 0)
		Must(t, producer.EndTransaction(t.Context(), kgo.TryAbort))
	})
}

func TestARestoreKeepsTheOrderOfARecordKey(t *testing.T) {
	t.Parallel()
	dest := NewDestination(t)
	dest.OnPost(func(p *Post) { p.Answer(429, "") })
	s := newSite(t, "franz", "order_by: record_key\nretry: {waits: [1h]}\n"+authoritative(dest))
	for _, id := range []string{"A", "B"} {
		s.Produce(&kgo.Record{Topic: s.topic, Key: []byte("x"), Value: []byte(`{"revision":1,"request_id":"` + id + `"}`)})
	}
	s.ok("consume", "--drain")
	s.ok("restored")
	Equal(t, s.fields("request_id state", "ledger", "list"), []string{"A NEEDS_RECONCILIATION", "B PENDING"})
}
