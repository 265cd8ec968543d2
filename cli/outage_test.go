//go:build slow

package cli_test

import (
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestNoCommandCallsAShardThatIsDownFine(t *testing.T) {
	t.Parallel()
	s := &site{DB: ShardedDatabase(t), Kafka: Broker(t), t: t, group: Name("group")}
	s.topic = s.Topic(1)
	s.configure("franz", "handler: {type: sql, statement: 'SELECT 1/0'}\nretry: {attempts: 1}")
	up, down := s.RequestIn(1, 0), s.RequestIn(2, 0)
	s.ProduceValues(s.topic, 0, `{"request_id":"`+up+`","revision":1}`, `{"request_id":"`+down+`","revision":1}`)
	s.ok("consume", "--drain")
	s.TakeDown(2)
	const named = "shard 2 (schema onceward_s2) is down"

	status := s.run("", "status", "--check")
	Equal(t, status.code, 3)
	Contains(t, status.stderr, "shard 2 is down")
	Contains(t, status.stdout, named, "desk has 1 open review", "Not checked: the entries and reviews of shard 2")
	Contains(t, s.ok("status", "--json"), `"shards_down":[{"shard":2,`)
	for _, args := range [][]string{
		{"ledger", "list"}, {"review", "list", "--limit", "1"}, {"review", "summary"}, {"review", "show", "2"}, {"verify"}, {"consume", "--drain"},
		{"prune", "--older-than", "30d"}, {"reconcile"}, {"trace", down},
		{"compare", "--consumer", "desk", "--query", "SELECT 'x' AS id", "--match", "request_id=id"},
	} {
		o := s.run("", args...)
		if o.code != 1 {
			t.Errorf("%v exited with %d", args, o.code)
		}
		Contains(t, args[0]+o.stdout+o.stderr, named)
	}

	checked := s.run("", "config", "check")
	Contains(t, checked.stdout, "failed: "+named)

	s.ok("pause", "--consumer", "desk", "--note", "outage")
	s.ok("resume", "--consumer", "desk")
	Contains(t, s.ok("trace", up), "division by zero")
	s.ok("ledger", "show", "--consumer", "desk", up+"|1|queue_review")
	s.ok("review", "show", "1")
	s.ok("review", "retry", "1", "--note", "mended")
	Equal(t, s.Strings("SELECT id::text FROM onceward.reviews WHERE closed_at IS NULL"), []string{"2"})
}
