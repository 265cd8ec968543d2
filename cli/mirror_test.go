package cli_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/onceward/onceward/internal/rig/captured"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// mirrorSite has the handler of one of the consumers in docs/mirroring.md, counted from 0.
func mirrorSite(t *testing.T, n int, settings string) *site {
	t.Helper()
	page, err := os.ReadFile("../docs/mirroring.md")
	Must(t, err)
	handler := regexp.MustCompile("(?s)\n    (handler:.*?)```").FindAllStringSubmatch(string(page), -1)[n][1]
	return newSite(t, "franz", settings+"\n"+strings.ReplaceAll(handler, "\n    ", "\n"))
}

const newestWins = "identity: {request_id: record_key, revision: offset}\ntombstones: apply"

// write gives each of n keys these values in turn, where "" is a tombstone.
func (s *site) write(partition int32, at time.Time, n int, values ...string) {
	var records []*kgo.Record
	for _, value := range values {
		for i := range n {
			r := &kgo.Record{Topic: s.topic, Partition: partition, Key: fmt.Append(nil, i), Timestamp: at}
			if value != "" {
				r.Value = []byte(value)
			}
			records = append(records, r)
		}
	}
	s.Produce(records...)
}

func TestTombstonesThroughPruningAndTopicsThatAreMadeAgain(t *testing.T) {
	t.Parallel()
	const keys = 120
	s, now := mirrorSite(t, 1, newestWins), time.Now()
	s.Do("CREATE TABLE profiles (id text PRIMARY KEY, doc jsonb)")
	counts := func(args ...string) string { return s.fields("counts", args...)[0] }
	s.write(0, now, keys, "1", "", "1", "")
	Equal(t, counts("consume", "--drain"), `{"NEW":120,"NEW_REVISION":360}`)
	s.ok("prune", "--consumer", "desk", "--older-than", "0s")
	Contains(t, s.ok("replay", "--json"), `{"DUPLICATE_SKIPPED":480}`)
	Equal(t, s.Count("profiles"), 0)

	// The offsets and the bytes are those of the first three rounds.
	s.moveTopic()
	s.write(0, now.Add(time.Second), keys, "1", "", "1")
	s.ok("restored", "--nothing-lost")
	Equal(t, counts("consume", "--drain"), `{"NEW_REVISION":360}`)
	Equal(t, s.Count("profiles"), keys)
	s.ok("verify", "--all")

	s.moveTopic()
	s.write(1, now.Add(-time.Hour), keys, "", "2")
	Equal(t, counts("consume", "--drain"), `{"INVALID":240}`)
	s.ok("review", "retry", "--consumer", "desk", "--reason", "cannot be put in order", "--note", "rebuilt")
	Equal(t, s.Count("profiles WHERE doc = '2'"), keys)
	s.write(1, now.Add(-2*time.Hour), keys, "")
	Equal(t, counts("consume", "--drain"), `{"NEW_REVISION":120}`)
	Contains(t, s.ok("replay", "--json"), `{"DUPLICATE_SKIPPED":360}`)
	Equal(t, s.Count("profiles")+s.Count("onceward.reviews WHERE kind <> 'gap' AND closed_at IS NULL"), 0)
}

func TestForwardAndWebhookPassANullPayloadOn(t *testing.T) {
	t.Parallel()
	s, destination := newSite(t, "franz", newestWins+"\nhandler: {type: forward, topic: onward}"), NewDestination(t)
	s.write(0, time.Now(), 1, `{"a":1}`, "")
	s.ok("consume", "--drain")
	Equal(t, s.Strings("SELECT concat_ws(' ', revision, convert_from(record_key, 'UTF8'), payload IS NULL) FROM onceward.outbox ORDER BY id"), []string{"0 0 f", "1 0 t"})

	s = newSite(t, "franz", newestWins+"\nhandler: {type: webhook, url: "+destination.URL+"}")
	s.write(0, time.Now(), 1, `{"a":1}`, "")
	s.ok("consume", "--drain")
	Equal(t, s.fields("outcome", "ledger", "list"), []string{"SUCCEEDED", "SUCCEEDED"})
	Equal(t, string(destination.Posts()[1].Payload), "")
}

func TestTheDocumentedStatementMirrorsCapturedChanges(t *testing.T) {
	t.Parallel()
	s := mirrorSite(t, 0, "envelope: debezium_cdc")
	s.Do("CREATE TABLE customers (id bigint PRIMARY KEY, name text, body text, price numeric, free numeric)")
	feed := func(topic string, from, to int) {
		for _, r := range CapturedChanges(t, "../testdata/debezium-changes.jsonl", topic)[from:to] {
			s.Produce(&kgo.Record{Topic: s.topic, Key: r.Key, Value: r.Value})
		}
		s.ok("consume", "--drain")
	}
	rows := func() []string {
		return s.Strings("SELECT concat_ws(' ', id, name, length(body), price, free) FROM customers ORDER BY id")
	}
	feed("schema.public.t", 0, 3)
	Equal(t, rows(), []string{"1 uno 2200 12.50 1.234", "2 two 5 -0.05"})
	feed("schema.public.t", 3, 7)
	Equal(t, len(rows()), 0)
	feed("plain.public.t", 1, 2)
	Contains(t, strings.Join(s.fields("reason", "review", "list"), "\n"), "lacks large values", "decimal.handling.mode")
}

// The schemas are ours, in the manner of Kafka Connect's Avro converter.
func TestChangeEventsInAvro(t *testing.T) {
	t.Parallel()
	registry := captured.Serve(t)
	registry.Set("/schemas/ids/200", captured.Answer{Schema: `{"type":"record","name":"Key","fields":[{"name":"id","type":"long"}]}`})
	registry.Set("/schemas/ids/201", captured.Answer{Schema: `{"type":"record","name":"Envelope","fields":[
		{"name":"before","type":["null",{"type":"record","name":"Value","fields":[{"name":"id","type":"long"},
			{"name":"name","type":["null","string"],"default":null},{"name":"notes","type":"string"},
			{"name":"price","type":{"type":"bytes","logicalType":"decimal","precision":10,"scale":2}}]}],"default":null},
		{"name":"after","type":["null","Value"],"default":null},
		{"name":"source","type":{"type":"record","name":"Source","fields":[
			{"name":"table","type":"string"},{"name":"lsn","type":"long"},{"name":"ts_us","type":"long"}]}},
		{"name":"op","type":"string"}]}`})
	// Avro writes a long, a union's branch and a length alike.
	long := func(n int64) string { return string(binary.AppendVarint(nil, n)) }
	text := func(s string) string { return long(int64(len(s))) + s }

	s := mirrorSite(t, 0, "envelope: debezium_cdc\ndecode: schema_registry\nunavailable_value: unchanged")
	s.editConfig("operation: queue_review", "")
	s.editConfig("topics: ["+s.topic+"]", "topic_pattern: '^"+s.topic+".*'")
	s.config = WriteFile(t, "schema_registry: {url: "+registry.URL+"}\n"+fileText(t, s.config))
	s.Do("CREATE TABLE customers (id bigint PRIMARY KEY, name text, notes text, price numeric)")
	change := func(op string, lsn int64, after string) []string {
		value := "\x00\x00\x00\x00\xc9" + long(0) + after + text("customers") + long(lsn) + long(lsn) + text(op)
		s.Produce(&kgo.Record{Topic: s.topic, Key: []byte("\x00\x00\x00\x00\xc8" + long(7)), Value: []byte(value)})
		s.ok("consume", "--drain")
		return s.Strings("SELECT c::text FROM customers c")
	}
	Equal(t, change("c", 10, long(1)+long(7)+long(1)+text("Ann")+text("long")+text("\x04\xe2")), []string{"(7,Ann,long,12.50)"})
	// A null must reach the statement, or it would keep the old name as it does the old notes.
	Equal(t, change("u", 20, long(1)+long(7)+long(0)+text("unchanged")+text("\xfb")), []string{"(7,,long,-0.05)"})
	Equal(t, len(change("d", 30, long(0))), 0)
}

func TestChangeEventsInProtobuf(t *testing.T) {
	t.Parallel()
	registry := captured.Serve(t)
	registry.Set("/schemas/ids/200", captured.Answer{Type: "PROTOBUF", Schema: `syntax = "proto3"; message Key { int64 id = 1; }`})
	registry.Set("/schemas/ids/201", captured.Answer{Type: "PROTOBUF", Schema: `syntax = "proto3";
		message Envelope { Value before = 1; Value after = 2; Source source = 3; string op = 4; }
		message Value { int64 id = 1; optional string name = 2; string notes = 3; }
		message Source { string table = 1; int64 lsn = 2; int64 ts_us = 3; }`})
	number := func(field, n byte) string { return string([]byte{field << 3, n}) }
	text := func(field byte, s string) string { return string([]byte{field<<3 | 2, byte(len(s))}) + s }

	s := mirrorSite(t, 0, "envelope: debezium_cdc\ndecode: schema_registry")
	s.config = WriteFile(t, "schema_registry: {url: "+registry.URL+"}\n"+fileText(t, s.config))
	s.Do("CREATE TABLE customers (id bigint PRIMARY KEY, name text, notes text)")
	for lsn, after := range []string{text(2, "Ann") + text(3, "long"), text(3, "__debezium_unavailable_value")} {
		source := text(1, "customers") + number(2, byte(1+lsn)) + number(3, 5)
		value := "\x00\x00\x00\x00\xc9\x00" + text(2, number(1, 7)+after) + text(3, source) + text(4, "u")
		s.Produce(&kgo.Record{Topic: s.topic, Key: []byte("\x00\x00\x00\x00\xc8\x00" + number(1, 7)), Value: []byte(value)})
	}
	s.ok("consume", "--drain")
	Equal(t, s.Strings("SELECT c::text FROM customers c"), []string{"(7,,long)"})
}
