package cli_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

const wholeDay = 24 * time.Hour

// forgetful is a site whose consumer keeps keys for 30 days, on a clock that the test moves.
type forgetful struct {
	*site
	began time.Time
	today int
}

func newForgetful(t *testing.T, handler string) *forgetful {
	t.Helper()
	s := &site{DB: ClockedDatabase(t), Kafka: Broker(t), t: t, group: Name("group")}
	// Kafka refuses a record from more than an hour ahead, unless it is told otherwise.
	s.topic = s.Topic(1, "retention.ms", "2592000000", "message.timestamp.after.max.ms", "9223372036854775807")
	s.configure("franz", "retention: {keys: 30d}\n"+handler)
	s.Do("CREATE TABLE invoices (key text)")
	return &forgetful{site: s, began: time.Now()}
}

func (f *forgetful) waitUntil(day int) {
	f.Advance(time.Duration(day-f.today) * wholeDay)
	f.today = day
}

// stamp produces a record that has no ce_time.
func (f *forgetful) stamp(day int, request string) {
	f.Produce(&kgo.Record{
		Topic: f.topic, Timestamp: f.began.Add(time.Duration(day) * wholeDay), Value: fmt.Appendf(nil, `{"request_id":%q,"revision":1}`, request),
	})
}

// retainOnly is a pass of retention that comes before any record is read, as the first of a run may.
func (f *forgetful) retainOnly() {
	f.t.Helper()
	s := *f.site
	s.config = WriteFile(f.t, fmt.Sprintf("database_url: %q\nkafka: {brokers: %q}", f.URL, f.Brokers[0]))
	s.register = func(_ context.Context, app *onceward.App, _ *pgxpool.Pool) error {
		app.Consume(onceward.Consumer{
			Name: "desk", Group: f.group, Topics: []string{f.topic}, Operation: "queue_review", RecoveryOnly: true, Retention: onceward.Retention{Keys: 30 * wholeDay},
		}, inbox.HandlerFunc(func(context.Context, pgx.Tx, inbox.Work) (string, error) { return "", nil }))
		return nil
	}
	s.ok("consume", "--drain")
}

func (f *forgetful) remembered() []string {
	return f.Strings("SELECT request_id FROM onceward.entries ORDER BY 1")
}

func TestAKeyIsNotForgottenWhileARepeatFromInsideTheHorizonIsUnread(t *testing.T) {
	for name, restored := range map[string]bool{"after an outage": false, "after a restore": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newForgetful(t, invoicing)
			f.stamp(0, "early")
			f.send()
			f.waitUntil(10)
			f.stamp(10, "A")
			f.send()
			restore := f.backUp()
			f.waitUntil(35)
			f.stamp(35, "A")
			if restored {
				f.send()
				restore()
				f.ok("restored")
			}
			f.waitUntil(45)
			f.retainOnly()
			Equal(t, f.remembered(), []string{"A"})
			f.send()
			Equal(t, f.Strings("SELECT key FROM invoices ORDER BY lower(key)"), []string{"A|1|queue_review", "early|1|queue_review"})
			f.waitUntil(76)
			f.send()
			Equal(t, len(f.remembered()), 0)
		})
	}
}

func TestARestoreTakesTheHorizonBackWithTheKeysAndDoubtsWhatWasVouchedFor(t *testing.T) {
	t.Parallel()
	dest := NewDestination(t)
	f := newForgetful(t, authoritative(dest))
	held := func() []string {
		return f.Strings("SELECT request_id FROM onceward.reviews WHERE closed_at IS NULL ORDER BY 1")
	}
	vouch := func(request string) {
		id := f.Strings(fmt.Sprintf("SELECT id::text FROM onceward.reviews WHERE request_id = '%s'", request))[0]
		f.ok("review", "retry", id, "--confirm-never-ran", "--note", "checked")
		f.settle()
	}
	f.stamp(0, "A")
	f.settle()
	restore := f.backUp()
	f.waitUntil(31)
	f.send()
	f.stamp(0, "A")
	f.stamp(0, "late")
	f.stamp(31, "B")
	f.settle()
	Equal(t, held(), []string{"A", "late"})
	vouch("late")
	Equal(t, f.remembered(), []string{"B", "late"})

	restore()
	f.ok("restored")
	f.retainOnly()
	f.settle()
	// The backup knows A again, and its horizon lets the record through that a person had vouched for.
	Equal(t, f.remembered(), []string{"A", "B", "late"})
	Equal(t, len(held()), 0)
	wroteOnce(t, dest, "A", "B", "late")

	// This backup has forgotten the keys, and holds their records.
	f.Do("DROP SCHEMA backup CASCADE")
	f.waitUntil(62)
	f.send()
	f.run("", "replay")
	f.stamp(0, "later")
	f.send()
	restore = f.backUp()
	for range 2 {
		vouch("later")
		restore()
		f.ok("restored")
	}
	f.run("", "replay")
	f.settle()
	Equal(t, len(f.remembered()), 0)
	wroteOnce(t, dest, "A", "B", "late", "later")
}
