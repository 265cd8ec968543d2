package ledger

import (
	"testing"
	"time"
)

// Each job runs for seven weeks, and is looked at every hour. It begins on each day of the week, and meets a change of the clocks.
func TestAJobIsMissedOnlyOnceItHasStopped(t *testing.T) {
	t.Parallel()
	onWeekday := func(at time.Time) bool { return at.Weekday() != time.Saturday && at.Weekday() != time.Sunday }
	for _, c := range []struct {
		name string
		due  func(local time.Time) bool
		// missedWithin is the most hours of silence that may pass unnoticed, once it has run for two weeks.
		missedWithin time.Duration
	}{
		{"hourly", func(time.Time) bool { return true }, 2},
		{"nightly", func(at time.Time) bool { return at.Hour() == 4 }, 48},
		{"on weekday nights", func(at time.Time) bool { return at.Hour() == 4 && onWeekday(at) }, 144},
		{"on all nights but Sunday", func(at time.Time) bool { return at.Hour() == 4 && at.Weekday() != time.Sunday }, 98},
		{"hourly on weekdays", onWeekday, 53},
		{"in office hours", func(at time.Time) bool { return at.Hour() >= 9 && at.Hour() <= 17 && onWeekday(at) }, 83},
	} {
		for day := range 14 {
			var (
				starts []time.Time
				every  time.Duration
			)
			first := time.Date(2026, 9, 7+day/2, 0, 5, 0, 0, time.UTC)
			for hour := range 7 * 7 * 24 {
				now, offset := first.Add(time.Duration(hour)*time.Hour), 11
				if hour > 3*7*24 {
					offset += day%2*2 - 1
				}
				if len(starts) > 0 && isMissed(starts, now.Sub(starts[len(starts)-1])-10*time.Minute, every) {
					t.Fatalf("a job that runs %s from %s is missed at %s", c.name, first, now)
				}
				if !c.due(now.In(time.FixedZone("", offset*3600))) {
					continue
				}
				starts = append(starts, now)
				for len(starts) > 50 && now.Sub(starts[0]) > 8*24*time.Hour {
					starts = starts[1:]
				}
				every = rhythm(starts)
				if hour > 2*7*24 && !isMissed(starts, c.missedWithin*time.Hour+time.Minute, every) {
					t.Fatalf("a job that ran %s from %s until %s is not missed in time", c.name, first, now)
				}
			}
		}
	}
}
