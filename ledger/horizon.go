package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Horizon is how far back a consumer remembers its keys. Its zero value is that of one which forgets none.
type Horizon struct {
	// At is the horizon. A request may be forgotten if nothing has happened to it since then.
	At time.Time
	// Forgotten counts the entries that are gone.
	Forgotten int64
}

const selectHorizon = `SELECT horizon, forgotten FROM onceward.features WHERE consumer = $1 AND horizon IS NOT NULL`

// Horizon returns how far back a consumer remembers its keys. It only moves forward, so to learn
// whether a list of entries may lack forgotten ones, read it after the list.
func (l *Ledger) Horizon(ctx context.Context, consumer string) (Horizon, error) {
	found, err := collect(ctx, l, pgx.RowToStructByPos[Horizon], selectHorizon, consumer)
	if len(found) == 0 {
		return Horizon{}, err
	}
	return found[0], nil
}
