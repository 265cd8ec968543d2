package relay

import (
	"context"
	"time"
)

const (
	shortestPause = time.Millisecond
	// A relay is quiet once it has had no sign of an event for this long.
	quietAfter = 20 * time.Millisecond
	// After this many empty polls, enqueues wake a relay no more until it finds an event. They may
	// be in one long transaction, or in another database.
	maxEmptyPolls = 100
)

// pace times the polls of an empty outbox. They are close after a sign of an event, and then ever further apart.
type pace struct {
	longest time.Duration
	// woken tells of an enqueue in this process. Its commit is still to come, so one poll would not do.
	woken <-chan struct{}
	// sign is when the relay last found an event, or was woken.
	sign time.Time
	// empty counts the polls that have found nothing since the last event, but for those at the longest pause.
	empty int
}

func (p *pace) found() { p.sign, p.empty = time.Now(), 0 }

func (p *pace) quiet() bool { return time.Since(p.sign) > quietAfter }

// pause waits after a poll that found nothing.
func (p *pace) pause(ctx context.Context) {
	wait := min(max(time.Since(p.sign)/2, shortestPause), p.longest)
	woken := p.woken
	if p.empty >= maxEmptyPolls {
		woken = nil
	}
	timer := time.NewTimer(wait)
	defer timer.Stop()
	for due := time.Now().Add(wait); ; {
		select {
		case <-woken:
			p.sign, woken = time.Now(), nil
			wait = min(time.Until(due), shortestPause)
			timer.Reset(wait)
		case <-timer.C:
			if wait < p.longest {
				p.empty++
			}
			return
		case <-ctx.Done():
			return
		}
	}
}
