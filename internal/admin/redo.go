package admin

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/ledger"
)

const redosAtOnce = 1000

// Mending is how entries are to run again. It converts from the one of package recovery.
type Mending struct {
	Note                                                       string
	ConfirmNewCall, ConfirmNeverRan, WithLater, Resend, DryRun bool
}

// Redoing chooses entries. It converts from the one of package recovery.
type Redoing struct {
	Keys                       []event.Key
	ConsumerVersion, Operation string
	Since, Until               time.Time
	Outcome                    entry.Outcome
	Run                        int
}

// mender carries one person's order out, for one consumer.
type mender struct {
	store  *store.Store
	order  entry.Order
	dryRun bool
	// code is nil unless this program has the consumer.
	code *engine.Consumer
}

func (o Operator) mender(consumer string, m Mending) (*mender, error) {
	s, err := o.store(consumer)
	if err = cmp.Or(err, needNote(m.Note, m.DryRun)); err != nil {
		return nil, err
	}
	order := entry.Order{By: o.Name, Note: m.Note, ConfirmNewCall: m.ConfirmNewCall, WithLater: m.WithLater, Resend: m.Resend, Named: true}
	if code := o.Consumers[consumer]; code != nil {
		order.Outside, order.Transactional, s.Features = code.Steps() != nil, code.Steps() == nil, code.Features()
	}
	return &mender{s, order, m.DryRun, o.Consumers[consumer]}, nil
}

func needNote(note string, dryRun bool) error {
	if strings.TrimSpace(note) == "" && !dryRun {
		return entry.NotAllowed("it needs a note that says why (--note)")
	}
	return nil
}

// redo is one transaction. choose returns the entries to run again, once all that follows the keys is held.
func (m *mender) redo(ctx context.Context, keys []event.Key, c store.Choice, choose func(*store.Tx, store.Held) (map[event.Key]*entry.Delivery, error)) ([]entry.Mended, error) {
	tx, held, err := m.store.HoldWithFollowers(ctx, keys, c, m.order.WithLater)
	if err != nil {
		return nil, err
	}
	defer tx.Rollback(ctx)
	// With the heads held, a rebuild that begins now waits for this transaction, and then sees its work.
	if err := tx.RefuseRebuild(ctx); err != nil {
		return nil, err
	}
	chosen, err := choose(tx, held)
	if err != nil {
		return nil, err
	}
	mended := tx.Redo(held.Entries, chosen, m.order)
	if m.order.Named {
		// The person has named what belongs together, so that is done whole or not at all.
		for _, one := range mended {
			if one.Refusal != nil {
				return nil, fmt.Errorf("entry %s of consumer %s: %w", one.Key, m.store.Consumer, one.Refusal)
			}
		}
	}
	if m.dryRun {
		return mended, nil
	}
	defer wake(m.code)
	return mended, tx.Commit(ctx)
}

// Redo has finished entries run again.
func (o Operator) Redo(ctx context.Context, consumer string, r Redoing, how Mending) iter.Seq2[entry.Mended, error] {
	return func(yield func(entry.Mended, error) bool) {
		each := func(mended []entry.Mended) bool {
			return !slices.ContainsFunc(mended, func(one entry.Mended) bool { return !yield(one, nil) })
		}
		m, err := o.mender(consumer, how)
		switch err = cmp.Or(r.validate(), err); {
		case err != nil:
		case len(r.Keys) > 0:
			err = m.redoNamed(ctx, r.Keys, r.Run, each)
		default:
			err = m.redoChosen(ctx, r, each)
		}
		if err != nil {
			yield(entry.Mended{}, err)
		}
	}
}

func (r Redoing) validate() error {
	filtered := r.ConsumerVersion != "" || !r.Since.IsZero() || !r.Until.IsZero()
	switch {
	case len(r.Keys) > 0 && (filtered || r.Operation != "" || r.Outcome != ""):
		return entry.NotAllowed("give keys or a filter, not both")
	case len(r.Keys) == 0 && !filtered:
		return entry.NotAllowed("give keys, or choose entries by their version or their time")
	case r.Run != 0 && (r.Run < 2 || len(r.Keys) == 0):
		return entry.NotAllowed("the number of a new run is 2 or more, and goes with keys")
	case !r.Until.IsZero() && !r.Since.Before(r.Until):
		return entry.NotAllowed("the period ends before it begins")
	case r.Outcome != "" && !slices.Contains(ledger.Outcomes(), r.Outcome):
		return entry.NotAllowed("%.40q is no outcome", r.Outcome)
	}
	for _, key := range r.Keys {
		if err := key.Validate(); err != nil {
			return entry.NotAllowed("%v", err)
		}
	}
	return nil
}

func (m *mender) redoNamed(ctx context.Context, keys []event.Key, run int, each func([]entry.Mended) bool) error {
	chosen := ownRecords(keys)
	mended, err := m.redo(ctx, keys, store.Choice{}, func(tx *store.Tx, _ store.Held) (map[event.Key]*entry.Delivery, error) {
		for _, key := range keys {
			if err := checkNextRun(tx.Entry(key), run); err != nil {
				return nil, fmt.Errorf("entry %s of consumer %s: %w", key, m.store.Consumer, err)
			}
		}
		return chosen, nil
	})
	if err == nil {
		each(mended)
	}
	return err
}

// checkNextRun takes an entry that is locked, or nil. Any run may be the next if run is 0.
func checkNextRun(e *entry.Entry, run int) error {
	switch {
	case e == nil:
		return ledger.ErrNotFound
	case run == 0, run == e.Run()+1:
		return nil
	case run <= e.Run():
		return entry.NotAllowed("run %d has already been ordered", run)
	}
	return entry.NotAllowed("its next run is %d, and not %d", e.Run()+1, run)
}

// redoChosen goes in the order of turns, so an entry is reopened before those that follow it, or together with them.
func (m *mender) redoChosen(ctx context.Context, r Redoing, each func([]entry.Mended) bool) error {
	if m.order.Outside || m.order.ConfirmNewCall {
		return entry.NotAllowed("a new call to another system is confirmed for each key, so name the keys")
	}
	m.order.Named = false
	// What ends from now on is left out, so that nothing which this order has had run again is taken twice.
	now, err := m.store.Now(ctx)
	if err != nil {
		return err
	}
	c := store.Choice{Outcome: cmp.Or(r.Outcome, entry.Succeeded), Operation: r.Operation, Version: r.ConsumerVersion, Since: r.Since, Until: now}
	if !r.Until.IsZero() && r.Until.Before(now) {
		c.Until = r.Until
	}
	// early has the entries that went with an earlier page than their own.
	early := map[event.Key]bool{}
	for page, err := range m.store.Chosen(ctx, c, redosAtOnce) {
		if err != nil {
			return err
		}
		mended, err := m.redo(ctx, store.KeysOf(page), c, func(_ *store.Tx, held store.Held) (map[event.Key]*entry.Delivery, error) {
			return ownRecords(held.Chosen), nil
		})
		if err != nil {
			return err
		}
		mended = slices.DeleteFunc(mended, func(one entry.Mended) bool { return early[one.Key] })
		for _, one := range mended {
			early[one.Key] = true
		}
		for _, w := range page {
			delete(early, w.Key)
		}
		if !each(mended) {
			return nil
		}
	}
	return nil
}

func ownRecords(keys []event.Key) map[event.Key]*entry.Delivery {
	chosen := map[event.Key]*entry.Delivery{}
	for _, key := range keys {
		chosen[key] = nil
	}
	return chosen
}
