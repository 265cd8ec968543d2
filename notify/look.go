package notify

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/retry"
)

const (
	// A message that surely did not arrive is tried again after this, or after Every if that is less.
	retryAfter = 30 * time.Second
	// After a slow look the next one waits this many times as long, which bounds the load on the database.
	restFactor  = 20
	longestRest = time.Minute
	// A server may ask for a longer wait than that, up to this.
	longestAsked = time.Hour
)

// changes is how what waits now differs from what has been told.
type changes struct {
	untold []cause
	// moved are told, and have a new witness.
	moved []cause
	ended []causeID
	mark  reviewMark
}

// survey reads what waits, the most pressing first. If the reviews cannot be read, it returns the rest with the error.
func (w *watcher) survey(ctx context.Context, mark reviewMark) (c changes, err error) {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	known, err := w.notes(ctx)
	if err != nil {
		return c, err
	}
	holdUps, err := w.holdUps(ctx, known)
	if err != nil {
		return c, err
	}
	jobs, err := w.jobCauses(ctx)
	if err != nil {
		return c, err
	}
	down, err := w.shardsDown(ctx)
	if err != nil {
		return c, err
	}
	read := w.reviews
	if len(down) > 0 {
		read = w.reviewsOfOtherShards
	}
	reviews, unread := read(ctx, mark, known)
	if unread != nil {
		reviews = reviewCauses{mark: mark}
	}
	c.mark = reviews.mark
	for _, now := range slices.Concat(down, w.stops(known), holdUps, reviews.causes, jobs) {
		switch before := known[now.causeID]; {
		case !before.told:
			c.untold = append(c.untold, now)
		case now.returned:
			c.untold, c.ended = append(c.untold, now), append(c.ended, now.causeID)
		case now.witness != before.witness:
			c.moved = append(c.moved, now)
		}
		delete(known, now.causeID)
	}
	for id := range known {
		if id.kind != kindStopped && (id.kind != kindReview || reviews.whole) {
			c.ended = append(c.ended, id)
		}
	}
	return c, unread
}

// look tells what is new, if it is this process's turn. No message is queued: what could not
// be told is found again by a later look, unless it has been settled by then.
func (w *watcher) look(ctx context.Context, now bool) error {
	l, err := w.take(ctx, now)
	if l == nil {
		return err
	}
	began := time.Now()
	c, unread := w.survey(ctx, l.mark)
	rest := max(w.interval()/2, min(restFactor*time.Since(began), longestRest))

	var batch pgx.Batch
	if len(c.untold) > 0 && l.mayTell {
		err = w.tell(ctx, l, c.untold)
		if err == nil {
			c.moved, c.untold = append(c.moved, c.untold...), nil
		} else {
			rest = max(rest, min(w.every, retryAfter), min(retry.Classify(err).After, longestAsked))
		}
		if err != nil && retry.Classify(err).Commit == retry.NotCommitted {
			batch.Queue(w.schema.SQL(undoCall), l.fence, l.lastMessage)
		} else {
			// The message may have arrived at any time until now.
			batch.Queue(w.schema.SQL(dateCall), l.fence)
		}
	}
	err = errors.Join(unread, err)
	w.queueChanges(&batch, l, c.ended, c.moved)
	if err == nil && !slices.ContainsFunc(c.untold, func(c cause) bool { return c.kind == kindReview }) {
		batch.Queue(w.schema.SQL(storeMark), l.fence, c.mark.through, c.mark.digest)
	}
	if err == nil && len(c.untold) == 0 {
		w.up.Set(1)
	}
	batch.Queue(w.schema.SQL(endLease), l.fence, rest.Seconds())
	return errors.Join(err, w.release(ctx, &batch))
}

// release outlasts a stop by a moment, since a lease that is left delays the other replicas.
func (w *watcher) release(ctx context.Context, batch *pgx.Batch) error {
	ctx, cancel := outlast(ctx)
	defer cancel()
	return w.write(ctx, batch)
}

func (w *watcher) tell(ctx context.Context, l *lease, causes []cause) error {
	if err := w.beginCall(ctx, l); err != nil {
		return retry.NotSent(err)
	}
	headline := text.Plural(len(causes), "thing waits", "things wait") + " for a person"
	err := w.post(ctx, w.body(headline, pg.Column(causes, func(c *cause) item { return c.item })))
	if err != nil {
		w.failed.Inc()
		return err
	}
	w.sent.Inc()
	return nil
}
