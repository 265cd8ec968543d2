package program

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

type takenView struct {
	// ID is the review's. It is null in a dry run.
	ID       *int64 `json:"id"`
	Consumer string `json:"consumer"`
	keyView
	By     string       `json:"decided_by"`
	DryRun bool         `json:"dry_run"`
	State  ledger.State `json:"state"`
	Caveat *string      `json:"caveat"`
}

func (p *Program) reviewTakeCommand() *cobra.Command {
	var (
		consumer, by string
		d            recovery.Decision
	)
	cmd := &cobra.Command{
		Use:   "take KEY",
		Short: "Open a review for an unknown write now, without waiting for its deadline",
		Long: `Open a review for an unknown write now, without waiting for its deadline.

The workers then stop looking it up, and it waits for your decision. It is refused while a call
is under way.`,
		Example: `  onceward review take --consumer charges 'O-7802|1|pay' --dry-run
  onceward review take --consumer charges 'O-7802|1|pay' --note "the lookup is down, and the customer is waiting"`,
		Args: cobra.ExactArgs(1),
		RunE: p.Action(func(ctx context.Context, args []string) error {
			if strings.TrimSpace(d.Note) == "" && !d.DryRun {
				return Usagef("say why with --note, for the record")
			}
			key, operator, books, err := p.findEntry(ctx, args[0], by, &consumer)
			if err != nil {
				return err
			}
			ruling, err := operator.Take(ctx, consumer, key, d)
			if err != nil {
				return err
			}
			taken := takenView{Consumer: consumer, keyView: viewKey(&key), By: operator.Name, DryRun: d.DryRun, State: ruling.State, Caveat: OrNull(ruling.Caveat)}
			if !d.DryRun {
				report, err := books.Report(ctx, consumer, key)
				if err != nil {
					return fmt.Errorf("the entry is now in review, but reading the review's id failed: %w", err)
				}
				if report.Review != nil {
					taken.ID = &report.Review.ID
				}
			}
			return PrintResult(p, taken, text.Printable(taken.sentence(p.name)))
		}),
	}
	consumerFlag(cmd, &consumer)
	changeFlags(cmd, &d.Note, &d.DryRun, &by)
	return cmd
}

func (t takenView) sentence(program string) string {
	said := fmt.Sprintf("Entry %s %s in review.", t.Key, Either(t.DryRun, "would be", "is now"))
	if t.Caveat != nil {
		said += " Take note: " + *t.Caveat + "."
	}
	if t.ID != nil {
		said += fmt.Sprintf(" `%s review show %d` says what to do next.", program, *t.ID)
	}
	return said
}
