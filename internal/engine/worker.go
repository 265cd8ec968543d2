package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
)

// lastWrites is how long results may take to be recorded, once calls have been cut short.
const lastWrites = 5 * time.Second

// workerLoop is one run of the leased executor. Its bookkeeping is done in batches, and each call has a
// goroutine of its own.
type workerLoop struct {
	*Leased
	// unrecorded counts the calls that have begun, and whose results are not yet in the ledger.
	unrecorded int
	// kept counts those of them that have ended, and that the last pass could not record.
	kept     int
	attempts int
	breakers []breaker
	forecast forecast
	// searched is when a claim last looked for entries.
	searched time.Time

	mu     sync.Mutex
	ended  []*stepCall
	ending chan struct{}
	// pauseInDoubt says that a result which may pause the consumer has come since this pass began. It changes under mu.
	pauseInDoubt atomic.Bool
}

func (x *Leased) newWorkerLoop() *workerLoop {
	return &workerLoop{
		Leased: x, breakers: make([]breaker, len(x.plan.Steps)), forecast: forecast{usual: map[*entry.Step]time.Duration{}}, ending: make(chan struct{}, 1),
	}
}

// work stops in stages. When ctx ends it begins no more calls, lets those under way finish, and
// records their results on a context that outlasts them. To drain, it also ends when nothing is due.
func (w *workerLoop) work(ctx context.Context, drain bool) (attempts int, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, unwatch := w.watch(ctx, "recovery", txTimeout)
	defer unwatch()
	callCtx, endCalls := loop.Finish(ctx)
	defer endCalls()
	recordCtx, endRecording := loop.Outlast(callCtx, lastWrites)
	defer endRecording()

	outage := loop.Outage{Log: w.log, What: "driving outside effects"}
	wait, why := time.Duration(0), mayBeDue
	for recordCtx.Err() == nil && (ctx.Err() == nil || w.unrecorded > 0) {
		moved, err := w.pass(ctx, recordCtx, callCtx, ctx.Err() == nil && (drain || why != nothingIsDue))
		why = mayBeDue
		if err == nil {
			err = w.watchBreakers(recordCtx)
		}
		// A pass that has just found a shard down has not done all that it could. The next one leaves that shard out.
		passing := pg.IsDown(err) && !outage.Lasted(drainPatience)
		if err == nil && drain && moved == 0 && w.unrecorded == w.kept && ctx.Err() == nil {
			// Entries behind an open breaker or a spent retry budget are waiting, and do not count as due.
			_, awake := w.room()
			var due bool
			due, err = w.store.AnyDue(recordCtx, awake)
			if err == nil && !due && w.unrecorded == 0 {
				return w.attempts, nil
			}
		}
		if err != nil {
			if drain && !passing || errors.Is(err, store.ErrLost) {
				stop(err)
			}
			outage.Failed(recordCtx, err)
			continue
		}
		outage.Over(recordCtx)
		wait = min(max(2*wait, time.Millisecond), store.IdlePoll)
		if moved > 0 {
			wait = 0
		}
		if why, err = w.pause(ctx, recordCtx, wait); err != nil {
			why = mayBeDue
			outage.Failed(recordCtx, err)
		}
		if why == wasWoken && wait == store.IdlePoll {
			// A cancel or a signal wakes the worker before its sender commits, so it looks again soon.
			wait = 0
		}
	}
	return w.attempts, context.Cause(ctx)
}

// pass records the calls that have ended and, if asked to, begins what is due. It returns how many entries it moved.
func (w *workerLoop) pass(ctx, recordCtx, callCtx context.Context, begin bool) (moved int, err error) {
	w.mu.Lock()
	ended := w.ended
	w.pauseInDoubt.Store(false)
	w.mu.Unlock()
	// Calls begin sooner if recording and claiming go on at once. But a result may pause the consumer, and one
	// whose lease may be over must be in before a claim can give that lease up, or else be spared.
	recordFirst := slices.ContainsFunc(ended, func(c *stepCall) bool { return c.Err != nil || w.mayPause(c) || time.Now().After(c.expires) })
	var (
		recording    errgroup.Group
		kept, spared []*stepCall
	)
	recording.Go(func() (err error) {
		kept, err = w.record(recordCtx, ended)
		return err
	})
	if recordFirst {
		begin = recording.Wait() == nil && begin
		spared = kept
	}
	if begin {
		moved, err = w.begin(ctx, recordCtx, callCtx, spared)
	}
	if failed := recording.Wait(); failed != nil {
		return 0, failed
	}
	w.unrecorded, w.kept = w.unrecorded-len(ended)+len(kept), len(kept)
	return moved + len(ended) - len(kept), err
}

func (x *Leased) mayPause(c *stepCall) bool { return x.store.PauseAfter > 0 && c.MayEscalate() }

// record returns the calls whose requests are locked or whose shards are down, which it keeps for the next pass.
func (w *workerLoop) record(ctx context.Context, ended []*stepCall) (kept []*stepCall, err error) {
	if len(ended) == 0 {
		return nil, nil
	}
	keys, visit := w.recording(ended)
	busy, err := w.visitFree(ctx, keys, visit)
	if err != nil {
		return nil, err
	}
	kept = slices.DeleteFunc(slices.Clone(ended), func(c *stepCall) bool { return !slices.Contains(busy, c.args.Key) })
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ended = slices.Concat(kept, w.ended[len(ended):])
	return kept, nil
}

func (w *workerLoop) launch(ctx context.Context, c *stepCall) {
	// A step that ignores its context keeps its permit, and enough of those stop every call.
	ctx, unwatch := w.watch(ctx, "recovery", time.Until(c.expires))
	w.makeCall(ctx, c)
	c.Probe = c.permit.IsProbe()
	unwatch()
	// A claim may take the permit at once, so the loop must know of the result by then.
	w.forecast.learn(c)
	w.mu.Lock()
	w.ended = append(w.ended, c)
	if w.mayPause(c) {
		w.pauseInDoubt.Store(true)
	}
	c.permit.Done(c.OutsideKey, c.Err)
	w.mu.Unlock()
	close(c.ended)
	signal(w.ending)
}

func (w *workerLoop) pause(ctx, recordCtx context.Context, wait time.Duration) (rested, error) {
	if ctx.Err() != nil {
		// It is stopping, and waits only for its calls.
		ctx = recordCtx
	} else {
		wait = w.forecast.untilClaim(wait)
	}
	return w.rest(ctx, recordCtx, wait, func() store.Room {
		now, _ := w.room()
		return now
	}, w.woken, w.ending)
}
