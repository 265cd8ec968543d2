package books

import (
	"cmp"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/amount"
)

// Kind is what became of an entry, a row, or a pair of them.
type Kind string

// Package compare explains each kind.
const (
	Matched         Kind = "matched"
	OnlyInLedger    Kind = "only_in_ledger"
	OnlyInStatement Kind = "only_in_statement"
	Doubled         Kind = "doubled"
	Differs         Kind = "differs"
	Unrecorded      Kind = "unrecorded"
	NotChecked      Kind = "not_checked"
	OutsidePeriod   Kind = "outside_period"
	Settled         Kind = "settled"
)

// NeedsPerson is false for the kinds that are only told.
func (k Kind) NeedsPerson() bool { return k != Matched && k != OutsidePeriod && k != Settled }

// Finding is one thing that a comparison reports. What does not apply is empty.
type Finding struct {
	Kind Kind
	// Match is the value that was matched on.
	Match string
	// Key is the entry's, and State its outcome or else its state.
	Key   *event.Key
	State string
	// Ours and Theirs are the values in which a pair differs, and Field names them. For other kinds they are the amounts.
	Field, Ours, Theirs string
	// Entry and Row have each side's amount and time. A doubled value's Row is its first surplus one.
	Entry, Row Item
	// Excess is how much more the statement has than the ledger. It is empty if an amount is not known, or their currencies differ.
	Excess string
	// File and Line are Row's. A query's file is "query", and its lines are its rows.
	File string
	Line int
	// Reason says what is wrong. Mend is a command for a POSIX shell, or a sentence if no command can put it right.
	Reason, Mend string
}

// Item is one side of a finding. Its amount is an exact decimal number, after scaling.
type Item struct {
	Amount, Currency string
	Time             time.Time
}

// show writes an amount with its currency's decimal places, or else with the statement's.
func (c *comparison) show(a amount.Amount, currency string) string {
	places := max(c.ourScale.places, c.theirScale.places)
	for i := range c.sources {
		places = max(places, min(c.sources[i].Places, 8))
	}
	if own, known := c.minorUnits(currency); known && (places > 0 || c.ourScale.minor || c.theirScale.minor) {
		places = own
	}
	return a.Padded(places)
}

// describe fills in what a pair shows, whatever its kind.
func (c *comparison) describe(kind Kind, match string, p pair) Finding {
	f := Finding{Kind: kind, Match: match}
	ourAmount, theirAmount := amount.Zero, amount.Zero
	if o := p.entry; o != nil {
		f.Key, f.State, f.Entry = new(o.key), o.state, Item{c.show(o.amount, o.currency), o.currency, moment(o.created)}
		if o.standing == succeeded && kind != OnlyInStatement {
			ourAmount = o.amount
		}
	}
	if t := p.row; t != nil {
		f.File, f.Line, f.Row = c.nameOf(t.file), t.Line, Item{Amount: c.show(t.amount, t.Currency), Currency: t.Currency}
		if c.layout.Date != "" {
			f.Row.Time = moment(t.at)
		}
		if kind != OnlyInLedger {
			theirAmount = t.amount
		}
	}
	f.Ours, f.Theirs = f.Entry.Amount, f.Row.Amount
	if c.Amount != "" && (p.entry == nil || p.row == nil || f.Entry.Currency == f.Row.Currency) {
		f.Excess = c.show(theirAmount.Minus(ourAmount), cmp.Or(f.Row.Currency, f.Entry.Currency))
	}
	return f
}

func (c *comparison) finding(kind Kind, match string, p pair) Finding {
	f, o, t := c.describe(kind, match, p), p.entry, p.row
	var advice string
	switch kind {
	case OnlyInLedger:
		f.Reason = "it succeeded, and the statement has no row for it"
		if t != nil {
			f.Reason = "it succeeded, and its only row is dated well outside the period"
		} else if !c.Until.IsZero() && o.updated >= c.Until.Add(-c.margin()).UnixMicro() {
			f.Reason += "; it is near the period's end, so first add the next statement, with --date"
		}
		advice, f.Mend = c.mendMissing(o)
	case OnlyInStatement:
		f.Reason = "the ledger has no entry for it"
		switch {
		case o != nil:
			f.Reason = "its entry is from well outside the period, so this may be a second write"
		case match == "":
			f.Reason = t.Problem
		case c.Latest || len(c.Operations) > 0:
			f.Reason += ", among those that --operation and --latest leave"
		}
		advice, f.Mend = c.mendStranger(match, o)
	case Doubled:
		f.Reason, f.Mend = "it is the write of an earlier run, and the entry has been run again", c.mendSurplus(o)
	case Differs:
		d := c.difference(p)
		f.Field, f.Ours, f.Theirs, f.Reason = d.field, d.ours, d.theirs, "its "+d.field+" differs"
		advice, f.Mend = c.mendDifference(o)
	case Unrecorded:
		f.Reason = "the statement has it, and the entry is " + o.state
		if o.standing == unknown {
			f.Reason = "the statement has it, and its write is unknown"
		}
		if d := c.difference(p); d.field != "" {
			f.Field, f.Ours, f.Theirs, f.Reason = d.field, d.ours, d.theirs, f.Reason+"; its "+d.field+" differs too"
		}
		advice, f.Mend = c.mendUnrecorded(o)
		if advice == "" && o.standing == unknown && c.Settle == nil && c.agree(p) {
			advice = "if the row is that write, compare again with --settle to record it"
		}
	case NotChecked:
		f.Reason, advice, f.Mend = o.unread, "check it by hand", c.showEntry(o)
		if o.traits&(imported|recordGone) != 0 {
			advice = "check it against your own records, or leave it out with --date and a later --since"
		}
	case OutsidePeriod:
		f.Reason = "the two agree, but only one of them is in the period"
		if t == nil {
			f.Reason, f.Mend = "it has no row, and is within --lag of the period's end", "compare this period again with the next statement too, and without --lag"
		}
	default:
	}
	if advice != "" {
		f.Reason += "; " + advice
	}
	return f
}

func (c *comparison) emit(f Finding) error {
	if c.skewed && f.Kind.NeedsPerson() && f.Kind != NotChecked {
		f.Mend = "first compare again, since on Citus work that commits meanwhile can show on one side only; if it is still found: " + f.Mend
	}
	c.tally.counts[f.Kind]++
	if c.report == nil {
		return nil
	}
	return c.report(f)
}
