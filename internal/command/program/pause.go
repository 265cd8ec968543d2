package program

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/recovery"
)

func (p *Program) pauseCommand() *cobra.Command {
	var note string
	cmd := p.switchCommand(true, func(ctx context.Context, o recovery.Operator, consumer string) (bool, error) {
		return o.Pause(ctx, consumer, recovery.Pausing{Note: note})
	})
	cmd.Use, cmd.Short = "pause --consumer NAME", "Stop a consumer in every process; calls under way finish"
	cmd.Example = `  onceward pause --consumer charges --note "the provider is migrating"`
	cmd.Flags().StringVar(&note, "note", "", "the `reason`, for the record")
	return cmd
}

func (p *Program) resumeCommand() *cobra.Command {
	cmd := p.switchCommand(false, func(ctx context.Context, o recovery.Operator, consumer string) (bool, error) {
		return o.Resume(ctx, consumer)
	})
	cmd.Use, cmd.Short, cmd.Example = "resume --consumer NAME", "Let a paused consumer go on", "  onceward resume --consumer charges"
	return cmd
}

func (p *Program) switchCommand(paused bool, turn func(context.Context, recovery.Operator, string) (bool, error)) *cobra.Command {
	var consumer, by string
	cmd := &cobra.Command{RunE: p.Action(func(ctx context.Context, _ []string) error {
		if err := (inbox.Consumer{Name: consumer}).Validate(); err != nil {
			return UsageError{err}
		}
		operator, books, err := p.Operator(ctx, by)
		if err != nil {
			return err
		}
		// A consumer may be paused before its first start, so an unknown name is reported and not refused.
		known, err := books.Consumers(ctx)
		if pg.UnlessDown(err) == nil && len(known) > 0 {
			known, err = p.ConsumersBesides(ctx, books, consumer)
		}
		if pg.UnlessDown(err) != nil {
			return err
		}
		changed, err := turn(ctx, operator, consumer)
		if err != nil {
			return err
		}
		if len(known) > 0 {
			p.Log.WarnContext(ctx, fmt.Sprintf("no consumer named %q has run or is configured, and nothing changed for %s%s", consumer, strings.Join(known, ", "),
				Either(paused, "; if the name is mistyped, resume it and pause the right one", "")))
		}
		return PrintResult(p, struct {
			Consumer string `json:"consumer"`
			Paused   bool   `json:"paused"`
			Changed  bool   `json:"changed"`
		}{consumer, paused, changed}, fmt.Sprintf("Consumer %s %s %s.", consumer,
			Either(changed, "is now", "was already"), Either(paused, "paused", "free to run")))
	})}
	cmd.Flags().StringVar(&consumer, "consumer", "", "the consumer's `name`")
	_ = cmd.MarkFlagRequired("consumer")
	ByFlag(cmd, &by)
	return cmd
}
