package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/command/check"
	"github.com/onceward/onceward/internal/command/configschema"
	"github.com/onceward/onceward/internal/command/program"
)

func (p full) configCommand(options Options) *cobra.Command {
	checking := check.Options{OpenRegistry: newRegistry, OpenNotifier: newNotifier}
	if options.Register != nil {
		checking.Register = func(ctx context.Context, app *onceward.App, pool *pgxpool.Pool) error {
			s, _ := p.Settings() // The check reports what is wrong with the file.
			return p.RegisterOwn(ctx, app, pool, s.Retention)
		}
	}
	checkCommand := &cobra.Command{
		Use:   "check",
		Short: "Find the settings, statements, grants and topics that would fail later",
		Long: `Find the settings, SQL statements, tables, grants and topics that would fail later, each with its line and its mend.

Run it with the database role and the Kafka credentials of "onceward run". It writes nothing, makes no topic,
joins no group and calls no webhook, and it lists what it could not check. It exits 2 if something cannot
work, and else 1 if a server did not answer.`,
		Example: "  onceward config check\n  onceward config check --offline --config deploy/onceward.yaml",
		RunE: p.Action(func(ctx context.Context, _ []string) error {
			report, err := check.Run(ctx, p.Program, checking)
			if err != nil {
				return err
			}
			return p.printReport(report)
		}),
	}
	checkCommand.Flags().BoolVar(&checking.Offline, "offline", false, "read only the settings and the files that they name, and ask no server")
	return program.Group("config", "Check the configuration, or print its JSON Schema", checkCommand, &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of the configuration file, for an editor",
		Example: "  onceward config schema > onceward.schema.json",
		RunE:    p.Action(func(context.Context, []string) error { return configschema.Write(p.Stdout) }),
	})
}

func (p full) printReport(r check.Report) error {
	for _, f := range r.Findings {
		if err := p.printFinding(r.File, f); err != nil {
			return err
		}
	}
	totals := struct {
		Errors     int `json:"errors"`
		Failed     int `json:"failed"`
		Warnings   int `json:"warnings"`
		NotChecked int `json:"not_checked"`
	}{r.Count(check.Error), r.Count(check.Failed), r.Count(check.Warning), r.Count(check.NotChecked)}
	sentence := fmt.Sprintf("Found %s and %s in what was checked; %s not checked.", text.Plural(totals.Errors, "error", "errors"),
		text.Plural(totals.Warnings, "warning", "warnings"), text.Plural(totals.NotChecked+totals.Failed, "thing was", "things were"))
	switch err := program.PrintResult(p.Program, totals, sentence); {
	case err != nil:
		return err
	case totals.Errors > 0:
		return program.Usagef("the configuration cannot work: %s", r.Findings[0].Problem)
	case totals.Failed > 0:
		return errors.New("the check is not complete: " + r.Findings[0].Problem)
	}
	return nil
}

// printFinding begins as a compiler does, so that an editor can go to the line.
func (p full) printFinding(file string, f check.Finding) error {
	view := struct {
		Level    check.Level `json:"level"`
		Kind     check.Kind  `json:"kind"`
		Consumer *string     `json:"consumer"`
		File     *string     `json:"file"`
		Line     *int        `json:"line"`
		Problem  string      `json:"problem"`
		Mend     string      `json:"mend"`
	}{Level: f.Level, Kind: f.Kind, Problem: strings.Join(strings.Fields(f.Problem), " "), Mend: p.ownName(f.Mend)}
	heading := strings.ReplaceAll(string(f.Level), "_", " ") + ": "
	if f.Line > 0 {
		view.File, view.Line = &file, &f.Line
		heading = fmt.Sprintf("%s:%d: %s", file, f.Line, heading)
	}
	if f.Consumer != "" {
		view.Consumer = &f.Consumer
		if !strings.HasPrefix(view.Problem, "consumer "+f.Consumer) {
			heading += "consumer " + f.Consumer + ": "
		}
	}
	return program.PrintResult(p.Program, view, text.Printable(heading+view.Problem)+"\n    mend: "+text.Printable(view.Mend))
}

// ownName names this program in a mend, since the stock binary lacks its handlers.
func (p full) ownName(mend string) string {
	return strings.ReplaceAll(mend, "`onceward ", "`"+p.OwnCommand("onceward "))
}
