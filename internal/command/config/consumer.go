package config

import (
	"errors"
	"fmt"
	"time"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/retry"
)

// Consumer is one consumer, with one of the ready handlers.
type Consumer struct {
	decode, decodeKey inbox.Decoder

	Line           int
	Name           string    `yaml:"name"`
	Group          string    `yaml:"group"`
	Topics         []string  `yaml:"topics"`
	TopicPattern   string    `yaml:"topic_pattern"`
	FormerTopics   []string  `yaml:"former_topics"`
	Start          string    `yaml:"start"`
	Envelope       string    `yaml:"envelope"`
	Decode         string    `yaml:"decode"`
	Tombstones     string    `yaml:"tombstones"`
	Unavailable    string    `yaml:"unavailable_value"`
	Identity       Identity  `yaml:"identity"`
	Types          []string  `yaml:"types"`
	OrderBy        string    `yaml:"order_by"`
	Operation      string    `yaml:"operation"`
	Revision       *int64    `yaml:"revision"`
	Material       Material  `yaml:"material"`
	KeepFields     []string  `yaml:"keep_fields"`
	KeepPayloads   string    `yaml:"keep_payloads"`
	Retention      Retention `yaml:"retention"`
	LateRevisions  string    `yaml:"late_revisions"`
	Supersede      bool      `yaml:"supersede"`
	Retry          Retry     `yaml:"retry"`
	PauseOn        Burst     `yaml:"pause_on"`
	HoldOnFailover bool      `yaml:"hold_on_failover"`
	BatchSize      int       `yaml:"batch_size"`
	Workers        int       `yaml:"workers"`
	Handler        Handler   `yaml:"handler"`
}

// Material is [inbox.Material].
type Material struct {
	Include       []string `yaml:"include"`
	Exclude       []string `yaml:"exclude"`
	Trim          []string `yaml:"trim"`
	FoldCase      []string `yaml:"fold_case"`
	EmptyIsAbsent []string `yaml:"empty_is_absent"`
}

// Retry is [retry.Policy], or a policy's name.
type Retry struct {
	Attempts int             `yaml:"attempts"`
	Waits    []time.Duration `yaml:"waits"`
	Jitter   float64         `yaml:"jitter"`
	Timeout  time.Duration   `yaml:"timeout"`
}

func (r *Retry) fromText(name string) error {
	switch name {
	case "patient":
		*r = Retry(retry.Patient())
	case "quick":
		*r = Retry(retry.Quick())
	case "read":
		*r = Retry(retry.Read())
	default:
		return errors.New("no retry policy has that name; use patient, quick or read")
	}
	return nil
}

// Burst is [inbox.Burst].
type Burst struct {
	Escalations int           `yaml:"escalations"`
	Within      time.Duration `yaml:"within"`
}

// Settings returns the consumer in the library's terms.
func (c Consumer) Settings() inbox.Consumer {
	return inbox.Consumer{
		Name: c.Name, Group: c.Group, Topics: c.Topics, Start: inbox.Start(c.Start), Operation: c.Operation, Revision: c.Revision,
		Envelope: inbox.Envelope(c.Envelope), Types: c.Types, OrderBy: inbox.Order(c.OrderBy), Identity: c.Identity.settings(),
		TopicPattern: c.TopicPattern, FormerTopics: c.FormerTopics, Tombstones: inbox.Tombstones(c.Tombstones),
		UnavailableValue: c.Unavailable, Decode: c.decode, DecodeKey: c.decodeKey,
		Material: inbox.Material(c.Material), LateRevisions: inbox.LatePolicy(c.LateRevisions),
		Retry: retry.Policy(c.Retry), PauseOn: inbox.Burst(c.PauseOn), BatchSize: c.BatchSize, Workers: c.Workers,
		HoldOnFailover: c.HoldOnFailover, Supersede: c.Supersede, KeepFields: c.KeepFields, KeepPayloads: inbox.Payloads(c.KeepPayloads),
		Retention: c.Retention.Settings(),
	}
}

func (c Consumer) validate() error {
	if err := c.Settings().Validate(); err != nil {
		return err
	}
	if err := c.validateTopics(); err != nil {
		return err
	}
	if _, _, err := c.build(""); err != nil {
		return fmt.Errorf("consumer %s: handler: %w", c.Name, err)
	}
	return nil
}
