// Package jobs stores the runs of verify and compare. [ledger.Ledger.Jobs] reads them.
package jobs

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/ledger"
)

const (
	sampleSize = 20
	// A sample has room for this many of a kind, so that a flood of one leaves room for the others.
	sampleOfKind = 10
	// A run must not wait long for its record.
	patience = 5 * time.Second
)

const (
	// The trigger that erases findings takes this lock too.
	lockRuns = `SELECT pg_advisory_xact_lock(hashtextextended('job runs ' || $1, 0))`

	// A run that overlapped another may have read the ledger before it, so it says nothing of that one's findings.
	answerRuns = `
		UPDATE onceward.job_runs SET stands = false, sample = '[]'
		WHERE stands AND consumer = $1 AND command = $2 AND scope <@ $3::text[] AND finished_at <= now() - make_interval(secs => $6)
			AND (any_period OR ($4::timestamptz IS NULL OR $4 <= since) AND ($5::timestamptz IS NULL OR $5 >= coalesce(until, finished_at)))`
	insertRun = `
		INSERT INTO onceward.job_runs (consumer, command, scope, since, until, started_at, job, verdict, checked, stands, any_period, counts, sample)
		SELECT $1::text, $2, $3, $4, $5, now() - make_interval(secs => $6), $7, $8, $9, $10, $11, $12::text::jsonb, coalesce(jsonb_agg(f ORDER BY n), '[]')
		FROM jsonb_array_elements($13::text::jsonb) WITH ORDINALITY AS found (f, n)
		WHERE NOT EXISTS (SELECT FROM onceward.erasures WHERE request_id = f ->> 'request_id' AND consumer IN ('', $1::text))`

	// A job keeps the last run of each of 50 hours, which show its rhythm, and of each hour of 8 days, which show its weekend.
	// Of the runs whose findings stand, it keeps the 5 newest, and the 15 that reach furthest back, since what answers those has looked at the most.
	trimRuns = `
		DELETE FROM onceward.job_runs WHERE id IN (
			SELECT id FROM (
				SELECT id, stands, dense_rank() OVER (ORDER BY hour DESC) AS age, max(hour) OVER () - hour AS hours_old,
					row_number() OVER (PARTITION BY hour ORDER BY started_at DESC, id DESC) AS in_hour,
					row_number() OVER (PARTITION BY stands ORDER BY started_at DESC, id DESC) AS newest,
					row_number() OVER (PARTITION BY stands ORDER BY any_period, since NULLS FIRST, until DESC, id DESC) AS widest
				FROM onceward.job_runs, floor(extract(epoch FROM started_at) / 3600) AS hour WHERE job = $1) ranked
			WHERE NOT ((age <= 50 OR hours_old < 8 * 24) AND in_hour = 1 OR stands AND (newest <= 5 OR widest <= 15)))`
	// A consumer keeps 20 jobs for each command. Those that may have a rhythm go last, and before them those with findings.
	trimJobs = `
		DELETE FROM onceward.job_runs WHERE job IN (
			SELECT job FROM onceward.job_runs WHERE consumer = $1 AND command = $2 AND job <> $3
			GROUP BY job ORDER BY count(*) > 4 DESC, bool_or(stands) DESC, max(id) DESC OFFSET 19)`

	retireJob = `
		WITH gone AS (DELETE FROM onceward.job_runs WHERE job = $1 RETURNING job, consumer, command, scope)
		INSERT INTO onceward.job_runs (job, consumer, command, scope, started_at, verdict, retired_by, note)
		SELECT *, now(), 'retired', $2, $3 FROM gone LIMIT 1`
)

// Run is a run that is under way.
type Run struct {
	Consumer, Command string
	// Scope has a term for each thing that the run checks. It answers an earlier run's findings only if it has all of that one's terms.
	Scope        []string
	Since, Until time.Time
	Started      time.Time

	counts map[string]int
	sample []finding
	// ofPeriod says that a run of another period could miss one of the findings.
	ofPeriod bool
}

type finding struct {
	Kind      string `json:"kind"`
	Place     string `json:"place,omitempty"`
	RequestID string `json:"request_id,omitempty"`
	Revision  int64  `json:"revision,omitempty"`
	Operation string `json:"operation,omitempty"`
}

// Found adds a finding. anyPeriod says that a run of any period would report it.
func (r *Run) Found(kind string, key *event.Key, place string, anyPeriod bool) {
	if r.counts == nil {
		r.counts = map[string]int{}
	}
	r.counts[kind]++
	r.ofPeriod = r.ofPeriod || !anyPeriod
	if len(r.sample) == sampleSize || r.counts[kind] > sampleOfKind {
		return
	}
	f := finding{Kind: kind, Place: place}
	if key != nil {
		f.RequestID, f.Revision, f.Operation = key.RequestID, key.Revision, key.Operation
	}
	r.sample = append(r.sample, f)
}

// End is how a run ended.
type End struct {
	Checked int64
	// LeftOut says that a part could not be checked, and Empty that there was nothing to check.
	LeftOut, Empty, Failed bool
}

func (r *Run) verdict(end End) ledger.JobVerdict {
	switch {
	case end.Failed:
		return ledger.JobFailed
	case len(r.counts) > 0:
		return ledger.JobFindings
	case end.LeftOut || end.Empty:
		return ledger.JobNotChecked
	}
	return ledger.JobClean
}

// Store records the run, even if ctx has ended. It returns no error if the role or the server may only read.
func (r *Run) Store(ctx context.Context, pool *pgxpool.Pool, schema pg.Schema, end End) error {
	counts := []byte("{}")
	if r.counts != nil {
		counts, _ = json.Marshal(r.counts) // Strings and numbers cannot fail.
	}
	sample, _ := json.Marshal(append([]finding{}, r.sample...))
	job, scope := r.job()
	run := []any{r.Consumer, r.Command, scope, pg.TimeOrNull(r.Since), pg.TimeOrNull(r.Until), time.Since(r.Started).Seconds()}

	var batch pgx.Batch
	batch.Queue(lockRuns, schema.Name())
	if !end.Failed && !end.Empty {
		batch.Queue(schema.SQL(answerRuns), run...)
	}
	batch.Queue(schema.SQL(insertRun), slices.Concat(run,
		[]any{job, string(r.verdict(end)), end.Checked, len(r.counts) > 0, !r.ofPeriod, string(counts), string(sample)})...)
	batch.Queue(schema.SQL(trimRuns), job)
	batch.Queue(schema.SQL(trimJobs), r.Consumer, r.Command, job)
	err := write(context.WithoutCancel(ctx), pool, &batch)
	if code := pg.Code(err); code == "42501" || code == "25006" { // no grant, or read-only
		return nil
	}
	return err
}

// IsFirst reports that the run's job is known to have no run on record.
func (r *Run) IsFirst(ctx context.Context, pool *pgxpool.Pool, schema pg.Schema) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var first bool
	job, _ := r.job()
	err := pool.QueryRow(ctx, schema.SQL(`SELECT NOT EXISTS (SELECT FROM onceward.job_runs WHERE job = $1 AND verdict <> 'retired')`), job).Scan(&first)
	return err == nil && first
}

// job returns the id of the run's job, and its scope as that is stored.
func (r *Run) job() (id string, scope []string) {
	scope = pg.Column(r.Scope, func(term *string) string { return text.Storable(*term, 200) })
	return Hash(append([]string{r.Consumer, r.Command}, scope...)...), scope
}

// Retire forgets a job's runs, and keeps who did that and why. If the job runs again, it starts afresh.
func Retire(ctx context.Context, pool *pgxpool.Pool, schema pg.Schema, id, by, note string) error {
	var batch pgx.Batch
	batch.Queue(lockRuns, schema.Name())
	batch.Queue(schema.SQL(retireJob), id, text.Storable(by, 200), text.Storable(note, 2000))
	return schema.Explain(write(ctx, pool, &batch))
}

func write(ctx context.Context, pool *pgxpool.Pool, batch *pgx.Batch) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error { return tx.SendBatch(ctx, batch).Close() })
}

// Hash stands for texts that are too long to show, or must not be stored.
func Hash(texts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", texts))
	return hex.EncodeToString(sum[:6])
}

// Name is what a person calls the job, such as "verify (strict) of billing".
func Name(j ledger.Job) string {
	if len(j.Scope) == 0 {
		return j.Command + " of " + j.Consumer
	}
	return j.Command + " (" + strings.Join(j.Scope, ", ") + ") of " + j.Consumer
}
