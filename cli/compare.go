package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/compare"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/command/config"
	"github.com/onceward/onceward/internal/command/program"
	"github.com/onceward/onceward/ledger"
)

func (p full) compareCommand() *cobra.Command {
	var (
		cfg    compare.Config
		order  compare.Settle
		settle bool
		zone   string
	)
	cmd := &cobra.Command{
		Use:   "compare --consumer NAME --match OURS=THEIRS (FILE... | --query SQL)",
		Short: "Compare a consumer's entries with the other side's statement",
		Long: `Compare a consumer's entries with the other side's statement, or with a query on your tables.

Each file is CSV, TSV, JSON or JSON Lines, as it was downloaded; - is standard input. OURS is request_id, key,
outside_key, destination or field:PATH. THEIRS is a column's heading, or a dotted path in JSON.

It reports only_in_ledger, only_in_statement, doubled, differs, unrecorded and not_checked, each with its mend,
and exits 3 if there is any. It changes no entry, unless you give --settle. If its role may write, it records
the run for status and the console.`,
		Example: `  onceward compare --consumer charges october.csv --match request_id=Reference --amount field:cents/100=Gross --where Type=Settled
  onceward compare --consumer billing --query 'SELECT order_id, cents FROM invoices' --match request_id=order_id --amount field:cents=cents`,
		Args: cobra.ArbitraryArgs,
	}
	cmd.RunE = p.Action(func(ctx context.Context, args []string) error {
		if err := checkCompareFlags(cmd, settle, args); err != nil {
			return err
		}
		if zone != "" {
			var err error
			if cfg.Layout.Zone, err = time.LoadLocation(zone); err != nil {
				return program.Usagef("--zone must be a name such as Europe/Berlin: %w", err)
			}
			for name, bound := range map[string]*time.Time{"since": &cfg.Since, "until": &cfg.Until} {
				// A bare date begins when the rows of that day do.
				if day, err := time.ParseInLocation(time.DateOnly, strings.TrimSpace(cmd.Flags().Lookup(name).Value.String()), cfg.Layout.Zone); err == nil {
					*bound = day
				}
			}
		}
		if settle {
			order.By, cfg.Settle = program.OperatorName(order.By), &order
		}
		for _, name := range args {
			var in fileInput
			if err := p.openInput(&in, []string{name}); err != nil {
				return err
			}
			cfg.Files = append(cfg.Files, compare.File{Name: in.name, Content: &lazyInput{ctx: ctx, file: in.file}})
		}
		if err := cfg.Validate(); err != nil {
			return program.UsageError{Err: err}
		}
		return p.compare(ctx, cfg)
	})
	flags := cmd.Flags()
	flags.StringVar(&cfg.Consumer, "consumer", "", "the consumer's `name`")
	flags.StringVar(&cfg.Query, "query", "", "read the other side from this `SQL`, which is run read-only")
	flags.StringVar(&cfg.Match, "match", "", "the value that an entry and its row share, as `OURS=THEIRS`")
	flags.StringVar(&cfg.Amount, "amount", "", "amounts that must agree, as `OURS=THEIRS`; end either in /100, or in /minor to scale by its currency")
	flags.StringVar(&cfg.Currency, "currency", "", "currencies that must agree, in any letter case, as `OURS=THEIRS`; OURS may be stated, as text:EUR")
	flags.StringArrayVar(&cfg.Fields, "field", nil, "other values that must agree, as `OURS=THEIRS`; may be repeated")
	flags.StringSliceVar(&cfg.MinorUnits, "minor-units", nil, "decimal places other than ISO 4217's, as `CODE=N`; may be repeated")
	flags.StringArrayVar(&cfg.Operations, "operation", nil, "only the entries of this `operation`; may be repeated")
	flags.BoolVar(&cfg.Latest, "latest", false, "leave out a revision once a higher one has succeeded")
	flags.StringVar(&cfg.Step, "step", "", "the `step` whose writes the statement lists")
	flags.StringVar(&cfg.OutsideKeys.Scope, "scope", "", "the effect's `scope`, to derive pruned outside keys (default: the configured one)")
	flags.BoolVar(&cfg.OutsideKeys.HashKeys, "hash-keys", false, "the effect hashes its outside keys (default: as configured)")
	p.ReportFlags(cmd, &cfg.Since, &cfg.Until, "entries first delivered, and rows dated,")
	flags.Func("margin", "how far outside the period one of a pair may be, as a `duration` (default 3d)", func(value string) (err error) {
		cfg.Margin, err = text.ParseDuration(value)
		cfg.Margin = max(cfg.Margin, time.Nanosecond) // Zero would stand for the default.
		return err
	})
	flags.Func("lag", "expect no row yet for an entry within this `duration` of --until", func(value string) (err error) {
		cfg.Lag, err = text.ParseDuration(value)
		return err
	})
	addLayoutFlags(cmd, &cfg.Layout, &zone)
	flags.BoolVar(&settle, "settle", false, "record the unknown writes that the statement shows; needs --amount, and --where or --all-writes")
	flags.BoolVar(&order.AllWrites, "all-writes", false, "with --settle, state that no row is a refund, a fee or anything else but a write")
	flags.StringVar(&order.Destination, "destination", "", "with --settle, the `column` that has the reference to record")
	flags.BoolVar(&order.DryRun, "dry-run", false, "with --settle, show what would be settled, and change nothing")
	flags.StringVar(&order.Note, "note", "", "with --settle, the `reason`, for the record")
	program.ByFlag(cmd, &order.By)
	_ = cmd.MarkFlagRequired("consumer")
	_ = cmd.MarkFlagRequired("match")
	return cmd
}

func addLayoutFlags(cmd *cobra.Command, l *compare.Layout, zone *string) {
	flags := cmd.Flags()
	flags.StringArrayVar(&l.Where, "where", nil, "only the rows that meet this `condition`, such as Type=Settled,Captured or Type!=Fee or Gross>0; may be repeated")
	flags.StringVar(&l.Extract, "extract", "", "find the id in free text with this `regexp`, or with its group")
	flags.BoolVar(&l.Unwrap, "unwrap", false, "with --extract, first take all white space out of the text")
	flags.StringVar(&l.Debit, "debit", "", "a `column` of debits, beside the amount's column of credits")
	flags.StringVar(&l.Sign, "sign", "", "the `column` whose mark gives each amount its sign")
	flags.StringSliceVar(&l.Negative, "negative", nil, "the `marks` of a negative amount, such as D,DR; may be repeated")
	flags.StringSliceVar(&l.Positive, "positive", nil, "the `marks` of a positive amount, such as C,CR; may be repeated")
	flags.BoolVar(&l.Negate, "negate", false, "turn the sign of the statement's amounts")
	flags.StringVar(&l.Decimal, "decimal", "", "the decimal `mark`: point or comma (default: as each file shows)")
	flags.StringVar(&l.Date, "date", "", "the `column` that dates a row (default: every row is in the period)")
	flags.StringVar(&l.DateOrder, "date-order", "", "the `order` of a date's parts: dmy, mdy or ymd (default: as each file shows)")
	flags.StringVar(zone, "zone", "", "the `zone` of dates and times that name none, in rows and in the period, such as Europe/Berlin (default UTC)")
	flags.StringVar(&l.Format, "format", "", "the files' `format`: jsonl, json, csv or tsv (default: by their content)")
	flags.StringVar(&l.Encoding, "encoding", "", "the files' `encoding`, such as windows-1250 (default: Unicode, or Windows-1252)")
	flags.StringVar(&l.Delimiter, "delimiter", "", "the `character` between a table's cells, or tab (default: by its header)")
	flags.IntVar(&l.HeaderLine, "header-line", 0, "the `line` of a table's header (default: the first with every named column)")
	flags.BoolVar(&l.WideRows, "wide-rows", false, "allow a row more cells than its header")
	flags.StringVar(&l.Rows, "rows", "", "the dotted `path` of the list of rows in JSON, or . for the top (default: the one with the named fields)")
}

// checkCompareFlags refuses what would be passed over. A script's unset variable must not turn a check off.
func checkCompareFlags(cmd *cobra.Command, settle bool, files []string) error {
	for _, name := range []string{"amount", "currency", "extract", "date", "debit", "sign", "step", "destination"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
			return program.Usagef("--%s is empty; give it a value, or leave it out", name)
		}
	}
	for _, name := range []string{"all-writes", "destination"} {
		if cmd.Flags().Changed(name) && !settle {
			return program.Usagef("--%s is only for --settle", name)
		}
	}
	if i := slices.Index(files, "-"); i >= 0 && slices.Contains(files[i+1:], "-") {
		return program.Usagef("standard input can be given only once")
	}
	return nil
}

// lazyInput lets a read be interrupted, and spends nothing on a file until its turn comes.
type lazyInput struct {
	ctx         context.Context
	file, ready io.Reader
}

func (l *lazyInput) Read(p []byte) (int, error) {
	if l.ready == nil {
		l.ready = program.Interruptible(l.ctx, l.file)
	}
	return l.ready.Read(p)
}

func (p full) compare(ctx context.Context, cfg compare.Config) error {
	s, pool, err := p.Migrated(ctx)
	if err != nil {
		return err
	}
	cfg.Schema = s.Schema
	if i := slices.IndexFunc(s.Consumers, func(c config.Consumer) bool { return c.Name == cfg.Consumer }); i < 0 {
		// A misspelt name would make every row a finding, or an empty statement agree.
		if err := p.refuseStranger(ctx, ledger.Open(pool, ledger.Config{Schema: s.Schema}), cfg.Consumer); err != nil {
			return err
		}
	} else if h := s.Consumers[i].Handler; h.Type == "webhook" {
		cfg.OutsideKeys = compare.OutsideKeys{Scope: cmp.Or(cfg.OutsideKeys.Scope, h.Scope), Step: "send", HashKeys: cfg.OutsideKeys.HashKeys || h.HashKeys}
	}
	out := p.newFindings()
	summary, err := compare.Run(ctx, pool, cfg, out.add)
	if _, mistake := errors.AsType[*compare.InputError](err); mistake {
		err = program.UsageError{Err: err}
	} else if errors.Is(err, compare.ErrRebuilding) {
		err = program.NeedsPersonf("%w", err)
	}
	if err := out.end(err); err != nil {
		return err
	}
	for _, note := range summary.Notes {
		p.Log.WarnContext(ctx, note)
	}
	dryRun := cfg.Settle != nil && cfg.Settle.DryRun
	if err := program.PrintSummary(p.Program, viewSummary(summary, dryRun), summaryText(summary, dryRun)); err != nil {
		return err
	}
	unchecked := summary.Counts[compare.NotChecked]
	left := text.Plural(unchecked, "item", "items") + " could not be checked"
	if n := summary.Findings() - unchecked; n > 0 {
		return program.NeedsPersonf("the two sides do not agree: %s%s", text.Plural(n, "finding", "findings"), program.Either(unchecked > 0, ", and "+left, ""))
	}
	if unchecked > 0 {
		return program.NeedsPersonf("no disagreement was found, but %s; check those by hand, or leave old ones out with --date and a later --since", left)
	}
	if summary.Empty() {
		return program.NeedsPersonf("nothing was compared, since no entry that succeeded and no row was selected; check --since, --until, --where and --operation")
	}
	if n := summary.Counts[compare.Settled]; dryRun && n > 0 {
		return program.NeedsPersonf("%s yet to be settled; run this again without --dry-run", text.Plural(n, "write has", "writes have"))
	}
	return nil
}

// refuseStranger lets a removed consumer pass, since the comparison itself says that it was removed.
func (p full) refuseStranger(ctx context.Context, books *ledger.Ledger, name string) error {
	others, err := p.ConsumersBesides(ctx, books, name)
	if err != nil || len(others) == 0 {
		return err
	}
	standing, err := books.Standing(ctx, name)
	if err != nil || standing.Pause != nil && standing.Pause.Removed {
		return err
	}
	return program.Usagef("no consumer named %q has run or is configured; there are %s", name, strings.Join(others, ", "))
}
