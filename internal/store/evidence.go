package store

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/partition"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/wire"
	"github.com/onceward/onceward/internal/entry"
)

const (
	atPosition = `(topic, record_partition, record_offset) = (k.origin, k.part, k.at)`

	// The audit trail has no index by position, so a row is found by way of its record's key. An
	// invalid record is found by its review, and a pruned one by its entry. These are scalar
	// subqueries because the planner may answer EXISTS by hashing a whole table.
	selectTraces = `
		SELECT coalesce(
			(SELECT true FROM onceward.deliveries WHERE consumer = $1 AND id = e.delivery_id AND ` + atPosition + `),
			(SELECT true FROM onceward.deliveries WHERE consumer = $1 AND request_id = k.request AND ` + atPosition + ` AND` + isRepeat + `LIMIT 1),
			(SELECT true FROM onceward.reviews WHERE consumer = $1 AND kind = 'invalid' AND coalesce(record_offset, -1) = k.at
				AND ` + atPosition + ` LIMIT 1),
			false),
			e.removed IS NOT NULL AND (SELECT true FROM onceward.deliveries WHERE consumer = $1 AND id = e.delivery_id) IS NULL
		FROM unnest($2::text[], $3::bigint[], $4::text[], $5::text[], $6::int[], $7::bigint[])
			WITH ORDINALITY AS k (request, rev, op, origin, part, at, n)
		LEFT JOIN LATERAL (SELECT delivery_id, removed` + entryOfK + `) e ON true
		ORDER BY n`

	// A page ends early where its payloads pass 8 MiB.
	selectSucceeded = `
		SELECT request_id, revision, operation, destination, coalesce(event_type, ''), attempts, coalesce(removed, ''), digest = '',
			progress, mend, ` + wire.EntryRecord + `
		FROM (
			SELECT *, sum(coalesce(octet_length(payload), 0)) OVER (ORDER BY request_id, operation, revision) - coalesce(octet_length(payload), 0) AS before
			FROM (
				SELECT * FROM onceward.entries
				WHERE consumer = $1 AND (request_id, operation, revision) > ($2, $3, $4) AND outcome = 'SUCCEEDED' AND updated_at >= $5
				ORDER BY request_id, operation, revision LIMIT 500) page) sized
		WHERE before < 8 << 20 ORDER BY request_id, operation, revision`
)

// Audited reports, for each delivery from a topic, whether that very record was given a disposition.
func (s *Store) Audited(ctx context.Context, deliveries []*entry.Delivery) ([]bool, error) {
	shards, err := s.Shards(ctx)
	if err == nil {
		err = s.recallPlaces(ctx, shards, deliveries)
	}
	if err != nil {
		return nil, err
	}
	var (
		batch     pgx.Batch
		positions = map[Partition]Position{}
		found     = map[*entry.Delivery]trace{}
	)
	look := func(shard pg.Shard, deliveries []*entry.Delivery) {
		batch.Queue(shard.SQL(selectTraces), s.keyArgs(
			pg.Column(deliveries, func(d **entry.Delivery) event.Key { return orZero((*d).Key) }),
			pg.Column(deliveries, func(d **entry.Delivery) string { return (*d).Record.Topic }),
			pg.Column(deliveries, func(d **entry.Delivery) int32 { return (*d).Record.Position.Partition }),
			pg.Column(deliveries, func(d **entry.Delivery) int64 { return (*d).Record.Position.Offset }))...).Query(func(rows pgx.Rows) error {
			traces, err := pgx.CollectRows(rows, pgx.RowToStructByPos[trace])
			for i, t := range traces {
				before := found[deliveries[i]]
				found[deliveries[i]] = trace{before.Audited || t.Audited, before.Pruned || t.Pruned}
			}
			return err
		})
	}
	// The positions are read first, since a record that they have passed must have been stored by then.
	s.queue(&batch, selectPositions).Query(func(rows pgx.Rows) error { return s.scanPositions(rows, positions) })
	// Any record may have been invalid when it came.
	look(shards.Of(pg.Keyless), deliveries)
	for shard, own := range pg.ByShard(shards, deliveries, requestOfDelivery) {
		if shard.Number != shards.Of(pg.Keyless).Number {
			look(shard, own)
		}
	}
	if err := s.sendOn(ctx, s.Pool, &batch); err != nil {
		return nil, err
	}
	return pg.Column(deliveries, func(d **entry.Delivery) bool {
		record := (*d).Record
		at := positions[partition.Of(record)]
		passed := record.Position.Offset < at.Next
		// Where a log was replaced, a row at an offset that is yet to be read may be of the old log.
		audited := found[*d].Audited && (passed || at.Rewinds == 0) || found[*d].Pruned && passed
		// No entry leads to such a record's audit row, but its place was written with that.
		return audited || isPlaced(*d) && (*d).Placing.WasSetAside()
	}), nil
}

// trace is what a shard has of a record: its audit row or review, or else an entry that has lost its audit row.
type trace struct{ Audited, Pruned bool }

// Success is an entry that succeeded, with its record, its progress and all else that a lookup may need.
type Success struct {
	entry.Entry
	// Blind says why it cannot be looked up, or is empty.
	Blind string
}

// Successes streams, a page at a time and in the order of their keys, the entries that succeeded at or after since.
func (s *Store) Successes(ctx context.Context, since time.Time) iter.Seq2[[]*Success, error] {
	return func(yield func([]*Success, error) bool) {
		shards, err := s.Shards(ctx)
		if err != nil {
			yield(nil, err)
			return
		}
		streams := pg.Column(shards, func(shard *pg.Shard) iter.Seq2[pagedSuccess, error] { return s.successesIn(ctx, *shard, since) })
		var page []*Success
		for next, err := range pg.Merge(streams, func(a, b pagedSuccess) int { return entry.CompareKeys(a.Key, b.Key) }) {
			if err != nil {
				yield(nil, s.Schema.Explain(err))
				return
			}
			if page = append(page, next.Success); next.endsPage {
				if !yield(page, nil) {
					return
				}
				page = nil
			}
		}
	}
}

// pagedSuccess is one of a shard's. Passing on what is merged at the end of each shard's page bounds the memory that it takes.
type pagedSuccess struct {
	*Success
	endsPage bool
}

// successesIn cannot use [pg.Pages], since a short page need not be the last.
func (s *Store) successesIn(ctx context.Context, shard pg.Shard, since time.Time) iter.Seq2[pagedSuccess, error] {
	return func(yield func(pagedSuccess, error) bool) {
		for after := (event.Key{}); ; {
			var page []*Success
			err := s.reach(ctx, pg.Shards{shard}, func(ctx context.Context) error {
				rows, _ := s.Pool.Query(ctx, shard.SQL(selectSucceeded), pgx.QueryExecModeExec, // CollectInto returns the error.
					s.Consumer, after.RequestID, after.Operation, after.Revision, since)
				return pg.CollectInto(&page, scanSuccess)(rows)
			})
			if err != nil {
				yield(pagedSuccess{}, err)
			}
			if err != nil || len(page) == 0 {
				return
			}
			after = page[len(page)-1].Key
			for i, success := range page {
				if !yield(pagedSuccess{success, i == len(page)-1}, nil) {
					return
				}
			}
		}
	}
}

func scanSuccess(row pgx.CollectableRow) (*Success, error) {
	var (
		imported bool
		stored   wire.Stored
		s        Success
	)
	err := row.Scan(append([]any{&s.Key.RequestID, &s.Key.Revision, &s.Key.Operation, &s.Destination, &s.Type, &s.Attempts, &s.Removed, &imported,
		&s.Progress, &s.Mend}, stored.Columns()...)...)
	switch {
	case err != nil:
		return nil, err
	case imported:
		s.Blind = "it was imported, so other software made it"
	case s.Removed != "":
		s.Blind = "its entry was " + string(s.Removed)
	}
	s.Progress = cmp.Or(s.Progress, &entry.Progress{})
	record, err := stored.Record(s.Key)
	s.Record, s.EventID = &record, stored.EventID()
	return &s, err
}

// The audit trail is read backwards, and only as far as the first row that settles the question.
// An ignored record leaves just a count by the minute, so it speaks for every partition. So may one whose payload is not kept.
const selectReadLately = `
	SELECT coalesce((
		SELECT received_at >= now() - $4::interval FROM onceward.deliveries
		WHERE consumer = $1 AND (received_at < now() - $4::interval
			OR (topic, record_partition) IN (SELECT * FROM unnest($2::text[], $3::int[])))
		ORDER BY id DESC LIMIT 1), false)
	OR EXISTS (
		SELECT true FROM onceward.tallies WHERE consumer = $1
			AND measure = ANY (CASE WHEN '` + string(entry.FeaturePayloads) + `' = ANY (` + featuresUsed + `)
				THEN '{IGNORED, NEW, NEW_REVISION}' ELSE '{IGNORED}' END::text[])
			AND minute >= date_bin('1 minute', now() - $4::interval, 'epoch'))`

// ReadLately reports whether the consumer has taken a record from one of the partitions within
// the given time. It reads at most the deliveries of that time.
func (s *Store) ReadLately(ctx context.Context, partitions []Partition, within time.Duration) (bool, error) {
	answers, err := collectAll[struct{ Read bool }](ctx, s, selectReadLately,
		pg.Column(partitions, func(p *Partition) string { return p.Topic }),
		pg.Column(partitions, func(p *Partition) int32 { return p.Number }), within)
	return err == nil && slices.Contains(answers, struct{ Read bool }{true}), err
}
