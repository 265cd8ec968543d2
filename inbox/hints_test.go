package inbox_test

import (
	"context"
	"strings"
	"testing"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestTheReasonOfAKnownShapeNamesTheSettingThatReadsIt(t *testing.T) {
	t.Parallel()
	db, java, outbox := Database(t), fromJava(t), captured(t)
	type (
		consumer  = inbox.Consumer
		identity  = inbox.Identity
		encodings = map[string]inbox.HeaderEncoding
	)
	const (
		framed = "\x00\x00\x00\x00\x07\x0csecret"
		change = `{"before":null,"after":{"id":"secret"},"source":{"connector":"postgresql","lsn":1},"op":"c"}`
	)
	var (
		decoder        = func(context.Context, event.Record) ([]byte, error) { return []byte(`{"request_id":"A"}`), nil }
		order, version = inbox.FromHeader("order"), inbox.FromHeader("version")
		byID           = identity{RequestID: inbox.FromField("id")}
		byCents        = identity{RequestID: inbox.FromField("cents")}
	)
	for _, c := range []struct {
		record event.Record
		has    consumer
		hint   string
		// mended, unless nil, has what the hint asks for.
		mended *consumer
	}{
		{raw("k", framed), consumer{}, "set decode: schema_registry", &consumer{Decode: decoder}},
		{raw("k", "\x0csecret", "__value_schema_id="+framed[:5]), consumer{}, "set decode: schema_registry", &consumer{Decode: decoder}},
		{raw("\x0csecret", `{}`, "__key_schema_id="+framed[:5]), consumer{Identity: identity{RequestID: inbox.FromKeyField("id")}}, "the record key has Confluent's framing", nil},
		{raw(framed, `{}`), consumer{Identity: identity{RequestID: inbox.FromKeyField("request_id")}}, "the record key has Confluent's framing",
			&consumer{Identity: identity{RequestID: inbox.FromKeyField("request_id")}, DecodeKey: decoder}},
		{raw("k", change), consumer{}, "set envelope: debezium_cdc", nil},
		{raw("k", `{"schema":{},"payload":`+change+`}`), consumer{}, "set envelope: debezium_cdc", nil},
		{raw("k", `{"schema":{},"payload":`+change+`}`), consumer{Envelope: inbox.Debezium}, "set envelope: debezium_cdc", nil},
		{outbox["schemas"][0], consumer{Identity: byCents}, "outbox router: set envelope: debezium", &consumer{Identity: byCents, Envelope: inbox.Debezium}},
		{outbox["plain"][0], consumer{Identity: byCents}, "outbox router: set envelope: debezium", &consumer{Identity: byCents, Envelope: inbox.Debezium}},
		{outbox["string"][0], consumer{}, "outbox router: set envelope: debezium", nil},
		{outbox["string"][0], consumer{Envelope: inbox.Debezium}, "set identity: {request_id: event_id}", &consumer{Envelope: inbox.Debezium, Identity: identity{RequestID: inbox.FromEventID}}},
		{raw("", `{"schema":{},"payload":{"id":"secret"}}`), consumer{Identity: byID}, "schema wrapper: set envelope: debezium", &consumer{Identity: byID, Envelope: inbox.Debezium}},
		{raw("", `{"specversion":"1.0","id":"secret","requestid":"A"}`), consumer{}, "set envelope: cloudevents", &consumer{Envelope: inbox.CloudEvents}},
		{event.Record{Key: []byte("secret")}, consumer{Identity: byID}, "set tombstones: ignore, or tombstones: apply", nil},
		{java["connect_schema"], consumer{Identity: identity{RequestID: order, Revision: version}}, "header version is in JSON: set identity: {headers: json}",
			&consumer{Identity: identity{RequestID: order, Revision: version, Headers: encodings{"*": inbox.JSONHeader}}}},
		{raw("", `{"request_id":"A"}`, `ce_requestid="A"`), consumer{}, "header ce_requestid is in JSON", &consumer{Identity: identity{Headers: encodings{"*": inbox.JSONHeader}}}},
		{java["java"], consumer{Identity: identity{RequestID: order}}, "{headers: {order: int32}}", nil},
		{java["java"], consumer{Identity: identity{RequestID: order, Revision: version, Headers: encodings{"order": inbox.Int32Header}}}, "{headers: {version: int64}}", nil},
		{java["java"], consumer{Identity: identity{RequestID: inbox.FromEventID}}, "{headers: {ce_id: uuid}}", nil},
		{raw("", "{}", "ce_requestid=\x01\x02\x03"), consumer{}, "{headers: {ce_requestid: hex}}", nil},
		{java["times"], consumer{Identity: identity{RequestID: byID.RequestID, Revision: inbox.FromField("instant")}}, `set identity: {revision: "time:instant"}`, nil},
		{java["connect_schema"], consumer{}, `set identity: {request_id: "key:PATH"}`, nil},
		{java["connect_schema"], consumer{Identity: identity{RequestID: inbox.FromAll(byCents.RequestID, byID.RequestID)}}, `as "key:id"`, nil},
		{raw("secret", `{}`), consumer{}, "set identity: {request_id: record_key}", &consumer{Identity: identity{RequestID: inbox.FromRecordKey}}},
		{raw("", `{"event_id":"secret"}`), consumer{}, "set identity: {request_id: event_id}", &consumer{Identity: identity{RequestID: inbox.FromEventID}}},
	} {
		got := verdictOn(t, idleInbox(t, db, c.has), c.record)
		Contains(t, got, "INVALID", c.hint)
		if strings.Contains(got, "secret") {
			t.Errorf("the reason holds a value: %s", got)
		}
		if c.mended != nil {
			Contains(t, verdictOn(t, idleInbox(t, db, *c.mended), c.record), "NEW ")
		}
	}
}

func TestNoHintNamesASettingThatIsOnOrWouldNotHelp(t *testing.T) {
	t.Parallel()
	db := Database(t)
	byID := inbox.Identity{RequestID: inbox.FromField("id")}
	same := func(_ context.Context, r event.Record) ([]byte, error) { return r.Value, nil }
	for _, c := range []struct {
		record event.Record
		has    inbox.Consumer
	}{
		{raw("", "\x00\x00\x00\x00\x07\x02"), inbox.Consumer{Decode: same}},
		{raw("\x00\x00\x00\x00\x07\x02", "{}"), inbox.Consumer{}},
		{raw("\x00\x00\x00\x00\x00\x00\x00\x2a", "{}"), inbox.Consumer{Identity: inbox.Identity{RequestID: inbox.FromRecordKey}}},
		{raw("", `{"source":{"connector":"mysql"},"op":"c"}`), inbox.Consumer{}},
		{raw("", `{"specversion":"1.0","id":"1","id":"2"}`, "content-type=application/cloudevents+json"), inbox.Consumer{}},
		{raw("k", `[]`, "content-type=application/cloudevents-batch+json"), inbox.Consumer{}},
		{captured(t)["string"][0], inbox.Consumer{Envelope: inbox.Debezium, Identity: byID}},
		{raw("k", `{"source":{},"op":"c"}`), inbox.Consumer{Envelope: inbox.DebeziumCDC}},
		{event.Record{Key: []byte("k")}, inbox.Consumer{Tombstones: inbox.ApplyTombstones, Identity: inbox.Identity{RequestID: byID.RequestID, Revision: inbox.FromOffset}}},
		{raw("k", "{}", "ce_id=1"), inbox.Consumer{Identity: byID}},
		{raw("", "{}", "ce_requestid=A", `ce_revision="x"`), inbox.Consumer{Identity: inbox.Identity{Headers: map[string]inbox.HeaderEncoding{"*": inbox.JSONHeader}}}},
		{raw("", "{}", "ce_requestid=A", "ce_revision=x", `other="1"`, "ce_id=\x00\x00\x00\x01"), inbox.Consumer{}},
		{raw("", `{"request_id":"A","revision":"2026-01-31T09:30:00"}`), inbox.Consumer{}},
	} {
		if got := verdictOn(t, idleInbox(t, db, c.has), c.record); !strings.HasPrefix(got, "INVALID") || strings.Contains(got, " set ") {
			t.Errorf("%q: %s", c.record.Value, got)
		}
	}
}
