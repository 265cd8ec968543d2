package identity_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/identity"
)

func compile(t testing.TB, rules identity.Rules) *identity.Reader {
	t.Helper()
	reader, err := identity.Compile(rules)
	if err != nil {
		t.Fatal(err)
	}
	return reader
}

// keyOf returns the record's key, or why it has none. The defaults are revision 0 and operation op.
func keyOf(reader *identity.Reader, record event.Record) string {
	claims, malformed := reader.Read(record)
	key, incomplete := reader.Key(claims, new(int64), "op")
	if err := cmp.Or(malformed, incomplete); err != nil {
		return err.Error()
	}
	return key.String()
}

// recordOf takes names and values of headers after the key and the value. An empty key is null.
func recordOf(key, value string, headers ...string) event.Record {
	r := event.Record{Value: []byte(value)}
	if key != "" {
		r.Key = []byte(key)
	}
	for pair := range slices.Chunk(headers, 2) {
		r.Headers = append(r.Headers, event.Header{Name: pair[0], Value: []byte(pair[1])})
	}
	return r
}

func TestEachPlaceGivesItsPartOfTheKey(t *testing.T) {
	t.Parallel()
	var (
		list     = func(places ...string) identity.Rules { return identity.Rules{RequestID: identity.List(places...)} }
		pair     = list("field:tenant", "field:id")
		inKey    = identity.Rules{RequestID: "key:order.id", Revision: "key:v", Operation: "key:do"}
		byOffset = identity.Rules{RequestID: "record_key", Revision: "offset"}
		byStamp  = identity.Rules{RequestID: "record_key", Revision: "record_time"}
		placed   = func(offset int64, at time.Time) event.Record {
			return event.Record{Key: []byte("A"), Value: []byte(`{"revision":9}`), Position: &event.Position{Offset: offset}, Time: at}
		}
	)
	for _, c := range []struct {
		rules  identity.Rules
		record event.Record
		want   string
	}{
		{pair, recordOf("", `{"id":17.0,"tenant":"acme"}`), "acme/17|0|op"},
		{pair, recordOf("", `{"tenant":"a/b","id":"c\\"}`), `a\/b/c\\|0|op`},
		{list("field:id"), recordOf("", `{"id":"a/b"}`), "a/b|0|op"},
		{list("field:a/b", `field:c\.d`), recordOf("", `{"a/b":1,"c.d":2}`), "1/2|0|op"},
		{list("field:o.a", "field:o.b"), recordOf("", `{"o":{"a":1,"b":2}}`), "1/2|0|op"},
		{list("header:t", "key:id", "field:id"), recordOf(`{"id":1}`, `{"id":2}`, "t", "acme"), "acme/1/2|0|op"},
		{list("header:t", "record_key"), recordOf("k", "", "t", "acme"), "acme/k|0|op"},
		{list("header:t", "event_id"), recordOf("", `{"revision":3}`, "t", "acme", "id", "e1"), "acme/e1|0|op"},
		{list("field:a", "field:b", "field:c", "field:d", "key:a", "key:b"), recordOf(`{"a":5,"b":6}`, `{"a":1,"b":2,"c":3,"d":4,"revision":7}`), "1/2/3/4/5/6|7|op"},
		{pair, recordOf("", `{"tenant":"acme"}`), "no request_id: the payload has no id field"},
		{pair, recordOf("", `{"tenant":null,"id":1}`), "no request_id: the payload has no tenant field"},
		{pair, recordOf("", `{"tenant":"acme","id":" "}`), "field id is blank, and is a part of the request_id"},
		{pair, recordOf("", `{"tenant":["acme"],"id":1}`), "field tenant is neither valid text nor a number"},
		{list("field:id", "header:t"), recordOf("", `{"id":1}`), "no request_id: there is no t header"},

		{inKey, recordOf(`{"order":{"id":9007199254740993},"v":2,"do":"ship"}`, `{"v":5}`), "9007199254740993|2|ship"},
		{inKey, recordOf(`{"schema":{"type":"struct"},"payload":{"order":{"id":"A"}}}`, ""), "A|0|op"},
		{identity.Rules{RequestID: "key:payload"}, recordOf(`{"schema":"v1","payload":"A"}`, ""), "A|0|op"},
		{inKey, recordOf("", `{"order":{"id":"A"}}`), "no request_id: the record has no key, in which to find order.id"},
		{inKey, recordOf("A", ""), "no request_id: the record key is not a JSON object, in which to find order.id"},
		{inKey, recordOf(`{"order":{"id":"A"}`, ""), "no request_id: the record key is not a JSON object, in which to find order.id"},
		{inKey, recordOf(`{"order":{"id":null}}`, ""), "no request_id: the record key has no order.id field"},
		{inKey, recordOf(`{"order":1}`, ""), "key field order.id cannot be read, since order is not an object"},
		{inKey, recordOf(`{"order":{"id":1,"id":2}}`, ""), `key field order.id disagrees with key field order.id: "2" against "1"`},

		{byOffset, placed(41, time.Time{}), "A|41|op"},
		{byOffset, recordOf("A", "{}"), "no revision: the record has no offset, since it was not read from a topic"},
		{byOffset, placed(-1, time.Time{}), "no revision: the record has no offset"},
		{byStamp, placed(41, time.UnixMilli(1769851800_250)), "A|1769851800250000|op"},
		{byStamp, placed(41, time.Time{}), "no revision: the record has no timestamp"},
		{byStamp, placed(41, time.UnixMilli(-1)), "no revision: the record has no timestamp"},
		{byStamp, placed(41, time.UnixMilli(0)), "no revision: the record has no timestamp"},
		{byStamp, placed(41, time.UnixMilli(1769851800_250000)), "no revision: the record has no timestamp, or one outside the years"},
	} {
		if got := keyOf(compile(t, c.rules), c.record); !strings.HasPrefix(got, c.want) {
			t.Errorf("%v reads %q %s as %q, not %q", c.rules, c.record.Key, c.record.Value, got, c.want)
		}
	}
}

// The key's fields are not compared, so nothing else would notice that they say something else.
func TestAPayloadMustAgreeWithEachItemThatItHas(t *testing.T) {
	t.Parallel()
	reader := compile(t, identity.Rules{RequestID: identity.List("header:tenant", "field:shop", "field:id"), Revision: "time:at"})
	for _, c := range []struct {
		id, payload string
		agrees      bool
	}{
		{`acme/a\/b/17`, `{"shop":"a/b","id":17,"at":"1970-01-01T01:00:01+01:00"}`, true},
		{"acme/a/17", `{"id":17}`, true},
		{"other", `{}`, true},
		{"acme/a/17", `{"id":18}`, false},
		{"acme/a/17", `{"shop":"acme"}`, false},
		{"a/17", `{"shop":"a","id":17}`, false},
		{"acme/a/17", `{"at":"1970-01-01T00:00:02Z"}`, false},
	} {
		if err := reader.Agrees(recordOf("", c.payload), event.Key{RequestID: c.id, Revision: 1e6, Operation: "op"}); (err == nil) != c.agrees {
			t.Errorf("%s under %s: %v", c.payload, c.id, err)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	payload := `{"customer":"C-5","cents":4200,"lines":[{"sku":"A-1","count":2},{"sku":"B-7","count":1}],"note":"leave it at the door"}`
	for name, record := range map[string]event.Record{
		"headers": event.Event{RequestID: "O-17", Revision: 1, Operation: "invoice", Payload: []byte(payload)}.Record(),
		"fields":  {Value: []byte(`{"request_id":"O-17","revision":1,"operation":"invoice",` + payload[1:])},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := identity.Read(record.Headers, record.Value); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
