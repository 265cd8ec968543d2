package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

// verify returns each discrepancy, and then the summary, and checks the exit code against them.
func (s *site) verify(args ...string) (found []string) {
	s.t.Helper()
	o := s.run("", append([]string{"verify", "--json", "--wait", "1ms"}, args...)...)
	for line := range strings.Lines(o.stdout) {
		var row struct {
			Kind             string
			RequestID        string `json:"request_id"`
			Offset           *int
			Records, Effects int
			Unchecked        []string
		}
		Must(s.t, json.Unmarshal([]byte(line), &row))
		switch {
		case row.Offset != nil:
			found = append(found, fmt.Sprint(row.Kind, " @", *row.Offset))
		case row.Kind != "":
			found = append(found, row.Kind+" "+row.RequestID)
		default:
			found = append(found, fmt.Sprint(row.Records, " records, ", row.Effects, " effects ", row.Unchecked))
		}
	}
	if want := min(len(found)-1, 1) * 3; o.code != want {
		s.t.Fatalf("exit code %d for %q:\n%s", o.code, found, o.stderr)
	}
	return found
}

func TestVerifyCatchesAMissingRowADoubledOneAndAnUnreadRecord(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newInvoicing(t, driver)
		s.ProduceValues(s.topic, 0, "junk", `{"request_id": "A", "revision": 1, "n": 1}`)
		s.send("A", "B", "C", "B")
		before := s.everythingButRuns()
		Equal(t, s.verify(), []string{"6 records, 3 effects []"})
		Equal(t, s.everythingButRuns(), before)

		s.Do("DELETE FROM invoices WHERE key LIKE 'A%'; INSERT INTO invoices SELECT key FROM invoices WHERE key LIKE 'C%'")
		s.Do("DELETE FROM onceward.deliveries WHERE record_offset = 5")
		s.ProduceValues(s.topic, 0, `{"request_id": "D", "revision": 1}`, `{"request_id": "C", "revision": 1}`, "junk")
		Equal(t, s.verify(), []string{
			"never_consumed @5", "never_consumed @6", "never_consumed @7", "never_consumed @8", "missing A", "doubled C", "9 records, 3 effects []",
		})
		Equal(t, s.verify("--since", "2999-01-01"), []string{"0 records, 0 effects []"})
		Contains(t, s.run("", "verify", "--wait", "1ms").stdout, "a record of request D has no disposition", "2 times", "found 6 discrepancies")
	})
}

func TestVerifyLetsALiveConsumerCatchUp(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	s.ProduceValues(s.topic, 1, requests("A", 50)...)
	verifying, told := s.background("verify", "--wait", "1h")
	Eventually(t, "it has seen the end", func() bool {
		return s.Count("pg_stat_activity WHERE datname = current_database() AND query LIKE 'SELECT topic, record_partition, next_offset FROM%'") > 0
	})
	s.ok("consume", "--drain")
	Must(t, verifying.Wait())
	Contains(t, told.String(), "Checked 50 records and 50 effects, and found 0 discrepancies.")
}

func TestALookupThatCountsCanStillFail(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	s.send("A", "B")
	s.Do("DELETE FROM invoices WHERE key LIKE 'A%'")
	with := func(lookup string) []string {
		s.configure("franz", fmt.Sprintf("handler: {type: sql, statement: SELECT 1, lookup: %q}", lookup))
		return s.verify()
	}
	for _, lookup := range []string{
		"SELECT count(*) AS n FROM invoices WHERE key = @key", "select exists (select from invoices where key = @key)",
		"WITH i AS (TABLE invoices) SELECT count(*) FROM i WHERE key = @key",
	} {
		Equal(t, with(lookup), []string{"missing A", "2 records, 2 effects []"})
	}
	Equal(t, with("DELETE FROM invoices WHERE key = @key RETURNING 1"), []string{"lookup_failed A", "lookup_failed B", "2 records, 0 effects []"})
	Equal(t, s.Count("invoices"), 1)
	Equal(t, with(""), []string{"2 records, 0 effects [2 effects: the handler has no lookup]"})
	s.configure("franz", "handler: {type: sql, statement: SELECT 1, lookup: TABLE invoices}")
	s.run("", "verify").fails(t, 2, "lookup: it has no parameter")
}

func TestVerifyingTheDeskAndWhatIsOverdue(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	s.pipe(`{"request_id": "old", "revision": 1}`, "ledger", "import", "--consumer", "desk")
	s.send("R1", "R2", "old")
	s.Do("DELETE FROM onceward.queue_items WHERE id = 'Q2-1'; ALTER TABLE onceward.queue_items ADD CHECK (request_id < 'R3')")
	s.send("R3", "R4", "R5")
	s.ok("pause", "--consumer", "desk")
	s.Do("UPDATE onceward.entries SET due_at = now() - interval '6 minutes' WHERE request_id = 'R3'")
	s.Do("UPDATE onceward.entries SET created_at = now() - interval '25 hours' WHERE request_id IN ('R1', 'R4')")
	Equal(t, s.verify(), []string{
		"missing R2", "overdue R3", "overdue R4",
		"6 records, 2 effects [1 effect: it was imported, so other software made it 3 entries: still PENDING]",
	})
	Equal(t, s.fields("request_id", "ledger", "list", "--overdue"), []string{"R3", "R4"})
	Contains(t, s.ok("status"), "desk has 2 overdue entries", "onceward ledger list --overdue --consumer desk")
}

func TestVerifyingAWebhook(t *testing.T) {
	t.Parallel()
	dest := NewDestination(t)
	dest.OnPost(func(p *Post) {
		if !strings.Contains(p.Key, "|gone|") {
			p.Write()
		}
	})
	dest.OnLookup(func(p *Post) {
		if strings.Contains(p.Key, "|twice|") {
			p.Answer(http.StatusOK, `[{"id": 1}, {"id": 2}]`)
		}
	})
	s := newSite(t, "franz", fmt.Sprintf("handler: {type: webhook, url: '%s', lookup_url: '%s'}", dest.URL, dest.LookupURL()))
	s.send("fine", "gone", "twice")
	Equal(t, s.verify(), []string{"missing gone", "mismatched twice", "3 records, 3 effects []"})

	s.ProduceValues(s.topic, 1, requests("more", 200)...)
	s.ok("consume", "--drain")
	dest.OnLookup(func(p *Post) { p.Answer(http.StatusUnauthorized, "") })
	found := s.verify()
	Equal(t, [2]int{len(found), len(dest.Posts())}, [2]int{21, 203})
	Contains(t, found[20], "20 lookups in a row failed")
	Equal(t, dest.Lookups() < 100, true)

	s.configure("franz", "handler: {type: webhook, url: '"+dest.URL+"'}")
	Equal(t, s.verify(), []string{"203 records, 0 effects [203 effects: step send has no lookup]"})
}

func TestVerifyCanBeToldNotToWait(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	s.ProduceValues(s.topic, 0, "unread")
	start := time.Now()
	Equal(t, s.verify("--wait", "0s"), []string{"never_consumed @0", "1 records, 0 effects []"})
	Equal(t, time.Since(start) < 5*time.Second, true)
}
