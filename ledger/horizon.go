package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Horizon is how far back a consumer remembers its keys. Its zero value is that of one which forgets none.
type Horizon struct {
	// A request may be forgotten if nothing has happened to it since At.
	At time.Time
	// Forgotten counts the entries that are gone.
	Forgotten int64
}

const selectHorizon = `SELECT horizon, forgotten FROM onceward.features WHERE consumer = $1 AND horizon IS NOT NULL`

// Horizon returns the consumer's. It only moves forward, so one that is read after some entries covers all that those lacked.
func (l *Ledger) Horizon(ctx context.Context, consumer string) (Horizon, error) {
	found, err := collect(ctx, l, pgx.RowToStructByPos[Horizon], selectHorizon, consumer)
	if len(found) == 0 {
		return Horizon{}, err
	}
	return found[0], nil
}
