package onceward

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/offsets"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/outbox"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/relay"
)

type (
	// Event is what [App.Enqueue] takes.
	Event = event.Event
	// Key identifies a piece of work.
	Key = event.Key
	// Consumer describes one consumer.
	Consumer = inbox.Consumer
)

// Transport is a broker, such as those in transport/kafka and transport/watermill.
type Transport interface {
	relay.Publisher
	inbox.Source
	// Validate reports a setting that could never work.
	Validate() error
	// Ping reports whether a broker answers.
	Ping(ctx context.Context) error
}

// Config works at its zero value.
type Config struct {
	// Schema is the PostgreSQL schema of Onceward's tables. The default is "onceward".
	Schema string
	// Shards is how many the ledger must be in, as migrations.Up or migrations.Move made it. With another number
	// the app refuses to run, drain, or take or repair work. It still enqueues. Zero takes the ledger as it is.
	Shards int
	// Source is the CloudEvents source of the events that this app enqueues.
	Source string
	// Version is your software's version. It travels with events and is kept in the audit trail.
	Version string
	// RelayElsewhere keeps this app from relaying. Another process must then do it.
	RelayElsewhere bool
	// Relay tunes the relay. Its Schema, Logger and Metrics default to those here.
	Relay relay.Config
	// Grace is how long work in hand may go on once [App.Run] is told to stop. A call that is cut
	// short then is an unknown write, so let it exceed the calls' timeouts. The default is 25 seconds.
	Grace time.Duration
	// IsolateGaps has [inbox.ErrGap] stop only the consumer that met it. By default it ends the
	// whole run, since after a restore the other consumers may have lost work too, and show no sign.
	IsolateGaps bool
	// StallAfter is how long a record may wait before [App.Status] says that its consumer makes no progress.
	// The default is a minute.
	StallAfter time.Duration
	// Notify tells a person when something begins to wait for them, during [App.Run] and at the end of [App.Drain].
	Notify Notifier
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
	// Metrics gets the series. The default is a registry of the app's own.
	Metrics prometheus.Registerer
}

// App is an outbox, its relay, and any number of consumers, on one database and one broker.
type App struct {
	pool      *pgxpool.Pool
	transport Transport
	cfg       Config
	health    *health

	mu        sync.Mutex
	consumers []consumer
	// onces has the consumers of [App.Once], by name.
	onces map[string]*engine.Once
	// mistakes holds what was wrong with registrations, until a call can return it.
	mistakes []error
	running  int
}

type consumer struct {
	name, group string
	topics      offsets.Selection
	inbox       *inbox.Inbox
	// worker is nil for a transactional handler.
	worker *recovery.Worker
}

// New returns an app. It connects to nothing, and leaves closing the pool and the transport to
// you. The transport may be nil in an app that only enqueues, or only takes [App.Deliver].
func New(pool *pgxpool.Pool, transport Transport, cfg Config) *App {
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	cfg.Relay.Schema = cmp.Or(cfg.Relay.Schema, cfg.Schema)
	cfg.Relay.Logger = cmp.Or(cfg.Relay.Logger, cfg.Logger)
	if cfg.Metrics == nil {
		cfg.Metrics = prometheus.NewRegistry()
		cfg.Metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	}
	cfg.Relay.Metrics = cmp.Or(cfg.Relay.Metrics, cfg.Metrics)
	return &App{pool: pool, transport: transport, cfg: cfg, health: &health{}, onces: map[string]*engine.Once{}}
}

// Enqueue adds events to tx. They are published if, and only if, it commits.
func (a *App) Enqueue(ctx context.Context, tx pgx.Tx, events ...Event) error {
	return a.outbox().Enqueue(ctx, tx, events...)
}

func (a *App) outbox() outbox.Outbox {
	return outbox.Outbox{Schema: a.cfg.Schema, Source: a.cfg.Source, ProducerVersion: a.cfg.Version}
}

// Consume registers a consumer whose effects are in the app's database. A mistake in it is
// returned by [App.Run] and the app's other methods. Consume panics while the app is running,
// since the consumer would never start.
func (a *App) Consume(c Consumer, handler inbox.Handler) {
	in, err := inbox.New(a.pool, c, handler, a.inboxConfig())
	a.register(c, consumer{inbox: in}, err)
}

// Perform registers a consumer whose effects are in other systems. It is otherwise like [App.Consume].
func (a *App) Perform(c Consumer, effect recovery.Effect) {
	var added consumer
	worker, err := recovery.New(a.pool, c, effect, a.inboxConfig())
	if err == nil {
		added = consumer{inbox: worker.Inbox(), worker: worker}
	}
	a.register(c, added, err)
}

func (a *App) inboxConfig() inbox.Config {
	return inbox.Config{Schema: a.cfg.Schema, Version: a.cfg.Version, Logger: a.cfg.Logger, Metrics: a.cfg.Metrics}
}

func (a *App) register(c Consumer, added consumer, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.running > 0 {
		panic("onceward: consumer " + c.Name + " was registered while the app is running")
	}
	added.name, added.group, added.topics = c.Name, cmp.Or(c.Group, c.Name), engine.Settings(c).Selection()
	for _, other := range a.consumers {
		err = cmp.Or(err, added.clash(other))
	}
	if err != nil {
		a.mistakes = append(a.mistakes, err)
		return
	}
	a.consumers = append(a.consumers, added)
}

func (c consumer) clash(other consumer) error {
	if c.name == other.name {
		return fmt.Errorf("two consumers are named %s", c.name)
	}
	switch {
	case c.group != other.group:
	case slices.ContainsFunc(c.topics.Named, other.topics.Has), slices.ContainsFunc(other.topics.Named, c.topics.Has):
		return fmt.Errorf("consumers %s and %s read one topic as group %s, so each would get only a part of it", other.name, c.name, c.group)
	case c.topics.Pattern() != "" && other.topics.Pattern() != "":
		return fmt.Errorf("consumers %s and %s each have a topic pattern in group %s, and would share out a topic that matches both; give each its own group",
			other.name, c.name, c.group)
	}
	return nil
}

func (a *App) consumer(name string) (consumer, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := errors.Join(a.mistakes...); err != nil {
		return consumer{}, err
	}
	for _, c := range a.consumers {
		if c.name == name {
			return c, nil
		}
	}
	return consumer{}, fmt.Errorf("no consumer is named %q", name)
}

// working is [App.consumer] for a caller that goes on to the ledger.
func (a *App) working(ctx context.Context, name string) (consumer, error) {
	c, err := a.consumer(name)
	if err != nil {
		return c, err
	}
	return c, a.checkShards(ctx)
}

func (a *App) checkShards(ctx context.Context) error {
	return pg.Schema(a.cfg.Schema).CheckShards(ctx, a.pool, a.cfg.Shards)
}

// Consumers returns the names of the registered consumers, in the order of their registration.
func (a *App) Consumers() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return pg.Column(a.consumers, func(c *consumer) string { return c.name })
}

// Only returns an app that has just the named consumers of this one. It fails if any registration was mistaken.
func (a *App) Only(names ...string) (*App, error) {
	a.mu.Lock()
	mistakes := errors.Join(a.mistakes...)
	a.mu.Unlock()
	if mistakes != nil {
		return nil, mistakes
	}
	only := &App{pool: a.pool, transport: a.transport, cfg: a.cfg, health: a.health, onces: map[string]*engine.Once{}}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		c, err := a.consumer(name)
		if err != nil {
			return nil, err
		}
		only.consumers = append(only.consumers, c)
	}
	return only, nil
}

// Ledger returns the record of what every consumer in the app's schema has done.
func (a *App) Ledger() *ledger.Ledger {
	return ledger.Open(a.pool, ledger.Config{Schema: a.cfg.Schema})
}
