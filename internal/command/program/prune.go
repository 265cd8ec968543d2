package program

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/recovery"
)

func (p *Program) pruneCommand() *cobra.Command {
	var (
		only    []string
		pruning recovery.Pruning
	)
	cmd := &cobra.Command{
		Use:   "prune --older-than DURATION",
		Short: "Drop the payloads and audit rows of what was closed long ago",
		Long: `Drop the payloads and audit rows of entries and reviews that were closed long ago.

Keys, outcomes and hashes stay, so a replay still tells duplicates from conflicts. It works in small
transactions beside live consumers, never touches unfinished work, and can be stopped at any time.`,
		Example: "  onceward prune --older-than 30d --dry-run\n  onceward prune --older-than 90d --consumer billing",
		RunE:    p.Action(func(ctx context.Context, _ []string) error { return p.prune(ctx, only, pruning) }),
	}
	DurationFlag(cmd, &pruning.OlderThan, "older-than", "how `long` ago it must have been closed, such as 12h or 30d")
	_ = cmd.MarkFlagRequired("older-than")
	cmd.Flags().StringSliceVar(&only, "consumer", nil, "only the consumer with this `name`; may be repeated")
	cmd.Flags().BoolVar(&pruning.DryRun, "dry-run", false, "count, and change nothing")
	return cmd
}

func (p *Program) prune(ctx context.Context, consumers []string, pruning recovery.Pruning) error {
	operator, books, _, err := p.operatorWithCode(ctx, "")
	if err == nil {
		consumers, err = knownConsumers(ctx, books, consumers)
	}
	if err != nil {
		return err
	}
	var total recovery.Pruned
	meter := p.newMeter(ctx, "pruning", false)
	pruning.Progress = func(so recovery.Pruned) { meter.Set(int64(total.Deliveries+so.Deliveries), -1) }
	for i := 0; err == nil && i < len(consumers); i++ {
		var done recovery.Pruned
		done, err = operator.Prune(ctx, consumers[i], pruning)
		total = recovery.Pruned{Entries: total.Entries + done.Entries, Deliveries: total.Deliveries + done.Deliveries, Reviews: total.Reviews + done.Reviews}
	}
	meter.Clear()
	if err != nil && total == (recovery.Pruned{}) {
		return err
	}
	return errors.Join(err, PrintResult(p, struct {
		Entries    int  `json:"entries"`
		Reviews    int  `json:"reviews"`
		Deliveries int  `json:"deliveries"`
		DryRun     bool `json:"dry_run"`
	}{total.Entries, total.Reviews, total.Deliveries, pruning.DryRun}, fmt.Sprintf("%s the payloads of %s and %s, and %s.",
		Either(pruning.DryRun, "Would drop", "Dropped"), plural(total.Entries, "entry", "entries"), plural(total.Reviews, "review", "reviews"),
		plural(total.Deliveries, "audit row", "audit rows"))))
}
