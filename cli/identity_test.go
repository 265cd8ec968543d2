package cli_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestSettingsAreTriedOnATopicBeforeAnythingIsWritten(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	s.topic = s.Topic(1)
	for _, id := range []string{`"e1"`, `"e2"`, `"e1"`} {
		s.Produce(&kgo.Record{Topic: s.topic, Value: []byte(`{"cents":5}`), Headers: []kgo.RecordHeader{{Key: "id", Value: []byte(id)}, {Key: "ce_type", Value: []byte(`"Paid"`)}}})
	}
	s.Produce(&kgo.Record{Topic: s.topic, Key: []byte("e1")})
	before := s.everything()
	try := func(settings string, flags ...string) string {
		s.configure("franz", settings+"\n"+desk)
		return s.ok(append([]string{"replay", "--dry-run"}, flags...)...)
	}
	Contains(t, try("", "--quiet"), "Would replay 4 records: 4 INVALID.\n3 INVALID, first at "+s.topic+"/0@0: no request_id",
		"{request_id: event_id}\n1 INVALID, first at "+s.topic+"/0@3: ", "tombstones: ignore")
	Contains(t, try("", "--quiet", "--json"), `"count":3,"first":"`+s.topic+`/0@0"`)
	Contains(t, try("identity: {request_id: field:cents}", "--quiet"), "no revision: ", "set revision: 0")
	Contains(t, try("identity: {request_id: event_id}"), `"e1"|0|queue_review`, "Header id is in JSON")
	Contains(t, try("identity: {request_id: event_id}\ntypes: [Paid]", "--to", "3"), "3 IGNORED", "identity: {headers: json}")
	Equal(t, try("identity: {request_id: event_id, headers: json}\ntypes: [Paid]", "--to", "3", "--quiet"), "Would replay 3 records: 1 DUPLICATE_SKIPPED, 2 NEW.\n")
	Equal(t, s.everything(), before)
}

// Each of these reads a record that the ledger has stored, and so needs the position and the time that it first had.
func TestMendsAndReplaysGiveARecordItsFirstKey(t *testing.T) {
	t.Parallel()
	written := time.Now().Add(-time.Minute).Truncate(time.Millisecond)
	for revision, first := range map[string]int64{"offset": 0, "record_time": written.UnixMicro()} {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, "franz", desk)
			s.topic = s.Topic(1)
			settings := func(field string) {
				s.configure("franz", fmt.Sprintf("identity: {request_id: [key:tenant, field:%s], revision: %s}\n%s", field, revision, replacing))
			}
			s.Do("CREATE TABLE invoices (id serial, request text, cents int, run int)")
			var keys []string
			for i, value := range []string{`{"id":"A","cents":"five"}`, `{"cents":6}`, `{"id":"C","cents":7}`} {
				s.Produce(&kgo.Record{Topic: s.topic, Key: []byte(`{"tenant":"acme"}`), Value: []byte(value), Timestamp: written})
				keys = append(keys, fmt.Sprintf("acme/%c|%d|queue_review", 'A'+i, max(first, int64(i))))
			}
			settings("number")
			s.ok("consume", "--drain")
			settings("id")
			s.ok("review", "retry", "1")
			s.ok("review", "retry", "3")
			s.pipe(`{"id":"B","cents":6}`, "review", "retry", "2", "--payload", "-", "--note", "it had no id")
			s.ok("consume", "--drain")

			failed := s.Strings("SELECT id::text FROM onceward.reviews WHERE kind = 'failed'")[0]
			s.run(`{"id":"Z","cents":5}`, "review", "retry", failed, "--payload", "-", "--note", "a typo").fails(t, 2, "names another key")
			s.pipe(`{"id":"A","cents":5}`, "review", "retry", failed, "--payload", "-", "--note", "a typo")
			s.ok("consume", "--drain")
			Equal(t, s.replay().Counts, map[string]int{"DUPLICATE_SKIPPED": 2, "INVALID": 1})
			Equal(t, s.Strings("SELECT concat_ws('|', request_id, revision, operation) FROM onceward.entries ORDER BY 1"), keys)
			Equal(t, s.invoices(), []string{"acme/A 5 2", "acme/B 6 1", "acme/C 7 1"})
		})
	}
}

func TestAConflictWithinAMicrosecondIsAcceptedUnderItsKey(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "identity: {request_id: [field:tenant, field:id], revision: 'time:at'}\n"+replacing)
	s.Do("CREATE TABLE invoices (id serial, request text, cents int, run int)")
	s.ProduceValues(s.topic, 0,
		`{"tenant":"a/b","id":1,"at":"1970-01-01T00:00:00.0000071Z","cents":5}`, `{"tenant":"a/b","id":1,"at":"1970-01-01 01:00:00.0000072+01","cents":6}`)
	s.ok("consume", "--drain")
	s.ok("review", "accept", "1", "--note", "it is the later")
	s.ok("consume", "--drain")
	Equal(t, s.invoices(), []string{`a\/b/1 6 2`})
	Contains(t, s.ok("ledger", "show", `a\/b/1|7|queue_review`), "SUCCEEDED")
	Equal(t, s.replay("--request-id", `a\/b/1`).Counts, map[string]int{"DUPLICATE_SKIPPED": 2})
}

func TestAnImportKnowsThatAListWithTheEventIDReadsNoRevision(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "identity: {request_id: [header:tenant, event_id]}\n"+desk)
	s.run("request_id,revision\nacme/e1,1\n", "ledger", "import", "--consumer", "desk").fails(t, 2, "reads no revision")
}
