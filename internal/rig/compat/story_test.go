//go:build slow

package compat_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
	"github.com/onceward/onceward/transport/kafka"
)

var newFixtures = flag.Int("fixtures.write", 0, "dump the stories, with pg_dump, as the fixtures of the release with this `number`")

var (
	errBroken   = retry.Persistent(errors.New("broken"))
	errNotNow   = retry.NotSent(retry.Transient(errors.New("not now")))
	errDeclined = retry.Reject("declined")
)

// story makes a shop's database through the product. Each request is named for what becomes of it.
type story struct {
	*shop
	broker *Kafka
}

// It is set years back, so that a fixture is old on the day that it is dumped.
func newStory(t *testing.T) *story {
	s := &story{shop: &shop{t: t, db: ClockedUnshardedDatabase(t, shopTables), version: "v1"}}
	s.setClock(time.Date(2021, 3, 1, 9, 0, 0, 0, time.UTC))
	s.broker, _ = FakeBroker(t)
	transport := kafka.New(kafka.Config{Brokers: s.broker.Brokers})
	t.Cleanup(func() { transport.Close() })
	s.transport = transport
	return s
}

func TestTheStoriesLeaveAllThatThisVersionCanStore(t *testing.T) {
	t.Parallel()
	whole, sharded := newStory(t), newStory(t)
	sharded.part()
	for _, chapter := range []func(){
		whole.restore, whole.retain, whole.publish, whole.pay, whole.mend, whole.bill, whole.follow, whole.verify, whole.operate, whole.leaveUnderWay,
	} {
		chapter()
	}

	if *newFixtures > 0 {
		whole.dump(fmt.Sprint("release-", *newFixtures))
		sharded.dump(fmt.Sprint("release-", *newFixtures, "-shards"))
	}
	Equal(t, append(unusedOfSchema(whole.db, sharded.db), unusedOfCode(t, whole.db, sharded.db)...), slices.Concat(leftOutOfSchema, leftOutOfCode))
}

// dump also writes down what the fixture answers.
func (s *story) dump(name string) {
	t := s.t
	if _, err := os.Stat(fmt.Sprintf("release-%d.sum", *newFixtures)); err == nil || *newFixtures == 1 {
		t.Fatalf("release %d is frozen", *newFixtures)
	}
	s.db.Do("INSERT INTO public.dumped VALUES (now())")
	dump, err := exec.CommandContext(t.Context(), "pg_dump", "--no-owner", "--rows-per-insert=1000", "--exclude-schema=test_clock|backup_*", s.db.URL).Output()
	Must(t, err)
	// Comments, psql's own commands, settings that would outlast the load, and the test's clock.
	noise := regexp.MustCompile(`(?m)^(--|\\|SET |SELECT pg_catalog.set_config).*\n|^\n|test_clock\.`)
	Must(t, os.WriteFile("testdata/"+name+".sql", noise.ReplaceAll(dump, nil), 0o644))
	writeAnswers(t, name)
}

// fail has the calls, such as "charge R1", end with err. With nil they work again.
func (s *story) fail(err error, calls ...string) {
	for _, call := range calls {
		s.troubles.Store(call, func(context.Context) error { return err })
	}
}

// hang has a call stand still until its context ends. The channel is closed once it does.
func (s *story) hang(call string) <-chan struct{} {
	hung := make(chan struct{})
	begin := sync.OnceFunc(func() { close(hung) })
	s.troubles.Store(call, func(ctx context.Context) error {
		begin()
		<-ctx.Done()
		return ctx.Err()
	})
	return hung
}

// event takes a key as [keyOf] does, and then any cents, as in "A|2 7".
func (s *story) event(spec string) event.Event {
	short, cents, _ := strings.Cut(spec, " ")
	key := keyOf(short)
	return event.Event{
		Topic: "orders", RequestID: key.RequestID, Revision: key.Revision, Operation: key.Operation, ID: "event " + spec,
		Time: s.now(), ProducerVersion: "p1", Payload: []byte(`{"cents":` + cmp.Or(cents, "5") + `}`),
	}
}

func (s *story) record(spec string) event.Record {
	e := s.event(spec)
	r := e.Record()
	r.Time = e.Time
	return r
}

func (s *story) send(consumer string, specs ...string) {
	s.t.Helper()
	for _, spec := range specs {
		s.deliver(consumer, s.record(spec))
	}
}

func (s *story) deliver(consumer string, r event.Record) ledger.Disposition {
	s.t.Helper()
	result, err := s.app(consumer).Deliver(s.t.Context(), consumer, r)
	Must(s.t, err)
	s.keep(consumer, r)
	return result.Disposition
}

// keep lets a fixture's test deliver the record again.
func (s *story) keep(consumer string, r event.Record) {
	encoded, err := json.Marshal(r)
	Must(s.t, err)
	s.db.Do("INSERT INTO public.delivered (consumer, record) VALUES ($1, $2)", consumer, string(encoded))
}

func (s *story) redo(consumer, key string, how recovery.Mending) {
	s.t.Helper()
	how.Note = "it was wrong"
	for _, mended := range Collect(s.t, s.operator(consumer).Redo(s.t.Context(), consumer, recovery.Redoing{Keys: []event.Key{keyOf(key)}}, how)) {
		Must(s.t, mended.Refusal)
	}
}

func (s *story) accept(consumer, requestID string) {
	s.t.Helper()
	_, err := s.operator(consumer).Accept(s.t.Context(), s.review(consumer, requestID), recovery.Mending{Note: "the new price is right"})
	Must(s.t, err)
}

func (s *story) cancel(consumer, key string, want recovery.CancelAnswer) {
	s.t.Helper()
	cancelled, err := s.operator(consumer).Cancel(s.t.Context(), consumer, keyOf(key), recovery.Decision{Note: "the customer asked"})
	Must(s.t, err)
	Equal(s.t, cancelled.Answer, want)
}

func (s *story) erase(consumer, requestID string) {
	s.t.Helper()
	_, err := s.operator().Erase(s.t.Context(), recovery.Erasure{Consumer: consumer, RequestID: requestID, Note: "ticket 7"})
	Must(s.t, err)
}
