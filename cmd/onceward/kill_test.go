//go:build unix && slow

package main_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

var killEvents = flag.Int("kill.events", 0, "events for the SIGKILL test (default 100,000, and 5,000 for the slower watermill driver)")

const memoryLimitKiB = 256 << 10

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// peakKiB is 0 where there is no /proc. getrusage would count the test's own memory, from before the exec.
func (p *process) peakKiB() int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	match := highWaterMark.FindSubmatch(status)
	if match == nil {
		return 0
	}
	peak, _ := strconv.Atoi(string(match[1]))
	return peak
}

// eventsWithRepeats returns n lines of about 300 bytes, every tenth a repeat of an earlier one.
func eventsWithRepeats(n int) (file string, keys int) {
	var lines strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		id := keys
		if i%10 == 9 {
			id = random.IntN(keys)
		} else {
			keys++
		}
		_, _ = fmt.Fprintf(&lines, `{"event_id":"E%d","request_id":"R%d","revision":1,"note":"%0230d"}`+"\n", i, id, id)
	}
	return lines.String(), keys
}

func TestEachKeyHasOneEffectThroughSIGKILLs(t *testing.T) {
	t.Parallel()
	for driver, events := range map[string]int{"franz": 100_000, "watermill": 5_000} {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			if *killEvents > 0 {
				events = *killEvents
			}
			s := newService(t, driver, "INSERT INTO effects VALUES (@key)")
			file, keys := eventsWithRepeats(events)
			start(t, s.env, "emit", "--topic", s.topic, WriteFile(t, file)).succeeds()

			peak := 0
			runUntil := func(what string, happened func() bool) *process {
				p := start(t, s.env, "run")
				Eventually(t, what, func() bool {
					peak = max(peak, p.peakKiB())
					return happened()
				})
				return p
			}
			kill := func(p *process) {
				p.signal(syscall.SIGKILL)
				Equal(t, p.wait(), -1)
			}
			kill(runUntil("the relay is under way", func() bool { return s.Size(s.topic) > 0 }))
			t.Logf("killed with %d events in the outbox", s.Count("onceward.outbox"))
			for sixths := 1; sixths <= 4; sixths++ {
				goal := max(keys*sixths/6, s.Count("effects")+1)
				kill(runUntil("more is consumed", func() bool { return s.Count("effects") >= goal }))
				if done := s.Count("effects"); done >= keys {
					t.Fatalf("kill %d came after all %d effects, and tested nothing", sixths+1, done)
				}
			}
			last := runUntil("all is consumed", func() bool {
				return s.Count("onceward.outbox") == 0 && s.Committed(s.name, s.topic) == s.Size(s.topic)
			})
			last.signal(syscall.SIGTERM)
			last.succeeds()

			Equal(t, s.Count("effects"), keys)
			Equal(t, s.Int("SELECT count(DISTINCT key) FROM effects"), keys)
			Equal(t, s.Count("onceward.entries WHERE outcome = 'SUCCEEDED'"), keys)
			Equal(t, s.Count("onceward.reviews"), 0)
			Equal(t, s.Int("SELECT count(DISTINCT event_id) FROM onceward.deliveries"), events)
			Equal(t, s.Int("SELECT count(DISTINCT (record_partition, record_offset)) FROM onceward.deliveries"), s.Size(s.topic))
			t.Logf("%d events, %d records, %d deliveries, %d effects, peak memory %d MiB",
				events, s.Size(s.topic), s.Count("onceward.deliveries"), keys, peak>>10)
			if peak > memoryLimitKiB {
				t.Errorf("peak memory passed %d MiB", memoryLimitKiB>>10)
			}
		})
	}
}
