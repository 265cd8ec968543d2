//go:build unix

package recovery_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// victimVar makes the test binary a worker, which follows the script in it.
const victimVar = "ONCEWARD_TEST_VICTIM"

const (
	beforeStarted   = "before STARTED"
	afterStarted    = "after STARTED"
	midCall         = "mid-call"
	beforeRecording = "before recording"
	betweenSteps    = "between steps"
	midCompensation = "mid-compensation"
	frozen          = "frozen"
)

type script struct {
	Database, Destination, Boundary string
	RepeatSafety                    retry.Safety
	Lookup                          bool
}

// effect is the step under test, and one after it.
func (s script) effect() recovery.Effect {
	first := httpStep(s.Destination, "first")
	if first.RepeatSafety = s.RepeatSafety; !s.Lookup {
		first.Lookup = nil
	}
	if s.RepeatSafety == retry.ReadOnly {
		first.Compensate = nil
	}
	steps := []recovery.Step{first, httpStep(s.Destination, "second")}
	if s.Boundary == midCompensation {
		steps = append(steps, httpStep(s.Destination, "refused"))
	}
	return recovery.Effect{Steps: steps}
}

func die() {
	_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	select {}
}

// dieAt kills the process around a commit. Its first is the claim, and its second the result.
func dieAt(boundary string) AroundCommits {
	var n atomic.Int64
	dieIf := func(n int64, ofClaim, ofResult string) {
		if n == 1 && boundary == ofClaim || n == 2 && boundary == ofResult {
			die()
		}
	}
	return AroundCommits{
		Before: func() { dieIf(n.Add(1), beforeStarted, beforeRecording) },
		After:  func() { dieIf(n.Load(), afterStarted, betweenSteps) },
	}
}

func victim(encoded string) {
	var s script
	if err := json.Unmarshal([]byte(encoded), &s); err != nil {
		log.Fatal(err)
	}
	config, err := pgxpool.ParseConfig(s.Database)
	if err != nil {
		log.Fatal(err)
	}
	config.ConnConfig.Tracer = dieAt(s.Boundary)
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		log.Fatal(err)
	}
	effect := s.effect()
	if do := effect.Steps[0].Do; s.Boundary == frozen {
		effect.Steps[0].Do = func(ctx context.Context, call recovery.Call) (recovery.Result, error) {
			_, err := do(ctx, call)
			fmt.Println("freezing")
			_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
			// The signal may take a moment, so wait for word that the freeze is over.
			_, _ = os.Stdin.Read(make([]byte, 1))
			return recovery.Result{Destination: "from the frozen worker"}, err
		}
	}
	app := onceward.New(pool, nil, onceward.Config{})
	app.Perform(onceward.Consumer{Name: "c", Retry: retry.Policy{Attempts: 3, Waits: []time.Duration{time.Hour}}}, effect)
	if _, err := app.Drain(context.Background()); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}

func (r *rig) victim(s script) *exec.Cmd {
	r.t.Helper()
	s.Database, s.Destination = r.URL, r.dest.URL
	r.effect = s.effect()
	encoded, err := json.Marshal(s)
	Must(r.t, err)
	cmd := exec.CommandContext(r.t.Context(), os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), victimVar+"="+string(encoded)), r.t.Output()
	return cmd
}

// crash runs a real process, which must die. If killAt is set, the destination kills it on taking that write.
func (r *rig) crash(s script, killAt string) {
	r.t.Helper()
	cmd, started := r.victim(s), make(chan struct{})
	acts := map[string]func(*Post){"refused": answer(http.StatusBadRequest)}
	if killAt != "" {
		acts[killAt] = func(p *Post) {
			p.Write()
			<-started
			_ = cmd.Process.Kill()
			<-p.Context().Done()
		}
	}
	r.script(acts)
	r.submit("A1")
	Must(r.t, cmd.Start())
	close(started)
	Fails(r.t, cmd.Wait(), "killed")
	r.script(map[string]func(*Post){"refused": answer(http.StatusBadRequest)})
}

func TestCrashMatrix(t *testing.T) {
	t.Parallel()
	// Each cell has the end, and how often the destination took the first step's write.
	const done, twice, held, heldUnsent, undone = "SUCCEEDED 1", "SUCCEEDED 2", "review unknown 1", "review unknown 0", "COMPENSATED 1"
	boundaries := []string{beforeStarted, afterStarted, midCall, beforeRecording, betweenSteps, midCompensation}
	for _, row := range []struct {
		safety retry.Safety
		lookup bool
		cells  []string
	}{
		{retry.ReadOnly, false, []string{done, done, twice, twice, done, undone}},
		{retry.Idempotent, false, []string{done, done, twice, twice, done, undone}},
		{retry.Idempotent, true, []string{done, done, done, done, done, undone}},
		{retry.Deduplicated, false, []string{done, done, twice, twice, done, undone}},
		{retry.Deduplicated, true, []string{done, done, done, done, done, undone}},
		{retry.NonIdempotent, false, []string{done, heldUnsent, held, held, done, undone}},
		{retry.NonIdempotent, true, []string{done, heldUnsent, done, done, done, undone}},
	} {
		for i, boundary := range boundaries {
			t.Run(fmt.Sprintf("%s, lookup %v, %s", row.safety, row.lookup, boundary), func(t *testing.T) {
				r := newRig(t)
				r.crash(script{Boundary: boundary, RepeatSafety: row.safety, Lookup: row.lookup},
					map[string]string{midCall: "first", midCompensation: "second|undo"}[boundary])
				r.is("A1", map[string]string{beforeStarted: "PENDING", betweenSteps: "PARTIALLY_COMPLETED"}[boundary]+
					map[bool]string{true: "STARTED"}[boundary != beforeStarted && boundary != betweenSteps])
				for range 4 {
					r.pass(anHour)
				}
				count := func(step string) int {
					return len(slices.DeleteFunc(r.dest.Writes(), func(key string) bool { return key != "c|A|1|op|"+step }))
				}
				Equal(t, fmt.Sprint(standing(r.report("A1")), " ", count("first")), row.cells[i])
				Equal(t, count("second"), map[bool]int{false: 1}[strings.HasPrefix(row.cells[i], "review")])
				if boundary == midCompensation {
					Equal(t, [2]int{count("second|undo"), count("first|undo")}, [2]int{2, map[bool]int{false: 1}[row.safety == retry.ReadOnly]})
				}
			})
		}
	}
}

func TestKillsDoNotResetTheCountOfAttempts(t *testing.T) {
	r := newRig(t)
	for range 3 {
		r.crash(script{RepeatSafety: retry.Idempotent}, "first")
		r.Advance(2 * anHour)
	}
	r.run()
	r.pass(anHour)
	r.is("A1", "review unknown")
	Equal(t, r.posts(), 3)
}

func TestAWorkerFrozenPastItsLeaseOverwritesNothing(t *testing.T) {
	t.Parallel()
	for _, lookup := range []bool{true, false} {
		t.Run(fmt.Sprint("lookup ", lookup), func(t *testing.T) {
			r := newRig(t)
			cmd := r.victim(script{Boundary: frozen, Lookup: lookup})
			var out Buffer
			cmd.Stdout = &out
			word, err := cmd.StdinPipe()
			Must(t, err)
			r.submit("A1")
			Must(t, cmd.Start())
			out.Await(t, "freezing")

			r.pass(2 * anHour)
			before := r.report("A1")
			Equal(t, standing(before), map[bool]string{true: "SUCCEEDED", false: "review unknown"}[lookup])
			Must(t, cmd.Process.Signal(syscall.SIGCONT))
			Must(t, word.Close())
			Must(t, cmd.Wait())

			after := r.report("A1")
			late := after.History[len(before.History):]
			after.History = before.History
			Equal(t, after, before)
			Equal(t, len(late), 1)
			Equal(t, fmt.Sprint(late[0].Kind, " ", late[0].Reason), "late attempt: it succeeded: from the frozen worker")
			if !lookup {
				Fails(t, r.decide("A1", confirmed), "saw step first succeed")
			}
		})
	}
}
