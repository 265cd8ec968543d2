package inbox

import (
	"context"
	"time"

	"github.com/onceward/onceward/internal/offsets"
)

// ErrGap stops a consumer whose group has read further than its ledger has recorded, as after a
// restore of the database, or that finds its own commits gone, in the whole database or in one shard. Going on would pass over records
// without a trace, or repeat calls.
var ErrGap = offsets.ErrGap

// Restore describes a repair, after the database was restored or lost commits in a failover.
type Restore struct {
	// By and Note are for the record. By is required.
	By, Note string
	// Skip moves the ledger forward to the group's offsets. The records between are never handled.
	Skip bool
	// LostAt is a time after which the old database took no work, by the records' own timestamps.
	// Without it, every record on the topics now counts as one that it may have acted on.
	LostAt time.Time
	// Resubmits is how long callers may go on handing in work that the old database had taken, by
	// [Inbox.Submit] or [Inbox.Deliver]. An outside effect looks all such work up first. Nil means a day.
	// If it is set, and some lost records will not be read again, that also holds for every event on the topics.
	Resubmits *time.Duration
	// Start says where to begin a topic that was made again, if the consumer had passed over the
	// first records of the old one. It is required then, and otherwise not used.
	Start Start
	// NothingLost states that the database lost no commit, so that nothing is put in doubt. It ends
	// the pause of [Consumer.HoldOnFailover], and is refused if there is a sign of a loss.
	NothingLost bool
	// DryRun changes nothing.
	DryRun bool
	// Requests says that the name is the Consumer of the requests that are given to App.Once.
	// App.Restored then repairs it, although no consumer is registered under that name.
	Requests bool
}

// Validate reports the first field that is wrong.
func (r Restore) Validate() error { return offsets.Restore(r).Validate() }

// Restored is what [Inbox.Restored] found and did: its Repairs, how many unfinished entries it Doubted,
// and which shards had Parted from the main schema.
type Restored = offsets.Restored

// Repair is what a restore means for one Partition of a Topic:
//
//   - Ledger and Group are their positions before the repair.
//   - DoubtUntil is the offset below which an outside effect is looked up before it is made.
//   - Replaced says that the log is not the one that was read. Ledger is then where the new one is begun.
type Repair = offsets.Repair

// Restored mends a ledger that is behind its group. The consumer must be stopped everywhere.
//
// It moves the group back to the stored positions. A transactional handler then does the lost
// work again. An outside effect may have been made although the ledger has forgotten it, so
// its entries, unfinished or yet to be read, begin as unknown. If a shard has parted from the main
// schema, so do a transactional handler's, and [Consumer.Lookup] settles them.
func (in *Inbox) Restored(ctx context.Context, source Source, r Restore) (Restored, error) {
	return in.engine().Offsets(source).Restored(ctx, offsets.Restore(r))
}
