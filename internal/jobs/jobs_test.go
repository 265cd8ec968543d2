package jobs_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/jobs"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
)

func TestMain(m *testing.M) { Main(m) }

const day = 24 * time.Hour

type rig struct {
	*DB
	t *testing.T
}

func newRig(t *testing.T) rig {
	t.Parallel()
	return rig{Database(t), t}
}

// store records a run of consumer c, with a finding for each request.
func (r rig) store(run jobs.Run, end jobs.End, requests ...string) {
	r.t.Helper()
	run.Consumer, run.Command = "c", "verify"
	if run.Started.IsZero() {
		run.Started = time.Now()
	}
	for _, id := range requests {
		run.Found("missing", &event.Key{RequestID: id, Revision: 1<<62 + 1, Operation: "pay"}, "", id == "overdue")
	}
	Must(r.t, run.Store(r.t.Context(), r.Pool, "", end))
}

func (r rig) jobs() []ledger.Job {
	r.t.Helper()
	all, err := ledger.Open(r.Pool, ledger.Config{}).Jobs(r.t.Context())
	Must(r.t, err)
	return all
}

func (r rig) standing() (requests []string) {
	for _, job := range r.jobs() {
		for _, run := range job.Standing {
			for _, f := range run.Sample {
				requests = append(requests, f.Key.RequestID)
			}
		}
	}
	return requests
}

func TestFindingsStandUntilARunLooksAtAsMuch(t *testing.T) {
	r := newRig(t)
	now, strict := time.Now(), []string{"strict"}
	wide := jobs.Run{Scope: strict, Since: now.Add(-9 * day), Until: now.Add(-day)}
	r.store(wide, jobs.End{}, "A")
	Equal(t, r.jobs()[0].Last.Sample, []ledger.JobFinding{{Kind: "missing", Key: &event.Key{RequestID: "A", Revision: 1<<62 + 1, Operation: "pay"}}})

	r.store(jobs.Run{Scope: strict, Since: now.Add(-8 * day)}, jobs.End{})
	Equal(t, r.jobs()[0].Last.Verdict, ledger.JobClean)
	r.store(jobs.Run{Scope: strict, Until: now.Add(-2 * day)}, jobs.End{})
	r.store(jobs.Run{}, jobs.End{})
	r.store(wide, jobs.End{Failed: true})
	r.store(wide, jobs.End{Empty: true})
	r.store(jobs.Run{Scope: strict, Started: now.Add(-time.Minute)}, jobs.End{})
	Equal(t, r.standing(), []string{"A"})

	r.store(jobs.Run{Scope: []string{"strict", "from-outbox"}}, jobs.End{})
	Equal(t, r.standing(), nil)

	r.store(jobs.Run{}, jobs.End{}, "overdue")
	Equal(t, r.standing(), []string{"overdue"})
	r.store(jobs.Run{Since: now}, jobs.End{})
	Equal(t, r.standing(), nil)
}

func TestOnlyAJobWithARhythmIsMissed(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		name string
		// gaps are hours, from the first run to the present.
		gaps    []int
		every   time.Duration
		stopped bool
	}{
		{"nightly", []int{24, 24, 24, 24, 46}, day, false},
		{"on weekdays, at its first weekend", []int{24, 24, 24, 24, 70}, day, false},
		{"on weekdays, at its second", []int{24, 24, 24, 24, 72, 24, 24, 24, 24, 70}, day, false},
		{"on weekdays, and silent in the week", []int{24, 24, 24, 24, 72, 24, 49}, day, true},
		{"nightly, and silent for longer than a weekend", []int{24, 24, 24, 24, 99}, day, true},
		{"nightly, and silent", append(slices.Repeat([]int{24}, 7), 49), day, true},
		{"nightly, among runs by hand", []int{24, 7, 0, 0, 1, 16, 24, 24, 24, 24, 24, 49}, day, true},
		{"on weekdays", append(slices.Repeat([]int{72, 24, 24, 24, 24}, 4), 70), 3 * day, false},
		{"by hand on four mornings", []int{24, 24, 24, 900}, 0, false},
		{"by hand through an incident", []int{0, 1, 1, 0, 1, 1, 1, 1, 900}, 0, false},
		{"by hand now and then", []int{30, 170, 26, 75, 49, 900}, 0, false},
	} {
		r.Do("TRUNCATE onceward.job_runs")
		at := time.Now().Truncate(time.Hour).Add(time.Minute)
		for _, gap := range slices.Backward(c.gaps) {
			at = at.Add(-time.Duration(gap) * time.Hour)
			r.store(jobs.Run{Started: at}, jobs.End{})
		}
		r.Do("UPDATE onceward.job_runs SET finished_at = started_at")
		job := r.jobs()[0]
		Equal(t, fmt.Sprint(c.name, job.Every, job.Stopped), fmt.Sprint(c.name, c.every, c.stopped))
	}
}

func TestTheRunsStayBoundedAndKeepWhatMatters(t *testing.T) {
	r := newRig(t)
	for age := 80 * day; age > 0; age -= day {
		at := time.Now().Add(-age)
		r.store(jobs.Run{Started: at, Since: at.Add(-day)}, jobs.End{}, slices.Repeat([]string{age.String()}, 30)...)
	}
	for range 55 {
		r.store(jobs.Run{Since: time.Now()}, jobs.End{})
	}
	Equal(t, r.Count("onceward.job_runs"), 50+15)
	for i := range 25 {
		r.store(jobs.Run{Scope: []string{fmt.Sprint(i)}, Since: time.Now()}, jobs.End{})
	}
	all := r.jobs()
	Equal(t, len(all), 20)
	Equal(t, all[0].Every, day)
	oldest := all[0].Standing[len(all[0].Standing)-1]
	Equal(t, []any{oldest.Findings(), len(oldest.Sample), oldest.Sample[0].Key.RequestID}, []any{30, 10, (80 * day).String()})
}

func TestAnErasureAndARemovalReachTheRuns(t *testing.T) {
	r := newRig(t)
	run := jobs.Run{}
	run.Found("gap", nil, "orders/0@1", true)
	r.store(run, jobs.End{}, "A", "B", "C")
	// This is all that the first release knows to write.
	r.Do(`INSERT INTO onceward.erasures (request_id, consumer, erased_by, note) VALUES ('A', '', '', ''), ('B', 'other', '', ''), ('C', 'c', '', '')`)
	sampled := func() []string {
		return r.Strings("SELECT coalesce(f ->> 'request_id', f ->> 'place') FROM onceward.job_runs, jsonb_array_elements(sample) f")
	}
	Equal(t, sampled(), []string{"orders/0@1", "B"})
	r.store(jobs.Run{}, jobs.End{}, "A", "B", "C")
	Equal(t, sampled(), []string{"B"})
	Equal(t, r.jobs()[0].Findings(), 3)

	r.Do(`INSERT INTO onceward.pauses (consumer, paused_by, note, removed) VALUES ('c', '', '', true)`)
	Equal(t, r.Count("onceward.job_runs"), 0)
}

func TestAnHourlyJobKeepsTheWeekThatShowsWhetherItRests(t *testing.T) {
	r := newRig(t)
	last := time.Now().Add(-4 * time.Hour)
	r.store(jobs.Run{Started: last}, jobs.End{})
	r.Do(`INSERT INTO onceward.job_runs (job, consumer, command, scope, verdict, started_at)
		SELECT job, consumer, command, scope, verdict, started_at - n * interval '1 hour' FROM onceward.job_runs, generate_series(1, 300) n`)
	r.store(jobs.Run{Started: last}, jobs.End{})
	r.Do("UPDATE onceward.job_runs SET finished_at = started_at")
	Equal(t, r.Count("onceward.job_runs"), 8*24)
	Equal(t, r.jobs()[0].Stopped, true)
	r.Do("DELETE FROM onceward.job_runs WHERE started_at BETWEEN $1 AND $2", last.Add(-7*day+time.Minute), last.Add(-5*day))
	Equal(t, r.jobs()[0].Stopped, false)
}
