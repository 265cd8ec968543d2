package published

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
)

const (
	hashOfKey = `CASE WHEN erased THEN record_key ELSE sha256(record_key) END`
	keptRefs  = `
		SELECT id, published_at, topic, request_id, event_id, ` + hashOfKey + `, erased FROM onceward.published
		WHERE published_at >= $1 AND topic = ANY ($2::text[]) AND copy_of IS NULL AND `
	// One statement reads both tables, so an event that the relay moves meanwhile is seen once.
	selectRelated = keptRefs + `request_id = ANY ($3::text[])
		UNION ` + keptRefs + `cardinality($4::bytea[]) > 0 AND ` + hashOfKey + ` = ANY ($4)
		UNION SELECT id, NULL, topic, request_id, event_id, sha256(record_key), false FROM onceward.outbox
		WHERE topic = ANY ($2) AND copy_of IS NULL AND not_before IS NULL AND (request_id = ANY ($3) OR sha256(record_key) = ANY ($4))
		ORDER BY 2, 1`

	selectErasures = `SELECT request_id, max(erased_at) FROM onceward.erasures WHERE request_id = ANY ($1::text[]) GROUP BY 1`

	// The trigger that erases from the log takes this lock too.
	lockRepublish = `SELECT pg_advisory_xact_lock(hashtextextended('republish ' || $1, 0))`
	insertOrder   = `
		INSERT INTO onceward.republications (topic, since, until, request_id, missing_for, out_of_order, passed_over, republished_by, note, events)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) RETURNING id`
	// Ids are drawn in the order of the rows, which is the order in which the relay sends them.
	insertCopies = `
		INSERT INTO onceward.outbox (copy_of, republication, ` + content + `)
		SELECT id, $3, ` + content + fromRefs + ` WHERE NOT erased ORDER BY n`
	holdWriters = `SET LOCAL lock_timeout = '1s'; LOCK onceward.outbox IN SHARE ROW EXCLUSIVE MODE`

	// A relay's transaction is over well within this time of the moment that it stamps on its rows.
	longestSettle = time.Minute
)

// Compare orders events as they were first published, and those that have yet to be after them.
func Compare(a, b Ref) int {
	if a.At.IsZero() != b.At.IsZero() {
		return b.At.Compare(a.At)
	}
	return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID))
}

// Related returns, in order, the topics' events that have one of the requests or record keys. They
// are those published from a time on, and those that are due in the outbox.
func (l Log) Related(ctx context.Context, since time.Time, topics, requests []string, keys []KeyHash) ([]Ref, error) {
	return l.related(ctx, l.Pool, since, topics, requests, keys)
}

func (l Log) related(ctx context.Context, db querier, since time.Time, topics, requests []string, keys []KeyHash) ([]Ref, error) {
	return collect(ctx, l, db, func(row pgx.CollectableRow) (r Ref, _ error) {
		var (
			at  pgtype.Timestamptz
			key []byte
		)
		err := row.Scan(&r.ID, &at, &r.Topic, &r.RequestID, &r.EventID, &key, &r.Erased)
		r.At = at.Time
		copy(r.Key[:], key)
		return r, err
	}, selectRelated, since, topics, append([]string{}, requests...), pg.Column(keys, func(k *KeyHash) []byte { return k[:] }))
}

// Erasures returns when each of the requests was last erased in this schema, for any consumer.
func (l Log) Erasures(ctx context.Context, requests []string) (map[string]time.Time, error) {
	type erasure struct {
		RequestID string
		At        time.Time
	}
	found, err := collect(ctx, l, l.Pool, pgx.RowToStructByPos[erasure], selectErasures, requests)
	times := make(map[string]time.Time, len(found))
	for _, e := range found {
		times[e.RequestID] = e.At
	}
	return times, err
}

// Order is a person's order to send events again, as it is kept on record.
type Order struct {
	Topic                  string
	Since, Until           time.Time
	RequestID, MissingFor  string
	OutOfOrder, PassedOver bool
	By, Note               string
}

// Selection is the events to copy.
type Selection struct {
	// Refs are in order. Withheld has the ids of events that must not be copied.
	Refs     []Ref
	Withheld []int64
	// ChosenAt is the database's time from before they were read.
	ChosenAt   time.Time
	NewestWins bool
}

// Copy puts the events in the outbox again, in order, all or none. It returns the id of the order's record.
//
// If the newest record wins, events of the same record keys may have come since they were chosen.
// It copies those too, and returns them.
func (l Log) Copy(ctx context.Context, o Order, s Selection) (id int64, newer []Ref, err error) {
	err = pg.Durably(ctx, l.Pool, func(tx pgx.Tx) (err error) {
		if _, err := tx.Exec(ctx, lockRepublish, l.Schema.Name()); err != nil {
			return err
		}
		err = tx.QueryRow(ctx, l.Schema.SQL(insertOrder), o.Topic, pg.TimeOrNull(o.Since), pg.TimeOrNull(o.Until), o.RequestID, o.MissingFor,
			o.OutOfOrder, o.PassedOver, text.Storable(o.By, 512), text.Storable(o.Note, 4000), len(s.Refs)).Scan(&id)
		if err != nil {
			return err
		}
		if err := l.insert(ctx, tx, id, s.Refs, s.ChosenAt); err != nil || !s.NewestWins {
			return err
		}
		if newer, err = l.holdAndFindNewer(ctx, tx, s); err != nil {
			return err
		}
		return l.insert(ctx, tx, id, newer, s.ChosenAt)
	})
	if pg.IsLockTimeout(err) || pg.IsRace(err) {
		err = fmt.Errorf("a transaction that has enqueued stays open, and its events may be newer, so nothing was sent; run it again: %w", err)
	}
	return id, newer, l.Schema.Explain(err)
}

// holdAndFindNewer keeps writers out until the commit. Otherwise one could draw a lower id than the
// copies have, and its newer event would be sent before them.
func (l Log) holdAndFindNewer(ctx context.Context, tx pgx.Tx, s Selection) ([]Ref, error) {
	first, known := map[KeyHash]Ref{}, make(map[int64]bool, len(s.Refs))
	for _, id := range s.Withheld {
		known[id] = true
	}
	var keys []KeyHash
	for _, r := range s.Refs {
		known[r.ID] = true
		if _, seen := first[r.Key]; !seen {
			first[r.Key], keys = r, append(keys, r.Key)
		}
	}
	if _, err := tx.Exec(ctx, l.Schema.SQL(holdWriters)); err != nil {
		return nil, err
	}
	recent, err := l.related(ctx, tx, s.ChosenAt.Add(-longestSettle), []string{s.Refs[0].Topic}, nil, keys)
	// An erased one cannot be sent. The caller has dealt with those that it saw.
	return slices.DeleteFunc(recent, func(r Ref) bool { return known[r.ID] || r.Erased || Compare(r, first[r.Key]) < 0 }), err
}

func (l Log) insert(ctx context.Context, tx pgx.Tx, order int64, refs []Ref, seenAt time.Time) error {
	for page := range slices.Chunk(refs, 5*pg.PageSize) {
		ids, times := columnsOf(page, seenAt)
		tag, err := tx.Exec(ctx, l.Schema.SQL(insertCopies), pgx.QueryExecModeExec, ids, times, order)
		if err != nil {
			return err
		}
		if int(tag.RowsAffected()) != len(page) {
			return errors.New("some of the events were erased, discarded or dropped from the log meanwhile, so nothing was sent; run it again")
		}
	}
	return nil
}
