package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/cdc"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/retry"
)

// errDecodeFirst asks for the transaction to be run again, once stored records have been decoded.
// A [Decoder] may be slow, or need a connection, so it never runs while requests are locked.
var errDecodeFirst = errors.New("stored records must be decoded first")

// original is the stored record of a job's key, under today's settings.
type original struct {
	record event.Record
	// changed says that its decoded form is not the stored one.
	changed bool
	// failure is set if it cannot be decoded, and is that of an attempt that sent nothing. record is then as it was stored.
	failure error
}

// decodeAgain returns a stored record as today's envelope and decoder read it. A deploy may have
// added or mended them since it was stored.
func (c *Consumer) decodeAgain(ctx context.Context, stored event.Record) *original {
	if s := &c.settings; s.RecoveryOnly && s.Decode == nil && s.Envelope == "" {
		// Such a process need not be told how the others read.
		return &original{record: stored}
	}
	today := stored
	today.Decoded = nil
	opened, err := c.open(today)
	if err == nil {
		err = c.decode(ctx, &opened)
	}
	if err == nil && c.changes != nil {
		var change cdc.Change
		change, err = c.changes.Read(opened.Key, opened.Payload())
		opened.Decoded = change.Row
	}
	switch {
	case errors.Is(err, errUndecoded):
		return &original{record: stored, failure: &retry.Failure{Err: err, Class: retry.ClassTransient, NotSent: true, Commit: retry.NotCommitted}}
	case err != nil:
		// It is not wrapped, so that nothing in a decoder's error can say that work was rejected or done.
		err = fmt.Errorf("the stored record cannot be read under today's settings: %s", err.Error())
		return &original{record: stored, failure: &retry.Failure{Err: err, Class: retry.ClassPersistent, NotSent: true, Commit: retry.NotCommitted, ForReview: true}}
	}
	today.Decoded = opened.Decoded
	return &original{record: today, changed: !bytes.Equal(today.Decoded, stored.Decoded)}
}

// wantOriginals fails with errDecodeFirst if a job will need a stored record that only a [Decoder] can read.
func (r *round) wantOriginals(jobs []*job) (err error) {
	if r.settings.Decode == nil && r.settings.DecodeKey == nil {
		return nil
	}
	for _, j := range jobs {
		// A mend may have given the entry another record since the last round.
		if e := r.tx.Entry(j.key); r.kind.needsOriginal(j, e) && (j.original == nil || j.wantedDigest != e.Digest) {
			j.original, j.wantsOriginal, j.wantedDigest, j.failed, err = nil, true, e.Digest, nil, errDecodeFirst
		}
	}
	return err
}

// decodeOriginals returns the first of the jobs, as many as one transaction's memory and time allow.
func (b batch) decodeOriginals(ctx context.Context, jobs []*job) ([]*job, error) {
	began, size := time.Now(), 0
	for i, j := range jobs {
		if !j.wantsOriginal || j.original != nil {
			continue
		}
		if size > batchBytes || size > 0 && time.Since(began) > txBudget {
			return jobs[:i], nil
		}
		stored, err := b.store.Stored(ctx, j.key)
		if err != nil {
			return nil, err
		}
		j.original = b.decodeAgain(ctx, stored)
		size += 1 + stored.Size() + len(j.original.record.Decoded)
		loop.Beat(ctx)
	}
	return jobs, nil
}

// original returns the record that made the entry, under today's settings.
func (r *round) original(ctx context.Context, j *job, e *entry.Entry) (*original, error) {
	if j.original != nil {
		return j.original, nil
	}
	if e.IsNew() {
		// This very batch has read it.
		return &original{record: *e.Record}, nil
	}
	stored, err := r.tx.Original(ctx, e)
	if err != nil {
		return nil, err
	}
	return r.decodeAgain(ctx, stored), nil
}
