package main

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/onceward/onceward/outbox"
)

const peakMB = "MB at the peak"

var (
	memorySmall  = &side{name: "memory-1x", events: 25_000, cold: true, once: true, run: peakMemory(workload{})}
	memoryTen    = &side{name: "memory-10x", events: 250_000, cold: true, once: true, run: peakMemory(workload{})}
	memoryOfBulk = &side{name: "memory-large", events: 1600, cold: true, once: true, run: peakMemory(workload{large: true})}
)

// peakMemory has a real process relay a backlog, and then consume it.
func peakMemory(w workload) func(*trial) figures {
	return func(t *trial) figures {
		t.describe("Peak memory", "the peak resident set of `onceward run --drain` with the sql handler and the defaults; the whole backlog is in the outbox, and then in the topic")
		db := t.newDatabase()
		w.topic = t.newTopic()
		t.buildBacklog(db, outbox.Enqueue, w, t.events)
		peak, err := runAndWatch(t.command(db, w.topic, "run", "--drain"))
		t.must(err)
		t.checkInvoices(db, 0, t.events)
		return figures{peakMB: float64(peak) / 1e6}
	}
}

// runAndWatch returns a process's peak resident bytes. It reads the kernel's high-water mark while
// the process lives, since the one that wait reports starts at this process's own size.
func runAndWatch(cmd *exec.Cmd) (peak int, err error) {
	var said bytes.Buffer
	cmd.Stderr = &said
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	exited := make(chan error)
	go func() { exited <- cmd.Wait() }()
	for {
		var kib int
		_, _ = fmt.Sscan(procField(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid), "VmHWM"), &kib)
		peak = max(peak, kib<<10)
		select {
		case <-time.After(10 * time.Millisecond):
		case err := <-exited:
			if err != nil {
				return peak, fmt.Errorf("onceward: %w: %s", err, &said)
			}
			if peak == 0 {
				return 0, errors.New("measuring memory needs Linux's /proc")
			}
			return peak, nil
		}
	}
}
