package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/partition"
	"github.com/onceward/onceward/internal/base/pg"
)

const (
	selectPositions = `
		SELECT topic, record_partition, next_offset, topic_id, first_offset, doubt_until, rewinds, group_name, floor_chosen, partitions
		FROM onceward.positions WHERE consumer = $1`
	insertPosition = `
		INSERT INTO onceward.positions (consumer, topic, record_partition, first_offset, next_offset, topic_id, floor_chosen, partitions)
		VALUES ($1, $2, $3, $4, $4, $5, $6, $7) ON CONFLICT DO NOTHING`
	// Reading a topic again never moves a position back.
	advancePosition = `
		WITH moved AS (
			UPDATE onceward.positions SET next_offset = greatest(next_offset, $5), group_name = CASE WHEN $5 >= next_offset THEN $6 ELSE group_name END
			WHERE` + inPartition + `AND next_offset >= $4
			RETURNING rewinds, next_offset)
		SELECT max(rewinds), max(next_offset), CASE count(*) WHEN 0 THEN onceward.fail_check('a position is behind what was recorded') END FROM moved`
	movePosition = `
		UPDATE onceward.positions SET first_offset = $4, next_offset = $5, topic_id = $6, floor_chosen = $7, partitions = $8,
			doubt_until = $9, rewinds = $10, group_name = $11
		WHERE` + inPartition + `AND (next_offset, topic_id, doubt_until) = ($12, $13, $14)`
)

// Partition names one partition of a topic.
type Partition = partition.ID

// Position is how far a partition has been read.
type Position struct {
	Next    int64
	TopicID string
	// Floor is where the consumer began. An entry made below DoubtUntil begins as unknown.
	Floor, DoubtUntil int64
	// FloorChosen says that the consumer's start passed over records below Floor.
	FloorChosen bool
	// Group last moved Next. It is empty if that is not known.
	Group string
	// Partitions is how many the topic had when this one was first seen, or 0.
	Partitions int32
	// Rewinds counts the times that Next went back for a new log.
	Rewinds int
}

// Rereading reports that records which a restore put in doubt have yet to be read.
func (p Position) Rereading() bool { return p.Next < p.DoubtUntil }

func (p Position) reach() reach { return reach{p.Rewinds, p.Next} }

func lostPosition(p Partition, expected int64) error {
	return fmt.Errorf("%w: it had recorded %s up to offset %d, and no longer has", ErrLost, p, expected)
}

type advance struct {
	partition Partition
	group     string
	from, to  int64
	stored    reach
}

// Advance stores to as the partition's next offset. Commit fails with [ErrLost]
// unless the stored position has reached from.
func (t *Tx) Advance(p Partition, group string, from, to int64) {
	t.advances = append(t.advances, advance{partition: p, group: group, from: from, to: to})
}

func (t *Tx) queueAdvances(batch *pgx.Batch) {
	sort.Slice(t.advances, func(i, j int) bool { return partition.Compare(t.advances[i].partition, t.advances[j].partition) < 0 })
	for i := range t.advances {
		a := &t.advances[i]
		t.store.queue(batch, advancePosition, a.partition.Topic, a.partition.Number, a.from, a.to, a.group).
			QueryRow(checked(func() error { return lostPosition(a.partition, a.from) }, &a.stored.rewinds, &a.stored.next, nil))
	}
}

// Positions returns the position in every partition that the consumer has seen. See also [PatternOf].
func (s *Store) Positions(ctx context.Context) (map[Partition]Position, error) {
	return s.positionsAfter(ctx, &pgx.Batch{})
}

// CurrentPositions is [Store.Positions], and fails on a standby, whose lag would look like lost commits.
func (s *Store) CurrentPositions(ctx context.Context) (map[Partition]Position, error) {
	var batch pgx.Batch
	pg.QueueWritable(&batch)
	return s.positionsAfter(ctx, &batch)
}

func (s *Store) positionsAfter(ctx context.Context, batch *pgx.Batch) (map[Partition]Position, error) {
	positions := map[Partition]Position{}
	s.queue(batch, selectPositions).Query(func(rows pgx.Rows) error { return s.scanPositions(rows, positions) })
	return positions, pg.Send(ctx, s.Pool, batch)
}

func (s *Store) scanPositions(rows pgx.Rows, into map[Partition]Position) error {
	p, at := Partition{}, Position{}
	_, err := pgx.ForEachRow(rows, positionColumns(&p, &at), func() error {
		into[p] = at
		s.Memory.learn(p, at.reach())
		return nil
	})
	return err
}

func positionColumns(p *Partition, at *Position) []any {
	return []any{&p.Topic, &p.Number, &at.Next, &at.TopicID, &at.Floor, &at.DoubtUntil, &at.Rewinds, &at.Group, &at.FloorChosen, &at.Partitions}
}

// Begin stores a topic's floors, all at once. If another process was first, its floors stand.
func (s *Store) Begin(ctx context.Context, floors map[Partition]Position) error {
	var batch pgx.Batch
	for _, p := range slices.SortedFunc(maps.Keys(floors), partition.Compare) {
		s.queuePlace(&batch, p, nil, floors[p])
	}
	return s.send(ctx, &batch)
}

// A pattern that has been begun is kept as a position, so that it is read in one snapshot with the
// others, and at no further cost. No topic has a colon in its name, and no partition this number.
const (
	patternPrefix    = "pattern:"
	patternPartition = -1
)

// BeginPattern stores that each topic which matches the pattern today has its position.
func (s *Store) BeginPattern(ctx context.Context, pattern string) error {
	return s.Begin(ctx, map[Partition]Position{{Topic: patternPrefix + pattern, Number: patternPartition}: {}})
}

// PatternOf returns the pattern that a position stands for, if it is one of [Store.BeginPattern].
func PatternOf(p Partition) (pattern string, ok bool) {
	return strings.CutPrefix(p.Topic, patternPrefix)
}

func (s *Store) queuePlace(batch *pgx.Batch, p Partition, stored *Position, to Position) *pgx.QueuedQuery {
	if stored == nil {
		return s.queue(batch, insertPosition, p.Topic, p.Number, to.Next, to.TopicID, to.FloorChosen, to.Partitions)
	}
	return s.queue(batch, movePosition, p.Topic, p.Number, to.Floor, to.Next, to.TopicID, to.FloorChosen, to.Partitions,
		to.DoubtUntil, to.Rewinds, to.Group, stored.Next, stored.TopicID, stored.DoubtUntil)
}

// Place sets a partition's position, if nobody has changed it from stored, which is
// nil for a partition not seen before. A gap, unless empty, opens a review with that reason.
func (s *Store) Place(ctx context.Context, p Partition, stored *Position, to Position, gap string) error {
	return s.change(ctx, func(ctx context.Context, t *Tx) error {
		var (
			batch pgx.Batch
			moved int
		)
		s.queuePlace(&batch, p, stored, to).Exec(countInto(&moved))
		err := t.send(ctx, &batch)
		if moved > 0 && gap != "" {
			t.Flag(gapAt(p, to.Next, gap))
		}
		return err
	})
}
