package schemaregistry_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/rig/captured"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/retry"
	"github.com/onceward/onceward/schemaregistry"
)

func TestMain(m *testing.M) { Main(m) }

func open(t testing.TB, cfg schemaregistry.Config) *schemaregistry.Registry {
	t.Helper()
	registry, err := schemaregistry.New(cfg)
	Must(t, err)
	registry.SetLag(time.Millisecond)
	return registry
}

func serve(t testing.TB) (*schemaregistry.Registry, *captured.Registry) {
	server := captured.Serve(t)
	return open(t, schemaregistry.Config{URL: server.URL}), server
}

func framed(id uint32, data string) event.Record {
	return event.Record{Value: append(binary.BigEndian.AppendUint32([]byte{0}, id), data...)}
}

// outcome is the JSON, or what the engine would make of the error.
func outcome(json []byte, err error) string {
	switch {
	case err == nil:
		return string(json)
	case retry.Classify(err).Class == retry.ClassTransient:
		return "WAIT " + err.Error()
	}
	return "INVALID " + err.Error()
}

func TestWhatConfluentsSerializersWroteIsRead(t *testing.T) {
	t.Parallel()
	const order = `{"at":"2026-03-01T12:30:45.123Z","cents":4200,"id":"O-1","price":12.50}`
	want := map[string]string{
		"avro order": order, "avro order in header": order,
		"avro kinds": `{"before_1970":"1969-12-31T23:59:59.999Z","big":9007199254740993,"blob":"AP8=","clock":"23:59:58.000001","day":"1969-12-31",` +
			`"doubles":[1e+300,"NaN","Infinity","-Infinity"],"exact":-123456789012345678901234567890.123456789,"fixed_decimal":-0.05,"flag":true,` +
			`"least":-9223372036854775808,"local":"2026-03-01T12:00:00.000005","single":0.1,"state":"PAID","tags":{"a":null,"b":1},"text":"é \"\n",` +
			`"uuid":"00000000-0000-0000-0000-000000000001"}`,
		"avro deposit":     `{"move":{"@type":"bank.Deposit","cents":5}}`,
		"avro list":        `{"n":1,"next":{"n":2}}`,
		"avro references":  `{"line":{"price":{"amount":1.00}}}`,
		"avro bytes":       `"YWJj"`,
		"avro change":      `{"after":{"id":7,"note":null,"price":12.50,"ratio":-0.123,"seen":1772368245123},"before":null,"op":"c","source":{"lsn":100,"table":"items","ts_ms":1}}`,
		"avro change key":  `{"tenant":"t","id":7}`,
		"avro string key":  `"O-1"`,
		"avro key":         `{"id":70,"tenant":"t"}`,
		"avro evolved key": `{"id":70,"tenant":"t"}`,

		"protobuf order":            `{"cents":4200,"order_id":"O-1","paid":false}`,
		"protobuf nested":           `{"n":-3}`,
		"protobuf nested in header": `{"n":-3}`,
		"protobuf key":              `{"n":9}`,
		"protobuf kinds": `{"at":"2026-03-01T12:30:45.123Z","big":9007199254740993,"blob":"AP8=","doubles":[0.1,"NaN","-Infinity"],` +
			`"exact":-100000000000000000000000000.0001,"free":{"a":"x","b":[1,null]},"lines":[{"price":{"currency_code":"EUR","nanos":0,"units":12}}],` +
			`"most":18446744073709551615,"right":0,"states":["PAID",7],"tags":{"2":"two"},"took":"-0.5s","wrapped":0}`,

		"json order": `{"id":"O-1","cents":18446744073709551617}`,
		"json key":   `{"id":70,"tenant":"t"}`,
	}
	for _, descriptors := range []bool{false, true} {
		registry, server := serve(t)
		if descriptors {
			server.ServeDescriptors()
		}
		for name, json := range want {
			record, decode := captured.Record(name), registry.Decode
			if record.Key != nil {
				decode = registry.DecodeKey
			}
			Equal(t, name+": "+outcome(decode(t.Context(), record)), name+": "+json)
		}
	}
}

func TestWhichChangesOfASchemaLeaveAValueTheSame(t *testing.T) {
	t.Parallel()
	registry, _ := serve(t)
	form, err := canon.Compile(canon.Rules{})
	Must(t, err)
	for _, c := range []struct {
		first, second string
		typed, same   bool
	}{
		{"avro order", "avro reordered", false, true},
		{"avro order", "avro unset note", true, true},
		{"avro order", "avro wider", false, true},
		{"avro order", "avro rescaled", false, true},
		{"avro order", "avro empty note", false, false},
		{"avro order", "avro null against a default", false, false},
		{"avro order", "avro same digits", false, false},
		{"avro order", "avro other cents", false, false},
		{"avro order", "avro refund", false, true},
		{"avro order", "avro refund", true, false},
		{"avro deposit", "avro withdrawal", false, false},
		{"protobuf order", "protobuf unset note", false, true},
		{"protobuf order", "protobuf unset note", true, false},
		{"protobuf order", "protobuf empty note", false, false},
		{"protobuf order", "protobuf plain field", false, false},
		{"json order", "json reordered", true, true},
	} {
		decode := registry.Decode
		if c.typed {
			decode = registry.DecodeTyped
		}
		first, err := decode(t.Context(), captured.Record(c.first))
		Must(t, err)
		second, err := decode(t.Context(), captured.Record(c.second))
		Must(t, err)
		if same := form.Of(first).Digest() == form.Of(second).Digest(); same != c.same {
			t.Errorf("%+v: %s against %s", c, first, second)
		}
	}
}

func TestTheTypeIsAddedOnlyAtTheTop(t *testing.T) {
	t.Parallel()
	registry, server := serve(t)
	server.Set("/schemas/ids/900", captured.Answer{Type: "JSON", Schema: `{"title": "T"}`, References: json.RawMessage(`[{"subject": "gone", "version": 1}]`)})
	for want, record := range map[string]event.Record{
		`{"@type":"Link","n":1,"next":{"n":2}}`:                     captured.Record("avro list"),
		`{"@type":"shop.Kinds.Inner.Deep","n":-3}`:                  captured.Record("protobuf nested"),
		`{"@type":"Order","id":"O-1","cents":18446744073709551617}`: captured.Record("json order"),
		`{"@type":"T"}`:   framed(900, " { } "),
		`{"@type":"own"}`: framed(900, `{"@type":"own"}`),
		`[]`:              framed(900, `[]`),
	} {
		Equal(t, outcome(registry.DecodeTyped(t.Context(), record)), want)
	}
}

func TestWhatIsNotFramed(t *testing.T) {
	t.Parallel()
	registry, server := serve(t)
	for _, key := range []string{"O-1", `"O-1"`, "\x00\x00\x00\x2a", "\x00\x00\x00\x00\x00\x00\x00\x2a", "\x00\xff\x00\x00\x00\x00", "\x01" + strings.Repeat("k", 20)} {
		Equal(t, outcome(registry.DecodeKey(t.Context(), event.Record{Key: []byte(key), Headers: captured.Record("avro order in header").Headers})), key)
	}
	for _, value := range []string{"", "text", "17", `{"a":`, "\x00\x00\x00", "\x00\x80\x00\x00\x00\x00"} {
		Contains(t, outcome(registry.Decode(t.Context(), event.Record{Value: []byte(value)})), "INVALID it is not framed")
	}
	Equal(t, outcome(registry.Decode(t.Context(), event.Record{Value: []byte(`{"a": 1}`), Headers: event.Headers{{Name: "__value_schema_id", Value: []byte("7")}}})),
		"INVALID the header __value_schema_id names no schema")
	Equal(t, server.Requests(), nil)

	for _, name := range []string{"avro order", "avro order in header", "protobuf nested in header"} {
		corrected := captured.Record(name)
		corrected.Value = []byte(`{"cents": 1}`)
		Equal(t, outcome(registry.Decode(t.Context(), corrected)), `{"cents": 1}`)
	}
}

func TestARecordWithAByteTooManyOrTooFewIsInvalid(t *testing.T) {
	t.Parallel()
	registry, _ := serve(t)
	for _, name := range []string{"avro order", "avro kinds", "avro order in header", "protobuf order", "protobuf kinds", "json order"} {
		record := captured.Record(name)
		whole := record.Value
		for _, record.Value = range [][]byte{append(slices.Clone(whole), 0), whole[:len(whole)-1]} {
			Contains(t, outcome(registry.Decode(t.Context(), record)), "INVALID it does not fit schema ")
		}
	}
}

func TestReferencesInACycleEnd(t *testing.T) {
	t.Parallel()
	registry, server := serve(t)
	to := func(name string) json.RawMessage {
		return fmt.Appendf(nil, `[{"name": %q, "subject": %[1]q, "version": 1}]`, name)
	}
	cycle := func(id, kind, a, textA, b, textB string) {
		server.Set("/schemas/ids/"+id, captured.Answer{Type: kind, Schema: textA, References: to(b)})
		server.Set("/subjects/"+a+"/versions/1", captured.Answer{Type: kind, Schema: textA, References: to(b)})
		server.Set("/subjects/"+b+"/versions/1", captured.Answer{Type: kind, Schema: textB, References: to(a)})
	}
	cycle("900", "", "n.A", `{"type": "record", "name": "n.A", "fields": [{"name": "b", "type": ["null", "B"]}]}`,
		"n.B", `{"type": "record", "name": "B", "namespace": "n", "fields": [{"name": "a", "type": "A"}]}`)
	Equal(t, outcome(registry.Decode(t.Context(), framed(900, "\x02\x02\x00"))), `{"b":{"a":{"b":{"a":{}}}}}`)
	Equal(t, len(server.Requests()), 3)

	// Protobuf forbids it.
	cycle("901", "PROTOBUF", "a.proto", `syntax = "proto3"; import "b.proto"; message A {}`, "b.proto", `syntax = "proto3"; import "a.proto";`)
	Contains(t, outcome(registry.Decode(t.Context(), framed(901, "\x00"))), "INVALID schema 901 cannot be used", "cycle")
}

// The record does not say which of the two its producer took, and a guess could misread it.
func TestAvroReferencesToTwoVersionsOfATypeAreRefused(t *testing.T) {
	t.Parallel()
	registry, server := serve(t)
	const (
		record = `{"type": "record", "name": %q, "fields": [{"name": "f", "type": %q}]}`
		line   = `{"name": "Line", "subject": "line", "version": 1}`
		money  = `{"name": "Money", "subject": "money", "version": %d}`
	)
	server.Set("/subjects/money/versions/1", captured.Answer{Schema: fmt.Sprintf(record, "Money", "int")})
	server.Set("/subjects/money/versions/2", captured.Answer{Schema: fmt.Sprintf(record, "Money", "long")})
	server.Set("/subjects/line/versions/1", captured.Answer{Schema: fmt.Sprintf(record, "Line", "Money"), References: fmt.Appendf(nil, "["+money+"]", 1)})
	order := func(moneyVersion int) captured.Answer {
		return captured.Answer{Schema: fmt.Sprintf(record, "Order", "Line"), References: fmt.Appendf(nil, "["+line+","+money+"]", moneyVersion)}
	}
	server.Set("/schemas/ids/900", order(1))
	Equal(t, outcome(registry.Decode(t.Context(), framed(900, "\x02"))), `{"f":{"f":{"f":1}}}`)
	server.Set("/schemas/ids/901", order(2))
	Contains(t, outcome(registry.Decode(t.Context(), framed(901, "\x02"))), "INVALID schema 901 cannot be used", `duplicate named type "Money"`)
}

func TestASchemaThatCannotBeUsedIsNamed(t *testing.T) {
	t.Parallel()
	for want, answer := range map[string]captured.Answer{
		`INVALID schema 900 cannot be used: its rule "pii", of type "ENCRYPT"`: {Schema: `"int"`, RuleSet: []byte(`{"domainRules": [{"type": "CEL"}, {"name": "pii", "type": "ENCRYPT"}]}`)},
		`INVALID schema 900 cannot be used: its rule "all"`:                    {Schema: `"int"`, RuleSet: []byte(`{"encodingRules": [{"name": "all", "type": "ENCRYPT_PAYLOAD"}]}`)},
		`INVALID schema 900 cannot be used: its type is "XML"`:                 {Schema: `<a/>`, Type: "XML"},
		`INVALID schema 900 cannot be used: it is not JSON`:                    {Schema: `{`},
		`WAIT waiting for schema 900`:                                          {Schema: `"A"`, References: []byte(`[{"name": "A", "subject": "gone", "version": 1}]`)},
		`21`:                                                                   {Schema: `"int"`, RuleSet: []byte(`{"domainRules": [{"type": "CEL"}, {"type": "ENCRYPT", "disabled": true}]}`)},
	} {
		registry, server := serve(t)
		server.Set("/schemas/ids/900", answer)
		got := outcome(registry.Decode(t.Context(), framed(900, "\x2a")))
		Equal(t, got[:min(len(got), len(want))], want)
	}
}

func TestOnlyThisPackageLinksTheParsers(t *testing.T) {
	t.Parallel()
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "../...")
	out, err := list.Output()
	Must(t, err)
	var linking []string
	for line := range strings.Lines(string(out)) {
		pkg, _, _ := strings.Cut(strings.TrimPrefix(line, "github.com/onceward/onceward/"), " ")
		if !strings.HasPrefix(pkg, "examples/") && (strings.Contains(line, "/avro") || strings.Contains(line, "/protocompile")) {
			linking = append(linking, pkg)
		}
	}
	Equal(t, linking, []string{"cli", "cmd/onceward", "schemaregistry", "schemaregistry/internal/format"})
}

func FuzzDecode(f *testing.F) {
	registry, server := serve(f)
	for _, name := range captured.Names() {
		record := captured.Record(name)
		f.Add(append(record.Key, record.Value...), []byte(record.Headers.Get("__value_schema_id")))
		_, _ = registry.Decode(f.Context(), record)
	}
	// Each unknown id would cost a connection, so the registry asks for a rest.
	server.Instead(answering(429, "", "Retry-After", "60"))
	f.Fuzz(func(t *testing.T, data, header []byte) {
		record := event.Record{Value: data, Headers: event.Headers{{Name: "__value_schema_id", Value: header}}}
		got, err := registry.DecodeTyped(t.Context(), record)
		switch result := outcome(got, err); {
		case strings.HasPrefix(result, "WAIT"):
			Contains(t, result, "429")
		case err == nil && !json.Valid(got):
			t.Fatalf("it wrote what is not JSON: %s", got)
		default:
			Equal(t, outcome(registry.DecodeTyped(t.Context(), record)), result)
		}
	})
}
