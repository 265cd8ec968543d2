package store

import (
	"context"
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"

	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
)

func TestACallersTransactionIsJoinedInOneRoundTrip(t *testing.T) {
	t.Parallel()
	db := UnshardedDatabase(t, `INSERT INTO onceward.heads VALUES ('c', 'A')`)
	proxy := db.Proxy()
	conn, err := pgx.Connect(t.Context(), proxy.URL)
	Must(t, err)
	defer func() { Must(t, conn.Close(context.Background())) }()
	tx, err := conn.Begin(t.Context())
	Must(t, err)

	// This also has the connection prepare the statements.
	_, err = (&Store{Consumer: "typo"}).join(t.Context(), tx, false)
	Equal(t, errors.Is(err, ledger.ErrNotFound), true)
	before := proxy.Writes.Load()
	_, err = (&Store{Consumer: "c"}).join(t.Context(), tx, false)
	Must(t, err)
	Equal(t, proxy.Writes.Load()-before, 1)
}

func TestAConsumerIsKnownInShardsByItsWatermark(t *testing.T) {
	t.Parallel()
	tx := ShardedDatabase(t, `SELECT onceward_s2.raise_watermark('c', 2, 0)`).Tx()
	_, err := (&Store{Consumer: "typo"}).join(t.Context(), tx, false)
	Equal(t, errors.Is(err, ledger.ErrNotFound), true)
	_, err = (&Store{Consumer: "c"}).join(t.Context(), tx, false)
	Must(t, err)
}
