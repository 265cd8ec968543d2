package engine

import (
	"slices"
	"sync"
	"time"
)

// pace is how long a handler has lately taken for each entry.
type pace struct {
	mu      sync.Mutex
	samples [16]time.Duration
	count   int
}

func (p *pace) note(each time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.samples[p.count%len(p.samples)] = each
	p.count++
}

// latest returns zero before the first call.
func (p *pace) latest() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.samples[max(p.count-1, 0)%len(p.samples)]
}

// usual leaves the slowest call out, since a first call or a wait for a lock says little about the next. So it takes two to know.
func (p *pace) usual() (each time.Duration, known bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	n := min(p.count, len(p.samples))
	if n < 2 {
		return 0, false
	}
	for _, sample := range p.samples {
		each += sample
	}
	return (each - slices.Max(p.samples[:])) / time.Duration(n-1), true
}
