package engine

import (
	"slices"
	"sync"
	"time"
)

// The pace is known after this many calls.
const leastSamples = 3

// pace is how long a handler has lately taken for each entry. Each time is zero until it is known.
type pace struct {
	// usual leaves the slowest call out, since a first call or a wait for a lock says little about the next.
	usual, latest time.Duration
	// known says that usual is. slow wants to have seen some work too, since a busy machine makes any few calls look slow.
	known, slow bool
	// blocked is when a delivery last gave way to a lock.
	blocked time.Time
}

// paceMeter works out the pace once for each call.
type paceMeter struct {
	mu      sync.Mutex
	samples [16]time.Duration
	count   int
	// seen is how much work has been timed. No one entry counts for more than a share.
	seen time.Duration
	pace pace
}

func (m *paceMeter) note(took time.Duration, entries int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	each := took / time.Duration(entries)
	m.seen += min(each, shareTime) * time.Duration(entries)
	m.samples[m.count%len(m.samples)] = each
	m.count++
	m.pace.latest = each
	if m.count < leastSamples {
		return
	}
	var sum time.Duration
	for _, sample := range m.samples {
		sum += sample
	}
	m.pace.usual, m.pace.known = (sum-slices.Max(m.samples[:]))/time.Duration(min(m.count, len(m.samples))-1), true
	m.pace.slow = m.pace.usual >= slowHandler && m.seen >= leastSamples*shareTime
}

func (m *paceMeter) noteBlocked() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.pace.blocked = time.Now()
}

func (m *paceMeter) now() pace {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.pace
}
