package wmbridge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/identity"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/engine"
)

const checkTimeout = 30 * time.Second

// Config works at its zero value.
type Config struct {
	// Outbox takes the messages that handlers return. Its Schema is the ledger's too, and its
	// ProducerVersion is kept in the audit trail as the consumer's version.
	Outbox Outbox
	// Consumer may change a handler's settings. It is given a consumer that is named after the
	// handler, with the default revision 0 and the default operation "handle".
	Consumer func(handler string, c *inbox.Consumer)
	// Except names handlers that are left as they are, such as those that call other systems.
	Except []string
	// RecordKey gives a consumed message's record key, which Watermill leaves to each Pub/Sub.
	// [inbox.ByRecordKey] and [inbox.FromRecordKey] need it.
	RecordKey func(*message.Message) []byte
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
	// Metrics, unless nil, gets the series that docs/operations.md lists.
	Metrics prometheus.Registerer
}

// Install puts the inbox before the router's handlers, including those that are added later.
// Call it once, before the router runs. Its Run then fails on a bad setting, or without a database
// and its schema.
//
// Middleware that is added after Install runs inside the transaction, and on every attempt. It
// cannot hide a handler's failure, or call the handler again after one: the ledger does the retrying.
// That holds only for middleware that is added before the router runs.
// Middleware and decorators outside it see one extra, empty message as each handler starts.
//
// The rules of [inbox.Handler] apply to the handlers, which find the transaction with [Tx] or
// [SQLTx]. What they return goes to their publish topic through the outbox, and not to their publisher.
func Install(router *message.Router, pool *pgxpool.Pool, cfg Config) {
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	in := &installation{Config: cfg, pool: pool, owners: map[string]string{}}
	router.AddPlugin(in.check, func(router *message.Router) error {
		// Plugins run as the router starts, so this comes after the middleware that is yet to be added.
		router.AddMiddleware(keepFailure)
		return nil
	})
	router.AddSubscriberDecorators(func(inner message.Subscriber) (message.Subscriber, error) { return subscriber{inner, in}, nil })
	router.AddPublisherDecorators(func(inner message.Publisher) (message.Publisher, error) { return publisher{inner}, nil })
	router.AddMiddleware(middleware)
}

type installation struct {
	Config
	pool *pgxpool.Pool

	mu sync.Mutex
	// owners has the handler of each consumer.
	owners map[string]string
}

func (in *installation) check(router *message.Router) error {
	if in.pool == nil {
		return errors.New("the inbox needs a pool")
	}
	handlers := router.Handlers()
	for _, handler := range in.Except {
		// It is no error, since the handler may be added later.
		if _, ok := handlers[handler]; !ok {
			in.Logger.Warn("Except names no handler that the router has; if it is misspelt, the inbox covers that handler", "handler", handler)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), checkTimeout)
	defer cancel()
	if err := pg.Schema(in.Outbox.Schema).Check(ctx, in.pool); err != nil {
		return err
	}
	for _, handler := range slices.Sorted(maps.Keys(handlers)) {
		if slices.Contains(in.Except, handler) {
			continue
		}
		// This one only answers the question. The route makes its own.
		opened, err := in.open(handler, &route{}, nil)
		if err == nil {
			err = (*engine.Consumer)(opened).CheckUnread(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *installation) open(handler string, r *route, metrics prometheus.Registerer) (*inbox.Inbox, error) {
	consumer, err := in.consumer(handler)
	if err != nil {
		return nil, err
	}
	return inbox.New(in.pool, consumer, r, inbox.Config{
		Schema: in.Outbox.Schema, Version: in.Outbox.ProducerVersion, Logger: in.Logger, Metrics: metrics,
	})
}

func (in *installation) consumer(handler string) (inbox.Consumer, error) {
	c := inbox.Consumer{Name: consumerName(handler), Operation: defaultOperation, Revision: new(int64)}
	if in.Consumer != nil {
		in.Consumer(handler, &c)
	}
	if c.Identity.Type == "" && len(c.Types) == 0 && c.Identity.Operation != inbox.FromType {
		// Two CQRS events about one request may differ in nothing but their names.
		c.Identity.Type = inbox.FromHeader(event.HeaderType)
	}
	if err := c.Validate(); err != nil {
		return c, fmt.Errorf("handler %s: %w", handler, err)
	}
	if len(c.Topics) > 0 || c.TopicPattern != "" {
		return c, fmt.Errorf("handler %s: its consumer cannot have topics, since the router subscribes", handler)
	}
	reader, _ := identity.Compile(engine.RulesOf(c.Identity)) // Validate has checked it.
	if reader.RevisionIsOffset() || reader.RevisionIsRecordTime() {
		return c, fmt.Errorf("handler %s: its consumer's revision is the record's %s, which a message does not have", handler, c.Identity.Revision)
	}
	if in.RecordKey == nil && (c.OrderBy == inbox.ByRecordKey || reader.ReadsRecordKey()) {
		return c, fmt.Errorf("handler %s: its consumer uses the record key, so Config.RecordKey must say where a message has it", handler)
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if owner, taken := in.owners[c.Name]; taken && owner != handler {
		return c, fmt.Errorf("handlers %s and %s are both consumer %s, so each would take the other's work as done", owner, handler, c.Name)
	}
	in.owners[c.Name] = handler
	return c, nil
}

var unfit = regexp.MustCompile(`[^a-zA-Z0-9._-]+`)

// consumerName is the handler's name if that is allowed, and else a likeness with a hash of it.
// Ledgers are kept under its results, so they must never change.
func consumerName(handler string) string {
	name := unfit.ReplaceAllString(handler, "_")
	if name == handler && len(name) <= 128 {
		return name
	}
	sum := sha256.Sum256([]byte(handler))
	return fmt.Sprintf("%.119s-%x", name, sum[:4])
}
