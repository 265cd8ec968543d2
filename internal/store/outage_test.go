//go:build slow

package store

import (
	"errors"
	"maps"
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	. "github.com/onceward/onceward/internal/rig/testenv"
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
