package statement

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/currency"
)

// label is what a line calls itself, if it is no row.
type label int

const (
	noLabel label = iota
	balance
	total
)

var (
	balanceLabel = regexp.MustCompile(`(?i)^((opening|closing|starting|ending) balance|balance (brought|carried) forward)` +
		`( (as at|as of|at|on|for) .*| [a-z]{3}| \(.*\))? ?:?$`)
	sideLabel = regexp.MustCompile(`(?i)^total (debits|credits) ?:?$`)
	// A payee can have one of these names too, as a fuel company does.
	totalLabel = regexp.MustCompile(`(?i)^(?:(?:grand |sub-? ?)?totals?|sum|summe|gesamt(?:summe|betrag)?|totaal|totale)` +
		`(?: (?:amount|([a-z]{3})|for .*|\(.*\)))? ?:?$`)
)

// labelOf needs the label to come first or to stand for the id, and the line to have no id besides.
func (t *table) labelOf(written []string, first int) label {
	id := t.cells[t.at.id].text
	// A bank dates its balances, and names them where a row has its free text.
	kind, inID := labelIn(id, false), true
	if kind == noLabel {
		kind, inID = labelIn(written[first], true), first == t.columns[t.at.id]
		if kind == total && !sideLabel.MatchString(written[first]) && t.isDated(written[first+1:]) {
			return noLabel
		}
	}
	switch {
	case kind == noLabel, t.Extract != nil && len(t.extract(id)) > 0:
		return noLabel
	case t.Extract != nil, id == "", inID:
		return kind
	case number(id) > 0 && number(id) == t.Selected+t.LeftOut && slices.Contains(written, ""):
		// A count of the rows may stand under the ids.
		return kind
	}
	return noLabel
}

// labelIn takes a word that may be a payee's name only if it leads its line.
func labelIn(text string, leads bool) label {
	// These tests spare nearly every row the regular expressions.
	if text == "" || !strings.ContainsRune("bcegostBCEGOST", rune(text[0])) || strings.ContainsAny(text[:min(len(text), 8)], "0123456789_") {
		return noLabel
	}
	switch {
	case balanceLabel.MatchString(text):
		return balance
	case sideLabel.MatchString(text):
		return total
	case !leads:
		return noLabel
	}
	parts := totalLabel.FindStringSubmatch(text)
	if parts == nil {
		return noLabel
	}
	if _, err := currency.ParseISO(parts[1]); parts[1] != "" && err != nil {
		return noLabel
	}
	return total
}

// isDated looks in every cell, since the date's column is named only for a period.
func (t *table) isDated(cells []string) bool {
	return slices.ContainsFunc(cells, func(text string) bool {
		if t.at.amount >= 0 && text == t.cells[t.at.amount].text {
			return false
		}
		if _, isStamp := t.stamp(text); isStamp {
			return true
		}
		// An amount such as 1.23 or 1 234 567 has no such form.
		return dateForm.MatchString(text)
	})
}
