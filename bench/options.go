package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
)

const quickScale = 0.02

const usage = `Measures Onceward beside its peers, on its own PostgreSQL (fsync on) and Apache Kafka. It needs Linux,
Java 17, Maven, pgbench, 8 GB of memory, and 30 GB under TMPDIR, which must be a real disk. A missed target
is reported; an event that was lost or done twice makes the exit code 1.

  go run -C bench . --quick
  go run -C bench . --json >results.json
  go run -C bench . --from "$PWD/results.json" --markdown --svg "$PWD/chart.svg"
  go run -C bench . --sweep --only river,river-wide
  go run -C bench . --only inbox-set --cpuprofile cpu.prof
  go tool pprof -tagfocus 'timed=^inbox-set$' bench/cpu.prof

`

type options struct {
	only                  []string
	rounds                int
	scale                 float64
	quick, json, markdown bool
	statements, sweep     bool
	from, svg, cpuProfile string
}

func parseOptions(args []string, help io.Writer) (o options, err error) {
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.Func("only", "run only these `ROWS`, separated by commas", func(list string) error {
		o.only = append(o.only, strings.Split(list, ",")...)
		return nil
	})
	flags.IntVar(&o.rounds, "rounds", 3, "measure each side `N` times")
	flags.Float64Var(&o.scale, "scale", 1, "multiply every size by this `factor`")
	flags.BoolVar(&o.quick, "quick", false, fmt.Sprintf("one round at scale %v, without Debezium or the rows at 2 ms", quickScale))
	flags.BoolVar(&o.sweep, "sweep", false, "measure the peers alone, with several settings each; --only then names sweeps")
	flags.BoolVar(&o.json, "json", false, "print the results as JSON")
	flags.BoolVar(&o.markdown, "markdown", false, "print the results as Markdown")
	flags.StringVar(&o.svg, "svg", "", "also write a chart of the ratios to `FILE`")
	flags.StringVar(&o.from, "from", "", "measure nothing, and show the JSON results in `FILE`")
	flags.StringVar(&o.cpuProfile, "cpuprofile", "", "write a CPU profile to `FILE`; timed work has the tag timed=SIDE")
	flags.BoolVar(&o.statements, "statements", false, "log where PostgreSQL spent each trial's time, which slows it a little")
	flags.SetOutput(io.Discard)
	if err := flags.Parse(args); err != nil {
		if errors.Is(err, flag.ErrHelp) {
			printHelp(flags, help)
		}
		return o, err
	}
	if o.quick {
		// Parsing again lets --rounds and --scale win.
		o.only, o.rounds, o.scale = nil, 1, quickScale
		_ = flags.Parse(args)
	}
	switch {
	case flags.NArg() > 0:
		return o, fmt.Errorf("%q is not a flag; to choose rows, use --only", flags.Arg(0))
	case o.rounds < 1 || !(o.scale > 0 && o.scale <= 100):
		return o, errors.New("--rounds must be at least 1, and --scale above 0 and at most 100")
	case o.json && o.markdown:
		return o, errors.New("choose one of --json and --markdown")
	case o.from != "" && len(o.only) > 0:
		return o, errors.New("--only chooses what to measure, and --from measures nothing")
	}
	for _, name := range o.only {
		if !slices.ContainsFunc(slices.Concat(o.groups()...), func(r row) bool { return r.name == name }) {
			return o, fmt.Errorf("no row is named %q; --help lists them", name)
		}
	}
	return o, nil
}

func printHelp(flags *flag.FlagSet, out io.Writer) {
	_, _ = fmt.Fprint(out, usage)
	flags.SetOutput(out)
	flags.PrintDefaults()
	_, _ = fmt.Fprintln(out, "\nRows:")
	for _, r := range slices.Concat(groups...) {
		_, _ = fmt.Fprintf(out, "  %-22s %s\n", r.name, strings.TrimSuffix(r.measure+", beside "+r.label, ", beside "))
	}
	_, _ = fmt.Fprintln(out, "\nSweeps:")
	for _, rows := range sweeps {
		_, _ = fmt.Fprintf(out, "  %-22s in use: %s\n", rows[0].name, rows[0].measure)
	}
}

func (o options) groups() [][]row {
	if o.sweep {
		return sweeps
	}
	return groups
}

func (o options) wants(r row) bool {
	if len(o.only) > 0 {
		return slices.Contains(o.only, r.name)
	}
	return !o.quick || !strings.Contains(r.name, "debezium") && !strings.HasSuffix(r.name, "-2ms")
}

func (o options) caveats() (caveats []string) {
	if o.scale != 1 {
		caveats = append(caveats, fmt.Sprintf("Not a full run: every size, including those that the rows name, was multiplied by %v.", o.scale))
	}
	if o.quick && len(o.only) == 0 {
		caveats = append(caveats, "A quick run leaves out Debezium, the rows at 2 ms and most warming up. Its figures are rough.")
	}
	return caveats
}
