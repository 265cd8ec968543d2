package compare

import (
	"slices"
	"strconv"
	"time"

	"github.com/onceward/onceward/internal/jobs"
)

// beginRun names the job. Whatever chooses the entries and rows makes it another job, and is stored only as
// a hash, since a query or a condition may quote a payload. Each value that must agree is a term of its own.
func beginRun(cfg Config) *jobs.Run {
	chosen := cfg.Match
	if cfg.Query != "" || cfg.Step != "" || cfg.Latest || len(cfg.Operations)+len(cfg.Layout.Where) > 0 {
		chosen += " #" + jobs.Hash(cfg.Query, cfg.Step, strconv.FormatBool(cfg.Latest), jobs.Hash(sorted(cfg.Operations)...), jobs.Hash(sorted(cfg.Layout.Where)...))
	}
	scope := []string{"match " + chosen}
	if cfg.Amount != "" {
		scope = append(scope, "amount")
	}
	if cfg.Currency != "" {
		scope = append(scope, "currency")
	}
	for _, field := range sorted(cfg.Fields) {
		scope = append(scope, "field "+field)
	}
	return &jobs.Run{Consumer: cfg.Consumer, Command: "compare", Scope: scope, Since: cfg.Since, Until: cfg.Until, Started: time.Now()}
}

func sorted(texts []string) []string { return slices.Sorted(slices.Values(texts)) }

// noting adds each finding to the run before it is reported. The value matched on may be a payload's, and is left out.
// What was not checked is no finding of the job's, since no mend would ever answer it.
func noting(run *jobs.Run, hasLines bool, report func(Finding) error) func(Finding) error {
	return func(f Finding) error {
		if f.Kind.NeedsPerson() && f.Kind != NotChecked {
			place := ""
			if hasLines && f.Line > 0 {
				place = "line " + strconv.Itoa(f.Line)
			}
			run.Found(string(f.Kind), f.Key, place, false)
		}
		if report == nil {
			return nil
		}
		return report(f)
	}
}

func endOf(s Summary, err error) jobs.End {
	unchecked := s.Counts[NotChecked]
	return jobs.End{
		Checked: int64(s.Rows - s.LeftOut - s.NotRows), LeftOut: s.Unknown+unchecked > 0, Failed: err != nil,
		// A run that could check nothing, as with a misspelt field, must not answer an earlier one's findings.
		Empty: s.Empty() || unchecked > 0 && unchecked == s.Findings() && s.Matched == 0,
	}
}
