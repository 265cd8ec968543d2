//go:build slow

package cli_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/onceward/onceward/cli"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestNoCommandWaitsForEverOnAShardThatIsSilent(t *testing.T) {
	t.Parallel()
	s := &site{DB: ShardedDatabase(t), Kafka: Broker(t), t: t, group: Name("group")}
	s.topic = s.Topic(1)
	s.configure("franz", "handler: {type: sql, statement: 'SELECT 1/0'}\nretry: {attempts: 1}")
	up, down := s.RequestIn(1, 0), s.RequestIn(2, 0)
	s.ProduceValues(s.topic, 0, `{"request_id":"`+up+`","revision":1}`, `{"request_id":"`+down+`","revision":1}`)
	s.ok("consume", "--drain")
	defer s.Silence(2)()

	key, why := down+"|1|queue_review", "--note=outage"
	var all sync.WaitGroup
	for _, args := range [][]string{
		{"status", "--check"}, {"config", "check"}, {"ledger", "list"}, {"deliveries"}, {"review", "list"}, {"review", "summary"}, {"review", "show", "2"},
		{"verify"}, {"verify", "--all", "--from-outbox"}, {"reconcile"}, {"trace", down}, {"ledger", "show", "--consumer=desk", key},
		{"compare", "--consumer=desk", "--query", "SELECT 'x' AS id", "--match", "request_id=id"},
		{"consume", "--drain"}, {"replay"}, {"replay", "--dry-run"}, {"prune", "--older-than=30d"}, {"restored", "--dry-run"},
		{"review", "retry", "2", why}, {"review", "take", "--consumer=desk", key, why}, {"review", "failed", "--kind=failed", "--dry-run", why},
		{"ledger", "redo", "--consumer=desk", key, why}, {"ledger", "redo", "--consumer=desk", "--all", "--dry-run", why},
		{"ledger", "cancel", "--consumer=desk", key, why}, {"erase", "--consumer=desk", "--request-id", down, why},
		{"consumer", "remove", "desk", "--dry-run", why},
	} {
		all.Go(func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			said := &Buffer{}
			code := cli.Run(ctx, append(args, "--config", s.config), cli.Options{Stdout: said, Stderr: said})
			if ctx.Err() != nil || code == 0 || !strings.Contains(said.String(), "shard 2 (schema onceward_s2) is down") {
				t.Errorf("%v exited with %d (%v), and said:\n%s", args, code, ctx.Err(), said)
			}
		})
	}
	all.Wait()
}
