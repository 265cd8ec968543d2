package cli_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/onceward/onceward/internal/rig/captured"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// produceCaptured sends the values of those names. key names a captured key, unless it is "".
func (s *site) produceCaptured(key string, values ...string) {
	for _, name := range values {
		from := captured.Record(name)
		record := &kgo.Record{Topic: s.topic, Key: []byte("plain"), Value: from.Value}
		if key != "" {
			record.Key, from.Headers = captured.Record(key).Key, append(captured.Record(key).Headers, from.Headers...)
		}
		for _, header := range from.Headers {
			record.Headers = append(record.Headers, kgo.RecordHeader{Key: header.Name, Value: header.Value})
		}
		s.Produce(record)
	}
}

func registryIsDown(w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(http.StatusServiceUnavailable)
}

func TestTheRegistryExampleInTheDocsWaitsOutAnOutage(t *testing.T) {
	t.Parallel()
	registry := captured.Serve(t)
	broker, _ := FakeBroker(t)
	s := &site{DB: Database(t, "CREATE TABLE invoices (id text, price numeric)"), Kafka: broker, t: t, topic: "orders"}
	example := strings.Replace(blocksIn(fileText(t, "../docs/schemas.md"), "yaml")[0], "${REGISTRY_URL}", registry.URL+"\n  username: me\n  password: hunter2", 1)
	s.config = WriteFile(t, fmt.Sprintf("database_url: %q\nkafka: {brokers: %q}\n%s", s.URL, strings.Join(s.Brokers, ","), example))
	s.CreateTopic(s.topic, 1)
	s.produceCaptured("", "avro order", "avro order in header", "avro reordered", "avro unset note", "avro rescaled", "avro other cents")
	s.ProduceValues(s.topic, 0, "\x00\x00\x00\x00\x01\xff")

	registry.Instead(registryIsDown)
	running, logged := s.background("consume", "--listen", "127.0.0.1:0")
	get := monitor(t, logged)
	logged.Await(t, "waiting for schema 1 from the schema registry")
	Eventually(t, "the probe fails", func() bool { return strings.HasPrefix(get("/readyz"), "503") })
	Equal(t, s.Count("onceward.deliveries"), 0)
	replayed := s.run("", "replay")
	Contains(t, fmt.Sprintf("exit %d: %s%s", replayed.code, replayed.stdout, replayed.stderr), "exit 1: No record was replayed", "503 Service Unavailable")

	registry.Instead(nil)
	Eventually(t, "all is read", func() bool { return s.Count("onceward.deliveries") == 7 && get("/readyz") == "200 ok\n" })
	Must(t, running.Stop())
	Equal(t, logged.Count("hunter2"), 0)
	Equal(t, s.Strings("SELECT id || ' ' || price FROM invoices"), []string{"O-1 12.50"})
	Equal(t, s.replay().Counts, map[string]int{"DUPLICATE_SKIPPED": 5, "IDENTITY_CONFLICT": 1, "INVALID": 1})

	invalid := s.Strings("SELECT id::text FROM onceward.reviews WHERE kind = 'invalid'")[0]
	registry.Instead(registryIsDown)
	Contains(t, s.run("", "review", "retry", invalid).stderr, "503 Service Unavailable")
	Equal(t, s.Count("onceward.reviews WHERE closed_at IS NULL"), 2)
	verified := s.run("", "verify")
	Contains(t, fmt.Sprintf("exit %d: %s", verified.code, verified.stdout), "exit 1: Not checked: the rest of the records", "503 Service Unavailable")
	s.ok("review", "retry", invalid, "--payload", WriteFile(t, `{"id": "O-2", "price": 1.5}`), "--note", "mended")
	Equal(t, s.Strings("SELECT price::text FROM invoices WHERE id = 'O-2'"), []string{"1.5"})
}

func TestARegistrysKeysAndTypesServeIdentity(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", `decode: schema_registry
identity: {request_id: ["key:tenant", "key:id"], revision: none, operation: type, type: "field:@type"}
handler: {type: sql, statement: "INSERT INTO seen VALUES (@key || ' ' || (@payload::jsonb ->> 'cents'))"}`)
	s.config = WriteFile(t, fileText(t, s.config)+"\nschema_registry: {url: '"+captured.Serve(t).URL+"'}")
	s.Do("CREATE TABLE seen (line text)")
	s.produceCaptured("avro key", "avro order", "avro refund", "protobuf unset note")
	s.produceCaptured("avro evolved key", "avro wider")
	s.produceCaptured("json key", "json order")
	Equal(t, s.fields("counts", "consume", "--drain"), []string{`{"DUPLICATE_SKIPPED":1,"NEW":4}`})
	Equal(t, s.Strings(`SELECT line FROM seen ORDER BY line COLLATE "C"`),
		[]string{"t/70|0|Order 18446744073709551617", "t/70|0|next.Order 4200", "t/70|0|shop.Order 4200", "t/70|0|shop.Refund 4200"})
}

func TestAnAvroChangeEventReachesAMirror(t *testing.T) {
	t.Parallel()
	broker, _ := FakeBroker(t)
	s := &site{DB: Database(t, "CREATE TABLE seen (line text)"), Kafka: broker, t: t, topic: broker.Topic(1)}
	s.config = WriteFile(t, fmt.Sprintf(`
database_url: %q
kafka: {brokers: %q}
schema_registry: {url: %q}
consumers:
  - name: items
    topics: [%s]
    decode: schema_registry
    envelope: debezium_cdc
    handler: {type: sql, statement: "INSERT INTO seen VALUES (@key || ' ' || @payload)"}`, s.URL, s.Brokers[0], captured.Serve(t).URL, s.topic))
	s.produceCaptured("avro change key", "avro change", "avro change")
	Equal(t, s.fields("counts", "consume", "--drain"), []string{`{"DUPLICATE_SKIPPED":1,"NEW":1}`})
	Equal(t, s.Strings("SELECT line FROM seen"), []string{`t/7|100|items {"id":7,"note":null,"price":12.50,"ratio":-0.123,"seen":1772368245123}`})
}

func TestABadRegistrySettingIsNamed(t *testing.T) {
	t.Parallel()
	const consumer = "consumers: [{name: desk, topics: [t], handler: reviewqueue, decode: %s}]"
	for file, want := range map[string]string{
		fmt.Sprintf(consumer, "avro"):                                       `line 1: consumer desk: decode must be schema_registry, not "avro"`,
		fmt.Sprintf(consumer, "schema_registry"):                            "add `schema_registry: {url: ...}`",
		"schema_registry:":                                                  "needs a url",
		"schema_registry: {url: 'http://r.example', tls: true}":             "line 1: the schema registry has tls settings",
		"schema_registry: {url: 'https://r.example', tls: false}":           "tls is false",
		"schema_registry: {url: 'https://r.example', tls: {ca_file: gone}}": "schema_registry.tls: open gone",
	} {
		run(t, "", "status", "--config", WriteFile(t, file)).fails(t, 2, want)
	}
}
