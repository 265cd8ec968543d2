package trial

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/chaos/internal/fault"
	"github.com/onceward/onceward/chaos/internal/operator"
	"github.com/onceward/onceward/chaos/internal/writer"
	"github.com/onceward/onceward/internal/base/loop"
)

const (
	// faultInterval is the mean time between faults, on a machine that keeps up.
	faultInterval = 1750 * time.Millisecond
	// maxLead is how many seconds' events the writers may get ahead, so that the faults meet the consumers' work too.
	maxLead = 10
	// maxDue is how many calls may wait, since a restore puts each in doubt.
	maxDue = 500
	// lastTraffic is how long the writers go on for a fault that can end without them.
	lastTraffic = 8 * time.Second
	// slowFault is worth a line in the log, since the run waits for it.
	slowFault = 20 * time.Second
	unaimed   = "-unaimed"
)

func (t *trial) hireWriters() *writer.Team {
	return &writer.Team{
		URL: t.WritersURL, Seed: t.Seed, Events: t.Events,
		Rate: float64(t.Events) / (float64(t.Faults+1) * faultInterval.Seconds()),
	}
}

// storm runs the writers, the faults and the operators' errands.
func (t *trial) storm(ctx context.Context, team *writer.Team) error {
	tasks := []task{func(ctx context.Context) error { return t.restrain(ctx, team) }}
	for _, errand := range operator.Errands {
		tasks = append(tasks, func(ctx context.Context) error { return t.Desk.Run(ctx, errand) })
	}
	defer t.repeat(ctx, taskInterval, tasks...)()
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error { return team.Run(ctx) })
	both.Go(func() error {
		defer team.Stop.Store(true)
		return t.strikeAll(ctx, team)
	})
	err := both.Wait()
	t.result.UnknownCommits = team.Resolved.Load()
	return err
}

// strikeAll spreads the faults evenly over the events, and returns when both are done.
func (t *trial) strikeAll(ctx context.Context, team *writer.Team) error {
	var (
		strikes, aiming sync.WaitGroup
		mu              sync.Mutex
		plan            = fault.Plan(t.Seed, t.Faults, t.Kinds)
		missed          []string
	)
	for i := 0; t.pace(ctx, team, int64(t.Events)*int64(i+1)/int64(t.Faults+1)) && i < len(plan); i++ {
		f := plan[i]
		t.Log.InfoContext(ctx, "fault", "number", i+1, "kind", f.Kind, "victim", f.Victim, "events", team.Committed.Load())
		group := &strikes
		if f.NeedsTraffic() {
			group = &aiming
		}
		group.Go(func() {
			began := time.Now()
			err := f.Strike(ctx, t.Target)
			if took := time.Since(began); took > slowFault {
				t.Log.InfoContext(ctx, "a fault was slow to end", "number", i+1, "kind", f.Kind, "took", took.Round(time.Second))
			}
			mu.Lock()
			defer mu.Unlock()
			switch {
			case err == nil:
				t.result.Faults[f.Kind]++
			case errors.Is(err, fault.ErrUnaimed):
				t.result.Faults[f.Kind+unaimed]++
			default:
				missed = append(missed, fmt.Sprintf("fault %d, %s, did not happen in full: %v", i+1, f.Kind, err))
			}
		})
	}
	// The faults that still wait for their moment need traffic.
	aiming.Wait()
	t.awaitErrands(ctx)
	// On a busy machine, writing on would starve a broker that is starting, and pile up work for healing.
	defer time.AfterFunc(lastTraffic, func() { team.Stop.Store(true) }).Stop()
	strikes.Wait()
	for _, kind := range t.Kinds {
		if t.result.Faults[kind] == 0 && t.result.Faults[kind+unaimed] >= 5 {
			missed = append(missed, kind+" never found its moment")
		}
	}
	t.result.Trouble = append(t.result.Trouble, missed...)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// Writers would wait for ever on a database that did not come back.
	t.DB.Reset()
	return t.DB.Ping(ctx)
}

// restrain holds the writers while they are too far ahead, or a fault waits for the operators.
func (t *trial) restrain(ctx context.Context, team *writer.Team) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	left, err := t.backlog(ctx)
	if err == nil {
		team.Hold.Store(float64(left.Unsent+left.Unread) > maxLead*team.Rate || left.Due > maxDue || t.Desk.Overdue())
	}
	return err
}

// pace waits until the writers have committed so many events. It reports false if they have stopped making progress.
func (t *trial) pace(ctx context.Context, team *writer.Team, events int64) bool {
	var watch stallWatch[int64]
	for team.Committed.Load() < events {
		if watch.still(team.Committed.Load()) > t.Patience {
			t.result.Trouble = append(t.result.Trouble, fmt.Sprintf("the writers were held up for %v, so the run was cut short", t.Patience))
			return false
		}
		if !loop.Sleep(ctx, 20*time.Millisecond) {
			return false
		}
	}
	return true
}
