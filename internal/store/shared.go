package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/pg"
)

// This file has the reads that a consumer repeats although it has nothing to do. The consumers on
// one pool and schema share each of them, so that many cost no more statements than one.

const (
	// IdlePoll is the longest wait between two searches for entries that are due.
	IdlePoll = 200 * time.Millisecond

	patrolEvery = 5 * time.Second
	// A patrol's second read waits this long for the consumers whose brokers are slower.
	patrolGather = 50 * time.Millisecond
	stallCheck   = 10 * time.Second
)

// sharers names the consumers that share their reads.
type sharers struct {
	pool   *pgxpool.Pool
	schema string
}

func (s *Store) sharers() sharers { return sharers{s.Pool, s.Schema.Name()} }

var (
	idleSearches = loop.Rounds[sharers, *Store, []backlog]{Every: IdlePoll, Read: searchForEach}
	patrols      = loop.Rounds[sharers, *Store, standing]{Every: patrolEvery - patrolGather, Read: readStandings}
	secondReads  = loop.Rounds[sharers, *Store, standing]{Every: patrolGather, Read: readStandings}
	stallChecks  = loop.Rounds[sharers, *Store, int]{Every: stallCheck, Read: endStalledForAll}

	selectPaused = `SELECT n FROM (` + forEachConsumer(selectPause) + `) paused`

	sameServerOfEach, positionsOfEach = forEachConsumer(selectSameServer), forEachConsumer(selectPositions)
)

// forEachConsumer turns a query whose $1 is a consumer into one whose $1 is a list of them. Each row
// then begins with its consumer's place in that list, from 1, which the query may use as c.n.
func forEachConsumer(query string) string {
	return `SELECT c.n, own.* FROM unnest($1::text[]) WITH ORDINALITY AS c (name, n), LATERAL (` + strings.ReplaceAll(query, "$1", "c.name") + ` OFFSET 0) own`
}

// NextSearch joins the search that idle consumers share. Once it is time, anyDue reports whether an
// entry is due in a lane that has room, counting those that others are working on.
func (s *Store) NextSearch() (itIsTime <-chan struct{}, anyDue func(context.Context, Room) (bool, error)) {
	itIsTime, answer := idleSearches.Join(s.sharers(), s)
	return itIsTime, func(ctx context.Context, room Room) (bool, error) {
		backlogs, err := answer(ctx)
		return room.forAny(backlogs), err
	}
}

func searchForEach(ctx context.Context, stores []*Store) (map[*Store][]backlog, error) {
	return oldestDueOfEach(ctx, stores, nil, false)
}

// standing is what a patrol reads of one consumer.
type standing struct {
	positions map[Partition]Position
	// suspect says that [Store.CheckFit] may fail, or have something to store.
	suspect bool
}

// Patrol waits up to five seconds, and is then [Store.CheckFit] and [Store.CurrentPositions].
func (s *Store) Patrol(ctx context.Context) (map[Partition]Position, error) {
	positions, err := s.patrol(ctx, &patrols)
	if err != nil {
		return nil, err
	}
	return positions, s.patrolShards(ctx, positions)
}

// PatrolAgain is [Store.Patrol] for a second read, which waits only a moment.
func (s *Store) PatrolAgain(ctx context.Context) (map[Partition]Position, error) {
	return s.patrol(ctx, &secondReads)
}

func (s *Store) patrol(ctx context.Context, rounds *loop.Rounds[sharers, *Store, standing]) (map[Partition]Position, error) {
	found, err := rounds.Ask(ctx, s.sharers(), s)
	if err == nil && found.suspect {
		err = s.CheckFit(ctx)
	}
	if err != nil {
		return nil, err
	}
	for p, at := range found.positions {
		s.Memory.learn(p, at.reach())
	}
	return found.positions, nil
}

func readStandings(ctx context.Context, stores []*Store) (map[*Store]standing, error) {
	var (
		batch pgx.Batch
		all   = map[*Store]standing{}
	)
	for _, s := range stores {
		all[s] = standing{positions: map[Partition]Position{}}
	}
	var (
		same *bool
		p    Partition
		at   Position
	)
	suspect := func(s *Store) { all[s] = standing{all[s].positions, true} }
	pg.QueueWritable(&batch)
	queueForEach(&batch, stores, selectPaused, nil, suspect)
	queueForEach(&batch, slices.DeleteFunc(slices.Clone(stores), func(s *Store) bool { return !s.HoldOnFailover }), sameServerOfEach, []any{&same}, func(s *Store) {
		if same == nil || !*same {
			suspect(s)
		}
	})
	queueForEach(&batch, stores, positionsOfEach, positionColumns(&p, &at), func(s *Store) { all[s].positions[p] = at })
	return all, pg.Send(ctx, stores[0].Pool, &batch)
}

// queueForEach adds a query from [forEachConsumer]. It scans each row into columns, and then calls use with the row's store.
func queueForEach(batch *pgx.Batch, stores []*Store, query string, columns []any, use func(*Store)) {
	if len(stores) == 0 {
		return
	}
	batch.Queue(stores[0].Schema.SQL(query), pg.Column(stores, func(s **Store) string { return (*s).Consumer })).Query(func(rows pgx.Rows) error {
		var n int
		_, err := pgx.ForEachRow(rows, append([]any{&n}, columns...), func() error {
			use(stores[n-1])
			return nil
		})
		return err
	})
}

// PatrolStalled waits up to ten seconds, and is then [Store.EndStalled]. Only one of the consumers is told how many it ended.
func (s *Store) PatrolStalled(ctx context.Context) (ended int, err error) {
	return stallChecks.Ask(ctx, s.sharers(), s)
}

func endStalledForAll(ctx context.Context, stores []*Store) (map[*Store]int, error) {
	ended, err := stores[0].EndStalled(ctx)
	return map[*Store]int{stores[0]: ended}, err
}
