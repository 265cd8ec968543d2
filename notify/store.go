package notify

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
)

// A lease must outlast a look, and then a call.
const (
	lookTimeout = 40 * time.Second
	leaseTime   = time.Minute
)

const (
	insertNotifier = `INSERT INTO onceward.notifier SELECT WHERE NOT EXISTS (SELECT FROM onceward.notifier) ON CONFLICT DO NOTHING`
	takeLease      = `
		UPDATE onceward.notifier SET fence = fence + 1, lease_until = now() + make_interval(secs => $1)
		WHERE coalesce(lease_until <= now(), true) AND ($2 OR next_look_at <= now())
		RETURNING fence, last_message_at, coalesce(last_message_at + make_interval(secs => $3) <= now(), true), reviews_through, reviews_digest`
	selectNotes = `SELECT kind, cause, witness, told FROM onceward.notifications`

	// Each of these takes the fence as $1, and does nothing for a process that has lost its lease.
	holdsLease = ` EXISTS (SELECT FROM onceward.notifier WHERE fence = $1 FOR SHARE) `
	beginCall  = `UPDATE onceward.notifier SET last_message_at = now(), lease_until = now() + make_interval(secs => $2) WHERE fence = $1`
	dateCall   = `UPDATE onceward.notifier SET last_message_at = now() WHERE fence = $1`
	undoCall   = `UPDATE onceward.notifier SET last_message_at = $2 WHERE fence = $1`
	storeMark  = `UPDATE onceward.notifier SET reviews_through = $2, reviews_digest = $3 WHERE fence = $1`
	endLease   = `UPDATE onceward.notifier SET lease_until = NULL, next_look_at = now() + make_interval(secs => $2) WHERE fence = $1`
	deleteEnds = `DELETE FROM onceward.notifications WHERE (kind, cause) IN (SELECT * FROM unnest($2::text[], $3::text[])) AND` + holdsLease
	// A stop that was repaired during the call must not be put back.
	upsertTold = `
		INSERT INTO onceward.notifications (kind, cause, witness, told)
		SELECT *, true FROM unnest($2::text[], $3::text[], $4::bigint[]) AS c (kind, cause, witness)
		WHERE (kind <> 'stopped' OR EXISTS (SELECT FROM onceward.notifications WHERE (kind, cause) = (c.kind, c.cause))) AND` + holdsLease + `
		ON CONFLICT ON CONSTRAINT one_notification_per_cause DO UPDATE SET witness = excluded.witness, told = true`

	upsertStop = `
		INSERT INTO onceward.notifications (kind, cause, told) VALUES ('stopped', $1, false)
		ON CONFLICT ON CONSTRAINT one_notification_per_cause DO UPDATE SET noted_at = excluded.noted_at`
	deleteStop = `DELETE FROM onceward.notifications WHERE kind = 'stopped' AND cause = $1 AND noted_at < now() - make_interval(secs => $2)`
)

// lease is one process's turn to look and tell.
type lease struct {
	fence       int64
	lastMessage *time.Time
	// mayTell says that the least gap since that message has passed.
	mayTell bool
	mark    reviewMark
}

// note is what is stored of a cause.
type note struct {
	witness int64
	told    bool
}

var errLeaseLost = errors.New("another process has taken over")

// write runs a batch in one transaction. Unlike the loops that do the app's work, it never resets the pool.
func (w *watcher) write(ctx context.Context, batch *pgx.Batch) error {
	ctx, cancel := context.WithTimeout(ctx, pg.Patience)
	defer cancel()
	return pg.Durably(ctx, w.Pool, func(tx pgx.Tx) error { return tx.SendBatch(ctx, batch).Close() })
}

// take returns nil if it is another process's turn, or not yet time. With now, it is always time.
func (w *watcher) take(ctx context.Context, now bool) (*lease, error) {
	var (
		batch pgx.Batch
		taken []*lease
	)
	batch.Queue(w.schema.SQL(insertNotifier))
	batch.Queue(w.schema.SQL(takeLease), leaseTime.Seconds(), now, w.every.Seconds()).Query(pg.CollectInto(&taken, func(row pgx.CollectableRow) (*lease, error) {
		var l lease
		return &l, row.Scan(&l.fence, &l.lastMessage, &l.mayTell, &l.mark.through, &l.mark.digest)
	}))
	if err := w.write(ctx, &batch); err != nil || len(taken) == 0 {
		return nil, err
	}
	return taken[0], nil
}

func (w *watcher) notes(ctx context.Context) (map[causeID]note, error) {
	var (
		id    causeID
		n     note
		known = map[causeID]note{}
	)
	rows, _ := w.Pool.Query(ctx, w.schema.SQL(selectNotes)) // ForEachRow returns the error.
	_, err := pgx.ForEachRow(rows, []any{&id.kind, &id.name, &n.witness, &n.told}, func() error {
		known[id] = n
		return nil
	})
	return known, err
}

// beginCall counts the message before it is sent, so that a crash cannot shorten the gap.
func (w *watcher) beginCall(ctx context.Context, l *lease) error {
	var batch pgx.Batch
	batch.Queue(w.schema.SQL(beginCall+` RETURNING true`), l.fence, leaseTime.Seconds()).QueryRow(func(row pgx.Row) error {
		if err := row.Scan(nil); !errors.Is(err, pgx.ErrNoRows) {
			return err
		}
		return errLeaseLost
	})
	return w.write(ctx, &batch)
}

// queueChanges forgets the causes that have ended, and stores those that are told.
func (w *watcher) queueChanges(batch *pgx.Batch, l *lease, ended []causeID, told []cause) {
	if len(ended) > 0 {
		batch.Queue(w.schema.SQL(deleteEnds), l.fence,
			pg.Column(ended, func(id *causeID) string { return id.kind }), pg.Column(ended, func(id *causeID) string { return id.name }))
	}
	if len(told) > 0 {
		batch.Queue(w.schema.SQL(upsertTold), l.fence, pg.Column(told, func(c *cause) string { return c.kind }),
			pg.Column(told, func(c *cause) string { return c.name }), pg.Column(told, func(c *cause) int64 { return c.witness }))
	}
}
