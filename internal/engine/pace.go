package engine

import (
	"slices"
	"sync"
	"time"
)

// The pace is known after this many calls.
const leastSamples = 3

// pace is how long a handler has lately taken for each entry.
type pace struct {
	mu      sync.Mutex
	samples [16]time.Duration
	count   int
	// seen is how much work has been timed. No one entry counts for more than a share.
	seen time.Duration
}

func (p *pace) note(took time.Duration, entries int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	each := took / time.Duration(entries)
	p.seen += min(each, shareTime) * time.Duration(entries)
	p.samples[p.count%len(p.samples)] = each
	p.count++
}

// latest returns zero before the first call.
func (p *pace) latest() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.samples[max(p.count-1, 0)%len(p.samples)]
}

// usual leaves the slowest call out, since a first call or a wait for a lock says little about the next.
func (p *pace) usual() (each time.Duration, known bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	n := min(p.count, len(p.samples))
	if n < leastSamples {
		return 0, false
	}
	for _, sample := range p.samples {
		each += sample
	}
	return (each - slices.Max(p.samples[:])) / time.Duration(n-1), true
}

// isSlow wants to have seen some work, since a busy machine makes any few calls look slow.
func (p *pace) isSlow() bool {
	each, _ := p.usual()
	p.mu.Lock()
	defer p.mu.Unlock()
	return each >= slowHandler && p.seen >= leastSamples*shareTime
}
