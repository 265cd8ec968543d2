// Package check finds what in a configuration would fail later. It only reads: it writes no row,
// makes no topic, joins no group and calls no webhook.
//
// Whatever it cannot look at is a finding too, so that a report with no error claims no more than is known.
package check

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/command/config"
	"github.com/onceward/onceward/internal/command/program"
	"github.com/onceward/onceward/internal/engine"
)

// Options says what to check.
type Options struct {
	Offline bool
	// Register adds the program's Go consumers. It may be nil.
	Register func(context.Context, *onceward.App, *pgxpool.Pool) error
	// OpenRegistry is a [config.RegistryOpener] that also returns the registry.
	OpenRegistry func(config.SchemaRegistry, *tls.Config) (Registry, config.Decoders, error)
	// OpenNotifier checks a notify section, and sends nothing.
	OpenNotifier func(*config.Notify) error
}

// checker is the state of one run.
type checker struct {
	Options
	program *program.Program
	report  Report
	survey  *config.Survey
	// settings is the file, with the flags and the environment laid over it.
	settings config.File
	// pool is nil unless the database has answered. readable means that its ledger can be read.
	pool     *pgxpool.Pool
	readable bool
	// shards is nil until the ledger is known to be migrated.
	shards    pg.Shards
	consumers []consumer

	registry    Registry
	registryTLS *tls.Config
}

// consumer is one of the file's, or one of the program's own.
type consumer struct {
	engine.Settings
	at config.Place
	// ready is nil for a Go handler.
	ready *config.Handler
	// inbox is nil if a fault keeps it from being built.
	inbox *inbox.Inbox
}

// Run fails only if it is interrupted.
func Run(ctx context.Context, p *program.Program, options Options) (Report, error) {
	c := &checker{Options: options, program: p}
	if c.readSettings() {
		c.connect(ctx)
		c.buildConsumers(ctx)
		c.checkLedger(ctx)
		for _, each := range c.consumers {
			c.checkRetentionTimes(each)
			c.checkHandler(ctx, each)
		}
		c.checkKafka(ctx)
		c.checkRegistry(ctx)
	}
	c.report.sort()
	return c.report, ctx.Err()
}

// about takes the path of a setting from the top of the file.
func (c *checker) about(kind Kind, path ...string) subject {
	return subject{&c.report, kind, "", c.survey.Root.At(path...)}
}

func (c *checker) aboutConsumer(kind Kind, of consumer, path ...string) subject {
	return subject{&c.report, kind, of.Name, of.at.At(path...)}
}

// aboutRetention has the line of the consumer's own setting, or else of the file's.
func (c *checker) aboutRetention(kind Kind, of consumer) subject {
	about := c.aboutConsumer(kind, of, "retention")
	if file := c.survey.Root.At("retention"); of.ready != nil && about.at.Line == of.at.Line && file.Line > 0 {
		about.at = file
	}
	return about
}

// whyNot is the mend for what needs a server that was not asked.
func (c *checker) whyNot() string { return program.Either(c.Offline, mendOffline, mendAbove) }

var errNoDatabase = errors.New("the check has no connection to the database")

// buildConsumers registers every consumer as a run would, which finds what is wrong between them.
func (c *checker) buildConsumers(ctx context.Context) {
	pool := c.pool
	if pool == nil {
		cfg, err := pgxpool.ParseConfig("sslmode=disable")
		if err == nil {
			cfg.BeforeConnect = func(context.Context, *pgx.ConnConfig) error { return errNoDatabase }
			pool, err = pgxpool.NewWithConfig(ctx, cfg)
		}
		if err != nil {
			c.about(setting).add(Error, "correct the PG variables of the environment", "PostgreSQL's client cannot be set up")
			return
		}
		defer pool.Close()
	}
	app := onceward.New(pool, nil, onceward.Config{Schema: c.settings.Schema, Logger: c.program.Log})
	mistakes := 0
	noteMistakes := func(s subject, mend string) {
		var all interface{ Unwrap() []error }
		if _, err := app.Only(); errors.As(err, &all) {
			for _, mistake := range all.Unwrap()[mistakes:] {
				s.add(Error, mend, "%v", mistake)
				mistakes++
			}
		}
	}
	for i, own := range c.settings.Consumers {
		added := consumer{Settings: engine.Settings(own.Settings()), at: c.survey.Root.At("consumers").Item(i), ready: &own.Handler}
		about := c.aboutConsumer(setting, added)
		if c.survey.FaultyConsumers[i] {
			about.add(NotChecked, mendAbove, "how the consumer's other settings fit together")
		} else if err := own.Register(app, c.settings.Schema); err != nil {
			about.add(Error, mendSetting, "%v", err)
		} else {
			noteMistakes(about, mendSetting)
			added.inbox = app.Operator("").Inboxes[own.Name]
		}
		c.consumers = append(c.consumers, added)
	}
	configured := len(app.Consumers())
	c.register(ctx, app, pool)
	noteMistakes(c.about(setting), "correct the consumer in the program's Register")
	inboxes := app.Operator("").Inboxes
	for _, name := range app.Consumers()[configured:] {
		c.consumers = append(c.consumers, consumer{Settings: (*engine.Consumer)(inboxes[name]).Settings(), inbox: inboxes[name]})
	}
	if len(c.consumers) == 0 && c.Register == nil && !c.survey.Faulty["consumers"] {
		c.about(setting).add(Warning, "list them in onceward.yaml, or name a file with --config", "no consumers are configured, so a run would only relay")
	}
}

func (c *checker) register(ctx context.Context, app *onceward.App, pool *pgxpool.Pool) {
	if c.Register == nil {
		return
	}
	switch err := c.Register(ctx, app, pool); {
	case errors.Is(err, errNoDatabase):
		c.about(setting).add(NotChecked, c.whyNot(), "the program's own consumers, since its Register needs the database")
	case err != nil:
		c.about(setting).add(Failed, "mend its cause, and check again", "the program's Register failed: %v", err)
	}
}

func (c *checker) checkHandler(ctx context.Context, of consumer) {
	if of.ready == nil {
		c.aboutConsumer(handler, of).add(NotChecked, tryIt,
			"what its Go code does, and the tables, topics and services that it uses")
		return
	}
	for _, field := range of.ready.StrayBraces() {
		c.aboutConsumer(handler, of, "handler", field).add(Warning, mendSetting, "%s", config.BracesWarning)
	}
	if of.ready.Type == "webhook" {
		c.aboutConsumer(handler, of, "handler", "url").add(NotChecked, tryIt,
			"whether the webhook answers, since a call could have an effect")
	}
	for _, s := range of.ready.Statements() {
		about := c.aboutConsumer(statement, of, slices.Concat([]string{"handler"}, s.Path)...)
		if c.pool == nil {
			about.add(NotChecked, c.whyNot(), "the %s, since only the database can read it", strings.Join(s.Path, " "))
			continue
		}
		statementCheck{about, c.pool, s}.run(ctx)
	}
}

func (of consumer) group() string { return cmp.Or(of.Group, of.Name) }
