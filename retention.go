package onceward

import (
	"context"
	"errors"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/engine"
)

// Retention says what a [Consumer] drops by itself.
type Retention = inbox.Retention

// CheckRetention reports all that would keep a consumer's [Retention] from being applied: a grant that
// the role lacks, or [inbox.ErrShortHorizon]. It asks the database and the broker, and changes nothing.
func (a *App) CheckRetention(ctx context.Context) error {
	var found []error
	for _, name := range a.Consumers() {
		c, err := a.consumer(name)
		if err != nil {
			return err
		}
		found = append(found, (*engine.Consumer)(c.inbox).CheckRetention(ctx, a.transport, a.cfg.Relay.KeepPublished))
	}
	return errors.Join(found...)
}

// RetainOnce applies a retention to the requests that [App.Once] keeps under a consumer's name, until
// ctx ends. Any number of processes may run it. After Payloads a repeat fails with [ErrReplyGone].
// After Keys it runs again, since a request has no time of its own.
//
// It fails at the start on a bad setting, or without a database and its schema. It logs any later failure.
func (a *App) RetainOnce(ctx context.Context, consumer string, r Retention) error {
	once, err := a.once(consumer)
	if err == nil {
		err = a.checkShards(ctx)
	}
	if err != nil {
		return err
	}
	return once.Retain(ctx, r)
}
