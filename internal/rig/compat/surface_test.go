//go:build slow

package compat_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/onceward/onceward/cli"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

var extendSurface = flag.Bool("surface.extend", false, "add what is new to "+surfaceFile)

const surfaceFile = "testdata/surface.txt"

// Each line is something besides the Go API that a script, a file, a dashboard or a stored row may rely on.
func TestCommandsSettingsRoutesFunctionsAndMetricsKeepTheirNames(t *testing.T) {
	t.Parallel()
	present := slices.Concat(commandsUnder(t), settings(t), namesInSource(t), sqlFunctions(t))
	for column, of := range storedJSON {
		for _, path := range jsonFields(column, of) {
			present = append(present, "stored "+path)
		}
	}
	slices.Sort(present)
	present = slices.Compact(present)

	stored, err := os.ReadFile(surfaceFile)
	Must(t, err)
	promised := strings.FieldsFunc(string(stored), func(r rune) bool { return r == '\n' || r == '\r' })
	if broken := without(promised, present); len(broken) > 0 {
		t.Fatalf("these were promised in %s, and are gone or changed:\n%s", surfaceFile, strings.Join(broken, "\n"))
	}
	if *extendSurface {
		Must(t, os.WriteFile(surfaceFile, []byte(strings.Join(present, "\n")+"\n"), 0o644))
	} else if added := without(present, promised); len(added) > 0 {
		t.Fatalf("these are new; if they are to be promised, run this test with -surface.extend:\n%s", strings.Join(added, "\n"))
	}
}

var (
	helpOfCommand = regexp.MustCompile(`(?m)^  (\S+) `)
	helpOfFlag    = regexp.MustCompile(`(?m)^ {2,6}(?:(-\w), )?(--[\w-]+)( \S)?`)
)

// commandsUnder reads the help of a command, and that of each one below it. A flag that takes a value ends in "=".
func commandsUnder(t *testing.T, words ...string) []string {
	var help bytes.Buffer
	Equal(t, cli.Run(t.Context(), append(slices.Clone(words), "--help"), cli.Options{Stdout: &help, Stderr: &help}), 0)
	part := func(heading string) string {
		_, rest, _ := strings.Cut(help.String(), "\n"+heading+":\n")
		rest, _, _ = strings.Cut(rest, "\n\n")
		return rest
	}
	name := strings.Join(append([]string{"command onceward"}, words...), " ")
	lines := []string{name}
	for _, found := range helpOfFlag.FindAllStringSubmatch(part("Flags"), -1) {
		for _, spelling := range found[1:3] {
			if spelling != "" && found[2] != "--help" {
				lines = append(lines, name+" "+spelling+strings.Repeat("=", min(len(found[3]), 1)))
			}
		}
	}
	for _, sub := range helpOfCommand.FindAllStringSubmatch(part("Commands"), -1) {
		lines = append(lines, commandsUnder(t, append(slices.Clone(words), sub[1])...)...)
	}
	return lines
}

// settingSchema is as much of JSON Schema as names a setting or one of its values.
type settingSchema struct {
	Properties   map[string]*settingSchema
	Items, Then  *settingSchema
	AllOf, AnyOf []*settingSchema
	Enum         []json.RawMessage
}

// settings reads the JSON Schema, which a test of its generator holds to the code.
func settings(t *testing.T) []string {
	published, err := fs.ReadFile(repository, "docs/onceward.schema.json")
	Must(t, err)
	var root settingSchema
	Must(t, json.Unmarshal(published, &root))
	return root.lines("setting ")
}

func (s *settingSchema) lines(path string) (lines []string) {
	if s == nil {
		return nil
	}
	for _, value := range s.Enum {
		if string(value) != "null" {
			lines = append(lines, fmt.Sprintf("%s: %s", strings.TrimSuffix(path, "."), value))
		}
	}
	for name, property := range s.Properties {
		if name != "<<" {
			lines = append(append(lines, path+name), property.lines(path+name+".")...)
		}
	}
	for _, part := range slices.Concat(s.AllOf, s.AnyOf, []*settingSchema{s.Items, s.Then}) {
		lines = append(lines, part.lines(path)...)
	}
	return lines
}

// Some metrics show only once something has gone wrong, and no router lists its routes. So these are read where they are declared.
var declared = map[string]*regexp.Regexp{
	"metric ":           regexp.MustCompile(`(?:Name: |\b(?:counter|gauge|histogram|describe|NewDesc)\()"(onceward_\w+)"`),
	"route ":            regexp.MustCompile(`mux\.Handle(?:Func)?\("(\w+ /\w*)"`),
	"route console /":   regexp.MustCompile(`(?m)^\t\t"([\w-]*)": +\{(?:get: )?c\.`),
	"variable ONCEWARD": regexp.MustCompile(`"ONCEWARD(_\w+)"`),
}

func namesInSource(t *testing.T) (lines []string) {
	Must(t, fs.WalkDir(repository, ".", func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains([]string{".git", "bench", "chaos", "examples", "internal/rig/testenv", "internal/rig/testdb"}, path) && d.IsDir():
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(repository, path)
		for kind, declaration := range declared {
			for _, found := range declaration.FindAllSubmatch(source, -1) {
				lines = append(lines, kind+string(found[1]))
			}
		}
		return err
	}))
	return lines
}

// sqlFunctions has a line for each argument, since a caller may give it by its place or its name, and a new last one breaks no call.
func sqlFunctions(t *testing.T) []string {
	return UnshardedDatabase(t).Strings(`
		SELECT format('function %s%s returns %s%s', proname, CASE proname WHEN 'enqueue' THEN format('(payload %s)', proargtypes[4]::regtype) END, prorettype::regtype,
			CASE WHEN n IS NOT NULL THEN format(', argument %s is %s %s%s', n, name, proargtypes[n - 1]::regtype,
				CASE WHEN n > pronargs - pronargdefaults THEN ', optional' END) END)
		FROM pg_proc LEFT JOIN unnest(proargnames) WITH ORDINALITY AS a (name, n) ON true
		WHERE pronamespace = 'onceward'::regnamespace AND prorettype <> 'trigger'::regtype`)
}
