package relay

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
)

// A glance does not see that a person has released an event. So a listing comes after this many
// glances, or this long, whatever they say.
const (
	glancesPerListing = 20
	relistInterval    = 2 * time.Second
)

// This asks whether a transaction that the snapshot could not see has left a row, or a delayed event
// is due. No statement before it pins its plan, so each part is an ordered search for one row.
const selectAnyNews = `
	SELECT EXISTS (
		SELECT FROM (
			SELECT pg_snapshot_xmax($1::text::pg_snapshot), pg_snapshot_xmax(pg_current_snapshot())
			UNION ALL
			SELECT xid, xid FROM pg_snapshot_xip($1::text::pg_snapshot) xid WHERE pg_visible_in_snapshot(xid, pg_current_snapshot())
		) ended (low, high), LATERAL (
			SELECT FROM onceward.outbox WHERE xid BETWEEN low AND high AND xid < pg_snapshot_xmax(pg_current_snapshot()) ORDER BY xid LIMIT 1) one
	) OR $2::boolean AND coalesce((SELECT min(not_before) FROM onceward.outbox) <= now(), false)`

// glance reports that a pass would find nothing to do. It costs a quiet relay one statement, where a
// listing costs five. It leaves the snapshot as it is, so a wrong answer could only delay an event.
func (s *session) glance(ctx context.Context) (nothing bool, err error) {
	s.mu.Lock()
	recovered := s.recovered
	s.mu.Unlock()
	caughtUp := len(s.ids) == 0 && !s.inParts() && s.held == nil && !s.moreDue && !recovered
	if !caughtUp || s.serializable || s.glances >= glancesPerListing || time.Since(s.listed) > relistInterval {
		return false, nil
	}
	s.glances++
	var news bool
	askDue := time.Since(s.promoted) > s.promoteEvery
	err = pg.Within(ctx, s.pool, min(pg.Patience, s.patience), func(ctx context.Context) error {
		// A plan that was cached while the outbox was small would read all of it.
		return s.pool.QueryRow(ctx, s.schema.SQL(selectAnyNews), pgx.QueryExecModeExec, *s.snapshot, askDue).Scan(&news)
	})
	if err != nil || news {
		return false, err
	}
	if askDue {
		s.promoted = time.Now()
	}
	return true, nil
}
