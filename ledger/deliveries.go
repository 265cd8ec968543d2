package ledger

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
)

// Delivery is one row of the audit trail: one arrival of one record.
type Delivery struct {
	// ID rises with each delivery. It has gaps.
	ID       int64
	Consumer string
	// Key is nil if the record had no usable identity.
	Key         *event.Key
	Disposition Disposition
	EventID     string
	Topic       string
	// Position is nil if the record did not come from a topic.
	Position *event.Position
	// RecordTime is the broker's timestamp, or zero.
	RecordTime      time.Time
	ReceivedAt      time.Time
	ProducerVersion string
	ConsumerVersion string
}

// DeliveryFilter chooses deliveries. Only Consumer is required.
type DeliveryFilter struct {
	Consumer    string
	RequestID   string
	Disposition Disposition
	// Since and Until bound when it was received. Until is not included.
	Since, Until time.Time
}

// First deliveries are found through their entries, and the rest through the index of repeats.
var selectDeliveries = `
	SELECT id, consumer, request_id, revision, operation, disposition, event_id, topic, record_partition,
		record_offset, record_time, received_at, producer_version, consumer_version
	FROM onceward.deliveries
	WHERE consumer = $1 AND id > $2 AND ($5 = '' OR disposition = $5) AND ` + within("received_at", 6) + `
		AND ($4 = '' OR id = ANY (ARRAY(
			SELECT delivery_id FROM onceward.entries WHERE consumer = $1 AND request_id = $4
			UNION ALL
			SELECT id FROM onceward.deliveries WHERE consumer = $1 AND request_id = $4
				AND disposition IN ('DUPLICATE_SKIPPED', 'IN_PROGRESS', 'IDENTITY_CONFLICT'))))
	ORDER BY id LIMIT $3`

// Ids rise with time, so halving their range finds a time without an index that every delivery
// would pay for. The hour allows for transactions that drew their ids long before they wrote.
const selectIDBefore = `
	WITH RECURSIVE search (low, high) AS (
		SELECT 0::bigint, coalesce(max(id), 0) FROM onceward.deliveries WHERE consumer = $1
		UNION ALL
		SELECT CASE WHEN early THEN middle ELSE low END, CASE WHEN early THEN high ELSE middle END
		FROM search, LATERAL (SELECT (low + high) / 2 AS middle) m, LATERAL (
			SELECT received_at < $2::timestamptz - interval '1 hour' AS early FROM onceward.deliveries
			WHERE consumer = $1 AND id >= middle ORDER BY id LIMIT 1) probe
		WHERE high - low > 1
	)
	SELECT max(low) FROM search`

// Deliveries lists the audit trail, oldest first.
func (l *Ledger) Deliveries(ctx context.Context, filter DeliveryFilter) iter.Seq2[Delivery, error] {
	byID := func(a, b Delivery) int { return cmp.Compare(a.ID, b.ID) }
	return list(ctx, l, []string{filter.RequestID}, byID, func(shard pg.Shard, after Delivery) ([]Delivery, error) {
		if after.ID == 0 && !filter.Since.IsZero() {
			before, err := collectIn(ctx, l, shard, pgx.RowTo[int64], selectIDBefore, filter.Consumer, filter.Since)
			if err != nil {
				return nil, err
			}
			after.ID = before[0]
		}
		return collectIn(ctx, l, shard, scanDelivery, selectDeliveries, filter.Consumer, after.ID, pg.PageSize,
			filter.RequestID, string(filter.Disposition), pg.TimeOrNull(filter.Since), pg.TimeOrNull(filter.Until))
	})
}

// optionalKey scans the key columns of a row that may have none.
type optionalKey struct {
	requestID, operation pgtype.Text
	revision             pgtype.Int8
}

func (k optionalKey) key() *event.Key {
	if !k.revision.Valid {
		return nil
	}
	return &event.Key{RequestID: k.requestID.String, Revision: k.revision.Int64, Operation: k.operation.String}
}

func scanDelivery(row pgx.CollectableRow) (Delivery, error) {
	var (
		d          Delivery
		key        optionalKey
		partition  pgtype.Int4
		offset     pgtype.Int8
		recordTime pgtype.Timestamptz
	)
	err := row.Scan(&d.ID, &d.Consumer, &key.requestID, &key.revision, &key.operation, &d.Disposition, &d.EventID,
		&d.Topic, &partition, &offset, &recordTime, &d.ReceivedAt, &d.ProducerVersion, &d.ConsumerVersion)
	d.Key, d.Position, d.RecordTime = key.key(), pg.Position(partition, offset), recordTime.Time
	return d, err
}
