// Package compare joins a consumer's entries with the other side's own record: a provider's or a
// bank's statement as it was downloaded, or a query on your tables. It is the work of `onceward compare`.
//
// # Promises
//
//   - Amounts are exact, at any size. A value that can be read two ways stops the run before anything is reported.
//   - Rows are never matched by likeness, netted, summed or dropped as identical, since each of those can hide a double charge.
//   - An entry whose values are gone is [NotChecked], and never fine.
//   - Each of the period's succeeded entries and selected rows is in the totals exactly once.
//   - Memory does not grow with either side. What does not fit is sorted in a temporary file.
//   - Unless it settles, a standby or a read-only role will do. Where it may write, it records the run for [ledger.Ledger.Jobs].
//
// The work is in internal/books, and the rule for settling in internal/entry.
package compare

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/books"
)

// Config says what to compare. Its fields are the flags of the command line, and their values are
// written as there. Consumer, Match, and Files or Query are required.
//
//   - Schema is the PostgreSQL schema of Onceward's tables. The default is "onceward".
//   - Consumer names the ledger.
//   - Files has each [File] of the statement. Query, in their place, is one SQL statement, which is run read-only.
//   - Match is OURS=THEIRS. OURS is request_id, key, outside_key, destination or field:PATH, and THEIRS is a column.
//   - Amount is like Match, and must agree. Either side may end in a scale, such as /100, or /minor for the currency's.
//   - Currency and Fields are like Match, and must agree too. Our currency may also be stated, as text:EUR.
//   - MinorUnits replaces the decimal places that ISO 4217 gives a currency. Each is like ISK=2.
//   - Operations keeps only the entries of those. Latest leaves out a revision that a higher one has replaced.
//   - Step is the one whose writes the statement lists, if the effect has several.
//   - Since and Until are the period. An entry is dated by its first delivery, and a row by its layout's Date.
//   - Margin is how far outside the period one of a pair may be, and the pair be no finding. The default is three days.
//   - Lag is how late the other side books a write. An entry this close to Until is no finding for lack of a row.
//   - [Layout], [OutsideKeys] and [Settle] are optional.
//
// Its method Validate reports a mistake in it, and reads nothing.
type Config = books.Config

// File is one part of a statement. Its Content is read once, and its Name is shown in findings and errors.
type File = books.File

// Layout says how a statement is written. At its zero value every row counts, and all is detected that can be.
//
//   - Where selects rows, with conditions such as Type=Settled,Captured or Type!=Fee or Gross>0.
//   - Extract is a regular expression that finds the id in free text. If it has a group, that is the id.
//     Unwrap takes all white space out of the text first.
//   - Debit is a column of negative amounts, beside the amount's own column of positive ones.
//   - Negative and Positive are the marks that give an amount its sign. They stand in the column Sign,
//     or beside the number. Negate turns every amount's sign.
//   - Decimal is "point" or "comma".
//   - Date is the column that dates a row, and DateOrder is dmy, mdy or ymd. Zone is that of a time
//     that names none, and defaults to UTC.
//   - Format is csv, tsv, json or jsonl. Encoding is a name such as windows-1250, and Delimiter is one character or "tab".
//   - HeaderLine is the number of the line with the headings. WideRows allows a row more cells than those.
//   - Rows is the dotted path of the list of rows in JSON, or "." for the top.
type Layout = books.Layout

// OutsideKeys says how to derive the outside keys that pruning has removed. Scope and HashKeys are
// the effect's. Step is the name of its only write, if the [Config] names none.
type OutsideKeys = books.OutsideKeys

// Settle is a person's order to record the unknown writes that the statement shows. It needs By, an
// Amount in the [Config], and either AllWrites or a Where in the [Layout].
//
//   - By and Note are recorded with each decision.
//   - AllWrites states that no row is a refund, a fee or anything else but a write.
//   - Destination is the column that has the reference to what was written.
//   - DryRun changes nothing.
type Settle = books.Settle

// Finding is one thing that a comparison reports. A field that does not apply is empty.
//
//   - [Kind] says what was found, and Match is the value that was matched on.
//   - Key is the entry's, and State is its outcome or else its state.
//   - Ours and Theirs are the values in which a pair differs, and Field names them. For other kinds they are the amounts.
//   - Entry is our [Item], and Row is theirs. A doubled value's Row is its first surplus one.
//   - Excess is how much more the statement has than the ledger, if both amounts are known and of one currency.
//   - File and Line are the row's. A query's file is "query", and its lines are its rows.
//   - Reason says what is wrong. Mend is a command for a POSIX shell, or a sentence if no command can put it right.
type Finding = books.Finding

// Item is one side of a finding: its Amount, Currency and Time.
type Item = books.Item

// Kind is what became of an entry, a row, or a pair of them. Its method NeedsPerson reports whether somebody must look at it.
type Kind = books.Kind

// Summary sums a comparison up:
//
//   - Counts has how many of each kind were reported, and Matched counts the values that agree in everything.
//   - Unknown counts the period's entries whose write is unknown, and that have no row.
//   - Rows counts all that were read. LeftOut failed a condition, NotRows are totals and lines of text,
//     and OtherPeriods are dated outside the period.
//   - Totals has the rest, with one [Totals] for each currency.
//   - Notes say what was assumed about a file, or passed over in it.
//
// Its method Findings counts what needs a person, and Empty reports that nothing was compared.
type Summary = books.Summary

// Totals is the period in one Currency. Ours is the [Side] of the entries that succeeded, and Theirs
// that of the rows. Excess is their amount less ours.
type Totals = books.Totals

// Side has the [Sum] of one side's items, and in ByKind the sum of each kind.
type Side = books.Side

// Sum is a Count of items, and their Amount as an exact decimal number.
type Sum = books.Sum

// InputError reports a mistake in the [Config], or the file and line that cannot be read in only one way. It wraps Err.
type InputError = books.InputError

const (
	// OnlyInLedger is an entry that succeeded, and has no row.
	OnlyInLedger = books.OnlyInLedger // "only_in_ledger"
	// OnlyInStatement is a row that has no entry, or no one id.
	OnlyInStatement = books.OnlyInStatement // "only_in_statement"
	// Doubled is a value that has more rows than its entries explain.
	Doubled = books.Doubled // "doubled"
	// Differs is a pair whose amounts, currencies or fields are not equal.
	Differs = books.Differs // "differs"
	// Unrecorded is a row whose entry says that the write is unknown, or had no effect.
	Unrecorded = books.Unrecorded // "unrecorded"
	// NotChecked is an entry that lacks a value to compare, as after pruning.
	NotChecked = books.NotChecked // "not_checked"

	// OutsidePeriod is a pair that agrees, with one of the two just outside the period. It needs no person.
	OutsidePeriod = books.OutsidePeriod // "outside_period"
	// Settled is an unknown write that was recorded as done, or in a dry run would be.
	Settled = books.Settled // "settled"
	// Matched is a pair that agrees in everything. It is counted, and not reported.
	Matched = books.Matched // "matched"
)

// ErrRebuilding is in the error for a consumer whose rebuild has not ended.
var ErrRebuilding = books.ErrRebuilding

// Run compares, and calls report for each finding, in the order of the values matched on. report
// may be nil. If it fails, so does Run. Each write is settled in a transaction of its own, before it is reported.
func Run(ctx context.Context, pool *pgxpool.Pool, cfg Config, report func(Finding) error) (Summary, error) {
	if cfg.Validate() != nil || cfg.Settle != nil && cfg.Settle.DryRun {
		return books.Run(ctx, pool, cfg, report)
	}
	run := beginRun(cfg)
	summary, err := books.Run(ctx, pool, cfg, noting(run, cfg.Query == "", report))
	// A mistyped command makes no job. One that used to work, and whose table or file has changed, has failed.
	if _, mistake := errors.AsType[*InputError](err); mistake && run.IsFirst(ctx, pool, pg.Schema(cfg.Schema)) {
		return summary, err
	}
	if lost := run.Store(ctx, pool, pg.Schema(cfg.Schema), endOf(summary, err)); lost != nil && err == nil {
		summary.Notes = append(summary.Notes, "this run of compare could not be recorded: "+lost.Error())
	}
	return summary, err
}
