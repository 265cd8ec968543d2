package ledger

import (
	"context"
	"errors"

	"github.com/onceward/onceward/event"
)

// The first delivery is found through the entry, and the rest through the index of repeats.
// Materializing keeps the planner from walking the consumer's whole trail backwards for the order.
const selectLatestDeliveries = `
	WITH repeats AS MATERIALIZED (
		SELECT id FROM onceward.deliveries` + byKey + ` AND disposition IN ('DUPLICATE_SKIPPED', 'IN_PROGRESS', 'IDENTITY_CONFLICT')
	)
	SELECT id, consumer, request_id, revision, operation, disposition, event_id, topic, record_partition,
		record_offset, record_time, received_at, producer_version, consumer_version
	FROM onceward.deliveries
	WHERE consumer = $1 AND id = ANY (ARRAY(
		SELECT id FROM (SELECT id FROM repeats UNION SELECT delivery_id FROM onceward.entries` + byKey + `) ids
		WHERE $5::bigint = 0 OR id < $5 ORDER BY id DESC LIMIT $6))
	ORDER BY id DESC`

// LatestDeliveries returns up to n deliveries of one key, newest first. Unless beforeID is 0, they are
// those with a lower id. Its cost follows the repeats of the key's request, and not the size of the ledger.
func (l *Ledger) LatestDeliveries(ctx context.Context, consumer string, key event.Key, beforeID int64, n int) ([]Delivery, error) {
	if n < 1 {
		return nil, errors.New("the number of deliveries must be at least 1")
	}
	if err := key.Validate(); err != nil {
		return nil, err
	}
	return collectOf(ctx, l, key.RequestID, scanDelivery, selectLatestDeliveries, consumer, key.RequestID, key.Revision, key.Operation, beforeID, n)
}
