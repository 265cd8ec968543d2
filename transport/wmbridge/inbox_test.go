package wmbridge_test

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/message/router/middleware"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
	"github.com/onceward/onceward/transport/wmbridge"
)

func TestMain(m *testing.M) { Main(m) }

// feed is a subscriber that offers each message once, and shows what became of it.
type feed chan *message.Message

func (feed) Close() error { return nil }

func (f feed) Subscribe(ctx context.Context, _ string) (<-chan *message.Message, error) {
	context.AfterFunc(ctx, func() { close(f) })
	return f, nil
}

func (f feed) acks(t *testing.T, msg *message.Message) bool {
	t.Helper()
	f <- msg
	select {
	case <-msg.Acked():
		return true
	case <-msg.Nacked():
	case <-time.After(Patience):
		t.Fatal("the message was neither acked nor nacked")
	}
	return false
}

// publishFunc is a publisher.
type publishFunc func(topic string, msg *message.Message) error

func (publishFunc) Close() error { return nil }

func (f publishFunc) Publish(topic string, messages ...*message.Message) (err error) {
	for _, msg := range messages {
		err = errors.Join(err, f(topic, msg))
	}
	return err
}

func unused(t *testing.T) publishFunc {
	return func(topic string, msg *message.Message) error {
		t.Errorf("message %s was published directly to %s", msg.UUID, topic)
		return nil
	}
}

func newMessage(uuid, payload string, metadata ...string) *message.Message {
	msg := message.NewMessage(uuid, []byte(payload))
	for i := 0; i < len(metadata); i += 2 {
		msg.Metadata.Set(metadata[i], metadata[i+1])
	}
	return msg
}

const createEffects = "CREATE TABLE effects (n serial, what text)"

func database(t *testing.T) *DB {
	t.Parallel()
	return Database(t, createEffects)
}

func newRouter(t *testing.T, pool *pgxpool.Pool, cfg wmbridge.Config, outside ...message.HandlerMiddleware) *message.Router {
	if cfg.Logger == nil {
		cfg.Logger, _ = Log(t)
	}
	router := message.NewDefaultRouter(nil)
	router.AddMiddleware(outside...)
	wmbridge.Install(router, pool, cfg)
	return router
}

func run(t *testing.T, router *message.Router) *Running {
	t.Helper()
	running := Go(t, router.Run)
	Receive(t, router.Running())
	return running
}

func write(ctx context.Context, what string) error {
	_, err := wmbridge.Tx(ctx).Exec(ctx, "INSERT INTO effects (what) VALUES ($1)", what)
	return err
}

func writeKey(msg *message.Message) error {
	work := wmbridge.WorkFrom(msg.Context())
	return write(msg.Context(), work.Consumer+" "+work.Key.String())
}

func effects(db *DB) []string { return db.Strings("SELECT what FROM effects ORDER BY n") }

func enqueued(db *DB) []string {
	return db.Strings(`SELECT concat_ws(' ', topic, event_id, concat(request_id, '|', revision, '|', operation), convert_from(record_key, 'UTF8'))
		FROM onceward.outbox ORDER BY id`)
}

func waiting(wait time.Duration) wmbridge.Config {
	return wmbridge.Config{Consumer: func(_ string, c *inbox.Consumer) { c.Retry = retry.Policy{Waits: []time.Duration{wait, wait}} }}
}

func TestAMessageIsKnownByItsKeyOrElseItsUUID(t *testing.T) {
	db, in := database(t), make(feed)
	router := newRouter(t, db.Pool, wmbridge.Config{})
	router.AddConsumerHandler("h", "in", in, writeKey)
	run(t, router)
	for _, msg := range []*message.Message{
		newMessage("u1", `{"a":1}`), newMessage("u1", `{"a":1}`), newMessage("u1", `{"a":2}`), newMessage("u2", "\x00not JSON"),
		newMessage("u3", `{"request_id":"R","revision":2}`), newMessage("u4", `{"request_id":"R","revision":2}`),
		newMessage("u5", "", event.HeaderRequestID, "S", event.HeaderOperation, "pay"), newMessage("", "{}"),
		newMessage("u6", `{"revision":"9fceb02"}`),
	} {
		Equal(t, in.acks(t, msg), true)
	}
	Equal(t, effects(db), []string{"h u1|0|handle", "h u2|0|handle", "h R|2|handle", "h S|0|pay"})
	Equal(t, db.Strings("SELECT concat_ws(' ', topic, event_id, disposition) FROM onceward.deliveries ORDER BY id"), []string{
		"in u1 NEW", "in u1 DUPLICATE_SKIPPED", "in u1 IDENTITY_CONFLICT", "in u2 NEW", "in u3 NEW", "in u4 DUPLICATE_SKIPPED", "in u5 NEW", "in  INVALID",
		"in u6 INVALID",
	})
}

func TestEachHandlerIsAConsumerOfItsOwnUnlessExcepted(t *testing.T) {
	db := database(t)
	feeds := []feed{make(feed), make(feed), make(feed), make(feed)}
	router := newRouter(t, db.Pool, wmbridge.Config{Except: []string{"mail"}})
	router.AddConsumerHandler("a_b", "in", feeds[0], writeKey)
	router.AddConsumerHandler("a b", "in", feeds[1], writeKey)
	var direct atomic.Int32
	router.AddHandler("mail", "in", feeds[2], "out", publishFunc(func(string, *message.Message) error {
		direct.Add(1)
		return nil
	}), message.PassthroughHandler)
	run(t, router)
	router.AddConsumerHandler("late", "in", feeds[3], writeKey)
	Must(t, router.RunHandlers(t.Context()))
	for _, in := range append(feeds, feeds...) {
		Equal(t, in.acks(t, newMessage("u", "{}")), true)
	}
	Equal(t, effects(db), []string{"a_b u|0|handle", "a_b-c8687a08 u|0|handle", "late u|0|handle"})
	Equal(t, direct.Load(), 2)
}

func TestProducedMessagesGoThroughTheOutboxOnlyAndOnlyOnce(t *testing.T) {
	db, in := database(t), make(feed)
	cfg := waiting(time.Hour)
	cfg.RecordKey = func(msg *message.Message) []byte { return []byte(msg.Metadata.Get("shard")) }
	router := newRouter(t, db.Pool, cfg)
	router.AddHandler("h", "in", in, "out", unused(t), func(msg *message.Message) ([]*message.Message, error) {
		copied, rekeyed := msg.Copy(), msg.Copy()
		copied.UUID, rekeyed.UUID = msg.UUID+"-copy", msg.UUID+"-ship"
		rekeyed.Metadata.Set(event.HeaderOperation, "ship")
		produced := []*message.Message{msg, copied, rekeyed}
		switch msg.UUID {
		case "fails":
			return produced, errors.New("not now")
		case "huge":
			produced = append(produced, message.NewMessage("big", make([]byte, event.MaxRecordBytes)))
		}
		return produced, write(msg.Context(), msg.UUID)
	})
	run(t, router)
	for _, msg := range []*message.Message{
		newMessage("u", "{}"), newMessage("u", "{}"), newMessage("fails", "{}"), newMessage("huge", "{}"),
		newMessage("e", "{}", event.HeaderID, "e", event.HeaderRequestID, "R", event.HeaderRevision, "2", event.HeaderOperation, "pay", "shard", "s1"),
	} {
		Equal(t, in.acks(t, msg), true)
	}
	Equal(t, effects(db), []string{"u", "e"})
	Equal(t, enqueued(db), []string{
		"out u u|0|handle u", "out u-copy u-copy|0|handle u", "out u-ship u-ship|0|ship u",
		"out e R|2|pay R", "out e-copy e-copy|0|handle s1", "out e-ship R|2|ship R",
	})
	Equal(t, db.Strings("SELECT request_id || ' ' || state FROM onceward.entries WHERE outcome IS NULL ORDER BY 1"), []string{"fails PENDING", "huge NEEDS_REVIEW"})
}

func TestAParkedEntryRunsAfterARestartWithNoMessageAndTheSameMiddleware(t *testing.T) {
	db := database(t)
	start := func(mended bool) (feed, *Running) {
		in, router := make(feed), newRouter(t, db.Pool, waiting(time.Hour), middleware.Timeout(time.Minute))
		router.AddMiddleware(middleware.CorrelationID)
		router.AddConsumerHandler("other", "in", make(feed), func(*message.Message) error { return errors.New("the wrong handler") })
		router.AddHandler("h", "in", in, "out", unused(t), func(msg *message.Message) ([]*message.Message, error) {
			ctx := msg.Context()
			_, err := wmbridge.SQLTx(ctx).ExecContext(ctx, "INSERT INTO effects (what) VALUES ($1)", fmt.Sprintln(
				msg.UUID, string(msg.Payload), msg.Metadata, wmbridge.WorkFrom(ctx).Attempt, message.HandlerNameFromCtx(ctx), message.SubscribeTopicFromCtx(ctx)))
			if msg.Payload[0] = '!'; !mended {
				panic("a bug")
			}
			return []*message.Message{newMessage("made", "{}")}, err
		}).AddMiddleware(func(next message.HandlerFunc) message.HandlerFunc {
			return func(msg *message.Message) ([]*message.Message, error) {
				msg.Metadata["seen"] += "x"
				return next(msg)
			}
		})
		return in, run(t, router)
	}
	in, first := start(false)
	Equal(t, in.acks(t, newMessage("u", "body", "correlation_id", "c7")), true)
	Must(t, first.Stop())
	Equal(t, effects(db), nil)

	db.Do("UPDATE onceward.entries SET due_at = now()")
	start(true)
	Eventually(t, "the entry has run", func() bool { return db.Count("effects") > 0 })
	Equal(t, effects(db), []string{"u body map[correlation_id:c7 seen:x] 2 h in\n"})
	Equal(t, enqueued(db), []string{"out made made|0|handle u"})
	Equal(t, db.Count("onceward.outbox WHERE position('c7' in headers) > 0"), 1)
}

func TestAHandlersOwnAckCountsForNothingAndItsNackIsAFailure(t *testing.T) {
	db, in := database(t), make(feed)
	offered := newMessage("u", "{}")
	router := newRouter(t, db.Pool, waiting(time.Millisecond))
	router.AddConsumerHandler("h", "in", in, func(msg *message.Message) error {
		attempt := wmbridge.WorkFrom(msg.Context()).Attempt
		if attempt == 1 {
			msg.Ack()
			select {
			case <-offered.Acked():
				t.Error("the message was acked before the commit")
			default:
			}
			return errors.New("not now")
		}
		if attempt == 2 {
			msg.Nack()
		}
		return write(msg.Context(), fmt.Sprint("attempt ", attempt))
	})
	run(t, router)
	Equal(t, in.acks(t, offered), true)
	Eventually(t, "the entry has run", func() bool { return db.Count("effects") > 0 })
	Equal(t, effects(db), []string{"attempt 3"})
}

func TestMessagesAreNackedWhileTheDatabaseIsDownOrTheConsumerIsPaused(t *testing.T) {
	db, in := database(t), make(feed)
	proxy := db.Proxy()
	poison, err := middleware.PoisonQueue(unused(t), "poison")
	Must(t, err)
	log, logged := Log(t)
	router := newRouter(t, Connect(t, proxy.URL), wmbridge.Config{Logger: log}, poison)
	router.AddConsumerHandler("h", "in", in, writeKey)
	run(t, router)
	offer := func(uuid string) bool { return in.acks(t, newMessage(uuid, "{}")) }

	proxy.Down()
	Equal(t, []bool{offer("a"), offer("a")}, []bool{false, false})
	Equal(t, logged.Count("are nacked"), 1)
	proxy.Up()
	Eventually(t, "the message is acked", func() bool { return offer("a") })

	operator := recovery.Operator{Pool: db.Pool, Name: "test"}
	_, err = operator.Pause(t.Context(), "h", recovery.Pausing{})
	Must(t, err)
	Equal(t, offer("b"), false)
	Contains(t, logged.String(), ledger.ErrPaused.Error())
	_, err = operator.Resume(t.Context(), "h")
	Must(t, err)
	Equal(t, offer("b"), true)
	Equal(t, effects(db), []string{"h a|0|handle", "h b|0|handle"})
}

func TestAStopWaitsForAnAttemptAtAParkedEntry(t *testing.T) {
	db, in := database(t), make(feed)
	gate := db.Tx()
	router := newRouter(t, db.Pool, waiting(time.Millisecond))
	router.AddConsumerHandler("h", "in", in, func(msg *message.Message) error {
		if wmbridge.WorkFrom(msg.Context()).Attempt == 1 {
			return errors.New("not now")
		}
		return writeKey(msg)
	})
	running := run(t, router)
	_, err := gate.Exec(t.Context(), "LOCK effects")
	Must(t, err)
	Equal(t, in.acks(t, newMessage("u", "{}")), true)
	db.AwaitBlocked(1)

	running.Cancel()
	Receive(t, in)
	// The lock outlasts the stop, so a router that did not wait would find no effect.
	released := make(chan error)
	go func() {
		_, err := gate.Exec(t.Context(), "SELECT pg_sleep(0.3); COMMIT")
		released <- err
	}()
	Must(t, running.Wait())
	Equal(t, db.Strings("SELECT outcome FROM onceward.entries WHERE outcome IS NOT NULL"), []string{"SUCCEEDED"})
	Must(t, Receive(t, released))
}

func TestMiddlewareThatRefusesTheGreetingOnlyDelaysParkedEntries(t *testing.T) {
	db, in := database(t), make(feed)
	cfg := waiting(time.Millisecond)
	var logged *Buffer
	cfg.Logger, logged = Log(t)
	router := newRouter(t, db.Pool, cfg, func(next message.HandlerFunc) message.HandlerFunc {
		return func(msg *message.Message) ([]*message.Message, error) {
			if len(msg.Payload) == 0 {
				return nil, errors.New("empty")
			}
			return next(msg)
		}
	})
	router.AddHandler("h", "in", in, "out", nil, func(msg *message.Message) ([]*message.Message, error) {
		if wmbridge.WorkFrom(msg.Context()).Attempt == 1 {
			return nil, errors.New("not now")
		}
		return []*message.Message{msg}, nil
	})
	run(t, router)
	logged.Await(t, "add that middleware after Install")
	Equal(t, in.acks(t, newMessage("u", "{}")), true)
	Eventually(t, "the entry has run", func() bool { return db.Count("onceward.outbox WHERE topic = 'out'") == 1 })
}

func TestTheRouterRefusesToRunOnAMistake(t *testing.T) {
	db := database(t)
	try := func(pool *pgxpool.Pool, adjust func(string, *inbox.Consumer)) error {
		router := newRouter(t, pool, wmbridge.Config{Consumer: adjust})
		router.AddConsumerHandler("a", "in", make(feed), writeKey)
		router.AddConsumerHandler(strings.Repeat("é", 200), "in", make(feed), writeKey)
		return Go(t, router.Run).Wait()
	}
	Fails(t, try(nil, nil), "needs a pool")
	Fails(t, try(EmptyDatabase(t).Pool, nil), "onceward migrate")
	Fails(t, try(db.Pool, func(_ string, c *inbox.Consumer) { c.Name = "one" }), "are both consumer one")
	Fails(t, try(db.Pool, func(_ string, c *inbox.Consumer) { c.Topics = []string{"in"} }), "handler a", "cannot have topics")
	Fails(t, try(db.Pool, func(_ string, c *inbox.Consumer) { c.TopicPattern = "in.*" }), "handler a", "cannot have topics")
	Fails(t, try(db.Pool, func(_ string, c *inbox.Consumer) { c.Workers = -1 }), "handler a", "negative")
	Fails(t, try(db.Pool, func(_ string, c *inbox.Consumer) { c.OrderBy = inbox.ByRecordKey }), "handler a", "Config.RecordKey")
	Fails(t, try(db.Pool, func(_ string, c *inbox.Consumer) { c.Identity.RequestID = inbox.FromRecordKey }), "handler a", "Config.RecordKey")
	Fails(t, try(db.Pool, func(_ string, c *inbox.Consumer) { c.Identity.RequestID = inbox.FromKeyField("id") }), "handler a", "Config.RecordKey")
	Fails(t, try(db.Pool, func(_ string, c *inbox.Consumer) { c.Identity.Revision = inbox.FromOffset }), "handler a", "record's offset")

	db.Do(`INSERT INTO onceward.positions (consumer, topic, record_partition, first_offset, next_offset) VALUES ('a', 'orders', 0, 0, 0)`)
	Fails(t, try(db.Pool, nil), "consumer a", "orders", "FormerTopics")
}

func TestThePackageLinksNoBrokerClient(t *testing.T) {
	t.Parallel()
	linked, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	Must(t, err)
	Contains(t, string(linked), "watermill/message")
	for _, client := range []string{"sarama", "franz-go", "watermill-kafka"} {
		Equal(t, strings.Contains(string(linked), client), false)
	}
}
