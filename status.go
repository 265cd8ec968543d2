package onceward

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/outbox"
)

// A status is wanted most while Kafka is down, so it does not wait long for it.
const brokerPatience = 5 * time.Second

// ErrNoBrokers is the [Status.BrokerErr] of an app that has no transport.
var ErrNoBrokers = errors.New("no Kafka brokers are set")

// Status is the health of everything in the app's schema, whichever process runs it.
type Status struct {
	Outbox    outbox.Backlog
	Consumers []ConsumerStatus
	// Jobs has the stored runs of verify and compare, by consumer and scope.
	Jobs []ledger.Job
	// ShardsDown has the shards that did not answer. The consumers' sums leave them out.
	ShardsDown []ShardDown
	// ReadOnly says that the database takes no writes from this app's connections.
	ReadOnly bool
	// BrokerUnreachable says that no broker answered.
	BrokerUnreachable bool
	// BrokerErr says why Kafka was not asked or did not answer, or else why a consumer's lag is not known.
	BrokerErr error
}

// ShardDown is a shard that did not answer. Err is a [ledger.ErrShardDown], and says why.
type ShardDown struct {
	Number int
	Err    error
}

// ConsumerStatus is the health of one consumer. Without Kafka, only its Name and Standing are known.
type ConsumerStatus struct {
	Name string
	ledger.Standing
	// Elsewhere says that the app does not have the consumer's topics and group, since another
	// program reads for it. Its topics are then taken to be those that it has read.
	Elsewhere bool
	// Lag counts the offsets from each partition's first unread record to its end. It is nil if that is not known.
	Lag *int64
	// LagErr says why it is not known although Kafka answers, as when a partition is offline, or
	// a producer's transaction has been open for [Config.StallAfter].
	LagErr error
	// Gap says that the consumer has stopped with [inbox.ErrGap], or will, and GapErr says why.
	// It is known only of the app's own, unless a shard has lost commits.
	Gap    bool
	GapErr error
	// Stalled lists the places where a record has waited for [Config.StallAfter], if the consumer
	// has read from none of them in that time. It is empty for a paused consumer.
	Stalled []ledger.StoredPosition
	// MissingTopics lists the consumer's topics that do not exist.
	MissingTopics []string
	// VanishedTopics lists those of them that it has read by its TopicPattern. Each stays missing
	// until it is made again, or is put in FormerTopics.
	VanishedTopics []string
	// UnmatchedPattern is the consumer's TopicPattern, if that matches no topic.
	UnmatchedPattern string
	// Losses says what became of records that the consumer may not have read.
	// The consumer opens a review for each when it next runs.
	Losses []string
}

// Status reads the backlogs from the database, and the lag from the broker. Where nothing seems to
// be reading, it watches for two seconds before it says so.
func (a *App) Status(ctx context.Context) (s Status, err error) {
	if a.cfg.StallAfter < 0 {
		return s, fmt.Errorf("StallAfter (%v) cannot be negative", a.cfg.StallAfter)
	}
	if s.Outbox, err = a.outbox().Backlog(ctx, a.pool); err != nil {
		return s, err
	}
	err = pg.CheckWritable(ctx, a.pool)
	s.ReadOnly = errors.Is(err, pg.ErrReadOnly)
	if err != nil && !s.ReadOnly {
		return s, err
	}
	if s.ShardsDown, err = a.shardsDown(ctx); err != nil {
		return s, err
	}
	names, err := a.Ledger().Consumers(ctx)
	if err = s.noteDown(err); err != nil {
		return s, err
	}
	gaps, err := store.Parted(ctx, a.pool, pg.Schema(a.cfg.Schema))
	if err = s.noteDown(err); err != nil {
		return s, err
	}
	// A shard may have lost every other trace of a consumer.
	names = slices.AppendSeq(names, maps.Keys(gaps))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(names, a.Consumers()...)))) {
		c := ConsumerStatus{Name: name, Gap: gaps[name] != nil, GapErr: gaps[name]}
		c.Standing, err = a.Ledger().Standing(ctx, name)
		if err = s.noteDown(err); err != nil {
			return s, err
		}
		s.Consumers = append(s.Consumers, c)
	}
	if s.Jobs, err = a.Ledger().Jobs(ctx); err != nil {
		return s, err
	}
	if a.transport == nil {
		s.BrokerErr = ErrNoBrokers
		return s, nil
	}
	if err := a.pingBroker(ctx); err != nil {
		s.BrokerUnreachable, s.BrokerErr = true, err
		return s, ctx.Err()
	}
	if err := a.inspectTopics(ctx, s.Consumers); err != nil {
		return s, err
	}
	for _, c := range s.Consumers {
		s.BrokerErr = cmp.Or(s.BrokerErr, c.LagErr)
	}
	return s, nil
}

func (a *App) shardsDown(ctx context.Context) (down []ShardDown, err error) {
	shards, err := pg.Schema(a.cfg.Schema).Shards(ctx, a.pool)
	for _, e := range shards.Down(ctx, a.pool) {
		down = append(down, ShardDown{e.Shard.Number, e})
	}
	return down, err
}

// noteDown takes the error of a shard, which may have gone down only now. It returns any other.
func (s *Status) noteDown(err error) error {
	e, down := errors.AsType[*pg.DownError](err)
	if down && !slices.ContainsFunc(s.ShardsDown, func(d ShardDown) bool { return d.Number == e.Shard.Number }) {
		s.ShardsDown = append(s.ShardsDown, ShardDown{e.Shard.Number, e})
	}
	return pg.UnlessDown(err)
}

func (a *App) pingBroker(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, brokerPatience)
	defer cancel()
	return a.transport.Ping(ctx)
}
