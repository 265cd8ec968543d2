package store

import (
	"context"
	"math/bits"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

// While an old snapshot keeps vacuum away, the index of due entries keeps a dead row for each time
// that an entry was due, and a search from its start walks them all. So a search may start at a
// bookmark: the oldest entry that was due in the lane last time, or else the time of that search.
//
// An entry can still appear behind a bookmark, and three things find it:
//   - A commit comes after the time that it wrote. Each search looks a little further back, and
//     now and then much further: see [lookBack].
//   - A sweep reads from the start, as often as its cost allows. With no old snapshot, that is nearly always.
//   - Another server, another table, or a clock that went back brings a sweep at once.

const (
	// lookBackTick is the least that a search looks back. It doubles up to maxDoublings times, to 14 minutes.
	lookBackTick = 50 * time.Millisecond
	maxDoublings = 14

	// Sweeps may read this many rows for each entry that is found, and one more in each sweepRowTime.
	sweepRowsPerEntry = 4
	sweepRowTime      = time.Millisecond
	// They may run this many rows ahead of that.
	sweepCredit = 200
)

const (
	// Each step skips to the next lane in the index, however many entries wait in this one.
	sweepLanes = `
		WITH RECURSIVE lanes AS (
			(` + firstScheduled + ` AND ` + notPaused + ` ORDER BY lane, due_at LIMIT 1)
			UNION ALL
			SELECT e.* FROM lanes, LATERAL (` + firstScheduled + ` AND lane > lanes.lane ORDER BY lane, due_at LIMIT 1) e
		)` + selectLanes
	// $2 and $3 have the lanes of all the consumers, and $4 has where each consumer's begin.
	searchLanes = `
		WITH lanes AS (
			SELECT e.* FROM unnest(($2::text[])` + ownLanes + `, ($3::timestamptz[])` + ownLanes + `) AS l (name, bookmark), LATERAL (
				` + firstScheduled + ` AND lane = l.name AND due_at >= l.bookmark AND due_at <= now() ORDER BY due_at LIMIT 1) e
			WHERE ` + notPaused + `
		)` + selectLanes
	ownLanes       = `[($4::int[])[c.n] + 1 : ($4::int[])[c.n + 1]]`
	firstScheduled = `SELECT lane, due_at FROM onceward.entries WHERE consumer = $1 AND due_at IS NOT NULL`
	notPaused      = `NOT EXISTS (` + selectPause + `)`
	selectLanes    = `
		SELECT now(), concat(extract(epoch FROM pg_postmaster_start_time()), ' ', ` + dueIndex + `), NOT ` + notPaused + `,
			array_agg(lane), array_agg(due_at), ` + rowsRead + `
		FROM lanes`

	dueIndex = `'onceward.entries_due'::regclass::oid`
	// The count includes dead rows. On a server that keeps no counts it is 0, and every search is a sweep.
	rowsRead = `pg_stat_get_xact_tuples_returned(` + dueIndex + `)`

	tuneSearch = `
		SELECT ` + rowsRead + `, current_setting('transaction_read_only')::boolean FROM (` + pinPlan + `, ` + pg.SetUnsorted + `) tuned`
)

// laneQuery is a query for a list of consumers. A shard's form leaves out their pauses, which are in the main schema.
type laneQuery struct{ unsharded, inShard string }

func newLaneQuery(query string) laneQuery {
	return laneQuery{forEachConsumer(query), forEachConsumer(strings.ReplaceAll(query, notPaused, "true"))}
}

var sweepEach, searchEach = newLaneQuery(sweepLanes), newLaneQuery(searchLanes)

// backlog has the first due time of each of a shard's lanes in which something is due.
type backlog struct {
	shard     pg.Shard
	bookmarks *bookmarks
	oldest    map[string]time.Time
	// down is set, and nothing else is known, if the shard is down.
	down error
}

// bookmarks remembers where each lane's due entries begin.
// It is never stored, and it decides only how soon an entry is found.
type bookmarks struct {
	last atomic.Pointer[search]
	// paidAt is when the sweeps so far will have been paid for, on the clock of [uptime].
	paidAt atomic.Int64
}

func (s *Store) bookmarksOf(shard int) *bookmarks {
	own, _ := s.bookmarks.LoadOrStore(shard, &bookmarks{})
	return own.(*bookmarks)
}

// search is what one reading of the index found.
type search struct {
	store     *Store
	bookmarks *bookmarks
	// from is the search whose bookmarks this one has, or nil.
	from *search
	// began is on the clock of [uptime], and now on the database's.
	began  time.Duration
	now    time.Time
	server string
	paused bool
	// lanes are all that are known to be in use.
	lanes []string
	// oldest has the first due time of each lane in which something is due.
	oldest   map[string]time.Time
	rowsRead int64
}

var started = time.Now()

func uptime() time.Duration { return time.Since(started) }

// lookBack returns how far behind the last search the next one starts. It is like the marks on a
// ruler: a search goes back twice as far half as often. So a commit that comes late by some time is
// found within twice that time, and a dead row is read a bounded number of times.
func lookBack(last, now time.Duration) time.Duration {
	crossed := bits.Len64(uint64(last/lookBackTick ^ now/lookBackTick))
	return lookBackTick << min(crossed, maxDoublings)
}

// found credits the sweeps with entries that were due.
func (b *bookmarks) found(entries int) {
	b.paidAt.Add(-int64(time.Duration(entries) * sweepRowsPerEntry * sweepRowTime))
}

// charge puts the next sweep off, in proportion to the rows that this one read.
func (b *bookmarks) charge(rows int64) {
	now := int64(uptime())
	from := min(max(b.paidAt.Load(), now), now+int64(sweepCredit*sweepRowTime))
	b.paidAt.Store(from + rows*int64(sweepRowTime))
}

func (b *bookmarks) maySweep() bool {
	return time.Duration(b.paidAt.Load()) <= uptime()+sweepCredit*sweepRowTime
}

// oldestDue returns the backlog of each shard. A paused consumer has none.
// Only a sweep finds a lane that is new, unless the caller expects it.
func (s *Store) oldestDue(ctx context.Context, expected []string, sweep bool) ([]backlog, error) {
	found, err := oldestDueOfEach(ctx, []*Store{s}, expected, sweep)
	return found[s], err
}

// oldestDueOfEach is [Store.oldestDue] for consumers of one ledger, in as many statements as one takes.
func oldestDueOfEach(ctx context.Context, stores []*Store, expected []string, sweep bool) (map[*Store][]backlog, error) {
	shards, err := stores[0].Shards(ctx)
	if err == nil && shards.Sharded() {
		stores, err = withoutPaused(ctx, stores)
	}
	if err != nil {
		return nil, err
	}
	found := map[*Store][]backlog{}
	for _, shard := range shards {
		searches, err := searchShard(ctx, shard, stores, expected, sweep)
		if pg.UnlessDown(err) != nil {
			return nil, err
		}
		for i := 0; err != nil && i < len(stores); i++ {
			found[stores[i]] = append(found[stores[i]], backlog{down: err})
		}
		for _, next := range searches {
			found[next.store] = append(found[next.store], backlog{shard, next.bookmarks, next.oldest, nil})
		}
	}
	return found, nil
}

func withoutPaused(ctx context.Context, stores []*Store) ([]*Store, error) {
	var batch pgx.Batch
	free := slices.Clone(stores)
	queueForEach(&batch, stores, selectPaused, nil, func(paused *Store) {
		free = slices.DeleteFunc(free, func(s *Store) bool { return s == paused })
	})
	err := pg.Send(ctx, stores[0].Pool, &batch)
	return free, err
}

// searchShard leaves out the consumers that it finds paused.
func searchShard(ctx context.Context, shard pg.Shard, stores []*Store, expected []string, sweep bool) ([]*search, error) {
	var sweeps, searches []*search
	for _, s := range stores {
		own := s.bookmarksOf(shard.Number)
		last := own.last.Load()
		next := &search{store: s, bookmarks: own, from: last, began: uptime(), lanes: append([]string{"", entry.LookLane}, expected...)}
		if last != nil {
			next.lanes = append(next.lanes, last.lanes...)
		}
		next.tidyLanes()
		if sweep || last == nil || len(next.lanes) > len(last.lanes) || own.maySweep() {
			sweeps = append(sweeps, next)
		} else {
			searches = append(searches, next)
		}
	}
	all := slices.Concat(sweeps, searches)
	if err := searchFromBookmarks(ctx, shard, searches); err != nil {
		return nil, err
	}
	for _, next := range searches {
		if next.server != next.from.server || next.now.Before(next.from.now) {
			sweeps = append(sweeps, next)
		}
	}
	if err := sweepFromStart(ctx, shard, sweeps); err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(next *search) bool { return next.paused })
	for _, next := range all {
		last := next.from
		next.from = nil
		// Of two searches at once, the first to end counts. The next one covers what the other looked back at.
		next.bookmarks.last.CompareAndSwap(last, next)
	}
	return all, nil
}

func searchFromBookmarks(ctx context.Context, shard pg.Shard, searches []*search) error {
	var (
		lanes  []string
		starts []time.Time
		bounds = []int{0}
	)
	for _, next := range searches {
		back := next.from.now.Add(-lookBack(next.from.began, next.began))
		for _, lane := range next.lanes {
			start := back
			if oldest, due := next.from.oldest[lane]; due && oldest.Before(back) {
				start = oldest
			}
			lanes, starts = append(lanes, lane), append(starts, start)
		}
		bounds = append(bounds, len(lanes))
	}
	return readLanes(ctx, shard, searches, searchEach, lanes, starts, bounds)
}

func sweepFromStart(ctx context.Context, shard pg.Shard, sweeps []*search) error {
	err := readLanes(ctx, shard, sweeps, sweepEach)
	for _, next := range sweeps {
		if pg.UnlessDown(err) != nil {
			// A sweep that is too long to finish must leave time for searches from the bookmarks.
			next.rowsRead = int64((uptime() - next.began) / sweepRowTime * 10)
		}
		next.bookmarks.charge(next.rowsRead)
	}
	return err
}

// queueTuning readies a search, and learns how many rows were read before it. It is one statement,
// and also stands for [pg.QueueWritable], since an idle process repeats it for ever.
func queueTuning(batch *pgx.Batch, shard pg.Shard, read *int64) {
	batch.Queue(shard.SQL(tuneSearch)).QueryRow(func(row pgx.Row) error {
		var readOnly bool
		if err := row.Scan(read, &readOnly); err != nil || !readOnly {
			return err
		}
		return pg.ErrReadOnly
	})
}

// readLanes fills in the searches from a query that has a row for each.
func readLanes(ctx context.Context, shard pg.Shard, searches []*search, query laneQuery, args ...any) error {
	if len(searches) == 0 {
		return nil
	}
	var (
		s     = searches[0].store
		names = pg.Column(searches, func(next **search) string { return (*next).store.Consumer })
		batch pgx.Batch
		read  int64
	)
	statement := query.unsharded
	if shard.IsOneOfSeveral() {
		statement = query.inShard
	}
	queueTuning(&batch, shard, &read)
	batch.Queue(shard.SQL(statement), append([]any{names}, args...)...).Query(func(rows pgx.Rows) error {
		var (
			n, readSince int64
			r            search
			first        []time.Time
		)
		_, err := pgx.ForEachRow(rows, []any{&n, &r.now, &r.server, &r.paused, &r.lanes, &first, &readSince}, func() error {
			next := searches[n-1]
			next.now, next.server, next.paused = r.now, r.server, r.paused
			next.rowsRead, read = readSince-read, readSince
			next.note(r.lanes, first)
			return nil
		})
		return err
	})
	return s.read(ctx, &batch)
}

// note takes the first due time of each lane in which an entry waits.
func (r *search) note(lanes []string, first []time.Time) {
	r.lanes = append(r.lanes, lanes...)
	r.tidyLanes()
	r.oldest = map[string]time.Time{}
	for i, lane := range lanes {
		if !first[i].After(r.now) {
			r.oldest[lane] = first[i]
		}
	}
}

func (r *search) tidyLanes() {
	slices.Sort(r.lanes)
	r.lanes = slices.Compact(r.lanes)
}
