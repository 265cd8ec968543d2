package recovery

import (
	"context"
	"iter"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/admin"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/ledger"
)

// Mending says how entries are to run again. Only Note is required, and not for a dry run.
type Mending struct {
	// Note says why.
	Note string
	// ConfirmNewCall states that an outside effect is to make new calls for the keys that are named,
	// under new outside keys, and that nothing undoes the earlier ones.
	ConfirmNewCall bool
	// ConfirmNeverRan states that an invalid record which is being corrected is no repeat of a forgotten key, as the choice [NeverRan] does.
	ConfirmNeverRan bool
	// WithLater also has each entry run again that came later in the same order, and succeeded.
	// Without it, such an entry makes the mend be refused, unless it is chosen too.
	WithLater bool
	// Resend lets through the events that are enqueued for work which has succeeded before.
	Resend bool
	// DryRun reports what would be done, and changes nothing.
	DryRun bool
}

// Redoing chooses finished entries: by their Keys, or by at least one of ConsumerVersion, Since and Until.
type Redoing struct {
	Keys []event.Key
	// ConsumerVersion is the version of the software that made an entry's latest attempt.
	ConsumerVersion string
	// Operation narrows the choice.
	Operation string
	// Since and Until bound when the entry ended. Until is not included.
	Since, Until time.Time
	// Outcome defaults to [ledger.Succeeded].
	Outcome ledger.Outcome
	// Run, unless 0, is the number that the new run of each of the Keys must have, as a dry run gave it.
	// An order that is sent twice then runs once, even if the first has finished by then.
	Run int
}

// Mended is what became of one entry: its Key, and either the number of the Run that is now due, or a Refusal.
// EarlierRun is the latest run that succeeded, or 0, and EarlierDestination is that run's. Nothing undoes its write.
type Mended = entry.Mended

// Redo has finished entries run again, in their order. The consumer's workers do the work.
//
// Keys that are named run again all or none, and a refusal is then an error that is [ErrNotAllowed].
// A choice by version or time goes in several transactions, and yields a Refusal for each entry that it leaves.
func (o Operator) Redo(ctx context.Context, consumer string, chosen Redoing, m Mending) iter.Seq2[Mended, error] {
	return o.admin().Redo(ctx, consumer, admin.Redoing(chosen), admin.Mending(m))
}

// Accept closes a conflict, and has its key run again with the payload that was received. The ledger
// keeps the other payload, and a later copy of either is a duplicate. It returns the entries that run again.
func (o Operator) Accept(ctx context.Context, reviewID int64, m Mending) ([]Mended, error) {
	return o.admin().Accept(ctx, reviewID, admin.Mending(m))
}

// Amend retries an invalid record, or a failed entry that has had no effect, with a corrected payload.
// The ledger keeps the original. The operator must have the consumer among its Inboxes.
func (o Operator) Amend(ctx context.Context, reviewID int64, payload []byte, m Mending) (Ruling, error) {
	return o.admin().Amend(ctx, reviewID, payload, admin.Mending(m))
}

// Rebuilding says how to rebuild a projection. Only Note is required, and not for a dry run.
type Rebuilding struct {
	Note string
	// Reset is SQL that empties the projection. It runs once, when live work has stopped and nothing stands in the way.
	Reset string
	// LeaveOutGone goes ahead although some payloads were pruned or erased, or were never imported.
	LeaveOutGone bool
	// Resend and DryRun are as in a [Mending].
	Resend, DryRun bool
	// Progress, unless nil, is told how many of this call's entries are done.
	Progress func(done, total int)
}

// Rebuilt is what one call of [Operator.Rebuild] came to:
//
//   - Entries counts those that it ran again, and LeftOut the successes whose payload is gone.
//   - Unfinished counts those of the whole rebuild that have yet to succeed again. Live workers go on with them.
//   - Resumed says that an earlier call had begun the rebuild, so that nothing was reset.
type Rebuilt = admin.Rebuilt

// Rebuild runs a transactional handler again for every entry that succeeded, in order and in this
// process. The operator must have the consumer among its Inboxes, and a pool of at least two connections.
//
// The consumer is paused everywhere until that is done. After an error, call it again to go on.
func (o Operator) Rebuild(ctx context.Context, consumer string, r Rebuilding) (Rebuilt, error) {
	return o.admin().Rebuild(ctx, consumer, admin.Rebuilding(r))
}

// Removing says how to remove a consumer. Only Note is required, and not for a dry run.
type Removing struct {
	Note string
	// Abandon also drops open reviews, and unfinished entries that have had no effect.
	Abandon bool
	// DryRun only counts.
	DryRun bool
}

// Removed counts the Entries that went, the Unfinished among them, and the OpenReviews.
type Removed = admin.Removed

// Remove deletes the ledger of a consumer that is paused. The name can never be used again, since all
// its work would seem new. After an error, call it again to go on.
func (o Operator) Remove(ctx context.Context, consumer string, r Removing) (Removed, error) {
	return o.admin().Remove(ctx, consumer, admin.Removing(r))
}
