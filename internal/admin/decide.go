package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/ledger"
)

// ErrAlreadyDecided is returned to the slower of two people who decide one review.
var ErrAlreadyDecided = errors.New("it is already closed")

// Decided is what became of one of many reviews.
type Decided struct {
	Review ledger.Review
	entry.Ruling
	// Refusal says why the review was left open, or is nil.
	Refusal error
}

// bulkDecision applies one decision to any number of reviews.
type bulkDecision struct {
	Operator
	entry.Decision
	// previews remember a dry run's records from one batch to the next.
	previews map[string]*engine.Preview
	// neverRan lets records through that are from before the horizon.
	neverRan bool
}

func (o Operator) bulk(d entry.Decision) *bulkDecision {
	return &bulkDecision{o, d, map[string]*engine.Preview{}, d.Choice == entry.ChoseNeverRan}
}

func (b *bulkDecision) close() {
	for _, p := range b.previews {
		p.Close()
	}
}

// Decide closes a review, and moves its entry on.
func (o Operator) Decide(ctx context.Context, reviewID int64, d entry.Decision) (entry.Ruling, error) {
	review, err := o.ledger().Review(ctx, reviewID)
	if err != nil {
		return entry.Ruling{}, err
	}
	b := o.bulk(d)
	defer b.close()
	decided, err := b.decide(ctx, []ledger.Review{review})
	if err == nil {
		err = decided[0].Refusal
	}
	if err != nil {
		return entry.Ruling{}, o.aboutReview(ctx, reviewID, err)
	}
	return decided[0].Ruling, nil
}

// aboutReview names the review in an error, and whoever was quicker to close it. It leaves nil as it is.
func (o Operator) aboutReview(ctx context.Context, reviewID int64, err error) error {
	if errors.Is(err, ErrAlreadyDecided) {
		if closed, unread := o.ledger().Review(ctx, reviewID); unread == nil {
			err = fmt.Errorf("%w (%s, by %s)", err, closed.Resolution, cmp.Or(closed.DecidedBy, "the consumer"))
		}
	}
	if err != nil {
		return fmt.Errorf("review %d: %w", reviewID, err)
	}
	return nil
}

// decide takes reviews of one consumer and kind. With an error, it returns those that are settled.
func (b *bulkDecision) decide(ctx context.Context, reviews []ledger.Review) ([]Decided, error) {
	if b.Choice == entry.ChoseNeverRan {
		if err := needNote(b.Note, b.DryRun); err != nil {
			return nil, err
		}
	}
	if (b.Choice == entry.ChoseRetry || b.Choice == entry.ChoseNeverRan) && reviews[0].Kind == ledger.ReviewInvalid {
		return b.redrive(ctx, reviews)
	}
	decided, err := b.together(ctx, reviews)
	switch {
	case !errors.Is(err, entry.ErrNotAllowed):
		return decided, err
	case len(reviews) == 1:
		return []Decided{{Review: reviews[0], Refusal: err}}, nil
	}
	for i := range reviews {
		one, err := b.decide(ctx, reviews[i:i+1])
		decided = append(decided, one...)
		if err != nil {
			return decided, err
		}
	}
	return decided, nil
}

// together decides all of the reviews that are still open, or none.
func (b *bulkDecision) together(ctx context.Context, reviews []ledger.Review) ([]Decided, error) {
	var keys []event.Key
	if kind := reviews[0].Kind; kind == ledger.ReviewFailed || kind == ledger.ReviewUnknown {
		keys = pg.Column(reviews, func(r *ledger.Review) event.Key { return *r.Key })
	}
	decided := make([]Decided, len(reviews))
	err := b.transact(ctx, reviews[0].Consumer, keys, b.DryRun, func(tx *store.Tx) error {
		opened, err := tx.TakeReviews(ctx, pg.Column(reviews, store.Locate))
		for i := 0; err == nil && i < len(reviews); i++ {
			review := reviews[i]
			decided[i].Review = review
			switch _, open := opened[review.ID]; {
			case !open:
				decided[i].Refusal = ErrAlreadyDecided
				continue
			case keys != nil:
				decided[i].Ruling, err = tx.Decide(tx.Entry(keys[i]), b.Name, b.Decision)
			default:
				err = entry.CheckChoice(review.Kind, review.Removed, b.Choice)
			}
			tx.Resolve(b.verdictOn(review))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return decided, nil
}

func (b *bulkDecision) verdictOn(review ledger.Review) store.Verdict {
	return store.Verdict{Review: store.Locate(&review), Resolution: ledger.Resolution(b.Choice), By: b.Name, Note: b.Note, NeverRan: b.neverRan}
}
