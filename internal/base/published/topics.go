package published

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

const selectTopics = `
	SELECT DISTINCT topic FROM onceward.published WHERE published_at >= $1 UNION SELECT DISTINCT topic FROM onceward.outbox`

// Topics returns those of the events that were published from a time on, or have yet to be.
func (l Log) Topics(ctx context.Context, since time.Time) ([]string, error) {
	return collect(ctx, l, l.Pool, pgx.RowTo[string], selectTopics, since)
}
