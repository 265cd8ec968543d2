package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/wire"
	"github.com/onceward/onceward/internal/entry"
)

const (
	// It fails unless it finds $20 of them. Citus takes no sum of a time and a column in SET.
	updateEntries = `
		WITH updated AS (UPDATE onceward.entries target
		SET state = k.state, outcome = nullif(k.outcome, ''), destination = k.destination, reason = k.reason,
			attempts = k.attempts, turn = k.turn, due_at = found.due_at, updated_at = statement_timestamp(),
			budget_from = k.budget_from, fence = k.fence, lane = k.lane, commit_state = nullif(k.commit_state, ''),
			progress = coalesce(k.progress::jsonb, CASE WHEN k.mend IS NULL OR k.mend::jsonb -> 'run' = target.mend -> 'run' THEN target.progress END),
			finish = k.finish::jsonb, mend = k.mend::jsonb, line = nullif(k.line, ''), blocked_since = k.blocked_since,
			attempt_version = CASE WHEN k.attempts > target.attempts THEN $19 ELSE target.attempt_version END
		FROM unnest($2::text[], $3::bigint[], $4::text[], $5::text[], $6::text[], $7::text[], $8::text[], $9::int[], $10::bigint[],
			$11::interval[], $12::int[], $13::int[], $14::text[], $15::text[], $16::text[], $17::text[], $18::text[], $21::text[], $22::timestamptz[])
			AS k (request, rev, op, state, outcome, destination, reason, attempts, turn,
				wait, budget_from, fence, lane, commit_state, progress, finish, mend, line, blocked_since),
			LATERAL (SELECT statement_timestamp() + k.wait AS due_at,` + address + entryOfK + `) found
		WHERE` + isFound + `RETURNING 1)
		SELECT CASE WHEN count(*) < $20 THEN onceward.fail_check('` + changedUnheld + `') END FROM updated`
	changedUnheld = "an entry was changed by something that did not hold its request"

	updateDecoded = `UPDATE onceward.entries SET decoded = $5, progress = coalesce($6::text::jsonb, progress) WHERE` + hasKey

	insertReviews = `
		INSERT INTO onceward.reviews (consumer, consumer_version, request_id, revision, operation, event_id, topic,
			record_partition, record_offset, kind, reason, digest, diff, record_key, headers, payload, resolution, removed, decoded, record_time, closed_at)
		SELECT $1, $2, *, CASE WHEN resolution IS NOT NULL THEN statement_timestamp() END
		FROM unnest($3::text[], $4::bigint[], $5::text[], $6::text[], $7::text[], $8::int[], $9::bigint[], $10::text[], $11::text[],
			$12::bytea[], $13::text[]::jsonb[], $14::bytea[], $15::bytea[], $16::bytea[], $17::text[], $18::text[], $19::bytea[], $20::timestamptz[])
			AS r (request_id, revision, operation, event_id, topic, record_partition, record_offset,
				kind, reason, digest, diff, record_key, headers, payload, resolution, removed, decoded, record_time)
		ON CONFLICT ON CONSTRAINT one_review_per_finding DO NOTHING`

	closeReview = `UPDATE onceward.reviews SET closed_at = statement_timestamp(), resolution = $5 WHERE` + hasKey + `AND` + isOpen + `AND` + holdsEntry

	insertHistory = `
		INSERT INTO onceward.history (consumer, request_id, revision, operation, kind, step, number, duration,
			failure_class, repeat_safety, commit_state, risk, state, reason, decided_by, destination, data)
		SELECT $1, * FROM unnest($2::text[], $3::bigint[], $4::text[], $5::text[], $6::text[], $7::int[], $8::interval[],
			$9::text[], $10::text[], $11::text[], $12::text[], $13::text[], $14::text[], $15::text[], $16::text[], $17::bytea[])`

	settleHead = `UPDATE onceward.heads SET settles_at = greatest(settles_at, $4) WHERE consumer = $1 AND request_id IN ($2, $3)`
)

// Commit writes the changes, and commits them with whatever handlers wrote. Unless the rows are
// many, all of that takes one round trip. If it fails for any reason but a refusal, it may have committed.
func (t *Tx) Commit(ctx context.Context) error {
	var batch pgx.Batch
	if err := t.queueChanges(ctx, &batch); err != nil {
		return err
	}
	t.queueDeferred(&batch)
	pg.QueueCommit(&batch)
	err := t.send(ctx, &batch)
	if errors.Is(err, errRanEarly) {
		err = t.commitDeferred(ctx)
	}
	if err != nil {
		return err
	}
	// This only gives the connection back.
	t.Rollback(ctx)
	for _, a := range t.advances {
		t.store.Memory.learn(a.partition, a.stored)
	}
	return nil
}

// write is for a transaction that somebody else commits.
func (t *Tx) write(ctx context.Context) error {
	var batch pgx.Batch
	if err := t.queueChanges(ctx, &batch); err != nil {
		return err
	}
	return t.send(ctx, &batch)
}

// queueChanges copies new rows at once if they are many. The COMMIT may be in the same batch, so
// whatever must stop it has to fail on the server: see [checked].
func (t *Tx) queueChanges(ctx context.Context, batch *pgx.Batch) error {
	t.WakeNext()
	var (
		made    []*entry.Entry
		updated []entry.Entry
	)
	for i, e := range t.Changed {
		if e.IsNew() {
			made = append(made, e)
		} else {
			updated = append(slices.Grow(updated, len(t.Changed)-i), *e)
		}
	}
	spent, unaudited := t.noteSpent()
	t.queueTakeBack(batch)
	if err := t.addEntries(ctx, batch, made, unaudited); err != nil {
		return err
	}
	if err := t.addDeliveries(ctx, batch, unaudited); err != nil {
		return err
	}
	t.queueNewFeatures(batch)
	t.queueKeep(batch, t.seen)
	t.queueVerdicts(batch)
	t.queuePastRuns(batch)
	if err := errors.Join(t.queueRedecoded(batch), t.queueUpdates(batch, updated), t.queueReviews(batch), t.queuePlaced(batch)); err != nil {
		return err
	}
	t.queueReverts(batch)
	t.queueFound(batch)
	t.queueHistory(batch)
	if err := t.queueDrops(ctx, batch, spent); err != nil {
		return err
	}
	t.queueAdvances(batch)
	t.queueSelfPause(batch)
	t.queueTallies(batch)
	t.queueWatermarks(batch)
	return nil
}

// checked reads the result of a statement that may call fail_check, and returns failure if it did.
func checked(failure func() error, into ...any) func(pgx.Row) error {
	return func(row pgx.Row) error {
		err := row.Scan(into...)
		if pg.Code(err) == "OW001" {
			return failure()
		}
		return err
	}
}

// Written reports that the ledger's own statements are over. What fails after them is work that
// handlers deferred to the COMMIT.
func (t *Tx) Written() bool { return t.written }

func (t *Tx) queueUpdates(batch *pgx.Batch, entries []entry.Entry) error {
	for shard, entries := range changesByShard(t, entries, func(e *entry.Entry) string { return e.Key.RequestID }) {
		if err := t.queueUpdatesIn(batch, shard, entries); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) queueUpdatesIn(batch *pgx.Batch, shard pg.Shard, entries []entry.Entry) error {
	steps, finishes, mends := make([]pgtype.Text, len(entries)), make([]pgtype.Text, len(entries)), make([]pgtype.Text, len(entries))
	held := 0
	for i, e := range entries {
		// One that is only being woken is passed over if its other head's holder has just woken it.
		if t.Holds(&entries[i]) {
			held++
		}
		var err error
		if finishes[i], err = encodeJSON(e.Finish); err != nil {
			return err
		}
		if mends[i], err = encodeJSON(e.Mend); err != nil {
			return err
		}
		if steps[i], err = encodeProgress(e.Progress); err != nil {
			return err
		}
		if !steps[i].Valid {
			continue
		}
		if at := e.Progress.SettlesAt(); e.Decided() != "" && at.After(t.Now) {
			t.store.queueIn(batch, shard, settleHead, e.Key.RequestID, e.Line, at)
		}
	}
	batch.Queue(shard.SQL(updateEntries), t.store.keyArgs(
		pg.Column(entries, func(e *entry.Entry) event.Key { return e.Key }),
		pg.Column(entries, func(e *entry.Entry) string { return string(e.State) }),
		pg.Column(entries, func(e *entry.Entry) string { return string(e.Outcome) }),
		pg.Column(entries, func(e *entry.Entry) string { return e.Destination }),
		pg.Column(entries, func(e *entry.Entry) string { return e.Reason }),
		pg.Column(entries, func(e *entry.Entry) int { return e.Attempts }),
		pg.Column(entries, func(e *entry.Entry) int64 { return e.Turn }),
		pg.Column(entries, func(e *entry.Entry) pgtype.Interval {
			return pgtype.Interval{Microseconds: e.Wait.Microseconds(), Valid: e.Scheduled}
		}),
		pg.Column(entries, func(e *entry.Entry) int { return e.BudgetFrom }),
		pg.Column(entries, func(e *entry.Entry) int { return e.Fence }),
		pg.Column(entries, func(e *entry.Entry) string { return e.Lane }),
		pg.Column(entries, func(e *entry.Entry) string { return string(e.Commit) }),
		steps, finishes, mends, entry.Label(t.store.Version), held,
		pg.Column(entries, func(e *entry.Entry) string { return e.Line }),
		pg.Column(entries, func(e *entry.Entry) pgtype.Timestamptz { return pg.TimeOrNull(e.BlockedSince) }),
	)...).QueryRow(checked(func() error { return errors.New(changedUnheld) }, nil))
	return nil
}

// encodeProgress returns NULL if there is nothing to store.
func encodeProgress(p *entry.Progress) (pgtype.Text, error) {
	if p == nil || len(p.Steps) == 0 && p.RestoredAt.IsZero() && !p.Parted {
		return pgtype.Text{}, nil
	}
	return encodeJSON(p)
}

// encodeJSON returns NULL for nil.
func encodeJSON[T any](value *T) (pgtype.Text, error) {
	if value == nil {
		return pgtype.Text{}, nil
	}
	encoded, err := json.Marshal(value)
	return pgtype.Text{String: string(encoded), Valid: true}, err
}

func (t *Tx) arrivalArgs(arrivals []entry.Arrival, more ...any) []any {
	var (
		n                    = len(arrivals)
		requests, operations = make([]*string, n), make([]*string, n)
		revisions, offsets   = make([]*int64, n), make([]*int64, n)
		partitions           = make([]*int32, n)
	)
	for i := range arrivals {
		a := &arrivals[i]
		if a.RequestID != "" {
			requests[i] = &a.RequestID
		}
		if k := a.Key; k != nil {
			revisions[i], operations[i] = &k.Revision, &k.Operation
		}
		if p := a.Record.Position; p != nil {
			partitions[i], offsets[i] = &p.Partition, &p.Offset
		}
	}
	return append([]any{
		t.store.Consumer, entry.Label(t.store.Version), requests, revisions, operations,
		pg.Column(arrivals, func(a *entry.Arrival) string { return entry.Label(a.EventID) }),
		pg.Column(arrivals, func(a *entry.Arrival) string { return entry.Label(a.Record.Topic) }),
		partitions, offsets,
	}, more...)
}

func (t *Tx) queueHistory(batch *pgx.Batch) {
	for shard, rows := range changesByShard(t, t.History, func(r *entry.HistoryRow) string { return r.Key.RequestID }) {
		batch.Queue(shard.SQL(insertHistory), t.store.keyArgs(
			pg.Column(rows, func(r *entry.HistoryRow) event.Key { return r.Key }),
			pg.Column(rows, func(r *entry.HistoryRow) string { return string(r.Kind) }),
			pg.Column(rows, func(r *entry.HistoryRow) string { return r.Step }),
			pg.Column(rows, func(r *entry.HistoryRow) int { return r.Number }),
			pg.Column(rows, func(r *entry.HistoryRow) time.Duration { return r.Duration }),
			pg.Column(rows, func(r *entry.HistoryRow) string { return entry.Label(string(r.Class)) }),
			pg.Column(rows, func(r *entry.HistoryRow) string { return string(r.RepeatSafety) }),
			pg.Column(rows, func(r *entry.HistoryRow) string { return entry.Label(string(r.Commit)) }),
			pg.Column(rows, func(r *entry.HistoryRow) string { return string(r.Risk) }),
			pg.Column(rows, func(r *entry.HistoryRow) string { return string(r.State) }),
			pg.Column(rows, func(r *entry.HistoryRow) string { return r.Reason }),
			pg.Column(rows, func(r *entry.HistoryRow) string { return r.By }),
			pg.Column(rows, func(r *entry.HistoryRow) pgtype.Text { return orNull(r.Result.Destination) }),
			pg.Column(rows, func(r *entry.HistoryRow) []byte { return r.Result.Data }),
		)...)
	}
}

func (t *Tx) queueReviews(batch *pgx.Batch) error {
	for _, c := range t.Closings {
		t.store.queueIn(batch, t.changing(c.Key.RequestID), closeReview, c.Key.RequestID, c.Key.Revision, c.Key.Operation, string(c.Resolution))
	}
	// A set handler's work is done out of the order of its arrival, and the reviews' ids should keep that order.
	slices.SortStableFunc(t.Findings, func(a, b entry.Finding) int { return cmp.Compare(a.ID, b.ID) })
	for left := t.Findings; len(left) > 0; {
		shard := t.changing(requestOfFinding(left[0]))
		n := slices.IndexFunc(left, func(f entry.Finding) bool { return t.shards.Of(requestOfFinding(f)).Number != shard.Number })
		if n < 0 {
			n = len(left)
		}
		if err := t.queueFindings(batch, shard, left[:n]); err != nil {
			return err
		}
		left = left[n:]
	}
	return nil
}

func requestOfFinding(f entry.Finding) string { return reviewsRequest(f.Kind, f.Key) }

func (t *Tx) queueFindings(batch *pgx.Batch, shard pg.Shard, rows []entry.Finding) error {
	diffs := make([]pgtype.Text, len(rows))
	for i, f := range rows {
		diff, err := json.Marshal(f.Diff)
		if err != nil {
			return err
		}
		diffs[i] = pgtype.Text{String: string(diff), Valid: f.Diff != nil}
	}
	batch.Queue(shard.SQL(insertReviews), t.arrivalArgs(
		pg.Column(rows, func(f *entry.Finding) entry.Arrival { return f.Arrival }),
		pg.Column(rows, func(f *entry.Finding) string { return string(f.Kind) }),
		pg.Column(rows, func(f *entry.Finding) string { return entry.Text(f.Reason) }),
		pg.Column(rows, func(f *entry.Finding) []byte { return f.Digest }),
		diffs,
		pg.Column(rows, func(f *entry.Finding) []byte { return f.Record.Key }),
		pg.Column(rows, func(f *entry.Finding) []byte { return wire.PackHeaders(f.Record.Headers) }),
		pg.Column(rows, func(f *entry.Finding) []byte { return f.Record.Value }),
		pg.Column(rows, func(f *entry.Finding) pgtype.Text { return orNull(string(f.Resolution)) }),
		pg.Column(rows, func(f *entry.Finding) pgtype.Text { return orNull(string(f.Removed)) }),
		pg.Column(rows, func(f *entry.Finding) []byte { return f.Record.Decoded }),
		pg.Column(rows, func(f *entry.Finding) pgtype.Timestamptz {
			return pgtype.Timestamptz{Time: f.Record.Time, Valid: entry.IsStorableTime(f.Record.Time)}
		}),
	)...)
	return nil
}

func (t *Tx) queueRedecoded(batch *pgx.Batch) error {
	for _, r := range t.Redecoded {
		steps, err := encodeProgress(r.Entry.Progress)
		if err != nil {
			return err
		}
		t.store.queueIn(batch, t.changing(r.Entry.Key.RequestID), updateDecoded, r.Entry.Key.RequestID, r.Entry.Key.Revision, r.Entry.Key.Operation, r.Decoded, steps)
	}
	return nil
}

func (t *Tx) queueVerdicts(batch *pgx.Batch) {
	for shard, rows := range changesByShard(t, t.verdicts, func(v *Verdict) string { return v.Review.request }) {
		batch.Queue(shard.SQL(resolveReviews),
			pg.Column(rows, func(v *Verdict) int64 { return v.Review.ID }),
			pg.Column(rows, func(v *Verdict) string { return string(v.Resolution) }),
			pg.Column(rows, func(v *Verdict) string { return entry.Label(v.By) }),
			pg.Column(rows, func(v *Verdict) string { return entry.Text(v.Note) }))
	}
}
