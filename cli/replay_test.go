package cli_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/onceward/onceward/cli"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

const invoicing = `handler:
  type: sql
  statement: INSERT INTO invoices VALUES (@key)
  lookup: SELECT FROM invoices WHERE key = @key`

func newInvoicing(t *testing.T, driver string) *site {
	return newSite(t, driver, invoicing).withInvoices()
}

func (s *site) withInvoices() *site {
	s.Do("CREATE TABLE invoices (key text)")
	return s
}

func requests(prefix string, n int) (values []string) {
	for i := range n {
		values = append(values, fmt.Sprintf(`{"request_id": "%s%d", "revision": 1}`, prefix, i))
	}
	return values
}

// everything returns each row of the schema, with the transaction that last wrote or locked it.
func (s *site) everything() (rows []string) {
	for _, table := range s.Tables() {
		_, name, _ := strings.Cut(table, ".")
		rows = append(rows, s.Strings(fmt.Sprintf("SELECT concat_ws(' ', '%s', xmin, xmax, t) FROM %s t ORDER BY 1", name, table))...)
	}
	return rows
}

type replayed struct {
	records    []string
	Counts     map[string]int
	Warnings   []string
	Unfinished int
	ResumeFrom string `json:"resume_from"`
}

func readReplay(t *testing.T, stdout string) (r replayed) {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(stdout), "\n")
	Must(t, json.Unmarshal([]byte(lines[len(lines)-1]), &r))
	for _, line := range lines[:len(lines)-1] {
		var record struct {
			EventID          string `json:"event_id"`
			Key, Disposition string
		}
		Must(t, json.Unmarshal([]byte(line), &record))
		r.records = append(r.records, strings.TrimSpace(record.EventID+" "+record.Key+" "+record.Disposition))
	}
	return r
}

func (s *site) replay(args ...string) replayed {
	s.t.Helper()
	return readReplay(s.t, s.ok(append([]string{"replay", "--json"}, args...)...))
}

func TestAPreviewWritesNothingAndIsRight(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newSite(t, driver, desk)
		s.ok("emit", "--topic", s.topic, deskEvents)
		s.ok("relay", "--drain")
		before := s.everything()
		predicted := s.replay("--dry-run")
		Equal(t, s.everything(), before)
		Equal(t, slices.Sorted(slices.Values(predicted.records)), expectedDeliveries(t))

		Equal(t, s.replay(), predicted)
		s.checkDesk()
		Equal(t, [2]int{s.Count("onceward.positions"), s.Committed(s.group, s.topic)}, [2]int{0, 0})
		Equal(t, s.ok("replay", "--quiet", "--dry-run"), "Would replay 14 records: 12 DUPLICATE_SKIPPED, 2 IDENTITY_CONFLICT.\n")
	})
}

func TestAReplayMovesNoOffsetAndNoPosition(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	s.send("read")
	s.ProduceValues(s.topic, 0, requests("unread", 2)...)
	const positions = "SELECT p::text FROM onceward.positions p ORDER BY 1"
	before := s.Strings(positions)

	Equal(t, s.replay().Counts, map[string]int{"DUPLICATE_SKIPPED": 1, "NEW": 2})
	Equal(t, s.Strings(positions), before)
	Equal(t, s.Committed(s.group, s.topic), 1)
	Equal(t, s.fields("counts", "consume", "--drain"), []string{`{"DUPLICATE_SKIPPED":2}`})
}

func TestAnInterruptedReplayGoesOnFromWhereItSaysOrFromTheStart(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	s.ProduceValues(s.topic, 0, requests("A", 300)...)
	s.ProduceValues(s.topic, 2, requests("B", 300)...)

	var stdout, stderr Buffer
	ctx, interrupt := context.WithCancel(t.Context())
	exited := make(chan int)
	go func() {
		exited <- cli.Run(ctx, []string{"replay", "--json", "--rate", "5", "--config", s.config}, cli.Options{Stdout: &stdout, Stderr: &stderr})
	}()
	stderr.Await(t, `"of":600`)
	interrupt()
	Equal(t, Receive(t, exited), 1)
	first := readReplay(t, stdout.String())
	Equal(t, first.Counts, map[string]int{"NEW": s.Count("invoices")})

	Equal(t, s.replay("--dry-run", "--from", first.ResumeFrom).Counts, map[string]int{"NEW": 600 - first.Counts["NEW"]})
	Equal(t, s.replay().Counts, map[string]int{"NEW": 600 - first.Counts["NEW"], "DUPLICATE_SKIPPED": first.Counts["NEW"]})
	Equal(t, [2]int{s.Count("invoices"), s.Int("SELECT count(DISTINCT key) FROM invoices")}, [2]int{600, 600})
}

func TestAReplayBesideALiveConsumerEndsWhereTheTopicEnded(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "handler: {type: sql, statement: 'INSERT INTO invoices SELECT @key FROM pg_advisory_xact_lock_shared(1)'}")
	s.Do("CREATE TABLE invoices (key text)")
	s.ProduceValues(s.topic, 0, requests("A", 1200)...)
	gate := s.Tx()
	_, err := gate.Exec(t.Context(), "SELECT pg_advisory_xact_lock(1)")
	Must(t, err)

	replaying, told := s.background("replay", "--quiet", "--log-level", "error")
	s.AwaitBlocked(1)
	s.ProduceValues(s.topic, 0, requests("late", 10)...)
	s.background("consume")
	s.AwaitBlocked(2)
	Must(t, gate.Rollback(t.Context()))
	Must(t, replaying.Wait())
	Contains(t, told.String(), "Replayed 1200 records")
	Eventually(t, "the group is at the end", func() bool { return s.Committed(s.group, s.topic) == 1210 })
	Equal(t, [2]int{s.Count("invoices"), s.Int("SELECT count(DISTINCT key) FROM invoices")}, [2]int{1210, 1210})
}

func TestTheBoundsOfAReplay(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newInvoicing(t, driver)
		start := time.Now().Add(-10 * time.Hour).Truncate(time.Second)
		hour := func(n int) string { return start.Add(time.Duration(n) * time.Hour).Format(time.RFC3339) }
		for i, id := range strings.Fields("a b c d e f") {
			s.Produce(&kgo.Record{
				Topic: s.topic, Partition: int32(i % 2), Timestamp: start.Add(time.Duration(i) * time.Hour),
				Value: fmt.Appendf(nil, `{"request_id": %q, "revision": 1}`, id),
			})
		}
		ids := func(args ...string) (all string) {
			t.Helper()
			for _, record := range s.replay(append(args, "--dry-run")...).records {
				all += record[:1]
			}
			return all
		}
		Equal(t, ids(), "abcdef")
		Equal(t, ids("--from", hour(1), "--to", hour(4)), "bcd")
		Equal(t, ids("--from", "6h30m"), "ef")
		Equal(t, ids("--from", hour(9)), "")
		Equal(t, ids("--from", "1", "--to", "2"), "cd")
		Equal(t, ids("--from", s.topic+"/1@2", "--to", s.topic+"/0@1"), "af")
		Equal(t, ids("--partition", "1", "--topic", s.topic), "bdf")
		Equal(t, ids("--request-id", "e"), "e")
		Contains(t, s.replay("--dry-run", "--from", "1").Warnings[0], "has yet to read offsets 0 to 0")

		s.run("", "replay", "--partition", "7").fails(t, 2, "no partition 7")
		s.run("", "replay", "--topic", "other").fails(t, 2, "topic other is not one that the consumer reads")
		s.run("", "replay", "--from", "other/0@1").fails(t, 2, "no partition 0 of topic other")
		s.run("", "replay", "--from", "5", "--to", "2").fails(t, 2, "ends before it begins")
		s.run("", "replay", "--from", "2026-10-14T09:00").fails(t, 2, "needs its zone")
		s.run("", "replay", "--rate", "-1").fails(t, 2, "must be a number")
		s.run("", "replay", "--consumer", "billing").fails(t, 2, "no handler for it")

		s.configure(driver, "start: "+hour(2)+"\n"+invoicing)
		Equal(t, ids(), "cdef")
		s.ok("consume", "--drain")
		s.configure(driver, invoicing)
		Equal(t, ids("--from", "0"), "cdef")
		Contains(t, s.replay("--from", "0").Warnings[0], "began at offset 1")

		var cut kadm.Offsets
		cut.AddOffset(s.topic, 0, 2, -1)
		_, err := s.Admin.DeleteRecords(t.Context(), cut)
		Must(t, err)
		Equal(t, ids(), "def")
		Contains(t, s.run("", "replay").stderr, "retention has removed offsets 1 to 1")
		Contains(t, s.replay("--from", hour(0), "--partition", "0").Warnings[0], "retention")
		Equal(t, s.replay("--from", "2").Warnings, nil)
	})
}

func TestAReplayAfterARestoreRepeatsNoOutsideEffect(t *testing.T) {
	t.Parallel()
	dest := NewDestination(t)
	s := newSite(t, "franz", fmt.Sprintf("handler: {type: webhook, url: '%s', lookup_url: '%s'}", dest.URL, dest.LookupURL()))
	s.send("before")
	restore := s.backUp()
	s.send("lost")
	restore()
	s.run("", "replay").fails(t, 1, "onceward restored")
	Contains(t, s.ok("status"), "stopped at a gap", "onceward restored --dry-run --consumer desk")
	Contains(t, s.run("", "verify").stdout, "gap", "Not checked: the records")

	s.ok("restored")
	Equal(t, s.replay().Unfinished, 1)
	s.ok("run", "--drain")
	Equal(t, [2]int{len(dest.Writes()), s.Count("onceward.entries WHERE outcome = 'SUCCEEDED'")}, [2]int{2, 2})
}

func TestReplayingOneRequestWarnsWhenItOvertakesUnreadRecords(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	s.ProduceValues(s.topic, 0, requests("A", 3)...)
	Equal(t, len(s.replay("--request-id", "A0", "--dry-run").Warnings), 0)
	Contains(t, strings.Join(s.replay("--request-id", "A2").Warnings, ""), "yet to read offsets 0 to 1, so A2|1|queue_review overtakes them")
	Equal(t, len(s.replay("--request-id", "A2").Warnings), 0)
	s.run("", "replay", "--from", s.topic+"/0@2", "--to", s.topic+"/0@1").fails(t, 2, "before it begins")
}
