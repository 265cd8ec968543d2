package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
)

const (
	// The lock lasts for this statement only. It passes over requests that others are working on.
	// Heads are found one by one, since the planner might answer a plain join by reading them all.
	dueInLanes = `
		FROM unnest($2::text[], $3::timestamptz[], $4::int[]) AS l (lane, oldest, room), LATERAL (
			SELECT e.request_id, e.revision, e.operation, e.line, e.turn, e.due_at, e.lane FROM onceward.entries e
			WHERE e.consumer = $1 AND e.lane = l.lane AND e.due_at >= l.oldest AND e.due_at <= now() AND (
				SELECT true FROM onceward.heads WHERE consumer = $1 AND request_id = e.request_id FOR UPDATE SKIP LOCKED)
			ORDER BY e.due_at LIMIT l.room
		) due`
	selectDue = `
		SELECT due.request_id, due.revision, due.operation, coalesce(due.line, due.request_id), due.lane` + dueInLanes + `
		ORDER BY due.due_at, due.request_id, due.turn LIMIT $5`
	selectDueAndFollowers = `
		SELECT waiting.request_id, waiting.revision, waiting.operation, coalesce(due.line, due.request_id), due.lane` + dueInLanes + `, LATERAL (
			(` + fromHere + `due.line IS NULL AND request_id = due.request_id ORDER BY turn LIMIT $6)
			UNION ALL
			(` + fromHere + `line = due.line ORDER BY turn LIMIT $6)
		) waiting
		ORDER BY due.due_at, due.request_id, waiting.turn LIMIT $5`
	fromHere = `
		SELECT request_id, revision, operation, turn FROM onceward.entries
		WHERE consumer = $1 AND` + isUnfinished + `AND turn >= due.turn AND `

	// It reads each lane from its far end, where no finished entry has left a dead row.
	selectAnyWaiting = `
		SELECT EXISTS (SELECT FROM unnest($2::text[]) AS l (name), LATERAL (` + firstScheduled + ` AND lane = l.name ORDER BY due_at DESC LIMIT 1) e)`

	selectUnresolved = `
		SELECT request_id, revision, operation FROM onceward.entries
		WHERE consumer = $1 AND request_id > $2 AND` + isUnfinished + `AND commit_state = 'UNKNOWN'
			AND state <> 'AWAITING' AND (state <> 'STARTED' OR due_at <= now()) AND (state <> 'PENDING' OR due_at IS NOT NULL)
		ORDER BY request_id LIMIT $3`
)

// Waiting is an entry, and the name of the line or else the request in which it stands.
type Waiting struct {
	event.Key
	Queue string
}

// Room says how many entries a worker can take from each lane.
type Room struct {
	Lanes map[string]int
	// Others holds for each lane that is not listed.
	Others int
}

// In returns the room for one lane.
func (r Room) In(lane string) int {
	if n, listed := r.Lanes[lane]; listed {
		return n
	}
	return r.Others
}

// IsFull reports that no lane that is listed has room.
func (r Room) IsFull() bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(r.Lanes)), func(n int) bool { return n > 0 })
}

func (r Room) inAny(lanes map[string]time.Time) bool {
	for lane := range lanes {
		if r.In(lane) > 0 {
			return true
		}
	}
	return false
}

func (r Room) forAny(backlogs []backlog) bool {
	return slices.ContainsFunc(backlogs, func(b backlog) bool { return r.inAny(b.oldest) })
}

// since returns the first due time in the backlog's lanes that have room.
func (r Room) since(b backlog) (first time.Time) {
	for lane, at := range b.oldest {
		if r.In(lane) > 0 && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	return first
}

// Due returns up to limit entries, the most overdue first, each with up to followers of the entries
// that wait behind it. No lane gives more than its room. It is a hint, to be checked again under the lock.
//
// It takes all that it can from the most overdue shard first, so that a transaction spans few. It leaves out those that are down.
func (s *Store) Due(ctx context.Context, room Room, limit, followers int) (due []Waiting, err error) {
	backlogs, err := s.oldestDue(ctx, slices.Collect(maps.Keys(room.Lanes)), false)
	if err != nil {
		return nil, err
	}
	backlogs = slices.DeleteFunc(backlogs, func(b backlog) bool { return !room.inAny(b.oldest) })
	slices.SortFunc(backlogs, func(a, b backlog) int { return room.since(a).Compare(room.since(b)) })
	taken := map[string]int{}
	for _, b := range backlogs {
		var (
			lanes []string
			from  []time.Time
			most  []int
		)
		for lane, at := range b.oldest {
			if n := room.In(lane) - taken[lane]; n > 0 {
				lanes, from, most = append(lanes, lane), append(from, at), append(most, n)
			}
		}
		if len(lanes) == 0 || len(due) == limit {
			continue
		}
		query, args := selectDue, []any{lanes, from, most, limit - len(due)}
		if followers > 0 {
			query, args = selectDueAndFollowers, append(args, followers+1)
		}
		found, err := collect[waitingInLane](ctx, s, b.shard, query, args...)
		if pg.IsDown(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		b.bookmarks.found(len(found))
		for _, w := range found {
			due = append(due, w.Waiting)
			taken[w.Lane]++
		}
	}
	return due, nil
}

type waitingInLane struct {
	Waiting
	Lane string
}

// AnyDue reports whether an entry is due in a lane that has room, counting those that others are
// working on. Before it says no, it reads the index from the start, so a drain leaves nothing behind.
// It cannot say no while a shard is down, and then fails.
func (s *Store) AnyDue(ctx context.Context, room Room) (due bool, err error) {
	var backlogs []backlog
	for _, sweep := range []bool{false, true} {
		backlogs, err = s.oldestDue(ctx, nil, sweep)
		if err != nil {
			return false, err
		}
		if room.forAny(backlogs) {
			return true, nil
		}
	}
	for _, b := range backlogs {
		err = cmp.Or(err, b.down)
	}
	return false, err
}

// Unresolved returns up to limit entries whose outcome is unknown and that no attempt holds, in
// the order of their requests. A request has at most one.
func (s *Store) Unresolved(ctx context.Context, afterRequest string, limit int) ([]event.Key, error) {
	keys, err := collectAll[event.Key](ctx, s, selectUnresolved, afterRequest, limit)
	slices.SortFunc(keys, func(a, b event.Key) int { return strings.Compare(a.RequestID, b.RequestID) })
	return keys[:min(len(keys), limit)], err
}

// AnyWaiting reports whether an entry is in one of the lanes, whenever it is due. It leaves out the shards that are down.
func (s *Store) AnyWaiting(ctx context.Context, lanes []string) (found bool, err error) {
	err = s.eachShard(ctx, func(shard pg.Shard) error {
		if found {
			return nil
		}
		var batch pgx.Batch
		batch.Queue(pg.PinPlan)
		s.queueIn(&batch, shard, selectAnyWaiting, lanes).QueryRow(scanInto(&found))
		return pg.UnlessDown(s.read(ctx, &batch))
	})
	return found, err
}
