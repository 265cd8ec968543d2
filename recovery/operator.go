package recovery

import (
	"context"
	"iter"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/admin"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/ledger"
)

var (
	// ErrAlreadyDecided is returned to the slower of two people who decide one review.
	ErrAlreadyDecided = admin.ErrAlreadyDecided
	// ErrNotAllowed is returned for a decision that does not fit what is known.
	ErrNotAllowed = entry.ErrNotAllowed
)

// Operator is a person who decides what the engine would not. It works on transactional and
// outside effects alike.
type Operator struct {
	Pool *pgxpool.Pool
	// Schema is the PostgreSQL schema of Onceward's tables. The default is "onceward".
	Schema string
	// Name is recorded with each decision.
	Name string
	// Inboxes has consumers by name. The retry of an invalid record, Amend and Rebuild need one.
	// With one, Prune also keeps the KeepFields of entries that are older than that setting.
	Inboxes map[string]*inbox.Inbox
}

func (o Operator) admin() admin.Operator {
	consumers := map[string]*engine.Consumer{}
	for name, in := range o.Inboxes {
		consumers[name] = (*engine.Consumer)(in)
	}
	return admin.Operator{Pool: o.Pool, Schema: o.Schema, Name: o.Name, Consumers: consumers}
}

// Choice is what a person decides. Its method Kinds returns the kinds of review that
// [Operator.DecideAll] takes for it. An unknown outcome is never among them: it is decided by itself, on evidence.
type Choice = entry.Choice

const (
	// Retry gives the entry a new budget. For an unknown write it allows one attempt, once.
	// An invalid record is read again, under today's settings.
	Retry = entry.ChoseRetry // "retry"
	// Succeeded says that the step did take effect. Any later steps then run.
	Succeeded = entry.ChoseSucceeded // "succeeded"
	// Failed says that it did not, and gives the entry up. Finished steps are compensated if they can be.
	Failed = entry.ChoseFailed // "failed"
	// Dismiss closes a conflict, an invalid record, a gap or a late write, and changes no entry.
	Dismiss = entry.ChoseDismiss // "dismiss"
)

// Decision is a choice and its grounds.
type Decision struct {
	Choice Choice
	// Note says why.
	Note string
	// Destination refers to the effect, for [Succeeded].
	Destination string
	// ConfirmNoEffect states that an unknown write was checked, and did not happen. [Retry] needs it.
	ConfirmNoEffect bool
	// DryRun checks the decision and reports its result, but changes nothing.
	DryRun bool
}

// Ruling is where a decision left the entry: its State and Outcome, which are empty if there is no
// entry or it was not changed, and a Caveat if there is something more that the person should know.
type Ruling = entry.Ruling

// Decided is what became of one of many reviews: the Review, its [Ruling], and a Refusal if it was left open.
type Decided = admin.Decided

// Selection chooses many reviews.
type Selection struct {
	Filter ledger.ReviewFilter
	// Rate, unless 0, is the most decisions to make in a second.
	Rate float64
}

// Pausing says why a consumer is paused.
type Pausing struct {
	Note string
}

// Decide closes a review, and moves its entry on. It fails with [ledger.ErrNotFound],
// [ErrAlreadyDecided] or [ErrNotAllowed], and then changes nothing.
func (o Operator) Decide(ctx context.Context, reviewID int64, d Decision) (Ruling, error) {
	return o.admin().Decide(ctx, reviewID, entry.Decision(d))
}

// DecideAll makes one decision for every review that the filter chooses, that is open now, and
// that is of one of the choice's Kinds. It goes oldest first, and passes over those that
// somebody else closes meanwhile.
func (o Operator) DecideAll(ctx context.Context, chosen Selection, d Decision) iter.Seq2[Decided, error] {
	return o.admin().DecideAll(ctx, chosen.Filter, chosen.Rate, entry.Decision(d))
}

// DecideListed is [Operator.DecideAll] for the reviews with these ids and no others, such as those that a person
// has seen in a preview. It yields each that exists. One that is closed has the Refusal [ErrAlreadyDecided], and
// one that is not of the choice's Kinds has [ErrNotAllowed].
func (o Operator) DecideListed(ctx context.Context, reviewIDs []int64, d Decision) iter.Seq2[Decided, error] {
	return o.admin().DecideListed(ctx, reviewIDs, entry.Decision(d))
}

// RetrySkipped gives a skipped entry another turn, last in its request's order. The Decision's Choice is ignored.
func (o Operator) RetrySkipped(ctx context.Context, consumer string, key event.Key, d Decision) (Ruling, error) {
	return o.admin().RetrySkipped(ctx, consumer, key, entry.Decision(d))
}

// Take hands an entry whose write is unknown to review now, and not at its deadline. The workers then
// leave it alone. It needs the Decision's Note, and ignores its Choice.
//
// A lookup that is under way goes on, and its answer is kept as evidence: if it finds the write, the
// entry can no longer be retried or given up. While a call is under way, Take fails with [ErrNotAllowed].
func (o Operator) Take(ctx context.Context, consumer string, key event.Key, d Decision) (Ruling, error) {
	return o.admin().Take(ctx, consumer, key, entry.Decision(d))
}

// Pause stops a consumer in every process: it takes no more records and begins no more attempts.
// It reports whether the consumer was running.
func (o Operator) Pause(ctx context.Context, consumer string, p Pausing) (bool, error) {
	return o.admin().Pause(ctx, consumer, p.Note)
}

// Resume ends a pause, and reports whether there was one. It fails with [ErrNotAllowed] if only
// a repair or the end of a rebuild may end it, or the consumer was removed; see [ledger.Pause].
func (o Operator) Resume(ctx context.Context, consumer string) (bool, error) {
	return o.admin().Resume(ctx, consumer, nil)
}

// ResumeFrom is [Operator.Resume] for the one pause that a person has seen, whose [ledger.Pause.At] is pausedAt.
// It fails with [ErrNotAllowed] if another has begun since.
func (o Operator) ResumeFrom(ctx context.Context, consumer string, pausedAt time.Time) (bool, error) {
	return o.admin().Resume(ctx, consumer, &pausedAt)
}

// Pruning says what to prune.
type Pruning struct {
	// OlderThan is how long ago an entry or a review must have been closed.
	OlderThan time.Duration
	// DryRun only counts.
	DryRun bool
	// Progress, unless nil, is told the totals as they grow.
	Progress func(Pruned)
}

// Pruned counts the Entries and Reviews that lost their records, and the Deliveries whose audit rows were deleted.
type Pruned = store.Pruned

// Prune drops the records, histories and audit rows of a consumer's closed entries and reviews.
// Keys, outcomes and hashes stay, so a later delivery is still a duplicate or a conflict. It works
// in small transactions beside live consumers, and after an error it can simply be called again.
func (o Operator) Prune(ctx context.Context, consumer string, p Pruning) (Pruned, error) {
	return o.admin().Prune(ctx, consumer, p.OlderThan, p.DryRun, p.Progress)
}

// Erasure says whose content to scrub. Only RequestID is required.
type Erasure struct {
	RequestID string
	// Consumer leaves the other consumers and the outbox alone, where they use the same id for something else.
	Consumer string
	// Note says why. It is kept.
	Note string
	// DiscardUnsent gives up the request's events that are still in the outbox.
	DiscardUnsent bool
	// DryRun only counts.
	DryRun bool
}

// Erased counts the Entries, Reviews, discarded Events and Published events that were scrubbed.
// Notices counts the cancels and signals whose keys have no entry.
type Erased = store.Erased

// Erase scrubs a request's payloads, headers, diffs, step results, errors and notes from every
// table of the schema, and closes its reviews. Keys, hashes, outcomes and destination references
// stay, so nothing is done twice. A record from before the erasure is never stored again.
//
// While unfinished work needs the content, it changes nothing and fails with [ErrNotAllowed].
func (o Operator) Erase(ctx context.Context, e Erasure) (Erased, error) {
	return o.admin().Erase(ctx, store.Erasure(e))
}

// Handled is work that other software has already done: its Key, and the Destination that it wrote to.
type Handled = admin.Handled

// Imported counts the keys that were New to the ledger, and those that were Known, with an entry already.
type Imported = admin.Imported

// Import records work as having succeeded, all of it or none. Any later delivery of such a key is
// a duplicate, whatever its content. A key that already has an entry is left as it is.
func (o Operator) Import(ctx context.Context, consumer string, work iter.Seq2[Handled, error]) (Imported, error) {
	return o.admin().Import(ctx, consumer, work, false)
}

// PreviewImport returns what [Operator.Import] would. It takes the same locks, and then rolls back.
func (o Operator) PreviewImport(ctx context.Context, consumer string, work iter.Seq2[Handled, error]) (Imported, error) {
	return o.admin().Import(ctx, consumer, work, true)
}
