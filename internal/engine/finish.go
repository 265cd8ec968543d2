package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/retry"
)

// This file has how the in-transaction executor runs a consumer's Finish.

// performSingles does the tasks that can be in no set, and returns the others. Those run Finish, or are checked by a lookup.
func (x *inTransaction) performSingles(ctx context.Context, r *round, tasks []task) ([]task, error) {
	single := func(t task) bool { return t.job.finishing || t.job.entry.RestsOnLookup() }
	for i := range tasks {
		if !single(tasks[i]) {
			continue
		}
		if err := x.perform(ctx, r, tasks[i:i+1]); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(tasks, single), nil
}

func (x *inTransaction) callFinish(ctx context.Context, tx pgx.Tx, t task) error {
	e := t.job.entry
	ended := Ended{Work: t.work, Outcome: e.Finish.Outcome, Destination: e.Destination, Reason: e.Finish.Reason}
	if e.Progress != nil {
		ended.Results = e.Progress.Results()
	}
	err := x.settings.Finish(ctx, tx, ended)
	if retry.Classify(err).Rejected {
		return retry.Persistent(fmt.Errorf("it cannot reject work whose outcome is decided: %s", err.Error()))
	}
	return err
}

// awaitsFinish reports that the latest round decided the outcome of the job's entry, or found it decided.
func (j *job) awaitsFinish() bool { return j.entry != nil && j.entry.State == entry.Finishing }

// followUp runs Finish for the work that a batch has rejected, and then the entries of the batch that
// waited behind it. So a caller learns the outcome, as it would without a Finish. Whatever is left
// falls due, and the loop of parked entries reports what goes wrong with it.
func (x *inTransaction) followUp(ctx context.Context, delivered []*job) {
	for x.settings.Finish != nil && slices.ContainsFunc(delivered, (*job).awaitsFinish) {
		// An entry that has failed waits for its time, and one that did not move waits for another.
		delivered = slices.DeleteFunc(slices.Clone(delivered), func(j *job) bool {
			return j.entry == nil || j.trouble != nil || j.entry.State != entry.Finishing && j.entry.State != entry.Pending
		})
		jobs := pg.Column(delivered, func(j **job) *job { return &job{key: (*j).key, line: (*j).line} })
		if _, err := x.dueBatch(false).run(ctx, jobs); err != nil || !slices.ContainsFunc(jobs, func(j *job) bool { return j.ran }) {
			return
		}
		for i, j := range delivered {
			j.entry, j.trouble = jobs[i].entry, jobs[i].trouble
			if j.entry != nil {
				j.result = entry.ResultOf(j.result.Disposition, j.result.EventID, j.entry)
			}
		}
	}
}
