package cli_test

import (
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestTheDocumentedMendsOfATruncateAndOfAChangeOfServer(t *testing.T) {
	t.Parallel()
	s := mirrorSite(t, 0, "envelope: debezium_cdc")
	s.editConfig("operation: queue_review", "")
	s.Do("CREATE TABLE customers (id bigint PRIMARY KEY, name text)")
	// feed sends captured events, with each old text replaced by the new.
	feed := func(table string, offsets []int, oldNew ...string) string {
		captured := CapturedChanges(t, "../testdata/debezium-changes.jsonl", "plain.public."+table)
		for _, i := range offsets {
			s.Produce(&kgo.Record{Topic: s.topic, Key: captured[i].Key, Value: []byte(strings.NewReplacer(oldNew...).Replace(string(captured[i].Value)))})
		}
		return s.fields("counts", "consume", "--drain")[0]
	}
	rows := func() string {
		return strings.Join(s.Strings("SELECT concat_ws(' ', id, name) FROM customers ORDER BY id"), ", ")
	}

	feed("t", []int{0, 1})
	Equal(t, feed("swap", []int{10}, `"swap"`, `"t"`), `{"INVALID":1}`)
	feed("t", []int{8, 9})
	Contains(t, s.fields("reason", "review", "list")[0], "public.t was truncated")
	Equal(t, rows(), "1 one, 2 two, 10 ten, 11 eleven")
	s.Do("TRUNCATE customers")
	Equal(t, feed("t", []int{14, 15}), `{"NEW_REVISION":2}`)
	s.ok("review", "dismiss", "--consumer", "desk", "--reason", "was truncated", "--note", "snapshotted")
	Equal(t, rows(), "10 ten, 11 eleven")

	// The LSNs of these updates lose their first digits.
	Equal(t, feed("t", []int{16}, `"lsn":2303`, `"lsn":`), `{"INVALID":1}`)
	mend := []string{"review", "retry", "--consumer", "desk", "--reason", "source server has changed"}
	s.ok(append(mend, "--dry-run")...)
	Equal(t, rows(), "10 ten, 11 eleven")
	s.ok(append(mend, "--note", "moved")...)
	Equal(t, feed("t", []int{20, 16}, `"lsn":2303`, `"lsn":`), `{"DUPLICATE_SKIPPED":1,"NEW_REVISION":1}`)
	Contains(t, s.ok("replay", "--json"), `{"DUPLICATE_SKIPPED":9,"INVALID":1}`)
	Equal(t, rows(), "10 afterblock, 11 end")
	Equal(t, len(s.fields("reason", "review", "list")), 0)
	s.ok("verify", "--all")

	// A rebuild knows nothing of the truncate.
	s.ok("ledger", "redo", "--consumer", "desk", "--all", "--note", "rebuilt")
	s.ok("consume", "--drain")
	s.Do("DELETE FROM customers WHERE id = 1")
	s.ok("erase", "--request-id", "1", "--note", "asked")
	s.ok("replay")
	Equal(t, rows(), "2 two, 10 afterblock, 11 end")
}

func TestStaleRecordsWithoutAnEntryAreVerifiedAndPruned(t *testing.T) {
	t.Parallel()
	s := mirrorSite(t, 1, "identity: {request_id: record_key, revision: record_time}\ntombstones: apply")
	s.editConfig("operation: queue_review", "")
	s.Do("CREATE TABLE profiles (id text PRIMARY KEY, doc jsonb)")
	s.write(0, time.Now(), 1, "1", "", "2")
	s.ok("replay", "--from", "2")
	Equal(t, s.fields("counts", "consume", "--drain")[0], `{"DUPLICATE_SKIPPED":1,"STALE_REVISION":2}`)
	s.ok("verify", "--all")
	s.ok("prune", "--consumer", "desk", "--older-than", "0s")
	Equal(t, s.Count("onceward.deliveries"), 0)
	s.ok("verify", "--all")
	Contains(t, s.ok("replay", "--json"), `{"DUPLICATE_SKIPPED":3}`)
	Equal(t, s.Strings("SELECT doc::text FROM profiles"), []string{"2"})
}
