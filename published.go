package onceward

import (
	"cmp"
	"context"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/replay"
)

// Republish sends events of the published log again, minding what the app's consumers would do with them. See [replay.Republish].
func (a *App) Republish(ctx context.Context, r replay.Republishing) (replay.Republished, error) {
	// A consumer whose registration failed would go unchecked.
	if _, err := a.Only(); err != nil {
		return replay.Republished{}, err
	}
	a.mu.Lock()
	inboxes := pg.Column(a.consumers, func(c *consumer) *inbox.Inbox { return c.inbox })
	a.mu.Unlock()
	return replay.Republish(ctx, a.database(), inboxes, a.transport, r)
}

// Trace shows one request from enqueue to each consumer's outcome. See [replay.Trace].
func (a *App) Trace(ctx context.Context, requestID string, t replay.Tracing) (replay.Traced, error) {
	return replay.Trace(ctx, a.database(), requestID, t)
}

func (a *App) database() replay.Database { return replay.Database{Pool: a.pool, Schema: a.cfg.Schema} }

// withOwnOutbox makes a check that names no producer's database read the app's own.
func (a *App) withOwnOutbox(check replay.Check) replay.Check {
	if check.Outbox != nil && check.Outbox.Pool == nil {
		check.Outbox = &replay.Database{Pool: a.pool, Schema: cmp.Or(check.Outbox.Schema, a.cfg.Schema)}
	}
	return check
}
