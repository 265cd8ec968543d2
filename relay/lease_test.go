package relay_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/onceward/onceward/event"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/relay"
)

func TestALeaseThatRanOutUnnoticedCostsNoSecondListing(t *testing.T) {
	t.Parallel()
	db := Database(t)
	commit(t, db, "a1", "a2")
	var listings atomic.Int64
	pool := onListing(func() { listings.Add(1) }).pool(t, db)
	var listedBefore []int64
	b := &broker{before: func([]event.Record) {
		listedBefore = append(listedBefore, listings.Load())
		Eventually(t, "the lease has run out", func() bool { return db.Count("onceward.relays WHERE expires_at < now()") == 1 })
	}}
	Equal(t, drain(t, newRelay(t, pool, b, 1)), 2)
	Equal(t, listedBefore, []int64{1, 1})
}

func TestALeaseIsKeptThroughALongListing(t *testing.T) {
	t.Parallel()
	db := Database(t)
	commit(t, db, "a1")
	pool := onListing(sync.OnceFunc(func() {
		first := db.Strings("SELECT expires_at::text FROM onceward.relays")[0]
		Eventually(t, "the lease outlasts its first term", func() bool {
			return db.Count("onceward.relays WHERE now() BETWEEN $1::text::timestamptz AND expires_at", first) == 1
		})
	})).pool(t, db)
	Equal(t, drain(t, newRelay(t, pool, &broker{}, 0)), 1)
}

func TestARelayThatCannotReachTheBrokerGivesUpItsShareUntilItCan(t *testing.T) {
	t.Parallel()
	db := Database(t)
	var mended atomic.Bool
	cutOff := &broker{answer: func(string, []event.Record) (bool, error) {
		if mended.Load() {
			return true, nil
		}
		return false, errDown
	}}
	sharing := func(n int) func() bool {
		return func() bool { return db.Int("SELECT count(DISTINCT relay) FROM onceward.shards") == n }
	}
	Go(t, newRelay(t, db.Pool, cutOff, 0).Run)
	other := Go(t, newRelay(t, db.Pool, &broker{}, 0).Run)
	Eventually(t, "both have a share", sharing(2))
	db.Do(fill, "t", 200)
	awaitEmpty(t, db)

	mended.Store(true)
	Must(t, other.Stop())
	commit(t, db, "a1")
	awaitEmpty(t, db)
	Equal(t, cutOff.received(), []string{"a1"})
}

func TestRelaysThatAllFailOnOneTopicStillShareTheOthers(t *testing.T) {
	t.Parallel()
	db := Database(t)
	b := &broker{answer: func(id string, _ []event.Record) (bool, error) {
		if id[0] == 'x' {
			return false, errDown
		}
		return true, nil
	}}
	db.Do(fill, "bad", 200)
	for range 2 {
		Go(t, newRelay(t, db.Pool, b, 0).Run)
	}
	Eventually(t, "both have stalled, and have a share", func() bool {
		return db.Count("onceward.relays r WHERE stalled = '{bad}' AND (SELECT count(*) FROM onceward.shards WHERE relay = r.id) = 32") == 2
	})
	commit(t, db, "a1", "b1", "c1", "d1")
	Eventually(t, "the good topic flows", func() bool { return len(b.firstAppearances()) == 4 })
}

func TestAMisspeltTopicDoesNotGiveACutOffRelayItsShareBack(t *testing.T) {
	t.Parallel()
	db := Database(t)
	Go(t, newRelay(t, db.Pool, &broker{answer: func(string, []event.Record) (bool, error) { return false, errDown }}, 0).Run)
	Go(t, newRelay(t, db.Pool, &broker{answer: func(id string, _ []event.Record) (bool, error) {
		if id == "typo" {
			return false, relay.ErrTopicRefused
		}
		return true, nil
	}}, 0).Run)
	Eventually(t, "both have a share", func() bool { return db.Int("SELECT count(DISTINCT relay) FROM onceward.shards") == 2 })
	db.Do(fill, "t", 200)
	awaitEmpty(t, db)

	// In a tie the healthy relay keeps the lower buckets, so the other would never meet this key.
	db.Do(`SELECT onceward.enqueue(topic => 'typo', event_id => 'typo', request_id => k, revision => 1, operation => 'op', payload => '{}')
		FROM (SELECT 'k' || n AS k FROM generate_series(1, 50) n WHERE get_byte(sha256(('k' || n)::bytea), 0) % 64 < 32 LIMIT 1) one`)
	Eventually(t, "the healthy relay has stalled, and has every bucket", func() bool {
		db.Do(fill, "t", 5)
		return db.Count("onceward.shards s JOIN onceward.relays r ON r.id = s.relay WHERE stalled = '{typo}'") == 64 &&
			db.Count("onceward.relays WHERE stalled @> '{t, typo}'") == 1
	})
	Eventually(t, "the good topic flows", func() bool { return db.Count("onceward.outbox") == 1 })
}
