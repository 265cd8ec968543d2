package program

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/command/config"
	"github.com/onceward/onceward/internal/engine"
)

// duties is what one process is asked to do.
type duties struct {
	relay, consume, drain bool
	// desk takes whatever consumers and brokers are configured, and needs none.
	desk bool
	// mayLackKafka lets a program's own consumers do without brokers, since they may have no topics.
	mayLackKafka bool
	// offline needs no Kafka.
	offline bool
	// only names the consumers to run. Empty means all.
	only []string
}

// app returns an app that is ready for its duties.
func (p *Program) app(ctx context.Context, d duties) (*onceward.App, error) {
	s, err := p.Settings()
	if err != nil {
		return nil, err
	}
	configured := pg.Column(s.Consumers, func(c *config.Consumer) string { return c.Name })
	s.Consumers = slices.DeleteFunc(s.Consumers, func(c config.Consumer) bool {
		return !d.consume && !d.desk || len(d.only) > 0 && !slices.Contains(d.only, c.Name)
	})
	if p.register == nil {
		// Without Go handlers this is known now, and is told before a missing server is.
		if err := d.check(configured); err != nil {
			return nil, err
		}
	}
	var transport onceward.Transport
	optional := d.desk || d.mayLackKafka && len(s.Consumers) == 0
	if !d.offline && (!optional || len(s.Kafka.Brokers) > 0) {
		if transport, err = p.Transport(s.Kafka); err != nil {
			return nil, err
		}
	}
	pool, err := p.Connect(ctx, s)
	if err != nil {
		return nil, err
	}
	app := onceward.New(pool, transport, onceward.Config{
		Schema: s.Schema, Version: s.Version, Logger: p.Log, RelayElsewhere: !d.relay, Relay: s.Relay.Settings(),
		Grace: s.Grace, IsolateGaps: s.IsolateGaps, StallAfter: s.StallAfter, Notify: notifierOf(s),
	})
	if app, err = p.staff(ctx, app, pool, s, d); err != nil {
		return nil, err
	}
	if err = checkLedger(ctx, pool, s); err == nil && d.consume {
		// This refuses a ledger that is being moved, for which a consumer would keep waiting.
		_, err = pg.Schema(s.Schema).Shards(ctx, pool)
	}
	return app, err
}

// Desk returns an app for a command that only looks and decides.
func (p *Program) Desk(ctx context.Context) (*onceward.App, error) {
	return p.app(ctx, duties{desk: true})
}

// staff registers the file's consumers and the program's own, and keeps those that were asked for.
func (p *Program) staff(ctx context.Context, app *onceward.App, pool *pgxpool.Pool, s config.File, d duties) (*onceward.App, error) {
	for _, c := range s.Consumers {
		err := p.edition.Register(c, app, s.Schema)
		if err == nil && !d.desk {
			err = p.edition.CheckAgainst(c, ctx, pool, p.Log)
		}
		if err != nil {
			return nil, UsageError{err}
		}
	}
	if p.register != nil && (d.consume || d.desk) {
		if err := p.RegisterOwn(ctx, app, pool, s.Retention); err != nil {
			return nil, err
		}
	}
	chosen := d.only
	if len(chosen) == 0 {
		chosen = app.Consumers()
	}
	if _, err := app.Only(); err != nil {
		return nil, UsageError{err}
	}
	if err := d.check(app.Consumers()); err != nil {
		return nil, err
	}
	app, err := app.Only(chosen...)
	if err == nil && !d.desk {
		err = app.Validate()
	}
	if err != nil {
		return nil, UsageError{err}
	}
	if d.consume && len(chosen) == 0 {
		p.Log.WarnContext(ctx, "no consumers are configured, so this process only relays")
	}
	return app, nil
}

// RegisterOwn adds the program's Go consumers. Each that has no retention takes the file's.
func (p *Program) RegisterOwn(ctx context.Context, app *onceward.App, pool *pgxpool.Pool, r config.Retention) error {
	configured := len(app.Consumers())
	if err := p.register(ctx, app, pool); err != nil {
		return err
	}
	inboxes := app.Operator("").Inboxes
	for _, name := range app.Consumers()[configured:] {
		if err := (*engine.Consumer)(inboxes[name]).DefaultRetention(r.Settings()); err != nil {
			return UsageError{err}
		}
	}
	return nil
}

// check fails unless the program has the consumers that its duties need.
func (d duties) check(have []string) error {
	for _, name := range d.only {
		if slices.Contains(have, name) {
			continue
		}
		known := "no consumers are configured"
		if len(have) > 0 {
			known = "the configuration has " + strings.Join(have, ", ")
		}
		return Usagef("no consumer is named %q in this program, so it has no handler for it (%s); "+
			"name its file with --config, or use the program that has its Go handler", name, known)
	}
	if d.consume && !d.relay && len(have) == 0 {
		return Usagef("no consumers are configured: list them in %s, or name a file with --config", defaultConfigFile)
	}
	return nil
}

// appOf returns an app with one consumer, whose name may be left out if there is no other.
func (p *Program) appOf(ctx context.Context, consumer *string, d duties) (*onceward.App, error) {
	if *consumer != "" {
		d.only = []string{*consumer}
	}
	app, err := p.app(ctx, d)
	if err != nil {
		return nil, err
	}
	names := app.Consumers()
	if len(names) > 1 {
		return nil, Usagef("choose a consumer with --consumer: %s", strings.Join(names, ", "))
	}
	*consumer = names[0]
	return app, nil
}
