package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/onceward/onceward/internal/command/config"
)

// Level says what a finding means for the exit code.
type Level string

const (
	// Error is something that cannot work.
	Error Level = "error"
	// Failed is a check that a server did not answer.
	Failed Level = "failed"
	// Warning is something that works, and may not be meant.
	Warning Level = "warning"
	// NotChecked is something of which nothing is known.
	NotChecked Level = "not_checked"
)

// Kind says what a finding is about.
type Kind string

const (
	setting   Kind = "setting"
	database  Kind = "database"
	grant     Kind = "grant"
	statement Kind = "statement"
	broker    Kind = "kafka"
	topic     Kind = "topic"
	group     Kind = "group"
	registry  Kind = "schema_registry"
	handler   Kind = "handler"
)

// Finding is one line of a report. Line is 0 for what is not in the file.
type Finding struct {
	Level         Level
	Kind          Kind
	Consumer      string
	Line          int
	Problem, Mend string
}

// Report has the findings, the worst first, and then in the file's order.
type Report struct {
	// File is "" if there is none.
	File     string
	Findings []Finding
}

// Count returns how many findings have a level.
func (r *Report) Count(level Level) (n int) {
	for _, f := range r.Findings {
		if f.Level == level {
			n++
		}
	}
	return n
}

func (r *Report) sort() {
	order := []Level{Error, Failed, Warning, NotChecked}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(slices.Index(order, a.Level)-slices.Index(order, b.Level), a.Line-b.Line)
	})
}

// subject is what the next findings are about.
type subject struct {
	report   *Report
	kind     Kind
	consumer string
	at       config.Place
}

func (s subject) add(level Level, mend, format string, args ...any) {
	f := Finding{level, s.kind, s.consumer, s.at.Line, fmt.Sprintf(format, args...), mend}
	if !slices.Contains(s.report.Findings, f) {
		s.report.Findings = append(s.report.Findings, f)
	}
}

const (
	mendSetting = "correct the setting; docs/configuration.md lists them all"
	mendAbove   = "mend what is reported above, and check again"
	mendOffline = "check again without --offline"
	mendServer  = "check again when the server answers"
)
