package cli_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func fileLines(t *testing.T, path string) []string {
	t.Helper()
	content, err := os.ReadFile(path)
	Must(t, err)
	return strings.Split(strings.TrimSpace(string(content)), "\n")
}

// expectedDeliveries is sorted, since Kafka keeps no order between keys.
func expectedDeliveries(t *testing.T) (rows []string) {
	for _, line := range fileLines(t, "../testdata/desk.expected.tsv")[1:] {
		rows = append(rows, strings.Join(strings.Split(line, "\t")[:3], " "))
	}
	return slices.Sorted(slices.Values(rows))
}

func (s *site) checkDesk() {
	t := s.t
	t.Helper()
	Equal(t, slices.Sorted(slices.Values(s.fields("event_id key disposition", "deliveries", "--consumer", "desk"))), expectedDeliveries(t))
	Equal(t, s.fields("key state outcome destination superseded_by attempts", "ledger", "list", "--consumer", "desk"), []string{
		"R101|1|queue_review RECORDED SUCCEEDED Q101-1 null 1",
		"R102|1|queue_review RECORDED SUCCEEDED Q102-1 null 1",
		"R103|1|queue_review RECORDED SKIPPED null R103|2|queue_review 0",
		"R103|2|queue_review RECORDED SUCCEEDED Q103-2 null 1",
		"R104|1|queue_review RECORDED SUCCEEDED Q104-1 R104|2|queue_review 1",
		"R104|2|queue_review RECORDED SUCCEEDED Q104-2 null 1",
		"R109|1|queue_review RECORDED SUCCEEDED Q109-1 null 1",
	})
	Equal(t, s.Strings("SELECT concat_ws(' ', id, status, review_state, superseded_by) FROM onceward.queue_items ORDER BY id"), []string{
		"Q101-1 DRAFT_READY PENDING", "Q102-1 DRAFT_READY PENDING", "Q103-2 DRAFT_READY PENDING",
		"Q104-1 NEEDS_INFO PENDING Q104-2", "Q104-2 DRAFT_READY PENDING", "Q109-1 DRAFT_READY PENDING",
	})
	Equal(t, s.fields("kind key event_id diff", "review", "list"),
		[]string{`conflict R102|1|queue_review E007 [{"field":"duration_days","stored":"3","received":"30"}]`})
}

func TestTheDeskFromAFileAndThenReplayed(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newSite(t, driver, "handler: reviewqueue")
		Equal(t, s.ok("emit", "--topic", s.topic, deskEvents), "Enqueued 14 events for topic "+s.topic+".\n")
		Equal(t, s.ok("run", "--drain"),
			"Published 14 events. Consumed 14 records: 5 DUPLICATE_SKIPPED, 2 IDENTITY_CONFLICT, 5 NEW, 1 NEW_REVISION, 1 STALE_REVISION.\n")
		s.checkDesk()

		// xmin changes with any write to a row, even one that leaves its values as they were.
		written := func() []string {
			rows := s.Strings("SELECT xmin::text || q FROM onceward.queue_items q ORDER BY 1")
			for _, shard := range s.Shards() {
				rows = append(rows, s.Strings(shard.SQL("SELECT xmin::text || e FROM onceward.entries e UNION ALL SELECT xmin::text || r FROM onceward.reviews r ORDER BY 1"))...)
			}
			return rows
		}
		before := written()
		s.group = Name("replay")
		s.configure(driver, "handler: reviewqueue")
		Equal(t, s.fields("counts", "consume", "--drain"), []string{`{"DUPLICATE_SKIPPED":12,"IDENTITY_CONFLICT":2}`})
		Equal(t, written(), before)
	})
}

func TestTheDeskFromRecordsWithNoKeysOrHeaders(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newSite(t, driver, "handler: reviewqueue")
		s.ProduceValues(s.topic, 0, fileLines(t, deskEvents)...)
		s.ok("consume", "--consumer", "desk", "--drain")
		s.checkDesk()
	})
}

func TestTheDemoAgreesWithTheDesksCases(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		o := run(t, "", "demo", "--json", "--driver", driver)
		Equal(t, o.code, 0)
		var report struct {
			Resent  int `json:"sent_before_crash"`
			Records []struct {
				EventID          string `json:"event_id"`
				Key, Disposition string
				OnReplay         string `json:"on_replay"`
			}
			Queue, Reviews []json.RawMessage
		}
		Must(t, json.Unmarshal([]byte(o.stdout), &report))
		Equal(t, [4]int{report.Resent, len(report.Records), len(report.Queue), len(report.Reviews)}, [4]int{5, 19, 6, 1})

		var firsts []string
		seen := map[string]bool{}
		for _, r := range report.Records {
			Contains(t, "DUPLICATE_SKIPPED IDENTITY_CONFLICT", r.OnReplay)
			Equal(t, r.OnReplay != "", true)
			if seen[r.EventID] {
				Equal(t, r.Disposition, "DUPLICATE_SKIPPED")
			} else {
				firsts = append(firsts, r.EventID+" "+r.Key+" "+r.Disposition)
			}
			seen[r.EventID] = true
		}
		Equal(t, slices.Sorted(slices.Values(firsts)), expectedDeliveries(t))
	})
}
