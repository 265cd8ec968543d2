package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/console"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/command/program"
)

const (
	consolePort     = 7480
	consoleTokenVar = "ONCEWARD_CONSOLE_TOKEN"
)

func (p full) consoleCommand() *cobra.Command {
	var (
		cfg               console.Config
		listen, tokenFile string
	)
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Serve the web console: the overview, decisions and mends, and each request's trace",
		Long: `Serve the web console: the overview, decisions and mends, and each request's trace.

It needs only the database. With brokers it shows lag too. Without a token it answers only this
machine. Any other address needs one, from ` + consoleTokenVar + ` or --token-file, and
a proxy with TLS in front. A new token in the file ends every sign-in, and so does a restart.
Several replicas need session affinity. Stop with Ctrl-C.`,
		Example: `  onceward console
  onceward console --read-only
  onceward console --listen :7480 --token-file /run/secrets/console-token`,
		RunE: p.Action(func(ctx context.Context, _ []string) (err error) {
			if cfg.Token, err = consoleToken(tokenFile); err != nil {
				return err
			}
			// A pipe can be read only once, and cannot be replaced.
			if file, err := os.Stat(tokenFile); err == nil && file.Mode().IsRegular() {
				cfg.Token, cfg.CurrentToken = "", func() (string, error) { return consoleToken(tokenFile) }
			}
			return loop.UnlessStopped(ctx, p.console(ctx, listen, cfg))
		}),
	}
	cmd.Flags().StringVar(&listen, "listen", fmt.Sprint("127.0.0.1:", consolePort), "the `address` to serve on")
	cmd.Flags().StringVar(&tokenFile, "token-file", "", "the `file` that holds the token (else "+consoleTokenVar+" holds it)")
	cmd.Flags().BoolVar(&cfg.ReadOnly, "read-only", false, "refuse every change")
	program.ByFlag(cmd, &cfg.Operator)
	return cmd
}

func tokenFromEnvironment() string { return strings.TrimSpace(os.Getenv(consoleTokenVar)) }

// consoleToken has no flag of its own, which every user of the machine could read.
func consoleToken(file string) (string, error) {
	if file == "" {
		return tokenFromEnvironment(), nil
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return "", program.Usagef("--token-file: %w", err)
	}
	token := strings.TrimSpace(string(content))
	if token == "" {
		return "", program.Usagef("--token-file: %s is empty", file)
	}
	return token, nil
}

func (p full) console(ctx context.Context, listen string, cfg console.Config) error {
	address, err := net.ResolveTCPAddr("tcp", listen)
	if err != nil {
		return program.Usagef("--listen: %w", err)
	}
	if !address.IP.IsLoopback() && cfg.Token == "" && cfg.CurrentToken == nil {
		return program.Usagef("other machines could reach %q, so the console needs a token: set %s, or pass --token-file", listen, consoleTokenVar)
	}
	app, err := p.Desk(ctx)
	if err != nil {
		return err
	}
	handler, err := p.consoleHandler(app, cfg)
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	if !address.IP.IsLoopback() {
		p.Log.WarnContext(ctx, "the console speaks plain HTTP, so keep a proxy with TLS in front of it")
	}
	url, failed := p.serveConsole(ctx, listener, handler)
	err = program.PrintResult(p.Program, struct {
		URL      string `json:"console_url"`
		ReadOnly bool   `json:"read_only"`
	}{url, cfg.ReadOnly}, "The console is at "+url)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return err
	}
}

func (p full) consoleHandler(app *onceward.App, cfg console.Config) (http.Handler, error) {
	cfg.Operator, cfg.Logger = program.OperatorName(cfg.Operator), p.Log
	handler, err := console.New(app, cfg)
	if err != nil {
		return nil, program.UsageError{Err: err}
	}
	return handler, nil
}

// serveConsole answers until the command ends, and then lets a decision that is under way finish.
func (p full) serveConsole(ctx context.Context, listener net.Listener, handler http.Handler) (url string, failed <-chan error) {
	server := &http.Server{
		Handler: handler, ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: time.Minute,
		ErrorLog: slog.NewLogLogger(p.Log.Handler(), slog.LevelWarn),
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	p.Defer(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		_ = server.Shutdown(ctx)
		_ = server.Close()
	})
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, port) + "/", ended
}
