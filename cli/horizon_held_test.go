package cli_test

import (
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestARecordFromBeforeTheHorizonCanBeCheckedAndLetThrough(t *testing.T) {
	t.Parallel()
	s := &site{DB: Database(t), Kafka: Broker(t), t: t, group: Name("group")}
	s.topic = s.Topic(1, "retention.ms", "-1")
	s.configure("franz", "revision: 1\nhandler: {type: sql, statement: 'SELECT @request_id::text'}")
	s.Do(`INSERT INTO onceward.features (consumer, feature, horizon) VALUES ('desk', 'retention_keys', '2021-01-01Z')`)
	s.Produce(&kgo.Record{Topic: s.topic, Timestamp: time.Date(2020, 3, 4, 0, 0, 0, 0, time.UTC), Value: []byte(`{"request_id":"A"}`)})
	Contains(t, s.run("", "consume", "--drain").stderr, "review list --all")

	Contains(t, s.ok("review", "list"), "request A")
	Equal(t, s.fields("request_id record_time", "review", "list"), []string{"A 2020-03-04T00:00:00Z"})
	shown := s.ok("review", "show", "1")
	Contains(t, shown, "2020-03-04", "2021-01-01", "onceward review retry 1 --note '…' --confirm-never-ran")
	Equal(t, strings.Count(shown, "onceward review retry"), 1)
	Contains(t, s.ok("status"), "The horizon of desk is at 2021-01-01")
	Contains(t, s.ok("status", "--json"), `"horizon":"2021-01-01T00:00:00Z"`)
}
