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
	notifier, err := notify.New(notify.Config{Webhook: n.Webhook, WebhookFile: n.WebhookFile, Every: n.Every, ConsoleURL: n.ConsoleURL, Name: n.Name})
	if err != nil {
		return fmt.Errorf("%s: line %d: %w", path, n.Line, err)
	}
	n.Notifier = notifier
	return nil
}
