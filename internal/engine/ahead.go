package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/onceward/onceward/internal/engine/gate"
	"github.com/onceward/onceward/internal/entry"
)

// A claim spends most of its time finding, locking and loading entries, and meanwhile a free permit is idle.
// So under a backlog, a claim begins shortly before the calls under way are expected to end. It still
// leases an entry only once it has a permit. A wrong guess therefore costs a transaction that writes
// nothing, and no entry is ever STARTED while it waits for room.

const (
	// A claim begins early only for calls that take less than this many claims, since it would gain little on others.
	aheadWorth = 20
	// It begins at most this early, which bounds how long it holds its requests while it waits.
	maxLead = 50 * time.Millisecond
	// aheadSlack is how late a timer, or a call that keeps to its usual time, may be.
	aheadSlack = time.Millisecond
)

// forecast guesses when a worker's calls will end. It decides only when a claim begins, and for how many entries.
type forecast struct {
	// loading is how long a claim has lately taken until it could lease.
	loading time.Duration
	// expected has the calls whose permits are wanted, until a claim has counted on them.
	expected []expectedCall

	mu sync.Mutex
	// usual is how long each step's calls have lately taken.
	usual map[*entry.Step]time.Duration
}

type expectedCall struct {
	*stepCall
	endsAt time.Time
}

func (c expectedCall) hasEnded() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}

// blend moves a running mean toward the latest value. Zero stands for no value so far.
func blend(mean, latest time.Duration) time.Duration {
	if mean == 0 {
		return latest
	}
	return mean + (latest-mean)/8
}

func (f *forecast) lead() time.Duration { return min(f.loading*3/2+aheadSlack, maxLead) }

// learn takes a call that has ended. It alone is safe for concurrent use.
func (f *forecast) learn(c *stepCall) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.usual[c.Step] = blend(f.usual[c.Step], c.Took)
}

// expect takes a call that has been launched, and whose permit other entries wait for.
func (f *forecast) expect(c *stepCall) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if usual := f.usual[c.Step]; usual > 0 && usual < aheadWorth*f.lead() {
		f.expected = append(f.expected, expectedCall{c, c.launched.Add(usual)})
	}
}

// untilClaim returns how long it is until a claim should begin early, or else longest.
func (f *forecast) untilClaim(longest time.Duration) time.Duration {
	f.expected = slices.DeleteFunc(f.expected, expectedCall.hasEnded)
	for _, c := range f.expected {
		longest = min(longest, time.Until(c.endsAt)-f.lead())
	}
	return max(longest, 0)
}

// ending is calls that should end while one claim loads its entries.
type ending []expectedCall

// takeEnding returns the calls that a claim which begins now may count on. No other claim will.
func (f *forecast) takeEnding() (soon ending) {
	by := time.Now().Add(f.lead())
	f.expected = slices.DeleteFunc(f.expected, func(c expectedCall) bool {
		ended, due := c.hasEnded(), !c.endsAt.After(by)
		if due && !ended {
			soon = append(soon, c)
		}
		return due || ended
	})
	return soon
}

// at returns how many of the calls hold a permit of this gate.
func (soon ending) at(g *gate.Gate) (n int) {
	for _, c := range soon {
		if c.permit.Gate() == g {
			n++
		}
	}
	return n
}

// await returns once the calls have ended, or are late. It keeps a permit that is free waiting only for a moment.
func (soon ending) await(ctx context.Context) {
	if len(soon) == 0 {
		return
	}
	deadline := slices.MaxFunc(soon, func(a, b expectedCall) int { return a.endsAt.Compare(b.endsAt) }).endsAt.Add(aheadSlack)
	for _, c := range soon {
		if n, _ := c.permit.Gate().Room(c.Action); n > 0 && time.Until(deadline) > aheadSlack {
			deadline = time.Now().Add(aheadSlack)
		}
		select {
		case <-c.ended:
		case <-time.After(time.Until(deadline)):
			return
		case <-ctx.Done():
			return
		}
	}
}
