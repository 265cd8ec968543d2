package config

import (
	"cmp"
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

// Settings returns the times in the library's terms.
func (r Retention) Settings() inbox.Retention {
	never := new(time.Duration)
	return inbox.Retention{Payloads: *cmp.Or(r.Payloads, never), Keys: *cmp.Or(r.Keys, never)}
}

func (r *Retention) inherit(file Retention) {
	r.Payloads, r.Keys = cmp.Or(r.Payloads, file.Payloads), cmp.Or(r.Keys, file.Keys)
}

func (f File) validateRetention(c Consumer) error {
	return engine.Settings{Name: c.Name, Topics: c.Topics, TopicPattern: c.TopicPattern, Retention: c.Retention.Settings()}.CheckPublished(f.Relay.KeepPublished)
}
