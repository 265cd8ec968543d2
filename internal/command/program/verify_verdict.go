package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/replay"
)

// verdict is what verify covered and found, for one consumer or for several.
type verdict struct {
	replay.Proof
	consumers  []string
	since      time.Time
	fromOutbox bool
	// cause is the detail of the first discrepancy.
	cause string
	// shown counts the first sentences of Unchecked, which the consumers' own verdicts have printed.
	shown int
	err   error
}

func (v *verdict) omit(brief, full string) {
	v.Omitted, v.Unchecked = append(v.Omitted, brief), append(v.Unchecked, full)
}

func sumVerdicts(verdicts []verdict) verdict {
	if len(verdicts) == 1 {
		return verdicts[0]
	}
	total := verdict{Proof: replay.Proof{Counts: map[replay.DiscrepancyKind]int{}}}
	for _, v := range verdicts {
		name := v.consumers[0]
		total.consumers, total.since = append(total.consumers, name), v.since
		total.Records += v.Records
		total.Effects += v.Effects
		total.Published, total.fromOutbox = total.Published+v.Published, v.fromOutbox
		for kind, n := range v.Counts {
			total.Counts[kind] += n
		}
		for _, what := range v.Unchecked {
			total.Unchecked = append(total.Unchecked, name+": "+what)
		}
		for _, what := range v.Omitted {
			total.Omitted = append(total.Omitted, what+" ("+name+")")
		}
		if v.err != nil {
			total.err = errors.Join(total.err, fmt.Errorf("consumer %s: %w", name, v.err))
		}
	}
	total.shown = len(total.Unchecked)
	return total
}

// omitOthers notes the consumers that the ledger has and this program has not, since "all" would otherwise claim them too.
func (v *verdict) omitOthers(ctx context.Context, books *ledger.Ledger) {
	names, err := books.Consumers(ctx)
	if err != nil {
		v.err = cmp.Or(v.err, err)
		v.omit("the ledger's other consumers", "the ledger's other consumers, since they could not be listed")
	}
	for _, name := range names {
		if !slices.Contains(v.consumers, name) {
			v.omit("consumer "+name, "consumer "+name+", which is in the ledger and not in this program")
		}
	}
}

// lastLine says what was checked, and what was not.
func (v *verdict) lastLine() string {
	line := fmt.Sprintf("Checked %s and %s", text.Plural(v.Records, "record", "records"), text.Plural(v.Effects, "effect", "effects"))
	if v.fromOutbox {
		line = strings.Replace(line, "Checked ", "Checked "+text.Plural(v.Published, "published event", "published events")+", ", 1)
	}
	if len(v.consumers) > 1 {
		line += " of " + strings.Join(v.consumers, ", ")
	}
	line += ", and found " + plural(sum(v.Counts), "discrepancy", "discrepancies") + "."
	omitted := slices.Clone(v.Omitted)
	if !v.since.IsZero() {
		omitted = append(omitted, "records and effects before "+timeCell(&v.since))
	}
	if len(omitted) > 0 {
		line += " Not checked: " + strings.Join(omitted, "; ") + "."
	}
	return text.Printable(line)
}

type verdictView struct {
	// Consumer is null in the total of several.
	Consumer      *string                        `json:"consumer"`
	Records       int64                          `json:"records"`
	Effects       int64                          `json:"effects"`
	Discrepancies int                            `json:"discrepancies"`
	Counts        map[replay.DiscrepancyKind]int `json:"counts"`
	Unchecked     []string                       `json:"unchecked"`
	Consumers     []string                       `json:"consumers"`
	Since         *time.Time                     `json:"since"`
	Error         *string                        `json:"error"`
	// Published is left out without --from-outbox.
	Published *int64 `json:"published,omitempty"`
}

// printVerdict puts prefix before each line of the text form.
func (p *Program) printVerdict(v verdict, prefix string) error {
	view := verdictView{
		Records: v.Records, Effects: v.Effects, Discrepancies: sum(v.Counts), Counts: map[replay.DiscrepancyKind]int{},
		Unchecked: append([]string{}, v.Unchecked...), Consumers: append([]string{}, v.consumers...), Since: timeOrNull(v.since),
	}
	maps.Copy(view.Counts, v.Counts)
	if len(v.consumers) == 1 {
		view.Consumer = &v.consumers[0]
	}
	if v.fromOutbox {
		view.Published = &v.Published
	}
	if v.err != nil {
		view.Error = new(pg.Advise(v.err).Error())
	}
	var sentences string
	for _, what := range v.Unchecked[v.shown:] {
		sentences += prefix + "Not checked: " + text.Printable(what) + "\n"
	}
	return printSummary(p, view, sentences+prefix+v.lastLine())
}

// judgeVerdicts returns what needs a person, with each consumer that does not balance and its first cause.
func judgeVerdicts(verdicts []verdict, total verdict, strict bool) error {
	var findings []string
	for _, v := range verdicts {
		if n := sum(v.Counts); n > 0 {
			findings = append(findings, fmt.Sprintf("the books of consumer %s do not balance: %s (%s%s)",
				v.consumers[0], plural(n, "discrepancy", "discrepancies"), Either(n > 1, "the first: ", ""), v.cause))
		}
	}
	if strict && len(total.Unchecked) > 0 {
		findings = append(findings, fmt.Sprintf("not all of %s was checked: %s", strings.Join(total.consumers, ", "), strings.Join(total.Omitted, "; ")))
	}
	if len(findings) == 0 {
		return nil
	}
	return needsPerson{errors.New(strings.Join(findings, "; "))}
}
