package format_test

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"math/big"
	"runtime"
	"strings"
	"testing"

	"github.com/twmb/avro"
	"google.golang.org/protobuf/encoding/protowire"
	"pgregory.net/rapid"

	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/schemaregistry/internal/format"
)

func long(n int64) string { return string(binary.AppendVarint(nil, n)) }

func sized(s string) string { return long(int64(len(s))) + s }

// field is one of Protobuf's that has a length.
func field(number protowire.Number, content string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), content))
}

type example struct{ kind, schema, data, want string }

func (e example) run() string {
	schema, err := format.Compile(e.kind, e.schema, nil)
	if err != nil {
		return "schema: " + err.Error()
	}
	json, err := schema.Decode([]byte(e.data), format.Options{})
	if err != nil {
		return err.Error()
	}
	return string(json)
}

const (
	proto3 = `syntax = "proto3"; `
	tree   = proto3 + `message T { repeated T kids = 1; repeated int32 ns = 2; string s = 3; map<string, int32> m = 4; }`
	// The entry of the map is nested message 0 in the descriptor, and is not in the text.
	mapFirst = proto3 + `message M { map<string, int32> m = 1; message A { int32 a = 1; } message B { int32 b = 1; } }`
)

var examples = []example{
	{"AVRO", `"null"`, "", `null`},
	{"AVRO", `["null", "string"]`, long(1) + sized("a"), `"a"`},
	{"AVRO", `["null", "string"]`, long(2), "it names a union's branch that its schema does not have"},
	{"AVRO", `{"type": "enum", "name": "E", "symbols": ["A"]}`, long(-1), "it names an enum's symbol that its schema does not have"},
	{"AVRO", `"boolean"`, "\x02", "a boolean is neither 0 nor 1"},
	{"AVRO", `"int"`, long(1 << 31), "an int has more than 32 bits"},
	{"AVRO", `"long"`, strings.Repeat("\xff", 10) + "\x01", "a long has more than 64 bits"},
	{"AVRO", `"string"`, sized("\xff"), "a string is not UTF-8"},
	{"AVRO", `{"type": "array", "items": "int"}`, long(-2) + sized(long(1)+long(2)) + long(1) + long(3) + long(0), `[1,2,3]`},
	{"AVRO", `{"type": "map", "values": "null"}`, long(2) + sized("a") + sized("a") + long(0), "a map has the same key twice"},
	{"AVRO", `[{"type": "map", "values": "int"}, {"type": "record", "name": "R", "fields": []}]`, long(1), `{"@type":"R"}`},
	{"AVRO", `{"type": "record", "name": "my-record", "fields": [{"name": "a-b", "type": "int", "default": "wrong"}]}`, long(1), `{"a-b":1}`},
	{"AVRO", `{"type": "record", "name": "R", "fields": [{"name": "default", "type": {"type": "enum", "name": "E", "symbols": ["scale"]}}]}`, long(0), `{"default":"scale"}`},
	{"AVRO", `{"type": "record", "name": "R", "fields": [{"name": "a", "type": "int", "aliases": ["a", "b"]}, {"name": "b", "type": "int"}]}`, long(1) + long(2), `{"a":1,"b":2}`},
	{"AVRO", `{"type": "long", "logicalType": "timestamp-nanos"}`, long(-1), `"1969-12-31T23:59:59.999999999Z"`},
	{"AVRO", `{"type": "long", "logicalType": "timestamp-millis"}`, long(math.MaxInt64), `"292278994-08-17T07:12:55.807Z"`},
	{"AVRO", `{"type": "long", "logicalType": "age-millis"}`, long(5), `5`},
	{"AVRO", `{"type": "int", "logicalType": "time-millis"}`, long(86_400_000), `"24:00:00"`},
	{"AVRO", `{"type": "int", "logicalType": "time-millis"}`, long(86_400_001), "a time of day is not within a day"},
	{"AVRO", `{"type": "fixed", "name": "U", "size": 16, "logicalType": "uuid"}`, strings.Repeat("\x11", 16), `"11111111-1111-1111-1111-111111111111"`},
	{"AVRO", `{"type": "fixed", "name": "D", "size": 12, "logicalType": "duration"}`, "\x01\x00\x00\x00\x02\x00\x00\x00\x03\x00\x00\x00", `{"days":2,"milliseconds":3,"months":1}`},
	{"AVRO", `[{"type": "bytes", "logicalType": "big-decimal"}]`, long(0) + sized(sized("\x80")+long(1)), `-12.8`},
	{"AVRO", `[{"type": "bytes", "logicalType": "big-decimal"}]`, long(0) + sized(sized("\x01")+long(math.MaxInt32)), `1e-2147483647`},
	{"AVRO", `[{"type": "bytes", "logicalType": "big-decimal"}]`, long(0) + sized(sized("\x01")), "a big-decimal is malformed"},
	{"AVRO", `{"type": "bytes", "logicalType": "decimal", "precision": 1, "scale": -2}`, "\x05", `500`},
	{"AVRO", `{"type": "bytes", "logicalType": "decimal", "scale": 1.5}`, "\x05", "schema: the scale of a decimal is not a whole number"},
	{"AVRO", `"int"}, {"name": "x", "type": "string"`, long(0), "schema: text follows its end"},

	{"PROTOBUF", tree, "\x00", `{"kids":[],"m":{},"ns":[],"s":""}`},
	{"PROTOBUF", tree, "\x00\x10\x01" + field(2, "\x02\x03"), `{"kids":[],"m":{},"ns":[1,2,3],"s":""}`},
	{"PROTOBUF", tree, "\x00" + field(1, field(9, "")), "it has a field 9, which T does not"},
	{"PROTOBUF", tree, "\x00" + field(4, field(3, "")), "it has a field 3, which T.MEntry does not"},
	{"PROTOBUF", tree, "\x00\x18\x01", "T.s is not written as its type is"},
	{"PROTOBUF", tree, "", "its message indexes are malformed"},
	{"PROTOBUF", tree, long(1) + long(1), "its schema has no message at the indexes [1]"},
	{"PROTOBUF", tree, long(1) + long(-1), "its schema has no message at the indexes [-1]"},
	{"PROTOBUF", mapFirst, long(2) + long(0) + long(0), `{"a":0}`},
	{"PROTOBUF", mapFirst, long(2) + long(0) + long(2), `{"b":0}`},
	{"PROTOBUF", mapFirst, long(2) + long(0) + long(1), "its indexes name M.A or M.B, since clients differ on whether a map counts as a message"},
	{"PROTOBUF", proto3 + `message M { repeated MEntry m = 1; message MEntry { option map_entry = true; string key = 1; int32 value = 2; } }`, "\x00" + field(1, field(1, "k")), `{"m":{"k":0}}`},
	{"PROTOBUF", `syntax = "proto2"; message M { optional int32 a = 1 [default = 5]; optional int32 b = 2; optional group G = 3 { optional bool c = 1; } }`, "\x00\x1b\x08\x01\x1c", `{"a":5,"g":{"c":true}}`},
	{"PROTOBUF", `syntax = "proto2"; message M { optional string s = 1; }`, "\x00" + field(1, "\xff"), "a string is not UTF-8"},
	{"PROTOBUF", `edition = "2023"; message M { int32 a = 1; int32 b = 2 [features.field_presence = IMPLICIT]; }`, "\x00", `{"b":0}`},
	{"PROTOBUF", proto3 + `import "google/protobuf/timestamp.proto"; message M { google.protobuf.Timestamp at = 1; }`, "\x00" + field(1, "\x10\x80\x94\xeb\xdc\x03"), "a Timestamp is out of range"},
	{"PROTOBUF", proto3 + `import "google/protobuf/duration.proto"; message M { google.protobuf.Duration d = 1; }`, "\x00" + field(1, "\x08\x64"), `{"d":"100s"}`},
	{"PROTOBUF", proto3 + `package google.protobuf; message Timestamp { string s = 1; }`, "\x00", `{"s":""}`},
	{"PROTOBUF", proto3 + `message E { R before = 1; R after = 2; R source = 3; string op = 4; message R { VariableScaleDecimal n = 1; } message VariableScaleDecimal { int32 scale = 1; bytes value = 2; } }`,
		"\x00" + field(2, field(1, "\x08\x01"+field(2, "\x0f"))) + field(3, ""), `{"after":{"n":1.5},"before":null,"op":"","source":{"n":null}}`},
	{"PROTOBUF", proto3 + `message VariableScaleDecimal { int32 scale = 1; bytes value = 2; string unit = 3; }`, "\x00", `{"scale":0,"unit":"","value":""}`},

	{"JSON", `true`, `{"b": 1.0, "a": 2}`, `{"b": 1.0, "a": 2}`},
	{"JSON", `true`, `{} {}`, "it is not JSON"},
}

func TestEachTypeIsWrittenOrRefused(t *testing.T) {
	t.Parallel()
	for _, e := range examples {
		if got := e.run(); got != e.want {
			t.Errorf("%s with %q:\n got %s\nwant %s", e.schema, e.data, got, e.want)
		}
	}
}

// It is not parallel, since it reads what the whole process allocates.
func TestHostileBytesAreRefusedInBoundedMemory(t *testing.T) {
	const nulls = `{"type": "array", "items": "null"}`
	deep := ""
	for range 200 {
		deep = field(1, deep)
	}
	for _, e := range []example{
		{"AVRO", `"string"`, long(1 << 60), "it ends in the middle of a value"},
		{"AVRO", `"string"`, long(-1), "it ends in the middle of a value"},
		{"AVRO", nulls, long(1 << 60), "it has too many values"},
		{"AVRO", nulls, long(3e6) + long(0), "its JSON would be over 263424 bytes"},
		{"AVRO", nulls, long(math.MinInt64), "it has too many values"},
		{"AVRO", `{"type": "array", "items": {"type": "record", "name": "R", "fields": [{"name": "a", "type": "null"}, {"name": "b", "type": "null"}, {"name": "c", "type": "null"}]}}`, long(3e6) + long(0), "it has too many values"},
		{"AVRO", `{"type": "array", "items": {"type": "enum", "name": "E", "symbols": ["` + strings.Repeat("A", 9999) + `"]}}`, long(1e5) + strings.Repeat("\x00", 1e5+1), "its JSON would be over 16777216 bytes"},
		{"AVRO", `{"type": "record", "name": "R", "fields": [{"name": "r", "type": ["null", "R"]}]}`, strings.Repeat("\x02", 1<<20), "it is nested more than 100 deep"},
		{"AVRO", `{"type": "bytes", "logicalType": "decimal"}`, strings.Repeat("\x7f", 1<<20), "a decimal has over 65536 bytes"},
		{"PROTOBUF", tree, long(1 << 60), "its message indexes are malformed"},
		{"PROTOBUF", tree, "\x00\x0a\xff\xff\xff\xff\x0f", "it ends in the middle of a value"},
		{"PROTOBUF", tree, "\x00" + deep, "it is nested more than 100 deep"},
		{"PROTOBUF", tree, "\x00" + strings.Repeat(field(1, ""), 1<<20), "it has too many values"},
		{"PROTOBUF", tree, "\x00" + field(2, strings.Repeat("\x01", 4<<20)), "it has too many values"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		Equal(t, e.run(), e.want)
		runtime.ReadMemStats(&after)
		// This counts each buffer that the output has outgrown too.
		if used := after.TotalAlloc - before.TotalAlloc; used > 128<<20 {
			t.Errorf("%.80s took %d bytes", e.schema, used)
		}
	}
}

func TestADecimalIsExactAndAKeysHasOneSpelling(t *testing.T) {
	t.Parallel()
	schema, err := format.Compile("AVRO", `[{"type": "bytes", "logicalType": "big-decimal"}]`, nil)
	Must(t, err)
	Property(t, func(t *rapid.T) {
		write := func(unscaled *big.Int, scale int64, key bool) string {
			twos := new(big.Int).Mod(unscaled, new(big.Int).Lsh(big.NewInt(1), 8*60)).FillBytes(make([]byte, 60))
			out, err := schema.Decode([]byte(long(0)+sized(sized(string(twos))+long(scale))), format.Options{Key: key})
			Must(t, err)
			return string(out)
		}
		power := func(n int64) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(n), nil) }
		unscaled, scale, zeros := big.NewInt(rapid.Int64().Draw(t, "unscaled")), rapid.Int64Range(-70, 70).Draw(t, "scale"), rapid.Int64Range(0, 60).Draw(t, "zeros")
		want := new(big.Rat).SetFrac(new(big.Int).Mul(unscaled, power(70-scale)), power(70))
		padded := new(big.Int).Mul(unscaled, power(zeros))
		for _, text := range []string{write(padded, scale+zeros, false), write(unscaled, scale, true)} {
			got, _ := new(big.Rat).SetString(text)
			Equal(t, got.String(), want.String())
		}
		Equal(t, write(padded, scale+zeros, true), write(unscaled, scale, true))
	})
}

func seed(f *testing.F, kind string) {
	for _, e := range examples {
		if e.kind == kind {
			f.Add(e.schema, []byte(e.data))
		}
	}
}

// decodes fails unless the schema gives the same JSON, or the same error, each time.
func decodes(t *testing.T, kind, schema string, data []byte) bool {
	e := example{kind: kind, schema: schema, data: string(data)}
	got := e.run()
	if strings.HasPrefix(got, "schema: ") {
		return false
	}
	Equal(t, e.run(), got)
	if strings.Contains(got, "jsontext:") && !json.Valid([]byte(got)) {
		t.Fatalf("it wrote what is not JSON: %s", got)
	}
	return json.Valid([]byte(got))
}

// FuzzAvro has a library's decoder confirm where each accepted record ends.
func FuzzAvro(f *testing.F) {
	seed(f, "AVRO")
	f.Fuzz(func(t *testing.T, schema string, data []byte) {
		other, err := avro.Parse(schema)
		if !decodes(t, "AVRO", schema, data) || err != nil || other.Root().Type == "bytes" {
			return
		}
		var value any
		if rest, err := other.Decode(data, &value); err == nil && len(rest) > 0 {
			t.Fatalf("the library leaves %d bytes", len(rest))
		}
	})
}

func FuzzProtobuf(f *testing.F) {
	seed(f, "PROTOBUF")
	f.Fuzz(func(t *testing.T, schema string, data []byte) { decodes(t, "PROTOBUF", schema, data) })
}
