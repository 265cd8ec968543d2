package admin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/framing"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/ledger"
)

// This file has the mends that give a key another payload.

// Accept has a conflict's entry run again, with the payload that was received.
func (o Operator) Accept(ctx context.Context, reviewID int64, m Mending) (mended []entry.Mended, err error) {
	review, err := o.ledger().Review(ctx, reviewID)
	if err != nil {
		return nil, err
	}
	defer func() { err = o.aboutReview(ctx, reviewID, err) }()
	switch {
	case review.Kind != ledger.ReviewConflict:
		return nil, entry.NotAllowed("only a conflict is accepted, and this review is of kind %s", review.Kind)
	case !review.ClosedAt.IsZero():
		return nil, ErrAlreadyDecided
	case review.Removed != "":
		return nil, entry.NotAllowed("its record was not kept (%s), so it can only be dismissed", review.Removed)
	}
	record, err := o.recordOf(ctx, review)
	if err != nil {
		return nil, err
	}
	with := &entry.Delivery{Arrival: entry.Arrival{EventID: review.EventID, Record: record}, Digest: canon.Raw(record.Value).Digest()}
	if code := o.Consumers[review.Consumer]; code != nil {
		with, err = code.ReadFor(ctx, *review.Key, record)
	} else if len(review.Diff) > 0 && review.Diff[0].Field == entry.TypeField {
		err = needsHandler(review.Consumer)
	}
	if err != nil {
		return nil, err
	}
	return o.replace(ctx, review, with, entry.ResolvedAccept, m)
}

// Amend retries an invalid record or a failed entry with a payload that a person has corrected.
func (o Operator) Amend(ctx context.Context, reviewID int64, payload []byte, m Mending) (ruling entry.Ruling, err error) {
	review, err := o.ledger().Review(ctx, reviewID)
	if err != nil {
		return ruling, err
	}
	defer func() { err = o.aboutReview(ctx, reviewID, err) }()
	switch {
	case review.Kind != ledger.ReviewInvalid && review.Kind != ledger.ReviewFailed:
		return ruling, entry.NotAllowed("only an invalid record or a failed entry takes a corrected payload, and this review is of kind %s", review.Kind)
	case !review.ClosedAt.IsZero():
		return ruling, ErrAlreadyDecided
	case len(payload) == 0 || len(payload) > engine.MaxPayloadBytes:
		return ruling, entry.NotAllowed("a corrected payload has 1 to %d bytes, not %d", engine.MaxPayloadBytes, len(payload))
	case o.Consumers[review.Consumer] == nil:
		return ruling, needsHandler(review.Consumer)
	case review.Kind == ledger.ReviewInvalid:
		return o.amendInvalid(ctx, review, payload, m)
	}
	record, err := o.ledger().Original(ctx, review.Consumer, *review.Key)
	if err != nil {
		return ruling, err
	}
	record = corrected(record, payload)
	record.Position = review.Position
	with, err := o.Consumers[review.Consumer].ReadFor(ctx, *review.Key, record)
	if err != nil {
		return ruling, err
	}
	mended, err := o.replace(ctx, review, with, entry.ResolvedAmended, m)
	if err != nil {
		return ruling, err
	}
	return entry.Ruling{State: entry.Pending, Caveat: fmt.Sprintf("run %d has the corrected payload", mended[0].Run)}, nil
}

func corrected(record event.Record, payload []byte) event.Record {
	record.Value = payload
	if json.Valid(payload) {
		record.Headers = framing.ForJSON(record.Headers)
	}
	return record
}

// amendInvalid leaves the original in its review.
func (o Operator) amendInvalid(ctx context.Context, review ledger.Review, payload []byte, m Mending) (entry.Ruling, error) {
	if review.Removed != "" && review.Removed != entry.Oversize {
		return entry.Ruling{}, entry.CheckChoice(review.Kind, review.Removed, entry.ChoseRetry)
	}
	// The payload may hold the event's time, and a correction could take that away.
	if !m.ConfirmNeverRan && strings.Contains(review.Reason, entry.BeforeHorizon) {
		return entry.Ruling{}, entry.NotAllowed("it is still invalid: %s", review.Reason)
	}
	record, err := o.recordOf(ctx, review)
	if err = cmp.Or(needNote(m.Note, m.DryRun), err); err != nil {
		return entry.Ruling{}, err
	}
	record = corrected(record, payload)
	// A redrive first files the review under the request that the record names. A correction that is refused must not.
	ruling, err := o.redriveAmended(ctx, held{review, record}, m, true)
	if err != nil || m.DryRun {
		return ruling, err
	}
	return o.redriveAmended(ctx, held{review, record}, m, false)
}

func (o Operator) redriveAmended(ctx context.Context, h held, m Mending, dryRun bool) (entry.Ruling, error) {
	b := o.bulk(entry.Decision{Choice: entry.Choice(entry.ResolvedAmended), Note: m.Note, DryRun: dryRun})
	b.neverRan = m.ConfirmNeverRan
	defer b.close()
	decided, err := b.redriveGroup(ctx, h.review.Consumer, []held{h})
	if err != nil {
		return entry.Ruling{}, err
	}
	return decided[0].Ruling, decided[0].Refusal
}

// replace closes the review, and has its entry run with another record.
func (o Operator) replace(ctx context.Context, review ledger.Review, with *entry.Delivery, resolution entry.Resolution, how Mending) ([]entry.Mended, error) {
	m, err := o.mender(review.Consumer, how)
	if err != nil {
		return nil, err
	}
	return m.redo(ctx, []event.Key{*review.Key}, store.Choice{}, func(tx *store.Tx, _ store.Held) (map[event.Key]*entry.Delivery, error) {
		opened, err := tx.TakeReviews(ctx, []store.ReviewAt{store.Locate(&review)})
		switch _, open := opened[review.ID]; {
		case err != nil:
			return nil, err
		case !open:
			return nil, ErrAlreadyDecided
		}
		tx.Resolve(store.Verdict{Review: store.Locate(&review), Resolution: resolution, By: o.Name, Note: how.Note})
		return map[event.Key]*entry.Delivery{*review.Key: with}, nil
	})
}

func needsHandler(consumer string) error {
	return entry.NotAllowed("reading its record again needs the handler of consumer %s, which this program does not have", consumer)
}
