package cli

import (
	"fmt"

	"github.com/onceward/onceward/internal/command/config"
	"github.com/onceward/onceward/notify"
)

// openNotifier checks the file's notify section, if it has one. It makes no request.
func openNotifier(path string, n *config.Notify) error {
	if n == nil {
		return nil
	}
	if err := newNotifier(n); err != nil {
		return fmt.Errorf("%s: line %d: %w", path, n.Line, err)
	}
	return nil
}

func newNotifier(n *config.Notify) error {
	notifier, err := notify.New(notify.Config{Webhook: n.Webhook, WebhookFile: n.WebhookFile, Every: n.Every, ConsoleURL: n.ConsoleURL, Name: n.Name})
	if err != nil {
		return err
	}
	n.Notifier = notifier
	return nil
}
