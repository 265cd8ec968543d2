package onceward

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/relay"
)

// Under steady traffic no round is ever empty, so a drain ends after this many.
const maxDrainRounds = 32

// Drained counts what [App.Drain] did.
type Drained struct {
	// Published counts events sent by the relay.
	Published int
	// Counts has the number of records by disposition, over all consumers.
	Counts map[ledger.Disposition]int
	// Resumed counts attempts at parked entries.
	Resumed int
	// Unfinished counts the consumers' entries that are left waiting, for a time or for a person.
	Unfinished int
}

// Drain does what [App.Run] does, and returns once all that is due now is done. That includes
// events that handlers enqueue on the way, up to 32 hops. It does not wait for a backoff or a
// person, and it fails if the database or the broker is down, or with [ledger.ErrPaused].
// While a shard is down it does the work of the others, and then fails with [ledger.ErrShardDown].
func (a *App) Drain(ctx context.Context) (Drained, error) {
	done := Drained{Counts: map[ledger.Disposition]int{}}
	err := a.withParts(func(r *relay.Relay, consumers []consumer) error {
		if err := a.checkShards(ctx); err != nil {
			return err
		}
		var stopped sync.Map
		err := a.drainRounds(ctx, r, consumers, &done, &stopped)
		a.tellAfterDrain(ctx, err == nil, &stopped)
		for i := 0; err == nil && i < len(consumers); i++ {
			var unfinished int
			unfinished, err = a.countUnfinished(ctx, consumers[i].name)
			done.Unfinished += unfinished
		}
		return err
	})
	return done, err
}

func (a *App) drainRounds(ctx context.Context, r *relay.Relay, consumers []consumer, done *Drained, stopped *sync.Map) error {
	var gaps, down error
	for range maxDrainRounds {
		if r != nil {
			relayed, err := r.Drain(loop.WithGrace(ctx, a.cfg.Grace))
			done.Published += relayed.Published
			if err != nil {
				return err
			}
		}
		round := a.newParts(ctx)
		handled, err := a.drainConsumers(round, consumers, done, stopped)
		if err != nil && !errors.Is(err, ledger.ErrShardDown) {
			return err
		}
		gaps, down = cmp.Or(gaps, round.isolated()), err
		if !handled || r == nil {
			break
		}
	}
	return cmp.Or(gaps, down)
}

// drainConsumers reports whether a handler may have run, and so may have enqueued. It adds those that met a gap to stopped.
func (a *App) drainConsumers(round *parts, consumers []consumer, total *Drained, stopped *sync.Map) (handled bool, err error) {
	var (
		mu   sync.Mutex
		down error
	)
	for _, c := range consumers {
		round.consume(c, func(ctx context.Context) error {
			done, err := c.inbox.Drain(ctx, a.transport)
			if errors.Is(err, inbox.ErrGap) {
				stopped.Store(c.name, nil)
			}
			mu.Lock()
			defer mu.Unlock()
			total.Resumed += done.Resumed
			for disposition, n := range done.Counts {
				total.Counts[disposition] += n
			}
			handled = handled || done.Resumed > 0 || len(done.Counts) > 0
			if errors.Is(err, ledger.ErrShardDown) {
				// An error would stop the other consumers.
				down, err = err, nil
			}
			return err
		})
	}
	err = round.all.Wait()
	return handled, cmp.Or(err, down)
}

func (a *App) countUnfinished(ctx context.Context, consumer string) (n int, err error) {
	standing, err := a.Ledger().Standing(ctx, consumer)
	for state, entries := range standing.Entries {
		if state != ledger.Recorded {
			n += entries
		}
	}
	return n, err
}
