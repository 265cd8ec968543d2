package cdc_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/cdc"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

const captured = "../../../testdata/debezium-changes.jsonl"

var reader, _ = cdc.NewReader("")

func describe(r event.Record) string {
	c, err := reader.Read(r.Key, r.Value)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%s %s %s %s partial=%v %s", c.Op, c.Source, c.RequestID, c.Key, c.Partial, c.Row)
}

func TestWhatTheConnectorWrote(t *testing.T) {
	t.Parallel()
	// The connector sends null for a large array of numeric or of float8, so those are kept.
	const wide = `a b/7 {"tenant":"a b","id":7} partial=true {"tenant":"a b","id":7,"n":2,"na":null,"fa":null,"at":`
	for _, c := range []struct {
		topic string
		index int
		want  string
	}{
		{"plain.public.t", 1, `r plain.public.t 2 {"id":2} partial=false {"id":2,"name":"two","body":"small","price":"+w==","free":null}`},
		{"schema.public.t", 1, `r schema.public.t 2 {"id":2} partial=false {"id":2,"name":"two","body":"small","price":-0.05,"free":null}`},
		{"plain.public.t", 2, `u plain.public.t 1 {"id":1} partial=true {"id":1,"name":"uno","price":"BOI=","free":1.234}`},
		{"schema.public.t", 2, `u schema.public.t 1 {"id":1} partial=true {"id":1,"name":"uno","price":12.50,"free":1.234}`},
		{"schema.public.t", 3, `d schema.public.t 1 {"id":1} partial=false null`},
		{"schema.public.t", 4, cdc.ErrNoChange.Error()},
		{"schema.public.t", 5, `c schema.public.t 3 {"id":3} partial=true`},
		{"plain.public.t", 11, `r plain.public.t 10 {"id":10} partial=false {"id":10,"name":"ten"`},
		{"plain.public.wide", 0, "u plain.public.wide " + wide},
		{"schema.public.wide", 0, "u schema.public.wide " + wide},
		{"schema.public.deckey", 0, `c schema.public.deckey 1.50 {"id":1.50} partial=false {"id":1.50,"v":"x"}`},
		{"plain.public.nokey", 0, "the change has no key; give table public.nokey a primary key"},
		{"plain.public.swap", 10, "table public.swap was truncated"},
	} {
		Contains(t, describe(CapturedChanges(t, captured, c.topic)[c.index]), c.want)
	}
	others := 0
	for _, r := range CapturedChanges(t, captured) {
		if !strings.Contains(r.Topic, ".public.") {
			Equal(t, describe(r), cdc.ErrNoChange.Error())
			others++
		}
	}
	Equal(t, others, 2*(1+2+1))
}

func update(after string) []byte {
	return []byte(`{"op":"u","after":` + after + `,"source":{"name":"n","schema":"s","table":"t","lsn":"5","ts_ms":7}}`)
}

func TestBadEventsNameTheirFault(t *testing.T) {
	t.Parallel()
	good := string(update(`{"id":1}`))
	for value, want := range map[string]string{
		`[]`:                        "not a change event",
		`{"id":1,"ts_ms":5}`:        "ExtractNewRecordState",
		`{"id":1,"status":"BEGIN"}`: "ExtractNewRecordState",
		`{"op":"u","op":"d"}`:       `"op" twice`,
		string(update(`null`)):      "after is not a row",
		string(update(`{"n":{"scale":1,"value":"!"}}`)):               `column "n" is not a decimal`,
		strings.Replace(good, `"u"`, `"x"`, 1):                        `unknown op "x"`,
		strings.Replace(good, `"5"`, `null`, 1):                       "no lsn",
		strings.Replace(good, `"5"`, `9223372036854775807`, 1):        "no lsn",
		strings.Replace(good, `:7`, `:-7`, 1):                         "no ts_us",
		strings.Replace(good, `"table":"t"`, `"table":null`, 1):       "names no table",
		strings.Replace(good, `"name":"n"`, `"connector":"mysql"`, 1): `"mysql" connector`,
	} {
		Contains(t, describe(event.Record{Key: []byte(`{"id":1}`), Value: []byte(value)}), want)
	}
	Contains(t, describe(event.Record{Key: []byte("Struct{id=1}"), Value: []byte(good)}), "key.converter")
}

func TestDifferentRowsNeverShareAName(t *testing.T) {
	t.Parallel()
	seen := map[string]string{}
	for _, key := range []string{
		`{"a":"x/y","b":"z"}`, `{"a":"x","b":"y/z"}`, `{"a":"x","b":null}`, `{"a":"x","b":"null"}`, `{"a":"x","b":""}`,
		`{"a":""}`, `{"a":" "}`, `{"a":"\n"}`, `{"a":"` + strings.Repeat("x", 600) + `"}`, `{"a":9007199254740993}`, `{"a":9007199254740992}`,
	} {
		for _, table := range []string{`"s","table":"t"`, `"s.t","table":"u"`, `"s","table":"t.u"`, `"s","table":"` + strings.Repeat("t", 130) + `"`} {
			c, err := reader.Read([]byte(key), []byte(strings.Replace(string(update(key)), `"s","table":"t"`, table, 1)))
			Must(t, err)
			name := event.Key{RequestID: c.RequestID, Operation: c.Source}
			Must(t, name.Validate())
			Equal(t, seen[name.String()], "")
			seen[name.String()] = key + table
		}
	}
}

func TestDecimalsAreExact(t *testing.T) {
	t.Parallel()
	for encoded, want := range map[string]string{
		`{"scale":0,"value":"AA=="}`: "0", `{"scale":2,"value":"AA=="}`: "0.00", `{"scale":0,"value":"gA=="}`: "-128", `{"scale":3,"value":"AIA="}`: "0.128",
		`{"scale":-2,"value":"BQ=="}`: "500", `{"scale":16383,"value":"BQ=="}`: "5e-16383", `{"scale":1,"value":"AQAAAAAAAAAA"}`: "1844674407370955161.6",
		`[{"scale":1,"value":"/w=="},null]`: "[-0.1,null]", `{"scale":"1","value":"an hstore"}`: `{"scale":"1","value":"an hstore"}`,
	} {
		c, err := reader.Read([]byte(`{"id":1}`), update(`{"n":`+encoded+`}`))
		Must(t, err)
		Equal(t, string(c.Row), `{"n":`+want+`}`)
	}
	const schema = `{"fields":[{"field":"after","fields":[{"field":"n","items":{"name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2"}}}]}]}`
	c, err := reader.Read([]byte(`{"id":1}`), fmt.Appendf(nil, `{"schema":%s,"payload":%s}`, schema, update(`{"n":["BOI=",null,1.5]}`)))
	Must(t, err)
	Equal(t, string(c.Row), `{"n":[12.50,null,1.5]}`)
}

func TestAnotherPlaceholder(t *testing.T) {
	t.Parallel()
	const row = `{"text":"<gone>","escaped":"\u003cgone>","bytea":"PGdvbmU+","url":"PGdvbmU-","hex":"3c676f6e653e","ints":[60, 103,111,110,101,62],` +
		`"map":{"<gone>":"<gone>"},"kept":"__debezium_unavailable_value","two":["<gone>","<gone>"]}`
	for _, setting := range []string{"<gone>", "hex:3c676f6e653e"} {
		own, err := cdc.NewReader(setting)
		Must(t, err)
		c, err := own.Read([]byte(`{"id":1}`), update(row))
		Must(t, err)
		Equal(t, string(c.Row), `{"kept":"__debezium_unavailable_value","two":["<gone>","<gone>"]}`)
		c, err = own.Read([]byte(`{"id":1}`), []byte(strings.Replace(string(update(row)), `"u"`, `"r"`, 1)))
		Must(t, err)
		Equal(t, string(c.Row), row)
	}
	_, err := cdc.NewReader("hex:3")
	Fails(t, err, "unavailable_value")
}

func FuzzRead(f *testing.F) {
	for _, r := range CapturedChanges(f, captured) {
		if r.Size() < 4000 {
			f.Add(r.Key, r.Value)
		}
	}
	f.Add([]byte(`{"id":{"scale":-1,"value":"gA=="}}`), update(`{"n":[{"scale":300,"value":"BQ=="}]}`))
	f.Fuzz(func(t *testing.T, key, value []byte) {
		c, err := reader.Read(key, value)
		if c.RequestID != "" {
			Must(t, event.Key{RequestID: c.RequestID, Operation: "any"}.Validate())
		}
		if err != nil {
			Equal(t, errors.Is(err, cdc.ErrNoChange) && c.RequestID != "", false)
			return
		}
		Must(t, event.Key{RequestID: c.RequestID, Revision: c.LSN, Operation: c.Source}.Validate())
		if !json.Valid(c.Row) || !json.Valid(c.Key) || (c.Op == cdc.Delete) != (string(c.Row) == "null") || c.At < 0 {
			t.Fatalf("%+v", c)
		}
	})
}
