package onceward

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/admin"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/recovery"
)

// Cancel withdraws a consumer's work on a key, if tx commits, and says how far that can still be
// done. A key that is yet to be delivered is remembered. The consumer may run in another service.
//
// tx must be READ COMMITTED, and must not be that consumer's own. It holds the key's request until
// it ends, so keep it short, and cancel before you lock rows that the consumer's code locks too.
func (a *App) Cancel(ctx context.Context, tx pgx.Tx, consumerName string, key Key, reason string) (recovery.Cancellation, error) {
	return a.sender().Cancel(ctx, tx, consumerName, key, reason)
}

// Signal tells an outside effect how a step that its destination had accepted has ended, if tx
// commits. It is safe to send early, and again. What [App.Cancel] says of tx holds here too.
func (a *App) Signal(ctx context.Context, tx pgx.Tx, consumerName string, key Key, signal recovery.Signal) (recovery.Receipt, error) {
	return a.sender().Signal(ctx, tx, consumerName, key, entry.Signal(signal))
}

// Withdraw removes a delayed event from the outbox, if tx commits. See [outbox.Outbox.Withdraw].
func (a *App) Withdraw(ctx context.Context, tx pgx.Tx, e Event) (inTime bool, err error) {
	return a.outbox().Withdraw(ctx, tx, e)
}

func (a *App) sender() admin.Sender {
	a.mu.Lock()
	defer a.mu.Unlock()
	consumers := map[string]*engine.Consumer{}
	for _, c := range a.consumers {
		consumers[c.name] = (*engine.Consumer)(c.inbox)
	}
	return admin.Sender{Schema: a.cfg.Schema, Consumers: consumers}
}
