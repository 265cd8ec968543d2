package inbox_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// holdAccount has another consumer's handler hold the account, until the result is called.
func (r *rig) holdAccount() (release func()) {
	held, released := make(chan struct{}), make(chan struct{})
	holder, err := inbox.New(r.Pool, inbox.Consumer{Name: "holder", Operation: "op"}, inbox.HandlerFunc(func(ctx context.Context, tx pgx.Tx, _ inbox.Work) (string, error) {
		_, err := tx.Exec(ctx, useAccount)
		close(held)
		select {
		case <-released:
		case <-ctx.Done():
		}
		return "", err
	}), inbox.Config{})
	Must(r.t, err)
	holding := Go(r.t, func(ctx context.Context) error {
		_, err := holder.Deliver(ctx, rec("holder|1"))
		return err
	})
	Receive(r.t, held)
	return func() {
		close(released)
		Must(r.t, holding.Wait())
	}
}

func TestAQueueAtARowThatOutlastsAShortTimeoutCostsNoAttempt(t *testing.T) {
	t.Parallel()
	for name, deferred := range map[string]bool{"in the call": false, "in a deferred trigger": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, log, running := slowRig(t, false, nil, func(c *inbox.Consumer) { c.Retry.Timeout = 2 * time.Second })
			r.Do(createAccount)
			if deferred {
				r.Do(fmt.Sprintf(deferOnEffects, "IF NEW.key = 'queued|1' THEN "+useAccount+"; END IF"))
			}
			release, called := r.holdAccount(), make(chan struct{}, 8)
			r.hook = func(ctx context.Context, tx pgx.Tx, w inbox.Work) (err error) {
				switch w.Key.RequestID {
				case "hung":
					<-ctx.Done()
				case "queued":
					called <- struct{}{}
					if !deferred {
						_, err = tx.Exec(ctx, useAccount)
					}
				}
				return err
			}
			log.records <- atOffsets(3, "queued|1", "hung|1", "C|1")
			Receive(t, called)
			Eventually(t, "its time is up", func() bool { return len(called)+len(log.answers) > 0 })
			release()
			Must(t, errors.Join(Receive(t, log.answers), running.Stop()))
			Equal(t, r.Strings("SELECT concat_ws(' ', request_id, state, attempts) FROM onceward.entries WHERE request_id IN ('hung', 'queued') ORDER BY 1"),
				lines("hung PENDING 1", "queued RECORDED 1"))
			// One that waited for no lock is not given its time twice.
			Equal(t, r.calls["hung|1"], 1)
		})
	}
}

// usePool gives the rig's inbox a pool of its own.
func (r *rig) usePool(config *pgxpool.Config) {
	pool, err := pgxpool.NewWithConfig(r.t.Context(), config)
	Must(r.t, err)
	r.t.Cleanup(pool.Close)
	r.inbox = r.open(pool, r.consumer)
}

func TestALoneRecordGivesWayThoughThePoolHasNoConnectionFree(t *testing.T) {
	t.Parallel()
	r, _ := lockedRig(t, asItIs)
	config := r.Config()
	config.MaxConns = 1
	r.usePool(config)
	log, running := r.follow()
	log.sendAll(t, 0, "locked|1")
	Equal(t, r.entries(), lines("locked|1 PENDING 0"))
	Must(t, running.Stop())
}

func TestAHandlerGivesWayOnAPoolThatSetsARole(t *testing.T) {
	t.Parallel()
	r, _ := lockedRig(t, asItIs)
	role := Name("worker")
	r.Do("CREATE ROLE " + role + " IN ROLE pg_read_all_data, pg_write_all_data")
	t.Cleanup(func() { r.Do("DROP ROLE " + role) })
	config := r.Direct().Config()
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "SET ROLE "+role)
		return err
	}
	r.usePool(config)
	use := r.hook
	r.hook = func(ctx context.Context, tx pgx.Tx, w inbox.Work) error {
		if tag, err := tx.Exec(ctx, "SELECT WHERE current_user = $1", role); err == nil && tag.RowsAffected() == 0 {
			t.Error("a connection has lost its role")
		}
		return use(ctx, tx, w)
	}
	log, running := r.follow()
	log.sendAll(t, 0, "locked|1", "B|1")
	Equal(t, r.entries(), lines("B|1 RECORDED SUCCEEDED 1", "locked|1 PENDING 0"))
	Must(t, running.Stop())
}
