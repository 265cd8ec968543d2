package store

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/wire"
	"github.com/onceward/onceward/internal/entry"
)

// Nearly every delivery makes these two rows, so they take the fastest way in.
const (
	copyEntries = `
		COPY onceward.entries (consumer, request_id, operation, state, destination, reason, event_id, topic, lane,
			outcome, event_type, line, revision, delivery_id, turn, attempts, created_at, updated_at, due_at,
			fingerprint, digest, record_key, headers, payload, decoded, commit_state, progress, finish, fields)
		FROM STDIN (FORMAT binary)`
	copyDeliveries = `
		COPY onceward.deliveries (id, consumer, consumer_version, disposition, event_id, topic, producer_version,
			record_time, request_id, operation, revision, record_partition, record_offset)
		FROM STDIN (FORMAT binary)`
)

func (t *Tx) copyEntries(ctx context.Context, made []*entry.Entry) error {
	// It is the database's clock that makes an entry due.
	now := t.Now.Add(time.Since(t.nowRead))
	var (
		headers []byte
		unfit   error
	)
	err := pg.Copy(ctx, t.db, t.store.Schema.SQL(copyEntries), made, func(row *pg.Row, e *entry.Entry) {
		r := e.Record
		row.Text(t.store.Consumer, e.Key.RequestID, e.Key.Operation, string(e.State), e.Destination, e.Reason, e.EventID, entry.Label(r.Topic), e.Lane)
		row.TextOrNull(string(e.Outcome), e.Type, e.Line)
		row.Bigint(e.Key.Revision, e.DeliveryID, e.Turn)
		row.Int(int32(e.Attempts))
		row.Time(now, true)
		row.Time(now, true)
		row.Time(now.Add(e.Wait), e.Scheduled)
		row.Bytes(e.Fingerprint[:], e.Digest[:], r.Key)
		headers = wire.AppendHeaders(headers[:0], r.Headers)
		if len(headers) > 0 {
			row.Bytes(headers)
		} else {
			row.Nulls(1)
		}
		row.Bytes(r.Value, r.Decoded)
		row.TextOrNull(string(e.Commit))
		steps, err := encodeProgress(e.Progress)
		finish, bad := encodeJSON(e.Finish)
		unfit = cmp.Or(unfit, err, bad)
		for _, document := range [...]pgtype.Text{steps, finish, {String: string(e.Fields), Valid: e.Fields != nil}} {
			if document.Valid {
				row.JSONB(document.String)
			} else {
				row.Nulls(1)
			}
		}
	})
	return cmp.Or(err, unfit)
}

func (t *Tx) copyDeliveries(ctx context.Context) error {
	version := entry.Label(t.store.Version)
	return pg.Copy(ctx, t.db, t.store.Schema.SQL(copyDeliveries), t.Deliveries, func(row *pg.Row, d entry.AuditRow) {
		r := &d.Record
		row.Bigint(d.ID)
		row.Text(t.store.Consumer, version, string(d.Disposition), entry.Label(d.EventID), entry.Label(r.Topic), entry.Label(r.Headers.Get(event.HeaderProducerVersion)))
		row.Time(r.Time, isStorable(r.Time))
		row.TextOrNull(d.RequestID)
		if d.Key != nil {
			row.Text(d.Key.Operation)
			row.Bigint(d.Key.Revision)
		} else {
			row.Nulls(2)
		}
		if r.Position != nil {
			row.Int(r.Position.Partition)
			row.Bigint(r.Position.Offset)
		} else {
			row.Nulls(2)
		}
	})
}

// isStorable is false for a timestamp that PostgreSQL or JSON would refuse. Producers can send any.
func isStorable(at time.Time) bool { return at.Unix() >= 0 && at.Year() < 9999 }
