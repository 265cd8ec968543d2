package program

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/command/correction"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

// This file has the commands that give a key another payload.

func (p *Program) reviewAcceptCommand() *cobra.Command {
	var (
		m  recovery.Mending
		by string
	)
	cmd := &cobra.Command{
		Use: "accept ID", Short: "Run a conflict's key again, with the payload that was received",
		Long: `Run a conflict's key again, with the payload that was received.

The handler is told what it replaces, and the ledger keeps both payloads. A later copy of either is a
duplicate, and the producer's next revision is still free. The rules of ` + "`ledger redo`" + ` apply.`,
		Example: `  onceward review accept 1 --dry-run
  onceward review accept 1 --note "sales confirms the new price"`,
		Args: cobra.ExactArgs(1),
		RunE: p.Action(func(ctx context.Context, args []string) error {
			ids, err := parseReviewIDs(args)
			if err != nil {
				return err
			}
			operator, books, _, err := p.operatorWithCode(ctx, by)
			if err != nil {
				return err
			}
			review, err := books.Review(ctx, ids[0])
			if err != nil {
				return err
			}
			return p.printMended(ctx, listOf(operator.Accept(ctx, review.ID, m)), mendedView{Consumer: review.Consumer, By: operator.Name, DryRun: m.DryRun}, false)
		}),
	}
	changeFlags(cmd, &m.Note, &m.DryRun, &by)
	mendFlags(cmd, &m)
	return cmd
}

// amend is `review retry --payload`.
func (d *decider) amend(ctx context.Context, review ledger.Review, stdin io.Reader) (recovery.Ruling, error) {
	original, err := d.books.ReviewedRecord(ctx, review.ID)
	if err == nil && review.Kind == ledger.ReviewFailed {
		original, err = d.books.Original(ctx, review.Consumer, *review.Key)
	}
	if err != nil {
		return recovery.Ruling{}, err
	}
	payload, err := readPayload(d.payloadFile, stdin, original)
	if err != nil {
		return recovery.Ruling{}, err
	}
	d.mending.Note, d.mending.DryRun = d.Note, d.DryRun
	return d.operator.Amend(ctx, review.ID, payload, d.mending)
}

// readPayload takes a file's bytes as they are, except for the mark that some editors put before text.
func readPayload(path string, in io.Reader, original event.Record) ([]byte, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, UsageError{err}
		}
		defer func() { _ = file.Close() }()
		in = file
	}
	payload, err := io.ReadAll(io.LimitReader(in, engine.MaxPayloadBytes+1))
	switch {
	case err != nil:
		return nil, Usagef("reading the payload: %w", err)
	case len(payload) > engine.MaxPayloadBytes:
		return nil, Usagef("the payload is larger than the limit of %d bytes", engine.MaxPayloadBytes)
	case correction.IsText(payload):
		payload = canon.TrimBOM(payload)
		if err := correction.Check(payload, original.Value); err != nil {
			return nil, UsageError{err}
		}
	case correction.IsText(original.Value):
		return nil, Usagef("the payload that it corrects is text, and %s is not UTF-8; save it as UTF-8", path)
	}
	return payload, nil
}
