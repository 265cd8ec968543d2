// Package ops is the onceward command line for a service that must stay small. It has the commands,
// flags, output and exit codes of [github.com/onceward/onceward/cli], less what is heavy to link:
//
//   - compare, config, console, consumer, demo, dev, emit, ledger import, migrate, notify, retry and trace. They call no
//     Go handler, so the onceward binary serves, though its config check cannot see your Go consumers.
//     A service can also migrate with migrations.Up.
//   - erase with a file of ids. It takes --request-id.
//   - The configuration's consumers, which run none of your code either, with its schema_registry and notify.
//     Go consumers can still use the packages handlers/..., schemaregistry and notify.
//   - The watermill driver. Pass --driver franz, if the configuration names the other.
//   - The HTTP server of --listen, unless you call [RunListening].
//   - The OTLP exporter. Spans go to the provider that your program gives otel.SetTracerProvider before [Run].
//
// Asking for one of these exits 2, with an error that says what to use. A long command logs its
// progress, and draws no bar.
package ops

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/otel"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/base/tracing"
	"github.com/onceward/onceward/internal/command/config"
	"github.com/onceward/onceward/internal/command/program"
	"github.com/onceward/onceward/recovery"
)

// Options is the same type as [github.com/onceward/onceward/cli.Options], which describes its fields.
type Options = program.Options

// light refuses what only package cli links.
type light struct{ *program.Program }

// Run runs one command, and returns its exit code. Ending ctx asks it to finish the work in hand.
func Run(ctx context.Context, args []string, options Options) int {
	return run(ctx, args, options, refuseListen)
}

// RunListening is [Run] with --listen. It links an HTTP server, which a service that has one already pays little for.
func RunListening(ctx context.Context, args []string, options Options) int {
	return run(ctx, args, options, program.Listen)
}

func run(ctx context.Context, args []string, options Options, listen program.Listener) int {
	p := light{program.New(options)}
	var absent []*cobra.Command
	for _, name := range []string{"migrate", "config", "console", "emit", "compare", "trace", "consumer", "notify", "retry", "demo", "dev"} {
		absent = append(absent, p.absent("", name))
	}
	return p.Run(ctx, args, program.Edition{
		Example: "  onceward status\n  onceward run", Trace: p.checkTracing, TerminalMeter: p.LogMeter, LoadConfig: config.LoadLight, Listen: listen, EraseFile: refuseFile,
		Commands:       absent,
		LedgerCommands: []*cobra.Command{p.absent("ledger ", "import")},
		Drivers:        map[string]program.Driver{"franz": program.Franz},
	})
}

// absent is a hidden command that says where the real one is, whatever its arguments.
func (p light) absent(group, name string) *cobra.Command {
	refusal := fmt.Sprintf("this program has only the operating commands; run `onceward %s%s`, or mount cli.Run", group, name)
	return &cobra.Command{
		Use: name, Short: refusal, Hidden: true, DisableFlagParsing: true, Args: cobra.ArbitraryArgs,
		RunE: p.Action(func(context.Context, []string) error { return program.Usagef("%s", refusal) }),
	}
}

func refuseListen(context.Context, *program.Program, string, *onceward.App) error {
	return program.Usagef("this program has no HTTP server for --listen or ONCEWARD_LISTEN; call ops.RunListening in place of ops.Run")
}

func refuseFile(context.Context, string, program.IDFile, recovery.Erasure) error {
	return program.Usagef("this program reads no file of ids; give --request-id, or run `onceward erase FILE`, or mount cli.Run")
}

// checkTracing refuses to drop the spans that the environment asks for.
func (p light) checkTracing(ctx context.Context) error {
	// Only a real provider gives a new trace an id. The span is never ended, so it is never exported.
	_, probe := otel.Tracer("github.com/onceward/onceward").Start(context.Background(), "probe")
	if probe.SpanContext().IsValid() || !tracing.ExportWanted(ctx, os.Getenv, p.Log) {
		return nil
	}
	return program.Usagef("the OTEL_ variables ask for spans over OTLP, and this program has no exporter; " +
		"set OTEL_TRACES_EXPORTER=none, call otel.SetTracerProvider before ops.Run, or mount cli.Run")
}
