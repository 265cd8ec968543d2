package store

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/entry"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAnOutsideEffectsTransactionTakesThreeRoundTrips(t *testing.T) {
	t.Parallel()
	db := Database(t)
	db.Do(insertDue, "A", "", "1 second")
	proxy := db.Proxy()
	config, err := pgxpool.ParseConfig(proxy.URL)
	Must(t, err)
	config.MaxConns, config.ShouldPing = 1, func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	Must(t, err)
	defer pool.Close()

	s, keys := &Store{Pool: pool, Consumer: "c", Outside: true}, []event.Key{{RequestID: "A", Revision: 1, Operation: "op"}}
	trips := func() int64 {
		before := proxy.Writes.Load()
		tx, err := s.Resume(t.Context(), keys)
		Must(t, err)
		Must(t, tx.LoadProgress(t.Context(), keys))
		e := tx.Entry(keys[0])
		_, err = tx.Original(t.Context(), e)
		Must(t, err)
		e.Attempts++
		tx.Changed = []*entry.Entry{e}
		Must(t, tx.Commit(t.Context()))
		return proxy.Writes.Load() - before
	}
	// A connection prepares each statement once, and the store learns of an index.
	trips()
	trips()
	Equal(t, trips(), 3)
	Equal(t, db.Int("SELECT attempts FROM onceward.entries"), 3)
}
