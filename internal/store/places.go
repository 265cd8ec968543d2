package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

// This file has the places of records whose revisions come from a log. Other consumers run none of it.

const (
	placeOfK = `SELECT mark, place FROM onceward.places WHERE` + hasOperationK
	// For each delivery it has the last place of its series, those of its copies, and those at the revisions that it could take.
	selectPlaces = `
		SELECT k.request, k.op, p.*
		FROM unnest($2::text[], $3::bigint[], $4::text[], $5::bytea[], $6::bigint[], $7::bigint[], $8::bigint[]) AS k (request, rev, op, mark, since, until, top), LATERAL (
			(` + placeOfK + `AND revision IS NOT NULL ORDER BY revision DESC LIMIT 1)
			UNION ALL (` + placeOfK + `AND mark = k.mark AND written_at BETWEEN k.since AND k.until ORDER BY written_at)
			UNION ALL (` + placeOfK + `AND revision BETWEEN k.rev AND k.top ORDER BY revision)) p`
	selectRewinds  = `SELECT topic, record_partition, rewinds FROM onceward.positions WHERE consumer = $1 AND rewinds > 0`
	selectAccepted = `SELECT coalesce((SELECT written_at FROM onceward.places WHERE consumer = $1 AND accepts ORDER BY written_at DESC LIMIT 1), 0)`
	insertPlaces   = `
		INSERT INTO onceward.places (consumer, request_id, revision, operation, mark, written_at, delivery_id, accepts, place)
		SELECT $1, request, nullif(rev, -1), op, mark, at, delivery, accepts, place::jsonb
		FROM unnest($2::text[], $3::bigint[], $4::text[], $5::bytea[], $6::bigint[], $7::bigint[], $8::boolean[], $9::text[])
			AS k (request, rev, op, mark, at, delivery, accepts, place)`
)

func isPlaced(d *entry.Delivery) bool { return d.Placing != nil }

// queuePlaces loads what placing the deliveries needs, if any has a claim.
func (s *Store) queuePlaces(batch *pgx.Batch, deliveries []*entry.Delivery, into *entry.Places) {
	if !slices.ContainsFunc(deliveries, isPlaced) {
		return
	}
	*into = entry.Places{Trails: map[entry.Series]*entry.Trail{}, Rewinds: map[Partition]int{}}
	var (
		requests, operations       []string
		claims, tops, since, until []int64
		marks                      [][]byte
	)
	for _, d := range deliveries {
		p := d.Placing
		if p == nil {
			continue
		}
		from, to := p.Stated.At, p.Stated.At
		if p.Untimed {
			from, to = math.MinInt64, math.MaxInt64
		}
		requests, operations, marks = append(requests, d.Key.RequestID), append(operations, d.Key.Operation), append(marks, p.Mark[:])
		claims, tops, since, until = append(claims, p.Claim), append(tops, p.Claim+p.Basis.Spare()), append(since, from), append(until, to)
	}
	// Each part asks for an order that only its own index has, so that none reads all of a request's places.
	batch.Queue(forbidSort)
	s.queue(batch, selectPlaces, requests, claims, operations, marks, since, until, tops).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			var (
				series entry.Series
				mark   []byte
				place  entry.Place
			)
			if err := rows.Scan(&series.RequestID, &series.Operation, &mark, &place); err != nil {
				return err
			}
			into.Add(series, entry.Mark(mark), place)
		}
		return rows.Err()
	})
	s.queue(batch, selectRewinds).Query(func(rows pgx.Rows) error {
		p, rewinds := Partition{}, 0
		_, err := pgx.ForEachRow(rows, []any{&p.Topic, &p.Number, &rewinds}, func() error {
			into.Rewinds[p] = rewinds
			return nil
		})
		return err
	})
	s.queue(batch, selectAccepted).QueryRow(scanInto(&into.AcceptedAt))
	batch.Queue(allowSort)
}

func (t *Tx) queuePlaced(batch *pgx.Batch) error {
	rows := t.Placed
	if len(rows) == 0 {
		return nil
	}
	places := make([]string, len(rows))
	for i := range rows {
		encoded, err := json.Marshal(rows[i].Place)
		if err != nil {
			return err
		}
		places[i] = string(encoded)
	}
	t.store.queue(batch, insertPlaces,
		pg.Column(rows, func(r *entry.PlaceRow) string { return r.RequestID }),
		pg.Column(rows, func(r *entry.PlaceRow) int64 { return r.Place.Revision }),
		pg.Column(rows, func(r *entry.PlaceRow) string { return r.Operation }),
		pg.Column(rows, func(r *entry.PlaceRow) []byte { return r.Mark[:] }),
		pg.Column(rows, func(r *entry.PlaceRow) int64 { return r.Place.At }),
		pg.Column(rows, func(r *entry.PlaceRow) int64 { return r.DeliveryID }),
		pg.Column(rows, func(r *entry.PlaceRow) bool { return r.Accepts }),
		places)
	return nil
}

// recallPlaces gives each delivery that has a claim the revision that it was stored with, if any.
func (s *Store) recallPlaces(ctx context.Context, deliveries []*entry.Delivery) error {
	if !slices.ContainsFunc(deliveries, isPlaced) {
		return nil
	}
	var places entry.Places
	if err := s.look(ctx, func(batch *pgx.Batch) { s.queuePlaces(batch, deliveries, &places) }); err != nil {
		return s.Schema.Explain(err)
	}
	for _, d := range deliveries {
		if isPlaced(d) {
			places.Recall(d)
		}
	}
	return nil
}

// A preview remembers a place under each of the three names by which selectPlaces finds one.
// A request's id holds no control character, so none is a key's text.

func lastOf(s entry.Series) string { return fmt.Sprintf("\x03%q", s) }

func copiesOf(s entry.Series, mark entry.Mark, at int64) string {
	return fmt.Sprintf("%s %x %d", lastOf(s), mark, at)
}

func revisionOf(s entry.Series, revision int64) string { return fmt.Sprint(lastOf(s), " ", revision) }

func (p *Preview) recallPlaces(t *Tx, deliveries []*entry.Delivery) (err error) {
	recall := func(name string) (found bool) {
		var rows []entry.PlaceRow
		if err == nil {
			found, err = recallJSON(&p.memory, name, &rows)
		}
		for _, row := range rows {
			t.Places.Add(row.Series, row.Mark, row.Place)
		}
		return found
	}
	for _, d := range deliveries {
		if own := d.Placing; own != nil {
			series := entry.SeriesOf(d)
			recall(lastOf(series))
			recall(copiesOf(series, own.Mark, own.Stated.At))
			for revision := own.Claim; recall(revisionOf(series, revision)) && revision < own.Claim+own.Basis.Spare(); {
				revision++
			}
			t.Places.AcceptedAt = max(t.Places.AcceptedAt, p.acceptedAt)
		}
	}
	return err
}

func (p *Preview) keepPlaces(rows []entry.PlaceRow) error {
	for _, row := range rows {
		var copies, last []entry.PlaceRow
		alone, alike := []entry.PlaceRow{row}, copiesOf(row.Series, row.Mark, row.Place.At)
		_, err := recallJSON(&p.memory, alike, &copies)
		if err == nil {
			_, err = recallJSON(&p.memory, lastOf(row.Series), &last)
		}
		if err == nil && (last == nil || last[0].Place.Revision < row.Place.Revision) {
			err = keepJSON(&p.memory, lastOf(row.Series), alone)
		}
		if err == nil {
			err = errors.Join(keepJSON(&p.memory, alike, append(copies, row)), keepJSON(&p.memory, revisionOf(row.Series, row.Place.Revision), alone))
		}
		if err != nil {
			return err
		}
		if row.Accepts {
			p.acceptedAt = max(p.acceptedAt, row.Place.At)
		}
	}
	return nil
}
