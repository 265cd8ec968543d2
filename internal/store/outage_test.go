//go:build slow

package store

import (
	"errors"
	"iter"
	"maps"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
)

func TestACallIsRememberedWhileItsShardIsDown(t *testing.T) {
	t.Parallel()
	db, ctx := ShardedDatabase(t), t.Context()
	s := &Store{Pool: db.Pool, Consumer: "c", Outside: true}
	keyIn := func(shard int) event.Key { return event.Key{RequestID: db.RequestIn(shard, 0), Operation: "op"} }
	resume := func(shard int) error {
		tx, err := s.Resume(ctx, []event.Key{keyIn(shard)})
		if err == nil {
			tx.Rollback(ctx)
		}
		return err
	}
	// No entry has the fence 1, so those calls are lost. Any has reached 0.
	s.Called(ctx, time.Now(), maps.All(map[event.Key]int{keyIn(2): 1, keyIn(3): 1}))
	s.Called(ctx, time.Now(), maps.All(map[event.Key]int{keyIn(0): 0}))
	bringBack := db.TakeDown(0)
	Equal(t, pg.IsDown(resume(1)), true)
	Must(t, resume(1))

	s.Called(ctx, time.Now(), maps.All(map[event.Key]int{keyIn(1): 0}))
	bringBack()
	Equal(t, errors.Is(resume(2), ErrLost), true)
	Equal(t, errors.Is(resume(3), ErrLost), true)
}

// A worker of Citus that crashed in a commit keeps the transaction prepared, with its locks, after the coordinator has confirmed it.
func TestACallWhoseCommitIsStillToShowIsNotLost(t *testing.T) {
	t.Parallel()
	db, ctx := ShardedDatabase(t), t.Context()
	s, key := &Store{Pool: db.Pool, Consumer: "c", Outside: true}, event.Key{RequestID: "A", Revision: 1, Operation: "op"}
	db.Do(insertDue, "A", "", time.Duration(0))
	prepared := db.Tx()
	_, err := prepared.Exec(ctx, db.For("A", `SELECT FROM onceward.heads FOR UPDATE; UPDATE onceward.entries SET fence = 1`))
	Must(t, err)
	s.Called(ctx, time.Now(), maps.All(map[event.Key]int{key: 1}))

	resumed := make(chan error, 1)
	go func() {
		tx, err := s.Resume(ctx, []event.Key{key})
		if err == nil {
			tx.Rollback(ctx)
		}
		resumed <- err
	}()
	db.AwaitBlocked(1)
	Must(t, prepared.Commit(ctx))
	Must(t, <-resumed)
	Must(t, s.CheckPause(ctx))
}

func lastError[T any](items iter.Seq2[T, error]) (last error) {
	for _, err := range items {
		last = err
	}
	return last
}

func TestWhatIsFirstToMeetAShardThatIsDownNamesIt(t *testing.T) {
	t.Parallel()
	db, ctx := ShardedDatabase(t), t.Context()
	key, shards := event.Key{RequestID: db.RequestIn(2, 0), Operation: "op"}, db.Shards()
	db.TakeDown(2)
	for name, use := range map[string]func(*Store) error{
		"successes": func(s *Store) error { return lastError(s.Successes(ctx, time.Time{})) },
		"chosen":    func(s *Store) error { return lastError(s.Chosen(ctx, Choice{}, 10)) },
		"deliveries": func(s *Store) error {
			return lastError(ledger.Open(s.Pool, ledger.Config{}).Deliveries(ctx, ledger.DeliveryFilter{Consumer: "c", Since: time.Now()}))
		},
		"audited": func(s *Store) error {
			d := &entry.Delivery{}
			d.RequestID, d.Key, d.Record.Position = key.RequestID, &key, &event.Position{}
			_, err := s.Audited(ctx, []*entry.Delivery{d})
			return err
		},
		"work since": func(s *Store) error {
			_, err := s.WorkSince(ctx, time.Time{}, []string{key.RequestID}, nil)
			return err
		},
		"parting": func(s *Store) error {
			_, err := s.Parting(ctx)
			return err
		},
		"prune": func(s *Store) error {
			_, err := s.Prune(ctx, time.Hour, true, func(Pruned) {})
			return err
		},
		"erase": func(s *Store) error {
			_, _, err := s.Erase(ctx, Erasure{RequestID: key.RequestID}, []string{"c"}, "ann")
			return err
		},
		"remove": func(s *Store) error { return s.DeleteAll(ctx) },
		"repair": func(s *Store) error {
			s.Outside = true
			_, err := s.Restore(ctx, Restore{By: "ann"})
			return err
		},
		"settle": func(s *Store) error {
			held := event.Key{RequestID: db.RequestIn(1, 0), Operation: "op"}
			tx, err := s.Hold(ctx, []event.Key{held})
			if err != nil {
				return err
			}
			defer tx.Rollback(ctx)
			_, err = tx.HasDestination(ctx, held, "ch_1")
			return err
		},
		"import": func(s *Store) error {
			return s.Write(ctx, false, func(tx pgx.Tx) error {
				_, err := s.Import(ctx, tx, shards, []Handled{{Key: key}}, "")
				return err
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			// A new pool has yet to learn of the outage.
			Fails(t, use(&Store{Pool: Connect(t, db.URL), Consumer: "c"}), "shard 2 (schema onceward_s2) is down")
		})
	}
}
