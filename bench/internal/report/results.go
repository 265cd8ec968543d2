// Package report holds a run's results, judges them, and shows them as text, Markdown or a chart.
package report

import (
	"slices"
	"time"
)

// Results is all that a run found. It is what --json prints.
type Results struct {
	Began   time.Time `json:"began"`
	Seconds float64   `json:"seconds"`
	Rounds  int       `json:"rounds"`
	Scale   float64   `json:"scale"`
	// Sweep says that the rows are of peers, each with other settings than the benchmark gives it.
	Sweep bool `json:"sweep,omitempty"`
	// Caveats say how this run fell short of a full one.
	Caveats  []string  `json:"caveats,omitempty"`
	Settings []Setting `json:"settings"`
	Rows     []Row     `json:"rows"`
}

// Setting describes the machine, a server or a side.
type Setting struct {
	Of   string `json:"of"`
	Text string `json:"text"`
}

// Row is one figure of Onceward's, and what it is compared with.
type Row struct {
	Name    string `json:"name"`
	Measure string `json:"measure"`
	Unit    string `json:"unit"`
	// Table is the heading that the row is shown under. The first table has none.
	Table string `json:"table,omitempty"`
	// LessIsBetter holds for times and sizes.
	LessIsBetter bool `json:"less_is_better,omitempty"`
	// AsShare shows ratios as percentages.
	AsShare bool    `json:"as_share,omitempty"`
	Ours    Series  `json:"ours"`
	Beside  Series  `json:"beside,omitzero"`
	Ratio   float64 `json:"ratio,omitempty"`
	Reach   Target  `json:"reach,omitzero"`
	Aim     Target  `json:"aim,omitzero"`
	// Error says why the row has no figures, such as an event that was lost.
	Error string `json:"error,omitempty"`
}

// Series is one side's figure in each round.
type Series struct {
	Label string `json:"label"`
	// Events is the size of each round.
	Events  int       `json:"events"`
	Samples []float64 `json:"samples"`
	Median  float64   `json:"median"`
	// Spread is the highest sample less the lowest, as a share of the median.
	Spread float64 `json:"spread"`
}

// Target is a bound on the ratio, on Onceward's own figure, or on both.
type Target struct {
	Ratio float64 `json:"ratio,omitempty"`
	Under float64 `json:"under,omitempty"`
	// AtMost differs from Under in that the figure may equal it.
	AtMost float64 `json:"at_most,omitempty"`
	Met    bool    `json:"met"`
}

func (t Target) isSet() bool { return t.Ratio > 0 || t.Under > 0 || t.AtMost > 0 }

// Judged returns the row with all that follows from its samples.
func (r Row) Judged() Row {
	r.Ours.summarize()
	r.Beside.summarize()
	if r.Beside.Median > 0 {
		r.Ratio = r.Ours.Median / r.Beside.Median
	}
	r.Reach.Met, r.Aim.Met = r.meets(r.Reach), r.meets(r.Aim)
	return r
}

func (r Row) meets(t Target) bool {
	switch {
	case !t.isSet() || r.Error != "" || t.Under > 0 && r.Ours.Median >= t.Under || t.AtMost > 0 && r.Ours.Median > t.AtMost:
		return false
	case t.Ratio == 0:
		return true
	case r.LessIsBetter:
		return r.Ratio > 0 && r.Ratio <= t.Ratio
	}
	return r.Ratio >= t.Ratio
}

func (s *Series) summarize() {
	if s.Median = Quantile(s.Samples, 0.5); s.Median > 0 {
		s.Spread = (slices.Max(s.Samples) - slices.Min(s.Samples)) / s.Median
	}
}

// Quantile interpolates between the two nearest samples. It is 0 if there are none.
func Quantile(samples []float64, q float64) float64 {
	if len(samples) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(samples))
	at := q * float64(len(sorted)-1)
	below := int(at)
	above := min(below+1, len(sorted)-1)
	return sorted[below] + (at-float64(below))*(sorted[above]-sorted[below])
}
