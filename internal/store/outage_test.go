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
