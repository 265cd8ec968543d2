package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

// This file finds the entries that are to run again, and those that follow them.

const (
	// isChosen takes a Choice as $5 to $9, and holds for an entry e.
	isChosen = `(e.outcome = $5 AND e.digest <> '' AND ($6 = '' OR e.operation = $6) AND e.updated_at >= $7 AND e.updated_at < $8 AND ($9 = '' OR $9 = coalesce(
		e.attempt_version, (SELECT consumer_version FROM onceward.deliveries WHERE consumer = $1 AND id = e.delivery_id))))`
	// It names the parameters that it has no use for, so that isChosen serves both.
	selectChosen = `
		SELECT request_id, revision, operation, '' AS line, turn FROM onceward.entries e
		WHERE consumer = $1 AND num_nulls($2::text[], $3::bigint[], $4::text[]) >= 0 AND ` + isChosen
	// inTurns takes the union of such queries. Turns come from one sequence, so they order the entries of all shards.
	inTurns = `SELECT request_id, revision, operation, line FROM (%s) e ORDER BY turn, revision`

	// Finished entries have no index by line, which every delivery would pay for. So a line costs one reading of the consumer's entries.
	selectFollowers = `
		WITH held AS (SELECT e.*` + forEachKey + `(SELECT request_id, line, turn` + entryOfK + `) e),
		lines AS (SELECT line, min(turn) AS turn FROM held WHERE line IS NOT NULL GROUP BY line),
		requests AS (SELECT request_id, min(turn) AS turn FROM held GROUP BY request_id)
		SELECT e.* FROM requests r, LATERAL (
			SELECT ` + follower + `AND request_id = r.request_id AND turn >= r.turn OFFSET 0) e
		UNION
		SELECT ` + follower + `AND EXISTS (SELECT FROM lines) AND line = ANY (ARRAY(SELECT line FROM lines))
			AND turn >= (SELECT turn FROM lines WHERE line = e.line)`
	follower = `request_id, revision, operation, coalesce(` + isChosen + `, false), outcome IS NOT DISTINCT FROM 'SUCCEEDED'
		FROM onceward.entries e WHERE consumer = $1 AND (coalesce(outcome, 'SUCCEEDED') IN ('SUCCEEDED', $5) OR commit_state = 'COMMITTED') `
)

// Choice picks finished entries by how, when and by what they were run. Its zero value picks none.
type Choice struct {
	Outcome            entry.Outcome
	Operation, Version string
	Since, Until       time.Time
}

// args returns $5 to $9.
func (c Choice) args() []any {
	return []any{string(c.Outcome), c.Operation, pgtype.Timestamptz{Time: c.Since, Valid: true}, pgtype.Timestamptz{Time: c.Until, Valid: true}, entry.Label(c.Version)}
}

// Now returns the database's time.
func (s *Store) Now(ctx context.Context) (now time.Time, err error) {
	var batch pgx.Batch
	batch.Queue(selectCutoff, time.Duration(0)).QueryRow(scanInto(&now))
	err = pg.Send(ctx, s.Pool, &batch)
	return now, err
}

// Chosen streams the entries that c picks in the order of their turns, a page at a time.
func (s *Store) Chosen(ctx context.Context, c Choice, size int) iter.Seq2[[]Waiting, error] {
	return s.stream(ctx, size, selectChosen, s.keyArgs(nil, c.args()...)...)
}

// stream keeps one connection until it ends. Turns have no index, so a query for each page would sort them all again.
func (s *Store) stream(ctx context.Context, size int, query string, args ...any) iter.Seq2[[]Waiting, error] {
	return func(yield func([]Waiting, error) bool) {
		if s.Pool.Config().MaxConns < 2 {
			yield(nil, errors.New("this needs two connections at once; raise pool_max_conns"))
			return
		}
		shards, err := s.Shards(ctx)
		if err == nil {
			each := pg.Column(shards, func(shard *pg.Shard) string { return shard.SQL(query) })
			err = s.reach(ctx, shards, func(ctx context.Context) error {
				return s.streamFrom(ctx, fmt.Sprintf(inTurns, strings.Join(each, " UNION ALL ")), args, size, yield)
			})
		}
		if err != nil {
			yield(nil, s.Schema.Explain(err))
		}
	}
}

// streamFrom returns nil once the caller has had enough.
func (s *Store) streamFrom(ctx context.Context, query string, args []any, size int, yield func([]Waiting, error) bool) error {
	ctx, stop := context.WithCancel(ctx)
	rows, _ := s.Pool.Query(ctx, query, args...) // Err returns the error.
	defer rows.Close()
	// This comes first, so that Close does not read all that is left.
	defer stop()
	var page []Waiting
	for rows.Next() {
		w, _ := pgx.RowToStructByPos[Waiting](rows) // A failure ends the rows.
		page = append(page, w)
		if len(page) < size {
			continue
		}
		if rows.Err() == nil && !yield(page, nil) {
			return nil
		}
		page = nil
	}
	if rows.Err() == nil && len(page) > 0 && !yield(page, nil) {
		return nil
	}
	return rows.Err()
}

// Held is what [Store.HoldWithFollowers] has locked and loaded.
type Held struct {
	Entries []*entry.Entry
	// Chosen has those that the choice picks, now that they are locked.
	Chosen []event.Key
}

// HoldWithFollowers begins a transaction with all that [entry.Snapshot.Redo] needs for these keys. With
// withLater, the followers that succeeded may run again too, and in any case those that c picks.
func (s *Store) HoldWithFollowers(ctx context.Context, keys []event.Key, c Choice, withLater bool) (*Tx, Held, error) {
	shards, err := s.Shards(ctx)
	if err == nil {
		err = s.reach(ctx, shards.Having(requestsOf(keys)...), func(ctx context.Context) error {
			return cmp.Or(s.findIndex(ctx), s.checkPartedFor(ctx, s.Pool, shards, requestsOf(keys)))
		})
	}
	if err != nil {
		return nil, Held{}, err
	}
	found := followers{leaders: slices.Clone(keys), all: slices.Clone(keys), leads: map[event.Key]bool{}}
	for _, key := range keys {
		found.leads[key] = true
	}
	for {
		// Heads are locked in one order, so when more are needed the transaction begins anew.
		t, err := s.Hold(ctx, found.all)
		if err != nil {
			return nil, Held{}, err
		}
		held, complete, err := found.load(ctx, t, c, withLater)
		if err == nil && complete {
			return t, held, nil
		}
		t.Rollback(ctx)
		if err != nil {
			return nil, Held{}, s.Schema.Explain(err)
		}
	}
}

// followers is the search for what must be held. Leaders may run again, and so have followers of their own.
type followers struct {
	leaders, all []event.Key
	// leads has every key of all.
	leads map[event.Key]bool
}

// load is complete if the transaction holds all that it needs to.
func (f *followers) load(ctx context.Context, t *Tx, c Choice, withLater bool) (held Held, complete bool, err error) {
	var (
		batch             pgx.Batch
		key               event.Key
		chosen, succeeded bool
		before            = len(f.all) + len(f.leaders)
	)
	t.queueAllDoubts(&batch, f.leaders)
	t.queueForKeys(&batch, selectFollowers, f.leaders, func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, []any{&key.RequestID, &key.Revision, &key.Operation, &chosen, &succeeded}, func() error {
			f.add(key, chosen || withLater && succeeded)
			if chosen {
				held.Chosen = append(held.Chosen, key)
			}
			return nil
		})
		return err
	}, c.args()...)
	if err := t.send(ctx, &batch); err != nil || len(f.all)+len(f.leaders) > before {
		return held, false, err
	}
	for _, key := range f.all {
		if e := t.Entry(key); e != nil {
			held.Entries = append(held.Entries, e)
		}
	}
	return held, true, t.LoadProgress(ctx, f.all)
}

func (f *followers) add(key event.Key, leads bool) {
	led, known := f.leads[key]
	if !known {
		f.all = append(f.all, key)
	}
	if leads && !led {
		f.leaders = append(f.leaders, key)
	}
	f.leads[key] = led || leads
}

// KeysOf returns the keys of a page.
func KeysOf(page []Waiting) []event.Key {
	return pg.Column(page, func(w *Waiting) event.Key { return w.Key })
}
