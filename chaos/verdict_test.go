package main

import (
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/fault"
	"github.com/onceward/onceward/chaos/internal/sabotage"
	"github.com/onceward/onceward/chaos/internal/trial"
)

func TestEverySabotageFollowsAControlWithItsSettings(t *testing.T) {
	c, err := parse([]string{"--sabotage", "all"}, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	controlled := 0
	for i, o := range c.trials {
		sabotaged := o.Sabotage.Name != ""
		o.Sabotage = sabotage.Sabotage{}
		if sabotaged && slices.ContainsFunc(c.trials[:i], func(earlier trial.Options) bool { return reflect.DeepEqual(earlier, o) }) {
			controlled++
		}
	}
	if controlled != len(sabotage.All) {
		t.Errorf("%d of %d sabotages have a control", controlled, len(sabotage.All))
	}
}

func TestASabotageIsCaughtOnlyByItsOwnHarmAfterACleanControl(t *testing.T) {
	found := func(harms ...check.Violation) *trial.Result {
		report := check.Check()
		for _, harm := range harms {
			report.Violations[harm], report.Examples = 1, append(report.Examples, string(harm))
		}
		return &trial.Result{Report: report}
	}
	for want, test := range map[string]struct{ control, sabotaged *trial.Result }{
		"CAUGHT":   {found(), found(check.Doubled)},
		"MISSED":   {found(), found(check.Stuck)},
		"UNPROVEN": {found(check.Stuck), found(check.Doubled)},
	} {
		clean, o := controls{}, trial.Options{Kinds: []string{"lost-reply"}}
		clean.judge(o, test.control)
		o.Sabotage = sabotage.Sabotage{Name: "resend", Shows: []check.Violation{check.Doubled}}
		if v := clean.judge(o, test.sabotaged); !strings.HasPrefix(v.headline, want) || v.OK != (want == "CAUGHT") {
			t.Errorf("got %q (ok: %v), want %s", v.headline, v.OK, want)
		}
	}
}

func TestSomebodyElsesServerGetsNoFaultThatNeedsItsFiles(t *testing.T) {
	const database = "--database-url=postgres://app@127.0.0.1:5432/empty?sslmode=disable"
	var said strings.Builder
	c, err := parse([]string{database}, &said)
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range fault.OfServer {
		if slices.Contains(c.trials[0].Kinds, kind) || !strings.Contains(said.String(), kind) {
			t.Errorf("%s should be left out, and named in %q", kind, said.String())
		}
	}
	for _, args := range [][]string{{database, "--kinds=restore"}, {database, "--sabotage=all"}, {"--kinds=shard-down"}, {"--database-url=postgres://127.0.0.1/empty"}} {
		if _, err := parse(args, io.Discard); err == nil {
			t.Errorf("%q was not refused", args)
		}
	}
}
