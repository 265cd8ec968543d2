package relay

import (
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

const ms = time.Millisecond

func pauses(t *testing.T, p *pace, n int) (took []time.Duration) {
	for range n {
		began := time.Now()
		p.pause(t.Context())
		took = append(took, time.Since(began).Round(ms))
	}
	return took
}

func TestPollsAreCloseAfterAWakeAndThenSlowDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		woken := make(chan struct{}, 1)
		p := &pace{longest: 10 * ms, woken: woken}
		Equal(t, pauses(t, p, 1), []time.Duration{10 * ms})
		time.AfterFunc(4*ms, func() { woken <- struct{}{} })
		Equal(t, pauses(t, p, 10), []time.Duration{5 * ms, ms, ms, 2 * ms, 2 * ms, 3 * ms, 5 * ms, 8 * ms, 10 * ms, 10 * ms})
	})
}

func TestWakesThatBringNothingAreIgnoredUntilAnEventComes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		always := make(chan struct{})
		close(always)
		p := &pace{longest: 10 * ms, woken: always}
		Equal(t, pauses(t, p, maxEmptyPolls)[maxEmptyPolls-1], ms)
		Equal(t, pauses(t, p, 20)[19], 10*ms)
		p.found()
		Equal(t, pauses(t, p, 20)[19], ms)
	})
}
