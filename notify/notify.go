// Package notify tells a person when something begins to wait for them, through an incoming webhook of Slack or Teams.
//
//	notifier, err := notify.New(notify.Config{Webhook: os.Getenv("ON_CALL_URL")})
//	app := onceward.New(pool, transport, onceward.Config{Notify: notifier})
//
// # Promises
//
//   - A cause is told once, across replicas and restarts. One that ends and comes back is told again.
//   - A message has no payload, key or reason. The webhook's URL is in no log, error or table.
//   - A webhook that is down or slow loses nothing. No connection to the database is held during a call.
//
// # Crash points
//
// A process takes a lease, looks, notes the time, calls, and then records what it told. If it dies before the
// call, another tells once the lease has ended. If it dies after, or no reply comes, the message is sent again.
package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/onceward/onceward/handlers/webhook"
	"github.com/onceward/onceward/internal/base/secret"
)

const (
	defaultEvery  = 5 * time.Minute
	maxConsoleURL = 300
)

// Config needs Webhook or WebhookFile. Give every replica the same one.
type Config struct {
	// Webhook is the URL to post to. It is a secret.
	Webhook string
	// WebhookFile is a file that holds the URL. It is read again for each message.
	WebhookFile string
	// Every is the least gap between two messages. The default is 5 minutes. Nothing is repeated at that interval.
	Every time.Duration
	// ConsoleURL is where a person finds the console. Without it, a message names a command in place of a link.
	ConsoleURL string
	// Name begins each message, to tell one installation from another. The default is "Onceward".
	Name string
}

// Notifier is for [onceward.Config.Notify].
type Notifier struct {
	every         time.Duration
	name, console string
	// address is a function so that printing a Notifier cannot show it.
	address func() (string, error)
	client  webhook.Client
}

// New checks the settings, and connects to nothing.
func New(cfg Config) (*Notifier, error) {
	n := &Notifier{
		every: cmp.Or(cfg.Every, defaultEvery), name: cmp.Or(cfg.Name, "Onceward"), client: webhook.Client{MaxReplyBytes: 4096},
		address: func() (string, error) { return cfg.Webhook, nil },
	}
	switch {
	case cfg.Every < 0:
		return nil, fmt.Errorf("notify: every (%v) cannot be negative", cfg.Every)
	case (cfg.Webhook == "") == (cfg.WebhookFile == ""):
		return nil, errors.New("notify needs either webhook or webhook_file")
	case cfg.WebhookFile != "":
		n.address = func() (string, error) { return secret.ReadFile(cfg.WebhookFile) }
	}
	if _, err := n.target(); err != nil {
		return nil, fmt.Errorf("notify: %w", err)
	}
	if cfg.ConsoleURL != "" {
		console := webURL(cfg.ConsoleURL)
		if console == nil || console.User != nil || len(console.String()) > maxConsoleURL || strings.ContainsAny(console.String(), `?#&<>"()`) {
			return nil, fmt.Errorf("notify: console_url must be like https://ops.example/onceward, of at most %d bytes, with no password or query", maxConsoleURL)
		}
		n.console = strings.TrimRight(console.String(), "/") + "/"
	}
	return n, nil
}

func (n *Notifier) target() (*url.URL, error) {
	address, err := n.address()
	if err != nil {
		return nil, err
	}
	if target := webURL(address); target != nil {
		return target, nil
	}
	return nil, errors.New("the webhook must be a URL that begins with https:// or http://")
}

// webURL returns nil for anything else. The parser's error would quote it.
func webURL(address string) *url.URL {
	address = strings.TrimSpace(address)
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" || parsed.Hostname() == "" || strings.Contains(address, " ") {
		return nil
	}
	return parsed
}

// Test sends a message that says it is a test. It needs no database, and does not count towards [Config.Every].
func (n *Notifier) Test(ctx context.Context) error {
	return n.post(ctx, n.body("this is a test", []item{{sentence: "Messages about what waits for a person will come here.", command: "status"}}))
}
