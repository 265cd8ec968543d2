package engine

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// mostAtOnce starts a round for each of alone, in that order, and returns how many ran together.
func mostAtOnce(t *testing.T, each time.Duration, alone ...bool) (most int64) {
	synctest.Test(t, func(t *testing.T) {
		var (
			turns   = newTurns()
			rounds  sync.WaitGroup
			running atomic.Int64
			seen    = make(chan int64, len(alone))
		)
		for _, alone := range alone {
			rounds.Go(func() {
				giveBack, err := turns.take(t.Context(), alone)
				if err != nil {
					t.Error(err)
					return
				}
				seen <- running.Add(1)
				time.Sleep(each)
				running.Add(-1)
				giveBack()
			})
			synctest.Wait()
		}
		rounds.Wait()
		for range alone {
			most = max(most, <-seen)
		}
	})
	return most
}

func TestWhichRoundsRunTogether(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		each  time.Duration
		alone []bool
		want  int64
	}{
		"ordinary ones":                      {time.Second, []bool{false, false, false}, 3},
		"none beside a suspect":              {time.Second, []bool{false, true, false}, 1},
		"no two suspects, however slow":      {time.Minute, []bool{true, true, true}, 1},
		"a slow suspect stops no other":      {time.Minute, []bool{true, false}, 2},
		"a slow ordinary one stops no other": {time.Minute, []bool{false, true}, 2},
	} {
		if got := mostAtOnce(t, c.each, c.alone...); got != c.want {
			t.Errorf("%s: %d ran together, want %d", name, got, c.want)
		}
	}
}
