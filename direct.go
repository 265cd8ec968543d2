package onceward

import (
	"context"
	"iter"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/admin"
	"github.com/onceward/onceward/internal/offsets"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/replay"
)

// Deliver hands one record to a consumer directly, as from an HTTP request, and returns what
// became of it. See [inbox.Inbox.Deliver].
func (a *App) Deliver(ctx context.Context, consumerName string, record event.Record) (inbox.Result, error) {
	c, err := a.working(ctx, consumerName)
	if err != nil {
		return inbox.Result{}, err
	}
	results, err := c.inbox.Deliver(ctx, record)
	if err != nil {
		return inbox.Result{}, err
	}
	return results[0], nil
}

// Submit delivers a payload under a key, with no Kafka. An outside effect is then pending, until
// a running app takes it up. Submitting again is safe, and says where the work stands.
func (a *App) Submit(ctx context.Context, consumerName string, key Key, payload []byte) (inbox.Result, error) {
	c, err := a.working(ctx, consumerName)
	if err != nil {
		return inbox.Result{}, err
	}
	return c.inbox.Submit(ctx, key, payload)
}

// Report says where the work under a key stands, or fails with [ledger.ErrNotFound].
func (a *App) Report(ctx context.Context, consumerName string, key Key) (ledger.Report, error) {
	return a.Ledger().Report(ctx, consumerName, key)
}

// Reconcile looks up a consumer's unknown outcomes now. See [recovery.Worker.Reconcile].
// A transactional consumer has none, unless it once was an outside effect: those it can only list.
func (a *App) Reconcile(ctx context.Context, consumerName string) iter.Seq2[recovery.Reconciled, error] {
	c, err := a.working(ctx, consumerName)
	switch {
	case err != nil:
		return func(yield func(recovery.Reconciled, error) bool) { yield(recovery.Reconciled{}, err) }
	case c.worker == nil:
		return admin.Unresolved(ctx, a.Ledger(), consumerName)
	}
	return c.worker.Reconcile(ctx)
}

// Restored mends a consumer after the database was restored. See [inbox.Inbox.Restored].
func (a *App) Restored(ctx context.Context, consumerName string, r inbox.Restore) (inbox.Restored, error) {
	if r.Requests {
		once, err := a.once(consumerName)
		if err != nil {
			return inbox.Restored{}, err
		}
		return once.Restored(ctx, offsets.Restore(r))
	}
	c, err := a.working(ctx, consumerName)
	if err != nil {
		return inbox.Restored{}, err
	}
	restored, err := c.inbox.Restored(ctx, a.transport, r)
	if err == nil && !r.DryRun {
		a.endStop(ctx, c.name)
	}
	return restored, err
}

// Replay reads a consumer's topics again. See [replay.Run].
func (a *App) Replay(ctx context.Context, consumerName string, options replay.Options) (replay.Report, error) {
	c, err := a.working(ctx, consumerName)
	if err != nil {
		return replay.Report{}, err
	}
	return replay.Run(ctx, c.inbox, a.transport, options)
}

// Operator returns the means for the named person to decide reviews, pause consumers, prune and erase.
func (a *App) Operator(name string) recovery.Operator {
	a.mu.Lock()
	defer a.mu.Unlock()
	inboxes := map[string]*inbox.Inbox{}
	for _, c := range a.consumers {
		inboxes[c.name] = c.inbox
	}
	return recovery.Operator{Pool: a.pool, Schema: a.cfg.Schema, Name: name, Inboxes: inboxes}
}
