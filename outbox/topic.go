package outbox

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/pg"
)

// TopicCount is what the outbox holds for a topic that the broker refused.
type TopicCount struct {
	Topic string
	// Events counts them all, and Delayed those of them whose time has not come.
	Events, Delayed int
	// LastID is that of the newest, for [Discarding.LastID].
	LastID int64
}

const (
	refusedTopic = `SELECT topic FROM onceward.outbox WHERE id = $1 AND refusal IS NOT NULL AND NOT held`
	countTopic   = `
		SELECT topic, count(*), count(*) FILTER (WHERE not_before > now()), max(id)
		FROM onceward.outbox WHERE topic = (` + refusedTopic + `) GROUP BY topic`
	discardCounted = `
		WITH gone AS (DELETE FROM onceward.outbox WHERE id <= $4 AND topic = (` + refusedTopic + ` FOR UPDATE) RETURNING *)
		INSERT INTO onceward.discards (` + keptColumns + `, discarded_by, note) SELECT ` + keptColumns + `, $2, $3 FROM gone`
)

// CountTopic counts what discarding an event's whole topic would give up. It fails with
// [ErrNotRefused] unless the event waits because its topic was refused.
func (o Outbox) CountTopic(ctx context.Context, pool *pgxpool.Pool, id int64) (c TopicCount, err error) {
	schema := pg.Schema(o.Schema)
	err = pool.QueryRow(ctx, schema.SQL(countTopic), id).Scan(&c.Topic, &c.Events, &c.Delayed, &c.LastID)
	if errors.Is(err, pgx.ErrNoRows) {
		return c, fmt.Errorf("%w: %d, or it was not its whole topic that was refused", ErrNotRefused, id)
	}
	return c, schema.Explain(err)
}
