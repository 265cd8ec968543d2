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

type (
	// Config has a field for each flag of the command line, written as the flag is. It needs
	// Consumer, Match, and Files or Query. Amount, Currency and Fields name what must agree,
	// Since and Until are the period, and Layout says how the statement is written.
	Config = books.Config
	// File is one part of a statement: a Name to show, and its Content.
	File = books.File
	// Layout selects a statement's rows, and settles what its files leave open. It works at its zero value.
	Layout = books.Layout
	// OutsideKeys has an effect's Scope, its Step and whether its keys are Hashed, to derive the keys that pruning has removed.
	OutsideKeys = books.OutsideKeys
	// Settle is a person's order to record the unknown writes that the statement shows. It needs By.
	Settle = books.Settle

	// Finding is one thing that a comparison reports, with its Reason and its Mend.
	Finding = books.Finding
	// Item is one side of a finding: its Amount, Currency and Time.
	Item = books.Item
	// Kind is what became of an entry, a row, or a pair of them. Its method NeedsPerson tells the findings from what is only told.
	Kind = books.Kind

	// Summary has the Counts of each kind, the number of Matched values, and Totals. Its method Findings counts what needs a person,
	// and Empty reports that nothing was compared.
	Summary = books.Summary
	// Totals has one currency's Ours and Theirs, and the Excess of theirs.
	Totals = books.Totals
	// Side is a Sum, and the same again ByKind.
	Side = books.Side
	// Sum is a Count of items, and their Amount as an exact decimal number.
	Sum = books.Sum

	// InputError reports a mistake in the [Config], or the file and line that cannot be read in only one way.
	InputError = books.InputError
)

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
