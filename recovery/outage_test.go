//go:build slow

package recovery_test

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

func newOutageRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{DB: ClockedShardedDatabase(t), t: t, dest: NewDestination(t), consumer: onceward.Consumer{
		Name: "c", Retry: retry.Policy{Attempts: 3, Waits: []time.Duration{time.Hour}},
	}}
	r.effect.Steps = []recovery.Step{r.step("send")}
	return r
}

// specIn names revision 1 of a request in the shard.
func (r *rig) specIn(shard int) string { return r.RequestIn(shard, 0) + "1" }

func (r *rig) awaitRecorded(n int) {
	r.t.Helper()
	Eventually(r.t, "the entries are recorded", func() bool { return r.Count("onceward.entries WHERE state = 'RECORDED'") == n })
}

func TestAResultWaitsForItsShardAndOtherCallsGoOn(t *testing.T) {
	r := newOutageRig(t)
	stranded, back := r.specIn(0), make(chan func(), 1)
	takeDown := sync.OnceFunc(func() { back <- r.TakeDown(0) })
	r.dest.OnPost(func(p *Post) {
		takeDown()
		p.Write()
	})
	r.submit(stranded)
	running := Go(t, r.app().Run)
	bringBack := Receive(t, back)
	for shard := 1; shard < 4; shard++ {
		r.submit(r.specIn(shard))
		r.awaitRecorded(shard)
	}
	bringBack()
	r.awaitRecorded(4)
	Must(t, running.Stop())
	Equal(t, r.history(stranded), []string{"start STARTED", "attempt RECORDED"})
	Equal(t, r.posts(), 4)
	Equal(t, r.dest.Lookups(), 0)
}

func TestADrainWorksInTheOtherShardsAndThenFails(t *testing.T) {
	r := newOutageRig(t)
	r.steps("reserve", "charge")
	r.submit(r.specIn(0), r.specIn(1), r.specIn(2), r.specIn(3))
	r.TakeDown(0)
	takeDown := sync.OnceFunc(func() { r.TakeDown(2) })
	r.dest.OnPost(func(p *Post) {
		takeDown()
		p.Write()
	})
	log, _ := Log(t)
	app := onceward.New(r.Pool, nil, onceward.Config{Logger: log, Grace: time.Millisecond})
	app.Perform(r.consumer, r.effect)
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	_, err := app.Drain(ctx)
	Equal(t, errors.Is(err, ledger.ErrShardDown), true)
	r.is(r.specIn(1), "SUCCEEDED")
	r.is(r.specIn(3), "SUCCEEDED")
	Equal(t, r.posts(), 5)
}

func TestAConsumerPausesItselfWhileAShardIsDown(t *testing.T) {
	r := newOutageRig(t)
	r.consumer.PauseOn = inbox.Burst{Escalations: 2, Within: time.Hour}
	r.dest.OnPost(answer(http.StatusUnauthorized))
	r.submit(r.specIn(1), r.specIn(2))
	r.TakeDown(3)
	_, err := r.app().Drain(t.Context())
	Equal(t, errors.Is(err, ledger.ErrPaused), true)
	Equal(t, r.Count("onceward.reviews"), 2)
}
