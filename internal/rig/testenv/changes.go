package testenv

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward/event"
)

// CapturedChanges returns the records of these topics from testdata/debezium-changes.jsonl, which is
// at path. With no topic it returns all. Debezium 3.7.1 wrote them on Kafka Connect 4.4.0: one connector
// without schemas under the prefix plain, and one with them under the prefix schema.
func CapturedChanges(t T, path string, topics ...string) (records []event.Record) {
	t.Helper()
	lines, err := os.ReadFile(path)
	Must(t, err)
	bytesOf := func(text *string) []byte {
		if text == nil {
			return nil
		}
		return []byte(*text)
	}
	for line := range strings.Lines(string(lines)) {
		var captured struct {
			Topic        string
			Offset, Time int64
			Key, Value   *string
			Headers      map[string]string
		}
		Must(t, json.Unmarshal([]byte(line), &captured))
		r := event.Record{
			Topic: captured.Topic, Key: bytesOf(captured.Key), Value: bytesOf(captured.Value),
			Time: time.UnixMilli(captured.Time), Position: &event.Position{Offset: captured.Offset},
		}
		for _, name := range slices.Sorted(maps.Keys(captured.Headers)) {
			r.Headers = append(r.Headers, event.Header{Name: name, Value: []byte(captured.Headers[name])})
		}
		if len(topics) == 0 || slices.Contains(topics, r.Topic) {
			records = append(records, r)
		}
	}
	return records
}
