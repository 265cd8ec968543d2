// Package writer is the business that sends events. Its writers commit, roll back, repeat, revise
// and conflict, and keep their own history of it.
package writer

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/trap"
	"github.com/onceward/onceward/internal/base/loop"
)

const (
	writers = 4
	// slowEvents is about the most that each of the slow streams gets, however long the run.
	slowEvents = 20_000
	// maxSlowShare is the most of a short run that each gets. With more, two cores fall behind.
	maxSlowShare = 0.06
	// transactionsPerSecond is roughly kept whatever the rate of events, by the size of transactions.
	transactionsPerSecond = 40
)

// Team is the writers of one run.
type Team struct {
	URL  string
	Seed uint64
	// Events is about how many will be committed, and Rate how many a second at most.
	Events int
	Rate   float64
	// Hold makes the writers wait while it is set, and Stop ends them after the transaction in hand.
	Hold, Stop atomic.Bool

	// Bookings is offered each new one, before its transaction begins.
	Bookings trap.Set[check.Key]

	// Committed counts events, and Resolved the commits whose outcome had to be looked up.
	Committed, Resolved atomic.Int64

	// logs has each writer's transactions.
	logs [writers][]logged
}

// Run writes until it is stopped.
func (t *Team) Run(ctx context.Context) error {
	db, err := pgxpool.New(ctx, fmt.Sprintf("%s&pool_max_conns=%d", t.URL, writers))
	if err != nil {
		return err
	}
	defer db.Close()
	var all errgroup.Group
	for i := range t.logs {
		s := &script{
			name: fmt.Sprintf("w%d", i+1), random: rand.New(rand.NewPCG(t.Seed, uint64(i))),
			slowShare: min(maxSlowShare, slowEvents/float64(t.Events)), requests: map[string]int{},
		}
		all.Go(func() (err error) {
			t.logs[i], err = t.write(ctx, db, s)
			return err
		})
	}
	return all.Wait()
}

func (t *Team) write(ctx context.Context, db *pgxpool.Pool, s *script) (log []logged, err error) {
	maxSize := max(6, int(2*t.Rate/transactionsPerSecond))
	for began := time.Now(); !t.Stop.Load(); {
		if t.Hold.Load() || float64(t.Committed.Load()) > t.Rate*time.Since(began).Seconds() {
			if !loop.Sleep(ctx, 10*time.Millisecond) {
				return nil, ctx.Err()
			}
			continue
		}
		next := s.next(maxSize)
		for _, key := range next.booked {
			t.Bookings.Offer(key)
		}
		done, err := t.commit(ctx, db, next)
		if err != nil {
			return nil, err
		}
		if log = append(log, done); done.took {
			t.Committed.Add(int64(len(next.writes)))
		}
		// Writers that were held make up for it at twice their rate, and no faster.
		loop.Sleep(ctx, time.Until(done.began.Add(time.Duration(writers*float64(len(next.writes))/(2*t.Rate)*float64(time.Second)))))
	}
	return log, nil
}

// commit returns only once it knows whether the transaction committed, so the next never overlaps it.
func (t *Team) commit(ctx context.Context, db *pgxpool.Pool, next transaction) (logged, error) {
	done := logged{transaction: next, began: time.Now()}
	tx, err := begin(ctx, db)
	if err != nil {
		return done, err
	}
	outcome := attempt(ctx, tx, next)
	done.asked, done.took = outcome != rolledBack, outcome == committed
	if outcome == unknown {
		t.Resolved.Add(1)
		done.took, err = resolve(ctx, db, next)
	}
	done.ended = time.Now()
	return done, err
}
