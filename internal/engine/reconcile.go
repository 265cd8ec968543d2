package engine

import (
	"context"
	"iter"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/retry"
)

const reconcilePage = 100

// Reconciled is what became of one unknown outcome.
type Reconciled struct {
	Key  event.Key
	Step string
	// Lookup is the lookup's answer, or empty if the step has none.
	Lookup retry.Answer
	// Resolved means that it is now known whether the write happened.
	Resolved bool
	// State and Reason are the entry's, afterwards.
	State  entry.State
	Reason string
}

// Reconcile looks up every unknown outcome now, those in review included, and reports each.
func (x *Leased) Reconcile(ctx context.Context) iter.Seq2[Reconciled, error] {
	return func(yield func(Reconciled, error) bool) {
		for after := ""; ; {
			keys, err := x.store.Unresolved(ctx, after, reconcilePage)
			var page []Reconciled
			if err == nil && len(keys) > 0 {
				page, err = x.reconcile(ctx, keys)
			}
			if err != nil {
				yield(Reconciled{}, x.store.Schema.Explain(err))
				return
			}
			for _, r := range page {
				if !yield(r, nil) {
					return
				}
			}
			if len(keys) < reconcilePage {
				return
			}
			after = keys[len(keys)-1].RequestID
		}
	}
}

func (x *Leased) reconcile(ctx context.Context, keys []event.Key) ([]Reconciled, error) {
	var (
		reports = map[event.Key]Reconciled{}
		lookups []*stepCall
	)
	report := func(e *entry.Entry, step string, answer retry.Answer) {
		reports[e.Key] = Reconciled{e.Key, step, answer, e.Commit != retry.MaybeCommitted, e.State, e.Reason}
	}
	err := x.visitAll(ctx, keys, func(tx *store.Tx, e *entry.Entry) error {
		lookup, possible := tx.Reconcile(x.plan, e, rand.Float64())
		report(e, e.Progress.Current, "")
		if !possible {
			return nil
		}
		lookups = append(lookups, &stepCall{Call: lookup})
		return x.loadArgs(ctx, tx, e, lookups[len(lookups)-1])
	})
	if err == nil && len(lookups) > 0 {
		x.lookUpAll(ctx, lookups)
		asked, record := x.recording(lookups)
		err = x.visitAll(ctx, asked, func(tx *store.Tx, e *entry.Entry) error {
			lookup, err := lookups[slices.Index(asked, e.Key)], record(tx, e)
			report(e, lookup.Step.Name, lookup.Answer)
			return err
		})
	}
	var page []Reconciled
	for _, key := range keys {
		// An entry may have been removed since it was listed.
		if r, visited := reports[key]; visited {
			page = append(page, r)
		}
	}
	return page, err
}

func (x *Leased) lookUpAll(ctx context.Context, lookups []*stepCall) {
	var all errgroup.Group
	limit := reconcilePage
	for _, c := range lookups {
		limit = min(limit, x.code[c.Step.Name].Gate.Limits().Concurrency)
	}
	all.SetLimit(limit)
	for _, c := range lookups {
		all.Go(func() error {
			c.expires = time.Now().Add(c.Step.LeaseFor(entry.LookUp))
			x.makeCall(ctx, c)
			return nil
		})
	}
	_ = all.Wait() // Each call keeps its own error.
}
