package report

import (
	"encoding/xml"
	"strings"
	"testing"
)

func TestTargetsAreJudgedByMedians(t *testing.T) {
	for name, c := range map[string]struct {
		lessIsBetter bool
		target       Target
		met          bool
	}{
		"a rate at its target":      {false, Target{Ratio: 2}, true},
		"a rate below it":           {false, Target{Ratio: 2.1}, false},
		"a time within its target":  {true, Target{Ratio: 3}, true},
		"a time past it":            {true, Target{Ratio: 1}, false},
		"a size under a limit":      {true, Target{Under: 21}, true},
		"a count at its bound":      {true, Target{AtMost: 20}, true},
		"a count past it":           {true, Target{AtMost: 19.5}, false},
		"a good ratio over a limit": {true, Target{Ratio: 3, Under: 20}, false},
	} {
		row := Row{
			Ours: Series{Samples: []float64{900, 19, 20}}, Beside: Series{Samples: []float64{9, 11}},
			LessIsBetter: c.lessIsBetter, Reach: c.target,
		}.Judged()
		if row.Ratio != 2 || row.Reach.Met != c.met {
			t.Errorf("%s: got %+v", name, row)
		}
	}
}

func TestEveryFormShowsTheRatioAndOnlyTheTerminalShowsTargets(t *testing.T) {
	results := Results{Rows: []Row{Row{
		Measure: "Sorting <b> & more", Unit: "events/s", Reach: Target{Ratio: 15},
		Ours: Series{Samples: []float64{12_500}}, Beside: Series{Samples: []float64{1000}},
	}.Judged()}}
	for shown, judged := range map[string]bool{results.Text(): true, results.Markdown(): false, results.Chart(): false} {
		if !strings.Contains(shown, "12.5×") || strings.Contains(shown, "missed") != judged {
			t.Errorf("got %s", shown)
		}
	}
	if err := xml.Unmarshal([]byte(results.Chart()), new(struct{})); err != nil {
		t.Error(err)
	}
}

func TestEachTableHasItsHeadingAndOnlyTheFirstIsDrawn(t *testing.T) {
	results := Results{Rows: []Row{{Measure: "First", Ratio: 2}, {Measure: "Second", Table: "Others", Ratio: 3}, {Measure: "Third", Table: "Others", Ratio: 4}}}
	first, others, _ := strings.Cut(results.Markdown(), "\n\n## Others\n\n| Measure |")
	if !strings.Contains(first, "First") || !strings.Contains(others, "Second") || strings.Contains(others, "| Measure |") {
		t.Errorf("got %s", results.Markdown())
	}
	if chart := results.Chart(); !strings.Contains(chart, "First") || strings.Contains(chart, "Second") {
		t.Errorf("got %s", chart)
	}
}
