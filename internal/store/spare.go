package store

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/pg"
)

const (
	sparePatience = 2 * time.Second
	// When it has not answered, the spare connection is left alone for this long, so that no batch keeps waiting for it.
	spareRest = 10 * time.Second
	spareIdle = 10 * time.Second
)

// spare is one connection beside the pool, for statements about transactions that may hold all of the
// pool's. It is opened on demand. No guarantee rests on it, so a failure there is not an error.
type spare struct {
	mu         sync.Mutex
	pool       *pgxpool.Pool
	restsUntil time.Time
	warned     sync.Once
}

// aside sends a batch on the spare connection, and reports whether that worked. It outlasts ctx.
func (s *Store) aside(ctx context.Context, batch *pgx.Batch) bool {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sparePatience)
	defer cancel()
	pool := s.spare.open(ctx, s.Pool)
	if pool == nil {
		return false
	}
	err := pool.SendBatch(ctx, batch).Close()
	if err != nil {
		s.spare.warned.Do(func() { s.Warn(ctx, s.Schema.Explain(err)) })
	}
	if err != nil && !pg.IsRefusal(err) {
		s.spare.mu.Lock()
		defer s.spare.mu.Unlock()
		s.spare.restsUntil = time.Now().Add(spareRest)
	}
	return err == nil
}

func (s *spare) open(ctx context.Context, like *pgxpool.Pool) *pgxpool.Pool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().Before(s.restsUntil) {
		return nil
	}
	if s.pool == nil {
		config := like.Config()
		config.MaxConns, config.MinConns, config.MinIdleConns, config.MaxConnIdleTime, config.HealthCheckPeriod = 1, 0, 0, spareIdle, spareIdle
		s.pool, _ = pgxpool.NewWithConfig(ctx, config) // It fails only for a size below one.
	}
	return s.pool
}

// CloseSpare frees the spare connection. It is opened again if it is needed.
func (s *Store) CloseSpare() {
	s.spare.mu.Lock()
	pool := s.spare.pool
	s.spare.pool = nil
	s.spare.mu.Unlock()
	if pool != nil {
		pool.Close()
	}
}
