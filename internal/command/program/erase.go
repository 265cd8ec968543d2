package program

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/recovery"
)

func (p *Program) eraseCommand() *cobra.Command {
	var (
		by      string
		ids     []string
		file    IDFile
		erasure recovery.Erasure
	)
	cmd := &cobra.Command{
		Use:   "erase (--request-id ID | FILE)",
		Short: "Scrub one request's content from every table",
		Long: `Scrub one request's payloads, headers, diffs, step results, errors and notes from every table.

Its keys, hashes, outcomes and destination references stay, so a replay does no work again, and stores no
content again. It cannot be undone. Kafka's copy, and whatever your handlers wrote, are yours to remove.

FILE has one id a line, or is a table or JSON Lines with a request_id column. For standard input, give -.
Nothing is erased unless all of it can be read. If an id of the file is not found, the exit code is 3.`,
		Example: "  onceward erase --request-id R104 --dry-run\n  onceward erase --request-id R104 --note \"ticket 4411\"\n  onceward erase ids.csv --dry-run",
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) == 0 && len(ids) == 0:
				return errors.New(`required flag "request-id" not set; give it, or a file of ids, or - for standard input`)
			case len(args) > 1, len(args) == 1 && len(ids) > 0:
				return errors.New("give one file, or else --request-id before each id")
			case len(args) == 0 && file != IDFile{}:
				return errors.New("--column, --delimiter, --encoding and --header-line are for a file")
			}
			return nil
		},
		RunE: p.Action(func(ctx context.Context, args []string) error {
			if len(args) == 0 {
				return p.erase(ctx, by, ids, erasure)
			}
			file.Name = args[0]
			return p.edition.EraseFile(ctx, by, file, erasure)
		}),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&ids, "request-id", nil, "the request's `id`; may be repeated")
	flags.Func("column", "read the ids from the file's own column, as `request_id=HEADING`", func(column string) error {
		if file.Column != "" {
			return errors.New("--column takes one value here; run the command once for each")
		}
		file.Column = column
		return nil
	})
	flags.StringVar(&file.Encoding, "encoding", "", "the file's `encoding`, such as windows-1250 (default: Unicode, or Windows-1252)")
	flags.StringVar(&file.Delimiter, "delimiter", "", "the `character` between a table's cells, or tab (default: by its header)")
	flags.UintVar(&file.HeaderLine, "header-line", 0, "the `line` of a table's header (default: the first with a request_id column)")
	flags.StringVar(&erasure.Consumer, "consumer", "", "only in the consumer with this `name`, and not in the outbox")
	flags.StringVar(&erasure.Note, "note", "", "the `reason`, for the record")
	flags.BoolVar(&erasure.DiscardUnsent, "discard-unsent", false, "give up the request's events that are still in the outbox")
	flags.BoolVar(&erasure.DryRun, "dry-run", false, "count, and change nothing")
	cmd.MarkFlagsMutuallyExclusive("consumer", "discard-unsent")
	ByFlag(cmd, &by)
	return cmd
}

// erase takes each request in a transaction of its own, so one that is refused does not hold up the others.
func (p *Program) erase(ctx context.Context, by string, ids []string, e recovery.Erasure) error {
	for _, id := range ids {
		if err := (event.Key{RequestID: id, Operation: "any"}).Validate(); err != nil {
			return UsageError{err}
		}
	}
	operator, err := p.eraser(ctx, by, e)
	if err != nil {
		return err
	}
	var failures []error
	for _, id := range distinct(ids) {
		e.RequestID = id
		done, err := operator.Erase(ctx, e)
		switch {
		case err == nil:
			if done == (recovery.Erased{}) {
				p.Log.WarnContext(ctx, "no table holds anything of that request; ids are case-sensitive", "request_id", id)
			}
			err = p.printErased(e, done, 0, nil)
		case len(ids) > 1:
			err = fmt.Errorf("request %s was not erased: %w", id, err)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func (p *Program) eraser(ctx context.Context, by string, e recovery.Erasure) (recovery.Operator, error) {
	operator, books, err := p.Operator(ctx, by)
	if err == nil && e.Consumer != "" {
		_, err = knownConsumers(ctx, books, []string{e.Consumer})
	}
	return operator, err
}

// printErased takes the id's line if it came from a file, and the refusal if it was not erased.
func (p *Program) printErased(e recovery.Erasure, done recovery.Erased, line int, refusal error) error {
	view := struct {
		RequestID string `json:"request_id"`
		Entries   int    `json:"entries"`
		Reviews   int    `json:"reviews"`
		Events    int    `json:"events"`
		Published int    `json:"published"`
		DryRun    bool   `json:"dry_run"`
		Found     bool   `json:"found"`
		Notices   int    `json:"notices,omitempty"`
		Line      int    `json:"line,omitempty"`
		Refusal   string `json:"refusal,omitempty"`
	}{e.RequestID, done.Entries, done.Reviews, done.Events, done.Published, e.DryRun, refusal != nil || done != recovery.Erased{}, done.Notices, line, ""}
	id := text.Printable(e.RequestID)
	sentence := fmt.Sprintf("%s request %s from %s, %s and %s.",
		Either(e.DryRun, "Would erase", "Erased"), id, plural(done.Entries, "entry", "entries"),
		plural(done.Reviews, "review", "reviews"), plural(done.Events, "discarded event", "discarded events"))
	switch {
	case refusal != nil:
		view.Refusal = refusal.Error()
		sentence = fmt.Sprintf("Cannot erase request %s: %s.", id, text.Printable(view.Refusal))
	case !view.Found:
		sentence = fmt.Sprintf("Found nothing to erase of request %s.", id)
	case done.Published > 0:
		sentence += fmt.Sprintf(" That includes the published log, which has %s of it.", plural(done.Published, "event", "events"))
	}
	if done.Notices > 0 {
		sentence += " That includes " + plural(done.Notices, "cancel or signal whose key has", "cancels or signals whose keys have") + " no entry."
	}
	if line > 0 {
		sentence = fmt.Sprintf("Line %d: %s", line, sentence)
	}
	return PrintResult(p, view, sentence)
}
