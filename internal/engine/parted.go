package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/entry"
)

// This file has how the in-transaction executor asks a handler's lookup about work that may have parted from its entry.

func anyMayHaveParted(r *round, jobs []*job) bool {
	return r.tx.PartingOf != nil && slices.ContainsFunc(jobs, func(j *job) bool { return r.tx.MayHaveParted(j.delivery) })
}

// lookUpParted settles whether the handler's writes are there, if the job's entry waits for that and has its turn.
func (x *inTransaction) lookUpParted(ctx context.Context, r *round, j *job) (err error) {
	switch e := j.entry; {
	case e == nil || !e.AwaitsLookup() || x.handler == nil || !r.tx.Ready(e):
		return nil
	case r.tx.HoldParted(e):
		j.held = true
		x.heldForRereading.Store(true)
	case x.settings.Lookup == nil:
		return nil
	default:
		err = x.concludeParted(ctx, r, j)
	}
	j.ran, j.result = true, entry.ResultOf(j.result.Disposition, j.result.EventID, j.entry)
	return err
}

// concludeParted also looks up the higher revisions, if the job's entry has no effect, until one may have one.
func (x *inTransaction) concludeParted(ctx context.Context, r *round, j *job) error {
	effects, attempt, err := x.countEffects(ctx, r, j, j.entry)
	if err != nil {
		return err
	}
	if effects == 0 && attempt.Err == nil {
		if err := r.tx.LoadHigherInDoubt(ctx, j.entry); err != nil {
			return err
		}
		for _, higher := range r.tx.HigherInDoubt(j.entry) {
			ahead := &job{}
			found, asked, err := x.countEffects(ctx, r, ahead, higher)
			if err != nil {
				j.failedLookup = ahead.failedLookup
				return err
			}
			if r.tx.ConcludeAhead(higher, found, asked); found != 0 || higher.AwaitsLookup() {
				break
			}
			loop.Beat(ctx)
		}
	}
	r.tx.ConcludeLookup(j.entry, effects, attempt)
	return nil
}

// countEffects asks the lookup about e, and undoes whatever that writes.
func (x *inTransaction) countEffects(ctx context.Context, r *round, j *job, e *entry.Entry) (effects int, attempt entry.Attempt, err error) {
	today, err := r.original(ctx, j, e)
	switch {
	case err != nil:
		return 0, attempt, err
	case j.failedLookup != nil:
		return 0, *j.failedLookup, nil
	case today.failure != nil:
		return 0, entry.Attempt{Err: today.failure}, nil //nolint:nilerr // It is the lookup that fails, and not the transaction.
	}
	if err := r.tx.Savepoint(ctx); err != nil {
		return 0, attempt, err
	}
	r.unsaved = false
	r.watchdog.allow(x.settings.Retry.Timeout)
	h := lend(ctx, r.tx, "the lookup", x.settings.Retry.Timeout, func(ctx context.Context, tx pgx.Tx) (err error) {
		effects, err = x.settings.Lookup(ctx, tx, x.workFor(e, &entry.Queue{}, today.record, e.Attempts+1), "")
		return err
	}, nil)
	r.watchdog.allow(0)
	if !h.usable || !r.tx.Undo(ctx) {
		// If the database has gone away, the next round does not begin, and nothing goes to review.
		j.failedLookup = &entry.Attempt{Err: cmp.Or(h.err, errRestartTx)}
		return 0, attempt, errRestartTx
	}
	return effects, entry.Attempt{Err: h.err, Took: h.took}, nil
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
