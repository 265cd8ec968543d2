package cli_test

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/onceward/onceward/internal/rig/captured"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// newRegistrySite has a consumer that decodes, and stores each key.
func newRegistrySite(t *testing.T, settings string) (*site, *captured.Registry) {
	registry := captured.Serve(t)
	broker, _ := FakeBroker(t)
	s := &site{DB: Database(t, "CREATE TABLE seen (key text)"), Kafka: broker, t: t, topic: broker.Topic(1)}
	s.config = WriteFile(t, fmt.Sprintf(`
database_url: %q
kafka: {brokers: %q}
schema_registry: {url: %q}
consumers:
  - {name: c, topics: [%s], decode: schema_registry, handler: {type: sql, statement: "INSERT INTO seen VALUES (@key)"}, %s}`,
		s.URL, s.Brokers[0], registry.URL, s.topic, settings))
	return s, registry
}

func schemaIn(header string, id byte) []kgo.RecordHeader {
	return []kgo.RecordHeader{{Key: header, Value: []byte{0, 0, 0, 0, id}}}
}

func TestAKeyIsTheSameWhereverItsSchemaIsNamed(t *testing.T) {
	t.Parallel()
	s, registry := newRegistrySite(t, `identity: {request_id: record_key, revision: none, operation: "field:@type"}`)
	registry.Set("/schemas/ids/200", captured.Answer{Type: "JSON", Schema: `{"type": "string"}`})
	value := captured.Record("avro order").Value
	s.Produce(&kgo.Record{Topic: s.topic, Value: value, Key: []byte("\x00\x00\x00\x00\xc8\"O-1\"")})
	s.Produce(&kgo.Record{Topic: s.topic, Value: value, Key: []byte(`"O-1"`), Headers: schemaIn("__key_schema_id", 200)})
	Equal(t, s.fields("counts", "consume", "--drain"), []string{`{"DUPLICATE_SKIPPED":1,"NEW":1}`})
	Equal(t, s.Strings("SELECT key FROM seen"), []string{"O-1|0|shop.Order"})
}

func TestAProtobufValueIsTheSameOnceItsSchemaHasGainedAField(t *testing.T) {
	t.Parallel()
	s, registry := newRegistrySite(t, `identity: {request_id: "field:order_id", revision: none}, operation: bill`)
	for i, fields := range []string{
		"int64 cents = 2; bool paid = 3;",
		"int64 cents = 2; bool paid = 3; int64 tip = 9; repeated string tags = 10; string note = 11;",
		"int64 cents = 2;",
		"int64 refund = 2; bool paid = 3;",
		"sint64 cents = 2; bool paid = 3; int64 tip = 9;",
		"int64 run_id = 2; bool paid = 3;",
	} {
		registry.Set(fmt.Sprint("/schemas/ids/", 200+i), captured.Answer{Type: "PROTOBUF", Schema: `syntax = "proto3"; message Order { string order_id = 1; ` + fields + `}`})
	}
	message := string(captured.Record("protobuf order").Value[5:])
	for _, end := range []string{"\xc8" + message, "\xc9" + message, "\xca" + message, "\xc9" + message + "\x48\x05", "\xcb" + message, "\xcc" + message, "\xcd" + message} {
		s.ProduceValues(s.topic, 0, "\x00\x00\x00\x00"+end)
	}
	s.ok("consume", "--drain")
	const same, other = "DUPLICATE_SKIPPED", "IDENTITY_CONFLICT"
	Equal(t, s.Strings("SELECT disposition::text FROM onceward.deliveries ORDER BY record_offset"), []string{"NEW", same, same, other, other, other, other})
}

func TestTheSameBytesUnderAnotherSchemaInTheHeaderAreCompared(t *testing.T) {
	t.Parallel()
	s, registry := newRegistrySite(t, `identity: {request_id: "field:id", revision: none}, operation: bill`)
	const schema = `{"type": "record", "name": "R", "doc": "%d", "fields": [{"name": "id", "type": "int"}, {"name": %q, "type": "int"}]}`
	for i, name := range []string{"cents", "cents", "euros"} {
		registry.Set(fmt.Sprint("/schemas/ids/", 200+i), captured.Answer{Schema: fmt.Sprintf(schema, i, name)})
		s.Produce(&kgo.Record{Topic: s.topic, Value: []byte{2, 10}, Headers: schemaIn("__value_schema_id", byte(200+i))})
	}
	s.Produce(&kgo.Record{Topic: s.topic, Value: []byte{4, 10}, Headers: []kgo.RecordHeader{{Key: "__value_schema_id", Value: []byte("7")}}})
	Equal(t, s.fields("counts", "consume", "--drain"), []string{`{"DUPLICATE_SKIPPED":1,"IDENTITY_CONFLICT":1,"INVALID":1,"NEW":1}`})

	// The header is about the bytes that a correction replaces.
	invalid := s.Strings("SELECT id::text FROM onceward.reviews WHERE kind = 'invalid'")[0]
	s.ok("review", "retry", invalid, "--payload", WriteFile(t, `{"id": 2, "cents": 5}`), "--note", "mended")
	Equal(t, s.Strings("SELECT key FROM seen ORDER BY key"), []string{"1|0|bill", "2|0|bill"})
}
