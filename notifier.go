package onceward

import (
	"context"
	"log/slog"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/onceward/onceward/internal/base/pg"
)

// Notifier tells a person when something begins to wait for them. Package notify makes one.
// It is an interface so that a program which sets none links no HTTP client.
type Notifier interface {
	// Watch works until app.Stops is closed. Once ctx has ended, it starts nothing new.
	Watch(ctx context.Context, app Watched)
}

// Watched is what an app gives its [Notifier], for one run or after one drain.
type Watched struct {
	Pool    *pgxpool.Pool
	Schema  string
	Logger  *slog.Logger
	Metrics prometheus.Registerer
	// Consumers names those that the app has just started or, if Drained is set, has drained to their ends.
	Consumers []string
	Drained   bool
	// Stops names each consumer that stops with an error. It is closed when the app's work ends.
	Stops <-chan string
}

const deleteStop = `DELETE FROM onceward.notifications WHERE kind = 'stopped' AND cause = $1`

// watch starts the notifier, if there is one. stops has room for each consumer once, and end waits for its last look.
func (a *App) watch(ctx context.Context, consumers []string, drained bool) (stops chan<- string, end func()) {
	stopped, done := make(chan string, len(a.Consumers())), make(chan struct{})
	if a.cfg.Notify == nil {
		return stopped, func() {}
	}
	go func() {
		defer close(done)
		a.cfg.Notify.Watch(ctx, Watched{a.pool, a.cfg.Schema, a.cfg.Logger, a.cfg.Metrics, consumers, drained, stopped})
	}()
	return stopped, func() {
		close(stopped)
		<-done
	}
}

// tellAfterDrain gives the notifier one look. Only a drain that went well shows that its consumers are.
func (a *App) tellAfterDrain(ctx context.Context, well bool, stopped *sync.Map) {
	var drained []string
	if well {
		drained = a.Consumers()
	}
	stops, end := a.watch(ctx, drained, true)
	defer end()
	for _, name := range a.Consumers() {
		if _, atGap := stopped.Load(name); atGap {
			stops <- name
		}
	}
}

// endStop lets a repaired consumer's next stop be told. The program that repairs need not have the notifier.
// If this fails, the notifier sees to it once the consumer has run for a minute.
func (a *App) endStop(ctx context.Context, consumer string) {
	_ = pg.Durably(ctx, a.pool, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, pg.Schema(a.cfg.Schema).SQL(deleteStop), consumer)
		return err
	})
}
