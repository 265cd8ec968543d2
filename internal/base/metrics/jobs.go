package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// Prometheus has its own use for a label named job.
var jobLabels = []string{"consumer", "command", "id"}

var (
	jobLastRun  = prometheus.NewDesc("onceward_job_last_run_timestamp_seconds", "When a job of verify or compare last ended.", jobLabels, nil)
	jobFindings = prometheus.NewDesc("onceward_job_findings", "Findings that no later run has answered.", jobLabels, nil)
	jobFailed   = prometheus.NewDesc("onceward_job_failed", "1 if the job's last run ended in an error.", jobLabels, nil)
	jobStopped  = prometheus.NewDesc("onceward_job_stopped", "1 if the job used to run regularly, and has stopped.", jobLabels, nil)
)

// Job is where one job of verify or compare stands.
type Job struct {
	Consumer, Command, ID string
	LastRun               time.Time
	Findings              int
	Failed, Stopped       bool
}

// Jobs reads them at each scrape. Every replica reports the same values.
type Jobs struct {
	Read func(context.Context) ([]Job, error)
}

// Describe implements [prometheus.Collector].
func (Jobs) Describe(to chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{jobLastRun, jobFindings, jobFailed, jobStopped} {
		to <- desc
	}
}

// Collect implements [prometheus.Collector].
func (j Jobs) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	all, _ := j.Read(ctx) // [Database] reports a database that does not answer.
	one := map[bool]float64{true: 1}
	for _, job := range all {
		gauge := func(desc *prometheus.Desc, value float64) {
			to <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, job.Consumer, job.Command, job.ID)
		}
		gauge(jobLastRun, float64(job.LastRun.Unix()))
		gauge(jobFindings, float64(job.Findings))
		gauge(jobFailed, one[job.Failed])
		gauge(jobStopped, one[job.Stopped])
	}
}
