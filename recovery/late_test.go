package recovery_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/command/advice"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// outliveLease leaves A1's first call hanging past its lease and its settling time, with the entry
// in review. What it returns lets the call succeed, and waits until that is recorded.
func (r *rig) outliveLease() (succeed func()) {
	var called atomic.Bool
	hanging, release := make(chan struct{}), make(chan struct{}, 1)
	r.only().Lookup = nil
	r.only().Do = func(context.Context, recovery.Call) (recovery.Result, error) {
		if !called.Swap(true) {
			close(hanging)
			<-release
		}
		return recovery.Result{Destination: "charge"}, nil
	}
	r.submit("A1")
	running, logged := Go(r.t, r.app().Run), r.logged
	r.t.Cleanup(func() { close(release) })
	Receive(r.t, hanging)
	running.Cancel()
	r.pass(2 * anHour)
	r.is("A1", "review unknown")
	return func() {
		release <- struct{}{}
		Must(r.t, running.Wait())
		r.logged = logged
	}
}

func TestALateSuccessThatTheLedgerDeniesOpensAReview(t *testing.T) {
	t.Parallel()
	finds := func(r *rig, answer retry.Answer) {
		r.only().Authoritative = true
		r.only().Lookup = func(context.Context, recovery.Call) (recovery.Finding, error) {
			return recovery.Finding{Answer: answer}, nil
		}
		r.reconcile()
	}
	for name, c := range map[string]struct {
		meanwhile      func(*rig)
		outcome, finds string
	}{
		"given up":  {func(r *rig) { Must(r.t, r.decide("A1", recovery.Decision{Choice: recovery.Failed})) }, "FAILED", "no effect"},
		"corrected": {func(r *rig) { finds(r, retry.Absent); r.submit("A2") }, "SKIPPED", "no effect"},
		"sent again": {func(r *rig) {
			Must(r.t, r.decide("A1", recovery.Decision{Choice: recovery.Retry, ConfirmNoEffect: true, Note: "not there"}))
		}, "SUCCEEDED", "twice"},
		"compensated": {func(r *rig) {
			r.effect.Steps = append(r.effect.Steps, r.step("ship"))
			r.script(map[string]func(*Post){"ship": answer(400)})
			finds(r, retry.Present)
		}, "COMPENSATED", "after its compensation"},
		"compensated after a mismatch": {func(r *rig) {
			r.effect.Steps = append(r.effect.Steps, r.step("ship"))
			r.script(map[string]func(*Post){"ship": answer(400)})
			finds(r, retry.Mismatch)
			finds(r, retry.Present)
		}, "COMPENSATED", "after its compensation"},
		"found": {func(r *rig) { finds(r, retry.Present) }, "SUCCEEDED", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			succeed := r.outliveLease()
			c.meanwhile(r)
			r.pass(anHour)
			succeed()
			Equal(t, r.logged.Count("level=ERROR") == 1, c.finds != "")
			r.is("A1", c.outcome)
			if report := r.report("A1"); c.finds != "" {
				Equal(t, r.Count("onceward.reviews WHERE closed_at IS NULL"), 1)
				Equal(t, report.Review.Kind, ledger.ReviewLate)
				Contains(t, strings.Join(advice.Summarize(report).Lines(), "\n"), c.finds, "onceward review dismiss")
				Must(t, r.decide("A1", recovery.Decision{Choice: recovery.Dismiss}))
			}
			Equal(t, r.Count("onceward.reviews WHERE closed_at IS NULL"), 0)
			Equal(t, r.report("A1").Review, nil)
		})
	}
}

func TestAResultWhoseCommitLostItsReplyIsNotLate(t *testing.T) {
	r := newRig(t)
	r.steps("send", "ship")
	r.script(map[string]func(*Post){"ship": answer(400)})
	r.submit("A1")
	other, proxy, send := r.app(), r.Proxy(), r.effect.Steps[0].Do
	r.steps("send", "ship")
	r.effect.Steps[0].Do = func(ctx context.Context, call recovery.Call) (recovery.Result, error) {
		defer proxy.LoseNextCommitReply()
		return send(ctx, call)
	}
	recorded := func() bool { return r.Count("onceward.entries WHERE progress::text LIKE '%acknowledged%'") == 1 }
	held, release := context.WithCancel(t.Context())
	defer release()
	cfg, err := pgxpool.ParseConfig(proxy.URL)
	Must(t, err)
	// The worker records its result again only once another has finished the entry.
	cfg.PrepareConn = func(context.Context, *pgx.Conn) (bool, error) {
		if held.Err() == nil && recorded() {
			<-held.Done()
		}
		return true, nil
	}
	pool, err := pgxpool.NewWithConfig(t.Context(), cfg)
	Must(t, err)
	t.Cleanup(pool.Close)
	log, _ := Log(t)
	cutOff := onceward.New(pool, nil, onceward.Config{Logger: log, RelayElsewhere: true})
	cutOff.Perform(r.consumer, r.effect)
	running := Go(t, cutOff.Run)
	Eventually(t, "the result is recorded", recorded)
	_, err = other.Drain(t.Context())
	Must(t, err)
	r.is("A1", "COMPENSATED")
	release()
	Must(t, running.Stop())
	Equal(t, r.Count("onceward.reviews WHERE kind = 'late'"), 0)
}

func TestAResultFromAHistoryThatWasLostIsOnlyEvidence(t *testing.T) {
	t.Parallel()
	for name, sameFence := range map[string]bool{"with another fence": false, "with its fence given out again": true} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.run("A1")
			s := &series{t: t, db: r.DB}
			s.backUp()
			hanging, release := make(chan struct{}), make(chan struct{}, 1)
			r.only().Do = func(context.Context, recovery.Call) (recovery.Result, error) {
				close(hanging)
				<-release
				return recovery.Result{Destination: "second"}, nil
			}
			Must(t, r.redo(newCall, "A1"))
			running := Go(t, r.app().Run)
			t.Cleanup(func() { close(release) })
			Receive(t, hanging)
			running.Cancel()
			fence, first := r.Int("SELECT fence FROM onceward.entries"), r.Strings("SELECT destination FROM onceward.runs")
			s.restore()
			if sameFence {
				r.Do("UPDATE onceward.entries SET fence = $1", fence)
			}
			release <- struct{}{}
			Must(t, running.Wait())

			r.is("A1", "SUCCEEDED")
			Equal(t, r.Strings("SELECT destination FROM onceward.entries"), first)
			Contains(t, r.report("A1").Review.Reason, "the ledger has lost the order for its run 2")
		})
	}
}

func TestARepairEndsTheLeaseOfACallWhateverItsFence(t *testing.T) {
	r := newRig(t)
	succeed := r.outliveLease()
	r.repair(inbox.Restore{})
	r.run()
	// The first claim gave the call this one.
	r.Do("UPDATE onceward.entries SET fence = 1")
	succeed()
	Equal(t, r.Count("onceward.history WHERE kind = 'late'"), 1)
}
