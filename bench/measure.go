package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/onceward/onceward/bench/internal/report"
)

// slowSideSeconds is how much work a slow side is given in each round.
const slowSideSeconds = 2.5

// record is what a side has found so far.
type record struct {
	// events is the size that each trial is given, and done is that which the last one chose.
	events, done int
	samples      map[string][]float64
	err          error
}

// records holds a group's sides.
type records map[*side]*record

func measure(ctx context.Context, o options) (report.Results, error) {
	results := report.Results{Began: time.Now().UTC(), Rounds: o.rounds, Scale: o.scale, Sweep: o.sweep}
	err := withRig(ctx, o, func(s *scope) {
		s.describe("Machine", machine())
		s.describe("Events", workloadSettings)
		for _, group := range o.groups() {
			rows := slices.DeleteFunc(slices.Clone(group), func(r row) bool { return !o.wants(r) })
			if len(rows) == 0 {
				continue
			}
			found, began := records{}, time.Now()
			failed := within(s.ctx, s.rig, func(group *scope) { found.interleave(group, sidesOf(rows)) })
			s.must(s.ctx.Err())
			log.Printf("the group of %s took %.0f s", rows[0].name, time.Since(began).Seconds())
			for _, r := range rows {
				results.Rows = append(results.Rows, found.judge(r, failed))
			}
		}
		results.Settings, results.Caveats = s.settings, append(o.caveats(), s.shortfalls...)
	})
	if !o.sweep {
		arrange(results.Rows)
	}
	results.Seconds = time.Since(results.Began).Seconds()
	return results, err
}

func withRig(ctx context.Context, o options, body func(*scope)) error {
	return within(ctx, &rig{options: o}, func(s *scope) {
		dir, err := os.MkdirTemp("", "onceward-bench-")
		s.must(err)
		s.cleanup(func() { _ = os.RemoveAll(dir) })
		s.run, s.dir = s, dir
		s.postgres()
		body(s)
	})
}

// sidesOf lists each side that the rows need, once.
func sidesOf(rows []row) (sides []*side) {
	for _, r := range rows {
		for _, s := range []*side{r.ours.side.after, r.ours.side, r.beside.side} {
			if s != nil && !slices.Contains(sides, s) {
				sides = append(sides, s)
			}
		}
	}
	return sides
}

// interleave warms up each side, and then runs them all in turn, once in each round.
func (found records) interleave(group *scope, sides []*side) {
	for _, s := range sides {
		r := &record{events: group.scaled(s.events), samples: map[string][]float64{}}
		found[s] = r
		switch {
		case s.slow:
			rate := found.try(group, s, "warm-up", max(r.events, s.events/10))[perSecond]
			r.events = max(group.scaled(int(rate*slowSideSeconds)), s.events/10)
		case !s.cold && !group.quick:
			found.try(group, s, "warm-up", group.scaled(s.events/10))
		}
	}
	for round := range group.rounds {
		if group.sweep && round > 0 {
			slices.Reverse(sides) // the servers keep getting faster, which would favour the last settings
		}
		for _, s := range sides {
			if s.once && round > 0 {
				continue
			}
			r := found[s]
			for name, value := range found.try(group, s, fmt.Sprint("round ", round+1), r.events) {
				r.samples[name] = append(r.samples[name], value)
			}
		}
	}
}

// try makes one trial, unless the side has already failed.
func (found records) try(group *scope, s *side, when string, events int) (got figures) {
	group.must(group.ctx.Err())
	r, prior := found[s], cmp.Or(found[s.after], &record{})
	if r.err = cmp.Or(r.err, prior.err); r.err != nil {
		return nil
	}
	began := time.Now()
	t := &trial{group: group, name: s.name, events: events, priorRate: report.Quantile(prior.samples[perSecond], 0.5)}
	err := within(group.ctx, group.rig, func(own *scope) {
		t.scope, own.far = own, s.far
		got = s.run(t)
	})
	if err != nil {
		r.err = fmt.Errorf("%s: %w", s.name, err)
		log.Printf("%-8s %v", when, r.err)
		return nil
	}
	log.Printf("%-8s %-24s %7d events %5.1f s  %s", when, s.name, t.events, time.Since(began).Seconds(), got)
	r.done = t.events
	return got
}

func (found records) judge(r row, failed error) report.Row {
	series := func(p probe, label string) report.Series {
		record := found[p.side]
		if record == nil {
			return report.Series{}
		}
		failed = cmp.Or(failed, record.err)
		return report.Series{Label: label, Events: record.done, Samples: record.samples[p.figure]}
	}
	judged := report.Row{
		Name: r.name, Measure: r.measure, Unit: r.unit.name, LessIsBetter: r.unit.lessIsBetter, AsShare: r.asShare,
		Ours: series(r.ours, "Onceward"), Beside: series(r.beside, r.label), Reach: r.reach, Aim: r.aim,
	}
	if failed != nil {
		judged.Error, judged.Ours.Samples, judged.Beside.Samples = failed.Error(), nil, nil
	}
	return judged.Judged()
}
