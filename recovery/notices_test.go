package recovery_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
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

func (r *rig) cancelIn(tx pgx.Tx, spec string) recovery.CancelAnswer {
	r.t.Helper()
	c, err := r.app().Cancel(r.t.Context(), tx, "c", key(spec), "no longer wanted")
	Must(r.t, err)
	return c.Answer
}

func (r *rig) cancel(spec string) recovery.CancelAnswer {
	r.t.Helper()
	tx := r.Tx()
	answer := r.cancelIn(tx, spec)
	Must(r.t, tx.Commit(r.t.Context()))
	return answer
}

func (r *rig) signal(spec string, s recovery.Signal) recovery.SignalAnswer {
	r.t.Helper()
	tx := r.Tx()
	s.Step, s.Outcome = "send", cmp.Or(s.Outcome, ledger.Succeeded)
	receipt, err := r.app().Signal(r.t.Context(), tx, "c", key(spec), s)
	Must(r.t, cmp.Or(err, tx.Commit(r.t.Context())))
	return receipt.Answer
}

// accepting has the first step's destination answer that each write is pending.
func (r *rig) accepting() {
	do := r.only().Do
	r.only().Await = 10 * time.Minute
	r.only().Do = func(ctx context.Context, call recovery.Call) (recovery.Result, error) {
		_, err := do(ctx, call)
		return recovery.Result{Accepted: true, Data: []byte("pending")}, err
	}
}

func TestACancelCountsOnlyIfItsTransactionCommits(t *testing.T) {
	r := newRig(t)
	r.finishing(nil)
	r.submit("A1", "B1")
	tx := r.Tx()
	Equal(t, []recovery.CancelAnswer{r.cancelIn(tx, "A1"), r.cancelIn(tx, "C1")}, []recovery.CancelAnswer{recovery.CancelWithdrawn, recovery.CancelWithdrawn})
	// The caller gets the planner back as it was.
	var seqscan string
	Must(t, cmp.Or(tx.QueryRow(t.Context(), "SHOW enable_seqscan").Scan(&seqscan), tx.Rollback(t.Context())))
	Equal(t, seqscan, "on")

	Equal(t, []recovery.CancelAnswer{r.cancel("B1"), r.cancel("D1")}, []recovery.CancelAnswer{recovery.CancelWithdrawn, recovery.CancelWithdrawn})
	r.run("C1", "D1", "D1")
	Equal(t, r.Strings("SELECT result FROM results ORDER BY 1"), []string{"A1 SUCCEEDED", "B1 CANCELLED", "C1 SUCCEEDED", "D1 CANCELLED"})
	Equal(t, r.posts(), 2)
	Equal(t, r.report("D1").Reason, "cancelled: no longer wanted")
}

func TestADeliveryWaitsForACancelThatHasYetToCommit(t *testing.T) {
	r := newRig(t)
	tx := r.Tx()
	Equal(t, r.cancelIn(tx, "A1"), recovery.CancelWithdrawn)
	app := r.app()
	delivery := Go(t, func(ctx context.Context) error {
		_, err := app.Submit(ctx, "c", key("A1"), []byte("{}"))
		return err
	})
	r.AwaitBlocked(1)
	Must(t, cmp.Or(tx.Commit(t.Context()), delivery.Wait()))
	r.is("A1", "CANCELLED")
}

func TestNeitherACancelNorASignalMakesACleanSuccessLate(t *testing.T) {
	r := newRig(t)
	r.only().Compensate = nil
	r.submit("A1")
	app, calling, answer := r.app(), make(chan struct{}), make(chan struct{})
	r.script(map[string]func(*Post){"send": func(p *Post) {
		close(calling)
		<-answer
		p.Write()
	}})
	worker := Go(t, func(ctx context.Context) error {
		_, err := app.Drain(ctx)
		return err
	})
	Receive(t, calling)
	Equal(t, r.cancel("A1"), recovery.CancelWaiting)
	Equal(t, r.signal("A1", recovery.Signal{}), recovery.SignalTaken)
	close(answer)
	Must(t, worker.Wait())
	r.is("A1", "SUCCEEDED")
	Equal(t, r.history("A1"), []string{"start STARTED", "cancel STARTED", "signal STARTED", "attempt RECORDED"})
}

func TestCancelsThatRaceWithWorkersKeepTheirWord(t *testing.T) {
	r := newRig(t)
	r.only().Compensate = nil
	r.finishing(nil)
	app, answers := r.app(), map[string]recovery.CancelAnswer{}
	Go(t, app.Run)
	for i := range 60 {
		spec := fmt.Sprint("R", i, "-1")
		delivery := Go(t, func(ctx context.Context) error {
			_, err := app.Submit(ctx, "c", key(spec), []byte("{}"))
			return err
		})
		// The cancels come ever later in the life of their entries.
		for range i {
			r.Do("SELECT")
		}
		c, err := app.Operator("ops").Cancel(t.Context(), "c", key(spec), recovery.Decision{})
		Must(t, cmp.Or(err, delivery.Wait()))
		answers[spec] = c.Answer
	}
	Eventually(t, "all have ended", func() bool { return r.Count("results") == len(answers) })
	for spec, answer := range answers {
		called := slices.Contains(r.dest.Writes(), "c|"+key(spec).String()+"|send")
		Equal(t, called, answer != recovery.CancelWithdrawn)
		r.is(spec, map[bool]string{true: "SUCCEEDED", false: "CANCELLED"}[called])
	}
}

func TestACancelPromisesNothingWhileARestoresDoubtLasts(t *testing.T) {
	r := newRig(t)
	r.only().Authoritative = true
	r.run("A1")
	r.Do(forgetEntries)
	r.submit("C1")
	r.Do("INSERT INTO onceward.pauses (consumer, paused_by, note, until_restored) VALUES ('c', 'itself', 'the database forgot a call that was made', true)")
	Equal(t, r.cancel("C1"), recovery.CancelWaiting)
	r.repair(inbox.Restore{})
	Equal(t, []recovery.CancelAnswer{r.cancel("A1"), r.cancel("B1")}, []recovery.CancelAnswer{recovery.CancelWaiting, recovery.CancelWaiting})

	r.run("A1", "B1")
	r.pass(anHour)
	for _, spec := range []string{"A1", "B1", "C1"} {
		r.is(spec, "CANCELLED")
	}
	r.wrote("A1 send", "A1 send|undo")
	r.Advance(24 * time.Hour)
	Equal(t, r.cancel("D1"), recovery.CancelWithdrawn)
}

func TestACancelIsRefusedWhereItsAnswerCouldBeWrong(t *testing.T) {
	r := newRig(t)
	ctx, app := t.Context(), r.app()
	strict, err := r.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead})
	Must(t, err)
	_, err = app.Cancel(ctx, strict, "c", key("A1"), "")
	Fails(t, err, "the transaction is repeatable read")
	Must(t, strict.Commit(ctx))

	tx := r.Tx()
	_, err = app.Cancel(ctx, tx, "mistyped", key("A1"), "")
	Equal(t, errors.Is(err, ledger.ErrNotFound), true)
	_, err = app.Cancel(ctx, tx, "c", onceward.Key{RequestID: "A"}, "")
	Fails(t, err, "operation is blank")
	Must(t, tx.Commit(ctx))
	Equal(t, r.Count("onceward.heads")+r.Count("onceward.features"), 0)

	r.effect.Finish = func(ctx context.Context, tx pgx.Tx, _ inbox.Ended) error {
		_, err := app.Cancel(ctx, tx, "c", key("B1"), "")
		return err
	}
	r.run("A1")
	r.is("A1", "review failed")
	Contains(t, r.report("A1").Reason, "a consumer's own handler or Finish cannot cancel")

	// Another service can, without the consumer's code.
	c, err := onceward.New(r.Pool, nil, onceward.Config{}).Cancel(ctx, r.Tx(), "c", key("B1"), "")
	Must(t, err)
	Equal(t, c.Answer, recovery.CancelWithdrawn)
}

func TestAnAcceptedWriteWaitsWithoutAWorkerAndRaisesNoAlarm(t *testing.T) {
	r := newRig(t)
	r.steps("send", "ship")
	r.accepting()
	r.only().Await, r.only().Dependency = 72*time.Hour, recovery.NewDependency(retry.Limits{Concurrency: 1})
	var seen recovery.Result
	ship := r.effect.Steps[1].Do
	r.effect.Steps[1].Do = func(ctx context.Context, call recovery.Call) (recovery.Result, error) {
		seen = call.Results["send"]
		return ship(ctx, call)
	}
	r.run("A1", "B1", "C1")
	r.pass(48 * time.Hour)
	standing, err := r.app().Ledger().Standing(t.Context(), "c")
	Must(t, err)
	Equal(t, [4]int{standing.Entries[ledger.Awaiting], standing.Unknown, standing.Overdue, len(r.reconcile())}, [4]int{3, 0, 0, 0})
	Equal(t, r.report("A1").Steps[0].Commit, retry.NotFinal)

	Equal(t, r.signal("A1", recovery.Signal{Destination: "ch_1", Data: []byte("fee 3")}), recovery.SignalTaken)
	Equal(t, r.signal("A1", recovery.Signal{}), recovery.SignalDuplicate)
	Equal(t, r.signal("B1", recovery.Signal{Outcome: ledger.Rejected, Reason: "expired"}), recovery.SignalTaken)
	r.run()
	r.is("A1", "SUCCEEDED")
	Equal(t, seen, recovery.Result{Destination: "ch_1", Data: []byte("fee 3")})
	r.is("B1", "REJECTED")
	Contains(t, r.report("B1").Reason, "a signal said that it was rejected: expired")
	Equal(t, r.dest.Lookups(), 0)

	r.pass(25 * time.Hour)
	r.is("C1", "SUCCEEDED")
	Equal(t, [2]int{r.posts(), r.dest.Lookups()}, [2]int{5, 1})
}

func TestALookupThatSharesItsResultWithTheCallCannotMakeAPendingWriteFinal(t *testing.T) {
	r := newRig(t)
	r.accepting()
	r.only().Lookup = func(context.Context, recovery.Call) (recovery.Finding, error) {
		return recovery.Finding{Answer: retry.Present, Result: recovery.Result{Accepted: true}}, nil
	}
	r.run("A1")
	r.pass(anHour)
	r.is("A1", "AWAITING")
	r.pass(24 * time.Hour)
	r.is("A1", "review unknown")
	Fails(t, r.decide("A1", confirmed), "never sent again")
	Equal(t, r.posts(), 1)
}

func TestSignalsAreKeptFromBeforeTheDeliveryAndContradictionsAreReviewed(t *testing.T) {
	r := newRig(t)
	r.accepting()
	Equal(t, []recovery.SignalAnswer{r.signal("A1", recovery.Signal{Data: []byte("private")}), r.signal("B1", recovery.Signal{}), r.signal("B1", recovery.Signal{Outcome: ledger.Rejected})},
		[]recovery.SignalAnswer{recovery.SignalKept, recovery.SignalKept, recovery.SignalInReview})
	r.run("A1", "B1")
	r.is("A1", "SUCCEEDED")
	r.is("B1", "review unknown")

	_, err := r.app().Operator("ops").Erase(t.Context(), recovery.Erasure{RequestID: "A"})
	Must(t, err)
	Equal(t, r.signal("A1", recovery.Signal{Outcome: ledger.Rejected, Reason: "private", Data: []byte("private")}), recovery.SignalInReview)
	Equal(t, r.report("A1").Review.Kind, ledger.ReviewLate)
	Equal(t, r.Count("onceward.history WHERE data IS NOT NULL OR reason LIKE '%private%'")+r.Count("onceward.reviews WHERE reason LIKE '%private%'"), 0)

	for want, s := range map[string]recovery.Signal{
		`it has no step "sent"; its steps are ["send"]`: {Step: "sent", Outcome: ledger.Succeeded},
		"must be SUCCEEDED or REJECTED":                 {Step: "send", Outcome: ledger.Failed},
		"the limit is 65536":                            {Step: "send", Outcome: ledger.Succeeded, Data: make([]byte, 65537)},
		"1 to 64 of":                                    {Step: "a\x00b", Outcome: ledger.Succeeded},
	} {
		_, err := r.app().Operator("ops").Signal(t.Context(), "c", key("C1"), s, recovery.Decision{})
		Fails(t, err, want)
	}
}

func TestOnlyAConsumerThatUsesANewFeatureIsFenced(t *testing.T) {
	t.Parallel()
	for feature, use := range map[string]func(*rig){
		"":          func(r *rig) { r.cancel("A1") },
		"finish":    func(r *rig) { r.finishing(nil); r.run() },
		"supersede": func(r *rig) { r.consumer.Supersede = true; r.submit("B1") },
		"await":     func(r *rig) { r.accepting(); r.only().Await = 0; r.run("B1") },
		"cancel":    func(r *rig) { r.cancel("B1") },
	} {
		t.Run(feature, func(t *testing.T) {
			t.Parallel()
			// The first release cannot use a sharded ledger at all.
			r := rigOn(t, ClockedUnshardedDatabase(t))
			r.run("A1")
			use(r)
			// A new session is like the first release, in that it has never said anything of itself. One from the pool has.
			old, err := pgx.Connect(t.Context(), r.URL)
			Must(t, err)
			defer func() { _ = old.Close(t.Context()) }()
			for _, change := range []string{"entries SET reason = reason", "tallies SET n = n", "history SET reason = reason"} {
				if _, err = old.Exec(t.Context(), "UPDATE onceward."+change); feature == "" {
					Must(t, err)
				} else {
					Fails(t, err, "consumer c uses features that this program does not know ("+feature+"); upgrade Onceward")
				}
			}

			r.Do("INSERT INTO onceward.features (consumer, feature) VALUES ('c', 'of-a-later-release')")
			_, err = r.app().Submit(t.Context(), "c", key("C1"), nil)
			Fails(t, err, "does not know (of-a-later-release); upgrade Onceward")
		})
	}
}
