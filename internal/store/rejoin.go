package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/partition"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/ledger"
)

// This file has the part of a repair that joins the shards to the main schema again, and the copies of the positions that it goes by.

const (
	upsertCovered = `
		INSERT INTO onceward.covered (consumer, topic, record_partition, next_offset, rewinds, topic_id)
		SELECT $1, * FROM unnest($2::text[], $3::int[], $4::bigint[], $5::int[], $6::text[])
		ON CONFLICT ON CONSTRAINT covered_id DO UPDATE SET next_offset = excluded.next_offset, rewinds = excluded.rewinds, topic_id = excluded.topic_id`
	selectCovered = `SELECT topic, record_partition, next_offset, rewinds, topic_id FROM onceward.covered WHERE consumer = $1`
	// The log is the same, so this is not one of the position's rewinds.
	movePositionBack = `UPDATE onceward.positions SET next_offset = least(next_offset, $4) WHERE` + inPartition

	levelShardMark = `
		INSERT INTO onceward.watermarks AS w (consumer, slot, mark) VALUES ($1, $2, $3)
		ON CONFLICT ON CONSTRAINT watermark_id DO UPDATE SET mark = greatest(w.mark, excluded.mark)`
	levelMainMark = `
		INSERT INTO onceward.shard_watermarks AS w (consumer, slot, mark, shard) VALUES ($1, $2, $3, $4)
		ON CONFLICT ON CONSTRAINT shard_watermark_id DO UPDATE SET mark = greatest(w.mark, excluded.mark)`

	selectHighestIDs = `SELECT (SELECT coalesce(max(mark), 0) FROM onceward.watermarks), (SELECT coalesce(max(id), 0) FROM onceward.reviews)`
	// Drawing the ids needs no more than the usual grant, and cannot set a sequence back under another session.
	drawIDsUpTo = `SELECT count(nextval($1::text::regclass)) FROM (SELECT generate_series(nextval($1::text::regclass) + 1, $2::bigint)) behind`

	selectOpenReviewIDs = `SELECT id FROM onceward.reviews WHERE` + isOpen
	selectReviewIDs     = `SELECT id FROM onceward.reviews WHERE id = ANY ($1::bigint[]) ORDER BY id`
	drawReviewID        = `SELECT nextval('onceward.review_ids')`
	renumberReview      = `UPDATE onceward.reviews SET id = $2 WHERE id = $1`

	selectForgetting = `
		SELECT coalesce(sum(n) FILTER (WHERE measure = '` + measureForgotten + `'), 0)::bigint, max(n) FILTER (WHERE measure = '` + measureHorizon + `')
		FROM onceward.tallies WHERE consumer = $1 AND measure IN ('` + measureForgotten + `', '` + measureHorizon + `')`
	raiseForgotten = `UPDATE onceward.features SET forgotten = greatest(forgotten, $2) WHERE` + horizonRow

	recordParting = `
		INSERT INTO onceward.partings AS p (consumer, shard, repaired_at, doubt_before, doubt_until, next_id)
		VALUES ($1, $2, now(), ` + doubtBefore + `, now() + $5::interval, nextval('onceward.delivery_ids'))
		ON CONFLICT ON CONSTRAINT parting_id DO UPDATE SET repaired_at = excluded.repaired_at,
			doubt_before = greatest(p.doubt_before, excluded.doubt_before), doubt_until = excluded.doubt_until, next_id = excluded.next_id`
	limitPartings       = `UPDATE onceward.partings SET doubt_until = least(doubt_until, now() + $2::interval) WHERE consumer = $1`
	selectPartedOffsets = doubtedOffsets + `EXISTS (SELECT FROM onceward.partings WHERE consumer = $1)`
	selectPartings      = `SELECT shard, repaired_at, doubt_before, doubt_until, next_id,
		EXISTS (SELECT FROM onceward.positions p WHERE consumer = $1 AND p.next_offset < p.doubt_until) FROM onceward.partings WHERE consumer = $1`
)

// cover copies the positions into each shard that lacks them. They must have been read before, so that a shard
// which keeps the copy has kept its records below them too. One that does not answer keeps its older copy.
func (s *Store) cover(ctx context.Context, shards pg.Shards, positions map[Partition]Position) error {
	w := &s.Memory.shards
	for _, shard := range shards.Health(s.Pool).Up(shards) {
		if maps.Equal(w.covered[shard.Number], positions) {
			continue
		}
		batch := s.begin()
		s.queueCovered(batch, shard, positions)
		limited, cancel := context.WithTimeout(ctx, shardPatience)
		tx, err := pg.Begin(limited, s.Pool, batch)
		if err == nil {
			err = tx.Commit(limited)
		}
		cancel()
		switch {
		case errors.Is(err, ErrLost):
			return err
		case err == nil && w.covered == nil:
			w.covered = map[int]map[Partition]Position{shard.Number: maps.Clone(positions)}
		case err == nil:
			w.covered[shard.Number] = maps.Clone(positions)
		}
	}
	return nil
}

func (s *Store) queueCovered(batch *pgx.Batch, shard pg.Shard, positions map[Partition]Position) {
	var (
		topics, ids      []string
		numbers, rewinds []int32
		offsets          []int64
	)
	for _, p := range slices.SortedFunc(maps.Keys(positions), partition.Compare) {
		at := positions[p]
		topics, numbers = append(topics, p.Topic), append(numbers, p.Number)
		offsets, rewinds, ids = append(offsets, at.Next), append(rewinds, int32(at.Rewinds)), append(ids, at.TopicID)
	}
	s.queueIn(batch, shard, upsertCovered, topics, numbers, offsets, rewinds, ids)
	queueWatermark(batch, shard, s.Consumer, false)
}

// Parting is how a consumer's shards differ from the main schema.
type Parting struct {
	// Shards has the numbers of those that differ.
	Shards []int
	// MainLost says that the main schema has lost commits. A shard that agrees with it may then have lost the same ones.
	MainLost bool

	marks   map[int]map[slot]copies
	covered []map[Partition]Position
}

// Parting compares every shard with the main schema, and fails if one does not answer.
func (s *Store) Parting(ctx context.Context) (p Parting, err error) {
	shards, err := s.Shards(ctx)
	if !shards.Sharded() {
		return p, err
	}
	p.marks = map[int]map[slot]copies{}
	err = s.reachEach(ctx, func(ctx context.Context, shard pg.Shard) error {
		marks, err := partedIn(ctx, s.Pool, shard, []string{s.Consumer})
		if err != nil || len(marks) == 0 {
			return err
		}
		for _, c := range marks {
			p.MainLost = p.MainLost || c.main < c.shard
		}
		covered, id, at := map[Partition]Position{}, Partition{}, Position{}
		rows, _ := s.Pool.Query(ctx, shard.SQL(selectCovered), s.Consumer) // ForEachRow returns the error.
		_, err = pgx.ForEachRow(rows, []any{&id.Topic, &id.Number, &at.Next, &at.Rewinds, &at.TopicID}, func() error {
			covered[id] = at
			return nil
		})
		p.Shards, p.marks[shard.Number], p.covered = append(p.Shards, shard.Number), marks, append(p.covered, covered)
		return err
	})
	return p, err
}

// Any reports whether some shard differs.
func (p Parting) Any() bool { return len(p.Shards) > 0 }

// ReadOnFrom returns the offset below which every shard has had its records of a partition.
func (p Parting) ReadOnFrom(id Partition, stored Position) int64 {
	next := stored.Next
	for _, covered := range p.covered {
		if at, ok := covered[id]; ok && at.Rewinds == stored.Rewinds && at.TopicID == stored.TopicID {
			next = min(next, max(at.Next, stored.Floor))
		} else {
			next = min(next, stored.Floor)
		}
	}
	return next
}

// doubts reports whether a shard's entries may have parted from their writes.
func (p Parting) doubts(shard pg.Shard) bool {
	return p.Any() && (p.MainLost || slices.Contains(p.Shards, shard.Number))
}

// rejoin makes the copies of the watermarks equal, and records which shards are in doubt. It begins a repair's transaction.
func (s *Store) rejoin(ctx context.Context, db pgx.Tx, shards pg.Shards, r Restore) error {
	var (
		read, write      pgx.Batch
		delivery, review int64
	)
	if r.ResubmitsGiven {
		s.queue(&write, limitPartings, r.Resubmits)
	}
	for i := 0; r.Parting.Any() && i < len(shards); i++ {
		read.Queue(shards[i].SQL(selectHighestIDs)).QueryRow(func(row pgx.Row) error {
			var own, ownReview int64
			err := row.Scan(&own, &ownReview)
			delivery, review = max(delivery, own), max(review, ownReview)
			return err
		})
	}
	if err := db.SendBatch(ctx, &read).Close(); err != nil {
		return err
	}
	if r.Parting.Any() {
		write.Queue(drawIDsUpTo, s.Schema.SQL("onceward.delivery_ids"), delivery)
		write.Queue(drawIDsUpTo, s.Schema.SQL("onceward.review_ids"), review)
		reason := fmt.Sprintf("the main schema and shards %v no longer had the same commits", r.Parting.Shards)
		s.queueIn(&write, shards.Of(pg.Keyless), recordRepair, entry.Label(s.Version), "", nil, nil, reason, string(ledger.ResolvedRewind), entry.Label(r.By), entry.Text(r.Note))
	}
	if r.Parting.Any() && r.Parting.MainLost {
		// A shard may have kept a cancel, and the main schema lost the row that has cancels read.
		s.queueFeatures(&write, []entry.Feature{entry.FeatureCancel})
	}
	for _, shard := range shards {
		for at, c := range r.Parting.marks[shard.Number] {
			s.queueIn(&write, shard, levelShardMark, at.number, max(c.main, c.shard))
			s.queueIn(&write, shard, levelMainMark, at.number, max(c.main, c.shard), shard.Number)
		}
		if r.Parting.doubts(shard) {
			s.queue(&write, recordParting, shard.Number, pg.TimeOrNull(r.LostAt), r.Resends, r.Resubmits)
		}
	}
	if err := db.SendBatch(ctx, &write).Close(); err != nil || !r.Parting.MainLost {
		return err
	}
	if err := s.restoreHorizon(ctx, db, shards); err != nil {
		return err
	}
	return s.renumberReviews(ctx, db, shards)
}

// restoreHorizon tells the main schema again of the horizon that the shards went by, and of what they have forgotten.
// The ledger would otherwise pass for whole, and take an old record for new.
func (s *Store) restoreHorizon(ctx context.Context, db pgx.Tx, shards pg.Shards) error {
	var (
		read, write pgx.Batch
		forgotten   int64
		horizons    []int64
	)
	for _, shard := range shards {
		s.queueIn(&read, shard, selectForgetting).QueryRow(func(row pgx.Row) error {
			var (
				own     int64
				horizon *int64
			)
			err := row.Scan(&own, &horizon)
			forgotten += own
			if horizon != nil {
				horizons = append(horizons, *horizon)
			}
			return err
		})
	}
	if err := db.SendBatch(ctx, &read).Close(); err != nil || len(horizons) == 0 {
		return err
	}
	s.queue(&write, moveHorizon, time.UnixMicro(slices.Max(horizons)))
	s.queue(&write, raiseForgotten, forgotten)
	return db.SendBatch(ctx, &write).Close()
}

// renumberReviews gives new ids to the reviews, of any consumer, that share one with a review in a lower shard, which
// is the one that commands find. A main schema that has lost commits gives ids again. Two closed reviews may keep theirs.
func (s *Store) renumberReviews(ctx context.Context, db pgx.Tx, shards pg.Shards) error {
	var (
		readOpen, readSame, write pgx.Batch
		open                      []int64
		taken                     = map[int64]bool{}
	)
	for _, shard := range shards {
		readOpen.Queue(shard.SQL(selectOpenReviewIDs)).Query(pg.CollectInto(&open, pgx.RowTo[int64]))
	}
	if err := db.SendBatch(ctx, &readOpen).Close(); err != nil {
		return err
	}
	same := make([][]int64, len(shards))
	for _, shard := range shards {
		readSame.Queue(shard.SQL(selectReviewIDs), open).Query(pg.CollectInto(&same[shard.Number], pgx.RowTo[int64]))
	}
	if err := db.SendBatch(ctx, &readSame).Close(); err != nil {
		return err
	}
	for _, shard := range shards {
		for _, id := range same[shard.Number] {
			if taken[id] {
				var fresh int64
				if err := db.QueryRow(ctx, s.Schema.SQL(drawReviewID)).Scan(&fresh); err != nil {
					return err
				}
				write.Queue(shard.SQL(renumberReview), id, fresh)
			}
			taken[id] = true
		}
	}
	return db.SendBatch(ctx, &write).Close()
}

// coverAnew ends a repair's transaction. It raises a watermark in every shard, so a node that loses the repair is seen to.
func (s *Store) coverAnew(ctx context.Context, db pgx.Tx, shards pg.Shards) error {
	positions := map[Partition]Position{}
	rows, _ := db.Query(ctx, s.Schema.SQL(selectPositions), s.Consumer) // scanPositions returns the error.
	if err := s.scanPositions(rows, positions); err != nil {
		return err
	}
	var batch pgx.Batch
	for _, shard := range shards {
		s.queueCovered(&batch, shard, positions)
	}
	return db.SendBatch(ctx, &batch).Close()
}

// queuePartings loads what repairs have left in doubt in each shard.
func (t *Tx) queuePartings(batch *pgx.Batch) {
	if !t.shards.Sharded() {
		return
	}
	s, below, byShard := t.store, map[Partition]int64{}, map[int]entry.Parting{}
	s.queue(batch, selectPartings).Query(func(rows pgx.Rows) error {
		shard, p := 0, entry.Parting{Doubts: entry.Doubts{Below: below}}
		_, err := pgx.ForEachRow(rows, []any{&shard, &p.RestoredAt, &p.EventsBefore, &p.SubmittedUntil, &p.NextID, &p.Rereading}, func() error {
			byShard[shard] = p
			return nil
		})
		if len(byShard) > 0 {
			t.PartingOf = func(requestID string) entry.Parting { return byShard[t.shards.Of(requestID).Number] }
		}
		return err
	})
	s.queue(batch, selectPartedOffsets).Query(scanOffsets(below))
}
