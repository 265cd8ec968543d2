package inbox_test

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestManyRecordsGiveWayToOneLockInAFewTransactions(t *testing.T) {
	t.Parallel()
	const blocked = 24
	pipelined := inbox.PipelineFunc(func(batch *pgx.Batch, w inbox.Work) (string, error) {
		batch.Queue("INSERT INTO effects (key, note) VALUES ($1, '')", short(w.Key))
		if needsAccount(w) {
			batch.Queue(useAccount)
		}
		return "", nil
	})
	for name, handler := range map[string]func(*rig) inbox.Handler{
		"a plain handler":     func(r *rig) inbox.Handler { return r },
		"a set handler":       func(r *rig) inbox.Handler { return inbox.SetFunc(r.handleSet) },
		"a pipelined handler": func(*rig) inbox.Handler { return pipelined },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// One worker keeps a busy machine from dividing the batch.
			r, other := lockedRig(t, asItIs, func(c *inbox.Consumer) { c.Workers = 1 })
			var pid int
			Must(t, other.QueryRow(t.Context(), "SELECT pg_backend_pid() FROM set_config('application_name', 'report', true)").Scan(&pid))
			quiet, logged := Log(t)
			var err error
			r.inbox, err = inbox.New(r.Pool, r.consumer, handler(r), inbox.Config{Logger: quiet})
			Must(t, err)
			var specs []string
			for i := range blocked {
				specs = append(specs, fmt.Sprintf("f%d:free%[1]d|1", i), fmt.Sprintf("k%d:locked%[1]d|1", i), fmt.Sprintf("k%d:after%[1]d|1", i))
			}
			log, running := r.follow()
			log.sendAll(t, 0, specs...)

			Equal(t, r.Count("effects WHERE key LIKE 'free%'"), blocked)
			// Each round draws an id for every record that it claims. With a round for each blocked record, this would be over 12.
			if claims := r.Int("SELECT last_value FROM onceward.delivery_ids") / len(specs); claims > 7 {
				t.Errorf("each record was claimed %d times", claims)
			}
			// Only a line holds back the key's other requests, and shards have none.
			if !r.Shards().Sharded() {
				Equal(t, r.Count(`effects, onceward.entries WHERE key = replace(request_id, 'locked', 'after') || '|1' AND request_id LIKE 'locked%' AND attempts = 0`), 0)
			}
			Contains(t, r.entry("locked9", 1).Reason, fmt.Sprintf(`another session holds (pid %d, application "report")`, pid))

			Must(t, other.Rollback(t.Context()))
			r.awaitEffects(len(specs))
			Must(t, running.Stop())
			Equal(t, r.Count("effects"), r.Int("SELECT count(DISTINCT key) FROM effects"))
			Equal(t, r.Int("SELECT n FROM account"), blocked)
			Equal(t, r.Count(`onceward.entries WHERE blocked_since IS NOT NULL OR line IS NOT NULL`), 0)
			Equal(t, logged.Count("another session holds a lock"), 1)
			Contains(t, logged.String(), fmt.Sprintf("holder_pid=%d holder_application=report", pid))
		})
	}
}
