package console

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/onceward/onceward/internal/command/advice"
	"github.com/onceward/onceward/ledger"
)

type reviewPage struct {
	frame
	ledger.Review
	// Sides is a conflict's two payloads, and Record the one of another kind of review.
	Sides  *sides
	Record *record
	// Summary and Steps are the entry's, while it waits on this review.
	Summary *advice.Summary
	Steps   []ledger.Step
	// Ending is the entry's outcome, if only its Finish has failed.
	Ending  ledger.Outcome
	Options []option
	Mends   []offer
	// Elsewhere says that an invalid record could be read again by a program that has its consumer.
	Elsewhere bool
	// Following is the next open review, once this one is closed.
	Following int64
	// Horizon is the consumer's, for an invalid record.
	Horizon ledger.Horizon
}

func (c *console) review(v *visit) (view, error) {
	id, err := v.id("id")
	if err != nil {
		return nil, err
	}
	ctx, books := v.Context(), c.app.Ledger()
	r, err := books.Review(ctx, id)
	if err != nil {
		return nil, err
	}
	p := &reviewPage{frame: frame{template: "review", Title: fmt.Sprintf("Review %d", id), Section: "reviews"}, Review: r}
	if err := c.readEvidence(ctx, p); err != nil {
		return nil, err
	}
	if r.Kind == ledger.ReviewInvalid {
		if p.Horizon, err = books.Horizon(ctx, r.Consumer); err != nil {
			return nil, err
		}
	}
	if r.ClosedAt.IsZero() {
		hasConsumer := slices.Contains(c.app.Consumers(), r.Consumer)
		p.Options = p.options(hasConsumer, c.isBeforeHorizon(v, r.Consumer, r.Kind, r.Reason, id))
		p.Elsewhere = r.Kind == ledger.ReviewInvalid && r.Removed == "" && !hasConsumer
		p.Mends = c.reviewOffers(v, r)
		p.holdsTyped = keepTyped(p.Options, v)
		return p, nil
	}
	following, err := take(books.Reviews(ctx, ledger.ReviewFilter{AfterID: id}), 1)
	if len(following.Items) > 0 {
		p.Following = following.Items[0].ID
	}
	if errors.Is(err, ledger.ErrShardDown) {
		// Only the link to the next review needs the other shards.
		err = nil
	}
	return p, err
}

func (c *console) readEvidence(ctx context.Context, p *reviewPage) error {
	books := c.app.Ledger()
	if p.Kind == ledger.ReviewGap {
		return nil
	}
	var received *record
	if p.Kind == ledger.ReviewConflict || p.Kind == ledger.ReviewInvalid {
		raw, err := books.ReviewedRecord(ctx, p.ID)
		if err != nil {
			return err
		}
		received = newRecord(raw, p.Removed)
	}
	if p.Kind == ledger.ReviewInvalid {
		p.Record = received
		return nil
	}

	report, err := books.Report(ctx, p.Consumer, *p.Key)
	if errors.Is(err, ledger.ErrNotFound) {
		// Two signals can contradict one another before their key is delivered.
		return nil
	}
	if err != nil {
		return err
	}
	stored, err := c.original(ctx, report.Entry)
	switch {
	case err != nil:
		return err
	case p.Kind == ledger.ReviewConflict:
		p.Sides = compare(stored, received, p.Diff)
		return nil
	case p.ClosedAt.IsZero():
		p.Summary, p.Steps, p.Ending = summarize(report), report.Steps, report.Ending
	}
	p.Record = stored
	return nil
}

func (c *console) original(ctx context.Context, e ledger.Entry) (*record, error) {
	raw, err := c.app.Ledger().Original(ctx, e.Consumer, e.Key)
	return newRecord(raw, e.Removed), err
}

const maxFacts = 30

// summarize keeps the first facts, which are of the steps, and the latest.
func summarize(report ledger.Report) *advice.Summary {
	s := advice.Summarize(report)
	if extra := len(s.Known) - maxFacts; extra > 1 {
		s.Known = slices.Replace(s.Known, maxFacts/2, maxFacts/2+extra, fmt.Sprintf("… and %d more", extra))
	}
	return &s
}
