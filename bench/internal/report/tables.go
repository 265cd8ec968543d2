package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Text returns the settings and the table, for a terminal.
func (r Results) Text() string {
	var out strings.Builder
	for _, s := range r.Settings {
		fmt.Fprintf(&out, "%s: %s\n", s.Of, s.Text)
	}
	out.WriteString("\n")
	columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(columns, "ROW\tONCEWARD\tBESIDE\tITS FIGURE\tRATIO\tREACH\tAIM FOR")
	for _, row := range r.Rows {
		_, _ = fmt.Fprintln(columns, row.Name+"\t"+strings.Join(append(row.cells(), row.verdict(row.Reach), row.verdict(row.Aim)), "\t"))
	}
	_ = columns.Flush() // a Builder does not fail
	return out.String() + r.footnotes()
}

// Markdown returns the table and the settings, for a page. A reader has no use for our targets, so it leaves them out.
func (r Results) Markdown() string {
	var out strings.Builder
	for i, row := range r.Rows {
		if i == 0 || row.Table != r.Rows[i-1].Table {
			if row.Table != "" {
				fmt.Fprintf(&out, "\n## %s\n\n", row.Table)
			}
			out.WriteString("| Measure | Onceward | Beside | Its figure | Ratio |\n|---|--:|---|--:|--:|\n")
		}
		fmt.Fprintf(&out, "| %s | %s |\n", row.Measure, strings.Join(row.cells(), " | "))
	}
	out.WriteString(r.footnotes() + "\n| Part | Settings |\n|---|---|\n")
	for _, s := range r.Settings {
		fmt.Fprintf(&out, "| %s | %s |\n", s.Of, s.Text)
	}
	return out.String()
}

// SweepTable returns a sweep's results as Markdown.
func (r Results) SweepTable() string {
	var out strings.Builder
	out.WriteString("| Sweep | Settings | Figure | Beside those in use |\n|---|---|--:|--:|\n")
	for i, row := range r.Rows {
		ratio := row.ratio(row.Ratio)
		if i == 0 || row.Name != r.Rows[i-1].Name {
			ratio = "in use"
		}
		fmt.Fprintf(&out, "| %s | %s | %s | %s |\n", row.Name, row.Measure, row.cells()[0], ratio)
	}
	return out.String() + r.footnotes()
}

func (r Results) footnotes() string {
	lines := []string{"", fmt.Sprintf("Medians of interleaved rounds (%d), with ± half their range; a figure without it was taken once. The run took %.0f s.", r.Rounds, r.Seconds)}
	for _, row := range r.Rows {
		if row.Error != "" {
			lines = append(lines, row.Name+" failed: "+row.Error)
		}
	}
	return strings.Join(append(lines, r.Caveats...), "\n") + "\n"
}

func (r Row) cells() []string {
	if r.Error != "" {
		return []string{"FAILED", r.Beside.Label, "", ""}
	}
	return []string{r.figure(r.Ours), r.Beside.Label, r.figure(r.Beside), r.ratio(r.Ratio)}
}

func (r Row) figure(s Series) string {
	if len(s.Samples) == 0 {
		return ""
	}
	text := Number(s.Median) + " " + r.Unit
	if len(s.Samples) > 1 {
		text += fmt.Sprintf(" ±%.0f%%", 50*s.Spread)
	}
	return text
}

func (r Row) ratio(ratio float64) string {
	switch {
	case ratio == 0:
		return ""
	case r.AsShare:
		return Number(100*ratio) + "%"
	}
	return Number(ratio) + "×"
}

func (r Row) verdict(t Target) string {
	var bounds []string
	switch {
	case !t.isSet() || r.Error != "":
		return ""
	case t.Ratio > 0 && r.LessIsBetter:
		bounds = append(bounds, "at most "+r.ratio(t.Ratio))
	case t.Ratio > 0:
		bounds = append(bounds, r.ratio(t.Ratio))
	}
	if t.Under > 0 {
		bounds = append(bounds, "under "+Number(t.Under)+" "+r.Unit)
	}
	if t.AtMost > 0 {
		bounds = append(bounds, "at most "+Number(t.AtMost))
	}
	if t.Met {
		return strings.Join(bounds, ", ") + ": met"
	}
	return strings.Join(bounds, ", ") + ": missed"
}

// Number shows three significant digits, or a whole number with its thousands marked.
func Number(v float64) string {
	if v < 100 {
		return strconv.FormatFloat(v, 'g', 3, 64)
	}
	return message.NewPrinter(language.English).Sprint(int64(math.Round(v)))
}
