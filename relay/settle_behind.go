package relay

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// settleGrace is how long a relay that stops waits for the batches that it is settling.
	settleGrace = 5 * time.Second
	// With only one batch behind, the database and the broker would wait for each other at every batch.
	maxBehind = 3
)

// settling is a batch that is being settled while later ones are listed or published.
type settling struct {
	cancel context.CancelFunc
	done   chan struct{}
	// err is set before done is closed.
	err error
}

// settleInTurn settles a pass's rows, after those of the passes before. That may go on beside later
// passes. To a crash or a failure, their batches are then like one.
func (s *session) settleInTurn(ctx context.Context, rows []*row, more bool) error {
	// This may ask the broker, which can answer while the database is busy with the batch before.
	settlement := s.settlement(ctx, rows)
	// Writing the log takes about as long as publishing. At the end of the list, a new event may be waiting.
	overlaps := more && s.keepsLog() || !more && s.stays
	// Unless the last one worked, the pass waits. It would otherwise pass for a success while nothing can be settled.
	if overlaps && s.settled && !slices.ContainsFunc(rows, func(r *row) bool { return !r.published }) {
		return s.settleBehind(ctx, settlement)
	}
	if err := s.awaitSettled(ctx); err != nil {
		return err
	}
	err := s.transact(ctx, bulkPatience, settlement)
	s.settled = err == nil
	return notCleared(err)
}

func (s *session) settleBehind(ctx context.Context, settlement *pgx.Batch) error {
	if err := s.awaitAllBut(ctx, maxBehind-1); err != nil {
		return err
	}
	var before *settling
	if n := len(s.settling); n > 0 {
		before = s.settling[n-1]
	}
	// The pass's own context ends before this does.
	detached, cancel := context.WithCancel(context.WithoutCancel(ctx))
	behind := &settling{cancel: cancel, done: make(chan struct{})}
	s.settling = append(s.settling, behind)
	go func() {
		defer close(behind.done)
		if before != nil {
			<-before.done
			behind.err = before.err
		}
		if behind.err == nil {
			behind.err = s.transact(detached, bulkPatience, settlement)
		}
	}()
	return nil
}

// awaitSettled must come before anything that lists the outbox from its start, or hands a bucket over.
func (s *session) awaitSettled(ctx context.Context) error { return s.awaitAllBut(ctx, 0) }

// awaitAllBut waits until only the last n batches are behind. One that fails takes those after it along.
func (s *session) awaitAllBut(ctx context.Context, n int) (err error) {
	for ; len(s.settling) > n; s.settling = s.settling[1:] {
		first := s.settling[0]
		stop := context.AfterFunc(ctx, first.cancel)
		<-first.done
		stop()
		first.cancel()
		err = first.err
	}
	return notCleared(err)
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
