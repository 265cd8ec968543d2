package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
)

// This file has the steps by which a consumer prunes itself, and forget.go those by which it forgets keys.
// Each step is one short transaction that holds the consumer's row of the table retention. Each shard has
// such a row, and is swept by itself.
//
// A cursor walks the audit trail once. A row that must stay is noted with the time before which it
// cannot be pruned, and is not read again until then.

const (
	// A pass begins with a few audit rows, since most find few that have aged.
	firstAuditPage, largestAuditPage = 8, 500
	// A transaction draws its ids before it commits. So the cursor stays this far behind, and passes over no row.
	cursorLag = time.Hour

	beginRetention = `INSERT INTO onceward.retention (consumer) SELECT $1 WHERE NOT EXISTS (SELECT FROM onceward.retention WHERE consumer = $1) ON CONFLICT DO NOTHING`
	takeTurn       = `SELECT now(), pruned_to, folded_to, listed_to FROM onceward.retention WHERE consumer = $1 FOR UPDATE SKIP LOCKED`
	checkRunning   = `SELECT WHERE ` + notPaused

	movePrunedTo = `UPDATE onceward.retention SET pruned_to = $2 WHERE consumer = $1`
	moveFoldedTo = `UPDATE onceward.retention SET folded_to = greatest(folded_to, ` + foldedBefore + `) WHERE consumer = $1`

	noteUnpruned = `
		INSERT INTO onceward.unpruned (consumer, delivery_id, since) SELECT $1, * FROM unnest($2::bigint[], $3::timestamptz[])
		ON CONFLICT ON CONSTRAINT unpruned_id DO NOTHING`
	takeUnpruned = `
		DELETE FROM onceward.unpruned target USING (
			SELECT` + address + `FROM onceward.unpruned WHERE consumer = $1 AND since < $2 ORDER BY since LIMIT $3) found
		WHERE` + isFound + `RETURNING delivery_id`

	selectLacking = `
		SELECT ARRAY(SELECT grant_ FROM unnest($1::text[], $2::text[]) k (grant_, table_) WHERE NOT has_table_privilege(table_, split_part(grant_, ' ', 1)))`
)

// ErrNotNow ends a pass of retention, because another process is at it or the consumer is paused.
var ErrNotNow = errors.New("it is not this process's turn")

// ErrLacksGrant reports that the role could not apply the consumer's retention.
var ErrLacksGrant = errors.New("the role lacks a grant that retention needs")

// These are what retention needs beyond a consumer's own grants, as a privilege and its tables.
var (
	pruningGrants    = []string{"INSERT retention unpruned", "UPDATE retention", "DELETE unpruned deliveries history tallies"}
	forgettingGrants = []string{"INSERT ages", "UPDATE ages features", "DELETE ages heads entries runs places reviews queue_items"}
)

// CheckRetentionGrants fails with [ErrLacksGrant] unless the role can prune every shard, and with keys forget too.
func (s *Store) CheckRetentionGrants(ctx context.Context, keys bool) error {
	shards, err := s.Shards(ctx)
	if err != nil {
		return err
	}
	return s.checkRetentionGrants(ctx, shards, keys)
}

// CheckGrants is [Store.CheckRetentionGrants] for the shard that is being swept.
func (w *Sweep) CheckGrants(ctx context.Context, keys bool) error {
	return w.Store.checkRetentionGrants(ctx, pg.Shards{w.shard}, keys)
}

func (s *Store) checkRetentionGrants(ctx context.Context, shards pg.Shards, keys bool) error {
	wanted := pruningGrants
	if keys {
		wanted = slices.Concat(wanted, forgettingGrants)
	}
	var (
		batch                 pgx.Batch
		each, tables, lacking []string
	)
	for _, shard := range shards {
		for _, grant := range wanted {
			words := strings.Fields(grant)
			for _, name := range words[1:] {
				table := shard.SQL("onceward." + name)
				if table != s.Schema.SQL("onceward."+name) {
					name = shard.Schema().Name() + "." + name
				}
				if grant := words[0] + " on " + name; !slices.Contains(each, grant) {
					each, tables = append(each, grant), append(tables, table)
				}
			}
		}
	}
	batch.Queue(selectLacking, each, tables).QueryRow(scanInto(&lacking))
	if err := pg.Send(ctx, s.Pool, &batch); err != nil || len(lacking) == 0 {
		return s.Schema.Explain(err)
	}
	return fmt.Errorf("%w (%s); docs/operations.md lists them", ErrLacksGrant, strings.Join(lacking, ", "))
}

// Sweep is one pass of retention.
type Sweep struct {
	Store *Store
	// Rest is called between two steps, with how long the first took.
	Rest func(ctx context.Context, took time.Duration)

	// The rest counts what has been committed.
	Pruned
	Forgotten int

	// shard is the one that [Sweep.InEachShard] has come to.
	shard pg.Shard
}

// turn is the consumer's row of the table retention, and the database's time.
type turn struct {
	now, foldedTo time.Time
	prunedTo      int64
	listedTo      *string
}

// InEachShard calls sweep for each shard, whether or not that failed for another. The other methods are for sweep to call.
func (w *Sweep) InEachShard(ctx context.Context, sweep func() error) error {
	return w.Store.tryEachShard(ctx, func(_ context.Context, shard pg.Shard) error {
		w.shard = shard
		return sweep()
	})
}

// Begin comes before the steps.
func (w *Sweep) Begin(ctx context.Context) error {
	var batch pgx.Batch
	w.queue(&batch, beginRetention)
	return w.Store.send(ctx, &batch)
}

func (w *Sweep) queue(batch *pgx.Batch, statement string, args ...any) *pgx.QueuedQuery {
	return w.Store.queueIn(batch, w.shard, statement, args...)
}

// step is part of a pass. It reports whether to take another like it.
type step func(ctx context.Context, t *Tx, at turn) (more bool, err error)

// repeat commits each step by itself. A rebuild waits for one that is under way, and its pause stops the next.
func (w *Sweep) repeat(ctx context.Context, next step) error {
	for more := true; more; {
		began, pruned, forgotten := time.Now(), w.Pruned, w.Forgotten
		err := w.Store.change(ctx, func(ctx context.Context, t *Tx) (err error) {
			var (
				batch pgx.Batch
				at    turn
			)
			// Without statistics the planner may sort all that has aged, for the sake of its first rows.
			batch.Queue(forbidSort)
			w.Store.queue(&batch, checkRunning).QueryRow(func(row pgx.Row) error { return row.Scan() })
			w.queue(&batch, takeTurn).QueryRow(func(row pgx.Row) error { return row.Scan(&at.now, &at.prunedTo, &at.foldedTo, &at.listedTo) })
			t.queueClock(&batch)
			if err = t.send(ctx, &batch); errors.Is(err, pgx.ErrNoRows) {
				return ErrNotNow
			} else if err == nil {
				more, err = next(ctx, t, at)
			}
			return err
		})
		if err != nil {
			w.Pruned, w.Forgotten = pruned, forgotten
			return err
		}
		if more {
			w.Rest(ctx, time.Since(began))
		}
	}
	return nil
}

// Prune is [Store.Prune] for what has aged since the last pass.
func (w *Sweep) Prune(ctx context.Context, cutoff time.Time) error {
	for _, next := range []step{w.pruneLeft(cutoff), w.pruneAged(cutoff), w.pruneRest(cutoff)} {
		if err := w.repeat(ctx, next); err != nil {
			return err
		}
	}
	return nil
}

// pruneAged goes on from the cursor.
func (w *Sweep) pruneAged(cutoff time.Time) step {
	after, size := int64(0), firstAuditPage
	return func(ctx context.Context, t *Tx, at turn) (more bool, err error) {
		var (
			read, write pgx.Batch
			page        []auditAge
		)
		after = max(after, at.prunedTo)
		w.queue(&read, selectOld, cutoff, after, size).Query(pg.CollectInto(&page, pgx.RowToStructByPos[auditAge]))
		if err := t.send(ctx, &read); err != nil {
			return false, err
		}
		// Ids are not quite in the order of time, so a few young rows may be among the old.
		for len(page) > 0 && !page[len(page)-1].ReceivedAt.Before(cutoff) {
			page = page[:len(page)-1]
		}
		if len(page) == 0 {
			return false, nil
		}
		last := page[len(page)-1]
		if last.ReceivedAt.Before(at.now.Add(-cursorLag)) {
			w.queue(&write, movePrunedTo, last.ID)
		}
		after, more, size = last.ID, len(page) == size, min(2*size, largestAuditPage)
		return more, w.pruneOrNote(ctx, t, &write, cutoff, page)
	}
}

// pruneLeft looks again at the rows that had to stay, once their time has come.
func (w *Sweep) pruneLeft(cutoff time.Time) step {
	return func(ctx context.Context, t *Tx, _ turn) (bool, error) {
		var (
			take, read pgx.Batch
			ids        []int64
			page       []auditAge
		)
		w.queue(&take, takeUnpruned, cutoff, largestAuditPage).Query(pg.CollectInto(&ids, pgx.RowTo[int64]))
		if err := t.send(ctx, &take); err != nil || len(ids) == 0 {
			return false, err
		}
		w.queue(&read, selectAuditRows, cutoff, ids).Query(pg.CollectInto(&page, pgx.RowToStructByPos[auditAge]))
		if err := t.send(ctx, &read); err != nil {
			return false, err
		}
		return len(ids) == largestAuditPage, w.pruneOrNote(ctx, t, &pgx.Batch{}, cutoff, page)
	}
}

// pruneOrNote prunes what it can of the page, and notes the rest together with the batch.
func (w *Sweep) pruneOrNote(ctx context.Context, t *Tx, batch *pgx.Batch, cutoff time.Time, page []auditAge) error {
	if err := t.prune(ctx, w.shard, cutoff, page); err != nil {
		return err
	}
	w.count(page, cutoff)
	if left := slices.DeleteFunc(page, func(row auditAge) bool { return row.Since.Before(cutoff) }); len(left) > 0 {
		w.queue(batch, noteUnpruned,
			pg.Column(left, func(row *auditAge) int64 { return row.ID }), pg.Column(left, func(row *auditAge) time.Time { return row.Since }))
	}
	return t.send(ctx, batch)
}

// pruneRest takes the closed reviews and the tallies.
func (w *Sweep) pruneRest(cutoff time.Time) step {
	return func(ctx context.Context, t *Tx, at turn) (bool, error) {
		var (
			batch, last     pgx.Batch
			reviews, folded int
		)
		w.queue(&batch, pruneReviews, cutoff, largestAuditPage).Exec(countInto(&reviews))
		w.queue(&batch, foldTallies, cutoff, pg.PageSize, at.foldedTo).Exec(countInto(&folded))
		if err := t.send(ctx, &batch); err != nil {
			return false, err
		}
		w.Reviews += reviews
		t.changed[w.shard.Number] = reviews+folded > 0
		if folded == 0 {
			w.queue(&last, moveFoldedTo, cutoff)
		}
		return reviews == largestAuditPage || folded > 0, t.send(ctx, &last)
	}
}
