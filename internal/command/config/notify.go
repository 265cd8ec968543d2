package config

import (
	"context"
	"time"

	"github.com/onceward/onceward"
)

// Notify says where to tell a person that something waits.
type Notify struct {
	Line        int
	Webhook     string        `yaml:"webhook"`
	WebhookFile string        `yaml:"webhook_file"`
	Every       time.Duration `yaml:"every"`
	ConsoleURL  string        `yaml:"console_url"`
	Name        string        `yaml:"name"`

	// Notifier is set by a program that has one, so that this package links no sender.
	Notifier interface {
		onceward.Notifier
		Test(ctx context.Context) error
	}
}
