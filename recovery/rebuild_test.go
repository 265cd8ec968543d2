package recovery_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

var afresh = recovery.Rebuilding{Note: "a test", Reset: "DELETE FROM applied"}

func TestARebuildTakesEverySuccessOnceAndInOrderThroughAnInterruption(t *testing.T) {
	p := newProjection(t)
	p.consumer.BatchSize, p.fault = 2, failFor("C1", retry.Reject("no"))
	p.deliver("B1", "A1", "A3", "A2", "C1", "B2", "A0ship", "D1")
	want := p.applied()
	Equal(t, want, []string{"B1", "A1", "A3", "B2", "A0ship", "D1"})

	ctx, interrupt := context.WithCancel(t.Context())
	p.fault = func(work inbox.Work) error {
		if work.Late || !work.Redo.Rebuild {
			return errors.New("it was told wrongly")
		}
		if specOf(work.Key) == "B2" {
			interrupt()
		}
		return nil
	}
	done, err := p.ops().Rebuild(ctx, "c", afresh)
	Fails(t, err, "part way")
	Equal(t, done, recovery.Rebuilt{Entries: 2})
	p.fault = nil

	_, err = p.app().Deliver(t.Context(), "c", recordOf("E1", "1"))
	Equal(t, errors.Is(err, ledger.ErrPaused), true)
	_, err = p.ops().Resume(t.Context(), "c")
	Fails(t, err, "rebuild has not ended")
	p.refuses(named("D1"), plainly, "being rebuilt")

	done, err = p.ops().Rebuild(t.Context(), "c", afresh)
	Must(t, err)
	Equal(t, done, recovery.Rebuilt{Entries: 4, Resumed: true})
	Equal(t, p.applied(), want)
	Equal(t, p.Count("onceward.outbox"), len(want))
	p.deliver("E1")

	p.inSets = true
	done, err = p.ops().Rebuild(t.Context(), "c", afresh)
	Must(t, err)
	Equal(t, []int{done.Entries, p.Count("applied")}, []int{7, 7})
}

func TestARebuildWaitsForLiveWorkThatIsUnderWay(t *testing.T) {
	p := newProjection(t)
	p.deliver("A1")
	entered, release := make(chan struct{}), make(chan struct{})
	p.fault = func(work inbox.Work) error {
		if work.Redo == nil {
			close(entered)
			<-release
		}
		return nil
	}
	live := Go(t, func(ctx context.Context) error {
		_, err := p.app().Deliver(ctx, "c", recordOf("A2", "1"))
		return err
	})
	Receive(t, entered)
	rebuilding := Go(t, func(ctx context.Context) error {
		_, err := p.ops().Rebuild(ctx, "c", afresh)
		return err
	})
	Eventually(t, "the rebuild looks for open transactions", func() bool {
		return p.Count("pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() AND query LIKE '%virtualtransaction%'") > 0
	})
	Equal(t, p.applied(), []string{"A1"})
	close(release)
	Must(t, errors.Join(live.Wait(), rebuilding.Wait()))
	Equal(t, p.applied(), []string{"A1", "A2"})
}

func TestARebuildThatCannotBeWholeResetsNothingOrSaysSo(t *testing.T) {
	p := newProjection(t)
	p.deliver("A1", "A2", "B1", "C1")
	rebuild := func(how recovery.Rebuilding, why string) {
		t.Helper()
		_, err := p.ops().Rebuild(t.Context(), "c", how)
		Fails(t, err, why)
		Equal(t, []int{p.Count("applied"), p.Count("onceward.pauses WHERE resumed_at IS NULL")}, []int{4, 0})
	}
	rebuild(recovery.Rebuilding{Note: "a test", Reset: "DELETE FROM applied; DELETE FROM nowhere"}, "the reset failed")
	_, err := p.ops().Erase(t.Context(), recovery.Erasure{RequestID: "C"})
	Must(t, err)
	rebuild(afresh, "--leave-out-gone")
	how := afresh
	how.LeaveOutGone = true
	p.redo(named("B1"), plainly)
	rebuild(how, "running again already")
	p.drain()

	// A pause that a person began outlasts the rebuild.
	_, err = p.ops().Pause(t.Context(), "c", recovery.Pausing{})
	Must(t, err)
	p.fault = failFor("A1", errors.New("busy"))
	done, err := p.ops().Rebuild(t.Context(), "c", how)
	Must(t, err)
	Equal(t, done, recovery.Rebuilt{Entries: 3, LeftOut: 1, Unfinished: 2})
	resumed, err := p.ops().Resume(t.Context(), "c")
	Must(t, err)
	Equal(t, resumed, true)
	p.fault = nil
	p.Advance(anHour)
	p.drain()
	Equal(t, p.applied(), []string{"B1", "A1", "A2"})
}

func TestAnOutsideEffectIsNotRebuilt(t *testing.T) {
	r := newRig(t)
	_, err := r.app().Operator("ops").Rebuild(t.Context(), "c", afresh)
	Fails(t, err, "calls another system")
}

func TestARemovedConsumerLeavesNoRowsAndItsNameTakesNoWork(t *testing.T) {
	r := newRig(t)
	r.script(map[string]func(*Post){"B|1|op|send": loseRequest})
	r.run("A1", "B1")
	r.consumer.Name = "other"
	_, err := r.app().Submit(t.Context(), "other", key("A1"), nil)
	Must(t, err)
	r.consumer.Name = "c"
	ops, how := r.app().Operator("ops"), recovery.Removing{Note: "retired", Abandon: true}
	_, err = ops.Remove(t.Context(), "c", how)
	Fails(t, err, "1 unfinished entry has had an effect, or may have")
	r.pass(anHour)
	Must(t, r.decide("B1", recovery.Decision{Choice: recovery.Failed}))
	Must(t, r.redo(newCall, "A1"))
	_, err = ops.Remove(t.Context(), "c", recovery.Removing{Note: "retired"})
	Fails(t, err, "--abandon")
	_, err = ops.Remove(t.Context(), "c", how)
	Fails(t, err, "pause it first")
	_, err = ops.Pause(t.Context(), "c", recovery.Pausing{})
	Must(t, err)
	gone, err := ops.Remove(t.Context(), "c", how)
	Must(t, err)
	Equal(t, gone, recovery.Removed{Entries: 2, Unfinished: 1})

	var left []string
	for _, table := range r.Strings("SELECT table_name FROM information_schema.columns WHERE table_schema = 'onceward' AND column_name = 'consumer' ORDER BY 1") {
		// Watermarks stay, as positions would.
		if table != "shard_watermarks" && r.Count(fmt.Sprintf("onceward.%s WHERE consumer = 'c'", table)) > 0 {
			left = append(left, table)
		}
	}
	Equal(t, left, []string{"features", "pauses"})
	Equal(t, r.Strings("SELECT paused_by || ': ' || note FROM onceward.pauses WHERE removed"), []string{"ops: retired"})
	names, err := r.app().Ledger().Consumers(t.Context())
	Must(t, err)
	Equal(t, names, []string{"other"})
	_, err = r.app().Submit(t.Context(), "c", key("A1"), nil)
	Fails(t, err, "it was removed")
	_, err = ops.Resume(t.Context(), "c")
	Fails(t, err, "it was removed")
	_, err = ops.Cancel(t.Context(), "c", key("A1"), recovery.Decision{})
	Fails(t, err, "it was removed")
	_, err = ops.Remove(t.Context(), "c", how)
	Must(t, err)
}

func TestARebuildKeepsToItsFirstOrderAndAfterAResetReplacesNothing(t *testing.T) {
	p := newProjection(t)
	p.consumer.BatchSize = 1
	p.deliver("A1", "B1", "C1")
	ctx, interrupt := context.WithCancel(t.Context())
	how := afresh
	how.Resend, how.Progress = true, func(int, int) { interrupt() }
	_, err := p.ops().Rebuild(ctx, "c", how)
	Fails(t, err, "part way")
	p.fault = failFor("C1", retry.Persistent(errors.New("not a number")))
	_, err = p.ops().Rebuild(t.Context(), "c", recovery.Rebuilding{Note: "going on"})
	Must(t, err)
	p.fault = nil
	_, err = p.ops().Amend(t.Context(), p.lastReview(), []byte("2"), noted)
	Must(t, err)
	p.drain()
	Equal(t, p.Count("onceward.outbox"), 6)
	// The old destinations may by now be those of other entries' rows.
	Equal(t, p.Strings("SELECT told FROM applied ORDER BY n"), []string{"1", "1", "2"})

	_, err = p.ops().Rebuild(t.Context(), "c", recovery.Rebuilding{Note: "with no reset"})
	Must(t, err)
	Equal(t, p.Count("onceward.outbox"), 6)
	Equal(t, p.Strings("SELECT told FROM applied ORDER BY n")[3:], []string{"1 for row-2", "1 for row-2", "2 for row-3"})
}

func TestARebuildNamesNoPreviousRevisionThatItHasYetToRun(t *testing.T) {
	p := newProjection(t)
	var told []string
	p.consumer.BatchSize, p.consumer.LateRevisions = 1, inbox.ApplyLate
	p.fault = func(work inbox.Work) error {
		if work.Previous != nil {
			told = append(told, specOf(work.Key)+" after "+specOf(work.Previous.Key))
		}
		return nil
	}
	p.deliver("A2", "A5", "A3", "A4")
	first := told
	told = nil
	_, err := p.ops().Rebuild(t.Context(), "c", afresh)
	Must(t, err)
	Equal(t, told, first)
}

func TestARebuildAsksAboutALateSuccessThatItWouldNowSkip(t *testing.T) {
	p := newProjection(t)
	p.consumer.LateRevisions = inbox.ApplyLate
	p.deliver("A2", "A1")
	p.consumer.LateRevisions = inbox.SkipLate
	done, err := p.ops().Rebuild(t.Context(), "c", afresh)
	Must(t, err)
	Equal(t, done.Unfinished, 1)
	Contains(t, p.report("A1").Reason, "revision 2 came first")

	p.consumer.LateRevisions = inbox.ApplyLate
	_, err = p.decide("A1", recovery.Retry)
	Must(t, err)
	p.drain()
	Equal(t, p.applied(), []string{"A2", "A1"})

	p.consumer.LateRevisions = inbox.SkipLate
	_, err = p.ops().Rebuild(t.Context(), "c", afresh)
	Must(t, err)
	_, err = p.decide("A1", recovery.Succeeded)
	Must(t, err)
	p.deliver("A3")
	Equal(t, p.applied(), []string{"A2", "A3"})
}

func TestACorrectionDoesNotPassASuccessThatIsToRunAgain(t *testing.T) {
	p := newProjection(t)
	p.fault = failFor("A1", retry.Reject("no"))
	p.deliver("A1", "A2")
	p.fault = failFor("A1", retry.Persistent(errors.New("broken")))
	_, err := redo(t.Context(), p.ops(), named("A1", "A2"), plainly)
	Must(t, err)
	p.drain()
	p.deliver("A3")
	p.drain()
	mended := p.applied()

	done, err := p.ops().Rebuild(t.Context(), "c", afresh)
	Must(t, err)
	Equal(t, done, recovery.Rebuilt{Entries: 2})
	Equal(t, p.applied(), []string{"A2", "A3"})
	Equal(t, mended, []string{"A2", "A2", "A3"})
}

func TestARebuildTakesNoReplyForAPayload(t *testing.T) {
	p := newProjection(t)
	p.deliver("A1")
	_, err := onceward.New(p.Pool, nil, onceward.Config{}).Once(t.Context(), onceward.Request{Consumer: "c", Key: "k"},
		func(context.Context, pgx.Tx) ([]byte, error) { return []byte("{}"), nil })
	Must(t, err)
	_, err = p.ops().Rebuild(t.Context(), "c", afresh)
	Fails(t, err, "--leave-out-gone")
	how := afresh
	how.LeaveOutGone = true
	done, err := p.ops().Rebuild(t.Context(), "c", how)
	Must(t, err)
	Equal(t, done, recovery.Rebuilt{Entries: 1, LeftOut: 1})
}

func TestErasureReachesWhatARemovedConsumerHasLeft(t *testing.T) {
	p := newProjection(t)
	p.deliver("A1")
	_, err := p.Exec(t.Context(), `
		INSERT INTO onceward.queue_items (consumer, id, request_id, revision, status, draft, as_of, requester_type, item, request_kind, message)
		VALUES ('c', 'A-1', 'A', 1, 'NEEDS_INFO', '', '', '', '', '', 'private')`)
	Must(t, err)
	_, err = p.ops().Pause(t.Context(), "c", recovery.Pausing{})
	Must(t, err)
	_, err = p.ops().Remove(t.Context(), "c", recovery.Removing{Note: "retired"})
	Must(t, err)
	_, err = p.ops().Erase(t.Context(), recovery.Erasure{RequestID: "A"})
	Must(t, err)
	Equal(t, p.Strings("SELECT message FROM onceward.queue_items"), []string{""})
}

func TestAPauseThatComesDuringARebuildOutlastsIt(t *testing.T) {
	p := newProjection(t)
	p.deliver("A1")
	how := afresh
	var rebuildPausedAt time.Time
	how.Progress = func(int, int) {
		if rebuildPausedAt.IsZero() {
			Must(t, p.QueryRow(t.Context(), "SELECT paused_at FROM onceward.pauses WHERE resumed_at IS NULL").Scan(&rebuildPausedAt))
		}
		_, err := p.ops().Pause(t.Context(), "c", recovery.Pausing{Note: "the table is moving"})
		Must(t, err)
	}
	_, err := p.ops().Rebuild(t.Context(), "c", how)
	Must(t, err)
	// Whoever saw only the rebuild's pause cannot end this one.
	_, err = p.ops().ResumeFrom(t.Context(), "c", rebuildPausedAt)
	Fails(t, err, "paused again since")
	Equal(t, p.Strings("SELECT note FROM onceward.pauses WHERE resumed_at IS NULL AND rebuild IS NULL"), []string{"the table is moving"})
}
