// Package program holds the operating commands, and what every command shares. The packages cli and
// cli/ops each run it with an [Edition] of their own.
package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/command/config"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/transport/kafka"
)

const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
	exitPerson = 3
)

// Options works at its zero value.
type Options struct {
	// Stdin, Stdout and Stderr default to the process's own.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Name is what a user types to get here, such as "billing" or "billing ops". The default is "onceward".
	Name string
	// Register adds your Go consumers to the app, beside any in the configuration file. It is called
	// by the commands that may use handlers or lookups. The pool closes when the command ends.
	Register func(ctx context.Context, app *onceward.App, pool *pgxpool.Pool) error
}

// New returns a program that can run one command.
func New(options Options) *Program {
	return &Program{
		Stdin:  cmp.Or[io.Reader](options.Stdin, os.Stdin),
		Stdout: cmp.Or[io.Writer](options.Stdout, os.Stdout),
		Stderr: cmp.Or[io.Writer](options.Stderr, os.Stderr),
		name:   cmp.Or(strings.TrimSpace(options.Name), "onceward"), register: options.Register,
	}
}

// Run runs one command, and returns its exit code. Ending ctx asks it to finish the work in hand.
func (p *Program) Run(ctx context.Context, args []string, edition Edition) int {
	p.edition = edition
	defer p.close()
	root := p.root()
	root.SetArgs(append([]string{}, args...))
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error { return checkSelectors(cmd, args) }
	root.SetOut(p.Stdout)
	root.SetErr(p.Stderr)
	p.finishHelp(root)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	code, message := exitFailed, pg.Advise(err).Error()
	_, misuse := errors.AsType[UsageError](err)
	_, unresolved := errors.AsType[needsPerson](err)
	switch {
	case !p.started:
		code, message = exitUsage, fmt.Sprintf("%s (see `%s --help`)", message, cmd.CommandPath())
	case misuse, errors.Is(err, recovery.ErrNotAllowed), errors.Is(err, inbox.ErrShortHorizon):
		code = exitUsage
	case unresolved, errors.Is(err, ledger.ErrPaused):
		code = exitPerson
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		message = "interrupted before it was done"
	}
	_, _ = fmt.Fprintln(p.Stderr, p.name+":", text.Printable(strings.Join(strings.Fields(message), " ")))
	return code
}

// UsageError is the user's to mend: a flag, a setting or an input file.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }
func (e UsageError) Unwrap() error { return e.Err }

// Usagef returns a [UsageError].
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// needsPerson means that the command did its job, and found something that it cannot settle.
type needsPerson struct{ error }

// Program is the state of one run.
type Program struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	name           string
	register       func(context.Context, *onceward.App, *pgxpool.Pool) error
	edition        Edition

	Flags globalFlags
	// started means that the command line was understood.
	started  bool
	Log      *slog.Logger
	cleanups []func()
}

type globalFlags struct {
	databaseURL, brokers, config, schema, Driver, logLevel string
	JSON, csv                                              bool
}

func (p *Program) root() *cobra.Command {
	root := group(strings.Fields(p.name)[0], "Give each business event exactly one effect, however often Kafka delivers it",
		p.deliveriesCommand(),
		p.serviceCommand("relay", "Publish the outbox to Kafka", duties{relay: true}),
		p.serviceCommand("consume", "Run the configured consumers, and retry their parked entries", duties{consume: true}),
		p.serviceCommand("run", "Relay and consume, in one process", duties{relay: true, consume: true}),
		group("ledger", "Inspect or redo what a consumer has done, and cancel or signal what it has yet to do",
			append(p.edition.LedgerCommands, p.ledgerListCommand(), p.ledgerShowCommand(), p.ledgerCancelCommand(), p.ledgerSignalCommand(), p.ledgerRedoCommand())...),
		group("review", "See and decide what waits for a person",
			append(p.decideCommands(), p.reviewAcceptCommand(), p.reviewListCommand(), p.reviewShowCommand(), p.reviewSummaryCommand(), p.reviewTakeCommand())...),
		group("outbox", "See and settle events that the broker refused or that wait for their time, and send published ones again",
			p.outboxListCommand(), p.outboxCancelCommand(), p.outboxRetryCommand(), p.outboxDiscardCommand(), p.outboxRepublishCommand()),
		group("job", "Retire a job of verify or compare", p.jobRetireCommand()),
		p.reconcileCommand(), p.restoredCommand(), p.pauseCommand(), p.resumeCommand(),
		p.replayCommand(), p.verifyCommand(), p.statusCommand(), p.pruneCommand(), p.eraseCommand(), p.versionCommand())
	root.AddCommand(p.edition.Commands...)
	root.Example = p.edition.Example
	root.SilenceErrors, root.SilenceUsage = true, true

	flags := root.PersistentFlags()
	flags.StringVar(&p.Flags.databaseURL, "database-url", "", "PostgreSQL `URL` (ONCEWARD_DATABASE_URL, else DATABASE_URL)")
	flags.StringVar(&p.Flags.brokers, "brokers", "", "Kafka brokers, as `host:port,…` (ONCEWARD_BROKERS)")
	flags.StringVar(&p.Flags.config, "config", "", "configuration `file` (ONCEWARD_CONFIG, else onceward.yaml)")
	flags.StringVar(&p.Flags.schema, "schema", "", "PostgreSQL schema `name` (ONCEWARD_SCHEMA, else onceward)")
	flags.StringVar(&p.Flags.Driver, "driver", "", "Kafka driver `name`: "+strings.Join(p.drivers(), " or ")+" (ONCEWARD_DRIVER, else franz)")
	flags.StringVar(&p.Flags.logLevel, "log-level", "info", "least `level` to log: debug, info, warn or error")
	flags.BoolVar(&p.Flags.JSON, "json", false, "print one JSON object a line")
	return root
}

// CommandsForAnyProgram returns those that need none of a service's handlers, and that a light edition can therefore do without.
func (p *Program) CommandsForAnyProgram() []*cobra.Command {
	return []*cobra.Command{
		p.traceCommand(), p.retryCommand(), group("consumer", "Retire a consumer", p.consumerRemoveCommand()),
		group("notify", "Try the webhook that tells a person what waits", p.notifyTestCommand()),
	}
}

// group makes a command that only holds others. cobra would answer an unknown one with help and exit code 0.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Args: cobra.ArbitraryArgs, SuggestionsMinimumDistance: 2,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
				return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
			}
			return fmt.Errorf("unknown command %q", args[0])
		},
	}
	cmd.AddCommand(commands...)
	return cmd
}

// Group is a command that only holds others, for an edition's own.
func Group(name, short string, commands ...*cobra.Command) *cobra.Command {
	return group(name, short, commands...)
}

// Action makes run a command's body, once cobra has accepted its flags and arguments.
func (p *Program) Action(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		var level slog.Level
		if err := level.UnmarshalText([]byte(p.Flags.logLevel)); err != nil {
			return errors.New("--log-level must be debug, info, warn or error")
		}
		if p.Flags.JSON && p.Flags.csv {
			return errors.New("give --json or --csv, not both")
		}
		options := &slog.HandlerOptions{Level: level}
		p.Log = slog.New(slog.NewTextHandler(p.Stderr, options))
		if p.Flags.JSON {
			p.Log = slog.New(slog.NewJSONHandler(p.Stderr, options))
		}
		p.started = true
		ctx, cancel := context.WithCancel(cmd.Context())
		defer cancel()
		return run(ctx, args)
	}
}

// Defer has cleanup run when the command ends, before those that were deferred earlier.
func (p *Program) Defer(cleanup func()) { p.cleanups = append(p.cleanups, cleanup) }

func (p *Program) close() {
	for i := len(p.cleanups) - 1; i >= 0; i-- {
		p.cleanups[i]()
	}
}

// Edition holds the parts that can be heavy to link. The caller supplies them, so that this package imports none.
type Edition struct {
	// Version, unless it is empty, takes the place of the one in the build information.
	Version string
	// Example ends the program's help.
	Example string
	// Commands join the operating commands, and LedgerCommands those under ledger.
	Commands, LedgerCommands []*cobra.Command
	// LoadConfig reads the file. If that can have consumers, Register and CheckAgainst are their methods.
	LoadConfig   func(path string) (config.File, error)
	Register     func(config.Consumer, *onceward.App, string) error
	CheckAgainst func(config.Consumer, context.Context, *pgxpool.Pool, *slog.Logger) error
	// EraseFile erases the requests that a file lists.
	EraseFile func(ctx context.Context, by string, file IDFile, e recovery.Erasure) error
	// Drivers holds the values of --driver that the edition serves.
	Drivers map[string]Driver
	// Listen serves an app's health and metrics.
	Listen Listener
	// Trace runs before a command relays or consumes.
	Trace func(context.Context) error
	// TerminalMeter shows progress to a person.
	TerminalMeter func(ctx context.Context, what string) Meter
}

// Listener carries out --listen.
type Listener func(ctx context.Context, p *Program, address string, app *onceward.App) error

// Driver makes a connection to the brokers.
type Driver func(kafka.Config) Transport

// Franz is the default driver.
func Franz(cfg kafka.Config) Transport { return kafka.New(cfg) }

func (p *Program) drivers() []string { return slices.Sorted(maps.Keys(p.edition.Drivers)) }

// Transport is closed when the command ends.
type Transport interface {
	onceward.Transport
	io.Closer
}
