package store

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/pg"
)

// This file has the statements that are sent beside a transaction while a handler has it. No guarantee
// of one effect rests on them, so a failure is not an error.

const (
	asidePatience = 2 * time.Second
	// After one has had no answer, none is sent for this long, so that no batch keeps waiting.
	asideRest = 10 * time.Second
	// The pool has this long to give a connection, before the spare one is opened.
	poolPatience = 100 * time.Millisecond
	spareIdle    = 10 * time.Second
)

// asides is what a store knows of how they fare.
type asides struct {
	restUntil atomic.Int64
	warned    sync.Once
}

// spares has at most one more connection for each pool, since waiting handlers may hold all of its own.
var spares struct {
	sync.Mutex
	of map[*pgxpool.Pool]*pgxpool.Pool
}

// aside sends a batch, and reports whether that worked. ctx ends only the wait for a connection.
// Unless it is urgent, it gives up if the pool has none.
func (s *Store) aside(ctx context.Context, batch *pgx.Batch, urgent bool) bool {
	if time.Now().UnixNano() < s.asides.restUntil.Load() {
		return false
	}
	conn, err := s.acquireAside(ctx, urgent)
	if err != nil && (ctx.Err() != nil || !urgent) {
		return false
	}
	if err == nil {
		defer conn.Release()
		sending, cancel := context.WithTimeout(context.WithoutCancel(ctx), asidePatience)
		defer cancel()
		err = conn.SendBatch(sending, batch).Close()
	}
	if err != nil && !pg.IsRefusal(err) {
		s.asides.restUntil.Store(time.Now().Add(asideRest).UnixNano())
	}
	s.warnOnce(ctx, err)
	return err == nil
}

func (s *Store) warnOnce(ctx context.Context, err error) {
	if err != nil {
		s.asides.warned.Do(func() { s.Warn(ctx, s.Schema.Explain(err)) })
	}
}

func (s *Store) acquireAside(ctx context.Context, urgent bool) (*pgxpool.Conn, error) {
	if !urgent {
		return acquireWithin(ctx, s.Pool, poolPatience)
	}
	if s.spare(ctx, false) == nil || s.Pool.Stat().IdleConns() > 0 {
		if conn, err := acquireWithin(ctx, s.Pool, poolPatience); err == nil || ctx.Err() != nil {
			return conn, err
		}
	}
	for {
		spare := s.spare(ctx, true)
		// Another consumer closes the spare when it stops.
		if conn, err := acquireWithin(ctx, spare, asidePatience); err == nil || s.spare(ctx, false) == spare {
			return conn, err
		}
	}
}

func acquireWithin(ctx context.Context, pool *pgxpool.Pool, limit time.Duration) (*pgxpool.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return pool.Acquire(ctx)
}

// spare returns a pool of one, or nil if there is none and none is needed.
func (s *Store) spare(ctx context.Context, needed bool) *pgxpool.Pool {
	spares.Lock()
	defer spares.Unlock()
	if spares.of[s.Pool] == nil && needed {
		config := s.Pool.Config()
		config.MaxConns, config.MinConns, config.MinIdleConns, config.MaxConnIdleTime, config.HealthCheckPeriod = 1, 0, 0, spareIdle, spareIdle
		if spares.of == nil {
			spares.of = map[*pgxpool.Pool]*pgxpool.Pool{}
		}
		spares.of[s.Pool], _ = pgxpool.NewWithConfig(ctx, config) // It fails only for a size below one.
	}
	return spares.of[s.Pool]
}

// CloseSpare frees the pool's spare connection. It is opened again if it is needed.
func (s *Store) CloseSpare() {
	spares.Lock()
	spare := spares.of[s.Pool]
	delete(spares.of, s.Pool)
	spares.Unlock()
	if spare != nil {
		spare.Close()
	}
}
