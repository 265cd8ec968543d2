package config

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/handlers/forward"
	"github.com/onceward/onceward/handlers/reviewqueue"
	"github.com/onceward/onceward/handlers/sql"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/pipeline"
	"github.com/onceward/onceward/recovery"
)

// Handler chooses and sets up a ready handler. Each setting is for the type that its tag names.
type Handler struct {
	Type string `yaml:"type"`

	Statement string `yaml:"statement" for:"sql"`
	Lookup    string `yaml:"lookup" for:"sql"`
	Topic     string `yaml:"topic" for:"forward"`

	Webhook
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
	for range c.Handler.StrayBraces() {
		log.WarnContext(ctx, BracesWarning, "consumer", c.Name, "line", c.Line)
	}
	for _, statement := range c.Handler.Statements() {
		switch err := statement.Check(ctx, pool); {
		case pg.Code(err) == syntaxError:
			return fmt.Errorf("consumer %s, on line %d: %w", c.Name, c.Line, err)
		case err != nil:
			log.WarnContext(ctx, statement.Warning, "consumer", c.Name, "line", c.Line, "error", errors.Unwrap(err))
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
		effect, err = h.webhook(c.Settings())
		if err == nil {
			effect.Finish, err = h.Finish.build(c.reads, schema)
		}
	default:
		return nil, effect, fmt.Errorf("the type must be sql, webhook, forward or reviewqueue, not %.40q", h.Type)
	}
	for _, field := range reflect.VisibleFields(reflect.TypeOf(h)) {
		if owner := field.Tag.Get("for"); owner != "" && owner != h.Type && !reflect.ValueOf(h).FieldByIndex(field.Index).IsZero() {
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
