package ledger

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
)

// Standing is where one consumer's ledger stands.
type Standing struct {
	// Entries counts them by state, and Reviews the open ones by kind.
	Entries map[State]int
	Reviews map[ReviewKind]int
	// Overdue and Unknown count the entries that an [EntryFilter] keeps under those names, except
	// that a call is not unknown while it is under way.
	Overdue, Unknown int
	// Pause is nil unless the consumer is paused.
	Pause *Pause
	// Positions says how far each partition has been read.
	Positions []StoredPosition
	// Horizon is how far back it remembers its keys.
	Horizon Horizon
}

// Pause is why a consumer takes no work.
type Pause struct {
	At       time.Time
	By, Note string
	// UntilRestored says that the database forgot a call, or may have. Only a repair lets the consumer go on.
	UntilRestored bool
	// Rebuilding says that only the end of a rebuild does, and Removed that nothing does.
	Rebuilding, Removed bool
}

// StoredPosition is the next offset that a consumer will read in one partition.
type StoredPosition struct {
	Topic     string
	Partition int32
	Next      int64
}

const (
	selectStates = `
		SELECT state, count(*), count(*) FILTER (WHERE ` + isOverdue + `),
			count(*) FILTER (WHERE ` + isUnknown + ` AND (state <> 'STARTED' OR due_at <= now()))
		FROM onceward.entries WHERE consumer = $1 AND state <> 'RECORDED' GROUP BY state
		UNION ALL
		SELECT measure, sum(n)::bigint, 0, 0 FROM onceward.tallies WHERE consumer = $1 AND measure = 'RECORDED' GROUP BY measure`
	selectOpenKinds = `SELECT kind, count(*) FROM onceward.reviews WHERE consumer = $1 AND closed_at IS NULL GROUP BY kind`
	selectPause     = `SELECT paused_at, paused_by, note, until_restored, rebuild IS NOT NULL, removed FROM onceward.pauses WHERE consumer = $1 AND resumed_at IS NULL`
	selectPositions = `SELECT topic, record_partition, next_offset FROM onceward.positions WHERE consumer = $1 AND record_partition >= 0 ORDER BY 1, 2`
)

// Standing sums a consumer up. Its cost follows the unfinished work, and not the size of the ledger.
// With [ErrShardDown] it returns the sums of the other shards.
func (l *Ledger) Standing(ctx context.Context, consumer string) (s Standing, err error) {
	s = Standing{Entries: map[State]int{}, Reviews: map[ReviewKind]int{}}
	states, down := collectAll(ctx, l, pgx.RowToStructByPos[struct {
		State               State
		N, Overdue, Unknown int
	}], selectStates, consumer)
	if pg.UnlessDown(down) != nil {
		return s, down
	}
	for _, row := range states {
		s.Entries[row.State], s.Overdue, s.Unknown = s.Entries[row.State]+row.N, s.Overdue+row.Overdue, s.Unknown+row.Unknown
	}
	kinds, err := collectAll(ctx, l, pgx.RowToStructByPos[struct {
		Kind ReviewKind
		N    int
	}], selectOpenKinds, consumer)
	if pg.UnlessDown(err) != nil {
		return s, err
	}
	down = cmp.Or(down, err)
	for _, row := range kinds {
		s.Reviews[row.Kind] += row.N
	}
	if s.Horizon, err = l.Horizon(ctx, consumer); err != nil {
		return s, err
	}
	if s.Pause, err = l.pause(ctx, consumer); err != nil {
		return s, err
	}
	s.Positions, err = l.Positions(ctx, consumer)
	return s, cmp.Or(err, down)
}

// Positions returns how far a consumer has read each partition, by topic and number.
func (l *Ledger) Positions(ctx context.Context, consumer string) ([]StoredPosition, error) {
	return collect(ctx, l, pgx.RowToStructByPos[StoredPosition], selectPositions, consumer)
}

func (l *Ledger) pause(ctx context.Context, consumer string) (*Pause, error) {
	open, err := collect(ctx, l, pgx.RowToAddrOfStructByPos[Pause], selectPause, consumer)
	if len(open) == 0 {
		return nil, err
	}
	return open[0], nil
}
