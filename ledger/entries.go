package ledger

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/wire"
	"github.com/onceward/onceward/internal/entry"
)

// Entry is one consumer's work on one key.
type Entry struct {
	Consumer string
	Key      event.Key
	State    State
	// Outcome is empty unless State is [Recorded].
	Outcome Outcome
	// Destination is the handler's reference to what it wrote.
	Destination string
	// Reason says why the entry is in its state, unless it simply succeeded.
	Reason string
	// Attempts is the sum over all steps.
	Attempts int
	// SupersededBy is the next higher revision that had an effect or may yet have one.
	SupersededBy *event.Key
	// EventID is that of the delivery that made the entry.
	EventID              string
	CreatedAt, UpdatedAt time.Time
	// DueAt is when a worker will next look at the entry. It is zero if none will: the entry is
	// finished, or waits for a person or for an earlier entry of its request or its record key.
	DueAt time.Time
	// Removed is set once the entry's record is gone.
	Removed Removal
	// Run is the number of the run that the entry shows. It is 1 unless a person has had it run again.
	Run int
	// Fields is a JSON object with the values that its consumer keeps past pruning, or empty.
	Fields string
}

// A step that awaits a signal has its own time limit, and its write is not unknown before then.
const (
	isOverdue = `state <> 'RECORDED' AND (due_at < now() - interval '5 minutes' OR state <> 'AWAITING' AND ` + pg.UnfinishedSince + ` < now() - interval '24 hours')`
	isUnknown = `commit_state = 'UNKNOWN' AND state <> 'AWAITING'`
)

// EntryFilter chooses entries. Only Consumer is required.
type EntryFilter struct {
	Consumer  string
	RequestID string
	Operation string
	State     State
	Outcome   Outcome
	// Since and Until bound when the entry last changed. Until is not included.
	Since, Until time.Time
	// Unknown keeps only entries with a write that may or may not have happened.
	Unknown bool
	// Overdue keeps only entries that have been due for five minutes, or unfinished for a day and not [Awaiting].
	Overdue bool
}

// selectEntries takes the clauses that choose the entries.
//
// Links are derived from the revisions present, so no order of arrival can leave them wrong. Each
// entry searches only as far as the next chosen one, and else takes that one's link. Otherwise a
// long run of revisions without effect would be read again for each of them.
func selectEntries(choice string) string {
	return `
		SELECT consumer, request_id, revision, operation, state, coalesce(outcome, ''), destination, reason, attempts,
			event_id, created_at, updated_at, due_at, coalesce(removed, ''), mend, coalesce(fields::text, ''),
			min((SELECT revision FROM onceward.entries higher
				WHERE (higher.consumer, higher.request_id, higher.operation) = (e.consumer, e.request_id, e.operation)
					AND higher.revision > e.revision AND higher.revision <= e.next AND coalesce(higher.outcome, 'SUCCEEDED') = 'SUCCEEDED'
				ORDER BY revision LIMIT 1)) OVER (PARTITION BY request_id, operation ORDER BY revision DESC) AS superseded_by
		FROM (
			SELECT *, lead(revision, 1, 9223372036854775807) OVER (PARTITION BY request_id, operation ORDER BY revision) AS next
			FROM (SELECT * FROM onceward.entries` + choice + `) chosen) e
		ORDER BY request_id, operation, revision`
}

const byKey = ` WHERE consumer = $1 AND request_id = $2 AND revision = $3 AND operation = $4`

func scanEntry(row pgx.CollectableRow) (Entry, error) {
	var (
		e      Entry
		due    pgtype.Timestamptz
		higher pgtype.Int8
		stored entry.Entry
	)
	err := row.Scan(&e.Consumer, &e.Key.RequestID, &e.Key.Revision, &e.Key.Operation, &e.State, &e.Outcome,
		&e.Destination, &e.Reason, &e.Attempts, &e.EventID, &e.CreatedAt, &e.UpdatedAt, &due, &e.Removed, &stored.Mend, &e.Fields, &higher)
	e.DueAt, e.Run = due.Time, stored.Run()
	if higher.Valid {
		e.SupersededBy = &event.Key{RequestID: e.Key.RequestID, Revision: higher.Int64, Operation: e.Key.Operation}
	}
	return e, err
}

// Entries lists entries by request, operation and revision.
func (l *Ledger) Entries(ctx context.Context, filter EntryFilter) iter.Seq2[Entry, error] {
	return list(ctx, l, []string{filter.RequestID}, inKeyOrder, func(shard pg.Shard, after Entry) ([]Entry, error) {
		// state <> 'RECORDED' is spelt out so that the index of unfinished entries can be used, and so is the outcome.
		return collectIn(ctx, l, shard, scanEntry, selectEntries(`
			WHERE consumer = $1 AND (request_id, operation, revision) > ($2, $3, $4) AND ($5 = '' OR request_id = $5)
				AND ($6 = '' OR state = $6) AND ($6 IN ('', 'RECORDED') OR state <> 'RECORDED')
				AND (NOT $8 OR state <> 'RECORDED' AND `+isUnknown+`) AND (NOT $9 OR `+isOverdue+`)
				AND ($10 = '' OR operation = $10) AND ($11 = '' OR outcome = $11) AND ($11 IN ('', 'SUCCEEDED') OR outcome <> 'SUCCEEDED')
				AND `+within("updated_at", 12)+`
			ORDER BY request_id, operation, revision LIMIT $7`),
			filter.Consumer, after.Key.RequestID, after.Key.Operation, after.Key.Revision,
			filter.RequestID, string(filter.State), pg.PageSize, filter.Unknown, filter.Overdue,
			filter.Operation, string(filter.Outcome), pg.TimeOrNull(filter.Since), pg.TimeOrNull(filter.Until))
	})
}

func inKeyOrder(a, b Entry) int { return entry.CompareKeys(a.Key, b.Key) }

// Entry returns one entry, or [ErrNotFound].
func (l *Ledger) Entry(ctx context.Context, consumer string, key event.Key) (Entry, error) {
	return oneByKey(ctx, l, scanEntry, selectEntries(byKey), consumer, key)
}

// Original returns the record that made an entry, without its position and time, or [ErrNotFound].
// It is empty if the entry's Removed is set.
func (l *Ledger) Original(ctx context.Context, consumer string, key event.Key) (event.Record, error) {
	scan := func(row pgx.CollectableRow) (event.Record, error) {
		var stored wire.Stored
		if err := row.Scan(stored.Columns()...); err != nil {
			return event.Record{}, err
		}
		return stored.Record(key)
	}
	return oneByKey(ctx, l, scan, `SELECT `+wire.EntryRecord+` FROM onceward.entries`+byKey, consumer, key)
}

func scanRecord(row pgx.CollectableRow) (r event.Record, err error) {
	var headers []byte
	if err := row.Scan(&r.Topic, &r.Key, &r.Value, &r.Decoded, &headers); err != nil {
		return r, err
	}
	r.Headers, err = wire.UnpackHeaders(headers)
	return r, err
}

func oneByKey[T any](ctx context.Context, l *Ledger, scan pgx.RowToFunc[T], query, consumer string, key event.Key) (T, error) {
	var none T
	if err := key.Validate(); err != nil {
		return none, err
	}
	found, err := collectOf(ctx, l, key.RequestID, scan, query, consumer, key.RequestID, key.Revision, key.Operation)
	if err != nil {
		return none, err
	}
	if len(found) == 0 {
		return none, fmt.Errorf("entry %s of consumer %s: %w", key, consumer, ErrNotFound)
	}
	return found[0], nil
}
