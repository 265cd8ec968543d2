package recovery_test

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"

	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// lockHead does what a process does that freezes while it classifies a duplicate.
func (r *rig) lockHead(frozen pgx.Tx, requestID string) {
	if _, err := frozen.Exec(r.t.Context(), r.For(requestID, "SELECT FROM onceward.heads WHERE request_id = $1 FOR UPDATE"), requestID); err != nil {
		r.t.Error(err)
	}
}

func TestALockedRequestHoldsUpOnlyItsOwnResult(t *testing.T) {
	r := newRig(t)
	frozen, landed := r.Tx(), make(chan struct{})
	r.effect.Steps = []recovery.Step{{Do: func(_ context.Context, call recovery.Call) (recovery.Result, error) {
		if call.Key.RequestID == "A" {
			r.lockHead(frozen, "A")
			close(landed)
		}
		return recovery.Result{}, nil
	}}}
	r.submit("A1")
	running := Go(t, r.app().Run)
	Receive(t, landed)
	for i, spec := range []string{"B1", "C1"} {
		r.submit(spec)
		r.awaitSucceeded(i + 1)
	}

	// A stop waits for the result.
	running.Cancel()
	Must(t, frozen.Rollback(t.Context()))
	Must(t, running.Wait())
	Equal(t, r.history("A1"), []string{"start STARTED", "attempt RECORDED"})
}

func TestAnInboxThatOnlyStoresFreesItsLocksBeforeALeaseEnds(t *testing.T) {
	r := newRig(t)
	r.submit("A1")
	r.lockHead(r.Tx(), "A")
	app := r.app()
	Go(t, func(ctx context.Context) error {
		_, _ = app.Submit(ctx, "c", key("A1"), nil) // it waits until the test ends
		return nil
	})
	r.AwaitBlocked(1)
	// A ledger transaction shows its limit, in seconds, in an advisory lock.
	Equal(t, r.Int(`SELECT objid::int FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory' AND datname = current_database()`), 6)
}

func TestAResultWhoseEntryIsGoneHoldsUpNoDrain(t *testing.T) {
	r := newRig(t)
	r.dest.OnPost(func(p *Post) {
		r.Do("DELETE FROM onceward.history; DELETE FROM onceward.entries; DELETE FROM onceward.heads")
		p.Write()
	})
	r.run("A1")
}

func TestReconcileRecordsTheOthersWhileARequestIsLocked(t *testing.T) {
	r := newRig(t)
	r.dest.OnPost(loseReply)
	r.only().Lookup = nil
	r.run("A1", "B1")
	frozen := r.Tx()
	r.only().Lookup = func(_ context.Context, call recovery.Call) (recovery.Finding, error) {
		if call.Key.RequestID == "A" {
			r.lockHead(frozen, "A")
		}
		return recovery.Finding{Answer: retry.Present}, nil
	}
	app := r.app()
	reconciling := Go(t, func(ctx context.Context) error {
		for _, err := range app.Reconcile(ctx, "c") {
			if err != nil {
				return err
			}
		}
		return nil
	})
	r.AwaitBlocked(1)
	r.is("B1", "SUCCEEDED")
	Must(t, frozen.Rollback(t.Context()))
	Must(t, reconciling.Wait())
	r.is("A1", "SUCCEEDED")
}

func TestReconcileLeavesOutAnEntryThatWentWhileItWaited(t *testing.T) {
	r := newRig(t)
	r.dest.OnPost(loseReply)
	r.only().Lookup = nil
	r.run("A1", "B1")
	removing := r.Tx()
	r.lockHead(removing, "B")
	app := r.app()
	var reported []string
	reconciling := Go(t, func(ctx context.Context) error {
		for outcome, err := range app.Reconcile(ctx, "c") {
			if err != nil {
				return err
			}
			reported = append(reported, outcome.Key.RequestID)
		}
		return nil
	})
	r.AwaitBlocked(1)
	_, err := removing.Exec(t.Context(), r.For("B", "DELETE FROM onceward.history WHERE request_id = 'B'; DELETE FROM onceward.entries WHERE request_id = 'B'"))
	Must(t, err)
	Must(t, removing.Commit(t.Context()))
	Must(t, reconciling.Wait())
	Equal(t, reported, []string{"A"})
}
