package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/event"
)

// JobVerdict is how a run of verify or compare ended.
type JobVerdict string

const (
	// JobClean is a run that checked everything in its scope, and found nothing.
	JobClean JobVerdict = "clean"
	// JobFindings is a run that found something for a person.
	JobFindings JobVerdict = "findings"
	// JobNotChecked is a run that found nothing, but had to leave something out, or had nothing to compare.
	JobNotChecked JobVerdict = "not_checked"
	// JobFailed is a run that ended in an error. It may have findings too.
	JobFailed JobVerdict = "failed"
)

// Job is the runs of verify or compare that have one consumer and one scope, whatever their periods.
type Job struct {
	// ID is what `onceward job retire` takes.
	ID, Consumer string
	// Command is "verify" or "compare".
	Command string
	// Scope has the options that decide what is checked, such as "strict". A query or a condition is in it only as a hash.
	Scope []string
	Last  JobRun
	// Standing has the runs whose findings still stand, newest first. They stand until a later
	// run checks at least the same scope and period. So Last may be clean while this is not empty.
	Standing []JobRun
	// Every is the job's rhythm, or zero if it has none. A job has one once the same gap, in whole
	// hours, has come between its runs four times, and for a day in all.
	Every time.Duration
	// Stopped says that it has not run for twice that long, and that no weekend explains this.
	Stopped bool
}

// Findings returns the most findings that any standing run has. Runs overlap, so a sum would count some twice.
func (j Job) Findings() (most int) {
	for _, run := range j.Standing {
		most = max(most, run.Findings())
	}
	return most
}

// JobRun is one run of a [Job].
type JobRun struct {
	StartedAt, FinishedAt time.Time
	// Since and Until are the period that it checked. A zero time is no bound.
	Since, Until time.Time
	Verdict      JobVerdict
	// Checked counts the records, effects and published events for verify, and the selected rows for compare.
	Checked int64
	// Counts has the findings by kind.
	Counts map[string]int
	// Sample has up to 20 of them while they stand, less those of erased requests.
	Sample []JobFinding
}

// Findings counts all that the run found.
func (r JobRun) Findings() (n int) {
	for _, count := range r.Counts {
		n += count
	}
	return n
}

// JobFinding names one finding. What was wrong with it may quote a payload, so only the command prints that.
type JobFinding struct {
	Kind string
	// Key is nil if the finding names no request.
	Key *event.Key
	// Place is a record's topic/partition@offset, a statement's "line 12", or empty.
	Place string
}

const selectJobRuns = `
	SELECT job, consumer, command, scope, started_at, finished_at, since, until, verdict, checked, counts, sample, stands, now()
	FROM onceward.job_runs WHERE verdict <> 'retired' ORDER BY consumer, command DESC, scope, job, started_at DESC, id DESC`

// storedRun is a row of job_runs.
type storedRun struct {
	job    Job
	run    JobRun
	stands bool
	readAt time.Time
}

func scanJobRun(row pgx.CollectableRow) (*storedRun, error) {
	var (
		s            storedRun
		since, until pgtype.Timestamptz
		sample       []struct {
			Kind, Place, Operation string
			RequestID              string `json:"request_id"`
			Revision               int64
		}
	)
	err := row.Scan(&s.job.ID, &s.job.Consumer, &s.job.Command, &s.job.Scope, &s.run.StartedAt, &s.run.FinishedAt, &since, &until,
		&s.run.Verdict, &s.run.Checked, &s.run.Counts, &sample, &s.stands, &s.readAt)
	s.run.Since, s.run.Until = since.Time, until.Time
	for _, f := range sample {
		finding := JobFinding{Kind: f.Kind, Place: f.Place}
		if f.RequestID != "" {
			finding.Key = &event.Key{RequestID: f.RequestID, Revision: f.Revision, Operation: f.Operation}
		}
		s.run.Sample = append(s.run.Sample, finding)
	}
	return &s, err
}

// Jobs returns the jobs that have run and were not retired, by consumer. A run is missing if its role could not write.
func (l *Ledger) Jobs(ctx context.Context) (jobs []Job, err error) {
	rows, err := collect(ctx, l, scanJobRun, selectJobRuns)
	if err != nil {
		return nil, err
	}
	for len(rows) > 0 {
		job, now := rows[0].job, rows[0].readAt
		job.Last = rows[0].run
		var starts []time.Time
		for ; len(rows) > 0 && rows[0].job.ID == job.ID; rows = rows[1:] {
			starts = append(starts, rows[0].run.StartedAt)
			if rows[0].stands {
				job.Standing = append(job.Standing, rows[0].run)
			}
		}
		slices.Reverse(starts)
		job.Every = rhythm(starts)
		job.Stopped = isMissed(starts, now.Sub(job.Last.FinishedAt), job.Every)
		jobs = append(jobs, job)
	}
	return jobs, nil
}

// rhythm returns the longest gap that has come between the starts four times, and for a day in all.
// A person's runs have no such gap. The longest is taken so that a job may rest at night, or at weekends.
func rhythm(starts []time.Time) (every time.Duration) {
	seen := map[time.Duration]time.Duration{}
	for i := 1; i < len(starts); i++ {
		gap := starts[i].Truncate(time.Hour).Sub(starts[i-1].Truncate(time.Hour))
		seen[gap] += gap
		if seen[gap] >= max(4*gap, 24*time.Hour) {
			every = max(every, gap)
		}
	}
	return every
}

// isMissed reports a silence, since the last run, that neither the job's rhythm nor a weekend explains.
func isMissed(starts []time.Time, silence, every time.Duration) bool {
	// The hour is for a change of the clocks.
	return every > 0 && silence > 2*every && silence > restAfterLast(starts, every)+every+time.Hour
}

// restAfterLast returns how long the job rested from this time of the week, in the two weeks before.
// Its own past shows its weekend, whatever its time zone and its working days.
func restAfterLast(starts []time.Time, every time.Duration) (rest time.Duration) {
	const week, weekend = 7 * 24 * time.Hour, 3 * 24 * time.Hour
	last := starts[len(starts)-1].Truncate(time.Hour)
	for _, ago := range []time.Duration{week, 2 * week} {
		then := last.Add(-ago)
		// The last run before a rest may have been an hour later then.
		next, _ := slices.BinarySearchFunc(starts, then.Add(2*time.Hour), time.Time.Compare)
		switch {
		case next == 0 && ago == week:
			// In its first week, any silence may be its first weekend.
			return weekend
		case next > 0 && starts[next].Sub(starts[next-1]) > every+every/2:
			rest = max(rest, starts[next].Truncate(time.Hour).Sub(then))
		}
	}
	return min(rest, weekend)
}
