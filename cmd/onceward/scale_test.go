//go:build linux && scale

package main_test

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

var scaleEntries = flag.Int("scale.entries", 40_000, "how many entries the large ledger has")

// measure runs a command to its end, however long that takes, and returns its output's last line.
func (s service) measure(t *testing.T, args ...string) string {
	t.Helper()
	began, peak := time.Now(), 0
	p := start(t, s.env, args...)
	for running := true; running; {
		select {
		case <-p.exited:
			running = false
		case <-time.After(10 * time.Millisecond):
			peak = max(peak, p.peakKiB())
		}
	}
	t.Logf("%-40s %6.1f s %4d MiB", strings.Join(args, " "), time.Since(began).Seconds(), peak>>10)
	if peak > memoryLimitKiB/2 {
		t.Errorf("%v took %d MiB", args, peak>>10)
	}
	lines := strings.Split(strings.TrimSpace(p.succeeds()), "\n")
	return lines[len(lines)-1]
}

// rowsRead counts what has been read of the large tables. A session reports that as it ends.
func (s service) rowsRead(t *testing.T) int {
	Eventually(t, "the commands' sessions have ended", func() bool {
		return s.Count("pg_stat_activity WHERE datname = current_database() AND application_name = 'onceward'") == 0
	})
	return s.Int(`SELECT sum(pg_stat_get_tuples_returned(oid)) FROM pg_class
		WHERE relnamespace = 'onceward'::regnamespace AND relname ~ '^(entries|deliver|heads|history|reviews|one_(entry|head|review))'`)
}

// consolePage serves one page from a console of its own, so that its reads are counted apart.
func (s service) consolePage(t *testing.T, address string) string {
	t.Helper()
	p := start(t, s.env, "console", "--listen", "127.0.0.1:0")
	p.stdout.Await(t, "\n")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, strings.TrimSpace(strings.TrimPrefix(p.stdout.String(), "The console is at"))+address, nil)
	Must(t, err)
	request.Close = true
	answer, err := http.DefaultClient.Do(request)
	Must(t, err)
	defer func() { _ = answer.Body.Close() }()
	page, err := io.ReadAll(answer.Body)
	Must(t, err)
	Equal(t, answer.StatusCode, http.StatusOK)
	p.signal(syscall.SIGTERM)
	p.succeeds()
	return string(page)
}

func TestALargeLedgerIsReadByIndexAndInBoundedMemory(t *testing.T) {
	t.Parallel()
	n := *scaleEntries
	s := newService(t, "franz", "INSERT INTO effects VALUES (@key)")
	s.Do("CREATE INDEX ON effects (key)")
	for from := 0; from < n; from += 10_000 {
		var records []*kgo.Record
		for i := from; i < min(from+10_000, n); i++ {
			records = append(records, &kgo.Record{Topic: s.topic, Partition: int32(i % 6), Value: fmt.Appendf(nil, `{"request_id":"R%d","revision":1,"note":"%0250d"}`, i, i)})
		}
		s.Produce(records...)
	}
	Equal(t, s.measure(t, "replay", "--dry-run", "--quiet"), fmt.Sprintf("Would replay %d records: %[1]d NEW.", n))
	s.measure(t, "consume", "--drain")
	Equal(t, s.measure(t, "verify"), fmt.Sprintf("Checked %d records and %[1]d effects, and found 0 discrepancies.", n))
	Equal(t, s.measure(t, "replay", "--quiet"), fmt.Sprintf("Replayed %d records: %[1]d DUPLICATE_SKIPPED.", n))

	s.ProduceValues(s.topic, 0, `{"request_id":"R7","revision":1}`, `{"request_id":"R7","revision":0}`, "junk")
	start(t, s.env, "consume", "--drain").succeeds()
	s.Do("ANALYZE")
	const page = 1000
	byIndex := func(what string, pages int, read func()) {
		before := s.rowsRead(t)
		read()
		got := s.rowsRead(t) - before
		if t.Logf("%-40s %6d rows", what, got); got > pages*page+200 {
			t.Errorf("%s read %d rows", what, got)
		}
	}
	for command, pages := range map[string]int{
		"status": 0, "review list": 0, "review summary": 0, "review show 1": 0, "ledger show R7|1|op": 0,
		"ledger list --limit 10": 3, "ledger list --request-id R7": 0, "ledger list --state PENDING": 0, "ledger list --outcome SKIPPED": 0,
		"ledger list --overdue": 0, "deliveries --limit 10": 1, "deliveries --request-id R7": 0, "deliveries --disposition INVALID": 0,
		"deliveries --since 2999-01-01": 0, "erase --request-id R8": 0, "prune --older-than 1d": 3,
	} {
		byIndex(command, pages, func() { start(t, s.env, strings.Fields(command)...).succeeds() })
	}
	for address, shows := range map[string]string{
		"": s.name, "?range=30d": s.name, "reviews": "review?id=2", "reviews?closed=1&request=R7": "review?id=1", "review?id=1": "R7|1|op",
		"entries": "Unfinished", "entries?only=unknown": "Unfinished", "entries?only=overdue": "Unfinished",
		"entry?key=R7|1|op&consumer=" + s.name: "IDENTITY_CONFLICT", "search?q=R9": "R9|1|op", "search?q=nobody": "nobody", "outbox": "Outbox",
	} {
		byIndex("console /"+address, 0, func() { Contains(t, s.consolePage(t, address), shows) })
	}
	Contains(t, s.measure(t, "prune", "--older-than", "0s"), fmt.Sprintf("of %d entries", n))
}
