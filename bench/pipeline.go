package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/bench/internal/report"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/loop"
)

const (
	// primers go through first, so that the consumer has its partitions before the clock starts.
	primers = 64
	// With one event in a transaction, the writers would be the limit of either side's throughput.
	floodWriters, floodBatch = 2, 100
	latencySeconds           = 4
	p50, p99                 = "ms at p50", "ms at p99"
)

var (
	endToEnd       = &side{name: "end-to-end", events: 60_000, run: flooding(ownPipeline(franz))}
	endToEndDriver = &side{name: "end-to-end-driver", events: 2000, slow: true, run: flooding(ownPipeline(watermillDriver))}
	endToEndPeer   = &side{name: "end-to-end-peer", events: 2000, slow: true, run: flooding(bestWatermill.pipeline)}

	latency     = &side{name: "latency", cold: true, after: endToEndPeer, run: pacing(ownPipeline(franz))}
	latencyPeer = &side{name: "latency-peer", cold: true, after: endToEndPeer, run: pacing(bestWatermill.pipeline)}
)

// assembler makes a system that takes events from its outbox, through the topic, to their invoices.
// It counts each call of its handler.
type assembler func(s *scope, db *database, topic string, calls *atomic.Int64) system

func ownPipeline(d driver) assembler {
	return func(s *scope, db *database, topic string, calls *atomic.Int64) system {
		app := s.newApp(db, d)
		app.Consume(onceward.Consumer{Name: consumerName, Group: topic, Topics: []string{topic}},
			pipelinedHandler(func(work inbox.Work) (order, error) {
				calls.Add(1)
				return readOrder(work)
			}))
		return system{app.Enqueue, app.Run}
	}
}

// enqueuedElsewhere writes through the SQL function, as another process would, so nothing can tell the relay.
func enqueuedElsewhere(assemble assembler) assembler {
	return func(s *scope, db *database, topic string, calls *atomic.Int64) system {
		return system{enqueueBySQL, assemble(s, db, topic, calls).run}
	}
}

func enqueueBySQL(ctx context.Context, tx pgx.Tx, events ...event.Event) error {
	var batch pgx.Batch
	for _, e := range events {
		batch.Queue("SELECT onceward.enqueue(topic => $1, request_id => $2, revision => $3, operation => $4, payload => $5::bytea)",
			e.Topic, e.RequestID, e.Revision, e.Operation, e.Payload)
	}
	return tx.SendBatch(ctx, &batch).Close()
}

// pipeline is an assembled system at work.
type pipeline struct {
	*scope
	workload
	db      *database
	enqueue enqueuer
	calls   atomic.Int64
	stop    func()
}

func (s *scope) startPipeline(db *database, assemble assembler) *pipeline {
	p := &pipeline{scope: s, workload: workload{topic: s.newTopic()}, db: db}
	sys := assemble(s, db, p.topic, &p.calls)
	p.enqueue, p.stop = sys.enqueue, s.background(sys.run)
	s.must(p.enqueue.commit(s.ctx, db, p.events(0, primers)...))
	p.awaitEffects(0)
	return p
}

// awaitEffects waits for n invoices after the primers'. It spares the database until they are near.
func (p *pipeline) awaitEffects(n int) {
	p.await("handling", primers+n, func() int {
		if calls := int(p.calls.Load()); calls < primers+n {
			return calls
		}
		return p.integer(p.db, "SELECT count(*) FROM invoices")
	})
}

func (p *pipeline) stopAndCheck(n int) {
	p.stop()
	p.checkInvoices(p.db, 0, primers+n)
}

// flooding times events from the first enqueue to the last effect, with writers at full speed.
func flooding(assemble assembler) func(*trial) figures {
	return func(t *trial) figures {
		t.describe("Enqueue to effect, throughput", fmt.Sprintf("%d writers enqueue %d events in a transaction, as fast as they can, "+
			"while relay and consumer run; Onceward has the pipelined handler", floodWriters, floodBatch))
		p := t.startPipeline(t.newDatabase(), assemble)
		events := p.events(primers, primers+t.events)
		got := t.rate(func() {
			t.inParallel(floodWriters, t.events, floodBatch, func(ctx context.Context, from, to int) error {
				return p.enqueue.commit(ctx, p.db, events[from:to]...)
			})
			p.awaitEffects(t.events)
		})
		p.stopAndCheck(t.events)
		return got
	}
}

// pacing enqueues on a timetable. An event's latency runs from its place in that timetable, so a
// side that holds up its writers gains nothing by it.
func pacing(assemble assembler) func(*trial) figures {
	return func(t *trial) figures {
		t.describe("Enqueue to effect, latency", fmt.Sprintf("%d writers enqueue one event in a transaction, on a timetable at half the peer's median throughput so far; "+
			"measured from the time that an event was due to the commit timestamp of its effect", workers))
		rate := t.priorRate / 2
		t.events = t.scaled(int(rate * latencySeconds))
		p := t.startPipeline(t.newDatabase(), assemble)
		events := p.events(primers, primers+t.events)
		var began time.Time
		due := func(i int) time.Time { return began.Add(time.Duration(float64(i) / rate * float64(time.Second))) }
		got := t.rate(func() {
			began = time.Now()
			t.inParallel(workers, t.events, 1, func(ctx context.Context, i, _ int) error {
				loop.Sleep(ctx, time.Until(due(i)))
				return p.enqueue.commit(ctx, p.db, events[i])
			})
			p.awaitEffects(t.events)
		})
		p.stopAndCheck(t.events)
		waits := t.waits(p.db, primers, due)
		got[p50], got[p99] = report.Quantile(waits, 0.5), report.Quantile(waits, 0.99)
		return got
	}
}

// waits returns the milliseconds from each event's start to the commit of its effect, from the given number on.
func (s *scope) waits(db *database, first int, start func(i int) time.Time) (waits []float64) {
	for i, committed := range column[time.Time](s, db, "SELECT pg_xact_commit_timestamp(xmin) FROM invoices WHERE number >= $1 ORDER BY number", first) {
		waits = append(waits, 1000*committed.Sub(start(i)).Seconds())
	}
	return waits
}
