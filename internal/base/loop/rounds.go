package loop

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// Rounds lets loops that would each repeat the same read share one. The first asker of a group begins
// a round, and others join it until it is due. Then one of them reads for all, so no goroutine is
// needed, and nothing is read once nobody waits. An answer is always read after its asker joined.
type Rounds[Group, Asker comparable, Answer any] struct {
	// Every is the longest time from joining a round until it is due.
	Every time.Duration
	// Read answers some askers of one group.
	Read func(context.Context, []Asker) (map[Asker]Answer, error)

	mu   sync.Mutex
	open map[Group]*round[Asker, Answer]
}

type round[Asker comparable, Answer any] struct {
	// askers changes no more once due is closed.
	askers map[Asker]bool
	due    chan struct{}

	// taken lets one asker read, who closes answered after setting the rest.
	taken    sync.Once
	answered chan struct{}
	answers  map[Asker]Answer
	err      error
	// abandoned says that the one who read was stopped meanwhile.
	abandoned bool
}

// Join puts the asker in its group's next round. Once due is closed, answer may be called. An asker
// that has lost interest need do nothing.
func (s *Rounds[Group, Asker, Answer]) Join(group Group, asker Asker) (due <-chan struct{}, answer func(context.Context) (Answer, error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.open[group]
	if r == nil {
		r = s.begin(group)
	}
	r.askers[asker] = true
	return r.due, func(ctx context.Context) (Answer, error) { return s.answer(ctx, r, asker) }
}

// Ask waits for the group's next round, and returns the asker's answer.
func (s *Rounds[Group, Asker, Answer]) Ask(ctx context.Context, group Group, asker Asker) (none Answer, err error) {
	due, answer := s.Join(group, asker)
	select {
	case <-due:
		return answer(ctx)
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func (s *Rounds[Group, Asker, Answer]) begin(group Group) *round[Asker, Answer] {
	r := &round[Asker, Answer]{askers: map[Asker]bool{}, due: make(chan struct{}), answered: make(chan struct{})}
	if s.open == nil {
		s.open = map[Group]*round[Asker, Answer]{}
	}
	s.open[group] = r
	time.AfterFunc(Spread(s.Every), func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.open, group)
		close(r.due)
	})
	return r
}

func (s *Rounds[Group, Asker, Answer]) answer(ctx context.Context, r *round[Asker, Answer], asker Asker) (none Answer, err error) {
	reads := false
	r.taken.Do(func() { reads = true })
	if reads {
		r.answers, r.err = s.Read(ctx, slices.Collect(maps.Keys(r.askers)))
		r.abandoned = r.err != nil && ctx.Err() != nil
		close(r.answered)
	}
	select {
	case <-r.answered:
	case <-ctx.Done():
		return none, ctx.Err()
	}
	if r.abandoned && !reads {
		// One asker's stop is no failure of the others.
		own, err := s.Read(ctx, []Asker{asker})
		return own[asker], err
	}
	return r.answers[asker], r.err
}
