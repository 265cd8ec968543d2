package store

import (
	"context"
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

// fullStore returns a store whose pool's only connection is held.
func fullStore(t *testing.T, change func(*pgxpool.Config)) (s *Store, held *pgxpool.Conn) {
	config := EmptyDatabase(t).Config()
	config.MaxConns = 1
	change(config)
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	Must(t, err)
	t.Cleanup(pool.Close)
	held, err = pool.Acquire(t.Context())
	Must(t, err)
	t.Cleanup(held.Release)
	s = &Store{Pool: pool, Warn: func(context.Context, error) {}}
	t.Cleanup(s.CloseSpare)
	return s, held
}

func sendsAside(t *testing.T, s *Store) bool {
	var batch pgx.Batch
	batch.Queue("SELECT")
	return s.aside(t.Context(), &batch, true)
}

func TestASpareThatCannotConnectDoesNotHideThePoolsFreeConnection(t *testing.T) {
	t.Parallel()
	var refusal error
	s, held := fullStore(t, func(c *pgxpool.Config) {
		c.BeforeConnect = func(context.Context, *pgx.ConnConfig) error { return refusal }
	})
	refusal = errors.New("too many connections")
	Equal(t, sendsAside(t, s), false)
	held.Release()
	s.asides.restUntil.Store(0)
	Equal(t, sendsAside(t, s), true)
}

type beforeAcquire struct {
	pgx.QueryTracer
	do func(*pgxpool.Pool)
}

func (b *beforeAcquire) TraceAcquireStart(ctx context.Context, pool *pgxpool.Pool, _ pgxpool.TraceAcquireStartData) context.Context {
	b.do(pool)
	return ctx
}

func (*beforeAcquire) TraceAcquireEnd(context.Context, *pgxpool.Pool, pgxpool.TraceAcquireEndData) {}

func TestAConsumerThatStopsDoesNotTakeTheSpareFromAnother(t *testing.T) {
	t.Parallel()
	tracer := &beforeAcquire{do: func(*pgxpool.Pool) {}}
	s, _ := fullStore(t, func(c *pgxpool.Config) { c.ConnConfig.Tracer = tracer })
	stopped := false
	tracer.do = func(pool *pgxpool.Pool) {
		if pool != s.Pool && !stopped {
			stopped = true
			(&Store{Pool: s.Pool}).CloseSpare()
		}
	}
	Equal(t, sendsAside(t, s), true)
	Equal(t, stopped, true)
}
