package console

import (
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/command/advice"
	"github.com/onceward/onceward/internal/jobs"
	"github.com/onceward/onceward/ledger"
)

// This file has the overview's part on the runs of verify and compare.

const (
	maxJobs        = 40
	maxJobFindings = 20
)

type jobRow struct {
	ledger.Job
	// Troubles says what the job needs of a person.
	Troubles []string
	// Counts has the findings that stand, by kind, from the run that has most of it.
	Counts map[string]int
	Sample []jobFinding
	// Since is how far back a run must look to check them all again. It is zero for all the way.
	Since time.Time
}

type jobFinding struct {
	Kind, Subject, Place, Link string
}

// addJobs keeps the banner from being green while a job has findings, has stopped or has left something out.
func (p *overviewPage) addJobs(all []ledger.Job) {
	var troubled, quiet []jobRow
	for _, job := range all {
		row := newJobRow(job)
		if row.Troubles == nil {
			quiet = append(quiet, row)
		} else {
			troubled = append(troubled, row)
		}
	}
	p.Jobs = slices.Concat(troubled, quiet)
	p.OtherJobs = max(len(p.Jobs)-maxJobs, 0)
	p.Jobs = p.Jobs[:len(p.Jobs)-p.OtherJobs]
	for _, row := range p.Jobs {
		name := jobs.Name(row.Job)
		if row.Troubles != nil {
			action := advice.Action{When: name + " " + strings.Join(row.Troubles, ", and "), Command: "onceward status --consumer " + row.Consumer}
			p.Findings = append(p.Findings, finding{action, "#job-" + row.ID})
		}
	}
	if n := len(slices.DeleteFunc(quiet, func(row jobRow) bool { return row.Last.Verdict != ledger.JobNotChecked })); n > 0 {
		p.NotChecked = append(p.NotChecked, "what the last run of "+text.Plural(n, "job", "jobs")+" of verify or compare had to leave out")
	}
}

// Checked counts what the last run looked at.
func (row jobRow) Checked() int { return int(row.Last.Checked) }

func newJobRow(job ledger.Job) jobRow {
	row := jobRow{Job: job, Counts: map[string]int{}}
	if job.Stopped {
		row.Troubles = append(row.Troubles, "has stopped (it ran every "+span(job.Every)+")")
	}
	if job.Last.Verdict == ledger.JobFailed {
		row.Troubles = append(row.Troubles, "failed at its last run")
	}
	if len(job.Standing) > 0 {
		row.Troubles = append(row.Troubles, "has "+text.Plural(job.Findings(), "finding", "findings"))
		row.Since = job.Standing[0].Since
	}
	for _, run := range job.Standing {
		if run.Since.Before(row.Since) {
			row.Since = run.Since
		}
		for kind, n := range run.Counts {
			row.Counts[kind] = max(row.Counts[kind], n)
		}
		for _, found := range run.Sample {
			if f := newJobFinding(job.Consumer, found); len(row.Sample) < maxJobFindings && !slices.Contains(row.Sample, f) {
				row.Sample = append(row.Sample, f)
			}
		}
	}
	return row
}

func newJobFinding(consumer string, found ledger.JobFinding) jobFinding {
	f := jobFinding{Kind: found.Kind, Place: found.Place}
	switch key := found.Key; {
	case key == nil:
	case key.Validate() != nil:
		f.Subject, f.Link = key.RequestID, link("search", "q", key.RequestID)
	default:
		// What was found may be that the key has no entry.
		f.Subject, f.Link = key.String(), link("entry", "consumer", consumer, "key", key.String(), "else", "trace")
	}
	return f
}
