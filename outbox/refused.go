package outbox

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
)

// ErrNotRefused is returned for an id that is not that of an event which the broker refused.
var ErrNotRefused = errors.New("no refused event has that id")

// Refused is an event that the broker would not take.
type Refused struct {
	// ID is the row's, for [Outbox.Retry] and [Outbox.Discard].
	ID                        int64
	Topic, RequestID, EventID string
	// Bytes is the payload's size.
	Bytes  int
	Reason string
	// At is when it was first refused.
	At time.Time
	// WholeTopic means that it was the topic that was refused. The relay then tries again by itself.
	WholeTopic bool
	// These are set for an event that was discarded.
	DiscardedAt       time.Time
	DiscardedBy, Note string
}

// Filter chooses events. Its zero value chooses all.
type Filter struct {
	Topic, RequestID string
}

const (
	refusedColumns = `id, topic, request_id, event_id, coalesce(octet_length(payload), 0), coalesce(refusal, ''),
		coalesce(refused_at, event_time), NOT held`
	afterID        = ` id > $1 AND ($2 = '' OR topic = $2) AND ($4 = '' OR request_id = $4) ORDER BY id LIMIT $3`
	selectRefused  = `SELECT ` + refusedColumns + `, NULL::timestamptz, '', '' FROM onceward.outbox WHERE refusal IS NOT NULL AND` + afterID
	selectDiscards = `SELECT ` + refusedColumns + `, discarded_at, discarded_by, note FROM onceward.discards WHERE` + afterID

	releaseRefused = `UPDATE onceward.outbox SET refusal = NULL, refused_at = NULL, held = false WHERE id = $1 AND refusal IS NOT NULL`

	eventColumns = `id, event_time, enqueued_at, revision, topic, record_key, request_id, operation, event_id, type, source, content_type,
		producer_version, headers, payload, not_before`
	keptColumns = eventColumns + `, refusal, refused_at, held`
	// A topic is discarded whole only while it is refused.
	discardRefused = `
		WITH chosen AS (SELECT id, topic, held FROM onceward.outbox WHERE id = $1 AND refusal IS NOT NULL FOR UPDATE),
		gone AS (
			DELETE FROM onceward.outbox
			WHERE id = (SELECT id FROM chosen) OR $4 AND topic = (SELECT topic FROM chosen WHERE NOT held)
			RETURNING *)
		INSERT INTO onceward.discards (` + keptColumns + `, discarded_by, note) SELECT ` + keptColumns + `, $2, $3 FROM gone`
)

// Refused lists the events that wait after a refusal, oldest first.
func (o Outbox) Refused(ctx context.Context, pool *pgxpool.Pool, filter Filter) iter.Seq2[Refused, error] {
	return o.list(ctx, pool, selectRefused, filter)
}

// Discarded lists the events that were discarded.
func (o Outbox) Discarded(ctx context.Context, pool *pgxpool.Pool, filter Filter) iter.Seq2[Refused, error] {
	return o.list(ctx, pool, selectDiscards, filter)
}

func (o Outbox) list(ctx context.Context, pool *pgxpool.Pool, query string, filter Filter) iter.Seq2[Refused, error] {
	schema := pg.Schema(o.Schema)
	return pg.Pages(func(after Refused) ([]Refused, error) {
		rows, err := pool.Query(ctx, schema.SQL(query), after.ID, filter.Topic, pg.PageSize, filter.RequestID)
		if err != nil {
			return nil, schema.Explain(err)
		}
		return pgx.CollectRows(rows, scanRefused)
	})
}

func scanRefused(row pgx.CollectableRow) (r Refused, err error) {
	var discarded pgtype.Timestamptz
	err = row.Scan(&r.ID, &r.Topic, &r.RequestID, &r.EventID, &r.Bytes, &r.Reason, &r.At, &r.WholeTopic, &discarded, &r.DiscardedBy, &r.Note)
	r.DiscardedAt = discarded.Time
	return r, err
}

// Retry has the relay offer a refused event again, or fails with [ErrNotRefused].
func (o Outbox) Retry(ctx context.Context, pool *pgxpool.Pool, id int64) error {
	_, err := o.settle(ctx, pool, releaseRefused, id)
	return err
}

// Discarding says who discards, and why.
type Discarding struct {
	By, Note string
	// WholeTopic also discards every other event of the topic, if it was the topic that was refused.
	WholeTopic bool
	// LastID, unless 0, is the one that [Outbox.CountTopic] gave, and needs WholeTopic. Events that were enqueued
	// since then stay, and the discard fails with [ErrNotRefused] unless the topic is still refused.
	LastID int64
}

// Discard moves a refused event to the table of discards, so that its key's later events go on.
// It returns how many events it moved, or fails with [ErrNotRefused].
func (o Outbox) Discard(ctx context.Context, pool *pgxpool.Pool, id int64, d Discarding) (int, error) {
	by, note := text.Storable(d.By, 512), text.Storable(d.Note, 4000)
	switch {
	case strings.TrimSpace(d.By) == "":
		return 0, errors.New("a discard needs a name, for the record")
	case d.LastID == 0:
		return o.settle(ctx, pool, discardRefused, id, by, note, d.WholeTopic)
	case !d.WholeTopic:
		return 0, errors.New("LastID bounds the discard of a whole topic, and so needs WholeTopic")
	}
	return o.settle(ctx, pool, discardCounted, id, by, note, d.LastID)
}

func (o Outbox) settle(ctx context.Context, pool *pgxpool.Pool, query string, id int64, args ...any) (int, error) {
	schema := pg.Schema(o.Schema)
	var tag pgconn.CommandTag
	err := pg.Durably(ctx, pool, func(tx pgx.Tx) (err error) {
		tag, err = tx.Exec(ctx, schema.SQL(query), append([]any{id}, args...)...)
		return err
	})
	if err != nil {
		return 0, schema.Explain(err)
	}
	if tag.RowsAffected() == 0 {
		return 0, fmt.Errorf("%w: %d", ErrNotRefused, id)
	}
	return int(tag.RowsAffected()), nil
}
