package store

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/entry"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAFailureOfTheLedgersWritesIsNotTakenForDeferredWork(t *testing.T) {
	t.Parallel()
	db := Database(t, `ALTER TABLE onceward.deliveries ADD CONSTRAINT takes_none CHECK (false)`)
	form, err := canon.Compile(canon.Rules{})
	Must(t, err)
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheDescribe, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol} {
		t.Run(mode.String(), func(t *testing.T) {
			config := db.Config()
			config.ConnConfig.DefaultQueryExecMode = mode
			pool, err := pgxpool.NewWithConfig(t.Context(), config)
			Must(t, err)
			defer pool.Close()

			d := &entry.Delivery{Form: form, Arrival: entry.Arrival{Key: &event.Key{RequestID: "A", Operation: "op"}, RequestID: "A"}}
			tx, err := (&Store{Pool: pool, Consumer: "c"}).Claim(t.Context(), []*entry.Delivery{d}, false)
			Must(t, err)
			defer tx.Rollback(t.Context())
			tx.Receive(d, nil)
			Must(t, tx.Savepoint(t.Context()))
			Fails(t, tx.Commit(t.Context()), "takes_none")
			Equal(t, tx.Written(), false)
		})
	}
}
