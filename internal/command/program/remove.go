package program

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/recovery"
)

func (p *Program) consumerRemoveCommand() *cobra.Command {
	var (
		how recovery.Removing
		by  string
	)
	cmd := &cobra.Command{
		Use: "remove NAME", Short: "Delete the ledger of a consumer that is no longer needed",
		Long: `Delete the ledger of a consumer that is no longer needed.

Pause it first. This cannot be undone, and the name can never be used again. Your own tables and the
Kafka group are left as they are. If it is interrupted, run it again.`,
		Example: `  onceward consumer remove old-billing --dry-run
  onceward consumer remove old-billing --note "replaced by billing"`,
		Args: cobra.ExactArgs(1),
		RunE: p.Action(func(ctx context.Context, args []string) error {
			name := args[0]
			operator, books, configured, err := p.operatorWithCode(ctx, by)
			if err != nil {
				return err
			}
			if slices.Contains(configured, name) && !how.DryRun {
				return Usagef("this program still has consumer %s; take it out of the configuration or the code first", name)
			}
			if standing, err := books.Standing(ctx, name); err != nil || standing.Pause == nil {
				if _, err := knownConsumers(ctx, books, args); err != nil {
					return err
				}
			}
			gone, err := operator.Remove(ctx, name, how)
			if err != nil {
				return err
			}
			return PrintResult(p, struct {
				Consumer    string `json:"consumer"`
				Entries     int    `json:"entries"`
				Unfinished  int    `json:"unfinished"`
				OpenReviews int    `json:"open_reviews"`
				By          string `json:"decided_by"`
				DryRun      bool   `json:"dry_run"`
			}{name, gone.Entries, gone.Unfinished, gone.OpenReviews, operator.Name, how.DryRun}, fmt.Sprintf("%s consumer %s, with %s (%d unfinished) and %s.",
				Either(how.DryRun, "Would remove", "Removed"), name, plural(gone.Entries, "entry", "entries"), gone.Unfinished, plural(gone.OpenReviews, "open review", "open reviews")))
		}),
	}
	changeFlags(cmd, &how.Note, &how.DryRun, &by)
	cmd.Flags().BoolVar(&how.Abandon, "abandon", false, "also drop open reviews, and unfinished entries that have had no effect")
	return cmd
}
