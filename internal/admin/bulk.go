package admin

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/ledger"
)

const decisionsAtOnce = 200

// DecideAll makes one decision for every open review that the filter chooses. rate, unless 0, is the most in a second.
func (o Operator) DecideAll(ctx context.Context, filter ledger.ReviewFilter, rate float64, d entry.Decision) iter.Seq2[Decided, error] {
	return func(yield func(Decided, error) bool) {
		b := o.bulk(d)
		defer b.close()
		pace := loop.NewPace(rate, decisionsAtOnce)
		for reviews, err := range b.batches(ctx, filter, pace.Batch) {
			var decided []Decided
			if err == nil {
				err = pace.Wait(ctx, len(reviews))
			}
			if err == nil {
				decided, err = b.decide(ctx, reviews)
			}
			for _, one := range decided {
				if !errors.Is(one.Refusal, ErrAlreadyDecided) && !yield(one, nil) {
					return
				}
			}
			if err != nil {
				yield(Decided{}, err)
				return
			}
		}
	}
}

// DecideListed makes one decision for the reviews with these ids, and says what became of each that exists.
func (o Operator) DecideListed(ctx context.Context, ids []int64, d entry.Decision) iter.Seq2[Decided, error] {
	return func(yield func(Decided, error) bool) {
		b := o.bulk(d)
		defer b.close()
		for page := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(ids))), decisionsAtOnce) {
			decided, err := b.decideListed(ctx, page)
			for _, one := range decided {
				if !yield(one, nil) {
					return
				}
			}
			if err != nil {
				yield(Decided{}, err)
				return
			}
		}
	}
}

// decideListed returns, with an error, those that are settled.
func (b *bulkDecision) decideListed(ctx context.Context, ids []int64) (decided []Decided, err error) {
	reviews, err := b.ledger().ReviewsByID(ctx, ids)
	if err != nil {
		return nil, err
	}
	for group := range alike(reviews) {
		if !b.takesMany(group[0].Kind) {
			for _, review := range group {
				decided = append(decided, Decided{Review: review, Refusal: errOneByOne})
			}
			continue
		}
		done, err := b.decide(ctx, group)
		decided = append(decided, done...)
		if err != nil {
			return decided, err
		}
	}
	return decided, nil
}

var errOneByOne = entry.NotAllowed("that decision is made of reviews one by one")

// takesMany reports whether the decision may be made for many reviews of a kind. An empty kind stands for any.
func (b *bulkDecision) takesMany(kind ledger.ReviewKind) bool {
	kinds := b.Choice.Kinds()
	return !b.ConfirmNoEffect && kinds != nil && (kind == "" || slices.Contains(kinds, kind))
}

// alike splits reviews into groups that have one consumer and one kind.
func alike(reviews []ledger.Review) iter.Seq[[]ledger.Review] {
	return func(yield func([]ledger.Review) bool) {
		for left := reviews; len(left) > 0; {
			var same, others []ledger.Review
			for _, r := range left {
				if r.Consumer == left[0].Consumer && r.Kind == left[0].Kind {
					same = append(same, r)
				} else {
					others = append(others, r)
				}
			}
			if !yield(same) {
				return
			}
			left = others
		}
	}
}

// batches groups the chosen reviews. Those of a group have one consumer and one kind.
func (b *bulkDecision) batches(ctx context.Context, filter ledger.ReviewFilter, size int) iter.Seq2[[]ledger.Review, error] {
	return func(yield func([]ledger.Review, error) bool) {
		kinds := b.Choice.Kinds()
		// An entry that is retried and fails again comes back with a higher id, and is not taken twice.
		newest, err := (&store.Store{Pool: b.Pool, Schema: pg.Schema(b.Schema)}).NewestReview(ctx)
		if !b.takesMany(filter.Kind) {
			err = errOneByOne
		}
		if err != nil {
			yield(nil, err)
			return
		}
		var page []ledger.Review
		flush := func() bool {
			for group := range alike(page) {
				if !yield(group, nil) {
					return false
				}
			}
			page = nil
			return true
		}
		filter.IncludeClosed = false
		for review, err := range b.ledger().Reviews(ctx, filter) {
			if err != nil {
				yield(nil, err)
				return
			}
			if review.ID > newest {
				break
			}
			if slices.Contains(kinds, review.Kind) {
				page = append(page, review)
			}
			if len(page) == size && !flush() {
				return
			}
		}
		flush()
	}
}
