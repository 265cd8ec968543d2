package program

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/ledger"
)

func (p *Program) serviceCommand(name, short string, d duties) *cobra.Command {
	var listen string
	cmd := &cobra.Command{
		Use:     name,
		Short:   short,
		Long:    short + ".\n\nOn SIGTERM or SIGINT it finishes the work in hand and exits. A second signal ends it at once, which is safe.",
		Example: fmt.Sprintf("  onceward %s\n  onceward %[1]s --drain --json", name),
		RunE: p.Action(func(ctx context.Context, _ []string) error {
			if err := p.edition.Trace(ctx); err != nil {
				return err
			}
			if d.drain {
				return p.drain(ctx, d)
			}
			app, err := p.app(ctx, d)
			if err != nil {
				return loop.UnlessStopped(ctx, err)
			}
			if address := cmp.Or(listen, os.Getenv("ONCEWARD_LISTEN")); address != "" {
				if err := p.edition.Listen(ctx, p, address, app); err != nil {
					return err
				}
			}
			p.Log.InfoContext(ctx, "started", "command", name)
			defer context.AfterFunc(ctx, func() { p.Log.InfoContext(ctx, "stopping, once the work in hand is done") })()
			return app.Run(ctx)
		}),
	}
	cmd.Flags().BoolVar(&d.drain, "drain", false, "exit once all that is due now is done")
	cmd.Flags().StringVar(&listen, "listen", "", "serve /healthz, /readyz and /metrics on this `address`, such as :9464 (ONCEWARD_LISTEN)")
	cmd.MarkFlagsMutuallyExclusive("drain", "listen")
	if d.consume {
		cmd.Flags().StringSliceVar(&d.only, "consumer", nil, "run only the consumer with this `name`; may be repeated")
	}
	return cmd
}

func (p *Program) drain(ctx context.Context, d duties) error {
	app, err := p.app(ctx, d)
	if err != nil {
		return err
	}
	done, err := app.Drain(ctx)
	if err != nil {
		return err
	}
	var sentences []string
	if d.relay {
		sentences = append(sentences, "Published "+plural(done.Published, "event", "events")+".")
	}
	if d.consume {
		sentences = append(sentences, describeCounts("Consumed", done.Counts, "No records were waiting."))
	}
	if done.Resumed > 0 {
		sentences = append(sentences, "Made "+plural(done.Resumed, "attempt", "attempts")+" at waiting entries.")
	}
	if done.Unfinished > 0 {
		sentences = append(sentences, "Left "+plural(done.Unfinished, "entry", "entries")+" unfinished; see `onceward status`.")
	}
	return PrintResult(p, struct {
		Published  int                        `json:"published"`
		Counts     map[ledger.Disposition]int `json:"counts"`
		Resumed    int                        `json:"resumed"`
		Unfinished int                        `json:"unfinished"`
	}{done.Published, done.Counts, done.Resumed, done.Unfinished}, strings.Join(sentences, " "))
}

func describeCounts(verb string, counts map[ledger.Disposition]int, none string) string {
	var parts []string
	for _, disposition := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[disposition], disposition))
	}
	if sum(counts) == 0 {
		return none
	}
	return verb + " " + plural(sum(counts), "record", "records") + ": " + strings.Join(parts, ", ") + "."
}

// Listen serves the app's probes and metrics on address, until the command ends.
func Listen(ctx context.Context, p *Program, address string, app *onceward.App) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	server := &http.Server{Handler: app.Monitor(), ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
	go func() { _ = server.Serve(listener) }()
	p.Defer(func() { _ = server.Close() })
	p.Log.InfoContext(ctx, "serving /healthz, /readyz and /metrics", "address", listener.Addr())
	return nil
}
