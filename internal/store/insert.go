package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/wire"
	"github.com/onceward/onceward/internal/entry"
)

// This file has the two rows that nearly every delivery makes: its entry, and its audit row.

// newEntry is an entry with what else its row needs.
type newEntry struct {
	*entry.Entry
	consumer         string
	now              time.Time
	progress, finish string
	// record is as much as is stored of the entry's.
	record           event.Record
	headers, implied []byte
	removed          entry.Removal
	// version is set if no audit row has it.
	version string
}

var entriesTable = pg.NewTable("onceward.entries",
	pg.Text("consumer", func(e *newEntry) string { return e.consumer }),
	pg.Text("request_id", func(e *newEntry) string { return e.Key.RequestID }),
	pg.Text("operation", func(e *newEntry) string { return e.Key.Operation }),
	pg.Bigint("revision", func(e *newEntry) (int64, bool) { return e.Key.Revision, true }),
	pg.Text("state", func(e *newEntry) string { return string(e.State) }),
	pg.TextOrNull("outcome", func(e *newEntry) string { return string(e.Outcome) }),
	pg.Text("destination", func(e *newEntry) string { return e.Destination }),
	pg.Text("reason", func(e *newEntry) string { return e.Reason }),
	pg.Text("event_id", func(e *newEntry) string { return e.EventID }),
	pg.TextOrNull("event_type", func(e *newEntry) string { return e.Type }),
	pg.Text("lane", func(e *newEntry) string { return e.Lane }),
	pg.TextOrNull("line", func(e *newEntry) string { return e.Line }),
	pg.Bigint("delivery_id", func(e *newEntry) (int64, bool) { return e.DeliveryID, true }),
	pg.Bigint("turn", func(e *newEntry) (int64, bool) { return e.Turn, true }),
	pg.Int("attempts", func(e *newEntry) (int32, bool) { return int32(e.Attempts), true }),
	pg.Time("created_at", func(e *newEntry) (time.Time, bool) { return e.now, true }),
	pg.Time("updated_at", func(e *newEntry) (time.Time, bool) { return e.now, true }),
	pg.Time("due_at", func(e *newEntry) (time.Time, bool) { return e.now.Add(e.Wait), e.Scheduled }),
	pg.Time("blocked_since", func(e *newEntry) (time.Time, bool) { return e.BlockedSince, !e.BlockedSince.IsZero() }),
	pg.Bytes("fingerprint", func(e *newEntry) []byte { return e.Fingerprint[:] }),
	pg.Bytes("digest", func(e *newEntry) []byte { return e.Digest[:] }),
	pg.Text("topic", func(e *newEntry) string { return entry.Label(e.Record.Topic) }),
	pg.Bytes("record_key", func(e *newEntry) []byte { return e.record.Key }),
	pg.Bytes("headers", func(e *newEntry) []byte { return e.headers }),
	pg.Bytes("payload", func(e *newEntry) []byte { return e.record.Value }),
	pg.Bytes("decoded", func(e *newEntry) []byte { return e.record.Decoded }),
	pg.Bytes("implied", func(e *newEntry) []byte { return e.implied }),
	pg.TextOrNull("removed", func(e *newEntry) string { return string(e.removed) }),
	pg.TextOrNull("attempt_version", func(e *newEntry) string { return e.version }),
	pg.TextOrNull("commit_state", func(e *newEntry) string { return string(e.Commit) }),
	pg.JSONB("progress", func(e *newEntry) string { return e.progress }),
	pg.JSONB("finish", func(e *newEntry) string { return e.finish }),
	pg.JSONB("fields", func(e *newEntry) string { return string(e.Fields) }),
)

func (t *Tx) addEntries(ctx context.Context, batch *pgx.Batch, made []*entry.Entry, unaudited map[int64]bool) error {
	// An index takes rows fastest in its own order.
	slices.SortFunc(made, func(a, b *entry.Entry) int { return strings.Compare(a.Key.RequestID, b.Key.RequestID) })
	// It is the database's clock that makes an entry due.
	now, rows := t.Now.Add(time.Since(t.nowRead)).Truncate(time.Microsecond), make([]newEntry, len(made))
	for i, e := range made {
		progress, err := encodeProgress(e.Progress)
		finish, unfit := encodeJSON(e.Finish)
		if err := cmp.Or(err, unfit); err != nil {
			return err
		}
		row := &rows[i]
		*row = newEntry{Entry: e, consumer: t.store.Consumer, now: now, progress: progress.String, finish: finish.String}
		switch {
		case t.spent(e):
			row.removed = entry.Pruned
		case e.Outcome == entry.Succeeded && !t.store.WholeRecords:
			// The first release runs no such entry again, and so needs none of what is left out.
			row.record, row.implied = wire.Shorten(*e.Record, wire.Facts{Key: e.Key, EventID: e.EventID, CreatedAt: now})
		default:
			row.record = *e.Record
		}
		row.headers = wire.PackHeaders(row.record.Headers)
		if unaudited[e.DeliveryID] {
			row.version = entry.Label(t.store.Version)
		}
	}
	return addRows(ctx, t, batch, entriesTable, rows, func(e *newEntry) string { return e.Key.RequestID })
}

// newDelivery is an audit row with what else its row needs.
type newDelivery struct {
	entry.AuditRow
	consumer, version string
	// key and position are zero where the row has none.
	key      event.Key
	position event.Position
}

var deliveriesTable = pg.NewTable("onceward.deliveries",
	pg.Bigint("id", func(d *newDelivery) (int64, bool) { return d.ID, true }),
	pg.Text("consumer", func(d *newDelivery) string { return d.consumer }),
	pg.Text("consumer_version", func(d *newDelivery) string { return d.version }),
	pg.Text("disposition", func(d *newDelivery) string { return string(d.Disposition) }),
	pg.Text("event_id", func(d *newDelivery) string { return entry.Label(d.EventID) }),
	pg.Text("topic", func(d *newDelivery) string { return entry.Label(d.Record.Topic) }),
	pg.Text("producer_version", func(d *newDelivery) string { return entry.Label(d.Record.Headers.Get(event.HeaderProducerVersion)) }),
	pg.Time("record_time", func(d *newDelivery) (time.Time, bool) { return d.Record.Time, entry.IsStorableTime(d.Record.Time) }),
	pg.TextOrNull("request_id", func(d *newDelivery) string { return d.RequestID }),
	pg.TextOrNull("operation", func(d *newDelivery) string { return d.key.Operation }),
	pg.Bigint("revision", func(d *newDelivery) (int64, bool) { return d.key.Revision, d.Key != nil }),
	pg.Int("record_partition", func(d *newDelivery) (int32, bool) { return d.position.Partition, d.Record.Position != nil }),
	pg.Bigint("record_offset", func(d *newDelivery) (int64, bool) { return d.position.Offset, d.Record.Position != nil }),
)

func (t *Tx) addDeliveries(ctx context.Context, batch *pgx.Batch, unaudited map[int64]bool) error {
	version, rows := entry.Label(t.store.Version), make([]newDelivery, 0, len(t.Deliveries))
	for _, d := range t.Deliveries {
		if !unaudited[d.ID] {
			rows = append(rows, newDelivery{d, t.store.Consumer, version, orZero(d.Key), orZero(d.Record.Position)})
		}
	}
	return addRows(ctx, t, batch, deliveriesTable, rows, func(d *newDelivery) string { return requestOfAudit(&d.AuditRow) })
}

// An invalid record's audit row goes with its review. The move has this rule in SQL, in migrations/copy.go.
func requestOfAudit(row *entry.AuditRow) string {
	if row.Disposition == entry.Invalid {
		return pg.Keyless
	}
	return row.RequestID
}

func addRows[Row any](ctx context.Context, t *Tx, batch *pgx.Batch, table *pg.Table[Row], rows []Row, request func(*Row) string) error {
	for shard, rows := range changesByShard(t, rows, request) {
		if err := t.reach(ctx, func(ctx context.Context) error { return table.Add(ctx, t.db, batch, shard, rows) }, shard); err != nil {
			return err
		}
	}
	return nil
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// rowsHidden holds if a policy could hide a key from this role, so that a duplicate would look new.
const rowsHidden = `row_security_active('onceward.entries'::regclass) OR row_security_active('onceward.deliveries'::regclass)`

var errRowsHidden = errors.New("row-level security could hide a key from the inbox, so disable it on Onceward's tables, " +
	"or run as their owner or as a role with BYPASSRLS")
