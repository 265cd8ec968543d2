package loop_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/onceward/onceward/internal/base/loop"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// echo answers each asker with the names of all that were read together with it.
func echo(_ context.Context, askers []string) (map[string]string, error) {
	slices.Sort(askers)
	answers := map[string]string{}
	for _, asker := range askers {
		answers[asker] = strings.Join(askers, "")
	}
	return answers, nil
}

func TestAskersOfOneGroupShareARead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			all   sync.WaitGroup
			reads = make(chan bool, 10)
		)
		rounds := loop.Rounds[int, string, string]{Every: time.Second, Read: func(ctx context.Context, askers []string) (map[string]string, error) {
			reads <- true
			time.Sleep(time.Second)
			return echo(ctx, askers)
		}}
		ask := func(after time.Duration, group int, asker, want string) {
			all.Go(func() {
				time.Sleep(after)
				if got, err := rounds.Ask(t.Context(), group, asker); err != nil || got != want {
					t.Errorf("%s was told %q, %v, and not %q", asker, got, err, want)
				}
			})
		}
		ask(0, 1, "a", "ab")
		ask(700*time.Millisecond, 1, "b", "ab")
		ask(0, 2, "c", "c")
		// A read that has begun may miss what this one has done before it asks.
		ask(1100*time.Millisecond, 1, "d", "d")
		all.Wait()
		Equal(t, len(reads), 3)
	})
}

func TestAFailedReadIsEveryAskersUnlessItsReaderWasStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		errDown := errors.New("down")
		for stopped, want := range map[bool]error{false: errDown, true: nil} {
			first, stop := context.WithCancel(t.Context())
			defer stop()
			rounds := loop.Rounds[int, string, string]{Every: time.Second, Read: func(ctx context.Context, askers []string) (map[string]string, error) {
				if ctx != first {
					return echo(ctx, askers)
				}
				if stopped {
					stop()
				}
				return nil, errDown
			}}
			due, answerA := rounds.Join(1, "a")
			_, answerB := rounds.Join(1, "b")
			<-due
			_, err := answerA(first)
			Fails(t, err)
			got, err := answerB(t.Context())
			Equal(t, errors.Is(err, want), true)
			Equal(t, got == "b", stopped)
		}
	})
}
