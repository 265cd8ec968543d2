// Package store has all the SQL that writes the ledger, and the reads that those writes rest on.
//
// A [Tx] locks some requests and loads them as an [entry.Snapshot]. The rules of package entry
// change that in memory, and [Tx.Commit] writes all the changes together. So nothing can change an
// entry without holding its request's head.
//
// The only clock is PostgreSQL's, since that is the one which all of a consumer's processes share.
package store

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

// Store is one consumer's part of the ledger. Only the first three fields are required.
type Store struct {
	Pool     *pgxpool.Pool
	Schema   pg.Schema
	Consumer string
	// Version is the consuming software's, for the audit trail.
	Version string
	// Outside says that the consumer's effects are in other systems, where a restore does not undo them.
	Outside bool
	// HoldOnFailover pauses such a consumer when the ledger is no longer where it was last trusted.
	HoldOnFailover bool
	// SkipLate is given to each snapshot.
	SkipLate bool
	// Features has those that this process's settings use.
	Features []entry.Feature
	// Keep picks the values that pruning leaves.
	Keep canon.Picker
	// DropPayloads prunes each entry's record as the entry finishes.
	DropPayloads bool
	// WholeRecords stores even the headers that an entry's columns imply. The first release
	// does not put those back, and would give the consumer's lookup or decoder a record without them.
	WholeRecords bool
	// Patience is the longest that a caller may spend between two statements, or in one.
	Patience time.Duration
	// PauseAfter escalations within PauseWindow pause the consumer. Zero never does.
	PauseAfter  int
	PauseWindow time.Duration
	// Warn is told of the first failure to mark or to interrupt. A store that does either needs it.
	Warn func(context.Context, error)

	// Memory is what the store has seen the database commit.
	Memory Memory
	// bookmarks has the *bookmarks of each shard, by its number.
	bookmarks sync.Map
	asides    asides
	holders   lockHolders
	// indexed is set once the index of revisions is seen to be built.
	indexed atomic.Bool
	// forgets is set once the consumer is seen to have a horizon.
	forgets atomic.Bool
}
