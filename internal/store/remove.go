package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

// A consumer that is removed keeps a pause that never ends. Without it, a replica that still had the
// name would find an empty ledger, and do all of its work again.

// ErrRemoved refuses any work under the name of a consumer that was removed.
var ErrRemoved = errors.New("it was removed, and its keys are forgotten; take it out of the configuration, or give it another name")

const (
	surveyRemoval = `
		SELECT count(*), count(*) FILTER (WHERE` + isUnfinished + `),
			count(*) FILTER (WHERE` + isUnfinished + `AND (commit_state IN ('UNKNOWN', 'COMMITTED') OR state = 'FINISHING')),
			(SELECT count(*) FROM onceward.reviews WHERE consumer = $1 AND` + isOpen + `)
		FROM onceward.entries WHERE consumer = $1`
	selectRetired = `SELECT EXISTS (` + selectPause + `), EXISTS (` + selectPause + ` AND removed)`
	insertRemoval = `INSERT INTO onceward.pauses (consumer, paused_by, note, removed) VALUES ($1, $2, $3, true)`
	selectRemoved = `SELECT ARRAY(SELECT consumer FROM onceward.pauses WHERE resumed_at IS NULL AND removed)`
)

// Positions stay, since without them such a replica would take the ledger for a restored one, and stop its whole process.
var consumerTables = []string{"reviews", "history", "runs", "places", "entries", "deliveries", "tallies", "ages", "unpruned", "heads"}

// Remains is what a consumer has in the ledger.
type Remains struct {
	Entries, Unfinished int
	// Unsettled counts the unfinished entries that have had an effect, or may have.
	Unsettled, OpenReviews int
	Paused, Removed        bool
}

// Remains waits for the ledger's transactions that are open, and reads all of the consumer's entries.
func (s *Store) Remains(ctx context.Context) (r Remains, err error) {
	if err := s.awaitTransactions(ctx); err != nil {
		return r, err
	}
	err = s.Pool.QueryRow(ctx, s.Schema.SQL(selectRetired), s.Consumer).Scan(&r.Paused, &r.Removed)
	if err == nil {
		err = s.sum(ctx, surveyRemoval, nil, &r.Entries, &r.Unfinished, &r.Unsettled, &r.OpenReviews)
	}
	return r, s.Schema.Explain(err)
}

// Retire closes the consumer's name for good. It fails, and changes nothing, if the role could not go on to delete its rows.
func (s *Store) Retire(ctx context.Context, by, note string) error {
	var batch pgx.Batch
	shards, err := s.Shards(ctx)
	if err != nil {
		return err
	}
	for _, shard := range shards {
		for _, table := range consumerTables {
			s.queueIn(&batch, shard, `DELETE FROM onceward.`+table+` WHERE consumer = $1 AND false`)
		}
	}
	s.queueFeatures(&batch, []entry.Feature{entry.FeatureRemoved})
	s.queue(&batch, endPause, entry.Label(by))
	s.queue(&batch, insertRemoval, entry.Label(by), entry.Text(note))
	return s.send(ctx, &batch)
}

// RemovedConsumers returns the names of all that were retired.
func (s *Store) RemovedConsumers(ctx context.Context) (names []string, err error) {
	err = s.Pool.QueryRow(ctx, s.Schema.SQL(selectRemoved)).Scan(&names)
	return names, s.Schema.Explain(err)
}

// DeleteAll deletes a retired consumer's rows, a page in each transaction.
func (s *Store) DeleteAll(ctx context.Context) error {
	for _, table := range consumerTables {
		// Pages are large, since each begins by passing over the rows that are gone.
		statement := `DELETE FROM onceward.` + table + ` target USING (SELECT` + address + `FROM onceward.` + table + ` WHERE consumer = $1 LIMIT $2) found WHERE` + isFound
		if _, err := s.exhaust(ctx, statement, 50*pg.PageSize); err != nil {
			return err
		}
	}
	return nil
}
