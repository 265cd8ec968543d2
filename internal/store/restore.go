package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/partition"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/ledger"
)

const (
	restorePosition = `
		UPDATE onceward.positions SET next_offset = greatest(next_offset, $4), doubt_until = greatest(doubt_until, $5)
		WHERE` + inPartition
	insertGap    = `INSERT INTO onceward.reviews (consumer, consumer_version, kind, event_id, topic, record_partition, record_offset, reason`
	openGap      = insertGap + `) VALUES ($1, $2, 'gap', '', $3, $4, $5, $6)`
	recordRepair = insertGap + `, closed_at, resolution, decided_by, note)
		VALUES ($1, $2, 'gap', '', $3, $4, $5, $6, now(), $7, $8, nullif($9, ''))`

	unfinished          = ` FROM onceward.entries WHERE consumer = $1 AND` + isUnfinished
	lockUnfinishedHeads = `
		SELECT FROM onceward.heads WHERE consumer = $1 AND request_id IN (SELECT unnest(ARRAY[request_id, line])` + unfinished + `)` + inLockOrder
	selectUnfinishedAfter = `
		SELECT request_id, revision, operation` + unfinished + `AND (request_id, turn) > ($2, $3) ORDER BY request_id, turn LIMIT $4`
	closeEntryReviews = `UPDATE onceward.reviews SET closed_at = now(), resolution = 'restored' WHERE consumer = $1 AND` + isOpen + `AND` + holdsEntry

	// Partitions that the new log does not have would otherwise go on stopping the consumer.
	clearOldLog = `
		UPDATE onceward.positions SET first_offset = 0, floor_chosen = false, doubt_until = 0
		WHERE consumer = $1 AND topic = $2 AND topic_id <> $3`

	recordDoubts = `
		INSERT INTO onceward.pauses (consumer, paused_by, note, resumed_at, resumed_by, restored_at, doubt_before, doubt_until)
		VALUES ($1, $2, $6, now(), $2, now(), ` + doubtBefore + `, now() + $5::interval)
		RETURNING restored_at`
	// It takes a repair's LostAt as $3, and its Resends as $4.
	doubtBefore = `coalesce(now() + nullif($4::interval, '0'), $3, now())`
)

// Restoration is one partition's part in a [Restore].
type Restoration struct {
	// From is where the consumer goes on, unless the repair skips.
	From Position
	// Replaced is the stored position, if that belongs to a log that is gone, and Gap says so.
	Replaced *Position
	Gap      string

	Group, DoubtUntil int64
}

// Restore is the ledger's half of a repair.
type Restore struct {
	Partitions map[Partition]Restoration
	// Skip moves positions up to the group's. NothingLost puts nothing in doubt.
	Skip, NothingLost, DryRun bool
	// Accepted says that the person has said what to do about a log that was replaced, so that it needs no review.
	Accepted bool
	// LostAt may be zero, and is then the time of the repair.
	LostAt time.Time
	// Resubmits is how long work from no topic is in doubt, and Resends how long every new event is.
	Resubmits, Resends time.Duration
	By, Note           string
	// ResubmitsGiven lets Resubmits shorten what earlier repairs have left in doubt in a shard.
	ResubmitsGiven bool
	// Requests says that the consumer is one of synchronous requests.
	Requests bool
	Parting  Parting
}

// Restore applies and records a repair, and returns how many entries it put in doubt.
func (s *Store) Restore(ctx context.Context, r Restore) (doubted int, err error) {
	shards, err := s.Shards(ctx)
	if err != nil {
		return 0, err
	}
	var batch pgx.Batch
	keyless := shards.Of(pg.Keyless)
	by, note := entry.Label(r.By), entry.Text(r.Note)
	if r.NothingLost {
		s.queue(&batch, selectPause+` FOR UPDATE`).QueryRow(s.refuseKnownLoss)
	}
	s.queueRepaired(&batch, by)
	s.queueTrustServer(&batch, by, note)
	for _, p := range slices.SortedFunc(maps.Keys(r.Partitions), partition.Compare) {
		at := r.Partitions[p]
		record := func(reason string, resolution ledger.Resolution) {
			s.queueIn(&batch, keyless, recordRepair, entry.Label(s.Version), p.Topic, p.Number, at.From.Next, reason, string(resolution), by, note)
		}
		s.queuePlace(&batch, p, at.Replaced, at.From)
		if at.Replaced != nil && r.Accepted {
			record(at.Gap, ledger.ResolvedRewind)
		} else if at.Replaced != nil {
			s.queueIn(&batch, keyless, openGap, entry.Label(s.Version), p.Topic, p.Number, at.From.Next, at.Gap+", so what the lost database read of it cannot be read again")
		}
		next, resolution := at.From.Next, ledger.ResolvedRewind
		if r.Skip {
			next, resolution = at.Group, ledger.ResolvedSkip
		}
		if r.Parting.Any() {
			s.queue(&batch, movePositionBack, p.Topic, p.Number, at.From.Next)
		}
		s.queue(&batch, restorePosition, p.Topic, p.Number, next, at.DoubtUntil)
		if at.Group > at.From.Next && (at.Replaced == nil || r.Skip) {
			record(fmt.Sprintf("%s: the group had passed offsets %d to %d, and the ledger had not", p, at.From.Next, at.Group-1), resolution)
		}
	}
	for p, at := range r.Partitions {
		if at.Replaced != nil {
			s.queue(&batch, clearOldLog, p.Topic, at.From.TopicID)
		}
	}
	repair := func(ctx context.Context, db pgx.Tx) (err error) {
		if shards.Sharded() {
			err = s.rejoin(ctx, db, shards, r)
		}
		if err == nil && !r.NothingLost {
			doubted, err = s.doubtUnfinished(ctx, db, shards, r, by, note)
		}
		if err == nil {
			err = db.SendBatch(ctx, &batch).Close()
		}
		if err == nil && shards.Sharded() && (r.Parting.Any() || len(r.Partitions) > 0) {
			err = s.coverAnew(ctx, db, shards)
		}
		return err
	}
	err = s.Write(ctx, r.DryRun, func(db pgx.Tx) error {
		return s.reach(ctx, shards, func(ctx context.Context) error { return repair(ctx, db) })
	})
	if r.Parting.Any() {
		// The positions that it remembers have been moved back.
		s.Memory.Clear()
	}
	return doubted, err
}

// doubtUnfinished records the repair's doubts, and applies them to the unfinished entries.
func (s *Store) doubtUnfinished(ctx context.Context, db pgx.Tx, shards pg.Shards, r Restore, by, note string) (doubted int, err error) {
	var (
		batch      pgx.Batch
		restoredAt time.Time
	)
	affected := slices.DeleteFunc(slices.Clone(shards), func(shard pg.Shard) bool { return !s.Outside && !r.Parting.doubts(shard) })
	if len(affected) == 0 {
		return 0, nil
	}
	for _, shard := range affected {
		s.queueIn(&batch, shard, lockUnfinishedHeads)
		s.queueIn(&batch, shard, closeEntryReviews)
	}
	if s.Outside {
		s.queue(&batch, recordDoubts, by, pg.TimeOrNull(r.LostAt), r.Resends, r.Resubmits, note).QueryRow(scanInto(&restoredAt))
	}
	batch.Queue(pinPlan)
	err = db.SendBatch(ctx, &batch).Close()
	for i := 0; err == nil && i < len(affected); i++ {
		var n int
		n, err = s.doubtShard(ctx, db, shards, affected[i], restoredAt, r.Parting.doubts(affected[i]))
		doubted += n
	}
	if r.Requests && doubted > 0 {
		return 0, fmt.Errorf("consumer %s has unfinished entries, so it does not take synchronous requests; repair it with the program that has its handler", s.Consumer)
	}
	return doubted, err
}

// doubtShard takes a shard's unfinished entries a page at a time.
func (s *Store) doubtShard(ctx context.Context, db pgx.Tx, shards pg.Shards, shard pg.Shard, restoredAt time.Time, parted bool) (doubted int, err error) {
	for last := (&entry.Entry{}); ; {
		var batch pgx.Batch
		var keys []event.Key
		s.queueIn(&batch, shard, selectUnfinishedAfter, last.Key.RequestID, last.Turn, pg.PageSize).Query(pg.CollectInto(&keys, pgx.RowToStructByPos[event.Key]))
		if err := db.SendBatch(ctx, &batch).Close(); err != nil || len(keys) == 0 {
			return doubted, err
		}
		t := s.newTx(db, shards)
		if err := cmp.Or(t.hold(ctx, &pgx.Batch{}, waitForLocked, keys), t.LoadProgress(ctx, keys)); err != nil {
			return 0, err
		}
		for _, key := range keys {
			last = t.Entry(key)
			if s.Outside {
				t.PutInDoubt(last, restoredAt)
			}
			if parted {
				t.Part(last)
			}
		}
		if err := t.write(ctx); err != nil {
			return 0, err
		}
		doubted += len(keys)
	}
}

// refuseKnownLoss keeps a person from saying that nothing was lost when a process has seen that something was.
func (s *Store) refuseKnownLoss(row pgx.Row) error {
	if err := s.scanPause(row); errors.Is(err, errLostBefore) || !errors.Is(err, ledger.ErrPaused) {
		return err
	}
	return nil
}

const (
	repairs = ` FROM onceward.pauses WHERE consumer = $1 AND restored_at IS NOT NULL`
	// The first release kept no row for a repair, and only its offsets show it.
	selectDoubtedOffsets = doubtedOffsets + `(doubt_until > 0 OR EXISTS (SELECT` + repairs + `))`
	doubtedOffsets       = `SELECT topic, record_partition, doubt_until FROM onceward.positions WHERE consumer = $1 AND `
	selectRepairs        = `SELECT max(restored_at), max(doubt_before), (array_agg(doubt_until ORDER BY id DESC))[1]` + repairs
	selectUpdated        = `SELECT updated_at FROM onceward.entries WHERE` + hasKey
)

// queueDoubts loads what the consumer's repairs have left in doubt.
func (t *Tx) queueDoubts(batch *pgx.Batch) {
	s, d := t.store, &t.Doubts
	d.Below = map[Partition]int64{}
	s.queue(batch, selectDoubtedOffsets).Query(scanOffsets(d.Below))
	t.queuePartings(batch)
	s.queue(batch, selectRepairs).QueryRow(func(row pgx.Row) error {
		var restored, before, until pgtype.Timestamptz
		err := row.Scan(&restored, &before, &until)
		d.RestoredAt, d.EventsBefore, d.SubmittedUntil = restored.Time, before.Time, until.Time
		return err
	})
}

func scanOffsets(into map[Partition]int64) func(pgx.Rows) error {
	return func(rows pgx.Rows) error {
		p, offset := Partition{}, int64(0)
		_, err := pgx.ForEachRow(rows, []any{&p.Topic, &p.Number, &offset}, func() error {
			into[p] = offset
			return nil
		})
		return err
	}
}

// LoadForRetry loads what giving a finished entry another turn needs. It returns that turn, and when the entry finished.
func (t *Tx) LoadForRetry(ctx context.Context, key event.Key) (turn int64, finishedAt time.Time, err error) {
	var batch pgx.Batch
	t.queueDoubts(&batch)
	t.store.queueIn(&batch, t.shards.Of(key.RequestID), selectUpdated, key.RequestID, key.Revision, key.Operation).QueryRow(scanInto(&finishedAt))
	batch.Queue(t.store.Schema.SQL(drawDeliveryIDs), 1).QueryRow(scanInto(&turn))
	err = t.send(ctx, &batch)
	return turn, finishedAt, err
}
