package outbox_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/outbox"
	"github.com/onceward/onceward/relay"
)

func timer(request string, in time.Duration) event.Event {
	return event.Event{Topic: "timers", RequestID: request, Revision: 1, Operation: "expire", NotBefore: time.Now().Add(in)}
}

func enqueue(t *testing.T, db *DB, events ...event.Event) {
	t.Helper()
	Must(t, pgx.BeginFunc(t.Context(), db.Pool, func(tx pgx.Tx) error { return outbox.Enqueue(t.Context(), tx, events...) }))
}

func delayed(t *testing.T, db *DB, filter outbox.Filter) []outbox.Delayed {
	t.Helper()
	return Collect(t, outbox.Outbox{}.Delayed(t.Context(), db.Pool, filter))
}

func TestDelayedEventsAreListedSoonestFirstAcrossPages(t *testing.T) {
	t.Parallel()
	db := Database(t)
	many := slices.Repeat([]event.Event{timer("B", 2*time.Hour)}, pg.PageSize+1)
	enqueue(t, db, append(many, timer("A", time.Hour), timer("now", 0), event.Event{Topic: "other", RequestID: "C", OmitRevision: true, NotBefore: time.Now().Add(3 * time.Hour)})...)
	all := delayed(t, db, outbox.Filter{})
	Equal(t, slices.Compact(pg.Column(all, func(d *outbox.Delayed) string { return d.RequestID })), []string{"A", "B", "C"})
	Equal(t, len(all), pg.PageSize+3)
	Equal(t, [2]*int64{all[0].Revision, all[len(all)-1].Revision}, [2]*int64{new(int64(1)), nil})
	Equal(t, delayed(t, db, outbox.Filter{RequestID: "A"}), all[:1])
	Equal(t, delayed(t, db, outbox.Filter{Topic: "other"}), all[len(all)-1:])
}

func TestWithdrawTakesOnlyItsOwnTimerAndOnlyIfItCommits(t *testing.T) {
	t.Parallel()
	db, own := Database(t), timer("A", time.Hour)
	others := []event.Event{timer("B", time.Hour), own, own, own, timer("A", 0)}
	others[1].Topic, others[2].Revision, others[3].Operation = "other", 2, "remind"
	enqueue(t, db, append(others, own, own)...)
	withdraw := func(e event.Event, end func(pgx.Tx, context.Context) error) bool {
		tx := db.Tx()
		inTime, err := outbox.Withdraw(t.Context(), tx, e)
		Must(t, cmp.Or(err, end(tx, t.Context())))
		return inTime
	}
	named := own
	named.ID = "another"
	Equal(t, []bool{withdraw(named, pgx.Tx.Commit), withdraw(own, pgx.Tx.Rollback), withdraw(own, pgx.Tx.Commit), withdraw(own, pgx.Tx.Commit)}, []bool{false, true, true, false})
	Equal(t, db.Count("onceward.outbox"), len(others))

	_, err := outbox.Withdraw(t.Context(), db.Tx(), event.Event{RequestID: "A"})
	Fails(t, err, "is not a Kafka topic name")
}

// sent notes the requests of the records that a relay publishes.
type sent struct{ sync.Map }

func (s *sent) Publish(_ context.Context, records []event.Record) []error {
	for _, r := range records {
		s.Store(string(r.Key), true)
	}
	return make([]error, len(records))
}

func TestATimerIsEitherWithdrawnInTimeOrSent(t *testing.T) {
	t.Parallel()
	db, published := ClockedDatabase(t), &sent{}
	sender, err := relay.New(db.Pool, published, relay.Config{})
	Must(t, err)
	drain := func() {
		_, err := sender.Drain(t.Context())
		Must(t, err)
	}
	enqueue(t, db, timer("held", time.Hour), timer("released", time.Hour), timer("late", time.Hour))
	db.Advance(2 * time.Hour)

	// Transactions that are withdrawing two of them do not hold the relay up.
	open := map[string]pgx.Tx{"held": db.Tx(), "released": db.Tx()}
	for request, tx := range open {
		inTime, err := outbox.Withdraw(t.Context(), tx, timer(request, 0))
		Must(t, err)
		Equal(t, inTime, true)
	}
	drain()
	inTime, err := outbox.Withdraw(t.Context(), db.Tx(), timer("late", 0))
	Must(t, cmp.Or(err, open["held"].Commit(t.Context()), open["released"].Rollback(t.Context())))
	Equal(t, inTime, false)
	drain()
	for request, want := range map[string]bool{"held": false, "released": true, "late": true} {
		_, got := published.Load(request)
		Equal(t, fmt.Sprint(request, got), fmt.Sprint(request, want))
	}
}

type publisher func([]event.Record)

func (p publisher) Publish(_ context.Context, records []event.Record) []error {
	p(records)
	return make([]error, len(records))
}

func TestWithdrawIsTooLateWhileTheRelayPublishes(t *testing.T) {
	t.Parallel()
	db := ClockedDatabase(t)
	enqueue(t, db, timer("A", time.Hour))
	db.Advance(2 * time.Hour)
	tx, answers := db.Tx(), []string{}
	sender, err := relay.New(db.Pool, publisher(func([]event.Record) {
		inTime, err := outbox.Withdraw(t.Context(), tx, timer("A", 0))
		answers = append(answers, fmt.Sprint(inTime, cmp.Or(err, tx.Commit(t.Context()))))
	}), relay.Config{})
	Must(t, err)
	_, err = sender.Drain(t.Context())
	Must(t, err)
	Equal(t, answers, []string{"false <nil>"})
}
