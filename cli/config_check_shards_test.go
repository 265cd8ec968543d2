//go:build slow

package cli_test

import (
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestConfigCheckHoldsTheSettingsAndTheRoleAgainstTheShards(t *testing.T) {
	t.Parallel()
	s := siteOn(t, ShardedDatabase(t), "franz", desk)
	role, servers := s.withRole()
	file := servers + "shards: 4\nconsumers: [{name: desk, topics: " + s.topic + ", handler: reviewqueue, order_by: request}]\n"
	checkConfig(t, nil, file).exits(0)
	checkConfig(t, nil, strings.NewReplacer("shards: 4", "shards: 8", "order_by: request", "order_by: record_key").Replace(file)).
		exits(2, "3: shards is set to 8, but the ledger has 4", "4: order_by: record_key cannot be kept .* => order by request")

	_, err := s.Exec(t.Context(), "REVOKE UPDATE ON onceward_s2.entries, onceward_s3.watermarks, onceward.shard_watermarks FROM "+role)
	Must(t, err)
	checkConfig(t, nil, file).exits(2, "1: .*UPDATE on onceward.shard_watermarks => run `onceward migrate`", "1: .*UPDATE on onceward_s2.entries =>", "1: .*UPDATE on onceward_s3.watermarks =>")
	s.ok("migrate")
	checkConfig(t, nil, file).exits(0)
}
