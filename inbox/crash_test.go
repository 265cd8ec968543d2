package inbox_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/retry"
)

const (
	victimVar  = "ONCEWARD_TEST_VICTIM"
	victimExit = 42
	// The fatal record comes after several batches.
	victimRecords, fatalOffset = 60, 45
)

// TestVictim is one start of a process whose handler ends it on one record. Alone, it has no such record.
func TestVictim(t *testing.T) {
	how, address, found := strings.Cut(os.Getenv(victimVar), " ")
	if !found {
		t.Parallel()
		address = Database(t, createEffects).URL
	}
	r := &rig{DB: Attach(t, address), t: t, calls: map[string]int{}}
	r.hook = func(_ context.Context, _ pgx.Tx, w inbox.Work) error {
		switch fatal := found && w.Key.RequestID == fmt.Sprint("R", fatalOffset); {
		case how == "retry" && w.Attempt == 1:
			return errors.New("not now")
		case how == "finish":
			return retry.Reject("no stock")
		case how == "beside":
			// Bystanders are in their calls at every death.
			time.Sleep(5 * time.Millisecond)
			fallthrough
		default:
			if fatal {
				os.Exit(victimExit)
			}
			return nil
		}
	}
	r.consumer = inbox.Consumer{Name: "c", Operation: "op", Topics: []string{"t"}, BatchSize: 20, Retry: retry.Policy{Waits: []time.Duration{time.Millisecond}}}
	if how == "finish" {
		r.consumer.Finish = func(_ context.Context, _ pgx.Tx, e inbox.Ended) error {
			if e.Key.RequestID == fmt.Sprint("R", fatalOffset) {
				os.Exit(victimExit)
			}
			return nil
		}
	}
	var handler inbox.Handler = r
	if how == "set" {
		handler = inbox.SetFunc(r.handleSet)
	}
	var err error
	r.inbox, err = inbox.New(r.Pool, r.consumer, handler, inbox.Config{Logger: slog.New(slog.NewTextHandler(t.Output(), nil))})
	Must(t, err)
	specs := make([]string, victimRecords)
	for i := range specs {
		specs[i] = fmt.Sprintf("R%d|1", i)
	}
	// At the first start the records come while it runs, so nothing is watched.
	log := newLog(victimRecords * int64(r.Count("onceward.positions")))
	running := Go(t, func(ctx context.Context) error { return r.inbox.Run(ctx, log) })
	log.sendAll(t, 0, specs...)
	Eventually(t, "every entry has ended", func() bool { return r.Count("onceward.entries WHERE state NOT IN ('RECORDED', 'NEEDS_REVIEW')") == 0 })
	Must(t, running.Stop())
	Equal(t, r.Count("onceward.marks WHERE of_call"), 0)
}

func TestARecordThatEndsTheProcessIsInReviewByTheFifthStartAndNoOtherIs(t *testing.T) {
	t.Parallel()
	for how, code := range map[string]string{"plain": "the handler", "set": "the handler", "beside": "the handler", "retry": "the handler", "finish": "Finish"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			var outputs []string
			for alive := false; !alive; {
				child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestVictim$", "-test.v", "-test.timeout=1m")
				child.Env = append(os.Environ(), victimVar+"="+how+" "+r.URL)
				output, err := child.CombinedOutput()
				outputs, alive = append(outputs, string(output)), err == nil
				if !alive && (child.ProcessState.ExitCode() != victimExit || len(outputs) == 5) {
					t.Fatalf("start %d: %v\n%s", len(outputs), err, output)
				}
				Eventually(t, "its transactions have ended", func() bool {
					return r.Count("pg_stat_activity WHERE datname = current_database() AND backend_xid IS NOT NULL AND backend_type = 'client backend'") == 0
				})
			}
			reviews := r.reviews()
			Equal(t, len(reviews), 1)
			Equal(t, []string{short(*reviews[0].Key), string(reviews[0].Kind)}, lines(fmt.Sprintf("R%d|1", fatalOffset), string(ledger.ReviewFailed)))
			Contains(t, reviews[0].Reason, "batch ran, and then 2 more times while "+code+" ran for this entry", "a kill from outside")
			Contains(t, outputs[len(outputs)-2], "now runs alone", fmt.Sprintf("R%d|1|op", fatalOffset))
			Equal(t, r.Count("onceward.entries WHERE state = 'RECORDED'"), victimRecords-1)
		})
	}
}

func TestOnlyTheFirstBatchAfterAStartIsMarked(t *testing.T) {
	t.Parallel()
	r := newRig(t, withTopic, func(c *inbox.Consumer) { c.BatchSize = 2 })
	marked := map[string]int{}
	r.hook = func(_ context.Context, _ pgx.Tx, w inbox.Work) error {
		marked[w.Key.RequestID] = r.Count("onceward.marks")
		return nil
	}
	log, running := r.follow()
	for offset, request := range []string{"A", "B", "C"} {
		Must(t, log.send(t, request, int64(offset)))
	}
	Must(t, running.Stop())
	Equal(t, marked, map[string]int{"A": 1, "B": 1, "C": 0})
}
