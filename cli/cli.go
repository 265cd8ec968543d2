// Package cli is the onceward command line. Call [Run] from your own main, with Options.Register,
// and run, replay, verify, reconcile and the rest use your Go handlers and lookups.
// Package [github.com/onceward/onceward/cli/ops] has the operating commands alone, and links far less.
//
// Results go to standard output, and logs to standard error. The exit code is 0 for done, 1 for
// failed, 2 for bad usage or input, and 3 for done with something that needs a person.
package cli

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/sdk/trace"

	"github.com/onceward/onceward/internal/base/tracing"
	"github.com/onceward/onceward/internal/command/config"
	"github.com/onceward/onceward/internal/command/program"
	"github.com/onceward/onceward/transport/watermill"
)

// version is set by -ldflags "-X github.com/onceward/onceward/cli.version=v1.2.3".
var version string

// Options works at its zero value. It has these fields:
//
//   - Stdin, Stdout and Stderr default to the process's own.
//   - Name is what a user types to get here, such as "billing" or "billing ops". The default is "onceward".
//   - Register adds your Go consumers to the app, beside any in the configuration file. It is called
//     by the commands that may use handlers or lookups. The pool closes when the command ends.
type Options = program.Options

// full adds to the operating commands those that are heavy to link.
type full struct{ *program.Program }

// Run runs one command, and returns its exit code. Ending ctx asks it to finish the work in hand.
func Run(ctx context.Context, args []string, options Options) int {
	p := full{program.New(options)}
	return p.Run(ctx, args, program.Edition{
		Version: version, Trace: p.exportTraces, TerminalMeter: p.barMeter, LoadConfig: loadConfig, Listen: program.Listen, EraseFile: p.eraseFile,
		Register: config.Consumer.Register, CheckAgainst: config.Consumer.CheckAgainst,
		Example:        "  onceward demo\n  onceward migrate && onceward emit --topic requests events.jsonl && onceward run --drain",
		Commands:       append(p.CommandsForAnyProgram(), p.migrateCommand(), p.demoCommand(), p.devCommand(), p.emitCommand(), p.compareCommand(), p.consoleCommand(), p.configCommand(options)),
		LedgerCommands: []*cobra.Command{p.ledgerImportCommand()},
		Drivers:        map[string]program.Driver{"franz": program.Franz, "watermill": newWatermill},
	})
}

func newWatermill(cfg watermill.Config) program.Transport { return watermill.New(cfg) }

// exportTraces sends spans over OTLP/HTTP, only if the environment asks for that.
func (p full) exportTraces(ctx context.Context) error {
	if !tracing.ExportWanted(ctx, os.Getenv, p.Log) {
		return nil
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return program.UsageError{Err: err}
	}
	service, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "onceward")), resource.WithFromEnv())
	if err != nil {
		return program.UsageError{Err: err}
	}
	provider := trace.NewTracerProvider(trace.WithBatcher(exporter), trace.WithResource(service))
	otel.SetTracerProvider(provider)
	p.Defer(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		_ = provider.Shutdown(ctx)
	})
	return nil
}
