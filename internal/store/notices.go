package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/retry"
)

// This file has how cancels and signals are loaded, and how one is stored in a transaction of the caller's.

const (
	selectNotices = `
		SELECT k.*, h.*` + forEachKey + `(
			SELECT kind, step, number, commit_state, reason, coalesce(destination, ''), data FROM onceward.history
			WHERE` + hasKeyK + `AND kind IN ('cancel', 'signal', 'redo') ORDER BY id) h`

	selectCallersTx = `
		SELECT current_setting('transaction_isolation'), coalesce(current_setting('ledger.lent_by', true), ''), ` + pg.MarkWriter + `, ` + savePlan
	selectKnown = `
		SELECT EXISTS (SELECT FROM onceward.positions WHERE consumer = $1) OR cardinality(` + featuresUsed + `) > 0
			OR CASE WHEN EXISTS (SELECT FROM onceward.layout) THEN false ELSE EXISTS (SELECT FROM onceward.heads WHERE consumer = $1) END`
	// A consumer that has written in any shard has a watermark.
	selectKnownInShards = `SELECT EXISTS (SELECT FROM onceward.shard_watermarks WHERE consumer = $1)`
	selectUnrepaired    = `SELECT EXISTS (` + selectPause + ` AND until_restored) OR NOT coalesce((` + selectSameServer + `), true)`
)

// queueNotices loads the keys' cancels and signals. A consumer that has never had one pays nothing.
func (t *Tx) queueNotices(batch *pgx.Batch, keys []event.Key) {
	if len(keys) == 0 || !slices.Contains(t.features, entry.FeatureCancel) && !slices.Contains(t.features, entry.FeatureAwait) {
		return
	}
	// A key that came twice in one batch would have each of its notices twice.
	t.Notices = map[event.Key]entry.Notices{}
	keys = without(keys, func(key event.Key) bool {
		_, seen := t.Notices[key]
		t.Notices[key] = entry.Notices{}
		return seen
	})
	t.queueForKeys(batch, selectNotices, keys, func(rows pgx.Rows) error {
		var r entry.HistoryRow
		columns := []any{&r.Key.RequestID, &r.Key.Revision, &r.Key.Operation, &r.Kind, &r.Step, &r.Number, &r.Commit, &r.Reason, &r.Result.Destination, &r.Result.Data}
		_, err := pgx.ForEachRow(rows, columns, func() error {
			t.Notices[r.Key] = t.Notices[r.Key].With(r)
			return nil
		})
		return err
	})
}

// Notify applies a rule to one key, which need not have an entry, inside a transaction of the
// caller's. That holds the key's request from then on. Unless the caller vouches for the consumer's
// name, it must be one that the ledger knows, since a mistyped one would seem to have nothing to undo.
func (s *Store) Notify(ctx context.Context, db pgx.Tx, key event.Key, vouched bool, rule func(*entry.Snapshot)) error {
	shards, err := s.join(ctx, db, vouched)
	if err != nil {
		return s.Schema.Explain(err)
	}
	t, keys := s.newTx(db, shards), []event.Key{key}
	if err := s.checkPartedFor(ctx, db, shards, requestsOf(keys)); err != nil {
		return err
	}
	var batch pgx.Batch
	batch.Queue(pinPlan)
	if !shards.Sharded() {
		batch.Queue(s.Schema.SQL(lockHeads(linesOfKeys, waitForLocked)), s.keyArgs(keys)...)
	}
	queueClaim(&batch, shards, s.Consumer, requestsOf(keys))
	t.queueAllDoubts(&batch, keys)
	err = t.hold(ctx, &batch, waitForLocked, keys)
	if err == nil {
		err = t.LoadProgress(ctx, keys)
	}
	if err == nil {
		rule(&t.Snapshot)
		err = t.write(ctx)
	}
	if err == nil {
		_, err = db.Exec(ctx, unpinPlan)
	}
	return s.Schema.Explain(err)
}

// queueAllDoubts loads what a restore has left in doubt, whether or not it has been repaired.
func (t *Tx) queueAllDoubts(batch *pgx.Batch, keys []event.Key) {
	t.queueDoubts(batch)
	t.queueRecall(batch, keys)
	t.store.queue(batch, selectUnrepaired).QueryRow(scanInto(&t.Doubts.Unrepaired))
}

// join returns the ledger's shards. It refuses a transaction in which the ledger could not be read as it now is, and leaves that unharmed.
func (s *Store) join(ctx context.Context, db pgx.Tx, vouched bool) (shards pg.Shards, err error) {
	var (
		batch             pgx.Batch
		isolation, lentBy string
		known             = vouched
	)
	batch.Queue(selectCallersTx).QueryRow(func(row pgx.Row) error { return row.Scan(&isolation, &lentBy, nil, nil, nil, nil) })
	s.Schema.QueueShards(&batch, &shards)
	if !vouched {
		batch.Queue(pg.PinPlan)
		s.queue(&batch, selectKnown).QueryRow(scanInto(&known))
		batch.Queue(unpinPlan)
	}
	switch err := db.SendBatch(ctx, &batch).Close(); {
	case err != nil:
		return nil, err
	case isolation != "read committed":
		return nil, fmt.Errorf("the transaction is %s, and could miss what the consumer has just done; begin it as read committed", isolation)
	case lentBy == s.name():
		// That transaction has the consumer's entries in memory, and would write over this change.
		return nil, retry.Persistent(errors.New("a consumer's own handler or Finish cannot cancel or signal its work; enqueue an event for another consumer to do that"))
	}
	if !known && shards.Sharded() {
		err = db.QueryRow(ctx, s.Schema.SQL(selectKnownInShards), s.Consumer).Scan(&known)
	}
	if err == nil && !known {
		err = fmt.Errorf("consumer %s has left no trace in this ledger: %w", s.Consumer, ledger.ErrNotFound)
	}
	return shards, err
}

// name tells the consumer from one of the same name in another schema.
func (s *Store) name() string { return s.Schema.Name() + "/" + s.Consumer }
