// Package admin carries out what a person orders: decisions, mends, pauses, imports, pruning and erasure.
// Package recovery documents each order. The rules for a decision are in package entry.
package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/ledger"
)

// Operator is a named person at one schema.
type Operator struct {
	Pool         *pgxpool.Pool
	Schema, Name string
	// Consumers has those whose code this program has.
	Consumers map[string]*engine.Consumer
}

// store fails for an operator without a name, so that every order is on record under one.
func (o Operator) store(consumer string) (*store.Store, error) {
	if strings.TrimSpace(o.Name) == "" {
		return nil, errors.New("an operator needs a name, for the record")
	}
	s := &store.Store{Pool: o.Pool, Schema: pg.Schema(o.Schema), Consumer: consumer}
	if code := o.Consumers[consumer]; code != nil && code.Settings().KeepPayloads == engine.UnfinishedPayloads {
		s.DropPayloads, s.Keep = true, code.Keep()
	}
	return s, engine.Settings{Name: consumer}.Validate()
}

func (o Operator) ledger() *ledger.Ledger {
	return ledger.Open(o.Pool, ledger.Config{Schema: o.Schema})
}

// transact holds the keys' entries while change runs, and commits unless it fails or dryRun is set.
func (o Operator) transact(ctx context.Context, consumer string, keys []event.Key, dryRun bool, change func(*store.Tx) error) error {
	s, err := o.store(consumer)
	if err != nil {
		return err
	}
	tx, err := s.Hold(ctx, keys)
	if err != nil {
		return err
	}
	defer tx.Rollback(ctx)
	if err := tx.LoadProgress(ctx, keys); err != nil {
		return err
	}
	if err := change(tx); err != nil || dryRun {
		return err
	}
	defer wake(o.Consumers[consumer])
	return tx.Commit(ctx)
}

// wake spares a consumer that runs in this program the wait for its next search. code may be nil.
func wake(code *engine.Consumer) {
	if code != nil {
		code.Wake()
	}
}

// changeEntry applies a rule to one entry.
func (o Operator) changeEntry(ctx context.Context, consumer string, key event.Key, dryRun bool, rule func(*store.Tx, *entry.Entry) (entry.Ruling, error)) (ruling entry.Ruling, err error) {
	if err := key.Validate(); err != nil {
		return ruling, err
	}
	err = o.transact(ctx, consumer, []event.Key{key}, dryRun, func(tx *store.Tx) (err error) {
		if tx.Entry(key) == nil {
			return ledger.ErrNotFound
		}
		ruling, err = rule(tx, tx.Entry(key))
		return err
	})
	if err != nil {
		return entry.Ruling{}, fmt.Errorf("entry %s of consumer %s: %w", key, consumer, err)
	}
	return ruling, nil
}

// RetrySkipped gives a skipped entry another turn.
func (o Operator) RetrySkipped(ctx context.Context, consumer string, key event.Key, d entry.Decision) (entry.Ruling, error) {
	return o.changeEntry(ctx, consumer, key, d.DryRun, func(tx *store.Tx, e *entry.Entry) (entry.Ruling, error) {
		turn, finishedAt, err := tx.LoadForRetry(ctx, key)
		if err != nil {
			return entry.Ruling{}, err
		}
		return tx.RetrySkipped(e, o.Name, d, turn, finishedAt)
	})
}

// Take hands an entry whose write is unknown to review now.
func (o Operator) Take(ctx context.Context, consumer string, key event.Key, d entry.Decision) (entry.Ruling, error) {
	return o.changeEntry(ctx, consumer, key, d.DryRun, func(tx *store.Tx, e *entry.Entry) (entry.Ruling, error) { return tx.Take(e, o.Name, d) })
}

// Pause stops a consumer in every process, and reports whether it was running.
func (o Operator) Pause(ctx context.Context, consumer, note string) (bool, error) {
	s, err := o.store(consumer)
	if err != nil {
		return false, err
	}
	return s.Pause(ctx, o.Name, cmp.Or(note, "no reason given"))
}

// Resume ends a pause, and reports whether there was one. Unless pausedAt is nil, it refuses to end one that began at another time.
func (o Operator) Resume(ctx context.Context, consumer string, pausedAt *time.Time) (bool, error) {
	s, err := o.store(consumer)
	if err != nil {
		return false, err
	}
	defer wake(o.Consumers[consumer])
	resumed, err := s.Unpause(ctx, o.Name, pausedAt)
	if errors.Is(err, store.ErrUnrepaired) || errors.Is(err, store.ErrRebuilding) || errors.Is(err, store.ErrRemoved) {
		return false, entry.NotAllowed("%v", err)
	}
	if pausedAt != nil && errors.Is(err, ledger.ErrPaused) {
		return false, entry.NotAllowed("consumer %s has been paused again since; look at the new reason before you resume it", consumer)
	}
	return resumed, err
}

// Unresolved reports the unknown outcomes of a consumer whose lookups are not in this program.
func Unresolved(ctx context.Context, l *ledger.Ledger, consumer string) iter.Seq2[engine.Reconciled, error] {
	return pg.Expand(l.Entries(ctx, ledger.EntryFilter{Consumer: consumer, Unknown: true}), func(e ledger.Entry) ([]engine.Reconciled, error) {
		return []engine.Reconciled{{Key: e.Key, State: e.State, Reason: "this program has no lookup for the consumer"}}, nil
	})
}
