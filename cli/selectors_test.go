package cli_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

var (
	listedCommand = regexp.MustCompile(`(?m)^  ([a-z]+) `)
	valuedFlag    = regexp.MustCompile(`(?m)^ +(?:-\w, )?--([a-z-]+) \S+  +(.*)$`)
	needsArgument = regexp.MustCompile(`accepts 1 arg|or a file of ids`)
	firstChoice   = regexp.MustCompile(`: (\w+)`)
)

// eachValuedFlag walks the help of every command, and visits each flag of its own that takes a value.
func eachValuedFlag(t *testing.T, command []string, visit func(command []string, name, usage string)) {
	help := run(t, "", append(slices.Clone(command), "--help")...).stdout
	if _, list, isGroup := strings.Cut(help, "\nCommands:\n"); isGroup {
		list, _, _ = strings.Cut(list, "\n\n")
		for _, sub := range listedCommand.FindAllStringSubmatch(list, -1) {
			eachValuedFlag(t, append(slices.Clone(command), sub[1]), visit)
		}
		return
	}
	_, flags, _ := strings.Cut(help, "\nFlags:\n")
	flags, _, _ = strings.Cut(flags, "\n\n")
	for _, flag := range valuedFlag.FindAllStringSubmatch(flags, -1) {
		visit(command, flag[1], flag[2])
	}
}

func TestEveryCommandTakesAllValuesOfASelectorOrRefusesThem(t *testing.T) {
	t.Parallel()
	// These choose nothing, so their last value stands.
	settings := strings.Fields("by note limit rate wait lock-timeout now seed format encoding delimiter header-line listen token-file console-port dir producer-database-url")
	var refused, takeAll []string
	eachValuedFlag(t, nil, func(command []string, name, usage string) {
		called := strings.Join(command, " ") + " --" + name
		switch {
		case slices.Contains(settings, name):
			return
		case strings.Contains(usage, "may be repeated"):
			takeAll = append(takeAll, called)
			return
		}
		candidates := [][]string{{"1", "2"}, {"1h", "2h"}}
		if choice := firstChoice.FindStringSubmatch(usage); choice != nil {
			// Some flags have only one choice, in any letter case.
			candidates = append(candidates, []string{strings.ToLower(choice[1]), strings.ToUpper(choice[1])})
		}
		if needsArgument.MatchString(run(t, "", append(slices.Clone(command), "--log-level=none")...).stderr) {
			command = append(slices.Clone(command), "1")
		}
		var o outcome
		for _, values := range candidates {
			o = run(t, "", append(slices.Clone(command), "--"+name, values[0], "--"+name+"="+values[1])...)
			if !strings.Contains(o.stderr, "invalid argument") {
				break
			}
		}
		o.fails(t, 2, "--"+name+" takes one value here")
		refused = append(refused, called)
	})
	Contains(t, strings.Join(refused, "\n"), "pause --consumer", "replay --request-id", "review dismiss --kind", "emit --topic", "ledger list --since")
	Contains(t, strings.Join(takeAll, "\n"), "erase --request-id", "prune --consumer", "replay --partition")
}

func TestARepeatedSettingOverridesAndAnEmptySelectorAmongOthersIsRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	s.send("A", "B")
	Equal(t, s.fields("request_id", "ledger", "list", "--database-url", "not a URL", "--database-url", s.URL,
		"--limit", "2", "--limit", "1", "--consumer", "desk", "--consumer", "desk"), []string{"A"})
	s.run("", "prune", "--older-than", "1d", "--consumer", "desk", "--consumer", "").fails(t, 2, "--consumer is empty")
}

func TestEraseTakesEveryRequestThatItIsGiven(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	s.send("A", "B,1", "C", "D")
	erased := func() []string {
		return s.Strings("SELECT request_id FROM onceward.entries WHERE removed = 'erased' ORDER BY 1")
	}
	s.run("", "erase", "--request-id", "A", "--request-id", " ").fails(t, 2, "blank")
	Equal(t, erased(), nil)
	Equal(t, s.fields("request_id entries", "erase", "--request-id", "A", "--request-id", "B,1", "--request-id", "A"), []string{"A 1", "B,1 1"})
	Equal(t, erased(), []string{"A", "B,1"})

	s.Do("SELECT onceward.enqueue(topic => 't', request_id => 'C', revision => 2, operation => 'op', payload => '{}')")
	o := s.run("", "erase", "--request-id", "C", "--request-id", "D", "--request-id", "d")
	Equal(t, o.code, 2)
	Contains(t, o.stderr, "request C was not erased", "the outbox still holds")
	Contains(t, o.stdout, "Erased request D from 1 entry", "Found nothing to erase of request d")
	Equal(t, erased(), []string{"A", "B,1", "D"})
}
