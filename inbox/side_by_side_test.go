package inbox_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// slowRig returns a running consumer that has seen, from the records at offsets 0 to 2, that its handler is slow.
func slowRig(t *testing.T, inSets bool, hook func(context.Context, inbox.Work), change ...func(*inbox.Consumer)) (*rig, *oneLog, *Running) {
	r := newRig(t, append(change, withTopic, func(c *inbox.Consumer) { c.Workers = 8 })...)
	r.inSets = inSets
	r.inbox = r.open(r.Pool, r.consumer)
	r.hook = func(ctx context.Context, _ pgx.Tx, w inbox.Work) error {
		if strings.HasPrefix(w.Key.RequestID, "first") {
			time.Sleep(50 * time.Millisecond)
		} else {
			hook(ctx, w)
		}
		return nil
	}
	log, running := r.follow()
	log.sendAll(t, 0, "first-a|1", "first-b|1", "first-c|1")
	return r, log, running
}

func TestASlowHandlerRunsOnePartitionsRequestsSideBySide(t *testing.T) {
	t.Parallel()
	for _, inSets := range []bool{false, true} {
		var inside atomic.Int64
		all, met := context.WithCancel(t.Context())
		r, log, running := slowRig(t, inSets, func(context.Context, inbox.Work) {
			if inside.Add(1) == 8 {
				met()
			}
			<-all.Done()
		})
		log.sendAll(t, 3, "a:A|1", "b:B|1", "c:C|1", "d:D|1", "E|1", "F|1", "G|1", "H|1")
		Must(t, running.Stop())
		Equal(t, []int{r.Count("effects"), r.position()}, []int{11, 11})
	}
}

func TestSideBySideKeepsTheOrderOfRequestsAndOfKafkaKeys(t *testing.T) {
	t.Parallel()
	for seed, inSets := range []bool{false, true} {
		random, revisions := rand.New(rand.NewPCG(uint64(seed), 1)), map[int]int{}
		var specs []string
		for range 120 {
			// A request has several keys, and a key several requests, so that chains of both form.
			family := random.IntN(8)
			request := 10*family + random.IntN(4)
			revisions[request]++
			specs = append(specs, fmt.Sprintf("k%d:R%d|%d", 10*family+random.IntN(4), request, revisions[request]))
		}
		r, log, running := slowRig(t, inSets, func(context.Context, inbox.Work) { time.Sleep(3 * time.Millisecond) })
		log.sendAll(t, 3, specs...)
		Must(t, running.Stop())
		ran := r.Strings("SELECT line || ':' || key FROM effects WHERE key LIKE 'R%' ORDER BY n")
		Equal(t, slices.Equal(ran, specs), false)
		for _, spec := range specs {
			for _, part := range []string{spec[:strings.Index(spec, ":")+1], spec[strings.Index(spec, ":") : strings.Index(spec, "|")+1]} {
				lacks := func(s string) bool { return !strings.Contains(s, part) }
				Equal(t, slices.DeleteFunc(slices.Clone(ran), lacks), slices.DeleteFunc(slices.Clone(specs), lacks))
			}
		}
	}
}

// heldBack delivers three records, and returns once the last two have committed, while the first is in its handler.
func heldBack(t *testing.T) (r *rig, log *oneLog, running *Running, release func()) {
	released := make(chan struct{})
	r, log, running = slowRig(t, false, func(_ context.Context, w inbox.Work) {
		if w.Key.RequestID == "A" {
			select {
			case <-released:
			case <-t.Context().Done():
			}
		}
	})
	log.records <- atOffsets(3, "A|1", "B|1", "C|1")
	r.awaitEffects(5)
	return r, log, running, func() { close(released) }
}

func TestThePositionWaitsForTheSlowestRecord(t *testing.T) {
	t.Parallel()
	r, log, running, release := heldBack(t)
	Equal(t, []int{r.position(), len(log.answers)}, []int{3, 0})
	release()
	Must(t, Receive(t, log.answers))
	Equal(t, r.position(), 6)
	Must(t, running.Stop())
}

func TestThePositionDoesNotPassACommitThatWasLost(t *testing.T) {
	t.Parallel()
	r, log, running, release := heldBack(t)
	// Another delivery has drawn the lost one's id since.
	r.Do(`DELETE FROM effects WHERE key = 'B|1'; DELETE FROM onceward.entries WHERE request_id = 'B'; DELETE FROM onceward.heads WHERE request_id = 'B';
		UPDATE onceward.deliveries SET request_id = 'other', record_offset = 99 WHERE request_id = 'B'`)
	release()
	Must(t, Receive(t, log.answers))
	Must(t, running.Stop())
	Equal(t, r.Strings("SELECT key FROM effects WHERE key NOT LIKE 'first%' ORDER BY key"), lines("A|1", "B|1", "C|1"))
}

func TestNothingRunsSideBySideOnAPositionThatWasLost(t *testing.T) {
	t.Parallel()
	r, log, running := slowRig(t, false, func(context.Context, inbox.Work) {})
	r.Do("UPDATE onceward.positions SET next_offset = 1")
	log.records <- atOffsets(3, "A|1", "B|1", "C|1")
	Fails(t, running.Wait(), "the group is ahead of the ledger")
	Equal(t, r.Count("effects"), 3)
}

func TestNobodyPaysAnAttemptForARowThatTheRecordBesideItHolds(t *testing.T) {
	t.Parallel()
	r, log, running := slowRig(t, false, func(context.Context, inbox.Work) {})
	r.Do(createAccount)
	var waiters sync.WaitGroup
	waiters.Add(2)
	held, first := make(chan struct{}), map[string]func(){"B": sync.OnceFunc(waiters.Done), "C": sync.OnceFunc(waiters.Done)}
	r.hook = func(ctx context.Context, tx pgx.Tx, w inbox.Work) error {
		if w.Key.RequestID == "A" {
			_, err := tx.Exec(ctx, useAccount)
			close(held)
			waiters.Wait()
			return err
		}
		<-held
		if done := first[w.Key.RequestID]; done != nil {
			defer done()
		}
		// This stands for a queue at the row that is longer than the lock timeout.
		_, err := tx.Exec(ctx, "SELECT FROM account FOR UPDATE NOWAIT")
		return err
	}
	log.sendAll(t, 3, "a:A|1", "b:B|1", "c:C|1", "b:D|1")
	Must(t, running.Stop())
	Equal(t, r.Strings("SELECT key FROM effects WHERE line = 'b' ORDER BY n"), lines("B|1", "D|1"))
	Equal(t, []int{r.Count("effects"), r.Count("onceward.entries WHERE attempts <> 1"), r.Count("onceward.deliveries"), r.position()}, []int{7, 0, 7, 7})
}
