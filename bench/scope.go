package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/internal/base/loop"
)

// scope is the lifetime of a run, a group of rows or a trial. As in a test, the first failure ends
// it, and what was set up in it is then taken down.
type scope struct {
	*rig
	ctx      context.Context
	fail     context.CancelCauseFunc
	cleanups []func()
	kept     map[string]any
	// far puts the databases that this scope makes at a distance.
	far bool
}

// abort unwinds the stack as far as [within].
type abort struct{ err error }

// within runs body in a new scope, and returns its failure.
func within(ctx context.Context, r *rig, body func(*scope)) (err error) {
	s := &scope{rig: r, kept: map[string]any{}}
	s.ctx, s.fail = context.WithCancelCause(ctx)
	defer func() {
		stopped := recover()
		cause := context.Cause(s.ctx)
		s.fail(nil)
		for i := len(s.cleanups) - 1; i >= 0; i-- {
			s.cleanups[i]()
		}
		switch stopped := stopped.(type) {
		case nil:
			err = cause
		case abort:
			if err = stopped.err; cause != nil && errors.Is(err, context.Canceled) {
				err = cause
			}
		default:
			panic(stopped)
		}
	}()
	body(s)
	return nil
}

// must ends the scope if err is not nil. Other goroutines than the scope's own return their errors.
func (s *scope) must(err error) {
	if err != nil {
		panic(abort{err})
	}
}

func (s *scope) cleanup(undo func()) { s.cleanups = append(s.cleanups, undo) }

// keep returns what build made, the first time that the scope was asked for this name.
func keep[T any](s *scope, name string, build func(*scope) T) T {
	if _, made := s.kept[name]; !made {
		s.kept[name] = build(s)
	}
	return s.kept[name].(T)
}

// background runs a service until stop is called or the scope ends. If it fails, so does the scope.
func (s *scope) background(service func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(s.ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := service(ctx); err != nil && ctx.Err() == nil {
			s.fail(err)
		}
	}()
	stop = func() {
		cancel()
		<-done
	}
	s.cleanup(stop)
	return stop
}

// stall is how long a count may stand still before the events that it lacks are taken as lost.
const stall = time.Minute

// await returns once count has reached n.
func (s *scope) await(what string, n int, count func() int) {
	for last, since := 0, time.Now(); ; {
		switch now := count(); {
		case now >= n:
			return
		case now != last:
			last, since = now, time.Now()
		case time.Since(since) > stall:
			s.must(fmt.Errorf("%s stopped at %d of %d", what, now, n))
		}
		if !loop.Sleep(s.ctx, 10*time.Millisecond) {
			s.must(s.ctx.Err())
		}
	}
}

// inParallel shares out the numbers below n among workers, in order and in spans of the given size.
func (s *scope) inParallel(workers, n, size int, do func(ctx context.Context, from, to int) error) {
	var taken atomic.Int64
	all, ctx := errgroup.WithContext(s.ctx)
	for range workers {
		all.Go(func() error {
			for ctx.Err() == nil {
				from := int(taken.Add(int64(size))) - size
				if from >= n {
					return nil
				}
				if err := do(ctx, from, min(from+size, n)); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	s.must(all.Wait())
}
