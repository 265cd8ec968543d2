package store

import (
	"slices"
	"testing"
	"time"
)

func TestEachLockHolderIsCountedAndReportedOnce(t *testing.T) {
	t.Parallel()
	var holders lockHolders
	start := time.Now()
	for i, step := range []struct {
		holder string
		at     time.Duration
		calls  int
		report bool
	}{
		{"a", 0, 1, true},
		{"b", time.Second, 1, false},
		{"a", 6 * time.Second, 2, false},
		{"b", 7 * time.Second, 2, true},
		{"b", 20 * time.Second, 3, false},
	} {
		if calls, report := holders.note(step.holder, start.Add(step.at)); calls != step.calls || report != step.report {
			t.Errorf("step %d: got %d, %v; want %+v", i, calls, report, step)
		}
	}
	if known := holders.transactions(start.Add(70 * time.Second)); !slices.Equal(known, []string{"b"}) {
		t.Errorf("a minute after the last of a, it knows %v", known)
	}
}
