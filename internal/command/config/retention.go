package config

import (
	"cmp"
	"fmt"
	"time"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/engine"
)

// Retention is [inbox.Retention]. A consumer takes from the file's each time that it leaves out, and its own 0 keeps for ever.
type Retention struct {
	Line     int
	Payloads *time.Duration `yaml:"payloads"`
	Keys     *time.Duration `yaml:"keys"`
}

func (r Retention) settings() inbox.Retention {
	never := new(time.Duration)
	return inbox.Retention{Payloads: *cmp.Or(r.Payloads, never), Keys: *cmp.Or(r.Keys, never)}
}

func (r *Retention) inherit(file Retention) {
	r.Payloads, r.Keys = cmp.Or(r.Payloads, file.Payloads), cmp.Or(r.Keys, file.Keys)
}

func (f File) validateRetention(c Consumer) error {
	if len(c.Topics) == 0 && c.TopicPattern == "" {
		return nil
	}
	if err := engine.CheckPublished(c.Retention.settings(), f.Relay.KeepPublished); err != nil {
		return fmt.Errorf("consumer %s: %w", c.Name, err)
	}
	return nil
}
