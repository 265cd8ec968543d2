package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/onceward/onceward/bench/internal/report"
)

// headline is the first table: what a user meets first, in order of importance.
var headline = []string{
	"latency-p50", "latency-p99", "quiet", "round-trips", "slow-handler", "river", "river-wide", "driver-end-to-end",
	"inbox-pipelined", "inbox-batched", "consume-drain", "revisions", "revisions-trips", "failing-pipelined", "idle-50",
	"large-unkept", "disk", "disk-unkept", "relay-debezium",
}

// arrange puts each row in its table. They are measured in another order, so that they can share trials.
func arrange(rows []report.Row) {
	const far, other = "With 2 ms to the database", "Other cases"
	places := map[string]int{}
	for i, r := range rows {
		places[r.Name] = slices.Index(headline, r.Name)
		switch {
		case strings.HasSuffix(r.Name, "-2ms"):
			rows[i].Table, places[r.Name] = far, len(headline)
		case places[r.Name] < 0:
			rows[i].Table, places[r.Name] = other, len(headline)+1
		}
	}
	slices.SortStableFunc(rows, func(a, b report.Row) int { return cmp.Compare(places[a.Name], places[b.Name]) })
}
