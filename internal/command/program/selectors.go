package program

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// overridable lists the flags that say how a command works, and not what it works on. A script may
// give one again to replace its own default. Any flag that is not listed counts as a selector.
var overridable = []string{
	"database-url", "producer-database-url", "brokers", "config", "schema", "driver", "log-level",
	"by", "note", "limit", "rate", "wait", "lock-timeout", "now", "seed",
	"format", "encoding", "delimiter", "header-line", "column",
	"listen", "token-file", "console-port", "dir",
}

// neverEmpty lists the selectors for which a script's unset variable would turn one request, or one consumer, into all of them.
var neverEmpty = []string{"consumer", "request-id", "reason", "consumer-version", "topic", "missing-for", "producer-database-url"}

// checkSelectors refuses a command line that names something which the command would then pass over.
// It reads args again, since a flag that holds one value keeps only its last.
func checkSelectors(cmd *cobra.Command, args []string) error {
	if cmd.DisableFlagParsing {
		return nil
	}
	flags := pflag.NewFlagSet(cmd.Name(), pflag.ContinueOnError)
	flags.AddFlagSet(cmd.Flags())
	given := map[string]string{}
	return flags.ParseAll(args, func(flag *pflag.Flag, value string) error {
		earlier, repeated := given[flag.Name]
		given[flag.Name] = value
		_, takesAll := flag.Value.(pflag.SliceValue)
		switch {
		case value == "" && slices.Contains(neverEmpty, flag.Name):
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", flag.Name)
		case !repeated, value == earlier, takesAll, flag.Value.Type() == "bool", slices.Contains(overridable, flag.Name):
			return nil
		}
		return fmt.Errorf("--%s takes one value here, and was given %q and %q; run the command once for each", flag.Name, earlier, value)
	})
}

// distinct returns a selector's values in their order, each once.
func distinct(values []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		repeated := seen[value]
		seen[value] = true
		return repeated
	})
}

// parseIDs names in its error whose ids they are, and the command that lists them.
func parseIDs(args []string, whose, lister string) (ids []int64, err error) {
	ids = make([]int64, len(args))
	for i, arg := range args {
		if ids[i], err = strconv.ParseInt(arg, 10, 64); err != nil {
			return nil, Usagef("%q is not %s id; `onceward %s` shows them", arg, whose, lister)
		}
	}
	return ids, nil
}
