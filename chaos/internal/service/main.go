// Command service is the program under test: onceward's command line, with two Go consumers beside
// those of its configuration file. It learns of the destination from its environment.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/cli"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/retry"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Options{Register: register}))
}

func register(_ context.Context, app *onceward.App, _ *pgxpool.Pool) error {
	registerInvoices(app)
	return registerBookings(app)
}

// consumer has the retries of those in the configuration file.
func consumer(name string) onceward.Consumer {
	return onceward.Consumer{Name: name, Topics: []string{name}, Retry: retry.Policy{
		Waits: []time.Duration{100 * time.Millisecond, 300 * time.Millisecond, time.Second}, Attempts: 8, Timeout: 2 * time.Second,
	}}
}

// finish notes how the work ended. For all but a success, it first fails once after writing.
func finish(ctx context.Context, tx pgx.Tx, ended inbox.Ended) error {
	_, err := tx.Exec(ctx, `INSERT INTO endings VALUES ($1, $2, $3, $4)`, ended.Consumer, ended.Key.RequestID, ended.Key.Revision, ended.Outcome)
	if err == nil && ended.Outcome != ledger.Succeeded && ended.Attempt == 1 {
		return errors.New("the first try fails")
	}
	return err
}
