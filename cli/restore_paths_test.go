package cli_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

// settle drains until every entry has ended. A write in doubt waits a moment for its records to be read again.
func (s *site) settle() {
	s.t.Helper()
	Eventually(s.t, "every entry has ended", func() bool {
		s.send()
		return s.Count("onceward.entries WHERE state <> 'RECORDED'") == 0
	})
}

// wroteOnce fails unless the destination has one write for each of these requests, and no other.
func wroteOnce(t *testing.T, dest *Destination, requests ...string) {
	t.Helper()
	var written []string
	for _, key := range dest.Writes() {
		written = append(written, strings.Split(key, "|")[1])
	}
	Equal(t, slices.Sorted(slices.Values(written)), slices.Sorted(slices.Values(requests)))
}

func TestAfterARestoreRedrivenAndReplayedRecordsAreLookedUpFirst(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		dest := NewDestination(t)
		s := newSite(t, driver, "types: [old]\n"+authoritative(dest))
		var all []string
		for i := range 5 {
			s.ProduceValues(s.topic, 0, fmt.Sprintf(`{"request_id": "invalid%d", "type": "old"}`, i),
				fmt.Sprintf(`{"request_id": "ignored%d", "type": "new"}`, i))
			all = append(all, fmt.Sprint("invalid", i), fmt.Sprint("ignored", i))
		}
		Equal(t, s.fields("counts", "consume", "--drain"), []string{`{"IGNORED":5,"INVALID":5}`})
		restore := s.backUp()
		s.configure(driver, "types: [old, new]\nrevision: 1\n"+authoritative(dest))
		mend := func() {
			s.ok("review", "retry", "--kind", "invalid")
			s.ok("replay")
			s.settle()
			wroteOnce(t, dest, all...)
		}
		mend()

		restore()
		s.ok("restored")
		mend()
		Equal(t, dest.Lookups(), 10)
	})
}

func TestAfterARestoreASkippedEntryThatIsRetriedIsLookedUpFirst(t *testing.T) {
	t.Parallel()
	for _, skipped := range []string{"before the backup", "after it"} {
		t.Run(skipped, func(t *testing.T) {
			t.Parallel()
			dest := NewDestination(t)
			s := newSite(t, "franz", authoritative(dest))
			s.ProduceValues(s.topic, 0, `{"request_id": "A", "revision": 2}`)
			s.send()
			if skipped == "before the backup" {
				s.send("A")
			}
			restore := s.backUp()
			s.send("A")
			retry := func() {
				s.configure("franz", "late_revisions: apply\n"+authoritative(dest))
				s.ok("review", "retry", "A|1|queue_review")
				s.settle()
				wroteOnce(t, dest, "A", "A")
			}
			retry()

			restore()
			s.configure("franz", authoritative(dest))
			s.ok("restored")
			s.send()
			retry()
			Equal(t, s.fields("outcome", "ledger", "list"), []string{"SUCCEEDED", "SUCCEEDED"})
		})
	}
}

func TestAnEventThatARestoredOutboxSendsAgainIsInDoubtThoughItsFirstCopyIsNeverRead(t *testing.T) {
	t.Parallel()
	for name, repair := range map[string]func(*site){
		"it is skipped": func(s *site) { s.ok("restored", "--skip") },
		"retention took it": func(s *site) {
			for partition := range int32(3) {
				s.expire(partition, -1)
			}
			s.ok("restored")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dest := NewDestination(t)
			s := newSite(t, "franz", authoritative(dest))
			s.send()
			s.Do(`SELECT onceward.enqueue($1, 'A', 1, 'op', '{}')`, s.topic)
			restore := s.backUp()
			s.ok("run", "--drain")
			restore()
			repair(s)

			s.Do(`SELECT onceward.enqueue($1, 'later', 1, 'op', '{}')`, s.topic)
			s.ok("run", "--drain")
			s.settle()
			wroteOnce(t, dest, "A", "later")
			Equal(t, dest.Lookups(), 1)
		})
	}
}

func TestARestoreOntoANewClusterKeepsItsDoubt(t *testing.T) {
	t.Parallel()
	for _, repairFirst := range []bool{true, false} {
		t.Run(fmt.Sprint("repaired before the move: ", repairFirst), func(t *testing.T) {
			t.Parallel()
			dest := NewDestination(t)
			s := newSite(t, "franz", authoritative(dest))
			s.send("A")
			restore := s.backUp()
			s.send("B")
			restore()
			if repairFirst {
				s.ok("restored")
			}
			s.moveTopic()
			s.ProduceValues(s.topic, 1, `{"request_id": "A", "revision": 1}`, `{"request_id": "B", "revision": 1}`)
			if repairFirst {
				s.run("", "consume", "--drain").fails(t, 1, "replaced before", "onceward restored")
				s.run("", "restored", "--nothing-lost").fails(t, 1, "something was lost")
			}
			s.ok("restored")
			s.settle()
			wroteOnce(t, dest, "A", "B")
		})
	}
}

func TestARepairThatStopsHalfWayLetsNothingRunUntilItIsRepeated(t *testing.T) {
	t.Parallel()
	dest := NewDestination(t)
	s := newSite(t, "franz", authoritative(dest))
	broker, cluster := FakeBroker(t)
	s.Kafka, s.topic = broker, broker.Topic(1)
	s.configure("franz", authoritative(dest))
	s.send("A")
	restore := s.backUp()
	s.send("B")
	restore()

	refusal := cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetCommit}, Err: kerr.GroupAuthorizationFailed, Count: -1})
	s.run("", "restored").fails(t, 1, "moving group")
	refusal.Remove()
	s.run("", "consume", "--drain").fails(t, 1, "onceward restored")
	s.run("", "restored", "--nothing-lost").fails(t, 1, "something was lost")
	s.ok("restored")
	s.settle()
	wroteOnce(t, dest, "A", "B")
}

func TestALedgerThatWasLoadedAnewHoldsItsCallsUntilAPersonSpeaks(t *testing.T) {
	t.Parallel()
	dest := NewDestination(t)
	dest.OnPost(func(p *Post) {
		if p.N == 1 && strings.Contains(p.Key, "|A|") {
			p.Answer(401, "")
		} else {
			p.Write()
		}
	})
	s := newSite(t, "franz", "hold_on_failover: true\n"+authoritative(dest))
	s.send("A")
	s.ok("review", "retry", "1")
	restore := s.backUp()
	s.send()
	isHeld := func() {
		t.Helper()
		s.run("", "consume", "--drain").fails(t, 3, "loaded anew", "onceward restored --consumer desk", "--nothing-lost")
		s.run("", "resume", "--consumer", "desk").fails(t, 2, "onceward restored")
		Contains(t, s.run("", "status", "--check").stdout, "loaded anew", "onceward restored")
	}

	// No offset is lost, so nothing else gives this restore away.
	restore()
	// The checks see it before any consumer has run.
	for _, check := range [][]string{{"status", "--check"}, {"verify"}} {
		seen := s.run("", check...)
		Equal(t, seen.code, 3)
		Contains(t, seen.stdout, "loaded anew", "onceward restored")
	}
	isHeld()
	s.ok("restored")
	s.settle()
	wroteOnce(t, dest, "A")

	s.Do("VACUUM (FULL, FREEZE) onceward.pauses, " + strings.ReplaceAll(s.Everywhere("onceward.entries"), ";", ","))
	s.send("B")
	s.Do("DROP SCHEMA backup CASCADE")
	s.backUp()()
	s.ProduceValues(s.topic, 0, `{"request_id": "C", "revision": 1}`)
	isHeld()
	s.run("", "restored", "--nothing-lost", "--skip").fails(t, 2, "nothing to skip")
	s.ok("restored", "--nothing-lost", "--dry-run")
	isHeld()
	s.ok("restored", "--nothing-lost", "--by", "ops", "--note", "a planned move")
	s.send()
	wroteOnce(t, dest, "A", "B", "C")
	Equal(t, dest.Lookups(), 1)
	Equal(t, s.Count("onceward.pauses WHERE paused_by = 'ops' AND note = 'a planned move'"), 1)

	s.configure("franz", desk+"hold_on_failover: true")
	s.run("", "consume").fails(t, 2, "only an outside effect")
}

func TestEveryLedgerWriteIsDurableAndSetsItsOwnIsolation(t *testing.T) {
	t.Parallel()
	dest := NewDestination(t)
	dest.OnPost(func(p *Post) { p.Answer(map[bool]int{true: 401, false: 200}[strings.Contains(p.Key, "refused")], "") })
	s := newSite(t, "franz", "start: newest\nhold_on_failover: true\n"+authoritative(dest))
	s.Do(`
		CREATE TABLE public.writes (relation text, settings text);
		CREATE FUNCTION public.note_write() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			INSERT INTO public.writes VALUES (TG_TABLE_NAME, current_setting('synchronous_commit') || ', ' || current_setting('transaction_isolation'));
			RETURN NULL;
		END $$;
		DO $$ DECLARE relation text; BEGIN
			FOR relation IN SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname LIKE 'onceward%' AND tablename NOT IN ('outbox', 'relays', 'shards') LOOP
				EXECUTE format('CREATE TRIGGER note AFTER INSERT OR UPDATE OR DELETE ON %s EXECUTE FUNCTION public.note_write()', relation);
			END LOOP;
			EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database());
			EXECUTE format('ALTER DATABASE %I SET default_transaction_isolation = serializable', current_database());
		END $$`)
	s.send()
	s.ProduceValues(s.topic, 0, "junk")
	s.send("A", "refused")
	s.pipe(`{"request_id": "imported", "revision": 1}`, "ledger", "import", "--consumer", "desk")
	for _, command := range []string{
		"review dismiss --kind invalid", "review failed --kind failed", "replay", "pause --consumer desk", "resume --consumer desk",
		"ledger redo refused|1|queue_review --confirm-new-call --note why", "restored", "erase --request-id A", "prune --older-than 0s",
	} {
		s.ok(strings.Fields(command)...)
	}
	Equal(t, s.Strings("SELECT DISTINCT settings FROM public.writes"), []string{"on, read committed"})
	Equal(t, s.Strings("SELECT DISTINCT relation FROM public.writes WHERE relation !~ 'watermarks|covered|partings' ORDER BY 1"), strings.Fields(
		"deliveries discards entries erasures features heads history job_runs notifications pauses positions queue_items reviews runs tallies"))
}

func TestARepairNeverGuessesTooLittle(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "start: 1ms\n"+authoritative(NewDestination(t)))
	noon := time.Date(2026, 10, 14, 12, 0, 0, 0, time.UTC)
	s.Produce(&kgo.Record{Topic: s.topic, Timestamp: noon}, &kgo.Record{Topic: s.topic, Timestamp: noon.AddDate(0, 0, 1)})
	s.run("", "restored").fails(t, 1, "set its start to that time")

	s.configure("franz", authoritative(NewDestination(t)))
	Equal(t, s.fields("doubt_until", "restored", "--lost-at", "2026-10-14")[0], "1")
}
