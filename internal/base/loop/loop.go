// Package loop holds the waiting that long-running parts share: polling, backing off, stopping.
package loop

import (
	"cmp"
	"context"
	"log/slog"
	"math/rand/v2"
	"time"
)

// Grace is how long work in hand may go on after a stop was asked for, unless [WithGrace] says otherwise.
const Grace = 25 * time.Second

type graceKey struct{}

// WithGrace sets the grace of all that runs under the returned context. It travels there because
// it must reach the drivers, through interfaces that users implement too.
func WithGrace(ctx context.Context, grace time.Duration) context.Context {
	return context.WithValue(ctx, graceKey{}, grace)
}

// GraceOf returns how long work in hand may go on after ctx has ended.
func GraceOf(ctx context.Context) time.Duration {
	grace, _ := ctx.Value(graceKey{}).(time.Duration)
	return cmp.Or(grace, Grace)
}

// Sleep waits for d, and reports whether ctx is still alive.
func Sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
	case <-timer.C:
	}
	return ctx.Err() == nil
}

// Finish returns a context that ends [GraceOf] ctx after ctx does, for work that should not be cut short.
func Finish(ctx context.Context) (context.Context, context.CancelFunc) {
	return Outlast(ctx, GraceOf(ctx))
}

// Outlast returns a context that ends d after ctx does.
func Outlast(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	work, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		Sleep(work, d)
		cancel()
	})
	return work, func() {
		stop()
		cancel()
	}
}

// Outage paces the retries of something that keeps failing, and keeps its log short: one line
// when it starts, one a minute while it lasts, one when it ends. It also tells the loop's [Watch].
type Outage struct {
	Log *slog.Logger
	// What names the activity, as in "relaying".
	What string
	// Quiet logs only for debugging, where the caller will report a failure that lasts.
	Quiet bool

	since, logged time.Time
	wait          time.Duration
}

// Failed notes a failure, waits before the next try, and reports whether ctx is still alive.
func (o *Outage) Failed(ctx context.Context, err error) bool {
	pulseOf(ctx).fail()
	return o.retry(ctx, err)
}

// Held is [Outage.Failed] for a loop that is well, and must wait for something such as a pause.
func (o *Outage) Held(ctx context.Context, err error) bool {
	pulseOf(ctx).succeed()
	return o.retry(ctx, err)
}

func (o *Outage) retry(ctx context.Context, err error) bool {
	if ctx.Err() != nil {
		return false
	}
	now := time.Now()
	if o.since.IsZero() {
		o.since = now
	}
	if now.Sub(o.logged) >= time.Minute {
		o.logged = now
		o.Log.Log(ctx, o.level(slog.LevelWarn), o.What+" failed; retrying", "error", err)
	}
	o.wait = min(max(2*o.wait, 50*time.Millisecond), 2*time.Second)
	return Sleep(ctx, o.wait)
}

func (o *Outage) level(usual slog.Level) slog.Level {
	if o.Quiet {
		return slog.LevelDebug
	}
	return usual
}

// Lasted reports whether the failures began more than d ago.
func (o *Outage) Lasted(d time.Duration) bool { return !o.since.IsZero() && time.Since(o.since) > d }

// Over notes a success.
func (o *Outage) Over(ctx context.Context) {
	pulseOf(ctx).succeed()
	if !o.since.IsZero() {
		o.Log.Log(ctx, o.level(slog.LevelInfo), o.What+" works again", "after", time.Since(o.since).Round(time.Millisecond))
		*o = Outage{Log: o.Log, What: o.What, Quiet: o.Quiet}
	}
}

// Repeat repeats pass until ctx ends: at once after a pass that found work, and after ever longer rests,
// up to idle, after passes that found none. An error from rest counts as that of a pass. A pass under way when ctx ends may finish.
func Repeat(ctx context.Context, outage Outage, idle time.Duration, pass func(context.Context) (int, error), rest func(context.Context, time.Duration) error) {
	work, cancel := Finish(ctx)
	defer cancel()
	var wait time.Duration
	for ctx.Err() == nil {
		n, err := pass(work)
		if err != nil {
			outage.Failed(ctx, err)
			continue
		}
		outage.Over(ctx)
		if n > 0 {
			wait = 0
			continue
		}
		wait = min(max(2*wait, time.Millisecond), idle)
		if err := rest(work, wait); err != nil {
			outage.Failed(ctx, err)
		}
	}
}

// Spread shortens a wait by up to a quarter, at random. Loops that start together would otherwise
// wake together for ever, and need a connection each.
func Spread(wait time.Duration) time.Duration { return wait - rand.N(wait/4+1) }

// UnlessStopped drops an error that came from being asked to stop.
func UnlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // a stop is not a failure
	}
	return err
}
