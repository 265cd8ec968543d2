package oncewardtest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/rig/testdb"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// The engine would go on asking until its deadline, a day later.
const maxFailedLookups = 9

// effectTrial is one request on its way through one fault.
type effectTrial struct {
	EffectCheck
	fault
	db     *DB
	id     string
	record event.Record
	key    event.Key

	struck        atomic.Bool
	failedLookups atomic.Int32
	// crashed says that a worker has frozen, which it stays until over is closed.
	crashed, over chan struct{}
	abort         context.CancelCauseFunc
	workers       sync.WaitGroup
}

func (db *DB) tryEffect(ctx context.Context, check EffectCheck, f fault) (_ Trial, applies bool, _ error) {
	t := &effectTrial{
		EffectCheck: check, fault: f, db: db, id: testdb.Name("check"), crashed: make(chan struct{}, 1), over: make(chan struct{}),
	}
	t.record = recordOf(check.Event(t.id))
	ctx, t.abort = context.WithCancelCause(ctx)
	defer t.workers.Wait()
	defer close(t.over)
	defer t.abort(nil)

	report, err := t.play(ctx, db.Pool)
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errUnfit):
		return Trial{}, false, nil
	case cause != nil:
		return Trial{}, false, cause
	case err != nil:
		return Trial{}, false, err
	case t.strike != nil && !t.struck.Load():
		return Trial{}, false, fmt.Errorf("the step was never reached: %s", report.Reason)
	}
	problem, err := t.judge(ctx, report)
	return Trial{t.name, report.State, report.Outcome, problem}, true, err
}

// play runs a worker on the pool, and another after it if that one crashes.
func (t *effectTrial) play(ctx context.Context, pool *pgxpool.Pool) (ledger.Report, error) {
	in, err := worker(pool, t.Consumer, t.rigged())
	if err == nil && t.key == (event.Key{}) {
		t.key, err = store(ctx, in, t.record)
	}
	if err != nil {
		return ledger.Report{}, err
	}
	crashed, err := t.work(ctx, in)
	if err != nil {
		return ledger.Report{}, err
	}
	report, err := ledger.Open(t.db.Pool, ledger.Config{}).Report(ctx, t.Consumer.Name, t.key)
	if err != nil || !crashed {
		return report, err
	}
	later, err := t.afterLease(ctx, report.Entry)
	if err != nil {
		return ledger.Report{}, err
	}
	defer later.Close()
	return t.play(ctx, later)
}

// work runs one worker until it crashes, or the entry needs nothing more of it.
func (t *effectTrial) work(ctx context.Context, in *inbox.Inbox) (crashed bool, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	t.workers.Go(func() {
		if err := in.Run(ctx, nil); err != nil {
			t.abort(err)
		}
	})
	for loop.Sleep(ctx, 5*time.Millisecond) {
		select {
		case <-t.crashed:
			return true, nil
		default:
		}
		entry, err := ledger.Open(t.db.Pool, ledger.Config{}).Entry(ctx, t.Consumer.Name, t.key)
		if err == nil && t.redeliver {
			_, err = store(ctx, in, t.record)
		}
		if err != nil || entry.State == ledger.Recorded || entry.State == ledger.NeedsReview {
			return false, err
		}
	}
	return false, ctx.Err()
}

// afterLease returns a pool whose clock is past the end of a crashed worker's lease. A short lease
// would instead cut slow steps short. The user's own pool stays on the real clock.
func (t *effectTrial) afterLease(ctx context.Context, leased ledger.Entry) (*pgxpool.Pool, error) {
	path, err := testdb.SetClock(ctx, t.db.Pool, t.id, leased.DueAt.Sub(leased.UpdatedAt))
	if err != nil {
		return nil, err
	}
	cfg := t.db.Pool.Config()
	cfg.ConnConfig.RuntimeParams["search_path"] = path
	return pgxpool.NewWithConfig(ctx, cfg)
}

// rigged returns the effect with the fault built in. Other requests' entries pass it unharmed.
func (t *effectTrial) rigged() recovery.Effect {
	effect := t.Effect
	effect.Steps = slices.Clone(effect.Steps)
	for i, own := range t.Effect.Steps {
		s := &effect.Steps[i]
		if own.Name == t.step {
			s.Do = t.strikeOnce(own.Do)
		}
		if own.Compensate != nil && t.undoTwice {
			s.Compensate = func(ctx context.Context, call recovery.Call) error {
				if err := own.Compensate(ctx, call); err != nil || call.Attempt > 1 || call.Key != t.key {
					return err
				}
				return errNoReply
			}
		}
		if own.Lookup != nil {
			s.Lookup = func(ctx context.Context, call recovery.Call) (found recovery.Finding, err error) {
				defer func() {
					if (err != nil || found.Answer == "" || found.Answer == retry.Accepted) && call.Key == t.key && t.failedLookups.Add(1) == maxFailedLookups {
						t.abort(errors.Join(errors.New("the lookup keeps failing, or never finds the write final"), err))
					}
				}()
				return own.Lookup(ctx, call)
			}
		}
	}
	return effect
}

func (t *effectTrial) strikeOnce(do doFunc) doFunc {
	return func(ctx context.Context, call recovery.Call) (recovery.Result, error) {
		if call.Key != t.key || t.struck.Swap(true) {
			return do(ctx, call)
		}
		result, err := t.strike(ctx, call, do)
		switch {
		case errors.Is(err, errUnfit):
			t.abort(err)
			return result, nil
		case errors.Is(err, errCrash):
			t.crashed <- struct{}{}
			<-t.over
		}
		return result, err
	}
}

// judge holds the destination's books against the ledger.
func (t *effectTrial) judge(ctx context.Context, report ledger.Report) (problem string, err error) {
	if t.name == noFault && report.Outcome != ledger.Succeeded {
		return "", fmt.Errorf("every step must accept the event, but its entry is %s: %s", report.State, report.Reason)
	}
	for _, s := range t.Effect.Steps {
		n, err := t.Count(ctx, t.id, s.Name)
		if err != nil {
			return "", fmt.Errorf("counting step %s: %w", s.Name, err)
		}
		var at ledger.Step
		if i := slices.IndexFunc(report.Steps, func(at ledger.Step) bool { return at.Name == s.Name }); i >= 0 {
			at = report.Steps[i]
		}
		switch {
		case s.RepeatSafety == retry.ReadOnly:
			if n != 0 {
				problem = "is declared read-only, but wrote"
			}
		case t.name == noFault && n == 0:
			return "", fmt.Errorf("step %s: %w", s.Name, errUnseen)
		case n == 1 && at.Commit == retry.NotCommitted:
			problem = "took effect, but is recorded as having had none"
		case n == 1 && at.Compensated:
			problem = "is recorded as compensated, but its effect stands"
		default:
			problem = miscount(n, report.Outcome)
		}
		if problem != "" {
			return "step " + s.Name + " " + problem, nil
		}
	}
	return "", nil
}
