package trial

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/onceward/onceward/internal/base/loop"
)

const (
	roundInterval = time.Second
	taskInterval  = 500 * time.Millisecond
)

type task = func(context.Context) error

// repeat does the tasks side by side in the background, whatever faults they meet. dismiss waits for those in hand.
func (t *trial) repeat(ctx context.Context, interval time.Duration, tasks ...task) (dismiss func()) {
	var working sync.WaitGroup
	onDuty, cancel := context.WithCancel(ctx)
	for _, do := range tasks {
		working.Go(func() {
			for loop.Sleep(onDuty, interval) {
				if err := do(ctx); err != nil {
					t.diary.InfoContext(ctx, "a task will be tried again", "error", err)
				}
			}
		})
	}
	return func() {
		cancel()
		working.Wait()
	}
}

func (t *trial) round(ctx context.Context) error {
	_, err := t.Desk.Round(ctx)
	return err
}

// awaitErrands lets each come off at least once.
func (t *trial) awaitErrands(ctx context.Context) {
	for began := time.Now(); t.Desk.NeverDone() != nil; {
		if time.Since(began) > 2*t.Patience || !loop.Sleep(ctx, 100*time.Millisecond) {
			t.result.Trouble = append(t.result.Trouble, fmt.Sprintf("these never came off: %q", t.Desk.NeverDone()))
			return
		}
	}
}

// clearDesk has the operators finish, and reports whether the system then came to rest. Only a
// round that begins at rest has seen every review.
func (t *trial) clearDesk(ctx context.Context) bool {
	for began := time.Now(); t.awaitRest(ctx); {
		busy, err := t.Desk.Round(ctx)
		if !busy {
			return true
		}
		if time.Since(began) > 2*t.Patience || !loop.Sleep(ctx, 250*time.Millisecond) {
			t.result.Trouble = append(t.result.Trouble, fmt.Sprintf("the operators could not finish in %v (error: %v)", 2*t.Patience, err))
			break
		}
	}
	return false
}
