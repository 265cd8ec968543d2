package program

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/jobs"
	"github.com/onceward/onceward/ledger"
)

type jobView struct {
	ID           string        `json:"id"`
	Consumer     string        `json:"consumer"`
	Command      string        `json:"command"`
	Scope        []string      `json:"scope"`
	EverySeconds *float64      `json:"every_seconds"`
	Stopped      bool          `json:"stopped"`
	Findings     int           `json:"findings"`
	Last         *jobRunView   `json:"last"`
	Standing     []*jobRunView `json:"standing"`
}

type jobRunView struct {
	StartedAt  time.Time         `json:"started_at"`
	FinishedAt time.Time         `json:"finished_at"`
	Since      *time.Time        `json:"since"`
	Until      *time.Time        `json:"until"`
	Verdict    ledger.JobVerdict `json:"verdict"`
	Checked    int64             `json:"checked"`
	Counts     map[string]int    `json:"counts"`
	Sample     []jobFindingView  `json:"sample"`
}

type jobFindingView struct {
	Kind string `json:"kind"`
	keyView
	Place *string `json:"place"`
}

func viewJob(j *ledger.Job) *jobView {
	v := &jobView{j.ID, j.Consumer, j.Command, j.Scope, OrNull(j.Every.Seconds()), j.Stopped, j.Findings(), viewJobRun(&j.Last), []*jobRunView{}}
	for i := range j.Standing {
		v.Standing = append(v.Standing, viewJobRun(&j.Standing[i]))
	}
	return v
}

func viewJobRun(r *ledger.JobRun) *jobRunView {
	sample := []jobFindingView{}
	for _, f := range r.Sample {
		sample = append(sample, jobFindingView{f.Kind, viewKey(f.Key), OrNull(f.Place)})
	}
	return &jobRunView{r.StartedAt.UTC(), r.FinishedAt.UTC(), timeOrNull(r.Since), timeOrNull(r.Until), r.Verdict, r.Checked, r.Counts, sample}
}

func (*jobView) columns() []string {
	return []string{"JOB", "CONSUMER", "COMMAND", "SCOPE", "LAST_RUN", "VERDICT", "FINDINGS", "NOTE"}
}

func (j *jobView) cells() []string {
	return []string{j.ID, j.Consumer, j.Command, strings.Join(j.Scope, ", "), timeCell(&j.Last.FinishedAt), string(j.Last.Verdict), strconv.Itoa(j.Findings), j.trouble()}
}

// trouble says what the job needs of a person, or is empty.
func (j *jobView) trouble() string {
	var notes []string
	if j.Stopped {
		notes = append(notes, "stopped: it ran every "+plural(int(*j.EverySeconds/3600), "hour", "hours"))
	}
	if j.Last.Verdict == ledger.JobFailed {
		notes = append(notes, "its last run failed")
	}
	if len(j.Standing) > 0 {
		widest, period := j.Standing[0], ""
		for _, run := range j.Standing {
			if widest.Since != nil && (run.Since == nil || run.Since.Before(*widest.Since)) {
				widest = run
			}
		}
		if widest.Since != nil {
			period = " --since " + widest.Since.Format(time.RFC3339)
		}
		if widest.Until != nil {
			period += " --until " + widest.Until.Add(time.Second-time.Nanosecond).Format(time.RFC3339)
		}
		notes = append(notes, "mend the findings, and run it again with"+Either(period == "", " no period", period))
	}
	if notes != nil {
		notes = append(notes, "if it is no longer wanted, `job retire` it")
	}
	return strings.Join(notes, "; ")
}

func (p *Program) jobRetireCommand() *cobra.Command {
	var (
		note, by string
		dryRun   bool
	)
	cmd := &cobra.Command{
		Use: "retire ID", Short: "Forget a job's runs, its findings and its rhythm",
		Long: `Forget a job's runs, its findings and its rhythm, so that it is no longer missed.

status lists the jobs and their ids. If the job runs again, it starts afresh.`,
		Example: `  onceward job retire 3fa2c19b07de --note "replaced by the weekly one"`,
		Args:    cobra.ExactArgs(1),
		RunE: p.Action(func(ctx context.Context, args []string) error {
			operator, books, err := p.Operator(ctx, by)
			if err != nil {
				return err
			}
			all, err := books.Jobs(ctx)
			if err != nil {
				return err
			}
			var job *ledger.Job
			for i := range all {
				if all[i].ID == args[0] {
					job = &all[i]
				}
			}
			if job == nil {
				return Usagef("no job has the id %q; `onceward status` lists them", args[0])
			}
			if !dryRun {
				if err := jobs.Retire(ctx, operator.Pool, pg.Schema(operator.Schema), args[0], operator.Name, note); err != nil {
					return err
				}
			}
			return PrintResult(p, &struct {
				Job    *jobView `json:"job"`
				By     string   `json:"decided_by"`
				DryRun bool     `json:"dry_run"`
			}{viewJob(job), operator.Name, dryRun},
				Either(dryRun, "Would retire ", "Retired ")+text.Printable(jobs.Name(*job))+", with "+plural(job.Findings(), "finding", "findings")+".")
		}),
	}
	changeFlags(cmd, &note, &dryRun, &by)
	return cmd
}
