// Package reviewqueue is the worked example of a handler: an equipment desk.
//
// Staff and students ask to borrow things. Each revision of a request becomes one item in a queue
// that a person works through, with a reply or a question already drafted. An item stays when
// its request is revised, and points at the item that replaces it.
package reviewqueue

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/retry"
)

// Status says whether the desk has what it needs to answer.
type Status string

const (
	// DraftReady has a drafted reply.
	DraftReady Status = "DRAFT_READY"
	// NeedsInfo has a drafted question.
	NeedsInfo Status = "NEEDS_INFO"
)

// Item is one revision of one request, in the queue.
type Item struct {
	// ID is Q104-1 for revision 1 of request R104.
	ID        string
	RequestID string
	Revision  int64
	Status    Status
	// ReviewState is PENDING until the desk's own software changes it.
	ReviewState string
	Draft       string
	// SupersededBy is the ID of the next revision's item, or "".
	SupersededBy string
}

// Queue is the handler. It works at its zero value.
type Queue struct {
	// Schema is the PostgreSQL schema of Onceward's tables. The default is "onceward".
	Schema string
}

// Material returns the fields that make one request differ from another.
func (Queue) Material() inbox.Material {
	fields := []string{"as_of", "requester_type", "item", "duration_days", "request_kind", "message"}
	return inbox.Material{Include: fields, Trim: fields, FoldCase: []string{"requester_type", "item", "request_kind"}}
}

// A late revision is superseded from the start, by the item above it. An item is written over only by a later run of its own key.
const insertItems = `
	INSERT INTO onceward.queue_items (consumer, request_id, revision, id, status, draft,
		as_of, requester_type, item, duration_days, request_kind, message, superseded_by)
	SELECT $1, request, rev, id, status, draft, as_of, requester, item, nullif(days, 0), kind, message, (
		SELECT above.id FROM onceward.queue_items above WHERE consumer = $1 AND request_id = request AND revision > rev
		ORDER BY revision LIMIT 1)
	FROM unnest($2::text[], $3::bigint[], $4::text[], $5::text[], $6::text[], $7::text[], $8::text[], $9::text[], $10::int[],
		$11::text[], $12::text[]) AS r (request, rev, id, status, draft, as_of, requester, item, days, kind, message)
	ON CONFLICT ON CONSTRAINT one_item_per_revision DO UPDATE
	SET (status, draft, as_of, requester_type, item, duration_days, request_kind, message) = (excluded.status, excluded.draft, excluded.as_of,
		excluded.requester_type, excluded.item, excluded.duration_days, excluded.request_kind, excluded.message)
	WHERE excluded.id = ANY ($13::text[])`

const supersedeItem = `
	UPDATE onceward.queue_items SET superseded_by = $4 WHERE consumer = $1 AND request_id = $2 AND revision = $3`

type row struct {
	Item
	request
}

// Handle implements [inbox.Handler]. The destination is the item's ID.
func (q Queue) Handle(ctx context.Context, tx pgx.Tx, work inbox.Work) (string, error) {
	return inbox.SetFunc(q.HandleSet).Handle(ctx, tx, work)
}

// HandleSet implements [inbox.SetHandler], with one INSERT for the whole set.
func (q Queue) HandleSet(ctx context.Context, tx pgx.Tx, set []inbox.Work) ([]string, error) {
	var (
		batch  pgx.Batch
		redone []string
	)
	schema, rows := pg.Schema(q.Schema), make([]row, len(set))
	for i, work := range set {
		r, err := parseRequest(work.JSON())
		if err != nil {
			return nil, retry.Persistent(err)
		}
		item := Item{ID: itemID(work.Key), RequestID: work.Key.RequestID, Revision: work.Key.Revision}
		item.Status, item.Draft = r.draft()
		if work.Redo != nil && (work.Redo.Succeeded || work.Redo.Rebuild) {
			redone = append(redone, item.ID)
		}
		if rows[i] = (row{item, r}); work.Previous != nil {
			batch.Queue(schema.SQL(supersedeItem), work.Consumer, item.RequestID, work.Previous.Key.Revision, item.ID)
		}
	}
	ids := pg.Column(rows, func(r *row) string { return r.ID })
	batch.Queue(schema.SQL(insertItems), set[0].Consumer,
		pg.Column(rows, func(r *row) string { return r.RequestID }),
		pg.Column(rows, func(r *row) int64 { return r.Revision }),
		ids,
		pg.Column(rows, func(r *row) string { return string(r.Status) }),
		pg.Column(rows, func(r *row) string { return r.Draft }),
		pg.Column(rows, func(r *row) string { return r.asOf }),
		pg.Column(rows, func(r *row) string { return r.requesterType }),
		pg.Column(rows, func(r *row) string { return r.item }),
		pg.Column(rows, func(r *row) int { return r.days }),
		pg.Column(rows, func(r *row) string { return r.kind }),
		pg.Column(rows, func(r *row) string { return r.message }),
		redone,
	).Exec(func(tag pgconn.CommandTag) error {
		if int(tag.RowsAffected()) < len(set) {
			// Only the failure of a set of one is recorded.
			return retry.Persistent(errors.New("item " + ids[0] + " is already in the queue, from another operation"))
		}
		return nil
	})
	return ids, tx.SendBatch(ctx, &batch).Close()
}

const countItems = `SELECT count(*) FROM onceward.queue_items WHERE consumer = $1 AND request_id = $2 AND revision = $3`

// Lookup returns the way to find a revision's item again.
func (q Queue) Lookup() inbox.Lookup {
	return func(ctx context.Context, tx pgx.Tx, work inbox.Work, _ string) (items int, err error) {
		err = tx.QueryRow(ctx, pg.Schema(q.Schema).SQL(countItems), work.Consumer, work.Key.RequestID, work.Key.Revision).Scan(&items)
		return items, err
	}
}

var deskNumber = regexp.MustCompile(`^R[0-9]+$`)

// itemID keeps the whole of any other id, so that R104 and 104 get different items.
func itemID(key event.Key) string {
	if deskNumber.MatchString(key.RequestID) {
		return fmt.Sprintf("Q%s-%d", key.RequestID[1:], key.Revision)
	}
	return fmt.Sprintf("Q-%s-%d", key.RequestID, key.Revision)
}

// Items returns a consumer's whole queue, by request and revision.
func (q Queue) Items(ctx context.Context, pool *pgxpool.Pool, consumer string) ([]Item, error) {
	rows, err := pool.Query(ctx, pg.Schema(q.Schema).SQL(`
		SELECT id, request_id, revision, status, review_state, draft, coalesce(superseded_by, '')
		FROM onceward.queue_items WHERE consumer = $1 ORDER BY request_id, revision`), consumer)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Item])
}
