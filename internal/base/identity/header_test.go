package identity_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/identity"
)

func TestAHeaderIsReadOnlyAsItsEncodingSays(t *testing.T) {
	t.Parallel()
	type encodings = identity.Encodings
	quotes := encodings{"*": identity.JSON}
	for _, c := range []struct {
		rules   identity.Rules
		headers []string
		want    string
	}{
		{identity.Rules{}, []string{"ce_requestid", `"A"`, "ce_revision", "1234"}, `"A"|1234|op`},
		{identity.Rules{Headers: encodings{"ce_revision": identity.Int32}}, []string{"ce_requestid", `"A"`, "ce_revision", "1234"}, `"A"|825373492|op`},
		{identity.Rules{Headers: encodings{"ce_revision": identity.Int32}}, []string{"ce_requestid", "A", "ce_revision", "\xff\xff\xff\xff"}, "header ce_revision must be a whole number from 0"},
		{identity.Rules{Headers: quotes}, []string{"ce_requestid", `"\u0041"`, "ce_requestid", "A", "ce_revision", `"2"`, "ce_operation", `"do"`}, "A|2|do"},
		{identity.Rules{Headers: quotes}, []string{"ce_requestid", "1e3"}, "1e3|0|op"},
		{identity.Rules{Headers: quotes}, []string{"ce_requestid", `"\"A\""`}, `"A"|0|op`},
		{identity.Rules{Headers: quotes}, []string{"ce_requestid", `""`}, "request_id is blank"},
		{identity.Rules{Headers: quotes}, []string{"ce_requestid", `"A"B`}, "header ce_requestid begins with a quote, but is not a string in JSON"},
		{identity.Rules{Headers: quotes}, []string{"ce_requestid", `"\ud800"`}, "header ce_requestid begins with a quote"},
		{identity.Rules{Headers: quotes, RequestID: "source_and_id"}, []string{"ce_source", `"/shop"`, "ce_id", `"1"`}, "/shop 1|0|op"},
		{identity.Rules{Headers: quotes, Operation: "type"}, []string{"ce_requestid", "A", "ce_type", `"Paid"`}, "A|0|Paid"},
		{identity.Rules{Headers: quotes, Operation: "type"}, []string{"ce_requestid", "A", "ce_type", `"Paid`}, "header ce_type begins with a quote"},
		{identity.Rules{Headers: quotes, RequestID: "event_id"}, []string{"id", `"2"`, "_watermill_message_uuid", `"1"`}, "1|0|op"},
		{identity.Rules{Headers: quotes, RequestID: "event_id"}, []string{"id", `"2"`}, "2|0|op"},
		{identity.Rules{Headers: quotes, RequestID: "event_id"}, []string{"ce_id", `"1`, "id", "2"}, "header ce_id begins with a quote"},
		{identity.Rules{Headers: quotes}, []string{"ce_requestid", "A", "ce_id", `"1`}, "A|0|op"},
	} {
		if got := keyOf(compile(t, c.rules), recordOf("", "{}", c.headers...)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%v reads %q as %q, not %q", c.rules, c.headers, got, c.want)
		}
	}
}

// What a producer encodes must come back as it was.
func FuzzHeader(f *testing.F) {
	f.Add(`a "b" \`, int64(1)<<40)
	f.Add("null", int64(-1))
	reader := compile(f, identity.Rules{RequestID: "header:text", Operation: "header:n", Headers: identity.Encodings{"*": identity.JSON, "n": identity.Int64}})
	f.Fuzz(func(t *testing.T, text string, n int64) {
		if !utf8.ValidString(text) {
			return
		}
		quoted, _ := json.Marshal(text)
		for _, header := range []string{string(quoted), `{"schema":{"type":"string"},"payload":` + string(quoted) + `}`} {
			claims, err := reader.Read(recordOf("", "", "text", header, "n", string(binary.BigEndian.AppendUint64(nil, uint64(n)))))
			if err != nil || *claims.RequestID != text || *claims.Operation != strconv.FormatInt(n, 10) {
				t.Fatalf("%s and %d did not come back: %v", header, n, err)
			}
		}
	})
}

// No record may break the reading of its key or the search for a hint, and no hint may hold its values.
func FuzzHints(f *testing.F) {
	f.Add([]byte(`{"schema":{},"payload":{"id":"secret"}}`), []byte(`{"op":"c","source":{},"at":"2026-01-31T09:30:00Z"}`), []byte(`"secret"`))
	f.Add([]byte("secret"), []byte(`{"id":{"id":1},"specversion":"1.0"}`), []byte("\x00\x00secret"))
	readers := []*identity.Reader{
		compile(f, identity.Rules{}),
		compile(f, identity.Rules{RequestID: identity.List("field:id", "key:id.id", "event_id"), Revision: "field:at"}),
		compile(f, identity.Rules{RequestID: "key:id", Revision: "header:id", Headers: identity.Encodings{"*": identity.JSON, "ce_requestid": identity.UUID}}),
	}
	f.Fuzz(func(t *testing.T, key, value, header []byte) {
		record := event.Record{Key: bytes.Clone(key), Value: bytes.Clone(value), Headers: event.Headers{{Name: "id", Value: header}, {Name: "ce_revision", Value: header}}}
		identity.ShapeOf(record)
		for _, reader := range readers {
			claims, malformed := reader.Read(record)
			_, incomplete := reader.Key(claims, nil, "op")
			reason := cmp.Or(malformed, incomplete)
			if hints := reader.EncodingHint(record, reason) + reader.PlaceHint(record, reason, true); strings.Contains(hints, "secret") {
				t.Fatal(hints)
			}
		}
		if !bytes.Equal(record.Key, key) || !bytes.Equal(record.Value, value) {
			t.Fatal("the record's own bytes were changed")
		}
	})
}
