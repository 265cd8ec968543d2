//go:build unix

package recovery_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// finishVictimVar makes the test binary a worker that dies at one point. It holds the point's number and the database.
const finishVictimVar = "ONCEWARD_TEST_FINISH_VICTIM"

// The table calls is the destination, which takes every call as a new one. Neither table has a unique key, so a repeat shows.
const bankAndResults = `
	CREATE TABLE calls (key text, outside_key text, status text);
	CREATE TABLE results (key text, outcome text)`

// points counts the moments at which a process can die: before and after each commit, after each call, and within Finish.
type points struct{ passed, fatal atomic.Int64 }

func (p *points) pass() {
	if p.passed.Add(1) == p.fatal.Load() {
		die()
	}
}

// bankApp calls the bank, which does what the request's id says.
func bankApp(pool, bank *pgxpool.Pool, at *points) *onceward.App {
	app := onceward.New(pool, nil, onceward.Config{Logger: slog.New(slog.DiscardHandler)})
	charge := func(ctx context.Context, call recovery.Call) (result recovery.Result, err error) {
		defer at.pass()
		way, _, _ := strings.Cut(call.Key.RequestID, "-")
		status := cmp.Or(map[string]string{"declined": "REJECTED", "signalled": "ACCEPTED"}[way], "PRESENT")
		if way == "broken" {
			return result, retry.Persistent(retry.NotSent(errors.New("the card is malformed")))
		}
		err = pgx.BeginFunc(ctx, bank, func(tx pgx.Tx) (err error) {
			switch way {
			case "cancelled":
				_, err = app.Cancel(ctx, tx, "c", call.Key, "")
			case "signalled":
				_, err = app.Signal(ctx, tx, "c", call.Key, recovery.Signal{Step: "charge", Outcome: ledger.Succeeded})
			}
			if err == nil {
				_, err = tx.Exec(ctx, "INSERT INTO calls VALUES ($1, $2, $3)", call.Key.String(), call.OutsideKey, status)
			}
			return err
		})
		switch {
		case status == "REJECTED":
			err = retry.Reject("declined")
		case way == "silent":
			err = errors.New("no reply")
		}
		return recovery.Result{Accepted: status == "ACCEPTED"}, err
	}
	undo := func(context.Context, recovery.Call) error { return nil }
	steps := []recovery.Step{{
		Name: "charge", Do: charge, Authoritative: true, Compensate: undo, CompensateRetry: new(retry.Patient()),
		Lookup: func(ctx context.Context, call recovery.Call) (found recovery.Finding, err error) {
			err = bank.QueryRow(ctx, "SELECT coalesce(min(status), 'ABSENT') FROM calls WHERE outside_key = $1", call.OutsideKey).Scan(&found.Answer)
			return found, err
		},
	}, {
		Name: "ship", RepeatSafety: retry.ReadOnly,
		Do: func(_ context.Context, call recovery.Call) (recovery.Result, error) {
			if strings.HasPrefix(call.Key.RequestID, "unshippable") {
				return recovery.Result{}, retry.Reject("no such address")
			}
			return recovery.Result{}, nil
		},
	}}
	app.Perform(onceward.Consumer{Name: "c", Supersede: true}, recovery.Effect{Steps: steps, Finish: func(ctx context.Context, tx pgx.Tx, ended inbox.Ended) error {
		at.pass()
		if _, err := tx.Exec(ctx, "INSERT INTO results VALUES ($1, $2)", ended.Key.String(), ended.Outcome); err != nil {
			return err
		}
		at.pass()
		defer at.pass()
		return app.Enqueue(ctx, tx, onceward.Event{Topic: "results", RequestID: ended.Key.String(), Operation: string(ended.Outcome)})
	}})
	return app
}

func finishVictim(script string) {
	point, address, _ := strings.Cut(script, " ")
	fatal, _ := strconv.Atoi(point)
	at := &points{}
	at.fatal.Store(int64(fatal))
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		log.Fatal(err)
	}
	bank, unopened := pgxpool.NewWithConfig(context.Background(), config.Copy())
	config.ConnConfig.Tracer = AroundCommits{Before: at.pass, After: at.pass}
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err = cmp.Or(err, unopened); err == nil {
		_, err = bankApp(pool, bank, at).Drain(context.Background())
	}
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}

func TestAKillAtAnyPointLeavesOneCallOneRowAndOneEvent(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		way     string
		outcome ledger.Outcome
		calls   int
	}{
		{"good", ledger.Succeeded, 1}, {"silent", ledger.Succeeded, 1}, {"signalled", ledger.Succeeded, 1}, {"declined", ledger.Rejected, 1},
		{"unshippable", ledger.Compensated, 1}, {"cancelled", ledger.Cancelled, 1}, {"broken", ledger.Failed, 0}, {"revised", ledger.Skipped, 0},
	} {
		t.Run(c.way, func(t *testing.T) {
			t.Parallel()
			db, ctx := ClockedDatabase(t, bankAndResults), t.Context()
			app := bankApp(db.Pool, db.Pool, &points{})
			drain := func() int {
				done, err := bankApp(db.Pool, db.Pool, &points{}).Drain(ctx)
				Must(t, err)
				return done.Unfinished
			}
			point := 0
			for killed := true; killed; {
				point++
				key := onceward.Key{RequestID: fmt.Sprint(c.way, "-", point), Revision: 1, Operation: "pay"}
				_, err := app.Submit(ctx, "c", key, []byte("{}"))
				Must(t, err)
				switch c.way {
				case "revised":
					_, err = app.Submit(ctx, "c", onceward.Key{RequestID: key.RequestID, Revision: 2, Operation: "pay"}, []byte("{}"))
				case "broken":
					drain()
					_, err = app.Operator("ops").Decide(ctx, int64(db.Int("SELECT max(id) FROM onceward.reviews")), recovery.Decision{Choice: recovery.Failed})
				}
				Must(t, err)

				victim := exec.CommandContext(ctx, os.Args[0])
				victim.Env, victim.Stderr = append(os.Environ(), fmt.Sprint(finishVictimVar, "=", point, " ", db.URL)), t.Output()
				if err := victim.Run(); err != nil {
					Fails(t, err, "killed")
				} else {
					killed = false
				}
				// Whenever it died, the row, the event and the record are there together or not at all.
				rows := func() [3]int {
					return [3]int{
						db.Count("results WHERE key = $1", key.String()), db.Count("onceward.outbox WHERE request_id = $1", key.String()),
						db.Count("onceward.entries WHERE request_id = $1 AND revision = 1 AND state = 'RECORDED'", key.RequestID),
					}
				}
				if got := rows(); got != [3]int{} {
					Equal(t, got, [3]int{1, 1, 1})
				}
				for passes := 0; drain() > 0 && passes < 5; passes++ {
					db.Advance(3 * time.Minute)
				}
				Equal(t, rows(), [3]int{1, 1, 1})
				Equal(t, db.Count("calls WHERE key = $1", key.String()), c.calls)
				Equal(t, db.Strings(`SELECT outcome FROM results WHERE key = $1 UNION SELECT operation FROM onceward.outbox WHERE request_id = $1
					UNION SELECT outcome FROM onceward.entries WHERE request_id = $2 AND revision = 1`, key.String(), key.RequestID), []string{string(c.outcome)})
			}
			// Finish alone has three points, and its commit two.
			if point <= 5 {
				t.Fatalf("the process could be killed at only %d points", point-1)
			}
			t.Logf("killed at each of %d points", point-1)
		})
	}
}
