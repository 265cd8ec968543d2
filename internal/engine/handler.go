package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/tracing"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/retry"
)

// Handler is a transactional handler. Package inbox has its rules.
type Handler interface {
	Handle(ctx context.Context, tx pgx.Tx, work Work) (destination string, err error)
}

// SetHandler is what a [Handler] also is, if it can do many pieces of work at once.
type SetHandler interface {
	HandleSet(ctx context.Context, tx pgx.Tx, set []Work) (destinations []string, err error)
}

// DefaultsOf returns the settings that a handler supplies with methods of their names.
func DefaultsOf(handler Handler) (s Settings) {
	if h, ok := handler.(interface{ Material() Material }); ok {
		s.Material = h.Material()
	}
	if h, ok := handler.(interface{ Lookup() Lookup }); ok {
		s.Lookup = h.Lookup()
	}
	if h, ok := handler.(interface{ Types() []string }); ok {
		s.Types = h.Types()
	}
	return s
}

var errEndedTx = errors.New("a handler must not commit or roll back: the inbox does, with the ledger entry")

// borrowedTx is a transaction that its holder cannot end.
type borrowedTx struct{ pgx.Tx }

func (borrowedTx) Commit(context.Context) error   { return retry.Persistent(errEndedTx) }
func (borrowedTx) Rollback(context.Context) error { return retry.Persistent(errEndedTx) }

// handled is how the handler did, on one task or on a set.
type handled struct {
	destinations []string
	err          error
	took         time.Duration
	// usable says that the transaction can go on, and lost that its connection is gone.
	usable, lost bool
	// blocked is set if it was stopped while it waited for a lock, whatever it made of that.
	blocked *entry.Blocked
}

// callHandler runs the handler once, or else Finish. An error ends the transaction.
func (x *inTransaction) callHandler(ctx context.Context, r *round, tasks []task) (h handled, err error) {
	if !r.called() || r.unsaved && (r.isolate || len(tasks) > 1) {
		if err := r.tx.Savepoint(ctx); err != nil {
			return h, err
		}
		r.unsaved = false
	}
	timeout, first := x.settings.Retry.Timeout, tasks[0]
	r.markCall(ctx, first.job)
	traced, spans := x.startSpans(ctx, tasks)
	r.watchdog.allow(timeout)
	var destinations []string
	call := func(ctx context.Context, tx pgx.Tx) (err error) {
		switch {
		case first.job.finishing:
			err = x.callFinish(ctx, tx, first)
		case len(tasks) > 1:
			destinations, err = x.handler.(SetHandler).HandleSet(ctx, tx, pg.Column(tasks, func(t *task) Work { return t.work }))
		default:
			destinations = make([]string, 1)
			destinations[0], err = x.handler.Handle(ctx, tx, first.work)
			if err == nil && first.job.entry.RestsOnLookup() {
				err = x.proveLookup(ctx, tx, first.work)
			}
		}
		destinations, err = FitDestinations(destinations, len(tasks), err)
		return err
	}
	x.watchLocks(ctx, r, tasks)
	h = lend(traced, r.tx, first.job.code(), timeout, func(ctx context.Context, tx pgx.Tx) error {
		if first.job.entry.Muted() {
			return r.tx.Mute(ctx, func() error { return call(ctx, tx) })
		}
		return call(ctx, tx)
	}, func(stack string) {
		if len(tasks) == 1 {
			x.log.ErrorContext(ctx, first.job.code()+" panicked", "key", first.work.Key, "stack", stack)
		}
	})
	wait := r.locks.end()
	h.blocked = wait.Blocked
	if wait.Report {
		x.log.WarnContext(ctx, "another session holds a lock that "+first.job.code()+" needs; those entries wait, and the others go on",
			"holder_pid", h.blocked.PID, "holder_application", h.blocked.Application)
	}
	r.unmarkCall(ctx, first.job)
	r.watchdog.allow(0)
	loop.Beat(ctx)
	for _, span := range spans {
		span.End(h.err)
	}
	switch {
	case ctx.Err() != nil:
		return h, ctx.Err()
	case h.blocked != nil:
		return h, nil //nolint:nilerr // giving way is not a failure of the transaction
	case pg.IsRace(h.err), r.isCrowdedOut(h.err):
		return h, h.err
	case r.beside && wait.Waited && h.took >= timeout:
		return h, errQueuedTooLong
	case h.err == nil:
		h.destinations, r.unsaved = destinations, true
	}
	if h.err == nil && !first.job.finishing {
		x.pace.note(h.took, len(tasks))
	}
	return h, nil
}

// lend runs the user's code in the ledger's transaction, and judges what it left of that.
func lend(ctx context.Context, ledgerTx *store.Tx, who string, timeout time.Duration, code func(context.Context, pgx.Tx) error, panicked func(stack string)) (h handled) {
	tx, start := borrowedTx{ledgerTx.DB()}, time.Now()
	_, overran, err := runUserCode(ctx, who, timeout, func(ctx context.Context) (struct{}, error) { return struct{}{}, code(ctx, tx) }, panicked)
	h.err, h.took = err, time.Since(start)
	switch conn := tx.Conn().PgConn(); {
	case overran:
		h.err = fmt.Errorf("%s passed its deadline of %v: %w", who, timeout, cmp.Or(h.err, errors.New("it did not stop when its context ended")))
		h.usable = !conn.IsClosed() && !conn.IsBusy() && conn.TxStatus() != 'I'
	case conn.IsClosed():
		h.err, h.lost = cmp.Or(h.err, errors.New(who+" lost its database connection")), true
	case conn.IsBusy():
		h.err = cmp.Or(h.err, errors.New(who+" returned with rows or a batch still open"))
	case conn.TxStatus() == 'I':
		h.err = retry.Persistent(errEndedTx)
	case conn.TxStatus() == 'E':
		h.err, h.usable = cmp.Or(h.err, errors.New("a statement failed, and "+who+" returned no error")), true
	default:
		h.usable = true
	}
	return h
}

// startSpans starts a span for each task, if tracing is on. A set belongs to no one trace, so only
// a single task's span is in the context that it returns.
func (x *inTransaction) startSpans(ctx context.Context, tasks []task) (handlerCtx context.Context, spans []tracing.Span) {
	handlerCtx = ctx
	for i := 0; i < len(tasks) && (i == 0 || spans[i-1].Exists()); i++ {
		w := &tasks[i].work
		traced, span := tracing.Start(ctx, x.observed(tasks[i].job).spanName, tracing.Attempt{Record: w.Record, Key: w.Key, EventID: w.EventID, Group: x.settings.Group, Number: w.Attempt})
		spans = append(spans, span)
		if len(tasks) == 1 {
			handlerCtx = traced
		}
	}
	return handlerCtx, spans
}

// FitDestinations returns n destinations, unless the handler failed or miscounted.
func FitDestinations(destinations []string, n int, err error) ([]string, error) {
	switch {
	case err != nil || len(destinations) == n:
		return destinations, err
	case len(destinations) == 0:
		return make([]string, n), nil
	}
	return nil, retry.Persistent(fmt.Errorf("the handler returned %d destinations for a set of %d", len(destinations), n))
}
