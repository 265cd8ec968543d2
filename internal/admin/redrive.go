package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/ledger"
)

// Invalid records are delivered again in groups of about this size.
const redriveBytes = 8 << 20

// held is an invalid review, and the record that it holds.
type held struct {
	review ledger.Review
	record event.Record
}

// redrive hands invalid records to their consumer again.
func (b *bulkDecision) redrive(ctx context.Context, reviews []ledger.Review) (decided []Decided, err error) {
	var (
		group []held
		size  int
	)
	for i, review := range reviews {
		if refusal := b.cannotRedrive(review); refusal != nil {
			decided = append(decided, Decided{Review: review, Refusal: refusal})
		} else {
			record, err := b.recordOf(ctx, review)
			if err != nil {
				return decided, err
			}
			group, size = append(group, held{review, record}), size+record.Size()
		}
		if len(group) == 0 || size < redriveBytes && i < len(reviews)-1 {
			continue
		}
		done, err := b.redriveGroup(ctx, review.Consumer, group)
		decided = append(decided, done...)
		if err != nil {
			return decided, err
		}
		group, size = nil, 0
	}
	return decided, nil
}

// recordOf returns a review's record as it was delivered, since a decoder may use its position and time.
func (o Operator) recordOf(ctx context.Context, review ledger.Review) (event.Record, error) {
	s, nameless := o.store(review.Consumer)
	record, err := o.ledger().ReviewedRecord(ctx, review.ID)
	if err = cmp.Or(nameless, err); err == nil {
		record.Position = review.Position
		record.Time, err = s.WrittenAt(ctx, store.Locate(&review))
	}
	return record, err
}

func (b *bulkDecision) redriveGroup(ctx context.Context, consumer string, group []held) (decided []Decided, err error) {
	erased, err := b.file(ctx, consumer, group)
	if err != nil {
		return nil, err
	}
	var left []held
	for _, h := range group {
		if slices.Contains(erased, h.review.ID) {
			decided = append(decided, Decided{Review: h.review, Ruling: entry.Ruling{Caveat: "its request was erased, so it is erased too, and not handled"}})
		} else {
			left = append(left, h)
		}
	}
	results, err := b.deliver(ctx, consumer, left)
	for i, result := range results {
		decided = append(decided, afterRedrive(left[i].review, result))
	}
	if !errors.Is(err, ledger.ErrPaused) {
		return decided, err
	}
	for _, h := range left[len(results):] {
		decided = append(decided, Decided{Review: h.review, Refusal: err})
	}
	return decided, nil
}

// file ties each review to the request that its record names today, which an erasure may not have
// known. It returns the reviews whose request was erased.
func (b *bulkDecision) file(ctx context.Context, consumer string, group []held) ([]int64, error) {
	var (
		reviews  []int64
		requests []string
	)
	for _, h := range group {
		id, err := b.Consumers[consumer].RequestOf(ctx, h.record)
		if err != nil {
			return nil, err
		}
		if id != "" {
			reviews, requests = append(reviews, h.review.ID), append(requests, id)
		}
	}
	s, err := b.store(consumer)
	if err != nil || reviews == nil {
		return nil, err
	}
	return s.File(ctx, reviews, requests, b.Name, b.DryRun)
}

func (b *bulkDecision) cannotRedrive(review ledger.Review) error {
	_, nameless := b.store(review.Consumer)
	refusal := cmp.Or(nameless, entry.CheckChoice(review.Kind, review.Removed, b.Choice))
	switch {
	case nameless == nil && !review.ClosedAt.IsZero():
		return ErrAlreadyDecided
	case refusal == nil && b.Consumers[review.Consumer] == nil:
		return needsHandler(review.Consumer)
	}
	return refusal
}

func (b *bulkDecision) deliver(ctx context.Context, consumer string, group []held) ([]entry.Result, error) {
	records := pg.Column(group, func(h *held) event.Record { return h.record })
	if !b.DryRun {
		return b.Consumers[consumer].Redrive(ctx, records, pg.Column(group, func(h *held) store.Verdict { return b.verdictOn(h.review) }))
	}
	if b.previews[consumer] == nil {
		b.previews[consumer] = b.Consumers[consumer].Preview()
	}
	return engine.PreviewRedrive(ctx, b.previews[consumer], records, b.neverRan)
}

func afterRedrive(review ledger.Review, result entry.Result) Decided {
	switch result.Disposition {
	case "":
		return Decided{Review: review, Refusal: ErrAlreadyDecided}
	case ledger.Ignored:
		return Decided{Review: review, Ruling: entry.Ruling{Caveat: "it is of a type that the consumer ignores"}}
	case ledger.Invalid:
		return Decided{Review: review, Refusal: entry.NotAllowed("it is still invalid: %s", result.Reason)}
	}
	if result.Key == (event.Key{}) {
		return Decided{Review: review, Ruling: entry.Ruling{Caveat: "it is not needed: " + result.Reason}}
	}
	return Decided{Review: review, Ruling: entry.Ruling{
		State: result.State, Outcome: result.Outcome, Caveat: fmt.Sprintf("it was read as %s, which is %s", result.Key, result.Disposition),
	}}
}
