package cli_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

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
