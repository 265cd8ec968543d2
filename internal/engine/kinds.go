package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/partition"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
)

// batchKind is how a batch's jobs came. It decides how a round begins, what a job is, and how the round ends.
type batchKind interface {
	begin(ctx context.Context, jobs []*job) (*store.Tx, error)
	// needsOriginal reports whether the job will need the stored record of its entry, which may be nil.
	needsOriginal(j *job, e *entry.Entry) bool
	// take sets the job's result, and its entry if that may have to run.
	take(ctx context.Context, r *round, j *job) error
	commit(ctx context.Context, tx *store.Tx, jobs []*job) error
	// committed may improve on the jobs' results, once their transaction is over.
	committed(ctx context.Context, jobs []*job)
}

// deliveries are records to classify.
type deliveries struct{ *Consumer }

func (k deliveries) begin(ctx context.Context, jobs []*job) (*store.Tx, error) {
	return k.store.Claim(ctx, deliveriesOf(jobs), k.replaying.Load())
}

func (deliveries) needsOriginal(j *job, e *entry.Entry) bool { return j.delivery.NeedsOriginal(e) }

func (deliveries) take(ctx context.Context, r *round, j *job) error {
	var first []byte
	if e := r.tx.Entry(j.key); j.delivery.NeedsOriginal(e) {
		today, err := r.original(ctx, j, e)
		if err != nil {
			return err
		}
		if errors.Is(today.failure, errUndecoded) {
			j.original = nil
			return today.failure
		}
		first = r.payloadToCompare(today.record, j.delivery.Record)
	}
	j.result, j.entry = r.tx.Receive(j.delivery, first)
	return nil
}

func (k deliveries) commit(ctx context.Context, tx *store.Tx, jobs []*job) error {
	if err := tx.Commit(ctx); err != nil {
		return err
	}
	k.logTrouble(ctx, jobs)
	counts := k.count(jobs)
	k.replaying.Store(counts[entry.DuplicateSkipped] > len(jobs)/2)
	k.executor.wake()
	return nil
}

func (k deliveries) committed(ctx context.Context, jobs []*job) { k.executor.followUp(ctx, jobs) }

// subscribed are deliveries from a subscription. Their transaction also stores how far it has read.
type subscribed struct {
	deliveries
	// reached has the offsets that the database is known to hold.
	reached map[store.Partition]int64
}

func (k subscribed) begin(ctx context.Context, jobs []*job) (*store.Tx, error) {
	return k.claimInOrder(ctx, jobs)
}

func (k subscribed) commit(ctx context.Context, tx *store.Tx, jobs []*job) error {
	return k.advance(jobs, func(moves func(*store.Tx)) error {
		moves(tx)
		return k.deliveries.commit(ctx, tx, jobs)
	})
}

// advance has commit move the positions past the jobs.
func (k subscribed) advance(jobs []*job, commit func(moves func(*store.Tx)) error) error {
	next := map[store.Partition]int64{}
	for _, j := range jobs {
		next[partition.Of(j.delivery.Record)] = j.delivery.Record.Position.Offset + 1
	}
	err := commit(func(tx *store.Tx) {
		for p, offset := range next {
			tx.Advance(p, k.settings.Group, k.reached[p], offset)
		}
	})
	if err != nil {
		return err
	}
	for p, offset := range next {
		k.reached[p] = max(k.reached[p], offset)
	}
	return nil
}

// redrives are deliveries that invalid reviews have held. Their transaction also closes those reviews.
type redrives struct {
	deliveries
	verdicts map[*job]store.Verdict
	// opened has the reviews that the present round found open, and when each was opened.
	opened map[int64]time.Time
}

func (k *redrives) begin(ctx context.Context, jobs []*job) (*store.Tx, error) {
	tx, err := k.deliveries.begin(ctx, jobs)
	if err != nil {
		return nil, err
	}
	// This comes before any handler, whose savepoint would otherwise undo the locks.
	k.opened, err = tx.TakeReviews(ctx, pg.Column(jobs, func(j **job) store.ReviewAt { return k.verdicts[*j].Review }))
	if err == nil {
		err = k.restateHeld(ctx, tx, jobs)
	}
	if err != nil {
		tx.Rollback(ctx)
		return nil, err
	}
	return tx, nil
}

// restateHeld gives a record that still has no place today's reason, since the mend that the old one names may now do harm.
func (k *redrives) restateHeld(ctx context.Context, tx *store.Tx, jobs []*job) error {
	var (
		ids     []int64
		reasons []string
	)
	for _, j := range jobs {
		d, id := j.delivery, k.verdicts[j].Review.ID
		if _, open := k.opened[id]; open && d.Placing != nil && d.Invalid != nil {
			ids, reasons = append(ids, id), append(reasons, entry.Text(d.Invalid.Error()))
		}
	}
	return tx.Restate(ctx, ids, reasons)
}

func (k *redrives) take(ctx context.Context, r *round, j *job) error {
	d, verdict := j.delivery, k.verdicts[j]
	opened, open := k.opened[verdict.Review.ID]
	d.HeldSince = opened
	switch refusal := cmp.Or(d.Invalid, r.tx.Forgotten(d)); {
	case !open:
		j.result = entry.Result{}
	case refusal != nil:
		j.result = entry.Result{Disposition: entry.Invalid, EventID: d.EventID, Reason: refusal.Error()}
	default:
		r.tx.Resolve(verdict)
		return k.deliveries.take(ctx, r, j)
	}
	return nil
}

// previews are deliveries whose changes are remembered, and not written.
type previews struct {
	deliveries
	ledger *store.Preview
}

func (k previews) begin(ctx context.Context, jobs []*job) (*store.Tx, error) {
	return k.ledger.Claim(ctx, deliveriesOf(jobs))
}

func (k previews) commit(_ context.Context, tx *store.Tx, _ []*job) error { return k.ledger.Keep(tx) }

func (previews) committed(context.Context, []*job) {}

// dueEntries are stored entries to go on with, unless another worker has them or has had them.
type dueEntries struct{ *Consumer }

func (k dueEntries) begin(ctx context.Context, jobs []*job) (*store.Tx, error) {
	keys := pg.Column(jobs, func(j **job) event.Key { return (*j).key })
	tx, err := k.store.Resume(ctx, keys)
	if err != nil || !k.store.Outside {
		return tx, err
	}
	// Finish is given the results of the steps.
	if err := tx.LoadProgress(ctx, keys); err != nil {
		tx.Rollback(ctx)
		return nil, err
	}
	return tx, nil
}

func (dueEntries) committed(context.Context, []*job) {}

func (dueEntries) needsOriginal(_ *job, e *entry.Entry) bool {
	return e != nil && e.State != entry.Recorded
}

func (dueEntries) take(_ context.Context, r *round, j *job) error {
	j.entry = r.tx.Entry(j.key)
	return nil
}

func (k dueEntries) commit(ctx context.Context, tx *store.Tx, jobs []*job) error {
	err := tx.Commit(ctx)
	if err == nil {
		k.logTrouble(ctx, jobs)
		// The entries behind these may now have their turn.
		k.executor.wake()
	}
	return err
}

func deliveriesOf(jobs []*job) []*entry.Delivery {
	return pg.Column(jobs, func(j **job) *entry.Delivery { return (*j).delivery })
}

// count adds committed deliveries to the metrics, and returns their number by disposition.
func (c *Consumer) count(jobs []*job) map[entry.Disposition]int {
	now, ages := time.Now(), c.metrics.DeliveryAgeSeconds.WithLabelValues(c.settings.Name)
	counts := map[entry.Disposition]int{}
	for _, j := range jobs {
		if j.result.Disposition == "" {
			continue
		}
		counts[j.result.Disposition]++
		// The time that a record has spent in review is no lag.
		if at := j.delivery.Record.Time; at.Unix() > 0 && j.delivery.HeldSince.IsZero() {
			ages.Observe(max(now.Sub(at).Seconds(), 0))
		}
	}
	for disposition, n := range counts {
		c.metrics.Deliveries.WithLabelValues(c.settings.Name, string(disposition)).Add(float64(n))
	}
	return counts
}

// logTrouble logs one line for each kind of trouble in a transaction, so that an incident stays readable.
func (c *Consumer) logTrouble(ctx context.Context, jobs []*job) {
	var failed, flagged []*job
	for _, j := range jobs {
		switch {
		case j.trouble != nil:
			failed = append(failed, j)
		case j.result.Disposition == entry.Invalid, j.result.Disposition == entry.IdentityConflict:
			flagged = append(flagged, j)
		}
	}
	if len(failed) > 0 {
		c.log.WarnContext(ctx, failed[0].code()+" failed", "entries", len(failed), "key", failed[0].key, "error", failed[0].trouble)
	}
	if len(flagged) > 0 {
		first := flagged[0].result
		c.log.WarnContext(ctx, "deliveries were set aside; see `onceward review list --all`, since a repeat of what was decided opens no review",
			"deliveries", len(flagged), "event_id", first.EventID, "disposition", first.Disposition)
	}
}
