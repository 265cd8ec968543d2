package engine

import (
	"slices"
	"testing"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/entry"
)

func TestARoundDoesNotInheritTemporaryLines(t *testing.T) {
	t.Parallel()
	var jobs []*job
	for _, kafkaKey := range []string{"a", "b", "a", "b"} {
		arrival := entry.Arrival{Key: &event.Key{}, Record: event.Record{Topic: "t", Key: []byte(kafkaKey)}}
		jobs = append(jobs, &job{delivery: &entry.Delivery{Arrival: arrival}})
	}
	expect := func(c *Consumer, jobs []*job, want ...bool) {
		t.Helper()
		(&round{batch: batch{Consumer: c, background: true}}).expectLocks(jobs)
		if !slices.EqualFunc(jobs, want, func(j *job, inLine bool) bool { return (j.delivery.Line != "") == inLine }) {
			t.Errorf("want in a line: %v", want)
		}
	}
	contended := &Consumer{}
	contended.pace.noteBlocked()
	expect(contended, jobs[:2], true, true)
	// If the first kept its line, the third could pass it.
	jobs[1].failed = &entry.Attempt{Err: entry.Blocked{}}
	expect(&Consumer{}, jobs, false, true, false, true)
}
