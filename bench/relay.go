package main

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/outbox"
	"github.com/onceward/onceward/relay"
	"github.com/onceward/onceward/transport"
	"github.com/onceward/onceward/transport/kafka"
	"github.com/onceward/onceward/transport/watermill"
)

var (
	relayBacklog = &side{name: "relay", events: 200_000, run: draining(ownOutbox(franz), workload{})}
	relayLogged  = &side{name: "relay-log", events: 200_000, run: draining(loggedOutbox, workload{})}
	relayHot     = &side{name: "relay-hot", events: 2000, slow: true, run: draining(ownOutbox(franz), workload{hot: true})}
	relayLarge   = &side{name: "relay-large", events: 1600, run: draining(ownOutbox(franz), workload{large: true})}
	relayDriver  = &side{name: "relay-driver", events: 60_000, run: draining(ownOutbox(watermillDriver), workload{})}
)

// enqueuer adds events to a transaction.
type enqueuer func(context.Context, pgx.Tx, ...event.Event) error

// system is an outbox, and the service that empties it.
type system struct {
	enqueue enqueuer
	run     func(context.Context) error
}

// draining times a relay from its start until the broker holds the whole backlog.
func draining(build func(*scope, *database) system, w workload) func(*trial) figures {
	return func(t *trial) figures {
		db := t.newDatabase()
		w.topic = t.newTopic()
		sys := build(t.scope, db)
		t.buildBacklog(db, sys.enqueue, w, t.events)
		var stop func()
		got := t.rate(func() {
			stop = t.background(sys.run)
			t.awaitPublished(w.topic, t.events)
		})
		stop()
		t.checkTopic(w.topic, t.events)
		return got
	}
}

// buildBacklog enqueues the first n events, and leaves the planner with fresh statistics.
func (s *scope) buildBacklog(db *database, enqueue enqueuer, w workload, n int) {
	writers := 2
	if w.hot {
		writers = 1
	}
	s.inParallel(writers, n, w.perTransaction(), func(ctx context.Context, from, to int) error {
		return enqueue.commit(ctx, db, w.events(from, to)...)
	})
	s.exec(db, "ANALYZE")
}

// commit enqueues the events in a transaction of their own.
func (enqueue enqueuer) commit(ctx context.Context, db *database, events ...event.Event) error {
	return pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error { return enqueue(ctx, tx, events...) })
}

type closingTransport interface {
	onceward.Transport
	Close() error
}

// driver makes one of Onceward's two Kafka transports.
type driver func(transport.Config) closingTransport

func franz(cfg transport.Config) closingTransport           { return kafka.New(cfg) }
func watermillDriver(cfg transport.Config) closingTransport { return watermill.New(cfg) }

func (s *scope) newApp(db *database, d driver) *onceward.App {
	return s.newAppWith(db, d, onceward.Config{})
}

func (s *scope) newAppWith(db *database, d driver, cfg onceward.Config) *onceward.App {
	s.describe("Onceward's relay and consumer", "the defaults, with "+linked("franz-go")+" unless the row says otherwise; a backlog is timed from the relay's start; "+
		"the relay does not wait for the disk when it deletes, since a lost delete is only a repeat")
	broker := d(transport.Config{Brokers: []string{s.kafka().Address}, Logger: quiet})
	s.cleanup(func() { _ = broker.Close() })
	cfg.Logger = quiet
	return onceward.New(db.Pool, broker, cfg)
}

func loggedOutbox(s *scope, db *database) system {
	return system{outbox.Enqueue, s.newAppWith(db, franz, onceward.Config{Relay: relay.Config{KeepPublished: 30 * 24 * time.Hour}}).Run}
}

func ownOutbox(d driver) func(*scope, *database) system {
	return func(s *scope, db *database) system { return system{outbox.Enqueue, s.newApp(db, d).Run} }
}
