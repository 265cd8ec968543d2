package engine

import (
	"context"
	"time"

	"github.com/onceward/onceward/internal/engine/gate"
	"github.com/onceward/onceward/internal/entry"
)

// breakersEvery spaces the looks at what waits behind a breaker that is not closed.
const breakersEvery = time.Second

// breaker is what a worker last reported of one step's dependency.
type breaker struct {
	tripped bool
	looked  time.Time
}

// watchBreakers logs each change, and keeps the metric at 1 only while entries are held back. A
// breaker closes only on a call, so one that nothing needs any more would otherwise stay open for ever.
func (w *workerLoop) watchBreakers(ctx context.Context) error {
	for i := range w.plan.Steps {
		step, last := &w.plan.Steps[i], &w.breakers[i]
		lanes, probing := w.lanesBehindBreakers(step)
		tripped, holding := len(lanes) > 0, probing
		switch {
		case tripped && !last.tripped:
			holding = true
			w.log.WarnContext(ctx, "the destination keeps failing; entries wait, and spend no attempts", "step", step.Name,
				"error", w.code[step.Name].Gate.Fault())
		case !tripped && last.tripped:
			w.log.InfoContext(ctx, "the destination works again", "step", step.Name)
		case time.Since(last.looked) < breakersEvery:
			continue
		}
		*last = breaker{tripped, time.Now()}
		if tripped && !holding {
			var err error
			if holding, err = w.store.AnyWaiting(ctx, lanes); err != nil {
				return err
			}
		}
		w.metrics.BreakerOpen.WithLabelValues(w.store.Consumer, step.Name).Set(map[bool]float64{true: 1}[holding])
	}
	return nil
}

// lanesBehindBreakers returns the step's lanes whose breaker is not closed, and whether a probe is under way.
func (w *workerLoop) lanesBehindBreakers(step *entry.Step) (lanes []string, probing bool) {
	for _, a := range actions {
		if state := w.code[step.Name].Gate.State(a); state != gate.Closed {
			lanes, probing = append(lanes, w.plan.Lanes(a, step)...), probing || state == gate.Probing
		}
	}
	return lanes, probing
}
