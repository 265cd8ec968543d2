package program

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/command/advice"
	"github.com/onceward/onceward/internal/command/config"
)

// printUsage differs from cobra's own, which puts the examples before the flags, where they scroll out of sight.
// It uses no template, since running one makes the linker keep every exported method in the program.
func printUsage(cmd *cobra.Command) error {
	usage := "Usage:\n  " + cmd.UseLine()
	if cmd.HasAvailableSubCommands() {
		usage = "Usage:\n  " + cmd.CommandPath() + " COMMAND\n\nCommands:"
	}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			usage += fmt.Sprintf("\n  %-*s %s", sub.NamePadding(), sub.Name(), sub.Short)
		}
	}
	for _, part := range [][2]string{{"Flags", cmd.LocalFlags().FlagUsages()}, {"Global flags", cmd.InheritedFlags().FlagUsages()}, {"Examples", cmd.Example}} {
		if part[1] != "" {
			usage += "\n\n" + part[0] + ":\n" + strings.TrimRight(part[1], " \n")
		}
	}
	_, err := fmt.Fprintln(cmd.OutOrStderr(), usage)
	return err
}

var ownName = regexp.MustCompile(`(^|\s)onceward `)

// finishHelp gives every command examples under the program's own name, and its completions.
// A command that does not say which arguments it takes is made to take none.
func (p *Program) finishHelp(root *cobra.Command) {
	root.SetUsageFunc(printUsage)
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: p.name}
	root.InitDefaultCompletionCmd()
	_ = root.RegisterFlagCompletionFunc("driver", cobra.FixedCompletions(p.drivers(), cobra.ShellCompDirectiveNoFileComp))
	_ = root.RegisterFlagCompletionFunc("log-level", cobra.FixedCompletions([]string{"debug", "info", "warn", "error"}, cobra.ShellCompDirectiveNoFileComp))
	var finish func(cmd *cobra.Command)
	finish = func(cmd *cobra.Command) {
		var firsts []string
		for _, sub := range cmd.Commands() {
			if cmd.Name() == "completion" {
				sub.Example = "  onceward completion " + sub.Name() + " > onceward." + sub.Name()
			}
			if first, _, _ := strings.Cut(sub.Example, "\n"); !sub.Hidden {
				firsts = append(firsts, first)
			}
			finish(sub)
		}
		cmd.Example = ownName.ReplaceAllStringFunc(cmp.Or(cmd.Example, strings.Join(firsts, "\n")), func(found string) string {
			return strings.Replace(found, "onceward", p.name, 1)
		})
		if cmd.Args == nil {
			cmd.Args = cobra.NoArgs
		}
		if cmd.Flags().Lookup("consumer") != nil {
			_ = cmd.RegisterFlagCompletionFunc("consumer", p.completeConsumer)
		}
	}
	finish(root)
}

// nameProgram puts the program's own name in advice, since the stock binary lacks its handlers.
func (p *Program) nameProgram(next []advice.Action) {
	for i := range next {
		next[i].Command = p.OwnCommand(next[i].Command)
	}
}

// OwnCommand puts the program's own name in the commands that begin a text, or follow a colon in it.
// What follows " -- " is a key, and is left as it is.
func (p *Program) OwnCommand(mend string) string {
	commands, key, hasKey := strings.Cut(mend, " -- ")
	commands = strings.ReplaceAll(": "+commands, ": onceward ", ": "+p.name+" ")[len(": "):]
	return commands + Either(hasKey, " -- "+key, "")
}

// completeConsumer reads only the file, since a key press must not wait for a database.
func (p *Program) completeConsumer(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	s, _ := p.Settings() // a broken file completes nothing
	return pg.Column(s.Consumers, func(c *config.Consumer) string { return c.Name }), cobra.ShellCompDirectiveNoFileComp
}
