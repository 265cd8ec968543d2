package ledger

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
)

// Period is what a consumer did in one stretch of time.
type Period struct {
	Start      time.Time
	Deliveries map[Disposition]int
	// Unfinished is the number of entries that were not yet recorded at its end.
	Unfinished int
	// Peak is the most that were unfinished at its start, or at the end of any of its minutes.
	// Where pruning has folded the minutes, it knows only the ends of hours.
	Peak int
}

const (
	maxPeriods = 10_000
	// backlog is the measure whose changes add up to the number of unfinished entries.
	backlog = "UNFINISHED"

	// One statement, so that a shard's present backlog and its changes are of one moment. It is period -1.
	// The changes come by the minute, since shards need not peak together.
	// The database's clock may be ahead of ours, so later minutes count towards the last period, $5.
	selectActivity = `
		SELECT least(floor(extract(epoch FROM minute - $3::timestamptz) / $4::bigint)::int, $5::int), measure,
			CASE measure WHEN '` + backlog + `' THEN extract(epoch FROM minute)::bigint ELSE 0 END, sum(n)::bigint
		FROM onceward.tallies WHERE consumer = ANY ($1::text[]) AND measure = ANY ($2::text[]) AND minute >= $3 GROUP BY 1, 2, 3
		UNION ALL
		SELECT -1, '', 0, count(*) FROM onceward.entries WHERE consumer = ANY ($1::text[]) AND state <> 'RECORDED'`
)

// tally is a row of selectActivity.
type tally struct {
	Period  int
	Measure string
	Minute  int64
	N       int
}

// Activity returns the latest n periods of a length in whole minutes, oldest first. The last is under way.
// With [ErrShardDown] it returns the sums of the other shards.
func (l *Ledger) Activity(ctx context.Context, consumer string, length time.Duration, n int) ([]Period, error) {
	return l.TotalActivity(ctx, []string{consumer}, length, n)
}

// TotalActivity is [Ledger.Activity] for several consumers together. Their peaks need not fall in
// one minute, so its own may be less than their sum.
func (l *Ledger) TotalActivity(ctx context.Context, consumers []string, length time.Duration, n int) ([]Period, error) {
	if length <= 0 || length%time.Minute != 0 || n < 1 || n > maxPeriods {
		return nil, errors.New("activity comes in 1 to 10,000 periods of whole minutes")
	}
	periods := make([]Period, n)
	first := time.Now().Truncate(length).Add(-length * time.Duration(n-1))
	for i := range periods {
		periods[i] = Period{Start: first.Add(length * time.Duration(i)), Deliveries: map[Disposition]int{}}
	}
	measures := append(pg.Column(Dispositions(), func(d *Disposition) string { return string(*d) }), string(Ignored), backlog)
	sums, err := collectAll(ctx, l, pgx.RowToStructByPos[tally], selectActivity, consumers, measures, first, int64(length.Seconds()), n-1)
	if pg.UnlessDown(err) != nil {
		return nil, err
	}
	// Within a minute the falls come first, so that only its end can be a peak.
	slices.SortFunc(sums, func(a, b tally) int { return cmp.Or(cmp.Compare(a.Minute, b.Minute), cmp.Compare(a.N, b.N)) })
	unfinished, changes, rises := 0, make([]int, n), make([]int, n)
	for _, sum := range sums {
		switch i := sum.Period; {
		case i < 0:
			unfinished += sum.N
		case sum.Measure == backlog:
			changes[i] += sum.N
			rises[i] = max(rises[i], changes[i])
		default:
			periods[i].Deliveries[Disposition(sum.Measure)] += sum.N
		}
	}
	for i, change := range slices.Backward(changes) {
		periods[i].Unfinished = unfinished
		unfinished -= change
		periods[i].Peak = unfinished + rises[i]
	}
	return periods, err
}
