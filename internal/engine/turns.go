package engine

import (
	"context"
	"math"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/onceward/onceward/internal/base/loop"
)

// This file has how a round gets the process to itself. It waits before its transaction begins, when
// it holds no connection and no row that another round may need.

const (
	// A round waits at most this long for the others to end, or for one that runs alone.
	longestTurn = 5 * time.Second
	allRounds   = math.MaxInt32
)

// processTurns is shared by all the consumers of the process, since any of them may be what ends it.
var processTurns = newTurns()

// turns has a share of rounds for each round, and alone for the one that wants them all.
type turns struct {
	rounds *semaphore.Weighted
	alone  chan struct{}
}

func newTurns() turns { return turns{semaphore.NewWeighted(allRounds), make(chan struct{}, 1)} }

// take never lets two run together that are to run alone, since one's death would convict the other. Any
// other wait ends after a while, so that a slow handler does not stop the process. If alone, giveBack may be called twice.
func (t turns) take(ctx context.Context, alone bool) (giveBack func(), err error) {
	if !alone {
		return t.share(ctx, 1), nil
	}
	for {
		select {
		case t.alone <- struct{}{}:
			giveShares := t.share(ctx, allRounds)
			return sync.OnceFunc(func() {
				giveShares()
				<-t.alone
			}), nil
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(longestTurn):
			loop.Beat(ctx)
		}
	}
}

func (t turns) share(ctx context.Context, n int64) (giveBack func()) {
	if !t.rounds.TryAcquire(n) {
		ctx, cancel := context.WithTimeout(ctx, longestTurn)
		defer cancel()
		if t.rounds.Acquire(ctx, n) != nil {
			return func() {}
		}
	}
	return func() { t.rounds.Release(n) }
}
