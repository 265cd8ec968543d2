package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/onceward/onceward/chaos/internal/fault"
	"github.com/onceward/onceward/chaos/internal/rig"
	"github.com/onceward/onceward/chaos/internal/sabotage"
	"github.com/onceward/onceward/chaos/internal/trial"
)

// A sabotaged run has a few faults of the kinds that expose it, and is not expected to heal.
const (
	sabotageFaults   = 4
	sabotagePatience = 15 * time.Second

	patience       = 2 * time.Minute
	eventsPerFault = 400
	// sabotageShards is for a sabotage whose faults need some.
	sabotageShards = 4
)

type command struct {
	trials     []trial.Options
	json, keep bool
}

// parse has told stderr of any error that it returns.
func parse(args []string, stderr io.Writer) (c command, err error) {
	var (
		flags            = flag.NewFlagSet("chaos", flag.ContinueOnError)
		base             = trial.Options{Log: slog.New(slog.NewTextHandler(stderr, nil))}
		sabotages, names = map[string]sabotage.Sabotage{}, []string{}
		chosen           []string
	)
	for _, s := range sabotage.All {
		sabotages[s.Name], names = s, append(names, s.Name)
	}
	flags.SetOutput(stderr)
	flags.Uint64Var(&base.Seed, "seed", 1, "fixes the events, and the faults' kinds, victims and order")
	flags.Func("events", "commit at least this `many` events (default 400 for each fault)", positive(&base.Events))
	flags.Func("faults", "cause this `many` faults (default one of each kind)", positive(&base.Faults))
	flags.Func("kinds", "cause only the faults in this `list`: "+strings.Join(fault.Kinds(), ", "), someOf(fault.Kinds(), &base.Kinds))
	flags.Func("sabotage", "break onceward in each way in this `list`, and expect the checker to catch it after a clean control: all, "+strings.Join(names, ", "), someOf(names, &chosen))
	database := flags.String("database-url", "", "use the empty database at this `URL`, and leave out the faults that need its server: "+strings.Join(fault.OfServer, ", "))
	flags.Func("shards", "put the ledger in this `many` shards, and leave out order_by and the first release's relay and consumer", positive(&base.Shards))
	flags.DurationVar(&base.Patience, "patience", 0, "how `long` the system may make no progress (default 2m, and 15s with --sabotage)")
	flags.BoolVar(&c.json, "json", false, "print each run's result as a line of JSON")
	flags.BoolVar(&c.keep, "keep", false, "keep the logs and data of a run that succeeds too")
	if err := flags.Parse(args); err != nil {
		return c, err
	}
	switch {
	case flags.NArg() > 0:
		err = fmt.Errorf("chaos takes only flags, and not %q; see --help", flags.Arg(0))
	case base.Shards == 1:
		err = errors.New("--shards must be 2 or more")
	case base.Shards == 0 && slices.ContainsFunc(base.Kinds, needsShards):
		err = fmt.Errorf("the faults %s need --shards", strings.Join(fault.OfShards, ", "))
	case *database != "" && chosen != nil:
		err = errors.New("--sabotage makes several runs, and --database-url has room for one")
	case *database != "":
		err = useDatabase(&base, *database)
	}
	if err != nil {
		_, _ = fmt.Fprintln(stderr, err)
		return c, err
	}
	// The first release refuses a ledger in shards, and would take the faults that are meant for a sabotaged binary.
	base.WithRelease = base.Shards == 0 && chosen == nil
	for _, name := range chosen {
		c.addSabotaged(withDefaults(base, sabotages[name].Faults, faultsFor(sabotages[name]), sabotagePatience), sabotages[name])
	}
	if len(chosen) == 0 {
		c.trials = append(c.trials, withDefaults(base, kindsFor(base), 0, patience))
	}
	return c, nil
}

// faultsFor gives a sabotage only one restore or the like, since those take turns while the writers go on.
func faultsFor(s sabotage.Sabotage) int {
	if slices.ContainsFunc(s.Faults, needsServer) {
		return 1
	}
	return sabotageFaults
}

func needsServer(kind string) bool { return slices.Contains(fault.OfServer, kind) }

func needsShards(kind string) bool { return slices.Contains(fault.OfShards, kind) }

// kindsFor returns the faults that the run's ledger can have.
func kindsFor(o trial.Options) []string {
	return slices.DeleteFunc(fault.Kinds(), func(kind string) bool { return o.Shards == 0 && needsShards(kind) })
}

// useDatabase leaves out the faults that somebody else's server cannot be given.
func useDatabase(o *trial.Options, address string) (err error) {
	if o.Database, err = rig.ParseDatabaseURL(address); err != nil {
		return fmt.Errorf("--database-url: %w", err)
	}
	if i := slices.IndexFunc(o.Kinds, needsServer); i >= 0 {
		return fmt.Errorf("the fault %s needs a server of the run's own, so it cannot go with --database-url", o.Kinds[i])
	}
	if o.Kinds == nil {
		o.Kinds = slices.DeleteFunc(kindsFor(*o), needsServer)
		o.Log.Info("the server is somebody else's, so these faults are left out", "kinds", strings.Join(fault.OfServer, ","))
	}
	return nil
}

// addSabotaged puts a control before the run, unless its faults have had one: the same run with
// nothing taken out. Only if that is clean does a finding come from the sabotage, and not from haste.
func (c *command) addSabotaged(o trial.Options, s sabotage.Sabotage) {
	if !slices.ContainsFunc(c.trials, func(earlier trial.Options) bool { return slices.Equal(earlier.Kinds, o.Kinds) }) {
		c.trials = append(c.trials, o)
	}
	o.Sabotage = s
	c.trials = append(c.trials, o)
}

func withDefaults(o trial.Options, kinds []string, faults int, patience time.Duration) trial.Options {
	if o.Kinds == nil {
		o.Kinds = kinds
	}
	if slices.ContainsFunc(o.Kinds, needsShards) {
		o.Shards = cmp.Or(o.Shards, sabotageShards)
	}
	o.Faults = cmp.Or(o.Faults, faults, len(o.Kinds))
	o.Events = cmp.Or(o.Events, eventsPerFault*o.Faults)
	o.Patience = cmp.Or(o.Patience, patience)
	return o
}

func positive(into *int) func(string) error {
	return func(text string) (err error) {
		if *into, err = strconv.Atoi(text); err != nil || *into < 1 {
			return errors.New("it must be a whole number above 0")
		}
		return nil
	}
}

// someOf reads names with commas between them, or "all".
func someOf(known []string, into *[]string) func(string) error {
	return func(text string) error {
		if *into = strings.Split(text, ","); text == "all" {
			*into = known
		}
		for _, name := range *into {
			if !slices.Contains(known, name) {
				return fmt.Errorf("there is no %q", name)
			}
		}
		return nil
	}
}
