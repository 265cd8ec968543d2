package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

// This file has the places of records whose revisions come from a log. Other consumers run none of it.

const (
	placeOfK = `SELECT mark, place FROM onceward.places WHERE` + hasOperationK
	likeK    = placeOfK + `AND mark = k.mark `
	onlyLast = `AND revision IS NOT NULL ORDER BY revision DESC LIMIT 1`
	// It has what an [entry.Trail] holds. No part but that for a record without its time reads more as a series grows.
	selectPlaces = `
		SELECT k.request, k.op, p.*
		FROM unnest($2::text[], $3::bigint[], $4::text[], $5::bytea[], $6::bigint[], $7::boolean[], $8::bigint[], $9::bigint[])
			AS k (request, rev, op, mark, at, untimed, record_offset, ceiling), LATERAL (
			(` + placeOfK + onlyLast + `)
			UNION ALL (` + placeOfK + `AND revision BETWEEN k.rev AND k.ceiling ORDER BY revision DESC LIMIT 1)
			UNION ALL (` + likeK + `AND written_at = k.at AND revision IS NOT NULL ORDER BY record_offset LIMIT 1)
			UNION ALL (` + likeK + `AND written_at = k.at AND record_offset = k.record_offset ORDER BY delivery_id)
			UNION ALL (` + likeK + `AND k.untimed AND record_offset = k.record_offset ORDER BY written_at)
			UNION ALL (` + foreignTopOfK + `)) p`
	// An imported key is taken to have the revision that its record claims.
	foreignTopOfK = `
		SELECT NULL, jsonb_build_object('foreign', true, 'revision', revision, 'at', (extract(epoch FROM created_at) * 1000000)::bigint)
		FROM (SELECT revision, created_at, digest FROM onceward.entries WHERE` + hasOperationK + `ORDER BY revision DESC LIMIT 1) top
		WHERE digest <> '' AND revision > coalesce((SELECT revision FROM onceward.places WHERE` + hasOperationK + onlyLast + `), -1)`
	selectRewinds  = `SELECT topic, record_partition, rewinds FROM onceward.positions WHERE consumer = $1 AND rewinds > 0`
	selectAccepted = `SELECT coalesce((SELECT written_at FROM onceward.places WHERE consumer = $1 AND accepts ORDER BY written_at DESC LIMIT 1), 0)`
	// One shard's places would not show what was accepted in another.
	selectAcceptedInShards = `SELECT coalesce(max(written_at), 0) FROM onceward.accepted_logs WHERE consumer = $1`
	acceptInShards         = `
		INSERT INTO onceward.accepted_logs AS a (consumer, written_at) VALUES ($1, $2)
		ON CONFLICT ON CONSTRAINT accepted_log_id DO UPDATE SET written_at = greatest(a.written_at, excluded.written_at)`
	insertPlaces = `
		INSERT INTO onceward.places (consumer, request_id, revision, operation, mark, written_at, record_offset, delivery_id, accepts, place)
		SELECT $1, request, nullif(rev, -1), op, mark, at, record_offset, delivery, accepts, place::jsonb
		FROM unnest($2::text[], $3::bigint[], $4::text[], $5::bytea[], $6::bigint[], $7::bigint[], $8::bigint[], $9::boolean[], $10::text[])
			AS k (request, rev, op, mark, at, record_offset, delivery, accepts, place)`
)

func isPlaced(d *entry.Delivery) bool { return d.Placing != nil }

// queuePlaces loads what placing the deliveries needs, if any has a claim.
func (s *Store) queuePlaces(batch *pgx.Batch, shards pg.Shards, deliveries []*entry.Delivery, into *entry.Places) {
	if !slices.ContainsFunc(deliveries, isPlaced) {
		return
	}
	*into = entry.Places{Trails: map[entry.Series]*entry.Trail{}, Rewinds: map[Partition]int{}}
	// Each part asks for an order that only its own index has, so that none reads all of a request's places.
	batch.Queue(forbidSort)
	placed := slices.DeleteFunc(slices.Clone(deliveries), func(d *entry.Delivery) bool { return !isPlaced(d) })
	for shard, placed := range pg.ByShard(shards, placed, func(d **entry.Delivery) string { return (*d).Key.RequestID }) {
		s.queueTrails(batch, shard, placed, into)
	}
	s.queue(batch, selectRewinds).Query(func(rows pgx.Rows) error {
		p, rewinds := Partition{}, 0
		_, err := pgx.ForEachRow(rows, []any{&p.Topic, &p.Number, &rewinds}, func() error {
			into.Rewinds[p] = rewinds
			return nil
		})
		return err
	})
	accepted := selectAccepted
	if shards.Sharded() {
		accepted = selectAcceptedInShards
	}
	s.queue(batch, accepted).QueryRow(scanInto(&into.AcceptedAt))
	batch.Queue(allowSort)
}

func (s *Store) queueTrails(batch *pgx.Batch, shard pg.Shard, placed []*entry.Delivery, into *entry.Places) {
	var (
		requests, operations             []string
		claims, ceilings, times, offsets []int64
		marks                            [][]byte
		untimed                          []bool
	)
	for _, d := range placed {
		p := d.Placing
		requests, operations = append(requests, d.Key.RequestID), append(operations, d.Key.Operation)
		claims, ceilings = append(claims, p.Claim), append(ceilings, p.Basis.Ceiling(p.Claim))
		marks, offsets = append(marks, p.Mark[:]), append(offsets, p.Basis.Spot(p.Stated))
		times, untimed = append(times, p.Stated.At), append(untimed, p.Untimed)
	}
	s.queueIn(batch, shard, selectPlaces, requests, claims, operations, marks, times, untimed, offsets, ceilings).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			var (
				series entry.Series
				stored []byte
				mark   entry.Mark
				place  entry.Place
			)
			if err := rows.Scan(&series.RequestID, &series.Operation, &stored, &place); err != nil {
				return err
			}
			copy(mark[:], stored)
			into.Add(series, mark, place)
		}
		return rows.Err()
	})
}

func (t *Tx) queuePlaced(batch *pgx.Batch) error {
	for shard, rows := range changesByShard(t, t.Placed, func(r *entry.PlaceRow) string { return r.RequestID }) {
		if err := t.queuePlacedIn(batch, shard, rows); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) queuePlacedIn(batch *pgx.Batch, shard pg.Shard, rows []entry.PlaceRow) error {
	places := make([]string, len(rows))
	for i := range rows {
		encoded, err := json.Marshal(rows[i].Place)
		if err != nil {
			return err
		}
		places[i] = string(encoded)
		if rows[i].Accepts && t.shards.Sharded() {
			t.store.queue(batch, acceptInShards, rows[i].Place.At)
		}
	}
	t.store.queueIn(batch, shard, insertPlaces,
		pg.Column(rows, func(r *entry.PlaceRow) string { return r.RequestID }),
		pg.Column(rows, func(r *entry.PlaceRow) int64 { return r.Place.Revision }),
		pg.Column(rows, func(r *entry.PlaceRow) string { return r.Operation }),
		pg.Column(rows, func(r *entry.PlaceRow) []byte { return r.Mark[:] }),
		pg.Column(rows, func(r *entry.PlaceRow) int64 { return r.Place.At }),
		pg.Column(rows, func(r *entry.PlaceRow) int64 { return r.Basis.Spot(r.Place) }),
		pg.Column(rows, func(r *entry.PlaceRow) int64 { return r.DeliveryID }),
		pg.Column(rows, func(r *entry.PlaceRow) bool { return r.Accepts }),
		places)
	return nil
}

// recallPlaces gives each delivery that has a claim the revision that it was stored with, if any.
func (s *Store) recallPlaces(ctx context.Context, shards pg.Shards, deliveries []*entry.Delivery) error {
	if !slices.ContainsFunc(deliveries, isPlaced) {
		return nil
	}
	var places entry.Places
	if err := s.look(ctx, func(batch *pgx.Batch) { s.queuePlaces(batch, shards, deliveries, &places) }); err != nil {
		return s.Schema.Explain(err)
	}
	for _, d := range deliveries {
		if isPlaced(d) {
			places.Recall(d)
		}
	}
	return nil
}

// A preview remembers places under these names, one for each way in which selectPlaces finds one.
// A request's id holds no control character, so none is a key's text.
type placeNames struct{ last, highest, first, here string }

func namesOf(series entry.Series, basis entry.Basis, mark entry.Mark, revision int64, place entry.Place) placeNames {
	last := fmt.Sprintf("\x03%q", series)
	first := fmt.Sprintf("%s %x %d", last, mark, place.At)
	return placeNames{last, fmt.Sprint(last, " ", basis.Ceiling(revision)), first, fmt.Sprint(first, " ", basis.Spot(place))}
}

func (p *Preview) recallPlaces(t *Tx, deliveries []*entry.Delivery) error {
	t.Places.AcceptedAt = max(t.Places.AcceptedAt, p.acceptedAt)
	for _, d := range deliveries {
		own := d.Placing
		if own == nil {
			continue
		}
		names := namesOf(entry.SeriesOf(d), own.Basis, own.Mark, own.Claim, own.Stated)
		for _, name := range [...]string{names.last, names.highest, names.first, names.here} {
			var row entry.PlaceRow
			found, err := recallJSON(&p.memory, name, &row)
			if err != nil {
				return err
			}
			if found {
				t.Places.Add(row.Series, row.Mark, row.Place)
			}
		}
	}
	return nil
}

func (p *Preview) keepPlaces(rows []entry.PlaceRow) error {
	for _, row := range rows {
		own := row.Place
		names := namesOf(row.Series, row.Basis, row.Mark, own.Revision, own)
		keepIf := func(name string, replaces func(kept entry.Place) bool) error {
			var kept entry.PlaceRow
			found, err := recallJSON(&p.memory, name, &kept)
			if err != nil || found && !replaces(kept.Place) {
				return err
			}
			return keepJSON(&p.memory, name, row)
		}
		isHigher := func(kept entry.Place) bool { return own.Revision > kept.Revision }
		isEarlier := func(kept entry.Place) bool { return own.Offset < kept.Offset }
		err := keepJSON(&p.memory, names.here, row)
		if own.Revision != entry.NoRevision {
			err = errors.Join(err, keepIf(names.last, isHigher), keepIf(names.highest, isHigher), keepIf(names.first, isEarlier))
		}
		if err != nil {
			return err
		}
		if row.Accepts {
			p.acceptedAt = max(p.acceptedAt, own.At)
		}
	}
	return nil
}
