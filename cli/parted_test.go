//go:build slow

package cli_test

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAShardThatLostCommitsIsReportedAndRepairedForEveryConsumer(t *testing.T) {
	t.Parallel()
	s := &site{DB: ShardedDatabase(t), Kafka: Broker(t), t: t, group: Name("group")}
	s.topic = s.Topic(1)
	s.configure("franz", desk)
	request := onceward.Request{Consumer: "api", Key: "k"}
	key, err := request.LedgerKey()
	Must(t, err)
	shard := s.Shards().Of(key.RequestID)
	lose := s.Backup(shard.Schema().Name())
	s.ProduceValues(s.topic, 0, `{"request_id": "`+s.RequestIn(shard.Number, 0)+`", "revision": 1, "status": "new", "draft": "x"}`)
	s.ok("consume", "--drain")
	_, err = onceward.New(s.Pool, nil, onceward.Config{}).Once(t.Context(), request, func(context.Context, pgx.Tx) ([]byte, error) { return nil, nil })
	Must(t, err)
	lose()

	status := s.run("", "status", "--check")
	Equal(t, status.code, 3)
	Contains(t, status.stdout, "no longer have the same commits", "onceward restored")
	Contains(t, s.run("", "config", "check").stdout, "mend: docs/runbook.md says what to do after a restore")
	mistyped := s.run("", "restored", "--requests", "apj")
	Contains(t, mistyped.stderr, "no shard has lost commits of these requests", "the ledger has no entry under that name")
	repair := s.run("", "restored")
	Equal(t, repair.code, 1)
	Contains(t, repair.stderr, "onceward verify --all", "consumer api is not in this program", "--requests api")
	Contains(t, s.run("", "restored", "--requests", "api", "--resubmits", "1h").stderr, "a request with no entry is refused")
	Contains(t, s.run("", "restored", "--requests", "api", "--resubmits", "0s").stderr, "no request is refused")
	s.ok("consume", "--drain")
	s.ok("status", "--check")
	s.ok("verify", "--all")
	Equal(t, s.Count("onceward.queue_items"), 1)
}
