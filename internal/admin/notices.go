package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
)

// Sender is whoever cancels or signals: a program, or a person if By is set.
type Sender struct {
	Schema, By string
	// Consumers has those whose code this program has.
	Consumers map[string]*engine.Consumer
}

// Cancel withdraws a key in tx.
func (s Sender) Cancel(ctx context.Context, tx pgx.Tx, consumer string, key event.Key, note string) (c entry.Cancellation, err error) {
	err = s.notify(ctx, tx, consumer, key, func(snapshot *entry.Snapshot) { c = snapshot.Cancel(key, s.By, note) })
	if err != nil {
		return entry.Cancellation{}, fmt.Errorf("cancelling %s of consumer %s: %w", key, consumer, err)
	}
	return c, nil
}

// Signal says in tx how a step ended.
func (s Sender) Signal(ctx context.Context, tx pgx.Tx, consumer string, key event.Key, sig entry.Signal) (r entry.Receipt, err error) {
	err = sig.Validate()
	if code := s.Consumers[consumer]; err == nil && code != nil && !slices.Contains(code.Steps(), sig.Step) {
		err = entry.NotAllowed("it has no step %q; its steps are %q", sig.Step, code.Steps())
		if code.Steps() == nil {
			err = entry.NotAllowed("its handler writes in a transaction, and so waits for no signal")
		}
	}
	if err == nil {
		err = s.notify(ctx, tx, consumer, key, func(snapshot *entry.Snapshot) { r = snapshot.Signal(key, sig, s.By) })
	}
	if err != nil {
		return entry.Receipt{}, fmt.Errorf("signalling %s of consumer %s: %w", key, consumer, err)
	}
	return r, nil
}

func (s Sender) notify(ctx context.Context, tx pgx.Tx, consumer string, key event.Key, rule func(*entry.Snapshot)) error {
	if err := cmp.Or(engine.Settings{Name: consumer}.Validate(), key.Validate()); err != nil {
		return err
	}
	target, code := &store.Store{Schema: pg.Schema(s.Schema), Consumer: consumer}, s.Consumers[consumer]
	if code != nil {
		target.Features = code.Features()
	}
	defer wake(code)
	return target.Notify(ctx, tx, key, code != nil, rule)
}

// Send lets a person cancel or signal, in a durable transaction that commits unless send fails or dryRun is set.
func (o Operator) Send(ctx context.Context, consumer string, key event.Key, dryRun bool, send func(context.Context, Sender, pgx.Tx) error) error {
	s, err := o.store(consumer)
	if err != nil {
		return err
	}
	return s.WriteFor(ctx, key.RequestID, dryRun, func(ctx context.Context, tx pgx.Tx) error {
		return send(ctx, Sender{o.Schema, o.Name, o.Consumers}, tx)
	})
}
