package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

const (
	insertErasure = `INSERT INTO onceward.erasures (request_id, consumer, erased_by, note) VALUES ($1, $2, $3, $4)`

	ofRequest        = ` WHERE request_id = $1 AND consumer = ANY ($2::text[])`
	selectUnfinished = `SELECT consumer, request_id, revision, operation, state FROM onceward.entries` + ofRequest + ` AND` + isUnfinished + `ORDER BY turn LIMIT 1`
	countUnsent      = `SELECT count(*) FROM onceward.outbox WHERE request_id = $1`
	// A trigger on erasures scrubs these, at the commit.
	countPublished = `SELECT count(*) FROM onceward.published WHERE request_id = $1 AND copy_of IS NULL`

	// The others are a part of their entries.
	countNotices = `
		SELECT count(*) FROM onceward.history h` + ofRequest + ` AND NOT EXISTS (
			SELECT FROM onceward.entries` + ofRequest + ` AND (consumer, revision, operation) = (h.consumer, h.revision, h.operation))`

	scrubbed     = `CASE WHEN reason = '' THEN '' ELSE '` + entry.ErasedText + `' END`
	noRecord     = `record_key = NULL, headers = NULL, payload = NULL, decoded = NULL, removed = 'erased', reason = ` + scrubbed
	eraseEntries = `UPDATE onceward.entries SET ` + noRecord + `, implied = NULL, progress = NULL, fields = NULL, line = NULL` + ofRequest
	eraseRuns    = `UPDATE onceward.runs SET ` + noRecord + `, implied = NULL, progress = NULL, fields = NULL` + ofRequest
	eraseHistory = `UPDATE onceward.history SET data = NULL, reason = ` + scrubbed + ofRequest
	scrubReviews = `
		UPDATE onceward.reviews SET ` + noRecord + `, diff = NULL, note = NULL, closed_at = least(closed_at, statement_timestamp()),
			resolution = coalesce(resolution, 'erased'), decided_by = CASE WHEN` + isOpen + `THEN $3 ELSE decided_by END`
	eraseReviews    = scrubReviews + ofRequest
	eraseByID       = scrubReviews + ` WHERE id = ANY ($1::bigint[]) AND consumer = $2`
	eraseQueueItems = `
		UPDATE onceward.queue_items SET status = 'NEEDS_INFO', draft = '` + entry.ErasedText + `', as_of = '', requester_type = '', item = '',
			duration_days = NULL, request_kind = '', message = ''` + ofRequest

	// The time at which the record of an invalid review r was written.
	writtenAt = `(
		SELECT record_time FROM onceward.deliveries WHERE consumer = r.consumer AND` + isInvalid + `
			AND (topic, record_partition, record_offset) = (r.topic, r.record_partition, r.record_offset) ORDER BY id DESC LIMIT 1)`

	fileByID = `
		UPDATE onceward.reviews r SET request_id = f.request FROM unnest($2::bigint[], $3::text[]) AS f (id, request)
		WHERE r.consumer = $1 AND r.id = ANY ($2::bigint[]) AND r.id = f.id AND` + isOpen + `AND r.request_id IS DISTINCT FROM f.request`
	selectErasedSince = `
		SELECT r.id FROM unnest($1::bigint[], $2::timestamptz[]) AS e (id, at) JOIN onceward.reviews r USING (id)
		WHERE r.id = ANY ($1::bigint[]) AND` + isOpen + `AND CASE WHEN e.at IS NOT NULL THEN e.at > least(r.opened_at, ` + writtenAt + `) END`

	unsentColumns = `id, event_time, enqueued_at, revision, topic, record_key, request_id, operation, event_id, type, source,
		content_type, producer_version, held`
	discardUnsent = `
		WITH gone AS (DELETE FROM onceward.outbox WHERE request_id = $1 RETURNING *)
		INSERT INTO onceward.discards (` + unsentColumns + `, discarded_by, note) SELECT ` + unsentColumns + `, $2, '' FROM gone`
	eraseDiscards = `
		UPDATE onceward.discards SET record_key = '', headers = NULL, payload = NULL, refusal = '` + entry.ErasedText + `', note = ''
		WHERE request_id = $1`
)

// fileByPosition returns the statement for a record that named no request, and has since been read as this one's, by a
// replay or by another consumer. Its time tells it from one at the same position in another topic of that name.
func fileByPosition(own, keyless pg.Shard) string {
	const where = `topic, record_partition, record_offset, record_time`
	return keyless.SQL(`UPDATE onceward.reviews r SET request_id = $1`) + own.SQL(`
		FROM (
			SELECT `+where+` FROM (SELECT consumer, delivery_id FROM onceward.entries`+ofRequest+`) e
				JOIN onceward.deliveries d ON (d.consumer, d.id) = (e.consumer, e.delivery_id)
			UNION ALL SELECT `+where+` FROM onceward.deliveries`+ofRequest+` AND`+isRepeat) + keyless.SQL(`
			UNION ALL SELECT `+where+` FROM onceward.deliveries`+ofRequest+` AND`+isInvalid+`) d
		WHERE r.consumer = ANY ($2::text[]) AND r.kind = 'invalid' AND r.request_id IS NULL
			AND (r.topic, r.record_partition, coalesce(r.record_offset, -1)) = (d.topic, d.record_partition, d.record_offset)
			AND CASE WHEN r.record_offset = d.record_offset THEN d.record_time = `+writtenAt+` END`)
}

// fileByContent returns the one for an entry without an audit row, which has no position. Its record is known by its digest, as
// canon.Raw makes it. Other requests may have the same payload, so an event id or the request's own id must bear that out.
func fileByContent(own, keyless pg.Shard) string {
	return keyless.SQL(`UPDATE onceward.reviews r SET request_id = $1`) + own.SQL(`
		FROM (
			SELECT topic, event_id, digest, convert_to(request_id, 'UTF8') AS id, convert_to(to_json(request_id)::text, 'UTF8') AS quoted_id
			FROM onceward.entries e`+ofRequest+`
				AND (SELECT true FROM onceward.deliveries WHERE (consumer, id) = (e.consumer, e.delivery_id)) IS NULL OFFSET 0) e
		WHERE r.consumer = ANY ($2::text[]) AND r.kind = 'invalid' AND r.request_id IS NULL AND r.removed IS NULL
			AND (r.topic, r.event_id) = (e.topic, e.event_id)
			AND CASE WHEN e.event_id <> '' OR r.record_key = e.id OR position(e.quoted_id IN r.payload) > 0
				THEN e.digest = sha256(coalesce('B' || r.payload, 'N')) END`)
}

// Erasure says what to scrub. It converts from the one of package recovery.
type Erasure struct {
	// With an empty Consumer, the outbox is scrubbed too.
	RequestID, Consumer, Note string
	DiscardUnsent, DryRun     bool
}

// Erased counts the rows that were scrubbed. Notices counts the cancels and signals whose keys have no entry.
type Erased struct{ Entries, Reviews, Events, Published, Notices int }

// Obstacles is the work that still needs a request's content.
type Obstacles struct {
	// Unfinished has the first such entry, if there is one.
	Unfinished []Unfinished
	Unsent     int
}

// Unfinished is an entry that still needs its record.
type Unfinished struct {
	Consumer string
	event.Key
	State entry.State
}

// Erase scrubs a request in one transaction, holding its head in each of the consumers. If there
// is an obstacle, it changes nothing.
func (s *Store) Erase(ctx context.Context, e Erasure, consumers []string, by string) (done Erased, found Obstacles, err error) {
	shards, err := s.Shards(ctx)
	if err != nil {
		return done, found, err
	}
	var survey, scrub pgx.Batch
	own, keyless := shards.Of(e.RequestID), shards.Of(pg.Keyless)
	queue := func(batch *pgx.Batch, statement string, args ...any) *pgx.QueuedQuery {
		return batch.Queue(own.SQL(statement), append([]any{e.RequestID}, args...)...)
	}
	for _, consumer := range consumers {
		queueClaim(&survey, shards, consumer, []string{e.RequestID})
	}
	queue(&survey, selectUnfinished, consumers).Query(pg.CollectInto(&found.Unfinished, pgx.RowToStructByPos[Unfinished]))
	queue(&scrub, insertErasure, e.Consumer, entry.Label(by), entry.Text(e.Note))
	queue(&scrub, eraseEntries, consumers).Exec(countInto(&done.Entries))
	queue(&scrub, eraseRuns, consumers)
	queue(&scrub, eraseHistory, consumers)
	queue(&scrub, countNotices, consumers).QueryRow(scanInto(&done.Notices))
	scrub.Queue(fileByPosition(own, keyless), e.RequestID, consumers)
	scrub.Queue(fileByContent(own, keyless), e.RequestID, consumers)
	for _, shard := range shards.Having(e.RequestID, pg.Keyless) {
		scrub.Queue(shard.SQL(eraseReviews), e.RequestID, consumers, entry.Label(by)).Exec(countInto(&done.Reviews))
	}
	queue(&scrub, eraseQueueItems, consumers)
	if e.Consumer == "" {
		if e.DiscardUnsent {
			queue(&scrub, discardUnsent, entry.Label(by))
		} else {
			queue(&survey, countUnsent).QueryRow(scanInto(&found.Unsent))
		}
		queue(&scrub, eraseDiscards).Exec(countInto(&done.Events))
		queue(&scrub, countPublished).QueryRow(scanInto(&done.Published))
	}
	if shards.Sharded() {
		for _, shard := range shards.Having(e.RequestID, pg.Keyless) {
			for _, consumer := range consumers {
				queueWatermark(&scrub, shard, consumer, true)
			}
		}
	}
	err = s.Write(ctx, e.DryRun, func(tx pgx.Tx) error {
		if err := s.sendOn(ctx, tx, &survey); err != nil {
			return err
		}
		if len(found.Unfinished)+found.Unsent > 0 {
			// The heads that the survey made must not stay.
			return errDryRun
		}
		return s.sendOn(ctx, tx, &scrub)
	})
	return done, found, err
}

// File puts invalid reviews under the requests that their records name today, so that an erasure
// finds them. It scrubs those whose request was erased after the record was written, and returns them.
func (s *Store) File(ctx context.Context, reviews []int64, requests []string, by string, dryRun bool) (erased []int64, err error) {
	t, err := s.open(ctx, func(t *Tx) error {
		var (
			batch    pgx.Batch
			keyless  = t.shards.Of(pg.Keyless)
			names    = slices.Compact(slices.Sorted(slices.Values(requests)))
			erasedAt = map[string]pgtype.Timestamptz{}
		)
		if !dryRun {
			// With the heads held, an erasure has either committed, or will find the reviews filed.
			queueClaim(&batch, t.shards, s.Consumer, names)
			s.queueIn(&batch, t.changing(pg.Keyless), fileByID, reviews, requests)
		}
		s.queue(&batch, selectErasures, names).Query(eachRow(func(id string, at pgtype.Timestamptz) { erasedAt[id] = at }))
		if err := t.send(ctx, &batch); err != nil || len(erasedAt) == 0 {
			return err
		}
		var read, scrub pgx.Batch
		read.Queue(keyless.SQL(selectErasedSince), reviews, pg.Column(requests, func(id *string) pgtype.Timestamptz { return erasedAt[*id] })).
			Query(pg.CollectInto(&erased, pgx.RowTo[int64]))
		if err := t.send(ctx, &read); err != nil || dryRun || len(erased) == 0 {
			return err
		}
		scrub.Queue(keyless.SQL(eraseByID), erased, s.Consumer, entry.Label(by))
		return t.send(ctx, &scrub)
	})
	if err != nil {
		return nil, err
	}
	defer t.Rollback(ctx)
	return erased, t.Commit(ctx)
}
