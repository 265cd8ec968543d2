package console

import (
	"context"
	"errors"
	"fmt"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/ledger"
)

// reviewsOfRequest is for a request whose own shard has answered. Its invalid records are in the first, and lacks says if that is down.
func (c *console) reviewsOfRequest(ctx context.Context, filter ledger.ReviewFilter) (found excerpt[ledger.Review], lacks []string, err error) {
	found, err = take(func(yield func(ledger.Review, error) bool) {
		for review, err := range c.app.Ledger().Reviews(ctx, filter) {
			if down, ok := errors.AsType[*pg.DownError](err); ok {
				lacks = append(lacks, fmt.Sprintf("the reviews in shard %d, which is down", down.Shard.Number))
			} else if !yield(review, err) {
				return
			}
		}
	}, pageRows)
	return found, lacks, err
}
