package oncewardtest

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

// Deliver hands an event to one of the app's consumers, as if it had come from its topic, and
// returns what became of it. The app needs no transport. A handler's failure is in the result.
func Deliver(t testing.TB, app *onceward.App, consumer string, e event.Event) inbox.Result {
	t.Helper()
	result, err := app.Deliver(t.Context(), consumer, recordOf(e))
	if err != nil {
		t.Fatalf("delivering to %s: %v", consumer, err)
	}
	return result
}

// Perform delivers an event to an outside effect, makes the calls and lookups that are due, and
// says where the entry then stands. It waits for no backoff and no settling time.
func (db *DB) Perform(t testing.TB, consumer inbox.Consumer, effect recovery.Effect, e event.Event) ledger.Report {
	t.Helper()
	report, err := db.perform(t.Context(), consumer, effect, recordOf(e))
	if err != nil {
		t.Fatalf("performing for %s: %v", consumer.Name, err)
	}
	return report
}

func (db *DB) perform(ctx context.Context, consumer inbox.Consumer, effect recovery.Effect, record event.Record) (ledger.Report, error) {
	books := ledger.Open(db.Pool, ledger.Config{})
	read, err := books.Positions(ctx, consumer.Name)
	if err != nil {
		return ledger.Report{}, err
	}
	consumer.Topics = engine.Settings(consumer).Selection().Among(pg.Column(read, func(p *ledger.StoredPosition) string { return p.Topic }))
	in, err := worker(db.Pool, consumer, effect)
	if err != nil {
		return ledger.Report{}, err
	}
	key, err := store(ctx, in, record)
	if err == nil {
		_, err = in.Drain(ctx, nil)
	}
	if err != nil {
		return ledger.Report{}, err
	}
	return books.Report(ctx, consumer.Name, key)
}

// worker returns an effect's inbox, cut off from its topics.
func worker(pool *pgxpool.Pool, consumer inbox.Consumer, effect recovery.Effect) (*inbox.Inbox, error) {
	consumer.FormerTopics = slices.Concat(consumer.FormerTopics, consumer.Topics)
	consumer.Topics, consumer.TopicPattern, consumer.RecoveryElsewhere = nil, "", false
	w, err := recovery.New(pool, consumer, effect, inbox.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	return w.Inbox(), nil
}

func store(ctx context.Context, in *inbox.Inbox, record event.Record) (event.Key, error) {
	results, err := in.Deliver(ctx, record)
	if err != nil {
		return event.Key{}, err
	}
	return results[0].Key, notTaken(results[0])
}

// recordOf gives an event the id and the time that the outbox would.
func recordOf(e event.Event) event.Record {
	if e.ID = cmp.Or(e.ID, uuid.NewString()); e.Time.IsZero() {
		e.Time = time.Now()
	}
	return e.Record()
}
