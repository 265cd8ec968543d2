package recovery

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/admin"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/ledger"
)

// Cancellation is what a cancel found:
//
//   - Answer is what it can promise, and Reason says why in words.
//   - State and Outcome are those of the key's entry afterwards, or empty if it has none. Outcome is
//     set once it is decided, even if Finish has yet to run.
type Cancellation = entry.Cancellation

// CancelAnswer is what a cancel can promise.
type CancelAnswer = entry.CancelAnswer

const (
	// CancelWithdrawn means that the work has had no effect, and will have none. That holds for a key that is yet to be delivered too.
	CancelWithdrawn = entry.Withdrawn // "withdrawn"
	// CancelCompensating means that the work has finished some steps, which are now undone.
	CancelCompensating = entry.Compensating // "compensating"
	// CancelWaiting means that a write is under way, accepted or unknown. No step is sent any more. Once that write is
	// known, the work ends as cancelled, unless the write took effect and has no compensation.
	CancelWaiting = entry.Waiting // "waiting"
	// CancelTooLate means that nothing changed. The work has ended, or has finished a step that has no compensation.
	CancelTooLate = entry.TooLate // "too_late"
)

// Signal is a destination's last word on a step that it had accepted. Step and Outcome are required.
type Signal struct {
	// Step is the step's name.
	Step string
	// Outcome is [ledger.Succeeded] or [ledger.Rejected].
	Outcome ledger.Outcome
	// Destination and Data, where set, replace those of the step's [Result]. Data is at most 64 KiB.
	Destination string
	Data        []byte
	// Reason says why, and is kept in the entry's history.
	Reason string
}

// Receipt is what became of a signal: an Answer, and its Reason in words.
type Receipt = entry.Receipt

// SignalAnswer is what became of a signal.
type SignalAnswer = entry.SignalAnswer

const (
	// SignalTaken ends the step's wait.
	SignalTaken = entry.SignalTaken // "taken"
	// SignalKept came early, and is given to the step once that has been called.
	SignalKept = entry.SignalKept // "kept"
	// SignalDuplicate says what is already known, and changed nothing.
	SignalDuplicate = entry.SignalDuplicate // "duplicate"
	// SignalInReview contradicts what is known, or came after its entry had ended without the step. It opened a review.
	SignalInReview = entry.SignalInReview // "in_review"
)

// Cancel withdraws a key, as far as that can still be done. It uses only the Decision's Note and DryRun.
func (o Operator) Cancel(ctx context.Context, consumer string, key event.Key, d Decision) (c Cancellation, err error) {
	err = o.admin().Send(ctx, consumer, key, d.DryRun, func(ctx context.Context, s admin.Sender, tx pgx.Tx) (err error) {
		c, err = s.Cancel(ctx, tx, consumer, key, d.Note)
		return err
	})
	if err != nil {
		return Cancellation{}, err
	}
	return c, nil
}

// Signal says how a step ended. It uses only the Decision's DryRun.
func (o Operator) Signal(ctx context.Context, consumer string, key event.Key, sig Signal, d Decision) (r Receipt, err error) {
	err = o.admin().Send(ctx, consumer, key, d.DryRun, func(ctx context.Context, s admin.Sender, tx pgx.Tx) (err error) {
		r, err = s.Signal(ctx, tx, consumer, key, entry.Signal(sig))
		return err
	})
	if err != nil {
		return Receipt{}, err
	}
	return r, nil
}
