package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/entry"
)

// This file has how the in-transaction executor asks a handler's lookup about work that may have parted from its entry.

func anyMayHaveParted(r *round, jobs []*job) bool {
	return r.tx.PartingOf != nil && slices.ContainsFunc(jobs, func(j *job) bool { return r.tx.MayHaveParted(j.delivery) })
}

// lookUpParted settles whether the handler's writes are there, if the job's entry waits for that and has its turn.
func (x *inTransaction) lookUpParted(ctx context.Context, r *round, j *job) error {
	e := j.entry
	if e == nil || !e.AwaitsLookup() || x.handler == nil || x.settings.Lookup == nil || !r.tx.Ready(e) {
		return nil
	}
	today, err := r.original(ctx, j, e)
	if err != nil {
		return err
	}
	effects, attempt := 0, entry.Attempt{Err: today.failure}
	switch {
	case j.failedLookup != nil:
		attempt = *j.failedLookup
	case attempt.Err == nil:
		if err := r.tx.Savepoint(ctx); err != nil {
			return err
		}
		r.unsaved = false
		r.watchdog.allow(x.settings.Retry.Timeout)
		h := lend(ctx, r.tx, "the lookup", x.settings.Retry.Timeout, func(ctx context.Context, tx pgx.Tx) (err error) {
			effects, err = x.settings.Lookup(ctx, tx, x.workFor(e, &entry.Queue{}, today.record, e.Attempts+1), "")
			return err
		}, nil)
		r.watchdog.allow(0)
		attempt = entry.Attempt{Err: h.err, Took: h.took}
		if !h.usable || !r.tx.Undo(ctx) {
			// If the database has gone away, the next round does not begin, and nothing goes to review.
			j.failedLookup = &entry.Attempt{Err: cmp.Or(h.err, errRestartTx)}
			return errRestartTx
		}
	}
	r.tx.ConcludeLookup(e, effects, attempt)
	j.ran, j.result = true, entry.ResultOf(j.result.Disposition, j.result.EventID, e)
	return nil
}

// proveLookup asks again about work that the handler has just done. A lookup that needs the destination, say, finds
// nothing whatever is there.
func (x *inTransaction) proveLookup(ctx context.Context, tx pgx.Tx, work Work) error {
	if x.settings.Lookup == nil {
		return entry.ErrUnseen
	}
	work.Previous, work.Late = nil, false
	switch effects, err := x.settings.Lookup(ctx, tx, work, ""); {
	case err != nil:
		return fmt.Errorf("%w: %s", entry.ErrUnseen, err.Error())
	case effects != 1:
		return fmt.Errorf("%w: it counted %d", entry.ErrUnseen, effects)
	}
	return nil
}
