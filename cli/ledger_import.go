package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/identity"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/command/eventfile"
	"github.com/onceward/onceward/internal/command/program"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

func (p full) ledgerImportCommand() *cobra.Command {
	var (
		defaults inbox.Consumer
		by       string
		in       fileInput
		dryRun   bool
	)
	cmd := &cobra.Command{
		Use:   "import --consumer NAME [FILE]",
		Short: "Record keys that the old code already handled, all or nothing",
		Long: `Record keys that the old code already handled, all or nothing. Without FILE, or with -, read standard input.

The file is JSON Lines, a JSON array, CSV or TSV, with request_id, revision, operation and, if you have it,
destination. The consumer's configured defaults apply. A later delivery of such a key is a duplicate,
whatever its content. Of a list from "ledger list", only the entries that succeeded are imported.
Any other column, such as status, is not used, and is named in a warning. An import cannot be undone.`,
		Example: `  onceward ledger import --consumer billing invoiced.csv --dry-run
  onceward ledger list --consumer billing --json | onceward ledger import --consumer billing-v2`,
		Args: cobra.MaximumNArgs(1),
		RunE: p.Action(func(ctx context.Context, args []string) error {
			if err := checkImportColumns(in.options.Columns()); err != nil {
				return err
			}
			s, err := p.Settings()
			if err != nil {
				return err
			}
			var fixed fixedParts
			for _, c := range s.Consumers {
				if c.Name == defaults.Name {
					defaults.Operation, defaults.Revision = cmp.Or(defaults.Operation, c.Operation), c.Revision
					fixed = fixedPartsOf(c.Settings())
				}
			}
			if err := defaults.Validate(); err != nil {
				return program.UsageError{Err: err}
			}
			if err := p.openInput(&in, args); err != nil {
				return err
			}
			defaults.Revision = cmp.Or(fixed.revision, defaults.Revision)
			return p.importKeys(ctx, in, defaults, fixed, by, dryRun)
		}),
	}
	cmd.Flags().StringVar(&defaults.Name, "consumer", "", "the consumer's `name`")
	cmd.Flags().StringVar(&defaults.Operation, "operation", "", "the `operation` of lines that name none")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "check the file and count, and change nothing")
	in.addFlags(cmd)
	_ = cmd.MarkFlagRequired("consumer")
	program.ByFlag(cmd, &by)
	return cmd
}

func (p full) importKeys(ctx context.Context, in fileInput, defaults inbox.Consumer, fixed fixedParts, by string, dryRun bool) error {
	operator, books, err := p.Operator(ctx, by)
	if err != nil {
		return err
	}
	others, err := p.ConsumersBesides(ctx, books, defaults.Name)
	if err != nil {
		return err
	}
	var (
		leftOut int
		unused  unusedColumns
	)
	record := operator.Import
	if dryRun {
		record = operator.PreviewImport
	}
	imported, err := record(ctx, defaults.Name, func(yield func(recovery.Handled, error) bool) {
		for line, err := range p.readEvents(ctx, in, event.Event{Operation: defaults.Operation}) {
			var row importRow
			if err == nil {
				if row, err = readImportRow(line, defaults.Revision); err == nil && row.succeeded() {
					err = fixed.check(row.Key)
				}
				if err != nil {
					err = &eventfile.LineError{Line: line.Number, Err: err}
				}
			}
			if err == nil {
				unused.add(line, row)
			}
			if err == nil && !row.succeeded() {
				leftOut++
			} else if !yield(row.Handled, err) {
				return
			}
		}
	})
	if _, ok := errors.AsType[*eventfile.LineError](err); ok && ctx.Err() == nil {
		return program.Usagef("nothing was imported: %s, %w", in.name, err)
	}
	if err != nil {
		return err
	}
	if len(others) > 0 {
		p.Log.WarnContext(ctx, "no consumer of that name has run or is configured; the keys count for no other", "consumer", defaults.Name, "known", strings.Join(others, ", "))
	}
	unused.warn(ctx, p.Log, in.name)
	sentence := fmt.Sprintf("%s %s; %d already had an entry.", program.Either(dryRun, "Would import", "Imported"), text.Plural(imported.New, "key", "keys"), imported.Known)
	if leftOut > 0 {
		sentence += fmt.Sprintf(" Left out %d that had not succeeded.", leftOut)
	}
	if unused.doubtful > 0 {
		sentence += " " + unused.doubt() + "."
	}
	if imported == (recovery.Imported{}) && leftOut == 0 {
		sentence += in.emptiness()
	}
	return program.PrintResult(p.Program, struct {
		Imported int      `json:"imported"`
		Known    int      `json:"known"`
		LeftOut  int      `json:"left_out"`
		DryRun   bool     `json:"dry_run,omitempty"`
		Unused   []string `json:"unused_columns,omitempty"`
		Doubtful int      `json:"doubtful,omitempty"`
	}{imported.New, imported.Known, leftOut, dryRun, unused.names, unused.doubtful}, sentence)
}

// fixedParts is what a consumer's settings alone decide of its keys. A key that differs would
// meet no delivery, so importing it would not stop the work from being done again.
type fixedParts struct {
	revision   *int64
	operations []string
}

func fixedPartsOf(c inbox.Consumer) (fixed fixedParts) {
	// The consumer reports a place that is wrong.
	request, _ := identity.Compile(identity.Rules{RequestID: string(c.Identity.RequestID)})
	unread := func(at inbox.Locator) bool { return at == inbox.Nowhere || at == "" && request.EventIsRequest() }
	if unread(c.Identity.Revision) {
		fixed.revision = cmp.Or(c.Revision, new(int64))
	}
	if at := c.Identity.Operation; unread(at) && c.Operation != "" {
		fixed.operations = []string{c.Operation}
	} else if unread(at) || at == inbox.FromType {
		fixed.operations = c.Types
	}
	return fixed
}

func (f fixedParts) check(key event.Key) error {
	switch {
	case f.revision != nil && key.Revision != *f.revision:
		return fmt.Errorf("no delivery would have key %s: the consumer reads no revision, and gives every event %d", key, *f.revision)
	case len(f.operations) > 0 && !slices.Contains(f.operations, key.Operation):
		return fmt.Errorf("no delivery would have key %s: the consumer's operation is always %s", key, strings.Join(f.operations, " or "))
	}
	return nil
}

// importRow is a key to import, with what a list of entries says of it.
type importRow struct {
	recovery.Handled
	state   ledger.State
	outcome ledger.Outcome
	// listed means that the row has a key column as a list of entries writes it.
	listed bool
}

// succeeded is false for work that an import would pass off as done. Other software's words for a state say nothing.
func (r importRow) succeeded() bool {
	unfinished := r.state != ledger.Recorded && slices.Contains(ledger.States(), r.state)
	return !unfinished && (r.outcome == ledger.Succeeded || !slices.Contains(ledger.Outcomes(), r.outcome))
}

func readImportRow(line eventfile.Line, defaultRevision *int64) (r importRow, err error) {
	e := line.Event
	r.Key = event.Key{RequestID: e.RequestID, Revision: e.Revision, Operation: e.Operation}
	switch {
	case e.Operation == "":
		return r, errors.New("the object has no operation, and there is no default; pass --operation")
	case e.OmitRevision && defaultRevision == nil:
		return r, errors.New("the object has no revision, and the consumer has no default")
	case e.OmitRevision:
		r.Key.Revision = *defaultRevision
	}
	var whole string
	err = canon.Members(e.Payload, func(name []byte, value canon.Value) {
		content, _ := value.Text()
		switch string(name) {
		case "destination":
			if r.Destination = strings.TrimSpace(content); value.IsNumber() {
				r.Destination = string(value)
			}
		case "key":
			whole = content
		case "state":
			r.state = ledger.State(strings.ToUpper(strings.TrimSpace(content)))
		case "outcome":
			r.outcome = ledger.Outcome(strings.ToUpper(strings.TrimSpace(content)))
		}
	})
	err = cmp.Or(err, r.matchKey(whole, line.FromTable))
	return r, cmp.Or(err, r.Key.Validate())
}

// shownAsEscape is how --csv writes a character that would reorder or break a line.
var shownAsEscape = regexp.MustCompile(`\\u(061c|20[026][0-9a-f])`)

// matchKey holds the parts against a list's key column, which keeps the zeros that a spreadsheet
// drops and the spaces that are trimmed from a cell.
func (r *importRow) matchKey(whole string, fromTable bool) error {
	if fromTable {
		whole = program.UnguardFormulas(whole)
	}
	key, err := event.ParseKey(whole)
	if err != nil {
		return nil //nolint:nilerr // it is some other kind of key
	}
	if fromTable {
		if shownAsEscape.MatchString(whole) {
			return fmt.Errorf("key %s may hold an escape or those very letters; list the entries with --json, and import that", whole)
		}
		for _, cell := range []*string{&r.Key.RequestID, &r.Key.Operation, &r.Destination} {
			*cell = program.UnguardFormulas(*cell)
		}
	}
	trimmed := func(k event.Key) event.Key {
		return event.Key{RequestID: strings.TrimSpace(k.RequestID), Revision: k.Revision, Operation: strings.TrimSpace(k.Operation)}
	}
	if trimmed(key) != trimmed(r.Key) {
		return fmt.Errorf("key is %q, but its parts make %q; correct them, or delete the key", key, r.Key)
	}
	r.Key, r.listed = key, true
	return nil
}
