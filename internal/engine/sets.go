package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/onceward/onceward/internal/base/pipeline"
	"github.com/onceward/onceward/internal/entry"
)

// This file has how jobs become the sets of a set handler, and how a set that failed is divided.

const (
	// A transaction can end only after a series of waves, so that is at most this long.
	maxWaves = 32
	// A round that is still calling a set handler after this long is given up.
	wavesBudget = 4 * txBudget
	// A set that fails is tried again in this many parts.
	setParts = 4
	// Where one entry fails, others may, and each failure wastes the work before it in its set.
	setAfterFailure = 32
)

func (x *inTransaction) usesSets(r *round) bool { return x.hasSets && !r.noSets }

// fitting returns the first jobs, as many as should fit a transaction's time. Sets cannot end early.
func (x *inTransaction) fitting(r *round, jobs []*job) []*job {
	pace := x.pace.now()
	if !pace.known && r.background {
		return jobs[:1]
	}
	if r.contended {
		// The pace leaves out the waits for locks.
		jobs = jobs[:min(len(jobs), setAfterFailure)]
	}
	return jobs[:min(len(jobs), max(1, int(txBudget/max(pace.latest, time.Microsecond))))]
}

// wavesOf sorts the first of the jobs into waves. No job bears on another in its wave, and each
// comes after those that bear on it, so the ledger ends as if they were done one by one.
func wavesOf(jobs []*job) (waves [][]*job) {
	// A record may be in the same wave as an earlier one with its Kafka key, and not in an earlier wave.
	depths, floors := make(map[string]int, len(jobs)), map[string]int{}
	for _, j := range jobs {
		request, line, kafkaKey := j.key.RequestID, j.line, j.kafkaKey()
		depth := max(depths[request], depths[line], floors[string(kafkaKey)])
		if depth == maxWaves {
			break
		}
		if depth == len(waves) {
			waves = append(waves, nil)
		}
		waves[depth] = append(waves[depth], j)
		for _, queue := range [...]string{request, line} {
			if queue != "" {
				depths[queue] = depth + 1
			}
		}
		if depth > 0 && len(kafkaKey) > 0 {
			floors[string(kafkaKey)] = depth
		}
	}
	return waves
}

// performSerially gives a serial handler all the deliveries in one set. Each is concluded as a success
// before the next is classified, so any failure spoils the round, and the next one uses waves.
func (x *inTransaction) performSerially(ctx context.Context, r *round, jobs []*job) error {
	var tasks []task
	for i, j := range jobs {
		one, _, err := x.gather(ctx, r, jobs[i:i+1])
		if err != nil {
			return err
		}
		if len(one) > 0 {
			x.conclude(r, j, entry.Attempt{})
			tasks = append(tasks, one[0])
		}
	}
	if len(tasks) == 0 {
		return nil
	}
	h, err := x.callHandler(ctx, r, tasks)
	switch {
	case err != nil:
		return err
	case h.err != nil || h.blocked != nil:
		return errRestartTx
	}
	x.handling.calls.Count(len(tasks), h.took/time.Duration(len(tasks)), nil)
	for i, t := range tasks {
		r.tx.SetDestination(t.job.entry, h.destinations[i])
	}
	for _, j := range jobs {
		if e := r.tx.Entry(j.key); e != nil && j.result.Outcome == entry.Succeeded {
			j.result.Destination = e.Destination
		}
	}
	return nil
}

// culpritIn returns the index of the task at which a call failed, or -1 if that is not known.
func culpritIn(tasks []task, err error) int {
	if len(tasks) == 1 {
		return 0
	}
	failure, named := errors.AsType[pipeline.Failure](err)
	return slices.IndexFunc(tasks, func(t task) bool { return named && t.job.key == failure.Key })
}

// partsOf divides a set that failed. Its culprit runs again alone, since only that shows whose failure it was.
func partsOf(tasks []task, err error) [][]task {
	size := (len(tasks) + setParts - 1) / setParts
	i := culpritIn(tasks, err)
	if i < 0 {
		return slices.Collect(slices.Chunk(tasks, size))
	}
	if len(tasks) > setAfterFailure {
		size = setAfterFailure
	} else if i > 0 {
		size = len(tasks)
	}
	return slices.AppendSeq([][]task{tasks[:i], tasks[i : i+1]}, slices.Chunk(tasks[i+1:], size))
}
