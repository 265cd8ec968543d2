// Package published reads the log of events that a relay has published, and puts copies of them back in the outbox.
package published

import (
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/wire"
)

// Log is the published log of one schema.
type Log struct {
	Pool   *pgxpool.Pool
	Schema pg.Schema
}

// Coverage says how much of what was published the log has.
type Coverage struct {
	// Now is the database's time.
	Now time.Time
	// Begun is false if no relay has ever kept the log.
	Begun bool
	// CompleteSince is zero if the log has every event that was ever published.
	CompleteSince time.Time
	// Bypassed says that a relay which does not keep the log is running.
	Bypassed bool
}

// Lacks says which of the events that were published from a time on may be absent, and why. It is empty if none is.
func (c Coverage) Lacks(since time.Time) string {
	switch {
	case !c.Begun:
		return "any published event, since no relay has run with keep_published"
	case c.Bypassed:
		return "what a relay without keep_published has published, since one is running"
	case since.Before(c.CompleteSince):
		// Rounding up makes the time fit for --since.
		from := c.CompleteSince.Add(time.Second - 1).Truncate(time.Second).UTC().Format(time.RFC3339)
		return "events published before " + from + ", since the log has dropped them, or a relay without keep_published was running"
	}
	return ""
}

const selectCoverage = `
	SELECT clock_timestamp(), EXISTS (SELECT FROM onceward.published_state), (SELECT complete_since FROM onceward.published_state),
		EXISTS (SELECT FROM onceward.relays WHERE NOT keeps_log)`

// Coverage fails if the schema is not migrated.
func (l Log) Coverage(ctx context.Context) (c Coverage, err error) {
	if err := l.Schema.Check(ctx, l.Pool); err != nil {
		return c, err
	}
	var since pgtype.Timestamptz
	err = l.Pool.QueryRow(ctx, l.Schema.SQL(selectCoverage)).Scan(&c.Now, &c.Begun, &since, &c.Bypassed)
	c.CompleteSince = since.Time
	return c, l.Schema.Explain(err)
}

// KeyHash stands for a record key, even one that was erased.
type KeyHash [sha256.Size]byte

// Ref names an event, without its content.
type Ref struct {
	// ID is the one that the event first had in the outbox.
	ID int64
	// At is when it was first published. It is zero for an event that has yet to be.
	At                        time.Time
	Topic, RequestID, EventID string
	Key                       KeyHash
	Erased                    bool
}

// Sending is one time that an event was published.
type Sending struct {
	At time.Time
	// TopicID is empty, and Position nil, if the publisher gave none.
	TopicID  string
	Position *event.Position
}

// Event is an event with its content.
type Event struct {
	Ref
	// Record is as a consumer was first to get it.
	Record event.Record
	// Last is its first sending, until [Log.FindCopies] has looked for a later one.
	Last Sending
}

// Filter chooses events by when they were first published. Until is not included, and is required.
type Filter struct {
	Topics       []string
	RequestID    string
	Since, Until time.Time
}

const (
	content = `event_time, revision, topic, record_key, request_id, operation, event_id,
		type, source, content_type, producer_version, headers, payload`
	keptColumns   = `id, published_at, erased, topic_id, record_partition, record_offset, ` + content
	unsentColumns = `id, NULL, false, '', NULL, NULL, ` + content

	// A page ends early where its payloads pass 8 MiB.
	selectPage = `
		SELECT ` + keptColumns + ` FROM (
			SELECT *, sum(coalesce(octet_length(payload), 0)) OVER (ORDER BY published_at, id) - coalesce(octet_length(payload), 0) AS before
			FROM (
				SELECT * FROM onceward.published
				WHERE (published_at, id) > ($1, $2) AND published_at < $3 AND topic = ANY ($4::text[])
					AND ($5 = '' OR request_id = $5) AND copy_of IS NULL
				ORDER BY published_at, id LIMIT 500) page) sized
		WHERE before < 8 << 20 ORDER BY published_at, id`

	// This finds the events of some refs: in the log, or still in the outbox, or moved to the log since.
	fromRefs = `
		FROM unnest($1::bigint[], $2::timestamptz[]) WITH ORDINALITY AS ref (wanted, earliest, n), LATERAL (
			SELECT ` + keptColumns + ` FROM onceward.published WHERE (published_at, id) = (earliest, wanted)
			UNION ALL
			SELECT ` + unsentColumns + ` FROM onceward.outbox WHERE id = wanted
			UNION ALL
			SELECT ` + keptColumns + ` FROM onceward.published WHERE published_at >= earliest AND id = wanted LIMIT 1) e`
	selectByRef = `SELECT e.*` + fromRefs + ` ORDER BY n`

	selectCopies = `
		SELECT copy_of, published_at, topic_id, record_partition, record_offset FROM onceward.published
		WHERE copy_of = ANY ($1::bigint[]) ORDER BY published_at`
	selectWaiting = `SELECT DISTINCT copy_of FROM onceward.outbox WHERE copy_of IS NOT NULL AND topic = ANY ($1::text[]) ORDER BY 1`
)

// Pages streams the events in the order in which they were first published.
func (l Log) Pages(ctx context.Context, f Filter) iter.Seq2[[]Event, error] {
	return func(yield func([]Event, error) bool) {
		for after := (Ref{At: f.Since}); ; {
			page, err := collect(ctx, l, l.Pool, scanEvent, selectPage, after.At, after.ID, f.Until, f.Topics, f.RequestID)
			if err == nil && len(page) == 0 || !yield(page, err) || err != nil {
				return
			}
			after = page[len(page)-1].Ref
		}
	}
}

// Load returns the events of the refs in their order, leaving out any that is gone. seenAt is no later than the refs were read.
func (l Log) Load(ctx context.Context, refs []Ref, seenAt time.Time) ([]Event, error) {
	ids, times := columnsOf(refs, seenAt)
	return collect(ctx, l, l.Pool, scanEvent, selectByRef, ids, times)
}

// WaitingCopies returns, sorted, the ids of the topics' events that have a copy in the outbox.
func (l Log) WaitingCopies(ctx context.Context, topics []string) ([]int64, error) {
	return collect(ctx, l, l.Pool, pgx.RowTo[int64], selectWaiting, topics)
}

// FindCopies sets Last of the events that were published again.
func (l Log) FindCopies(ctx context.Context, events []*Event) error {
	if len(events) == 0 {
		return nil
	}
	byID := make(map[int64]*Event, len(events))
	for _, e := range events {
		byID[e.ID] = e
	}
	_, err := collect(ctx, l, l.Pool, func(row pgx.CollectableRow) (id int64, _ error) {
		var s storedSending
		if err := row.Scan(&id, &s.at, &s.topicID, &s.partition, &s.offset); err != nil {
			return 0, err
		}
		byID[id].Last = s.sending()
		return id, nil
	}, selectCopies, pg.Column(events, func(e **Event) int64 { return (*e).ID }))
	return err
}

// columnsOf returns the arguments of fromRefs. An event that was unsent gets the earliest time that the log can give it.
func columnsOf(refs []Ref, seenAt time.Time) (ids []int64, times []time.Time) {
	return pg.Column(refs, func(r *Ref) int64 { return r.ID }), pg.Column(refs, func(r *Ref) time.Time {
		if r.At.IsZero() {
			return seenAt.Add(-longestSettle)
		}
		return r.At
	})
}

type storedSending struct {
	at        pgtype.Timestamptz
	topicID   string
	partition pgtype.Int4
	offset    pgtype.Int8
}

func (s storedSending) sending() Sending {
	return Sending{s.at.Time, s.topicID, pg.Position(s.partition, s.offset)}
}

func scanEvent(row pgx.CollectableRow) (out Event, err error) {
	var (
		e        event.Event
		s        storedSending
		revision pgtype.Int8
		headers  []byte
	)
	err = row.Scan(&out.ID, &s.at, &out.Erased, &s.topicID, &s.partition, &s.offset, &e.Time, &revision, &e.Topic, &e.RecordKey,
		&e.RequestID, &e.Operation, &e.ID, &e.Type, &e.Source, &e.ContentType, &e.ProducerVersion, &headers, &e.Payload)
	if err != nil {
		return out, err
	}
	if e.Headers, err = wire.UnpackHeaders(headers); err != nil {
		return out, fmt.Errorf("published event %d: %w", out.ID, err)
	}
	e.Revision, e.OmitRevision = revision.Int64, !revision.Valid
	out.At, out.Topic, out.RequestID, out.EventID = s.at.Time, e.Topic, e.RequestID, e.ID
	out.Last = s.sending()
	out.Key = sha256.Sum256(e.RecordKey)
	if out.Erased {
		copy(out.Key[:], e.RecordKey)
	}
	out.Record = e.Record()
	out.Record.Time, out.Record.Position = out.At, out.Last.Position
	return out, nil
}

// querier is a pool or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// collect plans the query for its arguments, so that a filter uses its index and one left empty costs nothing.
func collect[T any](ctx context.Context, l Log, db querier, scan pgx.RowToFunc[T], query string, args ...any) ([]T, error) {
	rows, _ := db.Query(ctx, l.Schema.SQL(query), append([]any{pgx.QueryExecModeExec}, args...)...) // CollectRows returns the error.
	all, err := pgx.CollectRows(rows, scan)
	return all, l.Schema.Explain(err)
}
