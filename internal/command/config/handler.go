package config

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/handlers/forward"
	"github.com/onceward/onceward/handlers/reviewqueue"
	"github.com/onceward/onceward/handlers/sql"
	"github.com/onceward/onceward/handlers/webhook"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/pipeline"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// Handler chooses and sets up a ready handler. Each setting is for the type that its tag names.
type Handler struct {
	Type string `yaml:"type"`

	Statement string `yaml:"statement" for:"sql"`
	Lookup    string `yaml:"lookup" for:"sql"`
	Topic     string `yaml:"topic" for:"forward"`

	URL              string            `yaml:"url" for:"webhook"`
	LookupURL        string            `yaml:"lookup_url" for:"webhook"`
	LookupList       string            `yaml:"lookup_list" for:"webhook"`
	LookupMatch      map[string]string `yaml:"lookup_match" for:"webhook"`
	Headers          map[string]string `yaml:"headers" for:"webhook"`
	Secret           string            `yaml:"secret" for:"webhook"`
	QuoteKey         bool              `yaml:"quote_key" for:"webhook"`
	DestinationField string            `yaml:"destination_field" for:"webhook"`
	StrictLookup     bool              `yaml:"strict_lookup" for:"webhook"`
	MaxReplyBytes    int64             `yaml:"max_reply_bytes" for:"webhook"`
	Rejected         []int             `yaml:"rejected" for:"webhook"`
	Statuses         map[int]string    `yaml:"statuses" for:"webhook"`
	RepeatSafety     string            `yaml:"repeat_safety" for:"webhook"`
	Remembers        time.Duration     `yaml:"remembers" for:"webhook"`
	Risk             string            `yaml:"risk" for:"webhook"`
	Timeout          time.Duration     `yaml:"timeout" for:"webhook"`
	Settle           time.Duration     `yaml:"settle" for:"webhook"`
	Authoritative    bool              `yaml:"authoritative" for:"webhook"`
	Verify           bool              `yaml:"verify" for:"webhook"`
	Scope            string            `yaml:"scope" for:"webhook"`
	HashKeys         bool              `yaml:"hash_keys" for:"webhook"`
	Deadline         time.Duration     `yaml:"deadline" for:"webhook"`
	Lease            time.Duration     `yaml:"lease" for:"webhook"`
	Limits           Limits            `yaml:"limits" for:"webhook"`
	Finish           Finish            `yaml:"finish" for:"webhook"`
}

// Limits is [retry.Limits].
type Limits struct {
	Concurrency int           `yaml:"concurrency"`
	RetryShare  float64       `yaml:"retry_share"`
	Failures    int           `yaml:"failures"`
	Cooldown    time.Duration `yaml:"cooldown"`
}

func (h *Handler) fromText(name string) error { //nolint:unparam // shorthand needs the result
	h.Type = name
	return nil
}

// Register adds the consumer to an app whose tables are in schema.
func (c Consumer) Register(app *onceward.App, schema string) error {
	handler, effect, err := c.build(schema)
	switch {
	case err != nil:
	case handler != nil:
		app.Consume(c.Settings(), handler)
	default:
		app.Perform(c.Settings(), effect)
	}
	return err
}

// CheckAgainst reports a mistake that only the database can find. It only warns of one that the
// database may yet mend, such as a table that a migration is about to make.
func (c Consumer) CheckAgainst(ctx context.Context, pool *pgxpool.Pool, log *slog.Logger) error {
	type checker interface {
		Check(context.Context, *pgxpool.Pool) error
	}
	handler := func(text string) (checker, error) { return sql.New(text) }
	finisher := func(text string) (checker, error) { return sql.NewFinisher(text) }
	for _, setting := range []struct {
		compile       func(string) (checker, error)
		text, warning string
	}{
		{handler, c.Handler.Statement, "the consumer's statement cannot run, and every event will fail until the statement or the database is mended"},
		{handler, c.Handler.Lookup, "the consumer's lookup cannot run, and verify cannot check its effects until the lookup or the database is mended"},
		{finisher, c.Handler.Finish.Statement, "the consumer's finish statement cannot run, and no entry will be recorded until the statement or the database is mended"},
	} {
		statement, absent := setting.compile(setting.text)
		if absent != nil {
			continue
		}
		switch err := statement.Check(ctx, pool); {
		case pg.Code(err) == syntaxError:
			return fmt.Errorf("consumer %s, on line %d: %w", c.Name, c.Line, err)
		case err != nil:
			log.WarnContext(ctx, setting.warning, "consumer", c.Name, "line", c.Line, "error", errors.Unwrap(err))
		}
	}
	return nil
}

const syntaxError = "42601"

// build returns a transactional handler, or else an outside effect.
func (c Consumer) build(schema string) (handler inbox.Handler, effect recovery.Effect, err error) {
	h := c.Handler
	switch h.Type {
	case "sql":
		handler, err = h.sql()
	case "reviewqueue":
		handler = reviewqueue.Queue{Schema: schema}
	case "forward":
		if handler, err = (forward.Handler{Topic: h.Topic, Schema: schema}), event.ValidateTopic(h.Topic); c.reads(h.Topic) {
			err = errors.New("it forwards to a topic that it reads")
		}
	case "webhook":
		effect, err = c.webhook(h, c.Settings())
		if err == nil {
			effect.Finish, err = h.Finish.build(c.reads, schema)
		}
	default:
		return nil, effect, fmt.Errorf("the type must be sql, webhook, forward or reviewqueue, not %.40q", h.Type)
	}
	for field, value := range reflect.ValueOf(h).Fields() {
		if owner := field.Tag.Get("for"); owner != "" && owner != h.Type && !value.IsZero() {
			return nil, effect, fmt.Errorf("%s is a setting of the type %s, not of %s", field.Tag.Get("yaml"), owner, h.Type)
		}
	}
	return handler, effect, err
}

// statement is the sql handler with its lookup.
type statement struct {
	*sql.Handler
	pipeline.Serial
	lookup inbox.Lookup
}

func (s *statement) Lookup() inbox.Lookup { return s.lookup }

func (h Handler) sql() (s *statement, err error) {
	s = &statement{}
	s.Serial = pipeline.SerialFor(s)
	if s.Handler, err = sql.New(h.Statement); err != nil || h.Lookup == "" {
		return s, err
	}
	if s.lookup, err = sql.Lookup(h.Lookup); err != nil {
		err = fmt.Errorf("lookup: %w", err)
	}
	return s, err
}

type webhookBuilder func(Handler, inbox.Consumer) (recovery.Effect, error)

func (h Handler) webhook(consumer inbox.Consumer) (recovery.Effect, error) {
	statuses := map[int]webhook.Meaning{}
	for status, meaning := range h.Statuses {
		statuses[status] = webhook.Meaning(meaning)
	}
	for _, status := range h.Rejected {
		if _, twice := h.Statuses[status]; twice {
			return recovery.Effect{}, fmt.Errorf("status %d is in both rejected and statuses; keep it in one", status)
		}
		statuses[status] = webhook.Rejected
	}
	step, err := webhook.New(webhook.Config{
		URL: h.URL, LookupURL: h.LookupURL, Headers: maps.Clone(h.Headers), Secret: h.Secret, QuoteKey: h.QuoteKey,
		LookupList: h.LookupList, LookupMatch: maps.Clone(h.LookupMatch),
		DestinationField: h.DestinationField, StrictLookup: h.StrictLookup, Statuses: statuses, Client: &webhook.Client{MaxReplyBytes: h.MaxReplyBytes},
	})
	if err != nil {
		return recovery.Effect{}, err
	}
	step.RepeatSafety, step.Risk = retry.Safety(strings.ToUpper(h.RepeatSafety)), retry.Risk(strings.ToUpper(h.Risk))
	step.Remembers, step.Settle, step.Authoritative, step.Verify = h.Remembers, h.Settle, h.Authoritative, h.Verify
	step.Dependency = recovery.NewDependency(retry.Limits(h.Limits))
	if h.Timeout != 0 {
		step.Retry = new(consumer.Retry)
		step.Retry.Timeout = h.Timeout
	}
	effect := recovery.Effect{Steps: []recovery.Step{step}, Scope: h.Scope, HashKeys: h.HashKeys, Deadline: h.Deadline, Lease: h.Lease}
	return effect, effect.Validate(consumer)
}
