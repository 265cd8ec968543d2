package relay

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// settleGrace is how long a relay that stops waits for the batch that it is settling.
const settleGrace = 5 * time.Second

// settling is a batch that is being settled while the next is listed or published.
type settling struct {
	done   chan error
	cancel context.CancelFunc
}

// settleInTurn settles a pass's rows, after those of the pass before. That may go on beside the next
// pass. To a crash or a failure, the two batches are then like one.
func (s *session) settleInTurn(ctx context.Context, rows []*row, more bool) error {
	// This may ask the broker, which can answer while the database is busy with the batch before.
	settlement := s.settlement(ctx, rows)
	if err := s.awaitSettled(ctx); err != nil {
		return err
	}
	// Writing the log takes about as long as publishing. At the end of the list, a new event may be waiting.
	overlaps := more && s.keepsLog() || !more && s.stays
	// Unless the last one worked, the pass waits. It would otherwise pass for a success while nothing can be settled.
	if !overlaps || !s.settled || slices.ContainsFunc(rows, func(r *row) bool { return !r.published }) {
		err := s.transact(ctx, bulkPatience, settlement)
		s.settled = err == nil
		return notCleared(err)
	}
	// The pass's own context ends before this does.
	detached, cancel := context.WithCancel(context.WithoutCancel(ctx))
	behind := &settling{make(chan error, 1), cancel}
	s.settling = behind
	go func() { behind.done <- s.transact(detached, bulkPatience, settlement) }()
	return nil
}

// awaitSettled must come before anything that lists the outbox from its start, or hands a shard over.
func (s *session) awaitSettled(ctx context.Context) error {
	behind := s.settling
	if behind == nil {
		return nil
	}
	s.settling = nil
	defer behind.cancel()
	defer context.AfterFunc(ctx, behind.cancel)()
	return notCleared(<-behind.done)
}

func (s *session) finishSettling(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleGrace)
	defer cancel()
	if err := s.awaitSettled(ctx); err != nil {
		s.log.WarnContext(ctx, "the relay stopped before its last batch was settled", "error", err)
	}
}

func notCleared(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("clearing published events from the outbox, so they will be sent again: %w", err)
}
