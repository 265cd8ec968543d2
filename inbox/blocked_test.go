package inbox_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/pipeline"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/retry"
)

const (
	createAccount = "CREATE TABLE account AS SELECT 0 AS n"
	useAccount    = "UPDATE account SET n = n + 1"
)

func needsAccount(w inbox.Work) bool { return strings.HasPrefix(w.Key.RequestID, "locked") }

// lockedRig has a handler that needs the account for some requests, and another session that holds it.
func lockedRig(t *testing.T, mangle func(error) error, change ...func(*inbox.Consumer)) (*rig, pgx.Tx) {
	return lockedRigOn(t, Database(t, createEffects), mangle, change...)
}

func lockedRigOn(t *testing.T, db *DB, mangle func(error) error, change ...func(*inbox.Consumer)) (*rig, pgx.Tx) {
	r := rigOn(t, db, append(change, withTopic)...)
	r.Do(createAccount)
	r.hook = func(ctx context.Context, tx pgx.Tx, w inbox.Work) error {
		if !needsAccount(w) {
			return obey(ctx, tx, w)
		}
		if _, err := tx.Exec(ctx, useAccount); err != nil {
			return mangle(err)
		}
		return nil
	}
	other := r.Tx()
	_, err := other.Exec(t.Context(), useAccount)
	Must(t, err)
	return r, other
}

func asItIs(err error) error { return err }

func (r *rig) awaitEffects(n int) {
	r.t.Helper()
	Eventually(r.t, "all have had their effect", func() bool { return r.Count("effects") == n })
}

func TestALockedRowHoldsUpOnlyTheRecordsThatMustFollowItsEntry(t *testing.T) {
	t.Parallel()
	pipelined := inbox.PipelineFunc(func(batch *pgx.Batch, w inbox.Work) (string, error) {
		batch.Queue("INSERT INTO effects (key, note) VALUES ($1, '')", short(w.Key))
		if needsAccount(w) {
			batch.Queue(useAccount)
		}
		return "", nil
	})
	for name, c := range map[string]struct {
		mangle  func(error) error
		handler func(*rig) inbox.Handler
		order   inbox.Order
	}{
		"a plain handler":                 {mangle: asItIs},
		"one that hides the error":        {mangle: func(error) error { return nil }},
		"one that takes it for a refusal": {mangle: func(error) error { return retry.Reject("no") }},
		"a set handler":                   {mangle: asItIs, handler: func(r *rig) inbox.Handler { return inbox.SetFunc(r.handleSet) }},
		"a pipelined handler":             {mangle: asItIs, handler: func(*rig) inbox.Handler { return pipelined }},
		"in the order of record keys":     {mangle: asItIs, order: inbox.ByRecordKey},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, other := lockedRigOn(t, UnshardedDatabase(t, createEffects), c.mangle, func(consumer *inbox.Consumer) { consumer.OrderBy = c.order })
			var handler inbox.Handler = r
			if c.handler != nil {
				handler = c.handler(r)
			}
			// The blocked transaction has the pool's only connection.
			config := r.Config()
			config.MaxConns = 1
			pool, err := pgxpool.NewWithConfig(t.Context(), config)
			Must(t, err)
			defer pool.Close()
			quiet, logged := Log(t)
			r.inbox, err = inbox.New(pool, r.consumer, handler, inbox.Config{Logger: quiet})
			Must(t, err)
			log, running := r.follow()

			log.sendAll(t, 0, "a:A|1", "b:B|1", "a:C|1", "k:locked|1", "b:D|1", "k:E|1", "locked-too|1", "a:F|1")
			log.sendAll(t, 8, "k:G|1", "b:H|1", "locked-too|2")
			Equal(t, slices.Sorted(slices.Values(r.effects())), lines("A|1", "B|1", "C|1", "D|1", "F|1", "H|1"))
			Equal(t, r.position(), 11)
			Contains(t, r.entry("locked", 1).Reason, "a lock that another session holds")

			Must(t, other.Rollback(t.Context()))
			r.awaitEffects(11)
			Must(t, running.Stop())
			Equal(t, r.Strings("SELECT key FROM effects WHERE key IN ('locked|1', 'E|1', 'G|1') ORDER BY n"), lines("locked|1", "E|1", "G|1"))
			Equal(t, r.Int("SELECT n FROM account"), 3)
			Equal(t, r.Count(`onceward.entries WHERE attempts <> 1 OR blocked_since IS NOT NULL OR line >= E'\x02'`), 0)
			Equal(t, logged.Count("failed"), 0)
		})
	}
}

func TestALongWaitForALockIsOneAttemptAndThenTheKeyGoesOn(t *testing.T) {
	t.Parallel()
	r, _ := lockedRig(t, asItIs)
	log, running := r.follow()
	log.sendAll(t, 0, "k:locked|1", "k:locked|2", "k:B|1")
	Eventually(t, "the wait has counted", func() bool {
		r.Do("UPDATE onceward.entries SET blocked_since = blocked_since - interval '5 seconds' WHERE blocked_since IS NOT NULL")
		return r.entry("locked", 1).Attempts > 0
	})
	r.awaitEffects(1)
	Must(t, running.Stop())
	Equal(t, slices.Sorted(slices.Values(r.entries())), lines("B|1 RECORDED SUCCEEDED 1", "locked|1 PENDING 1", "locked|2 PENDING 0"))
	Contains(t, r.logged.String(), "the handler failed", "a lock that another session holds")
}

func TestAWaitForAnotherWorkerIsNotInterrupted(t *testing.T) {
	t.Parallel()
	r, other := lockedRig(t, asItIs)
	Must(t, other.Rollback(t.Context()))
	inside, release, use := make(chan struct{}), make(chan struct{}), r.hook
	r.hook = func(ctx context.Context, tx pgx.Tx, w inbox.Work) error {
		err := use(ctx, tx, w)
		if w.Key.RequestID == "locked-first" {
			close(inside)
			<-release
		}
		return err
	}
	first := Go(t, func(ctx context.Context) error {
		_, err := r.inbox.Deliver(ctx, rec("locked-first|1"))
		return err
	})
	Receive(t, inside)
	log, running := r.follow()
	// A record that is alone would be left to wait for any holder.
	log.records <- atOffsets(0, "locked-second|1", "B|1")
	direct := r.Direct()
	Eventually(t, "the wait has been looked at, well after it began", func() bool {
		return direct.Count(`pg_stat_activity look, pg_stat_activity waiter WHERE look.datname = current_database() AND waiter.datname = look.datname
			AND waiter.wait_event_type = 'Lock' AND look.state = 'idle' AND look.query LIKE '%WITH RECURSIVE locks%'
			AND look.query_start > waiter.query_start + interval '50 ms'`) > 0
	})
	close(release)
	Must(t, errors.Join(first.Wait(), Receive(t, log.answers), running.Stop()))
	Equal(t, r.calls, map[string]int{"locked-first|1": 1, "locked-second|1": 1, "B|1": 1})
}

func TestADrainWaitsForAnEntryThatHasGivenWay(t *testing.T) {
	t.Parallel()
	r, other := lockedRig(t, asItIs, func(c *inbox.Consumer) {
		c.Finish = func(ctx context.Context, tx pgx.Tx, _ inbox.Ended) error {
			_, err := tx.Exec(ctx, useAccount)
			return err
		}
	})
	r.consumer.Topics = nil
	r.inbox = r.open(r.Pool, r.consumer)
	r.hook = func(_ context.Context, _ pgx.Tx, w inbox.Work) error {
		if w.Attempt == 1 {
			return errors.New("not now")
		}
		return retry.Reject("no stock")
	}
	r.deliver("A|1")
	r.Do("SELECT " + pg.MarkWriter + "; UPDATE onceward.entries SET due_at = now()")
	draining := Go(t, func(ctx context.Context) error {
		_, err := r.inbox.Drain(ctx, nil)
		return err
	})
	Eventually(t, "Finish has given way", func() bool {
		return r.Count("onceward.entries WHERE blocked_since IS NOT NULL AND state = 'FINISHING'") == 1
	})
	Must(t, other.Rollback(t.Context()))
	Must(t, draining.Wait())
	Equal(t, r.entry("A", 1).Outcome, ledger.Rejected)
	Equal(t, r.Int("SELECT (finish ->> 'attempts')::int FROM onceward.entries"), 1)
}

func TestWorkThatQueuedNothingIsNotTakenForTheOneThatWaits(t *testing.T) {
	t.Parallel()
	r, _ := lockedRig(t, asItIs)
	pipelined := inbox.PipelineFunc(func(batch *pgx.Batch, w inbox.Work) (string, error) {
		if needsAccount(w) {
			batch.Queue(useAccount)
		} else if w.Key.RequestID == "busy" {
			batch.Queue("SELECT 1")
		}
		return "", nil
	})
	for _, requests := range [][]string{{"idle", "locked"}, {"busy", "idle", "locked", "idle"}} {
		var set []inbox.Work
		for _, request := range requests {
			set = append(set, inbox.Work{Key: event.Key{RequestID: request}})
		}
		tx := r.Tx()
		_, err := tx.Exec(t.Context(), "SET LOCAL lock_timeout = 20")
		Must(t, err)
		_, err = pipelined.HandleSet(t.Context(), tx, set)
		failure, _ := errors.AsType[pipeline.Failure](err)
		Equal(t, failure.Key.RequestID, "locked")
		Must(t, tx.Rollback(t.Context()))
	}
}
