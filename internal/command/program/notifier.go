package program

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/command/config"
)

func notifierOf(s config.File) onceward.Notifier {
	if s.Notify == nil {
		return nil
	}
	return s.Notify.Notifier
}

func (p *Program) notifyTestCommand() *cobra.Command {
	return &cobra.Command{
		Use: "test", Short: "Send a test message to the configuration's notify.webhook",
		Long:    "Send a test message to the configuration's notify.webhook.\n\nIt needs no database, and exits 1 unless the webhook takes the message.",
		Example: "  onceward notify test",
		RunE: p.Action(func(ctx context.Context, _ []string) error {
			s, err := p.Settings()
			if err != nil {
				return err
			}
			if s.Notify == nil {
				return Usagef("the configuration has no notify; add `notify: {webhook: ...}` at the top of the file")
			}
			if err := s.Notify.Notifier.Test(ctx); err != nil {
				return err
			}
			return PrintResult(p, &struct {
				Accepted bool `json:"accepted"`
			}{true}, "The webhook took the test message. Check that it shows in the channel.")
		}),
	}
}
