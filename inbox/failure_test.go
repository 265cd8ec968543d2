package inbox_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/outbox"
	"github.com/onceward/onceward/retry"
)

func TestAFailureUndoesItsOwnWritesAndNoOthers(t *testing.T) {
	t.Parallel()
	exec := func(statement string) func(context.Context, pgx.Tx) error {
		return func(ctx context.Context, tx pgx.Tx) error {
			_, err := tx.Exec(ctx, statement)
			return err
		}
	}
	for name, c := range map[string]struct {
		misbehave    func(context.Context, pgx.Tx) error
		want, reason string
	}{
		"an error":                   {func(context.Context, pgx.Tx) error { return errors.New("not now") }, newParked, "not now"},
		"a rejection":                {func(context.Context, pgx.Tx) error { return retry.Reject("no stock") }, "NEW RECORDED REJECTED", "no stock"},
		"a persistent error":         {func(context.Context, pgx.Tx) error { return retry.Persistent(errors.New("broken")) }, newBroken, "broken"},
		"a panic":                    {func(context.Context, pgx.Tx) error { panic("boom") }, newParked, "panicked: boom"},
		"a nil pointer as its error": {func(context.Context, pgx.Tx) error { return (*url.Error)(nil) }, newParked, "panicked"},
		"a failed statement":         {exec("SELECT 1/0"), newParked, "division by zero"},
		"a swallowed error": {func(ctx context.Context, tx pgx.Tx) error {
			_ = exec("SELECT 1/0")(ctx, tx)
			return nil
		}, newParked, "returned no error"},
		"rows left open": {func(ctx context.Context, tx pgx.Tx) error {
			_, err := tx.Query(ctx, "SELECT generate_series(1, 10)")
			return err
		}, newParked, "still open"},
		"a slow statement":        {exec("SELECT pg_sleep(600)"), newParked, "deadline of 2s"},
		"waiting for its end":     {func(ctx context.Context, _ pgx.Tx) error { <-ctx.Done(); return ctx.Err() }, newParked, "deadline of 2s"},
		"outstaying its deadline": {func(ctx context.Context, _ pgx.Tx) error { <-ctx.Done(); return nil }, newParked, "did not stop"},
		"a killed connection":     {exec("SELECT pg_terminate_backend(pg_backend_pid())"), newParked, "terminating connection"},
		"calling Commit":          {func(ctx context.Context, tx pgx.Tx) error { return tx.Commit(ctx) }, newBroken, "must not commit"},
		"sending COMMIT":          {exec("COMMIT"), newBroken, "must not commit"},
		"sending ROLLBACK":        {exec("ROLLBACK"), newBroken, "must not commit"},
		"starting afresh":         {exec("ROLLBACK; BEGIN"), newParked, "could not be committed"},
		"a deferred constraint":   {exec("INSERT INTO children VALUES (1)"), newParked, "children_parent_fkey"},
		"a serialization failure": {
			exec("DO $$ BEGIN RAISE serialization_failure; END $$"), newParked, "40001",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, func(c *inbox.Consumer) { c.Retry.Timeout = 2 * time.Second })
			r.Do("CREATE TABLE parents (id int PRIMARY KEY); CREATE TABLE children (parent int REFERENCES parents DEFERRABLE INITIALLY DEFERRED)")
			r.hook = func(ctx context.Context, tx pgx.Tx, work inbox.Work) error {
				if work.Key.RequestID[0] == 'X' {
					return c.misbehave(ctx, tx)
				}
				return nil
			}
			// First in a batch, and after a neighbour's writes, take different ways back.
			Equal(t, r.deliver("X1|1", "A|1", "X2|1", "B|1"), lines(c.want, newDone, c.want, newDone))
			Equal(t, r.effects(), lines("A|1", "B|1"))
			Contains(t, r.entry("X2", 1).Reason, c.reason)
			Equal(t, r.Count("onceward.entries WHERE attempts = 1"), 4)
			Equal(t, r.Count("onceward.deliveries"), 4)
		})
	}
}

func TestAFailedCallIsNotRepeatedUnseen(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.deliver("A|1", `B|1 "do":"fail"`, "C|1", `D|1 "do":"fail"`)
	Equal(t, r.calls, map[string]int{"A|1": 2, "B|1": 1, "C|1": 1, "D|1": 1})
}

func TestAHandlerEnqueuesInItsTransaction(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.hook = func(ctx context.Context, tx pgx.Tx, work inbox.Work) error {
		return errors.Join(outbox.Enqueue(ctx, tx, event.Event{Topic: "next", RequestID: work.Key.RequestID}), obey(ctx, tx, work))
	}
	r.deliver("A|1", `B|1 "do":"fail"`, "A|1")
	Equal(t, r.Strings("SELECT request_id FROM onceward.outbox"), lines("A"))
}

func TestBackoffAndBudgetLiveInTheLedger(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c *inbox.Consumer) { c.Retry.Waits = []time.Duration{time.Hour, 2 * time.Hour} })
	r.deliver(`A|1 "do":"fail"`)
	for _, wait := range []time.Duration{time.Hour, 2 * time.Hour} {
		entry := r.entry("A", 1)
		Equal(t, entry.DueAt.Sub(entry.UpdatedAt), wait)
		// Neither a restart nor a repeat brings the next attempt forward.
		r.inbox = r.open(r.Pool, r.consumer)
		Equal(t, r.drain(), 0)
		Equal(t, r.deliver(`A|1 "do":"fail"`), lines("IN_PROGRESS PENDING"))
		Equal(t, r.makeDue(), 1)
	}
	Equal(t, r.entries(), lines("A|1 NEEDS_REVIEW 3"))
	Equal(t, r.makeDue(), 0)
	Equal(t, r.calls["A|1"], 3)
	Equal(t, r.reviews()[0].Kind, ledger.ReviewFailed)
	Equal(t, r.reviews()[0].Reason, "gave up after attempt 3: not now")

	history, err := r.books.History(t.Context(), "c", r.entry("A", 1).Key)
	Must(t, err)
	var tried []string
	for _, a := range history {
		tried = append(tried, fmt.Sprint(a.Number, " ", a.State, " ", a.Reason))
	}
	Equal(t, tried, lines("1 PENDING not now", "2 PENDING not now", "3 NEEDS_REVIEW not now"))
}

func TestAHandlerThatAsksToWaitOverADayGoesToReview(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.hook = func(_ context.Context, _ pgx.Tx, work inbox.Work) error {
		return &retry.Failure{Err: errors.New("busy"), Class: retry.ClassTransient, After: time.Duration(work.Key.Revision) * time.Hour}
	}
	Equal(t, r.deliver("A|24", "B|25"), lines(newParked, newBroken))
	Contains(t, r.reviews()[0].Reason, "busy", "25h")
}

func TestRunPicksUpParkedEntriesOnceAcrossWorkers(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c *inbox.Consumer) { c.Retry.Waits, c.BatchSize = []time.Duration{time.Millisecond}, 10 })
	var specs []string
	for i := range 50 {
		specs = append(specs, fmt.Sprintf(`R%d|1 "do":"flake"`, i), fmt.Sprintf(`R%d|2`, i))
	}
	r.deliver(specs...)
	for range 3 {
		in := r.open(r.Pool, r.consumer)
		Go(t, func(ctx context.Context) error { return in.Run(ctx, nil) })
	}
	Eventually(t, "all have succeeded", func() bool { return r.Count("onceward.entries WHERE outcome = 'SUCCEEDED'") == 100 })
	Equal(t, r.Count("effects"), 100)
	Equal(t, r.Count("effects WHERE note LIKE ' after%'"), 50)
}

func TestRecoveryCanRunElsewhere(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c *inbox.Consumer) { c.RecoveryElsewhere = true })
	r.deliver(`A|1 "do":"flake"`)
	Equal(t, r.makeDue(), 0)
	r.consumer.RecoveryElsewhere = false
	r.inbox = r.open(r.Pool, r.consumer)
	Equal(t, r.drain(), 1)
}

func TestARetriedRevisionNeverLandsOnAHigherOne(t *testing.T) {
	t.Parallel()
	t.Run("the higher one waits", func(t *testing.T) {
		r := newRig(t)
		r.deliver(`A|2 "do":"flake"`)
		Equal(t, r.deliver("A|3", "B|1"), lines("NEW_REVISION PENDING", newDone))
		Equal(t, r.drain(), 0)
		r.makeDue()
		Equal(t, r.effects(), lines("B|1", "A|2", "A|3 after at A|2"))
	})
	t.Run("the higher one has landed", func(t *testing.T) {
		r := newRig(t)
		r.deliver(`A|2 "do":"break"`, "A|3")
		r.hook = func(context.Context, pgx.Tx, inbox.Work) error { return nil }
		r.Do("UPDATE onceward.entries SET state = 'PENDING', outcome = NULL, due_at = now() WHERE revision = 2")
		r.drain()
		Equal(t, r.effects(), lines("A|3"))
		Equal(t, r.entry("A", 2).Outcome, ledger.Skipped)
	})
}

func TestACorrectionTakesTheFailedEntrysPlace(t *testing.T) {
	t.Parallel()
	const ship = `A|1 "operation":"ship"`
	check := func(t *testing.T, r *rig) {
		Equal(t, r.effects(), lines("A|2", "A|1|ship"))
		Equal(t, r.entry("A", 1).Outcome, ledger.Skipped)
		Equal(t, r.reviews(), nil)
		closed := Collect(t, r.books.Reviews(t.Context(), ledger.ReviewFilter{IncludeClosed: true}))
		Equal(t, closed[0].Resolution, ledger.ResolvedCorrected)
	}
	t.Run("after the failure", func(t *testing.T) {
		r := newRig(t)
		Equal(t, r.deliver(`A|1 "do":"break"`, ship), lines(newBroken, newParked))
		Equal(t, r.deliver("A|2"), lines(revisionDone))
		r.drain()
		check(t, r)
	})
	t.Run("before the failure", func(t *testing.T) {
		r := newRig(t)
		r.deliver(`A|1 "do":"fail"`, ship, "A|2")
		r.makeDue()
		r.makeDue()
		check(t, r)
	})
	t.Run("not when late revisions apply", func(t *testing.T) {
		r := newRig(t, func(c *inbox.Consumer) { c.LateRevisions = inbox.ApplyLate })
		r.deliver(`A|1 "do":"break"`, "A|2")
		r.makeDue()
		Equal(t, r.entries(), lines("A|1 NEEDS_REVIEW 1", "A|2 PENDING 0"))
	})
}

func TestBatchesThatDeadlockBothFinishAndSpendNoAttempt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Do("CREATE TABLE accounts AS SELECT name, 0 AS balance FROM unnest(ARRAY['x', 'y']) name")
	var (
		arrived   atomic.Int64
		bothHold  sync.WaitGroup
		deadlocks atomic.Int64
	)
	bothHold.Add(2)
	r.hook = func(ctx context.Context, tx pgx.Tx, work inbox.Work) error {
		_, err := tx.Exec(ctx, "UPDATE accounts SET balance = balance + 1 WHERE name = $1", work.Key.RequestID[:1])
		if arrived.Add(1) <= 2 {
			bothHold.Done()
			bothHold.Wait()
		}
		if err != nil {
			deadlocks.Add(1)
		}
		return err
	}
	var both errgroup.Group
	for _, batch := range [][]event.Record{recs("x1|1", "y1|1"), recs("y2|1", "x2|1")} {
		both.Go(func() error {
			_, err := r.inbox.Deliver(t.Context(), batch...)
			return err
		})
	}
	Must(t, both.Wait())
	Equal(t, deadlocks.Load(), 1)
	Equal(t, r.Count("onceward.entries WHERE outcome = 'SUCCEEDED' AND attempts = 1"), 4)
	Equal(t, r.Count("accounts WHERE balance = 2"), 2)
}

func TestWhileTheDatabaseIsDownNothingIsParked(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	proxy := r.Proxy()
	r.inbox = r.open(Connect(t, proxy.URL), r.consumer)
	r.hook = func(ctx context.Context, tx pgx.Tx, _ inbox.Work) error {
		proxy.Down()
		_, err := tx.Exec(ctx, "SELECT 1")
		return err
	}
	results, err := r.inbox.Deliver(t.Context(), rec("A|1"))
	Fails(t, err)
	Equal(t, results, nil)
	Equal(t, r.entries(), nil)

	proxy.Up()
	r.hook = obey
	Equal(t, r.deliver("A|1"), lines(newDone))
	Equal(t, r.entries(), lines("A|1 RECORDED SUCCEEDED 1"))
}

func TestALostCommitReplyIsSettledByTheLedger(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	proxy := r.Proxy()
	r.inbox = r.open(Connect(t, proxy.URL), r.consumer)
	proxy.LoseNextCommitReply()
	_, err := r.inbox.Deliver(t.Context(), rec("A|1"))
	Fails(t, err)
	Equal(t, r.deliver("A|1"), lines(duplicate))
	Equal(t, r.effects(), lines("A|1"))
}

func TestACancelledCallerParksNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	r.hook = func(ctx context.Context, _ pgx.Tx, _ inbox.Work) error { cancel(); return ctx.Err() }
	_, err := r.inbox.Deliver(ctx, rec("A|1"))
	Equal(t, errors.Is(err, context.Canceled), true)
	Equal(t, r.entries(), nil)
}

func TestAFrozenWorkerLosesItsLocksAndWritesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c *inbox.Consumer) { c.Retry.Timeout = time.Second })
	frozen, thaw := make(chan struct{}), make(chan struct{})
	var once atomic.Bool
	r.hook = func(context.Context, pgx.Tx, inbox.Work) error {
		if once.CompareAndSwap(false, true) {
			close(frozen)
			<-thaw
		}
		return nil
	}
	var late []inbox.Result
	first := Go(t, func(ctx context.Context) (err error) {
		late, err = r.inbox.Deliver(ctx, rec("A|1"))
		return err
	})
	Receive(t, frozen)
	Equal(t, r.deliver("A|1"), lines(newDone))
	close(thaw)
	Must(t, first.Wait())
	Equal(t, summary(late), lines(duplicate))
	Equal(t, r.effects(), lines("A|1"))
}

func TestAWorkerFrozenInMidStatementLosesItsLocksToo(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c *inbox.Consumer) { c.Retry.Timeout = time.Second })
	// Somebody else's session is just as stuck, and is none of our business.
	stall := func(tx pgx.Tx) pgx.Rows {
		rows, _ := tx.Query(context.Background(), "SELECT repeat('x', 1 << 20) FROM generate_series(1, 100)")
		return rows
	}
	others := stall(r.Tx())
	frozen, thaw := make(chan struct{}), make(chan struct{})
	var once atomic.Bool
	r.hook = func(_ context.Context, tx pgx.Tx, _ inbox.Work) error {
		if once.CompareAndSwap(false, true) {
			defer stall(tx).Close()
			close(frozen)
			<-thaw
		}
		return nil
	}
	first := Go(t, func(ctx context.Context) error {
		_, err := r.inbox.Deliver(ctx, rec("A|1"))
		return err
	})
	Receive(t, frozen)
	Equal(t, r.deliver("A|1"), lines(newDone))
	close(thaw)
	Must(t, first.Wait())
	Equal(t, r.effects(), lines("A|1"))
	others.Close()
	Must(t, others.Err())
}

func TestACommitIsDurableWhateverTheDefault(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Do(`DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database()); END $$`)
	r.inbox = r.open(Connect(t, r.URL), r.consumer)
	var setting string
	r.hook = func(ctx context.Context, tx pgx.Tx, _ inbox.Work) error {
		return tx.QueryRow(ctx, "SHOW synchronous_commit").Scan(&setting)
	}
	r.deliver("A|1")
	Equal(t, setting, "on")
}

func TestAHandlerGetsThePlannerAsItsSessionHadIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var settings string
	r.hook = func(ctx context.Context, tx pgx.Tx, _ inbox.Work) error {
		return tx.QueryRow(ctx, "SELECT current_setting('enable_seqscan') || current_setting('jit') || current_setting('plan_cache_mode')").Scan(&settings)
	}
	r.deliver("A|1")
	Equal(t, lines(settings), r.Strings("SELECT current_setting('enable_seqscan') || current_setting('jit') || current_setting('plan_cache_mode')"))
}

func TestALockOnTheLedgerIsNotTheHandlersFailure(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	indexing := r.Tx()
	_, err := indexing.Exec(t.Context(), r.Everywhere("LOCK onceward.deliveries IN SHARE MODE"))
	Must(t, err)
	delivering := Go(t, func(ctx context.Context) error {
		_, err := r.inbox.Deliver(ctx, rec("A|1"))
		return err
	})
	r.logged.Await(t, "waiting for a lock on the ledger")
	Must(t, indexing.Rollback(t.Context()))
	Must(t, delivering.Wait())
	Equal(t, r.entries(), lines("A|1 RECORDED SUCCEEDED 1"))
}

func TestALockWaitAtCommitHoldsUpOnlyItsRequest(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Do(`CREATE TABLE accounts (id text PRIMARY KEY); INSERT INTO accounts VALUES ('A'), ('B');
		CREATE TABLE lines (account text REFERENCES accounts DEFERRABLE INITIALLY DEFERRED)`)
	r.hook = func(ctx context.Context, tx pgx.Tx, work inbox.Work) error {
		_, err := tx.Exec(ctx, "INSERT INTO lines SELECT $1 FROM set_config('lock_timeout', '50ms', true)", work.Key.RequestID)
		return err
	}
	holder := r.Tx()
	_, err := holder.Exec(t.Context(), "SELECT FROM accounts WHERE id = 'A' FOR UPDATE")
	Must(t, err)
	Must(t, Go(t, func(ctx context.Context) error {
		_, err := r.inbox.Deliver(ctx, recs("A|1", "B|1")...)
		return err
	}).Wait())
	Equal(t, r.entries(), lines("A|1 PENDING 1", "B|1 RECORDED SUCCEEDED 1"))
	Must(t, holder.Rollback(t.Context()))
	r.makeDue()
	Equal(t, r.effects(), lines("B|1", "A|1"))
}

func TestALongQueueBehindOneEntryRunsInOrder(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c *inbox.Consumer) { c.BatchSize = 8 })
	specs, want := lines(`A|0 "do":"fail"`), lines("A|100")
	for n := 1; n <= 30; n++ {
		specs, want = append(specs, fmt.Sprintf(`A|1 "operation":"op%d"`, n)), append(want, fmt.Sprintf("A|1|op%d", n))
	}
	// The correction is far behind the part of the queue that a transaction reads.
	r.deliver(append(specs, "A|100")...)
	Equal(t, r.deliver("A|50"), lines("STALE_REVISION RECORDED SKIPPED"))
	r.makeDue()
	r.makeDue()
	Equal(t, r.effects(), want)
}
