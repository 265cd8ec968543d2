package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/metrics"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/wake"
)

// Publisher sends records to a broker. It must be safe for concurrent use.
type Publisher interface {
	// Publish returns one error for each record, nil once the broker holds it durably. No two
	// of the records share a topic and key, so they may be sent in any order. It returns when
	// ctx ends, with an error for each record still in doubt.
	Publish(ctx context.Context, records []event.Record) []error
}

// RunPublisher is a [Publisher] with which a busy key need not take a round trip for each event.
type RunPublisher interface {
	Publisher
	// PublishRun takes records of one topic and key, and returns how many of the first the broker
	// holds durably. It may stop anywhere, but whatever happens the broker must never come to hold
	// one of them without all those before it. After an error the rest go through Publish.
	PublishRun(ctx context.Context, run []event.Record) (acknowledged int, err error)
}

// A Publisher wraps one of these when the broker's answer was no. Any other error is taken for an
// outage of the record's topic.
var (
	ErrRecordRefused = errors.New("the broker refused the record")
	ErrTopicRefused  = errors.New("the broker refused the topic")
)

// Config works at its zero value.
type Config struct {
	// Schema is the PostgreSQL schema of Onceward's tables. The default is "onceward".
	Schema string
	// BatchSize is the most events in one pass. The default is 2,000. A pass also ends at 8 MiB.
	BatchSize int
	// PollInterval is the longest pause between looks at an empty outbox. The default is 100 ms.
	// An enqueue from Go in the relay's own process ends the pause.
	PollInterval time.Duration
	// Lease is how long a dead relay keeps its share of the keys. The default is 6 seconds, and
	// the others take the share within a sixth of that.
	Lease time.Duration
	// KeepPublished, unless 0, is how long each acknowledged event stays in the published log, with its
	// position. The log lets you prove that events arrived, and send them again; see docs/published.md.
	KeepPublished time.Duration
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
	// Metrics, unless nil, gets the series that docs/operations.md lists.
	Metrics prometheus.Registerer
}

// Validate reports a field that is out of range.
func (c Config) Validate() error {
	if c.BatchSize < 0 || c.PollInterval < 0 || c.Lease < 0 {
		return errors.New("the relay's batch size, poll interval and lease cannot be negative")
	}
	if c.KeepPublished != 0 && c.KeepPublished < minKeep {
		return fmt.Errorf("the relay's keep_published is %s; give at least %s, or leave it out", c.KeepPublished, minKeep)
	}
	return pg.Schema(c.Schema).Validate()
}

// Relay publishes one outbox, or its share of it.
type Relay struct {
	pool        *pgxpool.Pool
	publisher   Publisher
	schema      pg.Schema
	batchSize   int
	listLimit   int
	idle, lease time.Duration
	// keep is how long the published log keeps an event. It is 0 if this relay writes no log.
	keep time.Duration
	// patience is the longest deadline of any statement.
	patience time.Duration
	// promoteEvery is how often the relay looks for delayed events that are due.
	promoteEvery time.Duration
	log          *slog.Logger
	metrics      *metrics.Set
	// compacted has the topics that were warned of.
	compacted sync.Map
}

// New returns a relay. It connects to nothing until it runs.
func New(pool *pgxpool.Pool, publisher Publisher, cfg Config) (*Relay, error) {
	if pool == nil || publisher == nil {
		return nil, errors.New("a relay needs a pool and a publisher")
	}
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	return &Relay{
		pool:         pool,
		publisher:    publisher,
		schema:       pg.Schema(cfg.Schema),
		batchSize:    cmp.Or(cfg.BatchSize, 2000),
		listLimit:    defaultListLimit,
		idle:         cmp.Or(cfg.PollInterval, 100*time.Millisecond),
		lease:        cmp.Or(cfg.Lease, 6*time.Second),
		keep:         cfg.KeepPublished,
		patience:     bulkPatience,
		promoteEvery: promoteInterval,
		log:          cmp.Or(cfg.Logger, slog.Default()),
		metrics:      metrics.In(cfg.Metrics),
	}, nil
}

// Run publishes until ctx ends, finishes the batch in hand, gives up its share, and returns nil.
// It fails only at the start, without a database or its schema; later it waits out whatever is down.
func (r *Relay) Run(ctx context.Context) error {
	if err := r.schema.Check(ctx, r.pool); err != nil {
		return loop.UnlessStopped(ctx, err)
	}
	s := r.newSession(ctx, math.MaxInt64, true)
	defer s.end(ctx)
	var probing sync.WaitGroup
	defer probing.Wait()
	probing.Go(func() { s.probeUntilStopped(ctx) })

	watched, unwatch := r.watch(ctx)
	defer unwatch()
	s.poll(watched)
	return nil
}

// poll repeats passes until ctx ends. The one under way may then finish.
func (s *session) poll(ctx context.Context) {
	woken, stop := wake.Listen(s.schema.Name())
	defer stop()
	polls := pace{longest: min(s.idle, s.lease/renewals), woken: woken}
	pass := func(work context.Context) (int, error) {
		s.quiet = polls.quiet()
		done, err := s.pass(work)
		if done.moved > 0 {
			polls.found()
		}
		return done.moved, err
	}
	loop.Repeat(ctx, loop.Outage{Log: s.log, What: "relaying"}, polls.longest, pass, func(context.Context, time.Duration) error {
		polls.pause(ctx)
		return nil
	})
}

// watch shows one of the relay's loops to the probes.
func (r *Relay) watch(ctx context.Context) (context.Context, func()) {
	return loop.Watch(ctx, loop.Name{Loop: "relay"}, publishTimeout+min(r.idle, r.lease/renewals))
}

// A drain gives up on events in another relay's share after this long without progress.
const drainPatience = 45 * time.Second

// Drained counts what [Relay.Drain] did.
type Drained struct {
	// Published counts the events that this relay sent.
	Published int
}

// Drain publishes what is due in the outbox now, or sees other relays do it. It leaves behind
// the events that wait on a refusal, and fails if the database or the broker is down.
func (r *Relay) Drain(ctx context.Context) (total Drained, err error) {
	if err := r.schema.Check(ctx, r.pool); err != nil {
		return total, err
	}
	s := r.newSession(ctx, 0, false)
	defer s.end(ctx)
	for more := true; more; more = s.moreDue {
		if err := s.promoteDue(ctx); err != nil {
			return total, err
		}
	}
	if s.horizon, err = queryValue[int64](ctx, r, selectNewest); err != nil {
		return total, err
	}
	work, cancel := loop.Finish(ctx)
	defer cancel()
	for oldest, since := int64(0), time.Now(); ctx.Err() == nil; {
		done, err := s.pass(work)
		if total.Published += done.published; cmp.Or(err, done.outage) != nil {
			return total, cmp.Or(err, done.outage)
		}
		if done.moved > 0 {
			continue
		}
		switch left, err := s.oldestSendable(work, oldest); {
		case err != nil:
			return total, err
		case left == 0:
			return total, r.warnOfRefused(ctx)
		case left != oldest:
			oldest, since = left, time.Now()
		case time.Since(since) > drainPatience+r.lease:
			return total, fmt.Errorf("event %d is in the share of another relay, which is not publishing it", left)
		}
		loop.Sleep(ctx, 20*time.Millisecond)
	}
	return total, ctx.Err()
}

func (r *Relay) warnOfRefused(ctx context.Context) error {
	refused, err := queryValue[int](ctx, r, countRefused)
	if err != nil {
		return err
	}
	if refused > 0 {
		r.log.WarnContext(ctx, "events that the broker refused are waiting; see `onceward outbox list`", "events", refused)
	}
	return nil
}
