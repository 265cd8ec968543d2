package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/trial"
)

// verdict says whether a run went as it should: clean or, if it was sabotaged, caught.
type verdict struct {
	OK       bool   `json:"ok"`
	Sabotage string `json:"sabotage,omitempty"`
	*trial.Result
	headline string
}

// controls says, for each list of faults, whether the run without a sabotage was clean.
type controls map[string]bool

func (clean controls) judge(o trial.Options, result *trial.Result) verdict {
	s, faults := o.Sabotage, strings.Join(o.Kinds, ",")
	v := verdict{Sabotage: s.Name, Result: result}
	caught := slices.ContainsFunc(s.Shows, func(harm check.Violation) bool { return result.Violations[harm] > 0 })
	switch {
	case s.Name == "" && result.Passed():
		v.OK, v.headline, clean[faults] = true, "PASSED", true
	case s.Name == "":
		v.headline = "FAILED"
	case !clean[faults]:
		v.headline = fmt.Sprintf("UNPROVEN %s, since the same run failed without it", s.Name)
	case caught:
		v.OK, v.headline = true, fmt.Sprintf("CAUGHT %s, as %s", s.Name, counts(result.Violations, s.Shows))
	default:
		v.headline = fmt.Sprintf("MISSED %s, with %s", s.Name, counts(result.Violations, s.Shows))
	}
	return v
}

func (v verdict) print(w io.Writer, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(w).Encode(v)
	}
	var text strings.Builder
	line := func(label, format string, args ...any) {
		fmt.Fprintf(&text, "  %-11s %s\n", label, fmt.Sprintf(format, args...))
	}
	fmt.Fprintf(&text, "%s (seed %d, %d s)\n", v.headline, v.Seed, v.Seconds)
	line("events", "%s; %d commits had to be looked up", tally(v.Events), v.UnknownCommits)
	line("faults", "%s", tally(v.Faults))
	line("records", "%d", v.Records)
	line("deliveries", "%s; %d by the first release", tally(v.Dispositions), v.ByRelease)
	line("outcomes", "%s; %d pruned, and %d forgotten", tally(v.Outcomes), v.Pruned, v.ForgottenKeys)
	line("effects", "%d, of which %d outside, %d after another of their record key; %d late results kept as evidence", v.Effects, v.OutsideEffects, v.InLine, v.LateResults)
	line("", "%d of a later run, %d calls that a restore forgot, and %d writes that a shard forgot", v.Reruns, v.ForgottenCalls, v.PartedEffects)
	line("reviews", "%d of entries (%d needless); unknown outcomes settled, %s", v.Escalated, v.Needless, tally(v.Resolutions))
	line("decisions", "%s", tally(v.Replies))
	line("accepted", "%s", tally(v.Choices))
	line("audit", "%d reports of status, verify and compare", v.Claims)
	line("waiting", "%d for a person, and %d behind those", v.InReview, v.BehindReview)
	line("violations", "%s", counts(v.Violations, check.Violations))
	for _, example := range v.Examples {
		line("example", "%s", example)
	}
	const shown = 5
	for _, trouble := range v.Trouble[:min(len(v.Trouble), shown)] {
		line("trouble", "%s", trouble)
	}
	if len(v.Trouble) > shown {
		line("trouble", "and %d more", len(v.Trouble)-shown)
	}
	if v.Dir != "" {
		line("logs", "%s", v.Dir)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// tally gives the total, and then its parts.
func tally[Name ~string](of map[Name]int) string {
	total := 0
	for _, n := range of {
		total += n
	}
	return fmt.Sprintf("%d: %s", total, counts(of, slices.Sorted(maps.Keys(of))))
}

func counts[Name ~string](of map[Name]int, order []Name) string {
	parts := make([]string, len(order))
	for i, name := range order {
		parts[i] = fmt.Sprintf("%d %s", of[name], name)
	}
	return strings.Join(parts, ", ")
}
