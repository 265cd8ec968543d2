package audit

import (
	"fmt"
	"strings"

	"github.com/onceward/onceward/chaos/internal/check"
)

const unsent = "events in the outbox"

// finding words what a command says and what is true in the same way.
func finding(stream, kind, about string) string {
	return strings.TrimSpace(fmt.Sprintf("%s: %s %s", stream, kind, about))
}

// counted returns a finding for each count above zero.
func counted(stream, kind string, counts map[string]int) (findings []string) {
	for name, n := range counts {
		if n > 0 && name != "RECORDED" {
			findings = append(findings, finding(stream, kind, fmt.Sprint(n, " ", name)))
		}
	}
	return findings
}

// waiting returns the stream's open reviews and unfinished entries.
func waiting(s check.Stream) []string {
	reviews, entries := map[string]int{}, map[string]int{}
	for _, r := range s.Reviews {
		if r.Resolution == "" {
			reviews[r.Kind]++
		}
	}
	for _, e := range s.Entries {
		entries[e.State]++
	}
	return append(counted(s.Name, "reviews", reviews), counted(s.Name, "entries", entries)...)
}

// undecided returns the writes that may have landed after their compensation, and that nobody has looked into.
func undecided(s check.Stream) (findings []string) {
	for _, r := range s.Reviews {
		if r.Kind == "late" && r.Resolution == "" {
			findings = append(findings, finding(s.Name, "undecided", r.Text()))
		}
	}
	return findings
}

// successes returns the event that each successful entry is from.
func successes(s check.Stream) map[check.Key]string {
	events := map[check.Key]string{}
	for _, e := range s.Entries {
		if e.Outcome == "SUCCEEDED" {
			events[e.Key] = e.EventID
		}
	}
	return events
}

// recorded returns the effects that stand, and that their entries account for.
func recorded(s check.Stream) (effects []check.Effect) {
	events := successes(s)
	for _, e := range s.Effects {
		if e.Stands() && events[e.Key] == e.EventID {
			effects = append(effects, e)
		}
	}
	return effects
}

// unmatched returns the charges that are still in doubt, or that a lost history made from another of the key's events.
func unmatched(s check.Stream) (findings []string) {
	events, cents := successes(s), map[string]int64{}
	for _, w := range s.Writes {
		cents[w.EventID] = w.Cents
	}
	for _, e := range s.Effects {
		if eventID, succeeded := events[e.Key]; !succeeded {
			findings = append(findings, finding(s.Name, "unrecorded", e.Text()))
		} else if cents[eventID] != e.Cents {
			findings = append(findings, finding(s.Name, "differs", e.Text()))
		}
	}
	return findings
}
