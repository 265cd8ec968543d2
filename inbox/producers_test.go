package inbox_test

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
)

// fromJava returns records by name. Each line of the file says which library wrote it.
func fromJava(t *testing.T) map[string]event.Record {
	file, err := os.ReadFile("testdata/java-producers.jsonl")
	Must(t, err)
	nullable := func(text *string) []byte {
		if text == nil {
			return nil
		}
		return []byte(*text)
	}
	records := map[string]event.Record{}
	for line := range bytes.Lines(file) {
		var c struct {
			Name       string
			Key, Value *string
			Headers    []struct {
				Name  string
				Value *string
				Hex   string `json:"value_hex"`
			}
		}
		Must(t, json.Unmarshal(line, &c))
		r := event.Record{Key: nullable(c.Key), Value: nullable(c.Value)}
		for _, h := range c.Headers {
			value := nullable(h.Value)
			if h.Hex != "" {
				value, err = hex.DecodeString(h.Hex)
				Must(t, err)
			}
			r.Headers = append(r.Headers, event.Header{Name: h.Name, Value: value})
		}
		records[c.Name] = r
	}
	return records
}

// idleInbox is a new consumer whose handler does nothing. Where it needs defaults, they are revision 0 and operation op.
func idleInbox(t *testing.T, db *DB, c inbox.Consumer) *inbox.Inbox {
	t.Helper()
	log, _ := Log(t)
	c.Name = Name("c")
	if c.Envelope != inbox.DebeziumCDC {
		c.Revision = new(int64)
		if c.Types == nil {
			c.Operation = "op"
		}
	}
	in, err := inbox.New(db.Pool, c, inbox.HandlerFunc(func(context.Context, pgx.Tx, inbox.Work) (string, error) { return "", nil }), inbox.Config{Logger: log})
	Must(t, err)
	return in
}

// verdictOn delivers a record, and returns its disposition with its key, or with the reason that it has none.
func verdictOn(t *testing.T, in *inbox.Inbox, record event.Record) string {
	t.Helper()
	result := deliverOne(t, in, record)
	if result.Disposition == ledger.Invalid || result.Disposition == ledger.Ignored {
		return strings.TrimSpace(fmt.Sprint(result.Disposition, " ", result.Reason))
	}
	return fmt.Sprint(result.Disposition, " ", result.Key)
}

const javaUUID = "f81d4fae-7dec-41d0-a765-00a0c91e6bf6"

func TestOneEventIsOneKeyWhicheverClientWroteItsHeaders(t *testing.T) {
	t.Parallel()
	db, java := Database(t), fromJava(t)
	c := inbox.Consumer{Types: []string{"OrderPlaced"}, Identity: inbox.Identity{RequestID: inbox.FromHeader("order"), Revision: inbox.FromHeader("version")}}
	asBefore := idleInbox(t, db, c)
	Equal(t, deliverOne(t, asBefore, java["spring"]).EventID, `"`+javaUUID+`"`)
	Equal(t, verdictOn(t, asBefore, java["spring_quoted"]), "IGNORED")

	c.Identity.Headers = map[string]inbox.HeaderEncoding{"*": inbox.JSONHeader}
	in, want := idleInbox(t, db, c), ledger.New
	absent := idleInbox(t, db, inbox.Consumer{Identity: inbox.Identity{RequestID: inbox.FromHeader("absent"), Headers: c.Identity.Headers}})
	for _, name := range lines("spring", "spring_quoted", "spring_cloud_stream", "connect_simple", "connect_json", "connect_schema") {
		result := deliverOne(t, in, java[name])
		Equal(t, lines(name, string(result.Disposition), result.Key.String(), result.EventID), lines(name, string(want), `O-17 "ü"|2|OrderPlaced`, javaUUID))
		want = ledger.DuplicateSkipped
		Equal(t, verdictOn(t, absent, java[name]), "INVALID no request_id: there is no absent header")
	}
}

func TestWhatJavaWritesIsReadUnderItsSetting(t *testing.T) {
	t.Parallel()
	db, java := Database(t), fromJava(t)
	type encodings = map[string]inbox.HeaderEncoding
	var (
		order, version = inbox.FromHeader("order"), inbox.FromHeader("version")
		byKey          = inbox.Identity{RequestID: inbox.FromAll(inbox.FromKeyField("tenant"), inbox.FromKeyField("id"))}
		byTime         = func(field string) inbox.Identity {
			return inbox.Identity{RequestID: inbox.FromAll(inbox.FromField("tenant"), inbox.FromField("id")), Revision: inbox.FromTime(field)}
		}
	)
	for _, c := range []struct {
		record string
		id     inbox.Identity
		want   string
	}{
		{"java", inbox.Identity{RequestID: order, Revision: version, Headers: encodings{"order": inbox.Int32Header, "version": inbox.Int64Header}}, "NEW -17|4294967298|op"},
		{"java", inbox.Identity{RequestID: inbox.FromEventID, Headers: encodings{"ce_id": inbox.UUIDHeader, "*": inbox.JSONHeader}}, "NEW " + javaUUID + "|0|op"},
		{"java", inbox.Identity{RequestID: inbox.FromHeader("text_uuid")}, "NEW " + javaUUID + "|0|op"},
		{"java", inbox.Identity{RequestID: order, Headers: encodings{"order": inbox.HexHeader}}, "NEW ffffffef|0|op"},
		{"java", inbox.Identity{RequestID: order, Headers: encodings{"order": inbox.Int64Header}}, "INVALID header order has 4 bytes, and not the 8 of its encoding, int64"},
		{"spring_quoted", inbox.Identity{RequestID: inbox.FromEventID, Headers: encodings{"*": inbox.JSONHeader, "ce_id": inbox.TextHeader}}, `NEW "` + javaUUID + `"|0|op`},
		{"connect_json", byKey, "NEW " + inbox.JoinID("acme", "9007199254740993") + "|0|op"},
		{"connect_schema", byKey, "NEW acme/9007199254740993|0|op"},
		{"times", byTime("instant"), "NEW acme/17|1769851800123456|op"},
		{"times", byTime("offset"), "NEW acme/17|1769851800123456|op"},
		{"times", byTime("date"), "NEW acme/17|1769851800123000|op"},
		{"times", byTime("to_string"), "NEW acme/17|1769851800000000|op"},
		{"times", byTime("local"), "INVALID field local is a time without a zone, which could be any of several instants; have the producer write the zone, or set identity: {revision: record_time}"},
		{"times_as_numbers", byTime("date"), "INVALID field date is a number and not a time; field:PATH reads a whole number as the revision"},
	} {
		Equal(t, verdictOn(t, idleInbox(t, db, inbox.Consumer{Identity: c.id}), java[c.record]), c.want)
	}
}

func TestATimeIsOneRevisionInEveryZoneThatPostgreSQLWritesItIn(t *testing.T) {
	t.Parallel()
	db := Database(t)
	in := idleInbox(t, db, inbox.Consumer{Identity: inbox.Identity{RequestID: inbox.FromField("id"), Revision: inbox.FromTime("at")}})
	want := "NEW"
	// In 1971, Monrovia was 44 minutes and 30 seconds behind.
	for _, zone := range lines("UTC", "Asia/Kolkata", "America/Los_Angeles", "Africa/Monrovia") {
		Must(t, pgx.BeginFunc(t.Context(), db.Pool, func(tx pgx.Tx) error {
			var asText, asJSON []byte
			_, err := tx.Exec(t.Context(), "SELECT set_config('TimeZone', $1, true)", zone)
			Must(t, err)
			Must(t, tx.QueryRow(t.Context(), `SELECT json_build_object('id', 1, 'at', at::text), json_build_object('id', 1, 'at', at)
				FROM CAST('1971-01-01 00:00:00.00025+00' AS timestamptz) at`).Scan(&asText, &asJSON))
			for _, payload := range [][]byte{asText, asJSON} {
				Equal(t, verdictOn(t, in, event.Record{Value: payload}), want+" 1|31536000000250|op")
				want = "DUPLICATE_SKIPPED"
			}
			return nil
		}))
	}
}

func TestTwoStatesInOneMicrosecondAreAConflict(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c *inbox.Consumer) { c.Identity.Revision = inbox.FromTime("at") })
	state := func(fraction, plan string) event.Record {
		return event.Record{Value: fmt.Appendf(nil, `{"request_id":"A","at":"1970-01-01T00:00:00.%sZ","plan":%q}`, fraction, plan)}
	}
	Equal(t, summary(r.send(state("0000021", "free"), state("0000029", "pro"), state("000003", "team"), state("000001", "old"))),
		lines(newDone, conflict, revisionDone, "STALE_REVISION RECORDED SKIPPED"))
	Equal(t, r.effects(), lines("A|2", "A|3 after at A|2"))
	Equal(t, len(r.reviews()), 1)
}

func TestWorkFromNoTopicHasNoOffsetAndNoRecordTime(t *testing.T) {
	t.Parallel()
	db := Database(t)
	for revision, lack := range map[inbox.Locator]string{inbox.FromOffset: "has no offset", inbox.FromRecordTime: "has no timestamp"} {
		in := idleInbox(t, db, inbox.Consumer{Identity: inbox.Identity{Revision: revision}})
		Contains(t, verdictOn(t, in, rec("A|1")), "INVALID no revision: the record "+lack)
		_, err := in.Submit(t.Context(), event.Key{RequestID: "A", Revision: 1, Operation: "op"}, []byte("{}"))
		Contains(t, fmt.Sprint(err), "takes its revision from each record's "+string(revision))
	}
	Equal(t, db.Count("onceward.entries"), 0)
}

func TestSubmittedWorkIsNotHeldToTheProducersEncodings(t *testing.T) {
	t.Parallel()
	in := idleInbox(t, Database(t), inbox.Consumer{Identity: inbox.Identity{Headers: map[string]inbox.HeaderEncoding{event.HeaderRevision: inbox.Int64Header}}})
	for payload, want := range map[string]ledger.Disposition{`{"revision":1}`: ledger.New, `{"revision":2}`: ledger.Invalid} {
		result, err := in.Submit(t.Context(), event.Key{RequestID: "A", Revision: 1, Operation: "op"}, []byte(payload))
		Must(t, err)
		Equal(t, result.Disposition, want)
	}
}
