package recovery_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// finishing gives the effect a Finish, which writes a row and then returns what fail does, unless that is nil.
func (r *rig) finishing(fail func(inbox.Ended) error) {
	r.Do("CREATE TABLE IF NOT EXISTS results (n serial, result text)")
	r.effect.Finish = func(ctx context.Context, tx pgx.Tx, ended inbox.Ended) error {
		_, err := tx.Exec(ctx, "INSERT INTO results (result) VALUES ($1)", fmt.Sprint(ended.Key.RequestID, ended.Key.Revision, " ", ended.Outcome))
		if err == nil && fail != nil {
			err = fail(ended)
		}
		return err
	}
}

func (r *rig) finished(want ...string) {
	r.t.Helper()
	Equal(r.t, strings.Join(r.Strings("SELECT result FROM results ORDER BY n"), ", "), strings.Join(want, ", "))
}

func TestFinishIsGivenTheWorkItsOutcomeAndTheStepsResults(t *testing.T) {
	r := newRig(t)
	r.steps("reserve", "charge")
	var got inbox.Ended
	r.finishing(func(ended inbox.Ended) error {
		got = ended
		// Another session sees the outcome before Finish has committed anything.
		Equal(t, r.Strings("SELECT state || ' ' || (finish ->> 'outcome') FROM onceward.entries"), []string{"FINISHING SUCCEEDED"})
		return nil
	})
	r.run("A1")
	report := r.report("A1")
	Equal(t, fmt.Sprint(got.Consumer, " ", got.Key, " ", string(got.JSON()), " ", got.Attempt, " ", got.Outcome), `c A|1|op {"cents": 5} 1 SUCCEEDED`)
	Equal(t, []string{got.Destination, got.Results["reserve"].Destination}, []string{report.Destination, report.Steps[0].Destination})
	Equal(t, report.Attempts, 2)
	Equal(t, r.history("A1")[3:], []string{"attempt FINISHING", "finish RECORDED"})
	r.run("A1")
	r.finished("A1 SUCCEEDED")
}

func TestAFailingFinishIsRetriedAndReviewedAndNoDecisionRepeatsTheCall(t *testing.T) {
	r := newRig(t)
	r.finishing(func(ended inbox.Ended) error {
		if ended.Key == key("A1") {
			return errors.New("no such order")
		}
		return nil
	})
	r.run("A1", "A2", "B1")
	r.is("A1", "FINISHING")
	r.finished("B1 SUCCEEDED")
	r.pass(anHour)
	r.pass(anHour)
	r.is("A1", "review failed")
	Equal(t, r.report("A1").Ending, ledger.Succeeded)
	Contains(t, r.logged.String(), "Finish failed")
	for _, choice := range []recovery.Choice{recovery.Failed, recovery.Succeeded, recovery.Dismiss} {
		Fails(t, r.decide("A1", recovery.Decision{Choice: choice, Destination: "other"}), "its outcome is SUCCEEDED and cannot change")
	}
	Equal(t, r.cancel("A1"), recovery.CancelTooLate)
	r.is("A2", "PENDING")

	r.finishing(nil)
	Must(t, r.decide("A1", confirmed))
	r.run()
	r.finished("B1 SUCCEEDED", "A1 SUCCEEDED", "A2 SUCCEEDED")
	Equal(t, r.posts(), 3)
}

func TestFinishCannotRejectPanicOrCommitItsWayPastTheLedger(t *testing.T) {
	r := newRig(t)
	r.consumer.Retry.Attempts = 1
	r.finishing(nil)
	write := r.effect.Finish
	r.effect.Finish = func(ctx context.Context, tx pgx.Tx, ended inbox.Ended) error {
		Must(t, write(ctx, tx, ended))
		switch ended.Key.RequestID {
		case "A":
			return retry.Reject("too late")
		case "B":
			panic("out of range")
		case "C":
			_, err := tx.Exec(ctx, "COMMIT")
			return err
		}
		return nil
	}
	r.run("A1", "B1", "C1", "D1")
	for spec, reason := range map[string]string{"A1": "cannot reject", "B1": "out of range", "C1": "must not commit"} {
		r.is(spec, "review failed")
		Contains(t, r.report(spec).Reason, "the outcome is SUCCEEDED, and Finish failed", reason)
	}
	r.finished("D1 SUCCEEDED")
}

func TestWhereTheCodeIsAbsentAnEntryWaitsForAWorkerThatHasIt(t *testing.T) {
	r := newRig(t)
	r.only().Lookup = nil
	r.script(map[string]func(*Post){"A|1|op|send": loseReply})
	r.run("A1")
	r.finishing(nil)
	r.run()

	ruling, err := recovery.Operator{Pool: r.Pool, Name: "ops"}.Decide(t.Context(), r.report("A1").Review.ID, recovery.Decision{Choice: recovery.Succeeded})
	Must(t, err)
	Equal(t, ruling.State, ledger.Finishing)
	// This replica has yet to be given the new code.
	r.effect.Finish = nil
	r.run("B1")
	r.is("A1", "FINISHING")
	r.is("B1", "FINISHING")
	Contains(t, r.logged.String(), "this process has none")

	r.finishing(nil)
	r.run()
	Equal(t, r.Strings("SELECT result FROM results ORDER BY 1"), []string{"A1 SUCCEEDED", "B1 SUCCEEDED"})
}

func TestFinishRunsForASupersededEntryBeforeTheNextOneBeginsAndNeverForAStaleOne(t *testing.T) {
	r := newRig(t)
	r.consumer.Supersede = true
	r.script(map[string]func(*Post){"A|2|op|send": answer(http.StatusTooManyRequests)})
	r.finishing(func(ended inbox.Ended) error {
		if ended.Outcome == ledger.Skipped {
			Equal(t, r.posts(), 1)
			Equal(t, ended.Reason, "superseded by revision 3")
		}
		return nil
	})
	r.run("A2")
	r.run("A3", "A1")
	r.wrote("A3 send")
	r.is("A1", "SKIPPED")
	r.finished("A2 SKIPPED", "A3 SUCCEEDED")
}

func TestARunningWorkerFinishesManyRequestsEachOnceAndInOrder(t *testing.T) {
	r := newRig(t)
	r.finishing(nil)
	Go(t, r.app().Run)
	Go(t, r.app().Run)
	for i := range 40 {
		r.submit(fmt.Sprint("R", i, "-1"), fmt.Sprint("R", i, "-2"), fmt.Sprint("R", i, "-3"))
	}
	r.awaitSucceeded(120)
	Equal(t, r.Strings("SELECT DISTINCT string_agg(substring(result FROM '-(.)'), '' ORDER BY n) FROM results GROUP BY split_part(result, '-', 1)"), []string{"123"})
	Equal(t, r.posts(), 120)
}

func TestARestoreRunsFinishAgainAndNoCall(t *testing.T) {
	r := newRig(t)
	r.finishing(func(inbox.Ended) error { return retry.Review("not yet") })
	r.run("A1")
	r.finishing(nil)
	r.repair(inbox.Restore{})
	r.run()
	r.finished("A1 SUCCEEDED")
	Equal(t, [2]int{r.posts(), r.dest.Lookups()}, [2]int{1, 0})
}

func TestAnEntryThatEndedForItsUnreadableRecordIsStillFinished(t *testing.T) {
	r := newRig(t)
	r.finishing(nil)
	r.submit("A1")
	r.consumer.Decode = func(context.Context, event.Record) ([]byte, error) { return nil, errors.New("unknown format") }
	r.run()
	Must(t, r.decide("A1", recovery.Decision{Choice: recovery.Failed}))
	r.run()
	r.finished("A1 FAILED")
}

func TestTheNewSettingsAreChecked(t *testing.T) {
	t.Parallel()
	pool, finish := Database(t).Pool, func(context.Context, pgx.Tx, inbox.Ended) error { return nil }
	for want, change := range map[string]func(*inbox.Consumer, *recovery.Step){
		"set that of the effect":      func(c *inbox.Consumer, _ *recovery.Step) { c.Finish = finish },
		"cannot supersede":            func(c *inbox.Consumer, _ *recovery.Step) { c.Supersede, c.LateRevisions = true, inbox.ApplyLate },
		"await (-1s)":                 func(_ *inbox.Consumer, s *recovery.Step) { s.Await = -time.Second },
		"a read has nothing to await": func(_ *inbox.Consumer, s *recovery.Step) { s.Await, s.RepeatSafety = time.Second, retry.ReadOnly },
		"and no Compensate":           func(_ *inbox.Consumer, s *recovery.Step) { s.CompensateRetry = &retry.Policy{} },
		"attempts (-1)":               func(_ *inbox.Consumer, s *recovery.Step) { s.CompensateRetry = &retry.Policy{Attempts: -1} },
	} {
		consumer, step := inbox.Consumer{Name: "c"}, recovery.Step{Do: httpStep("http://localhost", "").Do}
		change(&consumer, &step)
		_, err := recovery.New(pool, consumer, recovery.Effect{Steps: []recovery.Step{step}}, inbox.Config{})
		Fails(t, err, want)
	}
}

func TestACompensationFollowsItsOwnPolicy(t *testing.T) {
	r := newRig(t)
	r.steps("reserve", "charge")
	r.only().CompensateRetry = &retry.Policy{Attempts: 5, Waits: []time.Duration{time.Minute}}
	r.script(map[string]func(*Post){"charge": answer(http.StatusBadRequest), "undo": func(p *Post) {
		p.Answer(map[bool]int{true: http.StatusServiceUnavailable, false: http.StatusOK}[p.N < 5], "")
	}})
	r.run("A1")
	for range 4 {
		r.is("A1", "PARTIALLY_COMPLETED")
		r.pass(61 * time.Second)
	}
	r.is("A1", "COMPENSATED")
}
