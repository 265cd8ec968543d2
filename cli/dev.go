package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/console"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/command/config"
	"github.com/onceward/onceward/internal/command/program"
	"github.com/onceward/onceward/internal/rig/stack"
	"github.com/onceward/onceward/migrations"
)

// sandbox is private servers, and the connections to them.
type sandbox struct {
	*stack.Stack
	settings  config.File
	pool      *pgxpool.Pool
	transport onceward.Transport
}

// startSandbox ignores the user's database and brokers, so that these commands can never touch them.
func (p full) startSandbox(ctx context.Context, dir, driver string) (s sandbox, err error) {
	say := func(line string) { _, _ = fmt.Fprintln(p.Stderr, line) }
	say("Starting a private PostgreSQL and a Kafka-protocol broker…")
	if s.Stack, err = stack.Start(ctx, dir, say); err != nil {
		return s, err
	}
	p.Defer(s.Stop)
	s.settings = config.File{DatabaseURL: s.Postgres.URL(), Kafka: config.Kafka{Brokers: s.Broker.ListenAddrs(), Driver: driver}}
	if s.transport, err = p.Transport(s.settings.Kafka); err == nil {
		s.pool, err = p.Connect(ctx, s.settings)
	}
	return s, err
}

func consolePortFlag(cmd *cobra.Command, port *uint16) {
	cmd.Flags().Uint16Var(port, "console-port", consolePort, "the console's `port` on loopback; if it is busy, a free one is taken")
}

func (p full) devCommand() *cobra.Command {
	var (
		dir  string
		port uint16
	)
	cmd := &cobra.Command{
		Use:   "dev",
		Short: "Keep a private PostgreSQL and broker running, and print the settings to reach them",
		Long: `Keep a private PostgreSQL and a Kafka-protocol broker running, and print the settings to reach them.

The schema is migrated, and the console is served. The data stays in a folder, and is there on the
next run. Stop with Ctrl-C.`,
		Example: "  onceward dev\n  onceward dev --dir /var/tmp/onceward --json",
		RunE: p.Action(func(ctx context.Context, _ []string) error {
			if dir == "" {
				return program.Usagef("--dir is empty")
			}
			return loop.UnlessStopped(ctx, p.dev(ctx, dir, port))
		}),
	}
	cmd.Flags().StringVar(&dir, "dir", ".onceward", "the `folder` for the data")
	consolePortFlag(cmd, &port)
	return cmd
}

func (p full) dev(ctx context.Context, dir string, port uint16) error {
	settings, err := p.Settings()
	if err != nil {
		return err
	}
	s, err := p.startSandbox(ctx, dir, "")
	if err != nil {
		return err
	}
	if _, err := migrations.Up(ctx, s.pool, migrations.Config{Schema: settings.Schema, Shards: settings.Shards}); err != nil {
		return err
	}
	return p.stayUp(ctx, s, onceward.New(s.pool, s.transport, onceward.Config{Schema: settings.Schema, Logger: p.Log}), port)
}

// stayUp serves the console, prints the way to the servers, and waits for the end.
func (p full) stayUp(ctx context.Context, s sandbox, app *onceward.App, port uint16) error {
	handler, err := p.consoleHandler(app, console.Config{Token: tokenFromEnvironment()})
	if err != nil {
		return err
	}
	address := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(port)}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		address.Port = 0
		if listener, err = net.ListenTCP("tcp", address); err != nil {
			return err
		}
	}
	url, failed := p.serveConsole(ctx, listener, handler)

	database, brokers := s.settings.DatabaseURL, strings.Join(s.settings.Kafka.Brokers, ",")
	err = program.PrintResult(p.Program, struct {
		DatabaseURL string `json:"database_url"`
		Brokers     string `json:"brokers"`
		ConsoleURL  string `json:"console_url"`
	}{database, brokers, url}, fmt.Sprintf("export ONCEWARD_DATABASE_URL='%s'\nexport ONCEWARD_BROKERS='%s'", database, brokers))
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(p.Stderr, "The console is at %s\nReady. Use these settings in another shell; Ctrl-C stops the servers.\n", url)
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return err
	case <-s.Postgres.Exited():
		return errors.New("PostgreSQL stopped by itself")
	}
}
