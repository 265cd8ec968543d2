//go:build slow

package compat_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/jobs"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/outbox"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/relay"
	"github.com/onceward/onceward/replay"
)

// This file has the chapters about topics, the outbox, and the checks of both.

func (s *story) produce(topic string, partition int32, r event.Record) event.Record {
	sent := &kgo.Record{Topic: topic, Partition: partition, Key: r.Key, Value: r.Value, Timestamp: s.now().Truncate(time.Millisecond)}
	for _, h := range r.Headers {
		sent.Headers = append(sent.Headers, kgo.RecordHeader{Key: h.Name, Value: h.Value})
	}
	// A client that knew a topic cannot write to a later one of that name.
	client := s.broker.Client(kgo.RecordPartitioner(kgo.ManualPartitioner()))
	defer client.Close()
	Must(s.t, client.ProduceSync(s.t.Context(), sent).FirstErr())
	r.Topic, r.Time, r.Position = topic, sent.Timestamp, &event.Position{Partition: partition, Offset: sent.Offset}
	return r
}

// change is an event of Debezium's about a row of customers. Its time is in seconds from the story's beginning.
func change(id, op string, lsn, at int, notes string) event.Record {
	return event.Record{Topic: "shop.public.customers", Key: fmt.Appendf(nil, `{"id":%q}`, id), Value: fmt.Appendf(nil,
		`{"op":%q,"after":{"notes":%q},"source":{"connector":"postgresql","name":"shop","schema":"public","table":"customers","lsn":%d,"ts_ms":%d}}`,
		op, notes, lsn, (1614589200+int64(at))*1000)}
}

// follow has the consumers that read envelopes, and those whose revisions come from a log.
func (s *story) follow() {
	s.fail(errNotNow, "feed parked")
	for _, spec := range []string{"first paid 1", "first paid 2", "first paid 3", "parked paid 1", "behind paid 1", "unwanted viewed 1"} {
		var id, kind, n string
		_, err := fmt.Sscan(spec, &id, &kind, &n)
		Must(s.t, err)
		e := s.event(id)
		e.Type, e.RecordKey, e.Payload = kind, []byte("account"), []byte(`"{\"n\":`+n+`}"`)
		s.deliver("feed", e.Record())
		if n == "2" {
			s.accept("feed", id)
			s.drain("feed")
		}
	}

	for _, r := range []event.Record{
		change("partial", "c", 10, 1, "long"), change("partial", "u", 20, 2, "__debezium_unavailable_value"),
		change("read", "c", 11, 1, "a"), change("read", "r", 30, 3, "b"),
		change("doubled", "c", 12, 1, "a"), change("doubled", "c", 13, 1, "b"),
		change("deleted", "c", 14, 1, "a"), change("deleted", "d", 15, 2, ""),
		change("stale", "u", 16, 2, "a"), change("stale", "u", 17, 3, "b"), change("stale", "u", 16, 1, "c"),
	} {
		s.deliver("mirror", r)
	}
	s.moveSource()
	s.restock()
}

// restock has a topic made again, so that its offsets begin again.
func (s *story) restock() {
	stock := func(sku, value string) event.Record {
		r := event.Record{Key: []byte(sku)}
		if value != "" {
			r.Value = []byte(value)
		}
		return s.produce("stock.eu", 1, r)
	}
	s.broker.CreateTopic("stock.eu", 2)
	stock("raised", `{"left":3}`)
	stock("raised", `{"left":2}`)
	s.drain("stock")
	_, err := s.broker.Admin.DeleteTopic(s.t.Context(), "stock.eu")
	Must(s.t, err)
	s.broker.CreateTopic("stock.eu", 2)
	s.db.Advance(time.Second)
	for _, r := range []event.Record{stock("raised", `{"left":1}`), stock("deleted", `{"left":1}`), stock("deleted", "")} {
		s.keep("stock", r)
	}
	s.drain("stock")
}

// moveSource has a person accept that the source's log has begun again.
func (s *story) moveSource() {
	s.deliver("mirror", change("moved", "c", 100, 5, "a"))
	Equal(s.t, s.deliver("mirror", change("moved", "u", 1, 6, "b")), ledger.Invalid)
	s.decide("mirror", "moved", recovery.Retry)
}

// enqueue sets every field of an event.
func (s *story) enqueue(topic, id string) {
	e := s.event(id)
	e.Topic, e.ID, e.Type, e.Source, e.ContentType = topic, id, "placed", "shop", "application/json"
	e.Headers = event.Headers{{Name: "h", Value: []byte("v")}, {Name: "null"}}
	Must(s.t, pgx.BeginFunc(s.t.Context(), s.db, func(tx pgx.Tx) error { return outbox.Enqueue(s.t.Context(), tx, e) }))
}

func (s *shop) relay(to relay.Publisher) *relay.Relay {
	r, err := relay.New(s.db.Pool, to, relay.Config{KeepPublished: 12 * day, Logger: quiet})
	Must(s.t, err)
	return r
}

func (s *shop) drainOutbox(to relay.Publisher) {
	s.t.Helper()
	_, err := s.relay(to).Drain(s.t.Context())
	Must(s.t, err)
}

func (s *story) republish(how replay.Republishing) {
	s.t.Helper()
	how.Topic, how.By, how.Note = "orders", "ana", "the broker lost a disk"
	done, err := s.app("audit").Republish(s.t.Context(), how)
	Must(s.t, err)
	Equal(s.t, len(done.Events), 1)
}

func (s *story) publish() {
	t, box := s.t, outbox.Outbox{}
	s.broker.CreateTopic("orders", 2)
	for partition := range int32(2) {
		s.produce("orders", partition, s.record("passed-over"))
	}
	s.drain("audit")
	// The first relay keeps no log, and the log moves on to another slot in a sixth of its time.
	s.enqueue("out", "unlogged")
	publish(t, s.db, nil)
	s.enqueue("orders", "first-slot")
	s.drainOutbox(s.transport)
	s.db.Advance(2 * day)
	for _, id := range []string{"sent", "resent", "forgettable"} {
		s.enqueue("orders", id)
	}
	s.drainOutbox(s.transport)
	s.drain("audit")
	s.erase("", "forgettable")

	s.enqueue("orders", "lost")
	s.drainOutbox(s.transport)
	ends, err := s.broker.Admin.ListEndOffsets(t.Context(), "orders")
	Must(t, err)
	_, err = s.broker.Admin.DeleteRecords(t.Context(), ends.Offsets())
	Must(t, err)
	s.drain("audit")
	s.republish(replay.Republishing{RequestID: "resent", Since: s.now().Add(-time.Hour), Until: s.now().Add(time.Hour), OutOfOrder: true, PassedOver: true})
	s.drainOutbox(s.transport)
	s.drain("audit")

	s.enqueue("out", "held")
	s.enqueue("out", "discarded")
	s.drainOutbox(&recorder{answer: relay.ErrRecordRefused})
	_, err = box.Discard(t.Context(), s.db.Pool, Collect(t, box.Refused(t.Context(), s.db.Pool, outbox.Filter{RequestID: "discarded"}))[0].ID,
		outbox.Discarding{By: "ana", Note: "too large"})
	Must(t, err)
	s.enqueue("out", "held|2")
	// Go's Enqueue would take these for due, by the clock of its own process.
	s.db.Do(`SELECT onceward.enqueue('out', id, 1, 'op', '{"cents":5}', headers => '{"h": "v", "null": null}', event_id => id, type => 'placed',
		source => 'shop', producer_version => 'p1', not_before => now() + interval '1 year') FROM unnest('{timer,withdrawn}'::text[]) id`)
	_, err = box.Cancel(t.Context(), s.db.Pool, Collect(t, box.Delayed(t.Context(), s.db.Pool, outbox.Filter{RequestID: "withdrawn"}))[0].ID,
		outbox.Cancelling{By: "ana", Note: "paid in time"})
	Must(t, err)
}

func (s *story) verify() {
	t := s.t
	verify := func(consumer string, check replay.Check) error {
		_, err := s.app(consumer).Verify(t.Context(), consumer, check)
		return err
	}
	Must(t, verify("audit", replay.Check{Outbox: &replay.Database{}, Since: s.now().Add(-7 * day)}))
	Must(t, verify("audit", replay.Check{}))
	Must(t, verify("stock", replay.Check{}))
	Must(t, verify("lean", replay.Check{}))
	Fails(t, verify("audit", replay.Check{Strict: true, Each: func(replay.Discrepancy) error { return errors.New("no room") }}), "no room")
	// These are the calls of compare and of job retire.
	compared := jobs.Run{Consumer: "pay", Command: "compare", Scope: []string{"bank"}, Since: s.now().Add(-day), Until: s.now(), Started: time.Now()}
	Must(t, compared.Store(t.Context(), s.db.Pool, pg.Schema(""), jobs.End{Checked: 3}))
	Must(t, verify("desk", replay.Check{}))
	all, err := s.app().Ledger().Jobs(t.Context())
	Must(t, err)
	for _, job := range all {
		if job.Consumer == "desk" {
			Must(t, jobs.Retire(t.Context(), s.db.Pool, pg.Schema(""), job.ID, "ana", "it has no topic"))
		}
	}
}

// stalling refuses the topic "closed". It has no answer for any other.
type stalling struct{}

func (stalling) Publish(_ context.Context, records []event.Record) (errs []error) {
	for _, r := range records {
		if r.Topic == "closed" {
			errs = append(errs, relay.ErrTopicRefused)
		} else {
			errs = append(errs, errors.New("no answer"))
		}
	}
	return errs
}
