package relay

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
)

const (
	batchBytes      = 8 << 20
	promoteInterval = 200 * time.Millisecond
)

// session is one run of a relay.
type session struct {
	*Relay
	window
	id string
	// stays is false for a drain, which sends only ids up to horizon.
	stays             bool
	horizon           int64
	renewed, promoted time.Time
	rotated           time.Time
	// quiet says that nothing has come lately, so a pass begins with a glance.
	quiet bool
	// moreDue says that the last promotion was full.
	moreDue    bool
	compaction *compaction
	// settling has the batches of the last passes, oldest first.
	settling []*settling
	// settled says that a batch has been settled since the start or the last failure.
	settled bool

	buckets []int32

	// mu guards what the prober shares.
	mu      sync.Mutex
	stalled map[string]*stall
	// recovered says that a topic's stall has ended, so its rows must be listed.
	recovered bool
	// benched says that the relay has no share.
	benched bool
}

func (r *Relay) newSession(ctx context.Context, horizon int64, stays bool) *session {
	return &session{Relay: r, id: uuid.NewString(), stays: stays, horizon: horizon, stalled: map[string]*stall{}, compaction: r.watchCompaction(ctx)}
}

func (s *session) end(ctx context.Context) {
	s.finishSettling(ctx)
	s.resign(ctx)
	s.compaction.stop()
}

type progress struct {
	// moved counts the events that were dealt with, in whatever way.
	published, moved int
	// outage is set if a topic gave no answer.
	outage error
}

// pass publishes and deletes one batch.
func (s *session) pass(ctx context.Context) (done progress, err error) {
	defer func() {
		if err != nil {
			_ = s.awaitSettled(ctx) // If that failed too, the next listing finds its rows.
			s.forget()
			s.settled = false
			// The next pass must write before it publishes, or a database that only reads would pass for well.
			s.renewed = time.Time{}
		}
	}()
	if err := s.renew(ctx); err != nil || len(s.buckets) == 0 {
		return done, err
	}
	if err := s.rotate(ctx); err != nil {
		return done, err
	}
	if s.quiet {
		if nothing, err := s.glance(ctx); nothing || err != nil {
			return done, err
		}
	}
	if s.stays && s.mayPromote() {
		if err := s.keepingLease(ctx, func() error { return s.promoteDue(ctx) }); err != nil {
			return done, err
		}
	}
	if len(s.ids) == 0 {
		if err := s.list(ctx); err != nil {
			return done, err
		}
	}
	if len(s.ids) == 0 {
		if s.inParts() || s.moreDue {
			done.moved = s.listLimit
		}
		return done, nil
	}
	page := s.ids[:min(len(s.ids), s.batchSize)]
	rows, err := s.readOrTake(ctx, page)
	if err != nil {
		return done, err
	}
	if rest := s.ids[len(page):]; len(rest) > 0 && len(rows) == len(page) {
		defer s.readAhead(ctx, rest[:min(len(rest), s.batchSize)])()
	}
	s.publish(ctx, slices.DeleteFunc(slices.Clone(rows), s.isHeld))
	s.compaction.check(rows)
	if err := s.settleInTurn(ctx, rows, len(s.ids) > len(page)); err != nil {
		return done, err
	}
	return s.advance(ctx, page, rows), nil
}

// mayPromote lets a crowd of due events join the queue only as fast as it empties. An ordinary event
// then finds one promotion ahead of it at most.
func (s *session) mayPromote() bool {
	if s.moreDue {
		return len(s.ids) == 0
	}
	return time.Since(s.promoted) > s.promoteEvery
}

func (s *session) isHeld(r *row) bool { return s.held != nil && s.held[r.lane] }

// readAhead reads a page while the one before it is published. The result waits for it.
func (s *session) readAhead(ctx context.Context, ids []int64) (wait func()) {
	next, done := &readPage{ids: slices.Clone(ids)}, make(chan error, 1)
	go func() {
		var err error
		next.rows, err = s.read(ctx, next.ids)
		done <- err
	}()
	return func() {
		// After a failure the page is read again, and the error is met then.
		if <-done == nil && len(s.ids) > 0 {
			s.ahead = next
		}
	}
}

// readOrTake uses what was read ahead, unless the page has turned out otherwise.
func (s *session) readOrTake(ctx context.Context, ids []int64) ([]*row, error) {
	ahead := s.ahead
	if s.ahead = nil; ahead != nil && slices.Equal(ahead.ids, ids) {
		return ahead.rows, nil
	}
	return s.read(ctx, ids)
}

// advance takes what was dealt with off the list. rows are those of the page that still existed,
// up to the limit in bytes.
func (s *session) advance(ctx context.Context, page []int64, rows []*row) (done progress) {
	read := len(page)
	if len(rows) > 0 {
		read = slices.Index(page, rows[len(rows)-1].id) + 1
	}
	// What was not sent stays at the front, in order.
	front, held, stalled := read, 0, false
	for _, row := range slices.Backward(rows) {
		switch {
		case row.published:
			done.published++
		case row.failure == nil && s.isHeld(row):
			held++
		case row.failure == nil:
			front--
			s.ids[front] = row.id
		case !row.stallsTopic():
			s.hold(row.lane)
		default:
			// A drain ends on an outage, and its caller tells of it.
			if stalled = true; s.stays || row.refused() {
				s.stall(ctx, row.record.Topic, row.failure)
			}
			if !row.refused() {
				done.outage = fmt.Errorf("publishing to topic %s: %w", row.record.Topic, row.failure)
			}
		}
	}
	done.moved, s.ids = front, s.ids[front:]
	if stalled || held > len(rows)/2 {
		// The rest of the list may be events that must now wait, and a listing passes over those faster.
		s.forget()
	}
	return done
}
