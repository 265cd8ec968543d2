package main

import (
	"context"
	"maps"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward/bench/internal/report"
)

// side is one way of doing some work.
type side struct {
	name string
	// events is the size of a trial at full scale.
	events int
	// slow makes events the size of the warm-up only. Its rate then sets the size of the trials.
	slow bool
	// cold leaves out the warm-up, which is otherwise a trial of a tenth the size.
	cold bool
	// once is for a count or a size, which one round gives as well as many.
	once bool
	// far puts its database at a distance.
	far bool
	// after is a side whose rate this one needs.
	after *side
	run   func(*trial) figures
}

// figures is what a trial found.
type figures map[string]float64

func (f figures) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		parts = append(parts, report.Number(f[name])+" "+name)
	}
	return strings.Join(parts, ", ")
}

// The figure that most sides report.
const perSecond = "per second"

// trial is one run of one side.
type trial struct {
	*scope
	// group outlasts the rounds, for what is too slow to set up in each.
	group  *scope
	name   string
	events int
	// priorRate is the median rate so far of the side that this one comes after.
	priorRate float64
}

// rate times work on the trial's events.
func (t *trial) rate(work func()) figures {
	defer t.watchStatements()()
	runtime.GC()
	began := time.Now()
	pprof.Do(t.ctx, pprof.Labels("timed", t.name), func(context.Context) { work() })
	return figures{perSecond: float64(t.events) / time.Since(began).Seconds()}
}
