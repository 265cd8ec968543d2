package store

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/entry"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/retry"
)

func TestAnOutsideEffectsTransactionTakesThreeRoundTrips(t *testing.T) {
	t.Parallel()
	db := Database(t)
	db.Do(insertDue, "A", "", "1 second")
	proxy := db.Proxy()
	config, err := pgxpool.ParseConfig(proxy.URL)
	Must(t, err)
	config.MaxConns, config.ShouldPing = 1, func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	Must(t, err)
	defer pool.Close()

	s, keys := &Store{Pool: pool, Consumer: "c", Outside: true}, []event.Key{{RequestID: "A", Revision: 1, Operation: "op"}}
	trips := func() int64 {
		before := proxy.Writes.Load()
		tx, err := s.Resume(t.Context(), keys)
		Must(t, err)
		Must(t, tx.LoadProgress(t.Context(), keys))
		e := tx.Entry(keys[0])
		_, err = tx.Original(t.Context(), e)
		Must(t, err)
		e.Attempts++
		tx.Changed = []*entry.Entry{e}
		Must(t, tx.Commit(t.Context()))
		return proxy.Writes.Load() - before
	}
	// A connection prepares each statement once, and the store learns of an index.
	trips()
	trips()
	Equal(t, trips(), 3)
	Equal(t, db.Int("SELECT attempts FROM onceward.entries"), 3)
}

func TestAConsumerThatWritesNoAuditRowsIsSeenToRead(t *testing.T) {
	t.Parallel()
	db := Database(t, `INSERT INTO onceward.tallies VALUES (now(), 1, 1, 'c', 'NEW')`)
	reads := func() bool {
		read, err := (&Store{Pool: db.Pool, Consumer: "c"}).ReadLately(t.Context(), []Partition{{Topic: "t"}}, time.Minute)
		Must(t, err)
		return read
	}
	Equal(t, reads(), false)
	db.Do(insertFeatures, "c", []string{string(entry.FeaturePayloads)})
	Equal(t, reads(), true)
}

func TestTheFirstDeliveryIsKnownWithoutItsAuditRow(t *testing.T) {
	t.Parallel()
	db := Database(t)
	first := func() string {
		at, err := (&Store{Pool: db.Pool, Consumer: "c"}).FirstDelivery(t.Context())
		Must(t, err)
		return at.UTC().Format(time.DateTime)
	}
	const count = `INSERT INTO onceward.tallies (consumer, minute, backend, measure, n) VALUES ('c', $1::text::timestamptz, $2, $3, 1)`
	db.Do(count, "2020-01-01 00:00Z", 1, measureRecorded)
	Equal(t, first(), "0001-01-01 00:00:00")
	db.Do(count, "2020-01-03 10:20Z", 1, "NEW")
	Equal(t, first(), "2020-01-03 10:21:00")
	db.Do(count, "2020-01-02 10:00Z", 0, "NEW")
	Equal(t, first(), "2020-01-02 11:00:00")
}

func TestAReceiptHoldsWithOrWithoutItsAuditRow(t *testing.T) {
	t.Parallel()
	db := Database(t)
	form, err := canon.Compile(canon.Rules{})
	Must(t, err)
	for consumer, audited := range map[string]int{"keeps": 1, "drops": 0} {
		s := &Store{Pool: db.Pool, Consumer: consumer, DropPayloads: audited == 0}
		d := &entry.Delivery{Form: form, Arrival: entry.Arrival{
			Key: &event.Key{RequestID: "A", Operation: "op"}, RequestID: "A", Record: event.Record{Position: &event.Position{}},
		}}
		tx, err := s.Claim(t.Context(), []*entry.Delivery{d}, false)
		Must(t, err)
		_, e := tx.Receive(d, nil)
		tx.ConcludeAttempt(e, entry.Attempt{}, retry.Patient(), 0)
		Must(t, tx.Commit(t.Context()))
		Equal(t, db.Count("onceward.deliveries WHERE consumer = $1", consumer), audited)

		receipt, _ := tx.Receipt()
		Must(t, s.AdvanceAfter(t.Context(), []Receipt{receipt}, func(*Tx) {}))
		db.Do("DELETE FROM onceward.deliveries; DELETE FROM onceward.entries")
		Fails(t, s.AdvanceAfter(t.Context(), []Receipt{receipt}, func(*Tx) {}), errReceiptMissing.Error())
	}
}
