//go:build slow

package compat_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/migrations"
	"github.com/onceward/onceward/notify"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/replay"
	"github.com/onceward/onceward/retry"
)

// This file has the chapters about lost commits, and about processes that end in the middle of their work.

// restore puts the whole ledger back, so it comes first.
func (s *story) restore() {
	s.broker.CreateTopic("wires", 1)
	s.fail(retry.Review("ask the bank"), "send reviewed")
	s.keep("wire", s.produce("wires", 0, s.record("reviewed")))
	s.send("watch", "done")
	s.drain("wire", "skip", "watch")
	s.send("watch", "held")
	putBack := s.db.Backup("onceward")
	s.keep("wire", s.produce("wires", 0, s.record("forgotten")))
	s.drain("wire", "skip")
	putBack()
	s.restored("skip", inbox.Restore{Skip: true})
	_, err := s.app("watch").Drain(s.t.Context())
	Fails(s.t, err, "watch")
	s.restored("wire", inbox.Restore{LostAt: s.now()})
	s.fail(errMismatch, "lookup forgotten", "lookup reviewed")
	s.drain("wire")
}

// leaveUnderWay comes last. What it starts is still at work when the database is dumped.
func (s *story) leaveUnderWay() {
	t := s.t
	s.succeedLate()
	s.fail(errNotNow, "crash marked", "send redecoded")
	s.send("crash", "marked")
	// Its first step keeps the payload that it had, when the second gets another.
	s.version = "v1"
	s.send("post", "redecoded")
	s.drain("post")
	s.version = "v2"
	s.db.Advance(90 * time.Minute)
	s.drain("post")
	s.send("post", "doubted")
	s.restored("post", inbox.Restore{Resubmits: new(time.Hour)})

	s.tell()

	s.send("call", "started")
	started := s.hang("send started")
	Go(t, s.app("call").Run)
	Receive(t, started)

	s.broker.CreateTopic("locks", 1)
	holder := s.db.Tx()
	_, err := holder.Exec(t.Context(), "SELECT pg_advisory_xact_lock(1)")
	Must(t, err)
	s.keep("busy", s.produce("locks", 0, s.record("blocked")))
	busy := Go(t, s.app("busy").Run)
	Eventually(t, "it has given way", func() bool { return s.db.Count("onceward.entries WHERE blocked_since IS NOT NULL") > 0 })
	Must(t, busy.Stop())

	marked := s.hang("crash marked")
	Go(t, s.app("crash").Run)
	Receive(t, marked)

	s.republish(replay.Republishing{MissingFor: "audit"})
	s.enqueue("closed", "unwelcome")
	Go(t, s.relay(stalling{}).Run)
	Eventually(t, "the relay has noted the topic", func() bool { return s.db.Count("onceward.relays WHERE 'closed' = ANY (stalled)") > 0 })
}

// succeedLate leaves an entry that was given up while its call was under way.
func (s *story) succeedLate() {
	s.send("call", "late")
	s.fail(errMismatch, "lookup late")
	calling, reply := make(chan struct{}), make(chan struct{})
	s.troubles.Store("send late", func(ctx context.Context) error {
		close(calling)
		select {
		case <-reply:
		case <-ctx.Done():
		}
		return ctx.Err()
	})
	worker := Go(s.t, s.app("call").Run)
	Receive(s.t, calling)
	s.db.Advance(20 * time.Minute)
	Eventually(s.t, "its lease is over", func() bool {
		s.drain("call")
		return s.db.Count("onceward.reviews WHERE request_id = 'late'") == 1
	})
	s.decide("call", "late", recovery.Failed)
	close(reply)
	Eventually(s.t, "its reply has come", func() bool { return s.db.Count("onceward.reviews WHERE request_id = 'late'") == 2 })
	Must(s.t, worker.Stop())
}

// tell leaves causes that were told, and the lease of a notifier that lost its database while it told of a stop.
func (s *story) tell() {
	var calls atomic.Int32
	pool := Connect(s.t, s.db.URL)
	chat := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if calls.Add(1) == 2 {
			pool.Close()
		}
	}))
	defer chat.Close()
	notifier, err := notify.New(notify.Config{Webhook: chat.URL, Every: time.Second})
	Must(s.t, err)
	watch := func(stopped ...string) {
		stops := make(chan string, len(stopped))
		for _, name := range stopped {
			stops <- name
		}
		close(stops)
		notifier.Watch(s.t.Context(), onceward.Watched{Pool: pool, Logger: quiet, Drained: true, Stops: stops})
	}
	watch()
	s.db.Advance(time.Second)
	watch("watch")
	Equal(s.t, calls.Load(), 2)
}

// part is the whole story of the ledger in shards. One shard loses commits, and only some consumers are repaired.
func (s *story) part() {
	t := s.t
	s.send("bill", "moved")
	_, err := migrations.Move(t.Context(), s.db.Pool, migrations.Config{Shards: 2}, migrations.Moving{By: "ana", Note: "one server is too few"})
	Must(t, err)
	s.send("brief", "forgotten")
	s.drain("brief")
	s.db.Advance(40 * day)
	s.drain("brief")
	s.moveSource()
	s.restock()
	s.drain("stock")
	lost, kept := func(n int) string { return s.db.RequestIn(1, n) }, func(n int) string { return s.db.RequestIn(0, n) }
	s.fail(errNotNow, "bill "+lost(0), "bill "+lost(1), "bill "+kept(0), "idle "+lost(0), "finish "+lost(2), "finish "+lost(3))
	s.fail(errDeclined, "bill "+lost(2), "bill "+lost(3))
	s.send("bill", lost(0), lost(1), lost(2), lost(3), kept(0), kept(1), kept(1)+" 6")
	s.send("idle", lost(0))
	s.fail(errNotNow, "tardy "+lost(0))
	s.send("tardy", lost(0))
	s.drain("bill")
	s.cancel("bill", lost(9), recovery.CancelWithdrawn)
	Equal(t, s.checkout("one book"), `201 /orders/k1 "made \xff" replayed=`)

	putBack := s.db.Backup("onceward_s1")
	s.fail(nil, "idle "+lost(0))
	s.db.Advance(2 * time.Hour)
	s.drain("idle")
	s.send("bill", lost(4))
	s.send("tardy", lost(1))
	putBack()
	Equal(t, s.restored("bill", inbox.Restore{}).Parted, []int{1})
	s.fail(errMismatch, "lookup "+lost(1))
	s.drain("bill")
	s.confirm("bill", lost(2))
	Equal(t, s.restored("tardy", inbox.Restore{}).Parted, []int{1})
	s.drain("tardy")
}
